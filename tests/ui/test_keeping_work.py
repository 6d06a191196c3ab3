import numpy as np
from support.window import scenes
from support.window.scenes import HEIGHT, WIDTH


def dab(app, x=120, y=90):
    app.picture(WIDTH, HEIGHT).stroke((x, y))
    app.wait_rest()


def test_work_comes_back_after_a_kill(launch, tmp_path):
    disc = scenes.disc()
    app = launch(scenes.save_mask_as_image(tmp_path / "disc.png", disc))
    dab(app)
    app.wait(lambda: list((tmp_path / "state").rglob("*.levelbrush")), "a recovery copy")
    app.kill()

    app = launch()
    app.wait_text("disc.png")
    app.click("Recover")
    app.wait_title("• disc.png")
    app.wait_main_window()
    assert scenes.dice(scenes.load(app.export(tmp_path / "mask.png")) == 1, disc) > 0.97

    assert app.quit() == 0
    assert not list((tmp_path / "state").rglob("*.levelbrush"))


def test_closing_asks_and_saves_the_work_on_each_image_of_a_folder(launch, cli, tmp_path):
    (tmp_path / "images").mkdir()
    discs = {"a": scenes.disc(80, 90, 40), "b": scenes.disc(160, 90, 30)}
    for name, disc in discs.items():
        scenes.save_mask_as_image(tmp_path / f"images/{name}.png", disc)

    app = launch("images/a.png")
    dab(app, 80)
    app.click("Next Image")
    app.wait_title("b.png")
    dab(app, 160)

    app.key("ctrl+q")
    app.click("Cancel")
    app.wait_main_window()
    app.key("ctrl+q")
    app.click("Save")
    app.choose_file("Save Project", tmp_path / "images/b.levelbrush")
    assert app.process.wait(60) == 0

    projects = sorted((tmp_path / "images").glob("*.levelbrush"))
    for project, disc in zip(projects, discs.values(), strict=True):
        cli("export", project, "-o", "mask.png")
        assert scenes.dice(scenes.load(tmp_path / "mask.png") > 0, disc) > 0.97


def test_the_window_fits_a_small_screen_and_remembers_its_state(launch, desktop, tmp_path):
    app = launch(scenes.save(tmp_path / "flat.png", np.zeros((HEIGHT, WIDTH), np.uint8)))
    app.click("Image")
    app.resize(1024, 560)
    assert app.quit() == 0

    app = launch()
    assert "1024x560" in desktop.xdotool("getwindowgeometry", app.window_id)
    app.click("flat.png", "list item")
    app.find("Histogram")


def test_an_image_opens_with_its_project_and_a_change_elsewhere_is_not_overwritten(launch, cli, tmp_path):
    left, right = scenes.disc(60, 90, 40), scenes.disc(180, 90, 30)
    scenes.save_mask_as_image(tmp_path / "p3.png", left | right)
    scenes.save(tmp_path / "left.png", left.astype(np.uint8))
    save_elsewhere = ["export", "left.png", "--image", "p3.png", "-o", "p3.levelbrush"]
    cli(*save_elsewhere)

    app = launch("p3.png")
    app.wait_title("p3.levelbrush")
    app.key("n")
    dab(app, 180)
    app.key("ctrl+s")
    app.wait_text("Saved “p3.levelbrush”")
    assert cli.json("export", "p3.levelbrush", "-o", "a.csv")["objects"] == 2

    cli(*save_elsewhere)
    theirs = (tmp_path / "p3.levelbrush").read_bytes()
    app.key("ctrl+s")
    app.wait_text("has been changed elsewhere")
    app.click("Save As…")
    app.choose_file("Save Project", tmp_path / "mine.levelbrush")
    app.wait_title("mine.levelbrush")
    assert (tmp_path / "p3.levelbrush").read_bytes() == theirs
    assert cli.json("export", "mine.levelbrush", "-o", "a.csv")["objects"] == 2


def test_a_second_import_asks_whether_to_add_or_replace(launch, tmp_path):
    discs = [scenes.disc(40 + 80 * i, 90, 30) for i in range(3)]
    app = launch(scenes.save_mask_as_image(tmp_path / "discs.png", np.any(discs, axis=0)))
    app.click("Objects")
    for i, (answer, count) in enumerate([(None, "1 object"), ("Add", "2 objects"), ("Replace", "1 object")]):
        app.menu("Main Menu", "Import", "Mask…")
        app.choose_file("Import Mask", scenes.save(tmp_path / f"{i}.png", discs[i] * np.uint8(255)))
        if answer:
            app.click(answer, "button")
        app.wait_main_window()
        app.wait_text(f"^{count}$")
        expected = discs[0] + 2 * discs[1] if answer == "Add" else discs[i]
        assert np.array_equal(scenes.load(app.export(tmp_path / f"result-{i}.png")), expected)
