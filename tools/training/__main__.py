"""Fits and scores the weights of the automatic model: python -m tools.training DATA [--fit N [--write]].

DATA has the folders cases/, crowds/ and scans/. Only generated scenes and the openly licensed cases are
fitted on, and the others are scored apart. With no option, the weights that are built in are scored.
"""

import argparse
from pathlib import Path

import numpy as np
from support import accuracy

from . import ROOT, classifier, ranker
from .candidates import make_lessons
from .examples import make_examples
from .study import Study, fit, use


def print_scores(data: Path, network: str) -> None:
    scores: dict[str, dict[Path, float]] = {}

    def note(folder: Path, measures: dict[str, float]) -> None:
        print(f"{folder.name:24}", *(f"{score:.3f}" for score in measures.values()), flush=True)
        for measure, score in measures.items():
            scores.setdefault(measure, {})[folder] = score

    for folder in accuracy.folders(data, "cases"):
        case = accuracy.Case.load(folder, network)
        strokes, (mask, refined) = case.strokes(5), case.refined()
        measures = {
            "Object strokes alone": case.object_strokes(),
            "Strokes": strokes[0],
            "After one correction": strokes[1],
            "After five corrections": strokes[5],
            "After five, one upon the other": case.local_corrections(5)[5],
            "Strokes, with a fill border": case.with_fill_border(),
            "A good mask, as given": mask,
            "A good mask, refined": refined,
        }
        note(folder, measures)
    for folder in accuracy.folders(data, "crowds"):
        crowd = accuracy.Crowd(folder, network)
        note(folder, {"One dab in a crowd": crowd.dab(), "A dab in every object": crowd.all()})
    for folder in accuracy.folders(data, "scans"):
        note(folder, {"Strokes on one slice of a volume": accuracy.Case.load(folder, network).strokes()[0]})

    print("\n| Mean Dice | Not fitted on | Fitted on | All |\n|---|---|---|---|")
    for measure, row in scores.items():
        parts = [
            [s for folder, s in row.items() if accuracy.is_open(folder) == seen] for seen in (False, True)
        ]
        print("", measure, *(f"{np.mean(part):.3f}" for part in (*parts, [*row.values()])), "", sep=" | ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", type=int, choices=range(3), help="fit that partition's weights anew first")
    parser.add_argument(
        "--write", action="store_true", help="also rewrite their file in engine/ops/auto/weights"
    )
    parser.add_argument("--network", action="store_true", help="score with the network")
    parser.add_argument(
        "--rankers", action="store_true", help="only rewrite engine/ops/auto/ranker-weights.c"
    )
    arguments = parser.parse_args()
    if arguments.write and arguments.fit is None:
        parser.error("--write needs --fit")
    if arguments.rankers:
        lessons = [lesson for turn in range(2) for lesson in make_lessons(arguments.data, turn)]
        (ROOT / "engine/ops/auto/ranker-weights.c").write_text(ranker.to_c(ranker.fit(lessons)))
        return
    if arguments.fit is not None:
        examples = make_examples(np.random.default_rng(1 + arguments.fit), arguments.data)
        perceptrons = fit([Study(example, turn) for turn, example in enumerate(examples)])
        use(perceptrons, arguments.fit)
        if arguments.write:
            path = ROOT / f"engine/ops/auto/weights/partition-{arguments.fit}.c"
            path.write_text(classifier.to_c(perceptrons, arguments.fit))
    print_scores(arguments.data, "on" if arguments.network else "off")


main()
