"""PNG, JPEG, PNM and the desktop's formats."""

import numpy as np
import pytest
import skimage.data
from PIL import Image, ImageOps
from support import files
from support.engine import EngineError
from support.samples import noise


def indexed(indices, palette=None):
    image = Image.fromarray(indices, "P")
    image.putpalette((noise(768, seed=5) if palette is None else palette).tobytes())
    return image


@pytest.mark.parametrize("ending", ["jpg", "png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_is_upright(tmp_path, ending, orientation):
    stored = Image.fromarray(np.array([[0, 50, 100], [150, 200, 250]], np.uint8))
    exif = stored.getexif()
    exif[0x0112] = orientation
    stored.save(tmp_path / f"a.{ending}", exif=exif, **({"quality": 100} if ending == "jpg" else {}))

    found = files.read(tmp_path / f"a.{ending}").array
    assert found.shape == ((3, 2) if orientation >= 5 else (2, 3))
    np.testing.assert_allclose(found, np.array(ImageOps.exif_transpose(stored)), atol=3)


def test_a_16_bit_ramp_keeps_its_values(tmp_path):
    ramp = np.arange(4096, dtype=np.uint16).reshape(64, 64)
    Image.fromarray(ramp).save(tmp_path / "a.png")
    found = files.read(tmp_path / "a.png").array
    assert found.dtype == np.uint16 and np.array_equal(found, ramp)


@pytest.mark.parametrize("how", ["image", "bytes"])
@pytest.mark.parametrize(
    ("kind", "mode"),
    [("png", mode) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")]
    + [("bmp", mode) for mode in ("1", "L", "P", "RGB")]
    + [("gif", "L"), ("gif", "P"), ("tga", "L"), ("tga", "RGB"), ("ppm", "1"), ("ppm", "L"), ("ppm", "RGB")],
)
def test_content_tells_the_format(tmp_path, kind, mode, how):
    image = Image.fromarray(noise((13, 17, 4))).convert("RGBA" if "A" in mode else "RGB").convert(mode)
    path = tmp_path / "größe 图像.jpg"
    image.save(path, kind)
    assert [shape[2:] for *_, shape in files.list_shapes(path)] == [files.read(path).samples.shape[2:]]
    expected = image.convert("L" if mode in ("1", "L", "LA") else "RGB")
    assert np.array_equal(files.read(path, how).array, np.array(expected))


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_jpeg(tmp_path, mode, progressive):
    Image.fromarray(noise((19, 21, 3))).convert(mode).save(tmp_path / "a.jpg", progressive=progressive)
    with Image.open(tmp_path / "a.jpg") as image:
        expected = np.array(image.convert("L" if mode == "L" else "RGB"))
    np.testing.assert_allclose(files.read(tmp_path / "a.jpg").array, expected, atol=2)


def test_a_jpeg_that_lacks_only_its_last_marker_is_whole(tmp_path):
    Image.fromarray(noise((19, 21))).save(tmp_path / "a.jpg")
    (tmp_path / "b.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:-2])
    assert np.array_equal(files.read(tmp_path / "b.jpg").array, files.read(tmp_path / "a.jpg").array)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"P1 # a comment\n3 1\n1 01", [0, 255, 0]),
        (b"P2\n3 1\n4095\n0 17 4095\n", [0, 17, 4095]),
        (b"P2 3 1 15 0 1 15", [0, 17, 255]),
        (b"P3 1 1 255 1 2 3", [1, 2, 3]),
        (b"P5 2 1 65535\n\x01\x02\xff\xfe", [258, 65534]),
        (b"P5 2 1 255\n\n ", [10, 32]),
        (b"Pf\n1 2\n-1.0\n" + np.array([0.5, -2], "<f4").tobytes(), [-2, 0.5]),
    ],
)
def test_pnm(tmp_path, content, expected):
    (tmp_path / "a").write_bytes(content)
    assert files.read(tmp_path / "a").array.tolist() == expected


def test_a_gif_gives_its_first_frame_with_transparent_pixels_too(tmp_path):
    first, second = (indexed(noise((9, 9), seed=seed)) for seed in (1, 2))
    first.save(
        tmp_path / "a.gif",
        save_all=True,
        append_images=[second],
        transparency=int(first.getpixel((0, 0))),
        optimize=False,
    )
    assert np.array_equal(files.read(tmp_path / "a.gif", "labels").array, np.array(first))


@pytest.mark.parametrize("ending", ["gif", "png"])
def test_an_animation_is_reported(tmp_path, ending):
    first, second = (indexed(noise((9, 9), seed=seed)) for seed in (1, 2))
    first.save(tmp_path / f"a.{ending}", save_all=True, append_images=[second])
    first.save(tmp_path / f"b.{ending}")
    assert "animation" in files.read(tmp_path / f"a.{ending}").warnings[0]
    assert files.read(tmp_path / f"b.{ending}").warnings == []


RAMP = np.arange(256)
DISPLAY_MAPS = {
    "green": np.stack([0 * RAMP, RAMP, 0 * RAMP], 1),
    "hot": np.clip(3 * RAMP[:, None] - [0, 255, 510], 0, 255),
    "rainbow": 127.5 + 127.5 * np.cos(RAMP[:, None] / 40 + [0, 2, 4]),
    "grey": np.stack([RAMP] * 3, 1),
    "gamma": np.stack([255 * (RAMP / 255) ** 0.5] * 3, 1),
    "inverted": np.stack([255 - RAMP] * 3, 1),
}


@pytest.mark.parametrize("ending", ["png", "tif", "bmp", "gif"])
class TestColourMaps:
    def read(self, image, path):
        image.save(path, optimize=False)
        (picture,) = files.read_all(path)
        return picture

    @pytest.mark.parametrize("name", DISPLAY_MAPS)
    def test_one_for_display_leaves_the_values(self, tmp_path, ending, name):
        image = indexed(noise((9, 11)), DISPLAY_MAPS[name].astype(np.uint8))
        picture = self.read(image, tmp_path / f"a.{ending}")
        assert np.array_equal(picture.array, noise((9, 11))) and picture.inverted == (name == "inverted")

    @pytest.mark.parametrize("method", [0, 1, 2])
    @pytest.mark.parametrize("scene", ["astronaut", "immunohistochemistry"])
    def test_a_photograph_stays_in_colour(self, tmp_path, ending, method, scene):
        image = Image.fromarray(getattr(skimage.data, scene)()[::8, ::8]).quantize(256, method)
        assert np.array_equal(
            self.read(image, tmp_path / f"a.{ending}").array, np.array(image.convert("RGB"))
        )

    def test_greys_in_any_order_are_grey(self, tmp_path, ending):
        image = indexed(noise((9, 11)), np.repeat(noise(256, seed=3), 3))
        assert np.array_equal(self.read(image, tmp_path / f"a.{ending}").array, np.array(image.convert("L")))


@pytest.mark.parametrize(("dpi", "spacing", "unit"), [(300, 1, "px"), (2400, 1, "px"), (50800, 0.5, "um")])
def test_a_png_resolution_counts_unless_it_is_for_print(tmp_path, dpi, spacing, unit):
    Image.fromarray(noise((4, 5))).save(tmp_path / "a.png", dpi=(dpi, dpi))
    picture = files.read(tmp_path / "a.png")
    assert (picture.spacing[0], picture.unit) == (spacing, unit)


@pytest.mark.parametrize("ending", ["png", "tif", "bmp", "gif"])
class TestSeeds:
    STROKES = np.array([[0, 1, 2], [7, 0, 255]], np.uint8)
    MASK = np.array([[0, 255, 0], [0, 0, 255]], np.uint8)

    def read(self, image, path):
        image.save(path, **({"optimize": False} if image.mode == "P" else {}))
        return files.read(path, "seeds").array

    def test_indices_are_kept(self, tmp_path, ending):
        assert np.array_equal(self.read(indexed(self.STROKES), tmp_path / f"a.{ending}"), self.STROKES)

    def test_grey_is_kept(self, tmp_path, ending):
        assert np.array_equal(
            self.read(Image.fromarray(self.STROKES), tmp_path / f"a.{ending}"), self.STROKES
        )

    @pytest.mark.parametrize("mode", ["1", "L", "RGB"])
    def test_a_grey_mask_marks_object_1(self, tmp_path, ending, mode):
        mask = Image.fromarray(self.MASK).convert(mode)
        assert np.array_equal(self.read(mask, tmp_path / f"a.{ending}"), self.MASK // 255)

    def test_an_indexed_file_is_never_a_mask(self, tmp_path, ending):
        assert np.array_equal(self.read(indexed(self.MASK), tmp_path / f"a.{ending}"), self.MASK)


def test_webp_whole_and_truncated(tmp_path):
    Image.fromarray(noise((19, 21, 3))).save(tmp_path / "a.webp", lossless=True)
    assert np.array_equal(files.read(tmp_path / "a.webp").array, noise((19, 21, 3)))
    (tmp_path / "a.webp").write_bytes((tmp_path / "a.webp").read_bytes()[:-99])
    with pytest.raises(EngineError, match="truncated"):
        files.read(tmp_path / "a.webp")
