import csv

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from support import engine, maths

USUAL = {"mu": 0.2, "lambda_": 5, "alpha": 3, "dt": 1, "sigma": 1, "c0": 2, "epsilon": 1.5}


def distance(shape, centre):
    return np.sqrt(sum((axis - at) ** 2 for axis, at in zip(np.indices(shape), centre, strict=True)))


def dice(a, b):
    return 2 * np.sum((a > 0) & (b > 0)) / (np.sum(a > 0) + np.sum(b > 0))


def reference(image, inside, steps, **changes):
    settings = USUAL | {"mu": 0.2 if image.ndim == 2 else 0.15} | changes
    edges = maths.edge_indicator(image, settings.pop("sigma"))
    return maths.drlse(edges, inside, steps, lam=settings.pop("lambda_"), **settings)


def blotches(shape):
    """Noise and blobs everywhere, so that contours cross every seam between tiles, and the border."""
    rng = np.random.default_rng(sum(shape))
    field = ndimage.gaussian_filter(rng.normal(size=shape), 3)
    inside = field >= np.quantile(field, 0.7)
    return (np.roll(inside, 2, -1) * 40 + rng.normal(60, 3, shape)).astype(np.uint8), inside


def ball(shape, radius, dab=5, centre=None):
    away = distance(shape, centre or [side / 2 for side in shape])
    noise = np.random.default_rng(1).normal(0, 2, shape)
    return (np.where(away < radius, 180, 60) + noise).astype(np.uint8), away < dab, away < radius


SHAPES = [(1, 1), (1, 9), (9, 1), (2, 2), (16, 32), (33, 17), (61, 78), (130, 259), (401, 523)]
SHAPES += [(2, 1, 1), (2, 3, 5), (17, 29, 58), (35, 16, 131), (67, 9, 16)]


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_phi_matches_the_reference(run, shape, exact):
    image, inside = blotches(shape)
    result = run("drlse", image, volume=len(shape) == 3, seeds=inside, steps=10, exact=exact)
    assert result.steps == 10
    assert np.abs(result.phi - reference(image, inside, 10)).max() < 2e-3
    assert np.array_equal(result.array, result.phi > 0)


@pytest.mark.parametrize("shape", [(70, 131), (5, 3), (14, 20, 37)], ids=str)
def test_every_instruction_set_matches(cpu_level, shape):
    image, inside = blotches(shape)
    result = engine.run("drlse", image, volume=len(shape) == 3, seeds=inside, steps=10)
    assert np.abs(result.phi - reference(image, inside, 10)).max() < 2e-3


@pytest.mark.parametrize("steps", [0, 1, 7])
def test_every_setting_counts(run, steps):
    image, inside = blotches((50, 70))
    settings = {"mu": 0.1, "lambda_": 2, "alpha": -1, "dt": 2, "sigma": 1.7, "c0": 3, "epsilon": 2}
    result = run("drlse", image, init=inside, steps=steps, **settings)
    assert np.abs(result.phi - reference(image, inside, steps, **settings)).max() < 2e-3


def test_a_symmetric_stroke_stays_symmetric(run):
    inside = np.zeros((41, 45), bool)
    inside[19:22, 10:35] = True
    phi = run("drlse", np.zeros(inside.shape, np.uint8), seeds=inside, steps=30).phi
    assert np.array_equal(phi, phi[::-1])
    assert np.array_equal(phi, phi[:, ::-1])


@pytest.mark.parametrize(("shape", "radius", "steps"), [((150, 170), 50, 300), ((36, 38, 66), 14, 220)])
def test_long_runs_give_the_reference_mask(run, shape, radius, steps):
    image, dab, _ = ball(shape, radius, dab=7)
    wanted = reference(image, dab, steps)
    for exact in (True, False):
        result = run("drlse", image, volume=len(shape) == 3, seeds=dab, steps=steps, exact=exact)
        assert dice(result.array, wanted) >= 0.995


def test_a_short_run_skips_only_what_is_unchanged(run):
    image, dab, _ = ball((330, 470), 60, dab=20, centre=(140, 200))
    exact, lazy = (run("drlse", image, seeds=dab, steps=41, exact=exact).phi for exact in (True, False))
    assert np.abs(exact - lazy).max() < 1e-4


