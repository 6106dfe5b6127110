package dev.sarm.io.array;

import static dev.sarm.tensor.InvalidInputException.require;

import dev.sarm.io.support.ByteSink;
import dev.sarm.io.support.Source;
import dev.sarm.learn.data.Recording;
import dev.sarm.learn.data.Samples;
import dev.sarm.tensor.DType;
import dev.sarm.tensor.InvalidInputException;
import dev.sarm.tensor.Shape;
import dev.sarm.tensor.Tensor;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import javax.sound.sampled.AudioFormat;
import javax.sound.sampled.AudioInputStream;
import javax.sound.sampled.AudioSystem;
import javax.sound.sampled.UnsupportedAudioFileException;

/** A WAV file as a sample for each step, with a value for each channel. Whole numbers are scaled to lie from −1 to below 1. */
public final class WavFile {
    private static final int BUFFER_BYTES = 1 << 18;

    private WavFile() {}

    public static boolean startsLike(String start) {
        return start.startsWith("RIFF") && start.startsWith("WAVE", 8);
    }

    public static Samples read(Path file) throws IOException {
        try (InputStream bytes = new BufferedInputStream(Source.open(file), BUFFER_BYTES);
                AudioInputStream stored = AudioSystem.getAudioInputStream(bytes)) {
            AudioFormat.Encoding encoding = stored.getFormat().getEncoding();
            boolean companded =
                    encoding.equals(AudioFormat.Encoding.ALAW) || encoding.equals(AudioFormat.Encoding.ULAW);
            return decode(
                    companded ? AudioSystem.getAudioInputStream(AudioFormat.Encoding.PCM_SIGNED, stored) : stored,
                    stored.getFrameLength());
        } catch (UnsupportedAudioFileException unsupported) {
            throw new InvalidInputException("the WAV file is damaged or compressed; save it again as PCM", unsupported);
        }
    }

    private static Samples decode(AudioInputStream sound, long promised) throws IOException {
        AudioFormat format = sound.getFormat();
        int frame = format.getFrameSize();
        int width = frame / format.getChannels();
        boolean floats = format.getEncoding().equals(AudioFormat.Encoding.PCM_FLOAT);
        require(
                floats ? width == 4 || width == 8 : width >= 1 && width <= 4,
                "WAV samples of %s bits are not read",
                format.getSampleSizeInBits());
        DType dtype = width > 4 || (width == 4 && !floats) ? DType.FLOAT64 : DType.FLOAT32;
        byte[] buffer = new byte[Math.ceilDiv(BUFFER_BYTES, frame) * frame];
        try (ByteSink sink = new ByteSink()) {
            long steps = 0;
            for (int count; (count = sound.readNBytes(buffer, 0, buffer.length)) > 0; steps += count / frame) {
                if (floats) {
                    sink.write(buffer, count);
                } else {
                    sink.write(fractions(buffer, count / width, width), dtype);
                }
            }
            // A program that writes to a pipe cannot know the length, and claims nearly the largest.
            require(
                    steps == promised || promised * frame >= Integer.MAX_VALUE - (1 << 16),
                    "the file is truncated: its header promises %s steps, but it has %s",
                    promised,
                    steps);
            require(steps >= 1 && steps <= Recording.MOST_STEPS, "the WAV file has %s steps", steps);
            return StoredArray.of("<f" + dtype.bytes(), (int) steps, Shape.of(format.getChannels()), sink.finish());
        }
    }

    /** WAV is little-endian, and only its single bytes have no sign. */
    private static Tensor fractions(byte[] bytes, int count, int width) {
        return Tensor.table(count, 1, (sample, _) -> {
            int bits = 0;
            for (int at = sample * width; at < (sample + 1) * width; at++) {
                bits = (bits >>> 8) | (bytes[at] << 24);
            }
            return (width == 1 ? bits ^ Integer.MIN_VALUE : bits) * 0x1p-31;
        });
    }
}
