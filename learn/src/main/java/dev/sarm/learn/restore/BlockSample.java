package dev.sarm.learn.restore;

import static dev.sarm.learn.restore.NoiseSpectrum.AREA;
import static dev.sarm.learn.restore.NoiseSpectrum.SIDE;

import dev.sarm.backend.Matrix;
import dev.sarm.backend.Workspace;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** Blocks of a picture in which noise can be measured, and the channels that may have some. */
final class BlockSample {
    private static final int DRAWN = 12_000;
    private static final int FEWEST = 16;

    /** Clipped blocks are used all the same if the others are less than this share. */
    private static final double LEAST_WHOLE = 0.1;

    /** A block is too regular for noise if more pixels repeat their left neighbour, or have its least or largest value. */
    private static final int MOST_REPEATS = 32;

    private static final int MOST_EXTREMES = 48;

    /** Only the channels that may be noisy. */
    final Planes image;

    final List<Clipping> clippings;
    final int[] corners;

    /** What a block of one channel holds. */
    private enum Kind {
        BLANK,
        ARTWORK,
        IRREGULAR
    }

    private BlockSample(Planes image, List<Clipping> clippings, int[] corners) {
        this.image = image;
        this.clippings = clippings;
        this.corners = corners;
    }

    /** A channel has no noise if it is too small to tell, or if most of its detail is as regular as text and line art. */
    static Optional<BlockSample> of(Workspace workspace, Planes image, List<Clipping> clippings, Random random) {
        int[] drawn = Math.min(image.height, image.width) < SIDE ? new int[0] : image.sample(DRAWN, SIDE, random);
        Kind[][] kinds = new Kind[clippings.size()][drawn.length];
        workspace.parallel(
                kinds.length,
                channel ->
                        Arrays.setAll(kinds[channel], block -> kind(image.values[channel], drawn[block], image.width)));
        List<Integer> channels = new ArrayList<>();
        boolean[] unfit = new boolean[drawn.length];
        for (int channel = 0; channel < kinds.length; channel++) {
            List<Kind> own = Arrays.asList(kinds[channel]);
            int irregular = Collections.frequency(own, Kind.IRREGULAR);
            if (irregular >= FEWEST && irregular > Collections.frequency(own, Kind.ARTWORK)) {
                channels.add(channel);
                for (int block = 0; block < drawn.length; block++) {
                    unfit[block] |= own.get(block) != Kind.IRREGULAR;
                }
            }
        }
        int[] corners = IntStream.range(0, drawn.length)
                .filter(block -> !unfit[block])
                .map(block -> drawn[block])
                .toArray();
        return (channels.isEmpty() || corners.length < FEWEST)
                ? Optional.empty()
                : Optional.of(new BlockSample(
                        image.select(channels),
                        channels.stream().map(clippings::get).toList(),
                        corners));
    }

    private static Kind kind(float[] plane, int corner, int width) {
        float least = plane[corner];
        float most = least;
        for (int i = 0; i < AREA; i++) {
            float value = plane[pixel(corner, i, width)];
            least = value < least ? value : least;
            most = value > most ? value : most;
        }
        int repeats = 0;
        int extremes = 0;
        for (int i = 0; i < AREA; i++) {
            int at = pixel(corner, i, width);
            repeats += (i % SIDE > 0 && plane[at] == plane[at - 1]) ? 1 : 0;
            extremes += (plane[at] == least || plane[at] == most) ? 1 : 0;
        }
        if (least == most) {
            return Kind.BLANK;
        }
        return (repeats > MOST_REPEATS || extremes > MOST_EXTREMES) ? Kind.ARTWORK : Kind.IRREGULAR;
    }

    private static int pixel(int corner, int index, int width) {
        return corner + index / SIDE * width + index % SIDE;
    }

    /** Those of some blocks in which half of the channels or more have at most so many pixels that may have been clipped. */
    int[] unclipped(int[] blocks, Span channels, int most) {
        int[] whole = Arrays.stream(blocks)
                .filter(block -> 2 * wholeChannels(channels, most, corners[block]) >= channels.count())
                .toArray();
        return whole.length < Math.max(FEWEST, LEAST_WHOLE * blocks.length) ? blocks : whole;
    }

    private int wholeChannels(Span channels, int most, int corner) {
        int whole = 0;
        for (int channel = channels.first(); channel < channels.end(); channel++) {
            Clipping clipping = clippings.get(channel);
            int count = 0;
            for (int i = 0; clipping.any() && i < AREA; i++) {
                count += clipping.isNearCut(image.values[channel][pixel(corner, i, image.width)]) ? 1 : 0;
            }
            whole += count <= most ? 1 : 0;
        }
        return whole;
    }

    /** A row for each block, with a function of one channel's values. */
    Matrix cut(Workspace workspace, int channel, DoubleUnaryOperator function) {
        float[] pixels = new float[corners.length * AREA];
        for (int block = 0; block < corners.length; block++) {
            cut(image.values[channel], corners[block], function, pixels, block * AREA);
        }
        Matrix rows = workspace.zeros(corners.length, AREA);
        workspace.upload(FloatBuffer.wrap(pixels), rows);
        return rows;
    }

    private void cut(float[] plane, int corner, DoubleUnaryOperator function, float[] pixels, int to) {
        for (int i = 0; i < AREA; i++) {
            pixels[to + i] = (float) function.applyAsDouble(plane[pixel(corner, i, image.width)]);
        }
    }
}
