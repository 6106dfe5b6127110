package dev.sarm.backend;

import dev.sarm.ops.Product;
import dev.sarm.tensor.Shape;

/**
 * The square patches of a block of images, with zeros beyond the edges, as the left side of matrix products. Only the
 * lines of a patch are written out. They lie in the order (y, image, x), so each row of a filter meets one run of them.
 */
public final class PatchRows {
    private final Workspace scope;
    private final int images;
    private final int height;
    private final int width;
    private final int channels;
    private final int side;
    private final int margin;
    private final Matrix lines;

    /** Reads images of (height, width, channels), one in each row. All results live as long as the scope. */
    public PatchRows(Workspace scope, Shape image, int side, Matrix block) {
        block.requireShape(block.rows(), image.size());
        this.scope = scope;
        this.side = side;
        images = block.rows();
        height = image.extent(0);
        width = image.extent(1);
        channels = image.extent(2);
        margin = (side - 1) / 2;
        lines = newLines();
        try (Workspace inner = scope.scope()) {
            Matrix padded = newPadded(inner);
            for (int y = 0; y < height; y++) {
                scope.copy(line(block, y), covered(padded, y));
            }
            for (int x = 0; x < width; x++) {
                scope.copy(padded.columns(x * channels, side * channels), at(lines, x));
            }
        }
    }

    private Matrix newLines() {
        return scope.zeros(Shape.of(height + side - 1, images, width).size(), side * channels);
    }

    private Matrix newPadded(Workspace owner) {
        return owner.zeros(height * images, (width + side - 1) * channels);
    }

    /** Row y of every image. */
    private Matrix line(Matrix block, int y) {
        int length = block.columns() / height;
        return block.columns(y * length, length);
    }

    private Matrix covered(Matrix padded, int y) {
        return padded.rows(y * images, images).columns(margin * channels, width * channels);
    }

    /** The lines centred on column x. */
    private Matrix at(Matrix all, int x) {
        return under(all, margin)
                .reshape(height * images, width * all.columns())
                .columns(x * all.columns(), all.columns());
    }

    /** The lines that one row of the filters meets. */
    private Matrix under(Matrix all, int filterRow) {
        return all.rows(filterRow * images * width, height * images * width);
    }

    private Matrix taps(Matrix filters, int filterRow) {
        filters.requireShape(filters.rows(), side * side * channels);
        return filters.columns(filterRow * side * channels, side * channels);
    }

    /** A new matrix with the responses to filters of (side, side, channels): one row for each pixel of each image. */
    public Matrix correlate(Matrix filters) {
        Matrix responses = scope.zeros(images * height * width, filters.rows());
        try (Workspace inner = scope.scope()) {
            Matrix byLine = inner.zeros(responses.rows(), filters.rows());
            for (int row = 0; row < side; row++) {
                scope.gemm(Product.A_BT, 1, under(lines, row), taps(filters, row), 1, byLine);
            }
            for (int y = 0; y < height; y++) {
                scope.copy(sortedLine(byLine, y), line(byImage(responses), y));
            }
        }
        return responses;
    }

    private Matrix byImage(Matrix responses) {
        return responses.reshape(images, height * width * responses.columns());
    }

    private Matrix sortedLine(Matrix byLine, int y) {
        return byLine.rows(y * images * width, images * width).reshape(images, width * byLine.columns());
    }

    private Matrix sortedByLine(Matrix responses) {
        Matrix byLine = scope.zeros(responses.rows(), responses.columns());
        for (int y = 0; y < height; y++) {
            scope.copy(line(byImage(responses), y), sortedLine(byLine, y));
        }
        return byLine;
    }

    /** Adds the gradient of ⟨weights, correlate(filters)⟩ with respect to the filters. */
    void addFilterGradient(Matrix weights, Matrix gradient) {
        Matrix byLine = sortedByLine(weights);
        for (int row = 0; row < side; row++) {
            scope.gemm(Product.AT_B, 1, byLine, under(lines, row), 1, taps(gradient, row));
        }
    }

    /** Adds the gradient of ⟨weights, correlate(filters)⟩ with respect to the images. */
    void addImageGradient(Matrix weights, Matrix filters, Matrix gradient) {
        Matrix byLine = sortedByLine(weights);
        Matrix spread = newLines();
        for (int row = 0; row < side; row++) {
            scope.gemm(Product.A_B, 1, byLine, taps(filters, row), 1, under(spread, row));
        }
        Matrix padded = newPadded(scope);
        for (int x = 0; x < width; x++) {
            scope.addScaled(1, at(spread, x), 1, padded.columns(x * channels, side * channels));
        }
        for (int y = 0; y < height; y++) {
            scope.addScaled(1, covered(padded, y), 1, line(gradient, y));
        }
    }
}
