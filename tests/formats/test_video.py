"""Video, as the ffmpeg program writes it."""

import subprocess

import numpy as np
import pytest
from support import files
from support.engine import EngineError
from support.samples import noise

# Flat colours that change with time, on a size that no scaler's block divides.
FILM = np.broadcast_to(noise((12, 1, 1, 3)) // 2 + 60, (12, 34, 50, 3))
LOSSLESS = ["-c:v", "ffv1"]


def ffmpeg(*arguments, content=None):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], input=content, check=True)


def encode(path, film, *options, kind="rgb24", rate="25"):
    size = f"{film.shape[2]}x{film.shape[1]}"
    ffmpeg(
        "-f",
        "rawvideo",
        "-pix_fmt",
        kind,
        "-s",
        size,
        "-r",
        rate,
        "-i",
        "-",
        *options,
        path,
        content=film.tobytes(),
    )
    return path


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", ["-pix_fmt", "yuv420p", "-crf", "5"]),
        ("b.mp4", ["-vf", "scale=out_color_matrix=bt709", "-colorspace", "bt709", "-crf", "5"]),
        ("a.avi", ["-c:v", "mjpeg", "-q:v", "1"]),
        ("a.mkv", ["-crf", "5"]),
        ("a.ts", ["-c:v", "libx264", "-crf", "5"]),
    ],
)
def test_frames_are_time_points(tmp_path, name, options):
    (picture,) = files.read_all(encode(tmp_path / name, FILM, *options, rate="30000/1001"))
    np.testing.assert_allclose(picture.array, FILM, atol=4)
    assert picture.samples.shape[:2] == (12, 1) and picture.is_color and picture.warnings == []
    assert picture.frame_interval == pytest.approx(1001 / 30000, rel=1e-4)


@pytest.mark.parametrize(("kind", "top"), [("gray", 2**8), ("gray12le", 2**12), ("gray16le", 2**16)])
def test_grey_keeps_its_values(tmp_path, kind, top):
    film = (noise((3, 9, 11), np.uint32) % top).astype("u1" if top == 256 else "<u2")
    assert np.array_equal(files.read(encode(tmp_path / "a.mkv", film, *LOSSLESS, kind=kind)).array, film)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_film_is_upright_as_players_show_it(tmp_path, degrees):
    encode(tmp_path / "stored.mov", noise((2, 6, 8, 3)), "-c:v", "png")
    content = (tmp_path / "stored.mov").read_bytes()
    cos, sin = (round(turn(np.radians(degrees))) << 16 for turn in (np.cos, np.sin))
    at = content.index(b"tkhd") + 44
    matrix = np.array([cos, sin, 0, -sin, cos], ">i4").tobytes()
    (tmp_path / "a.mov").write_bytes(content[:at] + matrix + content[at + len(matrix) :])
    ffmpeg("-i", tmp_path / "a.mov", "-frames:v", 1, tmp_path / "shown.png")
    found = files.read_all(tmp_path / "a.mov")[0].array[0]
    assert np.array_equal(found, files.read(tmp_path / "shown.png").array)
    assert np.array_equal(found, np.rot90(noise((2, 6, 8, 3))[0], -degrees // 90))


def test_uneven_times_are_reported(tmp_path):
    picture = files.read(
        encode(tmp_path / "a.mkv", FILM, *LOSSLESS, "-vf", "setpts=N*N", "-fps_mode", "passthrough")
    )
    assert picture.frame_interval == pytest.approx(11 / 25) and "unevenly" in picture.warnings[0]


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.avi", LOSSLESS), ("a.mkv", LOSSLESS), ("a.mp4", []), ("b.mp4", ["-movflags", "faststart"])],
)
def test_a_truncated_video_is_refused_in_silence(tmp_path, name, options, capfd):
    path = encode(tmp_path / name, noise((12, 34, 50, 3)), *options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(EngineError, match="truncated"):
        files.read(path)
    assert capfd.readouterr() == ("", "")


def test_a_codec_that_we_lack_is_no_damage(tmp_path):
    path = encode(tmp_path / "a.avi", FILM, *LOSSLESS)
    path.write_bytes(path.read_bytes().replace(b"FFV1", b"QQQ9"))
    with pytest.raises(EngineError, match="not supported.*QQQ9"):
        files.read(path)


def test_without_the_helper_the_refusal_names_the_remedy(tmp_path, monkeypatch):
    path = encode(tmp_path / "a.avi", FILM, *LOSSLESS)
    monkeypatch.setenv("LEVELBRUSH_MODULE_DIR", str(tmp_path))
    with pytest.raises(EngineError, match="Video needs.*FFmpeg"):
        files.read(path)
    (tmp_path / "levelbrush-read-video").write_text("#!/bin/sh\nexit 127\n")
    (tmp_path / "levelbrush-read-video").chmod(0o755)
    with pytest.raises(EngineError, match="library that it needs is not installed"):
        files.read(path)
