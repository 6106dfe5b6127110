package dev.sarm.io.picture;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.Picture;
import dev.sarm.io.SampleType;
import dev.sarm.io.array.ArrayFile;
import dev.sarm.io.array.NpyFormat;
import dev.sarm.io.array.StoredArray;
import dev.sarm.io.support.AtomicFile;
import dev.sarm.io.support.Destination;
import dev.sarm.io.support.Reading;
import dev.sarm.io.support.Source;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The pages of a picture file, or the pictures of an array, to be changed and written again.
 *
 * @param arrayShape what they have in a .npy file
 */
public record PictureStack(List<Picture> pages, Shape arrayShape) {
    /** The last of three axes holds channels up to the first length, and is the width of a stack above the second. */
    private static final int SURELY_CHANNELS = 4;

    private static final int PERHAPS_CHANNELS = 16;

    public static PictureStack of(List<Picture> pages) {
        require(!pages.isEmpty(), "there is no page to write");
        Shape page = pages.get(0).pixels().shape();
        Shape one = page.extent(2) == 1 ? Shape.of(page.extent(0), page.extent(1)) : page;
        return new PictureStack(pages, pages.size() == 1 ? one : one.times(pages.size()));
    }

    /** Reads a picture file, a .npy or IDX file, or {@code FILE.npz:NAME}. */
    public static PictureStack read(Path path) throws IOException {
        Source source = Source.of(path);
        String start = Reading.from(source.file(), () -> Source.start(source.file(), PictureFormat.START));
        boolean array = PictureFormat.of(start).isEmpty() && start.matches("(?s)(\u0093NUM|PK|\0\0).*");
        return array
                ? Reading.from(path.toString(), () -> ofArray(ArrayFile.array(source)))
                : of(Picture.readPages(path));
    }

    /** The pictures and .npy files under a folder, in natural order. */
    public static List<Path> filesUnder(Path folder) throws IOException {
        return Reading.from(folder.toString(), () -> PictureFolder.find(folder, name -> name.endsWith(".npy")));
    }

    private static PictureStack ofArray(StoredArray array) {
        Tensor values = array.toTensor();
        Shape shape = values.shape();
        require(
                shape.rank() >= 2 && shape.rank() <= 4 && shape.size() > 0,
                "pictures need (height, width), (height, width, channels) or a stack of either, not %s",
                shape);
        int last = shape.extent(shape.rank() - 1);
        require(
                shape.rank() != 3 || last <= SURELY_CHANNELS || last > PERHAPS_CHANNELS,
                "an array of %s could be one picture or a stack; give it the four axes (count, height, width, channels)",
                shape);
        boolean hasChannels = shape.rank() == 4 || (shape.rank() == 3 && last <= SURELY_CHANNELS);
        int heightAxis = shape.rank() - (hasChannels ? 3 : 2);
        int[] page = {shape.extent(heightAxis), shape.extent(heightAxis + 1), hasChannels ? last : 1};
        int count = heightAxis == 0 ? 1 : shape.extent(0);
        Tensor stack = values.reshape(Shape.of(page).times(count).extents());
        SampleType type = SampleType.of(
                        array.type().kind(), (long) Byte.SIZE * array.type().bytes())
                .orElse(SampleType.UINT8);
        return new PictureStack(
                IntStream.range(0, count)
                        .mapToObj(index -> new Picture(
                                stack.rows(index, 1).reshape(page), Optional.empty(), type, PictureMetadata.NONE))
                        .toList(),
                shape);
    }

    public PictureStack with(List<Picture> newPages) {
        return new PictureStack(newPages, arrayShape);
    }

    /** The name if its format holds these pages, and otherwise the name with .png or .tif added. */
    public Path fittingName(Path file) {
        return Stream.of("", ".png", ".tif")
                .map(ending -> file.resolveSibling(file.getFileName() + ending))
                .filter(name -> PictureWriter.named(name)
                        .filter(writer -> writer.loss(pages).isEmpty())
                        .isPresent())
                .findFirst()
                .orElseThrow();
    }

    public void requireWritableAs(Path file) throws IOException {
        writerFor(file);
    }

    /** A pipe or a device has no ending, so it gets the first format that holds the pages. */
    private PictureWriter writerFor(Path file) throws IOException {
        boolean anyFormat =
                PictureWriter.named(file).isEmpty() && Destination.of(file).isStream();
        return PictureWriter.of(anyFormat ? fittingName(file) : file, pages);
    }

    public void write(Path file) throws IOException {
        PictureWriter writer = writerFor(file);
        AtomicFile.write(file, out -> {
            if (writer == PictureWriter.NPY) {
                SampleType type = pages.get(0).type();
                NpyFormat.writeHeader(out, "<" + type.kind() + type.bits() / Byte.SIZE, arrayShape.extents());
            }
            writer.write(pages, out);
        });
    }
}
