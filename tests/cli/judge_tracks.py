"""Prints what traccuracy makes of a result: python judge_tracks.py TRUTH RESULT, both folders."""

import json
import sys

from traccuracy import run_metrics
from traccuracy.loaders import load_ctc_data
from traccuracy.matchers import CTCMatcher
from traccuracy.metrics import CTCMetrics, DivisionMetrics

truth, result = (load_ctc_data(folder, run_checks=True) for folder in sys.argv[1:])
(tracks, divisions), _ = run_metrics(truth, result, CTCMatcher(), [CTCMetrics(), DivisionMetrics()])
print(json.dumps(tracks["results"] | divisions["results"]["Frame Buffer 0"], default=float))
