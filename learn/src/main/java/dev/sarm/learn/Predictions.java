package dev.sarm.learn;

import dev.sarm.learn.confidence.Calibration;
import dev.sarm.learn.confidence.Familiarity;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A model's answers for a batch of samples. Each kind is computed when it is asked for. */
public final class Predictions {
    private final Classifier model;
    private final Samples samples;
    private final int first;
    private final Tensor scores;

    /** @param first the position of the batch among the samples */
    Predictions(Classifier model, Samples samples, int first, Tensor scores) {
        this.model = model;
        this.samples = samples;
        this.first = first;
        this.scores = scores;
    }

    /** The likeliest class of each sample. */
    public List<String> labels() {
        return rows().mapToObj(row -> model.classes().get(Calibration.best(scoresOf(row))))
                .toList();
    }

    /** (samples, classes), as {@link Classifier#scores}. */
    public Tensor scores() {
        return scores;
    }

    /** (samples, classes), as {@link Classifier#probabilities}. */
    public Tensor probabilities() {
        model.requireCalibrated();
        Calibration calibration = model.calibration().orElseThrow();
        return Tensor.of(
                scores.dtype(),
                rows().boxed()
                        .flatMapToDouble(row -> Arrays.stream(calibration.probabilities(scoresOf(row))))
                        .toArray(),
                scores.shape().extents());
    }

    /** (samples), as {@link Classifier#familiarity}. */
    public Tensor familiarity() {
        model.requireCalibrated();
        Familiarity familiarity = model.familiarity().orElseThrow();
        return Tensor.of(
                scores.dtype(),
                rows().mapToDouble(row -> familiarity.of(samples, first + row, scoresOf(row)))
                        .toArray(),
                scores.shape().extent(0));
    }

    private IntStream rows() {
        return IntStream.range(0, scores.shape().extent(0));
    }

    private double[] scoresOf(int row) {
        return scores.rows(row, 1).toDoubleArray();
    }
}
