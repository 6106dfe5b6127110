package dev.sarm.learn;

/** How many labelled samples a model got right. */
public record Evaluation(int correct, int samples) {
    /** From 0 to 1. */
    public double accuracy() {
        return (double) correct / samples;
    }
}
