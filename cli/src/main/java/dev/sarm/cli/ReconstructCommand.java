package dev.sarm.cli;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.DataFiles;
import dev.sarm.io.DictionaryFile;
import dev.sarm.io.PatchFiles;
import dev.sarm.io.Picture;
import dev.sarm.io.SampleType;
import dev.sarm.io.array.NpyWriter;
import dev.sarm.io.picture.PictureFormat;
import dev.sarm.io.picture.PictureStack;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Concatenation;
import dev.sarm.learn.data.ImagePatches;
import dev.sarm.learn.data.Recording;
import dev.sarm.learn.data.Samples;
import dev.sarm.ops.Boundary;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "reconstruct",
        description = "Turn codes back into signals or pictures, and measure their errors.",
        footer = {
            "%nExamples:",
            "  sarm reconstruct dict.npy codes.npz signals.npy --errors errors.npy",
            "  sarm reconstruct dict.npy codes.npz photo.png --patch 8 --stride 4 -o rebuilt.png"
        })
final class ReconstructCommand extends ComputingCommand {
    @Parameters(index = "0", paramLabel = "DICT", description = Inputs.DICTIONARY_HELP)
    Path dictionaryFile;

    @Parameters(index = "1", paramLabel = "CODES", description = "What encode wrote.")
    Path codesFile;

    @Parameters(index = "2..*", paramLabel = "DATA", description = "What was coded, to compare with. Patches need it.")
    List<Path> data = new ArrayList<>();

    @Mixin
    SignalOptions cutting = new SignalOptions();

    @Mixin
    AxisOptions axis = new AxisOptions();

    @Mixin
    DataOptions reading = new DataOptions();

    @Option(
            names = "--boundary",
            paramLabel = "KIND",
            description = "As for encode: padded (default) or circular (convolutional codes).")
    Boundary boundary = Boundary.PADDED;

