package dev.sarm.cpu;

import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.CodingLimits;
import dev.sarm.spi.View;
import dev.sarm.tensor.SparseCodes;
import dev.sarm.tensor.StopReason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The pursuits of a block of signals that advance together. Different threads may work on different signals. */
final class PursuitBlock {
    private final UnitRows atoms;
    private final UnitRows signals;
    private final CpuParts parts;
    private final SearchKernels kernels;
    private final CodingLimits limits;
    private final double residual;
    private final Support[] supports;

    /** Null while a signal's pursuit goes on. */
    private final @Nullable StopReason[] reasons;

    PursuitBlock(UnitRows atoms, UnitRows signals, CodingProblem.Pursuit problem, CpuParts parts) {
        this.atoms = atoms;
        this.signals = signals;
        this.parts = parts;
        kernels = parts.sparse().search(parts.dtype());
        limits = CodingLimits.of(problem, atoms.rows());
        residual = problem.residual();
        supports = new Support[signals.count()];
        reasons = new StopReason[signals.count()];
        for (int signal = 0; signal < supports.length; signal++) {
            supports[signal] = new Support(parts.dtype());
            if (goesOn(signal) && signals.scales()[signal] == 0) {
                stop(signal, StopReason.NO_GAIN);
            }
        }
    }

    UnitRows atoms() {
        return atoms;
    }

    UnitRows signals() {
        return signals;
    }

    SearchKernels kernels() {
        return kernels;
    }

    Support support(int signal) {
        return supports[signal];
    }

    int capacity() {
        return limits.capacity();
    }

    /** The signals whose pursuit has not stopped. */
    int[] running() {
        return IntStream.range(0, reasons.length)
                .filter(signal -> reasons[signal] == null)
                .toArray();
    }

    void stop(int signal, StopReason reason) {
        reasons[signal] = reason;
    }

    /** Stops a pursuit that has reached its target or its capacity, and returns whether it has not. */
    boolean goesOn(int signal) {
        Optional<StopReason> end =
                supports[signal].end(residual > 0 ? residual / signals.norms()[signal] : 0, capacity());
        end.ifPresent(reason -> stop(signal, reason));
        return end.isEmpty();
    }

    /** Writes a row for each of some signals, at unit norm. */
    void writeSignals(int[] chosen, View out) {
        for (int row = 0; row < chosen.length; row++) {
            parts.elements()
                    .addScaled(signals.scales()[chosen[row]], signals.rows().row(chosen[row]), 0, out.row(row));
        }
    }

    /** Adds to a row for each of some signals α times a combination of its unit atoms. */
    void addCombinations(double alpha, int[] chosen, Function<Support, double[]> weights, View out) {
        List<Code> codes = Arrays.stream(chosen)
                .mapToObj(signal -> code(signal, weights).scaled(atom -> atoms.scales()[atom]))
                .toList();
        Code.addTo(alpha, codes, atoms.rows(), out, parts);
    }

    private Code code(int signal, Function<Support, double[]> weights) {
        Support support = supports[signal];
        return new Code(Arrays.copyOf(support.atoms(), support.count()), weights.apply(support));
    }

    /** The codes for the signals and the atoms as they were given, once all have stopped. */
    BlockCodes finish() {
        List<Code> codes = new ArrayList<>();
        List<StopReason> reported = new ArrayList<>();
        BitSet unresolved = new BitSet();
        for (int signal = 0; signal < supports.length; signal++) {
            double norm = signals.norms()[signal];
            StopReason reason = Objects.requireNonNull(reasons[signal]);
            codes.add(code(signal, Support::coefficients).scaled(atom -> norm / atoms.norms()[atom]));
            reported.add(limits.reported(reason));
            unresolved.set(signal, norm > 0 && supports[signal].isUnresolved(reason));
        }
        return new BlockCodes(
                List.of(new SparseCodes(Code.matrix(codes, atoms.count(), parts.dtype()), reported)), unresolved);
    }
}
