import numpy as np
import pytest
from support import files
from support.analysis import ball
from support.batches import Batch

SHAPE = (70, 110)


class Scene:
    """Two bright discs in image.png, and a dab on each in seeds.png."""

    centres = [(30, 28), (38, 78)]
    truth = ball(SHAPE, centres[0], 18) + 2 * ball(SHAPE, centres[1], 18)
    seeds = (ball(SHAPE, centres[0], 6) + 2 * ball(SHAPE, centres[1], 6)).astype(np.uint8)
    image = (40 + 160 * (truth > 0) + np.random.default_rng(0).integers(0, 3, SHAPE)).astype(np.uint8)
    segment = ("segment", "image.png", "--seeds", "seeds.png", "--device", "cpu")

    def __init__(self, folder):
        self.folder = folder
        self.write("image.png", self.image)
        self.write("seeds.png", self.seeds)

    def write(self, name, array, **options):
        files.write(self.folder / name, array, **options)

    def read(self, name, how="labels"):
        return files.read(self.folder / name, how).array

    def contents(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path)


@pytest.fixture
def batch(cli):
    return Batch(cli)
