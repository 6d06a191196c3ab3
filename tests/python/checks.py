"""Tests of the Python module. test_module.py runs them in a process of their own."""

import json
import pickle
import threading
import zipfile

import levelbrush
import nibabel
import numpy as np
import pandas
import pytest
from support import maths, slides
from support.crowd import count_matches, crowd, dividing_cells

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
    model.props.init = levelbrush._arrays.to_image("init", np.tile(DISCS, (4, 4)), False)

    def run():
        with pytest.raises(levelbrush.GLib.Error) as failure:
            job.run(model, levelbrush._arrays.to_image("image", np.tile(PICTURE, (4, 4)), False))
        failures.append(failure.value.domain)

    worker = threading.Thread(target=run)
    worker.start()
    while worker.is_alive() and not 0 < job.get_progress() < 1:
        worker.join(0.001)
    job.cancel()
    worker.join()
    assert failures == ["g-io-error-quark"]


def test_one_dab_leaves_the_other_objects_alone():
    y, x = np.mgrid[:300, :300]
    numbers = 1 + x // 38 + 8 * (y // 38)
    discs = np.where((np.hypot(x % 38 - 19, y % 38 - 19) < 12) & (x < 266) & (y < 266), numbers, 0)
    squares = np.where(
        (abs(x % 38 - 19) < 8) & (abs(y % 38 - 19) < 8) & (discs > 0) & (numbers != 10), numbers, 0
    )
    seeds = np.where((np.hypot(x - 57, y - 57) < 3), 10, 0)
    labels = levelbrush.segment((discs > 0) * 100 + RANDOM.normal(0, 3, x.shape), seeds, labels=squares)
    assert np.array_equal(labels * (labels != 10), squares)
    assert ((labels == 10) != (discs == 10)).sum() < 30


@pytest.fixture
def scan(tmp_path):
    """A ball of radius 6 voxels, in a file that is placed at an angle."""
    ball = np.linalg.norm(np.mgrid[:20, :24, :28] - 10, axis=0) < 6
    affine = np.array([[0, -0.5, 0, 10], [0.5, 0, 0, -20], [0, 0, 0.75, 30], [0, 0, 0, 1]])
    voxels = (ball * 300 + RANDOM.integers(0, 9, ball.shape)).astype(np.int16)
    nibabel.Nifti1Image(voxels.T, affine).to_filename(tmp_path / "scan.nii.gz")
    return levelbrush.open(tmp_path / "scan.nii.gz"), voxels, ball, affine


def test_an_opened_image_knows_its_geometry(scan, tmp_path):
    image, voxels, ball, affine = scan
    assert np.array_equal(np.asarray(image), voxels) and np.asarray(image).flags.writeable
    assert (image.shape, image.dtype, image.axes) == (voxels.shape, voxels.dtype, "zyx")
    assert (image.spacing, image.unit) == ((0.5, 0.5, 0.75), "mm")
    assert image.affine == pytest.approx(np.diag([-1, -1, 1, 1]) @ affine)
    assert pickle.loads(pickle.dumps(image)).spacing == image.spacing
    assert levelbrush.mean(image, 1).shape == voxels.shape and levelbrush.noise(image).shape == (1,)

    seeds = np.zeros(ball.shape, np.uint8)
    seeds[10, 9:12, 9:12] = 3
    labels = levelbrush.segment(image, seeds)
    assert ((labels == 3) != ball).sum() < 0.1 * ball.sum()
    table = pandas.DataFrame(levelbrush.measure(labels, image))
    assert table.loc[0, ["label", "volume", "unit"]].tolist() == [3, (labels == 3).sum() * 0.1875, "mm"]
    assert table.loc[0, "mean"] == pytest.approx(voxels[labels == 3].mean())

    levelbrush.save(tmp_path / "labels.nii.gz", labels, image)
    written = nibabel.load(tmp_path / "labels.nii.gz")
    assert written.affine == pytest.approx(affine)
    nibabel.as_closest_canonical(written).to_filename(tmp_path / "turned.nii.gz")
    assert np.array_equal(levelbrush.segment(image, labels=tmp_path / "turned.nii.gz"), labels)


