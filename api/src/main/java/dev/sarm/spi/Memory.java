package dev.sarm.spi;

/** A position in a device's memory. Only the device that made it can read it. */
public interface Memory {
    /** The position so many elements further on. */
    Memory plus(int elements);
}
