"""Picture files as other programs write them. Each gives the picture that went in, or a message that says why not."""

import io
import itertools
import shutil
import struct
import subprocess
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

import facespace

WIDTH, HEIGHT = 75, 53
RGB = np.asarray(
    Image.fromarray(np.random.default_rng(3).integers(30, 226, (3, 4, 3), np.uint8)).resize((WIDTH, HEIGHT))
)
PICTURE = Image.fromarray(RGB)
GREY = np.asarray(PICTURE.convert("L"))
ALPHA = np.broadcast_to(np.linspace(-100, 500, WIDTH).clip(0, 255).astype(np.uint8), GREY.shape)
RGBA = np.dstack([RGB, ALPHA])
BLENDED = 255 - (255.0 - RGB) * ALPHA[..., None] / 255
RUBBISH = np.random.default_rng(4).integers(0, 256, GREY.shape, np.uint8)
ORIENTATIONS = range(1, 9)


@pytest.fixture
def read(tmp_path):
    def decoded(data, name="picture"):
        (tmp_path / name).write_bytes(data)
        return facespace.outline(tmp_path / name, [])

    return decoded


def assert_shows(decoded, expected, within=0.5):
    expected = np.atleast_3d(np.asarray(expected, float))
    assert decoded.shape[:2] == expected.shape[:2]
    assert np.abs(decoded - expected).mean() <= within


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def converted(folder, command, data, source, target):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    (folder / source).write_bytes(data)
    subprocess.run([*command, target], cwd=folder, check=True, capture_output=True)
    return (folder / target).read_bytes()


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        (kind, mode)
        for kind, modes in {
            "BMP": "1 L P RGB",
            "GIF": "1 L P",
            "PNG": "1 L P RGB",
            "PPM": "1 L RGB",
            "TIFF": "1 L P RGB CMYK YCbCr",
        }.items()
        for mode in modes.split()
    ],
)
def test_what_pillow_writes(read, kind, mode):
    image = PICTURE.convert(mode)
    assert_shows(read(saved(image, kind)), image.convert("RGB"), 1 if mode == "YCbCr" else 0)


@pytest.mark.parametrize("kind", ["AVIF", "BMP", "PNG", "TIFF", "WEBP"])
def test_transparency_is_blended_over_white(read, kind):
    options = {"quality": 100} if kind == "AVIF" else {"lossless": True}
    assert_shows(read(saved(Image.fromarray(RGBA), kind, **options)), BLENDED, 2 if kind == "AVIF" else 0.5)


def test_a_transparent_colour_of_a_gif_is_white(read):
    decoded = read(saved(Image.fromarray(GREY), "GIF", transparency=int(GREY[0, 0]), optimize=False))
    assert_shows(decoded, np.where(GREY[0, 0] == GREY, 255, GREY), 0)


@pytest.mark.parametrize("kind", ["AVIF", "GIF", "PNG", "TIFF", "WEBP"])
def test_the_first_of_several_frames(read, kind):
    first = Image.fromarray(GREY).convert("RGB")
    assert_shows(read(saved(first, kind, save_all=True, append_images=[ImageOps.invert(first)])), GREY, 2)


@pytest.mark.parametrize("kind", ["BMP", "GIF", "TIFF"])
@pytest.mark.parametrize(("position", "signature"), [(128, b"DICM"), (2048, b"PCD_")])
def test_no_other_decoder_is_picked_by_content(read, kind, position, signature):
    data = bytearray(
        saved(PICTURE.convert("1") if kind == "GIF" else PICTURE, kind, comment=bytes(3000), compression="packbits")
    )
    data[position : position + len(signature)] = signature
    assert_shows(read(data), Image.open(io.BytesIO(data), formats=[kind]).convert("RGB"), 0)


def bmp(rows, bits, *, header=40, compression=0, masks=(), palette=b"", height=HEIGHT, colours=0):
    if not isinstance(rows, bytes):
        rows = b"".join(row.tobytes() + bytes(-row.nbytes % 4) for row in (rows[::-1] if height > 0 else rows))
    if header == 12:
        info = struct.pack("<IHHHH", 12, WIDTH, height, 1, bits)
    else:
        info = struct.pack("<IiiHHIIiiII", header, WIDTH, height, 1, bits, compression, 0, 0, 0, colours, 0)
        info = (info + struct.pack(f"<{len(masks)}I", *masks)).ljust(header, b"\0")
    start = 14 + len(info) + len(palette)
    return b"BM" + struct.pack("<III", start + len(rows), 0, start) + info + palette + rows


