package dev.sarm.io.array;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteOrder;
import java.util.OptionalInt;
import us.hebi.matlab.mat.format.BufferAllocator;
import us.hebi.matlab.mat.format.Mat5Reader;
import us.hebi.matlab.mat.format.Mat5Tag;
import us.hebi.matlab.mat.format.Mat5Type;
import us.hebi.matlab.mat.types.AbstractSource;
import us.hebi.matlab.mat.types.Source;

/**
 * MATLAB writes a byte for each value of a logical sparse matrix, but tags them as doubles, which the library refuses. This
 * reader corrects the tag. Only a sparse matrix has two arrays of int32 in a row, and its values follow them.
 */
final class LogicalSparseReader extends Mat5Reader {
    private static final int DOUBLE_TAG = 9;
    private static final int UINT8_TAG = 2;

    private final Corrected corrected;
    private final BufferAllocator allocator;

    /** The length of the array before this one, if it was of int32. */
    private int rowIndices = -1;

    static Mat5Reader of(Source source, BufferAllocator allocator) {
        return new LogicalSparseReader(new Corrected(source), allocator).setBufferAllocator(allocator);
    }

    private LogicalSparseReader(Corrected source, BufferAllocator allocator) {
        super(source);
        corrected = source;
        this.allocator = allocator;
    }

    @Override
    protected Mat5Reader createChildReader(Source source) {
        return of(source, allocator);
    }

    @Override
    protected Mat5Tag readTagWithExpectedType(Mat5Type expected) throws IOException {
        Mat5Tag tag = super.readTagWithExpectedType(expected);
        if (expected == Mat5Type.Int32) {
            corrected.comingValues = rowIndices;
        }
        rowIndices = expected == Mat5Type.Int32 ? tag.getNumBytes() / Integer.BYTES : -1;
        return tag;
    }

    private static final class Corrected extends AbstractSource {
        private final Source source;
        private OptionalInt readAhead = OptionalInt.empty();

        /** How many values the next tag has, if they are a sparse matrix's. */
        int comingValues = -1;

        Corrected(Source source) {
            super(1 << 12);
            this.source = source;
        }

        /** A tag is a type and a count of bytes. Up to 4 bytes, both share one int. */
        @Override
        public int readInt() throws IOException {
            int word = readAhead.isPresent() ? readAhead.getAsInt() : source.readInt();
            readAhead = OptionalInt.empty();
            int values = comingValues;
            comingValues = -1;
            if (values <= 0 || (word & 0xFFFF) != DOUBLE_TAG) {
                return word;
            }
            if (word == DOUBLE_TAG) {
                readAhead = OptionalInt.of(source.readInt());
            }
            return readAhead.orElse(word >> Short.SIZE) == values ? word - DOUBLE_TAG + UINT8_TAG : word;
        }

        @Override
        public AbstractSource order(ByteOrder order) {
            source.order(order);
            return this;
        }

        @Override
        public ByteOrder order() {
            return source.order();
        }

        @Override
        public long getPosition() {
            return source.getPosition();
        }

        @Override
        public void readBytes(byte[] buffer, int offset, int length) throws IOException {
            source.readBytes(buffer, offset, length);
        }

        @Override
        public boolean isMutatedByChildren() {
            return source.isMutatedByChildren();
        }

        @Override
        public Source readInflated(int bytes, int bufferSize) throws IOException {
            return source.readInflated(bytes, bufferSize);
        }

        @Override
        protected InputStream readBytesAsStream(long bytes) {
            throw new UnsupportedOperationException("only readInflated asks for a stream");
        }

        @Override
        public void close() throws IOException {
            source.close();
        }
    }
}
