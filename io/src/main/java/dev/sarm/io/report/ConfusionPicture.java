package dev.sarm.io.report;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.picture.Png;
import dev.sarm.io.support.AtomicFile;
import dev.sarm.io.support.Reading;
import dev.sarm.learn.Evaluation;
import dev.sarm.tensor.SparseMatrix;
import java.awt.Color;
import java.awt.Font;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Draws a confusion matrix: a row for each true class, darker where more of it went, with names and counts if they fit. */
public final class ConfusionPicture {
    static final int MOST_CLASSES = 4096;
    private static final int MOST_NAMED_CLASSES = 120;

    private static final int PADDING = 8;

    private ConfusionPicture() {}

    /** Refuses more classes than a picture has room for. */
    public static void requireFits(int classes) {
        require(
                classes <= MOST_CLASSES,
                "a confusion matrix of %s classes is above the limit of %s for a picture",
                classes,
                MOST_CLASSES);
    }

    /** Writes a PNG atomically. */
    public static void write(Evaluation evaluation, Path file) throws IOException {
        BufferedImage image = draw(evaluation);
        AtomicFile.write(file, out -> Png.write(image, out));
    }

    static BufferedImage draw(Evaluation evaluation) throws IOException {
        int classes = evaluation.classes().size();
        requireFits(classes);
        boolean named = classes <= MOST_NAMED_CLASSES;
        int cell =
                named ? Math.max(26, 8 * Integer.toString(evaluation.samples()).length()) : Math.max(1, 1024 / classes);
        List<String> names =
                evaluation.classes().stream().map(EvaluationText::shown).toList();
        int margin = named
                ? 4 * PADDING
                        + 8 * names.stream().mapToInt(String::length).max().orElseThrow()
                : 0;
        int side = margin + classes * cell;
        BufferedImage image = new BufferedImage(side, side, BufferedImage.TYPE_INT_RGB);
        Graphics2D pen = image.createGraphics();
        pen.setBackground(Color.WHITE);
        pen.clearRect(0, 0, side, side);
        pen.translate(margin, margin);
        if (named) {
            pen.setRenderingHint(RenderingHints.KEY_TEXT_ANTIALIASING, RenderingHints.VALUE_TEXT_ANTIALIAS_ON);
            pen.setFont(new Font(Font.MONOSPACED, Font.PLAIN, 12));
            try {
                drawNames(pen, names, cell, margin);
            } catch (InternalError | LinkageError | RuntimeException noFonts) {
                throw new IOException(
                        "this Java cannot draw text; install fontconfig and a font (" + Reading.causes(noFonts) + ")",
                        noFonts);
            }
        }
        drawCells(pen, evaluation.confusion(), cell, named);
        pen.dispose();
        return image;
    }

    private static void drawNames(Graphics2D pen, List<String> names, int cell, int margin) {
        pen.setColor(Color.BLACK);
        Graphics2D upright = (Graphics2D) pen.create();
        upright.rotate(-Math.PI / 2);
        pen.drawString("predicted", 0, 2 * PADDING - margin);
        upright.drawString("true", -pen.getFontMetrics().stringWidth("true"), 2 * PADDING - margin);
        for (int label = 0; label < names.size(); label++) {
            int middle = label * cell + (cell + PADDING) / 2;
            pen.drawString(names.get(label), -PADDING - pen.getFontMetrics().stringWidth(names.get(label)), middle);
            upright.drawString(names.get(label), PADDING, middle);
        }
        upright.dispose();
    }

    private static void drawCells(Graphics2D pen, SparseMatrix counts, int cell, boolean withCounts) {
        for (int row = 0; row < counts.rows(); row++) {
            int[] columns = counts.indices(row);
            double[] values = counts.values(row);
            double total = Arrays.stream(values).sum();
            for (int at = 0; at < columns.length; at++) {
                // The root keeps rare mistakes visible.
                float depth = (float) Math.sqrt(values[at] / total);
                pen.setColor(new Color(1 - 0.95f * depth, 1 - 0.75f * depth, 1 - 0.5f * depth));
                pen.fillRect(columns[at] * cell, row * cell, cell, cell);
                if (withCounts) {
                    String count = Long.toString((long) values[at]);
                    pen.setColor(depth > 0.6 ? Color.WHITE : Color.BLACK);
                    pen.drawString(
                            count,
                            columns[at] * cell + (cell - pen.getFontMetrics().stringWidth(count)) / 2,
                            row * cell + (cell + PADDING) / 2);
                }
            }
        }
    }
}
