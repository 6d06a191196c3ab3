"""Uses all of release 1.0's module, in the study's folder. It prints nothing if all is well."""

import levelbrush
import numpy as np
from tifffile import imread

cells, seeds, wanted = imread("cells.tif"), imread("seeds.tif"), imread("cells-labels.tif")
assert "cpu" in levelbrush.devices()

labels = levelbrush.segment(cells, seeds)
assert type(labels) is np.ndarray and labels.dtype == np.uint8 and (labels != wanted).sum() < 60
split = levelbrush.segment(image=cells, seeds=seeds, split=True, smooth=2, spacing=(2, 2), device="cpu")
assert np.unique(split).tolist() == [0, 1, 2]
for kind in int, float:
    marked = seeds.astype(kind)
    marked[seeds == 255] = -1
    assert (levelbrush.segment(cells, marked) != wanted).sum() < 60
classic = levelbrush.segment(cells, init=wanted > 0, model="drlse", steps=0, lambda_=5)
assert np.array_equal(classic > 0, wanted > 0)
stack = levelbrush.segment(np.stack([cells] * 5), np.stack([seeds] * 5), spacing=(1, 1, 2))
assert stack.shape == (5, *cells.shape) and (stack[2] != wanted).sum() < 200

mean = levelbrush.mean(cells, 1)
assert mean.dtype == cells.dtype and abs(mean[10, 10] - cells[9:12, 9:12].mean()) <= 0.5
masked = levelbrush.mean(cells, radius=2, mask=wanted, volume=False, device="cpu")
assert np.array_equal(masked[wanted == 0], cells[wanted == 0]) and not np.array_equal(masked, cells)
assert np.allclose(levelbrush.noise(np.dstack([cells, 2 * cells])), [29.073805, 58.14761])
assert levelbrush.noise(np.stack([cells] * 3), volume=True, device="cpu").shape == (1,)

colors = np.uint8([[[200, 40, 30], [203, 38, 30], [220, 220, 220]]])
assert levelbrush.classify(colors, [(200, 40, 30)]).tolist() == [[255, 0, 0]]
assert levelbrush.classify(colors, samples=[(200, 40, 30)], tolerance=3).tolist() == [[255, 255, 0]]

try:
    levelbrush.segment(cells, seeds[1:])
except levelbrush.Error as error:
    assert isinstance(error, ValueError)
else:
    raise AssertionError("seeds of another size were taken")

from gi.repository import Levelbrush  # noqa: E402

operation = Levelbrush.Operation.new("gaussian")
operation.set("sigma", "1.5")
job = Levelbrush.Job.new(Levelbrush.Device.find("cpu"))
blurred = job.run(operation, Levelbrush.Image.load("cells.tif"))
assert blurred.get_sample_type() == Levelbrush.SampleType.UINT16
assert (blurred.get_width(), *blurred.get_spacing(), blurred.get_unit()) == (128, 0.5, 0.5, 1, "um")
