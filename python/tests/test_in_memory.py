"""`genesift.tl.rank_genes` gives what `predict` gives for the same data in a file."""

import json
import tracemalloc

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from scipy import sparse

import genesift

pytestmark = pytest.mark.filterwarnings("ignore::genesift.GenesiftWarning")
DESIGN = {"disease_key": "disease", "control_key": "normal", "workflow": "contrast"}


@pytest.fixture
def adata(small):
    return anndata.read_h5ad(small)


@pytest.fixture(scope="module")
def expected(small, tmp_path_factory):
    return genesift.predict(small, {**DESIGN, "output_dir": tmp_path_factory.mktemp("out")})


def assert_same(table, expected):
    assert list(table.gene) == list(expected.gene)
    assert list(table.score) == list(expected.score)


def assert_same_as_its_file(adata, folder, **params):
    params = {**DESIGN, **params}
    adata.copy().write_h5ad(folder / "saved.h5ad")
    from_file = genesift.predict(folder / "saved.h5ad", {**params, "output_dir": folder})
    assert_same(genesift.tl.rank_genes(adata, params), from_file)


MATRICES = {
    "csr": lambda x: x,
    "csc-array-int64": lambda x: sparse.csc_array(x, dtype=np.int64),
    "dense-float64": lambda x: x.toarray().astype(np.float64),
    "dense-float16": lambda x: x.toarray().astype(np.float16),
    "fortran-uint16": lambda x: np.asfortranarray(x.toarray().astype(np.uint16)),
    "big-endian": lambda x: x.toarray().astype(">i4"),
    "strided-backwards": lambda x: np.repeat(x.toarray()[::-1], 2, axis=1)[::-1, ::2],
}


@pytest.mark.parametrize("form", MATRICES)
def test_any_matrix_ranks_alike(form, adata, expected):
    adata.layers["counts"] = MATRICES[form](adata.X)
    adata.X = None
    assert_same(genesift.tl.rank_genes(adata, **DESIGN), expected)


