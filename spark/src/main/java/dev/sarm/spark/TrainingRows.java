package dev.sarm.spark;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.backend.Workspace;
import dev.sarm.io.array.SampleStore;
import dev.sarm.learn.Options;
import dev.sarm.learn.data.Dataset;
import dev.sarm.learn.data.InputForm;
import dev.sarm.learn.data.Labels;
import dev.sarm.learn.flow.Features;
import dev.sarm.learn.flow.Shard;
import dev.sarm.learn.flow.Shards;
import dev.sarm.learn.support.Weights;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.storage.StorageLevel;

/** A data frame's rows, dealt to parts and kept on the executors' disks for the length of a fit. */
final class TrainingRows implements AutoCloseable {
    /** Bounds the sample that the driver holds. */
    private static final int MOST_SAMPLE_VALUES = 1 << 26;

    /** Smaller arguments travel with each task. */
    private static final int BROADCAST_VALUES = 1 << 15;

    private final String fit = UUID.randomUUID().toString();
    private final JavaSparkContext context;
    private final JavaRDD<byte[]> blocks;
    private final CellReader reader;
    private final String backend;
    private final long seed;
    private final Survey survey;
    private final List<Parcels.Shared<WorkerFactory>> factories = new ArrayList<>();

    /** The broadcast arguments of the last job, which the next may use again. */
    private IdentityHashMap<Tensor, Parcels.Shared<PackedTensor>> shared = new IdentityHashMap<>();

    /** Opens a worker on an executor. */
    interface WorkerFactory extends Serializable {
        Shards.Worker open(Workspace workspace, Dataset part, Function<Features, Shard> place);
    }

    private interface Argument extends Supplier<PackedTensor>, Serializable {}

    /** @param rows of a sample and a label */
    TrainingRows(org.apache.spark.sql.Dataset<Row> rows, FitParams params) {
        context = JavaSparkContext.fromSparkContext(rows.sparkSession().sparkContext());
        reader = new CellReader(
                params.getOrDefault(params.featuresCol()),
                InputForm.of(shape(rows, params.getOrDefault(params.shape()))));
        backend = params.getOrDefault(params.backend());
        long given = (Long) params.getOrDefault(params.seed());
        seed = given;
        int wanted = (Integer) params.getOrDefault(params.parts());
        int parts = wanted > 0 ? wanted : Tasks.atOnce(context, () -> rows.rdd().getNumPartitions());
        int each = Math.ceilDiv(
                Math.max(
                        1,
                        Math.min(
                                (Integer) params.getOrDefault(params.sampleSize()),
                                MOST_SAMPLE_VALUES / reader.shape().size())),
                parts);
        blocks = Dealer.deal(rows.javaRDD(), reader, parts).persist(StorageLevel.DISK_ONLY());
        try {
            survey = Parcels.sum(blocks, (part, some) -> Survey.of(part, some, each, given), Survey::plus);
            require(survey.rows() > 0, "there are no rows to train on");
        } catch (RuntimeException failure) {
            blocks.unpersist(false);
            throw failure;
        }
    }

    private static Shape shape(org.apache.spark.sql.Dataset<Row> rows, int[] given) {
        if (given.length > 0) {
            return Shape.of(given);
        }
        require(
                !rows.schema().fields()[0].dataType().equals(DataTypes.BinaryType),
                "pictures need a size; call setShape(height, width, channels)");
        List<Row> first = rows.takeAsList(1);
        if (first.isEmpty() || !(first.get(0).get(0) instanceof Vector vector)) {
            throw new InvalidInputException("there are no rows to train on, or the first has a null");
        }
        return Shape.of(vector.size());
    }

    /** For the driver's own work. */
    Options options() {
        return Options.on(Tasks.backend(backend)).withSeed(seed);
    }

    /** Of all rows, by label. */
    SortedMap<String, Long> classSizes() {
        return survey.classSizes();
    }

    Dataset sample() {
        return survey.sample(reader.shape());
    }

