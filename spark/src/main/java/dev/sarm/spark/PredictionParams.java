package dev.sarm.spark;

import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.param.Param;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The output columns of a classifier. */
public interface PredictionParams extends StageParams {
    default Param<String> predictionCol() {
        return new Param<>(
                this,
                "predictionCol",
                "the column of predicted classes: doubles if the labels are numbers, and otherwise text");
    }

    default Param<String> scoresCol() {
        return new Param<>(this, "scoresCol", "the column of score vectors, in the order of the model's classes");
    }

    default Param<String> probabilityCol() {
        return new Param<>(this, "probabilityCol", "the column of calibrated probability vectors, or empty for none");
    }

    /** Gives these parameters their defaults, once the stage has its uid. */
    default void setPredictionDefaults() {
        setDefault(predictionCol(), "prediction");
        setDefault(scoresCol(), "scores");
        setDefault(probabilityCol(), "");
    }

    /** A schema with these columns added. */
    default StructType withPredictions(StructType schema, boolean numeric) {
        StructType predicted = AddedColumns.add(
                schema,
                getOrDefault(featuresCol()),
                getOrDefault(predictionCol()),
                numeric ? DataTypes.DoubleType : DataTypes.StringType);
        StructType scored = AddedColumns.add(
                predicted, getOrDefault(featuresCol()), getOrDefault(scoresCol()), SQLDataTypes.VectorType());
        return getOrDefault(probabilityCol()).isEmpty()
                ? scored
                : AddedColumns.add(
                        scored, getOrDefault(featuresCol()), getOrDefault(probabilityCol()), SQLDataTypes.VectorType());
    }
}
