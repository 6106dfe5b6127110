package dev.sarm.backend;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.ops.CodingProblem;
import dev.sarm.spi.Coded;
import dev.sarm.spi.Kernel;
import dev.sarm.spi.Lazy;
import dev.sarm.spi.Operation;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.SparseCodes;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Checks a coder's arguments, and runs the backend's kernel or else the composed reference. */
final class CheckedCoder implements PreparedCoder {
    private final Arena arena;
    private final CodingProblem problem;
    private final Matrix dictionary;
    private final Resource kernel;
    private final BiFunction<Matrix, Optional<Matrix>, Coded> coder;

    /** The elastic net on masked signals, which a device may not fuse though it fuses the plain one. */
    private final Lazy<CheckedCoder> general;

    CheckedCoder(Workspace workspace, Arena arena, CodingProblem problem, Matrix dictionary, long expectedSignals) {
        this.arena = arena;
        this.problem = problem;
        this.dictionary = dictionary;
        Arena.Owned<Optional<Kernel.Coder>> fused = fuse(expectedSignals);
        kernel = fused.resource();
        general = new Lazy<>(() -> new CheckedCoder(
                workspace, arena, CodingProblem.WeightedLasso.of(problem), dictionary, expectedSignals));
        BiFunction<Matrix, Optional<Matrix>, Coded> own;
        if (fused.value().isPresent()) {
            own = (signals, observed) -> fused.value().get().run(signals.view, observed.map(mask -> mask.view));
        } else if (problem instanceof CodingProblem.GroupLasso lasso) {
            GroupLassoAdmm admm = new GroupLassoAdmm(workspace, lasso, dictionary);
            own = (signals, observed) -> admm.encode(signals);
        } else {
            coder = new ComposedCoder(workspace, problem, dictionary)::encode;
            return;
        }
        coder = workspace.dtype() == DType.FLOAT64 || problem instanceof CodingProblem.Shortlist
                ? own
                : new Float64Retry(workspace, problem, dictionary, expectedSignals).around(own);
    }

    /** Exact pursuit is the case of a list that holds every atom, so its kernel beats the reference of signed shortlists. */
    private Arena.Owned<Optional<Kernel.Coder>> fuse(long expectedSignals) {
        Arena.Owned<Optional<Kernel.Coder>> own =
                arena.fuse(new Operation.Encode(problem, dictionary.view, expectedSignals), dictionary);
        return own.value().isEmpty() && problem instanceof CodingProblem.Shortlist list && !list.nonNegative()
                ? arena.fuse(new Operation.Encode(list.exact(), dictionary.view, expectedSignals), dictionary)
                : own;
    }

    @Override
    public SparseCodes encode(Matrix signals, Optional<Matrix> observed) {
        return encode(signals, observed, coded -> SparseCodes.concat(coded.batches()));
    }

    @Override
    public SparseRows encodeResident(Workspace scope, Matrix signals, Optional<Matrix> observed) {
        return encode(signals, observed, coded -> scope.sparse().own(coded::toSparse, signals));
    }

    @Override
    public void encodeInto(Matrix signals, Matrix codes) {
        codes.requireShape(signals.rows(), dictionary.rows());
        codes.requireApartFrom(signals);
        codes.requireApartFrom(dictionary);
        encode(signals, Optional.empty(), coded -> {
            arena.run(() -> coded.toDense(codes.view), codes);
            return codes;
        });
    }

    private <T> T encode(Matrix signals, Optional<Matrix> observed, Function<Coded, T> take) {
        signals.requireShape(signals.rows(), dictionary.columns());
        Matrix mask = observed.orElse(signals);
        mask.requireShape(signals.rows(), dictionary.columns());
        if (observed.isPresent() && problem instanceof CodingProblem.ElasticNet) {
            return general.get().encode(signals, observed, take);
        }
        require(
                observed.isEmpty()
                        || problem instanceof CodingProblem.Pursuit
                        || problem instanceof CodingProblem.WeightedLasso,
                "only exact pursuit and the lasso, with no groups, can leave out missing values");
        return arena.call(
                kernel,
                () -> {
                    try (Coded coded = coder.apply(signals, observed)) {
                        return take.apply(coded);
                    }
                },
                signals,
                mask,
                dictionary);
    }
}
