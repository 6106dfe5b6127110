package dev.sarm.jvm;

import dev.sarm.cpu.Allocator;
import dev.sarm.cpu.Fourier;
import dev.sarm.spi.View;
import dev.sarm.tensor.Buffers;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jtransforms.fft.DoubleFFT_1D;

/**
 * Two-dimensional DFTs of sizes with a large prime factor, from JTransforms' one-dimensional ones, which then use
 * Bluestein's chirp. Its own two-dimensional transforms start threads outside the budget.
 */
final class ChirpFourier implements Fourier {
    private final Allocator allocator;
    private final Map<Integer, DoubleFFT_1D> plans = new ConcurrentHashMap<>();

    ChirpFourier(Allocator allocator) {
        this.allocator = allocator;
    }

    private DoubleFFT_1D plan(int length) {
        return plans.computeIfAbsent(length, n -> new DoubleFFT_1D(n));
    }

    @Override
    public void forward(int height, int width, View maps, View spectra) {
        int kept = 2 * (width / 2 + 1);
        double[] line = new double[2 * width];
        double[] spectrum = new double[spectra.columns()];
        for (int map = 0; map < maps.rows(); map++) {
            for (int y = 0; y < height; y++) {
                Buffers.copy(row(maps, map), y * width, DoubleBuffer.wrap(line), 0, width);
                Arrays.fill(line, width, line.length, 0);
                plan(width).realForwardFull(line);
                System.arraycopy(line, 0, spectrum, y * kept, kept);
            }
            transformColumns(spectrum, height, plan(height)::complexForward);
            Buffers.copy(DoubleBuffer.wrap(spectrum), 0, row(spectra, map), 0, spectrum.length);
        }
    }

    @Override
    public void inverse(int height, int width, View spectra, View maps) {
        int kept = 2 * (width / 2 + 1);
        double[] line = new double[2 * width];
        double[] spectrum = new double[spectra.columns()];
        for (int map = 0; map < maps.rows(); map++) {
            Buffers.copy(row(spectra, map), 0, DoubleBuffer.wrap(spectrum), 0, spectrum.length);
            transformColumns(spectrum, height, column -> plan(height).complexInverse(column, false));
            for (int y = 0; y < height; y++) {
                System.arraycopy(spectrum, y * kept, line, 0, kept);
                for (int x = kept / 2; x < width; x++) { // The spectrum of a real line is conjugate-symmetric.
                    line[2 * x] = line[2 * (width - x)];
                    line[2 * x + 1] = -line[2 * (width - x) + 1];
                }
                plan(width).complexInverse(line, false);
                for (int x = 0; x < width; x++) {
                    line[x] = line[2 * x];
                }
                Buffers.copy(DoubleBuffer.wrap(line), 0, row(maps, map), y * width, width);
            }
        }
    }

    private Buffer row(View view, int index) {
        return allocator.buffer(view.row(index).start(), view.columns());
    }

    private static void transformColumns(double[] spectrum, int height, Consumer<double[]> transform) {
        int stride = spectrum.length / height;
        double[] column = new double[2 * height];
        for (int x = 0; x < stride; x += 2) {
            for (int y = 0; y < height; y++) {
                column[2 * y] = spectrum[y * stride + x];
                column[2 * y + 1] = spectrum[y * stride + x + 1];
            }
            transform.accept(column);
            for (int y = 0; y < height; y++) {
                spectrum[y * stride + x] = column[2 * y];
                spectrum[y * stride + x + 1] = column[2 * y + 1];
            }
        }
    }

    @Override
    public void close() {
        plans.clear();
    }
}
