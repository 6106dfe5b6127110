package dev.sarm.backend;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.ops.Extents;
import dev.sarm.ops.FilterBank;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Optional;

/** Takes a {@link FilterBank}'s filters, and maps of its canvas's size, to the DFT domain and back. */
final class Spectra {
    /** The DFT along the depth keeps a matrix of this side. */
    private static final int MOST_SLICES = 4096;

    private final Workspace workspace;
    private final FilterBank bank;
    private final Extents canvas;
    private final int pixels;
    private final Optional<VolumeFourier> volumes;

    Spectra(Workspace workspace, FilterBank bank) {
        this.workspace = workspace;
        this.bank = bank;
        canvas = bank.canvasExtents();
        pixels = canvas.size();
        require(
                canvas.depth() <= MOST_SLICES,
                "a volume with its margins may have at most %s slices, not %s; cut it, or make its longest axis the width",
                MOST_SLICES,
                canvas.depth());
        volumes = canvas.depth() > 1 ? Optional.of(new VolumeFourier(workspace, canvas)) : Optional.empty();
    }

    int pixels() {
        return pixels;
    }

    /** The shape of so many maps, interleaved. */
    Shape shape(int maps) {
        return canvas.shape(bank.axes(), maps);
    }

    /** The values in one spectrum. */
    int length() {
        return Shape.of(canvas.depth(), canvas.height(), canvas.width() / 2 + 1, 2)
                .size();
    }

    /** Refuses so many resident spectra if they exceed the memory budget. */
    void requireRoom(long spectra) {
        long values = spectra * length();
        require(
                values <= Shape.MAX_SIZE && values * workspace.dtype().bytes() <= workspace.memoryBudget(),
                "filters of %s on samples of %s need %s MB of spectra, more than the memory budget; raise -Xmx, or use patch ARMs",
                bank.filters().shape(),
                bank.image().shape(bank.axes()),
                (values * workspace.dtype().bytes()) >> 20);
    }

    /** Writes the spectra of some filters' channels, from a number on. The numbers run by filter or else by channel. */
    void ofFilters(boolean byFilter, int first, Matrix out) {
        Extents window = bank.window();
        int size = window.size();
        Tensor filters = bank.filters().reshape(bank.count(), size, bank.channels());
        try (Workspace scope = workspace.scope()) {
            Matrix taps = scope.upload(Tensor.table(out.rows(), size, (row, tap) -> {
                int number = first + row;
                int filter = byFilter ? number / bank.channels() : number % bank.count();
                int channel = byFilter ? number % bank.channels() : number / bank.count();
                return filters.get(filter, tap, channel);
            }));
            Extents slices = new Extents(window.depth(), canvas.height(), canvas.width());
            Region corner = Region.atOrigin(slices, window, 1);
            BlockPool maps = new BlockPool(scope, slices.size());
            scope.parallel(
                    out.rows(),
                    row -> maps.use(
                            1,
                            map -> { // Only the corner is ever written, so the rest stays zero.
                                corner.put(scope, taps.row(row), map[0]);
                                fft(map[0], out.row(row));
                            }));
        }
    }

    private void fft(Matrix maps, Matrix spectra) {
        volumes.ifPresentOrElse(
                fourier -> fourier.forward(maps, spectra),
                () -> workspace.fft(canvas.height(), canvas.width(), maps, spectra));
    }

    /** One row of interleaved channels to a spectrum for each channel. The planes are scratch. */
    void forward(Matrix maps, Matrix planes, Matrix spectra) {
        if (planes.rows() > 1) {
            workspace.transpose(maps.reshape(pixels(), planes.rows()), planes);
        }
        fft(planes.rows() > 1 ? planes : maps, spectra);
    }

    /** May overwrite the spectra. */
    void inverse(Matrix spectra, Matrix planes, Matrix maps) {
        Matrix out = planes.rows() > 1 ? planes : maps;
        volumes.ifPresentOrElse(
                fourier -> fourier.inverse(spectra, out),
                () -> workspace.inverseFft(canvas.height(), canvas.width(), spectra, out));
        if (planes.rows() > 1) {
            workspace.transpose(planes, maps.reshape(pixels(), planes.rows()));
        }
    }
}
