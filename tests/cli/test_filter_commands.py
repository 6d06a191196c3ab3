import numpy as np
import pytest
from support import maths

REPORT = {"device", "device_bytes", "seconds"}


def test_masked_mean(cli, scene):
    report = cli.json(
        "mean", "image.png", "--radius", 9, "--mask", "seeds.png", "--device", "cpu", "-o", "a.png"
    )
    expected = maths.masked_mean(scene.image[..., None], 9, scene.seeds > 0)
    assert np.array_equal(scene.read("a.png", "image"), expected[..., 0])
    assert report.keys() == REPORT


def test_gaussian_keeps_the_sample_type(cli, scene):
    image = scene.image.astype(np.int16) * -100
    scene.write("signed.tif", image)
    cli("gaussian", "signed.tif", "--sigma", 1.5, "--device", "cpu", "-o", "a.tif")
    result = scene.read("a.tif", "image")
    assert result.dtype == np.int16 and np.abs(result - maths.gaussian(image, 1.5)).max() <= 1


def test_edges_are_floats_or_span_a_png(cli, scene):
    cli("edges", "image.png", "--sigma", 1, "--device", "cpu", "-o", "a.tif", "-o", "a.png")
    expected = maths.edge_indicator(scene.image, 1)
    assert np.abs(scene.read("a.tif", "image") - expected).max() < 1e-3
    assert np.abs(scene.read("a.png", "image") - 255 * expected).max() < 1


def test_noise(cli, scene):
    sigma = cli.json("noise", "image.png", "--device", "cpu")["sigma"]
    assert sigma == pytest.approx([maths.noise_sigma(scene.image)], rel=1e-4)


@pytest.fixture
def classify(cli, scene):
    (scene.folder / "frames").mkdir()
    (scene.folder / "red.csv").write_text("r,g,b\n200,0,0\n")
    for shift, name in enumerate(["a.png", "a.tif", "b.png"]):
        scene.write(f"frames/{name}", np.dstack([np.roll(scene.image, shift, 1), *[0 * scene.image] * 2]))
    flags = ["--colors", "red.csv", "--tolerance", 5, "--device", "cpu"]
    return lambda *arguments, **options: cli.json("classify", *flags, *arguments, **options)


def test_classify_one_image(classify, scene):
    assert classify("frames/a.png", "-o", "mask.png").keys() >= REPORT
    assert np.array_equal(scene.read("mask.png") > 0, scene.truth > 0)


def test_classify_a_folder_past_a_bad_file(classify, scene):
    report = classify("missing.png", "frames", "--jobs", 3, "-o", "masks", status=1)
    assert (report["images"], report["failed"]) == (4, 1)
    for shift, name in enumerate(["a.png", "a-2.png", "b.png"]):
        assert np.array_equal(scene.read(f"masks/{name}") > 0, np.roll(scene.truth, shift, 1) > 0)


def test_classify_spares_its_inputs(cli, classify):
    assert "--force" in cli("classify", "frames", "--colors", "red.csv", "-o", "frames", status=1).stderr
