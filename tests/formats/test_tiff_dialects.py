"""What the pages of a TIFF mean, as each program notes it."""

import itertools
import json
import struct

import numpy as np
import pytest
import tifffile
from support import files
from support.engine import EngineError
from support.samples import noise

FILM = noise((3, 4, 5, 6, 2), np.uint16)  # [t, z, y, x, c]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.tif"


def write_pages(path, pages, description=None, **options):
    with tifffile.TiffWriter(path) as writer:
        for i, page in enumerate(pages):
            writer.write(page, description=None if i else description, metadata=None, **options)


def arrange(film, axes):
    return film.transpose(["TZYXC".index(axis) for axis in axes])


def planes(film, axes="TZC"):
    return arrange(film, axes + "YX").reshape(-1, *film.shape[2:4])


class TestShaped:
    @pytest.mark.parametrize("axes", ["TZCYX", "CTZYX", "ZTCYX", "TZYXC"])
    @pytest.mark.parametrize("photometric", ["minisblack", "rgb"])
    def test_named_axes_even_if_stored_as_colour(self, path, axes, photometric):
        film = noise((3, 4, 5, 6, 4), np.uint16)
        tifffile.imwrite(
            path,
            arrange(film, axes),
            photometric=photometric,
            planarconfig="contig" if axes[-1] == "C" else "separate" if photometric == "rgb" else None,
            metadata={"axes": axes},
        )
        (picture,) = files.read_all(path)
        assert np.array_equal(picture.samples, film) and picture.warnings == []

    def test_unnamed_axes_are_a_guess_that_is_told(self, path):
        tifffile.imwrite(path, arrange(FILM, "TZCYX"), photometric="minisblack")
        picture = files.read(path)
        assert np.array_equal(picture.samples, FILM) and "does not name its axes" in picture.warnings[0]
        assert np.array_equal(files.read(path, series="pages").array, planes(FILM))

    @pytest.mark.parametrize("count", [3, 4])
    def test_three_or_four_planes_are_all_kept(self, path, count):
        stack = noise((count, 5, 6))
        tifffile.imwrite(path, stack, photometric="rgb", planarconfig="separate")
        assert np.array_equal(files.read(path).array, np.moveaxis(stack, 0, 2))
        assert np.array_equal(files.read(path, "labels").array, stack)

    def test_arrays_are_series_but_single_planes_a_stack(self, path):
        stack = noise((2, 5, 6, 7))
        for parts, expected in [(stack, stack), (stack[0], stack[:1])]:
            with tifffile.TiffWriter(path) as writer:
                for part in parts:
                    writer.write(part)
            assert np.array_equal([picture.array for picture in files.read_all(path)], expected)

    def test_a_stack_with_one_directory(self, path):
        tifffile.imwrite(path, noise((5, 6, 7), "f8"), truncate=True)
        assert np.array_equal(files.read(path).array, noise((5, 6, 7), "f8"))


def imagej(path, array, **settings):
    description = "ImageJ=1.54f\n" + "".join(f"{key}={value}\n" for key, value in settings.items())
    write_pages(path, array if array.ndim == 3 else [array], description)
    return files.read(path)


class TestImageJ:
    @pytest.mark.parametrize("dtype", ["u1", "u2"])
    def test_any_lookup_table_is_only_for_display(self, path, dtype):
        colors = noise((3, 256 if dtype == "u1" else 65536), "u2")
        write_pages(path, [noise((5, 6), dtype)], "ImageJ=1.54f\n", photometric="palette", colormap=colors)
        assert np.array_equal(files.read_all(path)[0].array, noise((5, 6), dtype))

    @pytest.mark.parametrize(
        ("kind", "coefficients", "function"),
        [
            (0, [-1024, 1], lambda x: x - 1024),
            (0, [0.5, 0.25], lambda x: 0.5 + x / 4),
            (1, [1, 2, 3], lambda x: 1 + 2 * x + 3 * x**2),
            (3, [1, 0, 0, 0, 1e-6], lambda x: 1 + 1e-6 * x**4),
            (4, [2, 0.01], lambda x: 2 * np.exp(x / 100)),
            (5, [2, 0.5], lambda x: 2 * np.sqrt(x)),
            (6, [2, 3], lambda x: 2 * np.log(3 * x)),
            (7, [1, 2, 50, 9], lambda x: 9 - 8 / (1 + (x / 50) ** 2)),
            (10, [0, 2, 5, 300], lambda x: 5 * np.sqrt(x / (300 - x))),
            (21, [], lambda x: np.log10(255 / x)),
        ],
    )
    def test_calibration_functions(self, path, kind, coefficients, function):
        stored = np.arange(1, 256, dtype="u1").reshape(15, 17)
        picture = imagej(path, stored, cf=kind, **{f"c{i}": value for i, value in enumerate(coefficients)})
        np.testing.assert_allclose(picture.array, function(stored.astype(float)), rtol=1e-6)
        assert np.array_equal(files.read(path, "labels").array, stored)

    def test_signed_labels_and_an_unknown_function(self, path):
        imagej(path, np.array([[32768, 32770]], "u2"), cf=0, c0=-32768, c1=1)
        assert files.read(path, "labels").array.tolist() == [0, 2]
        assert "function 22" in imagej(path, noise((2, 2)), cf=22).warnings[0]

    def test_another_order_and_unit_of_time(self, path):
        sizes = {"images": 24, "channels": 2, "slices": 4, "frames": 3}
        picture = imagej(path, planes(FILM, "TCZ"), **sizes, order="zct", finterval=2, tunit="min")
        assert np.array_equal(picture.samples, FILM) and picture.frame_interval == 120
        assert "taken as slices" in imagej(path, planes(FILM)[:-1], **sizes).warnings[0]