    @Option(
            names = "--errors",
            paramLabel = "FILE.npy",
            description = "Write the norm of each sample's residual, or with --axes 1 each step's.")
    @Nullable
    Path errorsFile;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "The signals as .npy, or with --patch the picture.")
    @Nullable
    Path output;

    @Override
    void run(Options options) throws IOException {
        require(
                !data.isEmpty() || (errorsFile == null && cutting.side == null),
                "--errors and --patch need the DATA that was coded");
        require(!data.isEmpty() || output != null, "give -o, or the DATA to compare with");
        require(
                output == null || cutting.side != null || !PictureFormat.isPictureName(output.toString()),
                "signals are written as .npy; for a picture, give the DATA, --patch and --stride that encode had");
        for (Path file : Stream.of(output, errorsFile).filter(Objects::nonNull).toList()) {
            Inputs.requireOutput(file, dictionaryFile, codesFile);
            Inputs.requireApart(file, reading.reader(), data);
        }
        if (errorsFile != null) {
            Inputs.requireOutput(errorsFile, output);
        }
        if (axis.alongTime()) {
            rebuildRecordings();
            return;
        }
        DictionaryFile file = DictionaryFile.read(dictionaryFile);
        Samples codes = DataFiles.readSamples(codesFile);
        boolean convolutional = axis.axes == 3 || areMaps(codes.shape(), file.dictionary());
        if (convolutional) {
            refuse("convolutional codes", "--patch");
            require(file.offset().isEmpty(), "%s: filters cannot have an offset", dictionaryFile);
        } else {
            refuse("codes that are not convolutional", "--boundary");
        }
        Optional<PatchFiles> patches = cutting.patches(data);
        Optional<Samples> signals = patches.map(PatchFiles::samples);
        if (signals.isEmpty() && !data.isEmpty()) {
            signals = Optional.of(
                    convolutional
                            ? cutting.readWhole(data, reading.reader(), axis.axes, Optional.of(file.dictionary()))
                            : cutting.read(data, one -> Inputs.signals(reading.reader(), one)));
        }
        Reconstruction reconstruction = new Reconstruction(
                convolutional
                        ? MapReconstruction.of(file.dictionary(), codes, signals, axis.axes, boundary, options)
                        : Reconstruction.ofAtoms(file, codes, signals, options),
                signals,
                stopwatch);
        int count = reconstruction.count();
        report("samples", count, "samples   " + count);

        if (patches.isPresent()) {
            putBack(patches.get(), reconstruction);
        } else if (output != null) {
            NpyWriter.write(output, dtype, count, reconstruction.shape(), rows -> reconstruction.next(count, rows));
        } else {
            reconstruction.next(count, _ -> {});
        }
        if (signals.isPresent()) {
            reportError(reconstruction.rmse());
        }
        if (errorsFile != null) {
            DataFiles.writeNpy(reconstruction.errors().as(dtype), errorsFile);
        }
        Optional.ofNullable(output).ifPresent(this::reportOutput);
    }

    /** Whether a code has a value for each filter at each of many pixels. */
    private boolean areMaps(Shape code, Dictionary filters) {
        return cutting.side == null
                && filters.atoms().shape().rank() > 2
                && (code.rank() > 1 || (code.size() > filters.size() && code.size() % filters.size() == 0));
    }

    private void reportError(double rmse) {
        report("rmse", rmse, String.format(Locale.ROOT, "rmse      %.6g for each value of a sample", rmse));
    }

    private void rebuildRecordings() throws IOException {
        refuse("--axes 1", "--patch", "--stride");
        Integer width = axis.highpass;
        require(width == null || !data.isEmpty(), "--highpass needs the DATA that was coded, for its low frequencies");
        RecordingReconstruction fits = new RecordingReconstruction(
                Inputs.dictionary(dictionaryFile), DataFiles.readSamples(codesFile), boundary);
        report("samples", fits.count(), "samples   " + fits.count());
        IntFunction<Recording> rebuilt = fits::get;
        if (!data.isEmpty()) {
            AxisOptions.Recordings stored = axis.read(reading.reader(), data);
            Samples originals = stored.samples();
            Samples coded = axis.filtered(stored);
            fits.requireFits(originals);
            IntFunction<Recording> residuals = index -> coded.recording(index).plus(-1, fits.get(index));
            reportError(stopwatch.time(() -> fits.rootMeanSquare(residuals)));
            if (errorsFile != null) {
                fits.write(
                        errorsFile, dtype, Shape.of(), index -> RecordingReconstruction.norms(residuals.apply(index)));
            }
            if (width != null) {
                rebuilt = index ->
                        fits.get(index).plus(1, originals.recording(index).lowPass(width));
            }
        }
        if (output != null) {
            fits.write(output, dtype, fits.step(), rebuilt);
            reportOutput(output);
        }
    }

    private void putBack(PatchFiles patches, Reconstruction reconstruction) throws IOException {
        Consumer<Consumer<Tensor>> images = out -> {
            for (ImagePatches part : patches.parts()) {
                for (int image = 0; image < part.images().count(); image++) {
                    out.accept(part.assemble(batches -> reconstruction.next(part.perImage(), batches)));
                }
            }
        };
        if (!patches.pictures().isEmpty()) {
            putBackPictures(patches.pictures(), images);
        } else if (output != null) {
            Samples all = Concatenation.of(
                    patches.parts().stream().map(ImagePatches::images).toList());
            NpyWriter.write(output, dtype, all.count(), all.shape(), images);
        } else {
            images.accept(_ -> {});
        }
    }

    private void putBackPictures(List<Picture> originals, Consumer<Consumer<Tensor>> images) throws IOException {
        if (output != null) {
            PictureStack.of(originals).requireWritableAs(output);
        }
        List<Picture> rebuilt = new ArrayList<>();
        images.accept(pixels -> rebuilt.add(originals.get(rebuilt.size()).with(pixels)));
        if (output != null) {
            Picture.writePages(rebuilt, output);
        }
        double squares = IntStream.range(0, rebuilt.size())
                .mapToDouble(page -> squaredError(originals.get(page), rebuilt.get(page)))
                .sum();
        if (squares > 0) {
            double psnr = 10
                    * Math.log10(originals.stream()
                                    .mapToLong(page -> page.pixels().shape().size())
                                    .sum()
                            / squares);
            report("psnr", psnr, String.format(Locale.ROOT, "psnr      %.2f dB", psnr));
        } else {
            report("psnr", "Infinity", "psnr      infinite: no pixel differs");
        }
    }

    /** In units of white, and of the pixels as a picture file holds them. */
    private static double squaredError(Picture original, Picture rebuilt) {
        SampleType type = original.type();
        double[] wanted = original.pixels().toDoubleArray();
        double[] found = rebuilt.pixels().toDoubleArray();
        return IntStream.range(0, wanted.length)
                .mapToDouble(at -> Math.pow(
                        ((type.kind() == 'f' ? found[at] : type.rounded(found[at])) - wanted[at]) / type.white(), 2))
                .sum();
    }
}
