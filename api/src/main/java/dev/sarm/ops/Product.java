package dev.sarm.ops;

/** Which operands of a matrix product are transposed. */
public enum Product {
    A_B,
    AT_B,
    A_BT,
    AT_BT;

    public boolean transposesA() {
        return this == AT_B || this == AT_BT;
    }

    public boolean transposesB() {
        return this == A_BT || this == AT_BT;
    }
}
