package dev.sarm.learn.coding;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.util.Arrays;

/**
 * Signals with missing values, which {@link Omp}, {@link Lasso} and the learners of whole signals leave out of their fits. Whatever the signals hold there, NaN included,
 * reads as 0.
 *
 * @param missing of the signals' shape, and not zero where a value is missing
 */
public record MaskedSamples(Samples signals, Samples missing) implements Samples {
    public MaskedSamples {
        require(
                missing.count() == signals.count()
                        && missing.shape().size() == signals.shape().size(),
                "the mask is %s of %s, but the signals are %s of %s",
                missing.count(),
                missing.shape(),
                signals.count(),
                signals.shape());
    }

    public static MaskedSamples of(Tensor signals, Tensor missing) {
        return new MaskedSamples(Samples.of(signals), Samples.of(missing));
    }

    @Override
    public int count() {
        return signals.count();
    }

    @Override
    public Shape shape() {
        return signals.shape();
    }

    @Override
    public Tensor read(int[] positions) {
        Tensor batch = signals.read(positions);
        double[] values = batch.toDoubleArray();
        double[] gaps = missing.read(positions).toDoubleArray();
        Arrays.setAll(values, i -> gaps[i] == 0 ? values[i] : 0);
        return Tensor.of(values, batch.shape().extents());
    }

    @Override
    public MaskedSamples select(int[] positions) {
        return new MaskedSamples(signals.select(positions), missing.select(positions));
    }

    /**
     * Refuses masked signals on behalf of something that would take their gaps for zeros.
     *
     * @hidden
     */
    public static void requireNone(Samples signals) {
        require(!(signals instanceof MaskedSamples), "only pursuit and the lasso can leave out missing values");
    }

    /**
     * Each masked signal followed by 1 for each known value and 0 for each missing one. Other signals stay as they are.
     *
     * @hidden
     */
    public static Samples withAnyMask(Samples signals, DType dtype) {
        return signals instanceof MaskedSamples masked ? masked.withMaskAppended(dtype) : signals;
    }

    Samples withMaskAppended(DType dtype) {
        int size = shape().size();
        return new Samples() {
            @Override
            public int count() {
                return signals.count();
            }

            @Override
            public Shape shape() {
                return Shape.of(2, size);
            }

            @Override
            public Tensor read(int[] positions) {
                Buffer values = MaskedSamples.this.readFinite(positions, dtype).values();
                double[] known = missing.read(positions).toDoubleArray();
                Arrays.setAll(known, i -> known[i] == 0 ? 1 : 0);
                return Tensor.build(dtype, shape().times(positions.length), target -> {
                    for (int row = 0; row < positions.length; row++) {
                        Buffers.copy(values, row * size, target, 2 * row * size, size);
                        Buffers.copy(DoubleBuffer.wrap(known), row * size, target, (2 * row + 1) * size, size);
                    }
                });
            }
        };
    }
}
