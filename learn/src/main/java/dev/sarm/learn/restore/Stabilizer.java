package dev.sarm.learn.restore;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * Maps a channel's values so that its noise has a variance near 1 at every brightness, and maps estimates back. A value
 * x is taken to be seen as y = clip(x + √curve(x) · ε) for a standard normal ε. The forward map f has the slope
 * 1 / sd(y | x). A denoiser estimates E(f(y) | x), so the way back inverts that and not f, which removes the bias of the
 * clipping too.
 */
record Stabilizer(DoubleUnaryOperator forward, DoubleUnaryOperator back) {
    private static final int KNOTS = 1024;

    /** Means over ε are sums over these points, out to four deviations. */
    private static final double[] NODES =
            IntStream.rangeClosed(-16, 16).mapToDouble(i -> i / 4.0).toArray();

    private static final double[] DENSITIES =
            Arrays.stream(NODES).map(node -> Math.exp(-node * node / 2)).toArray();

    static Stabilizer of(NoiseCurve curve, Clipping clipping) {
        if (curve.isConstant() && !clipping.any()) {
            double deviation = Math.sqrt(curve.at(0));
            return new Stabilizer(value -> value / deviation, value -> value * deviation);
        }
        double least = clipping.least();
        double step = (clipping.most() - least) / (KNOTS - 1);
        double[] mapped = new double[KNOTS];
        for (int i = 1; i < KNOTS; i++) {
            double x = least + (i - 0.5) * step;
            double bias = mean(curve, clipping, x, y -> y - x);
            mapped[i] =
                    mapped[i - 1] + step / Math.sqrt(mean(curve, clipping, x, y -> (y - x - bias) * (y - x - bias)));
        }
        Table forward = new Table(least, step, mapped);

        double[] expected = new double[KNOTS];
        Arrays.setAll(expected, i -> mean(curve, clipping, least + i * step, forward));
        double backStep = (expected[KNOTS - 1] - expected[0]) / (KNOTS - 1);
        double[] originals = new double[KNOTS];
        for (int i = 0, knot = 0; i < KNOTS; i++) {
            double target = expected[0] + i * backStep;
            while (knot < KNOTS - 2 && expected[knot + 1] < target) {
                knot++;
            }
            originals[i] = least + step * (knot + (target - expected[knot]) / (expected[knot + 1] - expected[knot]));
        }
        Table back = new Table(expected[0], backStep, originals);
        return new Stabilizer(forward, value -> clipping.apply(back.applyAsDouble(value)));
    }

    /** E(function(y) | x). */
    private static double mean(NoiseCurve curve, Clipping clipping, double x, DoubleUnaryOperator function) {
        double deviation = Math.sqrt(curve.at(x));
        double sum = 0;
        double total = 0;
        for (int i = 0; i < NODES.length; i++) {
            sum += DENSITIES[i] * function.applyAsDouble(clipping.apply(x + deviation * NODES[i]));
            total += DENSITIES[i];
        }
        return sum / total;
    }

    /** Straight between evenly spaced knots, and beyond them. */
    private static final class Table implements DoubleUnaryOperator {
        private final double first;
        private final double inverseStep;
        private final double[] values;

        Table(double first, double step, double[] values) {
            this.first = first;
            inverseStep = 1 / step;
            this.values = values;
        }

        @Override
        public double applyAsDouble(double x) {
            double position = (x - first) * inverseStep;
            int knot = Math.max(0, Math.min(KNOTS - 2, (int) position));
            return values[knot] + (position - knot) * (values[knot + 1] - values[knot]);
        }
    }
}
