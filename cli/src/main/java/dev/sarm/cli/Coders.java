package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataFiles;
import dev.sarm.io.DataReader;
import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.MaskedSamples;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.coding.Shortlists;
import dev.sarm.learn.data.Samples;
import dev.sarm.ops.CodingProblem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Builds coders from the options that {@code learn} and {@code encode} share. */
final class Coders {
    private Coders() {}

    static Omp pursuit(@Nullable Integer sparsity, @Nullable Double residual) {
        require(sparsity != null || residual != null, "pursuit needs --sparsity, --residual or both");
        return Omp.withResidual(residual == null ? 0 : residual)
                .atMost(sparsity == null ? Integer.MAX_VALUE : sparsity);
    }

    static Shortlists shortlists(@Nullable Integer sparsity, @Nullable Double residual, boolean nonNegative) {
        CodingProblem.Pursuit limits =
                (CodingProblem.Pursuit) pursuit(sparsity, residual).problem();
        Shortlists coder = Shortlists.withResidual(limits.residual()).atMost(limits.sparsity());
        return nonNegative ? coder.nonNegative() : coder;
    }

    static Lasso lasso(@Nullable Double lambda, @Nullable Double residual, boolean nonNegative) {
        require(lambda != null || residual != null, "--method lasso needs --lambda or --residual");
        require(lambda == null || residual == null, "give the lasso --lambda or --residual, but not both");
        Lasso lasso = lambda != null ? Lasso.withLambda(lambda) : Lasso.withResidual(Objects.requireNonNull(residual));
        return nonNegative ? lasso.nonNegative() : lasso;
    }

    /** The group lasso, for a size of group or a file of labels. */
    static Lasso grouped(Lasso lasso, String groups) throws IOException {
        if (groups.matches("-?[0-9]{1,9}")) {
            return lasso.groupsOf(Integer.parseInt(groups));
        }
        double[] labels = DataFiles.readTensor(Path.of(groups)).toDoubleArray();
        require(
                Arrays.stream(labels).allMatch(label -> label == (int) label),
                "%s: group labels must be whole numbers",
                groups);
        return lasso.groups(Arrays.stream(labels).mapToInt(label -> (int) label).toArray());
    }

    /** The signals, less the values that any mask marks as missing. */
    static Samples masked(Samples signals, @Nullable Path mask) throws IOException {
        return mask == null ? signals : new MaskedSamples(signals, Inputs.signals(DataReader.STANDARD, mask));
    }
}
