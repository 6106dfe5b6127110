package dev.sarm.spi;

import java.util.function.IntConsumer;

/** Work on some consecutive rows. */
public interface RangeTask {
    void run(int first, int count);

    /** The task for each piece of a total, of which all but the last have the given size. */
    default IntConsumer onPiece(int total, int size) {
        return piece -> run(piece * size, Math.min(size, total - piece * size));
    }
}
