package dev.sarm.learn.signal;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.data.Recording;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;

/**
 * The lasso on the codes of one range of steps, with all others fixed, by an active-set method. In a round, the worst
 * violator of optimality in each short segment comes in, and the codes near any violation are solved in {@link Cluster}s.
 * Only the blocks whose residual has changed are then looked at again. Time counts from the start of the range.
 */
final class Piece {
    /** So many codes may come in over a filter's length in one round. */
    private static final int SEGMENTS = 4;

    /** After each so many rounds, codes a filter's length further from a violation take part. */
    private static final int WIDENING_ROUNDS = 8;

    /** A response is known to this share of the norms of its filter and of the first residual. */
    private static final double ROUNDING = 1e-14;

    private final Waveforms filters;
    private final Responses responses;
    private final RecordingLasso.Setting setting;
    private final int from;
    private final int steps;

    /** The steps after which time wraps around, which it does only if the piece is all of a circular recording. */
    private final int period;

    /** The filter of the code at each time begins at that row. */
    private final double[] residual;

    private final double rounding;

    /** The codes of each block, in order. */
    private final List<List<Coefficient>> blocks = new ArrayList<>();

    private final BitSet stale = new BitSet();
    private final BitSet violations = new BitSet();
    private final BitSet changed = new BitSet();
    private int rounds;

    Piece(RecordingLasso solver, Recording recording, Activations codes, int from, int to) {
        filters = solver.filters;
        responses = solver.responses;
        setting = solver.setting;
        this.from = from;
        steps = to - from;
        period = filters.circular && steps == recording.length() ? steps : Integer.MAX_VALUE;
        residual = filters.residual(recording, codes, from - filters.margin, steps + filters.length - 1);
        rounding = ROUNDING * Math.sqrt(Waveforms.squaredNorm(residual));
        require(Double.isFinite(rounding), "the squares of the recording overflow; scale the data down");
        while (blocks.size() * responses.hop < steps) {
            blocks.add(new ArrayList<>());
        }
        Activations own = filters.between(codes, recording.length(), from, to);
        for (int i = 0; i < own.size(); i++) {
            int time = own.times[i] - from;
            blocks.get(time / responses.hop)
                    .add(new Coefficient(time, own.filters[i], Math.signum(own.values[i]), own.values[i]));
        }
        stale.set(0, blocks.size());
    }

    /** Returns whether the conditions of optimality hold. */
    boolean solve() {
        for (; ; rounds++) {
            violations.clear();
            stale.stream()
                    .forEach(block -> responses.of(residual, block * responses.hop, found -> survey(block, found)));
            stale.clear();
            if (violations.isEmpty() || rounds == setting.mostRounds()) {
                return violations.isEmpty();
            }
            clusters().forEach(this::improve);
            blocks.forEach(block -> block.removeIf(code -> code.value == 0));
        }
    }

    private double tolerance(int filter) {
        return setting.tolerance() * setting.lambda() + rounding * Math.sqrt(responses.squaredNorm(filter));
    }

    /** Takes the slopes of a block's codes from its responses, adds those that want to come in, and notes the violations. */
    private void survey(int block, double[] found) {
        List<Coefficient> codes = blocks.get(block);
        int start = block * responses.hop;
        for (Coefficient code : codes) {
            int at = code.filter * responses.size + code.time - start;
            code.slope = found[at] - code.sign * setting.lambda();
            found[at] = 0;
            if (Math.abs(code.slope) > tolerance(code.filter)) {
                violations.set(code.time);
            }
        }
        int count = Math.min(responses.hop, steps - start);
        int segment = Math.ceilDiv(filters.length, SEGMENTS);
        int[] worst = worstViolators(found, count, segment);
        for (int at : worst) {
            if (at >= 0) {
                Coefficient code =
                        new Coefficient(start + at % responses.size, at / responses.size, Math.signum(found[at]), 0);
                code.slope = found[at] - code.sign * setting.lambda();
                codes.add(code);
                violations.set(code.time);
            }
        }
        Collections.sort(codes);
    }

    /** For each segment, where among the responses the code lies that would gain most on its own, or −1. */
    private int[] worstViolators(double[] found, int count, int segment) {
        int[] worst = new int[Math.ceilDiv(count, segment)];
        double[] gains = new double[worst.length];
        Arrays.fill(worst, -1);
        for (int filter = 0; filter < filters.count; filter++) {
            double limit = setting.lambda() + tolerance(filter);
            double floor = setting.signed() ? -limit : Double.NEGATIVE_INFINITY;
            double scale = 1 / Math.sqrt(responses.squaredNorm(filter));
            for (int time = 0, row = filter * responses.size; time < count; time++) {
                double response = found[row + time];
                if (response > limit || response < floor) {
                    double gain = (Math.abs(response) - setting.lambda()) * scale;
                    if (gain > gains[time / segment]) {
                        gains[time / segment] = gain;
                        worst[time / segment] = row + time;
                    }
                }
            }
        }
        return worst;
    }

    /** The codes near the violations, in chains that do not overlap each other. */
    private List<List<Coefficient>> clusters() {
        long reach = (1L + rounds / WIDENING_ROUNDS) * filters.length;
        List<List<Coefficient>> clusters = new ArrayList<>();
        int last = 0;
        int next = violations.nextSetBit(0);
        for (List<Coefficient> block : blocks) {
            for (Coefficient code : block) {
                while (next >= 0 && next <= code.time - reach) {
                    next = violations.nextSetBit(next + 1);
                }
                if (next >= 0 && next < code.time + reach) {
                    if (clusters.isEmpty() || (code.time - last >= filters.length && period > steps)) {
                        clusters.add(new ArrayList<>());
                    }
                    clusters.getLast().add(code);
                    last = code.time;
                }
            }
        }
        return clusters;
    }

    private void improve(List<Coefficient> members) {
        double[] changes = new Cluster(members, responses, filters.length, period).solve();
        for (int i = 0; i < changes.length; i++) {
            Coefficient code = members.get(i);
            if (changes[i] != 0) {
                code.value += changes[i];
                changed.set(code.time);
                filters.add(-changes[i], code.filter, code.time, residual);
                if (period == steps) {
                    filters.add(-changes[i], code.filter, code.time - period, residual);
                    filters.add(-changes[i], code.filter, code.time + period, residual);
                }
            }
        }
        int first = period == steps ? 0 : Math.max(0, members.getFirst().time - filters.length + 1);
        int end = period == steps ? steps : Math.min(steps, members.getLast().time + filters.length);
        stale.set(first / responses.hop, Math.ceilDiv(end, responses.hop));
    }

    int rounds() {
        return rounds;
    }

    /** Whether it changed a code that overlaps those before its range. */
    boolean disturbedStart() {
        return !changed.isEmpty() && changed.nextSetBit(0) < filters.length;
    }

    boolean disturbedEnd() {
        return !changed.isEmpty() && changed.length() > steps - filters.length;
    }

    Activations codes() {
        List<Coefficient> codes = blocks.stream()
                .flatMap(List::stream)
                .filter(code -> code.value != 0)
                .toList();
        return new Activations(
                codes.stream().mapToInt(code -> from + code.time).toArray(),
                codes.stream().mapToInt(code -> code.filter).toArray(),
                codes.stream().mapToDouble(code -> code.value).toArray());
    }
}
