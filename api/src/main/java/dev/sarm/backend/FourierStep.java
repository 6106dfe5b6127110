package dev.sarm.backend;

import dev.sarm.ops.Binary;
import dev.sarm.ops.FilterBank;
import dev.sarm.ops.Reduction;

/** A {@link CodeStep} made of primitives, with two FFTs for each filter. Its cost does not grow with the filters' size. */
final class FourierStep implements CodeStep {
    private final Workspace workspace;
    private final ConvolutionalOperations operations;
    private final FilterBank bank;
    private final Spectra spectra;

    /** Where the codes lie in maps of the canvas's size. */
    private final Region coded;

    /** A row for each filter, for each channel. */
    private final Matrix filters;

    private final BlockPool scratch;

    FourierStep(Workspace workspace, FilterBank bank) {
        this.workspace = workspace;
        this.bank = bank;
        operations = workspace.convolutional();
        spectra = new Spectra(workspace, bank);
        coded = Region.atOrigin(bank.canvasExtents(), bank.image(), bank.count());
        spectra.requireRoom((long) bank.count() * bank.channels());
        filters = workspace.zeros(bank.channels() * bank.count(), spectra.length());
        spectra.ofFilters(false, 0, filters);
        scratch = new BlockPool(workspace, spectra.pixels(), spectra.pixels(), spectra.length());
    }

    @Override
    public void apply(Matrix drive, double threshold, boolean signed, Matrix codes, Matrix synthesis, Matrix measures) {
        int count = bank.count();
        int channels = bank.channels();
        workspace.parallel(
                drive.rows(),
                row -> scratch.use(count + channels, buffers -> {
                    Matrix planes = buffers[0];
                    Matrix maps = buffers[1].rows(0, count).reshape(1, count * spectra.pixels());
                    Matrix ofCodes = buffers[2].rows(0, count);
                    Matrix ofCanvas = buffers[2].rows(count, channels);
                    spectra.forward(drive.row(row), planes.rows(0, channels), ofCanvas);
                    workspace.fill(0, ofCodes);
                    for (int channel = 0; channel < channels; channel++) {
                        operations.addSpectralProduct(
                                true, filters.rows(channel * count, count), ofCanvas.row(channel), ofCodes);
                    }
                    spectra.inverse(ofCodes, planes.rows(0, count), maps);
                    update(
                            maps,
                            threshold,
                            signed,
                            codes.row(row),
                            planes.rows(0, count).reshape(1, maps.columns()),
                            measures.row(row));

                    spectra.forward(maps, planes.rows(0, count), ofCodes);
                    workspace.fill(0, ofCanvas);
                    for (int channel = 0; channel < channels; channel++) {
                        operations.addSpectralProduct(
                                false, filters.rows(channel * count, count), ofCodes, ofCanvas.row(channel));
                    }
                    spectra.inverse(ofCanvas, planes.rows(0, channels), synthesis.row(row));
                }));
    }

    /** Adds the responses in the maps to the codes and shrinks them. The maps then hold the codes amid zeros. */
    private void update(Matrix maps, double threshold, boolean signed, Matrix codes, Matrix spare, Matrix measures) {
        Matrix flat = spare.columns(0, codes.columns());
        try (Workspace scope = workspace.scope()) {
            Matrix constants = scope.row(threshold, signed ? -threshold : Double.NEGATIVE_INFINITY, -1);
            coded.take(scope, maps, flat);
            Matrix clamped = maps.columns(0, codes.columns());
            scope.addScaled(1, codes, 1, flat);
            scope.zip(Binary.MIN, flat, constants.columns(0, 1), clamped);
            scope.zip(Binary.MAX, clamped, constants.columns(1, 1), clamped);
            scope.addScaled(-1, clamped, 1, flat);
            scope.fill(0, maps);
            coded.put(scope, flat, maps);

            Matrix change = measures.columns(0, 1);
            scope.addScaled(-1, flat, 1, codes);
            scope.reduceRows(Reduction.NORM, codes, change);
            scope.zip(Binary.MULTIPLY, change, change, change);
            scope.copy(flat, codes);
            scope.zip(Binary.MULTIPLY, flat, constants.columns(2, 1), flat);
            scope.zip(Binary.MAX, flat, codes, flat);
            scope.reduceRows(Reduction.SUM, flat, measures.columns(1, 1));
        }
    }
}
