package dev.sarm.spark;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.function.BinaryOperator;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** Whatever Spark shuffles, broadcasts or collects travels as bytes, since Kryo can write neither records nor immutable lists. */
final class Parcels {
    private Parcels() {}

    static byte[] pack(Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return bytes.toByteArray();
    }

    /** Only for what this application packed. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    static <T> T unpack(byte[] bytes) {
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return (T) in.readObject();
        } catch (IOException | ClassNotFoundException failure) {
            throw new IllegalStateException(failure);
        }
    }

    /** A value that is sent once to each executor. */
    record Shared<T>(Broadcast<byte[]> bytes) implements Serializable {
        static <T> Shared<T> of(SparkContext context, T value) {
            return new Shared<>(JavaSparkContext.fromSparkContext(context).broadcast(pack(value)));
        }

        T get() {
            return unpack(bytes.value());
        }

        void destroy() {
            bytes.destroy();
        }
    }

    /** The answer for one part, from its blocks of rows. */
    interface Answer<T> extends Serializable {
        T of(int part, Iterator<RowBlock> blocks);
    }

    interface Sum<T> extends BinaryOperator<T>, Serializable {}

    /** Adds the answers of all parts in a tree. */
    static <T> T sum(JavaRDD<byte[]> blocks, Answer<T> answer, Sum<T> sum) {
        return unpack(Tasks.explained(() -> blocks.mapPartitionsWithIndex(
                        (part, packed) -> List.of(pack(answer.of(part, unpacking(packed))))
                                .iterator(),
                        true)
                .treeReduce((first, second) -> pack(sum.apply(unpack(first), unpack(second))))));
    }

    private static Iterator<RowBlock> unpacking(Iterator<byte[]> packed) {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return packed.hasNext();
            }

            @Override
            public RowBlock next() {
                return unpack(packed.next());
            }
        };
    }
}
