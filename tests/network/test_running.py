"""The cache, cancelling, threads, forks, and shortages."""

import contextlib
import os
import shutil
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import engine, network
from support import network_cases as cases
from support.engine import EngineError
from support.paths import CLI

pytestmark = pytest.mark.xdist_group("network")
limits_memory = pytest.mark.skipif(
    "LEVELBRUSH_PRELOAD" in os.environ, reason="optional: the sanitizers cannot run under a memory limit"
)
POINT = [{"points": [(20, 20)]}]
SIZE = 128
ENCODING_BYTES = 4 * (32 * 32 * 16 + 16 * 16 * 32 + 8 * 8 * 128)


@pytest.fixture
def fresh(small, tmp_path):
    """The small model under a path of its own, so that it is opened anew."""
    return shutil.copytree(small, tmp_path / "fresh")


def view(number):
    return cases.picture(64, 48, 0.02 * number)


def masks(opened, number=0, size=SIZE):
    return opened.encode(view(number), size).prompt(POINT)[0].masks


def run_python(folder, code, **variables):
    start = f"""
        import os, sys, numpy as np
        from support import engine, network, network_cases as cases
        folder, rgb, point = sys.argv[1], cases.picture(64, 48), {POINT}
    """
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(start) + textwrap.dedent(code), folder],
        env=engine.child_environment() | {"OPENBLAS_NUM_THREADS": "1"} | variables,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_cache_keeps_the_views_used_last(fresh):
    opened = network.Network(fresh)
    opened.set_cache_budget(2 * ENCODING_BYTES)
    held = opened.encode(view(1), SIZE)
    expected = held.prompt(POINT)[0].masks
    for number in 0, 1, 0, 2:
        opened.encode(view(number), SIZE)
    assert [network.Network(fresh).find(view(n), SIZE) is not None for n in range(3)] == [True, False, True]
    assert np.array_equal(held.prompt(POINT)[0].masks, expected)


def test_the_cache_tells_views_apart(fresh):
    opened, rgb = network.Network(fresh), view(0)
    opened.encode(rgb, SIZE)
    assert opened.find(rgb.copy(), SIZE)
    assert not opened.find(rgb, SIZE + 32) and not opened.find(rgb.reshape(64, 48, 3), SIZE)
    for index in 0, rgb.size // 2, rgb.size - 1:
        changed = rgb.copy()
        changed.flat[index] += 1e-3
        assert not opened.find(changed, SIZE)


def test_values_out_of_range_are_clamped(small, device):
    opened, wild, tame = network.Network(small, device), view(0), view(0)
    wild[5, 5:9, 0], tame[5, 5:9, 0] = [np.nan, np.inf, -np.inf, 7], [0, 1, 0, 1]
    assert np.array_equal(opened.encode(wild, SIZE).features(2), opened.encode(tame, SIZE).features(2))


def test_wrong_arguments(small):
    opened = network.Network(small)
    for size in 0, 96, 500, 4096:
        with pytest.raises(EngineError, match="multiple of 32"):
            opened.encode(view(0), size)
    encoding = opened.encode(view(0)[:1, :1], SIZE)
    with pytest.raises(EngineError, match="at most 64"):
        encoding.prompt([{"points": [(0, 0)] * 65}])
    for prompt in {"points": [(np.nan, 0)]}, {"box": (0, 0, np.inf, 1)}, {"mask": np.full((32, 32), np.nan)}:
        with pytest.raises(EngineError, match="must be finite"):
            encoding.prompt([prompt])
    bank = network.MemoryBank(opened)
    bank.add_mask(encoding, np.ones((1, 1)))
    with pytest.raises(EngineError, match="at one size"):
        bank.follow(opened.encode(view(0), 2 * SIZE))


def test_many_prompts_give_what_each_would_alone(small, device):
    encoding = network.Network(small, device).encode(view(0), SIZE)
    prompts = [{"points": [(i, 40 - i)]} for i in range(40)]
    together = encoding.prompt(prompts)
    for i in 0, 31, 32, 39:
        alone = encoding.prompt([prompts[i]])[0].masks
        assert np.linalg.norm(together[i].masks - alone) < 0.2 * np.linalg.norm(together[i - 1].masks - alone)


def test_cancelling_leaves_nothing_behind(fresh, small, device):
    expected = masks(network.Network(small, device))
    opened, cancellable = network.Network(fresh, device), network.Cancellable()
    encoding = opened.encode(view(0), SIZE)
    threading.Timer(0.05, cancellable.cancel).start()
    with pytest.raises(EngineError, match="cancel"):
        for number in range(1, 10_000):
            opened.encode(view(number) + np.float32(1e-4 * number), 512, cancellable)
    assert not opened.find(view(number) + np.float32(1e-4 * number), 512)
    with pytest.raises(EngineError, match="cancel"):
        encoding.prompt(POINT, cancellable)
    assert np.array_equal(encoding.prompt(POINT)[0].masks, expected)


def test_a_cancelled_encoding_goes_on_where_it_stopped(fresh, small, device):
    expected = masks(network.Network(small, device), size=512)
    opened, reached, delay = network.Network(fresh, device), [0], 0.0005
    while not opened.find(view(0), 512):
        cancellable = network.Cancellable()
        timer = threading.Timer(delay, cancellable.cancel)
        timer.start()
        with contextlib.suppress(EngineError):
            opened.encode(view(0), 512, cancellable)
        timer.join()
        reached.append(opened.count_interrupted_blocks())
        masks(opened, len(reached))  # another view in between does not disturb it
        delay *= 1.3 if reached[-1] == reached[-2] else 1
    assert reached[:-1] == sorted(reached[:-1]) and reached[-1] == 0
    assert np.array_equal(masks(opened, size=512), expected)


