import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LEVELBRUSH_BUILD", ROOT / "build")).resolve()
CLI = BUILD / "app" / "levelbrush-cli"
WINDOW = BUILD / "app" / "levelbrush"
