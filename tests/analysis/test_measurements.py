from itertools import product

import numpy as np
import pytest
from support import files
from support.analysis import ball, export, random_labels, read_table
from support.engine import EngineError

measure = pytest.importorskip("skimage.measure")
distance = pytest.importorskip("scipy.spatial.distance")


@pytest.fixture
def table(tmp_path):
    def measured(labels, image=None, **options):
        if image is not None:
            files.write(tmp_path / "image.tif", image, volume=labels.ndim == 3)
            options["image"] = tmp_path / "image.tif"
        rows = read_table(export(labels, tmp_path / "table.csv", **options))
        return [
            {k: v if k in ("name", "unit", "class", "time_unit") else float(v or "nan") for k, v in r.items()}
            for r in rows
        ]

    return measured


def widest_span(mask, spacing):
    sides = np.concatenate([np.eye(mask.ndim), -np.eye(mask.ndim)]) / 2
    points = (np.argwhere(mask)[:, None] + sides).reshape(-1, mask.ndim)
    return distance.pdist(points * spacing).max()


def test_columns_start_and_end_as_promised(table):
    (row,) = table(np.ones((2, 2), np.uint8))
    assert ",".join(row).startswith("label,name,area,perimeter,centroid_x,centroid_y,circularity,")
    assert list(row)[-3:] == ["unit", "class", "equivalent_diameter"] and row["unit"] == "px"


@pytest.mark.parametrize("seed", range(4))
def test_flat_objects_agree_with_scikit_image(table, seed):
    labels = random_labels(seed, (90, 141), 1 + 2 * seed)
    image = np.random.default_rng(seed).integers(0, 65535, (*labels.shape, 2), np.uint16)
    for row, region in zip(table(labels, image), measure.regionprops(labels, image), strict=True):
        top, left, bottom, right = region.bbox
        values = image[labels == region.label].astype(float)
        expected = {
            "label": region.label,
            "area": region.area,
            "pixels": region.area,
            "perimeter": region.perimeter_crofton,
            "circularity": min(4 * np.pi * region.area / region.perimeter_crofton**2, 1),
            "equivalent_diameter": region.equivalent_diameter_area,
            "centroid_x": region.centroid[1] + 0.5,
            "centroid_y": region.centroid[0] + 0.5,
            "bbox_x": left,
            "bbox_y": top,
            "bbox_width": right - left,
            "bbox_height": bottom - top,
            "major_axis": region.axis_major_length,
            "minor_axis": region.axis_minor_length,
        }
        for name in ("sum", "mean", "std", "min", "max"):
            expected |= {f"{name}_{c + 1}": getattr(values[:, c], name)() for c in range(2)}
        assert {key: row[key] for key in expected} == pytest.approx(expected, rel=1e-9)
        assert row["feret"] == pytest.approx(region.feret_diameter_max, rel=0.005)


@pytest.mark.parametrize("shape", [(30, 25), (9, 12, 11)])
def test_spacing_stretches_every_length(table, shape):
    labels = random_labels(5, shape, 1.5)
    spacing = (2.5, 0.75, 0.5)[-len(shape) :]
    rows = table(labels, spacing=(0.5, 0.75, 2.5))
    assert len(rows) == 3
    for row in rows:
        mask = labels == row["label"]
        centres = (np.argwhere(mask) + 0.5) * spacing
        axes = np.sqrt((16 if mask.ndim == 2 else 20) * np.linalg.eigvalsh(np.cov(centres.T, bias=True)))
        assert row["unit"] == "mm"
        assert row["area" if mask.ndim == 2 else "volume"] == pytest.approx(mask.sum() * np.prod(spacing))
        assert [row["centroid_y"], row["centroid_x"]] == pytest.approx(centres.mean(0)[-2:])
        assert [row["minor_axis"], row["major_axis"]] == pytest.approx(axes[[0, -1]])
        assert row["feret"] == pytest.approx(widest_span(mask, spacing))


@pytest.mark.parametrize(
    ("radius", "centre", "spacing"),
    list(product([20, 23.7, 31, 50], [(55, 55), (55.5, 55.5), (55.2, 54.9)], [(1, 1), (0.5, 1)])),
)
def test_perimeter_of_a_disc(table, radius, centre, spacing):
    (row,) = table(ball((220, 110), centre, radius, spacing), spacing=(*spacing[::-1], 1))
    assert row["perimeter"] == pytest.approx(2 * np.pi * radius, rel=0.01)


def test_perimeters_of_discs_on_and_off_the_grid(table):
    radii = np.repeat(np.arange(20, 46), 6)
    shifts = np.tile([[0, 0], [0.5, 0.5], [0.5, 0], [0, 0], [0.3, 0.1], [0.2, 0.7]], (26, 1))
    y, x = np.mgrid[:100, :100] - 50
    # Every other disc leaves out the pixels that lie exactly on its rim.
    discs = [
        (np.hypot(x - dx, y - dy) <= radius - 1e-9 * (i % 2)) * (i + 1)
        for i, (radius, (dx, dy)) in enumerate(zip(radii, shifts, strict=True))
    ]
    rows = table(np.vstack(discs).astype(np.uint8))
    assert [row["perimeter"] for row in rows] == pytest.approx(2 * np.pi * radii, rel=0.01)


