"""Antibodies in obsm give one table, from memory and from the files that anndata writes."""

import tracemalloc

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import genesift
from genesift import tl

pytestmark = pytest.mark.filterwarnings("ignore")
DESIGN = {"disease_key": "disease", "control_key": "normal", "workflow": "contrast"}
NAMES = ["CD4", "CD19", "Hashtag_1", "CD14", "IgG1 isotype", "HTO-2", "CD8a"]
FORMS = {
    "frame": lambda counts: counts,
    "mixed frame": lambda counts: counts.astype({"CD4": "Int64", "CD19": "f4", "HTO-2": str}),
    "array": lambda counts: counts.to_numpy("f4"),
    "csr": lambda counts: sparse.csr_matrix(counts.to_numpy()),
    "csc": lambda counts: sparse.csc_matrix(counts.to_numpy()),
}


@pytest.fixture(scope="module")
def cells(small):
    return anndata.read_h5ad(small)[:, :600].copy()


@pytest.fixture
def adata(cells):
    return cells.copy()


@pytest.fixture(scope="module")
def counts(cells):
    means = np.full((cells.n_obs, len(NAMES)), 5)
    means[cells.obs.disease == "disease", :3] *= [4, 1, 9]
    return pd.DataFrame(np.random.default_rng(0).poisson(means), cells.obs_names, NAMES)


@pytest.fixture(scope="module")
def expected(cells, counts):
    """The ranking and the proteins where the antibodies are features, as Cell Ranger gives them."""
    both = anndata.concat(
        [cells, anndata.AnnData(sparse.csr_matrix(counts), counts[[]], counts.T[[]])], axis=1
    )
    both.obs = cells.obs
    both.var["feature_types"] = ["Gene Expression"] * cells.n_vars + ["Antibody Capture"] * len(
        NAMES
    )
    return tl.rank_genes(both, DESIGN), tl.proteins(both).astype(object), both


def from_file(adata, path):
    """The ranking and the proteins, if there are any."""
    getattr(adata, f"write_{path.suffix[1:]}")(path)
    ranking = genesift.predict(path, {**DESIGN, "output_dir": path.parent})
    written = path.with_name("ranked_targets_contrast.proteins.csv")
    return ranking, pd.read_csv(written, float_precision="round_trip") if written.exists() else None


def test_the_change_is_found_and_hashtags_are_left_out(expected):
    _, table, _ = expected
    assert set(table.protein) == set(NAMES) - {"Hashtag_1", "HTO-2"}
    assert set(table.query("fdr <= 0.05 and log2_fold_change > 1").protein) == {"CD4"}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(form, adata, counts, expected, tmp_path):
    adata.obsm["protein_expression"] = FORMS[form](counts)
    adata.uns["protein_names"] = NAMES[::-1] if "frame" in form else NAMES
    for name in ["x.h5ad", "x.zarr"] if form in ("frame", "array") else ["x.h5ad"]:
        (tmp_path / name[2:]).mkdir()
        _, written = from_file(adata.copy(), tmp_path / name[2:] / name)
        pd.testing.assert_frame_equal(written.astype(object), expected[1])
    tl.rank_genes(adata, DESIGN)
    pd.testing.assert_frame_equal(tl.proteins(adata).astype(object), expected[1])


def test_antibodies_in_x_are_found_beside_genes_in_raw(cells, expected):
    adata = expected[2].copy()
    adata.raw = cells
    tl.rank_genes(adata, DESIGN, layer="raw")
    pd.testing.assert_frame_equal(tl.proteins(adata).astype(object), expected[1])


def test_an_array_without_names_has_numbers(adata, counts, tmp_path):
    adata.obsm["ADT"], adata.uns["ADT_names"] = counts.to_numpy(), NAMES[1:]
    _, written = from_file(adata, tmp_path / "x.h5ad")
    tl.rank_genes(adata, DESIGN)
    assert list(tl.proteins(adata).protein) == list(written.protein.str.removeprefix("'"))
    assert written.protein.nunique() == len(NAMES)


@pytest.mark.parametrize("place", ["x.h5ad", "x.zarr"])
def test_log_ratios_are_refused_and_the_ranking_still_comes(
    place, adata, counts, expected, tmp_path
):
    logs = np.log1p(counts)
    adata.obsm["protein_clr"] = logs.sub(logs.mean(axis=1), axis=0)
    with pytest.warns(genesift.GenesiftWarning, match="'obsm/protein_clr' are not counts"):
        ranking, written = from_file(adata, tmp_path / place)
    assert written is None and list(ranking.score) == list(expected[0].score)


ODD = {
    "log ratios": lambda counts: np.log1p(counts) - 2,
    "text": lambda counts: counts.astype(str) + " copies",
    "objects": lambda counts: np.full(counts.shape, None),
    "cube": lambda counts: np.ones((len(counts), 4, 2)),
}


@pytest.mark.parametrize("form", ODD)
def test_an_odd_entry_in_memory_stops_no_run(form, adata, counts, expected):
    adata.obsm["protein"], adata.uns["protein_names"] = ODD[form](counts), [["a"], "b"]
    adata.uns["adt_names"] = np.array("one")
    with pytest.warns(genesift.GenesiftWarning, match="Antibodies were not tested"):
        assert list(tl.rank_genes(adata, DESIGN).score) == list(expected[0].score)
    with pytest.raises(ValueError, match="'obsm/protein' are not counts"):
        tl.proteins(adata)


def test_only_the_counts_are_touched_and_they_are_not_copied(adata, counts, expected):
    wide = np.ones((adata.n_obs, 1900))
    adata.obsm["protein_counts"] = pd.DataFrame(wide, adata.obs_names).add_prefix("p")
    for key in ["X_pca", "protein_umap", "protein_dsb"]:
        adata.obsm[key] = np.tile(wide, 2).astype("f2")
    adata.obsm["notes"] = counts.astype(str)
    tracemalloc.start()
    ranking = tl.rank_genes(adata, DESIGN, inplace=False, celltype_keys=[])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(ranking) == len(expected[0]) and peak < wide.nbytes / 4

    adata.obsm["protein_counts"] = counts
    view = adata[::-1][::-1]
    tl.rank_genes(view, DESIGN)
    pd.testing.assert_frame_equal(tl.proteins(view).astype(object), expected[1])
