package dev.sarm.io.report;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.picture.Png;
import dev.sarm.io.support.AtomicFile;
import dev.sarm.learn.Classifier;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Draws atoms or filters as a grid of tiles. Zero is mid-grey, and each tile is stretched to its own largest magnitude.
 * Three channels are drawn in colour, and any other number side by side.
 */
public final class Mosaic {
    private static final int MOST_PIXELS = 1 << 26;
    private static final int WHOLE_BANK = 1 << 19;
    private static final int SHOWN_FILTERS = 64;
    private static final int SHOWN_CHANNELS = 16;
    private static final int WANTED_WIDTH = 800;
    private static final int GAP = 2;
    private static final int BANK_GAP = 12;

    private final Tensor bank;
    private final int count;
    private final int height;
    private final int width;
    private final int channels;

    /** The channels of a tile, and the tiles of the bank, each form a near square with so many columns. */
    private final int planeColumns;

    private final int tileColumns;
    private final int zoom;

    private Mosaic(Tensor bank) {
        this.bank = bank;
        Shape tile = tileShape(bank.shape().rowShape());
        count = bank.shape().extent(0);
        height = tile.extent(0);
        width = tile.extent(1);
        channels = tile.extent(2);
        planeColumns = (int) Math.ceil(Math.sqrt(planes()));
        tileColumns = (int) Math.min(count, Math.ceil(Math.sqrt((double) count * height / width)));
        zoom = (int) Math.max(1, Math.min(16, WANTED_WIDTH / ((long) tileColumns * planeColumns * width)));
    }

    /** A flat atom is taken for a square, grey or else colour, and otherwise for a strip. */
    private static Shape tileShape(Shape atom) {
        require(atom.rank() >= 1 && atom.rank() <= 3, "atoms of %s cannot be drawn", atom);
        if (atom.rank() > 1) {
            return Shape.of(atom.extent(0), atom.extent(1), atom.rank() == 3 ? atom.extent(2) : 1);
        }
        for (int channels : new int[] {1, 3}) {
            int side = (int) Math.sqrt((double) atom.size() / channels);
            if (side > 1 && side * side * channels == atom.size()) {
                return Shape.of(side, side, channels);
            }
        }
        return Shape.of(1, atom.size(), 1);
    }

    /** Writes a PNG atomically, with one grid for each bank of (count, ...), from top to bottom. */
    public static void write(List<Tensor> banks, Path file) throws IOException {
        BufferedImage image = draw(banks);
        AtomicFile.write(file, out -> Png.write(image, out));
    }

    /** Draws each of (count, depth, height, width, channels) filters as its slices from left to right, on one scale. */
    public static void writeVolumes(Tensor bank, Path file) throws IOException {
        Shape shape = bank.shape();
        require(
                shape.rank() == 4 || shape.rank() == 5,
                "filters along 3 axes are (count, depth, height, width), with or without channels, not %s",
                shape);
        int count = shape.extent(0);
        int depth = shape.extent(1);
        int height = shape.extent(2);
        int channels = shape.rank() == 5 ? shape.extent(4) : 1;
        int line = shape.extent(3) * channels;
        int pitch = line + channels; // A pixel of zeros parts the slices.
        int row = depth * pitch - channels;
        Tensor lines = bank.reshape(count, depth, height, line);
        Tensor strips = Tensor.table(
                count * height,
                row,
                (y, x) -> x % pitch < line ? lines.get(y / height, x / pitch, y % height, x % pitch) : 0);
        write(List.of(strips.reshape(count, height, row / channels, channels)), file);
    }

    /** A model's banks of filters or atoms by name, in the order of its layers. A large one is cut to its first filters and channels. */
    public static Map<String, Tensor> banks(Classifier model) {
        Map<String, Tensor> banks = new LinkedHashMap<>();
        for (String prefix : layers(model)) {
            Stream.of("tuned_filters", "filters", "atoms")
                    .map(name -> prefix + name)
                    .filter(model.arrays()::containsKey)
                    .limit(1)
                    .forEach(name -> banks.put(
                            name, excerpt(Objects.requireNonNull(model.arrays().get(name)))));
            Optional.ofNullable(model.arrays().get(prefix + "second_filters"))
                    .ifPresent(bank -> banks.put(prefix + "second_filters", bank));
        }
        Optional.ofNullable(model.arrays().get("head/atoms")).ifPresent(bank -> banks.put("head/atoms", excerpt(bank)));
        return banks;
    }

