package dev.sarm.io.picture;

import dev.sarm.tensor.InvalidInputException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The formats of pictures, with their first bytes and their names' endings. Those that are not read are here to be named. */
public enum PictureFormat {
    CAMERA_RAW(
            "camera raw",
            "II\\*\0.{4}CR\2|II\u001A\0\0\0HEAPCCDR|.{4}ftypcrx |IIR[OS]\b\0|MMOR\0|IIU\0|FUJIFILMCCD-RAW|FOVb|\0MRM",
            "dng|cr[23w]|nef|nrw|arw|sr[2fw]|orf|rw[2l]|raf|pef|x3f|mrw|3fr|iiq|erf|kdc|dcr|mef|mos"),
    DICOM("DICOM", ".{128}DICM[\0\2\b]", "dcm|dicom"),
    PNG("PNG", "\u0089PNG", "a?png"),
    JPEG("JPEG", "\u00FF\u00D8\u00FF", "jpe?g|jpe|jfif|mpo|jls"),
    GIF("GIF", "GIF8[79]a", "gif"),
    TIFF("TIFF", "II[*+]\0|MM\0[*+]", "tiff?"),
    BMP("BMP", "BM.{4}\0\0\0\0|BM.{12}[\f(8l|]\0\0\0", "bmp|dib"),
    PNM("PGM", "P[1-7]\\s+[#\\dW]", "p[bgpna]m"),
    WEBP("WebP", "RIFF.{4}WEBP", "webp"),
    JPEG_2000("JPEG 2000", "\0\0\0\fjP  |\u00FFO\u00FFQ", "jp[2fxc]|j2[kc]"),
    JPEG_XL("JPEG XL", "\0\0\0\fJXL |\u00FF\n", "jxl"),
    JPEG_XR("JPEG XR", "II\u00BC[\0\1]", "jxr|wdp|hdp"),
    AVIF("AVIF", ".{4}ftyp(.{4}){0,8}avi[fs]", "avifs?"),
    HEIC("HEIC", ".{4}ftyp(hei[cxms]|hev[cxms]|m[is]f1)", "hei[cf]s?|hif"),
    PHOTOSHOP("Photoshop (PSD)", "8BPS\0", "ps[db]"),
    GIMP("GIMP (XCF)", "gimp xcf ", "xcf"),
    SVG("SVG", "(\u00EF\u00BB\u00BF)?(\\s*+<[?!][^>]*+>){0,9}\\s*+<svg[\\s>]", "svgz?"),
    EPS("EPS", "%!PS-Adobe-\\S+ EPSF|\u00C5\u00D0\u00D3\u00C6", "eps"),
    OPEN_EXR("OpenEXR", "v/1\1", "exr"),
    RADIANCE("Radiance HDR", "#\\?(RADIANCE|RGBE)", "rgbe"),
    PFM("PFM", "P[Ff]\\s\\d+\\s+\\d+\\s", "pfm"),
    FITS("FITS", "SIMPLE  = ", "fits?|fts"),
    NIFTI("NIfTI", ".{344}n[+i]1\0|.{4}n[+i]2\0\r\n", "nii"),
    MICROSCOPY("microscope", "ZISRAWFILE|\u00DA\u00CE\u00BE\n", "czi|nd2|lif"),
    ICON("ICO", "\0\0[\1\2]\0[^\0]\0", "ico|icns"),
    TARGA("TGA", "\0\0[\2\3\n\13]\0{9}[^\0]", "tga"),
    PCX("PCX", "\n[\0\2-\5]\1[\1\2\4\b]\0\0", "pcx"),
    QOI("QOI", "qoif\0", "qoi"),
    DDS("DDS", "DDS \\|\0", "dds"),
    SGI("SGI", "\1\u00DA[\0\1][\1\2]\0", "sgi"),
    SUN_RASTER("Sun raster", "Y\u00A6j\u0095", "ras"),
    X_WINDOW("XPM or XBM", "/\\* XPM \\*/|#define \\S+_width ", "x[pb]m");

    static final String READ = "PNG, JPEG, WebP, TIFF, GIF, BMP, PGM or PPM";

    /** Every signature lies within so many bytes. */
    public static final int START = 512;

    private static final Pattern NAME = Pattern.compile(Arrays.stream(values())
            .map(format -> format.endings)
            .collect(Collectors.joining("|", "(?is).*\\.(", ")(\\.gz)?")));

    private final String title;
    private final Pattern signature;
    private final String endings;

    PictureFormat(String title, String signature, String endings) {
        this.title = title;
        this.signature = Pattern.compile(signature, Pattern.DOTALL);
        this.endings = endings;
    }

    /** Of a file that starts with these bytes, one character each. */
    public static Optional<PictureFormat> of(String start) {
        for (PictureFormat format : values()) {
            if (format.signature.matcher(start).lookingAt()) {
                return Optional.of(format);
            }
        }
        return Optional.empty();
    }

    public static Optional<PictureFormat> of(byte[] file) {
        return of(new String(file, 0, Math.min(file.length, START), StandardCharsets.ISO_8859_1));
    }

    /** Whether a file of this name is meant as a picture. */
    public static boolean isPictureName(String name) {
        return NAME.matcher(name).matches();
    }

    String title() {
        return title;
    }

    /** The refusal of a sound file, such as of "a TIFF compressed by Zstandard". */
    static InvalidInputException notRead(String kind) {
        return new InvalidInputException(
                "this is " + kind + ", which sarm does not read; convert it to PNG or plain TIFF, or save it as .npy");
    }

    InvalidInputException notRead() {
        return notRead("a picture in the " + title + " format");
    }

    InvalidInputException animated() {
        return new InvalidInputException("this is an animated " + title
                + ", which sarm does not read; save the frames that you need as pictures");
    }
}
