package dev.sarm.spark;

import dev.sarm.learn.Progress;
import dev.sarm.learn.atoms.BatchRefinement;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.data.Samples;
import dev.sarm.learn.dictionary.OnlineLearner;
import dev.sarm.learn.flow.Pipeline;
import dev.sarm.learn.flow.Shards;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Learns a dictionary: online on the driver's sample of the rows, and then in passes over all of them. */
public final class DictionaryLearning extends SarmEstimator<SparseCoding, DictionaryLearning> implements CodingParams {
    private static final long serialVersionUID = 1L;
    private static final int SAMPLE_SIZE = 20_000;

    public DictionaryLearning() {
        this(Identifiable.randomUID("dictionary"));
    }

    public DictionaryLearning(String uid) {
        super(uid, SAMPLE_SIZE);
        setCodingDefaults();
        setDefault(atoms(), 256);
        setDefault(passes(), 10);
    }

    public static DictionaryLearning load(String path) {
        return read().load(path);
    }

    public static MLReader<DictionaryLearning> read() {
        return new DefaultParamsReader<>();
    }

    public IntParam atoms() {
        return new IntParam(this, "atoms", "how many to learn", ParamValidators.gtEq(1));
    }

    public IntParam passes() {
        return new IntParam(this, "passes", "over all rows", ParamValidators.gtEq(0));
    }

    public DictionaryLearning setAtoms(int count) {
        return with(atoms(), count);
    }

    public DictionaryLearning setPasses(int count) {
        return with(passes(), count);
    }

    public DictionaryLearning setSparsity(int count) {
        return with(sparsity(), count);
    }

    public DictionaryLearning setLambda(double penalty) {
        return with(lambda(), penalty);
    }

    public DictionaryLearning setCodesCol(String column) {
        return with(codesCol(), column);
    }

    @Override
    public StructType transformSchema(StructType schema) {
        return withCodes(schema);
    }

    @Override
    public SparseCoding fit(Dataset<?> frame) {
        transformSchema(frame.schema());
        CoderChoice choice = CoderChoice.of(this);
        OnlineLearner.Builder learner =
                OnlineLearner.builder().atoms((Integer) getOrDefault(atoms())).coder(choice.coder());
        try (TrainingRows rows =
                new TrainingRows(frame.select(functions.col(getOrDefault(featuresCol())), functions.lit("")), this)) {
            Samples sample = rows.sample().samples();
            Shards shards = rows.shards((workspace, part, place) -> BatchRefinement.open(
                    new Pipeline(workspace, part.samples().shape(), List.of()).over(part.samples(), Progress.NONE),
                    choice.coder().problem()));
            Dictionary start = learner.options(rows.options()).build().fit(sample);
            Dictionary dictionary = BatchRefinement.refine(
                    start,
                    sample.read(IntStream.range(0, sample.count()).toArray()),
                    shards,
                    (Integer) getOrDefault(passes()),
                    rows.options());
            return copyValues(new SparseCoding(uid()).holding(dictionary).setParent(this), ParamMap.empty());
        }
    }
}
