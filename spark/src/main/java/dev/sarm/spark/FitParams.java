package dev.sarm.spark;

import org.apache.spark.ml.param.IntArrayParam;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.LongParam;
import org.apache.spark.ml.param.ParamValidators;

/** The parameters of every estimator. */
public interface FitParams extends StageParams {
    default IntArrayParam shape() {
        return new IntArrayParam(this, "shape", "the height, width and channels of an image; empty for plain vectors");
    }

    default LongParam seed() {
        return new LongParam(this, "seed", "the seed of all random choices");
    }

    default IntParam parts() {
        return new IntParam(
                this,
                "parts",
                "how many parts the rows are dealt to; 0 for one for each task that can run at once",
                ParamValidators.gtEq(0));
    }

    default IntParam sampleSize() {
        return new IntParam(
                this,
                "sampleSize",
                "how many rows the driver draws, to fit layers and first atoms on",
                ParamValidators.gtEq(1));
    }

    /** Gives these parameters their defaults, once the stage has its uid. */
    default void setFitDefaults(int sampleSize) {
        setStageDefaults();
        setDefault(shape(), new int[0]);
        setDefault(seed(), 0L);
        setDefault(parts(), 0);
        setDefault(sampleSize(), sampleSize);
    }
}
