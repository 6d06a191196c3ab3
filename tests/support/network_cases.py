"""The inputs on which the network is compared with transformers. Both Pythons import this."""

import numpy as np

# Name: the model, the input size, and the view's width and height.
CASES = {
    "small-stretched": ("small", 160, 211, 97),
    "small-in-bands": ("small", 352, 352, 352),
    "real-half": ("real", 512, 300, 700),
    "real-full": ("real", 1024, 1024, 1024),
}
# Name: the model, the input size, the time points, those with a given mask, and those without the object.
FILMS = {
    "small-film": ("small", 128, 8, (0, 3), ()),
    "real-film": ("real", 256, 9, (0,), (4,)),
}
# As shares of the view: x, y and radius.
DISCS = [(0.3, 0.35, 0.16), (0.7, 0.6, 0.2), (0.25, 0.8, 0.08)]


def disc(width, height, index, shift=0):
    y, x = np.mgrid[:height, :width] + 0.5
    centre_x, centre_y, radius = DISCS[index]
    return np.hypot(x / width - centre_x - shift, y / height - centre_y) < radius


def picture(width, height, shift=0):
    rgb = np.full((height, width, 3), 0.2)
    for index, colour in enumerate([(0.9, 0.4, 0.3), (0.4, 0.8, 0.5), (0.7, 0.7, 0.9)]):
        rgb[disc(width, height, index, shift)] = colour
    return np.clip(rgb + np.random.default_rng(1).normal(0, 0.04, rgb.shape), 0, 1).astype(np.float32)


def prompts(width, height, size):
    """Neighbours that are alike run as one batch."""
    points = [(x * width, y * height) for x, y, _ in DISCS]
    box = (0.5 * width, 0.4 * height, 0.9 * width, 0.8 * height)
    masks = [np.where(disc(size // 4, size // 4, i), 6, -6).astype(np.float32) for i in range(2)]
    many = [(points[1][0] + i, points[1][1] - i) for i in range(20)]
    return [
        *({"points": [point]} for point in points),
        {"points": [points[0], (*points[1], True)]},
        {"box": box},
        {"box": box, "points": many},
        {"mask": masks[0]},
        {"mask": masks[1], "points": [points[1]]},
    ]


def film(size, length, hidden):
    """Each time point's picture, and the first disc's mask. The discs drift to the right."""
    for time in range(length):
        shift = 2 if time in hidden else 0.01 * time
        yield picture(size, size, shift), disc(size, size, 0, shift)
