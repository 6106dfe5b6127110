package dev.sarm.ops;

import static dev.sarm.tensor.InvalidInputException.require;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The sets of atoms that a code takes or leaves as a whole.
 *
 * @param size without labels, so many consecutive atoms form a group, and the last group may have fewer
 * @param labels one for each atom, or none; atoms with equal labels form a group
 */
public record AtomGroups(int size, List<Integer> labels) {
    public static final AtomGroups SINGLE = new AtomGroups(1, List.of());

    public AtomGroups {
        require(size >= 1, "a group needs at least one atom, not %s", size);
        labels = List.copyOf(labels);
    }

    /** The group of each of so many atoms. Groups count from 0, in the order of their first atoms. */
    public int[] forAtoms(int count) {
        require(
                labels.isEmpty() || labels.size() == count,
                "there are %s group labels for %s atoms",
                labels.size(),
                count);
        Map<Integer, Integer> numbers = new HashMap<>();
        labels.forEach(label -> numbers.putIfAbsent(label, numbers.size()));
        return labels.isEmpty()
                ? IntStream.range(0, count).map(atom -> atom / size).toArray()
                : labels.stream()
                        .mapToInt(label -> numbers.getOrDefault(label, 0))
                        .toArray();
    }

    @Override
    public String toString() {
        return labels.isEmpty() ? "of " + size : Integer.toHexString(labels.hashCode());
    }
}
