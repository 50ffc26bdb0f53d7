"""The program as a process: how it ends, and what it refuses under a cap on memory and time."""

import os
import pty
import resource
import select
import signal
import subprocess
import sys
import termios

import pytest

from benchview.analysis import view
from support import SAMPLE, row, write_run
from support.producers import zipfile

COMMAND = [sys.executable, "-m", "benchview"]


def capped(*words, **options):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    options = {
        "stdout": subprocess.PIPE,
        "env": os.environ | {"POLARS_MAX_THREADS": "2"},
        **options,
    }
    done = subprocess.run(
        [*COMMAND, *words], stderr=subprocess.PIPE, text=True, preexec_fn=cap, **options
    )
    assert "Traceback" not in done.stderr
    return done.returncode, done.stderr


def test_a_line_of_four_gigabytes_is_passed_over(tmp_path):
    with (write_run(tmp_path, [row()]) / "results.jsonl").open("ab") as file:
        file.truncate(4 * 2**30)
    code, said = capped("report", tmp_path)
    assert code == 0 and "line 2: skipped: longer than 64 MiB" in said


def test_deep_nesting_costs_its_line(tmp_path):
    code, said = capped("report", write_run(tmp_path, [row(), '{"a":' + "[" * 10**6]))
    assert code == 0 and "nested too deeply" in said


def test_an_archive_bomb_is_refused_unread(tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "l.eval", "w", zipfile.ZIP_ZSTANDARD) as archive,
        archive.open("header.json", "w") as member,
    ):
        for _ in range(300):
            member.write(bytes(2**20))
    code, said = capped("report", tmp_path / "l.eval")
    assert code == 2 and "larger than 200 MiB" in said


def test_too_many_groups_are_refused(run, monkeypatch):
    monkeypatch.setattr(view, "MAX_GROUPS", 100)
    assert "up to 100 groups" in run("report", SAMPLE, "--by", "id")[2]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")  # noqa: PTH110
def test_a_full_disk_and_no_terminal_are_named():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        assert capped("report", SAMPLE, stdout=full) == (
            2,
            "benchview: cannot write: No space left on device\n",
        )
    code, said = capped(SAMPLE, stdin=subprocess.DEVNULL)
    assert code == 2 and "needs a terminal" in said


def test_ctrl_c_ends_following_quietly():
    command = [*COMMAND, "triage", SAMPLE, "--follow"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=30)[1], process.returncode) == (b"", 130)


@pytest.mark.parametrize("ending", [b"q", b"\x03", signal.SIGTERM])
def test_the_terminal_is_restored(ending):
    ours, theirs = pty.openpty()
    before, drawn = termios.tcgetattr(theirs), b""

    def read_until(wanted):
        nonlocal drawn
        while wanted not in drawn:
            assert select.select([ours], [], [], 30)[0], drawn[-500:]
            drawn += os.read(ours, 2**16)

    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "100", "LINES": "30"}
    with subprocess.Popen(
        [*COMMAND, SAMPLE], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as process:
        try:
            read_until(b"$/trial")
            os.write(ours, ending) if isinstance(ending, bytes) else process.send_signal(ending)
            read_until(b"\x1b[?1049l")
            process.wait(30)
        finally:
            process.kill()
    assert termios.tcgetattr(theirs) == before and b"Traceback" not in drawn


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("tri", "triage"),
        ("report --vi", "--view"),
        ("report x --view comp", "complaints compare"),
        ("--th", "--threshold --theme"),
    ],
)
def test_bash_completes(run, typed, offered):
    script = run("completion", "bash")[1]
    ask = f"COMP_WORDS=(benchview {typed}); COMP_CWORD={len(typed.split())}; _benchview; "
    ask += 'echo "${COMPREPLY[*]}"'
    assert subprocess.check_output(["bash", "-c", script + ask], text=True).strip() == offered
