import numpy as np
import pytest
from scipy import ndimage
from support import engine


@pytest.mark.parametrize(("shape", "blur"), [((70, 200), 0), ((150, 140), 6), ((6, 40, 130), 1)])
def test_split_numbers_connected_strokes_in_reading_order(shape, blur):
    field = ndimage.gaussian_filter(np.random.default_rng(3).normal(size=shape), blur)
    seeds = field > np.quantile(field, 0.7)
    result = engine.run("drlse", np.zeros(shape), volume=len(shape) == 3, seeds=seeds, split=True, steps=0)
    assert np.array_equal(result.array, ndimage.label(seeds, np.ones((3,) * len(shape)))[0])
