package dev.sarm.spi;

import dev.sarm.tensor.SparseCodes;
import java.util.Optional;

/** A fused coder with its dictionary resident. Each signal stops by itself. Any thread may run it. */
public interface CodingKernel extends AutoCloseable {
    /** Codes each row. {@code observed} is given only to pursuit; it is 1 or 0, and the signals are 0 wherever it is. */
    SparseCodes run(View signals, Optional<View> observed);

    /** Codes each row into a row of {@code codes}. Returns false, having done nothing, to have them uploaded. */
    default boolean runInto(View signals, View codes) {
        return false;
    }

    @Override
    void close();
}
