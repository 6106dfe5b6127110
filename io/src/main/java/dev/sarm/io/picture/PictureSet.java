package dev.sarm.io.picture;

import dev.sarm.io.DataReader;
import dev.sarm.io.array.StoredArray;
import dev.sarm.io.support.ByteSink;
import dev.sarm.io.support.Contents;
import dev.sarm.io.support.Purpose;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.support.SpillFile;
import dev.sarm.spi.ThreadBudget;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/** Picture files with one sample for each page, decoded once: brightness into 16 bits a value, and measurements into floats. */
public final class PictureSet implements Samples {
    private static final int LEVELS = 65_535;
    private static final int BATCH_VALUES = 1 << 22;
    private static final long MOST_HEAP_BYTES = 1 << 28;

    private final Samples stored;
    private final InputForm form;
    private final List<Origin> origins;
    private final List<Unreadable> unreadable;

    /** @param page from 1, or 0 for a file's only one */
    private record Origin(Path file, int page, PictureKind kind) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Fitted(PictureKind kind, byte[] values) {}

    private record Outcome(List<Fitted> pages, Optional<String> failure) {}

    private PictureSet(Samples stored, InputForm form, List<Origin> origins, List<Unreadable> unreadable) {
        this.stored = stored;
        this.form = form;
        this.origins = origins;
        this.unreadable = unreadable;
    }

    /** One picture file, or all those under a folder. */
    public static Contents read(Path root, DataReader reader, Purpose purpose) throws IOException {
        boolean folder = Files.isDirectory(root);
        List<Path> files = folder ? PictureFolder.find(root, name -> false) : List.of(root);
        List<Path> names = files.stream()
                .map(file -> folder ? root.relativize(file) : Objects.requireNonNull(file.getFileName()))
                .toList();
        if (purpose == Purpose.LABELS_WITHIN && folder) {
            ClassFolders.labels(names); // So that a refusal comes before the decoding.
        }
        PictureFiles pictures = new PictureFiles(files, names, folder, reader.threads());
        PictureSet set = reader.like().isPresent()
                ? decode(pictures, reader.like().get(), false)
                : inCommonForm(pictures, reader, purpose != Purpose.SAMPLES);
        return new Contents(
                set,
                "the class folders",
                () -> ClassFolders.labels(set.origins.stream().map(Origin::file).toList()));
    }

    /** Some headers give the size and suggest the form. The pictures are decoded again if the rest call for another. */
    private static PictureSet inCommonForm(PictureFiles pictures, DataReader reader, boolean shrink)
            throws IOException {
        List<PictureKind> likely = pictures.likelyKinds();
        Shape median = medianSize(likely);
        Shape size =
                reader.pictureSize().orElseGet(() -> shrink ? reader.shrinking().apply(median) : median);
        PictureSet first = decode(pictures, commonForm(likely, size), false);
        InputForm form = commonForm(first.origins.stream().map(Origin::kind).toList(), size);
        return form.equals(first.form) ? first : decode(pictures, form, false);
    }

    /** @param lenient whether to list the files that cannot be read, and go on */
    static PictureSet decode(PictureFiles pictures, InputForm form, boolean lenient) throws IOException {
        PictureFitting.requireImages(form);
        InputForm wide = new InputForm(form.shape(), List.of(), form.white() > 0 ? LEVELS : 0);
        int count = pictures.files().size();
        int step = Math.max(ThreadBudget.CORES, BATCH_VALUES / form.shape().size());
        List<Origin> origins = new ArrayList<>();
        List<Unreadable> unreadable = new ArrayList<>();
        try (ByteSink sink = sinkFor((long) count * form.shape().size() * Short.BYTES)) {
            // Each batch is stored while the next is decoded.
            List<Outcome> decoded = List.of();
            for (int first = 0, named = 0; named < count; first += step) {
                int[] batch =
                        IntStream.range(first, Math.min(count, first + step)).toArray();
                List<Outcome> last = decoded;
                decoded = pictures.map(
                        batch,
                        file -> attempt(file, wide, lenient),
                        () -> last.forEach(outcome -> outcome.pages.forEach(page -> sink.write(page.values))));
                for (Outcome outcome : last) {
                    Path name = pictures.names().get(named++);
                    outcome.failure.ifPresent(
                            reason -> unreadable.add(new Unreadable(origins.size(), name.toString(), reason)));
                    for (int page = 0; page < outcome.pages.size(); page++) {
                        origins.add(new Origin(
                                name, outcome.pages.size() == 1 ? 0 : page + 1, outcome.pages.get(page).kind));
                    }
                }
            }
            Samples stored = origins.isEmpty()
                    ? Samples.of(Tensor.of(new float[0], form.shape().times(0).extents()))
                    : StoredArray.of(form.white() > 0 ? "<u2" : "<f4", origins.size(), form.shape(), sink.finish());
            return new PictureSet(stored, form, origins, unreadable);
        }
    }

