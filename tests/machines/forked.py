"""Uses a device, and then has forked workers do the same: forked.py DEVICE"""

import multiprocessing
import sys
import warnings

import levelbrush
import numpy as np

IMAGE = np.random.default_rng(0).integers(0, 255, (600, 700), np.uint8)


def work(device):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            return levelbrush.mean(IMAGE, 3, device=device).tobytes()
        except levelbrush.Error as error:
            return str(error)


if __name__ == "__main__":
    device = sys.argv[1]
    wanted = work("cpu")
    with multiprocessing.get_context("fork").Pool(1) as early:
        assert device in levelbrush.devices()
        assert device in early.apply_async(levelbrush.devices).get(60)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(levelbrush.devices).get(60) == ["cpu"]
        default, cpu, named = pool.map_async(work, ["auto", "cpu", device]).get(60)
    assert default == cpu == wanted
    assert "forked" in named and "spawn" in named, named
    assert device in levelbrush.devices()
