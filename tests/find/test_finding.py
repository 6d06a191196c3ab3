import json
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from find.finding import Search, open_network
from scipy import ndimage
from support import engine
from support.engine import EngineError


def scatter(shape, count, radius, seed, steps=None):
    """Numbered balls, of which some touch."""
    rng, steps = np.random.default_rng(seed), np.array(steps or [1] * len(shape))
    truth, centres = np.zeros(shape, np.int64), []
    while len(centres) < count:
        centre = rng.uniform(radius + 1, np.multiply(shape, steps) - radius - 1)
        if all(np.linalg.norm(centre - other) > 1.85 * radius for other in centres):
            centres.append(centre)
            grids = np.ogrid[tuple(map(slice, shape))]
            squares = sum(
                (grid * step - at) ** 2 for grid, step, at in zip(grids, steps, centre, strict=True)
            )
            truth[squares < (radius * rng.uniform(0.85, 1.05)) ** 2] = len(centres)
    return truth


def photograph(values, seed=0):
    noise = np.random.default_rng(seed).normal(0, 5, values.shape)
    return np.clip(ndimage.gaussian_filter(values.astype(float), 0.8) + noise, 0, 255).astype("u1")


@cache
def crowd(seed=0, radius=8):
    truth = scatter((20 * radius, 24 * radius), 40, radius, seed)
    return photograph(np.where(truth, 170, 50), seed), truth


def first(truth, count=3):
    return truth * (truth <= count)


def f1(found, truth, least_iou=0.7):
    (ours, theirs), common = np.unique([found.ravel(), truth.ravel()], axis=1, return_counts=True)
    union = np.bincount(found.ravel())[ours] + np.bincount(truth.ravel())[theirs] - common
    matches = ((ours > 0) & (theirs > 0) & (common > least_iou * union)).sum()
    return 2 * matches / (len(np.unique(found)) + len(np.unique(truth)) - 2)


def share_found(labels, where):
    return (labels[where] > 0).mean()


@pytest.mark.parametrize("radius", [5, 8, 24])
@pytest.mark.parametrize("has_examples", [True, False])
@pytest.mark.parametrize("is_dark", [True, False])
def test_finds_and_parts_the_others(radius, has_examples, is_dark):
    image, truth = crowd(radius=radius)
    found = Search(255 - image if is_dark else image, first(truth) if has_examples else None).find()
    assert f1(found.labels, truth) > 0.95
    assert (found.labels > 0).sum() == pytest.approx((truth > 0).sum(), rel=0.1)


def test_proposals_are_ranked_and_keep_off_what_exists():
    image, truth = crowd()
    excluded = np.zeros_like(truth)
    excluded[120:] = 1
    found = Search(image, first(truth), excluded=excluded).find()
    assert (np.unique(found.proposals)[1:] == 1 + np.arange(len(found.likeness))).all()
    assert (np.diff([1, *found.likeness, 0]) <= 0).all()
    assert not found.proposals[(first(truth) > 0) | (excluded > 0)].any()
    assert (first(found.labels) == first(truth)).all()
    assert found.labels.max() == 3 + (found.likeness >= 0.5).sum() > 20


def two_kinds():
    truth = crowd()[1]
    return truth, (truth > 0) & (truth % 2 == 0), truth % 2 == 1


@pytest.mark.parametrize("channels", [3, 6])
def test_leaves_objects_of_another_colour(channels):
    truth, even, odd = two_kinds()
    planes = [*[0 * odd] * (channels - 2), even, odd]
    image = np.dstack([photograph(40 + 150 * plane, seed) for seed, plane in enumerate(planes)])
    labels = Search(image, first(truth, 6) * odd).find().labels
    assert share_found(labels, odd) > 0.85
    assert share_found(labels, even) < 0.1


def test_a_rejection_takes_its_like_with_it():
    truth, even, odd = two_kinds()
    image = photograph(50 + 130 * odd + 95 * even)
    examples, rejected = first(truth, 6) * odd, first(truth, 4) * even
    assert share_found(Search(image, examples).find().labels, even) > 0.5
    labels = Search(image, examples, rejected).find().labels
    assert share_found(labels, odd) > 0.8
    assert share_found(labels, even) < 0.15


def test_rings_stay_rings_and_discs_lose_their_specks():
    image, truth = crowd(radius=12)
    depth = sum(ndimage.distance_transform_edt(truth == label) for label in range(1, 41))
    rings = truth * (depth < 6)
    assert (
        share_found(Search(photograph(50 + 120 * (rings > 0)), first(rings)).find().labels, depth > 8) < 0.1
    )
    assert share_found(Search(np.where(depth > 10, 50, image), first(truth)).find().labels, depth > 10) > 0.95


