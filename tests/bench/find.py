"""Scores finding as crowds.py does: PYTHONPATH=tests python3 -m bench.find CROWDS [--network]

Prints each case's F1 and processor time, then the means of the cases that were fitted on and of the rest.
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from bench.crowds import Crowd
from find.finding import Search, open_network
from numpy.typing import NDArray
from PIL import Image

# All are openly licensed.
FITTED = (
    *("axons-01", "axons-02", "dsb-01", "dsb-02", "dsb-03", "pebbles-01", "pebbles-02", "pebbles-03"),
    *("powder-01", "powder-02", "superalloy-01", "superalloy-02"),
)


class Case(Crowd):
    def __init__(self, folder: Path) -> None:
        super().__init__(Path(), folder, Path(), [])
        self.name, self.pixels = folder.name, np.array(Image.open(self.image))

    def examples(self) -> NDArray[Any]:
        by_size = sorted(self.inner, key=lambda label: self.areas[label])
        chosen = [by_size[len(by_size) * quarter // 4] for quarter in (1, 2, 3)]
        return np.asarray(self.truth * np.isin(self.truth, chosen))


def read_cases(crowds: Path) -> Iterator[Case]:
    return (Case(folder) for folder in sorted(crowds.iterdir()) if folder.is_dir())


def main(crowds: Path, with_network: bool) -> None:
    network = open_network() if with_network else None
    rows = {}
    print(f"{'':16} examples  seconds     none  seconds")
    for case in read_cases(crowds):
        row = []
        for labels in (case.examples(), None):
            began = time.process_time()
            found = Search(case.pixels, labels, network=network).find()
            row += [case.f1(found.labels), time.process_time() - began]
        rows[case.name] = row
        print(f"{case.name:16}", *(f"{value:8.3f}" for value in row), flush=True)
    for title, names in ("fitted", FITTED), ("others", rows.keys() - FITTED), ("all", rows):
        print(f"{title:16}", *(f"{value:8.3f}" for value in np.mean([rows[name] for name in names], axis=0)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--network" in sys.argv)