def test_threads_share_a_network(small, device):
    opened = network.Network(small, device)
    opened.set_cache_budget(ENCODING_BYTES)
    expected = [masks(opened, number) for number in range(3)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda i: masks(network.Network(small, device), i % 3), range(24)))
    assert all(np.array_equal(mask, expected[i % 3]) for i, mask in enumerate(found))


def test_rewinding_and_cancelling_restore_a_memory(small):
    opened, cancellable = network.Network(small), network.Cancellable()
    cancellable.cancel()
    encodings = [opened.encode(view(number), SIZE) for number in range(7)]
    bank = network.MemoryBank(opened)
    for number in range(6):
        bank.add_mask(encodings[number], cases.disc(64, 48, 0, 0.02 * number))
    first, second = (bank.follow(encodings[6])[0] for _ in range(2))
    bank.rewind()
    with pytest.raises(EngineError, match="cancel"):
        bank.follow(encodings[0], cancellable)
    assert np.array_equal(bank.follow(encodings[6])[0], first) and not np.array_equal(first, second)


def test_it_keeps_to_the_threads_given_and_survives_a_fork(small):
    code = """
        def masks(threads):
            network.call("lb_parallel_set_threads", threads)
            opened = network.Network(folder)
            opened.set_cache_budget(0)
            return opened.encode(rgb, 512).prompt(point)[0].masks

        before = len(os.listdir("/proc/self/task"))
        expected = masks(1)
        assert len(os.listdir("/proc/self/task")) == before
        assert np.array_equal(masks(3), expected)
        assert len(os.listdir("/proc/self/task")) == before + 2
        if (child := os.fork()) == 0:
            os._exit(0 if np.array_equal(masks(2), expected) else 1)
        assert os.waitpid(child, 0)[1] == 0
    """
    run_python(small, code, OMP_NUM_THREADS="8")


def test_a_child_forked_in_the_middle_of_an_encoding(small):
    code = """
        import threading, time
        opened = network.Network(folder)
        threading.Thread(target=opened.encode, args=[rgb, 1024]).start()
        time.sleep(0.05)
        if (child := os.fork()) == 0:
            network.Network(folder).encode(rgb, 128).prompt(point)
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0
    """
    run_python(small, code)


@limits_memory
def test_a_shortage_of_memory_is_an_error(small):
    code = """
        import resource
        engine.library()
        _, most = resource.getrlimit(resource.RLIMIT_AS)
        for megabytes in range(10, 130, 10):
            used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + (megabytes << 20), most))
            try:
                network.Network(folder).encode(rgb, 2048).prompt(point * 20, convert=id)
                print("done")
            except engine.EngineError as error:
                print(error)
            finally:
                resource.setrlimit(resource.RLIMIT_AS, (most, most))
        network.Network(folder).encode(rgb, 128).prompt(point)
    """
    lines = run_python(small, code).splitlines()
    assert len(lines) == 12 and all("not enough memory" in line for line in lines), lines


def test_a_device_that_fails_once_is_used_again(fresh, small, monkeypatch):
    device = next(device for device in engine.devices() if device != "cpu")
    expected = masks(network.Network(small, device))
    opened = network.Network(fresh, device)
    for _ in "encoding", "prompt":
        monkeypatch.setenv("LEVELBRUSH_FAULT", "30")
        with pytest.raises(EngineError, match="LEVELBRUSH_FAULT"):
            masks(opened)
        monkeypatch.delenv("LEVELBRUSH_FAULT")
        opened.encode(view(0), SIZE)
    assert np.array_equal(masks(opened), expected)


def test_missing_libraries(small, tmp_path):
    path = os.pathsep.join([str(tmp_path), os.environ.get("LD_LIBRARY_PATH", "")])
    code = """
        try:
            print(network.Network(folder, "opencl:0").device)
        except engine.EngineError as error:
            print(error)
    """
    (tmp_path / "libclblast.so.1").touch()
    assert run_python(small, code, LD_LIBRARY_PATH=path) == "cpu\n"
    for version in 2, 3:
        (tmp_path / f"libdnnl.so.{version}").touch()
    assert "oneDNN" in run_python(small, code, LD_LIBRARY_PATH=path)


def test_other_work_loads_none_of_its_libraries():
    loaded = subprocess.run([CLI, "--version"], env=os.environ | {"LD_DEBUG": "files"}, capture_output=True)
    assert b"libgio" in loaded.stderr
    assert not [name for name in (b"dnnl", b"curl", b"clblast", b"cublas") if name in loaded.stderr]


@limits_memory
def test_a_kernel_that_gets_no_scratch_fails_its_launch():
    """A wide blur needs its images, and then over a megabyte of scratch."""
    code = """
        import resource
        network.call("lb_parallel_set_threads", 1)
        image = np.zeros((4000, 256), np.float32)
        _, most = resource.getrlimit(resource.RLIMIT_AS)
        for kilobytes in range(24_000, 100_000, 500):
            used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + (kilobytes << 10), most))
            try:
                engine.run("gaussian", image, device="cpu", sigma=1000)
                sys.exit()
            except engine.EngineError as error:
                print(error)
        sys.exit("it never ran")
    """
    errors = set(run_python("", code).splitlines())
    assert len(errors) >= 2 and all("not enough memory" in error for error in errors)