    /** What the names of each layer's arrays begin with, in the order of the stack, the layers in branches included. */
    private static List<String> layers(Classifier model) {
        return IntStream.rangeClosed(1, model.depth())
                .boxed()
                .flatMap(layer ->
                        model.arrays().keySet().stream().filter(name -> name.startsWith("layer" + layer + "/")))
                .map(name -> name.substring(0, name.lastIndexOf('/') + 1))
                .distinct()
                .toList();
    }

    private static Tensor excerpt(Tensor bank) {
        int count = bank.shape().extent(0);
        int length = bank.shape().rowShape().size();
        boolean onePixel = bank.shape().rank() == 4 && bank.shape().extent(3) == length && length > 3;
        if (bank.shape().size() <= WHOLE_BANK) {
            return onePixel ? bank.reshape(count, length) : bank;
        }
        Shape tile = tileShape(onePixel ? Shape.of(length) : bank.shape().rowShape());
        int channels = Math.min(SHOWN_CHANNELS, tile.extent(2));
        int pixels = tile.extent(0) * tile.extent(1);
        Tensor flat = bank.reshape(count, pixels, tile.extent(2));
        int shown = Math.min(SHOWN_FILTERS, count);
        return Tensor.table(shown, pixels * channels, (filter, at) -> flat.get(filter, at / channels, at % channels))
                .reshape(shown, tile.extent(0), tile.extent(1), channels);
    }

    static BufferedImage draw(List<Tensor> banks) {
        List<Mosaic> grids = banks.stream().map(Mosaic::new).toList();
        long width = grids.stream()
                .mapToLong(grid -> (long) grid.tileColumns * grid.tileWidth() + GAP)
                .max()
                .orElseThrow();
        long height =
                grids.stream().mapToLong(grid -> grid.gridHeight() + BANK_GAP).sum() - BANK_GAP;
        require(
                width * height <= MOST_PIXELS,
                "a picture of %s × %s is above the limit of %s pixels; draw fewer atoms",
                width,
                height,
                MOST_PIXELS);
        BufferedImage image = new BufferedImage((int) width, (int) height, BufferedImage.TYPE_INT_RGB);
        int top = 0;
        for (Mosaic grid : grids) {
            for (int index = 0; index < grid.count; index++) {
                grid.draw(
                        image,
                        index,
                        GAP + index % grid.tileColumns * grid.tileWidth(),
                        top + GAP + index / grid.tileColumns * grid.tileHeight());
            }
            top += (int) grid.gridHeight() + BANK_GAP;
        }
        return image;
    }

    private int planes() {
        return channels == 3 ? 1 : channels;
    }

    private int tileWidth() {
        return planeColumns * width * zoom + GAP;
    }

    private int tileHeight() {
        return Math.ceilDiv(planes(), planeColumns) * height * zoom + GAP;
    }

    private long gridHeight() {
        return (long) Math.ceilDiv(count, tileColumns) * tileHeight() + GAP;
    }

    private void draw(BufferedImage image, int index, int left, int top) {
        double[] values = bank.rows(index, 1).toDoubleArray();
        double peak = Arrays.stream(values).map(Math::abs).max().orElseThrow();
        IntUnaryOperator level = at -> (int) Math.round(127.5 + (peak > 0 ? 127.5 * values[at] / peak : 0));
        for (int plane = 0; plane < planes(); plane++) {
            for (int y = 0; y < height * zoom; y++) {
                for (int x = 0; x < width * zoom; x++) {
                    int at = (y / zoom * width + x / zoom) * channels + plane;
                    int colour = channels == 3
                            ? (level.applyAsInt(at) << 16) | (level.applyAsInt(at + 1) << 8) | level.applyAsInt(at + 2)
                            : level.applyAsInt(at) * 0x010101;
                    image.setRGB(
                            left + plane % planeColumns * width * zoom + x,
                            top + plane / planeColumns * height * zoom + y,
                            colour);
                }
            }
        }
    }
}
