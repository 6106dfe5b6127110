package dev.sarm.spark;

import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import scala.Option;
import scala.collection.Iterable;
import scala.collection.JavaConverters;

/**
 * The identity of a frame's columns, which only Spark's plans show. One jar serves Scala 2.12 and 2.13, whose {@code Seq}s
 * are different types, so whatever takes or gives one is called by reflection.
 */
@SuppressWarnings("deprecation") // JavaConverters is the only converter that both have.
final class Plans {
    private Plans() {}

    /** The same rows in columns of a new identity, as Spark makes for a self-join. A plan must not define a column twice. */
    static Dataset<Row> twin(Dataset<?> frame) {
        try {
            return frameOf(frame, ((Join) planOf(frame.crossJoin(frame))).right());
        } catch (ReflectiveOperationException failure) {
            throw unsupported(frame, failure);
        }
    }

    /**
     * Gives the first columns back their identity and metadata, so that {@code frame.col(name)} finds them. Spark's public
     * API keeps these only for a function of single rows, which could not work in batches.
     */
    static Dataset<Row> withColumnsOf(Dataset<?> frame, Dataset<Row> extended) {
        try {
            List<Object> before = columnsOf(frame);
            List<Object> columns = columnsOf(extended);
            for (int index = 0; index < before.size(); index++) {
                columns.set(index, alias((Attribute) columns.get(index), (Attribute) before.get(index)));
            }
            return frameOf(frame, ConstructorUtils.invokeConstructor(Project.class, seq(columns), planOf(extended)));
        } catch (ReflectiveOperationException failure) {
            throw unsupported(frame, failure);
        }
    }

    private static Alias alias(Attribute column, Attribute old) throws ReflectiveOperationException {
        return ConstructorUtils.invokeConstructor(
                Alias.class,
                column.withNullability(old.nullable()),
                old.name(),
                old.exprId(),
                MethodUtils.invokeMethod(old, "qualifier"),
                Option.apply(old.metadata()),
                seq(List.of()));
    }

    private static LogicalPlan planOf(Dataset<?> frame) {
        return frame.queryExecution().analyzed();
    }

    private static List<Object> columnsOf(Dataset<?> frame) throws ReflectiveOperationException {
        return new ArrayList<>(
                JavaConverters.asJavaCollection((Iterable<?>) MethodUtils.invokeMethod(planOf(frame), "output")));
    }

    private static Object seq(List<Object> items) {
        return JavaConverters.asScalaBuffer(items).toList();
    }

    /** The class of frames has another name in each major version. */
    @SuppressWarnings("unchecked")
    private static Dataset<Row> frameOf(Dataset<?> sibling, LogicalPlan plan) throws ReflectiveOperationException {
        return (Dataset<Row>)
                MethodUtils.invokeStaticMethod(sibling.getClass(), "ofRows", sibling.sparkSession(), plan);
    }

    private static RuntimeException unsupported(Dataset<?> frame, ReflectiveOperationException failure) {
        return failure.getCause() instanceof RuntimeException own
                ? own
                : new UnsupportedOperationException(
                        "sarm cannot add columns to a frame of Spark "
                                + frame.sparkSession().version(),
                        failure);
    }
}
