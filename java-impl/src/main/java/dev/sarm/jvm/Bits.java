package dev.sarm.jvm;

/** Work on bits, whose methods' names differ between the precisions by more than the build's substitution covers. */
final class Bits {
    private Bits() {}

    /** The float32 or float64 with these bits. */
    static double toValue(long bits, int bytes) {
        return bytes == Float.BYTES ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }

    /** 0 for a zero and otherwise 1, with no branch to mispredict. */
    static int nonZero(double value) {
        long magnitude = Double.doubleToRawLongBits(value) << 1;
        return (int) ((magnitude | -magnitude) >>> 63);
    }
}
