import numpy as np
import pytest
from scipy import ndimage
from support.analysis import ball, edit, random_labels

SHAPES = [(70, 131), (11, 20, 67)]
SPACING = (0.5, 0.75, 1.5)
EDITS = [
    ("fill_holes", 0),
    ("drop_specks", 20),
    ("grow", 2),
    ("shrink", 1),
    ("close", 2),
    ("open", 1),
    ("smooth", 2),
    ("cut", 0),
]
LINE = [(-5, 10.2, 0), (200, 17.7, 0)]


def distances(mask):
    return ndimage.distance_transform_edt(mask, sampling=(3, 1.5, 1)[-mask.ndim :])


def pieces(mask):
    return ndimage.label(mask, np.ones((3,) * mask.ndim))


def dice(a, b):
    return 2 * (a & b).sum() / (a.sum() + b.sum())


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("name", "amount"), EDITS)
def test_locked_and_unchosen_objects_stay(shape, name, amount):
    labels = random_labels(1, shape, 0.8)
    edited = edit(name, labels, amount, objects=[1, 2], locked=[2], line=LINE)
    assert np.array_equal(edited == 2, labels == 2)
    assert np.array_equal(edited == 70000, labels == 70000)
    assert name == "fill_holes" or not np.array_equal(edited, labels)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize(("name", "amount"), EDITS[:-1])
def test_an_edit_held_to_a_slice_is_a_flat_edit(axis, name, amount):
    flat = random_labels(2, (40, 40), 1.2)
    labels = np.stack([flat] * 3, 2 - axis)
    region = [0, 0, 0, 40, 40, 40]
    region[axis], region[axis + 3] = 1, 1
    edited = edit(name, labels, amount, region=tuple(region))
    assert np.array_equal(edited, np.stack([flat, edit(name, flat, amount), flat], 2 - axis))


@pytest.mark.parametrize("shape", SHAPES)
def test_fill_holes(shape):
    mask = np.random.default_rng(1).random(shape) < 0.7
    assert np.array_equal(edit("fill_holes", mask), ndimage.binary_fill_holes(mask))


def test_the_largest_piece_of_a_volume_is_one_body():
    labels = np.zeros((6, 6, 6), np.uint8)
    labels[:3, :3, :3] = labels[3, 3, 2] = labels[5, 5, 5] = 1
    assert np.array_equal(np.argwhere(edit("keep_largest", labels) != labels), [(3, 3, 2), (5, 5, 5)])


def test_the_inner_of_two_rings_gets_the_middle():
    labels = np.zeros((1, 1), np.uint8)
    for label in (2, 0, 1):
        labels = np.pad(labels, 1, constant_values=label)
    assert edit("fill_holes", labels)[3].tolist() == [1, 1, 2, 2, 2, 1, 1]


@pytest.mark.parametrize("shape", SHAPES)
def test_drop_specks(shape):
    mask = random_labels(1, shape, 0.8) == 2
    numbered, _ = pieces(mask)
    sizes = np.bincount(numbered.ravel())[numbered] * mask
    assert np.array_equal(edit("drop_specks", mask, 3), sizes >= 3)
    assert np.array_equal(edit("drop_specks", mask, 0), sizes == sizes.max())


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("amount", [1, 3.2])
def test_grow_and_shrink_follow_the_spacing(shape, amount):
    labels = random_labels(3, shape, 4, (1, 2, 3))
    away = np.array([distances(labels != n) for n in (1, 2, 3)])
    grown = edit("grow", labels, amount, spacing=SPACING)
    assert np.array_equal(grown > 0, away.min(0) <= amount)
    assert all(np.allclose(away[n - 1][grown == n], away.min(0)[grown == n]) for n in (1, 2, 3))
    shrunk = sum(n * (distances(labels == n) > amount) for n in (1, 2, 3))
    assert np.array_equal(edit("shrink", labels, amount, spacing=SPACING), shrunk)


@pytest.mark.parametrize("shape", [(50, 50), (50, 50, 50)])
def test_smooth_removes_roughness_and_keeps_the_size(shape):
    centre = [25] * len(shape)
    noise = np.random.default_rng(1).random(shape) < 0.5
    rough = edit("drop_specks", ball(shape, centre, 16) | (ball(shape, centre, 20) & noise))
    smooth = edit("smooth", rough, 3) > 0
    assert smooth.sum() == pytest.approx(rough.sum(), rel=0.005)
    assert np.abs(np.diff(smooth)).sum() < 0.6 * np.abs(np.diff(rough > 0)).sum()
    assert dice(smooth, ball(shape, centre, 18)) > 0.96


