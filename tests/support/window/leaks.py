"""The leak sanitizer, loaded into the ordinary build."""

import re
import subprocess

from ..paths import ROOT

# It sees only who called malloc(), so GLib's blocks count whoever asked for them.
WATCH_LEAKS = {
    "LD_PRELOAD": subprocess.getoutput("cc -print-file-name=liblsan.so"),
    "LSAN_OPTIONS": f"suppressions={ROOT}/tests/leaks.supp:exitcode=0:log_threads=1:use_sigaltstack=0"
    ":handle_sigtrap=1:handle_abort=1",
    # With the above, a critical prints its stack: one that comes once in thousands of actions needs that.
    "G_DEBUG": "fatal-criticals",
    "G_SLICE": "always-malloc",
}
STREAM_BYTES = 176
STREAM_NAME_BYTES = len("GDK_SELECTION_0x60b000002890") + 1


def is_selection_streams(block, log):
    """GTK 4.8 takes one reference too many in gdk_x11_selection_input_stream_new_finish(). So it loses a
    stream whenever the owner of an X selection answers it, and it asks each new owner by itself.

    No suppression can name that, as the stack ends at g_malloc(). Any other block from there would join the
    same entry, so the entry must be just streams, each with the name that was printed for it."""
    count = int(re.search(r"in (\d+) object", block)[1])
    streams = rf"Direct leak of {count * STREAM_BYTES} byte.*\n.*\n +#1 \S+ in g_malloc "
    names = rf"^Indirect leak of {count * STREAM_NAME_BYTES} byte\(s\) in {count} object.*\n.*\n.*vasprintf"
    return bool(re.match(streams, block) and re.search(names, log, re.M))


def find_leaks(log, pid):
    """What a program that ran under WATCH_LEAKS has lost. Mesa is unloaded by then, and so unknown."""
    assert f"Processing thread {pid}." in log, "the leak sanitizer did not run"
    # Its children inherit the sanitizer, such as the linker that PoCL runs for a kernel that is not cached.
    log = log.partition(f"=={pid}==ERROR: LeakSanitizer: detected")[2].partition("SUMMARY")[0]
    return [
        block
        for block in re.findall(r"^Direct leak.*?\n\n", log, re.M | re.S)
        if not re.search(r"#1 .*unknown module", block) and not is_selection_streams(block, log)
    ]
