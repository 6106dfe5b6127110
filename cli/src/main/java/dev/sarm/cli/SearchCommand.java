package dev.sarm.cli;

import dev.sarm.io.report.EvaluationText;
import dev.sarm.io.support.AtomicFile;
import dev.sarm.learn.Options;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.Trial;
import dev.sarm.learn.data.Dataset;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "search",
        description = "Try a recipe's choices on validation splits of labelled data, and save the best recipe.",
        footer = {
            "%nExamples:",
            "  sarm search photos/ --set layer3.atoms=256,1024 --set mirror=false,true -o best.json",
            "  sarm search train.npz --recipe mine.json --samples 20000 --holdout 0.5 -o best.json"
        })
final class SearchCommand extends ComputingCommand {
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

    @Option(
            names = "--folds",
            paramLabel = "N",
            description = "Cross-validate in N folds (default: as the recipe says, or 3).")
    @Nullable
    Integer folds;

    @Option(names = "--holdout", paramLabel = "SHARE", description = "Validate once, on this share of each class.")
    @Nullable
    Double holdout;

    @Option(names = "--samples", paramLabel = "N", description = "Use only N samples, drawn evenly from the classes.")
    @Nullable
    Integer samples;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE.json",
            description = "The file for the best recipe.")
    @Nullable
    Path output;

    @Override
    void run(Options options) throws IOException {
        if (holdout != null) {
            refuse("--holdout", "--folds");
        }
        if (output != null) {
            Inputs.requireOutput(output, what.file(), weights.file());
            Inputs.requireApart(output, reading.reader(), data);
        }
        RecipeOptions.Request request = what.read(Optional.empty());
        Dataset all = weights.applyTo(weights.read(size.applyTo(request.applyTo(reading.reader())), data));
        Inputs.check(data, () -> all.samples().requireFinite(dtype));
        Recipe open = request.recipeFor(all).with(validation().toArray(String[]::new));
        List<Trial> trials = new ArrayList<>();
        Recipe best = stopwatch.time(() -> open.search(all, options, trial -> {
            trials.add(trial);
            print(trials.size(), trial);
        }));
        WeightOptions.reportDefault(all.labels(), this);
        summarize(trials);
        if (output != null) {
            AtomicFile.writeText(output, best.toJson() + "\n");
            reportOutput(output);
        }
    }

    private List<String> validation() {
        List<String> changes = new ArrayList<>();
        if (folds != null || holdout != null) {
            changes.addAll(List.of("validation.folds=" + folds, "validation.holdout=" + holdout));
        }
        if (samples != null) {
            changes.add("validation.samples=" + samples);
        }
        return changes;
    }

    /** At once, so that a search that is stopped still shows what it found. */
    private void print(int number, Trial trial) {
        if (!json) {
            spec.commandLine().getErr().append(ProgressBar.clearLine()).flush();
            out().printf(
                            Locale.ROOT,
                            "trial %-3d %7s%s balanced %7s %6.1f s  %s%n",
                            number,
                            EvaluationText.percent(trial.accuracy()),
                            trial.leads() ? "*" : " ",
                            EvaluationText.percent(trial.balancedAccuracy()),
                            trial.seconds(),
                            spelled(trial.settings()))
                    .flush();
        }
    }

    private void summarize(List<Trial> trials) {
        Trial best = trials.stream()
                .filter(Trial::leads)
                .reduce((earlier, later) -> later)
                .orElseThrow();
        report(
                "trials",
                trials.stream()
                        .map(trial -> new TreeMap<>(Map.of(
                                "settings",
                                trial.settings(),
                                "accuracy",
                                trial.accuracy(),
                                "balanced_accuracy",
                                trial.balancedAccuracy(),
                                "seconds",
                                trial.seconds())))
                        .toList());
        reportChosen(best.settings());
        report(
                "accuracy",
                best.accuracy(),
                "accuracy  " + EvaluationText.percent(best.accuracy()) + " (" + best.correct() + " of " + best.samples()
                        + " validation samples; the best of " + trials.size() + " trials leans high)");
        reportBalanced(best.balancedAccuracy());
    }
}
