"""The automatic model on generated scenes, on every device."""

import numpy as np
import pytest
from bench import scenes
from scipy import ndimage
from support import accuracy, engine

BACKGROUND = 255


def ball(shape, middle, radius, spacing=(1, 1, 1)):
    """`middle` and `spacing` run in the array's order; `middle` counts pixels."""
    axes = np.ogrid[tuple(map(slice, shape))]
    return sum(((a - m) * s) ** 2 for a, m, s in zip(axes, middle, spacing, strict=False)) <= radius**2


def picture(mask, noise=0.0, low=60, high=180):
    grain = np.random.default_rng(0).normal(0, noise * (high - low), mask.shape) if noise else 0
    return np.where(mask, high, low) + grain


def grey(mask, noise=0.05):
    return np.clip(np.rint(picture(mask, noise)), 0, 255).astype(np.uint8)


def dice(found, wanted):
    found = found > 0
    return 2 * (found & wanted).sum() / (found.sum() + wanted.sum())


SHAPE = (200, 260)
DISC = ball(SHAPE, (95, 140), 55)
DAB = ball(SHAPE, (105, 130), 3).astype(np.uint8)


def with_holes(image):
    image = image.astype(np.float32)
    draws = np.random.default_rng(1).random(image.shape)
    image[draws < 0.02], image[draws > 0.995] = np.nan, np.inf
    image[10:30, 10:40], image[150, 20] = np.nan, 1e30
    return image


DISCS = {
    "clean": lambda: grey(DISC, 0),
    "dark": lambda: 255 - grey(DISC),
    "noisy 16-bit": lambda: picture(DISC, 0.25, 2000, 2600).astype(np.uint16),
    "float": lambda: picture(DISC, 0.05, 0.2, 0.7).astype(np.float32),
    "not finite": lambda: with_holes(picture(DISC, 0.05)),
    "hue alone": lambda: np.dstack([grey(DISC), grey(~DISC), grey(DISC & False)]),
    "one channel of seven": lambda: np.random.default_rng(2).normal(
        DISC[..., None] * (np.arange(7) == 5), 0.1
    ),
}


@pytest.mark.parametrize("kind", DISCS)
def test_a_dab_finds_a_disc(run, kind):
    result = run("auto", DISCS[kind](), seeds=DAB)
    assert dice(result.array, DISC) > 0.995
    assert np.array_equal(result.phi > 0, result.array > 0)


def test_every_instruction_set_finds_it(cpu_level):
    assert np.array_equal(engine.run("auto", grey(DISC, 0), seeds=DAB).array > 0, DISC)


@pytest.mark.parametrize("side,radius", [(24, 7), (1500, 9), (1500, 600), (3000, 1200)])
def test_a_dab_finds_any_size(run, side, radius):
    middle = (side * 0.45, side * 0.55)
    disc = ball((side, side), middle, radius)
    assert dice(run("auto", grey(disc), seeds=ball(disc.shape, middle, 2)).array, disc) > 0.995


def test_corners_and_holes_are_kept(run):
    ring = np.zeros(SHAPE, bool)
    ring[40:160, 50:210] = True
    ring[80:130, 110:170] = False
    assert (run("auto", grey(ring, 0), seeds=ball(SHAPE, (60, 80), 4)).array != ring).sum() <= 4


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (2, 3), (30, 30)])
def test_flat_and_tiny_images_keep_their_stroke(run, shape):
    seeds = np.zeros(shape, np.uint8)
    seeds[0, 0] = 7
    for value in 0.0, np.nan:
        assert run("auto", np.full(shape, value), seeds=seeds).array[0, 0] == 7


def test_scaled_and_shifted_values_give_the_same_mask(run):
    image = np.clip(picture(DISC, 0.5, 110, 140) + np.linspace(-30, 30, SHAPE[1]), 0, 255).astype(np.uint8)
    expected = run("auto", image, seeds=DAB).array
    assert dice(expected, DISC) > 0.97
    wide = image.astype(np.int64)
    for same in np.uint16(wide * 16), np.int16(wide * 7 - 900), np.float32(wide / 255), wide * 1e-3 + 1e6:
        assert np.array_equal(run("auto", same, seeds=DAB).array, expected)


def test_unmarked_objects_are_left(run):
    others = ball(SHAPE, (40, 40), 25) | ball(SHAPE, (150, 222), 28)
    assert dice(run("auto", grey(DISC | others), seeds=DAB).array, DISC) > 0.995


