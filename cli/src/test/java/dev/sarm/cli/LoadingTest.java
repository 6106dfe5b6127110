package dev.sarm.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarm.backend.Backend;
import dev.sarm.backend.Workspace;
import dev.sarm.conformance.Backends;
import dev.sarm.io.DataFiles;
import dev.sarm.learn.data.Dataset;
import dev.sarm.tensor.Tensor;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The backends in processes that are short of a library or of memory. */
class LoadingTest {
    private static final List<String> JARS =
            List.of(System.getProperty("java.class.path").split(File.pathSeparator));

    @TempDir
    Path folder;

    private String java(List<String> jars, String... arguments) throws IOException, InterruptedException {
        return java(List.of(), jars, arguments);
    }

    /** The output of a process that ends well. */
    private String java(List<String> prefix, List<String> jars, String... arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(prefix);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-modules=jdk.incubator.vector",
                "-cp",
                String.join(File.pathSeparator, jars)));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    @ParameterizedTest
    @CsvSource({
        ".*fftw.*, org.bytedeco:fftw",
        ".*fftw.*-[a-z]+-.*64.jar, org.bytedeco:fftw",
        ".*openblas.*64.jar, openblas"
    })
    void aMissingJarLeavesJavaAsTheDefaultAndIsNamed(String missing, String reason)
            throws IOException, InterruptedException {
        Backends.get("native");
        List<String> jars = JARS.stream().filter(jar -> !jar.matches(missing)).toList();
        assertThat(java(jars, Host.class.getName(), "0")).contains("default java", reason);
    }

    @Test
    void aJarFromAnotherPlatformNamesBoth() throws IOException, InterruptedException {
        Backends.get("native");
        assertThat(java(JARS, "-Dorg.bytedeco.javacpp.platform=solaris-sparc", Host.class.getName(), "0"))
                .contains("default java")
                .containsPattern("built for \\w+-\\w+, but this is solaris-sparc");
    }

    @Test
    void aHostMayHoldFarMoreThanItsHeap() throws IOException, InterruptedException {
        Backends.get("native");
        assertThat(java(JARS, "-Xmx48m", "-XX:MaxDirectMemorySize=1g", Host.class.getName(), "400"))
                .contains("default native");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void tooLittleAddressSpaceLeavesJavaAsTheDefault() throws IOException, InterruptedException {
        Backends.get("native");
        List<String> limited = List.of("bash", "-c", "ulimit -v 900000; MALLOC_ARENA_MAX=1 exec \"$@\"", "bash");
        String flags =
                "-Xmx128m -XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=48m -XX:+UseSerialGC -XX:ActiveProcessorCount=2 ";
        assertThat(java(limited, JARS, (flags + Host.class.getName() + " 0").split(" ")))
                .contains("default java", "ulimit -v");
    }

    @Test
    void twoThousandImagesTrainInASmallHeap() throws IOException, InterruptedException {
        Dataset some =
                DemoCommand.sample("train").select(IntStream.range(0, 2000).toArray());
        DataFiles.writeNpy(some.samples().read(IntStream.range(0, 2000).toArray()), folder.resolve("x.npy"));
        DataFiles.writeNpy(
                Tensor.table(2000, 1, (row, _) -> some.labels().classOf(row)).reshape(2000), folder.resolve("y.npy"));
        String arguments = "train x.npy --labels y.npy --holdout 0.2 --backend java --json -o model.sarm";
        assertThat(java(JARS, ("-Xmx128m " + Sarm.class.getName() + " " + arguments).split(" ")))
                .containsPattern("\"accuracy\":0\\.[89]");
    }

    /** Holds so many megabytes outside the heap, and then uses a backend's DFTs and factorisations. */
    static final class Host {
        private Host() {}

        static void main(String[] arguments) {
            Arena.global().allocate(Long.parseLong(arguments[0]) << 20).fill((byte) 1);
            Backend.installed().forEach(System.out::println);
            try (Workspace workspace = Backend.preferred().open()) {
                workspace.fft(1, 2, workspace.row(1, 2), workspace.zeros(1, 4));
                workspace.cholesky(workspace.row(4));
            }
            System.out.println("default " + Backend.preferred().name());
        }
    }
}
