"""Writes the C table of kernel programs: embed.py OUTPUT DEPFILE NAME.cl... [NAME.fatbin...]"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include "(.+)"')
OTHER_DIALECTS = {"dialect/cuda.h", "dialect/cpu.h"}
# What an OpenCL device may have. Those with warps all have doubles.
DEVICE_FEATURES = [["HAVE_WARPS", "cl_khr_fp64"], ["cl_khr_fp64"], []]


def flatten(path: Path, root: Path, seen: set[Path]) -> str:
    """The source with its includes pasted in, since an installed program has no files to include."""
    if path in seen:
        return ""
    if "#pragma once" in (text := path.read_text(encoding="utf-8")):
        seen.add(path)
    lines = []
    for line in text.splitlines():
        include = INCLUDE.match(line)
        if include and include[1] not in OTHER_DIALECTS:
            beside = path.parent / include[1]
            line = flatten((beside if beside.exists() else root / include[1]).resolve(), root, seen)
        elif include or line == "#pragma once":
            continue
        lines.append(line)
    return "\n".join(lines)


def expand(source: str) -> str:
    """The source preprocessed by $CC for each kind of device. The dialect rests on variadic macros,
    which OpenCL C 1.2 lacks, and which NVIDIA's compiler therefore refuses."""
    compiler = [*shlex.split(os.environ.get("CC", "cc")), "-E", "-P", "-undef", "-x", "c", "-"]
    branches = []
    for features in DEVICE_FEATURES:
        macros = [f"-D{name}" for name in ["__OPENCL_VERSION__=120", *features]]
        text = subprocess.check_output([*compiler, *macros], input=source, encoding="utf-8")
        condition = " && ".join(f"defined({name})" for name in features) or "1"
        branches.append(f"if {condition}\n{text}\n")
    return "#" + "#el".join(branches) + "#endif\n"


def c_array(name: str, data: bytes) -> str:
    rows = ("".join(f"\\{byte:o}" for byte in data[i : i + 256]) for i in range(0, len(data), 256))
    return f'static _Alignas (64) const char {name}[] = "' + '"\n"'.join(rows) + '";\n'


def main(output: Path, depfile: Path, inputs: list[Path]) -> None:
    fatbins = {path.stem: path for path in inputs if path.suffix == ".fatbin"}
    arrays, rows = [], []
    sources = [path.resolve() for path in inputs if path.suffix == ".cl"]
    for index, path in enumerate(sources):
        arrays.append(c_array(f"source_{index}", expand(flatten(path, path.parent, set())).encode()))
        binary = "NULL"
        if path.stem in fatbins:
            binary = f"binary_{index}"
            arrays.append(c_array(binary, fatbins[path.stem].read_bytes()))
        rows.append(f'  {{ "{path.stem}", source_{index}, {binary} }},\n')
    table = "const LbProgram lb_programs[] = {\n" + "".join(rows) + "  { NULL },\n};\n"
    output.write_text('#include "compute/programs.h"\n' + "".join(arrays) + table)
    headers = (str(path).replace(" ", "\\ ") for path in sorted(sources[0].parent.rglob("*.h")))
    depfile.write_text(f"{output}: {' '.join(headers)}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), [Path(name) for name in sys.argv[3:]])
