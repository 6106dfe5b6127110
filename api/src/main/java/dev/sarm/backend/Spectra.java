package dev.sarm.backend;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.ops.FilterBank;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;

/** Takes a {@link FilterBank}'s filters, and maps of its canvas's size, to the DFT domain and back. */
record Spectra(Workspace workspace, FilterBank bank, int height, int width) {
    Spectra(Workspace workspace, FilterBank bank) {
        this(workspace, bank, bank.canvas().extent(0), bank.canvas().extent(1));
    }

    int pixels() {
        return height * width;
    }

    /** The values in one spectrum. */
    int length() {
        return Shape.of(height, width / 2 + 1, 2).size();
    }

    /** Refuses so many resident spectra if they exceed the memory budget. */
    void requireRoom(long spectra) {
        long values = spectra * length();
        require(
                values <= Shape.MAX_SIZE && values * workspace.dtype().bytes() <= workspace.memoryBudget(),
                "filters of %s on images of (%s, %s) need %s MB of spectra, more than the memory budget; raise -Xmx, or use patch ARMs",
                bank.filters().shape(),
                bank.height(),
                bank.width(),
                (values * workspace.dtype().bytes()) >> 20);
    }

    /** Writes the spectra of some filters' channels, from a number on. The numbers run by filter or else by channel. */
    void ofFilters(boolean byFilter, int first, Matrix out) {
        int side = bank.side();
        try (Workspace scope = workspace.scope()) {
            double[] taps = new double[out.rows() * side * side];
            Arrays.setAll(taps, i -> {
                int number = first + i / (side * side);
                int filter = byFilter ? number / bank.channels() : number % bank.count();
                int channel = byFilter ? number % bank.channels() : number / bank.count();
                return bank.filters().get(filter, i / side % side, i % side, channel);
            });
            Matrix planes = scope.upload(Tensor.of(taps, out.rows() * side, side));
            BlockPool maps = new BlockPool(scope, pixels());
            scope.parallel(
                    out.rows(),
                    row -> maps.use(
                            1,
                            map -> { // Only the corner is ever written, so the rest stays zero.
                                scope.copy(
                                        planes.rows(row * side, side),
                                        map[0].reshape(height, width)
                                                .rows(0, side)
                                                .columns(0, side));
                                scope.fft(height, width, map[0], out.row(row));
                            }));
        }
    }

    /** One row of interleaved channels to a spectrum for each channel. The planes are scratch. */
    void forward(Matrix maps, Matrix planes, Matrix spectra) {
        if (planes.rows() > 1) {
            workspace.transpose(maps.reshape(pixels(), planes.rows()), planes);
        }
        workspace.fft(height, width, planes.rows() > 1 ? planes : maps, spectra);
    }

    void inverse(Matrix spectra, Matrix planes, Matrix maps) {
        workspace.inverseFft(height, width, spectra, planes.rows() > 1 ? planes : maps);
        if (planes.rows() > 1) {
            workspace.transpose(planes, maps.reshape(pixels(), planes.rows()));
        }
    }
}