@pytest.mark.parametrize(
    "ending", [".tif", ".nrrd", ".geojson", ".coco.json", ".roi.zip", ".seg.nrrd", ".levelbrush"]
)
def test_what_is_saved_comes_back(scan, tmp_path, ending):
    image, _, ball, _ = scan
    levelbrush.save(tmp_path / f"ball{ending}", ball * 2, image)
    assert np.array_equal(levelbrush.segment(image, labels=tmp_path / f"ball{ending}"), ball * 2)


def test_a_project_opens_with_its_labels(tmp_path):
    levelbrush.save(tmp_path / "a.levelbrush", DISCS, PICTURE, spacing=(2, 2), unit="microns")
    project = levelbrush.open(tmp_path / "a.levelbrush")
    assert np.array_equal(project, PICTURE) and np.array_equal(project.labels, DISCS)
    assert levelbrush.measure(project)["area"].tolist() == [4 * (DISCS == n).sum() for n in (1, 2)]
    assert set(levelbrush.measure(project)["unit"]) == {"um"}
    assert levelbrush.segment(project, dabs("u1", 255) % 2 * (DISCS > 0)).max() == 1


def test_tracking_goes_both_ways_and_is_measured_by_time_point():
    film = np.array([np.roll(PICTURE, 3 * t, axis=1) for t in range(-1, 2)])
    labels = levelbrush.track(film, dabs("u1", 255), frame=1)
    assert (labels == [np.roll(DISCS, 3 * t, axis=1) for t in range(-1, 2)]).mean() > 0.99
    table = levelbrush.measure(labels, film, film=True)
    assert table["frame"].tolist() == [1, 1, 2, 2, 3, 3]
    assert np.diff(table["centroid_x"][::2]) == pytest.approx([3, 3], abs=0.3)
    assert levelbrush.measure(labels, film=True)["area"].tolist() == table["area"].tolist()


def test_outlines_run_along_the_pixels_edges():
    labels = np.zeros((8, 9), np.uint8)
    labels[1:6, 2:7], labels[3, 4], labels[7, 8] = 5, 0, 255
    ring, dot = levelbrush.outlines(labels)
    assert (ring.label, ring.frame, ring.z, dot.label, dot.holes) == (5, 0, 0, 255, [])
    assert sorted(ring.shell.tolist()) == [[2, 1], [2, 6], [7, 1], [7, 6]]
    assert [sorted(hole.tolist()) for hole in ring.holes] == [[[4, 3], [4, 4], [5, 3], [5, 4]]]
    assert levelbrush.outlines(labels * 0) == []
    assert len(pandas.DataFrame(levelbrush.measure(labels * 0))) == 0


def test_saving_never_replaces_the_image(scan):
    image, voxels, ball, _ = scan
    with pytest.raises(levelbrush.Error, match="replace an input"):
        levelbrush.save(image.path, ball, image)
    assert np.array_equal(levelbrush.open(image.path), voxels)


def test_a_warning_points_at_the_caller():
    with pytest.warns(RuntimeWarning, match="furlong") as caught:
        levelbrush.measure(DISCS, spacing=(2, 2), unit="furlong")
    assert caught[0].filename == __file__


