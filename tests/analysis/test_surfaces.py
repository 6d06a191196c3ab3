import numpy as np
import pytest
from support.analysis import ball, export, random_labels

trimesh = pytest.importorskip("trimesh")
nibabel = pytest.importorskip("nibabel")


@pytest.fixture(params=[".stl", ".ply"])
def surface(request, tmp_path):
    def closed_mesh(labels, **options):
        mesh = trimesh.load(export(labels, tmp_path / f"out{request.param}", **options))
        assert mesh.is_watertight
        assert mesh.is_winding_consistent
        return mesh

    return closed_mesh


@pytest.mark.parametrize(("radius", "depth"), [(6, 1), (24, 1), (24, 4)])
def test_a_ball_has_its_volume_and_area(surface, radius, depth):
    labels = ball((56 // depth, 56, 56), (27.3, 28, 28), radius, (depth, 1, 1))
    mesh = surface(labels, spacing=(0.5, 0.5, 0.5 * depth))
    assert mesh.euler_number == 2
    assert mesh.volume == pytest.approx(labels.sum() * depth / 8, rel=0.002)
    assert mesh.volume == pytest.approx(4 / 3 * np.pi * (radius / 2) ** 3, rel=0.02)
    assert mesh.area == pytest.approx(np.pi * radius**2, rel=0.02 * depth)
    assert mesh.center_mass == pytest.approx([14, 14, 13.65], abs=0.1)


@pytest.mark.parametrize("sigma", [0, 0.6, 2])
def test_any_labels_give_closed_surfaces(surface, sigma):
    labels = random_labels(3, (14, 17, 70), sigma)
    assert surface(labels).volume == pytest.approx((labels > 0).sum(), rel=0.02)


def test_every_case_of_a_cube_is_closed(surface):
    corners = (np.arange(256)[:, None] >> np.arange(8) & 1).reshape(256, 2, 2, 2)
    assert (
        surface(np.pad(corners, [(0, 0), (0, 1), (0, 0), (0, 0)]).reshape(-1, 2, 2).astype(bool)).volume > 0
    )


def test_thin_parts_and_the_border_are_kept(surface):
    labels = np.zeros((20, 20, 60), np.uint8)
    labels[:, :, :20] = labels[10, :, 20:] = 1
    mesh = surface(labels)
    assert mesh.bounds == pytest.approx(np.array([[0, 0, 0], [60, 20, 20]]), abs=0.4)
    assert np.ptp(mesh.vertices[mesh.vertices[:, 0] > 30, 2]) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("mirror", [1, -1])
def test_surfaces_lie_on_their_source(surface, tmp_path, mirror):
    labels = ball((20, 24, 28), (9, 11, 15), 7)
    affine = np.array([[0, -2 * mirror, 0, 40], [1.5, 0, 0, -7], [0, 0, 3, 12], [0, 0, 0, 1]])
    nibabel.save(nibabel.Nifti1Image(labels.T.astype(np.uint8), affine), tmp_path / "source.nii")
    mesh = surface(labels, image=tmp_path / "source.nii")
    centre_in_ras = nibabel.affines.apply_affine(affine, np.argwhere(labels.T).mean(0))
    assert mesh.center_mass * [-1, -1, 1] == pytest.approx(centre_in_ras, abs=0.05)
    assert mesh.volume == pytest.approx(labels.sum() * 9, rel=0.002)


def test_ply_has_colours_and_outward_normals(tmp_path):
    labels = ball((12, 48, 48), (24, 24, 24), 20, (4, 1, 1))
    with export(labels, tmp_path / "a.ply", spacing=(1, 1, 4), names={1: "A"}).open("rb") as file:
        parts = trimesh.exchange.ply.load_ply(file)
    radial = trimesh.unitize(parts["vertices"] - 24)
    assert (parts["vertex_colors"] == [0x12, 0x34, 0x56]).all()
    assert np.linalg.norm(parts["vertex_normals"], axis=1) == pytest.approx(1, abs=1e-5)
    cosines = (radial * parts["vertex_normals"]).sum(1)
    assert cosines.min() > 0.7
    assert cosines.mean() > 0.95
