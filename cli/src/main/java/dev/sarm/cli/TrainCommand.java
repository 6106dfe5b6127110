package dev.sarm.cli;

import java.util.ArrayList;
import dev.sarm.learn.Classifier;
import java.util.Collections;
import picocli.CommandLine.Command;
import dev.sarm.io.DataFiles;
import dev.sarm.learn.data.Dataset;
import java.util.function.Function;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Mixin;
import dev.sarm.io.ModelFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import java.util.Optional;
import dev.sarm.learn.Options;
import picocli.CommandLine.Parameters;
import java.nio.file.Path;
import dev.sarm.learn.Predictor;
import dev.sarm.tensor.Shape;
import dev.sarm.learn.data.Split;
import static dev.sarm.tensor.InvalidInputException.require;
@Command(name = "train", description = "Fit a recipe to labelled data, and save the model.")
final class TrainCommand extends ComputingCommand {
    @Parameters(paramLabel = "DATA", description = Inputs.DATA_HELP)
    Path data;

    @Option(names = "--labels", paramLabel = "FILE", description = Inputs.LABELS_HELP)
    @Nullable
    Path labels;

    @Mixin
    RecipeOptions what = new RecipeOptions();

    @Option(names = "--test", paramLabel = "DATA", description = "Report the accuracy on these data.")
    @Nullable
    Path testData;

    @Option(names = "--test-labels", paramLabel = "FILE", description = "As --labels, for the test data.")
    @Nullable
    Path testLabels;

    @Option(names = "--holdout", paramLabel = "SHARE", description = "Test on this share of each class, and train on the rest.")
    @Nullable
    Double holdout;

    @Option(names = "--per-class", paramLabel = "N", description = "Train on N samples of each class, and test on the rest or on --test.")
    @Nullable
    Integer perClass;

    @Option(names = "--repeats", paramLabel = "N", description = "Train and test N times with consecutive seeds, for the mean and spread. The first model is saved.")
    int repeats = 1;

    @Option(names = {"-o", "--output"}, paramLabel = "MODEL", description = "The model file to write. Only a run that splits DATA or repeats may leave it out.")
    @Nullable
    Path output;

    @Override
    void run(Options options) throws IOException {
        checkOptions();
        Function<Shape, RecipeOptions.Plan> planner = what.read();
        Dataset all = Inputs.dataset(data, labels);
        RecipeOptions.Plan plan = planner.apply(all.samples().shape());
        Inputs.check(data, () -> all.samples().requireFinite(dtype));
        Optional<Dataset> given = testData == null ? Optional.empty() : Optional.of(readTest(testData, all));

        List<Double> accuracies = new ArrayList<>();
        for (int repeat = 0; repeat < repeats; repeat++) {
            Options seeded = options.withSeed(seed + repeat);
            Optional<Split> split = split(all, seeded.seed());
            Dataset train = split.map(Split::train).orElse(all);
            Optional<Dataset> test = given.or(() -> split.map(Split::test));
            Classifier model = stopwatch.time(() -> plan.fit(train, seeded)).with(seeded);
            if (repeat == 0) {
                describe(plan.recipe(), model, train);
                if (output != null) {
                    ModelFile.save(model, output);
                }
            }
            test.ifPresent(dataset -> accuracies.add((repeats == 1 ? evaluate(model, dataset) : stopwatch.time(() -> model.evaluate(dataset))).accuracy()));
        }
        if (repeats > 1) {
            reportSpread(accuracies);
        }
        if (output != null) {
            reportOutput(output);
        }
    }

    private void checkOptions() throws IOException {
        boolean splits = holdout != null || perClass != null;
        require(testData != null || testLabels == null, "--test-labels needs --test");
        require(repeats >= 1, "--repeats must be at least 1, not %s", repeats);
        require(repeats == 1 || splits || testData != null, "--repeats needs --holdout, --per-class or --test");
        require(output != null || splits || repeats > 1, "name the model file to write with -o");
        if (holdout != null) {
            refuse("--holdout", "--per-class", "--test");
        }
        if (output != null) {
            Inputs.requireOutput(output, data, labels, testData, testLabels, what.file(), what.keptFile,
                    DataFiles.labelsBeside(data).orElse(null), testData == null ? null : DataFiles.labelsBeside(testData).orElse(null));
        }
    }

    private Optional<Split> split(Dataset all, long splitSeed) {
        return holdout != null
                ? Optional.of(Split.holdOut(all, holdout, splitSeed))
                : Optional.ofNullable(perClass).map(count -> Split.perClass(all, count, splitSeed));
    }

    private void reportSpread(List<Double> accuracies) {
        double mean = accuracies.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
        double deviation = Math.sqrt(accuracies.stream().mapToDouble(each -> (each - mean) * (each - mean)).sum() / (repeats - 1));
        report("accuracy", mean, String.format(Locale.ROOT, "accuracy  %.2f%% ± %.2f (mean and deviation of %d runs, from %.2f%% to %.2f%%)",
                100 * mean, 100 * deviation, repeats, 100 * Collections.min(accuracies), 100 * Collections.max(accuracies)));
        report("deviation", deviation);
        report("accuracies", accuracies);
    }

    /** Whatever is wrong with the test data shows before the training, not after it. */
    private Dataset readTest(Path file, Dataset train) throws IOException {
        Dataset test = Inputs.dataset(file, testLabels);
        Inputs.check(file, () -> {
            Predictor.requireSameShape(train.samples().shape(), test.samples().shape());
            test.labels().positionsIn(train.labels().classes());
            test.samples().requireFinite(dtype);
        });
        return test;
    }
}