@pytest.mark.parametrize("depth", [1, 4])
def test_volume_and_surface_of_a_ball(table, depth):
    (row,) = table(ball((64 // depth, 64, 64), (31.3, 32, 32), 26, (depth, 1, 1)), spacing=(1, 1, depth))
    assert row["volume"] == pytest.approx(4 / 3 * np.pi * 26**3, rel=0.01)
    assert row["surface_area"] == pytest.approx(4 * np.pi * 26**2, rel=0.01)
    assert row["sphericity"] == pytest.approx(1, abs=0.01)
    assert row["equivalent_diameter"] == pytest.approx(52, rel=0.005)


@pytest.mark.parametrize(("rank", "column"), [(2, "circularity"), (3, "sphericity")])
def test_nothing_is_rounder_than_round(table, rank, column):
    radii = np.arange(0.5, 11, 0.5)
    shapes = [ball([23] * rank, [11.5] * rank, radius) * (i + 1) for i, radius in enumerate(radii)]
    values = [row[column] for row in table(np.vstack(shapes).astype(np.uint8))]
    assert max(values) == 1
    assert min(values[10:]) > 0.9


def test_touching_the_frame(table):
    labels = np.zeros((5, 5, 5), np.uint8)
    for label, place in enumerate(
        [(2, 2, 2), *(np.eye(3, dtype=int) * 2 + 2), *(2 - np.eye(3, dtype=int) * 2)]
    ):
        labels[tuple(place)] = label + 1
    assert [row["touches_frame"] for row in table(labels)] == [0, 1, 1, 1, 1, 1, 1]
    assert [row["touches_frame"] for row in table(labels[2])] == [0, 1, 1, 1, 1]


def test_non_finite_values_are_left_out(table):
    image = np.array([[1e9 + 1, np.nan, 1e9 + 3, np.inf, np.nan]])
    first, second = table(np.array([[1, 1, 1, 1, 2]], np.uint8), image)
    assert [first[key] for key in ("area", "mean", "std", "max")] == [4, 1e9 + 2, 1, 1e9 + 3]
    assert second["area"] == 1
    assert np.isnan(second["mean"])


def test_a_series_has_a_row_per_object_and_frame(table):
    labels = np.zeros((3, 4, 4), np.uint8)
    labels[0, 0, :2], labels[2, 1, :3], labels[2, 3, 3] = 7, 7, 2
    rows = table(labels, series=True)
    assert [(row["frame"], row["label"], row["area"]) for row in rows] == [(1, 7, 2), (3, 2, 1), (3, 7, 3)]


def test_a_ramp_of_twelve_bits_is_measured_unchanged(table):
    (row,) = table(np.ones((1, 4096), np.uint8), np.arange(4096, dtype=np.uint16)[None])
    assert (row["min"], row["max"], row["mean"]) == (0, 4095, 2047.5)


def test_an_image_of_another_size_is_refused(table):
    with pytest.raises(EngineError, match="4×3.*5×3"):
        table(np.ones((3, 4), np.uint8), np.ones((3, 5), np.uint8))


@pytest.mark.parametrize("degrees", [0, 25, 90, 140])
@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 1, 0)])
def test_axial_diameters_however_the_file_is_turned(tmp_path, order, degrees):
    """An ellipsoid of 60 by 36 mm in the axial plane and 80 mm tall, with a crumb far off."""
    sitk = pytest.importorskip("SimpleITK")
    spacing = np.array([4, 0.6, 0.8])
    z, y, x = (np.indices((23, 130, 130)).T * spacing - (44, 39, 40)).T
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    mask = ((x * cosine + y * sine) / 30) ** 2 + ((y * cosine - x * sine) / 18) ** 2 + (z / 40) ** 2 < 1
    mask[11, 0, -1] = True
    mask = mask.transpose(order).astype(np.uint8)

    image = sitk.GetImageFromArray(mask)
    image.SetSpacing(spacing[list(order)][::-1].tolist())
    image.SetDirection(np.eye(3)[:, [2 - axis for axis in order[::-1]]].ravel().tolist())
    sitk.WriteImage(image, tmp_path / "image.nii")
    (row,) = read_table(export(mask, tmp_path / "table.csv", image=tmp_path / "image.nii"))
    assert list(row)[-3:] == ["equivalent_diameter", "axial_diameter", "axial_perpendicular"]
    assert float(row["axial_diameter"]) == pytest.approx(60, abs=0.9)
    assert float(row["axial_perpendicular"]) == pytest.approx(36, abs=0.9)


def test_the_longest_axial_diameter_is_that_of_one_piece_in_one_slice(table):
    labels = random_labels(5, (6, 30, 70), 1.5)
    for row in table(labels, spacing=(0.5, 0.75, 2)):
        planes = [measure.label(plane == row["label"], connectivity=2) for plane in labels]
        spans = [widest_span(plane == n + 1, (0.75, 0.5)) for plane in planes for n in range(plane.max())]
        assert row["axial_diameter"] == pytest.approx(max(spans))
        assert 0 < row["axial_perpendicular"] <= row["axial_diameter"]