def test_strokes_are_law(run):
    seeds = np.random.default_rng(3).choice(np.uint8([0, 1, 2, BACKGROUND]), SHAPE, p=[0.997] + [0.001] * 3)
    found = run("auto", grey(DISC), seeds=seeds, grow=-3, smooth=4).array
    assert np.array_equal(found[seeds > 0], np.where(seeds == BACKGROUND, 0, seeds)[seeds > 0])


@pytest.mark.parametrize("kind", [1, BACKGROUND])
def test_a_stray_stroke_harms_only_its_own_pixels(run, kind):
    seeds = DAB.copy()
    seeds[93:98, slice(130, 204) if kind == 1 else slice(188, 255)] = kind
    expected = np.where(seeds > 0, seeds == 1, DISC)
    assert (run("auto", grey(DISC), seeds=seeds).array != expected).sum() <= 10


@pytest.mark.parametrize(
    "box",
    [
        np.s_[20:180, 60:230],
        np.s_[80:110, 120:160],
        np.s_[60:185, 110:240],
        np.s_[85:105, 130:150],
        ball(SHAPE, (95, 140), 12),
        ball(SHAPE, (90, 135), 30),
        ball(SHAPE, (90, 135), 80),
    ],
)
def test_a_first_contour_shrinks_grows_or_both(run, box):
    start = np.zeros(SHAPE, np.uint8)
    start[box] = 1
    assert dice(run("auto", grey(DISC), init=start).array, DISC) > 0.995


@pytest.mark.parametrize("wall", [False, True])
def test_touching_cells_meet_between_them(run, wall):
    left, right = ball(SHAPE, (100, 90), 50), ball(SHAPE, (100, 162), 34)
    before_neck = np.arange(SHAPE[1]) < 135
    image = grey(left | right)
    if wall:
        image[:, 134:136] = np.minimum(image[:, 134:136], 130)
    seeds = np.uint8(ball(SHAPE, (92, 80), 3) + 2 * ball(SHAPE, (100, 165), 3))
    found = run("auto", image, seeds=seeds).array
    assert dice(found == 1, left & before_neck) > 0.98
    assert dice(found == 2, right & ~before_neck) > 0.97


def test_a_thousand_objects(run):
    cell, dab = ball((32, 32), (16, 16), 11), ball((32, 32), (15, 17), 2)
    numbers = np.arange(1, 1025, dtype=np.uint16).reshape(32, 32)
    expected = np.kron(numbers, cell)
    found = run("auto", grey(expected > 0), seeds=np.kron(numbers, dab)).array
    assert np.bincount(np.maximum(found, expected)[found != expected], minlength=1).max() <= 8


@pytest.mark.parametrize("grow", [-6, 1.5, 12])
def test_grow_moves_the_outline_by_pixels(run, grow):
    area = run("auto", grey(DISC), seeds=DAB, grow=grow).array.sum()
    assert np.sqrt(area / np.pi) - 55 == pytest.approx(grow, abs=0.7)


def test_smoothness_shortens_the_outline(run):
    y, x = np.indices(SHAPE)
    cog = np.hypot(y - 95, x - 140) < 55 + 5 * np.sin(20 * np.arctan2(y - 95, x - 140))
    masks = [run("auto", grey(cog), seeds=DAB, smooth=smooth).array > 0 for smooth in (0, 3, 10)]
    lengths = [np.diff(mask, axis=0).sum() + np.diff(mask, axis=1).sum() for mask in masks]
    assert lengths[0] > lengths[1] >= lengths[2]
    assert lengths[2] < 0.7 * lengths[0]
    assert dice(masks[2], cog) > 0.92


@pytest.mark.parametrize("shape,radius,thickness", [((48, 50, 52), 15, 1), ((32, 128, 128), 44, 4)])
def test_one_stroke_on_one_slice_finds_a_ball(run, shape, radius, thickness):
    middle = np.array(shape) // 2
    organ = ball(shape, middle, radius, (thickness, 1, 1))
    seeds = np.zeros(shape, np.uint8)
    seeds[middle[0] + 1, middle[1], middle[2] - 4 : middle[2] + 4] = 1
    image = picture(organ, 0.15, 900, 1300).astype(np.int16)
    assert dice(run("auto", image, seeds=seeds, volume=True, spacing=(1, 1, thickness)).array, organ) > 0.995


def test_growth_respects_the_spacing(run):
    shape, spacing = (32, 100, 100), (4, 1, 1)
    organ, seeds = ball(shape, (16, 50, 50), 26, spacing), ball(shape, (16, 50, 50), 3, spacing)
    found = run("auto", grey(organ), seeds=seeds, volume=True, spacing=spacing[::-1], grow=8).array
    assert dice(found, ball(shape, (16, 50, 50), 34, spacing)) > 0.94


