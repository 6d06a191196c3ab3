import zlib

import numpy as np
import pytest
import SimpleITK as sitk
from support import files
from support.engine import TYPES, EngineError
from support.samples import noise

DIRECTION = np.array([[0, -1, 0], [0.6, 0, -0.8], [0.8, 0, 0.6]])
VOLUME = noise((3, 4, 5), np.int16)
HEADER = "NDims = 3\nDimSize = 5 4 3\nElementType = MET_SHORT\n"


@pytest.mark.parametrize("dtype", [*TYPES, np.int64, np.uint64])
@pytest.mark.parametrize(
    ("name", "packed"), [("a.mha", True), ("a.mha", False), ("a.mhd", True), ("a.mhd", False)]
)
def test_what_itk_writes(tmp_path, dtype, name, packed):
    data = noise((3, 4, 5), dtype)
    image = sitk.GetImageFromArray(data)
    image.SetSpacing((0.5, 2, 3))
    image.SetOrigin((10, -20, 30))
    image.SetDirection(DIRECTION.ravel())
    sitk.WriteImage(image, tmp_path / name, packed)
    picture = files.read(tmp_path / name)
    assert np.array_equal(picture.array, data.astype(picture.array.dtype)) and picture.unit == "mm"
    expected = np.column_stack([DIRECTION * (0.5, 2, 3), (10, -20, 30)]) * [[-1], [-1], [1]]
    np.testing.assert_allclose(picture.affine[:3], expected, atol=1e-12)


@pytest.mark.parametrize(
    ("shape", "is_vector", "expected"),
    [
        ((4, 5, 3), True, (1, 1, 4, 5, 3)),
        ((2, 3, 4, 5), False, (2, 3, 4, 5, 1)),
        ((4, 5), False, (1, 1, 4, 5, 1)),
    ],
)
def test_channels_and_time_points_both_ways(tmp_path, shape, is_vector, expected):
    data = noise(shape)
    sitk.WriteImage(sitk.GetImageFromArray(data, is_vector), tmp_path / "a.mha")
    assert np.array_equal(files.read(tmp_path / "a.mha", "bytes").samples, data.reshape(expected))
    files.convert(tmp_path / "a.mha", tmp_path / "b.mha")
    assert np.array_equal(sitk.GetArrayFromImage(sitk.ReadImage(tmp_path / "b.mha")), data)


@pytest.mark.parametrize(
    ("lines", "parts"),
    [
        (
            "ElementByteOrderMSB = True\nElementDataFile = a b.raw",
            {"a b.raw": VOLUME.astype(">i2").tobytes()},
        ),
        ("HeaderSize = 3\r\nElementDataFile = a\r\n", {"a": b"abc" + VOLUME.tobytes() + b"d"}),
        ("HeaderSize = -1\nElementDataFile = a\n", {"a": b"abcde" + VOLUME.tobytes()}),
        ("BinaryData = False\nElementDataFile = a\n", {"a": " ".join(map(str, VOLUME.ravel())).encode()}),
        (
            "ElementDataFile = LIST 2D\nc\nb\na\n",
            {n: p.tobytes() for n, p in zip("cba", VOLUME, strict=True)},
        ),
        (
            "ElementDataFile = s%03d.raw 2 6 2\n",
            {f"s00{2 * z + 2}.raw": VOLUME[z].tobytes() for z in range(3)},
        ),
    ],
)
def test_headers_written_by_hand(tmp_path, lines, parts):
    (tmp_path / "a.mhd").write_text(HEADER + lines)
    for name, content in parts.items():
        (tmp_path / name).write_bytes(content)
    picture = files.read(tmp_path / "a.mhd")
    assert np.array_equal(picture.array, VOLUME) and picture.unit == "px"


@pytest.mark.parametrize(
    ("lines", "data", "cause"),
    [
        ("ElementDataFile = LOCAL\n", VOLUME.tobytes()[:-1], "truncated"),
        ("CompressedData = True\nElementDataFile = LOCAL\n", zlib.compress(VOLUME)[:-2], "truncated"),
        ("CompressedData = True\nElementDataFile = LOCAL\n", zlib.compress(VOLUME[1:]), "damaged"),
        ("DimSize = 60000 60000 1\nElementDataFile = LOCAL\n", b"abc", "truncated"),
        ("DimSize = 9e9 1 1\nElementDataFile = LOCAL\n", b"", "too large"),
        ("ElementDataFile = gone.raw\n", b"", "gone.raw"),
        ("ElementDataFile = %s%n.raw 1 3 1\n", b"", "missing"),
        ("ElementDataFile = LIST\na\n", b"", "ElementDataFile"),
        ("ElementType = MET_STRING\nElementDataFile = LOCAL\n", b"", "ElementType"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_say_why(tmp_path, lines, data, cause):
    (tmp_path / "a.mha").write_bytes((HEADER + lines).encode() + data)
    with pytest.raises(EngineError, match=f"a.mha.*{cause}"):
        files.read(tmp_path / "a.mha")
