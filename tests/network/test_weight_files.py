"""Folders of weights as people have them, and damaged or foreign ones."""

import json
import random
import shutil
import struct

import numpy as np
import pytest
from support import network
from support import network_cases as cases
from support.engine import EngineError

pytestmark = pytest.mark.xdist_group("network")
NAME = "vision_encoder.backbone.blocks.1.attn.qkv.weight"


@pytest.fixture
def folder(small, tmp_path):
    return shutil.copytree(small, tmp_path / "näher trainiert")


def split(folder):
    raw = (folder / "model.safetensors").read_bytes()
    end = 8 + struct.unpack_from("<Q", raw)[0]
    return json.loads(raw[8:end]), bytearray(raw[end:])


def join(folder, header, data):
    text = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)


def store(folder, header, data, kind, convert):
    entries, stored = {}, b""
    for name, entry in header.items():
        if name != "__metadata__":
            values = convert(np.frombuffer(data[slice(*entry["data_offsets"])], "<f4")).tobytes()
            entries[name] = entry | {"dtype": kind, "data_offsets": [len(stored), len(stored) + len(values)]}
            stored += values
    join(folder, entries, stored)


def change_config(folder, path, value):
    config = part = json.loads((folder / "config.json").read_text())
    *parents, key = path.split(".")
    for parent in parents:
        part = part[parent]
    part[key] = value
    (folder / "config.json").write_text(json.dumps(config))


def answer(folder):
    encoding = network.Network(folder).encode(cases.picture(40, 30), 128)
    return encoding.prompt([{"points": [(12, 10)]}])[0].masks


def refusal(folder, file):
    with pytest.raises(EngineError) as raised:
        network.Network(folder)
    assert str(folder / file) in str(raised.value)
    return str(raised.value)


def test_a_chosen_folder_gives_its_name(folder, monkeypatch):
    assert network.Network(f"{folder}/").name == "näher trainiert"
    assert network.locate().name == b"facebook/sam2.1-hiera-tiny"
    monkeypatch.setenv("LEVELBRUSH_NETWORK", str(folder))
    assert network.Network().name == "näher trainiert"
    assert network.locate().chosen


def test_missing_files(folder, tmp_path, monkeypatch):
    (folder / "model.safetensors").unlink()
    assert not network.locate(folder).present
    with pytest.raises(EngineError, match="näher trainiert.*lacks model.safetensors"):
        network.Network(folder)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(EngineError, match="network --fetch"):
        network.Network()


@pytest.mark.parametrize(
    "kind, narrow, widen",
    [
        ("F16", lambda a: a.astype("<f2"), lambda a: a.astype("<f4")),
        ("BF16", lambda a: (a.view("<u4") >> 16).astype("<u2"), lambda a: a.astype("<u4") << 16),
    ],
)
def test_sixteen_bit_weights_are_read_exactly_and_replaced_files_afresh(folder, kind, narrow, widen):
    header, data = split(folder)
    original = answer(folder)
    store(folder, header, data, kind, narrow)
    narrowed = answer(folder)
    store(folder, header, data, "F32", lambda values: widen(narrow(values)))
    assert np.array_equal(narrowed, answer(folder))
    assert not np.array_equal(narrowed, original)


