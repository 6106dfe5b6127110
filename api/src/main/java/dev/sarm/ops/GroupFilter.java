package dev.sarm.ops;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.List;
import java.util.Optional;

/**
 * An empirical Wiener filter for groups of similar patches. The rows of X are a group's patches in a pilot estimate,
 * and those of Z its noisy patches, each less their mean patch. With the group's noise variance v,
 *
 * <pre>
 * A = XᵀX / (count · v) + Σ
 * G = (A + RIDGE · trace(A) · I)⁻¹ Σ
 * </pre>
 *
 * The eigenvalues of G are the noise's share in each direction, and the filtered patches are Z gain(G) plus their mean.
 * The plain Wiener filter has gain(g) = 1 − g.
 *
 * @param window (side, side), which multiplies each filtered patch
 * @param count the patches in a group
 * @param covariance Σ, which is (side², side²) and positive definite; the identity if it is empty
 * @param gain a polynomial's coefficients, from the constant on
 */
public record GroupFilter(Tensor window, int count, Optional<Tensor> covariance, List<Double> gain) {
    /** Keeps A positive definite in float32, however weak the noise. */
    public static final double RIDGE = 1e-6;

    public GroupFilter {
        Shape shape = window.shape();
        require(
                shape.rank() == 2 && shape.size() > 0 && shape.extent(0) == shape.extent(1),
                "the window must be square, not %s",
                shape);
        require(count > 0, "a group needs at least one patch");
        covariance.ifPresent(given -> require(
                given.shape().equals(Shape.of(shape.size(), shape.size())),
                "a covariance of %s does not fit patches of %s",
                given.shape(),
                shape));
        require(gain.size() > 1, "the gain needs at least two coefficients");
        gain = List.copyOf(gain);
    }

    public int side() {
        return window.shape().extent(0);
    }

    /** The pixels in a patch. */
    public int area() {
        return window.shape().size();
    }
}
