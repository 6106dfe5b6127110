package dev.sarm.learn.head;

/**
 * The passes that each part of the samples runs alone, before the parts' weights are averaged.
 *
 * @param attempt counts the restarts, each of which halves the step
 * @param batches in a pass over one part
 * @param passes in the whole attempt, of which this round runs those from {@code from} to below {@code to}
 */
record Round(int attempt, int batches, int passes, int from, int to) implements LinearWorker.Job {}
