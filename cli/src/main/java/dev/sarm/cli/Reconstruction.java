package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DictionaryFile;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Goes through stored codes in order, rebuilds their signals, and notes each one's error if the originals are at hand. */
final class Reconstruction {
    static final int BATCH_VALUES = 1 << 22;

    /** The way from stored codes to signals. */
    interface Synthesis {
        Samples codes();

        Shape signal();

        /** How many to rebuild at once. */
        int batch();

        /** Reads some codes, and gives the computation of their signals. */
        Supplier<Tensor> read(int[] positions);
    }

    private record OfAtoms(DictionaryFile atoms, Samples codes, Shape signal, Options options) implements Synthesis {
        /** Each batch uploads the atoms, so it is at least as large as they are. */
        @Override
        public int batch() {
            return Math.max(BATCH_VALUES / signal.size(), atoms.dictionary().size());
        }

        @Override
        public Supplier<Tensor> read(int[] positions) {
            SparseMatrix batch = codes.readSparse(positions);
            return () -> atoms.reconstruct(batch, options);
        }
    }

    static Synthesis ofAtoms(DictionaryFile atoms, Samples codes, Optional<Samples> originals, Options options) {
        Dictionary dictionary = atoms.dictionary();
        require(
                codes.shape().equals(Shape.of(dictionary.size())),
                "each code is %s, but the dictionary has %s atoms",
                codes.shape(),
                dictionary.size());
        originals.ifPresent(signals -> dictionary.requireFits(signals.shape()));
        return new OfAtoms(
                atoms,
                codes,
                originals.map(Samples::shape).orElse(dictionary.atoms().shape().rowShape()),
                options);
    }

    private final Synthesis synthesis;
    private final Optional<Samples> originals;
    private final Stopwatch stopwatch;
    private final double[] errors;
    private int done;

    Reconstruction(Synthesis synthesis, Optional<Samples> originals, Stopwatch stopwatch) {
        originals.ifPresent(signals -> require(
                signals.count() == synthesis.codes().count(),
                "there are %s codes but %s samples; give the DATA, --patch and --stride that encode had",
                synthesis.codes().count(),
                signals.count()));
        this.synthesis = synthesis;
        this.originals = originals;
        this.stopwatch = stopwatch;
        errors = new double[originals.map(Samples::count).orElse(0)];
    }

    int count() {
        return synthesis.codes().count();
    }

    Shape shape() {
        return synthesis.signal();
    }

    /** Hands out the next so many signals in batches. */
    void next(int count, Consumer<Tensor> consumer) {
        int size = synthesis.batch();
        for (int end = done + count; done < end; ) {
            int[] positions =
                    IntStream.range(done, done + Math.min(size, end - done)).toArray();
            Tensor rebuilt = stopwatch.time(synthesis.read(positions));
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
