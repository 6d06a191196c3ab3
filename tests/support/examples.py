"""The code in the docs."""

import re

from support.paths import ROOT


def blocks(language):
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    texts = (page.read_text() for page in pages if page.exists())
    return [code for text in texts for code in re.findall(rf"^```{language}\n(.*?)^```", text, re.S | re.M)]
