package dev.sarm.learn.head;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.Progress;
import dev.sarm.learn.atoms.Coding;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.dictionary.KSvd;
import dev.sarm.learn.dictionary.Start;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.support.Ridge;
import dev.sarm.learn.support.Rows;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * K-SVD on [X, √α Q, √β T], where Q marks the atoms of each sample's class and T the class itself. It starts from a
 * dictionary for each class, and ridge fits of Q and T to the codes. X is scaled to a typical norm of 1, so the weights
 * do not depend on its units.
 *
 * @param consistency √α
 * @param accuracy √β; with 0, the classifier is a ridge fit to the final codes
 */
public record LabelConsistentKSvd(int atoms, int sparsity, int rounds, double consistency, double accuracy) {
    private static final int FIRST_ROUNDS = 5;

    /** The ridge penalty, for signals of unit norm. */
    private static final double PENALTY = 1;

    /**
     * What was learned.
     *
     * @param atoms of unit norm, class after class
     * @param classifier (atoms, classes): a code times this gives the scores
     */
    public record Result(Tensor atoms, Tensor classifier) {}

    /**
     * Learns from signals that are sorted by class, and overwrites them.
     *
     * @param labels each signal's class; every class from 0 on must have a signal
     */
    public Result fit(Workspace scope, Matrix signals, int[] labels, Random random, Progress progress) {
        int classes = labels[labels.length - 1] + 1;
        int size = signals.columns();
        require(
                atoms >= classes,
                "label-consistent K-SVD needs at least one atom for each of the %s classes, not %s",
                classes,
                atoms);
        double norm = Rows.typicalNorm(scope, signals);
        scope.addScaled(norm > 0 ? 1 / norm : 0, signals, 0, signals);
        Matrix joined = scope.zeros(labels.length, size + atoms + classes);
        Matrix targets = joined.columns(size, atoms + classes);
        Matrix indicators =
                scope.upload(Tensor.table(labels.length, classes, (row, label) -> labels[row] == label ? 1 : 0));
        scope.copy(signals, joined.columns(0, size));
        scope.gemm(
                Product.A_B,
                consistency,
                indicators,
                scope.upload(Tensor.table(classes, atoms, (label, atom) -> owner(atom, classes) == label ? 1 : 0)),
                0,
                targets.columns(0, atoms));
        scope.addScaled(accuracy, indicators, 0, targets.columns(atoms, classes));

        Matrix start = scope.zeros(atoms, joined.columns());
        startByClass(scope, signals, labels, start.columns(0, size), random);
        scope.copy(regression(scope, signals, start.columns(0, size), targets), start.columns(size, targets.columns()));
        Matrix learned = learner(atoms, rounds, random)
                .start(Start.from(Dictionary.of(scope.download(start))))
                .build()
                .fit(Features.of(scope, scope.download(joined), progress))
                .upload(scope);

        Matrix dictionary = learned.columns(0, size);
        Rows.scale(
                scope,
                learned,
                Arrays.stream(Rows.norms(scope, dictionary))
                        .map(length -> length > scope.dtype().epsilon() ? 1 / length : 0)
                        .toArray());
        Matrix classifier = accuracy > 0
                ? learned.columns(size + atoms, classes)
                : regression(scope, signals, dictionary, indicators);
        scope.addScaled(norm > 0 ? 1 / norm / (accuracy > 0 ? accuracy : 1) : 0, classifier, 0, classifier);
        return new Result(scope.download(dictionary), scope.download(classifier));
    }

    private int owner(long atom, int classes) {
        return (int) (atom * classes / atoms);
    }

    private KSvd.Builder learner(int count, int roundCount, Random random) {
        return KSvd.builder().atoms(count).sparsity(sparsity).rounds(roundCount).seed(random.nextLong());
    }

    private void startByClass(Workspace workspace, Matrix signals, int[] labels, Matrix out, Random random) {
        int classes = labels[labels.length - 1] + 1;
        int[] samples = new int[classes];
        int[] owned = new int[classes];
        Arrays.stream(labels).forEach(label -> samples[label]++);
        IntStream.range(0, atoms).forEach(atom -> owned[owner(atom, classes)]++);
        for (int label = 0, sample = 0, atom = 0;
                label < classes;
                sample += samples[label], atom += owned[label], label++) {
            try (Workspace scope = workspace.scope()) {
                Features own = Features.of(scope, scope.download(signals.rows(sample, samples[label])), Progress.NONE);
                scope.upload(
                        learner(owned[label], FIRST_ROUNDS, random)
                                .build()
                                .fit(own)
                                .atoms(),
                        out.rows(atom, owned[label]));
            }
        }
    }

    /** The ridge fit of targets to the signals' codes. */
    private Matrix regression(Workspace scope, Matrix signals, Matrix dictionary, Matrix targets) {
        Matrix codes = scope.upload(
                Coding.of(scope, Omp.withSparsity(sparsity).orderRecursive().problem(), dictionary, signals)
                        .download(signals.rows())
                        .toDense());
        return Ridge.solve(
                scope,
                scope.multiply(Product.AT_B, codes, codes),
                scope.multiply(Product.AT_B, codes, targets),
                PENALTY);
    }
}
