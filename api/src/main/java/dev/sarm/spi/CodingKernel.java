package dev.sarm.spi;

import java.util.Optional;

/** A fused coder with its dictionary resident. Each signal stops by itself. Any thread may run it. */
public interface CodingKernel extends AutoCloseable {
    /** Codes each row. {@code observed} is given only to pursuit; it is 1 or 0, and the signals are 0 wherever it is. */
    Coded run(View signals, Optional<View> observed);

    @Override
    void close();
}
