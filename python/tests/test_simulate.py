"""Python's anndata opens what `rank simulate` writes."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import anndata
import numpy as np
import pytest
from scipy import sparse

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SMALL = ["--cells", "333", "--genes", "901", "--detected-genes", "250"]


def simulate(path, *flags):
    subprocess.run(["rank", "simulate", "--out", path, *flags], check=True)
    return anndata.read_h5ad(path)


def beside(path, kind):
    return json.loads(path.with_suffix(f".{kind}.json").read_text())


@pytest.mark.filterwarnings("error::anndata.OldFormatWarning")
def test_labels_truth_and_params_fit_the_file(tmp_path):
    path = tmp_path / "x.h5ad"
    cohort = simulate(path, *SMALL, "--batch", "1", "--demographics", "--shifts", "0")
    truth, params = beside(path, "truth"), beside(path, "params")

    assert cohort.shape == (333, 901)
    assert cohort.obs_names.is_unique and cohort.var_names.is_unique
    assert list(cohort.obs) == ["disease", "donor", "cell_type", "batch", "sex", "age"]
    assert cohort.obs.groupby("donor", observed=True).age.first().isna().sum() == 1
    assert params["control_key"] in cohort.obs[params["disease_key"]].cat.categories
    assert cohort.uns["simulated"]
    assert json.loads(cohort.uns["simulation_truth"]) == truth
    assert truth["shifts"] is None
    assert cohort.var_names.isin(truth["programme"]["genes"]).sum() == 40


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("plain") / "a.h5ad", *SMALL).X.toarray()


@pytest.mark.parametrize("compression", [[], ["--uncompressed"]])
@pytest.mark.parametrize("layout", ["csr", "csc", "dense"])
def test_every_storage_holds_the_same_counts(tmp_path, expected, layout, compression):
    counts = simulate(tmp_path / "b.h5ad", *SMALL, "--layout", layout, *compression).X
    assert (counts.format if sparse.issparse(counts) else "dense") == layout
    if sparse.issparse(counts):
        counts.check_format()
        assert counts.has_canonical_format
        counts = counts.toarray()
    np.testing.assert_array_equal(counts, expected)


def test_the_example_is_what_its_command_makes(tmp_path):
    readme = (EXAMPLES / "README.md").read_text()
    flags = re.search(r"^rank simulate --out \S+ (.*)$", readme, re.MULTILINE)[1]
    path, example = tmp_path / "x.h5ad", EXAMPLES / "simulated.h5ad"
    remade = simulate(path, *shlex.split(flags))
    assert (remade.X != anndata.read_h5ad(example).X).nnz == 0
    for kind in ["truth", "params"]:
        assert beside(path, kind) == beside(example, kind)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--out", "x.h5ad", "--cells", "0"], "cells = 0"),
        (["--out", "x.h5ad", "--rewiring", "-1"], "rewiring = -1"),
        (["--out", "absent/x.h5ad"], "Cannot write absent/x.h5ad"),
        (["--out", "."], "it is a folder"),
    ],
)
def test_bad_input_is_one_sentence_and_no_file(tmp_path, flags, cause):
    command = ["rank", "simulate", *flags]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 2
    assert cause in run.stderr and run.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())
