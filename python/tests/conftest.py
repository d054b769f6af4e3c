"""Fixtures for the tests of the installed package."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import anndata
import headless
import numpy as np
import pandas as pd
import pytest

import genesift

ROOT = Path(__file__).resolve().parents[2]
# Packages are installed without bytecode, which every Python that a test starts would make anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Compiling scanpy's kernels takes ten times as long as running them on these few cells.
os.environ["NUMBA_DISABLE_JIT"] = "1"


@pytest.fixture(scope="session")
def checkout():
    return ROOT


@pytest.fixture(scope="session")
def example():
    return ROOT / "examples" / "simulated.h5ad"


@pytest.fixture(scope="session")
def small(example, tmp_path_factory):
    """A third of the example's cells, for tests that need no power."""
    path = tmp_path_factory.mktemp("small") / "small.h5ad"
    anndata.read_h5ad(example)[:-4:3].copy().write_h5ad(path)
    return path


@pytest.fixture(scope="session")
def truth(example):
    return json.loads(example.with_suffix(".truth.json").read_text())


@pytest.fixture(scope="session")
def planted(truth):
    """Genes that the simulator made differ between the groups."""
    return truth["programme"]["genes"]


@pytest.fixture(scope="session")
def network(truth):
    """As decoupler returns one: the shifted genes, nearly the same again, and unchanged genes."""
    shifts = truth["shifts"]
    signed = [(gene, -1.0 if gene in shifts["down"] else 1.0) for gene in shifts["genes"]]
    others = [(gene, 0.5) for gene in truth["markers"][0]["genes"]]
    sets = {r"$\shifted$": signed, "most of them": signed[4:], "unchanged": others}
    rows = [(name, *edge) for name, edges in sets.items() for edge in edges]
    table = pd.DataFrame(rows, columns=["source", "target", "weight"])
    return table.assign(resources="ExTRI;HTRI", references='1, "2"', sign_decision="PMID")


@pytest.fixture(scope="session")
def studied(example, truth, network, tmp_path_factory):
    """A saved run in which every analysis has something to find, its folder, and pairs to test.

    Cases lose most cells of one type, and have three times an antibody named after a shifted gene.
    """
    folder, shifts = tmp_path_factory.mktemp("studied"), truth["shifts"]
    adata, random = anndata.read_h5ad(example), np.random.default_rng(0)
    rare = "type_3" if shifts["cell_type"] == "type_2" else "type_2"
    is_rare = (adata.obs.cell_type == rare) & (adata.obs.disease == "disease")
    adata = adata[~is_rare | (random.random(adata.n_obs) < 0.2)].copy()
    adata.obs["cell_type"] = adata.obs.cell_type.cat.rename_categories({rare: r"$\rare$"})
    risen = next(gene for gene in shifts["genes"] if gene not in shifts["down"])
    means = np.full((adata.n_obs, 6), 40)
    means[adata.obs.disease == "disease", 0] *= 3
    names = [risen, r"$\odd$", "first", "second", "third", "fourth"]
    adata.obsm["protein_counts"] = pd.DataFrame(random.poisson(means), adata.obs_names, names)
    network.to_csv(folder / "net.csv", index=False)
    params = {**headless.PARAMS, "workflow": "contrast", "pathways": "net.csv"}
    genesift.tl.rank_genes(adata, params, output_dir=folder)
    adata.write_h5ad(folder / "saved.h5ad")
    receptor = "_".join(adata.to_df().mean().nlargest(2).index)
    pairs = pd.DataFrame({"ligand": shifts["genes"], "receptor": receptor})
    return anndata.read_h5ad(folder / "saved.h5ad"), folder, pairs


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
