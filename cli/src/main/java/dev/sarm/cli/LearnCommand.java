package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.cli.LearnerOptions.Method;
import dev.sarm.io.CheckpointFile;
import dev.sarm.io.DictionaryFile;
import dev.sarm.io.support.Destination;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.SparseCoder;
import dev.sarm.learn.data.Centered;
import dev.sarm.learn.data.Holdout;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.Checkpoint;
import dev.sarm.learn.dictionary.DictionaryLearner;
import dev.sarm.learn.dictionary.Nmf;
import dev.sarm.learn.dictionary.Start;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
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
            "  sarm learn activations/ --atoms 16384 --sparsity 32 --center -o dict.safetensors",
            "  sarm learn photo.png --patch 8 --atoms 256 -o dict.npy",
            "  sarm learn photos/ --method conv --atoms 32 --size 8 -o filters.npy",
            "  sarm learn ecg.csv --axes 1 --atoms 8 --size 216 --highpass 180 -o beats.npy",
            "  sarm learn video.npy --axes 3 --atoms 32 --size 5x8x8 -o motions.npy"
        })
final class LearnCommand extends ComputingCommand {
    /** By default one in so many samples is held out, if there are so many for each atom. */
    private static final int HELD_OUT_ONE_IN = 20;

    /** Fewer would judge nothing. */
    private static final int LEAST_HELD_OUT = 100;

    @Parameters(arity = "1..*", paramLabel = "DATA", description = SignalOptions.HELP)
    List<Path> data;

    @Mixin
    SignalOptions cutting = new SignalOptions();

    @Mixin
    AxisOptions axis = new AxisOptions();

    @Mixin
    LearnerOptions learning = new LearnerOptions();

    @Mixin
    DataOptions reading = new DataOptions();

    @Option(names = "--atoms", paramLabel = "N", description = "How many to learn (default: as many as --start has).")
    @Nullable
    Integer atoms;

    @Option(names = "--non-negative-atoms", description = "Allow no negative values in the atoms.")
    boolean nonNegativeAtoms;

    @Option(
            names = "--mask",
            paramLabel = "FILE",
            description = "An array like DATA that is not zero where a value is missing (all but conv).")
    @Nullable
    Path mask;

