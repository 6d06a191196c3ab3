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
