"""A generated film of one thing that is no cell."""

import numpy as np
from scipy import ndimage


def animal(length, side=160):
    """Frames and masks of a striped body with a pale head, which turns and stretches on blotchy ground."""
    rng = np.random.default_rng(0)
    blotches = ndimage.gaussian_filter(rng.normal(size=(side, side, 3)), (6, 6, 1))
    ground = np.array([105, 120, 80]) + 28 * blotches / blotches.std()
    y, x = np.indices((side, side))
    frames, masks = [], []
    for time in range(length):
        angle, stretch = 0.9 * np.sin(time / 3), 1 + 0.25 * np.sin(time * 1.1)
        offset = x - side / 2 + 30 * np.cos(time / 4) + 1j * (y - side / 2 - 22 * np.sin(time / 2.5))
        place = offset * np.exp(-1j * angle)
        body = np.hypot(place.real / (22 * stretch), place.imag * stretch / 13) < 1
        head = abs(place - 25 * stretch) < 8
        coat = np.array([130, 95, 60]) + 22 * np.sin(place.real / stretch / 1.3)[..., None]
        frame = np.where(head[..., None], [170, 150, 120], np.where(body[..., None], coat, ground))
        frames.append(rng.normal(ndimage.gaussian_filter(frame, (0.6, 0.6, 0)), 3))
        masks.append(body | head)
    return np.clip(frames, 0, 255).astype(np.uint8), np.array(masks)