WRONG = [None, "nowhere", -1, 1e300, float("nan"), [], [[1], [2, 3]], object(), np.ones((2,) * 6), "\0"]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "arguments", "others"),
    [
        (
            "segment",
            {"image": PICTURE, "seeds": DISCS},
            "init labels model spacing channel frame device smooth",
        ),
        ("track", {"film": [PICTURE] * 2, "seeds": DISCS}, "labels frame"),
        ("measure", {"labels": DISCS}, "image spacing unit film"),
        ("outlines", {"labels": DISCS}, "film"),
        ("save", {"path": "a.csv", "labels": DISCS}, "image"),
        ("open", {"path": "a.png"}, "series"),
        ("mean", {"image": PICTURE, "radius": 1}, "mask volume device unheard_of"),
        ("noise", {"image": PICTURE}, "volume"),
        ("classify", {"image": np.zeros((2, 2, 3), np.uint8), "samples": [[0, 0, 0]]}, "tolerance"),
    ],
)
def test_wrong_arguments_raise_our_error_and_no_other(name, arguments, others, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for key in [*arguments, *others.split()]:
        refused = 0
        for value in WRONG:
            try:
                getattr(levelbrush, name)(**arguments | {key: value})
            except levelbrush.Error:
                refused += 1
        assert refused > 0, key
    assert capfd.readouterr().err == ""


def test_find_adds_the_like_of_its_examples():
    pixels, discs, _ = crowd()
    examples = discs * (discs <= 3)
    found = levelbrush.find(pixels, examples, network="off")
    assert count_matches(found, discs) == found.max() == discs.max()
    assert np.array_equal(found * (found <= 3), examples)
    assert count_matches(levelbrush.find(pixels, network=False), discs) == discs.max()
    for wrong in {"likeness": 2}, {"network": "maybe"}:
        with pytest.raises(levelbrush.Error, match=next(iter(wrong))):
            levelbrush.find(pixels, **wrong)


def test_track_takes_up_what_enters():
    film, _ = dividing_cells()
    labels = levelbrush.track(film, film[0] > 150, find=True, split=True, network="off")
    assert [len(np.unique(each)) - 1 for each in labels] == [6, 6, 6, 7, 7, 8]


def test_a_slide_is_read_by_region(tmp_path):
    slide = slides.Slide(tmp_path / "slide.ome.tif", 100_000, 80_000)
    whole = levelbrush.open(slide.path)
    assert (whole.shape, whole.spacing[0], whole.unit) == ((80_000, 100_000, 3), 0.25, "um")
    for use in (np.asarray, levelbrush.find):
        with pytest.raises(levelbrush.Error, match="Choose a region"):
            use(whole)

    part = levelbrush.open(slide.path, region=(81_860, 61_380, 120, 120), level=1)
    assert (part.region, part.scale) == ((81_860, 61_380, 120, 120), 2)
    assert np.array_equal(pickle.loads(pickle.dumps(part)), slide.pixels(40_930, 30_690, 60, 60, 2))
    seeds = np.zeros((60, 60), np.uint8)
    seeds[29:32, 29:32] = 1
    labels = levelbrush.segment(part, seeds)
    assert levelbrush.measure(labels, part)["centroid_x"] / 0.25 == pytest.approx([81_920], abs=1)
    assert levelbrush.outlines(labels, part)[0].shell.mean(0) == pytest.approx([81_920, 61_440], abs=3)
    levelbrush.save(tmp_path / "a.geojson", labels, part)
    assert list(levelbrush.measure(tmp_path / "a.geojson", whole)["pixels"]) == [4 * labels.sum()]


def test_labels_that_were_opened_by_region_are_that_region(tmp_path):
    levelbrush.save(tmp_path / "labels.tif", DISCS)
    levelbrush.save(tmp_path / "work.levelbrush", DISCS, PICTURE)
    for name in "labels.tif", "work.levelbrush":
        left = levelbrush.open(tmp_path / name, region=(0, 0, 30, 80))
        assert levelbrush.measure(left)["pixels"].tolist() == [(DISCS[:, :30] == 1).sum()]
    with pytest.raises(levelbrush.Error, match="averages"):
        levelbrush.measure(levelbrush.open(tmp_path / "labels.tif", level=1))


def test_a_project_brings_its_names_and_lineage_to_an_image(tmp_path):
    film = np.stack([DISCS == 1, 2 * (DISCS == 2)])
    levelbrush.save(tmp_path / "plain.levelbrush", film, film, film=True)
    with (
        zipfile.ZipFile(tmp_path / "plain.levelbrush") as old,
        zipfile.ZipFile(tmp_path / "a.levelbrush", "w") as new,
    ):
        index = json.loads(old.read("project.json"))
        index["objects"][1] |= {"name": "Twin", "parent": 1}
        for name in old.namelist():
            new.writestr(name, json.dumps(index) if name == "project.json" else old.read(name))
    table = levelbrush.measure(tmp_path / "a.levelbrush", film, film=True)
    assert (table["name"][1], table["parent"][1]) == ("Twin", 1)


def test_an_image_takes_the_scale_of_its_folder(tmp_path):
    levelbrush.save(tmp_path / "a.tif", PICTURE)
    (tmp_path / ".levelbrush.ini").write_text("[Notes]\nscale-120x80=0.5;0.5;um;\n")
    with pytest.warns(RuntimeWarning, match="scale of its folder"):
        image = levelbrush.open(tmp_path / "a.tif")
    assert levelbrush.measure(DISCS, image)["area"][0] == (DISCS == 1).sum() / 4
