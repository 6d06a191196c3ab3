"""Runs each operation on small inputs, for a kernel checker to watch: every_kernel.py DEVICE [SCALE]"""

import sys

import numpy as np

from support import engine


def ball(shape):
    offsets = np.indices(shape).T - np.array(shape) / 2
    distance = np.linalg.norm(offsets, axis=-1).T / min(shape)
    noise = np.random.default_rng(1).integers(0, 4, shape)
    return (np.where(distance < 0.35, 180, 60) + noise).astype(np.uint8), (distance < 0.15).astype(np.uint8)


def work(scale):
    for shape in (19 * scale, 27 * scale), (7, 9, 11):
        grey, seeds = ball(shape)
        color = np.stack([grey, grey // 2, 255 - grey], axis=-1)
        volume = {"volume": len(shape) == 3}
        yield "auto", grey, {"seeds": seeds, **volume}
        for exact in True, False:
            yield "drlse", grey, {"seeds": seeds, "steps": 5, "exact": exact, **volume}
        for image in grey, color, grey.astype(np.uint16), grey.astype(np.float32):
            yield "mean", image, {"radius": 2, **volume}
        yield "mean", color, {"radius": 3, "mask": seeds, **volume}
        for image in color, grey.astype(np.float64):
            yield "gaussian", image, {"sigma": 1, **volume}
            yield "noise", image, volume
        yield "edges", color, {"sigma": 1, **volume}
        yield "classify", color, {"colors": color.reshape(1, -1, 3)[:, :2], **volume}


if __name__ == "__main__":
    for name, image, options in work(int(sys.argv[2]) if sys.argv[2:] else 1):
        result = engine.run(name, image, device=sys.argv[1], **options)
        assert result.device == sys.argv[1], result.warnings
