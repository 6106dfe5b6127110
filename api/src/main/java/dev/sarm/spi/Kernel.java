package dev.sarm.spi;

import java.util.Optional;

/** The fused form of an {@link Operation}. Any thread may run it. */
public interface Kernel extends AutoCloseable {
    /** Frees what it keeps resident. */
    @Override
    default void close() {}

    /** For an operation that names all its operands, and is run once. */
    interface Once extends Kernel {
        void run();
    }

    /** Gives one row of output for each row of input. */
    interface OnRows extends Kernel {
        void run(View input, View output);
    }

    /** Has the meaning of {@code CodeStep.apply}. */
    interface OnCodes extends Kernel {
        void run(View drive, double threshold, boolean signed, View codes, View synthesis, View measures);
    }

    /** Codes each row, until that signal's own reason to stop. */
    interface Coder extends Kernel {
        /** {@code observed} is given only to {@code Pursuit} and {@code WeightedLasso}; it is 1 or 0, and the signals are 0 wherever it is. */
        Coded run(View signals, Optional<View> observed);
    }
}
