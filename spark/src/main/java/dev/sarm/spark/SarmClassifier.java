package dev.sarm.spark;

import dev.sarm.learn.Classifier;
import dev.sarm.learn.Recipe;
import dev.sarm.learn.cluster.HeadPlan;
import dev.sarm.learn.data.Labels;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.StringArrayParam;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;

/** Fits a recipe: its layers on the driver's sample of the rows, and its head on all of them. */
public class SarmClassifier extends SarmEstimator<SarmModel, SarmClassifier> implements PredictionParams {
    private static final long serialVersionUID = 1L;
    private static final int SAMPLE_SIZE = 4096;

    public SarmClassifier() {
        this(Identifiable.randomUID("sarm"));
    }

    public SarmClassifier(String uid) {
        super(uid, SAMPLE_SIZE);
        setPredictionDefaults();
        setDefault(labelCol(), "label");
        setDefault(recipe(), "sarm-fast");
        setDefault(changes(), new String[0]);
        setDefault(balanceClasses(), true);
    }

    public static SarmClassifier load(String path) {
        return read().load(path);
    }

    public static MLReader<SarmClassifier> read() {
        return new DefaultParamsReader<>();
    }

    public final Param<String> labelCol() {
        return new Param<>(this, "labelCol", "the column of classes, as numbers or text");
    }

    public final Param<String> recipe() {
        return new Param<>(this, "recipe", "the name of a built-in recipe, or a recipe as JSON");
    }

    public final StringArrayParam changes() {
        return new StringArrayParam(this, "changes", "changes to the recipe, such as head.penalty=0.1");
    }

    public final BooleanParam balanceClasses() {
        return new BooleanParam(
                this, "balanceClasses", "whether classes count equally where one outnumbers another more than tenfold");
    }

    public final SarmClassifier setBalanceClasses(boolean balance) {
        return with(balanceClasses(), balance);
    }

    public final SarmClassifier setProbabilityCol(String column) {
        return with(probabilityCol(), column);
    }

    public final SarmClassifier setLabelCol(String column) {
        return with(labelCol(), column);
    }

    public final SarmClassifier setPredictionCol(String column) {
        return with(predictionCol(), column);
    }

    public final SarmClassifier setScoresCol(String column) {
        return with(scoresCol(), column);
    }

    public final SarmClassifier setRecipe(String nameOrJson) {
        return with(recipe(), nameOrJson);
    }

    /** As {@link Recipe#with}. */
    public final SarmClassifier setChanges(String... changes) {
        return with(changes(), changes.clone());
    }

    private boolean hasNumericLabels(StructType schema) {
        return schema.apply(getOrDefault(labelCol())).dataType() instanceof NumericType;
    }

    @Override
    public final StructType transformSchema(StructType schema) {
        return withPredictions(schema, hasNumericLabels(schema));
    }

    @Override
    public final SarmModel fit(Dataset<?> frame) {
        transformSchema(frame.schema());
        String text = getOrDefault(recipe());
        Recipe chosen =
                (text.strip().startsWith("{") ? Recipe.parse(text) : Recipe.named(text)).with(getOrDefault(changes()));
        chosen.requireFitsInParts();
        try (TrainingRows rows =
                new TrainingRows(frame.select(getOrDefault(featuresCol()), getOrDefault(labelCol())), this)) {
            // All rows decide this, since the sample may have a rare class just once.
            boolean balanced = (Boolean) getOrDefault(balanceClasses())
                    && Labels.areLopsided(rows.classSizes().values().stream().mapToLong(Long::longValue));
            Map<String, Long> sizes = balanced ? rows.classSizes() : Map.of();
            Classifier fitted = chosen.fit(
                    balanced ? rows.sample().balanced() : rows.sample().withClassWeights(Map.of()),
                    rows.options(),
                    plan -> rows.shards(factory(plan.manifest(), PackedTensor.packAll(plan.arrays()), sizes)));
            SarmModel model = new SarmModel(uid()).holding(fitted);
            model.set(model.numericClasses(), hasNumericLabels(frame.schema()));
            return copyValues(model.setParent(this), ParamMap.empty());
        }
    }

    /** @param sizes of the classes in all parts, if they are to count equally */
    private static TrainingRows.WorkerFactory factory(
            String manifest, Map<String, PackedTensor> arrays, Map<String, Long> sizes) {
        return (workspace, part, place) -> {
            Map<String, Double> weights = part.labels().classes().stream()
                    .collect(Collectors.toMap(name -> name, name -> 1.0 / sizes.getOrDefault(name, 1L)));
            return new HeadPlan(manifest, PackedTensor.unpackAll(arrays))
                    .open(workspace, part.withClassWeights(weights), place);
        };
    }
}
