"""Uses all that release 1.1 added to the module, in the study's folder. It prints nothing if all is well."""

import pickle
import warnings
from pathlib import Path

import levelbrush
import numpy as np
from tifffile import imread

with warnings.catch_warnings(record=True) as caught:
    well = levelbrush.open("wells/a.png")
    scan = levelbrush.open(path=Path("ct"), series=1)
assert [warning.category for warning in caught] == [RuntimeWarning] * 2  # a folder's scale; uneven slices
assert isinstance(well, levelbrush.Image) and Path(well.path) == Path("wells/a.png").resolve()
assert (well.shape, well.dtype, well.axes, well.unit) == ((128, 192), np.uint8, "yx", "um")
assert np.allclose(well.spacing[:2], 0.250128615) and not well.labels.any()
assert scan.axes == "zyx" and np.allclose(scan.affine @ (2, 0, 11, 1), (-27, -40, 126, 1))
assert levelbrush.mean(scan, 1).shape == scan.shape and levelbrush.noise(well).shape == (1,)
assert levelbrush.classify(levelbrush.open("colors.png"), [(200, 40, 30)]).sum() == 8 * 255

region = levelbrush.open("slide.ome.tif", region=(2112, 2240, 512, 256), level=1)
assert (region.region, region.scale, region.shape) == ((2112, 2240, 512, 256), 2, (128, 256, 3))
assert np.array_equal(pickle.loads(pickle.dumps(region)), region)
assert levelbrush.measure("examples.geojson", levelbrush.open("slide.ome.tif"))["pixels"].sum() == 900

# The model may get better, so outlines need not be the very same.
pixels, dab, examples = (
    np.asarray(each) for each in (well, *map(levelbrush.open, ["dab.png", "examples.png"]))
)
settings = {"range": (50, 220), "box": "0,0,192,64", "reading": 0}
labels = levelbrush.segment(well, "dab.png", labels=examples, channel=0, frame=0, network="off", **settings)
assert np.array_equal(labels * (labels < 4), examples) and abs(np.count_nonzero(labels) - 805) < 24
found = levelbrush.find(
    pixels, examples=labels, likeness=0.4, spacing=(1, 1), channel=0, frame=0, device="cpu"
)
assert found.max() == 18 and np.array_equal(found * (found <= 4), labels)
assert levelbrush.find(image=well, network=False).max() == 18
try:
    levelbrush.segment(pixels, dab, network="on")
except levelbrush.Error:
    pass
else:
    raise AssertionError("the tests hide the weights")

film = levelbrush.open("tracks.levelbrush")
assert (film.axes, film.frame_interval) == ("tyx", 30)
assert np.array_equal(film.labels, imread("tracks-labels.tif"))
tracks = levelbrush.track(film, "film-seeds.png", find=True, likeness=0.5, network="auto")
assert tracks.shape == film.shape and tracks.max() == 9
cell = np.asarray(film)[:3, :56, :64]
options = {"model": "auto", "spacing": (1, 1), "channel": 0, "frame": 2, "device": "cpu", "smooth": 1}
for start in "seeds", "init", "labels":
    followed = levelbrush.track(film=cell, **{start: film.labels[2, :56, :64]}, **options)
    assert (followed != film.labels[:3, :56, :64]).sum() < 23

table = levelbrush.measure(labels=film.labels, image=np.asarray(film), spacing=(2, 2), unit="mm", film=True)
header = Path("tracks.csv").read_text().splitlines()[0].split(",")
assert type(table) is dict and list(table)[: len(header)] == header
assert table["pixels"].dtype.kind == "i" and np.array_equal(table["area"], 4 * table["pixels"])
assert table["unit"][0] == "mm" and np.isnan(table["speed"][0]) and table["speed"][6] == 4
assert levelbrush.measure("classes.levelbrush")["class"][:2].tolist() == ['Round; "a"', "Small"]

ring = np.zeros((2, 6, 7), np.uint8)
ring[1, 1:4, 2:5], ring[1, 2, 3] = 5, 0
(outline,) = levelbrush.outlines(labels=ring, image=None, film=True)
label, frame, z, shell, (hole,) = outline
assert isinstance(outline, levelbrush.Outline) and outline._fields == (
    "label",
    "frame",
    "z",
    "shell",
    "holes",
)
assert (label, frame, z) == (5, 1, 0) and levelbrush.outlines(ring)[0].z == 1
assert (*shell.min(0), *shell.max(0), *hole.min(0), *hole.max(0)) == (2, 1, 5, 4, 3, 2, 4, 3)

levelbrush.save("out.levelbrush", labels, pixels)
assert np.array_equal(levelbrush.open("out.levelbrush").labels, labels)
levelbrush.save(path="out.tif", labels=ring, image=None, spacing=(2, 3), unit="mm", film=True)
saved = levelbrush.open("out.tif")
assert (saved.axes, saved.spacing[:2], saved.unit) == ("tyx", (2, 3), "mm")

from gi.repository import Levelbrush  # noqa: E402

job = Levelbrush.Job.new(None)
job.set_network_use(Levelbrush.NetworkUse.OFF)
work = Levelbrush.Segmentation.open("wells/a.png", 0, job)
work.import_(Levelbrush.Image.load("dab.png"), Levelbrush.MapRole.SEEDS, Levelbrush.ImportFlags.PLAIN, job)
work.solve(job)
assert work.measure(job).get_numbers("label") == [4] and work.get_region() == (1, 0, 0, 192, 128)
assert work.measure(job).get_column_type("name") == Levelbrush.ColumnType.TEXT
