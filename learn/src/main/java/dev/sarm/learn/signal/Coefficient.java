package dev.sarm.learn.signal;

/** A code that a solver is working on. One whose value is 0 is about to come in. */
final class Coefficient implements Comparable<Coefficient> {
    final int time;
    final int filter;
    final double sign;
    double value;

    /** Its filter's product with the residual, less sign · λ. At the minimum it is 0. */
    double slope;

    Coefficient(int time, int filter, double sign, double value) {
        this.time = time;
        this.filter = filter;
        this.sign = sign;
        this.value = value;
    }

    @Override
    public int compareTo(Coefficient other) {
        return time != other.time ? Integer.compare(time, other.time) : Integer.compare(filter, other.filter);
    }
}
