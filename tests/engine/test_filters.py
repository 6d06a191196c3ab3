"""The filters against the reference, over random sizes, types, channels and masks."""

import numpy as np
import pytest
from scipy import ndimage
from support import engine, maths

TYPES = [kind.name for kind in engine.TYPES]


def random_image(rng, kind, shape):
    if np.dtype(kind).kind == "f":
        return rng.normal(100, 40, shape).astype(kind)
    limits = np.iinfo(kind)
    return rng.integers(limits.min, limits.max, shape, kind, endpoint=True)


def random_cases(kind, count, channels=(1, 1, 2, 3, 3, 4, 5, 17)):
    """Yields a generator, an image with its channels last, and whether it is a volume."""
    for case in range(count):
        rng = np.random.default_rng([TYPES.index(kind), case])
        volume = case % 3 == 2
        size = rng.integers(1, [14, 20, 40] if volume else [90, 150]) if case else (1, 1)
        yield rng, random_image(rng, kind, (*size, rng.choice(channels))), volume


def random_mask(rng, shape):
    mask = np.zeros(shape, bool)
    corner = tuple(slice(rng.integers(side), None) for side in shape)
    mask[corner] = rng.random(mask[corner].shape) < rng.choice([0.1, 0.7, 1])
    return mask


def per_channel(function, image, *arguments):
    return np.stack([function(image[..., c], *arguments) for c in range(image.shape[-1])], -1)


def assert_same_mean(found, expected):
    assert found.dtype == expected.dtype
    if found.dtype.kind == "f":
        np.testing.assert_allclose(found.reshape(expected.shape), expected, rtol=2e-7, atol=1e-10)
    else:
        np.testing.assert_array_equal(found.reshape(expected.shape), expected)


def check_means(run, kind, count):
    for rng, image, volume in random_cases(kind, count):
        radius = rng.choice([0, 1, 1, 2, 2, 3, 5, 8, 15, 40, 64, 200])
        mask = random_mask(rng, image.shape[:-1]) if rng.random() < 0.5 else None
        found = run("mean", image, radius=radius, mask=mask, volume=volume).array
        assert_same_mean(found, maths.masked_mean(image, radius, mask))


def check_gaussians(run, kind, count):
    for rng, image, volume in random_cases(kind, count):
        sigma = rng.choice([0, 0.2, 1, 1.5, 4, 12])
        found = run("gaussian", image, sigma=sigma, volume=volume).array.reshape(image.shape)
        assert found.dtype == image.dtype
        rounding = 0 if image.dtype.kind == "f" else 0.5
        precision = 1e-6 if image.itemsize <= 2 or kind == "float32" else 1e-14
        error = np.abs(found - per_channel(maths.gaussian, image, sigma)).max()
        assert error <= rounding + precision * np.abs(image.astype(float)).max()


def check_noise(run, kind, count):
    for _, image, volume in random_cases(kind, count):
        found = run("noise", image, volume=volume).array.ravel()
        has_windows = min(image.shape[-3:-1]) >= 3
        np.testing.assert_allclose(found, per_channel(maths.noise_sigma, image) if has_windows else 0, 1e-6)


def check_classes(run):
    rng = np.random.default_rng(1)
    for tolerance, shape in [(0, (1, 1)), (1, (7, 9)), (6, (211, 173)), (45, (3, 50, 41))]:
        colors = np.vstack([rng.integers(0, 256, (20, 3)), [[0, 255, 31], [255, 0, 32]]]).astype(np.uint8)
        near = rng.choice(colors, shape) + rng.integers(-tolerance - 1, tolerance + 2, (*shape, 3))
        image = near.clip(0, 255).astype(np.uint8)
        found = run("classify", image, colors=colors[None], tolerance=tolerance, volume=len(shape) == 3)
        distance = np.abs(image[..., None, :].astype(int) - colors).max(-1).min(-1)
        np.testing.assert_array_equal(found.array, (distance <= tolerance) * 255)


@pytest.mark.parametrize("kind", TYPES)
def test_mean(run, kind):
    check_means(run, kind, 30)


@pytest.mark.parametrize("kind", TYPES)
def test_gaussian(run, kind):
    check_gaussians(run, kind, 12)


@pytest.mark.parametrize("kind", TYPES)
def test_noise(run, kind):
    check_noise(run, kind, 10)


def test_classify(run):
    check_classes(run)


def test_every_instruction_set(cpu_level):
    for kind in ("uint8", "int16", "float32", "float64"):
        check_means(engine.run, kind, 30)
        check_gaussians(engine.run, kind, 6)
        check_noise(engine.run, kind, 4)
    check_classes(engine.run)


