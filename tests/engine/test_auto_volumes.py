"""The automatic model on volumes: an organ from one slice, corrections, and the box."""

import numpy as np
import pytest
from scipy import ndimage
from support import accuracy, engine

BACKGROUND = 255
SHAPE = (48, 64, 72)
Z, Y, X = np.ogrid[tuple(map(slice, SHAPE))]


def ball(z, y, x, radius):
    return (Z - z) ** 2 + (Y - y) ** 2 + (X - x) ** 2 <= radius**2


def noisy(values, noise=10):
    return np.int16(np.random.default_rng(0).normal(ndimage.gaussian_filter(np.float32(values), 0.6), noise))


def paint(*index, label=1, shape=SHAPE):
    seeds = np.zeros(shape, np.uint8)
    seeds[index] = label
    return seeds


def segment(image, seeds, **options):
    return engine.run("auto", image, seeds=seeds, volume=True, **options).array


def dice(found, wanted):
    return 2 * ((found > 0) & wanted).sum() / ((found > 0).sum() + wanted.sum())


def body():
    """In HU: an organ that is 60 from its neighbour, in fat, beside air and bone."""
    organ, neighbour = ball(24, 32, 26, 13), ball(24, 32, 48, 11)
    trunk = np.broadcast_to(np.hypot(Y - 32, X - 36) < 31, SHAPE)
    values = np.select([organ, neighbour, ball(24, 54, 36, 6), trunk], [50, -10, 1200, -90], -1000)
    return noisy(values), organ


def faint():
    """One that is plainer would be settled without the network."""
    organ = ball(24, 32, 26, 13)
    return noisy(40.0 * organ, 30), organ


VIEWS = {"xy": np.s_[24, 31:33, 20:32], "xz": np.s_[23:25, 32, 20:32], "yz": np.s_[18:30, 31:33, 26]}


@pytest.mark.parametrize("view", VIEWS)
def test_one_stroke_in_any_view_finds_an_organ_and_not_the_body(view):
    image, organ = body()
    assert dice(segment(image, paint(*VIEWS[view])), organ) > 0.9


