package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.CheckpointFile;
import dev.sarm.io.DataFiles;
import dev.sarm.io.support.Destination;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.Checkpoint;
import dev.sarm.learn.dictionary.ConvLearner;
import dev.sarm.learn.dictionary.DictionaryLearner;
import dev.sarm.learn.dictionary.KSvd;
import dev.sarm.learn.dictionary.OnlineLearner;
import dev.sarm.learn.dictionary.Start;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "learn",
        description = "Learn a dictionary from signals.",
        footer = {
            "%nExamples:",
            "  sarm learn patches.npy --atoms 256 --sparsity 8 -o dict.npy",
            "  sarm learn photos/ --method conv --atoms 32 --size 8 -o filters.npy"
        })
final class LearnCommand extends ComputingCommand {
    enum Method {
        KSVD,
        ONLINE,
        CONV
    }

    @Parameters(paramLabel = "DATA", description = DataOptions.HELP)
    Path data;

    @Mixin
    DataOptions reading = new DataOptions();

    @Option(names = "--atoms", paramLabel = "N", description = "How many to learn (default: as many as --start has).")
    @Nullable
    Integer atoms;

    @Option(
            names = "--method",
            paramLabel = "NAME",
            description = "ksvd, online or conv (default: ksvd, or online with --lambda).")
    @Nullable
    Method method;

    @Option(names = "--sparsity", paramLabel = "K", description = "Code by ormp with at most K atoms (default: 8).")
    @Nullable
    Integer sparsity;

    @Option(names = "--residual", paramLabel = "R", description = "Code by ormp down to this residual norm.")
    @Nullable
    Double residual;

    @Option(
            names = "--lambda",
            paramLabel = "L",
            description = "Code by the lasso (online), or with this penalty (conv; default: the pixels' RMS).")
    @Nullable
    Double lambda;

    @Option(names = "--non-negative", description = "Allow no negative codes (conv, and online with --lambda).")
    boolean nonNegative;

    @Option(names = "--size", paramLabel = "S", description = "The side of each filter (conv; default: 8).")
    @Nullable
    Integer size;

    @Option(names = "--start", paramLabel = "DICT|dct", description = "The first atoms (default: drawn from the data).")
    @Nullable
    String start;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description =
                    "Passes for ksvd (default: 20 to 80), or mini-batches for online (default: one pass, at least 200) and conv (default: 200).")
    @Nullable
    Integer rounds;

    @Option(names = "--batch", paramLabel = "N", description = "The samples in a mini-batch.")
    @Nullable
    Integer batch;

    @Option(
            names = "--checkpoint",
            paramLabel = "FILE",
            description = "Save the fit here as it goes, and resume from here if the file exists.")
    @Nullable
    Path checkpoint;

    @Option(
            names = "--checkpoint-seconds",
            paramLabel = "N",
            description = "The least time between checkpoints (default: 10).")
    int checkpointSeconds = 10;

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "DICT.npy",
            description = "The dictionary to write.")
    Path output;

    @Override
    void run(Options options) throws IOException {
        Path startFile = start == null || start.equalsIgnoreCase("dct") ? null : Path.of(start);
        Inputs.requireOutput(output, startFile, checkpoint);
        Inputs.requireApart(output, reading.reader(), data);
        DictionaryLearner.Builder<?> builder = builder().options(options);
        Optional.ofNullable(atoms).ifPresent(builder::atoms);
        Optional.ofNullable(rounds).ifPresent(builder::rounds);
        if (start != null) {
            builder.start(startFile == null ? Start.dct() : Start.from(Inputs.dictionary(startFile)));
        }
        Optional<Checkpoint> earlier =
                checkpoint == null ? Optional.empty() : keepCheckpoints(builder, checkpoint, startFile);
        DictionaryLearner learner = builder.build();
        Samples signals = reading.reader().readSamples(data);
        Inputs.check(data, () -> signals.requireFinite(dtype));
        requireMorePicturesThanAtoms(signals);

        Dictionary dictionary = stopwatch.time(
                () -> earlier.map(from -> learner.resume(from, signals)).orElseGet(() -> learner.fit(signals)));
        DataFiles.writeNpy(dictionary.atoms(), output);
        earlier.ifPresent(from -> report("resumed_after", from.rounds(), "resumed   after round " + from.rounds()));
        report(
                "atoms",
                dictionary.size(),
                "learned   " + dictionary.size() + " atoms from " + signals.count() + " samples");
        reportOutput(output);
    }

    /** Each picture is one signal, so with too few the atoms would only be copies of them. */
    private void requireMorePicturesThanAtoms(Samples signals) {
        boolean wholePictures = method != Method.CONV
                && signals.shape().rank() == 3
                && signals.name(0).isPresent();
        require(
                !wholePictures || signals.count() > (atoms == null ? 1 : atoms),
                "%s: each atom would be a whole picture of %s, which takes more pictures than atoms, not %s; "
                        + "to learn small filters from the pictures' parts, give --method conv, without --sparsity, --residual or --batch",
                data,
                signals.shape(),
                signals.count());
    }

    private ConvLearner.Builder convolutional() {
        refuse("--method conv", "--sparsity", "--residual", "--batch");
        ConvLearner.Builder builder = ConvLearner.builder();
        Optional.ofNullable(size).ifPresent(builder::size);
        Optional.ofNullable(lambda).ifPresent(builder::lambda);
        return nonNegative ? builder.nonNegative() : builder;
    }

    private DictionaryLearner.Builder<?> builder() {
        if (method == Method.CONV) {
            return convolutional();
        }
        require(size == null, "--size needs --method conv");
        require(
                lambda == null || (sparsity == null && residual == null),
                "give --lambda, or --sparsity and --residual, but not both");
        require(lambda != null || !nonNegative, "--non-negative needs --lambda");
        Omp pursuit = Coders.pursuit(sparsity == null && residual == null ? Integer.valueOf(8) : sparsity, residual)
                .orderRecursive();
        if (method == Method.KSVD || (method == null && lambda == null)) {
            refuse("--method ksvd", "--lambda", "--batch");
            return KSvd.builder().coder(pursuit);
        }
        OnlineLearner.Builder online =
                OnlineLearner.builder().coder(lambda == null ? pursuit : Coders.lasso(lambda, nonNegative));
        return batch == null ? online : online.batchSize(batch);
    }

    /** Has checkpoints written to a file, and returns the one that is there already. */
    private Optional<Checkpoint> keepCheckpoints(
            DictionaryLearner.Builder<?> builder, Path file, @Nullable Path startFile) throws IOException {
        Inputs.requireOutput(file, startFile);
        require(!Destination.of(file).isStream(), "--checkpoint needs a file that can be read back, not %s", file);
        Inputs.requireApart(file, reading.reader(), data);
        builder.checkpoints(
                Duration.ofSeconds(checkpointSeconds),
                state -> stopwatch.exclude(() -> {
                    try {
                        CheckpointFile.save(state, file);
                    } catch (IOException failure) {
                        throw new UncheckedIOException(failure);
                    }
                }));
        return Files.exists(file) ? Optional.of(CheckpointFile.load(file)) : Optional.empty();
    }
}
