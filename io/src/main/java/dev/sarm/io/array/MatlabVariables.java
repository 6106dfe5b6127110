package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataReader;
import dev.sarm.io.support.ByteSource;
import dev.sarm.io.support.LabelNames;
import dev.sarm.io.support.Reading;
import dev.sarm.io.support.Source;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.support.SpillFile;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import us.hebi.matlab.mat.format.BufferAllocator;
import us.hebi.matlab.mat.types.Array;
import us.hebi.matlab.mat.types.Cell;
import us.hebi.matlab.mat.types.Char;
import us.hebi.matlab.mat.types.Matrix;
import us.hebi.matlab.mat.types.Sources;
import us.hebi.matlab.mat.types.Sparse;
import us.hebi.matlab.mat.types.Struct;

/** Reads the variables of a .mat file, and sees them as samples or labels. */
final class MatlabVariables {
    /** Deflate packs no tighter than this. */
    private static final long MOST_COMPRESSION = 1032;

    /** A smaller array is never worth a temporary file. */
    private static final int SMALL = 1 << 20;

    private MatlabVariables() {}

    /** By name. The fields of a single structure are called {@code structure.field}. */
    static Map<String, Array> read(Path file) throws IOException {
        require(
                Source.start(file, 10).startsWith("MATLAB 5"),
                "this is a MATLAB file of version 7.3; save it again with save(..., '-v7')");
        long most = MOST_COMPRESSION * Files.size(file);
        AtomicLong room = new AtomicLong(ByteSource.HEAP_LIMIT);
        BufferAllocator checked = new BufferAllocator() {
            @Override
            public ByteBuffer allocate(int bytes) {
                require(
                        bytes >= 0 && bytes <= most,
                        "a header claims %s bytes, which the file cannot hold",
                        Integer.toUnsignedLong(bytes));
                if (bytes < SMALL || room.addAndGet(-bytes) >= 0) {
                    return ByteBuffer.allocate(bytes);
                }
                try (SpillFile spill = new SpillFile()) {
                    return spill.map(bytes);
                }
            }

            @Override
            public void release(ByteBuffer buffer) {}
        };
        Map<String, Array> variables = new TreeMap<>();
        try (us.hebi.matlab.mat.types.Source source =
                Sources.wrapInputStream(new BufferedInputStream(Files.newInputStream(file)), 1 << 12)) {
            Reading.byLibrary("MATLAB file", () -> {
                LogicalSparseReader.of(source, checked)
                        .disableSubsystemProcessing()
                        .readMat()
                        .getEntries()
                        .forEach(entry -> add(entry.getName(), entry.getValue(), variables));
                return variables;
            });
        }
        return variables;
    }

    private static void add(String name, Array value, Map<String, Array> variables) {
        if (value instanceof Struct struct && struct.getNumElements() == 1) {
            struct.getFieldNames().forEach(field -> add(name + "." + field, struct.get(field), variables));
        } else if (value instanceof Matrix || value instanceof Cell || value instanceof Char) {
            Shape.of(value.getDimensions()); // Refuses extents that are negative or too large.
            variables.put(name, value);
        }
    }

    /** The variable as so many labels, if it is a vector, a one-hot matrix, or text of that length. */
    static Optional<Labels> labels(Array variable, int count) {
        int rows = variable.getNumRows();
        int columns = variable.getNumCols();
        if (variable.getNumDimensions() > 2 || variable.getNumElements() == 0 || (rows != count && columns != count)) {
            return Optional.empty();
        }
        return Reading.byLibrary("MATLAB file", () -> {
            if (variable instanceof Char text) {
                return rows == count ? named(count, row -> text.getRow(row).strip()) : Optional.empty();
            }
            if (variable.getNumElements() == count) {
                return named(
                        count,
                        index -> variable instanceof Cell cells ? name(cells.get(index), 0) : name(variable, index));
            }
            return variable instanceof Matrix matrix
                    ? LabelNames.fromOneHot(
                            count,
                            matrix.getNumElements() / count,
                            (sample, label) ->
                                    rows == count ? matrix.getDouble(sample, label) : matrix.getDouble(label, sample))
                    : Optional.empty();
        });
    }

    private static Optional<Labels> named(int count, IntFunction<String> name) {
        List<String> names = IntStream.range(0, count)
                .mapToObj(name)
                .takeWhile(text -> !text.isEmpty())
                .toList();
        return names.size() == count ? Optional.of(LabelNames.fromText(names)) : Optional.empty();
    }

    /** Empty for what cannot be a label. */
    private static String name(Array value, int index) {
        if (value instanceof Char text && text.getNumRows() == 1) {
            return text.getString().strip();
        }
        return (value instanceof Matrix numbers
                        && index < numbers.getNumElements()
                        && Double.isFinite(value(numbers, index)))
                ? Labels.nameOf(BigDecimal.valueOf(value(numbers, index)))
                : "";
    }

    /** A sparse matrix has no index of its own for its zeros. */
    private static double value(Matrix matrix, int index) {
        return matrix instanceof Sparse
                ? matrix.getDouble(index % matrix.getNumRows(), index / matrix.getNumRows())
                : matrix.getDouble(index);
    }

    private static Samples sparseSamples(Sparse matrix, boolean byRows) {
        IntStream.Builder rows = IntStream.builder();
        IntStream.Builder columns = IntStream.builder();
        DoubleStream.Builder values = DoubleStream.builder();
        Reading.byLibrary("MATLAB file", () -> {
            matrix.forEach((row, column, real, imaginary) -> {
                rows.add(byRows ? row : column);
                columns.add(byRows ? column : row);
                values.add(real);
            });
            return matrix;
        });
        int[] extents = matrix.getDimensions();
        return StoredSparseRows.of(
                extents[byRows ? 0 : 1],
                extents[byRows ? 1 : 0],
                rows.build().toArray(),
                columns.build().toArray(),
                values.build().toArray());
    }

    /** The slices along the first or the last axis. MATLAB's first axis varies fastest. */
    static Samples samples(Matrix matrix, DataReader.Layout layout) {
        int[] extents = matrix.getDimensions();
        boolean byRows = layout == DataReader.Layout.ROWS;
        int count = extents[byRows ? 0 : extents.length - 1];
        Shape shape = Shape.of(Arrays.copyOfRange(extents, byRows ? 1 : 0, extents.length - (byRows ? 0 : 1)));
        require(
                shape.size() <= ArrayHeader.LARGEST_SAMPLE,
                "each sample of shape %s has more than the limit of %s values",
                shape,
                ArrayHeader.LARGEST_SAMPLE);
        if (matrix instanceof Sparse sparse) {
            return sparseSamples(sparse, byRows);
        }
        int[] stored = IntStream.range(0, shape.size())
                .map(index -> ColumnMajor.index(shape, index))
                .toArray();
        return new Samples() {
            @Override
            public int count() {
                return count;
            }

            @Override
            public Shape shape() {
                return shape;
            }

            @Override
            public Tensor read(int[] positions) {
                return Reading.byLibrary(
                                "MATLAB file",
                                () -> Tensor.table(positions.length, shape.size(), (row, index) -> {
                                    int sample = Objects.checkIndex(positions[row], count);
                                    return value(
                                            matrix,
                                            byRows
                                                    ? stored[index] * count + sample
                                                    : sample * stored.length + stored[index]);
                                }))
                        .reshape(shape.times(positions.length).extents());
            }
        };
    }
}
