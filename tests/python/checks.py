"""Tests of the Python module. test_module.py runs them in a process of their own."""

import threading

import levelbrush
import numpy as np
import pytest
from support import maths

RANDOM = np.random.default_rng(5)
Y, X = np.mgrid[:80, :120]
DISCS = (np.hypot(X - 30, Y - 40) < 20) + 2 * (np.hypot(X - 85, Y - 40) < 25)
PICTURE = (DISCS > 0) * 100 + RANDOM.integers(20, 30, DISCS.shape)


def dabs(dtype, background):
    seeds = np.zeros(DISCS.shape, dtype)
    seeds[38:43, 28:33], seeds[38:43, 83:88], seeds[2:5, 10:100] = 1, 2, background
    return seeds


@pytest.mark.parametrize(
    ("dtype", "background"), [("u1", 255), (">u2", 65535), (int, 255), (int, -1), (float, -1)]
)
def test_segment_reads_seeds_of_any_type(dtype, background):
    assert (levelbrush.segment(PICTURE, dabs(dtype, background)) == DISCS).mean() > 0.99


def test_segment_takes_settings_and_volumes():
    ball = np.linalg.norm(np.mgrid[:20, :24, :28] - 10, axis=0) < 5
    phi = maths.drlse(np.ones(ball.shape), ball, 3, mu=0.1, lam=2, alpha=3, dt=1, c0=2)
    labels = levelbrush.segment(np.zeros(ball.shape), init=ball, model="drlse", steps=3, mu=0.1, lambda_=2)
    assert (labels == (phi > 0)).all()


@pytest.mark.parametrize("shape", [(9, 14, 3), (6, 9, 14, 1)])
def test_mean_takes_strided_arrays(shape):
    image = RANDOM.integers(0, 60000, shape).astype(np.uint16)[::-1, ::2]
    mask = RANDOM.random(image.shape[:-1]) < 0.7
    result = levelbrush.mean(image, 2, mask)
    assert result.dtype == image.dtype and result.flags.writeable
    assert np.array_equal(result, maths.masked_mean(image, 2, mask))


def test_noise_has_a_value_for_each_channel():
    image = RANDOM.normal(0, [1, 5, 9], (60, 70, 3))
    wanted = [maths.noise_sigma(image[..., channel]) for channel in range(3)]
    assert levelbrush.noise(image) == pytest.approx(wanted, rel=1e-4)
    assert levelbrush.noise(image.T) == pytest.approx([maths.noise_sigma(image.T)], rel=1e-4)


def test_classify():
    image = RANDOM.integers(0, 12, (30, 40, 3)).astype(np.uint8)
    samples = [[1, 2, 3], [9, 9, 9]]
    wanted = (np.abs(image[:, :, None].astype(int) - samples).max(axis=3) <= 2).any(axis=2) * 255
    assert np.array_equal(levelbrush.classify(image, samples, 2), wanted)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: levelbrush.segment(PICTURE, np.ones((3, 3), bool)), "3×3"),
        (lambda: levelbrush.segment(PICTURE, DISCS * 0), "Nothing is painted"),
        (lambda: levelbrush.segment(PICTURE, DISCS, mu=1), "no setting “mu”"),
        (lambda: levelbrush.segment(PICTURE, DISCS, spacing=(0, 1)), "spacing"),
        (lambda: levelbrush.mean(PICTURE, -1), "radius"),
        (lambda: levelbrush.mean(PICTURE, 1, device="cuda:99"), "cuda:99"),
        (lambda: levelbrush.noise(np.zeros(5)), "shape"),
        (lambda: levelbrush.noise(np.zeros((0, 5))), "no pixels"),
        (lambda: levelbrush.noise(PICTURE * 1j), "real numbers"),
        (lambda: levelbrush.classify(np.zeros((2, 2, 3), np.uint8), [[0, 0, 256]]), "0 to 255"),
    ],
)
def test_bad_input_raises(call, cause):
    with pytest.raises(levelbrush.Error, match=cause):
        call()


def test_the_interpreter_lock_is_released():
    """This thread can only see progress, and cancel the endless run, while the other is inside the engine."""
    engine = levelbrush.Levelbrush
    model, job, failures = engine.Operation.new("drlse"), engine.Job.new(engine.Device.find("cpu")), []
    model.set("steps", str(model.find_property("steps").maximum))
    model.set("exact", "true")
    model.props.init = levelbrush._to_image("init", np.tile(DISCS, (4, 4)), False)

    def run():
        with pytest.raises(levelbrush.GLib.Error) as failure:
            job.run(model, levelbrush._to_image("image", np.tile(PICTURE, (4, 4)), False))
        failures.append(failure.value.domain)

    worker = threading.Thread(target=run)
    worker.start()
    while worker.is_alive() and not 0 < job.get_progress() < 1:
        worker.join(0.001)
    job.cancel()
    worker.join()
    assert failures == ["g-io-error-quark"]
