package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.coding.Shortlists;
import dev.sarm.learn.coding.SparseCoder;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.Checkpoint;
import dev.sarm.learn.dictionary.ConvLearner;
import dev.sarm.learn.dictionary.DictionaryLearner;
import dev.sarm.learn.dictionary.KSvd;
import dev.sarm.learn.dictionary.MiniBatchLearner;
import dev.sarm.learn.dictionary.Nmf;
import dev.sarm.learn.dictionary.OnlineLearner;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose a dictionary learner and its coder. */
final class LearnerOptions {
    private static final int DEFAULT_SPARSITY = 8;

    enum Method {
        KSVD,
        ONLINE,
        MINIBATCH,
        NMF,
        CONV
    }

    @Option(
            names = "--method",
            paramLabel = "NAME",
            description =
                    "ksvd, online, minibatch, nmf or conv (default: minibatch at large sizes, else ksvd, or online with --lambda).")
    @Nullable
    Method method;

    @Option(
            names = "--sparsity",
            paramLabel = "K",
            description = "Code by pursuit with at most K atoms (default: 8, or no limit for nmf).")
    @Nullable
    Integer sparsity;

    @Option(names = "--residual", paramLabel = "R", description = "Code by pursuit down to this residual norm.")
    @Nullable
    Double residual;

    @Option(
            names = "--lambda",
            paramLabel = "L",
            description =
                    "Code by the lasso (online, minibatch, nmf), or with this penalty (conv; default: the pixels' RMS).")
    @Nullable
    Double lambda;

    @Option(names = "--non-negative", description = "Allow no negative codes (all but ksvd).")
    boolean nonNegative;

    @Option(
            names = "--size",
            split = "x",
            paramLabel = "S[xS[xS]]",
            hideParamSyntax = true,
            description = "The side of each filter, or one for each axis, as in 5x8x8 (conv; default for images: 8).")
    int @Nullable [] size;

    @Option(names = "--batch", paramLabel = "N", description = "The samples in a mini-batch.")
    @Nullable
    Integer batch;

    /** Refuses the options of a command that do not go with the method. */
    void requireFitting(ComputingCommand command, AxisOptions axis, boolean masked) {
        if (axis.alongTime() || axis.axes == 3) {
            require(method == null || method == Method.CONV, "--axes %s needs --method conv", axis.axes);
            command.refuse("--axes " + axis.axes, "--stride");
            method = Method.CONV;
        }
        if (method == Method.CONV) {
            command.refuse(
                    "--method conv",
                    "--sparsity",
                    "--residual",
                    "--batch",
                    "--patch",
                    "--center",
                    "--holdout",
                    "--mask");
            return;
        }
        if (method == Method.KSVD) {
            command.refuse("--method ksvd", "--lambda", "--batch", "--non-negative");
        }
        if (method == Method.NMF) {
            command.refuse("--method nmf", "--residual", "--batch", "--center");
        }
        if (masked) {
            command.refuse("--mask", "--center", "--patch");
            boolean pursues = method == Method.NMF ? sparsity != null : nonNegative && lambda == null;
            require(!pursues, "non-negative pursuit cannot leave out missing values; give --mask with --lambda");
        }
        require(size == null, "--size needs --method conv");
        require(
                lambda == null || (sparsity == null && residual == null),
                "give --lambda, or --sparsity and --residual, but not both");
    }

    /** A fit goes on by the method that began it. */
    Method choose(int count, int signals, Optional<Checkpoint> earlier) {
        if (method != null) {
            return method;
        }
        Method small = lambda == null && batch == null && !nonNegative ? Method.KSVD : Method.ONLINE;
        boolean large = earlier.map(from -> from.method().equalsIgnoreCase(Method.MINIBATCH.name()))
                .orElseGet(() -> MiniBatchLearner.suits(count, signals));
        return large ? Method.MINIBATCH : small;
    }

    /** The coder that suits so many atoms. */
    SparseCoder coder(int count, boolean masked) {
        return coder(!masked && MiniBatchLearner.wantsShortlists(count, usualSparsity()));
    }

    int usualSparsity() {
        return sparsity == null ? DEFAULT_SPARSITY : sparsity;
    }

    private SparseCoder coder(boolean shortlists) {
        if (lambda != null) {
            return Coders.lasso(lambda, null, nonNegative);
        }
        Integer most = sparsity == null && residual == null ? Integer.valueOf(DEFAULT_SPARSITY) : sparsity;
        return shortlists || nonNegative
                ? Coders.shortlists(most, residual, nonNegative)
                : Coders.pursuit(most, residual).orderRecursive();
    }

    private ConvLearner.Builder convolutional(int axes) {
        ConvLearner.Builder builder = ConvLearner.builder().axes(axes);
        Optional.ofNullable(size).ifPresent(builder::size);
        Optional.ofNullable(lambda).ifPresent(builder::lambda);
        return nonNegative ? builder.nonNegative() : builder;
    }

    DictionaryLearner.Builder<?> builder(Method chosen, int count, Samples heldOut, int axes, boolean masked) {
        return switch (chosen) {
            case CONV -> convolutional(axes);
            case NMF ->
                sparsity != null
                        ? Nmf.builder().sparsity(sparsity)
                        : Nmf.builder().lambda(lambda == null ? 0 : lambda);
            case KSVD -> KSvd.builder().coder((Omp) coder(false));
            case ONLINE -> {
                OnlineLearner.Builder online = OnlineLearner.builder().coder(coder(false));
                yield batch == null ? online : online.batchSize(batch);
            }
            case MINIBATCH -> {
                SparseCoder coder = coder(count, masked);
                MiniBatchLearner.Builder learner = MiniBatchLearner.builder()
                        .coder(coder instanceof Shortlists lists ? MiniBatchLearner.roughened(lists) : coder)
                        .heldOut(heldOut);
                yield batch == null ? learner : learner.batchSize(batch);
            }
        };
    }
}
