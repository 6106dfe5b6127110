package dev.sarm.learn.restore;

import java.util.Comparator;
import java.util.List;

/** The variance of a channel's noise at each brightness, before clipping: a line, which does not fall below a floor. */
record NoiseCurve(double slope, double intercept, double floor) {
    /** The share of the least measured variance down to which a line is followed. */
    private static final double FLOOR = 0.4;

    /** Texture adds to a measurement, so one that lies above the curve by more than this logarithm says nothing. */
    private static final double OUTLIER = 0.4;

    /** A line must have a mean misfit below this share of a constant's, and below it by this much. */
    private static final double BETTER = 0.6;

    private static final double CHANCE = 0.05;

    /** One measurement, with the trust that it deserves. */
    record Point(double brightness, double variance, double weight) {}

    static NoiseCurve constant(double variance) {
        return new NoiseCurve(0, variance, 0);
    }

    /** The best of the constants through one point and the lines through two. The variances must be positive. */
    static NoiseCurve fit(List<Point> points) {
        double floor =
                FLOOR * points.stream().mapToDouble(Point::variance).min().orElseThrow();
        Comparator<NoiseCurve> byMisfit = Comparator.comparingDouble(curve -> curve.misfit(points));
        NoiseCurve constant = points.stream()
                .map(point -> constant(point.variance))
                .min(byMisfit)
                .orElseThrow();
        NoiseCurve line = constant;
        for (Point a : points) {
            for (Point b : points) {
                if (a.brightness < b.brightness) {
                    double slope = (b.variance - a.variance) / (b.brightness - a.brightness);
                    NoiseCurve other = new NoiseCurve(slope, a.variance - slope * a.brightness, floor);
                    line = byMisfit.compare(other, line) < 0 ? other : line;
                }
            }
        }
        return line.misfit(points) < BETTER * constant.misfit(points) - CHANCE ? line : constant;
    }

    private double misfit(List<Point> points) {
        double sum = 0;
        double weights = 0;
        for (Point point : points) {
            double excess = Math.log(point.variance / at(point.brightness));
            sum += point.weight * (excess < 0 ? -excess : Math.min(OUTLIER, excess));
            weights += point.weight;
        }
        return sum / weights;
    }

    /** The mean logarithm of the factor between two curves, at the brightness of some points. */
    double distance(NoiseCurve other, List<Point> points) {
        return points.stream()
                .mapToDouble(point -> Math.abs(Math.log(at(point.brightness) / other.at(point.brightness))))
                .average()
                .orElseThrow();
    }

    boolean isConstant() {
        return slope == 0;
    }

    double at(double brightness) {
        return Math.max(floor, slope * brightness + intercept);
    }
}
