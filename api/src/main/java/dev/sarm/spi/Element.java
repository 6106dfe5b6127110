package dev.sarm.spi;

/** What a piece of a device's memory holds. */
public enum Element {
    /** Numbers in the device's precision. */
    VALUE,
    INT,
    BYTE
}
