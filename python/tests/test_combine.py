"""Phenotypes, trials, case groups and several cohorts, from Python."""

import json

import anndata
import headless
import pandas as pd
import pytest

import genesift


@pytest.fixture
def simulate(command, tmp_path):
    def run(name, *flags):
        size = ["--cells=2000", "--genes=1000", "--detected-genes=300", "--cell-types=3"]
        command("simulate", "--out", f"{name}.h5ad", "--uncompressed", *size, *flags)
        params = json.loads((tmp_path / f"{name}.params.json").read_text())
        truth = json.loads((tmp_path / f"{name}.truth.json").read_text())
        params |= {"annotation": "none", "output_dir": tmp_path / name}
        return tmp_path / f"{name}.h5ad", params, truth["programme"]["genes"]

    return run


@pytest.mark.parametrize(
    ("design", "unit"),
    [("score", "per_unit"), ("ordered", "per_step"), ("trial", "change_from_baseline")],
)
def test_a_design_ranks_alike_from_a_file_and_from_memory(simulate, design, unit):
    path, params, planted = simulate("x", "--design", design, "--null", "--programme", "2")
    ranking = genesift.predict(path, params)
    assert ranking["gene"].head(100).isin(planted).sum() >= 30
    evidence = genesift.tl.rank_genes(anndata.read_h5ad(path), params)
    assert evidence["gene"].tolist() == ranking["gene"].tolist()
    assert set(evidence["effect_unit"]) == {unit}


def test_each_case_group_is_what_predict_gives_for_it(simulate):
    path, params, planted = simulate("x", "--design", "subtypes", "--null", "--programme", "3")
    rankings, shared = genesift.predict_each_case(path, params)
    alone = genesift.predict(path, params | {"case_key": "subtype_b"})
    pd.testing.assert_frame_equal(rankings["subtype_b"], alone)
    assert shared.query("groups_changed == 2")["gene"].isin(planted).sum() >= 30
    assert (params["output_dir"] / "ranked_targets_ensemble.shared.csv").exists()


def test_combine_returns_what_it_writes_and_a_sound_page(simulate, tmp_path, browser):
    paths = []
    for name, cohort in [("first", "1"), ("<b>second", "2")]:
        path, params, planted = simulate(name, "--cohort", cohort, "--null", "--programme", "2")
        genesift.predict(path, params)
        paths.append(params["output_dir"] / "ranked_targets_ensemble.csv")
    both = genesift.combine(paths, tmp_path / "both.csv")
    assert both.attrs["p_value"] < 0.05 and "gene_sets" not in both
    assert not [*tmp_path.glob("both.abundance.*"), *tmp_path.glob("both.pathways.*")]
    assert both.query("fdr <= 0.05 and cohorts_agreeing == 2")["gene"].isin(planted).sum() >= 30
    written = pd.read_csv(tmp_path / "both.csv", float_precision="round_trip")
    assert written.to_numpy().tolist() == both[["gene", "score"]].to_numpy().tolist()

    page = headless.Page(browser, tmp_path / "both.html")
    assert page.text("#verdict h2") == "The cohorts replicate each other"
    assert page.texts(".opener")[0] == both["gene"][0]
    assert "<b>second" in page.texts("#cohorts th")
    assert "Weight" in page.texts("#cohorts th") and "random-effects" in page.text("#methods")
    page.assert_sound()

    with pytest.raises(ValueError, match="count twice"):
        genesift.combine([paths[0], paths[0]])
    genesift.predict(path, params | {"celltype_keys": [], "output_dir": tmp_path / "again"})
    with pytest.raises(ValueError, match="share the samples of 12"):
        genesift.combine([paths[1], tmp_path / "again" / paths[1].name])
    with pytest.raises(FileNotFoundError):
        genesift.combine([paths[0], tmp_path / "absent.csv"])
    with pytest.raises(TypeError, match="list of rankings"):
        genesift.combine(*paths)
