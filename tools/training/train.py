"""Fits the weights of the automatic model: python -m training.train DATA --write, from tests/.

DATA has the folders cases/ and volumes/. --write rewrites engine/ops/auto/weights.c.
With --folds N, each case is scored by the whole engine under weights fitted without that case.
"""

import argparse
import ctypes as c
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import nibabel
import numpy as np
from PIL import Image
from support import engine
from support.accuracy import correct, dice
from support.paths import ROOT

from training import network
from training.marks import BACKGROUND, draw_start, draw_strokes
from training.scenes import distort, make_scene, vary

ROUNDS = 2
NODES_FROM_EACH = 400


@dataclass
class Example:
    source: int  # folds part the examples by it
    kind: str
    image: np.ndarray
    truth: np.ndarray
    seeds: np.ndarray = None
    init: np.ndarray = None

    def segment(self):
        volume = self.truth.ndim == 3
        return engine.run("auto", self.image, volume=volume, seeds=self.seeds, init=self.init).array > 0


class Study(c.Structure):
    """The cues of an example, as study.c gives them."""

    _fields_ = [
        *((name, c.c_int * 3) for name in ("origin", "end", "factor", "size")),
        *((name, c.c_int) for name in ("n_nodes", "n_first_cues", "n_cues")),
        ("node_at", c.POINTER(c.c_int32)),
        ("table", c.POINTER(c.c_float)),
        ("private", c.c_void_p * 2),
    ]

    def __init__(self, example, layout):
        self.example, volume = example, example.truth.ndim == 3
        with ExitStack() as stack:
            model = engine.checked("lb_operation_new", "auto")
            stack.callback(engine.call, "g_object_unref", model)
            for name, marks in ("seeds", example.seeds), ("init", example.init):
                if marks is not None:
                    engine.call("lb_probe_set_image", model, name, engine.to_image(stack, marks, volume))
            image = engine.to_image(stack, example.image, volume)
            engine.checked("lb_study_open", c.byref(self), model, image, layout)
        self.cues = np.ctypeslib.as_array(self.table, (self.n_cues, self.n_nodes)).T
        self.marks = np.zeros(self.n_nodes, np.int32)
        engine.call("lb_study_read_marks", c.byref(self), c.c_void_p(self.marks.ctypes.data))
        nodes = np.ctypeslib.as_array(self.node_at, self.size[::-1])
        nodes = nodes[np.ix_(*(np.arange(self.end[a]) // self.factor[a] for a in (2, 1, 0)))]
        self.inside, self.outside = (
            np.bincount(nodes.ravel()[example.truth.ravel() == value], minlength=self.n_nodes)
            for value in (255, 0)
        )

    def judge(self, net):
        odds = np.clip(net(self.cues[:, : len(net.input)]), -8, 8)
        self.odds = np.float32(np.where(self.marks == 0, odds, 8 * np.sign(self.marks)))

    def revise(self):
        engine.call("lb_study_revise", c.byref(self), c.c_void_p(self.odds.ctypes.data))

    def sample(self, rng, n_cues):
        """Nodes in doubt are drawn more often. Their weights make each example count by its Dice."""
        pixels = (self.inside + self.outside) * (self.marks == 0) + 1e-9
        wanted = self.inside / pixels
        interest = 0.03 + np.exp(-np.abs(self.odds) / 2.5) + 0.5 * ((self.odds > 0) != (wanted > 0.5))
        chance = pixels * interest
        drawn = rng.choice(self.n_nodes, NODES_FROM_EACH, p=chance / chance.sum())
        weight = chance.sum() / self.inside.sum() / interest[drawn]
        return (
            self.cues[drawn, :n_cues],
            wanted[drawn],
            weight * (0.6 if "generated" in self.example.kind else 1),
        )


def fit_round(studies, n_cues, **options):
    rng = np.random.default_rng(0)
    samples = zip(*(study.sample(rng, n_cues) for study in studies), strict=True)
    return network.fit(*(np.float32(np.concatenate(column)) for column in samples), **options)


def fit(studies, **options):
    for study in studies:
        study.odds = np.where(study.inside > 0, 1, -3 - 4 * np.maximum(study.cues[:, 0], 0))
    networks = []
    for round_ in range(ROUNDS):
        for study in studies if round_ > 0 else ():
            study.judge(networks[-1])
            study.revise()
        networks.append(
            fit_round(studies, studies[0].n_cues if round_ else studies[0].n_first_cues, **options)
        )
    # The overlap is best where the outline is drawn at a chance a little under a half.
    networks[-1].output_bias[:] += 0.3
    return networks


def use(networks):
    use.weights = network.pack(networks)
    engine.call("lb_study_use_weights", c.c_void_p(use.weights.ctypes.data))


def read(path):
    if path.name.endswith(".nii.gz"):
        return np.asarray(nibabel.load(path).dataobj).T
    pixels = np.array(Image.open(path))
    return pixels[..., :3] if pixels.ndim == 3 else pixels


def read_cases(data):
    folders = sorted(path.parent for path in data.glob("*/*/truth.*"))
    parts = (
        [read(next(folder.glob(f"{name}.*"))) for name in ("image", "truth", "seeds")] for folder in folders
    )
    return [
        Example(number, "given" if case[1].ndim == 2 else "volume", *case)
        for number, case in enumerate(parts)
    ]


def without_background(case):
    return replace(case, kind="objects alone", seeds=np.where(case.seeds == BACKGROUND, 0, case.seeds))


def mark(rng, example, how):
    if how == "start":
        return replace(example, kind=f"{example.kind} start", init=draw_start(rng, example.truth))
    background = how == "both" or (how == "dab" and rng.random() < 0.4)
    seeds = draw_strokes(rng, example.truth, how == "dab", background)
    return replace(example, kind=f"{example.kind} {how}", seeds=seeds)


def make_examples(rng, cases):
    examples = []
    for case in cases:
        examples += [case, without_background(case)]
        for how in ["both"] * 5 + ["objects"] * 2 + ["dab", "start"]:
            kind = "redrawn" if case.truth.ndim == 2 else "revolume"
            examples.append(mark(rng, Example(case.source, kind, *vary(rng, case.image, case.truth)), how))
        for how in (["both"] * 7 + ["objects"] * 2 + ["dab"] * 2 + ["start"]) * (case.truth.ndim == 2):
            task = distort(rng, *vary(rng, case.image, case.truth))
            examples.append(mark(rng, Example(case.source, "distorted", *task), how))
    for number in range(400):
        scene = Example(number, "generated", *make_scene(rng, 3 if number % 4 == 0 else 2))
        examples.append(mark(rng, scene, rng.choice(["both", "objects", "dab", "dab", "start"])))
    return [
        e
        for e in examples
        if 0 < (e.truth == 255).mean() < 0.9 and (e.init if e.seeds is None else e.seeds == 1).any()
    ]


def corrections(example, count):
    """The example with no correction, with one, and so on, each with its Dice."""
    found = example.segment()
    yield example, dice(found, example.truth)
    for _ in range(count):
        example = replace(example, kind="corrected", seeds=example.seeds.copy())
        correct(example.seeds, found, example.truth)
        found = example.segment()
        yield example, dice(found, example.truth)


def make_corrected(rng, examples):
    """Corrections answer the mistakes of the weights that are built in now."""
    shares = {"given": 1, "redrawn both": 7, "distorted both": 8, "generated both": 4}
    chosen = [e for e in examples if e.truth.ndim == 2 and rng.random() * shares.get(e.kind, np.inf) < 1]
    runs = ([example for example, _ in corrections(start, 5)] for start in chosen)
    return [run[count] for run in runs for count in (rng.integers(1, 3), rng.integers(3, 6))]


def cross_validate(cases, studies, folds):
    scores = {}
    for fold in range(folds):
        use(fit([study for study in studies if study.example.source % folds != fold]))
        for case in cases[fold::folds]:
            runs = corrections(case, 5 if case.truth.ndim == 2 else 0)
            scores[case.source] = [
                dice(without_background(case).segment(), case.truth),
                *(d for _, d in runs),
            ]
    print("case", "objects alone", "first strokes", "corrections...", sep="\t")
    for source, row in sorted(scores.items()):
        print(source, *(f"{score:.3f}" for score in row), sep="\t")
    flat = [row for row in scores.values() if len(row) > 2]
    print("flat", *(f"{score:.3f}" for score in np.mean(flat, 0)), sep="\t")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--folds", type=int)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    rng, cases = np.random.default_rng(1), read_cases(arguments.data)
    examples = make_examples(rng, cases)
    examples += make_corrected(rng, examples)
    studies = [Study(example, layout) for layout, example in enumerate(examples)]
    if arguments.write:
        (ROOT / "engine/ops/auto/weights.c").write_text(network.to_c(fit(studies)))
    if arguments.folds:
        cross_validate(cases, studies, arguments.folds)


if __name__ == "__main__":
    main()
