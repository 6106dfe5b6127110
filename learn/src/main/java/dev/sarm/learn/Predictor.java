package dev.sarm.learn;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.support.Progress;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A {@link Classifier} with its weights resident on a backend. Many threads may use it until it is closed. */
public final class Predictor implements AutoCloseable {
    private final Workspace workspace;
    private final Shape inputShape;
    private final List<String> classes;
    private final Progress progress;
    private final Pipeline toScores;
    private final Pipeline toFeatures;

    Predictor(Workspace workspace, Shape inputShape, List<String> classes, List<Layer> layers, Progress progress) {
        this.workspace = workspace;
        this.inputShape = inputShape;
        this.classes = classes;
        this.progress = progress;
        toScores = new Pipeline(workspace, inputShape, layers);
        toFeatures = toScores.withoutLastLayer();
    }

    /** Takes the predictions for a batch of samples. */
    public interface BatchConsumer {
        void accept(List<String> labels, Tensor scores);
    }

    /** Refuses samples of another shape than a model was, or will be, trained on. */
    public static void requireSameShape(Shape trained, Shape given) {
        require(
                Classifier.canonical(given).equals(Classifier.canonical(trained)),
                "the samples are %s, but the training samples are %s",
                Classifier.canonical(given),
                Classifier.canonical(trained));
    }

    private Features through(Pipeline pipeline, Samples samples) {
        requireSameShape(inputShape, samples.shape());
        return pipeline.over(samples, progress);
    }

    /** The number of features that the head sees. */
    public int featureCount() {
        return toFeatures.output().size();
    }

    /** (samples, features). */
    public Tensor features(Samples samples) {
        return through(toFeatures, samples).toTensor("features").reshape(samples.count(), featureCount());
    }

    /** Hands out the features in order, a batch of rows at a time, for more samples than fit in memory. */
    public void features(Samples samples, Consumer<Tensor> consumer) {
        through(toFeatures, samples).stream(
                "features", batch -> consumer.accept(batch.reshape(batch.shape().extent(0), featureCount())));
    }

    /** (samples, classes). */
    public Tensor scores(Samples samples) {
        return through(toScores, samples).toTensor("predict");
    }

    public List<String> predict(Samples samples) {
        List<String> labels = new ArrayList<>(samples.count());
        predict(samples, (batch, scores) -> labels.addAll(batch));
        return Collections.unmodifiableList(labels);
    }

    /** Hands out the predictions in order, a batch at a time. */
    public void predict(Samples samples, BatchConsumer consumer) {
        through(toScores, samples).stream("predict", scores -> consumer.accept(best(scores), scores));
    }

    public Evaluation evaluate(Dataset test) {
        requireSameShape(inputShape, test.samples().shape());
        int[] truth = test.labels().positionsIn(classes);
        List<String> predicted = predict(test.samples());
        return new Evaluation(
                (int) IntStream.range(0, truth.length)
                        .filter(i -> predicted.get(i).equals(classes.get(truth[i])))
                        .count(),
                truth.length);
    }

    private List<String> best(Tensor scores) {
        try (Workspace scope = workspace.scope()) {
            return Arrays.stream(scope.argMax(scope.upload(scores)))
                    .mapToObj(classes::get)
                    .toList();
        }
    }

    @Override
    public void close() {
        workspace.close();
    }
}
