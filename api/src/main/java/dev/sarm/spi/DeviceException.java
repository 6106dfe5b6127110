package dev.sarm.spi;

/** A device other than the processor failed, or its memory ran out. */
public final class DeviceException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public DeviceException(String message) {
        super(message);
    }
}
