package dev.sarm.spark;

import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.param.DoubleParam;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.sql.types.StructType;

/** How signals are coded. */
public interface CodingParams extends StageParams {
    default Param<String> codesCol() {
        return new Param<>(this, "codesCol", "the column of sparse codes");
    }

    default IntParam sparsity() {
        return new IntParam(
                this, "sparsity", "the most atoms in a code from order-recursive pursuit", ParamValidators.gtEq(1));
    }

    default DoubleParam lambda() {
        return new DoubleParam(
                this,
                "lambda",
                "above 0 to code by the lasso with this penalty, in place of pursuit",
                ParamValidators.gtEq(0));
    }

    /** Gives these parameters their defaults, once the stage has its uid. */
    default void setCodingDefaults() {
        setDefault(codesCol(), "codes");
        setDefault(sparsity(), 8);
        setDefault(lambda(), 0.0);
    }

    /** A schema with the codes added. */
    default StructType withCodes(StructType schema) {
        return AddedColumns.add(
                schema, getOrDefault(featuresCol()), getOrDefault(codesCol()), SQLDataTypes.VectorType());
    }
}
