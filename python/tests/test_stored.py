"""What `genesift.tl.rank_genes` gives a notebook beyond the ranking."""

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import genesift

pytestmark = pytest.mark.filterwarnings("ignore::genesift.GenesiftWarning")
DESIGN = {"disease_key": "disease", "control_key": "normal", "workflow": "contrast"}
# Under a third of the example's cells.
SAMPLED = {**DESIGN, "max_cells": 800, "max_cells_per_type": 400}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("out")


@pytest.fixture(scope="module")
def ranked(example, folder):
    adata = anndata.read_h5ad(example)
    genesift.tl.rank_genes(adata, SAMPLED, output_dir=folder)
    return adata


def test_every_cell_has_an_association_that_follows_the_planted_programme(ranked, planted):
    assert np.isfinite(ranked.obs.genesift_association).all()
    cells = ranked[ranked.obs.cell_type == "type_1"]
    counts = cells.to_df()
    activity = np.log(counts[planted].sum(axis=1) / counts.sum(axis=1))
    assert np.corrcoef(activity, cells.obs.genesift_association)[0, 1] > 0.5


@pytest.mark.parametrize("form", [sparse.csc_matrix, lambda x: x.toarray()], ids=["csc", "dense"])
def test_storage_and_threads_change_no_association(form, adata, ranked):
    adata.X = form(adata.X)
    genesift.tl.rank_genes(adata, SAMPLED, threads=1)
    pd.testing.assert_series_equal(adata.obs.genesift_association, ranked.obs.genesift_association)


def test_cells_that_were_left_out_have_no_association(adata):
    adata.obs.loc[adata.obs_names[:7], "disease"] = None
    adata.X.data[adata.X.indptr[20] : adata.X.indptr[21]] = 0
    genesift.tl.rank_genes(adata, DESIGN, filter={"cell_type": ["type_1", "type_2", "type_3"]})
    is_out = adata.obs.disease.isna() | (adata.obs.cell_type == "type_4")
    is_out.iloc[20] = True
    assert list(adata.obs.genesift_association.isna()) == list(is_out)


def test_a_bulk_sample_has_an_association(adata):
    sums = sc.get.aggregate(adata, ["donor", "disease"], "sum")
    genesift.tl.rank_genes(sums, DESIGN, donor_key="donor")
    means = sums.obs.groupby("disease", observed=True).genesift_association.mean()
    assert sums.obs.genesift_association.notna().all() and means["disease"] > means["normal"]


def test_clusters_cover_every_cell_and_the_command_writes_the_same(
    adata, example, truth, command, tmp_path
):
    params = {**SAMPLED, "celltype_keys": []}
    genesift.tl.rank_genes(adata, params)
    obs, markers = adata.obs, adata.uns["genesift"]["markers"]
    assert obs.genesift_cluster.notna().all()
    types = obs.groupby("genesift_cluster", observed=True).cell_type.agg(lambda own: own.mode()[0])
    assert adjusted_rand_score(obs.cell_type, obs.genesift_cluster.map(types)) > 0.9
    assert set(types.index) == set(adata.uns["genesift"]["effects"].cell_type) - {"whole tissue"}
    for cluster, cell_type in types.items():
        best = markers.gene[markers.cluster == cluster].iloc[0]
        assert best in truth["markers"][int(cell_type[-1]) - 1]["genes"]

    command("--data", example, "--out", "r.csv", "--per-cell", params=params)
    cells = pd.read_csv(tmp_path / "r.cells.csv", index_col="cell")
    assert list(cells.index) == list(obs.index) and list(cells.cluster) == list(
        obs.genesift_cluster
    )
    assert list(cells.association) == pytest.approx(list(obs.genesift_association), abs=1e-4)

    adata.write_h5ad(tmp_path / "saved.h5ad")
    saved = anndata.read_h5ad(tmp_path / "saved.h5ad")
    pd.testing.assert_frame_equal(saved.uns["genesift"]["markers"], markers)
    again = genesift.tl.rank_genes(saved, DESIGN)
    assert set(again.cell_type.dropna()) <= {"whole tissue", *obs.cell_type}
    assert "genesift_cluster" not in saved.obs and not len(saved.uns["genesift"]["warnings"])


def test_the_effects_are_those_of_the_file(ranked, folder):
    written = pd.read_csv(folder / "ranked_targets_contrast.effects.csv")
    stored = ranked.uns["genesift"]["effects"].astype({"gene": str, "cell_type": str})
    pd.testing.assert_frame_equal(stored, written, check_dtype=False)


def test_labels_come_back_without_the_guard_of_the_files(adata, tmp_path):
    names = {"type_1": "=1", "type_2": "2", "type_3": '\'3, "x"', "type_4": "NA+"}
    adata.obs["cell_type"] = adata.obs.cell_type.cat.rename_categories(names)
    adata.obs["donor"] = adata.obs.donor.cat.codes.astype(int) + 1000
    table = genesift.tl.rank_genes(adata, DESIGN, annotation="none", output_dir=tmp_path)
    labels = {"whole tissue", *names.values()}
    assert set(table.cell_type.dropna()) == labels and "=1" in set(table.changed_in)
    for source in [adata, tmp_path / "ranked_targets_contrast.effects.csv"]:
        assert set(genesift.tl.signed_effects(source).columns) == labels


def test_the_signed_table_has_the_planted_directions(ranked, truth, folder):
    table, shifts = genesift.tl.signed_effects(ranked), truth["shifts"]
    assert table.index.is_unique and np.isfinite(table.to_numpy()).all()
    own = table.loc[shifts["genes"], shifts["cell_type"]]
    assert set(own.index[own < 0]) == set(shifts["down"])

    path = folder / "ranked_targets_contrast.effects.csv"
    pd.testing.assert_frame_equal(genesift.tl.signed_effects(path), table)
    written = pd.read_csv(path).set_index(["gene", "cell_type"])
    changes = genesift.tl.signed_effects(ranked, "log2_fold_change", fill=np.nan).stack().dropna()
    assert changes.to_dict() == pytest.approx(written.log2_fold_change.to_dict())
    t = written.log2_fold_change / written.standard_error
    assert list(table.stack()[t.index]) == pytest.approx(list(t))


def test_the_signed_table_names_the_way_out(adata, ranked):
    with pytest.raises(ValueError, match="call genesift.tl.rank_genes"):
        genesift.tl.signed_effects(adata)
    with pytest.raises(ValueError, match="not a table of effects"):
        genesift.tl.signed_effects(ranked.uns["genesift"]["ranking"])
    with pytest.raises(ValueError, match="not 'score'"):
        genesift.tl.signed_effects(ranked, "score")
    genesift.tl.rank_genes(adata, DESIGN, donor_key=None)
    with pytest.raises(ValueError, match="use statistic='log2_fold_change'"):
        genesift.tl.signed_effects(adata)
    assert (genesift.tl.signed_effects(adata, "log2_fold_change") < 0).any(axis=None)


def test_the_page_is_the_commands_from_a_file_or_from_memory(
    adata, example, example_run, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    page, expected = tmp_path / "ranked_targets_ensemble.html", example_run.path.read_text()
    table = genesift.tl.rank_genes(example, DESIGN, workflow="ensemble", report=True)
    assert list(table.gene) == list(example_run.evidence.gene)
    assert list(tmp_path.iterdir()) == [page] and page.read_text() == expected
    genesift.tl.rank_genes(adata, DESIGN, workflow="ensemble", report=True, inplace=False)
    assert page.read_text().replace("an AnnData in memory", example.name) == expected
