"""`genesift.screen` gives the command's tables, from files and from DataFrames."""

import anndata
import numpy as np
import pandas as pd
import pytest

import genesift
from genesift import screen

pytestmark = pytest.mark.filterwarnings("ignore::genesift.GenesiftWarning")

TARGETS = ["RPL5", "RPL7", "RPL9", "PSMA1", "PSMA2", "PSMA3", "SOX2", "TP53", "GATA1", "MED1"]
STEROLS = ["SQLE", "HMGCR", "FDFT1", "MVD", "DHCR7", "CYP51A1", "MSMO1"]


@pytest.fixture
def matrix(adata):
    values = np.random.default_rng(0).normal(size=(adata.n_vars, len(TARGETS))).round(2)
    return pd.DataFrame(values, index=adata.var_names.rename(None), columns=TARGETS)


def test_predictions_from_frames_are_the_commands(matrix, command, tmp_path):
    queries = pd.DataFrame({"pert": ["RPL11", "PSMA4"], "gene": matrix.index[:2]})
    matrix.to_csv(tmp_path / "s.csv")
    queries.to_csv(tmp_path / "q.csv", index=False)
    command("screen", "predict", "--screen", "s.csv", "--queries", "q.csv", "--out", "p.csv")
    expected = pd.read_csv(tmp_path / "p.csv")

    long = matrix.rename_axis(index="gene", columns="pert").stack().to_frame("log2_fold_change")
    deseq2 = {name: matrix[name].to_frame("log2FoldChange") for name in matrix}
    pertpy = {name: one.reset_index(names="variable") for name, one in deseq2.items()}
    obs = pd.DataFrame({"perturbation": TARGETS}, index=map(str, range(len(TARGETS))))
    numbered = anndata.AnnData(matrix.T.to_numpy(), obs=obs, var=matrix[[]])
    in_memory = [matrix, long, long.reset_index(), deseq2, pertpy, numbered]
    for given in [*in_memory, tmp_path / "s.csv", [tmp_path / "s.csv"]]:
        pd.testing.assert_frame_equal(screen.predict(given, queries), expected)
    everything = screen.predict(matrix, ["RPL11"])
    assert len(everything) == len(matrix) and "10 perturbation" in everything.attrs["notes"][0]


def test_a_planted_reversal_of_a_run_is_found(example, params, matrix, tmp_path):
    ranking = genesift.predict(example, params)
    path = tmp_path / "out" / "ranked_targets_contrast.csv"
    effects = pd.read_csv(path.with_suffix(".effects.csv"))
    tissue = effects[effects["cell_type"] == "whole tissue"].set_index("gene")
    best = ranking["gene"][0]
    matrix[best] = -tissue["log2_fold_change"]

    found = screen.match(matrix, path, top=3)
    first = found[found["cell_type"] == "whole tissue"].iloc[0]
    assert (first["pert"], first["rank"], first["direction"]) == (best, 1, "reverses")
    assert first["fdr"] < 0.05 and first["genes"] > 500
    assert set(found.loc[found["basis"] != "measured", "pert"]) == set(ranking["gene"][1:3])
    pd.testing.assert_frame_equal(screen.match(matrix, ranking, effects=effects, top=3), found)


def test_lists_are_described_under_their_own_names():
    with pytest.warns(genesift.GenesiftWarning, match="novel"):
        found = screen.describe(genes={"007": [*STEROLS, "novel"]})
    assert found["list"][0] == "007" and "biosynth" in found["gene_set"][0]
    assert screen.describe(genes=STEROLS)["gene_set"][0] == found["gene_set"][0]


def test_bad_input_raises(matrix, tmp_path):
    with pytest.raises(FileNotFoundError):
        screen.predict(tmp_path / "absent.csv", ["RPL11"])
    with pytest.raises(ValueError, match="^`screen`, on line .* different value"):
        screen.predict(pd.concat([matrix, -matrix]), ["RPL11"])
    with pytest.raises(ValueError, match="no effects"):
        screen.match(matrix, pd.DataFrame({"gene": ["TP53"], "score": [1]}))
    with pytest.raises(ValueError, match="either"):
        screen.describe(matrix, genes=STEROLS)