def test_a_stroke_along_a_whole_organ_does_not_bring_its_neighbours(test_data):
    case = accuracy.Case.load(test_data / "scans/medical-abdomen-02")
    seeds = np.zeros_like(case.seeds)
    for x in range(15, 34):
        seeds[105, 31 + abs(x - 23) * 2 // 3 :, x][:2] = 1
    assert (case.truth[seeds > 0] == 255).all()
    assert accuracy.dice(case.segment(seeds=seeds), case.truth) > 0.8


def test_a_stroke_across_the_fat_in_a_kidney_does_not_flood(test_data):
    case = accuracy.Case.load(test_data / "scans/medical-abdomen-01")
    seeds = np.zeros_like(case.seeds)
    for y, x in np.linspace((38.5, 39.5), (33.5, 28.5), 30).astype(int):
        seeds[89, y : y + 2, x : x + 2] = 1
    for y, x in np.linspace((33.5, 28.5), (41.5, 26.5), 30).astype(int):
        seeds[89, y : y + 2, x : x + 2] = 1
    assert case.image[seeds > 0].min() < -50
    millilitres = case.segment(seeds=seeds).sum() * 0.027
    assert 100 < millilitres < 300


def test_shifted_and_scaled_values_give_the_same_organ():
    image, seeds = body()[0], paint(*VIEWS["xy"])
    assert dice(segment(image / 64 + 3000, seeds), segment(image, seeds) > 0) > 0.995


def test_a_long_bent_tube_is_followed_to_both_ends():
    z, y, x = np.ogrid[:200, :56, :56]
    tube = (np.hypot(y - 28 - 10 * np.sin(z / 25), x - 28) < 7) & (z >= 10) & (z < 190)
    found = segment(noisy(40.0 * tube, 15), paint(157, 28, slice(26, 31), shape=tube.shape))
    assert dice(found, tube) > 0.9
    assert found[12].any() and found[187].any() and not found[:7].any() and not found[193:].any()


@pytest.mark.parametrize("noise,least", [(10, 0.98), (40, 0.94)])
def test_a_long_organ_is_kept_to_both_ends_in_little_noise_and_much(noise, least):
    z, y, x = np.ogrid[:160, :56, :56]
    organ = np.hypot(np.hypot(y - 28, x - 28) / 20, (z - 80) / 70) < 1
    found = segment(noisy(40.0 * organ, noise), paint(60, slice(27, 29), slice(18, 38), shape=organ.shape))
    assert dice(found, organ) > least


def test_a_plain_object_that_turns_back_is_found_whole():
    ring = np.hypot(np.hypot(Z - 24, X - 36) - 16, Y - 32) < 6
    hook = ring & ~((Z < 20) & (X > 30))
    assert dice(segment(noisy(200.0 * hook), paint(24, 32, slice(18, 23))), hook) > 0.95


def test_a_plain_vessel_is_followed_into_a_branch_that_runs_far_along_the_slices():
    z, y, x = np.ogrid[:40, :40, :160]
    trunk, branch = np.hypot(y - 20, x - 15) < 6, (np.hypot(z - 30, y - 20) < 3) & (x > 15) & (x < 150)
    vessel = trunk | branch
    found = segment(noisy(200.0 * vessel), paint(8, 20, slice(12, 18), shape=vessel.shape))
    assert dice(found, vessel) > 0.95 and found[30, 20, 145]


@pytest.mark.parametrize("way", [(1, 0, 0), (0, 0, 1), (0.6, 0, 0.8)])
@pytest.mark.parametrize("other_label", [0, 2])
def test_a_plain_object_leaves_its_twin_beyond_a_neck(way, other_label):
    middles = [np.rint((24, 32, 36) + side * 9.5 * np.array(way)).astype(int) for side in (-1, 1)]
    first, second = (ball(*middle, 10) for middle in middles)
    strokes = [paint(z, y, slice(x - 4, x + 4)) for z, y, x in middles]
    found = segment(noisy(200.0 * (first | second)), strokes[0] + other_label * strokes[1])
    assert dice(found == 1, first) > 0.93
    assert dice(found == 2, second) > 0.93 if other_label else found.max() == 1


def large_organ(noise):
    """Its cells are several pixels wide, and it spans many tiles."""
    z, y, x = np.ogrid[:100, :110, :140]
    organ = np.hypot(np.hypot((z - 50) / 44, (y - 56) / 48), (x - 72) / 62) < 1
    return np.float32(100.0 * organ + np.random.default_rng(0).normal(0, noise, organ.shape)), organ


@pytest.mark.parametrize(
    "view,noise,least",
    [
        (np.s_[50, 54:58, 50:90], 10, 0.999),
        (np.s_[30:70, 54:58, 70], 10, 0.999),
        (np.s_[48:52, 56, 50:90], 50, 0.985),
    ],
)
def test_a_large_surface_settles_on_the_pixels_without_specks_or_pinholes(view, noise, least):
    image, organ = large_organ(noise)
    found = segment(image, paint(*view, shape=organ.shape))
    assert dice(found, organ) > least
    assert ndimage.label(found)[1] == ndimage.label(found == 0)[1] == 1


def test_watching_shows_the_painted_slice_first_and_changes_nothing():
    image, organ = large_organ(50)
    seeds = paint(50, slice(54, 58), slice(50, 90), shape=organ.shape)
    watched = engine.watch(image, seeds)
    assert dice(watched.first[50], organ[50]) > 0.97
    assert np.array_equal(watched.last, segment(image, seeds))


def test_the_number_of_threads_changes_nothing():
    image, organ = large_organ(50)
    seeds, results = paint(50, slice(54, 58), slice(50, 90), shape=organ.shape), []
    for count in 1, 5:
        with engine.threads(count):
            results.append(engine.run("auto", image, seeds=seeds, volume=True).phi)
    assert np.array_equal(*results)


@pytest.mark.parametrize("labels", [(1, 1), (2, 5)])
def test_each_stroke_brings_its_own_object(labels):
    first, second = ball(14, 30, 20, 10), ball(34, 34, 52, 9)
    seeds = paint(14, 30, slice(16, 24), label=labels[0]) + paint(34, 34, slice(49, 55), label=labels[1])
    found = segment(noisy(100.0 * (first | second | ball(34, 14, 20, 8))), seeds)
    assert np.mean(found != labels[0] * first + labels[1] * second) < 0.002


def test_colour_alone_can_tell_an_object():
    organ = ball(24, 32, 36, 12)
    image = np.stack([noisy(100.0 * organ), noisy(100.0 * ~organ), noisy(0.0 * organ)], -1)
    assert dice(segment(image, paint(24, 32, slice(32, 40))), organ) > 0.95


CORRECTIONS = {
    "xy": (np.s_[24, 31:33, 49:55], np.s_[24, 31:33, 42:48]),
    "xz": (np.s_[23:25, 32, 49:55], np.s_[23:25, 32, 42:48]),
    "yz": (np.s_[21:27, 31:33, 50], np.s_[21:27, 31:33, 46]),
}


@pytest.mark.parametrize("view", CORRECTIONS)
@pytest.mark.parametrize("label", [1, BACKGROUND])
def test_a_correction_of_imported_labels_changes_a_lump_round_its_stroke(view, label):
    """No edge is there to stop it."""
    imported, seeds = ball(24, 32, 30, 18), paint(*CORRECTIONS[view][label != 1], label=label)
    other = paint(0, 0, 0, label=2)
    found = segment(noisy(np.zeros(SHAPE)), seeds + other, correcting=(imported + other, other)) == 1
    changed = found != imported
    assert (found[changed] == (label == 1)).all() and (found[seeds > 0] == (label == 1)).all()
    assert changed.sum() > 3 * (seeds > 0).sum()
    assert all(np.ptp(places) >= 2 for places in changed.nonzero())
    assert ndimage.distance_transform_edt(seeds == 0)[changed].max() < 17


@pytest.mark.parametrize("label", [1, BACKGROUND])
def test_a_correction_takes_in_or_out_the_lobe_under_it(label):
    organ, lobe = ball(24, 32, 26, 15), ball(24, 32, 45, 8)
    before, wanted = (organ, organ | lobe) if label == 1 else (organ | lobe, organ)
    old = paint(24, 32, slice(20, 32))
    seeds = old + paint(24, slice(28, 37), slice(45, 48), label=label)
    found = segment(noisy(100.0 * (organ | lobe)), seeds, correcting=(before, old)) > 0
    assert (found != wanted).sum() < 0.2 * (before != wanted).sum()


def test_a_long_stroke_along_the_rim_of_a_thin_organ_spares_its_body():
    organ = np.hypot(np.hypot(Z - 24, Y - 32) / 22, (X - 36) / 8) < 1
    old = paint(34, slice(28, 36), 36)
    seeds = old + paint(20, slice(20, 45), slice(41, 43), label=BACKGROUND)
    found = segment(noisy(100.0 * organ), seeds, correcting=(organ, old)) > 0
    assert found.sum() > 0.8 * organ.sum() and found[..., :36][organ[..., :36]].all()


def test_a_stroke_through_the_slices_corrects_where_it_leaves_its_object():
    organ, seeds = ball(24, 32, 36, 20), paint(slice(1, 40), 32, 36)
    found = segment(noisy(100.0 * organ), seeds, correcting=(organ, 0 * seeds)) > 0
    assert found[organ | (seeds > 0)].all() and np.array_equal(found[12:], organ[12:])


def test_slices_of_very_uneven_pixels_keep_their_strokes():
    rng = np.random.default_rng(0)
    for _ in range(10):
        seeds = paint(*rng.integers((20, 70)), 0, shape=(20, 70, 1))
        seeds[rng.integers(20), 30:50] = BACKGROUND
        seeds[0, 0] = 1
        found = segment(rng.normal(size=seeds.shape), seeds, spacing=(1, 1, 0.01))
        assert np.array_equal(found[seeds > 0], seeds[seeds > 0] == 1)


def test_a_stroke_further_along_continues_a_tube_and_spares_other_objects():
    tube, other = np.broadcast_to(np.hypot(Y - 32, X - 30) < 7, SHAPE), ball(36, 32, 43, 7)
    before, seeds = np.uint8(tube & (Z < 28)) + np.uint8(2 * (other & ~tube)), paint(42, 32, slice(27, 33))
    found = segment(noisy(100.0 * (tube | other)), seeds, correcting=(before, 0 * seeds))
    assert dice(found == 1, tube) > 0.9
    assert np.array_equal(found == 2, before == 2)


@pytest.mark.parametrize(
    "box,inside", [("20,10,15,40,40,12", np.s_[15:27, 10:50, 20:60]), ("0,0,24,72,64,1", 24)]
)
def test_a_box_bounds_the_work(box, inside):
    organ = ball(24, 32, 26, 13)
    found = segment(noisy(100.0 * organ), paint(24, 32, slice(22, 30)), box=box)
    assert dice(found[inside], organ[inside]) > 0.95
    assert found[inside].sum() == found.sum()


def test_a_box_bounds_a_flat_image_too():
    disc, seeds = ball(24, 32, 36, 20)[24], paint(24, 32, slice(30, 36))[24]
    seeds[2, 70] = 1
    found = engine.run("auto", noisy(100.0 * disc), seeds=seeds, box="-5,0,45,64").array
    assert dice(found[:, :40], disc[:, :40]) > 0.97
    assert np.array_equal(found[:, 40:], seeds[:, 40:])


@pytest.mark.parametrize(
    "box", ["1,2,3", "1,2,0,4", "1,2,3,4,5", "0,0,0,1,1,1,1", "a,b,c,d", "0,0,1.5,2", "99,0,5,5"]
)
def test_a_bad_box_is_refused(box):
    with pytest.raises(engine.EngineError, match=f"box.*{box}"):
        segment(np.zeros(SHAPE, np.uint8), paint(*VIEWS["xy"]), box=box)


def test_the_network_revises_an_organ_and_strokes_stay_law(weights):
    image, organ = faint()
    seeds = paint(*VIEWS["xy"]) + paint(30, 24, slice(24, 28), label=BACKGROUND)
    alone, helped = (
        engine.run("auto", image, seeds=seeds, volume=True, network=use) for use in ("off", "on")
    )
    assert helped.steps > alone.steps + 3 and not np.array_equal(helped.array, alone.array)
    assert dice(helped.array, organ) > 0.9
    assert np.array_equal(helped.array[seeds > 0], seeds[seeds > 0] == 1)
    assert np.array_equal(helped.phi > 0, helped.array > 0)


def test_damaged_weights_leave_the_organ_with_a_warning(tmp_path, monkeypatch):
    for name in "config.json", "model.safetensors":
        (tmp_path / name).write_text("damaged")
    monkeypatch.setenv("LEVELBRUSH_NETWORK", str(tmp_path))
    image, seeds = faint()[0], paint(*VIEWS["xy"])
    result = engine.run("auto", image, seeds=seeds, volume=True, network="auto")
    assert "The network was not used" in result.warnings[0]
    assert np.array_equal(result.array, segment(image, seeds))
    with pytest.raises(engine.EngineError, match="config.json"):
        segment(image, seeds, network="on")


@pytest.mark.parametrize("name,least", [("abdomen-01", 0.82), ("abdomen-02", 0.88), ("btcv-04", 0.8)])
def test_a_liver_a_spleen_and_an_aorta_from_one_stroke(test_data, name, least):
    assert accuracy.Case.load(test_data / f"scans/medical-{name}").object_strokes() > least
