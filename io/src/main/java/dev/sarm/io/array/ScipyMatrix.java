package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Samples;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** The .npz that {@code scipy.sparse.save_npz} writes, in compressed rows, compressed columns or coordinates. */
final class ScipyMatrix {
    private static final int LARGEST_FORMAT_ENTRY = 1 << 12;

    /** A row costs memory even if it is empty, so a damaged shape must not claim too many. */
    private static final long MOST_ROWS = Runtime.getRuntime().maxMemory() / 64;

    private ScipyMatrix() {}

    static boolean isIn(Archive archive) {
        return archive.arrayNames().containsAll(List.of("format", "shape", "data"));
    }

    static Samples read(Archive archive) throws IOException {
        // The name of the format is a single value at the end of its entry, in one or in four bytes a letter.
        String entry = new String(archive.bytes("format.npy", LARGEST_FORMAT_ENTRY), StandardCharsets.ISO_8859_1)
                .replace("\0", "");
        String format = entry.substring(Math.max(0, entry.length() - 3));
        require(
                Set.of("csr", "csc", "coo").contains(format),
                "SciPy's sparse format '%s' is not read; save the matrix after .tocsr()",
                format);
        int[] shape = integers(archive, "shape");
        require(shape.length == 2, "the sparse array has %s axes, not 2", shape.length);
        require(shape[0] <= MOST_ROWS, "%s sparse rows need a larger heap; raise -Xmx", shape[0]);
        double[] values = archive.array("data").toTensor().toDoubleArray();
        int[] rows;
        int[] columns;
        if (format.equals("coo")) {
            rows = integers(archive, "row");
            columns = integers(archive, "col");
        } else {
            int[] along = integers(archive, "indices");
            int[] across = expanded(integers(archive, "indptr"), values.length);
            rows = format.equals("csr") ? across : along;
            columns = format.equals("csr") ? along : across;
        }
        require(
                rows.length == values.length && columns.length == values.length,
                "the arrays of the sparse matrix differ in length");
        return StoredSparseRows.of(shape[0], shape[1], rows, columns, values);
    }

    private static int[] integers(Archive archive, String name) throws IOException {
        require(archive.arrayNames().contains(name), "the sparse matrix lacks its array '%s'", name);
        return Arrays.stream(archive.array(name).toTensor().toDoubleArray())
                .mapToInt(value -> (int) value)
                .toArray();
    }

    /** The row of each entry, from where each row starts. */
    private static int[] expanded(int[] starts, int entries) {
        require(
                starts[0] == 0 && starts[starts.length - 1] == entries,
                "the sparse matrix's indptr does not fit its values");
        int[] rows = new int[entries];
        for (int row = 0; row < starts.length - 1; row++) {
            require(
                    starts[row] <= starts[row + 1] && starts[row + 1] <= entries,
                    "the sparse matrix's indptr does not rise");
            Arrays.fill(rows, starts[row], starts[row + 1], row);
        }
        return rows;
    }
}
