package dev.sarm.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarm.learn.Classifier;
import dev.sarm.learn.Recipe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Categories, gaps and row numbers, and how a model finds its columns again. */
class TableCodingTest {
    private static final String BIRDS = "island,mass,label\nnorth,NA,a\neast,2,b\nNorth,4,a\n,9,b\n";

    @TempDir
    Path folder;

    private Path file(String text) throws IOException {
        return Files.writeString(folder.resolve("table.csv"), text);
    }

    private Classifier saved(DataReader reader, String text) throws IOException {
        ModelFile.save(Recipe.named("linear").fit(reader.readDataset(file(text))), folder.resolve("model"));
        return ModelFile.load(folder.resolve("model"));
    }

    @Test
    void categoriesAndGapsBecomeFeatures() throws IOException {
        Read read = Read.of(DataReader.STANDARD, file(BIRDS));
        assertThat(read.data().samples().form().columns())
                .containsExactly("island is missing", "island=east", "island=north", "mass", "mass is missing");
        assertThat(Read.values(read.data().samples()))
                .containsExactly(0, 0, 1, 5, 1, 0, 1, 0, 2, 0, 0, 0, 1, 4, 0, 1, 0, 0, 9, 0);
        assertThat(read.notes())
                .contains("coded: island (3) as categories", "filled: mass (1 missing) with the training mean");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "mass;island/?;EAST | 0 1 0 5 1",
                "island,mass/south,7 | 0 0 0 7 0",
                "east,NA | 0 1 0 5 1",
                "east, | 0 1 0 5 1",
                "north,7,b | 0 0 1 7 0",
                "island,mass,label/?,7, | 1 0 0 7 0"
            })
    void aSavedModelCodesNewRowsAlike(String text, String expected) throws IOException {
        Classifier model = saved(DataReader.STANDARD, BIRDS);
        assertThat(Read.values(DataFiles.readSamples(file(text.replace('/', '\n')), model)))
                .containsExactly(Arrays.stream(expected.split(" "))
                        .mapToDouble(Double::parseDouble)
                        .toArray());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "size,doors,label\n",
                "Cars\n\nsize,doors,label\n",
                "@relation c\n% it's a remark\n@attribute 'size' {'a b',c}\n@attribute doors real\n@attribute label {x,y}\n@data\n"
            })
    void aTableMayBeAllTextAndMayMixCodesWithWords(String header) throws IOException {
        Read read = Read.of(
                DataReader.STANDARD.labels("3"),
                file(header
                        + Read.lines(
                                12,
                                row -> (row % 2 == 0 ? "very small" : "big") + ","
                                        + List.of("2", "4", "more").get(row % 3) + "," + (row < 6 ? "x" : "y"))));
        assertThat(read.labels()).hasSize(12);
        assertThat(read.row(0)).containsExactly(0, 1, 1, 0, 0);
        assertThat(read.row(5)).containsExactly(1, 0, 0, 0, 1);
    }

    static Stream<IntFunction<Object>> rowNumbers() {
        return Stream.of(
                row -> row,
                row -> 1001 + row,
                row -> row * 7 % 40,
                row -> 40 - row,
                row -> row + row / 2,
                row -> String.format(Locale.ROOT, "%.3e", row + 1.0),
                row -> "P-" + row);
    }

    @ParameterizedTest
    @MethodSource("rowNumbers")
    void aColumnThatCountsTheRowsIsNoFeatureWhereverItStands(IntFunction<Object> number) throws IOException {
        Read read = Read.of(
                DataReader.STANDARD,
                file("a,n,b,label\n"
                        + Read.lines(40, row -> "0.5," + number.apply(row) + "," + row * row + "," + row / 20)));
        assertThat(read.row(3)).containsExactly(0.5, 9);
        assertThat(read.notes()).anyMatch(note -> note.startsWith("left out: n ("));
    }

    @Test
    void aTableWithNoHeaderIsMatchedWithOrWithoutItsOtherColumns() throws IOException {
        Classifier model = saved(
                DataReader.STANDARD, Read.lines(40, row -> row + "," + row % 7 + ".5," + row % 5 + ".25," + row % 2));
        for (String text : List.of("41,1.5,2.25,0", "41,1.5,2.25", "1.5,2.25")) {
            assertThat(Read.values(DataFiles.readSamples(file(text), model)))
                    .as(text)
                    .containsExactly(1.5, 2.25);
        }
        assertThatThrownBy(() -> DataFiles.readSamples(file("4,1,2"), model))
                .hasMessageContaining("columns 1, 2, or columns 2, 3");
        assertThat(Read.values(DataReader.STANDARD
                        .like(model.input())
                        .ignoring(List.of("1"))
                        .readSamples(file("4,1,2"))))
                .containsExactly(1, 2);
    }

    @Test
    void otherNamesAreRefusedUnlessPositionsAreAskedFor() throws IOException {
        Classifier model = saved(DataReader.STANDARD, "height,weight,label\n1.5,2,a\n2.5,1,b\n");
        Path other = file("kg,cm,label\n3,4,a\n");
        assertThatThrownBy(() -> DataFiles.readSamples(other, model))
                .hasMessageContainingAll("height, weight", "--by-position");
        assertThat(Read.values(
                        DataReader.STANDARD.like(model.input()).byPosition().readSamples(other)))
                .containsExactly(3, 4);
    }

    @Test
    void aModelFindsTheColumnOfLabelsThatItWasTrainedOn() throws IOException {
        Classifier model =
                saved(DataReader.STANDARD.labels("3").ignoring(List.of("class")), "a,class,kind\n1.5,x,p\n2.5,y,q\n");
        assertThat(Read.of(DataReader.STANDARD.like(model.input()), file("kind,a,class\nq,1,x\n"))
                        .labels())
                .containsExactly("q");
    }

    @Test
    void aLastRowOfTotalsIsNoSample() throws IOException {
        Read read = Read.of(
                DataReader.STANDARD,
                file("label,a,b\n" + Read.lines(6, row -> row % 2 + "," + row + ".5,2") + "Summe,18,12\n"));
        assertThat(read.labels()).containsExactly("0", "1", "0", "1", "0", "1");
        assertThat(read.notes()).contains("left out: line 8, which holds the totals of the others");
    }

    @Test
    void numbersWithUnitsAreNotTakenForNames() {
        assertThatThrownBy(() -> DataFiles.readDataset(
                        file("a,b,label\n" + Read.lines(30, row -> row + ".5 mm,1.5," + row % 2))))
                .hasMessageContainingAll("'0.5 mm' in line 2", "units");
    }

    @Test
    void moneyAndSharesAreNumbers() throws IOException {
        assertThat(Read.values(DataFiles.readSamples(file("price\tshare\n$1,200.50\t12.5%\n-$3\t50 %\n"))))
                .containsExactly(1200.5, 0.125, -3, 0.5);
    }

    @Test
    void timesOfDayAreNotTakenForLibsvm() throws IOException {
        assertThat(Read.of(
                                DataReader.STANDARD,
                                file("when,a,label\n"
                                        + Read.lines(
                                                20,
                                                row -> "2024-01-01 12:" + (10 + row) + "," + row + ".5," + row % 2)))
                        .row(2))
                .containsExactly(2.5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a,b,label\n", "\n\n", "a;b;c\n;;\n", "@relation t\n@attribute a real\n@data\n"})
    void anEmptyTableSaysSo(String text) {
        assertThatThrownBy(() -> DataFiles.readDataset(file(text))).hasMessageContaining("is empty");
    }

    @Test
    void aTablePastTheLimitSaysSo() {
        assertThatThrownBy(() -> DataFiles.readSamples(file("1,".repeat(1 << 20) + "1\n")))
                .hasMessageContaining("limit of 1048576 columns");
    }
}
