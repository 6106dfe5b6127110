package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Recording;
import dev.sarm.learn.signal.Activations;
import dev.sarm.learn.signal.RecordingLasso;
import dev.sarm.learn.signal.Waveforms;
import dev.sarm.ops.Boundary;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;

/** Crops of recordings, coded by a few rounds of the active-set method. */
final class CodedRecordings implements CodedCrops {
    /** Rough codes point the filters the right way. */
    private static final double TOLERANCE = 0.1;

    private static final int MOST_ROUNDS = 6;

    /** A filter slides if that adds this share to its energy, beyond so many times what noise would. */
    private static final double LEAST_GAIN = 0.002;

    private static final double NOISE_MARGIN = 2;

    private final Matrix batch;
    private final Shape shape;
    private final boolean signed;
    private final int steps;
    private final int channels;
    private final Activations[] codes;
    private final double[][] residuals;

    /** The gradients go on for so many steps beyond either end of the filters. */
    private final int rim;

    private final double[][] gradients;

    /** @param shape that of all the filters */
    CodedRecordings(Matrix batch, Shape crop, Shape shape, boolean signed) {
        this.batch = batch;
        this.shape = shape;
        this.signed = signed;
        steps = crop.extent(0);
        channels = crop.size() / steps;
        rim = shape.extent(1) / 2;
        gradients = new double[shape.extent(0)][];
        codes = new Activations[batch.rows()];
        residuals = new double[batch.rows()][];
    }

    private Waveforms waveforms(Workspace scope, Matrix rows) {
        return new Waveforms(scope.download(rows).reshape(shape.extents()), Boundary.PADDED);
    }

    @Override
    public void code(Workspace scope, Matrix filters, double lambda, Matrix descent) {
        Waveforms waveforms = waveforms(scope, filters);
        RecordingLasso solver = new RecordingLasso(
                scope, waveforms, new RecordingLasso.Setting(lambda, signed, TOLERANCE, MOST_ROUNDS));
        Tensor crops = scope.download(batch);
        double[][][] parts = new double[codes.length][][];
        scope.parallel(codes.length, row -> {
            Recording crop = Recording.of(crops.rows(row, 1).reshape(steps, channels));
            codes[row] = solver.solve(crop, _ -> {}).codes();
            residuals[row] = waveforms.residual(crop, codes[row]);
            parts[row] = waveforms.gradient(codes[row], residuals[row], rim);
        });
        for (int filter = 0; filter < gradients.length; filter++) {
            double[] sum = parts[0][filter];
            for (int row = 1; row < parts.length; row++) {
                double[] part = parts[row][filter];
                Arrays.setAll(sum, at -> sum[at] + part[at]);
            }
            gradients[filter] = sum;
        }
        scope.upload(
                Tensor.table(descent.rows(), descent.columns(), (filter, at) -> gradients[filter][rim * channels + at]),
                descent);
    }

    /** Beyond a filter's ends, its gradient over its codes' energy is the least-squares estimate of how it would go on. */
    @Override
    public BitSet slide(Workspace scope, Matrix filters) {
        double[][] taps = scope.download(filters).toDoubleRows();
        double[] energies = energies(scope);
        double variance =
                Arrays.stream(residuals).mapToDouble(Waveforms::squaredNorm).sum()
                        / residuals.length
                        / residuals[0].length;
        BitSet moved = new BitSet();
        for (int filter = 0; filter < taps.length; filter++) {
            double energy = energies[filter];
            if (energy > 0) {
                double[] extended = Arrays.stream(gradients[filter])
                        .map(slope -> slope / energy)
                        .toArray();
                System.arraycopy(taps[filter], 0, extended, rim * channels, filters.columns());
                int start = bestStart(extended, variance / energy);
                if (start != rim) {
                    scope.upload(
                            DoubleBuffer.wrap(extended, start * channels, filters.columns())
                                    .slice(),
                            filters.row(filter));
                    moved.set(filter);
                }
            }
        }
        return moved;
    }

    /** The step at which the window with the most energy begins, where each estimated value has this much noise. */
    private int bestStart(double[] extended, double noise) {
        int length = shape.extent(1);
        int best = rim;
        double most = LEAST_GAIN;
        for (int direction : new int[] {-1, 1}) {
            double gain = 0;
            for (int shift = 1; shift <= rim; shift++) {
                int gained = direction > 0 ? rim + length + shift - 1 : rim - shift;
                int lost = gained - direction * length;
                for (int channel = 0; channel < channels; channel++) {
                    gain += Math.pow(extended[gained * channels + channel], 2)
                            - Math.pow(extended[lost * channels + channel], 2)
                            - NOISE_MARGIN * noise;
                }
                if (gain > most) {
                    most = gain;
                    best = rim + direction * shift;
                }
            }
        }
        return best;
    }

    @Override
    public double[] energies(Workspace scope) {
        double[] sums = new double[shape.extent(0)];
        Arrays.stream(codes).forEach(crop -> crop.addSquares(sums));
        return sums;
    }

    @Override
    public double curvature(Workspace scope, Matrix direction) {
        Waveforms waveforms = waveforms(scope, direction);
        double[] energies = new double[codes.length];
        scope.parallel(codes.length, row -> energies[row] = waveforms.energy(codes[row], steps));
        return Arrays.stream(energies).sum();
    }

    @Override
    public Matrix residualPatches(Workspace scope, int count, Random random) {
        int size = shape.rowShape().size();
        return scope.upload(Tensor.of(IntStream.range(0, count)
                .mapToObj(_ -> {
                    int start = random.nextInt(steps) * channels;
                    return Arrays.copyOfRange(residuals[random.nextInt(residuals.length)], start, start + size);
                })
                .toArray(double[][]::new)));
    }
}
