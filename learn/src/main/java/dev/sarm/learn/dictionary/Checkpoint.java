package dev.sarm.learn.dictionary;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.Tensor;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * All that a learner needs to go on from a finished round. It is an immutable heap value.
 *
 * @param fit names the settings and the data, so that it is never resumed with others
 * @param rounds how many are done
 * @param arrays the atoms, and whatever else the learner keeps
 */
public record Checkpoint(String fit, int rounds, Map<String, Tensor> arrays) {
    static final String ATOMS = "atoms";

    public Checkpoint {
        arrays = Collections.unmodifiableMap(new TreeMap<>(arrays));
        require(rounds >= 0 && arrays.containsKey(ATOMS), "a checkpoint needs its atoms and a count of rounds");
    }

    /** The dictionary so far. */
    public Dictionary dictionary() {
        return Dictionary.of(Objects.requireNonNull(arrays.get(ATOMS)));
    }

    /** The method of its learner: ksvd, online, minibatch, nmf or conv. */
    public String method() {
        return fit.replaceFirst("(?s),.*", "");
    }

    /** Whether its fit is on so many signals. */
    public boolean isOn(int signals) {
        return fit.contains(onSignals(signals));
    }

    static String onSignals(int count) {
        return ", on " + count + " signals";
    }

    /** An array of this shape, which the checkpoints of earlier releases lack. */
    Optional<Tensor> optional(String name, int... extents) {
        return arrays.containsKey(name) ? Optional.of(weights().get(name, extents)) : Optional.empty();
    }

    Weights weights() {
        return new Weights("", arrays);
    }
}
