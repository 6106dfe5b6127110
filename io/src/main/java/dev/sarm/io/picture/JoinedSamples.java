package dev.sarm.io.picture;

import dev.sarm.io.Picture;
import dev.sarm.io.array.CifarFiles;
import dev.sarm.io.support.Reading;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Buffers;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;

/** The samples of several files and folders for one model, in the order given, each named by its path. */
public final class JoinedSamples implements Samples {
    private final InputForm form;
    private final int threads;
    private final boolean lenient;

    /** By the position of their first sample. */
    private final NavigableMap<Integer, Part> parts = new TreeMap<>();

    private final List<Unreadable> unreadable = new ArrayList<>();
    private int count;

    /** Picture files wait here, so that neighbours are decoded together on all threads. */
    private final List<Path> waiting = new ArrayList<>();

    private final List<Path> waitingNames = new ArrayList<>();

    private record Part(Samples samples, String name) {}

    /** Reads data other than pictures, in the model's shape. */
    public interface Reader {
        Samples read(Path path) throws IOException;
    }

    private JoinedSamples(InputForm form, int threads, boolean lenient) {
        this.form = form;
        this.threads = threads;
        this.lenient = lenient;
    }

    /** Reads them all. If lenient, it lists the files that cannot be read, and goes on. */
    public static JoinedSamples read(List<Path> paths, InputForm form, int threads, boolean lenient, Reader others)
            throws IOException {
        JoinedSamples joined = new JoinedSamples(form, threads, lenient);
        for (Path path : paths) {
            joined.add(path, paths.size() == 1, others);
        }
        joined.decodeWaiting();
        return joined;
    }

    private void add(Path path, boolean alone, Reader others) throws IOException {
        try {
            if (Files.isDirectory(path) && !CifarFiles.holds(path)) {
                for (Path file : Reading.from(path.toString(), () -> PictureFolder.find(path, name -> false))) {
                    waiting.add(file);
                    waitingNames.add(alone ? path.relativize(file) : file);
                }
            } else if (PictureFormat.isPictureName(path.toString()) || Picture.isPicture(path)) {
                waiting.add(path);
                waitingNames.add(path);
            } else {
                Samples samples = others.read(path);
                decodeWaiting();
                append(samples, path.toString());
            }
        } catch (IOException | InvalidInputException failure) {
            if (!lenient) {
                throw failure;
            }
            decodeWaiting();
            unreadable.add(new Unreadable(count, path.toString(), Unreadable.reasonFor(failure)));
        }
    }

    private void decodeWaiting() throws IOException {
        if (!waiting.isEmpty()) {
            PictureSet pictures =
                    PictureSet.decode(new PictureFiles(waiting, waitingNames, true, threads), form, lenient);
            for (Unreadable file : pictures.unreadable()) {
                unreadable.add(new Unreadable(count + file.position(), file.file(), file.reason()));
            }
            append(pictures, "");
            waiting.clear();
            waitingNames.clear();
        }
    }

    private void append(Samples samples, String name) {
        parts.put(count, new Part(samples, name));
        count = Math.addExact(count, samples.count());
    }

    public List<Unreadable> unreadable() {
        return List.copyOf(unreadable);
    }

    @Override
    public int count() {
        return count;
    }

    @Override
    public Shape shape() {
        return form.shape();
    }

    @Override
    public Optional<String> name(int position) {
        Map.Entry<Integer, Part> part = partOf(position);
        return part.getValue().samples.name(position - part.getKey()).or(() -> Optional.of(part.getValue().name));
    }

    @Override
    public OptionalDouble aspectRatio(int position) {
        Map.Entry<Integer, Part> part = partOf(position);
        return part.getValue().samples.aspectRatio(position - part.getKey());
    }

    private Map.Entry<Integer, Part> partOf(int position) {
        return Objects.requireNonNull(parts.floorEntry(Objects.checkIndex(position, count)));
    }

    @Override
    public Tensor read(int[] positions) {
        int size = shape().size();
        return Tensor.build(DType.FLOAT64, shape().times(positions.length), values -> {
            for (int row = 0; row < positions.length; row++) {
                Map.Entry<Integer, Part> part = partOf(positions[row]);
                Tensor sample = part.getValue().samples.read(new int[] {positions[row] - part.getKey()});
                Buffers.copy(sample.values(), 0, values, row * size, size);
            }
        });
    }
}
