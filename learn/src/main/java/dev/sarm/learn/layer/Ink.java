package dev.sarm.learn.layer;

import dev.sarm.tensor.Shape;
import java.util.Optional;

/**
 * Where a drawing lies on its paper. The paper has the mean colour of the image's edges. Each pixel weighs its squared
 * distance from that colour, so that faint noise on the paper counts for little.
 *
 * @param slant cov(x, y) / var(y)
 * @param width the deviation of x − slant · y
 * @param height the deviation of y
 */
record Ink(double x, double y, double slant, double width, double height) {
    /** A pixel is a square, not a point, so even a single row or column has this variance. */
    private static final double PIXEL_VARIANCE = 1.0 / 12;

    /** Of an image of (height, width, channels). A blank one has none. */
    static Optional<Ink> of(Shape shape, double[] image) {
        double[] paper = meanOfEdges(shape, image);
        double total = 0;
        double sumX = 0;
        double sumY = 0;
        double sumXx = 0;
        double sumXy = 0;
        double sumYy = 0;
        for (int y = 0, at = 0; y < shape.extent(0); y++) {
            for (int x = 0; x < shape.extent(1); x++) {
                double weight = 0;
                for (double shade : paper) {
                    double distance = image[at++] - shade;
                    weight += distance * distance;
                }
                total += weight;
                sumX += weight * x;
                sumY += weight * y;
                sumXx += weight * x * x;
                sumXy += weight * x * y;
                sumYy += weight * y * y;
            }
        }
        if (total == 0) {
            return Optional.empty();
        }
        double x = sumX / total;
        double y = sumY / total;
        double varianceX = sumXx / total - x * x + PIXEL_VARIANCE;
        double varianceY = sumYy / total - y * y + PIXEL_VARIANCE;
        double covariance = sumXy / total - x * y;
        double slant = covariance / varianceY;
        return Optional.of(new Ink(x, y, slant, Math.sqrt(varianceX - slant * covariance), Math.sqrt(varianceY)));
    }

    private static double[] meanOfEdges(Shape shape, double[] image) {
        int channels = shape.extent(2);
        int line = shape.extent(1) * channels;
        double[] mean = new double[channels];
        for (int channel = 0; channel < channels; channel++) {
            for (int top = channel; top < line; top += channels) {
                mean[channel] += image[top] + image[top + image.length - line];
            }
            for (int left = channel; left < image.length; left += line) {
                mean[channel] += image[left] + image[left + line - channels];
            }
            mean[channel] /= 2.0 * (shape.extent(0) + shape.extent(1));
        }
        return mean;
    }
}