@pytest.mark.parametrize("shape", [(131, 253), (3, 4500)], ids=str)
def test_a_narrow_band_gives_the_bits_of_exact_steps(run, shape):
    image, inside = blotches(shape)
    inside[:, shape[1] // 3 : shape[1] // 2] = False
    exact, lazy = (run("drlse", image, seeds=inside, steps=23, exact=exact).phi for exact in (True, False))
    assert np.array_equal(exact, lazy)


@pytest.mark.skipif("cuda:0" not in engine.devices(), reason="optional: needs a GPU")
def test_the_tiles_of_a_full_gpu_give_the_same_bits():
    """Exact steps taper their tiles only in a large image, and only a crowded band has tall ones."""
    image, inside = blotches((3003, 2101))
    settings = {"device": "cuda:0", "seeds": inside, "steps": 7}
    exact, lazy = (engine.run("drlse", image, exact=exact, **settings).phi for exact in (True, False))
    assert np.array_equal(exact, lazy)


def test_the_squares_scene(run):
    y, x = np.mgrid[:256, :256]
    shapes = ((x > 30) & (x < 70) & (y > 30) & (y < 70)) | ((x - 200) ** 2 + (y - 200) ** 2 < 250)
    inside = (x > 110) & (x < 160) & (y > 110) & (y < 160)
    image = (shapes * 1000).astype(np.float32)
    result = run("drlse", image, seeds=inside, steps=3000, lambda_=0.1, alpha=5, c0=10)
    assert abs(np.count_nonzero(result.array) - 62885) <= 20


def test_the_papers_images(run, test_data):
    folder = test_data / "drlse"
    cases = list(csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"))
    assert cases
    for case in cases:
        image = np.array(Image.open(folder / case.pop("image")).convert("L"))
        seeds, wanted = np.array(Image.open(folder / case.pop("seeds"))), int(case.pop("inside"))
        assert np.count_nonzero(run("drlse", image, seeds=seeds, **case).array) == pytest.approx(wanted, 0.01)


@pytest.mark.parametrize("exact", [True, False])
def test_it_stops_at_rest(run, exact):
    image, dab, _ = ball((140, 300), 55)
    result = run("drlse", image, seeds=dab, exact=exact)
    assert result.steps < 1200
    assert dice(result.array, engine.run("drlse", image, seeds=dab, steps=1500, exact=True).array) >= 0.995


def check_small_ball(run, shape, whole, steps, radius=17, beside=None):
    """Exact steps on the ball's own corner stand for those on the whole, at a fraction of the cost.
    `beside` is the centre and radius of a large ball outside that corner."""
    volume = len(shape) == 3
    image, dab, _ = ball(shape, radius, dab=9, centre=[21.3, 22.6, 23][: len(shape)])
    wanted = engine.run("drlse", image, volume=volume, seeds=dab, steps=1000, exact=True).array
    margins = [(0, side - part) for side, part in zip(whole, shape, strict=True)]
    image, dab = np.pad(image, margins, constant_values=60), np.pad(dab, margins)
    if beside:
        beyond = distance(whole, beside[0]) - beside[1]
        image[beyond < 0], dab[beyond < -10] = 180, True
    found = run("drlse", image, volume=volume, seeds=dab, steps=steps).array
    assert dice(found[tuple(map(slice, shape))], wanted) >= 0.995


@pytest.mark.parametrize("steps", [None, 1000])
def test_sleep_costs_a_small_object_no_accuracy(run, steps):
    check_small_ball(run, (64, 64), (1024, 1024), steps)


@pytest.mark.parametrize("steps", [None, 1000])
def test_a_large_neighbour_does_not_hide_a_small_object(run, steps):
    check_small_ball(run, (38, 38), (1024, 1024), steps, radius=11, beside=((22, 240), 200))


def test_sleep_costs_a_small_ball_no_accuracy():
    check_small_ball(engine.run, (46, 46, 46), (100, 100, 100), None)


def test_a_slow_front_does_not_freeze(run):
    """It moves a pixel in some 350 steps. The image is long enough for a GPU to let tiles sleep."""
    image, inside = np.zeros((24, 4500), np.uint8), np.zeros((24, 4500), bool)
    inside[:, :42] = True
    settings = {"seeds": inside, "alpha": 0.01, "lambda_": 0.2, "steps": 2500}
    wanted = engine.run("drlse", image[:, :100], exact=True, **settings | {"seeds": inside[:, :100]}).array
    assert wanted.sum() > 24 * 46
    assert run("drlse", image, **settings).array.sum() == wanted.sum()


def test_a_slow_front_is_not_at_rest():
    inside = np.zeros((24, 100), bool)
    inside[:, :42] = True
    assert engine.run("drlse", np.zeros(inside.shape, np.uint8), seeds=inside, alpha=0.01).array.all()


def test_unstable_settings_warn_and_fail(run):
    image, dab, _ = ball((40, 40), 12)
    (warning,) = run("drlse", image, seeds=dab, mu=0.25, steps=2).warnings
    assert "mu × dt" in warning
    assert run("drlse", image, seeds=dab, mu=0.24, steps=2).warnings == []
    assert run(
        "drlse", np.stack([image] * 3), volume=True, seeds=np.stack([dab] * 3), mu=0.2, steps=2
    ).warnings
    for steps in (500, None):
        with pytest.raises(engine.EngineError, match="no longer finite"):
            run("drlse", image, seeds=dab, mu=0.4, steps=steps)


@pytest.mark.parametrize("kind", ["8-bit", "noisy 16-bit", "float", "faint", "holes"])
def test_one_pixel_finds_a_disc_when_normalised(run, kind):
    away = distance((110, 120), (55, 60))
    disc, rng = away < 36, np.random.default_rng(2)
    image = {
        "8-bit": np.where(disc, 200, 40).astype(np.uint8),
        "noisy 16-bit": rng.normal(np.where(disc, 30000, 20000), 1500).astype(np.uint16),
        "float": np.where(disc, 0.8, 0.1).astype(np.float32),
        "faint": rng.normal(np.where(disc, -5e-7, 0), 1e-8) + 1,
        "holes": np.where(
            rng.random(disc.shape) < 0.01, rng.choice([np.nan, np.inf], disc.shape), disc * 0.5
        ),
    }[kind]
    assert (
        dice(run("drlse", image, seeds=distance(disc.shape, (40, 70)) < 1, normalize=True).array, disc) > 0.97
    )


@pytest.mark.parametrize("fill", [0, -9999, 65535])
def test_a_fill_border_does_not_set_the_scale(run, fill):
    away = distance((160, 170), (80, 85))
    image = np.random.default_rng(3).normal(np.where(away < 25, 2040, 2000), 3).astype(np.float32)
    image[away > 55] = fill
    assert dice(run("drlse", image, seeds=away < 4, normalize=True).array, away < 25) > 0.95


def test_small_dabs_all_survive_when_normalised(run):
    """Tension shrinks them away otherwise, as the method has it."""
    away = np.tile(distance((32, 32), (16, 16)), (8, 8))
    image, dabs = np.where(away < 11, 180, 60).astype(np.uint8), ndimage.label(away < 1.1)[0]
    assert run("drlse", image, seeds=dabs).array.max() == 0
    found = run("drlse", image, seeds=dabs, normalize=True).array
    assert np.array_equal(found[dabs > 0], dabs[dabs > 0])
    assert dice(found, away < 11) > 0.9


def test_a_dab_on_one_slice_finds_a_ball_when_normalised(run):
    image, dab, truth = ball((44, 44, 44), 16, dab=2.5)
    dab[:22] = dab[23:] = False
    assert dice(run("drlse", image / 255, volume=True, seeds=dab, normalize=True).array, truth) > 0.95


def test_objects_keep_their_numbers(run):
    """The two halves have a weak edge between them, far nearer to one dab than to the other."""
    image = np.full((70, 220), 20, np.uint8)
    image[10:60, 10:60], image[10:60, 60:150], image[20:50, 170:200] = 150, 190, 200
    seeds = np.zeros(image.shape, np.uint16)
    seeds[30:38, 45:53], seeds[30:38, 130:138], seeds[30:38, 180:188] = 7, 300, 2
    labels = run("drlse", image, seeds=seeds).array
    assert set(np.unique(labels)) == {0, 2, 7, 300}
    for number, columns in ((7, np.s_[15:57]), (300, np.s_[63:145]), (2, np.s_[175:195])):
        assert (labels[25:45, columns] == number).all()


@pytest.mark.parametrize(("shape", "memory"), [((410, 383), 700_000), ((41, 50, 62), 900_000)])
def test_chunks_give_the_same_result(run, device, shape, memory):
    if device == "cpu":
        pytest.skip("the CPU has no memory limit")
    image, inside = blotches(shape)
    settings = {"volume": len(shape) == 3, "seeds": inside, "steps": 37}
    chunked = run("drlse", image, memory=memory, **settings)
    assert chunked.device_bytes <= memory
    assert np.array_equal(chunked.phi, run("drlse", image, **settings).phi)


def test_chunks_come_to_rest(run):
    image, dab, _ = ball((100, 260), 30, centre=(50, 110))
    assert (
        dice(run("drlse", image, seeds=dab, memory=200_000).array, run("drlse", image, seeds=dab).array)
        > 0.998
    )