def test_the_matrix_is_not_copied_and_no_file_is_written(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    adata = anndata.read_h5ad(example)
    adata.X = np.asfortranarray(adata.X.toarray().astype(np.float64))
    tracemalloc.start()
    genesift.tl.rank_genes(adata, DESIGN)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < adata.X.nbytes / 4
    assert not list(tmp_path.iterdir())

    genesift.tl.rank_genes(adata, DESIGN, output_dir="out")
    assert (tmp_path / "out" / "ranked_targets_contrast.csv").exists()


@pytest.mark.parametrize("changes", [{}, {"donor_key": None}, {"filter": {"cell_type": "type_3"}}])
def test_results_are_stored_and_survive_saving(changes, adata, tmp_path):
    adata.var_names = ["no-symbol", *adata.var_names[1:]]
    table = genesift.tl.rank_genes(adata, DESIGN, key_added="sift", **changes)
    assert adata.var.filter(like="sift_").iloc[0].isna().all()
    ranked = adata.var.iloc[1:].sort_values("sift_rank")
    assert list(ranked.index) == list(ranked.sift_gene) == list(table.gene)
    assert list(ranked.sift_score) == list(table.score)

    adata.write_h5ad(tmp_path / "saved.h5ad")
    saved = anndata.read_h5ad(tmp_path / "saved.h5ad")
    pd.testing.assert_frame_equal(saved.var, adata.var)
    stored = saved.uns["sift"]
    pd.testing.assert_frame_equal(stored["ranking"], table, check_categorical=False)
    record = json.loads(stored["run"])
    assert list(stored["warnings"]) == record["warnings"]
    assert np.isnan(stored["p_value"]) == record["exploratory"] == ("donor_key" in changes)


def test_a_second_run_replaces_the_first(adata, expected):
    genesift.tl.rank_genes(adata, DESIGN, filter={"cell_type": "type_3"})
    columns = list(adata.var)
    assert_same(genesift.tl.rank_genes(adata, DESIGN), expected)
    assert list(adata.var) == columns
    assert adata.var.genesift_score.max() == expected.score[0]


def test_stored_results_do_not_name_the_genes_of_a_later_run(adata, expected):
    adata.var["symbol"] = adata.var_names
    adata.var_names = [f"feature{number}" for number in range(adata.n_vars)]
    genesift.tl.rank_genes(adata, DESIGN, exclude_genes=expected.gene[:3])
    assert_same(genesift.tl.rank_genes(adata, DESIGN), expected)


def test_a_view_ranks_its_cells_and_leaves_its_parent_alone(adata, tmp_path):
    view = adata[adata.obs.cell_type != "type_2"][:, np.arange(1000)[::-1]]
    genesift.tl.rank_genes(view, DESIGN, inplace=False)
    assert view.is_view and "genesift" not in view.uns
    assert_same_as_its_file(view, tmp_path)
    assert "genesift_score" in view.var and "genesift" in view.uns
    assert "genesift_score" not in adata.var and "genesift" not in adata.uns


def test_counts_are_found_in_raw_after_scanpy_has_cut_and_scaled(adata, expected):
    adata.raw = adata.copy()
    adata = adata[:, 700:300:-1].copy()
    adata.X = adata.X.toarray()
    sc.pp.scale(adata)
    assert_same(genesift.tl.rank_genes(adata, DESIGN), expected)
    scores = expected.set_index("gene").score
    assert list(adata.var.genesift_score) == list(scores[adata.var_names])


def test_logged_values_are_read_with_their_base(adata, tmp_path):
    # For a sparse matrix, scanpy would first spend seconds on compiling.
    adata.X = adata.X.toarray()
    sc.pp.normalize_total(adata)
    sc.pp.log1p(adata, base=2)
    adata.X = sparse.csr_matrix(adata.X)
    assert_same_as_its_file(adata, tmp_path)


@pytest.mark.parametrize(
    ("dtype", "control", "case"),
    [
        (bool, np.False_, True),
        ("boolean", False, True),
        (np.uint8, 0, 1),
        ("Int64", -1, 2),
        (np.float32, np.float32(0.1), 0.7),
        (object, "-", "nan+"),
        (pd.CategoricalDtype([3, 2, 1]), 1, 3),
    ],
)
def test_any_column_reads_as_from_a_file(dtype, control, case, adata, tmp_path):
    labels = [control if label == "normal" else case for label in adata.obs.disease]
    if dtype not in (bool, np.uint8):
        labels[5] = None
    adata.obs["disease"] = pd.Series(labels, adata.obs_names, dtype)
    assert_same_as_its_file(adata, tmp_path, control_key=control)


def test_columns_that_no_file_could_hold_are_no_obstacle(adata, expected):
    adata.obs["day"] = pd.Timestamp("2020-01-01")
    adata.obs["mixed"] = [[1], "a", 2.5, None] * (adata.n_obs // 4)
    adata.obs["empty"] = None
    adata.obs["huge"] = np.uint64(2**63)
    adata.obs["bins"] = pd.cut(np.arange(adata.n_obs), 3)
    adata.obs[7] = 1
    assert_same(genesift.tl.rank_genes(adata, DESIGN), expected)


def test_bad_input_names_the_way_out(adata, example):
    with pytest.raises(ValueError, match="to_memory"):
        genesift.tl.rank_genes(anndata.read_h5ad(example, backed="r"), DESIGN)
    with pytest.raises(ValueError, match="the choices are 'X'"):
        genesift.tl.rank_genes(adata, DESIGN, layer="counts")
    with pytest.raises(ValueError, match="disease_key="):
        genesift.tl.rank_genes(adata, "disease")
    adata.X.indices[10] = 10**6
    with pytest.raises(ValueError, match="damaged"):
        genesift.tl.rank_genes(adata, DESIGN)
    assert adata.var.empty and "genesift" not in adata.uns
