package dev.sarm.cli;

import dev.sarm.io.report.ConfusionPicture;
import dev.sarm.io.report.EvaluationText;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Evaluation;
import dev.sarm.learn.data.Dataset;
import dev.sarm.tensor.SparseMatrix;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "evaluate",
        description = "Measure a model's accuracy on labelled data, in all and by class.",
        footer = {"%nExample:", "  sarm evaluate model.sarm test/ --confusion confusion.png"})
final class EvaluateCommand extends ModelCommand {
    /** A larger matrix would dwarf the rest of the JSON. */
    private static final int MOST_CLASSES_IN_JSON = 1024;

    @Option(names = "--confusion", paramLabel = "FILE.png", description = "Also draw the confusion matrix.")
    @Nullable
    Path picture;

    @Mixin
    Scales scales = new Scales();

    @Override
    void run(Classifier model) throws IOException {
        if (picture != null) {
            requireOutput(picture);
            ConfusionPicture.requireFits(model.classes().size());
        }
        Classifier scaled = scales.applyTo(model);
        Dataset test = reading.reader().like(model.input()).readDataset(data);
        Evaluation result = Inputs.naming(data, () -> evaluate(scaled, test));
        report("class_accuracy", result.classAccuracies(), "\n" + EvaluationText.table(result) + "\n");
        if (result.classes().size() <= MOST_CLASSES_IN_JSON) {
            SparseMatrix counts = result.confusion();
            report("classes", result.classes());
            report(
                    "confusion",
                    IntStream.range(0, counts.rows())
                            .mapToObj(row -> EvaluationText.row(counts, row))
                            .toList());
        }
        if (picture != null) {
            ConfusionPicture.write(result, picture);
            reportOutput(picture);
        }
    }
}
