package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataFiles;
import dev.sarm.io.DictionaryFile;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Arm;
import dev.sarm.learn.coding.Coder;
import dev.sarm.learn.coding.ConvArm;
import dev.sarm.learn.coding.ConvLasso;
import dev.sarm.learn.coding.Convergence;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Encoder;
import dev.sarm.learn.coding.Lasso;
import dev.sarm.learn.coding.Shortlists;
import dev.sarm.learn.coding.SparseCoder;
import dev.sarm.learn.data.Samples;
import dev.sarm.ops.Boundary;
import dev.sarm.ops.FilterBank;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.SparseMatrix;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "encode",
        description = "Code signals in a dictionary.",
        footer = {
            "%nExamples:",
            "  sarm encode dict.npy patches.npy --method ormp --sparsity 8 -o codes.npz",
            "  sarm encode filters.npy photo.png --method conv-arm -o maps.npy"
        })
final class EncodeCommand extends ComputingCommand {
    private static final double DEFAULT_ZEROS = 0.9;

    /** Each with the options that it takes. */
    enum Method {
        OMP("--sparsity --residual --joint --mask --signed"),
        ORMP("--sparsity --residual --joint --mask --signed"),
        SHORTLIST("--sparsity --residual --lists --signed --non-negative"),
        LASSO("--lambda --residual --ridge --weights --groups --joint --tolerance --mask --signed --non-negative"),
        ARM("--lambda --zeros --weights --sparsity --slope --iterations --signed --non-negative"),
        CONV_ARM("--axes --lambda --zeros --iterations --rho --boundary --signed --non-negative"),
        CONV_LASSO("--axes --highpass --lambda --tolerance --iterations --boundary --signed --non-negative");

        private final String options;

        Method(String options) {
            this.options = options;
        }

        private Stream<String> options() {
            return Arrays.stream(options.split(" "));
        }

        /** Those that only other methods take. */
        String[] foreignOptions() {
            return Arrays.stream(values())
                    .flatMap(Method::options)
                    .filter(option -> options().noneMatch(option::equals))
                    .toArray(String[]::new);
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    @Parameters(index = "0", paramLabel = "DICT", description = Inputs.DICTIONARY_HELP)
    Path dictionaryFile;

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "DATA", description = SignalOptions.HELP)
    List<Path> data;

    @Mixin
    SignalOptions cutting = new SignalOptions();

    @Mixin
    AxisOptions axis = new AxisOptions();

    @Mixin
    DataOptions reading = new DataOptions();

    @Option(names = "--method", required = true, paramLabel = "NAME", description = "${COMPLETION-CANDIDATES}.")
    Method method;

    @Option(
            names = "--sparsity",
            paramLabel = "K",
            description = "At most K atoms for each signal (the pursuits, arm).")
    @Nullable
    Integer sparsity;

    @Option(
            names = "--residual",
            paramLabel = "R",
            description = "Stop at this residual norm (the pursuits), or leave at most this (lasso).")
    @Nullable
    Double residual;

    @Option(
            names = "--joint",
            paramLabel = "N",
            description = "Each N consecutive signals share their atoms (omp, ormp, lasso).")
    int joint = 1;

    @Option(
            names = "--groups",
            paramLabel = "N|FILE",
            description = "Take or leave atoms in groups of N, or by a label for each (lasso).")
    @Nullable
    String groups;

    @Option(
            names = "--lists",
            split = ",",
            paramLabel = "LENGTH,STEPS",
            hideParamSyntax = true,
            description = "The atoms on a list, and the steps taken from it (shortlist; default: 48,4).")
    int @Nullable [] lists;

    @Option(
            names = "--mask",
            paramLabel = "FILE",
            description = "An array like DATA that is not zero where a value is missing (omp, ormp, lasso).")
    @Nullable
    Path mask;

    @Option(names = "--lambda", paramLabel = "L", description = "The penalty on the sum of the codes' magnitudes.")
    @Nullable
    Double lambda;

    @Option(
            names = "--ridge",
            paramLabel = "R",
            description = "The elastic net's penalty on half their squares (lasso).")
    double ridge;

    @Option(
            names = "--zeros",
            paramLabel = "SHARE",
            description = "Set lambda to give this share of zeros (the ARMs; default: 0.9).")
    @Nullable
    Double zeros;

    @Option(names = "--weights", paramLabel = "FILE", description = "A factor on lambda for each atom (lasso, arm).")
    @Nullable
    Path weights;

