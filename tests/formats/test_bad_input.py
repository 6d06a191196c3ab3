import gzip
import os
import re
import shutil
import signal
import struct
import subprocess
import time
import zlib
from contextlib import suppress
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image
from support import files
from support.engine import EngineError
from support.paths import CLI
from support.samples import noise, pydicom, raw_tiff, write_dicom

GREY = noise((24, 32))
MAKERS = {
    **{
        f"a.{ending}": lambda path: Image.fromarray(GREY).save(path)
        for ending in ("png", "jpg", "bmp", "gif", "pgm", "tif", "tga")
    },
    **{
        f"b.{ending}": lambda path: files.write_labels(path, GREY)
        for ending in ("tif", "nii", "nii.gz", "nrrd")
    },
    "raw.nrrd": lambda path: files.write(path, GREY),
    "progressive.jpg": lambda path: Image.fromarray(GREY).save(path, progressive=True),
    "imagej.tif": lambda path: tifffile.imwrite(path, noise((5, 8, 8)), imagej=True),
    "plain.dcm": lambda path: write_dicom(path, GREY),
    "rle.dcm": lambda path: write_dicom(path, GREY, pydicom.uid.RLELossless),
    "deflated.dcm": lambda path: write_dicom(path, GREY, pydicom.uid.DeflatedExplicitVRLittleEndian),
}


def make(folder, name):
    MAKERS[name](folder / name)
    return (folder / name).read_bytes()


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), (b"", "empty"), (b"Dear diary\n" * 40, "not an image")]
)
def test_no_image(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(EngineError, match=f"a.png.*{cause}"):
        files.read(tmp_path / "a.png")


def test_an_empty_folder_and_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(EngineError, match="no DICOM"):
        files.read(tmp_path)
    with pytest.raises(EngineError, match="not a regular file"):
        files.read(tmp_path / "pipe")


@pytest.mark.parametrize("name", MAKERS)
def test_a_truncated_file_is_refused_in_silence(tmp_path, name, capfd):
    content = make(tmp_path, name)
    files.read(tmp_path / name)
    for share in (0.45, 0.6, 0.75, 0.9):
        (tmp_path / name).write_bytes(content[: int(share * len(content))])
        with pytest.raises(EngineError, match=f"{name}.*truncated"):
            files.read(tmp_path / name)
    assert capfd.readouterr() == ("", "")


def patch(content, offset, layout, *values):
    return content[:offset] + struct.pack(layout, *values) + content[offset + struct.calcsize(layout) :]


def lying_files(folder, side):
    png = patch(make(folder, "a.png"), 16, ">II", side, side)
    yield patch(png, 29, ">I", zlib.crc32(png[12:29]))
    yield raw_tiff(bytes(64), side, side, 8)
    yield raw_tiff(zlib.compress(bytes(64)), side, side, 8, t259=8)
    yield b"P5 %d %d 255\n" % (side, side) + bytes(64)
    yield patch(make(folder, "a.bmp"), 18, "<ii", side, side)
    for encoding in (b"raw", b"gzip", b"ascii"):
        yield b"NRRD0004\ntype: uint8\ndimension: 2\nsizes: %d %d\nencoding: %s\n\n1 2" % (
            side,
            side,
            encoding,
        )
    nifti = patch(nibabel.Nifti2Image(GREY, None).to_bytes(), 24, "<qq", side, side)
    yield from (nifti, gzip.compress(nifti))
    if side < 2**16:
        jpeg = make(folder, "a.jpg")
        yield patch(jpeg, jpeg.index(b"\xff\xc0") + 5, ">HH", side, side)
        yield patch(make(folder, "a.gif"), 6, "<HH", side, side)
        yield write_dicom(folder / "a.dcm", GREY, Rows=side, Columns=side).read_bytes()
        dicom = make(folder, "plain.dcm")
        yield patch(dicom, len(dicom) - GREY.size - 4, "<I", side * side)


@pytest.mark.parametrize(
    ("side", "cause"),
    [(60_000, "less than its header claims"), (2_000_000, "too large|less than its header")],
)
def test_a_lying_header_is_refused_for_its_claim(tmp_path, side, cause):
    for content in lying_files(tmp_path, side):
        (tmp_path / "liar").write_bytes(content)
        with pytest.raises(EngineError, match=cause):
            files.read(tmp_path / "liar")


@pytest.mark.parametrize("name", MAKERS)
def test_damage_gives_an_image_or_an_error(tmp_path, name, capfd):
    content = np.frombuffer(make(tmp_path, name), np.uint8)
    random = np.random.default_rng(0)
    for _ in range(8):
        damaged = content.copy()
        damaged[random.integers(0, 420, 6)] = random.integers(0, 256, 6)
        (tmp_path / name).write_bytes(damaged.tobytes())
        try:
            assert files.read(tmp_path / name).samples.size > 0
        except EngineError as error:
            assert name in str(error)
    assert capfd.readouterr() == ("", "")


def test_a_module_that_is_missing_or_dies_is_an_error(tmp_path, monkeypatch):
    make(tmp_path, "b.nii")
    monkeypatch.setenv("LEVELBRUSH_MODULE_DIR", str(tmp_path))
    with pytest.raises(EngineError, match="NIfTI.*not installed"):
        files.read(tmp_path / "b.nii")
    shutil.copy(shutil.which("false"), tmp_path / "levelbrush-read-nifti")
    with pytest.raises(EngineError, match="damaged"):
        files.read(tmp_path / "b.nii")


class TestFuzzerFindings:
    def test_nifti_2_with_countless_axes(self, tmp_path):
        (tmp_path / "a").write_bytes(patch(nibabel.Nifti2Image(GREY, None).to_bytes(), 16, "<q", 1 << 40))
        with pytest.raises(EngineError, match="damaged"):
            files.read(tmp_path / "a")

    def test_bmp_that_claims_billions_of_colours(self, tmp_path):
        (tmp_path / "a").write_bytes(patch(make(tmp_path, "a.bmp"), 46, "<I", 0xFD000002))
        assert np.array_equal(files.read(tmp_path / "a").array, GREY)

    def test_dicom_on_which_gdcm_aborts(self, tmp_path):
        (tmp_path / "a").write_bytes(make(tmp_path, "plain.dcm")[:300])
        with pytest.raises(EngineError, match="damaged"):
            files.read(tmp_path / "a")

    def test_dicom_larger_than_its_compressed_stream(self, tmp_path):
        packed = pydicom.encaps.encapsulate([make(tmp_path, "a.jpg")])
        write_dicom(
            tmp_path / "a", GREY, pydicom.uid.JPEGBaseline8Bit, PixelData=packed, Rows=6000, Columns=6000
        )
        with pytest.raises(EngineError, match="Rows, Columns"):
            files.read(tmp_path / "a")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (raw_tiff(bytes(64), 8, 8, 8, t259=33005), "JPEG 2000"),
        (raw_tiff(bytes(64), 8, 8, 8, t259=22610), "JPEG XR"),
        (raw_tiff(bytes(64), 8, 8, 8, t259=60123), "60123"),
        (b"\0\0\0\x0cjP  \r\n\x87\n" + bytes(64), "JPEG 2000"),
    ],
)
def test_a_compression_that_we_lack_is_no_damage(tmp_path, content, cause):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(EngineError, match="not supported") as refusal:
        files.read(tmp_path / "a")
    assert cause in str(refusal.value)


