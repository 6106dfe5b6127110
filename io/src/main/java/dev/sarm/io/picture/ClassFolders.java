package dev.sarm.io.picture;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.LabelNames;
import dev.sarm.io.support.Reading;
import dev.sarm.learn.data.Labels;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Takes the folders at the first level for classes, unless they are the parts of a split. */
final class ClassFolders {
    private static final String SUFFIX = "([-_ ]?(set|data|images|\\d+))?";
    private static final Pattern TRAINING = Pattern.compile("(?i)train(ing)?" + SUFFIX);
    private static final Pattern TESTING = Pattern.compile("(?i)(test(ing)?|val(id|idation)?)" + SUFFIX);

    /** A part of a split may have a few classes of its own. */
    private static final double SHARED = 0.75;

    private ClassFolders() {}

    /** Of pictures, by their paths below the folder that was given. */
    static Labels labels(List<Path> pictures) {
        Map<String, Set<String>> inner = new LinkedHashMap<>();
        for (Path file : pictures) {
            require(
                    file.getNameCount() > 1,
                    "%s is in no class folder; labelled pictures need one folder for each class, or a file of labels",
                    file);
            String top = file.getName(0).toString();
            require(
                    top.indexOf('\uFFFD') < 0,
                    "the name of the folder %s cannot be decoded; use a UTF-8 locale, such as LC_ALL=C.UTF-8",
                    top);
            Set<String> names = inner.computeIfAbsent(top, name -> new TreeSet<>());
            for (int level = 1; level < file.getNameCount() - 1; level++) {
                names.add(file.getName(level).toString());
            }
        }
        requireNoSplit(inner);
        return LabelNames.fromText(
                pictures.stream().map(file -> file.getName(0).toString()).toList());
    }

    private static void requireNoSplit(Map<String, Set<String>> inner) {
        // A part for testing often has no class folders, and then only the names tell.
        require(
                !namesParts(inner.keySet()),
                "its folders %s are parts of a data set, not classes; name one of them",
                listed(inner.keySet()));
        Set<String> fullest = Collections.max(inner.values(), Comparator.comparingInt(Set::size));
        List<String> alike = inner.keySet().stream()
                .filter(top -> {
                    Set<String> own = inner.getOrDefault(top, Set.of());
                    long shared = own.stream().filter(fullest::contains).count();
                    return shared >= 2 && shared >= SHARED * own.size();
                })
                .toList();
        require(
                alike.size() < 2 || namesParts(fullest),
                "its folders %s hold the same folders %s, so they are parts of a data set, not classes; "
                        + "name one of them, or give the labels in a file",
                listed(alike),
                listed(fullest));
    }

    private static boolean namesParts(Set<String> names) {
        return names.stream().anyMatch(TRAINING.asMatchPredicate())
                && names.stream().anyMatch(TESTING.asMatchPredicate());
    }

    private static String listed(Collection<String> names) {
        return Reading.excerpt(names.toString(), 120);
    }
}
