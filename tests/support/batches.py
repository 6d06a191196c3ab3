"""Small images of nuclei, and a way to run a batch on them."""

import json

import numpy as np

from support import files
from support.analysis import ball, read_table

SHAPE = (60, 130)
CENTRES = [(25, 20), (28, 41), (30, 75), (35, 108)]  # the first two touch
AREA = np.pi * 12**2


def nuclei(count):
    mask = np.any([np.zeros(SHAPE, bool), *(ball(SHAPE, centre, 12) for centre in CENTRES[:count])], 0)
    return (40 + 120 * mask + np.random.default_rng(count).normal(0, 4, SHAPE)).astype(np.uint8)


class Batch:
    def __init__(self, cli):
        self.cli, self.folder, self.out = cli, cli.folder, cli.folder / "out"
        self.recipe()

    def recipe(self, **members):
        (self.folder / "recipe.json").write_text(json.dumps({"version": 1, "model": None} | members))

    def add(self, name, array, **options):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        files.write(self.folder / name, array, **options)

    def __call__(self, *arguments, **options):
        output = [] if "-o" in arguments else ["-o", "out"]
        return self.cli.json("batch", "recipe.json", "--device", "cpu", *output, *arguments, **options)

    def column(self, key):
        return [row[key] for row in read_table(self.out / "measurements.csv")]

    def areas(self):
        return list(map(float, self.column("area")))

    def outputs(self):
        return sorted(path.name for path in self.out.glob("[!.]*"))
