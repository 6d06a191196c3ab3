"""The catalogues are complete and well formed, and the commands speak them."""

import gettext
import io
import re
import shutil
import subprocess

import pytest
from support.paths import ROOT

LANGUAGES = (ROOT / "po" / "LINGUAS").read_text().split()

# What a user types or the program reads back: flags, file endings, variables and placeholders.
LITERAL = re.compile(
    r"--[a-z][a-z-]*|(?<![\w%.])(?:\.[a-z]{2,})+|[A-Z]+(?:_[A-Z]+)+|\{\w+\}|levelbrush-\w+", re.ASCII
)
MNEMONIC = re.compile(r"_\w")


def run_tool(name, *arguments):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    done = subprocess.run([name, *arguments], capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout


@pytest.fixture(params=LANGUAGES)
def catalogue(request):
    return ROOT / "po" / f"{request.param}.po"


@pytest.fixture
def translations(catalogue):
    """Pairs of an English string and its translation; each plural form is paired with the singular."""
    compiled = run_tool("msgfmt", "--output-file=-", catalogue)
    entries = gettext.GNUTranslations(io.BytesIO(compiled))._catalog
    return [(key if isinstance(key, str) else key[0], text) for key, text in entries.items() if key]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    if not (ROOT / ".git").exists() or not shutil.which("git") or not shutil.which("xgettext"):
        pytest.skip("extracting the strings needs a git checkout and xgettext")
    path = tmp_path_factory.mktemp("po") / "levelbrush.pot"
    run_tool("sh", ROOT / "scripts" / "update-translations", path)
    return path


def test_every_string_is_translated(catalogue, template):
    run_tool("msgcmp", "--no-fuzzy-matching", catalogue, template)


def test_format_directives_and_plurals_match(catalogue):
    run_tool("msgfmt", "--check", "--output-file=-", catalogue)


def test_literals_are_kept(translations):
    for english, translated in translations:
        assert set(LITERAL.findall(translated)) == set(LITERAL.findall(english)), english


def test_mnemonics_are_kept(translations):
    for english, translated in translations:
        assert len(MNEMONIC.findall(translated)) == len(MNEMONIC.findall(english)), english


@pytest.mark.parametrize(
    ("locale", "command_error", "library_error"),
    [
        (
            "de_DE",
            "Es gibt keinen Befehl »juggle«",
            "»empty.png« kann nicht gelesen werden: Die Datei ist leer",
        ),
        ("zh_CN", "没有“juggle”命令", "无法读取“empty.png”：文件为空"),  # noqa: RUF001
    ],
    ids=["de", "zh_CN"],
)
def test_errors_come_in_the_users_language(cli, locales, tmp_path, locale, command_error, library_error):
    environment = locales(locale)
    (tmp_path / "empty.png").touch()
    assert command_error in cli("juggle", status=2, env=environment).stderr
    assert library_error in cli("info", "empty.png", status=1, env=environment).stderr
