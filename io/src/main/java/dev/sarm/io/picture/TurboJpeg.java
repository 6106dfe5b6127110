package dev.sarm.io.picture;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.sarm.tensor.Shape;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Optional;

/**
 * The system's libjpeg-turbo, where there is one. It is several times as fast as Java's decoder, and can shrink a picture
 * by leaving out the high frequencies of its blocks.
 */
record TurboJpeg(MethodHandle open, MethodHandle decompress, MethodHandle close) {
    static final Optional<TurboJpeg> INSTALLED = load();

    private static final int RGB = 0;
    private static final int GREY = 6;

    /** TJFLAG_ACCURATEDCT, TJFLAG_STOPONWARNING and TJFLAG_LIMITSCANS. */
    private static final int FLAGS = 4096 | 8192 | 32768;

    /** Without leave for native access, the JVM would warn a program that never asked for it. */
    @SuppressWarnings("restricted")
    private static Optional<TurboJpeg> load() {
        if (!TurboJpeg.class.getModule().isNativeAccessEnabled()) {
            return Optional.empty();
        }
        try {
            SymbolLookup library = SymbolLookup.libraryLookup("libturbojpeg.so.0", Arena.global());
            Linker linker = Linker.nativeLinker();
            return Optional.of(new TurboJpeg(
                    linker.downcallHandle(library.findOrThrow("tjInitDecompress"), FunctionDescriptor.of(ADDRESS)),
                    linker.downcallHandle(
                            library.findOrThrow("tjDecompress2"),
                            FunctionDescriptor.of(
                                    JAVA_INT, ADDRESS, ADDRESS, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_INT, JAVA_INT,
                                    JAVA_INT, JAVA_INT)),
                    linker.downcallHandle(library.findOrThrow("tjDestroy"), FunctionDescriptor.of(JAVA_INT, ADDRESS))));
        } catch (IllegalArgumentException | UnsupportedOperationException _) {
            return Optional.empty();
        }
    }

    /**
     * The stored pixels, or nothing if the decoder finds any fault.
     *
     * @param shape (height, width, 1 or 3), with the file's sides divided by 1, 2, 4 or 8. The decoder never writes beyond it
     */
    Optional<byte[]> decode(byte[] file, Shape shape) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment in = arena.allocateFrom(JAVA_BYTE, file);
            MemorySegment out = arena.allocate(shape.size());
            MemorySegment decoder = (MemorySegment) open.invokeExact();
            if (decoder.equals(MemorySegment.NULL)) {
                return Optional.empty();
            }
            int width = shape.extent(1);
            int pitch = width * shape.extent(2);
            int layout = shape.extent(2) == 1 ? GREY : RGB;
            int status = (int) decompress.invokeExact(
                    decoder, in, in.byteSize(), out, width, pitch, shape.extent(0), layout, FLAGS);
            int _ = (int) close.invokeExact(decoder);
            return status == 0 ? Optional.of(out.toArray(JAVA_BYTE)) : Optional.empty();
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
