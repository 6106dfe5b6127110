package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DictionaryFile;
import dev.sarm.learn.Options;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Goes through stored codes in order, rebuilds their signals, and notes each one's error if the originals are at hand. */
final class Reconstruction {
    private static final int BATCH_VALUES = 1 << 22;

    private final DictionaryFile atoms;
    private final Samples codes;
    private final Optional<Samples> originals;
    private final Options options;
    private final Stopwatch stopwatch;
    private final double[] errors;
    private int done;

    Reconstruction(
            DictionaryFile atoms, Samples codes, Optional<Samples> originals, Options options, Stopwatch stopwatch) {
        require(
                codes.shape().equals(Shape.of(atoms.dictionary().size())),
                "each code is %s, but the dictionary has %s atoms; of convolutional codes, only those of --axes 1 are taken",
                codes.shape(),
                atoms.dictionary().size());
        originals.ifPresent(signals -> {
            atoms.dictionary().requireFits(signals.shape());
            require(
                    signals.count() == codes.count(),
                    "there are %s codes but %s samples; give the DATA, --patch and --stride that encode had",
                    codes.count(),
                    signals.count());
        });
        this.atoms = atoms;
        this.codes = codes;
        this.originals = originals;
        this.options = options;
        this.stopwatch = stopwatch;
        errors = new double[originals.map(Samples::count).orElse(0)];
    }

    int count() {
        return codes.count();
    }

    Shape shape() {
        return originals
                .map(Samples::shape)
                .orElse(atoms.dictionary().atoms().shape().rowShape());
    }

    /** Hands out the next so many signals in batches. Each batch uploads the atoms, so it is at least as large as they are. */
    void next(int count, Consumer<Tensor> consumer) {
        int size = Math.max(BATCH_VALUES / shape().size(), atoms.dictionary().size());
        for (int end = done + count; done < end; ) {
            int[] positions =
                    IntStream.range(done, done + Math.min(size, end - done)).toArray();
            SparseMatrix batch = codes.readSparse(positions);
            Tensor rebuilt = stopwatch.time(() -> atoms.reconstruct(batch, options));
            require(rebuilt.firstNonFinite() < 0, "a signal overflows %s", rebuilt.dtype());
            originals.ifPresent(
                    signals -> compare(signals.readFinite(positions).toDoubleArray(), rebuilt.toDoubleArray()));
            done += positions.length;
            consumer.accept(rebuilt);
        }
    }

    private void compare(double[] wanted, double[] found) {
        int size = shape().size();
        for (int row = 0; row < wanted.length / size; row++) {
            double squares = 0;
            for (int at = row * size; at < (row + 1) * size; at++) {
                squares += (wanted[at] - found[at]) * (wanted[at] - found[at]);
            }
            errors[done + row] = Math.sqrt(squares);
        }
    }

    /** The norm of each residual. */
    Tensor errors() {
        return Tensor.of(errors, errors.length);
    }

    double rmse() {
        return Math.sqrt(Arrays.stream(errors).map(norm -> norm * norm).sum() / errors.length / shape().size());
    }
}
