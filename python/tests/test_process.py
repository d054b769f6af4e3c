"""The command as a process: its streams, signals and memory, and others that write beside it."""

import fcntl
import json
import os
import resource
import signal
import subprocess
import time

import pytest

import genesift

ESCAPES = "\x1b]0;title\x07\x9b2J\u202e"


def temporary_files(folder):
    return list(folder.glob(".genesift-*"))


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.002)


def acts_on_a_terminal(text):
    return bool(set(text) & set("\x1b\x07\x9b\u202e"))


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["inspect", "absent.h5ad"], 2), (["truth", "--from", "genes.txt", "--out", "truth"], 0)],
)
def test_a_closed_standard_error_changes_no_exit_status(tmp_path, arguments, status):
    (tmp_path / "genes.txt").write_text("first\nsecond\n")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(["rank", *arguments], cwd=tmp_path, stderr=writer)
    os.close(writer)
    assert done.returncode == status


def test_labels_cannot_act_on_the_terminal(adata, params, command, tmp_path):
    for key in ["disease", "cell_type"]:
        adata.obs[key] = adata.obs[key].cat.rename_categories(lambda label: label + ESCAPES)
    adata.write_h5ad(tmp_path / "x.h5ad")
    named = {**params, "control_key": "normal" + ESCAPES}
    for done in [
        command("--data", "x.h5ad", params=named),
        command("--data", "x.h5ad", params=params, status=2),
        command("inspect", "x.h5ad", "--write-params", "drafted.json"),
        as_json := command("inspect", "x.h5ad", "--json"),
    ]:
        said = done.stdout + done.stderr
        assert "title" in said and not acts_on_a_terminal(said)
    assert "normal" + ESCAPES in json.loads(as_json.stdout)["obs"]["disease"]["levels"]

    assert not acts_on_a_terminal(repr(genesift.inspect(adata)))
    with pytest.raises(ValueError, match="title") as raised:
        genesift.predict(tmp_path / "x.h5ad", params)
    assert not acts_on_a_terminal(str(raised.value))


def simulating(folder, number, disposition, cells):
    """A simulation that has begun its matrix."""
    process = subprocess.Popen(
        ["rank", "simulate", "--out", folder / "x.h5ad", "--cells", str(cells), "--force"],
        preexec_fn=lambda: signal.signal(number, disposition),
    )
    wait_for(lambda: any(path.stat().st_size for path in temporary_files(folder)), process)
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_only_the_earlier_files(tmp_path, number):
    (tmp_path / "x.h5ad").write_text("earlier")
    process = simulating(tmp_path, number, signal.SIG_DFL, cells=500_000)
    process.send_signal(number)
    assert process.wait() == -number
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"x.h5ad": "earlier"}


def test_a_signal_that_is_ignored_stays_ignored(tmp_path):
    process = simulating(tmp_path, signal.SIGHUP, signal.SIG_IGN, cells=10_000)
    process.send_signal(signal.SIGHUP)
    assert process.wait() == 0


@pytest.fixture
def waiting(example, params, tmp_path):
    """A run that has staged its files, and the locked folder that it waits for."""
    (tmp_path / "p.json").write_text(json.dumps(params))
    folder = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    arguments = ["rank", "--data", example, "--params", "p.json", "--out", "r.csv"]
    process = subprocess.Popen(arguments, cwd=tmp_path)
    wait_for(lambda: len(temporary_files(tmp_path)) >= 3, process)
    return process, folder


def test_a_signal_removes_every_staged_file(waiting, tmp_path):
    process, folder = waiting
    process.terminate()
    assert process.wait() == -signal.SIGTERM
    os.close(folder)
    assert [path.name for path in tmp_path.iterdir()] == ["p.json"]


def test_a_run_renames_nothing_while_another_has_its_turn(waiting, tmp_path):
    process, folder = waiting
    time.sleep(0.5)
    assert process.poll() is None and not list(tmp_path.glob("r.*"))
    os.close(folder)
    assert process.wait() == 0
    assert (tmp_path / "r.csv").exists() and not temporary_files(tmp_path)


def test_a_design_beyond_the_memory_limit_says_what_to_lower(params, command, tmp_path):
    design = ["--case-donors", "500", "--control-donors", "500", "--cell-types", "2"]
    command("simulate", "--out", "x.h5ad", "--cells", "8000", "--uncompressed", *design)

    def run(permutations):
        settings = {**params, "threads": 2, "min_cells": 2, "permutations": permutations}
        (tmp_path / "p.json").write_text(json.dumps(settings))
        return subprocess.run(
            ["rank", "--data", "x.h5ad", "--params", "p.json"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9)),
        )

    refused = run(100_000)
    assert refused.returncode == 2 and not (tmp_path / "out").exists(), refused.stderr
    assert "may use 1.00 GB" in refused.stderr and "lower permutations" in refused.stderr
    assert run(99).returncode == 0
