package dev.sarm.cuda;

import dev.sarm.spi.Operation;
import dev.sarm.spi.View;
import dev.sarm.tensor.Shape;

/** DFTs of any views, by way of the aligned copies that cuFFT needs, and ADMM's solve at each frequency. */
record CudaSpectra(CudaDevice device) {
    void forward(int height, int width, View maps, View spectra) {
        try (Scratch scratch = new Scratch(device)) {
            View found = scratch.matrix(spectra.rows(), spectra.columns());
            device.card.fft.forward(device.dtype, height, width, scratch.copyOf(maps), found, scratch);
            device.addScaled(1, found, 0, spectra);
        }
    }

    void inverse(int height, int width, View spectra, View maps) {
        try (Scratch scratch = new Scratch(device)) {
            View found = scratch.matrix(maps.rows(), maps.columns());
            device.card.fft.inverse(device.dtype, height, width, scratch.copyOf(spectra), found, scratch);
            device.addScaled(1.0 / maps.columns(), found, 0, maps);
        }
    }

    void advanceSolve(Operation.AdvanceSolve solve) {
        Shape canvas = solve.canvas();
        View inverse = solve.inverse();
        View multipliers = solve.multipliers();
        View drive = solve.drive();
        int height = canvas.extent(0);
        int width = canvas.extent(1);
        int channels = canvas.extent(2);
        try (Scratch scratch = new Scratch(device)) {
            View planes = scratch.matrix(drive.rows() * channels, height * width);
            View given = scratch.matrix(planes.rows(), inverse.columns());
            View solved = scratch.matrix(planes.rows(), inverse.columns());
            device.kernels.run("beginSolve", Grid.writing(planes), multipliers, solve.residuals(), channels, planes);
            device.card.fft.forward(device.dtype, height, width, planes, given, scratch);
            device.kernels.run(
                    "solveFrequencies",
                    Grid.visiting(solved.rows(), solved.columns() / 2),
                    inverse,
                    channels,
                    given,
                    solved);
            device.card.fft.inverse(device.dtype, height, width, solved, planes, scratch);
            device.kernels.run("endSolve", Grid.visiting(drive), planes, channels, solve.rho(), multipliers, drive);
        }
    }
}
