package dev.sarm.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.tools.ant.Main;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The build of the kernels, with a stand-in for nvcc as the only program on the path. */
@EnabledOnOs(OS.LINUX)
class KernelBuildTest {
    private static String nvcc(String release, boolean hasHostCompiler) {
        return """
            #!/bin/sh
            if [ "$1" = --version ]; then echo 'Cuda compilation tools, release %s'; exit; fi
            %s || { echo 'gcc: No such file or directory'; exit 1; }
            for argument; do
                case $argument in --output-file=*) : > "${argument#*=}" ;; esac
            done
            """.formatted(release, hasHostCompiler);
    }

    @ParameterizedTest
    @CsvSource({"13.0, true, 2", "13.0, false, 0", "12.4, true, 0"})
    void anNvccThatCannotCompileThemLeavesThemOut(
            String release, boolean hasHostCompiler, int built, @TempDir Path folder)
            throws IOException, InterruptedException {
        Path nvcc = Files.writeString(folder.resolve("nvcc"), nvcc(release, hasHostCompiler));
        assertThat(nvcc.toFile().setExecutable(true)).isTrue();
        Path kernels = Files.createDirectories(folder.resolve("dev/sarm/cuda"));
        ProcessBuilder ant = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "-buildfile",
                        "../cpp/build-cuda.xml",
                        "-Dclasses=" + folder,
                        "-Dwarnings=")
                .redirectErrorStream(true);
        ant.environment().put("PATH", folder.toString());
        Process build = ant.start();
        String log = new String(build.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(build.waitFor()).as(log).isZero();
        assertThat(kernels.toFile().list()).hasSize(built);
    }
}