def test_a_model_for_images_has_no_memory(folder):
    expected = answer(folder)
    header, data = split(folder)
    join(folder, {name: entry for name, entry in header.items() if not name.startswith("memory")}, data)
    change_config(folder, "model_type", "sam2")
    assert np.array_equal(answer(folder), expected)
    with pytest.raises(EngineError, match="no memory layers"):
        network.MemoryBank(network.Network(folder))


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda raw: b"", "not a safetensors file"),
        (lambda raw: b"version https://git-lfs.github.com/spec/v1\n", "not a safetensors file"),
        (lambda raw: b"PK\3\4" + raw[4:8] + b"\0" * 100, "not a safetensors file"),
        (lambda raw: raw[:1000], "truncated"),
        (lambda raw: raw[:-1], "truncated"),
        (lambda raw: raw[:9] + b"]" + raw[10:], "damaged"),
        (lambda raw: struct.pack("<Q", 1 << 30) + raw[8:], "far more tensors"),
        (lambda raw: struct.pack("<Q", 100001) + b"{" + b"[" * 100000, "damaged"),
        (lambda raw: raw[:-4] + struct.pack("<f", np.nan), "not finite"),
    ],
)
def test_damaged_weights(folder, damage, cause):
    path = folder / "model.safetensors"
    path.write_bytes(damage(path.read_bytes()))
    assert cause in refusal(folder, path.name)


@pytest.mark.parametrize(
    "change, cause",
    [
        (None, "lacks the tensor"),
        ({"dtype": "I8"}, "floats"),
        ({"shape": [10, 30]}, "shape"),
        ({"shape": [30, 10, 2]}, "shape"),
        ({"data_offsets": [-1200, 0]}, "damaged"),
        ({"data_offsets": [0, 4]}, "damaged"),
    ],
)
def test_a_wrong_tensor_is_named(folder, change, cause):
    header, data = split(folder)
    join(folder, header | {NAME: change and header[NAME] | change}, data)
    message = refusal(folder, "model.safetensors")
    assert NAME in message and cause in message


def test_weights_that_overflow_give_an_error_and_no_mask(folder):
    store(folder, *split(folder), "F32", lambda values: values * np.float32(1e20))
    with pytest.raises(EngineError, match="not finite"):
        answer(folder)


@pytest.mark.parametrize(
    "path, value, cause",
    [
        ("model_type", "bert", "not describe a SAM 2.1"),
        ("vision_config", 3, "vision_config"),
        ("vision_config.fpn_top_down_levels", [0, 1], "fpn_top_down_levels"),
        ("vision_config.backbone_config.hidden_act", "silu", "hidden_act"),
        ("vision_config.backbone_config.blocks_per_stage", [100] * 4, "blocks_per_stage"),
        ("vision_config.backbone_config.window_size_per_stage", [4, 0, 8, 3], "window_size_per_stage"),
        ("vision_config.backbone_config.window_size_per_stage", [4, 5, 8, 3], "window_size_per_stage"),
        ("vision_config.backbone_config.global_attention_blocks", [2], "global_attention_blocks"),
        ("mask_decoder_config.num_attention_heads", 3, "num_attention_heads"),
        ("memory_attention_num_attention_heads", 2, "memory_attention_num_attention_heads"),
    ],
)
def test_unsupported_configurations(folder, path, value, cause):
    change_config(folder, path, value)
    assert cause in refusal(folder, "config.json")


def leaves(part, path=""):
    for key, value in part.items():
        yield from leaves(value, f"{path}{key}.") if isinstance(value, dict) else [(path + key, value)]


def test_any_changed_size_is_refused_or_runs(folder):
    """Unlike the fuzzer, which has only the parsers, this also runs the layers on what gets through."""
    original = (folder / "config.json").read_text()
    numbers = [leaf for leaf in leaves(json.loads(original)) if isinstance(leaf[1], (int, float, list))]
    chance, outcomes = random.Random(1), set()
    for path, value in numbers:
        odd = chance.choice([-1, 0, 1, 2, 4, 5, 8, 64, 16384, 2**31, 0.5, None, "2", []])
        if isinstance(value, list) and value:
            value, odd = odd, list(value)
            odd[chance.randrange(len(odd))] = value
        (folder / "config.json").write_text(original)
        change_config(folder, path, odd)
        try:
            assert np.isfinite(answer(folder)).all()
            outcomes.add("runs")
        except EngineError as error:
            assert str(folder) in str(error)
            outcomes.add("refused")
    assert outcomes == {"runs", "refused"}
