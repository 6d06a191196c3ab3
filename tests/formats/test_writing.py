import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from support import files
from support.engine import TYPES, EngineError, child_environment
from support.samples import noise

nibabel = pytest.importorskip("nibabel")
nrrd = pytest.importorskip("nrrd")
tifffile = pytest.importorskip("tifffile")

VOLUME_ENDINGS = ["tif", "nii", "nii.gz", "nrrd"]
ENDINGS = ["png", *VOLUME_ENDINGS]


def read_elsewhere(path):
    """As [z, y, x, channel], without the axes of one item."""
    if path.suffix == ".png":
        return np.array(Image.open(path))
    if path.suffix == ".tif":
        return tifffile.imread(path)
    if path.suffix == ".nrrd":
        return nrrd.read(str(path))[0].T.squeeze()
    data = np.asarray(nibabel.load(path).dataobj)
    return (data.transpose(3, 2, 1, 0, 4) if data.ndim == 5 else data.T).squeeze()


@pytest.mark.parametrize("ending", VOLUME_ENDINGS)
@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", [(1, 5, 6), (4, 5, 6), (1, 5, 6, 2), (7, 5, 6, 4)])
def test_values_keep_their_type(tmp_path, ending, dtype, shape):
    array, path = noise(shape, dtype), tmp_path / f"a.{ending}"
    files.write(path, array, volume=True, spacing=(0.5, 2, 1))
    for found in (read_elsewhere(path), files.read(path).array):
        assert found.dtype == dtype and np.array_equal(found, array.squeeze())


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_colour(tmp_path, ending, dtype):
    files.write(tmp_path / f"a.{ending}", noise((5, 6, 3), dtype))
    assert np.array_equal(files.read(tmp_path / f"a.{ending}").array, noise((5, 6, 3), dtype))


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("count", [1, 254, 255, 300, 65534])
def test_every_object_survives(tmp_path, ending, count):
    labels, path = (
        np.arange(2 * count + 2, dtype=np.uint32).reshape(2, -1) % (count + 1),
        tmp_path / f"a.{ending}",
    )
    files.write_labels(path, labels)
    assert np.array_equal(read_elsewhere(path), labels)
    for how in ("labels", "seeds"):
        assert np.array_equal(files.read(path, how).array, labels)
    if ending == "png":
        assert (Image.open(path).mode == "P") == (count <= 254)


@pytest.mark.parametrize("ending", ENDINGS)
def test_labels_have_the_pixel_size_of_their_source(tmp_path, ending):
    source, path = tmp_path / "source.tif", tmp_path / f"a.{ending}"
    tifffile.imwrite(
        source, noise((5, 6)), imagej=True, resolution=(1 / 0.054, 1 / 0.054), metadata={"unit": "um"}
    )
    files.write_labels(path, noise((5, 6)) // 100, source)
    picture = files.read(path)
    assert (picture.spacing, picture.unit) == ((0.054, 0.054, 1), "um")
    if ending == "tif":
        with tifffile.TiffFile(path) as tiff:
            pixels, length = tiff.pages[0].tags["XResolution"].value
            assert (length / pixels, tiff.imagej_metadata["unit"]) == (pytest.approx(0.054), "um")


@pytest.mark.parametrize("seed", range(12))
def test_labels_lie_on_their_source(tmp_path, seed):
    random = np.random.default_rng(seed)
    affine = np.eye(4)
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0] if seed % 2 else np.eye(3)[random.permutation(3)]
    affine[:3] = np.column_stack(
        [turn * random.uniform(0.3, 3, 3) * random.choice([-1, 1], 3), random.normal(0, 90, 3)]
    )
    is_sheared = seed == 11
    affine[0, 2] += is_sheared
    nibabel.Nifti1Image(noise((6, 5, 4)), affine).to_filename(tmp_path / "source.nii")

    for ending in VOLUME_ENDINGS:
        files.write_labels(tmp_path / f"a.{ending}", noise((4, 5, 6)) // 100, tmp_path / "source.nii")
        np.testing.assert_allclose(files.read(tmp_path / f"a.{ending}").affine, affine, atol=1e-5)

    written = nibabel.load(tmp_path / "a.nii.gz")
    np.testing.assert_allclose(written.affine, affine, atol=1e-5)
    assert (written.header["qform_code"] != 0) == is_sheared  # which ITK needs to open it
    header = nrrd.read_header(str(tmp_path / "a.nrrd"))
    assert header["space"] == "left-posterior-superior"
    np.testing.assert_allclose(header["space directions"] * [-1, -1, 1], affine[:3, :3].T, atol=1e-5)


@pytest.mark.parametrize("ending", VOLUME_ENDINGS)
@pytest.mark.parametrize("shape", [(2, 3, 4, 5, 6), (2, 1, 1, 5, 6)])
def test_time_series(tmp_path, ending, shape):
    stack, path = noise(shape, np.uint16), tmp_path / f"a.{ending}"
    tifffile.imwrite(tmp_path / "source.tif", stack, imagej=True, metadata={"axes": "TZCYX"})
    files.convert(tmp_path / "source.tif", path)
    assert np.array_equal(files.read(path).samples, np.moveaxis(stack, 2, 4))
    assert np.array_equal(
        read_elsewhere(path), (stack if ending == "tif" else np.moveaxis(stack, 2, 4)).squeeze()
    )


@pytest.mark.parametrize(
    ("name", "array", "cause"),
    [
        ("a.png", noise((2, 3, 4)), "volume"),
        ("a.png", noise((1, 3, 4), np.float32), "float32"),
        ("a.png", noise((1, 3, 4, 2)), "not 2"),
        ("a.xyz", noise((1, 3, 4)), "must end in"),
        ("missing/a.tif", noise((1, 3, 4)), "No such file"),
    ],
)
def test_a_refusal_names_the_file_and_leaves_nothing(tmp_path, name, array, cause):
    with pytest.raises(EngineError, match=f"{name}.*{cause}"):
        files.write(tmp_path / name, array, volume=True)
    assert list(tmp_path.iterdir()) == []


def run_python(code, folder, **environment):
    """For what changes a whole process."""
    prelude = "from pathlib import Path\nimport numpy as np\nfrom support import files\n"
    done = subprocess.run(
        [sys.executable, "-c", prelude + code],
        cwd=folder,
        env=child_environment() | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_full_disk_spoils_no_old_file(tmp_path):
    for ending in ENDINGS:
        (tmp_path / f"a.{ending}").write_text("old")
    code = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
for path in Path().iterdir():
    for side in (40, 400):
        try:
            files.write(path, np.random.default_rng(0).integers(0, 255, (side, side), np.uint8))
        except Exception as error:
            print(str(error) == f"Cannot write \\u201c{path}\\u201d: File too large")
"""
    assert run_python(code, tmp_path).split() == ["True"] * 2 * len(ENDINGS)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"] * len(ENDINGS)


def test_a_decimal_comma_changes_no_file(tmp_path, locales):
    code = f"""
import locale
locale.setlocale(locale.LC_ALL, "")
for ending in {ENDINGS}:
    path = Path("a." + ending)
    files.write(path, np.zeros((2, 2), np.uint8), spacing=(0.878906, 0.878906, 1))
    print(files.read(path).spacing[0], path.read_bytes().hex())
"""
    german = run_python(code, tmp_path, **locales("de_DE"))
    assert german == run_python(code, tmp_path, LC_ALL="C") and german.split()[::2] == ["0.878906"] * len(
        ENDINGS
    )
