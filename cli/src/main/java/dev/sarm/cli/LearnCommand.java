package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.CheckpointFile;
import dev.sarm.io.DictionaryFile;
import dev.sarm.io.support.Destination;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Omp;
import dev.sarm.learn.coding.Shortlists;
import dev.sarm.learn.coding.SparseCoder;
import dev.sarm.learn.data.Centered;
import dev.sarm.learn.data.Holdout;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.Checkpoint;
import dev.sarm.learn.dictionary.ConvLearner;
import dev.sarm.learn.dictionary.DictionaryLearner;
import dev.sarm.learn.dictionary.DictionaryScore;
import dev.sarm.learn.dictionary.KSvd;
import dev.sarm.learn.dictionary.MiniBatchLearner;
import dev.sarm.learn.dictionary.Nmf;
import dev.sarm.learn.dictionary.OnlineLearner;
import dev.sarm.learn.dictionary.Start;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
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
            "  sarm learn ecg.csv --axes 1 --atoms 8 --size 216 --highpass 180 -o beats.npy"
        })
final class LearnCommand extends ComputingCommand {
    private static final int DEFAULT_SPARSITY = 8;

    /** By default one in so many samples is held out, if there are so many for each atom. */
    private static final int HELD_OUT_ONE_IN = 20;

    /** Fewer would judge nothing. */
    private static final int LEAST_HELD_OUT = 100;

    /** So many signals give the unexplained share to about 1% of itself. */
    private static final int SCORED = 8192;

    /** An atom counts as unused if signals that use the average atom so often have no use for it. */
    private static final int USES = 64;

    enum Method {
        KSVD,
        ONLINE,
        MINIBATCH,
        NMF,
        CONV
    }

    @Parameters(arity = "1..*", paramLabel = "DATA", description = SignalOptions.HELP)
    List<Path> data;

    @Mixin
    SignalOptions cutting = new SignalOptions();

    @Mixin
    AxisOptions axis = new AxisOptions();

    @Mixin
    DataOptions reading = new DataOptions();

    @Option(names = "--atoms", paramLabel = "N", description = "How many to learn (default: as many as --start has).")
    @Nullable
    Integer atoms;

    @Option(
            names = "--method",
            paramLabel = "NAME",
            description =
                    "ksvd, online, minibatch, nmf or conv (default: minibatch at large sizes, else ksvd, or online with --lambda).")
    @Nullable
    Method method;

    @Option(
            names = "--sparsity",
            paramLabel = "K",
            description = "Code by pursuit with at most K atoms (default: 8, or no limit for nmf).")
    @Nullable
    Integer sparsity;

    @Option(names = "--residual", paramLabel = "R", description = "Code by pursuit down to this residual norm.")
    @Nullable
    Double residual;

    @Option(
            names = "--lambda",
            paramLabel = "L",
            description =
                    "Code by the lasso (online, minibatch, nmf), or with this penalty (conv; default: the pixels' RMS).")
    @Nullable
    Double lambda;

    @Option(names = "--non-negative", description = "Allow no negative codes (all but ksvd).")
    boolean nonNegative;

    @Option(names = "--non-negative-atoms", description = "Allow no negative values in the atoms.")
    boolean nonNegativeAtoms;

    @Option(
            names = "--mask",
            paramLabel = "FILE",
            description = "An array like DATA that is not zero where a value is missing (all but conv).")
    @Nullable
    Path mask;

    @Option(
            names = "--size",
            paramLabel = "S",
            description = "The side of each filter (conv; default: 8), or its length (--axes 1).")
    @Nullable
    Integer size;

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
        requireFittingOptions();

        Samples read = axis.alongTime()
                ? axis.filtered(axis.read(reading.reader(), data))
                : cutting.read(
                        data,
                        mask == null ? reading.reader()::readSamples : one -> Inputs.signals(reading.reader(), one));
        Samples known = Coders.masked(read, mask);
        if (!axis.alongTime()) { // The learner checks recordings in stretches.
            Inputs.check(Inputs.nameOf(data), () -> known.requireFinite(dtype));
        }
        requireMorePicturesThanAtoms(read);
        Optional<Tensor> offset =
                center ? Optional.of(stopwatch.time(() -> Centered.onMean(read).offset())) : firstOffset;
        Samples all = offset.isEmpty() ? known : Coders.masked(Centered.on(offset.get(), read), mask);
        Method chosen = method != null ? method : chooseMethod(count, all.count(), earlier);
        Holdout parts = Holdout.of(all, chosen == Method.CONV ? 0 : heldOut(count, all.count(), earlier));

