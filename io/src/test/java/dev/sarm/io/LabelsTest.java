package dev.sarm.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.learn.Recipe;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import us.hebi.matlab.mat.types.Array;

/** Labels come from the one plausible place, which is reported, or the candidates are named. */
class LabelsTest {
    private static final List<String> PETS = IntStream.range(0, 12)
            .mapToObj(row -> row % 3 == 0 ? "dog" : "tabby cat")
            .toList();

    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    /** Each letter is a column: f has fractions, t text, c codes, s counts, a ages, n names and r row numbers. */
    private Path table(String header, String kinds) throws IOException {
        return file(
                "t.csv",
                (header == null ? "" : header + "\n")
                        + Read.lines(
                                60,
                                row -> kinds.chars()
                                        .mapToObj(kind -> switch (kind) {
                                            case 'f' -> row % 17 + ".5";
                                            case 't' -> row % 2 == 0 ? "target" : "other";
                                            case 'c' -> Integer.toString(row % 3);
                                            case 's' -> Integer.toString(row % 7);
                                            case 'a' -> Integer.toString(18 + row % 25);
                                            case 'n' -> "name" + row;
                                            default -> Integer.toString(row + 1);
                                        })
                                        .collect(Collectors.joining(","))));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "name,a,b,cultivar | nffc | column 4 ('cultivar')",
                "a,kind,b | ftf | column 2 ('kind')",
                "sex,a,Label,size | tfcc | column 3 ('Label')",
                "class,a,sex | cft | column 1 ('class')",
                "a,legs,kind | fst | column 3 ('kind')",
                "job,a,y | tfc | column 3 ('y')",
                " | atcft | column 5",
                " | rffc | column 4",
                " | ft | column 2"
            })
    void theOnlyPlausibleColumnIsTakenAndReported(String header, String kinds, String column) throws IOException {
        Read read = Read.of(DataReader.STANDARD, table(header, kinds));
        assertThat(read.notes()).contains("labels: " + folder.resolve("t.csv") + ": " + column);
        assertThat(read.labels()).hasSize(60);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "sex,a,outcome | tfc | column 1 ('sex'), column 3 ('outcome') could",
                "a,outcome,b,sex | fcft | column 2 ('outcome'), column 4 ('sex') could",
                "survived,a,class,b | cftf | column 1 ('survived'), column 3 ('class') could",
                "category,a,sold | tfc | column 1 ('category'), column 3 ('sold') could",
                " | tfc | column 1, column 3 could",
                "a,b,name | ffn | no column is clearly the labels",
                "a,b,label | ffn | holds identifiers and not classes"
            })
    void otherwiseTheCandidatesAreNamed(String header, String kinds, String message) {
        assertThatThrownBy(() -> DataFiles.readDataset(table(header, kinds))).hasMessageContaining(message);
    }

    @Test
    void measurementsAreNoClasses() {
        assertThatThrownBy(() -> DataFiles.readDataset(file(
                        "t.csv", "a,target\n" + Read.lines(60, row -> row % 7 + "," + row % 30 + ".25"))))
                .hasMessageContaining("holds measurements");
    }

    @Test
    void labelsThatLookAlikeAreOneClassAndNearMissesAreRefused() throws IOException {
        assertThat(Read.of(
                                DataReader.STANDARD,
                                file(
                                        "t.csv",
                                        "a,label\n1.5,red fox\n2.5,red\u00A0fox\n3.5,red fox\u200E\n4.5,\uFEFFred  fox\n5.5,owl\u00AD\n"))
                        .labels())
                .containsExactly("red fox", "red fox", "red fox", "red fox", "owl\u00AD");
        for (String other : List.of("owl.", "ｏｗｌ")) {
            assertThatThrownBy(() -> DataFiles.readDataset(file("t.csv", "a,label\n1.5,owl\n2.5," + other + "\n")))
                    .hasMessageContaining("differ only in");
        }
        assertThat(Labels.of(List.of(">50K.", "<=50k")).positionsIn(List.of("<=50K", ">50K")))
                .containsExactly(1, 0);
    }

    @Test
    void rowsWithNoLabelAreLeftOutAndReported() throws IOException {
        Read read = Read.of(DataReader.STANDARD, file("t.csv", "a,label\n1.5,+\n2.5,\n3.5,-\n4.5,NA\n"));
        assertThat(read.labels()).containsExactly("+", "-");
        assertThat(Read.values(read.data().samples())).containsExactly(1.5, 3.5);
        assertThat(read.notes()).contains("left out: 2 rows with no label, in lines 3, 5");
    }

    static Stream<String> filesOfLabels() {
        return Stream.of(
                Read.lines(12, PETS::get),
                "0\n" + Read.lines(12, PETS::get),
                "kind of pet\n" + Read.lines(12, PETS::get),
                ",label\n" + Read.lines(12, row -> row + "," + PETS.get(row)),
                "\"\";\"x\"\n" + Read.lines(12, row -> (row * 5 % 12 + 40) + ";" + PETS.get(row)),
                Read.lines(12, row -> (row + 1) + " " + PETS.get(row)),
                "dog,tabby cat\n" + Read.lines(12, row -> row % 3 == 0 ? "1,0" : "0,1"));
    }

    @ParameterizedTest
    @MethodSource("filesOfLabels")
    void aFileOfLabelsMayHaveAHeaderOrAnIndex(String text) throws IOException {
        Path samples = file("x.csv", Read.lines(12, row -> row + ".5,2"));
        assertThat(Read.of(DataReader.STANDARD.labels(file("y.txt", text).toString()), samples)
                        .labels())
                .isEqualTo(PETS);
    }

    @Test
    void aHeaderNeverMakesUpForAnEmptyLine() throws IOException {
        Path samples = file("x.csv", Read.lines(12, row -> row + ".5,2"));
        Path labels = file("y.csv", "pet\n" + Read.lines(12, row -> row == 7 ? "" : PETS.get(row)));
        assertThatThrownBy(() -> DataFiles.readDataset(samples, labels))
                .hasMessageContaining("11 labels for 12 samples");
    }

    @Test
    void rowsOfATableFindTheirLabelsByIdentifier() throws IOException {
        Path samples = file("x.csv", "id,a\n" + Read.lines(12, row -> (100 + row) + "," + row + ".5"));
        Path labels = file("y.csv", "id,pet\n" + Read.lines(12, row -> (111 - row) + "," + PETS.get(11 - row)));
        assertThat(Read.of(DataReader.STANDARD.labels(labels.toString()), samples)
                        .labels())
                .isEqualTo(PETS);
    }

    /** Picture i is called i + 1, and has the brightness i. */
    private Path pictures() throws IOException {
        Path pictures = Files.createDirectories(folder.resolve("img"));
        for (int index = 0; index < 12; index++) {
            new Picture(Tensor.of(new float[] {index}, 1, 1, 1), Optional.empty(), 8)
                    .write(pictures.resolve((index + 1) + ".png"));
        }
        return pictures;
    }

    static Stream<String> listsOfPictures() {
        Function<IntFunction<String>, String> shuffled = line -> Read.lines(12, row -> line.apply(row * 5 % 12));
        return Stream.of(
                "filename,label\n" + shuffled.apply(i -> (i + 1) + ".png," + PETS.get(i)),
                "Pets, 2024\n\nbreed;size;file\n"
                        + shuffled.apply(i -> PETS.get(i) + ";" + i + ";C:\\img\\" + (i + 1) + ".PNG"),
                shuffled.apply(i -> "img/" + (i + 1) + ".png " + PETS.get(i)),
                "id,label\n" + shuffled.apply(i -> (i + 1) + "," + PETS.get(i)),
                ",label\n" + Read.lines(12, i -> i + "," + PETS.get(i)));
    }

    @ParameterizedTest
    @MethodSource("listsOfPictures")
    void picturesFindTheirLabelsByName(String text) throws IOException {
        Read read = Read.of(DataReader.STANDARD.labels(file("y.csv", text).toString()), pictures());
        assertThat(IntStream.range(0, 12).mapToObj(sample -> PETS.get((int) Math.round(read.row(sample)[0]))))
                .containsExactlyElementsOf(read.labels());
    }

    @Test
    void picturesShrinkForTrainingWhereverTheirLabelsAre() throws IOException {
        new Picture(Tensor.of(new float[704 * 176], 704, 176, 1), Optional.empty(), 8).write(folder.resolve("a.png"));
        assertThat(DataFiles.readDataset(folder, file("y.txt", "cat\n"))
                        .samples()
                        .shape())
                .isEqualTo(Shape.of(352, 88, 1));
        Samples small = DataReader.STANDARD
                .suiting(Recipe.named("sarm-fast"))
                .labels(folder.resolve("y.txt").toString())
                .readDataset(folder)
                .samples();
        assertThat(small.shape()).isEqualTo(Shape.of(96, 24, 1));
        assertThat(small.select(new int[] {0}).aspectRatio(0)).hasValue(0.25);
    }

    @Test
    void theLabelOfAFileServesAllItsPages() throws IOException {
        Picture page = new Picture(Tensor.of(new float[4], 2, 2, 1), Optional.empty(), 8);
        Picture.writePages(List.of(page, page), folder.resolve("a.tif"));
        Picture.writePages(List.of(page, page), folder.resolve("b.tif"));
        assertThat(Read.of(
                                DataReader.STANDARD.labels(file("y.csv", "b.tif#2,z\nb.tif#1,y\na.tif,x\n")
                                        .toString()),
                                folder)
                        .labels())
                .containsExactly("x", "x", "y", "z");
    }

    @Test
    void whatAListOfPicturesLacksOrRepeatsIsReported() throws IOException {
        Path pictures = pictures();
        Path list = file("y.csv", "file,pet,size\n2.png,a,s\n7.png,b,s\n8.png,a,l\n9.png,b,l\n99.png,a,s\n");
        assertThatThrownBy(() -> DataReader.STANDARD.labels(list.toString()).readDataset(pictures))
                .hasMessageContaining("column 2 ('pet'), column 3 ('size') could each be");
        Read read = Read.of(DataReader.STANDARD.labels(list + ":pet"), pictures);
        assertThat(read.labels()).containsExactly("a", "b", "a", "b");
        assertThat(read.notes())
                .contains(
                        "left out: 1 rows of labels that name no sample",
                        "left out: 8 samples with no label, such as 1.png");
        file("y.csv", "2.png,a\n7.png,b\n2.png,b\n");
        assertThatThrownBy(() -> DataReader.STANDARD.labels(list.toString()).readDataset(pictures))
                .hasMessageContaining("a second label");
        file("y.csv", Read.lines(12, row -> "other" + row + ".jpg," + PETS.get(row)));
        assertThatThrownBy(() -> DataReader.STANDARD.labels(list.toString()).readDataset(pictures))
                .hasMessageContaining("none of them is among the samples");
    }

    @Test
    void theLabelsOfTrainingDataNeverServeOtherData() throws IOException {
        Array samples = TestFiles.matrix(3, 2, (row, column) -> 10 * row + column);
        Array rising = TestFiles.matrix(3, 1, (row, column) -> row);
        Path file = Files.write(
                folder.resolve("d.mat"),
                TestFiles.matlab(
                        Map.of(
                                "Y_train",
                                samples,
                                "Y_test",
                                samples,
                                "Z",
                                samples,
                                "label_train",
                                rising,
                                "label_test",
                                TestFiles.matrix(3, 1, (row, column) -> 2 - row)),
                        0));
        Path training = Path.of(file + ":Y_train");
        Function<Path, DataReader> reader = test ->
                DataReader.STANDARD.labels("label_train").forTestData(training, InputForm.of(Shape.of(2)), test);
        Path test = Path.of(file + ":Y_test");
        assertThat(Read.of(reader.apply(test), test).labels()).containsExactly("2", "1", "0");
        Files.write(file, TestFiles.matlab(Map.of("Y_train", samples, "Y_test", samples, "y", rising), 0));
        assertThatThrownBy(() -> reader.apply(test).readDataset(test)).hasMessageContaining("--test-labels");

        byte[] x = TestFiles.npy("|u1", false, "(2, 2)", new byte[] {0, 1, 2, 3});
        Path archive = Files.write(
                folder.resolve("d.npz"),
                TestFiles.zip(Map.of(
                        "x.npy", x, "other.npy", x, "y.npy", TestFiles.npy("|u1", false, "(2,)", new byte[] {4, 5}))));
        assertThat(Read.of(DataReader.STANDARD, archive).labels()).containsExactly("4", "5");
        assertThatThrownBy(() -> DataFiles.readDataset(Path.of(archive + ":other")))
                .hasMessageContaining("no array is clearly the labels of 'other'");
    }
}
