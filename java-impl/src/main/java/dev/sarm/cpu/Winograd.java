package dev.sarm.cpu;

/**
 * The Toom-Cook matrices of minimal filtering: a correlation of a tile d with a filter g is Aᵀ((G g) ∘ (Bᵀ d)). The
 * interpolation points are 0, ±1, ±2, then ±1/2 for tiles of 8, and last ∞. Larger tiles lose too many digits.
 */
public final class Winograd {
    private static final double[] POINTS = {0, 1, -1, 2, -2, 0.5, -0.5};

    private Winograd() {}

    /** Bᵀ: row i holds the coefficients of the polynomial whose roots are all the other finite points. */
    public static double[][] input(int points) {
        double[][] matrix = new double[points][points];
        for (int i = 0; i < points; i++) {
            double[] polynomial = matrix[i];
            polynomial[0] = 1;
            for (int root = 0; root < points - 1; root++) {
                for (int power = points - 1; root != i && power >= 0; power--) {
                    polynomial[power] = (power > 0 ? polynomial[power - 1] : 0) - POINTS[root] * polynomial[power];
                }
            }
        }
        return matrix;
    }

    /** G: evaluates a filter at each point, with the divisor of Lagrange's formula. */
    static double[][] filter(int points, int side) {
        double[][] matrix = new double[points][side];
        for (int i = 0; i < points - 1; i++) {
            double divisor = 1;
            for (int other = 0; other < points - 1; other++) {
                divisor *= other == i ? 1 : POINTS[i] - POINTS[other];
            }
            for (int power = 0; power < side; power++) {
                matrix[i][power] = Math.pow(POINTS[i], power) / divisor;
            }
        }
        matrix[points - 1][side - 1] = 1;
        return matrix;
    }

    /** Aᵀ: row k holds the k-th power of each point. */
    public static double[][] output(int points, int step) {
        double[][] matrix = new double[step][points];
        for (int power = 0; power < step; power++) {
            for (int i = 0; i < points - 1; i++) {
                matrix[power][i] = Math.pow(POINTS[i], power);
            }
        }
        matrix[step - 1][points - 1] = 1;
        return matrix;
    }
}
