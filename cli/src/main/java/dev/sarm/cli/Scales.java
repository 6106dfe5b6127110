package dev.sarm.cli;

import dev.sarm.learn.Classifier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option for multi-scale testing. */
final class Scales {
    @Option(
            names = "--scales",
            split = ",",
            paramLabel = "S",
            description = "Average the scores over each image zoomed by these factors, such as 0.875,1,1.125.")
    double @Nullable [] zooms;

    Classifier applyTo(Classifier model) {
        return zooms == null ? model : model.atScales(zooms);
    }
}
