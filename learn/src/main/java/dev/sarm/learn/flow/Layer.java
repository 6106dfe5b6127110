package dev.sarm.learn.flow;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.BlockFunction;
import dev.sarm.backend.Transform;
import dev.sarm.backend.Workspace;
import dev.sarm.learn.formula.Term;
import dev.sarm.ops.Convolution;
import dev.sarm.tensor.Shape;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A fitted function of one sample, as a graph: operations, in chains and in branches. A part that stands in several places
 * is one object, and has one set of weights. Running, tuning and export all walk this graph.
 */
public sealed interface Layer permits Node, Layer.Chain, Layer.Mean, Layer.Join {
    /** A product with large weights needs this many rows to pay for reading them. */
    int PRODUCT_ROWS = 192;

    /** The shape of its result. */
    Shape output();

    /** How many samples it needs at once to run at full speed, such as to pay for reading large weights. */
    int leastBlockRows();

    /** Its operations from first to last, each as often as it stands in the graph. */
    Stream<Node> nodes();

    /**
     * Its result for a batch of rows, in standard operators.
     *
     * @throws NoFormulaException if one of its operations has none
     */
    Term formula(Term rows);

    /** Makes its weights resident in a workspace. */
    default Transform prepare(Workspace workspace) {
        return new Preparation(workspace).of(this);
    }

    /** One layer followed by another. It runs a few samples at a time, so that the results in between stay small. */
    record Chain(Layer first, Layer second) implements Layer {
        @Override
        public Shape output() {
            return second.output();
        }

        @Override
        public int leastBlockRows() {
            return Math.max(first.leastBlockRows(), second.leastBlockRows());
        }

        @Override
        public Stream<Node> nodes() {
            return Stream.concat(first.nodes(), second.nodes());
        }

        @Override
        public Term formula(Term rows) {
            return second.formula(first.formula(rows));
        }
    }

    /** The mean of what several branches make of the same input. */
    record Mean(List<Layer> branches) implements Layer {
        @Override
        public Shape output() {
            return branches.getFirst().output();
        }

        @Override
        public Term formula(Term rows) {
            return inBranches(branches, rows).reduce(Term::plus).orElseThrow().times(1.0 / branches.size());
        }

        @Override
        public int leastBlockRows() {
            return branches.stream().mapToInt(Layer::leastBlockRows).max().orElseThrow();
        }

        @Override
        public Stream<Node> nodes() {
            return branches.stream().flatMap(Layer::nodes);
        }
    }

    /** What several branches make of the same input, each flattened and times its weight, side by side. */
    record Join(List<Layer> branches, List<Double> weights) implements Layer {
        @Override
        public Shape output() {
            long size = branches.stream()
                    .mapToLong(branch -> branch.output().size())
                    .sum();
            require(
                    size <= Shape.MAX_SIZE,
                    "joined branches have %s features, above the limit of %s",
                    size,
                    Shape.MAX_SIZE);
            return Shape.of((int) size);
        }

        @Override
        public Term formula(Term rows) {
            List<Term> parts = inBranches(branches, rows).toList();
            return Term.concat(
                    IntStream.range(0, parts.size())
                            .mapToObj(index -> parts.get(index).times(weights.get(index)))
                            .toList(),
                    1);
        }

        @Override
        public int leastBlockRows() {
            return branches.stream().mapToInt(Layer::leastBlockRows).max().orElseThrow();
        }

        @Override
        public Stream<Node> nodes() {
            return branches.stream().flatMap(Layer::nodes);
        }
    }

    /** Branches get a copy of the rows, and never the samples as they are stored. */
    private static Stream<Term> inBranches(List<Layer> branches, Term rows) {
        Term copy = rows.apply("Identity");
        return branches.stream().map(branch -> branch.formula(copy));
    }

    /** The same function as one operation with no gradient, which has this formula. */
    default Layer withFormula(UnaryOperator<Term> formula) {
        return new Routine(output(), leastBlockRows(), this::prepare, Optional.of(formula));
    }

    default Layer then(Layer next) {
        return new Chain(this, next);
    }

    /** The mean of what it makes of an image of this shape and of its left-right mirror image. */
    default Layer mirrored(Shape input) {
        require(input.rank() == 3, "'mirror' needs images, but each sample is %s", input);
        return new Mean(List.of(this, new Flip(input).then(this)));
    }

    /** The same function, with nothing that tuning could change. */
    default Layer frozen() {
        return withFormula(this::formula);
    }

    /** Samples of this shape as they are. */
    static Layer identity(Shape shape) {
        return new Routine(shape, workspace -> workspace::copy).withFormula(rows -> rows);
    }

    /**
     * A layer whose working memory lasts for one block of samples.
     *
     * @param width about how many values it needs for each sample
     */
    static Layer inBlocks(Shape output, long width, Function<Workspace, BlockFunction> preparation) {
        return new Routine(output, workspace -> {
            BlockFunction function = preparation.apply(workspace);
            return (in, out) -> workspace.mapBlocks(width, in, out, function);
        });
    }

    static Layer of(Convolution convolution) {
        return new ConvolutionNode(convolution, convolution.output(), Optional.empty());
    }
}
