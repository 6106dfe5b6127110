package dev.sarm.learn.confidence;

import java.util.Arrays;

/**
 * Finds by Newton's method the a and b for which softmax(a s + b v) has the least cross-entropy on held-out scores s,
 * where v has a fixed number for each class. As in Platt's scaling, n samples have targets that are 1 / (n + 2) short of
 * certain, so that a stays finite when none is a mistake.
 */
final class SoftmaxFit {
    /** For scores that differ by about 1 within a row. Those that tell nothing get this a, which keeps their order. */
    private static final double LEAST_SLOPE = 0.05;

    /** The variance of a Gaussian prior on b. It matters only where v is nearly constant. */
    private static final double PRIOR_VARIANCE = 4;

    private static final int MOST_STEPS = 60;
    private static final double TOLERANCE = 1e-5;

    /**
     * a and b.
     *
     * @param deviance twice the cross-entropy, summed over as many samples as the weighted ones are worth
     */
    record Slopes(double ofScores, double ofPriors, double deviance) {}

    /** The loss at a point, its gradient, and its Hessian. */
    private static final class Expansion {
        double loss;
        double a;
        double b;
        double aa;
        double ab;
        double bb;
    }

    private final HeldOut heldOut;
    private final double[][] scores;
    private final double[] priors;
    private final double[] weights;
    private final double unit;

    /** @param totals the weight that each class's rows get together */
    SoftmaxFit(HeldOut heldOut, double[] totals, double[] priors) {
        this.heldOut = heldOut;
        this.priors = priors;
        scores = new double[heldOut.count()][];
        Arrays.setAll(scores, heldOut::row);
        double shortfall = 0;
        double[] held = new double[totals.length];
        for (int row = 0; row < scores.length; row++) {
            held[heldOut.classOf(row)] += heldOut.weights().get(row);
            shortfall += subtractLargest(scores[row]) / scores.length;
        }
        unit = shortfall >= Double.MIN_NORMAL ? shortfall : 1;
        weights = new double[scores.length];
        Arrays.setAll(
                weights, row -> heldOut.weights().get(row) * totals[heldOut.classOf(row)] / held[heldOut.classOf(row)]);
        double sum = Arrays.stream(weights).sum();
        Arrays.setAll(weights, row -> weights[row] / sum);
    }

    /** Returns how far the others lie below it on average. */
    private static double subtractLargest(double[] row) {
        double largest = row[Calibration.best(row)];
        double shortfall = 0;
        for (int label = 0; label < row.length; label++) {
            row[label] -= largest;
            shortfall -= row[label] / (row.length - 1);
        }
        return shortfall;
    }

    /** A step that does not lower the loss is halved. */
    Slopes solve() {
        double a = 2;
        double b = 0;
        double length = 1;
        Expansion here = expand(a, b);
        for (int step = 0; step < MOST_STEPS; step++) {
            double determinant = here.aa * here.bb - here.ab * here.ab;
            double da = Math.max(LEAST_SLOPE - a, (here.ab * here.b - here.bb * here.a) / determinant);
            double db = -(here.b + here.ab * da) / here.bb;
            if (!(length * (Math.abs(da) + Math.abs(db)) > TOLERANCE)) {
                break;
            }
            Expansion there = expand(a + length * da, b + length * db);
            if (there.loss < here.loss) {
                a += length * da;
                b += length * db;
                here = there;
                length = 1;
            } else {
                length /= 2;
            }
        }
        return new Slopes(
                a / unit,
                b,
                2
                        * here.loss
                        / Arrays.stream(weights).map(weight -> weight * weight).sum());
    }

    private Expansion expand(double a, double b) {
        Expansion sum = new Expansion();
        sum.bb = 1 / (PRIOR_VARIANCE * scores.length);
        sum.b = sum.bb * b;
        sum.loss = sum.b * b / 2;
        double[] p = new double[priors.length];
        for (int row = 0; row < scores.length; row++) {
            add(row, a, b, p, sum);
        }
        return sum;
    }

    /** The gradient is the mean of (s, v) under the probabilities p less that under the targets, and the Hessian their covariance under p. */
    private void add(int row, double a, double b, double[] p, Expansion sum) {
        double[] s = scores[row];
        for (int label = 0; label < p.length; label++) {
            p[label] = a * s[label] / unit + b * priors[label];
        }
        double weight = weights[row];
        sum.loss += weight * Calibration.softmax(p);
        double doubt = 1.0 / (scores.length + 2);
        int truth = heldOut.classOf(row);
        double meanU = 0;
        double meanV = 0;
        for (int label = 0; label < p.length; label++) {
            double u = s[label] / unit;
            double v = priors[label];
            double target = label == truth ? 1 - doubt : doubt / (p.length - 1);
            meanU += p[label] * u;
            meanV += p[label] * v;
            sum.loss -= weight * target * (a * u + b * v);
            sum.a += weight * (p[label] - target) * u;
            sum.b += weight * (p[label] - target) * v;
            sum.aa += weight * p[label] * u * u;
            sum.ab += weight * p[label] * u * v;
            sum.bb += weight * p[label] * v * v;
        }
        sum.aa -= weight * meanU * meanU;
        sum.ab -= weight * meanU * meanV;
        sum.bb -= weight * meanV * meanV;
    }
}
