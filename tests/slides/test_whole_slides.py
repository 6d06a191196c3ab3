"""Finding, projects and exports on a slide that is never read whole."""

import json
import signal
import subprocess
import zipfile

import numpy as np
import pandas
import pytest
import scipy.spatial
import tifffile
from support import slides
from support.paths import CLI
from support.window.waiting import wait_for

# Four tiles meet in the first, at 30720, 20480. It keeps clear of the glands.
TISSUE = (30_400, 20_160, 520, 520)
EXAMPLES = [(30_720, 20_480, 10, 10)]
NESTED = [(2560, 2560, 330, 250), (2560, 2560, 10, 10), (39_990, 100, 10, 10)]


@pytest.fixture
def slide(tmp_path):
    return slides.Slide(tmp_path / "slide.ome.tif", 40_000, 30_000, TISSUE)


def centres_of(path):
    return pandas.read_csv(path)[["centroid_x", "centroid_y"]].to_numpy() / slides.MICRONS


def test_an_object_on_a_seam_is_found_once(cli, slide):
    slides.write_outlines(cli.folder / "examples.geojson", EXAMPLES)
    cli("segment", slide.path, "--labels", "examples.geojson", "--find", "-o", "a.csv", "--device", "cpu")
    found, truth = centres_of(cli.folder / "a.csv"), slide.nuclei(margin=12)
    assert (truth % 1024 == 0).any(1).sum() >= 6
    assert [len(near) for near in scipy.spatial.KDTree(found).query_ball_point(truth, 12)] == [1] * len(truth)
    assert scipy.spatial.KDTree(found).query(truth)[0].max() < 1.5
    assert scipy.spatial.KDTree(slide.nuclei(margin=-12)).query(found)[0].max() < 12


def test_a_batch_goes_on_from_the_tile_where_it_was_killed(cli, slide):
    (cli.folder / "recipe.json").write_text('{"version": 2}')
    batch = ("batch", "recipe.json", slide.path, "--device", "cpu", "-o")
    cli(*batch, "straight")

    journal = cli.folder / "resumed/.levelbrush-batch/.begun/slide.ome"
    with subprocess.Popen([CLI, *batch, "resumed"], cwd=cli.folder) as process:
        wait_for(lambda: any(path.stat().st_size > 100 for path in journal.parent.glob("*")), "a tile")
        process.send_signal(signal.SIGKILL)
    (journal,) = journal.parent.iterdir()
    begun = journal.read_bytes()
    journal.write_bytes(begun + b"half an entry")
    cli(*batch, "resumed")
    tables = [(cli.folder / name / "measurements.csv").read_text() for name in ("straight", "resumed")]
    assert tables[0] == tables[1] and tables[0].count("\n") > 10 and not journal.exists()

    # A journal that says that the first tile was empty is believed, so that tile was not searched again.
    journal.write_bytes(begun[:64] + np.array([1, 0, 0], "<u4").tobytes())
    next((cli.folder / "resumed").glob("*.tif")).unlink()
    assert 0 < cli.json(*batch, "resumed")["objects"] < tables[0].count("\n") - 1


@pytest.fixture
def project(cli):
    slide = slides.Slide(cli.folder / "slide.ome.tif", 40_000, 30_000)
    slides.write_outlines(cli.folder / "drawn.geojson", NESTED, corners=90)
    cli("export", "drawn.geojson", "--image", slide.path, "-o", "a.levelbrush")
    return slide


