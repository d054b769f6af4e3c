"""Ctrl-C stops a long run, which then writes nothing."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

# The watcher can only run, and press Ctrl-C, if the call has released the GIL.
CALLER = """
import json, os, signal, sys, threading, time
import genesift, psutil

signal.signal(signal.SIGINT, signal.default_int_handler)

def interrupt_once_started():
    while os.stat("out").st_mtime == 0:
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)

idle_threads = psutil.Process().num_threads()
threading.Thread(target=interrupt_once_started, daemon=True).start()
try:
    genesift.predict(sys.argv[1], json.load(open("params.json")))
except KeyboardInterrupt:
    while psutil.Process().num_threads() > idle_threads:
        time.sleep(0.01)
    print("interrupted")
"""


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "cells.h5ad"
    subprocess.run(
        ["rank", "simulate", "--out", path, "--cells=15000", "--uncompressed"], check=True
    )
    return path


@pytest.fixture
def out(tmp_path, params):
    """The output folder. A run tries it before it starts, which moves its time from 0."""
    slow = {"workflow": "ensemble", "threads": 1, "max_cells_per_type": 30000}
    (tmp_path / "params.json").write_text(json.dumps({**params, **slow}))
    (tmp_path / "out").mkdir()
    os.utime(tmp_path / "out", (0, 0))
    return tmp_path / "out"


def test_ctrl_c_stops_predict(large, out):
    caller = [sys.executable, "-c", CALLER, large]
    done = subprocess.run(caller, cwd=out.parent, capture_output=True, text=True, timeout=600)
    assert done.stdout == "interrupted\n", done.stderr
    assert not list(out.iterdir())


def test_ctrl_c_stops_the_command(large, out):
    running = subprocess.Popen(
        ["rank", "--data", large, "--params", "params.json"],
        cwd=out.parent,
        stderr=subprocess.PIPE,
        # A shell starts background jobs, as this test may be, deaf to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while running.poll() is None and (out.stat().st_mtime == 0 or list(out.iterdir())):
        time.sleep(0.01)
    running.send_signal(signal.SIGINT)
    assert running.communicate()[1] == b""
    assert running.returncode == -signal.SIGINT
    assert not list(out.iterdir())
