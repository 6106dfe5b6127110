package dev.sarm.cpu;

import dev.sarm.ops.Extents;
import dev.sarm.ops.FilterBank;
import dev.sarm.spi.Counts;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;

/**
 * How each slice of a bank's codes is cut into bands of rows, and what the filters of a band cover on the canvas.
 *
 * @param height the rows of codes in a full band
 */
record CanvasBands(Extents image, Extents window, Extents canvas, int channels, int height) {
    /** A band has about so many multiply-adds, and enough rows to pay for the margin that it stamps beyond them. */
    private static final int BAND_WORK = 1 << 20;

    private static final int LEAST_ROWS = 4;

    /** A volume has tasks enough in its slices, and pays for the margin in each slice of the filters. */
    private static final int VOLUME_WINDOWS = 4;

    static CanvasBands of(FilterBank bank) {
        Extents window = bank.window();
        int least = bank.image().depth() > 1 ? VOLUME_WINDOWS * window.height() : window.height() / 2;
        int rows = Math.max(
                Math.max(LEAST_ROWS, least),
                BAND_WORK / bank.width() / bank.filters().shape().size());
        return of(bank, rows);
    }

    static CanvasBands of(FilterBank bank, int mostRows) {
        return new CanvasBands(
                bank.image(),
                bank.window(),
                bank.canvasExtents(),
                bank.channels(),
                Counts.evenSize(bank.height(), mostRows));
    }

    /** The bands in one slice. */
    int count() {
        return Math.ceilDiv(image.height(), height);
    }

    int top(int band) {
        return band * height;
    }

    int rows(int band) {
        return Math.min(height, image.height() - top(band));
    }

    /** The rows that the filters of a full band cover. */
    int coveredRows() {
        return height + window.height() - 1;
    }

    /** The pixels that they cover in each. */
    int pitch() {
        return image.width() + window.width() - 1;
    }

    interface PieceTask {
        void run(int rowInBand, int pixelInRow, View piece);
    }

    /** Visits the rectangles that a band's filters cover in one slice: one, or up to four where they wrap around. */
    void forEachPiece(Memory values, int slice, int band, PieceTask task) {
        int line = canvas.width() * channels;
        View whole = View.dense(values.plus(slice % canvas.depth() * canvas.height() * line), canvas.height(), line);
        int covered = rows(band) + window.height() - 1;
        for (int row = 0, rows; row < covered; row += rows) {
            int y = (top(band) + row) % canvas.height();
            rows = Math.min(covered - row, canvas.height() - y);
            for (int pixel = 0; pixel < pitch(); pixel += canvas.width()) {
                task.run(row, pixel, whole.block(y, rows, 0, Math.min(canvas.width(), pitch() - pixel) * channels));
            }
        }
    }
}
