package dev.sarm.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.learn.Classifier;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.Dataset;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import us.hebi.matlab.mat.format.Mat5;
import us.hebi.matlab.mat.types.Array;
import us.hebi.matlab.mat.types.Cell;

/** MATLAB, LIBSVM and CIFAR files, and named arrays. */
class ResearchFormatsTest {
    private static final Tensor.Entries SAMPLES = (row, column) -> 10 * row + column;

    @TempDir
    Path folder;

    private Path matlab(Map<String, Array> variables) throws IOException {
        return Files.write(folder.resolve("data.mat"), TestFiles.matlab(variables, Deflater.BEST_SPEED));
    }

    private static void assertRead(Dataset data, String... classes) {
        assertThat(data.samples().read(new int[] {0, 1, 2}).toDoubleArray()).containsExactly(0, 1, 10, 11, 20, 21);
        assertThat(IntStream.range(0, 3)
                        .mapToObj(sample ->
                                data.labels().classes().get(data.labels().classOf(sample))))
                .containsExactly(classes);
    }

    @Test
    void matlabSamplesLieInRowsOrColumnsAsTheLabelsShow() throws IOException {
        Array inRows = TestFiles.matrix(3, 2, SAMPLES);
        Array inColumns = TestFiles.matrix(2, 3, (row, column) -> SAMPLES.at(column, row));
        Cell names = Mat5.newCell(1, 3)
                .set(0, Mat5.newString("été"))
                .set(1, Mat5.newString("b"))
                .set(2, Mat5.newString("b"));
        assertRead(
                DataFiles.readDataset(
                        matlab(Map.of("fea", inRows, "gnd", TestFiles.matrix(3, 1, (row, column) -> 5 - row)))),
                "5",
                "4",
                "3");
        assertRead(
                DataFiles.readDataset(matlab(Map.of(
                        "A", inColumns, "H", TestFiles.matrix(4, 3, (row, column) -> row == 3 - column ? 1 : 0)))),
                "3",
                "2",
                "1");
        assertRead(
                DataFiles.readDataset(matlab(
                        Map.of("set", Mat5.newStruct().set("values", inColumns).set("names", names)))),
                "été",
                "b",
                "b");

        Path two = matlab(Map.of("train", TestFiles.matrix(5, 2, SAMPLES), "test", inRows, "names", names));
        assertThatThrownBy(() -> DataFiles.readDataset(two))
                .hasMessageContainingAll("2 variables could hold the samples", "FILE:NAME");
        assertRead(DataFiles.readDataset(Path.of(two + ":test")), "été", "b", "b");

        Path bare = matlab(Map.of("X", inColumns));
        assertThatThrownBy(() -> DataFiles.readSamples(bare)).hasMessageContaining("may be the rows or the columns");
        assertThat(DataReader.STANDARD
                        .samplesIn(DataReader.Layout.COLUMNS)
                        .readSamples(bare)
                        .count())
                .isEqualTo(3);
    }

    /** Samples of (0, 1), (10, 11) and (20, 21) in compressed columns, from the format's specification. */
    @Test
    void aSparseMatlabMatrixHasItsZeros() throws IOException {
        byte[] variable = TestFiles.hex(
                "0000000e 00000080 00000006 00000008 00000005 00000005 00000005 00000008 00000002 00000003 00010001 58000000"
                        + " 00000005 00000014 00000001 00000000 00000001 00000000 00000001 00000000"
                        + " 00000005 00000010 00000000 00000001 00000003 00000005"
                        + " 00000005 00000014 00000001 0000000a 0000000b 00000014 00000015 00000000");
        byte[] header = (String.format("%-116s", "MATLAB 5.0 MAT-file") + "\0".repeat(8) + "\1\0MI")
                .getBytes(StandardCharsets.US_ASCII);
        Path file = Files.write(
                folder.resolve("sparse.mat"),
                ByteBuffer.allocate(128 + variable.length)
                        .put(header)
                        .put(variable)
                        .array());
        assertThat(DataReader.STANDARD
                        .samplesIn(DataReader.Layout.COLUMNS)
                        .readSamples(file)
                        .read(new int[] {0, 1, 2})
                        .toDoubleArray())
                .containsExactly(0, 1, 10, 11, 20, 21);
    }

    @Test
    void aMatlabStackOfImagesRunsAlongItsLastAxis() throws IOException {
        us.hebi.matlab.mat.types.Matrix stack = Mat5.newMatrix(new int[] {2, 3, 4});
        stack.setDouble(new int[] {1, 0, 2}, 7);
        Tensor image = DataFiles.readSamples(matlab(Map.of("images", stack))).read(new int[] {2});
        assertThat(image.shape()).isEqualTo(Shape.of(1, 2, 3));
        assertThat(image.toDoubleArray()).containsExactly(0, 0, 0, 7, 0, 0);
    }

    @Test
    void libsvmKeepsTheIndicesOfItsTrainingFile() throws IOException {
        Path file = folder.resolve("data.txt");
        assertRead(
                DataFiles.readDataset(Files.writeString(
                        file, "# made by hand\n+1 2:1\n-1 qid:4 1:10  2:11 # a remark\n\n1.0\t2:21 1:2e1\n")),
                "1",
                "-1",
                "1");
        Classifier model = Recipe.named("linear").fit(DataFiles.readDataset(Files.writeString(file, "a 0:1\nb 2:1\n")));
        assertThat(DataFiles.readSamples(Files.writeString(file, "a 1:5 9:1\n"), model)
                        .read(new int[] {0})
                        .toDoubleArray())
                .containsExactly(0, 5, 0);
        assertThatThrownBy(() -> DataFiles.readSamples(Files.writeString(file, "a 1:5 2000000000:1\n")))
                .hasMessageContaining("limit");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void cifarPlanesBecomeChannels(int labelBytes) throws IOException {
        byte[] records = new byte[2 * (3072 + labelBytes)];
        records[3072 + 2 * labelBytes - 1] = 1;
        records[3072 + 2 * labelBytes + 2 * 1024 + 32 * 5 + 7] = (byte) 200;
        Files.write(folder.resolve("data_batch_1.bin"), records);
        Files.write(folder.resolve("data_batch_2.bin"), records);
        Files.write(folder.resolve("test_batch.bin"), records);
        Files.writeString(
                folder.resolve(labelBytes == 1 ? "batches.meta.txt" : "fine_label_names.txt"), "ship\ncat\n\n");
        Dataset data = DataFiles.readDataset(folder);
        assertThat(data.samples().count()).isEqualTo(4);
        assertThat(data.samples().read(new int[] {3}).get(0, 5, 7, 2)).isEqualTo(200);
        assertThat(data.labels().classes().get(data.labels().classOf(3))).isEqualTo("cat");
        assertThat(DataFiles.readSamples(folder.resolve("test_batch.bin")).count())
                .isEqualTo(2);
    }

    @Test
    void anArrayOfAnArchiveIsPickedByNameWithItsOneHotLabels() throws IOException {
        byte[] x = TestFiles.npy("|u1", false, "(3, 2)", new byte[] {0, 1, 10, 11, 20, 21});
        byte[] y = TestFiles.npy("|b1", false, "(3, 2)", new byte[] {0, 1, 1, 0, 0, 1});
        Path file = Files.write(
                folder.resolve("set.npz"),
                TestFiles.zip(Map.of("x_train.npy", y, "y_train.npy", x, "x_test.npy", x, "y_test.npy", y)));
        assertRead(DataFiles.readDataset(Path.of(file + ":x_test")), "1", "0", "1");
    }
}
