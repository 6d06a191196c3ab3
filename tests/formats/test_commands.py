"""Formats as the command line meets them."""

import shutil
import subprocess

import numpy as np
from PIL import Image
from support import files
from support.paths import BUILD, CLI
from support.samples import noise


def test_seeds_and_mask_line_up_with_an_upright_jpeg(cli, tmp_path):
    stored = Image.fromarray(np.array([[255, 0, 0], [255, 0, 0]], np.uint8))
    exif = stored.getexif()
    exif[0x0112] = 6
    stored.save(tmp_path / "a.jpg", exif=exif, quality=100)
    files.write(tmp_path / "seeds.png", np.array([[1, 0], [255, 0], [0, 255]], np.uint8))
    cli("segment", "a.jpg", "--seeds", "seeds.png", "-o", "mask.png")
    assert np.array(Image.open(tmp_path / "mask.png")).tolist() == [[1, 1], [0, 0], [0, 0]]

    files.write(tmp_path / "seeds.png", np.eye(2, 3, dtype=np.uint8))
    refusal = cli("segment", "a.jpg", "--seeds", "seeds.png", "-o", "mask.png", status=1).stderr
    assert "3×2" in refusal and "2×3" in refusal


def test_start_up_loads_no_heavy_reader():
    libraries = subprocess.check_output(["ldd", CLI], text=True)
    assert "libtiff" in libraries
    assert not any(name in libraries for name in ("gdcm", "teem", "libnifti", "pixbuf"))


def test_a_moved_build_finds_its_own_modules(tmp_path):
    for part in ("app/levelbrush-cli", "engine/io/helpers/levelbrush-read-nrrd"):
        (tmp_path / part).parent.mkdir(parents=True)
        shutil.copy(BUILD / part, tmp_path / part)
    files.write(tmp_path / "a.nrrd", noise((3, 4)))
    subprocess.run([tmp_path / "app/levelbrush-cli", "info", "a.nrrd"], cwd=tmp_path, check=True)