@pytest.mark.parametrize("shape", SHAPES)
def test_close_and_open_use_a_ball_in_the_world(shape):
    mask = random_labels(3, shape, 2) == 1
    grown = distances(~np.pad(mask, 6)) <= 3.2
    closed = (distances(grown) > 3.2)[(slice(6, -6),) * mask.ndim]
    assert np.array_equal(edit("close", mask, 3.2, spacing=SPACING), closed)
    opened = distances(distances(mask) <= 3.2) <= 3.2
    assert np.array_equal(edit("open", mask, 3.2, spacing=SPACING), opened)
    assert opened.any() and opened.sum() < mask.sum() < closed.sum()


def test_smooth_keeps_the_thin_parts_of_a_thick_object():
    """Two knuckles, a thin rod between them, and a thin plate on one."""
    shape = (40, 60, 110)
    bone = ball(shape, (20, 20, 20), 14) | ball(shape, (20, 20, 90), 14)
    bone[19:21, 19:21, 20:90] = bone[19:21, 20:58, 8:32] = True
    smooth = edit("smooth", bone, 3) > 0
    assert ndimage.label(smooth)[1] == 1
    assert smooth[19:21, 40:55, 11:29].all() and smooth.sum() == pytest.approx(bone.sum(), rel=0.03)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("radius", [2, 3, 5])
def test_smooth_breaks_nothing_apart(shape, radius):
    sponge = edit("drop_specks", random_labels(radius, shape, 1.5) == 1) > 0
    smooth = edit("smooth", sponge, radius) > 0
    assert pieces(smooth)[1] == 1 and ndimage.label(smooth)[1] <= ndimage.label(sponge)[1]
    assert not np.array_equal(smooth, sponge)


def test_smooth_spares_small_and_thin_objects():
    labels = np.zeros((40, 40), np.uint8)
    labels[5, 5], labels[20] = 1, 2
    assert np.array_equal(edit("smooth", labels, 3), labels)


@pytest.mark.parametrize("degrees", range(0, 360, 15))
def test_a_cut_at_any_angle_makes_two_objects(degrees):
    disc = ball((60, 60), (30, 30), 25)
    along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0])
    middle = 30 + 8 * np.array([-along[1], along[0], 0])
    cut = edit("cut", disc, line=[middle - 1e6 * along, middle, middle + 40 * along])
    y, x = np.mgrid[:60, :60] + 0.5
    side = (y - 30) * along[0] - (x - 30) * along[1] - 8
    assert np.array_equal(cut > 0, disc)
    assert (cut[disc & (side > 1)] == 2).all()
    assert (cut[disc & (side < -1)] == 1).all()
    assert cut.max() == 2


def test_a_cut_that_parts_nothing_changes_nothing():
    labels = ball((60, 60), (30, 30), 20) | ball((60, 60), (4, 4), 2)
    assert np.array_equal(edit("cut", labels, line=[(30, 0, 0), (30, 30, 0)]), labels)


@pytest.mark.parametrize(
    ("axis", "line"), [(0, [(0, -1, 2.5), (0, 9, 2.5)]), (1, [(-1, 0, 2.5), (9, 0, 2.5)])]
)
def test_a_cut_passes_through_a_volume(axis, line):
    cut = edit("cut", np.ones((8, 6, 7), np.uint8), axis=axis, line=line)
    assert (cut[:2] == 2).all()
    assert (cut[3:] == 1).all()


@pytest.mark.parametrize("axis", range(3))
def test_interpolation_follows_a_drifting_cone(axis):
    cone = np.array([ball((50, 90), (25, 12 + 3 * z), 6 + z / 2) for z in range(21)])
    drawn = np.pad(cone * np.isin(range(21), [0, 13, 20])[:, None, None], [(2, 2), (0, 0), (0, 0)])
    filled = edit("interpolate", np.moveaxis(drawn, 0, 2 - axis), axis=axis)
    filled = np.moveaxis(filled, 2 - axis, 0) > 0
    assert not filled[[0, 1, -2, -1]].any()
    assert np.array_equal(filled[[2, 15, 22]], cone[[0, 13, 20]])
    assert min(map(dice, filled[2:-2], cone)) > 0.93


def test_interpolation_keeps_holes_and_other_objects():
    ring = ball((30, 30), (15, 15), 12) & ~ball((30, 30), (15, 15), 5)
    labels = np.array([ring, 0 * ring, ring], np.uint8)
    labels[1, 15, 5] = 2
    assert np.array_equal(edit("interpolate", labels)[1], np.maximum(ring, labels[1]))
    assert np.array_equal(edit("interpolate", labels, locked=[1]), labels)
