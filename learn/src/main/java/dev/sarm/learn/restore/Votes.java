package dev.sarm.learn.restore;

/** The changes that overlapping patches propose for each pixel of an estimate: their weighted mean and variance. */
final class Votes {
    /** The error of the patches' mean, as a share of their variance. */
    private static final double DOUBT = 0.12;

    /** The weight of a vote for no change, which outweighs a lone patch that knows few pixels. */
    private static final float STANDING_VOTE = 0.05f;

    private final Planes estimate;
    private final Planes sums;
    private final Planes squares;
    private final float[] weights;

    /** A patch knows its middle better than its edges. */
    private final float[] window;

    /** Changes are counted in units of the largest value, so that their squares fit float32 at any scale. */
    private final float unit;

    Votes(Planes estimate) {
        this.estimate = estimate;
        sums = estimate.blank();
        squares = estimate.blank();
        weights = new float[estimate.height * estimate.width];
        int side = estimate.side;
        window = new float[side * side];
        for (int y = 0; y < side; y++) {
            for (int x = 0; x < side; x++) {
                window[y * side + x] =
                        (float) (Math.sin(Math.PI * (y + 0.5) / side) * Math.sin(Math.PI * (x + 0.5) / side));
            }
        }
        float peak = Float.MIN_NORMAL;
        for (float[] plane : estimate.values) {
            for (float value : plane) {
                peak = Math.abs(value) > peak ? Math.abs(value) : peak;
            }
        }
        unit = peak;
    }

    /** Adds the patch in one slot of a tile. */
    void add(int corner, float weight, Tile tile, int slot) {
        int side = estimate.side;
        float perUnit = 1 / unit;
        for (int plane = 0, from = slot * estimate.length();
                plane < sums.values.length;
                plane++, from += window.length) {
            float mean = tile.means[slot * sums.values.length + plane];
            float[] current = estimate.values[plane];
            float[] sum = sums.values[plane];
            float[] square = squares.values[plane];
            float counted = plane == 0 ? 1 : 0;
            for (int y = 0; y < side; y++) {
                for (int i = y * side, at = corner + y * estimate.width; i < (y + 1) * side; i++, at++) {
                    float share = weight * window[i];
                    float change = (tile.patches[from + i] + mean - current[at]) * perUnit;
                    sum[at] += share * change;
                    square[at] += share * change * change;
                    weights[at] += counted * share;
                }
            }
        }
    }

    /**
     * Moves a plane's missing pixels, which uses up its votes. What the patches get wrong at the known pixels is spread
     * over the missing ones and taken off. Of the distance d that is then left from the smooth fill, the share
     * d² / (d² + doubt · variance) counts.
     */
    void settle(int plane, float[] smooth, boolean[] known) {
        float[] values = estimate.values[plane];
        float[] changes = sums.values[plane];
        float[] variances = squares.values[plane];
        for (int at = 0; at < values.length; at++) {
            float weight = weights[at] + STANDING_VOTE;
            changes[at] /= weight;
            variances[at] = variances[at] / weight - changes[at] * changes[at];
            values[at] = (values[at] - smooth[at]) / unit + changes[at];
        }
        // At a known pixel the change is the error, so its distance comes to exactly zero.
        SmoothFill.fill(changes, known, estimate.height, estimate.width);
        for (int at = 0; at < values.length; at++) {
            double distance = values[at] - changes[at];
            double square = distance * distance;
            double trust = square / (square + DOUBT * Math.abs(variances[at]) + Double.MIN_NORMAL);
            values[at] = (float) (smooth[at] + unit * trust * distance);
        }
    }
}
