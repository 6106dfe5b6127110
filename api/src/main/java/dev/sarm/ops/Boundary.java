package dev.sarm.ops;

/** What a convolutional code takes to lie beyond an image's edges. */
public enum Boundary {
    /** Zeros. A filter of side s is centred on its code at (s − 1) / 2, rounded down, and nothing wraps around. */
    PADDED,
    /** The opposite edge. A filter's first corner lies on its code. */
    CIRCULAR
}