def test_nested_objects_are_measured_on_the_slides_pixels(cli, project):
    cli("export", "a.levelbrush", "-o", "a.csv", "-o", "a.geojson")
    table = pandas.read_csv(cli.folder / "a.csv")
    assert centres_of(cli.folder / "a.csv") == pytest.approx(np.array(NESTED)[:, :2], abs=0.1)
    assert list(table.pixels) == pytest.approx([np.pi * a * b for *_, a, b in NESTED], rel=0.01)
    assert list(table.touches_frame) == [0, 0, 1]

    cli("export", "a.levelbrush", "--region", "2200,2300,700,520", "-o", "part.tif")
    labels, pixels = tifffile.imread(cli.folder / "part.tif"), project.pixels(2200, 2300, 700, 520)
    assert table.sum_2[0] == pixels[labels > 0, 1].sum() and table.sum_3[1] == pixels[labels == 2, 2].sum()

    cli("export", "a.geojson", "--image", project.path, "-o", "b.csv")
    assert (cli.folder / "b.csv").read_text() == (cli.folder / "a.csv").read_text()
    assert (cli.folder / "a.levelbrush").stat().st_size < 8000


def test_objects_that_are_alike_share_an_entry(cli, slide):
    path = cli.folder / "drawn.geojson"
    slides.write_outlines(path, [(100 + 30 * i, 100, 10, 10) for i in range(300)])
    drawn = json.loads(path.read_text())
    for i, feature in enumerate(drawn["features"]):
        kinds = [{}, {"classification": {"name": "Tumour", "color": [200, 0, 0]}}, {"name": "odd"}]
        feature["properties"] = kinds[i % 3] | {"isLocked": i % 7 == 0}
    path.write_text(json.dumps(drawn))
    cli("export", path, "--image", slide.path, "-o", "a.levelbrush", "-o", "a.geojson")
    cli("export", "a.levelbrush", "-o", "b.geojson")
    assert 2 <= len(slides.read_index(cli.folder / "a.levelbrush")["objects"]) <= 5
    before, after = ((cli.folder / name).read_text() for name in ("a.geojson", "b.geojson"))
    assert before == after and "Tumour" in after and after.count("odd") == 100


def test_labels_are_a_tiled_pyramid(cli, project):
    cli("export", "a.levelbrush", "-o", "labels.tif")
    cli("export", "a.levelbrush", "--region", "2304,2304,256,256", "-o", "part.tif")
    with tifffile.TiffFile(cli.folder / "labels.tif") as file:
        levels, page = file.series[0].levels, file.pages[0]
        assert file.is_ome and 'PhysicalSizeX="0.25"' in file.ome_metadata
        assert [level.shape for level in levels[:2]] == [(30_000, 40_000), (15_000, 20_000)]
        index = 9 * 157 + 9
        file.filehandle.seek(page.dataoffsets[index])
        tile = page.decode(file.filehandle.read(page.databytecounts[index]), index)[0]
        assert np.array_equal(tile.squeeze(), tifffile.imread(cli.folder / "part.tif"))
        assert (levels[4].asarray() > 0).sum() * 16**2 == pytest.approx(np.pi * 330 * 250, rel=0.03)
    assert cli.json("info", "labels.tif", "--region", "2304,2304,256,256")["max"] == 2
    assert (cli.folder / "labels.tif").stat().st_size < 500_000


def test_a_project_outlives_its_slide(cli, project):
    project.path.unlink()
    assert "without the image" in cli("export", "a.levelbrush", "-o", "a.geojson").stderr
    assert len(json.loads((cli.folder / "a.geojson").read_text())["features"]) == len(NESTED)


@pytest.mark.parametrize("damage", ["objects", "region", "scale"])
def test_a_damaged_project_is_refused(cli, project, damage):
    index = slides.read_index(cli.folder / "a.levelbrush")
    with (
        zipfile.ZipFile(cli.folder / "a.levelbrush") as old,
        zipfile.ZipFile(cli.folder / "b.levelbrush", "w") as new,
    ):
        index["image"] |= {"region": {"region": [9, 9, 50_000, 9]}, "scale": {"scale": 31}}.get(damage, {})
        new.writestr("project.json", json.dumps(index))
        new.writestr("footprints.bin", old.read("footprints.bin")[: -1 if damage == "objects" else None])
    assert "damaged" in cli("export", "b.levelbrush", "-o", "a.csv", status=1).stderr
