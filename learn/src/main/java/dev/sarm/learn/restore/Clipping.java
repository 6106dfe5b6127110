package dev.sarm.learn.restore;

/** The range of a channel's values, and whether each end has cut off noise, as black and white do. */
record Clipping(float least, float most, boolean below, boolean above) {
    /** An end that cuts holds at least this share of the values. */
    private static final double PILE = 0.0005;

    /** It also has values within this share of the range, which a blank border or a mark for missing data has not. */
    private static final double NEAR = 1 / 64.0;

    private static final double SCATTER = 1 / 32.0;

    static Clipping of(float[] plane) {
        float least = plane[0];
        float most = plane[0];
        for (float value : plane) {
            least = value < least ? value : least;
            most = value > most ? value : most;
        }
        double near = NEAR * ((double) most - least);
        return new Clipping(least, most, cuts(plane, least, near), cuts(plane, most, near));
    }

    private static boolean cuts(float[] plane, float end, double near) {
        int at = 0;
        int beside = 0;
        for (float value : plane) {
            if (Math.abs(value - end) <= near) {
                at += value == end ? 1 : 0;
                beside += value == end ? 0 : 1;
            }
        }
        return at > 2 + PILE * plane.length && beside > PILE * plane.length;
    }

    boolean any() {
        return below || above;
    }

    /** Compression scatters clipped values a little. */
    boolean isNearCut(float value) {
        double near = SCATTER * ((double) most - least);
        return (below && value <= least + near) || (above && value >= most - near);
    }

    double apply(double value) {
        return (below && value < least) ? least : (above && value > most) ? most : value;
    }
}
