"""Fits the weights of the automatic model. It calls the engine through the tests' library."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests"))