def test_a_volume_larger_than_the_device_runs_in_parts(run):
    shape = (120, 160, 160)
    organ = ball(shape, (60, 80, 80), 40)
    image = np.float64(picture(organ, 0.1))
    result = run("auto", image, seeds=ball(shape, (60, 80, 80), 4), volume=True, memory=20 << 20)
    assert result.device_bytes < image.nbytes
    assert dice(result.array, organ) > 0.995


def test_a_long_thin_object_is_followed_to_the_border(run):
    y, x = np.indices(SHAPE)
    vessel = np.abs(y - 100 - 60 * np.sin(x / 37)) < 11
    assert dice(run("auto", grey(vessel), seeds=ball(SHAPE, (160, 58), 2)).array, vessel) > 0.99


def test_small_holes_stay_open(run):
    holes = [
        ball(SHAPE, middle, radius) for middle, radius in (((80, 160), 6), ((120, 150), 4), ((75, 120), 3))
    ]
    found = run("auto", grey(DISC & ~np.any(holes, 0)), seeds=DAB).array
    assert dice(found, DISC & ~np.any(holes, 0)) > 0.995
    assert all(found[hole].mean() < 0.2 for hole in holes)


def test_a_dab_leaves_no_crumbs(run):
    """Specks of the object's own grey lie just outside it."""
    specks = np.random.default_rng(4).random(SHAPE) < 0.03
    specks = ndimage.binary_dilation(specks, np.ones((2, 2))) & ~ball(SHAPE, (95, 140), 57)
    found = run("auto", grey(DISC | specks), seeds=DAB).array
    assert dice(found, DISC) > 0.98
    assert ndimage.label(found, np.ones((3, 3)))[1] == 1


@pytest.mark.parametrize("fill", [0, -9999, 65535, -3e38])
def test_a_fill_border_hides_nothing(run, fill):
    image = np.float32(picture(DISC, 0.2, 2000, 2030))
    image[~ball(SHAPE, (100, 130), 105)] = fill
    assert dice(run("auto", image, seeds=DAB).array, DISC) > 0.99


def test_a_grainy_object_on_black_is_found_whole(run):
    assert dice(run("auto", grey(DISC, 0.1) * DISC, seeds=DAB).array, DISC) > 0.995


def test_a_range_sets_what_the_model_sees(run):
    core = ball(SHAPE, (100, 135), 25)
    image = np.int16(picture(DISC, 0.05, -1000, -900) + 1000 * core)
    assert dice(run("auto", image, seeds=DAB).array, core) > 0.99
    found = run("auto", image, seeds=DAB, range="-1020,-920").array
    assert dice(found, DISC) > 0.99
    assert np.array_equal(found, run("auto", np.clip(image, -1020, -920), seeds=DAB).array)


@pytest.mark.parametrize("text", ["5", "5,", ",5", "3,3", "4,1", "0,inf", "nan,1", "1,2,3", "a,b"])
def test_a_bad_range_is_refused(text):
    with pytest.raises(engine.EngineError, match=f"a lower and a higher number.*“{text}”"):
        engine.run("auto", grey(DISC), seeds=DAB, range=text)


@pytest.mark.parametrize("low,high", [(0.2, 0.7), (-5e-20, -1e-20), (1e9, 1e9 + 1), (-1e30, 1e30)])
def test_doubles_are_read_on_the_device_itself(run, device, low, high):
    """Even on one that has none: LEVELBRUSH_OPENCL_DOUBLES=0 tries that."""
    image = picture(DISC, 0.05, low, high)
    image[5, 5:8] = np.nan, np.inf, 1e300
    result = run("auto", image, seeds=DAB)
    assert result.device == device
    assert dice(result.array, DISC) > 0.995


def test_a_careful_outline_is_kept_where_no_edge_says_better(run):
    """It goes round a faint part of a far clearer object."""
    part = ball(SHAPE, (95, 135), 30)
    image = picture(DISC, 0.03) + 12 * ndimage.gaussian_filter(np.float32(part), 2)
    assert dice(run("auto", image, init=part).array, part) > 0.97


def test_shading_is_no_edge_to_a_first_contour(run):
    y, x = np.indices(SHAPE)
    dome = DISC * np.sqrt(np.maximum(1 - (np.hypot(y - 95, x - 140) / 60) ** 2, 0))
    found = run("auto", picture(DISC, 0.01) + 60 * dome, init=ball(SHAPE, (95, 140), 25)).array
    assert dice(found, DISC) > 0.995


