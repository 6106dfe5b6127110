package dev.sarm.jni;

import dev.sarm.spi.ThreadBudget;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.bytedeco.javacpp.Loader;

/** Loads the libraries when the backend is first asked for, so that one which is called available runs everything. */
final class Libraries {
    private static final long BLAS_BUFFER_BYTES = 1 << 27;

    static final Optional<String> FAILURE = load();

    private Libraries() {}

    private static Optional<String> load() {
        // JavaCPP would count all of the process's memory, such as a host's mapped files, against a limit of four
        // heaps.
        System.getProperties().putIfAbsent("org.bytedeco.javacpp.maxPhysicalBytes", "0");
        try (InputStream marker = Libraries.class.getResourceAsStream("kernels-built")) {
            if (marker == null) {
                return Optional.of("it was built without a C++ compiler; install g++ or clang++ and build again");
            }
            String built = new String(marker.readAllBytes(), StandardCharsets.UTF_8);
            String platform = Loader.Detector.getPlatform();
            if (!built.equals(platform)) {
                return Optional.of("it was built for " + built + ", but this is " + platform + "; build it here");
            }
            // FFTW is loaded only at its first use, since most commands have none.
            for (String part : List.of("global/fftw3.class", platform + "/" + System.mapLibraryName("jnifftw3"))) {
                if (Libraries.class.getClassLoader().getResource("org/bytedeco/fftw/" + part) == null) {
                    return Optional.of(
                            "it needs both jars of org.bytedeco:fftw, the plain one and that for " + platform);
                }
            }
            InstructionSet.supported();
            if (!hasRoomForOpenBlas()) {
                return Optional.of("OpenBLAS needs more address space than this process may take; raise ulimit -v");
            }
            BlasLibrary.loadWithOneThread();
            return Optional.empty();
        } catch (IOException | LinkageError | OutOfMemoryError failure) {
            return Optional.of("a library did not load: " + failure);
        }
    }

    /** OpenBLAS ends the process if it cannot map a buffer. It has one for each of its own threads, and for each of ours. */
    private static boolean hasRoomForOpenBlas() {
        long[] buffers = LongStream.generate(() -> CppKernels.allocate(BLAS_BUFFER_BYTES))
                .limit(2L * ThreadBudget.CORES + 1)
                .toArray();
        LongStream.of(buffers).filter(address -> address != 0).forEach(CppKernels::release);
        return LongStream.of(buffers).allMatch(address -> address != 0);
    }
}
