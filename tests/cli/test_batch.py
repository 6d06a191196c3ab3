import json
import re
import signal
import subprocess

import numpy as np
import pytest
import tifffile
from support import files
from support.analysis import ball, read_table
from support.batches import AREA, CENTRES, SHAPE, nuclei
from support.paths import CLI, ROOT


def test_counts_and_measures_a_folder_with_no_settings(batch):
    (batch.folder / "recipe.json").write_text('\ufeff{"version": 1}')
    for name, count in [("well 10", 4), ("well 2", 2), ("空", 0)]:
        batch.add(f"in/{name}.png", nuclei(count))
    (batch.folder / "in/notes.txt").write_text("not an image")
    counts = {"images": 3, "done": 3, "kept": 0, "failed": 0, "objects": 6}
    assert batch("in") == counts | {"failures": [], "network": None}
    assert batch.outputs() == ["measurements.csv", "well 10.tif", "well 2.tif", "空.tif"]
    assert batch.column("file") == ["well 2.png"] * 2 + ["well 10.png"] * 4
    assert batch.areas() == pytest.approx([AREA] * 6, rel=0.08)


def test_the_manuals_recipes_are_valid(batch):
    examples = re.findall(r"```json\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.S)
    batch.add("a.png", np.dstack([nuclei(4)] * 3))
    assert examples
    for example in examples:
        (batch.folder / "recipe.json").write_text(example)
        assert batch("a.png")["objects"] == 4


def test_filters_and_channel_steer_the_search_but_not_the_measurements(batch):
    image = np.dstack([nuclei(1), nuclei(3), 0 * nuclei(0)])
    batch.add("a.png", image)
    blur = {"name": "gaussian", "settings": {"sigma": 2}}
    batch.recipe(channel=2, filters=[blur], spacing=[0.5, 0.5], unit="µm", exports=["png", "-table.csv"])
    assert batch("a.png")["objects"] == 3
    labels = files.read(batch.out / "a.png", "labels").array
    assert batch.column("max_2") == [str(image[labels == n, 1].max()) for n in (1, 2, 3)]
    assert batch.areas() == [(labels == n).sum() / 4 for n in (1, 2, 3)]
    assert [row["unit"] for row in read_table(batch.out / "a-table.csv")] == ["um"] * 3
    assert batch("a.png", "--channel", 1, "--spacing", "2,2", "--unit", "mm")["objects"] == 1
    assert batch.areas() == [4 * float(batch.column("pixels")[0])]


@pytest.mark.parametrize("colors", ["red.csv", ["#c80a0a"]])
def test_seeding_by_colours(batch, colors):
    red, green = ball(SHAPE, CENTRES[0], 12), ball(SHAPE, CENTRES[3], 12)
    batch.add("a.png", np.dstack([195 * red + 8, 195 * green + 8, 0 * red + 8]).astype(np.uint8))
    (batch.folder / "red.csv").write_text("r,g,b\n200,10,10\n")
    batch.recipe(seeding={"method": "colors", "colors": colors, "tolerance": 3})
    batch("a.png")
    assert np.array_equal(files.read(batch.out / "a.tif").array, red)


@pytest.mark.parametrize("model", [{"name": "auto"}, {"name": "drlse", "settings": {"normalize": True}}])
def test_seeding_by_files(batch, model):
    dabs = ball(SHAPE, CENTRES[2], 5) | ball(SHAPE, CENTRES[3], 5)
    for name in "ab":
        batch.add(f"in/{name}.png", nuclei(4))
    batch.add("in/a-seeds.png", dabs * np.uint8(255))
    batch.recipe(seeding={"method": "files", "seeds": "{name}-seeds.png", "split": True}, model=model)
    (failure,) = batch("in", status=1)["failures"]
    assert failure["file"] == "in/b.png"
    assert "b-seeds.png" in failure["error"]
    assert batch.areas() == pytest.approx([AREA] * 2, rel=0.2)


def test_without_a_model_it_measures_masks_that_exist(batch):
    labels = np.zeros(SHAPE, np.uint8)
    labels[:2, :3], labels[9, 9] = 7, 2
    batch.add("in/a.png", nuclei(0))
    batch.add("mask.png", labels)
    batch.recipe(seeding={"method": "files", "init": "{recipe}/mask.png"})
    batch("in")
    assert (batch.column("label"), batch.areas()) == (["2", "7"], [1, 6])


def test_projects_give_the_same_table(batch):
    batch.add("a.png", nuclei(4))
    batch.recipe(model={"name": "auto"}, spacing=[2, 3], unit="mm", exports=[".levelbrush", ".csv"])
    batch("a.png")
    batch.cli("export", "out/a.levelbrush", "-o", "again.csv")
    assert read_table(batch.folder / "again.csv") == read_table(batch.out / "a.csv")
    assert len(batch.areas()) == 4


def test_time_series_have_rows_for_each_frame(batch):
    tifffile = pytest.importorskip("tifffile")
    tifffile.imwrite(
        batch.folder / "a.tif", np.array([nuclei(1), nuclei(3)]), imagej=True, metadata={"axes": "TYX"}
    )
    batch("a.tif")
    assert batch.column("frame") == ["1", "2", "2", "2"]
    assert batch.column("speed") == [""] * 4
    assert batch("a.tif", "--frame", 2)["objects"] == 3
    assert "time point 3" in batch("a.tif", "--frame", 3, status=1)["failures"][0]["error"]


def test_images_of_different_kinds_share_the_table(batch):
    batch.add('in/=a,"b"\n.png', nuclei(1))
    batch.add("in/c.png", np.dstack([nuclei(1)] * 3))
    batch.add("in/d.tif", ball((20, 20, 20), (10, 10, 10), 6) * np.uint8(9), volume=True)
    assert batch("in")["objects"] == 3
    rows = read_table(batch.out / "measurements.csv")
    assert [row["file"] for row in rows] == ['\'=a,"b"\n.png', "c.png", "d.tif"]
    assert [[bool(row[key]) for row in rows] for key in ("area", "volume", "mean_3", "unit")] == [
        [True, True, False],
        [False, False, True],
        [False, True, False],
        [True, True, True],
    ]
    assert list(rows[0])[:4] == ["file", "label", "name", "area"]
    assert list(rows[0])[-5:] == "unit class equivalent_diameter axial_diameter axial_perpendicular".split()


def test_a_dicom_series_is_one_image(batch, test_data):
    batch.recipe(exports=[".nii", ".stl", ".coco.json"])
    assert batch(f"{test_data}/formats/dicom/ct_series/")["images"] == 1
    assert batch.outputs() == ["ct_series.coco.json", "ct_series.nii", "ct_series.stl", "measurements.csv"]
    assert set(batch.column("unit")) == {"mm"}
    assert "ct_series" not in (batch.out / "ct_series.coco.json").read_text()


def test_outputs_never_share_a_name(batch):
    inputs = ["x/image.png", "y/image.png", "x/a.png", "x/a.tif", "x/a-png.png", "x/measurements.png"]
    for name in inputs:
        batch.add(name, nuclei(1))
    batch.recipe(exports=[".csv"])
    assert batch(*inputs, "./x/a.png")["done"] == 6
    assert len(set(batch.column("file"))) == 6
    assert len(batch.outputs()) == 7
    assert {"x-image.csv", "y-image.csv", "a-tif.csv", "a-png.csv"} < set(batch.outputs())


def test_it_goes_on_past_bad_files_and_resumes(batch):
    for name in "abd":
        batch.add(f"in/{name}.png", nuclei(2))
    whole = (batch.folder / "in/b.png").read_bytes()
    (batch.folder / "in/b.png").write_bytes(whole[:200])
    (batch.folder / "in/c.png").touch()
    done = batch.cli("batch", "recipe.json", "in", "gone.png", "-o", "out", status=1)
    assert all(name in done.stderr for name in ("in/b.png", "in/c.png", "gone.png", "3 of 5"))
    assert batch.outputs() == ["a.tif", "d.tif", "measurements.csv"]

    written = (batch.out / "a.tif").stat().st_mtime_ns
    (batch.folder / "in/b.png").write_bytes(whole)
    (batch.folder / "in/c.png").unlink()
    assert [batch("in")[key] for key in ("done", "kept")] == [1, 3]
    assert (batch.out / "a.tif").stat().st_mtime_ns == written
    assert batch.column("file") == sorted(["a.png", "b.png", "d.png"] * 2)


def test_what_has_changed_is_done_again(batch):
    for name in "abc":
        batch.add(f"in/{name}.png", nuclei(2))
    batch("in")
    batch.add("in/a.png", nuclei(3))
    (batch.out / "b.tif").unlink()
    assert batch("in").items() >= {"done": 2, "kept": 1, "objects": 7}.items()
    assert batch("in", "--restart")["done"] == 3
    batch.recipe(seeding={"split": False})
    assert batch("in").items() >= {"done": 3, "objects": 4}.items()


def test_a_changed_data_file_is_noticed(batch):
    header = f"NDims = 2\nDimSize = {SHAPE[1]} {SHAPE[0]}\nElementType = MET_UCHAR\nElementDataFile = a.raw\n"
    (batch.folder / "a.mhd").write_text(header)
    for count in (2, 3):
        nuclei(count).astype("u1").tofile(batch.folder / "a.raw")
        assert batch("a.mhd").items() >= {"done": 1, "objects": count}.items()
    assert batch("a.mhd")["kept"] == 1


def test_a_changed_description_of_an_ome_tiff_is_noticed(batch):
    pointer = '<OME UUID="urn:uuid:1"><BinaryOnly MetadataFile="set.companion.ome"/></OME>'
    tifffile.imwrite(batch.folder / "a.tif", nuclei(1), description=pointer, metadata=None)
    sizes = f'DimensionOrder="XYCZT" SizeX="{SHAPE[1]}" SizeY="{SHAPE[0]}" SizeC="1" SizeZ="1" SizeT="1"'
    planes = '<TiffData><UUID FileName="a.tif">urn:uuid:1</UUID></TiffData>'
    for microns in (2, 30):
        pixels = f'<Pixels {sizes} PhysicalSizeX="{microns}" PhysicalSizeY="{microns}">{planes}</Pixels>'
        (batch.folder / "set.companion.ome").write_text(f"<OME><Image>{pixels}</Image></OME>")
        batch("a.tif")
        assert batch.areas() == pytest.approx([AREA * microns**2], rel=0.08)
    assert batch("a.tif")["kept"] == 1


def test_a_changed_pixel_size_beside_the_image_is_noticed(batch):
    batch.add("a.png", nuclei(1))
    batch("a.png")
    (pixels,) = batch.areas()
    notes = batch.folder / "a.txt"
    notes.write_text("The first well")
    assert batch("a.png")["kept"] == 1
    for microns in (2, 3):
        notes.write_text(f"[SemImageFile]\nPixelSize={1000 * microns}\n")
        batch("a.png")
        assert batch.areas() == pytest.approx([pixels * microns**2])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_batch_ends_as_if_it_never_was(batch, stop):
    for i in range(40):
        batch.add(f"in/{i}.png", np.tile(nuclei(i % 5), (2, 2)))
    command = [CLI, "batch", "recipe.json", "in", "-o", "out", "--device", "cpu"]
    with subprocess.Popen(command, cwd=batch.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as first:
        first.stdout.readline()
        first.send_signal(stop)
    assert batch("in", "--jobs", 5)["kept"] >= 1
    resumed = (batch.out / "measurements.csv").read_bytes()
    batch("in", "--restart", "--jobs", 1)
    assert (batch.out / "measurements.csv").read_bytes() == resumed


def test_no_output_replaces_an_input(batch):
    batch.add("out/a.tif", nuclei(1))
    done = batch.cli("batch", "recipe.json", "out", "-o", "out/../out", status=1)
    assert "replace an input" in done.stderr
    assert np.array_equal(files.read(batch.out / "a.tif").array, nuclei(1))


def test_earlier_outputs_are_no_inputs(batch):
    batch.add("out/a.png", nuclei(2))
    assert batch("out")["done"] == 1
    assert batch("out")["kept"] == 1
    assert batch("out/a.png", "out/a.tif", "--restart")["images"] == 1
    batch.recipe(exports=["-mask.png"])
    assert [batch("out")["images"] for _ in range(2)] == [1, 1]
    assert batch.outputs() == ["a-mask.png", "a.png", "a.tif", "measurements.csv"]

    batch.add("out/a.tif", nuclei(1))
    assert batch("out")["images"] == 2


def test_the_table_is_the_same_in_german(batch, locales):
    batch.add("a.png", nuclei(2))
    batch.recipe(spacing=[0.878906, 0.878906], filters=[{"name": "gaussian", "settings": {"sigma": 1.5}}])
    batch("a.png")
    plain = (batch.out / "measurements.csv").read_bytes()
    assert batch("a.png", env=locales("de_DE"))["kept"] == 1
    batch("a.png", "--restart", env=locales("de_DE"))
    assert (batch.out / "measurements.csv").read_bytes() == plain


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("", "JSON"),
        ('{"version": 1,', "JSON"),
        pytest.param("[" * 100000, "JSON", id="deep"),
        ("{}", "version"),
        ({"version": 3, "new": 1}, "version 3"),
        ({"exprots": []}, "exprots"),
        ({"exports": ".png"}, "exports"),
        ({"exports": [".bmp"]}, ".bmp"),
        ({"exports": ["/../a.png"]}, "folder"),
        ({"channel": 0}, "channel"),
        ({"spacing": [1, -1]}, "spacing"),
        ({"filters": ["gaussian"]}, "written like"),
        ({"filters": [{"name": "gaussian", "sigma": 2}]}, "written like"),
        ({"filters": [{"name": "gaussian", "settings": {"sigma": -1}}]}, "sigma"),
        ({"filters": [{"name": "noise"}]}, "not a filter"),
        ({"model": {"name": "mean"}}, "not a model"),
        ({"seeding": {"method": "magic"}}, "threshold, colors, files"),
        ({"seeding": {"level": "high"}}, "level"),
        ({"seeding": {"method": "files"}}, "seeds"),
        ({"seeding": {"method": "colors", "colors": "gone.csv"}}, "gone.csv"),
        ({"seeding": {"method": "colors", "colors": ["#12345", 3]}}, "Color 1"),
    ],
)
def test_a_bad_recipe_is_refused_before_any_work(batch, recipe, cause):
    batch.add("a.png", nuclei(1))
    if isinstance(recipe, str):
        (batch.folder / "recipe.json").write_text(recipe)
    else:
        batch.recipe(**recipe)
    message = batch.cli("batch", "recipe.json", "a.png", "-o", "out", status=1).stderr
    assert "recipe.json" in message
    assert cause in message
    assert not batch.out.exists()


