import ctypes as c

import numpy as np
import pytest
from find.finding import call, link
from scipy.optimize import linear_sum_assignment

PAIRING = np.dtype([("row", "u4"), ("column", "u4"), ("cost", "f8"), ("is_chosen", "i4")], align=True)


def draw(*time_points):
    """Each time point is a dict of discs, as label: (x, y, radius)."""
    y, x = np.ogrid[:100, :160]
    film = np.zeros((len(time_points), 100, 160), np.int64)
    for still, discs in zip(film, time_points, strict=True):
        for label, (cx, cy, radius) in discs.items():
            still[np.hypot(x - cx, y - cy) <= radius] = label
    return film


def shuffled(film):
    """With other numbers at every time point but the first."""
    rng = np.random.default_rng(0)
    return np.array([film[0], *(np.append(0, 1 + rng.permutation(99))[still] for still in film[1:])])


def eventful_film():
    """7 divides, 3 is missed once, 5 leaves, and 10 enters."""
    time_points = []
    for t in range(7):
        discs = {7: (40, 30, 10)} if t < 3 else {8: (34 - t, 30, 7), 9: (46 + t, 30, 7)}
        discs |= {} if t == 2 else {3: (30 + 3 * t, 75, 9)}
        discs |= {5: (140 + 4 * t, 20, 9)} if t < 3 else {}
        discs |= {10: (140, 95 - 2 * t, 9)} if t > 4 else {}
        time_points.append(discs)
    return draw(*time_points)


@pytest.mark.parametrize("seed", range(40))
def test_assignment_is_the_cheapest(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 25, 2)
    costs = np.where(
        rng.random(shape) < rng.uniform(0.1, 1), rng.integers(-9, 3, shape) / rng.choice([1, 7]), 0
    )
    pairings = np.array([(row, column, costs[row, column], 0) for row, column in np.argwhere(costs)], PAIRING)
    assert call(
        "lb_assign", c.c_void_p(pairings.ctypes.data), len(pairings), *shape.tolist(), None, returns=c.c_int
    )
    chosen = pairings[pairings["is_chosen"] != 0]
    assert len(set(chosen["row"])) == len(set(chosen["column"])) == len(chosen)
    gains = np.minimum(costs, 0)
    assert chosen["cost"].sum() == pytest.approx(gains[linear_sum_assignment(gains)].sum())


def test_gaps_entries_exits_and_divisions():
    film = eventful_film()
    lineage = link(shuffled(film))
    assert all(len(np.unique(lineage.labels[film == label])) == 1 for label in np.unique(film))
    number = {label: lineage.labels[film == label][0] for label in np.unique(film)}
    assert [number[label] for label in (0, 3, 5, 7)] == [0, 3, 5, 7]
    assert {number[8], number[9]} == {8, 9}
    assert number[10] == 10
    assert lineage.parents == {8: 7, 9: 7}
    assert lineage.doubts.keys() <= {(2, 5, "vanishes"), (5, 10, "appears")}


