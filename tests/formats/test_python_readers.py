"""The formats of the optional Python readers."""

import json
import shutil
import struct
import subprocess

import numpy as np
import pytest
from support import files
from support.batches import Batch, nuclei
from support.engine import EngineError
from support.samples import noise

STARTS = {
    "CZI": b"ZISRAWFILE",
    "ND2": b"\xda\xce\xbe\x0a",
    "LIF": b"\x70\0\0\0\x10\0\0\0\x2a",
    "DM3": struct.pack(">III", 3, 999, 1),
    "DM4": struct.pack(">IQI", 4, 999, 1),
    "MRC": bytes(208) + b"MAP ",
}


def write_with(python, folder, script, array):
    np.save(folder / "array.npy", array)
    subprocess.run(
        [python, "-c", f"import numpy as np\na = np.load('array.npy')\n{script}"], cwd=folder, check=True
    )


def write_zarr(folder, array, attributes):
    """Version 2, uncompressed, in one chunk."""
    (folder / "0").mkdir(parents=True)
    (folder / ".zgroup").write_text('{"zarr_format": 2}')
    (folder / ".zattrs").write_text(json.dumps(attributes))
    notes = {"shape": array.shape, "chunks": array.shape, "dtype": array.dtype.str, "zarr_format": 2}
    notes |= {"compressor": None, "fill_value": 0, "filters": None, "order": "C"}
    (folder / "0" / ".zarray").write_text(json.dumps(notes))
    (folder / "0" / ".".join("0" * array.ndim)).write_bytes(array.tobytes())


def multiscales(axes, scale):
    steps = [{"type": "scale", "scale": scale}]
    return {"multiscales": [{"axes": axes, "datasets": [{"path": "0", "coordinateTransformations": steps}]}]}


@pytest.mark.parametrize("kind", [*STARTS, "OME-Zarr"])
def test_without_them_the_refusal_names_format_and_remedy(tmp_path, monkeypatch, kind):
    monkeypatch.setenv("LEVELBRUSH_READERS_DIR", str(tmp_path / "none"))
    if kind in STARTS:
        (tmp_path / "a").write_bytes(STARTS[kind] + bytes(2000))
    else:
        write_zarr(tmp_path / "a", noise((2, 2)), {})
    with pytest.raises(EngineError, match=f"{kind} files need.*readers --install"):
        files.read(tmp_path / "a")


def test_an_installation_that_fails_says_why_and_does_not_count(tmp_path, monkeypatch):
    (tmp_path / "python3").write_text("#!/bin/sh\necho No module named ensurepip\nexit 1\n")
    (tmp_path / "python3").chmod(0o755)
    (tmp_path / "a").write_bytes(STARTS["CZI"])
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("LEVELBRUSH_READERS_DIR", str(tmp_path / "readers"))
    with pytest.raises(EngineError, match="Cannot install.*python3-venv.*ensurepip"):
        files.install_readers()
    with pytest.raises(EngineError, match="not installed"):
        files.read(tmp_path / "a")


@pytest.mark.parametrize("kind", STARTS)
def test_a_damaged_file_is_refused_in_silence(tmp_path, python_readers, kind, capfd):
    (tmp_path / "a").write_bytes(STARTS[kind] + noise(600).tobytes())
    with pytest.raises(EngineError, match=kind):
        files.read(tmp_path / "a")
    assert capfd.readouterr() == ("", "")


def test_czi_scenes_with_all_their_axes(tmp_path, python_readers):
    scenes = noise((2, 2, 3, 6, 7, 2), np.uint16)
    script = """
from pylibCZIrw import czi
with czi.create_czi("a.czi") as file:
    for s, t, z, c in np.ndindex(2, 2, 3, 2):
        file.write(a[s, t, z, :, :, c, None].copy(), (50 * s, 0), {"T": t, "Z": z, "C": c}, scene=s)
    file.write_metadata(scale_x=2e-7, scale_y=3e-7, scale_z=1.5e-6)
with czi.create_czi("color.czi") as file:
    file.write(np.array([[[1, 2, 3], [4, 5, 6]]], "u1"))
"""
    write_with(python_readers, tmp_path, script, scenes)
    found = files.read_all(tmp_path / "a.czi")
    assert np.array_equal([picture.samples for picture in found], scenes)
    assert (found[1].spacing, found[1].unit) == ((0.2, 0.3, 1.5), "um")
    color = files.read(tmp_path / "color.czi")
    assert color.is_color and color.array.tolist() == [[3, 2, 1], [6, 5, 4]]


def test_mrc_with_permuted_axes_and_unsigned_bytes(tmp_path, python_readers):
    volume = noise((3, 4, 5))
    script = """
import mrcfile
with mrcfile.new("a.mrc", a.view("i1")) as file:
    file.voxel_size = (1, 2, 3)
    file.header.mapc, file.header.mapr, file.header.maps = 3, 1, 2
with mrcfile.new("complex.mrc", a.astype("c8")): pass
"""
    write_with(python_readers, tmp_path, script, volume)
    picture = files.read(tmp_path / "a.mrc")
    assert np.array_equal(picture.array, volume.view("i1"))
    assert (picture.spacing, picture.unit) == ((3, 1, 2), "Å")

    content = (tmp_path / "a.mrc").read_bytes()
    (tmp_path / "imod.mrc").write_bytes(content[:152] + b"IMOD" + content[156:])
    assert np.array_equal(files.read(tmp_path / "imod.mrc").array, volume)
    (tmp_path / "short.mrc").write_bytes(content[:-9])
    with pytest.raises(EngineError, match="truncated"):
        files.read(tmp_path / "short.mrc")
    with pytest.raises(EngineError, match="not supported.*complex"):
        files.read(tmp_path / "complex.mrc")


