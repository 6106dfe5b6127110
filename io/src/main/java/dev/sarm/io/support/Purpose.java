package dev.sarm.io.support;

/** What a file is read for. */
public enum Purpose {
    /** Samples alone, to code or to classify. */
    SAMPLES,
    /** Samples whose labels are in another file. */
    LABELS_APART,
    /** Samples and the labels that lie with them. */
    LABELS_WITHIN
}
