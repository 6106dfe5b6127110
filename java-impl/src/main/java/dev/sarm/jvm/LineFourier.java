package dev.sarm.jvm;

import dev.sarm.cpu.Allocator;
import dev.sarm.cpu.Fourier;
import dev.sarm.spi.View;
import dev.sarm.tensor.Buffers;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jtransforms.fft.DoubleFFT_1D;

/** DFTs of single lines by JTransforms, since a line has no columns to run down at once. */
final class LineFourier implements Fourier {
    /** Beyond this, JTransforms starts threads outside the budget. */
    private static final int LONGEST = 8192;

    private final Allocator allocator;
    private final Map<Integer, DoubleFFT_1D> plans = new ConcurrentHashMap<>();

    LineFourier(Allocator allocator) {
        this.allocator = allocator;
    }

    static boolean suits(int height, int width) {
        return height == 1 && width > 2 && width <= LONGEST && Integer.bitCount(width) == 1;
    }

    /** JTransforms keeps the real value of the highest frequency in place of the lowest one's imaginary part. */
    @Override
    public void forward(int height, int width, View maps, View spectra) {
        double[] line = new double[width + 2];
        for (int map = 0; map < maps.rows(); map++) {
            Buffers.copy(row(maps, map), 0, DoubleBuffer.wrap(line), 0, width);
            plan(width).realForward(line);
            line[width] = line[1];
            line[1] = 0;
            Buffers.copy(DoubleBuffer.wrap(line), 0, row(spectra, map), 0, line.length);
        }
    }

    @Override
    public void inverse(int height, int width, View spectra, View maps) {
        double[] line = new double[width + 2];
        for (int map = 0; map < maps.rows(); map++) {
            Buffers.copy(row(spectra, map), 0, DoubleBuffer.wrap(line), 0, line.length);
            line[1] = line[width];
            plan(width).realInverse(line, false);
            for (int x = 0; x < width; x++) {
                line[x] *= 2; // It gives the line times half its length.
            }
            Buffers.copy(DoubleBuffer.wrap(line), 0, row(maps, map), 0, width);
        }
    }

    private DoubleFFT_1D plan(int length) {
        return plans.computeIfAbsent(length, n -> new DoubleFFT_1D(n));
    }

    private Buffer row(View view, int index) {
        return allocator.buffer(view.row(index).start(), view.columns());
    }

    @Override
    public void close() {
        plans.clear();
    }
}