@pytest.mark.parametrize(("offset", "value"), [(1, 0xC3), (4, 12)], ids=["lossless", "12 bits"])
@pytest.mark.parametrize("in_tiff", [False, True])
def test_a_kind_of_jpeg_that_we_lack_is_no_damage(tmp_path, offset, value, in_tiff):
    jpeg = make(tmp_path, "a.jpg")
    jpeg = patch(jpeg, jpeg.index(b"\xff\xc0") + offset, "B", value)
    bits = 12 if offset == 4 else 8
    (tmp_path / "a").write_bytes(raw_tiff(jpeg, 32, 24, bits, t259=7) if in_tiff else jpeg)
    with pytest.raises(EngineError, match="not supported"):
        files.read(tmp_path / "a")


def test_a_bad_arithmetic_code_in_a_jpeg_is_damage(tmp_path):
    jpeg = make(tmp_path, "a.jpg").replace(b"\xff\xc0", b"\xff\xc9", 1)
    header = jpeg[: jpeg.index(b"\xff\xda") + 10]
    (tmp_path / "a").write_bytes(header + b"\xff\x00" * 200 + b"\xff\xd9")
    with pytest.raises(EngineError, match="damaged"):
        files.read(tmp_path / "a")


def has_opened(pid, path):
    with suppress(OSError):
        return any(os.readlink(link) == str(path) for link in Path(f"/proc/{pid}/fd").iterdir()) or str(
            path
        ) in Path(f"/proc/{pid}/maps").read_text("utf-8")


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.pgm"])
def test_a_file_that_is_shortened_while_it_is_read_is_an_error(tmp_path, name):
    path = tmp_path / name
    Image.fromarray(np.tile(noise((40, 4000)), (150, 1))).save(path, compress_level=1)
    for _ in range(20):
        with subprocess.Popen(
            [CLI, "info", path], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as reader:
            while reader.poll() is None and not has_opened(reader.pid, path):
                time.sleep(0.0005)
            reader.send_signal(signal.SIGSTOP)
            is_caught = reader.poll() is None and has_opened(reader.pid, path)
            content = path.read_bytes()
            if is_caught:
                os.truncate(path, 10_000)
            reader.send_signal(signal.SIGCONT)
            message = reader.stderr.read().decode()
        path.write_bytes(content)
        assert reader.returncode in (0, 1)
        if reader.returncode == 1:
            assert name in message and re.search("changed while|truncated", message)
            return
    pytest.fail("the reader was never caught with the file open")
