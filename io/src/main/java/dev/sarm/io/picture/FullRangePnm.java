package dev.sarm.io.picture;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A PGM or PPM file with its header's maximum raised to 255 or 65,535, since the decoder scales other maxima through
 * signed numbers and garbles the bright half.
 *
 * @param stretch the factor that makes up for it
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record FullRangePnm(byte[] bytes, double stretch) {
    private static final String GAP = "(?:\\s|#[^\\r\\n]*+){1,99}+";
    private static final Pattern HEADER =
            Pattern.compile("P([2356])" + GAP + "(\\d+)" + GAP + "(\\d+)" + GAP + "([1-9]\\d{0,4})(?=\\s)");

    /** Any other file stays as it is. */
    static FullRangePnm of(byte[] file) {
        Matcher header =
                HEADER.matcher(new String(file, 0, Math.min(file.length, 1 << 12), StandardCharsets.ISO_8859_1));
        if (!header.lookingAt()) {
            return new FullRangePnm(file, 1);
        }
        double given = Integer.parseInt(header.group(4));
        int full = given <= 255 ? 255 : 65_535;
        int kind = Integer.parseInt(header.group(1));
        double end = header.end()
                + 1
                + Double.parseDouble(header.group(2))
                        * Double.parseDouble(header.group(3))
                        * (kind == 6 ? 3 : 1)
                        * (full == 255 ? 1 : 2);
        if (kind >= 5
                && end < file.length
                && PictureFormat.of(Arrays.copyOfRange(file, (int) end, file.length))
                        .isPresent()) {
            throw PictureFormat.notRead("a PGM or PPM file of several pictures");
        }
        ByteArrayOutputStream changed = new ByteArrayOutputStream(file.length + 4);
        changed.write(file, 0, header.start(4));
        changed.writeBytes(Integer.toString(full).getBytes(StandardCharsets.US_ASCII));
        changed.write(file, header.end(), file.length - header.end());
        return new FullRangePnm(changed.toByteArray(), full / given);
    }
}
