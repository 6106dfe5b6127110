package dev.sarm.jvm;

import static dev.sarm.jvm.FloatHeap.array;
import static dev.sarm.jvm.HeapMemory.offset;

import dev.sarm.cpu.Fourier;
import dev.sarm.spi.Counts;
import dev.sarm.spi.ScratchPool;
import dev.sarm.spi.View;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Two-dimensional DFTs that run down all columns at once: each {@link FourierStages stage} combines whole rows, which
 * vectorises for any length. The other axis is transposed into columns.
 */
final class FloatFourier implements Fourier {
    /** A stage costs its radix, so beyond this the chirp transform is faster. */
    private static final int LARGEST_RADIX = 100;

    private final FloatRows rows;
    private final FloatElements elements;
    private final int lanes;
    private final Fourier chirp = new ChirpFourier(new FloatHeap());
    private final Fourier lines = new LineFourier(new FloatHeap());
    private final Map<Long, Optional<ScratchPool<Plan>>> plans = new ConcurrentHashMap<>();

    FloatFourier(FloatRows rows, FloatElements elements, int lanes) {
        this.rows = rows;
        this.elements = elements;
        this.lanes = lanes;
    }

    private Optional<ScratchPool<Plan>> plans(int height, int width) {
        return plans.computeIfAbsent(((long) height << 32) | width, key -> {
            if (LineFourier.suits(height, width)
                    || Math.max(
                                    Collections.max(FourierStages.radices(height)),
                                    Collections.max(FourierStages.radices(width)))
                            > LARGEST_RADIX) {
                return Optional.empty();
            }
            Axis across = new Axis(FourierStages.of(width, true));
            Axis down = new Axis(FourierStages.of(height, false));
            return Optional.of(new ScratchPool<>(() -> new Plan(height, width, across, down)));
        });
    }

    private Fourier byLibrary(int height, int width) {
        return LineFourier.suits(height, width) ? lines : chirp;
    }

    @Override
    public void forward(int height, int width, View maps, View spectra) {
        plans(height, width)
                .ifPresentOrElse(
                        pool -> pool.use(plan -> IntStream.range(0, maps.rows())
                                .forEach(map -> plan.forward(maps.row(map), spectra.row(map)))),
                        () -> byLibrary(height, width).forward(height, width, maps, spectra));
    }

    @Override
    public void inverse(int height, int width, View spectra, View maps) {
        plans(height, width)
                .ifPresentOrElse(
                        pool -> pool.use(plan -> IntStream.range(0, maps.rows())
                                .forEach(map -> plan.inverse(spectra.row(map), maps.row(map)))),
                        () -> byLibrary(height, width).inverse(height, width, spectra, maps));
    }

    @Override
    public void close() {
        plans.clear();
        chirp.close();
        lines.close();
    }

    private static final class Stage {
        final int[] starts;
        final int[] indices;
        final float[] values;

        Stage(SparseMatrix matrix) {
            starts = IntStream.rangeClosed(0, matrix.rows()).map(matrix::start).toArray();
            indices = new int[matrix.nonZeros()];
            matrix.indices().get(indices);
            values = matrix.values().toFloatArray();
        }
    }

    private static final class Axis {
        final List<Stage> forward = new ArrayList<>();
        final List<Stage> inverse = new ArrayList<>();

        Axis(List<SparseMatrix> stages) {
            for (SparseMatrix stage : stages) {
                forward.add(new Stage(stage));
                inverse.add(0, new Stage(stage.transposed()));
            }
        }
    }

    /** One thread's buffers. Columns beyond those in use hold leftovers, which never mix with the others. */
    private final class Plan {
        private final int height;
        private final int width;
        private final int kept;
        private final int tall;
        private final int wide;
        private final Axis across;
        private final Axis down;
        private final float[] zeros;
        private float[] current;
        private float[] spare;

        Plan(int height, int width, Axis across, Axis down) {
            this.height = height;
            this.width = width;
            this.across = across;
            this.down = down;
            kept = width / 2 + 1;
            tall = stride(height);
            wide = stride(kept);
            zeros = new float[Math.max(tall, wide)];
            current = new float
                    [Math.max(
                            Shape.of(2, width, tall).size(),
                            Shape.of(2, height, wide).size())];
            spare = new float[current.length];
        }

        /** Rows a power of two apart would share their cache sets. */
        private int stride(int length) {
            int padded = Counts.roundUp(length, lanes);
            return padded % 64 == 0 ? padded + 16 : padded;
        }

        /** The real or the imaginary rows of a buffer. */
        private View part(float[] buffer, int imaginary, int count, int length, int stride) {
            return new View(new HeapMemory(buffer, imaginary * stride), count, length, 2 * stride);
        }

        private void swap() {
            float[] last = current;
            current = spare;
            spare = last;
        }

        private void run(List<Stage> stages, int length, int stride) {
            int padded = Counts.roundUp(length, lanes);
            for (Stage stage : stages) {
                for (int row = 0; row < stage.starts.length - 1; row++) {
                    rows.addCombination(
                            1,
                            stage.indices,
                            stage.values,
                            0,
                            stage.starts[row],
                            stage.starts[row + 1],
                            current,
                            0,
                            stride,
                            zeros,
                            0,
                            spare,
                            row * stride,
                            padded);
                }
                swap();
            }
        }

        void forward(View map, View spectrum) {
            elements.transpose(
                    View.dense(map.start(), height, width), new View(new HeapMemory(current, 0), width, height, tall));
            run(across.forward, height, tall);
            for (int imaginary = 0; imaginary < 2; imaginary++) {
                elements.transpose(
                        part(current, imaginary, kept, height, tall), part(spare, imaginary, height, kept, wide));
            }
            swap();
            run(down.forward, kept, wide);
            float[] out = array(spectrum);
            for (int y = 0, to = offset(spectrum, 0); y < height; y++) {
                for (int from = 2 * y * wide, end = from + kept; from < end; from++, to += 2) {
                    out[to] = current[from];
                    out[to + 1] = current[from + wide];
                }
            }
        }

        void inverse(View spectrum, View map) {
            float[] in = array(spectrum);
            for (int y = 0, from = offset(spectrum, 0); y < height; y++) {
                for (int x = 0, to = 2 * y * wide; x < kept; x++, to++, from += 2) {
                    float copies = x == 0 || 2 * x == width ? 1 : 2; // The others stand for their conjugates too.
                    current[to] = copies * in[from];
                    current[to + wide] = copies * in[from + 1];
                }
            }
            run(down.inverse, kept, wide);
            for (int imaginary = 0; imaginary < 2; imaginary++) {
                elements.transpose(
                        part(current, imaginary, height, kept, wide), part(spare, imaginary, kept, height, tall));
            }
            swap();
            run(across.inverse, height, tall);
            elements.transpose(
                    new View(new HeapMemory(current, 0), width, height, tall), View.dense(map.start(), height, width));
        }
    }
}
