package dev.sarm.io.picture;

import dev.sarm.tensor.Shape;

/** EXIF's orientation, from 1 for upright to 8. Any other number counts as upright, as it does in a viewer. */
record Orientation(int code) {
    boolean isUpright() {
        return code < 2 || code > 8;
    }

    /** Whether the upright picture's rows are the stored columns. */
    boolean swapsAxes() {
        return code >= 5 && code <= 8;
    }

    /** Whether its first row is the last stored line. */
    boolean flipsDown() {
        return code == 3 || code == 4 || code == 7 || code == 8;
    }

    /** Whether each row runs against its stored line. */
    boolean flipsAcross() {
        return code == 2 || code == 3 || code == 6 || code == 7;
    }

    Shape upright(int storedHeight, int storedWidth, int channels) {
        return swapsAxes()
                ? Shape.of(storedWidth, storedHeight, channels)
                : Shape.of(storedHeight, storedWidth, channels);
    }
}
