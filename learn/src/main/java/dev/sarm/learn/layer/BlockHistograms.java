package dev.sarm.learn.layer;

import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.nio.Buffer;
import java.util.stream.IntStream;

/** Counts the whole numbers of a map in square blocks that are spread evenly from edge to edge. */
final class BlockHistograms {
    private final int width;
    private final int blockHeight;
    private final int blockWidth;
    private final int bins;
    private final int[] tops;
    private final int[] lefts;

    /** The feature for each count. */
    private final double[] values;

    /** A block is cut to the map's size, and the stride is the most that two neighbours lie apart. */
    BlockHistograms(int height, int width, int block, int stride, int bins, boolean root) {
        this.width = width;
        this.bins = bins;
        blockHeight = Math.min(block, height);
        blockWidth = Math.min(block, width);
        tops = starts(height - blockHeight, stride);
        lefts = starts(width - blockWidth, stride);
        values = IntStream.rangeClosed(0, blockHeight * blockWidth)
                .mapToDouble(count -> root ? Math.sqrt(count) : count)
                .toArray();
    }

    private static int[] starts(int last, int stride) {
        int margin = last % stride / 2;
        return IntStream.rangeClosed(0, last / stride)
                .map(index -> margin + index * stride)
                .toArray();
    }

    /** The features of one map. */
    int size() {
        return Shape.of(tops.length, lefts.length, bins).size();
    }

    /** The histograms of the maps in the rows of a tensor, one after another. */
    Tensor of(Tensor maps) {
        float[] numbers = maps.toFloatArray();
        int pixels = maps.shape().extent(1);
        int[] counts = new int[bins];
        return Tensor.build(maps.dtype(), Shape.of(maps.shape().extent(0), size()), out -> {
            int next = 0;
            for (int map = 0; map < numbers.length; map += pixels) {
                for (int top : tops) {
                    for (int left : lefts) {
                        count(numbers, map + top * width + left, counts, out, next);
                        next += bins;
                    }
                }
            }
        });
    }

    /** A second visit to the block writes and clears its counts, since it has far fewer pixels than there are bins. */
    private void count(float[] numbers, int corner, int[] counts, Buffer out, int index) {
        int end = corner + blockHeight * width;
        for (int row = corner; row < end; row += width) {
            for (int at = row; at < row + blockWidth; at++) {
                counts[(int) numbers[at]]++;
            }
        }
        for (int row = corner; row < end; row += width) {
            for (int at = row; at < row + blockWidth; at++) {
                int bin = (int) numbers[at];
                if (counts[bin] > 0) {
                    Buffers.put(out, index + bin, values[counts[bin]]);
                    counts[bin] = 0;
                }
            }
        }
    }
}