def ome(data, attributes="", root=""):
    sizes = f'DimensionOrder="XYCZT" SizeX="6" SizeY="5" SizeC="2" SizeZ="4" SizeT="3" {attributes}'
    return f"<OME {root}><Image><Pixels {sizes}>{data}</Pixels></Image></OME>"


class TestOme:
    @pytest.fixture(params=["uuid", "name", "companion", "master"])
    def file_set(self, request, tmp_path):
        """A file for each time point, which knows itself and the others in one of four ways."""
        data = "".join(
            f'<TiffData FirstT="{t}"><UUID FileName="t{t}.tif">urn:uuid:{t}</UUID></TiffData>'
            for t in range(3)
        )
        (tmp_path / "set.companion.ome").write_text(ome(data))
        for t in range(3):
            root = "" if request.param == "name" else f'UUID="urn:uuid:{t}"'
            source = {"companion": "set.companion.ome", "master": "t0.tif" if t else ""}.get(request.param)
            xml = (
                f'<OME {root}><BinaryOnly MetadataFile="{source}"/></OME>' if source else ome(data, root=root)
            )
            write_pages(tmp_path / f"t{t}.tif", planes(FILM[t : t + 1]), xml)
        return tmp_path

    @pytest.mark.parametrize("name", ["t0.tif", "t2.tif", "."])
    def test_a_set_opens_whole(self, file_set, name):
        (picture,) = files.read_all(file_set / name)
        assert np.array_equal(picture.samples, FILM) and picture.warnings == []

    def test_a_damaged_file_of_a_set_is_named_and_a_missing_one_told(self, file_set):
        (file_set / "t2.tif").write_bytes((file_set / "t2.tif").read_bytes()[:500])
        with pytest.raises(EngineError, match="t2.tif.*truncated"):
            files.read(file_set / "t1.tif")
        (file_set / "t2.tif").unlink()
        picture = files.read(file_set / "t1.tif")
        assert np.array_equal(picture.samples, FILM[:2]) and "8 of 24" in picture.warnings[0]

    def test_a_renamed_file_is_its_own(self, path):
        write_pages(
            path, planes(FILM), ome('<TiffData><UUID FileName="old.tif">urn:uuid:1</UUID></TiffData>')
        )
        write_pages(path.with_name("old.tif"), 0 * planes(FILM))
        assert np.array_equal(files.read(path).samples, FILM)

    def test_an_acquisition_that_broke_off(self, path):
        write_pages(path, planes(FILM)[:19], ome("<TiffData/>"))
        picture = files.read(path)
        assert np.array_equal(picture.samples, FILM[:2]) and "5 of 24" in picture.warnings[0]

    def test_pages_in_any_order_and_for_several_planes(self, path):
        pages = np.random.default_rng(0).integers(0, 7, (3, 4, 2))
        data = "".join(
            f'<TiffData FirstT="{t}" FirstZ="{z}" FirstC="{c}" IFD="{page}"/>'
            for (t, z, c), page in np.ndenumerate(pages)
        )
        write_pages(path, planes(FILM)[:7], ome(data))
        assert np.array_equal(files.read(path).samples, np.moveaxis(planes(FILM)[pages], 2, 4))

    @pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
    @pytest.mark.parametrize(
        ("increment", "data"),
        [
            ('TimeIncrement="250" TimeIncrementUnit="ms"', ""),
            ("", '<Plane TheT="0" DeltaT="1"/><Plane TheT="2" DeltaT="1.5"/>'),
        ],
    )
    def test_units(self, path, encoding, increment, data):
        sizes = 'Name="Größe" PhysicalSizeX="0.5" PhysicalSizeXUnit="µm" '
        sizes += 'PhysicalSizeZ="3e4" PhysicalSizeZUnit="Å" '
        write_pages(path, planes(FILM), ome(data, sizes + increment).encode(encoding))
        picture = files.read(path)
        assert (picture.spacing, picture.unit, picture.frame_interval) == (
            pytest.approx((0.5, 0.5, 3)),
            "um",
            0.25,
        )

    def test_images_are_series_without_levels_and_thumbnails(self, path):
        images = [noise((2, 32, 48)), noise((16, 20, 3)), noise((5, 6), "f4")]
        with tifffile.TiffWriter(path, ome=True) as writer:
            writer.write(images[0], subifds=1, tile=(16, 16), metadata={"axes": "ZYX", "Name": "first"})
            writer.write(images[0][:, ::2, ::2], subfiletype=1, tile=(16, 16))
            writer.write(images[1], photometric="rgb")
            writer.write(noise((8, 8)), metadata={"Name": "thumbnail"})
            writer.write(images[2])
        for picture, image in zip(files.read_all(path), images, strict=True):
            assert np.array_equal(picture.array, image)
        assert (
            files.list_series(path)[0][2] == "first" and "several series (3)" in files.read(path).warnings[0]
        )
        with pytest.raises(EngineError, match="chosen series"):
            files.read(path, series="4")


