package dev.sarm.spark;

import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.Params;

/** The parameters of every stage. */
public interface StageParams extends Params {
    default Param<String> featuresCol() {
        return new Param<>(this, "featuresCol", "the column of vectors, or of the bytes of picture files");
    }

    default Param<String> backend() {
        return new Param<>(this, "backend", "the backend's name; empty for the fastest CPU backend that loads");
    }

    /** Gives these parameters their defaults, once the stage has its uid. */
    default void setStageDefaults() {
        setDefault(featuresCol(), "features");
        setDefault(backend(), "");
    }
}
