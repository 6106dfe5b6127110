package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The libraries as named modules, which the other tests run on the class path. */
class ModulePathTest {
    private static final Pattern LIBRARY = Pattern.compile(
            ".*([/\\\\](api|java-impl|learn|io)[/\\\\]target[/\\\\]|ejml|JTransforms|JLargeArrays|commons-math3|jackson|fastcsv|fastdoubleparser|twelvemonkeys|mfl-core|tribuo|protobuf).*");

    @Test
    void aProgramSeesTheApiAloneAndFindsABackend(@TempDir Path folder) throws IOException, InterruptedException {
        UserFiles.writePhotos(folder.resolve("photos"), 60);
        Files.writeString(folder.resolve("Program.java"), """
                import dev.sarm.io.*;
                import dev.sarm.learn.*;
                import java.nio.file.Path;

                class Program {
                    public static void main(String[] arguments) throws Exception {
                        var data = DataFiles.readDataset(Path.of("photos"));
                        ModelFile.save(Recipe.named("linear").fit(data), Path.of("model.sarm"));
                        System.out.println("correct " + ModelFile.load(Path.of("model.sarm")).evaluate(data).correct());
                        System.out.println("internals " + Recipe.class.getModule().isExported("dev.sarm.learn.support"));
                    }
                }
                """);
        String modules = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(LIBRARY.asMatchPredicate())
                .collect(Collectors.joining(File.pathSeparator));
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--module-path=" + modules,
                        "--add-modules=dev.sarm.io,jdk.incubator.vector",
                        "Program.java")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        assertThat(new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                .contains("correct 60", "internals false");
        assertThat(process.waitFor()).isZero();
    }
}
