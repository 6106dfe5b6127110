package dev.sarm.spark;

import org.apache.spark.ml.Estimator;
import org.apache.spark.ml.Model;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.DefaultParamsWritable;

/** The setters that all our estimators share. */
public abstract class SarmEstimator<M extends Model<M>, E extends SarmEstimator<M, E>> extends Estimator<M>
        implements FitParams, DefaultParamsWritable {
    private static final long serialVersionUID = 1L;

    private final String uid;

    SarmEstimator(String uid, int sampleSize) {
        this.uid = uid;
        setFitDefaults(sampleSize);
    }

    @Override
    public final String uid() {
        return uid;
    }

    @SuppressWarnings("unchecked") // E is this class.
    final <T> E with(Param<T> param, T value) {
        set(param, value);
        return (E) this;
    }

    public final E setFeaturesCol(String column) {
        return with(featuresCol(), column);
    }

    /** Each sample is an image of (height, width) or (height, width, channels). */
    public final E setShape(int... extents) {
        return with(shape(), extents.clone());
    }

    public final E setBackend(String name) {
        return with(backend(), name);
    }

    public final E setSeed(long value) {
        return with(seed(), value);
    }

    public final E setParts(int count) {
        return with(parts(), count);
    }

    public final E setSampleSize(int rows) {
        return with(sampleSize(), rows);
    }

    @Override
    public final Estimator<M> copy(ParamMap extra) {
        return defaultCopy(extra);
    }
}
