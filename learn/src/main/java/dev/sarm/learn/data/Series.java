package dev.sarm.learn.data;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * Time series to classify, from samples of (time) or (time, channels) in which NaN marks what is missing. A series ends
 * at its last value, and is stretched to the common length. A gap within it is bridged by a line.
 */
public final class Series implements Samples {
    /** A model of equal lengths still takes a series that lacks this share of its steps at the end. */
    private static final double MOST_LOST = 0.1;

    private final Samples stored;
    private final int channels;
    private final Survey survey;
    private final InputForm form;

    private Series(Samples stored, Survey survey, InputForm form) {
        this.stored = stored;
        this.survey = survey;
        this.form = form;
        channels = stored.shape().rowShape().size();
    }

    /**
     * What the stored series are like.
     *
     * @param gaps the values that are missing before their ends
     */
    public record Survey(int shortest, int longest, long gaps) {}

    /** Series to train on, which all get the length of the longest. */
    public static Series of(Samples stored) {
        Survey survey = survey(stored);
        int channels = stored.shape().rowShape().size();
        Shape shape = channels == 1 ? Shape.of(survey.longest) : Shape.of(survey.longest, channels);
        return new Series(
                stored,
                survey,
                new InputForm(
                        shape,
                        stored.shape().equals(shape) ? stored.form().table() : List.of(),
                        0,
                        OptionalInt.empty(),
                        survey.shortest == survey.longest ? InputForm.Steps.EQUAL : InputForm.Steps.VARYING));
    }

    /** Series for a model. It takes any length only if its training series differed in theirs. */
    public static Series like(InputForm model, Samples stored) {
        Survey survey = survey(stored);
        int steps = model.shape().extent(0);
        require(
                stored.shape().rowShape().size() == model.shape().rowShape().size(),
                "the series have %s channels, but the training series have %s",
                stored.shape().rowShape().size(),
                model.shape().rowShape().size());
        require(
                model.steps() == InputForm.Steps.VARYING
                        || (survey.longest <= steps && survey.shortest >= (1 - MOST_LOST) * steps),
                "a series has %s steps, but all training series have %s",
                survey.longest > steps ? survey.longest : survey.shortest,
                steps);
        return new Series(stored, survey, model);
    }

    private static Survey survey(Samples stored) {
        Shape shape = stored.shape();
        require(
                stored.count() > 0
                        && shape.size() > 0
                        && (shape.rank() == 1 || shape.rank() == 2 || (shape.rank() == 3 && shape.extent(2) == 1)),
                "series are (n, time) or (n, time, channels), but there are %s samples of %s",
                stored.count(),
                shape);
        int channels = shape.rowShape().size();
        IntSummaryStatistics lengths = new IntSummaryStatistics();
        long gaps = 0;
        for (int sample = 0; sample < stored.count(); sample++) {
            double[] values = stored.read(new int[] {sample}).toDoubleArray();
            int length = length(values, channels);
            lengths.accept(length);
            for (int channel = 0; channel < channels; channel++) {
                int missing = bridge(values, channel, channels, length);
                require(
                        missing < length,
                        "series %s has no value%s (counting from 0)",
                        sample,
                        channels == 1 ? "" : " in channel " + channel);
                gaps += missing;
            }
        }
        return new Survey(lengths.getMin(), lengths.getMax(), gaps);
    }

    private static int length(double[] values, int channels) {
        int end = values.length;
        while (end > 0 && Double.isNaN(values[end - 1])) {
            end--;
        }
        return Math.ceilDiv(end, channels);
    }

    /** Fills one channel's gaps in place, and counts them. One at an end takes the nearest value. */
    private static int bridge(double[] values, int channel, int channels, int length) {
        int missing = 0;
        for (int step = 0, known = -1; step <= length; step++) {
            if (step < length && Double.isNaN(values[step * channels + channel])) {
                missing++;
            } else if (missing < length) {
                double before = values[(known < 0 ? step : known) * channels + channel];
                double after = step == length ? before : values[step * channels + channel];
                for (int gap = known + 1; gap < step; gap++) {
                    values[gap * channels + channel] = before + (after - before) * (gap - known) / (step - known);
                }
                known = step;
            }
        }
        return missing;
    }

    public Survey survey() {
        return survey;
    }

    @Override
    public int count() {
        return stored.count();
    }

    @Override
    public Shape shape() {
        Shape model = form.shape();
        return model.rank() == 1 ? model : Shape.of(model.extent(0), channels);
    }

    @Override
    public InputForm form() {
        return form;
    }

    @Override
    public Tensor read(int[] positions) {
        int[] extents = shape().times(positions.length).extents();
        if (survey.gaps == 0
                && survey.shortest * channels == shape().size()
                && stored.shape().size() == shape().size()) {
            return stored.read(positions).reshape(extents);
        }
        return Tensor.of(
                Arrays.stream(positions)
                        .mapToObj(this::stretched)
                        .flatMapToDouble(Arrays::stream)
                        .toArray(),
                extents);
    }

    private double[] stretched(int position) {
        double[] values = stored.read(new int[] {position}).toDoubleArray();
        int length = length(values, channels);
        IntStream.range(0, channels).forEach(channel -> bridge(values, channel, channels, length));
        int intervals = Math.max(1, shape().extent(0) - 1);
        double[] result = new double[shape().size()];
        Arrays.setAll(result, at -> {
            int step = at / channels;
            double place = (length - 1.0) * step / intervals;
            int left = ((int) place) * channels + at % channels;
            double share = place % 1;
            return share == 0 ? values[left] : values[left] + share * (values[left + channels] - values[left]);
        });
        return result;
    }
}
