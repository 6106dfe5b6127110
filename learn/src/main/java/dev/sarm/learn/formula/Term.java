package dev.sarm.learn.formula;

import dev.sarm.tensor.DType;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An array in a model's formula. Operators have the names, arguments and broadcasting of ONNX's operator set 18. Between
 * layers, an array has a flat row of float32 for each sample of the batch.
 */
public final class Term {
    /** The extent of the first axis, which follows from the others. */
    public static final int ANY = -1;

    /** ONNX's numbers for the types of values. */
    private static final long FLOAT32 = 1;

    /** What a term is made from. */
    public sealed interface Source {
        /** An input of the model, with a sample of this shape for each of the batch. */
        record Input(String name, Shape sample) implements Source {}

        /** Numbers in the precision of their tensor. */
        record Values(Tensor tensor) implements Source {}

        record Indices(List<Long> values) implements Source {}

        record Texts(List<String> values) implements Source {}

        /** An operator, whose attributes are whole numbers and lists of them. */
        record Call(String operator, List<Term> arguments, Map<String, Object> attributes) implements Source {}
    }

    private final Source source;
    private final @Nullable Term stored;

    private Term(Source source, @Nullable Term stored) {
        this.source = source;
        this.stored = stored;
    }

    private Term(Source source) {
        this(source, null);
    }

    public Source source() {
        return source;
    }

    /** The rows of the model's samples. */
    public static Term samples(Shape sample) {
        Term rows = new Term(new Source.Input("input", sample)).rows(sample.size());
        return new Term(rows.asFloats().source, rows);
    }

    /** If these are the samples themselves, their rows before they are rounded to float32. */
    public Optional<Term> stored() {
        return Optional.ofNullable(stored);
    }

    /** A further input with one number for each sample. */
    public static Term numberOfEach(String name) {
        return new Term(new Source.Input(name, Shape.of())).asFloats();
    }

    public static Term of(Tensor values) {
        return exactly(values.as(DType.FLOAT32));
    }

    public static Term of(double value) {
        return of(Tensor.of(new double[] {value}));
    }

    /** A constant that keeps its precision. One of float64 makes the model's samples float64 too. */
    public static Term exactly(Tensor values) {
        return new Term(new Source.Values(values));
    }

    public static Term indices(int... values) {
        return new Term(
                new Source.Indices(Arrays.stream(values).asLongStream().boxed().toList()));
    }

    public static Term texts(List<String> values) {
        return new Term(new Source.Texts(values));
    }

    public static Term concat(List<Term> parts, long axis) {
        return new Term(new Source.Call("Concat", parts, Map.of("axis", axis)));
    }

    /** An operator whose first argument is this. */
    public Term apply(String operator, Map<String, Object> attributes, Term... others) {
        return new Term(new Source.Call(
                operator, Stream.concat(Stream.of(this), Stream.of(others)).toList(), attributes));
    }

    public Term apply(String operator, Term... others) {
        return apply(operator, Map.of(), others);
    }

    public Term asFloats() {
        return apply("Cast", Map.of("to", FLOAT32));
    }

    public Term reshape(int... extents) {
        return apply("Reshape", indices(extents));
    }

    public Term rows(int length) {
        return reshape(ANY, length);
    }

    /** As (samples, height, width, channels). */
    public Term images(Shape image) {
        return reshape(ANY, image.extent(0), image.extent(1), image.extent(2));
    }

    public Term transpose(long... order) {
        return apply("Transpose", Map.of("perm", Arrays.stream(order).boxed().toList()));
    }

    /** The entries at some positions along an axis. */
    public Term pick(long axis, Term positions) {
        return apply("Gather", Map.of("axis", axis), positions);
    }

    public Term plus(Term other) {
        return apply("Add", other);
    }

    public Term minus(Term other) {
        return apply("Sub", other);
    }

    public Term times(Term other) {
        return apply("Mul", other);
    }

    public Term times(double factor) {
        return factor == 1 ? this : times(of(factor));
    }

    public Term matMul(Term other) {
        return apply("MatMul", other);
    }

    /** x Wᵀ, with a row of weights for each output. */
    public Term project(Tensor weights) {
        return apply("Gemm", Map.of("transB", 1L), of(weights));
    }

    /** Reduces an axis to an extent of 1, with an operator such as {@code ReduceSum}. */
    public Term reduce(String operator, int axis) {
        return apply(operator, indices(axis));
    }

    /** Divided by sizes that are not negative. What has no size is zero, and stays so. */
    public Term dividedBy(Term sizes) {
        return apply("Div", sizes.apply("Max", of(Float.MIN_NORMAL)));
    }

    /** With unit norm along an axis. */
    public Term unit(int axis) {
        return dividedBy(reduce("ReduceL2", axis));
    }

    /** x / √|x|. */
    public Term signedRoot() {
        return apply("Sign").times(apply("Abs").apply("Sqrt"));
    }
}
