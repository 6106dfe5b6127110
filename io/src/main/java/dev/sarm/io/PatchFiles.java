package dev.sarm.io;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.picture.PictureStack;
import dev.sarm.io.support.Reading;
import dev.sarm.learn.data.Concatenation;
import dev.sarm.learn.data.ImagePatches;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The patches of pictures or of arrays of images, at their own size and in their own units.
 *
 * @param parts one for each picture, or for each array
 * @param pictures one for each part, or none if the files are arrays; they are held on the heap
 */
public record PatchFiles(List<ImagePatches> parts, List<Picture> pictures) {
    public PatchFiles {
        parts = List.copyOf(parts);
        pictures = List.copyOf(pictures);
    }

    /** Each path is a picture, a folder of them, or an array. An array of two axes is one image. */
    public static PatchFiles read(List<Path> paths, int side, int stride) throws IOException {
        List<ImagePatches> parts = new ArrayList<>();
        List<Picture> pictures = new ArrayList<>();
        for (Path path : paths) {
            if (Reading.from(path.toString(), () -> Format.of(DataFiles.fileOf(path))) != Format.PICTURES) {
                Samples images = images(path);
                Reading.from(path.toString(), () -> add(parts, new ImagePatches(images, side, stride)));
                continue;
            }
            for (Path file : Files.isDirectory(path) ? picturesUnder(path) : List.of(path)) {
                for (Picture page : Picture.readPages(file)) {
                    Reading.from(file.toString(), () -> add(parts, ImagePatches.of(page.pixels(), side, stride)));
                    pictures.add(page);
                }
            }
        }
        require(
                pictures.isEmpty() || pictures.size() == parts.size(),
                "give pictures or arrays of images, but not both");
        return new PatchFiles(parts, pictures);
    }

    private static List<Path> picturesUnder(Path folder) throws IOException {
        return PictureStack.filesUnder(folder).stream()
                .filter(file -> !file.toString().endsWith(".npy"))
                .toList();
    }

    private static Samples images(Path array) throws IOException {
        Samples rows = DataFiles.readSamples(array);
        return rows.shape().rank() > 1
                ? rows
                : Samples.of(DataFiles.readTensor(array)
                        .reshape(1, rows.count(), rows.shape().size()));
    }

    private static boolean add(List<ImagePatches> parts, ImagePatches next) {
        Shape wanted = parts.isEmpty() ? next.shape() : parts.get(0).shape();
        require(next.shape().equals(wanted), "its patches are %s, but those before it are %s", next.shape(), wanted);
        return parts.add(next);
    }

    /** All patches, one part after another. */
    public Samples samples() {
        return Concatenation.of(parts);
    }
}
