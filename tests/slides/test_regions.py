"""--region and --level, on slides and on ordinary images."""

import json
import shutil

import numpy as np
import pandas
import pytest
import shapely.geometry
import tifffile
from support import files, slides
from support.analysis import ball

REGION = (90_100, 70_200, 301, 222)
TEXT = ",".join(map(str, REGION))


@pytest.fixture(scope="module")
def slide(tmp_path_factory):
    return slides.Slide(tmp_path_factory.mktemp("slide") / "slide.ome.tif", 100_000, 80_000)


def pixels_of(cli, path, *flags):
    cli("mean", path, "--radius", 0, "-o", "pixels.tif", "--device", "cpu", *flags)
    return tifffile.imread(cli.folder / "pixels.tif")


def dab_nuclei(slide, scale=1):
    x, y, width, height = REGION
    centres = slide.nuclei() - (x - x % scale, y - y % scale)
    centres = centres[((centres > 20) & (centres < (width - 20, height - 20))).all(1)]
    shape = (-(-height // scale), -(-width // scale))
    seeds = sum((i + 1) * ball(shape, at[::-1] // scale, 4 // scale) for i, at in enumerate(centres))
    return seeds.astype(np.uint8), centres + (x - x % scale, y - y % scale)


def test_info_reads_only_an_overview(cli, slide):
    done = cli("info", slide.path, "--json")
    info = json.loads(done.stdout)
    assert (info["width"], info["height"], info["spacing"][0], info["unit"]) == (100_000, 80_000, 0.25, "um")
    assert [level["scale"] for level in info["levels"]] == slide.scales
    assert info["mean"] == pytest.approx(slides.pattern().mean(), abs=0.5) and "overview" in done.stderr

    part = cli.json("info", slide.path, "--region", TEXT, "--level", 1)
    assert (part["width"], part["height"], part["spacing"][0]) == (151, 111, 0.5)


@pytest.mark.parametrize("level", [0, 1, 3])
def test_a_region_has_the_pixels_of_its_level(cli, slide, level):
    scale, (x, y, width, height) = 1 << level, REGION
    expected = slide.pixels(x // scale, y // scale, -(-width // scale), -(-height // scale), scale)
    assert np.array_equal(pixels_of(cli, slide.path, "--region", TEXT, "--level", level), expected)


def test_levels_are_the_files_own_and_then_halve(cli, tmp_path):
    slide = slides.Slide(tmp_path / "a.svs", 3000, 2100, kind="svs")
    assert np.array_equal(pixels_of(cli, "a.svs", "--level", 1), slide.pixels(0, 0, 750, 525, 4))
    halved = slide.pixels(0, 0, 750, 524, 4).reshape(262, 2, 375, 2, 3).mean((1, 3)).round()
    assert np.array_equal(pixels_of(cli, "a.svs", "--level", 2)[:262], halved)


@pytest.mark.parametrize("layout", ["pages", "planar"])
def test_the_channels_of_an_ome_tiff_have_their_own_levels(cli, layout):
    levels = [np.random.default_rng(n).integers(0, 4000, (3, 200 // n, 300 // n), np.uint16) for n in (1, 2)]
    options = {"tile": (64, 48), "compression": "zlib", "photometric": "minisblack"}
    if layout == "planar":
        options |= {"photometric": "rgb", "planarconfig": "separate"}
    with tifffile.TiffWriter(cli.folder / "a.ome.tif") as file:
        file.write(levels[0], subifds=1, metadata={"axes": "CYX" if layout == "pages" else "SYX"}, **options)
        file.write(levels[1], subfiletype=1, **options)
    for level in (0, 1):
        read = pixels_of(cli, "a.ome.tif", "--region", "40,60,260,140", "--level", level, "--channel", 3)
        assert np.array_equal(read, levels[level][2, 60 >> level :, 40 >> level :])


@pytest.mark.parametrize("level", [0, 1])
def test_a_region_gives_the_labels_of_a_file_of_its_own_in_the_slides_place(cli, slide, level):
    scale, choice = 1 << level, ("--region", TEXT, "--level", level)
    seeds, centres = dab_nuclei(slide, scale)
    files.write(cli.folder / "seeds.png", seeds)
    files.write(cli.folder / "own.png", pixels_of(cli, slide.path, *choice))
    common = ("--seeds", "seeds.png", "--device", "cpu")
    cli("segment", "own.png", *common, "-o", "own.tif")
    endings = (".tif", ".csv", ".geojson", ".levelbrush")
    cli("segment", slide.path, *common, *choice, *(f"--output=part{ending}" for ending in endings))
    labels = tifffile.imread(cli.folder / "part.tif")
    assert np.array_equal(labels, tifffile.imread(cli.folder / "own.tif"))

    table = pandas.read_csv(cli.folder / "part.csv")
    assert table[["centroid_x", "centroid_y"]].to_numpy() / slides.MICRONS == pytest.approx(centres, abs=1)
    assert list(table.pixels) == list(np.bincount(labels.ravel())[1:] * scale**2)
    assert list(table.area) == pytest.approx(list(table.pixels * slides.MICRONS**2))
    outlines = json.loads((cli.folder / "part.geojson").read_text())
    shapes = [shapely.geometry.shape(feature["geometry"]) for feature in outlines["features"]]
    assert np.array([shape.centroid.coords[0] for shape in shapes]) == pytest.approx(centres, abs=1)
    assert [shape.area for shape in shapes] == list(table.pixels) and outlines["levelbrush"][
        "width"
    ] == 100_000

    # The project, the outlines and the label image all come back to the same place.
    for source in (
        ["part.levelbrush"],
        *([f"part{e}", "--image", slide.path, *choice] for e in endings[::2]),
    ):
        assert cli("export", *source, "-o", "again.csv").stderr == ""
        pandas.testing.assert_frame_equal(pandas.read_csv(cli.folder / "again.csv"), table)
    cli("export", "part.tif", *choice, "-o", "again.csv")
    assert pandas.read_csv(cli.folder / "again.csv").centroid_y.tolist() == pytest.approx(table.centroid_y)


def test_a_region_of_a_volume_goes_through_its_slices(cli):
    labels = ball((9, 40, 50), (4, 22, 31), 3).astype(np.uint8)
    tifffile.imwrite(cli.folder / "labels.tif", labels)
    cli("export", "labels.tif", "-o", "all.csv", "-o", "all.geojson", "--spacing", "2,3,4")
    cli(
        "export",
        "labels.tif",
        "-o",
        "a.csv",
        "-o",
        "a.geojson",
        "-o",
        "a.tif",
        "--spacing",
        "2,3,4",
        "--region",
        "20,10,25,30",
    )
    assert np.array_equal(tifffile.imread(cli.folder / "a.tif"), labels[:, 10:, 20:45])
    assert (cli.folder / "a.geojson").read_text() == (cli.folder / "all.geojson").read_text()
    pandas.testing.assert_frame_equal(*(pandas.read_csv(cli.folder / name) for name in ("a.csv", "all.csv")))


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["info", "--region", "99990,0,20,20"], 1, "does not lie within"),
        (["info", "--region", "2147483647,0,2147483647,1"], 1, "does not lie within"),
        (["info", "--region", "0,0,0,5"], 2, "X,Y,W,H"),
        (["info", "--level", "21"], 2, "--level"),
        (["mean", "--radius", "1", "-o", "a.tif"], 1, "Choose a region"),
        (["segment", "--find", "-o", "a.png"], 1, "cannot hold a whole slide"),
    ],
)
def test_what_cannot_be_done_is_refused(cli, slide, arguments, status, words):
    assert words in cli(arguments[0], slide.path, *arguments[1:], status=status).stderr


def rewrite(path, code, value):
    with tifffile.TiffFile(path, mode="r+b") as file:
        for page in file.pages:
            page.tags[code].overwrite(value)


def test_a_compression_that_is_lacking_is_not_called_damage(cli, tmp_path):
    rewrite(slides.Slide(tmp_path / "a.ome.tif", 9000, 9000).path, 259, 34712)
    complaint = cli("info", "a.ome.tif", status=1).stderr
    assert "not supported (JPEG 2000" in complaint and "damaged" not in complaint


def test_a_bad_tile_spoils_only_its_region(cli, tmp_path):
    path = slides.Slide(tmp_path / "a.ome.tif", 3000, 3000).path
    with tifffile.TiffFile(path) as file, open(path, "r+b") as raw:
        raw.seek(file.pages[0].dataoffsets[0])
        raw.write(bytes(100))
    assert (
        "“a.ome.tif”: The TIFF file is damaged"
        in cli("info", path.name, "--region", "9,9,9,9", status=1).stderr
    )
    cli("info", path.name, "--region", "300,9,9,9")


def test_openslide_reads_what_only_it_knows(cli, tmp_path):
    """It goes by the content, so under that name an SVS takes the road of an NDPI."""
    slide = slides.Slide(tmp_path / "a.ndpi", 12_000, 9000, kind="svs")
    info = cli.json("info", "a.ndpi")
    assert (info["width"], info["spacing"][0], len(info["levels"])) == (12_000, 0.25, 3)
    read = pixels_of(cli, "a.ndpi", "--region", "4000,1800,2400,800", "--level", 1)
    assert np.array_equal(read, slide.pixels(1000, 450, 600, 200, 4))

    assert "not installed" in cli("info", "a.ndpi", status=1, env={"LEVELBRUSH_MODULE_DIR": "/none"}).stderr
    (tmp_path / "b.mrxs").write_bytes(b"\xff\xd8\xff" + bytes(99))
    assert "its other files are missing" in cli("info", "b.mrxs", status=1).stderr


def test_both_readers_agree_on_a_real_slide(cli, test_data):
    real = test_data / "vendors/slides/cmu-1-small-region.svs"
    shutil.copy(real, cli.folder / "a.ndpi")
    expected = pixels_of(cli, real)[900:1500, 700:1400]
    for path in (real, "a.ndpi"):
        assert np.array_equal(pixels_of(cli, path, "--region", "700,900,700,600"), expected)


def test_a_region_of_a_film_keeps_the_frame_interval(cli):
    labels = np.array([ball((40, 50), (22, 28 + t), 3) for t in range(3)], np.uint8)
    tifffile.imwrite(cli.folder / "film.tif", labels, imagej=True, metadata={"axes": "TYX"})
    cli("export", "film.tif", "--frame-interval", 5, "-o", "a.csv", "--region", "20,10,25,30")
    assert pandas.read_csv(cli.folder / "a.csv").time.tolist() == [0, 5, 10]


def test_a_recipe_leaves_out_full_size_pixels(cli):
    discs = sum(ball((200, 400), (100, x), 16) for x in (140, 240, 340))
    tifffile.imwrite(cli.folder / "a.tif", (20 + 200 * discs).astype(np.uint8))
    seeding = {"method": "threshold", "leave_out": [220, 80, 40, 40]}
    (cli.folder / "recipe.json").write_text(json.dumps({"version": 2, "seeding": seeding, "model": None}))
    cli("batch", "recipe.json", "a.tif", "--region", "100,0,300,200", "--level", 1, "-o", "out")
    table = pandas.read_csv(cli.folder / "out/measurements.csv")
    assert table.centroid_x.tolist() == pytest.approx([140, 340], abs=1.5)
