package dev.sarm.jvm;

import dev.sarm.cpu.Allocator;
import dev.sarm.spi.Memory;
import dev.sarm.spi.View;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;

/** Memory as arrays on the Java heap. */
final class FloatHeap implements Allocator {
    @Override
    public Memory values(int count) {
        return new HeapMemory(new float[count], 0);
    }

    @Override
    public Memory bytes(int count) {
        return new HeapMemory(new byte[count], 0);
    }

    @Override
    public Memory ints(int count) {
        return new HeapMemory(new int[count], 0);
    }

    @Override
    public void free(Memory memory) {
        // The collector does it.
    }

    @Override
    public Buffer buffer(Memory start, int count) {
        return FloatBuffer.wrap(array(start)).slice(HeapMemory.offset(start), count);
    }

    @Override
    public ByteBuffer byteBuffer(Memory start, int count) {
        return ByteBuffer.wrap(HeapMemory.bytes(start)).slice(HeapMemory.offset(start), count);
    }

    @Override
    public IntBuffer intBuffer(Memory start, int count) {
        return IntBuffer.wrap(HeapMemory.ints(start)).slice(HeapMemory.offset(start), count);
    }

    static float[] array(Memory memory) {
        return (float[]) ((HeapMemory) memory).array();
    }

    static float[] array(View view) {
        return array(view.start());
    }
}
