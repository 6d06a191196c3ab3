#!/usr/bin/env python3
"""Runs the benchmarks and prints their table.

Each bench_AREA.py here has functions marked with @benchmark, which yield rows. One that needs a device
or a package that this machine lacks is listed as skipped.
"""

import argparse
import importlib
import sys
import traceback
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from bench import harness  # noqa: E402


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the benchmarks whose AREA.name holds one of these")
    parser.add_argument("--list", action="store_true", help="print the benchmarks' names")
    options = parser.parse_args()

    for path in sorted(HERE.glob("bench_*.py")):
        importlib.import_module(f"bench.{path.stem}")
    chosen = {
        name: function
        for name, function in harness.BENCHMARKS.items()
        if not options.words or any(word in name for word in options.words)
    }
    if not chosen:
        parser.error("no benchmark has such a name; see --list")
    if options.list:
        print(*chosen, sep="\n")
        return 0

    print(*harness.describe_devices(), "", harness.HEADING, sep="\n", flush=True)
    skipped, failed = [], False
    for name, function in chosen.items():
        try:
            for row in function():
                print(row, flush=True)
        except (harness.Skip, ModuleNotFoundError) as reason:
            skipped.append(f"Skipped {name}: {reason}")
        except Exception:
            traceback.print_exc()
            failed = True
    print("", *skipped, sep="\n")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
