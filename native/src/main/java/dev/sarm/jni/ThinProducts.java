package dev.sarm.jni;

import static dev.sarm.jni.NativeMemory.address;

import dev.sarm.ops.Product;
import dev.sarm.spi.View;

/**
 * Products in which one side has few rows, such as one for each class. OpenBLAS would first pack the other side, which
 * here costs more than the arithmetic.
 */
record ThinProducts(CppKernels.Table cpp) {
    private static final int FEW_ROWS = 40;

    /** Shorter rows, for each of the few, would be mostly the ends of loops. */
    private static final int LEAST_LENGTH = 8;

    static boolean suit(Product product, View b, View c) {
        int few = product == Product.A_BT ? Math.min(c.rows(), c.columns()) : c.rows();
        return product != Product.AT_BT && few <= FEW_ROWS && b.columns() >= LEAST_LENGTH * Math.max(few, 4);
    }

    /** c = α op(a) op(b) + β c, for operands that {@link #suit}. */
    void gemm(Product product, double alpha, View a, View b, double beta, View c) {
        if (beta == 0) {
            cpp.fill(c.rows(), c.columns(), 0, address(c), c.stride());
        } else if (beta != 1) {
            cpp.addScaled(c.rows(), c.columns(), beta, address(c), c.stride(), 0, address(c), c.stride());
        }
        if (product != Product.A_BT) {
            boolean turned = product.transposesA();
            cpp.addCombinations(
                    alpha,
                    c.rows(),
                    b.rows(),
                    c.columns(),
                    address(a),
                    turned ? 1 : a.stride(),
                    turned ? a.stride() : 1,
                    address(b),
                    b.stride(),
                    address(c),
                    c.stride());
        } else if (b.rows() <= a.rows()) {
            addDots(alpha, a, b, c, c.stride(), 1);
        } else {
            addDots(alpha, b, a, c, 1, c.stride());
        }
    }

    private void addDots(double alpha, View many, View few, View c, int manyStep, int fewStep) {
        cpp.addDots(
                alpha,
                many.columns(),
                many.rows(),
                address(many),
                many.stride(),
                few.rows(),
                address(few),
                few.stride(),
                address(c),
                manyStep,
                fewStep);
    }
}