def bgrx(fourth):
    return np.dstack([RGB[..., ::-1], np.broadcast_to(np.uint8(fourth), GREY.shape)])


def packed(widths, dtype):
    word = np.zeros(GREY.shape, dtype)
    for channel, width in enumerate(widths):
        word = word << width | np.rint(RGB[..., channel] / 255 * (2**width - 1)).astype(dtype)
    return word


BGR_MASKS = (0xFF0000, 0xFF00, 0xFF)
USUAL_BMP = bmp(RGB[..., ::-1], 24)
BMPS = {
    "zeros in the fourth byte": (bmp(bgrx(0), 32), RGB, 0),
    "half in the fourth byte": (bmp(bgrx(128), 32), RGB, 0),
    "rubbish in the fourth byte": (bmp(bgrx(RUBBISH), 32), RGB, 0),
    "version 5 without masks": (bmp(bgrx(0), 32, header=124), RGB, 0),
    "masks without alpha": (bmp(bgrx(RUBBISH), 32, header=108, compression=3, masks=BGR_MASKS), RGB, 0),
    "alpha that is all zero": (bmp(bgrx(0), 32, header=124, compression=3, masks=(*BGR_MASKS, 255 << 24)), RGB, 0),
    "alpha": (bmp(RGBA, 32, header=56, compression=3, masks=(*BGR_MASKS[::-1], 255 << 24)), BLENDED, 0.5),
    "555": (bmp(packed((5, 5, 5), "<u2"), 16), RGB, 2.5),
    "565": (bmp(packed((5, 6, 5), "<u2"), 16, compression=3, masks=(0xF800, 0x7E0, 0x1F)), RGB, 2.5),
    "ten bits": (bmp(packed((10, 10, 10), "<u4"), 32, compression=3, masks=(1023 << 20, 1023 << 10, 1023)), RGB, 0),
    "top down": (bmp(RGB[..., ::-1], 24, height=-HEIGHT), RGB, 0),
    "OS/2": (bmp(GREY, 8, header=12, palette=np.arange(256, dtype=np.uint8).repeat(3).tobytes()), GREY, 0),
    "too long by its header": (USUAL_BMP[:2] + struct.pack("<I", len(USUAL_BMP) + 2) + USUAL_BMP[6:], RGB, 0),
    "no lengths": (b"BM" + bytes(12) + USUAL_BMP[14:], RGB, 0),
    "a PNG inside": (bmp(saved(PICTURE, "PNG"), 0, compression=5), RGB, 0),
}


@pytest.mark.parametrize("name", BMPS)
def test_kinds_of_bmp(read, name):
    data, expected, within = BMPS[name]
    assert_shows(read(data), expected, within)


@pytest.mark.parametrize("bits", [4, 8])
def test_a_bmp_of_runs(read, bits):
    """Each row is five literal pixels, a jump over three, and a run."""
    literal, run = (bytes([1, 2, 3, 4, 5, 0]), 9) if bits == 8 else (b"\x12\x34\x50\0", 0x99)
    rows = b"".join(b"\0\5" + literal + b"\0\2\3\0" + bytes([y + 1, run]) + b"\0\0" for y in range(HEIGHT)) + b"\0\1"
    palette = (17 * np.arange(16, dtype=np.uint8)).repeat(4).tobytes()
    data = bmp(rows, bits, compression=1 if bits == 8 else 2, palette=palette, colours=16)
    expected = np.zeros(GREY.shape)
    expected[:, :5] = [1, 2, 3, 4, 5]
    expected[:, 8:] = 9 * np.tri(HEIGHT, WIDTH - 8)[::-1]
    assert_shows(read(data), 17 * expected, 0)
    with pytest.raises(facespace.DataError, match="cut-off BMP"):
        read(data[:-40])


def tiff(values, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, values, **{"photometric": "rgb" if values.ndim == 3 else "minisblack", **options})
    return file.getvalue()