def test_a_crowd_that_drifts_keeps_its_numbers():
    grid = {1 + i: (15 + 22 * (i % 6), 15 + 22 * (i // 6)) for i in range(24)}
    film = draw(*({label: (x + 6 * t, y + t, 7) for label, (x, y) in grid.items()} for t in range(4)))
    assert (link(shuffled(film)).labels == film).all()


def test_a_passing_fragment_is_no_daughter():
    whole = {1: (50, 50, 10)}
    lineage = link(draw(whole, whole, {1: (44, 50, 7), 2: (57, 50, 7)}, whole, whole, whole))
    assert lineage.parents == {}
    assert lineage.labels.max() == 1


def test_the_users_object_appears_anew_after_the_fragment_that_led_to_it():
    whole, piece = {1: (50, 50, 11)}, {1: (46, 50, 8), 2: (60, 50, 7)}
    film = draw({}, whole, whole, piece, *[{1: (46, 50, 8)}] * 5)
    given = draw(whole, {}, {}, {}, {7: (62, 50, 7)}, *[{}] * 4)
    lineage = link(film, given=given)
    assert lineage.parents == {} and set(lineage.labels[3].ravel()) == {0, 1}
    assert np.array_equal(lineage.labels[4] == 2, given[4] > 0) and (4, 2, "appears") in lineage.doubts


def test_an_even_choice_is_doubted():
    before, after = ({1: (30, 40, 6), 2: (30, 60, 6)}, {1: (20, 50, 6), 2: (40, 50, 6)})
    plain = {3: (130, 50, 6)}
    doubts = link(draw(before | plain, after | plain)).doubts
    assert doubts.keys() == {(1, 1, "link"), (1, 2, "link")} and min(doubts.values()) > 0.4


def test_volumes_are_linked_by_their_true_distances():
    film = np.zeros((2, 12, 20, 40), np.int64)
    film[0, 5:7, 5:15, 5:15], film[0, 2:4, 5:15, 12:22] = 1, 2
    film[1, 2:4, 5:15, 5:15] = 9
    assert link(film).labels[1].max() == 1
    assert link(film, (1, 1, 10)).labels[1].max() == 2


def test_empty_time_points():
    lineage = link(draw({}, {4: (50, 50, 9)}, {}, {2: (52, 50, 9)}, {}))
    assert lineage.labels.max(axis=(1, 2)).tolist() == [0, 1, 0, 1, 0]


def test_two_that_are_found_as_one_are_parted():
    truth = draw(*({1: (50 + min(3 * t, 6), 50, 10), 2: (80 - min(2 * t, 4), 50, 10)} for t in range(7)))
    found = truth.copy()
    found[3:6] = truth[3:6] > 0
    lineage = link(found)
    assert np.mean((lineage.labels == truth)[truth > 0]) > 0.99 and lineage.parents == {}
    assert set(lineage.doubts) == {(3, 1, "guessed"), (3, 2, "guessed")}


def test_a_division_dates_from_when_the_daughters_were_still_found_as_one():
    truth = draw(*[{1: (50, 50, 11)}] * 3, *({2: (43 - t, 50, 8), 3: (57 + t, 50, 8)} for t in range(6)))
    found = truth.copy()
    found[3:5] = truth[3:5] > 0
    lineage = link(found)
    assert np.mean((lineage.labels == truth)[truth > 0]) > 0.99 and lineage.parents == {2: 1, 3: 1}


@pytest.mark.parametrize("is_there", [True, False])
def test_a_missed_object_is_outlined_only_where_the_image_shows_it(is_there):
    truth = draw(*({1: (40 + 4 * t, 50, 9)} for t in range(5)))
    found = truth * (np.arange(5) != 2)[:, None, None]
    expected = truth if is_there else found
    assert (link(found, images=np.uint8(20 + 100 * expected)).labels == expected).all()


def test_a_track_vouches_for_an_unlike_proposal_and_a_flash_is_dropped():
    steady, stray, flash = {1: (40, 50, 9)}, {2: (100, 30, 9)}, {3: (120, 70, 9)}
    found = draw(steady, *[steady | stray] * 2, steady | stray | flash, *[steady | stray] * 2)
    odds = [[0.2 if t == 2 else 9, 0.5, 9] for t in range(6)]
    assert (link(found, odds=odds).labels == (found == 1)).all()


def test_a_stage_that_jumps_further_than_cells_lie_apart():
    rng = np.random.default_rng(0)
    grid = np.indices((6, 4)).reshape(2, -1).T * 19 + 14 + rng.integers(-4, 5, (24, 2))
    film = draw(*({1 + i: (x + jump, y, 5) for i, (x, y) in enumerate(grid)} for jump in (0, 1, 21, 20)))
    assert (link(shuffled(film)).labels == film).all()


@pytest.mark.parametrize("seed", range(12))
def test_chaos_gives_a_sound_lineage(seed):
    rng = np.random.default_rng(seed)
    homes = rng.uniform(0, (160, 100), (rng.integers(1, 70), 2))
    discs = [
        {
            1 + i: (*rng.normal(home, 1 + seed), rng.uniform(1, 12))
            for i, home in enumerate(homes)
            if rng.random() < 0.8
        }
        for _ in range(14)
    ]
    film = draw(*discs)
    odds = rng.lognormal(1, 2, (len(film), len(homes)))
    lineage = link(film, images=np.float32(rng.normal(film > 0, 0.3)), odds=odds)
    assert (lineage.labels[0] == film[0]).all()
    times = {label: np.nonzero(lineage.labels == label)[0] for label in np.unique(lineage.labels)[1:]}
    assert all(times[mother].max() < times[daughter].min() for daughter, mother in lineage.parents.items())
    assert set(np.bincount(list(lineage.parents.values()), minlength=1)) <= {0, 2}
