package dev.sarm.io.report;

import dev.sarm.io.Picture;
import dev.sarm.io.picture.PictureWriter;
import dev.sarm.io.picture.Png;
import dev.sarm.io.support.AtomicFile;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Evaluation;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.flow.Resampling;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * One self-contained page about a fit. All text from the data is escaped, and the page may load and run nothing.
 *
 * @param tested the samples of the evaluation
 * @param testedName what to call them, such as "held-out samples"
 * @param seconds how long each stage took
 */
public record HtmlReport(
        Classifier model, Evaluation evaluation, Samples tested, String testedName, Map<String, Double> seconds) {
    private static final int MISTAKES = 24;
    private static final int MOST_MATRIX_CLASSES = 60;
    private static final int THUMBNAIL = 96;

    @SuppressWarnings("InlineFormatString") // It would bury the code that fills it in.
    private static final String PAGE = """
            <!DOCTYPE html>
            <html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
            <title>%1$s</title><style>
            body { font: 15px/1.4 system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em }
            table { border-collapse: collapse } th, td { padding: .2em .6em; text-align: right } th:first-child { text-align: left }
            figure { display: inline-block; vertical-align: top; width: 9em; margin: .5em; overflow-wrap: anywhere }
            img { max-width: 100%%; image-rendering: pixelated } pre, .wide { overflow-x: auto }
            </style></head><body><h1>%1$s</h1>
            <p>%2$s</p>
            <h2>Classes</h2><div class="wide">%8$s</div>
            <h2>Confusion matrix</h2><div class="wide">%3$s</div>
            <h2>Worst mistakes</h2>%4$s
            <h2>Filters</h2>%5$s
            <h2>Timings</h2><table>%6$s</table>
            <h2>Recipe</h2><pre>%7$s</pre>
            </body></html>
            """;

    /** Writes atomically. */
    public void write(Path file) throws IOException {
        String page = PAGE.formatted(
                escape(model.recipe().name()),
                String.format(
                        Locale.ROOT,
                        "Accuracy <b>%s</b> on %d %s of %d classes. Balanced accuracy, the mean over classes, is <b>%s</b>.%s",
                        EvaluationText.percent(evaluation.accuracy()),
                        evaluation.samples(),
                        escape(testedName),
                        model.classes().size(),
                        EvaluationText.percent(evaluation.balancedAccuracy()),
                        evaluation.calibrationError().stream()
                                .mapToObj(error ->
                                        String.format(Locale.ROOT, " The expected calibration error is %.3f.", error))
                                .collect(Collectors.joining())),
                confusion(),
                mistakes(),
                filters(),
                seconds.entrySet().stream()
                        .map(stage -> String.format(
                                Locale.ROOT,
                                "<tr><th>%s</th><td>%.2f s</td></tr>",
                                escape(stage.getKey()),
                                stage.getValue()))
                        .collect(Collectors.joining("\n")),
                escape(model.recipe().toJson()),
                classes());
        AtomicFile.write(file, out -> out.write(page.getBytes(StandardCharsets.UTF_8)));
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replace("'", "&#39;");
    }

    private String classes() {
        return evaluation.byClass().stream()
                .map(result -> String.format(
                        Locale.ROOT,
                        "\n<tr><th>%s</th><td>%d</td><td>%s</td><td>%d</td><td>%s</td></tr>",
                        escape(result.name()),
                        result.samples(),
                        percentOrBlank(result.recall()),
                        result.predicted(),
                        percentOrBlank(result.precision())))
                .collect(Collectors.joining(
                        "",
                        "<table><tr><th>class</th><th>samples</th><th>accuracy (recall)</th><th>predicted</th><th>precision</th></tr>",
                        "</table>"));
    }

    private static String percentOrBlank(double share) {
        return Double.isNaN(share) ? "" : EvaluationText.percent(share);
    }

    private String confusion() throws IOException {
        List<String> classes = evaluation.classes();
        if (classes.size() > MOST_MATRIX_CLASSES) {
            return classes.size() > ConfusionPicture.MOST_CLASSES
                    ? "<p>There are too many classes to draw.</p>"
                    : embedded(ConfusionPicture.draw(evaluation), "The confusion matrix");
        }
        Tensor counts = evaluation.confusion().toDense();
        StringBuilder html = new StringBuilder("<table><tr><th>true \\ predicted</th>");
        classes.forEach(name -> html.append("<th>").append(escape(name)).append("</th>"));
        html.append("</tr>");
        for (int row = 0; row < classes.size(); row++) {
            double[] cells = counts.rows(row, 1).toDoubleArray();
            double total = Math.max(1, Arrays.stream(cells).sum());
            html.append("\n<tr><th>").append(escape(classes.get(row))).append("</th>");
            for (double cell : cells) {
                html.append(String.format(
                        Locale.ROOT,
                        "<td style=\"background: rgb(60 130 220 / %.2f)\">%.0f</td>",
                        0.7 * Math.sqrt(cell / total),
                        cell));
            }
            html.append("</tr>");
        }
        return html.append("</table>").toString();
    }

    private String mistakes() throws IOException {
        StringBuilder html = new StringBuilder();
        for (Evaluation.Mistake mistake : evaluation.worstMistakes(MISTAKES)) {
            String name = tested.name(mistake.sample()).orElse("sample " + mistake.sample());
            html.append(
                    "\n<figure>%s<figcaption><b>%s</b> taken for <b>%s</b><br><small>%s</small></figcaption></figure>"
                            .formatted(
                                    thumbnail(mistake.sample(), name),
                                    escape(mistake.truth()),
                                    escape(mistake.predicted()),
                                    escape(name)));
        }
        return html.isEmpty() ? "<p>None.</p>" : html.toString();
    }

    /** Stretched to its own range. Nothing for a sample that is not a grey or colour image. */
    private String thumbnail(int sample, String name) throws IOException {
        Shape shape = model.inputShape();
        if (shape.rank() != 3 || model.input().isSeries() || (shape.extent(2) != 1 && shape.extent(2) != 3)) {
            return "";
        }
        double zoom = (double) THUMBNAIL / Math.max(shape.extent(0), shape.extent(1));
        Samples small = new Resampling(
                        shape, (int) Math.ceil(zoom * shape.extent(0)), (int) Math.ceil(zoom * shape.extent(1)), 1)
                .of(tested);
        double[] values = small.read(new int[] {sample}).toDoubleArray();
        DoubleSummaryStatistics range = Arrays.stream(values).summaryStatistics();
        Arrays.setAll(values, at -> 255 * (values[at] - range.getMin()) / (range.getMax() - range.getMin()));
        return embedded(
                PictureWriter.toImage(
                        new Picture(Tensor.of(values, small.shape().extents()), Optional.empty(), Byte.SIZE),
                        Optional.empty()),
                name);
    }

    private String filters() throws IOException {
        StringBuilder html = new StringBuilder();
        for (Map.Entry<String, Tensor> bank : Mosaic.banks(model).entrySet()) {
            html.append("\n<h3>")
                    .append(escape(bank.getKey()))
                    .append("</h3>")
                    .append(embedded(Mosaic.draw(List.of(bank.getValue())), bank.getKey()));
        }
        return html.isEmpty() ? "<p>The model has none.</p>" : html.toString();
    }

    private static String embedded(BufferedImage image, String description) throws IOException {
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        Png.write(image, png);
        return "<img alt=\"" + escape(description) + "\" src=\"data:image/png;base64,"
                + Base64.getEncoder().encodeToString(png.toByteArray()) + "\">";
    }
}
