package dev.sarm.spi;

import dev.sarm.tensor.SparseCodes;
import java.util.BitSet;
import java.util.List;

/** The codes that a coder found, which its caller takes in the form that it needs and then closes. */
public interface Coded extends AutoCloseable {
    /** A kernel adds this to the ordinal of an unresolved signal's reason to stop. */
    int UNRESOLVED = 8;

    /** The signals whose coder came so near the rounding of float32 that it may have gone wrong. */
    BitSet unresolved();

    /** The codes on the heap, in order, in as many pieces as is convenient. */
    List<SparseCodes> batches();

    /** A resident copy, which the caller must free. */
    SparseView toSparse();

    /** Writes each code into a row, zeros included. */
    void toDense(View out);

    @Override
    void close();

    /** For batches of codes that the processor has at hand. */
    record InBatches(Device device, List<SparseCodes> batches, BitSet unresolved) implements Coded {

        @Override
        public SparseView toSparse() {
            return SparseView.upload(
                    device, batches.stream().map(SparseCodes::coefficients).toList());
        }

        @Override
        public void toDense(View out) {
            device.upload(SparseCodes.concat(batches).toDense().values(), out);
        }

        @Override
        public void close() {
            // The collector frees the batches.
        }
    }
}
