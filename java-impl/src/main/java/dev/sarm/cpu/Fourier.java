package dev.sarm.cpu;

import dev.sarm.spi.View;

/** Real two-dimensional DFTs of each row of a view, laid out as in {@code Workspace.fft}. */
public interface Fourier extends AutoCloseable {
    void forward(int height, int width, View maps, View spectra);

    /** Not yet divided by height · width. */
    void inverse(int height, int width, View spectra, View maps);

    /** Frees the plans. */
    @Override
    void close();
}