def test_one_number_serves_as_a_spacing_and_a_version_may_have_a_point(batch):
    batch.add("a.png", nuclei(1))
    batch.recipe(version=1.0, spacing=0.5, unit="microns")
    batch("a.png")
    assert (batch.areas(), batch.column("unit")) == ([float(batch.column("pixels")[0]) / 4], ["um"])


def test_every_image_gets_its_own_warning(batch):
    for name in "ab":
        batch.add(f"in/{name}.png", nuclei(1))
    batch.recipe(spacing=2, unit="furlong")
    warnings = batch.cli("batch", "recipe.json", "in", "-o", "out", "--jobs", 1).stderr
    assert all(re.search(f"{name}.png: .*furlong", warnings) for name in "ab")


def test_parts_fill_one_folder_and_the_last_writes_the_table(batch):
    for i in range(7):
        batch.add(f"in/{i}.png", nuclei(i % 4 + 1))
    (batch.folder / "in/3.png").write_text("spoilt")
    batch("in", "-o", "whole", status=1)
    whole = (batch.folder / "whole/measurements.csv").read_bytes()

    assert batch("in", "--part", "3/3")["images"] == 2
    assert batch("in", "--part", "1/3", status=1).items() >= {"images": 3, "failed": 1}.items()
    assert "measurements.csv" not in batch.outputs()
    assert batch("in", "--part", "2/3")["done"] == 2
    assert (batch.out / "measurements.csv").read_bytes() == whole

    # More parts than images, all at once, beside the images.
    command = [CLI, "batch", "recipe.json", "in", "-o", "in", "--device", "cpu", "--json", "--part"]
    parts = [
        subprocess.Popen([*command, f"{k}/9"], cwd=batch.folder, stdout=subprocess.PIPE) for k in range(1, 10)
    ]
    assert sum(json.loads(part.communicate()[0])["images"] for part in parts) == 7
    assert (batch.folder / "in/measurements.csv").read_bytes() == whole


@pytest.mark.parametrize("part", ["0/2", "3/2", "1", "1/0", "a/b", "1/2/3"])
def test_a_part_that_cannot_be_is_wrong_usage(batch, part):
    assert part in batch.cli("batch", "recipe.json", "a.png", "-o", "out", "--part", part, status=2).stderr


def test_a_damaged_record_is_done_again(batch):
    batch.add("a.png", nuclei(2))
    batch("a.png")
    path, rng = batch.out / ".levelbrush-batch/a", np.random.default_rng(0)
    sound = path.read_bytes()
    for size in rng.integers(0, len(sound), 12):
        path.write_bytes(sound[:size])
        assert batch("a.png").items() >= {"done": 1, "objects": 2}.items()


def test_a_folders_scale_holds_and_another_one_redoes_the_images(batch):
    batch.add("in/a.png", nuclei(1))
    batch.recipe()
    for size in 0.5, 2:
        note = f"[Notes]\nscale-{SHAPE[1]}x{SHAPE[0]}={size};{size};um;\n"
        (batch.folder / "in/.levelbrush.ini").write_text(note)
        assert batch("in")["done"] == 1
        assert batch.areas() == [size**2 * int(batch.column("pixels")[0])]
    assert batch("in")["kept"] == 1
