package dev.sarm.spark;

import dev.sarm.io.ModelFile;
import dev.sarm.learn.Classifier;
import dev.sarm.learn.Options;
import dev.sarm.learn.Predictions;
import dev.sarm.learn.Predictor;
import dev.sarm.learn.support.Json;
import dev.sarm.tensor.Tensor;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.ml.Model;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Adds each row's predicted class and scores. It holds an ordinary {@link Classifier}, and saves it as {@code model.sarm}. */
public final class SarmModel extends Model<SarmModel> implements PredictionParams, MLWritable {
    private static final long serialVersionUID = 1L;
    private static final String FILE = "model.sarm";

    private final String uid;
    private @Nullable Packed packed;

    private record Packed(String manifest, Map<String, PackedTensor> arrays, CellReader reader)
            implements Serializable {
        Classifier unpack() {
            return Classifier.restore(
                    Json.parse(manifest.getBytes(StandardCharsets.UTF_8), "the manifest"),
                    PackedTensor.unpackAll(arrays));
        }
    }

    /** For Spark's reader, which then fills it. */
    public SarmModel(String uid) {
        this.uid = uid;
        setStageDefaults();
        setPredictionDefaults();
        setDefault(numericClasses(), false);
    }

    /** Runs a model from anywhere on Spark. */
    public static SarmModel of(Classifier classifier) {
        SarmModel model = new SarmModel(Identifiable.randomUID("sarm")).holding(classifier);
        model.set(
                model.numericClasses(),
                classifier.classes().stream().allMatch(name -> name.matches("-?(0|[1-9]\\d{0,14})")));
        return model;
    }

    public static SarmModel load(String path) {
        return read().load(path);
    }

    public static MLReader<SarmModel> read() {
        return StageFiles.reader(FILE, (model, file) -> model.holding(ModelFile.load(file)));
    }

    SarmModel holding(Classifier classifier) {
        packed = new Packed(
                Json.line(classifier.manifest()),
                PackedTensor.packAll(classifier.arrays()),
                new CellReader("", classifier.input()));
        return this;
    }

    /** The model, for {@link ModelFile} or for use off the cluster. */
    public Classifier classifier() {
        return Objects.requireNonNull(packed).unpack();
    }

    public BooleanParam numericClasses() {
        return new BooleanParam(this, "numericClasses", "whether predictions are doubles, and not text");
    }

    public SarmModel setFeaturesCol(String column) {
        return (SarmModel) set(featuresCol(), column);
    }

    public SarmModel setProbabilityCol(String column) {
        return (SarmModel) set(probabilityCol(), column);
    }

    @Override
    public String uid() {
        return uid;
    }

    @Override
    public StructType transformSchema(StructType schema) {
        return withPredictions(schema, (Boolean) getOrDefault(numericClasses()));
    }

    @Override
    public Dataset<Row> transform(Dataset<?> frame) {
        Packed own = Objects.requireNonNull(packed);
        Parcels.Shared<Packed> model = Parcels.Shared.of(frame.sparkSession().sparkContext(), own);
        String backend = getOrDefault(backend());
        boolean numeric = (Boolean) getOrDefault(numericClasses());
        boolean probable = !getOrDefault(probabilityCol()).isEmpty();
        if (probable) {
            classifier().requireCalibrated();
        }
        return AddedColumns.to(
                frame, transformSchema(frame.schema()), own.reader().of(getOrDefault(featuresCol())), closeLater -> {
                    Predictor predictor = model.get()
                            .unpack()
                            .with(Options.on(Tasks.forTask(backend)))
                            .prepare();
                    closeLater.accept(predictor::close);
                    return samples -> {
                        List<List<Object>> cells = new ArrayList<>();
                        predictor.forEachBatch(samples, batch -> cells.addAll(cells(batch, numeric, probable)));
                        return cells;
                    };
                });
    }

    private static List<List<Object>> cells(Predictions batch, boolean numeric, boolean withProbabilities) {
        List<String> labels = batch.labels();
        List<Tensor> vectors =
                withProbabilities ? List.of(batch.scores(), batch.probabilities()) : List.of(batch.scores());
        return IntStream.range(0, labels.size())
                .mapToObj(row -> Stream.<Object>concat(
                                Stream.of(numeric ? Double.valueOf(labels.get(row)) : labels.get(row)),
                                vectors.stream()
                                        .map(rows ->
                                                Vectors.dense(rows.rows(row, 1).toDoubleArray())))
                        .toList())
                .toList();
    }

    @Override
    public SarmModel copy(ParamMap extra) {
        SarmModel copy = new SarmModel(uid);
        copy.packed = packed;
        return copyValues(copy, extra).setParent(parent());
    }

    @Override
    public MLWriter write() {
        return StageFiles.writer(this, FILE, (model, file) -> ModelFile.save(model.classifier(), file));
    }
}
