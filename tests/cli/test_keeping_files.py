"""Only a file that we wrote and that has not changed since is replaced, unless the user says so."""

import shutil
import subprocess

import numpy as np
import pytest
from support import files
from support.batches import nuclei
from support.paths import CLI


def correct_by_hand(batch, project):
    batch.add("mask.png", np.eye(*nuclei(0).shape, dtype=np.uint8))
    batch.cli("export", "mask.png", "--image", project.parents[1] / "a.png", "-o", project)
    return project.read_bytes()


def test_a_corrected_project_outlives_a_renamed_study_and_a_new_recipe(batch):
    batch.add("study/a.png", nuclei(2))
    batch.add("study/b.png", nuclei(1))
    batch.recipe(exports=[".levelbrush", ".tif"])
    batch("study", "-o", "study/out")
    corrected = correct_by_hand(batch, batch.folder / "study/out/a.levelbrush")
    project = (batch.folder / "study").rename(batch.folder / "2026") / "out/a.levelbrush"
    assert batch("2026", "-o", "2026/out")["kept"] == 2

    batch.recipe(exports=[".levelbrush", ".tif"], seeding={"split": False})
    for flags in ([], ["--restart"]):
        report = batch("2026", "-o", "2026/out", *flags, status=1)
        (failure,) = report["failures"]
        assert report["done"] == 1
        assert all(word in failure["error"] for word in ("a.levelbrush", "changed", "--force"))
    assert project.read_bytes() == corrected

    assert batch("2026", "-o", "2026/out", "--force")["failed"] == 0
    assert project.read_bytes() != corrected


@pytest.mark.parametrize("name", ["a.levelbrush", "a.tif", "measurements.csv"])
def test_a_batch_replaces_nothing_that_no_batch_wrote(batch, name):
    batch.add("out/a.png", nuclei(2))
    batch.recipe(exports=[".levelbrush", ".tif"])
    (batch.out / name).write_text("precious")
    assert name in batch.cli("batch", "recipe.json", "out/a.png", "-o", "out", status=1).stderr
    assert (batch.out / name).read_text() == "precious"
    assert batch.outputs() == ["a.png", name] or batch.outputs() == [name, "a.png"]


def test_an_edited_table_stops_the_batch_before_any_work(batch):
    batch.add("in/a.png", nuclei(2))
    batch("in")
    batch.add("in/b.png", nuclei(2))
    with (batch.out / "measurements.csv").open("a") as table:
        table.write("my notes\n")
    assert "changed" in batch.cli("batch", "recipe.json", "in", "-o", "out", status=1).stderr
    assert batch.outputs() == ["a.tif", "measurements.csv"]


def test_a_batch_in_which_everything_fails_leaves_no_table(batch):
    batch.add("a.png", nuclei(2))
    batch("a.png")
    (batch.folder / "a.png").write_text("spoilt")
    assert batch("a.png", status=1)["failed"] == 1
    assert "measurements.csv" not in batch.outputs()


@pytest.mark.parametrize("call", ["rename", "linkat", "link", "unlink"])
@pytest.mark.parametrize("earlier", [False, True], ids=["first-run", "second-recipe"])
def test_a_batch_killed_at_any_step_of_a_commit_resumes(batch, call, earlier):
    def prepare():
        shutil.rmtree(batch.out, ignore_errors=True)
        batch.add("out/a.png", nuclei(2))
        batch.recipe(exports=[".tif", "-mask.png"], seeding={"split": False})
        if earlier:
            batch("out")
        batch.recipe(exports=[".tif", "-mask.png"])

    def state():
        paths = [path for path in batch.out.rglob("*") if path.is_file()]
        return {path: path.read_bytes() if path.parent == batch.out else None for path in paths}

    prepare()
    batch("out")
    expected = state()
    command = [CLI, "batch", "recipe.json", "out", "-o", "out", "--device", "cpu", "--jobs", "1"]
    for count in range(1, 50):
        prepare()
        strace = ["strace", "-o", "/dev/null", "-e", f"inject=?{call}:signal=KILL:when={count}"]
        if subprocess.run([*strace, *command], cwd=batch.folder, capture_output=True).returncode == 0:
            break
        assert batch("out")["images"] == 1
        assert state() == expected
    assert count < 49
    assert count > 1 or (call in ("link", "unlink") and not earlier)


def test_no_output_replaces_a_projects_image(cli, scene):
    cli(*scene.segment, "-o", "a.levelbrush")
    before = scene.contents()
    for command in (["export", "a.levelbrush"], [*scene.segment[:4], "--labels", "seeds.png"]):
        assert "--force" in cli(*command, "-o", "b.csv", "-o", "image.png", status=1).stderr
    assert scene.contents() == before


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_classify_replaces_its_own_masks_alone(cli, name):
    picture = np.dstack([nuclei(2)] * 3)
    (cli.folder / "in").mkdir()
    files.write(
        cli.folder / "in" / name,
        picture if name == "a.png" else np.array([picture] * 2),
        volume=name == "a.tif",
    )
    (cli.folder / "grey.csv").write_text("160,160,160\n")
    command = ["classify", "in", "--colors", "grey.csv", "--device", "cpu", "-o", "out"]
    cli(*command)
    first = (cli.folder / "out" / name).read_bytes()
    cli(*command, "--tolerance", 20)
    assert (cli.folder / "out" / name).read_bytes() != first

    files.write(cli.folder / "out" / name, nuclei(1))
    assert "--force" in cli(*command, status=1).stderr
    assert np.array_equal(files.read(cli.folder / "out" / name).array, nuclei(1))
    cli(*command, "--force")
    assert (cli.folder / "out" / name).read_bytes() == first
