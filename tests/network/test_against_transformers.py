"""Each stage's output, against that of the transformers implementation."""

import shutil

import numpy as np
import pytest
from support import network
from support import network_cases as cases

pytestmark = pytest.mark.xdist_group("network")


def error(found, expected):
    return np.linalg.norm(np.asarray(found) - expected) / np.linalg.norm(expected)


def tolerance(device):
    """cuBLAS rounds factors to ten bits."""
    return 1e-2 if device.startswith("cuda") else 3e-5


def open_on(device, which, small):
    opened = network.Network(small if which == "small" else network.default_folder(), device)
    assert opened.device == device
    return opened


def compare(opened, expected, size, width, height):
    most = tolerance(opened.device)
    encoding = opened.encode(cases.picture(width, height), size)
    for level, name in enumerate(["fine", "middle", "coarse"]):
        assert error(encoding.features(level), expected[name]) < most, name

    predictions = encoding.prompt(cases.prompts(width, height, size))
    for prediction, masks in zip(predictions, expected["masks"], strict=True):
        assert error(prediction.masks, masks) < most
    assert error([p.iou for p in predictions], expected["iou"]) < most
    assert error([p.object_score for p in predictions], expected["object_score"]) < most
    assert error(predictions[0].stretch(2, width, height), expected["stretched"][2]) < most


def choose(table, device):
    """OpenCL on a processor takes minutes over the real model, and the small one reaches every kernel."""
    is_slow = device != "cpu" and not network.is_gpu(device)
    return {name: case for name, case in table.items() if case[0] == "small" or not is_slow}


def test_features_masks_and_scores(answers, small, device):
    for name, (which, *sizes) in choose(cases.CASES, device).items():
        compare(open_on(device, which, small), np.load(answers / f"{name}.npz"), *sizes)


def test_every_instruction_set(answers, small, tmp_path, cpu_level):
    _, *sizes = cases.CASES["small-in-bands"]
    opened = network.Network(shutil.copytree(small, tmp_path / "copy"))
    compare(opened, np.load(answers / "small-in-bands.npz"), *sizes)


def compare_film(opened, expected, size, length, given, hidden):
    bank = network.MemoryBank(opened)
    found = []
    for time, (rgb, mask) in enumerate(cases.film(size, length, hidden)):
        if time in given:
            bank.add_mask(opened.encode(rgb, size), mask)
        else:
            found.append(bank.follow(opened.encode(rgb, size)))
            assert (found[-1][1] > 0) == (time not in hidden)

    # transformers blanks the mask of an object that is hidden.
    pairs = [
        (logits, mask) for (logits, score), mask in zip(found, expected["masks"], strict=True) if score > 0
    ]
    assert error([score for _, score in found], expected["object_score"]) < tolerance(opened.device)
    if opened.device.startswith("cuda") and opened.name != "small":
        # A disc's three readings have one outline and all but one IoU, so rounding picks among them.
        assert all(error((logits > 0) * 1, mask > 0) < 0.1 for logits, mask in pairs)
    else:
        assert all(error(*pair) < tolerance(opened.device) for pair in pairs)


def test_following_an_object(answers, small, device):
    for name, (which, *film) in choose(cases.FILMS, device).items():
        compare_film(open_on(device, which, small), np.load(answers / f"{name}.npz"), *film)