def exact_mean(image, radius):
    """The reference's result for unsigned planes, quickly enough for large windows."""
    sums, counts = image.astype(np.int64), np.ones((*image.shape[:2], 1), np.int64)
    for axis in (0, 1):
        at = np.arange(image.shape[axis])
        first, end = (at - radius).clip(0), (at + radius + 1).clip(0, len(at))
        running = (np.insert(f.cumsum(axis), 0, 0, axis) for f in (sums, counts))
        sums, counts = (f.take(end, axis) - f.take(first, axis) for f in running)
    return ((2 * sums + counts) // (2 * counts)).astype(image.dtype)


@pytest.mark.parametrize("kind", ["uint8", "uint16"])
def test_mean_over_many_tiles_and_wide_windows(run, kind):
    rng = np.random.default_rng(2)
    small = random_image(rng, kind, (20, 30, 3))
    np.testing.assert_array_equal(exact_mean(small, 4), maths.masked_mean(small, 4))

    windows = [(1, 5), (2, 3), (3, 1), (7, 1), (16, 3), (63, 2), (90, 1), (91, 1), (255, 3), (1000, 1)]
    for radius, channels in windows:
        # Two neighbouring values at the top of the range put many means close to a tie.
        image = np.iinfo(kind).max - rng.integers(0, 2, (200, 3301 // channels, channels), kind)
        found = run("mean", image, radius=radius).array
        assert_same_mean(found, exact_mean(image, radius))


def test_mean_of_bytes_at_small_radii(run):
    rng = np.random.default_rng(10)
    for radius in (1, 2, 3, 4):
        for shape in [(1, 1, 3), (2, 40, 1), (40, 2, 3), (7, 7, 2), (150, 131, 3)]:
            image = random_image(rng, "uint8", shape)
            assert_same_mean(run("mean", image, radius=radius).array, maths.masked_mean(image, radius))


def test_gaussian_within_a_mask(run):
    rng = np.random.default_rng(3)
    image, mask = random_image(rng, "uint16", (60, 70, 3)), random_mask(rng, (60, 70))
    whole = run("gaussian", image, sigma=2).array
    found = run("gaussian", image, sigma=2, mask=mask * np.float32(0.5)).array
    np.testing.assert_array_equal(found, np.where(mask[..., None], whole, image))


@pytest.mark.parametrize("kind", TYPES)
def test_edges(run, kind):
    for rng, image, volume in random_cases(kind, 6, channels=(1, 2, 3)):
        # Faint detail on the highest pedestal that the type allows.
        top = 1e6 if image.dtype.kind == "f" else np.iinfo(kind).max
        image = (top - rng.integers(0, 12, image.shape)).astype(kind)
        grey = image @ [0.299, 0.587, 0.114] if image.shape[-1] == 3 else image.mean(-1, float)
        sigma = rng.choice([0, 0.8, 2])
        found = run("edges", image, sigma=sigma, volume=volume).array
        assert found.dtype == np.float32
        np.testing.assert_allclose(found, maths.edge_indicator(grey, sigma), atol=1e-5)


def spoilt_image():
    image = random_image(np.random.default_rng(4), "float32", (70, 90))
    image[10, 12], image[40, 50], image[69, 0], image[30:36, 70:76] = np.nan, np.inf, -np.inf, np.nan
    return image


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("radius", [1, 6])
def test_mean_keeps_non_finite_and_huge_values_to_their_windows(run, radius):
    image = spoilt_image()
    image[20, 30] = 3e38
    assert_same_mean(run("mean", image, radius=radius).array, maths.masked_mean(image[..., None], radius))

    mask = np.isfinite(image)
    expected = maths.masked_mean(np.where(mask, image, 0)[..., None], radius, mask)[..., 0]
    assert_same_mean(run("mean", image, radius=radius, mask=mask).array, np.where(mask, expected, image))


@pytest.mark.filterwarnings("ignore:invalid value")
def test_other_filters_are_not_spoilt_by_non_finite_values(run):
    image = spoilt_image()
    np.testing.assert_allclose(run("gaussian", image, sigma=1).array, maths.gaussian(image, 1), 1e-5)

    edges, clear = run("edges", image, sigma=1).array, ~ndimage.maximum_filter(~np.isfinite(image), 9)
    assert np.isfinite(edges).all()
    np.testing.assert_allclose(edges[clear], maths.edge_indicator(image, 1)[clear], atol=1e-4)

    response = np.abs(np.diff(np.diff(image.astype(float), 2, 0), 2, 1))
    expected = np.sqrt(np.pi / 2) / 6 * response[np.isfinite(response)].mean()
    assert run("noise", image).array.item() == pytest.approx(expected, 1e-6)


CHUNKED = [
    ("mean", "uint8", {"radius": 5}),
    ("mean", "uint16", {"radius": 2, "mask": True}),
    ("mean", "float64", {"radius": 3}),
    ("gaussian", "float32", {"sigma": 1.2}),
    ("gaussian", "uint8", {"sigma": 0.7, "mask": True}),
    ("edges", "float32", {"sigma": 0.6}),
    ("noise", "uint16", {}),
]


@pytest.mark.parametrize("shape", [(301, 257, 3), (45, 38, 51, 2)], ids=["plane", "volume"])
@pytest.mark.parametrize(("name", "kind", "options"), CHUNKED)
def test_chunks_give_the_same_result(run, device, name, kind, options, shape):
    if device == "cpu":
        pytest.skip("the CPU has no memory limit")
    rng = np.random.default_rng(5)
    image = random_image(rng, kind, shape)
    if name == "edges":
        image[rng.random(shape) < 0.02] = np.nan
    options = options | {
        "volume": len(shape) == 4,
        "mask": rng.random(shape[:-1]) < 0.8 if "mask" in options else None,
    }
    whole, chunked = run(name, image, **options), run(name, image, memory=200_000, **options)
    assert whole.device_bytes > 200_000 >= chunked.device_bytes > 0
    np.testing.assert_array_equal(chunked.array, whole.array)


def test_large_images_cross_the_seams_of_batches(run):
    rng = np.random.default_rng(6)
    plane, volume = random_image(rng, "float32", (900, 1100)), random_image(rng, "uint8", (140, 130, 150, 1))
    np.testing.assert_allclose(run("gaussian", plane, sigma=1).array, maths.gaussian(plane, 1), 1e-5)
    np.testing.assert_allclose(run("edges", plane, sigma=1).array, maths.edge_indicator(plane, 1), atol=1e-4)
    assert run("noise", plane).array.item() == pytest.approx(maths.noise_sigma(plane), 1e-6)
    assert_same_mean(run("mean", plane, radius=9).array, maths.masked_mean(plane[..., None], 9))
    assert_same_mean(run("mean", volume, radius=2, volume=True).array, maths.masked_mean(volume, 2))


def test_classify_in_chunks(run):
    image = random_image(np.random.default_rng(7), "uint8", (301, 457, 3))
    colors = image[:1, :50]
    found = run("classify", image, colors=colors, tolerance=20, memory=(2 << 20) + 100_000)
    np.testing.assert_array_equal(found.array, maths.classify(image, colors[0], 20))


def test_a_halo_larger_than_the_memory_goes_to_the_cpu(device):
    image = random_image(np.random.default_rng(8), "uint8", (300, 300, 1))
    found = engine.run("mean", image, radius=120, device=device, memory=20_000)
    assert found.device == "cpu"
    assert len(found.warnings) == (device != "cpu")
    assert_same_mean(found.array, exact_mean(image, 120))


@pytest.mark.parametrize("name", ["mean", "gaussian", "edges", "noise", "classify"])
def test_a_failing_device_hands_over_to_the_cpu(device, name, monkeypatch):
    if device == "cpu":
        pytest.skip("faults are injected into other devices only")
    image = random_image(np.random.default_rng(9), "uint8", (41, 33, 3))
    options = (
        {"colors": image[:1]}
        if name == "classify"
        else {"mask": image[..., 0] > 60}
        if name == "mean"
        else {}
    )
    expected = engine.run(name, image, **options).array
    for call in range(1, 100):
        monkeypatch.setenv("LEVELBRUSH_FAULT", str(call))
        found = engine.run(name, image, device=device, **options)
        if found.device == device:
            break
        assert len(found.warnings) == 1
        np.testing.assert_array_equal(found.array, expected)
    assert 5 < call < 99


@pytest.mark.parametrize(
    ("name", "shape", "options", "message"),
    [
        ("mean", (4, 5), {"mask": np.ones((5, 4), bool)}, "mask has 4×5 pixels, but the image has 5×4"),
        ("mean", (4, 5), {"radius": 1001}, "from 0 to 1000"),
        ("classify", (4, 5, 3), {}, "needs sample colors"),
        ("classify", (4, 5), {"colors": np.zeros((1, 1, 3), np.uint8)}, "8-bit RGB image"),
    ],
)
def test_bad_input(name, shape, options, message):
    with pytest.raises(engine.EngineError, match=message):
        engine.run(name, np.zeros(shape, np.uint8), **options)