class TestPlain:
    def test_pages_of_other_sizes_are_other_series(self, path):
        write_pages(path, [noise((64, 64)), noise((32, 32)), noise((64, 64)), noise((10, 30))])
        assert [picture.array.shape for picture in files.read_all(path)] == [(2, 64, 64), (32, 32), (10, 30)]

    @pytest.mark.parametrize("order", [1, -1])
    def test_an_unmarked_thumbnail_is_passed_over(self, path, order):
        write_pages(path, [noise((150, 200), "u2"), noise((24, 32, 3))][::order])
        assert [picture.array.shape for picture in files.read_all(path)] == [(150, 200)]

    def test_a_slide_gives_its_base_level(self, path):
        base = noise((65, 97, 3))
        with tifffile.TiffWriter(path) as writer:
            writer.write(
                base,
                tile=(16, 16),
                description="Aperio Image\n97x65|AppMag = 20|MPP = 0.25|A = 1",
                metadata=None,
            )
            writer.write(base // 2, metadata=None)
            writer.write(base[::2, ::2], tile=(16, 16), metadata=None)
            writer.write(noise((40, 20, 3)), metadata=None)
        (picture,) = files.read_all(path)
        assert np.array_equal(picture.array, base) and (picture.spacing, picture.unit) == (
            (0.25, 0.25, 1),
            "um",
        )


def test_micro_manager_pages_say_where_they_belong(path):
    with tifffile.TiffWriter(path) as writer:
        for t, c, z in list(itertools.product(range(3), range(2), range(4)))[:-3]:
            notes = json.dumps(
                {"FrameIndex": t, "SliceIndex": str(z), "ChannelIndex": c, "PixelSizeUm": 0.65}
            )
            writer.write(FILM[t, z, ..., c], metadata=None, extratags=[(51123, "s", 0, notes, False)])
    picture = files.read(path)
    assert np.array_equal(picture.samples, FILM[:2]) and "incomplete" in picture.warnings[0]
    assert (picture.spacing[0], picture.unit) == (0.65, "um")


def test_lsm_positions_are_series(path):
    notes = struct.pack("<10i3d48xd", 0x400494C, 120, 6, 5, 2, 2, 3, 2, 0, 0, 2e-7, 2e-7, 1e-6, 1.5)
    positions = np.stack([FILM[:, :2], FILM[:, 2:]])
    pages = np.moveaxis(positions.reshape(-1, 5, 6, 2), 3, 1)
    write_pages(
        path,
        pages,
        photometric="minisblack",
        planarconfig="separate",
        extratags=[(34412, "B", 120, notes, True)],
    )
    found = files.read_all(path)
    assert np.array_equal([picture.samples for picture in found], positions)
    assert (found[1].spacing, found[1].frame_interval) == (pytest.approx((0.2, 0.2, 1)), 1.5)


@pytest.mark.parametrize(("step", "shape"), [(3, (1, 4)), (0, (4, 1))])
def test_metamorph_stacks(path, step, shape):
    stack = noise((4, 5, 6), "<u2")
    at = 8 + stack.nbytes
    notes = struct.pack("<8I2II2s", 3, 1, 4, at + 32, 5, at + 32, 6, at + 40, 13, 20, 2, b"um")
    notes += b"".join(struct.pack("<6I", step, 2, 9, 500 * z, 0, 0) for z in range(4))
    tags = [(code, 4, 1, value) for code, value in {256: 6, 257: 5, 258: 16, 262: 1, 273: 8, 279: 60}.items()]
    tags += [(33628, 4, 4, at), (33629, 5, 4, at + 46)]
    directory = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", *tag) for tag in tags) + bytes(4)
    path.write_bytes(b"II*\0" + struct.pack("<I", at + len(notes)) + stack.tobytes() + notes + directory)
    picture = files.read(path)
    assert picture.samples.shape[:2] == shape and np.array_equal(picture.array, stack)
    assert (picture.spacing, picture.frame_interval) == (
        ((0.65, 0.65, 1.5), 0) if step else ((0.65, 0.65, 1), 0.5)
    )
