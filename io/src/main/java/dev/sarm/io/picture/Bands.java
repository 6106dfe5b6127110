package dev.sarm.io.picture;

import dev.sarm.io.Picture;

/** A picture as a file holds it, with its channels and any alpha side by side. */
record Bands(Picture picture) {
    /** Each row's values, with any alpha after each pixel's channels. */
    double[] row(int y) {
        return row(y, channels());
    }

    /** With any alpha after so many of each pixel's channels. */
    double[] row(int y, int beforeAlpha) {
        double[] values = picture.pixels().rows(y, 1).toDoubleArray();
        if (picture.alpha().isEmpty()) {
            return values;
        }
        double[] opacity = picture.alpha().get().rows(y, 1).toDoubleArray();
        int channels = channels();
        double[] row = new double[values.length + opacity.length];
        for (int x = 0; x < opacity.length; x++) {
            int to = x * (channels + 1);
            System.arraycopy(values, x * channels, row, to, beforeAlpha);
            row[to + beforeAlpha] = opacity[x];
            System.arraycopy(values, x * channels + beforeAlpha, row, to + beforeAlpha + 1, channels - beforeAlpha);
        }
        return row;
    }

    int channels() {
        return picture.pixels().shape().extent(2);
    }

    /** The channels, and any alpha. */
    int count() {
        return channels() + (picture.alpha().isPresent() ? 1 : 0);
    }

    /** 3 if the first channels are RGB, and otherwise 1. */
    int colours() {
        return channels() - picture.metadata().storage.extraBands() == 3 ? 3 : 1;
    }
}
