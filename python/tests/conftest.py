"""Fixtures for the tests of the installed package."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import anndata
import headless
import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def checkout():
    return ROOT


@pytest.fixture(scope="session")
def example():
    return ROOT / "examples" / "simulated.h5ad"


@pytest.fixture(scope="session")
def planted(example):
    """Genes that the simulator made differ between the groups."""
    truth = json.loads(example.with_suffix(".truth.json").read_text())
    return truth["programme"]["genes"]


@pytest.fixture
def adata(example):
    return anndata.read_h5ad(example)


@pytest.fixture
def mouse(adata):
    """The example under mouse symbols, of which the first three differ from the human ones."""
    table = pd.read_csv(ROOT / "crates/core/data/mouse.tsv.gz", sep="\t", comment="#", header=None)
    others = table.dropna()[0].iloc[: adata.n_vars - 3]
    adata.var_names = ["Trp53", "Ins1", "Ins2", *others]
    return adata


@pytest.fixture
def params(tmp_path):
    return {
        "disease_key": "disease",
        "control_key": "normal",
        "workflow": "contrast",
        "output_dir": str(tmp_path / "out"),
    }


@pytest.fixture
def command(tmp_path):
    """Runs `rank` in the test's folder, and checks its exit status."""

    def run(*arguments, params=None, status=0):
        if params is not None:
            (tmp_path / "params.json").write_text(json.dumps(params))
            arguments = [*arguments, "--params", "params.json"]
        done = subprocess.run(["rank", *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with headless.Chromium(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    with headless.Firefox(tmp_path_factory.mktemp("firefox")) as browser:
        yield browser


@pytest.fixture(params=["browser", "firefox"], ids=["chromium-laptop", "firefox-phone"])
def open_page(request):
    """For what must work everywhere. Two of the four combinations take half the time."""
    window = headless.LAPTOP if request.param == "browser" else headless.PHONE
    return lambda run: headless.Page(request.getfixturevalue(request.param), run.path, window)


@pytest.fixture(scope="session")
def example_run(example, tmp_path_factory):
    return headless.Run(tmp_path_factory.mktemp("example"), example)


@pytest.fixture(scope="session")
def real_file():
    def find(name):
        path = ROOT.parent / "shared" / "data" / "indications" / name
        if not path.exists():
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs ../shared/data")
        return path

    return find


@pytest.fixture
def strace():
    if not shutil.which("strace"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("strace is not installed")
    return "strace"
