package dev.sarm.io.report;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.picture.Png;
import dev.sarm.io.support.AtomicFile;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferInt;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;

/** Plots atoms of one axis in a grid, each stretched to its own largest magnitude and with a colour for each channel. */
public final class Curves {
    private static final int WIDTH = 240;
    private static final int HEIGHT = 120;
    private static final int GAP = 8;
    private static final int MOST_ATOMS = 1024;
    private static final int PAPER = 0xFFFFFF;
    private static final int ZERO_LINE = 0xCCCCCC;
    private static final int[] COLOURS = {0x0050A0, 0xD05000, 0x008050, 0xA03090, 0x907000, 0x202020};

    private Curves() {}

    /** Writes a PNG atomically, for atoms of (count, length) or (count, length, channels). */
    public static void write(Tensor atoms, Path file) throws IOException {
        Shape shape = atoms.shape();
        require(
                shape.rank() == 2 || shape.rank() == 3,
                "curves need atoms of (count, length) or (count, length, channels), not %s",
                shape);
        int count = shape.extent(0);
        require(count <= MOST_ATOMS, "%s atoms are more than the %s that can be plotted", count, MOST_ATOMS);
        int columns = (int) Math.ceil(Math.sqrt(count / 2.0));
        BufferedImage image = new BufferedImage(
                columns * (WIDTH + GAP) + GAP,
                Math.ceilDiv(count, columns) * (HEIGHT + GAP) + GAP,
                BufferedImage.TYPE_INT_RGB);
        Arrays.fill(((DataBufferInt) image.getRaster().getDataBuffer()).getData(), PAPER);
        for (int atom = 0; atom < count; atom++) {
            plot(
                    atoms.rows(atom, 1).toDoubleArray(),
                    shape.extent(1),
                    image.getSubimage(
                            GAP + atom % columns * (WIDTH + GAP),
                            GAP + atom / columns * (HEIGHT + GAP),
                            WIDTH,
                            HEIGHT));
        }
        AtomicFile.write(file, out -> Png.write(image, out));
    }

    private static void plot(double[] values, int length, BufferedImage tile) {
        double peak = Arrays.stream(values).map(Math::abs).max().orElseThrow();
        int channels = values.length / length;
        trace(_ -> 0, 1, ZERO_LINE, tile);
        for (int channel = channels - 1; channel >= 0; channel--) {
            int own = channel;
            trace(
                    step -> peak > 0 ? values[step * channels + own] / peak : 0,
                    length,
                    COLOURS[channel % COLOURS.length],
                    tile);
        }
    }

    /** Each column spans all that the curve reaches within it, so no peak of a long atom is lost. */
    private static void trace(IntToDoubleFunction curve, int length, int colour, BufferedImage tile) {
        for (int x = 0; x < WIDTH; x++) {
            double from = (length - 1.0) * x / WIDTH;
            double to = (length - 1.0) * (x + 1) / WIDTH;
            double low = 1;
            double high = -1;
            for (int step = (int) from; step <= Math.ceil(to); step++) {
                double place = Math.clamp(step, from, to);
                double before = curve.applyAsDouble((int) place);
                double value = before + place % 1 * (curve.applyAsDouble((int) Math.ceil(place)) - before);
                low = Math.min(low, value);
                high = Math.max(high, value);
            }
            for (int y = row(high); y <= row(low); y++) {
                tile.setRGB(x, y, colour);
            }
        }
    }

    private static int row(double value) {
        return (int) Math.round((1 - value) / 2 * (HEIGHT - 1));
    }
}
