package dev.sarm.ops;

import static dev.sarm.tensor.InvalidInputException.require;

/**
 * A search for the square patches of a plane that are most like a reference. A patch is named by its corner, the
 * row-major index of its top left pixel.
 *
 * @param side of a patch
 * @param reach the candidates are a square of 2 · reach corners a side, from {@code reach} before the reference on. At
 *     an edge the square moves inwards, and in a small plane it shrinks
 * @param count the patches in a group
 */
public record PatchSearch(int side, int reach, int count) {
    private static final int MOST = 1 << 10;

    public PatchSearch {
        require(
                Math.min(side, reach) > 0 && Math.max(side, reach) <= MOST && count > 0,
                "a search needs a side and a reach of 1 to %s and a positive count, not %s, %s and %s",
                MOST,
                side,
                reach,
                count);
    }

    /** The candidates along an axis of so many pixels. */
    public int span(int pixels) {
        return Math.min(2 * reach, pixels - side + 1);
    }

    /** The corner of the first candidate. */
    public int first(int reference, int height, int width) {
        return firstAlong(reference / width, height) * width + firstAlong(reference % width, width);
    }

    private int firstAlong(int position, int pixels) {
        return Math.max(0, Math.min(position - reach, pixels - side + 1 - span(pixels)));
    }
}