def test_ome_zarr_of_version_3_in_chunks(tmp_path, python_readers):
    film = noise((2, 2, 5, 6, 7), np.int16)
    axes = [{"name": "t", "type": "time", "unit": "minute"}, {"name": "c", "type": "channel"}]
    axes += [{"name": "z", "unit": "micrometer"}, *({"name": name, "unit": "nanometer"} for name in "yx")]
    script = f"""
import zarr
group = zarr.create_group("a.zarr", attributes={ {"ome": multiscales(axes, [2, 1, 0.5, 30, 20])} })
group.create_array("0", data=a, chunks=(1, 1, 2, 4, 4))
"""
    write_with(python_readers, tmp_path, script, film)
    picture = files.read(tmp_path / "a.zarr")
    assert np.array_equal(picture.samples, np.moveaxis(film, 1, 4))
    assert (picture.spacing, picture.unit, picture.frame_interval) == (
        pytest.approx((20, 30, 500)),
        "nm",
        120,
    )


def test_the_wells_of_a_plate_are_series(tmp_path, python_readers):
    wells = noise((2, 4, 5), np.uint16)
    write_zarr(tmp_path, wells, {"plate": {"wells": [{"path": "A1"}, {"path": "A2"}]}})
    shutil.rmtree(tmp_path / "0")
    for name, well in zip(("A1", "A2"), wells, strict=True):
        write_zarr(tmp_path / name, well, {"well": {"images": [{"path": "f"}]}})
        write_zarr(tmp_path / name / "f", well.astype(">u2"), multiscales(["y", "x"], [1, 1]))
    assert np.array_equal([picture.array for picture in files.read_all(tmp_path)], wells)
    assert "several series (2)" in files.read(tmp_path).warnings[0]


def test_a_resumed_batch_notices_a_changed_chunk(cli, python_readers):
    batch = Batch(cli)
    write_zarr(cli.folder / "a.zarr", nuclei(2), multiscales(["y", "x"], [1, 1]))
    batch("a.zarr")
    assert batch("a.zarr").items() >= {"kept": 1, "objects": 2}.items()
    (cli.folder / "a.zarr/0/0.0").write_bytes(nuclei(3).tobytes())
    assert batch("a.zarr").items() >= {"done": 1, "objects": 3}.items()


def test_a_zarr_codec_that_we_lack_is_no_damage(tmp_path, python_readers):
    write_zarr(tmp_path, noise((4, 5)), multiscales(["y", "x"], [1, 1]))
    notes = json.loads((tmp_path / "0" / ".zarray").read_text()) | {
        "compressor": {"id": "imagecodecs_jpegxl"}
    }
    (tmp_path / "0" / ".zarray").write_text(json.dumps(notes))
    with pytest.raises(EngineError, match="not supported.*jpegxl"):
        files.read(tmp_path)


def test_the_series_and_times_of_real_files(test_data, python_readers):
    (lif,) = (test_data / "vendors" / "lif").iterdir()
    assert [shape for *_, shape in files.list_shapes(lif)] == [
        (1, 1, 64, 64, 20),
        (1, 1, 64, 64, 15),
        (2, 11, 64, 64, 10),
    ]
    last = files.read(lif, series="3")
    assert (last.spacing[2], last.frame_interval) == pytest.approx((0.5002027, 80.91))
    assert files.read(test_data / "vendors/nd2/cluster.nd2").frame_interval == pytest.approx(10.64755)


def test_the_command_tells_and_installs(cli, tmp_path, readers_installation):
    absent = {"LEVELBRUSH_READERS_DIR": str(tmp_path / "none")}
    assert cli.json("readers", env=absent) == {"installed": False, "path": str(tmp_path / "none")}
    assert "readers --install" in cli("readers", env=absent).stdout and not (tmp_path / "none").exists()
    assert "python3" in cli("readers", "--install", env=absent | {"PATH": str(tmp_path)}, status=1).stderr
    assert cli.json("readers", env={"LEVELBRUSH_READERS_DIR": readers_installation[0]})["installed"]


@pytest.mark.parametrize("operand", ["in", "in/a.ome.zarr/"])
def test_a_batch_takes_a_zarr_folder_as_one_image(cli, tmp_path, python_readers, operand):
    write_zarr(tmp_path / "in/a.ome.zarr", nuclei(3), multiscales(["y", "x"], [1, 1]))
    (tmp_path / "recipe.json").write_text('{"version": 1}')
    report = cli.json("batch", "recipe.json", operand, "-o", "out")
    assert (report["images"], report["objects"]) == (1, 3)
    assert (tmp_path / "out/a.ome.tif").exists()
