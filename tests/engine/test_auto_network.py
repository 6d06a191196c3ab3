"""The automatic model with the promptable network. An encoding takes half a second, so scenes are few."""

import numpy as np
import pytest
from support import accuracy, engine

Y, X = np.ogrid[:120, :128]
LEFT, RIGHT = np.hypot(Y - 60, X - 36) < 22, np.hypot(Y - 55, X - 92) < 26
IMAGE = np.random.default_rng(0).normal(np.where(LEFT | RIGHT, 180, 60), 5).astype(np.float32)
SEEDS = np.uint8(3 * (np.hypot(Y - 60, X - 36) < 3) + 7 * (np.hypot(Y - 55, X - 92) < 3))


def test_objects_keep_their_numbers_and_strokes_stay_law(weights, run):
    seeds = SEEDS.copy()
    seeds[50:52, 100:106] = 255
    result = run("auto", IMAGE, seeds=seeds, network="on")
    assert result.steps > run("auto", IMAGE, seeds=seeds).steps + 24
    assert np.array_equal(result.array[seeds > 0], (seeds * (seeds != 255))[seeds > 0])
    assert np.array_equal(result.phi > 0, result.array > 0)
    assert np.array_equal(result.array == 3, LEFT)
    assert (result.array[RIGHT] == 7).mean() > 0.9 and not result.array[~LEFT & ~RIGHT].any()


def test_accepted_work_stays(weights):
    accepted = np.uint8(3 * (LEFT & (Y < 70)))
    found = engine.run("auto", IMAGE, seeds=SEEDS, correcting=(accepted, SEEDS * LEFT), network="on").array
    assert np.array_equal(found, accepted + 7 * RIGHT)


def test_without_weights_only_a_demand_fails(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    result = engine.run("auto", IMAGE, seeds=SEEDS, network="auto")
    assert result.warnings == []
    assert np.array_equal(result.phi, engine.run("auto", IMAGE, seeds=SEEDS).phi)
    with pytest.raises(engine.EngineError, match="network --fetch"):
        engine.run("auto", IMAGE, seeds=SEEDS, network="on")


def test_damaged_weights_leave_the_quick_result_with_a_warning(tmp_path, monkeypatch):
    for name in "config.json", "model.safetensors":
        (tmp_path / name).write_text("damaged")
    monkeypatch.setenv("LEVELBRUSH_NETWORK", str(tmp_path))
    result = engine.run("auto", IMAGE, seeds=SEEDS, network="auto")
    assert "The network was not used" in result.warnings[0]
    assert np.array_equal(result.array, 3 * LEFT + 7 * RIGHT)
    with pytest.raises(engine.EngineError, match="config.json"):
        engine.run("auto", IMAGE, seeds=SEEDS, network="on")


def test_readings_step_through_the_part_and_the_whole(weights):
    nucleus = np.hypot(Y - 55, X - 92) < 9
    image, seeds = IMAGE + 60 * nucleus, SEEDS * RIGHT
    found = [engine.run("auto", image, seeds=seeds, network="on", reading=n).array > 0 for n in range(5)]
    for wanted in nucleus, RIGHT:
        assert max(accuracy.dice(reading, 255 * wanted) for reading in found) > 0.95
    assert any(np.array_equal(found[0], reading) for reading in found[2:])
    assert all(reading[seeds > 0].all() for reading in found)


def test_a_box_prompts_it(weights):
    box = (abs(Y - 55) < 28) & (abs(X - 92) < 28)
    result = engine.run("auto", IMAGE, init=box, network="on")
    assert result.steps > engine.run("auto", IMAGE, init=box).steps + 24
    assert np.array_equal(result.array > 0, RIGHT)


def test_real_cases_keep_their_accuracy(weights, test_data):
    """None was fitted on. Each floor is within 0.01 of what was measured."""
    names = "material-tile", "medical-hc18", "medical-kvasir", "photo-grabcut"
    cases = [accuracy.Case.load(test_data / f"cases/{name}-01", "on") for name in names]
    assert np.mean([case.strokes()[0] for case in cases]) >= 0.906
    assert accuracy.Crowd(test_data / "crowds/monuseg-01", "on").dab() >= 0.836


def test_a_drawn_outline_is_refined_as_without_it(weights):
    lasso = np.hypot(Y - 56, X - 91) < 25
    alone, helped = (engine.run("auto", IMAGE, init=lasso, network=use).phi for use in ("off", "on"))
    assert np.array_equal(alone, helped)
