package dev.sarm.learn.head;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Intake;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Routine;
import dev.sarm.learn.formula.Term;
import dev.sarm.learn.support.Budget;
import dev.sarm.learn.support.Sampling;
import dev.sarm.learn.support.Settings;
import dev.sarm.learn.support.Weights;
import dev.sarm.ops.Binary;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;

/**
 * A linear support vector machine for each class against the rest. Its time and memory follow the number of non-zero
 * features, and with no layer before it sparse samples are never made dense.
 */
record SvmHead(TermWeighting weighting, double cost) implements Head {
    static SvmHead read(Settings settings) {
        return new SvmHead(
                settings.withDefault("weighting", "none").choice("weighting", TermWeighting.class),
                settings.withDefault("cost", 1).number("cost", 1e-6, 1e4));
    }

    @Override
    public Fit fit(Features features, Labels labels, Random random) {
        Workspace workspace = features.workspace();
        int size = features.shape().size();
        int classes = labels.classes().size();
        Budget.reserve(
                workspace, (classes + 4L) * size, "a head for " + classes + " classes and " + size + " features");
        SparseMatrix rows = features.toSparse();
        double[] termWeights = weighting.fit(rows);
        DualDescent descent = new DualDescent(weighting.apply(rows, termWeights), labels.weights(), cost);
        long seed = random.nextLong();
        int machines = classes == 2 ? 1 : classes; // The second of two is the first with its signs changed.
        LongConsumer done = features.progress().begin("head", machines);
        Tensor all = Tensor.build(
                workspace.dtype(),
                Shape.of(size + 1, classes),
                values -> workspace.parallel(machines, label -> {
                    double[] found =
                            descent.solve(sample -> labels.classOf(sample) == label, Sampling.stream(seed, label));
                    for (int feature = 0; feature <= size; feature++) {
                        Buffers.put(values, feature * classes + label, found[feature]);
                        if (machines == 1) {
                            Buffers.put(values, feature * classes + 1, -found[feature]);
                        }
                    }
                    done.accept(1);
                }));
        return new Fit(Map.of(
                "term_weights", Tensor.of(workspace.dtype(), termWeights, size),
                "weights", all.rows(0, size),
                "bias", all.rows(size, 1).reshape(classes)));
    }

    @Override
    public Layer build(Shape input, int classes, Weights stored) {
        double[] termWeights = stored.get("term_weights", input.size()).toDoubleArray();
        Tensor weights = stored.get("weights", input.size(), classes);
        Tensor bias = stored.get("bias", classes).reshape(1, classes);
        return new Routine(Shape.of(classes), workspace -> {
                    Matrix residentWeights = workspace.upload(weights);
                    Matrix residentBias = workspace.upload(bias);
                    BiConsumer<SparseMatrix, Matrix> score = (rows, out) -> {
                        workspace.fill(0, out);
                        workspace.sparse().addProduct(1, weighting.apply(rows, termWeights), residentWeights, out);
                        workspace.zip(Binary.ADD, out, residentBias, out);
                    };
                    return new Intake(
                            (in, out) -> score.accept(SparseMatrix.of(workspace.download(in)), out),
                            (samples, positions, out) -> score.accept(samples.readSparse(positions), out));
                })
                .withFormula(rows -> weighting
                        .formula(rows, termWeights)
                        .matMul(Term.of(weights))
                        .plus(Term.of(bias)));
    }
}
