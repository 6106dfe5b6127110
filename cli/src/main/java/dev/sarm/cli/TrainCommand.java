package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataReader;
import dev.sarm.io.ModelFile;
import dev.sarm.io.report.HtmlReport;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Evaluation;
import dev.sarm.learn.Options;
import dev.sarm.learn.Predictor;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.Split;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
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
        name = "train",
        description = "Fit a recipe to labelled data, and save the model.",
        footer = {
            "%nExamples:",
            "  sarm train photos/ --holdout 0.2 --report report.html -o model.sarm",
            "  sarm train flowers.csv --labels species -o model.sarm",
            "  sarm train faces.mat --recipe lc-ksvd --per-class 32 --repeats 10"
        })
final class TrainCommand extends ComputingCommand {
    @Parameters(paramLabel = "DATA", description = DataOptions.HELP)
    Path data;

    @Mixin
    DataOptions reading = new DataOptions();

    @Mixin
    SizeOption size = new SizeOption();

    @Mixin
    RecipeOptions what = new RecipeOptions();

    @Mixin
    WeightOptions weights = new WeightOptions();

    @Mixin
    KeepOptions keep = new KeepOptions();

    @Option(names = "--test", paramLabel = "DATA", description = "Report the accuracy on these data.")
    @Nullable
    Path testData;

    @Option(
            names = "--test-labels",
            paramLabel = "FILE|COLUMN",
            description = "As --labels, for the test data (default: the same column).")
    @Nullable
    String testLabels;

    @Option(
            names = "--holdout",
            paramLabel = "SHARE",
            description = "Test on this share of each class, and train on the rest.")
    @Nullable
    Double holdout;

    @Option(
            names = "--per-class",
            paramLabel = "N",
            description = "Train on N samples of each class, and test on the rest or on --test.")
    @Nullable
    Integer perClass;

    @Option(
            names = "--repeats",
            paramLabel = "N",
            description =
                    "Train and test N times with consecutive seeds, for the mean and spread. The first model is saved.")
    int repeats = 1;

    @Option(
            names = "--report",
            paramLabel = "FILE.html",
            description = "Also write a page with the confusion matrix, mistakes, filters and timings.")
    @Nullable
    Path page;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "MODEL",
            description = "The model file to write. Only a run that splits DATA or repeats may leave it out.")
    @Nullable
    Path output;

    @Override
    void run(Options options) throws IOException {
        checkOptions();
        KeepOptions.Plan plan = keep.read(what);
        Dataset all = weights.read(reader(plan), data);
        Inputs.check(data, () -> all.samples().requireFinite(dtype));
        Optional<Dataset> given =
                testData == null ? Optional.empty() : Optional.of(readTest(reader(plan), testData, all));

        List<Evaluation> results = new ArrayList<>();
        for (int repeat = 0; repeat < repeats; repeat++) {
            Optional<Split> split = split(all, seed + repeat);
            Dataset train = weights.applyTo(split.map(Split::train).orElse(all));
            Optional<Dataset> test = given.or(() -> split.map(Split::test));
            StageTimes times = new StageTimes(options.progress());
            Options own = new Options(options.backend(), seed + repeat, times);
            Classifier model = stopwatch.time(() -> plan.fit(train, own)).with(own);
            if (repeat == 0) {
                describe(plan.request().recipeFor(train), model, train);
                WeightOptions.reportDefault(train.labels(), this);
                if (output != null) {
                    ModelFile.save(model, output);
                }
            }
            Optional<Evaluation> result = test.map(
                    dataset -> repeats == 1 ? evaluate(model, dataset) : stopwatch.time(() -> model.evaluate(dataset)));
            result.ifPresent(results::add);
            if (repeat == 0 && page != null) {
                new HtmlReport(
                                model,
                                result.orElseGet(() -> model.evaluate(train)),
                                test.orElse(train).samples(),
                                test.isPresent()
                                        ? "test samples"
                                        : "training samples (new ones will do worse; use --holdout or --test to measure that)",
                                times.seconds())
                        .write(page);
                report("report", page.toString(), "wrote     " + page);
            }
        }
        if (repeats > 1) {
            reportSpread(
                    "", "accuracy", results.stream().map(Evaluation::accuracy).toList());
            reportSpread(
                    "balanced_",
                    "balanced",
                    results.stream().map(Evaluation::balancedAccuracy).toList());
        }
        if (output != null) {
            reportOutput(output);
        }
    }

    private DataReader reader(KeepOptions.Plan plan) {
        return size.applyTo(plan.kept()
                .map(model -> reading.reader().like(model.input()))
                .orElseGet(() -> plan.request().applyTo(reading.reader())));
    }

    private DataReader withTestLabels(DataReader reader) {
        return testLabels == null ? reader : reader.labels(testLabels);
    }

    private void checkOptions() throws IOException {
        boolean splits = holdout != null || perClass != null;
        require(testData != null || testLabels == null, "--test-labels needs --test");
        require(repeats >= 1, "--repeats must be at least 1, not %s", repeats);
        require(repeats == 1 || splits || testData != null, "--repeats needs --holdout, --per-class or --test");
        require(output != null || splits || repeats > 1, "name the model file to write with -o or --output");
        if (holdout != null) {
            refuse("--holdout", "--per-class", "--test");
        }
        if (keep.file != null) {
            refuse("--keep", "--size");
        }
        for (Path written : Stream.concat(Stream.ofNullable(output), Stream.ofNullable(page))
                .toList()) {
            Inputs.requireOutput(written, what.file(), keep.file, weights.file());
            Inputs.requireApart(written, reading.reader(), data);
            if (testData != null) {
                Inputs.requireApart(written, withTestLabels(DataReader.STANDARD), testData);
            }
        }
        if (page != null) {
            Inputs.requireOutput(page, output);
        }
    }

    private Optional<Split> split(Dataset all, long splitSeed) {
        return holdout != null
                ? Optional.of(Split.holdOut(all, holdout, splitSeed))
                : Optional.ofNullable(perClass).map(count -> Split.perClass(all, count, splitSeed));
    }

    private void reportSpread(String prefix, String title, List<Double> accuracies) {
        double mean =
                accuracies.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
        double deviation = Math.sqrt(accuracies.stream()
                        .mapToDouble(each -> (each - mean) * (each - mean))
                        .sum()
                / (repeats - 1));
        report(
                prefix + "accuracy",
                mean,
                String.format(
                        Locale.ROOT,
                        "%-9s %.2f%% ± %.2f (mean and deviation of %d runs, from %.2f%% to %.2f%%)",
                        title,
                        100 * mean,
                        100 * deviation,
                        repeats,
                        100 * Collections.min(accuracies),
                        100 * Collections.max(accuracies)));
        report(prefix + "deviation", deviation);
        report(prefix + "accuracies", accuracies);
    }

    /** Whatever is wrong with the test data shows before the training, not after it. */
    private Dataset readTest(DataReader reader, Path file, Dataset train) throws IOException {
        Dataset test = withTestLabels(reader.forTestData(data, train.samples().form(), file))
                .readDataset(file);
        Inputs.check(file, () -> {
            Predictor.requireSameShape(train.samples().shape(), test.samples().shape());
            test.labels().positionsIn(train.labels().classes());
            test.samples().requireFinite(dtype);
        });
        return test;
    }
}
