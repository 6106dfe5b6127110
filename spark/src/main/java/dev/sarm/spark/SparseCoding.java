package dev.sarm.spark;

import dev.sarm.io.DataFiles;
import dev.sarm.learn.Options;
import dev.sarm.learn.coding.Dictionary;
import dev.sarm.learn.coding.Encoder;
import dev.sarm.learn.data.InputForm;
import dev.sarm.tensor.SparseMatrix;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.ml.Model;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Adds each row's sparse code. It holds an ordinary {@link Dictionary}, and saves it as {@code dictionary.npy}. */
public final class SparseCoding extends Model<SparseCoding> implements CodingParams, MLWritable {
    private static final long serialVersionUID = 1L;
    private static final String FILE = "dictionary.npy";

    private final String uid;
    private @Nullable PackedTensor atoms;

    /** For Spark's reader, which then fills it. */
    public SparseCoding(String uid) {
        this.uid = uid;
        setStageDefaults();
        setCodingDefaults();
    }

    /** Codes with a dictionary from anywhere. */
    public static SparseCoding of(Dictionary dictionary) {
        return new SparseCoding(Identifiable.randomUID("coding")).holding(dictionary);
    }

    public static SparseCoding load(String path) {
        return read().load(path);
    }

    public static MLReader<SparseCoding> read() {
        return StageFiles.reader(FILE, (coding, file) -> coding.holding(Dictionary.of(DataFiles.readTensor(file))));
    }

    SparseCoding holding(Dictionary dictionary) {
        atoms = new PackedTensor(dictionary.atoms());
        return this;
    }

    public Dictionary dictionary() {
        return Dictionary.of(Objects.requireNonNull(atoms).unpack());
    }

    public SparseCoding setFeaturesCol(String column) {
        return (SparseCoding) set(featuresCol(), column);
    }

    public SparseCoding setCodesCol(String column) {
        return (SparseCoding) set(codesCol(), column);
    }

    public SparseCoding setSparsity(int count) {
        return (SparseCoding) set(sparsity(), count);
    }

    public SparseCoding setLambda(double penalty) {
        return (SparseCoding) set(lambda(), penalty);
    }

    @Override
    public String uid() {
        return uid;
    }

    @Override
    public StructType transformSchema(StructType schema) {
        return withCodes(schema);
    }

    @Override
    public Dataset<Row> transform(Dataset<?> frame) {
        PackedTensor own = Objects.requireNonNull(atoms);
        Parcels.Shared<PackedTensor> shared =
                Parcels.Shared.of(frame.sparkSession().sparkContext(), own);
        CoderChoice choice = CoderChoice.of(this);
        String backend = getOrDefault(backend());
        CellReader reader = new CellReader(
                getOrDefault(featuresCol()), InputForm.of(own.shape().rowShape()));
        return AddedColumns.to(frame, transformSchema(frame.schema()), reader, closeLater -> {
            Encoder encoder =
                    choice.coder().prepare(Dictionary.of(shared.get().unpack()), Options.on(Tasks.forTask(backend)));
            closeLater.accept(encoder::close);
            return samples -> {
                SparseMatrix codes = encoder.encode(samples).coefficients();
                return IntStream.range(0, codes.rows())
                        .mapToObj(row ->
                                List.<Object>of(Vectors.sparse(codes.columns(), codes.indices(row), codes.values(row))))
                        .toList();
            };
        });
    }

    @Override
    public SparseCoding copy(ParamMap extra) {
        SparseCoding copy = new SparseCoding(uid);
        copy.atoms = atoms;
        return copyValues(copy, extra).setParent(parent());
    }

    @Override
    public MLWriter write() {
        return StageFiles.writer(
                this,
                FILE,
                (coding, file) -> DataFiles.writeNpy(coding.dictionary().atoms(), file));
    }
}
