package dev.sarm.learn.support;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Map;

/** The named arrays of one part of a model, checked as they are taken, since they may come from a damaged file. */
public record Weights(String prefix, Map<String, Tensor> arrays) {
    /** The array that {@link #number} reads. */
    public static Tensor of(double number) {
        return Tensor.of(new double[] {number}, 1);
    }

    public boolean has(String name) {
        return arrays.containsKey(prefix + name);
    }

    /** The first extent of an array whose size the data decided. */
    public int rows(String name) {
        Shape shape = find(name).shape();
        require(shape.rank() > 0 && shape.size() > 0, "the array %s%s is empty", prefix, name);
        return shape.extent(0);
    }

    /** The arrays of a part within this one. */
    public Weights within(String part) {
        return new Weights(prefix + part + "/", arrays);
    }

    private Tensor find(String name) {
        Tensor array = arrays.get(prefix + name);
        if (array == null) {
            throw new InvalidInputException("the array " + prefix + name + " is missing");
        }
        return array;
    }

    public Tensor get(String name, int... extents) {
        Tensor array = find(name);
        require(
                array.shape().equals(Shape.of(extents)),
                "the array %s%s is %s, but the recipe needs %s",
                prefix,
                name,
                array.shape(),
                Shape.of(extents));
        require(array.firstNonFinite() < 0, "the array %s%s holds NaN or infinity", prefix, name);
        return array;
    }

    public double number(String name) {
        return get(name, 1).get(0);
    }
}
