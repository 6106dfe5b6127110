package dev.sarm.io.report;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.AtomicFile;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.SparseMatrix;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Lists for each atom the samples whose codes use it most. */
public final class TopUsers {
    private static final int BATCH_ROWS = 1 << 12;

    /** Of equally strong uses, the earlier sample's is the greater. */
    private static final Comparator<Use> BY_STRENGTH =
            Comparator.<Use>comparingDouble(use -> Math.abs(use.coefficient)).thenComparingInt(use -> -use.sample);

    private record Use(int sample, double coefficient) {}

    private TopUsers() {}

    /** Writes a CSV with up to so many lines for each atom, by the magnitude of the coefficient. Atoms and samples count from 0. */
    public static void write(Samples codes, int most, Path file) throws IOException {
        require(most >= 1, "at least one sample must be listed, not %s", most);
        require(codes.shape().rank() == 1, "each code must be a row of coefficients, not %s", codes.shape());
        Map<Integer, PriorityQueue<Use>> strongest = new HashMap<>();
        for (int first = 0, rows; first < codes.count(); first += rows) {
            rows = Math.min(BATCH_ROWS, codes.count() - first);
            SparseMatrix batch =
                    codes.readSparse(IntStream.range(first, first + rows).toArray());
            for (int row = 0; row < rows; row++) {
                int[] atoms = batch.indices(row);
                double[] coefficients = batch.values(row);
                for (int i = 0; i < atoms.length; i++) {
                    PriorityQueue<Use> uses =
                            strongest.computeIfAbsent(atoms[i], atom -> new PriorityQueue<>(BY_STRENGTH));
                    uses.add(new Use(first + row, coefficients[i]));
                    if (uses.size() > most) {
                        uses.remove();
                    }
                }
            }
        }
        AtomicFile.write(file, out -> {
            out.write("atom,sample,coefficient\n".getBytes(StandardCharsets.US_ASCII));
            for (Map.Entry<Integer, PriorityQueue<Use>> atom : new TreeMap<>(strongest).entrySet()) {
                for (Use use :
                        atom.getValue().stream().sorted(BY_STRENGTH.reversed()).toList()) {
                    out.write(String.format(Locale.ROOT, "%d,%d,%.7g\n", atom.getKey(), use.sample, use.coefficient)
                            .getBytes(StandardCharsets.US_ASCII));
                }
            }
        });
    }
}
