package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataFiles;
import dev.sarm.io.ModelFile;
import dev.sarm.io.report.Curves;
import dev.sarm.io.report.Mosaic;
import dev.sarm.io.report.TopUsers;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "show",
        description =
                "Draw a dictionary's atoms, or a model's filters, as a PNG mosaic; or list the samples that use each atom most.",
        footer = {"%nExamples:", "  sarm show model.sarm -o filters.png", "  sarm show codes.npz --top 10 -o users.csv"
        })
final class ShowCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "MODEL|DICT|CODES",
            description = "A model file, a dictionary, or with --top what encode wrote.")
    Path input;

    @Option(
            names = "--shape",
            split = "x",
            paramLabel = "HEIGHTxWIDTH[xCHANNELS]",
            hideParamSyntax = true,
            description = "The shape of a flat atom, if it is not a square.")
    int @Nullable [] shape;

    @Option(
            names = "--axes",
            paramLabel = "1|2|3",
            description = "With 1, plot a dictionary's atoms as curves. With 3, draw each atom's slices in a row.")
    int axes = 2;

    @Option(
            names = "--top",
            paramLabel = "N",
            description = "List for each atom the N samples with the largest coefficients, as CSV.")
    @Nullable
    Integer top;

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "FILE",
            description = "The PNG picture, or the CSV, to write.")
    Path output;

    @Override
    public Integer call() throws IOException {
        Inputs.requireOutput(output, input);
        AxisOptions.requireValid(axes);
        if (axes != 2) {
            require(
                    top == null && !ModelFile.hasManifest(DataFiles.fileOf(input)),
                    "--axes %s draws a dictionary",
                    axes);
            Tensor atoms = atoms(Inputs.dictionary(input));
            if (axes == 1) {
                Curves.write(atoms, output);
            } else {
                Mosaic.writeVolumes(atoms, output);
            }
            return 0;
        }
        if (top != null) {
            require(shape == null, "--shape does not go with --top");
            TopUsers.write(DataFiles.readSamples(input), top, output);
            return 0;
        }
        Mosaic.write(
                ModelFile.hasManifest(DataFiles.fileOf(input))
                        ? banks(ModelFile.load(input))
                        : List.of(atoms(Inputs.dictionary(input))),
                output);
        return 0;
    }

    private Tensor atoms(Dictionary dictionary) {
        if (shape == null) {
            return dictionary.atoms();
        }
        require(
                Shape.of(shape).size() == dictionary.dimension(),
                "--shape %s does not hold the %s values of an atom",
                Shape.of(shape),
                dictionary.dimension());
        return dictionary
                .atoms()
                .reshape(Shape.of(shape).times(dictionary.size()).extents());
    }

    private List<Tensor> banks(Classifier model) {
        require(shape == null, "--shape is for dictionaries; a model knows the shapes of its filters");
        Map<String, Tensor> byLayer = Mosaic.banks(model);
        require(!byLayer.isEmpty(), "%s: the model has no layer with filters or atoms", input);
        return List.copyOf(byLayer.values());
    }
}