def test_a_correction_does_not_flood(run):
    """The accepted object is a part of a far larger one, with no edge between them."""
    accepted, seeds = ball(SHAPE, (95, 120), 20), np.zeros(SHAPE, np.uint8)
    seeds[94:97, 138:150] = 1
    found = run("auto", grey(DISC), seeds=seeds, correcting=(accepted, 0 * seeds)).array > 0
    assert found[accepted | (seeds > 0)].all()
    assert found[ball(SHAPE, (95, 144), 5)].all()
    assert not found[~accepted & ~ball(SHAPE, (95, 144), 20)].any()


def test_a_correction_completes_an_object(run):
    accepted, seeds = DISC & (np.arange(SHAPE[1]) < 150), np.uint8(ball(SHAPE, (95, 170), 3))
    assert dice(run("auto", grey(DISC), seeds=seeds, correcting=(accepted, 0 * seeds)).array, DISC) > 0.995


def test_the_scan_whose_crop_never_came_out_whole(test_data):
    assert accuracy.Case.load(test_data / "scans/medical-btcv-05").strokes()[0] > 0.6


def not_fitted_on(data, kind):
    return [folder for folder in accuracy.folders(data, kind) if not accuracy.is_open(folder)]


def test_real_cases_keep_their_accuracy(test_data):
    """Each floor is within 0.01 of the figure in docs/accuracy.md."""
    cases = [accuracy.Case.load(folder) for folder in not_fitted_on(test_data, "cases")]
    assert np.mean([case.strokes()[0] for case in cases]) >= 0.865
    assert np.mean([case.object_strokes() for case in cases]) >= 0.818
    assert np.mean([case.with_fill_border() for case in cases]) >= 0.85
    given, refined = np.mean([case.refined() for case in cases], 0)
    assert refined >= given


def test_one_dab_in_real_crowds_keeps_its_accuracy(test_data):
    crowds = not_fitted_on(test_data, "crowds")
    assert np.mean([accuracy.Crowd(folder).dab() for folder in crowds]) >= 0.66


@pytest.mark.parametrize("kind", [1, 255])
def test_what_is_kept_between_strokes_changes_no_bit(device, kind):
    """An object stroke plants finer superpixels in some bands, and a background stroke in none."""
    y, x = np.mgrid[:330, :300]
    noise = np.random.default_rng(0).normal(0, 12, x.shape)
    first, second = np.hypot(x - 120, y - 160) < 60, np.hypot(x - 205, y - 190) < 40
    image = np.uint8(np.clip(80 + 90 * first + (40 if kind == 1 else 90) * (second & ~first) + noise, 0, 255))
    seeds = np.uint8((abs(y - 160) < 3) & (abs(x - 120) < 25))
    more = np.where((abs(y - 190) < 2) & (abs(x - 210) < 15), np.uint8(kind), seeds)

    with engine.opened(image) as opened:
        before = engine.run("auto", opened, seeds=seeds, device=device).array
        kept = engine.run("auto", opened, seeds=more, correcting=(before, seeds), device=device)
    fresh = engine.run("auto", image, seeds=more, correcting=(before, seeds), device=device)
    assert (kept.array != before).sum() > 1000
    assert np.array_equal(kept.array, fresh.array) and np.array_equal(kept.phi, fresh.phi)


def test_what_is_kept_between_runs_outlasts_no_range(device):
    image = np.int16(picture(DISC, 0.05, 2000, 2100) + 1000 * ball(SHAPE, (100, 135), 25))
    image[:10] = 0
    with engine.opened(image) as opened:
        for values in "1980,2080", None, "1980,2080":
            kept, fresh = (
                engine.run("auto", source, seeds=DAB, range=values, device=device)
                for source in (opened, image)
            )
            assert np.array_equal(kept.phi, fresh.phi)
            assert (dice(kept.array, DISC) > 0.99) == (values is not None)


def test_a_crowd_comes_out_the_same_on_any_number_of_threads():
    """With more of them, several crops are decided at once."""
    image, dabs = scenes.blobs(640, 32, 1)
    results = []
    for count in 1, 8:
        with engine.threads(count):
            results.append(engine.run("auto", image, seeds=dabs, split=True))
    assert results[0].array.max() == 400
    assert np.array_equal(results[0].array, results[1].array) and np.array_equal(
        results[0].phi, results[1].phi
    )
