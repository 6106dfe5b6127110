package dev.sarm.learn.dictionary;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.PreparedCoder;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Options;
import dev.sarm.learn.Progress;
import dev.sarm.learn.atoms.Coding;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.MaskedSamples;
import dev.sarm.learn.coding.SparseCoder;
import dev.sarm.learn.data.Centered;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Binary;
import dev.sarm.spi.Counts;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How well a dictionary serves some signals. Missing values do not count.
 *
 * @param unexplained the squared error of their codes, as a share of their variance; 0 if they have none
 * @param used the atoms that any of their codes has
 */
public record DictionaryScore(double unexplained, BitSet used) {
    private static final int BATCH_VALUES = 1 << 22;

    public DictionaryScore {
        used = (BitSet) used.clone();
    }

    @Override
    public BitSet used() {
        return (BitSet) used.clone();
    }

    public static DictionaryScore of(Dictionary dictionary, SparseCoder coder, Samples signals, Options options) {
        dictionary.requireFits(signals.shape());
        int dimension = dictionary.dimension();
        Samples rows = MaskedSamples.withAnyMask(signals, options.backend().dtype());
        boolean masked = signals instanceof MaskedSamples;
        double[] means = Centered.onMean(rows).offset().toDoubleArray();
        Tensor mean = Tensor.table(
                1, dimension, (i, j) -> masked && means[j] != 0 ? means[j] / means[dimension + j] : means[j]);
        try (Workspace workspace = options.backend().open()) {
            Matrix atoms = dictionary.upload(workspace);
            Matrix center = workspace.upload(mean);
            PreparedCoder prepared = workspace.sparse().prepare(coder.problem(), atoms, signals.count());
            Features input = new Pipeline(workspace, rows.shape(), List.of()).over(rows, Progress.NONE);
            BitSet used = new BitSet();
            double error = 0;
            double spread = 0;
            int size = Counts.roundUp(
                    Counts.evenSize(signals.count(), BATCH_VALUES / dimension),
                    coder.problem().together());
            for (int first = 0, count; first < signals.count(); first += count) {
                count = Math.min(size, signals.count() - first);
                try (Workspace scope = workspace.scope()) {
                    Matrix batch = input.select(
                            scope, IntStream.range(first, first + count).toArray());
                    Coding coding = Coding.of(scope, prepared, atoms, batch);
                    used.or(scope.sparse().occupiedRows(coding.users()));
                    error = plusNorms(error, scope, coding.residuals());
                    Matrix deviations = scope.zeros(count, dimension);
                    scope.zip(Binary.SUBTRACT, batch.columns(0, dimension), center, deviations);
                    if (masked) {
                        scope.zip(Binary.MULTIPLY, deviations, batch.columns(dimension, dimension), deviations);
                    }
                    spread = plusNorms(spread, scope, deviations);
                }
            }
            return new DictionaryScore(spread > 0 ? Math.pow(error / spread, 2) : 0, used);
        }
    }

    /** Adds norms as the sides of a right angle, so that no square overflows. */
    private static double plusNorms(double total, Workspace workspace, Matrix rows) {
        return Arrays.stream(Rows.norms(workspace, rows)).reduce(total, Math::hypot);
    }
}
