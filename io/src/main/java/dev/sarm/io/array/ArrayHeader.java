package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.Shape;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.util.List;

/**
 * What a file says about the array that follows.
 *
 * @param columnMajor whether the first axis varies fastest
 * @param length the bytes of the header itself
 */
public record ArrayHeader(ElementType type, List<Integer> extents, boolean columnMajor, int length) {
    /** The most values in one sample. The number of samples is limited only by the range of an int. */
    public static final int LARGEST_SAMPLE = 1 << 27;

    private static final int MOST_AXES = 32;

    public ArrayHeader {
        require(!extents.isEmpty(), "the file holds a single number, not an array");
        require(extents.size() <= MOST_AXES, "the array has more than %s axes", MOST_AXES);
        long size = 1;
        for (int extent : extents.subList(1, extents.size())) {
            size = Math.min(size * extent, LARGEST_SAMPLE + 1L);
        }
        require(
                size <= LARGEST_SAMPLE,
                "each sample of shape %s has more than the limit of %s values",
                extents,
                LARGEST_SAMPLE);
        require(size > 0 && extents.get(0) > 0, "the array of shape %s is empty", extents);
        require(size * type.bytes() <= Shape.MAX_SIZE, "each sample of shape %s takes more than 2 GB", extents);
    }

    /** Recognises a .npy or an IDX header by its first bytes. */
    static ArrayHeader read(InputStream in) throws IOException {
        byte[] magic = readFully(in, 4);
        if (magic[0] == 0 && magic[1] == 0) {
            return IdxFormat.readHeader(magic, in);
        }
        require(NpyFormat.startsWith(magic), "this is not an IDX, .npy or .npz file");
        return NpyFormat.readHeader(in);
    }

    static byte[] readFully(InputStream in, int count) throws IOException {
        byte[] bytes = in.readNBytes(count);
        require(bytes.length == count, "the file is truncated: it ends within its header");
        return bytes;
    }

    static int extent(BigInteger claimed) {
        require(
                claimed.bitLength() < Integer.SIZE,
                "the header claims an axis of %s, above the limit of %s",
                claimed,
                Integer.MAX_VALUE);
        return claimed.intValue();
    }

    int rows() {
        return extents.get(0);
    }

    Shape rowShape() {
        return Shape.of(extents.stream().skip(1).mapToInt(Integer::intValue).toArray());
    }

    long dataBytes() {
        return (long) rows() * rowShape().size() * type.bytes();
    }
}
