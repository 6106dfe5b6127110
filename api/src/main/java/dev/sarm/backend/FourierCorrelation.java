package dev.sarm.backend;

import dev.sarm.tensor.Tensor;

/** {@link ConvolutionalOperations#prepareCorrelation}, with one FFT for each channel and one for each filter. */
final class FourierCorrelation implements Transform {
    private final Workspace workspace;
    private final int count;
    private final int channels;
    private final int length;

    /** A row for each filter, for each channel. */
    private final Matrix spectra;

    private final BlockPool scratch;

    FourierCorrelation(Workspace workspace, Tensor filters, int length) {
        this.workspace = workspace;
        this.length = length;
        count = filters.shape().extent(0);
        channels = filters.shape().extent(2);
        int taps = filters.shape().extent(1);
        spectra = workspace.zeros(channels * count, 2 * (length / 2 + 1));
        try (Workspace scope = workspace.scope()) {
            Matrix padded = scope.zeros(spectra.rows(), length);
            scope.upload(
                    Tensor.table(spectra.rows(), taps, (row, tap) -> filters.get(row % count, tap, row / count)),
                    padded.columns(0, taps));
            scope.fft(1, length, padded, spectra);
        }
        scratch = new BlockPool(workspace, spectra.columns());
    }

    @Override
    public void apply(Matrix in, Matrix out) {
        in.requireShape(out.rows(), channels * length);
        out.requireShape(in.rows(), count * length);
        for (int row = 0; row < in.rows(); row++) {
            correlate(in.row(row).reshape(channels, length), out.row(row).reshape(count, length));
        }
    }

    private void correlate(Matrix in, Matrix out) {
        scratch.use(count + channels, buffers -> {
            Matrix ofResponses = buffers[0].rows(0, count);
            Matrix ofSignal = buffers[0].rows(count, channels);
            workspace.fft(1, length, in, ofSignal);
            workspace.fill(0, ofResponses);
            for (int channel = 0; channel < channels; channel++) {
                workspace
                        .convolutional()
                        .addSpectralProduct(
                                true, spectra.rows(channel * count, count), ofSignal.row(channel), ofResponses);
            }
            workspace.inverseFft(1, length, ofResponses, out);
        });
    }
}