    /** The parts, each with a worker from the factory. Their answers are added in a tree. */
    Shards shards(WorkerFactory factory) {
        int neighbours = Math.ceilDiv(survey.drawn().size(), Tasks.executors(context));
        factories.add(Parcels.Shared.of(context.sc(), factory));
        Part part = new Part(
                fit,
                factories.getLast(),
                reader,
                backend,
                neighbours,
                survey.firstPart(),
                survey.rows(),
                survey.bytes(),
                seed);
        return new Shards() {
            @Override
            public long samples() {
                return survey.rows();
            }

            @Override
            public int parts() {
                return survey.drawn().size();
            }

            @Override
            public Weights sum(Shards.Job job, Map<String, Tensor> arguments) {
                return new Weights("", PackedTensor.unpackAll(aggregate(blocks, part, job, send(arguments))));
            }
        };
    }

    private static Map<String, PackedTensor> aggregate(
            JavaRDD<byte[]> blocks, Part part, Shards.Job job, Map<String, Argument> arguments) {
        return Parcels.sum(blocks, (index, rows) -> part.answer(index, rows, job, arguments), (first, second) -> {
            Map<String, PackedTensor> sum = new HashMap<>(first);
            second.forEach((name, array) -> sum.merge(name, array, PackedTensor::plus));
            return sum;
        });
    }

    private Map<String, Argument> send(Map<String, Tensor> arguments) {
        IdentityHashMap<Tensor, Parcels.Shared<PackedTensor>> earlier = shared;
        shared = new IdentityHashMap<>();
        Map<String, Argument> sent = new HashMap<>();
        arguments.forEach((name, array) -> {
            if (array.shape().size() < BROADCAST_VALUES) {
                PackedTensor packed = new PackedTensor(array);
                sent.put(name, () -> packed);
            } else {
                Parcels.Shared<PackedTensor> broadcast = shared.computeIfAbsent(
                        array,
                        key -> Objects.requireNonNullElseGet(
                                earlier.remove(key), () -> Parcels.Shared.of(context.sc(), new PackedTensor(key))));
                sent.put(name, broadcast::get);
            }
        });
        earlier.values().forEach(Parcels.Shared::destroy);
        return sent;
    }

    /**
     * All that an executor needs to answer for a part.
     *
     * @param factory holds the layers, so it is unpacked only to open a worker
     * @param neighbours how many parts stay in one executor
     */
    private record Part(
            String fit,
            Parcels.Shared<WorkerFactory> factory,
            CellReader reader,
            String backend,
            int neighbours,
            int firstPart,
            long total,
            boolean bytes,
            long seed)
            implements Serializable {
        Map<String, PackedTensor> answer(
                int index, Iterator<RowBlock> rows, Shards.Job job, Map<String, Argument> arguments) {
            if (!rows.hasNext()) {
                return Map.of();
            }
            Map<String, Tensor> given = arguments.entrySet().stream()
                    .collect(Collectors.toMap(
                            Map.Entry::getKey,
                            argument -> argument.getValue().get().unpack()));
            return PackedTensor.packAll(ResidentWorker.run(
                    fit,
                    index,
                    () -> Tasks.forTask(backend, neighbours),
                    workspace -> open(workspace, index, rows),
                    job,
                    new Weights("", given)));
        }

        private Shards.Worker open(Workspace workspace, int index, Iterator<RowBlock> rows) {
            SampleStore store = workspace.own(
                    () -> new SampleStore(reader.shape(), bytes, workspace.heapBudget() / 3), SampleStore::close);
            List<String> labels = new ArrayList<>();
            DoubleStream.Builder ratios = DoubleStream.builder();
            rows.forEachRemaining(block -> {
                block.addTo(store, reader.shape());
                labels.addAll(block.labels());
                block.aspectRatios().forEach(ratios);
            });
            return factory.get()
                    .open(
                            workspace,
                            new Dataset(
                                    Sample.withAspectRatios(
                                            store.samples(), ratios.build().toArray()),
                                    Labels.of(labels)),
                            features -> Shard.of(features, index, index == firstPart, total, seed));
        }
    }

    /** A task may have run away from its rows, so the workers are released both beside the rows and on any free core. */
    @Override
    public void close() {
        String finished = fit;
        if (!context.sc().isStopped()) {
            int tasks = 2 * context.defaultParallelism();
            blocks.map(block -> 0)
                    .union(context.parallelize(Collections.nCopies(tasks, 0), tasks))
                    .foreachPartition(_ -> ResidentWorker.release(finished));
            blocks.unpersist(false);
            shared.values().forEach(Parcels.Shared::destroy);
            factories.forEach(Parcels.Shared::destroy);
        }
    }
}
