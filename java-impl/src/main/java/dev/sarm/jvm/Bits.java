package dev.sarm.jvm;

/** Conversions whose names differ between the precisions by more than the build's substitution covers. */
final class Bits {
    private Bits() {}

    /** The float32 or float64 with these bits. */
    static double toValue(long bits, int bytes) {
        return bytes == Float.BYTES ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }
}