    @Option(names = "--start", paramLabel = "DICT|dct", description = "The first atoms (default: drawn from the data).")
    @Nullable
    String start;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description =
                    "Passes for ksvd (default: 20 to 80) and nmf (default: while the error falls), or mini-batches for online (default: one pass, at least 200), conv (default: 100) and minibatch (default: while the held-out error falls fast).")
    @Nullable
    Integer rounds;

    @Option(names = "--seconds", paramLabel = "S", description = "End the fit within about so many seconds.")
    @Nullable
    Double seconds;

    @Option(
            names = "--holdout",
            paramLabel = "SHARE",
            description =
                    "The share of the samples that only judges the result (default: 0.05, at most 8,192; none for nmf or if they are few).")
    @Nullable
    Double holdout;

    @Option(
            names = "--center",
            description = "Take the mean sample off each, and write it as b_dec (needs a .safetensors output).")
    boolean center;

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
            paramLabel = "DICT",
            description = "The dictionary to write, as .npy or .safetensors.")
    Path output;

    @Override
    void run(Options options) throws IOException {
        Path startFile = start == null || start.equalsIgnoreCase("dct") ? null : Path.of(start);
        Inputs.requireOutput(output, startFile, checkpoint, mask);
        Inputs.requireApart(output, reading.reader(), data);
        Optional<DictionaryFile> first =
                startFile == null ? Optional.empty() : Optional.of(DictionaryFile.read(startFile));
        Optional<Tensor> firstOffset = first.flatMap(DictionaryFile::offset);
        require(
                (!center && firstOffset.isEmpty()) || DictionaryFile.keepsOffset(output),
                "centred signals need an output that ends in .safetensors, which keeps their mean");
        require(atoms != null || first.isPresent(), "give the number of atoms, or a dictionary to start from");
        int count = atoms != null ? atoms : first.orElseThrow().dictionary().size();
        Optional<Checkpoint> earlier = checkpoint == null ? Optional.empty() : earlierFit(checkpoint, startFile);
        learning.requireFitting(this, axis, mask != null);
        if (holdout != null) {
            require(holdout >= 0 && holdout < 1, "--holdout takes a share from 0 to below 1, not %s", holdout);
        }

        Samples read = read(first.map(DictionaryFile::dictionary));
        Samples known = Coders.masked(read, mask);
        if (!axis.alongTime()) { // The learner checks recordings in stretches.
            Inputs.check(Inputs.nameOf(data), () -> known.requireFinite(dtype));
        }
        requireMorePicturesThanAtoms(read);
        Optional<Tensor> offset =
                center ? Optional.of(stopwatch.time(() -> Centered.onMean(read).offset())) : firstOffset;
        Samples all = offset.isEmpty() ? known : Coders.masked(Centered.on(offset.get(), read), mask);
        Method chosen = learning.choose(count, all.count(), earlier);
        Holdout parts = Holdout.of(all, chosen == Method.CONV ? 0 : heldOut(count, all.count(), earlier));

        DictionaryLearner.Builder<?> builder = learning.builder(chosen, count, parts.heldOut(), axis.axes, mask != null)
                .options(options)
                .atoms(count);
        Optional.ofNullable(rounds).ifPresent(builder::rounds);
        Optional.ofNullable(seconds)
                .ifPresent(limit -> builder.timeLimit(Duration.ofNanos((long) Math.ceil(limit * 1e9))));
        if (nonNegativeAtoms) {
            builder.nonNegativeAtoms();
        }
        if (start != null) {
            builder.start(first.map(file -> Start.from(file.dictionary())).orElseGet(Start::dct));
        }
        Optional.ofNullable(checkpoint).ifPresent(file -> keepCheckpoints(builder, file));
        DictionaryLearner learner = builder.build();
        Dictionary dictionary = stopwatch.time(() ->
                earlier.map(from -> learner.resume(from, parts.kept())).orElseGet(() -> learner.fit(parts.kept())));
        new DictionaryFile(dictionary, offset).write(output);

        earlier.ifPresent(from -> report("resumed_after", from.rounds(), "resumed   after round " + from.rounds()));
        String name = chosen.name().toLowerCase(Locale.ROOT);
        report(
                "atoms",
                count,
                "learned   " + count + " atoms from " + parts.kept().count() + " samples by " + name);
        report("method", name);
        if (chosen != Method.CONV) {
            SparseCoder coder = learner instanceof Nmf nmf ? nmf.coder() : learning.coder(count, mask != null);
            stopwatch.time(() ->
                    new DictionaryReport(this, options).write(dictionary, coder, learning.usualSparsity(), parts));
        }
        reportOutput(output);
    }

    private Samples read(Optional<Dictionary> first) throws IOException {
        if (axis.alongTime()) {
            return axis.filtered(axis.read(reading.reader(), data));
        }
        if (axis.axes == 3) {
            return cutting.readWhole(data, reading.reader(), axis.axes, first);
        }
        return cutting.read(
                data, mask == null ? reading.reader()::readSamples : one -> Inputs.signals(reading.reader(), one));
    }

    /** A factorisation is of all samples, and a fit that began on all goes on with all. */
    private int heldOut(int count, int signals, Optional<Checkpoint> earlier) {
        if (holdout != null) {
            return (int) (holdout * signals);
        }
        boolean all = learning.method == Method.NMF
                || signals / HELD_OUT_ONE_IN < Math.max(LEAST_HELD_OUT, count)
                || earlier.filter(from -> from.isOn(signals)).isPresent();
        return all ? 0 : Math.min(DictionaryReport.SCORED, signals / HELD_OUT_ONE_IN);
    }

    /** Each picture is one signal, so with too few the atoms would only be copies of them. */
    private void requireMorePicturesThanAtoms(Samples signals) {
        boolean wholePictures = learning.method != Method.CONV
                && cutting.side == null
                && signals.shape().rank() == 3
                && signals.name(0).isPresent();
        require(
                !wholePictures || signals.count() > (atoms == null ? 1 : atoms),
                "%s: each atom would be a whole picture of %s, which takes more pictures than atoms, not %s; "
                        + "to learn from the pictures' parts, give --patch 8, or --method conv without --sparsity, --residual or --batch",
                Inputs.nameOf(data),
                signals.shape(),
                signals.count());
    }

    /** The checkpoint that is in a file already. */
    private Optional<Checkpoint> earlierFit(Path file, @Nullable Path startFile) throws IOException {
        Inputs.requireOutput(file, startFile, mask);
        require(!Destination.of(file).isStream(), "--checkpoint needs a file that can be read back, not %s", file);
        Inputs.requireApart(file, reading.reader(), data);
        return Files.exists(file) ? Optional.of(CheckpointFile.load(file)) : Optional.empty();
    }

    private void keepCheckpoints(DictionaryLearner.Builder<?> builder, Path file) {
        builder.checkpoints(
                Duration.ofSeconds(checkpointSeconds),
                state -> stopwatch.exclude(() -> {
                    try {
                        CheckpointFile.save(state, file);
                    } catch (IOException failure) {
                        throw new UncheckedIOException(failure);
                    }
                }));
    }
}
