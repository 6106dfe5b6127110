package dev.sarm.learn.support;

import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Pattern;

/** The forms in which names that people have typed are compared. */
public final class Spelling {
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cf}\\uFE00-\\uFE0F\\p{Cc}&&[^\\t\\n\\r]]");
    private static final Pattern SPACES = Pattern.compile("[\\s\\p{Z}]+");
    private static final Pattern FULL_STOP = Pattern.compile("(?<=\\p{L})\\.$");

    private Spelling() {}

    /** What a reader sees of the text: equal for two texts that differ only in spaces and invisible characters. */
    public static String visible(String text) {
        String spaced = SPACES.matcher(INVISIBLE.matcher(text).replaceAll("")).replaceAll(" ");
        return Normalizer.normalize(spaced.strip(), Normalizer.Form.NFC);
    }

    /** Equal also for texts that differ in letter case, in the width of their letters, or by a final full stop. */
    public static String loose(String text) {
        String plain = Normalizer.normalize(visible(text), Normalizer.Form.NFKC);
        return FULL_STOP.matcher(plain).replaceAll("").toLowerCase(Locale.ROOT);
    }
}
