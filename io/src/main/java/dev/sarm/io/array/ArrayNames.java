package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.Reading;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Pairs the array of samples with that of their labels, among the named arrays of one file. */
final class ArrayNames {
    private static final Pattern SAMPLES =
            role("featuremat|features|feats?|fea|images?|imgs?|activations?|embeddings?|data|x");
    private static final Pattern LABELS = role("labelmat|labels?|targets?|gnd|y");
    private static final Pattern PART = Pattern.compile("train|test|val");

    private ArrayNames() {}

    private static Pattern role(String words) {
        return Pattern.compile(
                "^(" + words + ")|(?<![a-z])(" + words + ")(?![a-z])|(?<=train|test|val)(" + words + ")$");
    }

    /** What sets an array apart from others in its role: its part of the data, or the rest of its name. */
    private static String tag(String name, Pattern role) {
        String lower = name.toLowerCase(Locale.ROOT);
        return part(name).orElseGet(() -> role.matcher(lower).replaceFirst("").replaceAll("[^a-z0-9]", ""));
    }

    private static Optional<String> part(String name) {
        return PART.matcher(name.toLowerCase(Locale.ROOT))
                .results()
                .map(MatchResult::group)
                .findFirst();
    }

    static boolean suggestsLabels(String name) {
        return LABELS.matcher(name.toLowerCase(Locale.ROOT)).find();
    }

    /** The only candidate, or the only one that is called just what samples or labels usually are. */
    static Optional<String> usual(List<String> candidates, boolean labels) {
        return only(candidates)
                .or(() -> only(candidates.stream()
                        .filter(name -> (labels ? LABELS : SAMPLES)
                                .matcher(name.toLowerCase(Locale.ROOT))
                                .matches())
                        .toList()));
    }

    private static Optional<String> only(List<String> names) {
        return names.size() == 1 ? Optional.of(names.get(0)) : Optional.empty();
    }

    /**
     * The labels whose name pairs with that of the samples, or else the usual ones if no other samples could own them.
     *
     * @param fitting the arrays that could label so many samples
     * @param rivals the other arrays that hold as many samples
     */
    static String labelsOf(String samples, List<String> fitting, List<String> rivals) {
        List<String> paired = fitting.stream()
                .filter(name -> tag(name, LABELS).equals(tag(samples, SAMPLES)))
                .toList();
        Optional<String> found = only(paired)
                .or(() ->
                        only(paired.stream().filter(ArrayNames::suggestsLabels).toList()))
                .or(() -> usual(fitting, true)
                        .filter(name -> rivals.isEmpty()
                                && (part(name).isEmpty() || part(samples).isEmpty())));
        require(
                found.isPresent(),
                "no array is clearly the labels of '%s'%s; name an array or a file with --labels, or for --test with --test-labels",
                samples,
                fitting.isEmpty() ? "" : ", though " + Reading.listed(fitting) + " would fit");
        return found.orElseThrow();
    }
}
