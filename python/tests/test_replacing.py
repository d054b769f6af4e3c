"""A call replaces only an earlier result of its own kind."""

from pathlib import Path

import anndata
import pytest

import genesift
import genesift.evaluation
import genesift.io

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def needs_force(path, call):
    before = Path(path).read_bytes()
    with pytest.raises(ValueError, match=f"{path} exists and is not"):
        call()
    assert Path(path).read_bytes() == before
    call(force=True)
    assert Path(path).read_bytes() != before
    call()


def test_an_import_that_was_annotated_since_is_spared():
    Path("t.csv").write_text("gene,a,b\nTP53,4,0\nACTB,90,75\n")
    data = anndata.read_h5ad(genesift.io.import_counts("t.csv", "x.h5ad"))
    data.obs["mine"] = [1, 2]
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.write_h5ad("x.h5ad")
    needs_force("x.h5ad", lambda **force: genesift.io.import_counts("t.csv", "x.h5ad", **force))


def test_a_gold_set_and_a_combination_spare_other_files(example, params):
    for name in ["ground_truth_genes.csv", "both.csv"]:
        Path(name).write_text("my notes")
    Path("genes.txt").write_text("TP53\nACTB\n")
    truth = genesift.evaluation.truth
    needs_force("ground_truth_genes.csv", lambda **force: truth(".", source="genes.txt", **force))

    donors = anndata.read_h5ad(example).obs.sort_values("disease")["donor"].unique().tolist()
    for name, others in [("a", donors[::2]), ("b", donors[1::2])]:
        more = {"donor_key": "donor", "exclude_donors": others}
        genesift.predict(example, {**params, "output_dir": name, **more})
    runs = [f"{name}/ranked_targets_contrast.csv" for name in "ab"]
    needs_force("both.csv", lambda **force: genesift.combine(runs, "both.csv", **force))


def test_a_run_with_its_page_and_its_proteins_is_one_result(small, params):
    adata, example = anndata.read_h5ad(small), small
    del params["output_dir"]
    ranking, page = (Path(f"ranked_targets_contrast.{ending}") for ending in ["csv", "html"])
    genesift.tl.rank_genes(adata, params, report=True)
    assert page.exists() and not ranking.exists()
    genesift.predict(example, params)
    assert not page.exists()
    earlier = ranking.read_text()
    genesift.tl.rank_genes(adata, params, report=True, annotation="none")
    assert page.exists() and ranking.read_text() != earlier

    proteins = Path("ranked_targets_contrast.proteins.csv")
    adata.obsm["protein"] = adata.X[:, :20]
    genesift.tl.rank_genes(adata, params, output_dir=".", inplace=False)
    assert proteins.exists()
    genesift.predict(example, params)
    assert not proteins.exists()

    ranking.chmod(0o444)
    with pytest.raises(ValueError, match="write-protected"):
        genesift.predict(example, params)
