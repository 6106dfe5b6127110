package dev.sarm.backend;

import dev.sarm.ops.Binary;
import dev.sarm.ops.Extents;
import dev.sarm.ops.Product;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;

/**
 * Real DFTs along three axes, from those of the slices S_t. One product gives A_k = Σ cos(2π k t / depth) S_t and
 * B_k = −Σ sin(2π k t / depth) S_t, and the frequencies ±k are A_k ± i B_k. A spectrum holds the positive frequencies, then
 * the negative ones, and then those that are their own opposites.
 */
final class VolumeFourier {
    private final Workspace workspace;
    private final Extents volume;

    /** The values in the spectrum of one slice. */
    private final int length;

    /** The frequencies along the depth that have an opposite. */
    private final int pairs;

    private final Matrix waves;
    private final Matrix imaginaryUnits;
    private final BlockPool scratch;

    VolumeFourier(Workspace workspace, Extents volume) {
        this.workspace = workspace;
        this.volume = volume;
        length = Shape.of(volume.height(), volume.width() / 2 + 1, 2).size();
        pairs = (volume.depth() - 1) / 2;
        waves = workspace.upload(Tensor.table(volume.depth(), volume.depth(), this::wave));
        imaginaryUnits = workspace.upload(Tensor.table(1, length, (_, at) -> at % 2));
        scratch = new BlockPool(workspace, length);
    }

    private double wave(int row, int slice) {
        int depth = volume.depth();
        long frequency = row < 2 * pairs ? row % pairs + 1 : (row - 2 * pairs) * depth / 2;
        double angle = 2 * Math.PI * (frequency * slice % depth) / depth;
        return row >= pairs && row < 2 * pairs ? -StrictMath.sin(angle) : StrictMath.cos(angle);
    }

    /** Each row holds the first slices of a volume, whose other slices are zero. */
    void forward(Matrix maps, Matrix spectra) {
        int pixels = volume.height() * volume.width();
        int given = maps.columns() / pixels;
        workspace.parallel(
                maps.rows(),
                row -> scratch.use(volume.depth(), buffers -> {
                    Matrix slices = buffers[0].rows(0, given);
                    Matrix out = spectra.row(row).reshape(volume.depth(), length);
                    workspace.fft(volume.height(), volume.width(), maps.row(row).reshape(given, pixels), slices);
                    workspace.gemm(Product.A_B, 1, waves.columns(0, given), slices, 0, out);
                    if (pairs > 0) {
                        Matrix turned = buffers[0].rows(0, pairs);
                        timesI(out.rows(pairs, pairs), turned);
                        workspace.zip(Binary.SUBTRACT, out.rows(0, pairs), turned, out.rows(pairs, pairs));
                        workspace.addScaled(1, turned, 1, out.rows(0, pairs));
                    }
                }));
    }

    /** Overwrites the spectra. */
    void inverse(Matrix spectra, Matrix maps) {
        int depth = volume.depth();
        workspace.parallel(
                maps.rows(),
                row -> scratch.use(depth, buffers -> {
                    Matrix in = spectra.row(row).reshape(depth, length);
                    if (pairs > 0) { // 2 A and 2 B, as each stands for two frequencies.
                        Matrix difference = buffers[0].rows(0, pairs);
                        workspace.zip(Binary.SUBTRACT, in.rows(pairs, pairs), in.rows(0, pairs), difference);
                        workspace.addScaled(1, in.rows(pairs, pairs), 1, in.rows(0, pairs));
                        timesI(difference, in.rows(pairs, pairs));
                    }
                    workspace.gemm(Product.AT_B, 1.0 / depth, waves, in, 0, buffers[0]);
                    workspace.inverseFft(
                            volume.height(),
                            volume.width(),
                            buffers[0],
                            maps.row(row).reshape(depth, maps.columns() / depth));
                }));
    }

    private void timesI(Matrix in, Matrix out) {
        workspace.fill(0, out);
        workspace.convolutional().addSpectralProduct(false, in, imaginaryUnits, out);
    }
}
