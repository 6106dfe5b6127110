package dev.sarm.io.picture;

import com.twelvemonkeys.imageio.color.ColorProfiles;
import dev.sarm.io.SampleType;
import java.awt.color.CMMException;
import java.awt.color.ColorSpace;
import java.awt.color.ICC_Profile;
import java.awt.color.ProfileDataException;
import java.awt.image.ColorConvertOp;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferUShort;
import java.awt.image.Raster;
import java.awt.image.WritableRaster;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Converts the grey or RGB of an ICC profile to sRGB, in the same way whatever the file's format. */
final class ColourProfile {
    private static final int LEVELS = 65_535;
    private static final int SPACE_OFFSET = 16;
    private static final int GRAY = 0x47524159;
    private static final int RGB = 0x52474220;

    /** A folder's pictures share a few profiles, and preparing one takes longer than decoding a small picture. */
    private static final Map<ByteBuffer, Optional<ColourProfile>> PREPARED = new ConcurrentHashMap<>();

    private static final int MOST_PREPARED = 16;
    private static final int PROBED_LEVELS = 8;

    private final ColorConvertOp conversion;
    private final int colours;

    private ColourProfile(ICC_Profile profile) {
        conversion = new ColorConvertOp(new ICC_Profile[] {profile, ICC_Profile.getInstance(ColorSpace.CS_sRGB)}, null);
        colours = profile.getNumComponents();
    }

    /** 1 for grey, 3 for RGB, and 0 for any other kind of profile. */
    static int colours(ByteBuffer profile) {
        int space = profile.limit() < SPACE_OFFSET + Integer.BYTES
                ? 0
                : profile.slice().getInt(SPACE_OFFSET);
        return space == GRAY ? 1 : space == RGB ? 3 : 0;
    }

    /** Nothing if the picture is in sRGB already, or if its profile is one that viewers ignore too. */
    static Optional<ColourProfile> of(PictureMetadata metadata, int colours) {
        return metadata.forColours(colours).profile().flatMap(profile -> {
            byte[] bytes = new byte[profile.remaining()];
            profile.get(bytes);
            if (PREPARED.size() > MOST_PREPARED) {
                PREPARED.clear();
            }
            return PREPARED.computeIfAbsent(ByteBuffer.wrap(bytes), key -> prepare(bytes));
        });
    }

    private static Optional<ColourProfile> prepare(byte[] bytes) {
        try {
            return Optional.of(new ColourProfile(ColorProfiles.createProfile(bytes.clone())))
                    .filter(ColourProfile::changesColours);
        } catch (IllegalArgumentException | IndexOutOfBoundsException | CMMException | ProfileDataException unusable) {
            return Optional.empty();
        }
    }

    /** The many editions of sRGB differ by less than two levels in 255. */
    private boolean changesColours() {
        double[] grid = IntStream.range(0, 3 * PROBED_LEVELS * PROBED_LEVELS * PROBED_LEVELS)
                .mapToDouble(at ->
                        32 + 28 * Math.floorMod(at / 3 / (int) Math.pow(PROBED_LEVELS, at % 3), PROBED_LEVELS))
                .toArray();
        double[] converted = toSrgb(grid.clone(), colours, 255);
        return IntStream.range(0, grid.length).anyMatch(at -> Math.abs(converted[at] - grid[at]) > 2);
    }

    /** Converts in place a row from 0 to white, whose pixels each have so many bands and start with their colours. */
    double[] toSrgb(double[] row, int bands, double white) {
        int width = row.length / bands;
        WritableRaster own = Raster.createInterleavedRaster(DataBuffer.TYPE_USHORT, width, 1, colours, null);
        WritableRaster standard = Raster.createInterleavedRaster(DataBuffer.TYPE_USHORT, width, 1, 3, null);
        short[] in = ((DataBufferUShort) own.getDataBuffer()).getData();
        short[] out = ((DataBufferUShort) standard.getDataBuffer()).getData();
        for (int x = 0; x < width; x++) {
            for (int band = 0; band < colours; band++) {
                in[x * colours + band] = (short) SampleType.UINT16.rounded(row[x * bands + band] * (LEVELS / white));
            }
        }
        synchronized (conversion) {
            conversion.filter(own, standard);
        }
        for (int x = 0; x < width; x++) {
            for (int band = 0; band < colours; band++) {
                row[x * bands + band] = Short.toUnsignedInt(out[3 * x + band]) * (white / LEVELS);
            }
        }
        return row;
    }
}