@pytest.mark.parametrize("thickness", [1, 3])
@pytest.mark.parametrize("has_examples", [True, False])
def test_volumes(thickness, has_examples):
    truth = scatter((48 // thickness, 64, 64), 30, 6, 0, (thickness, 1, 1))
    image = photograph(np.where(truth, 170, 50))
    search = Search(image, first(truth) if has_examples else None, volume=True, spacing=(1, 1, thickness))
    assert f1(search.find().labels, truth, 0.5) > 0.9


@cache
def stored():
    image, truth = crowd()
    return Search(image, first(truth)).learn()


def test_a_stored_finder_repeats_the_preview_on_any_number_of_threads():
    image, truth = crowd()
    search = Search(image, first(truth))
    preview = search.find()
    engine.call("lb_probe_set_threads", 1)
    try:
        again = search.find(stored())
        assert search.learn() == stored()
    finally:
        engine.call("lb_probe_set_threads", 0)
    assert (again.proposals == preview.proposals).all()
    assert (again.likeness == preview.likeness).all()
    assert len(stored()) < 16000


@pytest.mark.parametrize("expose", [lambda x: x, lambda x: x // 2 + 10, lambda x: x.astype("u2") * 200])
def test_a_stored_finder_suits_another_image(expose):
    image, truth = crowd(1)
    assert f1(Search(expose(image)).find(stored()).labels, truth) > 0.95


@pytest.mark.parametrize("image", [photograph(np.full((150, 150), 50)), np.zeros((90, 90), "u1")])
def test_an_empty_image_has_no_objects(image):
    assert not Search(image).find(stored()).labels.any()
    assert not Search(image).find().labels.any()


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (50, 1), (3, 3), (2, 1, 9), (4, 5, 6)])
@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_tiny_images_with_odd_values_and_examples(shape, share):
    rng = np.random.default_rng(0)
    image = rng.choice([0, 1, 2, 1e30, np.nan, -np.inf], shape).astype("f4")
    search = Search(image, (rng.random(shape) < share).astype(int), volume=len(shape) == 3)
    found = search.find(search.learn())
    assert np.isfinite(found.likeness).all()
    assert not found.proposals[search.labels > 0].any()


def test_a_channel_whose_sum_overflows_is_ranked_last():
    examples = np.pad(np.ones((8, 8), int), 6)
    image = np.dstack([np.full((20, 20), -1e308), *[examples] * 3])
    image[6:13, 6:14, 0], image[13, 6:14, 0] = -1.7e308, 1.7e308
    assert json.loads(Search(image, examples).learn())["levels"].split()[:3] == ["1", "2", "3"]


def test_other_kinds_of_image_are_refused():
    image, truth = crowd()
    with pytest.raises(EngineError, match="channels is 3, but the examples' image had 1"):
        Search(np.dstack([image] * 3)).find(stored())
    with pytest.raises(EngineError, match="is a volume"):
        Search(np.array([image] * 3), volume=True).find(stored())
    with pytest.raises(EngineError, match="The examples are 192×159, but the image is 192×160"):
        Search(image, truth[1:]).find()


def test_a_damaged_finder_is_refused_or_harmless():
    rng, whole, image = np.random.default_rng(0), json.loads(stored()), crowd()[0][:40, :40]
    with pytest.raises(EngineError, match="newer Levelbrush"):
        Search(image).find(json.dumps(whole | {"method": 2}))
    for key, text in whole.items():
        for wrong in None, "x", "nan", "1 " * 5000:
            with pytest.raises(EngineError, match="damaged"):
                Search(image).find(json.dumps(whole | {key: wrong}))
        for _ in range(12):
            numbers = str(text).split()
            for index in rng.integers(len(numbers), size=1 + len(numbers) // 4):
                numbers[index] = rng.choice(["0", "-1", "1", "7", "300", "1e9", "-1e38", "1e38", "1e-40"])
            try:
                likeness = Search(image).find(json.dumps(whole | {key: " ".join(numbers)})).likeness
            except EngineError:
                continue
            assert np.isfinite(likeness).all()


def test_progress_and_cancelling():
    image, truth = crowd()
    job = engine.call("lb_job_new", engine.checked("lb_device_find", "cpu"))
    search = Search(image, first(truth), job=job)
    search.find()
    assert engine.call("lb_job_get_progress", job, returns=engine.c.c_double) == 1
    engine.call("lb_job_cancel", job)
    for step in search.learn, lambda: search.find(stored()):
        with pytest.raises(EngineError, match=r"(?i)cancel"):
            step()
    engine.call("g_object_unref", job)


SHORT_OF_MEMORY = """
import resource, numpy as np
from contextlib import ExitStack
from find.finding import Search, checked, EngineError
from find.test_finding import crowd, first
image, truth = crowd()
Search(image, first(truth)).find()
with ExitStack() as stack:
    examples = np.pad(first(truth), [(0, 3 * side) for side in truth.shape])
    search = Search(np.tile(image, (4, 4)), examples).pack(stack)
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    for megabytes in range(8, 400, 8):
        resource.setrlimit(resource.RLIMIT_AS, (used + (megabytes << 20), -1))
        try:
            checked("lb_finder_find", checked("lb_finder_learn", search, None), search, None)
            print("done")
            break
        except EngineError as error:
            print(error)
"""


def test_lack_of_memory_is_an_error():
    environment = engine.child_environment()
    if "LD_PRELOAD" in environment:
        pytest.skip("optional: the sanitizers need unlimited address space")
    *failures, last = subprocess.check_output(
        [sys.executable, "-c", SHORT_OF_MEMORY], env=environment, text=True
    ).splitlines()
    assert last == "done"
    assert failures
    assert all("not enough memory" in line for line in failures)


def test_the_network_outlines_across_views_and_its_finder_can_be_stored(weights):
    truth = scatter((90, 420), 24, 9, 0)
    search = Search(photograph(np.where(truth, 170, 50)), first(truth), network=open_network())
    finder, search.previews = search.learn(), []
    preview = search.find()
    interim, search.previews = search.previews, None
    assert f1(preview.labels, truth) > 0.95
    assert (search.find(finder).proposals == preview.proposals).all()
    search.network = None
    without = search.find(finder)
    assert f1(without.labels, truth) > 0.95
    assert not np.array_equal(without.likeness, preview.likeness)
    # The plain proposals come first, and the network's then replace them view by view.
    assert np.array_equal(interim[0] > 0, (without.labels > 0) & (search.labels == 0))
    assert len(interim) > 1 and not np.array_equal(interim[0], interim[-1])
    assert all(f1(np.where(found, found + 1000, search.labels), truth) > 0.95 for found in interim)
