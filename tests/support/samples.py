"""Small files of each format, made by other libraries."""

import struct

import numpy as np
import pydicom


def noise(shape, dtype=np.uint8, seed=0):
    """Values over the whole range of an integer type."""
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return random.normal(0, 100, shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def dataset(**tags):
    result = pydicom.Dataset()
    for name, value in tags.items():
        setattr(result, name, value)
    return result


def write_dicom(path, array, syntax="1.2.840.10008.1.2.1", **tags):
    """`array` is [y, x], [frame, y, x] or, with SamplesPerPixel, has the samples last."""
    shape = array.shape[:-1] if "SamplesPerPixel" in tags else array.shape
    defaults = {
        "SOPClassUID": "1.2.840.10008.5.1.4.1.1.7",
        "SOPInstanceUID": "1.2.3.4",
        "SeriesInstanceUID": "1.2.3",
        "PatientName": "Secret^Name",
        "PatientID": "SECRET-42",
        "Rows": shape[-2],
        "Columns": shape[-1],
        "NumberOfFrames": shape[0] if len(shape) == 3 else 1,
        "SamplesPerPixel": 1,
        "PhotometricInterpretation": "MONOCHROME2",
        "BitsAllocated": 8 * array.itemsize,
        "BitsStored": 8 * array.itemsize,
        "HighBit": 8 * array.itemsize - 1,
        "PixelRepresentation": int(array.dtype.kind == "i"),
        "PixelData": array.tobytes(),
    }
    data = dataset(**defaults | tags)
    data.file_meta = pydicom.dataset.FileMetaDataset(dataset(TransferSyntaxUID=syntax))
    data.is_little_endian, data.is_implicit_VR = True, syntax == pydicom.uid.ImplicitVRLittleEndian
    if syntax == pydicom.uid.RLELossless:
        data.compress(syntax, array, encoding_plugin="pydicom")
    path.parent.mkdir(parents=True, exist_ok=True)
    data.save_as(path, write_like_original=False)
    return path


def raw_tiff(data, width, height, bits, **more):
    """One little-endian strip. Other tags are given as t259=5."""
    tags = {256: width, 257: height, 258: bits, 259: 1, 262: 1, 273: 8, 277: 1, 278: height, 279: len(data)}
    tags |= {int(name[1:]): value for name, value in more.items()}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in sorted(tags.items()))
    return (
        b"II*\0" + struct.pack("<I", 8 + len(data)) + data + struct.pack("<H", len(tags)) + entries + bytes(4)
    )