    @Option(
            names = "--slope",
            paramLabel = "S",
            description = "Scale negative codes by S in place of zeroing them (arm).")
    @Nullable
    Double slope;

    @Option(
            names = "--iterations",
            paramLabel = "K",
            description =
                    "The iterations after the first step (the ARMs; default: 0), or the most to run (conv-lasso).")
    @Nullable
    Integer iterations;

    @Option(names = "--rho", paramLabel = "R", description = "ADMM's penalty (conv-arm; default: 0.6).")
    double rho = ConvArm.DEFAULT_RHO;

    @Option(names = "--boundary", paramLabel = "KIND", description = "padded (default) or circular.")
    Boundary boundary = Boundary.PADDED;

    @Option(
            names = "--tolerance",
            paramLabel = "SHARE",
            description =
                    "Where conv-lasso stops (default: 1e-3, or 1e-8 in float64), or the lasso with --groups or --joint (default: 1e-3).")
    @Nullable
    Double tolerance;

    @Option(names = "--signed", description = "Allow negative codes (the default but for the ARMs).")
    boolean signed;

    @Option(names = "--non-negative", description = "Allow no negative codes (the default for the ARMs).")
    boolean nonNegative;

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "CODES",
            description = "A dense .npy, or an .npz for scipy.sparse.load_npz.")
    Path output;

    @Override
    void run(Options options) throws IOException {
        refuse("--method " + method, method.foreignOptions());
        require(!signed || !nonNegative, "give --signed or --non-negative, but not both");
        Inputs.requireOutput(output, dictionaryFile, mask, weights, groups == null ? null : Path.of(groups));
        Inputs.requireApart(output, reading.reader(), data);
        DictionaryFile file = DictionaryFile.read(dictionaryFile);
        Dictionary dictionary = file.dictionary();
        boolean convolutional = method == Method.CONV_ARM || method == Method.CONV_LASSO;
        if (convolutional) {
            refuse("--method " + method, "--patch");
            require(file.offset().isEmpty(), "%s: filters cannot have an offset", dictionaryFile);
        }
        if (axis.alongTime()) {
            encodeRecordings(dictionary, options);
            return;
        }
        Samples read = convolutional
                ? cutting.readWhole(data, reading.reader(), axis.axes, Optional.of(dictionary))
                : cutting.read(data, one -> Inputs.signals(reading.reader(), one));
        Path name = Inputs.nameOf(data);
        Samples given = convolutional ? read : Inputs.naming(name, () -> file.centered(read));
        Samples signals = Coders.masked(given, mask);
        Inputs.check(name, () -> signals.requireFinite(dtype));
        report("samples", signals.count(), "samples   " + signals.count());
        Shape code = convolutional
                ? FilterBank.of(dictionary.atoms(), signals.shape(), axis.axes, boundary)
                        .codes()
                : Shape.of(dictionary.size());
        CodeWriter writer = new CodeWriter(this, output, signals.count(), code);
        Coder coder = coder(dictionary, signals, options);
        if (coder instanceof ConvLasso solver) {
            writer.writeSolutions(solutions -> solver.solve(dictionary, signals, options, solutions));
        } else {
            try (Encoder encoder = stopwatch.time(() -> coder.prepare(dictionary, signals.count(), options))) {
                Inputs.check(name, () -> encoder.codeShape(signals.shape()));
                if (coder instanceof SparseCoder) {
                    writer.writeSparse(batches -> encoder.encode(signals, batches));
                } else {
                    writer.writeDense(batches -> encoder.encodeDense(signals, batches));
                }
            }
        }
        reportOutput(output);
    }

    private void encodeRecordings(Dictionary filters, Options options) throws IOException {
        require(method == Method.CONV_LASSO, "--axes 1 needs --method conv-lasso");
        refuse("--axes 1", "--stride");
        ConvLasso solver = convLasso();
        AxisOptions.Recordings stored = axis.read(reading.reader(), data);
        Samples recordings = axis.filtered(stored);
        int steps = recordings.shape().extent(0);
        int rows = stored.single() ? steps : recordings.count();
        report("samples", rows, "samples   " + rows);
        Shape step = Shape.of(filters.size());
        new CodeWriter(this, output, rows, stored.single() ? step : step.times(steps))
                .writeSparseSolutions(out -> Inputs.check(Inputs.nameOf(data), () -> {
                    if (stored.single()) {
                        Convergence report = solver.solve(
                                filters, recordings.recording(0), options, codes -> out.accept(codes, List.of()));
                        out.accept(SparseMatrix.of(Tensor.build(dtype, step.times(0), _ -> {})), List.of(report));
                    } else {
                        solver.solveSparse(filters, recordings, options, out);
                    }
                }));
        reportOutput(output);
    }