    /** A large set is read only a few times, so it is left to the system's file cache, which gives way to other programs. */
    private static ByteSink sinkFor(long leastBytes) {
        return (leastBytes > MOST_HEAP_BYTES && 2 * leastBytes < SpillFile.room()) ? new ByteSink(0) : new ByteSink();
    }

    private static Outcome attempt(Path file, InputForm wide, boolean lenient) throws IOException {
        try {
            return new Outcome(
                    PictureFile.read(file).mapFor(wide.shape(), image -> new Fitted(image.kind(), packed(image, wide))),
                    Optional.empty());
        } catch (IOException | InvalidInputException failure) {
            if (!lenient) {
                throw failure;
            }
            return new Outcome(List.of(), Optional.of(Unreadable.reasonFor(failure)));
        }
    }

    private static Shape medianSize(List<PictureKind> kinds) {
        return Shape.of(IntStream.range(0, 2)
                .map(axis -> extents(kinds, axis).sorted().toArray()[kinds.size() / 2])
                .toArray());
    }

    private static IntStream extents(List<PictureKind> kinds, int axis) {
        return kinds.stream().mapToInt(kind -> kind.shape().extent(axis));
    }

    /** The most channels that any picture has, and no white if all hold measurements. */
    private static InputForm commonForm(List<PictureKind> kinds, Shape size) {
        return new InputForm(
                Shape.of(size.extent(0), size.extent(1), extents(kinds, 2).max().orElseThrow()),
                List.of(),
                kinds.stream().allMatch(PictureKind::measured) ? 0 : InputForm.USUAL_WHITE);
    }

    private static byte[] packed(DecodedImage decoded, InputForm wide) {
        boolean levels = wide.white() > 0;
        ByteBuffer bytes = ByteBuffer.allocate(
                        wide.shape().times(levels ? Short.BYTES : Float.BYTES).size())
                .order(ByteOrder.LITTLE_ENDIAN);
        if (levels) {
            DecodedImage image = decoded.towards(wide.shape());
            bytes.asShortBuffer()
                    .put(image.levelsIn(wide.shape())
                            .orElseGet(() ->
                                    rounded(PictureFitting.fit(image, wide).toFloatArray())));
        } else {
            bytes.asFloatBuffer().put(PictureFitting.fit(decoded, wide).toFloatArray());
        }
        return bytes.array();
    }

    private static short[] rounded(float[] values) {
        short[] levels = new short[values.length];
        for (int at = 0; at < values.length; at++) {
            levels[at] = (short) Math.min(LEVELS, (int) (values[at] + 0.5f));
        }
        return levels;
    }

    List<Unreadable> unreadable() {
        return unreadable;
    }

    @Override
    public int count() {
        return stored.count();
    }

    @Override
    public Shape shape() {
        return form.shape();
    }

    @Override
    public InputForm form() {
        return form;
    }

    @Override
    public Optional<String> name(int position) {
        Origin origin = origins.get(position);
        return Optional.of(origin.file + (origin.page == 0 ? "" : "#" + origin.page));
    }

    @Override
    public OptionalDouble aspectRatio(int position) {
        return OptionalDouble.of(origins.get(position).kind.aspectRatio());
    }

    @Override
    public Tensor read(int[] positions) {
        float[] values = stored.read(positions).toFloatArray();
        float step = form.white() > 0 ? (float) (LEVELS / form.white()) : 1;
        for (int at = 0; at < values.length; at++) {
            values[at] /= step;
        }
        return Tensor.of(values, shape().times(positions.length).extents());
    }
}
