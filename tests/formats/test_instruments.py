"""The pixel sizes of electron microscopes."""

import struct

import numpy as np
import pytest
import tifffile
from PIL import Image
from support import files
from support.samples import noise

PLANE = noise((6, 512))
HITACHI = "[SemImageFile]\r\nInstructName=SU8200\r\nDataSize=512x6\r\nPixelSize=12.5\r\n"
JEOL = "$CM_FULL_SIZE 512 5\r\n$$SM_MICRON_BAR 80\r\n$$SM_MICRON_MARKER 1µm\r\n"


def tag(code, content):
    content = content.encode("latin-1") if isinstance(content, str) else content
    return (code, "B", len(content), content, True)


def olympus_block(offset):
    header = b"SIS0" + bytes(54) + struct.pack("<hhhI", 1, 1, 112, offset + 68)
    return header + struct.pack("<10xhdd", -9, 12.5, 12.5) + bytes(84)


@pytest.mark.parametrize(
    "tags",
    [
        [
            tag(
                34682,
                "[IScan]\r\nPixelWidth=1e-6\r\n[Scan]\r\nPixelWidth=1.25e-008\r\nPixelHeight=1.25e-008\r\n",
            )
        ],
        [tag(34680, "[Scan]\r\nPixelWidth=1,25e-008\r\n")],
        [
            tag(
                34683,
                '<FeiImage><pixelHeight unit="nm">12.5</pixelHeight><pixelWidth unit="nm">12.5</pixelWidth>',
            )
        ],
        [
            tag(
                34683,
                '<PixelSize><X unit="m" unitPrefixPower="1">1.25E-08</X><Y unit="m">1.25E-08</Y></PixelSize>',
            )
        ],
        [tag(34118, "0\r\n0\r\n0\r\n6.25e-009\r\nAP_WIDTH\r\nWidth = 6.401 µm\r\n")],
        [
            tag(
                34118,
                "AP_PIXEL_SIZE\r\nPixel Size = 3 nm\r\nAP_IMAGE_PIXEL_SIZE\r\nImage Pixel Size = 12.5 nm\r\n",
            )
        ],
        [tag(34118, "AP_PIXEL_SIZE\r\nPixel Size = 3 nm\r\nAP_WIDTH\r\nWidth = 6.4 µm\r\n")],
        [tag(40092, HITACHI.encode("utf-16-le"))],
        [tag(50431, "[SEM]\nPixelSizeX=1.25e-8\nPixelSizeY=1.25e-8\n")],
        [tag(65003, "nm"), tag(65004, "µm"), (65009, "d", 1, 12.5, True), (65010, "d", 1, 0.0125, True)],
    ],
)
@pytest.mark.parametrize("options", [{}, {"byteorder": ">", "bigtiff": True}])
def test_private_tags_go_before_the_resolution(tmp_path, tags, options):
    tifffile.imwrite(tmp_path / "a.tif", PLANE, extratags=tags, resolution=(5000, 5000), **options)
    picture = files.read(tmp_path / "a.tif")
    assert (picture.spacing, picture.unit, picture.warnings) == (pytest.approx((12.5, 12.5, 1)), "nm", [])


@pytest.mark.parametrize("ending", ["tif", "bmp", "jpg"])
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-16"])
@pytest.mark.parametrize("text", [HITACHI, JEOL], ids=["Hitachi", "JEOL"])
def test_a_text_file_beside_the_image(tmp_path, ending, encoding, text):
    Image.fromarray(PLANE).save(tmp_path / f"a.b.{ending}")
    (tmp_path / "a.b.txt").write_bytes(text.encode(encoding))
    picture = files.read(tmp_path / f"a.b.{ending}")
    assert (picture.spacing, picture.unit, picture.warnings) == ((12.5, 12.5, 1), "nm", [])


def test_a_text_file_of_another_size_or_kind(tmp_path):
    Image.fromarray(PLANE[:, ::2]).save(tmp_path / "a.png")
    (tmp_path / "a.txt").write_text(HITACHI)
    assert "512 columns" in files.read(tmp_path / "a.png").warnings[0]
    (tmp_path / "a.txt").write_text("PixelSize=5\n")
    assert files.read(tmp_path / "a.png").unit == "px"


def test_olympus_data_follow_a_rendering(tmp_path):
    data = noise((6, 512), "u2")
    with tifffile.TiffWriter(tmp_path / "a.tif") as writer:
        writer.write(noise((6, 512, 3)), metadata=None)
        writer.write(data, metadata=None, extratags=[(33560, "I", 1, 0x7ABCDEF1, True)])
    content = (tmp_path / "a.tif").read_bytes()
    content = content.replace(struct.pack("<I", 0x7ABCDEF1), struct.pack("<I", len(content)))
    (tmp_path / "a.tif").write_bytes(content + olympus_block(len(content)))
    (picture,) = files.read_all(tmp_path / "a.tif")
    assert np.array_equal(picture.array, data) and (picture.spacing[0], picture.unit) == (12.5, "nm")


@pytest.mark.parametrize(("mode", "spacing", "unit"), [("MAG", 0.5, "nm"), ("DIFF", 1, "px")])
def test_a_jeol_camera_lies_behind_the_magnification(tmp_path, mode, spacing, unit):
    optics = f"<ModeString>{mode}</ModeString><SelectorValue>20000</SelectorValue>"
    xml = f"<Tem><EosMode>eosTEM</EosMode><ImageFormingSystem>{optics}</ImageFormingSystem></Tem>"
    tags = {
        "resolution": (1000, 1000),
        "resolutionunit": "CENTIMETER",
        "extratags": [(271, "s", 0, "JEOL Ltd.", True)],
    }
    tifffile.imwrite(tmp_path / "a.tif", PLANE, description=xml, metadata=None, **tags)
    picture = files.read(tmp_path / "a.tif")
    assert (picture.spacing[0], picture.unit) == (spacing, unit)


def test_a_unit_that_is_no_length_gets_a_warning(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", PLANE, extratags=[tag(65003, "1/nm"), (65009, "d", 1, 0.1, True)])
    picture = files.read(tmp_path / "a.tif")
    assert picture.unit == "1/nm" and "no known length" in picture.warnings[0]