    private Coder coder(Dictionary dictionary, Samples signals, Options options) throws IOException {
        return switch (method) {
            case OMP -> Coders.pursuit(sparsity, residual).joint(joint);
            case ORMP -> Coders.pursuit(sparsity, residual).orderRecursive().joint(joint);
            case SHORTLIST -> shortlists();
            case LASSO -> lasso();
            case ARM -> arm(dictionary, signals, options);
            case CONV_ARM -> convArm(dictionary, signals, options);
            case CONV_LASSO -> convLasso();
        };
    }

    private Lasso lasso() throws IOException {
        require(
                tolerance == null || groups != null || joint > 1,
                "the lasso takes --tolerance only with --groups or --joint");
        Lasso lasso = Coders.lasso(lambda, residual, nonNegative).ridge(ridge).joint(joint);
        lasso = weights == null
                ? lasso
                : lasso.weights(DataFiles.readTensor(weights).toDoubleArray());
        lasso = tolerance == null ? lasso : lasso.tolerance(tolerance);
        return groups == null ? lasso : Coders.grouped(lasso, groups);
    }

    private Shortlists shortlists() {
        require(lists == null || lists.length == 2, "--lists takes LENGTH,STEPS");
        Shortlists coder = Coders.shortlists(sparsity, residual, nonNegative);
        return lists == null ? coder : coder.lists(lists[0], lists[1]);
    }

    private ConvArm convArm(Dictionary filters, Samples images, Options options) {
        ConvArm plain = ConvArm.withLambda(lambda == null ? 0 : lambda)
                .axes(axis.axes)
                .rho(rho)
                .boundary(boundary)
                .iterations(iterations == null ? 0 : iterations);
        ConvArm arm = signed ? plain.signed() : plain;
        if (lambda != null) {
            refuse("--lambda", "--zeros");
            return arm;
        }
        ConvArm calibrated = stopwatch.time(
                () -> arm.withShareOfZeros(zeros == null ? DEFAULT_ZEROS : zeros, filters, images, options));
        report("lambda", calibrated.lambda(), "lambda    " + calibrated.lambda());
        return calibrated;
    }

    private ConvLasso convLasso() {
        ConvLasso solver =
                ConvLasso.withLambda(requiredLambda()).axes(axis.axes).boundary(boundary);
        solver = nonNegative ? solver.nonNegative() : solver;
        solver = tolerance == null ? solver : solver.tolerance(tolerance);
        return iterations == null ? solver : solver.atMost(iterations);
    }

    private double requiredLambda() {
        if (lambda == null) {
            throw new InvalidInputException("--method " + method + " needs --lambda");
        }
        return lambda;
    }

    private Arm arm(Dictionary dictionary, Samples signals, Options options) throws IOException {
        if (sparsity != null) {
            refuse("--sparsity", "--lambda", "--zeros", "--weights", "--slope");
            return inForm(Arm.keepingLargest(sparsity));
        }
        double[] factors = weights == null
                ? new double[] {1}
                : DataFiles.readTensor(weights).toDoubleArray();
        if (lambda != null) {
            refuse("--lambda", "--zeros");
            return inForm(Arm.withLambda(Arrays.stream(factors)
                    .map(factor -> factor * requiredLambda())
                    .toArray()));
        }
        Arm arm = stopwatch.time(() -> inForm(Arm.withLambda(factors))
                .withShareOfZeros(zeros == null ? DEFAULT_ZEROS : zeros, dictionary, signals, options));
        double found =
                Arrays.stream(arm.lambda()).sum() / Arrays.stream(factors).sum();
        report("lambda", found, "lambda    " + found);
        return arm;
    }

    private Arm inForm(Arm arm) {
        require(slope == null || !nonNegative, "--slope gives negative codes, so it does not go with --non-negative");
        Arm leaking = slope == null ? arm : arm.leaky(slope);
        return (signed ? leaking.signed() : leaking).iterations(iterations == null ? 0 : iterations);
    }
}
