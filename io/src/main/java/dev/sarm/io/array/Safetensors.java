package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.AtomicFile;
import dev.sarm.io.support.ByteSink;
import dev.sarm.io.support.ByteSource;
import dev.sarm.io.support.Reading;
import dev.sarm.learn.support.Json;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** The safetensors format: the length of a JSON header in 8 bytes, that header, and the arrays' little-endian values. */
public final class Safetensors implements NamedArrays {
    /** The format's own limit. */
    private static final int LONGEST_HEADER = 100_000_000;

    private static final String METADATA = "__metadata__";

    /** NumPy's descriptor of each type that it has. */
    private static final Map<String, String> TYPES = Map.ofEntries(
            Map.entry("F64", "f8"),
            Map.entry("F32", "f4"),
            Map.entry("F16", "f2"),
            Map.entry("BOOL", "b1"),
            Map.entry("I64", "i8"),
            Map.entry("I32", "i4"),
            Map.entry("I16", "i2"),
            Map.entry("I8", "i1"),
            Map.entry("U64", "u8"),
            Map.entry("U32", "u4"),
            Map.entry("U16", "u2"),
            Map.entry("U8", "u1"));

    private final Path file;
    private final long dataStart;
    private final Map<String, Object> entries;

    /** Reads the header of a file that {@link #holds} the format. */
    public Safetensors(Path file) throws IOException {
        this.file = file;
        try (InputStream in = Files.newInputStream(file)) {
            long length = littleEndian(ArrayHeader.readFully(in, Long.BYTES)).getLong();
            entries = Json.parse(ArrayHeader.readFully(in, (int) length), "the safetensors header");
            dataStart = Long.BYTES + length;
        }
    }

    /** The format has no signature, so this looks for a length that makes sense, and the header's first brace. */
    public static boolean holds(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] start = in.readNBytes(Long.BYTES + 1);
            long length = start.length > Long.BYTES && start[Long.BYTES] == '{'
                    ? littleEndian(start).getLong()
                    : 0;
            return length >= 2 && length <= LONGEST_HEADER;
        }
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public List<String> arrayNames() {
        return entries.keySet().stream().filter(name -> !name.equals(METADATA)).toList();
    }

    public Optional<String> metadata(String key) {
        return entries.get(METADATA) instanceof Map<?, ?> all && all.get(key) instanceof String text
                ? Optional.of(text)
                : Optional.empty();
    }

    @Override
    public StoredArray array(String name) throws IOException {
        return array(name, ByteSource.HEAP_LIMIT);
    }

    /** An array of more than so many bytes stays in the file. */
    StoredArray array(String name, long heapBytes) throws IOException {
        return Reading.from("the array '" + Reading.excerpt(name) + "'", () -> {
            ArrayHeader header = describe(name);
            List<BigInteger> offsets = numbers(name, "data_offsets");
            long available = Files.size(file) - dataStart;
            require(
                    offsets.size() == 2
                            && offsets.get(1).subtract(offsets.get(0)).equals(BigInteger.valueOf(header.dataBytes())),
                    "its data_offsets %s do not span the %s bytes of its shape",
                    offsets,
                    header.dataBytes());
            require(
                    offsets.get(1).compareTo(BigInteger.valueOf(available)) <= 0,
                    "the file is truncated: its header promises %s bytes of values, but it has %s",
                    offsets.get(1),
                    available);
            long first = offsets.get(0).longValue();
            return new StoredArray(
                    header,
                    header.dataBytes() > heapBytes
                            ? ByteSource.inFile(file, dataStart + first, available - first)
                            : copied(dataStart + first, header.dataBytes()));
        });
    }

    private ByteSource copied(long start, long length) throws IOException {
        try (InputStream in = Files.newInputStream(file);
                ByteSink sink = new ByteSink(Long.MAX_VALUE)) {
            in.skipNBytes(start);
            byte[] buffer = new byte[1 << 16];
            while (sink.size() < length) {
                int count = (int) Math.min(buffer.length, length - sink.size());
                require(in.readNBytes(buffer, 0, count) == count, "the file is truncated");
                sink.write(buffer, count);
            }
            return sink.finish();
        }
    }

    @Override
    public Optional<ArrayHeader> header(String name) {
        try {
            return Optional.of(describe(name));
        } catch (InvalidInputException unusable) {
            return Optional.empty();
        }
    }

    private ArrayHeader describe(String name) {
        String type = String.valueOf(field(name, "dtype"));
        require(
                type.equals("BF16") || TYPES.containsKey(type),
                "its type %s is not read; save it as F16, BF16 or F32",
                Reading.excerpt(type));
        return new ArrayHeader(
                type.equals("BF16")
                        ? new ElementType('B', 2, ByteOrder.LITTLE_ENDIAN)
                        : ElementType.parse(Objects.requireNonNull(TYPES.get(type))),
                numbers(name, "shape").stream().map(ArrayHeader::extent).toList(),
                false,
                0);
    }

    private Object field(String name, String key) {
        Object value = entries.get(name) instanceof Map<?, ?> entry ? entry.get(key) : null;
        require(value != null, "the header gives it no %s", key);
        return Objects.requireNonNull(value);
    }

    private List<BigInteger> numbers(String name, String key) {
        if (field(name, key) instanceof List<?> list
                && list.stream()
                        .allMatch(entry ->
                                entry instanceof Number && entry.toString().matches("\\d+"))) {
            return list.stream().map(entry -> new BigInteger(entry.toString())).toList();
        }
        throw new InvalidInputException("its " + key + " is not a list of whole numbers from 0 up");
    }

    /** Writes atomically. Wider values come first, so that each array is aligned. */
    public static void write(Path file, Map<String, Tensor> arrays, Map<String, String> metadata) throws IOException {
        List<Map.Entry<String, Tensor>> ordered = new TreeMap<>(arrays)
                .entrySet().stream()
                        .sorted(Comparator.comparingInt(
                                array -> -array.getValue().dtype().bytes()))
                        .toList();
        Map<String, Object> header = new LinkedHashMap<>(Map.of(METADATA, new TreeMap<>(metadata)));
        long offset = 0;
        for (Map.Entry<String, Tensor> array : ordered) {
            Tensor values = array.getValue();
            long end = offset + (long) values.shape().size() * values.dtype().bytes();
            header.put(
                    array.getKey(),
                    new TreeMap<>(Map.of(
                            "dtype",
                            "F" + Byte.SIZE * values.dtype().bytes(),
                            "shape",
                            values.shape().extents(),
                            "data_offsets",
                            List.of(offset, end))));
            offset = end;
        }
        byte[] text = Json.line(header).getBytes(StandardCharsets.UTF_8);
        byte[] padding = " ".repeat(Math.floorMod(-text.length, Long.BYTES)).getBytes(StandardCharsets.US_ASCII);
        AtomicFile.write(file, out -> {
            out.write(littleEndian(new byte[Long.BYTES])
                    .putLong(text.length + padding.length)
                    .array());
            out.write(text);
            out.write(padding);
            for (Map.Entry<String, Tensor> array : ordered) {
                NpyFormat.writeValues(out, array.getValue());
            }
        });
    }
}
