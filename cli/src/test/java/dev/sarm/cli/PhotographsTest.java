package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.io.ModelFile;
import dev.sarm.io.Picture;
import dev.sarm.io.report.Mosaic;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large pictures in both orientations, whose classes differ in their stripes or only in their colour. */
class PhotographsTest {
    @TempDir
    static Path folder;

    @BeforeAll
    static void writePictures() throws IOException {
        Random random = new Random(1);
        for (int index = 0; index < 18; index++) {
            int label = index % 3;
            int height = index / 3 % 3 == 0 ? 120 : 90;
            int width = 210 - height;
            double phase = 7 * random.nextDouble();
            Tensor pixels = Tensor.table(height, width * 3, (y, at) -> {
                int along = label == 0 ? y : at / 3;
                int tint = label == 2 && at % 3 == 2 ? 80 : 0;
                return 80 + 50 * Math.sin(0.5 * along + phase) + 20 * random.nextDouble() + tint;
            });
            new Picture(pixels.reshape(height, width, 3), Optional.empty(), 8)
                    .write(Files.createDirectories(folder.resolve("photos.d/" + label))
                            .resolve(index + ".png"));
        }
    }

    @Test
    void theDefaultTellsTextureAndColourApartAndIsStored() throws IOException {
        assertThat(Run.in(
                                folder,
                                "train photos.d --holdout 0.5 --set vlad.patches=2000 --set patch-arm.patches=2000 -o photo.sarm --json")
                        .json())
                .containsEntry("recipe", "sarm-photo")
                .containsEntry("balanced_accuracy", 1.0);
        assertThat(Run.in(folder, "evaluate photo.sarm photos.d --json").json()).containsEntry("accuracy", 1.0);
        assertThat(Mosaic.banks(ModelFile.load(folder.resolve("photo.sarm"))))
                .containsOnlyKeys("layer1/branch1/layer3/filters");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--tune 1", "--set layer3.zeros=0.5"})
    void changesThatNeedAChainOfLayersGetOneAndPicturesOfItsSize(String change) throws IOException {
        assertThat(Run.in(
                                folder,
                                "train photos.d " + change
                                        + " --set patch-arm.atoms=4 --set patch-arm.patches=500 -o tuned.sarm --json")
                        .json())
                .containsEntry("recipe", "sarm-fast");
        assertThat(ModelFile.load(folder.resolve("tuned.sarm")).inputShape()).isEqualTo(Shape.of(72, 96, 3));
    }
}
