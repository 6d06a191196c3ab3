import numpy as np
import pytest
import tifffile
from PIL import Image
from support import files
from support.engine import TYPES
from support.samples import noise, raw_tiff


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.tif"


@pytest.mark.parametrize("dtype", [*TYPES, np.float16, np.int64])
@pytest.mark.parametrize(
    "layout",
    [
        {"rowsperstrip": 7, "byteorder": ">"},
        {"tile": (16, 16), "compression": "zlib", "bigtiff": True},
        {"tile": (16, 32), "planarconfig": "separate", "byteorder": ">"},
    ],
)
def test_every_type_and_layout(path, dtype, layout):
    array = noise((19, 21, 2), dtype)
    layout = {"planarconfig": "contig"} | layout
    stored = np.moveaxis(array, 2, 0) if layout["planarconfig"] == "separate" else array
    tifffile.imwrite(path, stored, photometric="minisblack", extrasamples=[0], **layout)
    found = files.read(path).array
    assert np.array_equal(found, array.astype(found.dtype))
    assert found.dtype == {np.float16: "f4", np.int64: "f8"}.get(dtype, dtype)


@pytest.mark.parametrize("bits", [1, 2, 4, 6, 10, 12, 14, 20, 31])
def test_packed_bits(path, bits):
    values = noise((3, 5), np.uint32) >> (32 - bits)
    stream = (values[..., None] >> np.arange(bits)[::-1] & 1).reshape(3, -1).astype(np.uint8)
    path.write_bytes(raw_tiff(np.packbits(stream, axis=1).tobytes(), 5, 3, bits))
    assert np.array_equal(
        files.read(path).array, np.rint(values * 255 / (2**bits - 1)) if bits < 8 else values
    )


@pytest.mark.parametrize(
    ("mode", "compression"),
    [
        ("RGBA", "tiff_lzw"),
        ("P", "packbits"),
        ("1", "group4"),
        ("RGB", "jpeg"),
        ("YCbCr", "jpeg"),
        ("CMYK", "raw"),
        ("YCbCr", "tiff_lzw"),
    ],
)
def test_colours_and_codecs(path, mode, compression):
    Image.fromarray(noise((19, 21, 3))).convert(mode).save(path, compression=compression)
    with Image.open(path) as image:
        expected = np.array(image.convert("L" if mode == "1" else "RGB"))
    np.testing.assert_allclose(files.read(path).array, expected, atol=2)


def test_min_is_white_is_only_shown_inverted(path):
    tifffile.imwrite(path, noise((4, 5)), photometric="miniswhite")
    picture = files.read(path)
    assert picture.inverted and np.array_equal(picture.array, noise((4, 5)))


@pytest.mark.parametrize("one_directory", [False, True])
def test_imagej_hyperstack(path, one_directory):
    stack = noise((2, 4, 3, 5, 6), np.uint16)
    metadata = {"axes": "TZCYX", "unit": "micron", "spacing": 1.5, "finterval": 0.25}
    tifffile.imwrite(
        path,
        stack,
        imagej=True,
        resolution=(1 / 0.054, 2),
        metadata=metadata,
        truncate=one_directory,
        byteorder=">",
    )
    picture = files.read(path)
    assert np.array_equal(picture.samples, np.moveaxis(stack, 2, 4))
    assert (picture.spacing, picture.unit, picture.frame_interval) == ((0.054, 0.5, 1.5), "um", 0.25)
    assert not picture.is_color


@pytest.mark.parametrize("axes", ["TZC", "TCZ", "ZTC", "ZCT", "CTZ", "CZT"])
def test_ome_in_every_order(path, axes):
    stack = noise((2, 3, 4, 5, 6))
    metadata = {
        "axes": axes + "YX",
        "PhysicalSizeX": 54,
        "PhysicalSizeXUnit": "nm",
        "PhysicalSizeY": 0.1,
        "PhysicalSizeZ": 2,
    }
    with tifffile.TiffWriter(path, ome=True) as writer:
        writer.write(stack, photometric="minisblack", metadata=metadata)
        writer.write(noise((5, 6), seed=1))
    picture = files.read(path)
    assert np.array_equal(picture.samples, stack.transpose([(axes + "YX").index(axis) for axis in "TZYXC"]))
    assert (picture.spacing, picture.unit) == (pytest.approx((54, 100, 2000)), "nm")


def test_previews_are_passed_over_and_odd_pages_reported(path):
    with tifffile.TiffWriter(path) as writer:
        for shape, kind in [((8, 9), 0), ((4, 4), 1), ((8, 9), 0), ((2, 7), 0)]:
            writer.write(noise(shape), subfiletype=kind)
    picture = files.read(path)
    assert picture.array.shape == (2, 8, 9) and len(picture.warnings) == 1


@pytest.mark.parametrize(
    ("resolution", "per", "spacing", "unit"),
    [
        ((5_000_000, 27), "CENTIMETER", 0.054, "um"),
        (25400 / 0.5, "INCH", 0.5, "um"),
        (20, "CENTIMETER", 0.5, "mm"),
        (300, "INCH", 1, "px"),
        (28.346, "CENTIMETER", 1, "px"),
    ],
)
def test_resolution_counts_unless_it_is_for_print(path, resolution, per, spacing, unit):
    tifffile.imwrite(path, noise((4, 5)), resolution=(resolution, resolution), resolutionunit=per)
    picture = files.read(path)
    assert (picture.spacing[0], picture.unit) == (spacing, unit)


def test_ome_file_of_a_set_gives_its_own_image(path):
    pixels = '<Image><Pixels DimensionOrder="XYCZT" SizeC="{}" SizeZ="{}" SizeT="1">{}</Pixels></Image>'
    data = "<TiffData><UUID>urn:uuid:{}</UUID></TiffData>"
    images = pixels.format(1, 6, data.format("a")) + pixels.format(2, 3, data.format("b"))
    tifffile.imwrite(
        path, noise((6, 7, 8)), description=f'<OME UUID="urn:uuid:b">{images}</OME>', metadata=None
    )
    picture = files.read(path)
    assert picture.samples.shape == (1, 3, 7, 8, 2) and picture.warnings == []


def test_imagej_micrometres_with_a_resolution_per_centimetre(path):
    tags = {"description": "ImageJ=\nunit=um\n", "resolution": (20000, 20000), "resolutionunit": "CENTIMETER"}
    tifffile.imwrite(path, noise((4, 5)), metadata=None, **tags)
    picture = files.read(path)
    assert (picture.spacing, picture.unit) == ((0.5, 0.5, 1), "um")


def test_tiles_that_were_left_out_are_blank(path):
    tiles = [noise((16, 16)), None, None, noise((16, 16), seed=1)]
    tifffile.imwrite(path, iter(tiles), shape=(32, 32), dtype="u1", tile=(16, 16))
    assert np.array_equal(
        files.read(path).array, np.block([[tiles[0], 0 * tiles[0]], [0 * tiles[0], tiles[3]]])
    )
