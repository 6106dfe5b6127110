package dev.sarm.spark;

import org.apache.spark.ml.util.Identifiable;

/** A {@link SarmClassifier} whose recipe is {@code sdsn-sigmoid}, for rows that are not images. */
public final class SdsnClassifier extends SarmClassifier {
    private static final long serialVersionUID = 1L;

    public SdsnClassifier() {
        this(Identifiable.randomUID("sdsn"));
    }

    public static SdsnClassifier load(String path) {
        return (SdsnClassifier) read().load(path);
    }

    public SdsnClassifier(String uid) {
        super(uid);
        setDefault(recipe(), "sdsn-sigmoid");
    }
}
