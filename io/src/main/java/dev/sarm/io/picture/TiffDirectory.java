package dev.sarm.io.picture;

import static dev.sarm.tensor.InvalidInputException.require;

import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import dev.sarm.io.SampleType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;

/**
 * The tags of a TIFF page or of EXIF, with their values as the file has them, so that they can be copied without being
 * understood. The decoder's own parser converts them, and takes a file that is cut off between pages for a whole one.
 *
 * @param children the directories that tags point to
 */
public record TiffDirectory(ByteOrder order, Map<Integer, Field> fields, Map<Integer, TiffDirectory> children) {
    public static final TiffDirectory EMPTY = new TiffDirectory(ByteOrder.LITTLE_ENDIAN, Map.of(), Map.of());
    static final int HEADER_BYTES = 8;

    /** The bytes of one value, by the number of its type. */
    private static final int[] SIZES = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};

    private static final int ENTRY_BYTES = 12;
    private static final Set<Integer> POINTERS = Set.of(TIFF.TAG_EXIF_IFD, TIFF.TAG_GPS_IFD, TIFF.TAG_INTEROP_IFD);

    record Field(int type, ByteBuffer value) {}

    /** One directory for each image in a file. */
    static List<TiffDirectory> all(byte[] file) {
        Parser parser = new Parser(ByteBuffer.wrap(file));
        List<TiffDirectory> found = new ArrayList<>();
        for (long at = parser.first(); at != 0; at = parser.next(at)) {
            require(
                    at > 0 && at < file.length && !parser.seen.contains(at),
                    "the TIFF is truncated or damaged: page %s is missing",
                    found.size() + 1);
            found.add(parser.directory(at, 2));
        }
        return found;
    }

    /** The main directory of an EXIF block. One that cannot be read counts as empty, as it does in a viewer. */
    public static TiffDirectory ofExif(ByteBuffer block) {
        if (!block.hasRemaining()) {
            return EMPTY;
        }
        try {
            Parser parser = new Parser(block.get(0) == 'E' ? block.slice(6, block.limit() - 6) : block.slice());
            return parser.directory(parser.first(), 2);
        } catch (IndexOutOfBoundsException | ArithmeticException unreadable) {
            return EMPTY;
        }
    }

    boolean has(int tag) {
        return fields.containsKey(tag);
    }

    Optional<ByteBuffer> bytes(int tag) {
        return Optional.ofNullable(fields.get(tag))
                .map(field -> field.value.duplicate().order(order));
    }

    /** The bytes as one character each, which keeps them whatever their encoding. */
    Optional<String> text(int tag) {
        return bytes(tag).map(value -> StandardCharsets.ISO_8859_1.decode(value).toString());
    }

    /** A tag's first value, which is a whole number or a fraction. */
    double number(int tag, double otherwise) {
        Field field = fields.get(tag);
        if (field == null) {
            return otherwise;
        }
        ByteBuffer value = bytes(tag).orElseThrow();
        return field.type == TIFF.TYPE_RATIONAL
                ? (double) unsigned(value, 0, 4) / unsigned(value, 4, 4)
                : unsigned(value, 0, SIZES[field.type]);
    }

    int integer(int tag, int otherwise) {
        return (int) number(tag, otherwise);
    }

    public TiffDirectory with(int tag, int type, ByteBuffer value) {
        if (!value.hasRemaining()) {
            return this;
        }
        Map<Integer, Field> changed = new TreeMap<>(fields);
        changed.put(tag, new Field(type, value.slice()));
        return new TiffDirectory(order, changed, children);
    }

    /** With shorts, longs, or the numerators and denominators of fractions. */
    public TiffDirectory with(int tag, int type, long... numbers) {
        ByteBuffer value = ByteBuffer.allocate(Integer.BYTES * numbers.length).order(order);
        SampleType stored = type == TIFF.TYPE_SHORT ? SampleType.UINT16 : SampleType.UINT32;
        Arrays.stream(numbers).forEach(number -> stored.put(value, (double) number));
        return with(tag, type, value.flip());
    }

    TiffDirectory withSwapped(int tag, int other) {
        Field first = fields.get(tag);
        Field second = fields.get(other);
        return (first == null || second == null)
                ? this
                : with(tag, second.type, second.value).with(other, first.type, first.value);
    }

    TiffDirectory withChildren(UnaryOperator<TiffDirectory> change) {
        Map<Integer, TiffDirectory> changed = new TreeMap<>(children);
        changed.replaceAll((tag, child) -> change.apply(child));
        return new TiffDirectory(order, fields, changed);
    }

    TiffDirectory only(IntPredicate kept) {
        Map<Integer, Field> some = new TreeMap<>(fields);
        some.keySet().removeIf(tag -> !kept.test(tag));
        return new TiffDirectory(order, some, children);
    }

    /** The start of a file whose first directory follows at once. */
    byte[] header() {
        return ByteBuffer.allocate(HEADER_BYTES)
                .order(order)
                .putShort((short) (order.equals(ByteOrder.BIG_ENDIAN) ? 0x4D4D : 0x4949))
                .putShort((short) TIFF.TIFF_MAGIC)
                .putInt(HEADER_BYTES)
                .array();
    }

    /** The length of {@link #encoded}. */
    int length() {
        return tableLength()
                + fields.values().stream()
                        .mapToInt(field -> field.value.limit())
                        .filter(bytes -> bytes > Integer.BYTES)
                        .map(bytes -> bytes + bytes % 2)
                        .sum()
                + children.values().stream().mapToInt(TiffDirectory::length).sum();
    }

    private int tableLength() {
        return Short.BYTES + ENTRY_BYTES * (fields.size() + children.size()) + Integer.BYTES;
    }

    /** The table, and then the values that do not fit into it, for a given place in a file. */
    byte[] encoded(long offset, long nextDirectory) {
        Set<Integer> tags = new TreeSet<>(fields.keySet());
        tags.addAll(children.keySet());
        ByteBuffer out = ByteBuffer.allocate(length()).order(order).putShort((short) tags.size());
        int free = tableLength();
        for (int tag : tags) {
            TiffDirectory child = children.get(tag);
            out.putShort((short) tag);
            if (child != null) {
                out.putShort(TIFF.TYPE_LONG).putInt(1).putInt((int) (offset + free));
                out.put(free, child.encoded(offset + free, 0));
                free += child.length();
                continue;
            }
            Field field = Objects.requireNonNull(fields.get(tag));
            int bytes = field.value.limit();
            boolean inline = bytes <= Integer.BYTES;
            out.putShort((short) field.type)
                    .putInt(bytes / SIZES[field.type])
                    .putInt(inline ? 0 : (int) (offset + free));
            out.put(inline ? out.position() - Integer.BYTES : free, field.value, 0, bytes);
            free += inline ? 0 : bytes + bytes % 2;
        }
        return out.putInt((int) nextDirectory).array();
    }

    private static long unsigned(ByteBuffer bytes, long position, int size) {
        int at = Math.toIntExact(position);
        return switch (size) {
            case 1 -> Byte.toUnsignedLong(bytes.get(at));
            case 2 -> Short.toUnsignedLong(bytes.getShort(at));
            case 4 -> Integer.toUnsignedLong(bytes.getInt(at));
            default -> bytes.getLong(at);
        };
    }

    /** Reads classic TIFF, whose counts and offsets are words of 4 bytes, and BigTIFF, where they have 8. */
    private static final class Parser {
        private final ByteBuffer file;
        private final int word;
        private final int countBytes;
        private final Set<Long> seen = new HashSet<>();

        Parser(ByteBuffer file) {
            this.file = file.order(file.get(0) == 'I' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
            word = file.getShort(2) == TIFF.BIGTIFF_MAGIC ? Long.BYTES : Integer.BYTES;
            countBytes = word == Long.BYTES ? Long.BYTES : Short.BYTES;
        }

        long first() {
            return unsigned(file, word, word);
        }

        private long tableEnd(long at) {
            return at + countBytes + unsigned(file, at, countBytes) * (4 + 2L * word);
        }

        long next(long at) {
            return unsigned(file, tableEnd(at), word);
        }

        TiffDirectory directory(long at, int depth) {
            seen.add(at);
            Map<Integer, Field> fields = new TreeMap<>();
            Map<Integer, TiffDirectory> children = new TreeMap<>();
            for (long entry = at + countBytes, end = tableEnd(at); entry < end; entry += 4 + 2L * word) {
                int tag = (int) unsigned(file, entry, 2);
                int type = (int) unsigned(file, entry + 2, 2);
                long bytes = type < SIZES.length ? unsigned(file, entry + 4, word) * SIZES[type] : 0;
                long given = unsigned(file, entry + 4 + word, word);
                long from = bytes <= word ? entry + 4 + word : given;
                if (!POINTERS.contains(tag)) {
                    if (bytes > 0 && from >= 0 && bytes <= file.limit() - from) {
                        fields.put(tag, new Field(type, file.slice((int) from, (int) bytes)));
                    }
                } else if (depth > 0
                        && !children.containsKey(tag)
                        && given > 0
                        && given < file.limit() - countBytes
                        && tableEnd(given) <= file.limit()) {
                    children.put(tag, directory(given, depth - 1));
                }
            }
            return new TiffDirectory(file.order(), fields, children);
        }
    }
}
