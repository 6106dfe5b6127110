package dev.sarm.cuda;

import dev.sarm.spi.Coded;
import dev.sarm.spi.CodingLimits;
import dev.sarm.spi.Owners;
import dev.sarm.spi.SparseView;
import dev.sarm.spi.View;
import dev.sarm.tensor.SparseCodes;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Codes as the coders leave them on the card, with room for the most atoms in each. */
record CudaCodes(CudaDevice device, CodingLimits limits, int atoms, List<Batch> parts, Scratch memory)
        implements Coded {
    /**
     * Some consecutive signals.
     *
     * @param struct the struct {@code Batch}
     * @param outcomes for each signal, how many atoms it uses and why it stopped
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Batch(int first, int rows, List<Object> struct, int[] outcomes) {}

    /** One of the two outcomes, for all signals. */
    private int[] outcomes(int which) {
        return parts.stream()
                .flatMapToInt(batch -> IntStream.range(0, batch.rows).map(row -> batch.outcomes[2 * row + which]))
                .toArray();
    }

    @Override
    public BitSet unresolved() {
        int[] stops = outcomes(1);
        BitSet unresolved = new BitSet();
        IntStream.range(0, stops.length).filter(row -> stops[row] >= UNRESOLVED).forEach(unresolved::set);
        return unresolved;
    }

    @Override
    public List<SparseCodes> batches() {
        SparseView packed = toSparse();
        try {
            return List.of(new SparseCodes(
                    packed.download(device, device.dtype, packed.rows()),
                    Arrays.stream(outcomes(1)).mapToObj(limits::reason).toList()));
        } finally {
            packed.free(device);
        }
    }

    @Override
    public SparseView toSparse() {
        int[] counts = outcomes(0);
        int[] starts = new int[counts.length + 1];
        for (int row = 0; row < counts.length; row++) {
            starts[row + 1] = Math.addExact(starts[row], counts[row]);
        }
        return Owners.handOver(
                SparseView.allocate(device, counts.length, atoms, starts[counts.length]),
                view -> view.free(device),
                view -> {
                    device.upload(IntBuffer.wrap(starts), View.dense(view.starts(), 1, starts.length));
                    parts.forEach(batch -> device.kernels.run(
                            "packCodes",
                            slots(batch),
                            batch.struct,
                            view.starts().plus(batch.first),
                            view.indices(),
                            view.values()));
                    return view;
                });
    }

    @Override
    public void toDense(View out) {
        device.fill(0, out);
        parts.forEach(batch ->
                device.kernels.run("spreadCodes", slots(batch), batch.struct, out.rows(batch.first, batch.rows)));
    }

    private Grid slots(Batch batch) {
        return Grid.visiting(batch.rows, limits.capacity());
    }

    @Override
    public void close() {
        memory.close();
    }
}