        DictionaryLearner.Builder<?> builder =
                builder(chosen, count, parts.heldOut()).options(options).atoms(count);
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
            stopwatch.time(() -> score(
                    dictionary,
                    learner instanceof Nmf nmf ? nmf.coder() : coder(usesShortlists(count)),
                    parts,
                    options));
        }
        reportOutput(output);
    }

    private void requireFittingOptions() {
        if (axis.alongTime()) {
            require(method == null || method == Method.CONV, "--axes 1 needs --method conv");
            refuse("--axes 1", "--stride");
            method = Method.CONV;
        }
        if (method == Method.CONV) {
            refuse(
                    "--method conv",
                    "--sparsity",
                    "--residual",
                    "--batch",
                    "--patch",
                    "--center",
                    "--holdout",
                    "--mask");
            return;
        }
        if (method == Method.KSVD) {
            refuse("--method ksvd", "--lambda", "--batch", "--non-negative");
        }
        if (method == Method.NMF) {
            refuse("--method nmf", "--residual", "--batch", "--center");
        }
        if (mask != null) {
            refuse("--mask", "--center", "--patch");
            boolean pursues = method == Method.NMF ? sparsity != null : nonNegative && lambda == null;
            require(!pursues, "non-negative pursuit cannot leave out missing values; give --mask with --lambda");
        }
        require(size == null, "--size needs --method conv");
        require(
                lambda == null || (sparsity == null && residual == null),
                "give --lambda, or --sparsity and --residual, but not both");
        if (holdout != null) {
            require(holdout >= 0 && holdout < 1, "--holdout takes a share from 0 to below 1, not %s", holdout);
        }
    }

    /** A fit goes on by the method that began it. */
    private Method chooseMethod(int count, int signals, Optional<Checkpoint> earlier) {
        Method small = lambda == null && batch == null && !nonNegative ? Method.KSVD : Method.ONLINE;
        boolean large = earlier.map(from -> from.method().equalsIgnoreCase(Method.MINIBATCH.name()))
                .orElseGet(() -> MiniBatchLearner.suits(count, signals));
        return large ? Method.MINIBATCH : small;
    }

    /** A factorisation is of all samples, and a fit that began on all goes on with all. */
    private int heldOut(int count, int signals, Optional<Checkpoint> earlier) {
        if (holdout != null) {
            return (int) (holdout * signals);
        }
        boolean all = method == Method.NMF
                || signals / HELD_OUT_ONE_IN < Math.max(LEAST_HELD_OUT, count)
                || earlier.filter(from -> from.isOn(signals)).isPresent();
        return all ? 0 : Math.min(SCORED, signals / HELD_OUT_ONE_IN);
    }

    private void score(Dictionary dictionary, SparseCoder coder, Holdout parts, Options options) {
        int held = parts.heldOut().count();
        Samples judges = held > 0 ? parts.heldOut() : spread(parts.kept(), SCORED);
        DictionaryScore score = DictionaryScore.of(dictionary, coder, judges, options);
        BitSet used = score.used();
        int wanted = Math.ceilDiv(USES * dictionary.size(), usualSparsity());
        int[] more = Holdout.spread(parts.kept().count(), wanted > judges.count() ? wanted : 0);
        for (int first = 0; first < more.length && used.cardinality() < dictionary.size(); first += SCORED) {
            Samples next = parts.kept().select(Arrays.copyOfRange(more, first, Math.min(more.length, first + SCORED)));
            used.or(DictionaryScore.of(dictionary, coder, next, options).used());
        }
        report("held_out", held);
        report(
                "unexplained",
                score.unexplained(),
                String.format(
                        Locale.ROOT,
                        "unexplained %.4g of the variance of %d %s samples",
                        score.unexplained(),
                        judges.count(),
                        held > 0 ? "held-out" : "training"));
        int unused = dictionary.size() - used.cardinality();
        report("unused", unused, "unused    " + unused + " atoms");
    }

    private static Samples spread(Samples samples, int most) {
        return samples.select(Holdout.spread(samples.count(), most));
    }

    private boolean usesShortlists(int count) {
        return mask == null && MiniBatchLearner.wantsShortlists(count, usualSparsity());
    }

    private int usualSparsity() {
        return sparsity == null ? DEFAULT_SPARSITY : sparsity;
    }

    private SparseCoder coder(boolean shortlists) {
        if (lambda != null) {
            return Coders.lasso(lambda, null, nonNegative);
        }
        Integer most = sparsity == null && residual == null ? Integer.valueOf(DEFAULT_SPARSITY) : sparsity;
        return shortlists || nonNegative
                ? Coders.shortlists(most, residual, nonNegative)
                : Coders.pursuit(most, residual).orderRecursive();
    }

    /** Each picture is one signal, so with too few the atoms would only be copies of them. */
    private void requireMorePicturesThanAtoms(Samples signals) {
        boolean wholePictures = method != Method.CONV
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

    private ConvLearner.Builder convolutional() {
        ConvLearner.Builder builder = ConvLearner.builder().axes(axis.axes);
        Optional.ofNullable(size).ifPresent(builder::size);
        Optional.ofNullable(lambda).ifPresent(builder::lambda);
        return nonNegative ? builder.nonNegative() : builder;
    }

    private DictionaryLearner.Builder<?> builder(Method chosen, int count, Samples heldOut) {
        return switch (chosen) {
            case CONV -> convolutional();
            case NMF ->
                sparsity != null
                        ? Nmf.builder().sparsity(sparsity)
                        : Nmf.builder().lambda(lambda == null ? 0 : lambda);
            case KSVD -> KSvd.builder().coder((Omp) coder(false));
            case ONLINE -> {
                OnlineLearner.Builder online = OnlineLearner.builder().coder(coder(false));
                yield batch == null ? online : online.batchSize(batch);
            }
            case MINIBATCH -> {
                SparseCoder coder = coder(usesShortlists(count));
                MiniBatchLearner.Builder learner = MiniBatchLearner.builder()
                        .coder(coder instanceof Shortlists lists ? MiniBatchLearner.roughened(lists) : coder)
                        .heldOut(heldOut);
                yield batch == null ? learner : learner.batchSize(batch);
            }
        };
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
