"""Small images for the window to open."""

import numpy as np
import tifffile
from PIL import Image

WIDTH, HEIGHT = 240, 180


def disc(x=120, y=90, radius=50):
    rows, columns = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    return np.hypot(columns - x, rows - y) < radius


def noisy(values, sigma, seed=0):
    return values + np.random.default_rng(seed).normal(0, sigma, np.shape(values))


def save(path, pixels, **tiff_options):
    if path.suffix == ".tif":
        tifffile.imwrite(path, pixels, **tiff_options)
    else:
        Image.fromarray(pixels).save(path)
    return path


def save_mask_as_image(path, mask):
    """Bright where `mask` is, with a little noise."""
    return save(path, noisy(60 + 130.0 * mask, 4).astype(np.uint8))


def load(path):
    return tifffile.imread(path) if path.suffix == ".tif" else np.asarray(Image.open(path))


def dice(a, b):
    return 2 * np.sum(a & b) / (np.sum(a) + np.sum(b))
