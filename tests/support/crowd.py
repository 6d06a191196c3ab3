"""A crowd of two kinds of object, to find one of them in."""

import numpy as np

WIDTH, HEIGHT, CELL = 320, 256, 32


def crowd(seed=0):
    """Pixels, then labels of the bright discs and of the dark bars among them."""
    rng = np.random.default_rng(seed)
    rows, columns = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    discs, bars = np.zeros((2, HEIGHT, WIDTH), np.uint8)
    for i in range(WIDTH * HEIGHT // CELL**2):
        y, x = CELL * (np.array(divmod(i, WIDTH // CELL)) + 0.5) + rng.uniform(-3, 3, 2)
        if i % 4 == 3:
            bars[(abs(columns - x) < 11) & (abs(rows - y) < 3)] = bars.max() + 1
        else:
            discs[np.hypot(columns - x, rows - y) < rng.uniform(7, 9.5)] = discs.max() + 1
    pixels = 100 + 90.0 * (discs > 0) - 70.0 * (bars > 0) + rng.normal(0, 5, discs.shape)
    return pixels.astype(np.uint8), discs, bars


def centre(labels, label):
    rows, columns = np.nonzero(labels == label)
    return columns.mean() + 0.5, rows.mean() + 0.5


def count_matches(found, truth):
    """The objects of `truth` that one of `found` overlaps by more than half of their union."""
    overlaps = np.zeros((int(truth.max()) + 1, int(found.max()) + 1))
    np.add.at(overlaps, (truth, found), 1)
    unions = overlaps.sum(0) + overlaps.sum(1, keepdims=True) - overlaps
    return int((overlaps > unions / 2)[1:, 1:].sum())


def dividing_cells():
    """A film of six cells that drift by 2 pixels, and seeds. Cell 1 divides, and then another enters."""
    rows, columns = np.mgrid[:128, :192] + 0.5
    film = np.random.default_rng(0).normal(60, 4, (6, *rows.shape))
    seeds = np.zeros(rows.shape, np.uint8)
    for t, frame in enumerate(film):
        cells = [(30 + 55 * (i % 3) + 2 * t, 30 + 55 * (i // 3), 9) for i in range(6)]
        for label, (x, y, _) in enumerate(cells if t == 0 else [], 1):
            seeds[y - 1 : y + 2, x - 1 : x + 2] = label
        if t >= 3:
            cells[:1] = [(cells[0][0], 30 + side * (6 + t), 7) for side in (-1, 1)]
        for x, y, radius in cells + [(182, 116, 9)] * (t == 5):
            frame[np.hypot(columns - x, rows - y) < radius] += 130
    return film.astype(np.uint8), seeds
