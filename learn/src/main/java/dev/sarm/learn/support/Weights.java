package dev.sarm.learn.support;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.util.Map;

/** The named arrays of one part of a model, checked as they are taken, since they may come from a damaged file. */
public record Weights(String prefix, Map<String, Tensor> arrays) {
    public Tensor get(String name, int... extents) {
        Tensor array = arrays.get(prefix + name);
        if (array == null) {
            throw new InvalidInputException("the array " + prefix + name + " is missing");
        }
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