def lab():
    to_lab = ImageCms.buildTransform(ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB"), "RGB", "LAB")
    return ImageCms.applyTransform(PICTURE, to_lab)


def without_tag(data, tag):
    """Renames it to one that means nothing."""
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        position = file.pages[0].tags[tag].offset
    return data[:position] + struct.pack("<H", 65000) + data[position + 2 :]


WEIGHTED = np.dstack([np.rint(RGB * (ALPHA[..., None] / 255)), ALPHA]).astype(np.uint8)
TIFFS = {
    "half floats": (lambda: tiff(np.float16(GREY / 255)), GREY),
    "floats": (lambda: tiff(np.float32(RGB / 255), byteorder=">"), RGB),
    "doubles up to 255": (lambda: tiff(np.float64(RGB)), RGB),
    "wide integers up to 255": (lambda: saved(Image.fromarray(np.int32(GREY)), "TIFF"), GREY),
    "floats up to 65535": (lambda: tiff(np.float32(GREY) * 257), GREY),
    "16 bits": (lambda: tiff(RGB * np.uint16(257), byteorder=">", compression="zlib", predictor=True), RGB),
    "zero is white": (lambda: tiff(~(GREY * np.uint16(257)), photometric="miniswhite"), GREY),
    "planes": (
        lambda: tiff(np.moveaxis(RGBA, 2, 0), planarconfig="separate", extrasamples=[2], rowsperstrip=7),
        BLENDED,
    ),
    "tiles": (lambda: tiff(RGB, tile=(16, 32), bigtiff=True), RGB),
    "tiles in planes": (lambda: tiff(np.moveaxis(RGB, 2, 0), planarconfig="separate", tile=(32, 16)), RGB),
    "an unspecified extra value": (lambda: tiff(np.dstack([RGB, ALPHA]), extrasamples=[0]), RGB),
    "grey with two extra values": (
        lambda: tiff(
            np.dstack([GREY, ALPHA, RUBBISH]), photometric="minisblack", planarconfig="contig", extrasamples=[0, 0]
        ),
        GREY,
    ),
    "associated alpha": (lambda: tiff(WEIGHTED, extrasamples=[1]), BLENDED),
    "alpha without its tag": (lambda: without_tag(tiff(RGBA, extrasamples=[2]), 338), BLENDED),
    "zeros without a tag": (lambda: without_tag(tiff(bgrx(0), extrasamples=[2]), 338), RGB[..., ::-1]),
    "Lab": (lambda: saved(lab(), "TIFF"), RGB),
    "Lab of 16 bits": (
        lambda: tiff(
            tifffile.imread(io.BytesIO(saved(lab(), "TIFF"))).astype(np.uint16) * np.uint16([257, 256, 256]),
            photometric="cielab",
        ),
        RGB,
    ),
}


@pytest.mark.parametrize("name", TIFFS)
def test_kinds_of_tiff(read, name):
    make, expected = TIFFS[name]
    assert_shows(read(make()), expected, 1 if "Lab" in name else 0.5)


@pytest.mark.parametrize(
    "options", ["-c lzw:2", "-c zstd -t", "-c jpeg:95 -r 16", "-c jpeg:r:95 -t", "-c packbits -f lsb2msb"]
)
def test_compressed_tiff(read, tmp_path, options):
    data = converted(tmp_path, ["tiffcp", *options.split(), "in.tif"], tiff(RGB), "in.tif", "out.tif")
    assert_shows(read(data), RGB, 2 if "jpeg" in options else 0)


@pytest.mark.parametrize(
    "values", [np.float32(GREY) * 100, np.float32(RUBBISH) / 128 - 1, np.int16(GREY) * 16, GREY * np.nan]
)
def test_a_tiff_of_unknown_range_is_refused(read, values):
    with pytest.raises(facespace.DataError, match="does not say what white is"):
        read(tiff(values))


def with_preview(main, *, nested, tags=(), preview_type=1, **options):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(RGB[::4, ::4], subfiletype=preview_type, subifds=int(nested), extratags=tags)
        writer.write(main, **options)
    return file.getvalue()


MAKE = (271, "s", 0, "A camera maker", True)
SENSOR = GREY * np.uint16(16)


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("tags", [(), [MAKE]])
def test_a_preview_in_a_tiff_is_passed_over(read, nested, tags):
    assert_shows(read(with_preview(RGB, nested=nested, tags=tags)), RGB, 0)


def canon_tiff():
    data = tiff(RGB)
    count = struct.unpack_from("<H", data, 8)[0]
    return data[:4] + struct.pack("<I", len(data)) + b"CR\2\0" + data[12:] + data[8 : 14 + 12 * count]


RAWS = {
    "DNG": lambda: tiff(RGB, extratags=[(50706, "B", 4, (1, 4, 0, 0), True)]),
    "NEF and ARW": lambda: with_preview(SENSOR, nested=True, photometric="cfa"),
    "an unmarked preview": lambda: with_preview(SENSOR, nested=False, preview_type=0, photometric="cfa"),
    "unmarked sensor data": lambda: with_preview(SENSOR, nested=True, tags=[MAKE]),
    "only a preview": lambda: tiff(RGB, subfiletype=1, extratags=[MAKE]),
    "CR2": canon_tiff,
    "CR3": lambda: b"\0\0\0\x18ftypcrx \0\0\0\1crx isom" + saved(PICTURE, "JPEG"),
    "RAF": lambda: b"FUJIFILMCCD-RAW 0201" + saved(PICTURE, "JPEG"),
    "ORF": lambda: b"IIRO" + tiff(RGB)[4:],
    "RW2": lambda: b"IIU\0" + tiff(RGB)[4:],
}


@pytest.mark.parametrize("name", RAWS)
def test_a_raw_file_is_refused_whatever_its_name(read, name):
    with pytest.raises(facespace.DataError, match=r"a\.tif: is a camera's raw file.*convert it"):
        read(RAWS[name](), "a.tif")


def test_a_raw_file_is_also_known_by_its_name(read):
    with pytest.raises(facespace.DataError, match="raw file"):
        read(tiff(RGB), "a.NEF")
    assert_shows(read(saved(PICTURE, "PNG"), "a.dng"), RGB, 0)


def pam(values, most, kind):
    values = np.rint(np.atleast_3d(values) / 255 * most).astype(">u2" if most > 255 else "u1")
    fields = f"WIDTH {WIDTH}\nHEIGHT {HEIGHT}\n# a note\nDEPTH {values.shape[2]}\nMAXVAL {most}\nTUPLTYPE {kind}"
    return f"P7\n{fields}\nENDHDR\n".encode() + values.tobytes()


@pytest.mark.parametrize("most", [200, 255, 1023, 65535])
def test_kinds_of_pam(read, most):
    assert_shows(read(pam(GREY, most, "GRAYSCALE")), GREY)
    assert_shows(read(pam(RGBA, most, "RGB_ALPHA")), BLENDED)
    assert_shows(read(pam(np.dstack([255 - RGB, 255 - ALPHA]), most, "CMYK")), RGB * (ALPHA[..., None] / 255))


def test_kinds_of_pnm(read):
    bright = 255 * (GREY > 128)
    assert_shows(read(pam(bright, 1, "BLACKANDWHITE")), bright, 0)
    digits = "\n".join("".join("0" if level else "1" for level in row) for row in bright)
    assert_shows(read(f"P1\n{WIDTH} {HEIGHT}\n{digits}".encode()), bright, 0)
    assert_shows(read(f"P6\r\n{WIDTH} {HEIGHT}\r\n255\r\n".encode() + RGB.tobytes()), RGB, 0)


def stored_for(orientation):
    """What a camera stores so that the picture is upright once it is turned."""
    flip, turn = Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose
    undo = {
        2: flip,
        3: turn.ROTATE_180,
        4: turn.FLIP_TOP_BOTTOM,
        5: turn.TRANSPOSE,
        6: turn.ROTATE_90,
        7: turn.TRANSVERSE,
        8: turn.ROTATE_270,
    }
    return PICTURE.transpose(undo[orientation]) if orientation > 1 else PICTURE


def exif(orientation, code="H"):
    field = struct.pack(f">HHI{code}", 274, {"B": 1, "H": 3, "I": 4}[code], 1, orientation).ljust(12, b"\0")
    return b"Exif\0\0MM\0*\0\0\0\x08\0\1" + field + bytes(4)


def xmp(orientation):
    return f"<rdf:Description tiff:Orientation='{orientation}'/>".encode()


def png_text(key, text, **options):
    info = PngImagePlugin.PngInfo()
    (info.add_itxt if "XML" in key else info.add_text)(key, text, **options)
    return {"pnginfo": info}


def profile(name, data):
    return f"\n{name}\n{len(data):8}\n{data.hex(chr(10), -36)}\n"


TAGS = {
    "JPEG long": lambda n: {"exif": exif(n, "I")},
    "JPEG byte": lambda n: {"exif": exif(n, "B")},
    "JPEG XMP attribute": lambda n: {"xmp": xmp(n)},
    "JPEG XMP element": lambda n: {"xmp": f"<tiff:Orientation>{n}</tiff:Orientation>".encode()},
    "JPEG EXIF before XMP": lambda n: {"exif": exif(n), "xmp": xmp(3)},
    "PNG EXIF": lambda n: {"exif": exif(n)},
    "PNG text": lambda n: png_text("Raw profile type APP1", profile("generic profile", exif(n))),
    "PNG zipped text": lambda n: png_text("Raw profile type exif", profile("exif", exif(n)), zip=True),
    "PNG XMP": lambda n: png_text("XML:com.adobe.xmp", xmp(n).decode(), zip=n % 2 == 0),
    "PNG XMP profile": lambda n: png_text("Raw profile type xmp", profile("xmp", xmp(n))),
    "WEBP EXIF": lambda n: {"exif": exif(n), "lossless": True},
    "WEBP XMP": lambda n: {"xmp": xmp(n), "lossless": True},
    "TIFF": lambda n: {"tiffinfo": {274: n}},
    "TIFF XMP": lambda n: {"tiffinfo": {700: xmp(n)}},
    "TIFF YCbCr": lambda n: {"tiffinfo": {274: n}, "compression": "tiff_lzw"},
    "AVIF": lambda n: {"exif": exif(n)},
}


@pytest.mark.parametrize("name", TAGS)
def test_every_orientation_wherever_it_is_kept(read, name):
    for orientation in ORIENTATIONS:
        stored = stored_for(orientation).convert("YCbCr" if "YCbCr" in name else "RGB")
        assert_shows(read(saved(stored, name.split()[0], **TAGS[name](orientation))), RGB, 3)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_may_lack_its_end_marker_but_nothing_else(read, options):
    data = saved(PICTURE, "JPEG", **options)
    assert_shows(read(data[:-2]), read(data), 0)
    for length in range(3, len(data) - 3):
        with pytest.raises(facespace.DataError, match="cut-off JPEG"):
            read(data[:length])


@pytest.mark.parametrize(
    ("extension", "kind"), [("heic", "10 bits"), *itertools.product(["heic", "avif"], ["RGB", "RGBA", "L", "12 bits"])]
)
def test_what_libheif_writes(read, tmp_path, extension, kind):
    values, expected = {"RGBA": (RGBA, BLENDED), "L": (GREY, GREY)}.get(kind, (RGB, RGB))
    data, options = saved(Image.fromarray(values), "PNG"), ["--avif"] * (extension == "avif")
    if "bits" in kind:
        rows = b"".join(b"\0" + row.repeat(2).tobytes() for row in RGB)
        chunks = b"IHDR" + struct.pack(">IIB4B", WIDTH, HEIGHT, 16, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows), b"IEND"
        data = data[:8] + b"".join(struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
        options += ["-b", kind[:2]]
    else:
        options += ["-t", "32"]  # A thumbnail, which must be passed over.
    command = ["heif-enc", *options, "-q", "90", "in.png", "-o"]
    data = converted(tmp_path, command, data, "in.png", f"out.{extension}")
    assert_shows(read(data), expected, 3)


@pytest.mark.parametrize("options", [{"subsampling": "4:4:4"}, {"range": "limited"}, {"subsampling": "4:2:2"}])
def test_kinds_of_avif(read, options):
    data = saved(PICTURE, "AVIF", quality=95, **options)
    assert_shows(read(data), RGB, 2)
    with pytest.raises(facespace.DataError, match="cut-off HEIC or AVIF"):
        read(data[:-100])


def test_metadata_that_describes_several_images_as_on_recent_phones(read):
    data = bytearray(saved(PICTURE, "AVIF", xmp=b"<x/>"))
    reference = data.index(b"cdsc")
    data[reference + 6 : reference + 10] = struct.pack(">4H", 3, 1, 1, 1)
    # The boxes around it grow by what the list of brands gives up, so the pixels stay in place.
    for box, more in {b"cdsc": 4, b"iref": 4, b"meta": 4, b"ftyp": -4}.items():
        start = data.index(box) - 4
        struct.pack_into(">I", data, start, struct.unpack_from(">I", data, start)[0] + more)
    del data[data.index(b"meta") - 8 : data.index(b"meta") - 4]
    assert_shows(read(data), RGB, 3)
