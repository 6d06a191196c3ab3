"""Generated films of cells that crawl, jostle, round up and divide, with the true tracks."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage


@dataclass(frozen=True)
class Culture:
    radius: float  # of a grown cell, in pixels
    count: int  # at first
    speed: float  # a typical step, in radii
    stretch: float  # the most that a cell is longer than wide
    contrast: float  # of a cell against the ground; negative for dark ones
    halo: float = 0  # how much of that is rung round it, with the other sign
    uneven: float = 0  # how much the light falls off across the picture
    drift: float = 0  # the stage's typical jump, in radii
    variety: float = 0.2  # of the cells' brightness
    noise: float = 0.05
    cycle: int = 40  # time points from one division to the next


CULTURES = {
    "nuclei": Culture(11, 40, 0.25, 1.5, 1, variety=0.4),
    "phase": Culture(6, 70, 0.4, 3.5, 1, halo=0.6, uneven=0.5),
    "dark": Culture(10, 35, 0.3, 2, -0.6, halo=1, uneven=0.4, drift=0.6),
    "fast": Culture(8, 40, 1, 1.8, 1, variety=0.3, noise=0.12),
    "crowded": Culture(4.5, 230, 0.5, 4.5, 1, halo=0.7, uneven=0.6, variety=0.3, noise=0.07, cycle=60),
}


@dataclass
class Cell:
    label: int
    place: np.ndarray
    size: float
    brightness: float
    stretch: float
    heading: np.ndarray
    age: int
    lifetime: int

    def roundness(self):
        """1 around a division, and 0 for most of its life."""
        return max(0, 1 - (self.lifetime - self.age) / 4, 1 - self.age / 4)

    def radius(self):
        growth = np.sqrt(0.55 + 0.45 * min(self.age / self.lifetime, 1))
        return self.size * growth * (1 - 0.15 * self.roundness())


def _new_cell(rng, kind, label, place, is_born=False):
    lifetime = int(kind.cycle * rng.uniform(0.7, 1.4))
    size, brightness = kind.radius * rng.lognormal(0, 0.12), rng.lognormal(0, kind.variety)
    age = 0 if is_born else int(rng.integers(lifetime - 1))
    return Cell(
        label, place, size, brightness, rng.uniform(1, kind.stretch), rng.normal(size=2), age, lifetime
    )


def _jostle(cells):
    radii = np.array([cell.radius() for cell in cells])
    places = np.array([cell.place for cell in cells])
    for _ in range(6):
        apart = places[:, None] - places
        distance = np.hypot(*apart.T) + 1e-9
        places += 0.4 * (
            apart * (np.maximum(radii[:, None] + radii - distance, 0) / distance)[..., None]
        ).sum(1)
    for cell, place in zip(cells, places, strict=True):
        cell.place = place


def _draw(rng, kind, cells, side):
    y, x = np.mgrid[:side, :side]
    labels, nearest = np.zeros((side, side), np.uint16), np.ones((side, side))
    light = np.zeros((side, side))
    for cell in cells:
        stretch = np.sqrt(1 + (cell.stretch - 1) * (1 - cell.roundness()))
        reach = cell.radius() * stretch + 2
        box = tuple(slice(max(int(at - reach), 0), max(int(at + reach) + 1, 0)) for at in cell.place)
        offset = (y[box] - cell.place[0] + 1j * (x[box] - cell.place[1])) / cell.radius()
        offset *= np.exp(-1j * np.arctan2(*cell.heading[::-1]))
        depth = np.hypot(offset.real / stretch, offset.imag * stretch)
        own = depth < nearest[box]
        value = cell.brightness * (1 + 0.7 * cell.roundness()) * (1 - 0.4 * depth**3)
        labels[box][own], nearest[box][own], light[box][own] = cell.label, depth[own], value[own]
    grain = ndimage.gaussian_filter(rng.normal(size=light.shape), 1.5)
    light = ndimage.gaussian_filter(light * (1 + 0.6 * grain), 1)
    light -= kind.halo * ndimage.gaussian_filter(light, kind.radius / 2)
    ground = 2 * (1 - kind.uneven * np.hypot(y / side - 0.3, x / side - 0.4) ** 2)
    return ground * (1 + kind.contrast * light / 2) + rng.normal(0, kind.noise, light.shape), labels


def grow(kind, n_time_points=30, side=320, seed=0):
    """The film, its labels by track, and each daughter's mother. Slivers at the border have no label."""
    rng = np.random.default_rng(seed)
    cells = [_new_cell(rng, kind, i + 1, rng.uniform(-0.05, 1.05, 2) * side) for i in range(kind.count)]
    stills, parents, last = [], {}, kind.count
    for _ in range(n_time_points):
        _jostle(cells)
        picture, labels = _draw(rng, kind, cells, side)
        labels[(np.bincount(labels.ravel()) < 0.6 * kind.radius**2)[labels]] = 0
        stills.append((np.clip(1000 * picture, 0, None).astype(np.uint16), labels))

        jump = rng.normal(0, kind.drift * kind.radius, 2)
        for cell in list(cells):
            cell.heading = 0.7 * cell.heading + 0.7 * rng.normal(size=2)
            cell.stretch = np.clip(cell.stretch * rng.lognormal(0, 0.1), 1, kind.stretch)
            step = cell.heading * kind.speed * kind.radius * (1 - 0.7 * cell.roundness()) * 0.8
            cell.place, cell.age = cell.place + jump + step, cell.age + 1
            if cell.age > cell.lifetime:
                axis = rng.normal(size=2)
                axis *= cell.radius() * rng.uniform(0.7, 1.2) / np.hypot(*axis)
                cells[:] = [other for other in cells if other is not cell]
                for sign in -1, 1:
                    last += 1
                    cells.append(_new_cell(rng, kind, last, cell.place + sign * axis, True))
                    cells[-1].size = np.sqrt(cells[-1].size * cell.size)
                    cells[-1].brightness, parents[last] = cell.brightness, cell.label
    film, labels = zip(*stills, strict=True)
    return np.array(film), np.array(labels), parents
