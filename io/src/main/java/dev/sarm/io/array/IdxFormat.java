package dev.sarm.io.array;

import dev.sarm.tensor.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The format of MNIST: two zero bytes, a type, a rank, and big-endian extents and values. */
public final class IdxFormat {
    private static final Map<Integer, String> TYPES =
            Map.of(0x08, ">u1", 0x09, ">i1", 0x0B, ">i2", 0x0C, ">i4", 0x0D, ">f4", 0x0E, ">f8");
    private static final Pattern IMAGES_NAME =
            Pattern.compile("(.*)images[-._]idx\\d(.*?)(\\.gz)?", Pattern.CASE_INSENSITIVE);

    private IdxFormat() {}

    static ArrayHeader readHeader(byte[] magic, InputStream in) throws IOException {
        String type = TYPES.get(magic[2] & 0xFF);
        if (type == null) {
            throw new InvalidInputException("this is not an IDX, .npy or .npz file");
        }
        int rank = magic[3] & 0xFF;
        List<Integer> extents = new ArrayList<>();
        for (int axis = 0; axis < rank; axis++) {
            extents.add(ArrayHeader.extent(new BigInteger(1, ArrayHeader.readFully(in, 4))));
        }
        return new ArrayHeader(ElementType.parse(type), extents, false, 4 + 4 * rank);
    }

    /** The file beside {@code NAME-images-idx3-ubyte} that is called {@code NAME-labels-idx1-ubyte}, packed or not. */
    public static Optional<Path> labelsBeside(Path images) throws IOException {
        Matcher name = IMAGES_NAME.matcher(String.valueOf(images.getFileName()));
        if (!name.matches()) {
            return Optional.empty();
        }
        Pattern labels = Pattern.compile(
                Pattern.quote(name.group(1)) + "labels[-._]idx1" + Pattern.quote(name.group(2)) + "(\\.gz)?",
                Pattern.CASE_INSENSITIVE);
        try (Stream<Path> siblings =
                Files.list(Objects.requireNonNull(images.toAbsolutePath().getParent()))) {
            return siblings.filter(path ->
                            labels.matcher(String.valueOf(path.getFileName())).matches() && Files.isRegularFile(path))
                    .sorted()
                    .findFirst();
        }
    }
}
