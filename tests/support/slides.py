"""Slides of any size, made in a moment: the tissue repeats, so their tiles share a few stored ones."""

import functools
import json
import struct
import zipfile
import zlib

import numpy as np

PERIOD = 2048
TILE = 256
GLASS = (244, 243, 245)
MICRONS = 0.25
NUCLEUS_RADIUS = 10
# Its centre and its two radii, in each period.
GLAND = (512, 512, 330, 250)


@functools.cache
def nuclei():
    """The centres (x, y) in one period. A row and a column of them lie on multiples of 1024."""
    grid = np.stack(np.meshgrid(*[np.arange(0, PERIOD, 128)] * 2), -1).reshape(-1, 2)
    return (grid + np.random.default_rng(1).integers(-25, 26, grid.shape) * (grid % 1024 > 0)) % PERIOD


def gland_mask():
    y, x = np.ogrid[:PERIOD, :PERIOD]
    return np.hypot((x + 0.5 - GLAND[0]) / GLAND[2], (y + 0.5 - GLAND[1]) / GLAND[3]) < 1


@functools.cache
def pattern(scale=1):
    """One period: pink stroma, a purple gland, and dark nuclei in both."""
    if scale > 1:
        side = max(PERIOD // scale, 1)
        return pattern().reshape(side, -1, side, PERIOD // side, 3).mean((1, 3)).round().astype(np.uint8)
    pixels = np.where(gland_mask()[..., None], np.uint8((176, 120, 196)), np.uint8((232, 176, 206)))
    dy, dx = np.nonzero(np.hypot(*np.ogrid[-11.5:12, -11.5:12]) < NUCLEUS_RADIUS)
    for x, y in nuclei():
        pixels[(y + dy - 12) % PERIOD, (x + dx - 12) % PERIOD] = (70, 40, 120)
    return pixels + np.tile(np.random.default_rng(2).integers(0, 5, (64, 64, 1), np.uint8), (32, 32, 1))


class Slide:
    """`tissue` is (x, y, width, height); all else is glass. An "svs" has its levels as pages."""

    def __init__(self, path, width, height, tissue=None, kind="ome"):
        self.path, self.width, self.height = path, width, height
        self.tissue = tissue or (0, 0, width, height)
        self.scales = [1]
        while max(width, height) // self.scales[-1] > 1024:
            self.scales.append(self.scales[-1] * (2 if kind == "ome" else 4))
        with open(path, "wb") as file:
            self._write(file, kind)

    def pixels(self, x, y, width, height, scale=1):
        """All but `scale` count pixels of that scale."""
        one = pattern(scale)
        rows, columns = np.arange(y, y + height), np.arange(x, x + width)
        left, top, wide, high = (side // scale for side in self.tissue)
        inside = np.outer((rows >= top) & (rows < top + high), (columns >= left) & (columns < left + wide))
        tissue = one[np.ix_(rows % len(one), columns % len(one))]
        return np.where(inside[..., None], tissue, np.uint8(GLASS))

    def nuclei(self, margin=0):
        """The centres of those that lie at least so far inside the tissue."""
        x, y, width, height = self.tissue
        columns, rows = (
            range(at // PERIOD, (at + size) // PERIOD + 1) for at, size in [(x, width), (y, height)]
        )
        all_ = np.concatenate([nuclei() + (i * PERIOD, j * PERIOD) for j in rows for i in columns])
        low, high = (x + margin, y + margin), (x + width - margin, y + height - margin)
        return all_[((all_ >= low) & (all_ < high)).all(1)]

    def _kinds(self, count, start, length, scale):
        """For each tile along an axis, the first that looks the same."""
        first, period = {}, max(PERIOD // scale, 1)

        def look(at):
            low, high = (
                np.clip(end // scale - at, 0, TILE) for end in (start, start // scale * scale + length)
            )
            return (at % period, low, high) if low < high else None

        return np.array([first.setdefault(look(i * TILE), i) for i in range(count)])

    def _store_tiles(self, file, scale):
        x, y, width, height = self.tissue
        columns = self._kinds(-(-(self.width // scale) // TILE), x, width, scale)
        rows = self._kinds(-(-(self.height // scale) // TILE), y, height, scale)
        places = np.zeros((len(rows), len(columns), 2), "<u8")
        for row in np.unique(rows):
            for column in np.unique(columns):
                packed = zlib.compress(self.pixels(column * TILE, row * TILE, TILE, TILE, scale).tobytes(), 1)
                places[row, column] = file.tell(), file.write(packed)
        return places[np.ix_(rows, columns)].reshape(-1, 2)

    def _describe(self, kind):
        if kind == "svs":
            return f"Aperio Image Library\n{self.width}x{self.height}|MPP = {MICRONS}"
        return (
            '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image ID="Image:0">'
            f'<Pixels ID="Pixels:0" DimensionOrder="XYCZT" Type="uint8" SizeX="{self.width}" '
            f'SizeY="{self.height}" SizeC="3" SizeZ="1" SizeT="1" Interleaved="true" '
            f'PhysicalSizeX="{MICRONS}" PhysicalSizeY="{MICRONS}"><Channel ID="Channel:0:0" '
            'SamplesPerPixel="3"/><TiffData IFD="0" PlaneCount="1"/></Pixels></Image></OME>'
        )

    def _write(self, file, kind):
        file.write(b"II+\0\x08\0\0\0" + bytes(8))
        directories = []
        for scale in reversed(self.scales):
            places = self._store_tiles(file, scale)
            short = {258: [8, 8, 8], 259: [8], 262: [2], 277: [3], 322: [TILE], 323: [TILE]}
            long = {
                254: [scale > 1 and kind == "ome"],
                256: [self.width // scale],
                257: [self.height // scale],
            }
            tags = {code: (3, np.array(values, "<u2")) for code, values in short.items()}
            tags |= {code: (4, np.array(values, "<u4")) for code, values in long.items()}
            tags |= {324: (16, places[:, 0]), 325: (16, places[:, 1])}
            if scale == 1 or kind == "svs":
                tags[270] = (2, np.frombuffer(self._describe(kind).encode() + b"\0", np.uint8))
            if scale == 1 and kind == "ome" and directories:
                tags[330] = (18, np.array(directories, "<u8"))
            following = directories[0] if kind == "svs" and directories else 0
            directories.insert(0, _write_directory(file, tags, following))
        file.seek(8)
        file.write(struct.pack("<Q", directories[0]))


def _write_directory(file, tags, following):
    entries = b""
    for code, (kind, values) in sorted(tags.items()):
        data = values.tobytes()
        if len(data) > 8:
            file.write(bytes(file.tell() % 2))
            data, _ = struct.pack("<Q", file.tell()), file.write(data)
        entries += struct.pack("<HHQ8s", code, kind, len(values), data)
    file.write(bytes(file.tell() % 2))
    offset = file.tell()
    file.write(struct.pack("<Q", len(tags)) + entries + struct.pack("<Q", following))
    return offset


def write_outlines(path, ellipses, corners=24):
    """GeoJSON as QuPath writes it, from rows of a centre and two radii."""
    angles = np.linspace(0, 2 * np.pi, corners + 1)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    rings = ((np.array([x, y]) + circle * (a, b)).round(2).tolist() for x, y, a, b in ellipses)
    features = [{"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring]}} for ring in rings]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def read_index(project):
    with zipfile.ZipFile(project) as archive:
        return json.loads(archive.read("project.json"))
