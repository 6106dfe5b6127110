package dev.sarm.learn;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Layer;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.flow.Resampling;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** A {@link Classifier} with its weights resident on a backend. Many threads may use it until it is closed. */
public final class Predictor implements AutoCloseable {
    private static final int AVERAGED_BATCH = 1024;

    private final Workspace workspace;
    private final Classifier model;
    private final Shape inputShape;
    private final List<String> classes;
    private final List<Double> scales;
    private final Progress progress;
    private final Pipeline toScores;
    private final Pipeline toFeatures;

    Predictor(Workspace workspace, Classifier model, List<Layer> layers, List<Double> scales, Progress progress) {
        this.scales = scales;
        this.workspace = workspace;
        this.model = model;
        this.progress = progress;
        inputShape = model.inputShape();
        classes = model.classes();
        toScores = new Pipeline(workspace, inputShape, layers);
        toFeatures = toScores.withoutLastLayer();
    }

    /** Takes the predictions for a batch of samples. */
    public interface BatchConsumer {
        void accept(List<String> labels, Tensor scores);
    }

    /**
     * Refuses samples of another shape than a model was, or will be, trained on.
     *
     * @hidden
     */
    public static void requireSameShape(Shape trained, Shape given) {
        Shape expected = InputForm.of(trained).shape();
        Shape found = InputForm.of(given).shape();
        require(found.equals(expected), "the samples are %s, but the training samples are %s", found, expected);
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
        return collect(samples, Shape.of(samples.count(), classes.size()), Predictions::scores);
    }

    /** As {@link Classifier#probabilities}. */
    public Tensor probabilities(Samples samples) {
        return collect(samples, Shape.of(samples.count(), classes.size()), Predictions::probabilities);
    }

    /** As {@link Classifier#familiarity}. */
    public Tensor familiarity(Samples samples) {
        return collect(samples, Shape.of(samples.count()), Predictions::familiarity);
    }

    private Tensor collect(Samples samples, Shape shape, Function<Predictions, Tensor> kind) {
        AtomicInteger next = new AtomicInteger();
        return Tensor.build(
                workspace.dtype(),
                shape,
                all -> forEachBatch(samples, batch -> {
                    Tensor part = kind.apply(batch);
                    Buffers.copy(
                            part.values(),
                            0,
                            all,
                            next.getAndAdd(part.shape().size()),
                            part.shape().size());
                }));
    }

    /** Hands out every kind of answer in order, a batch at a time. */
    public void forEachBatch(Samples samples, Consumer<Predictions> consumer) {
        AtomicInteger next = new AtomicInteger();
        headScores(
                samples,
                scores -> consumer.accept(new Predictions(
                        model,
                        samples,
                        next.getAndAdd(scores.shape().extent(0)),
                        model.calibration()
                                .map(calibration -> calibration.shifted(scores))
                                .orElse(scores))));
    }

    private void headScores(Samples samples, Consumer<Tensor> consumer) {
        if (scales.equals(List.of(1.0))) {
            through(toScores, samples).stream("predict", consumer);
            return;
        }
        requireSameShape(inputShape, samples.shape());
        LongConsumer done = progress.begin("predict", samples.count());
        for (int first = 0, count; first < samples.count(); first += count) {
            count = Math.min(AVERAGED_BATCH, samples.count() - first);
            consumer.accept(averagedOverScales(
                    samples.select(IntStream.range(first, first + count).toArray())));
            done.accept(count);
        }
    }

    private Tensor averagedOverScales(Samples images) {
        try (Workspace scope = workspace.scope()) {
            Matrix mean = scope.zeros(images.count(), classes.size());
            for (double zoom : scales) {
                Samples zoomed =
                        new Resampling(inputShape, inputShape.extent(0), inputShape.extent(1), zoom).of(images);
                scope.addScaled(
                        1.0 / scales.size(),
                        scope.upload(toScores.over(zoomed, Progress.NONE).toTensor("predict")),
                        1,
                        mean);
            }
            return scope.download(mean);
        }
    }

    public List<String> predict(Samples samples) {
        List<String> labels = new ArrayList<>(samples.count());
        predict(samples, (batch, scores) -> labels.addAll(batch));
        return Collections.unmodifiableList(labels);
    }

    /** Hands out the predictions in order, a batch at a time. */
    public void predict(Samples samples, BatchConsumer consumer) {
        forEachBatch(samples, batch -> consumer.accept(batch.labels(), batch.scores()));
    }

    public Evaluation evaluate(Dataset test) {
        requireSameShape(inputShape, test.samples().shape());
        return new Evaluation(
                classes,
                test.labels().positionsIn(classes),
                model.calibration(),
                consumer -> forEachBatch(test.samples(), batch -> consumer.accept(batch.scores())));
    }

    @Override
    public void close() {
        workspace.close();
    }
}
