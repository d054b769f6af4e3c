"""The HTML pages, in headless Chromium."""

import json
import subprocess
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from headless import Page, start

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "simulated.h5ad"
PARAMS = {"disease_key": "disease", "control_key": "normal"}
MARKUP = """</script><em class="label" title='a'>&amp; {{ 1 }}</em><!--"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with start(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


def rank(folder, *arguments):
    done = subprocess.run(["rank", *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def rank_genes(folder, data, *flags, **params):
    (folder / "p.json").write_text(json.dumps(PARAMS | params))
    return rank(folder, "--data", data, "--params", "p.json", "--out", "r.csv", *flags)


def report(folder, data, **params):
    rank_genes(folder, data, "--report", **params)
    return folder / "r.html"


@pytest.fixture(scope="module")
def example_report(tmp_path_factory):
    return report(tmp_path_factory.mktemp("example"), EXAMPLE)


@pytest.fixture
def page(browser, example_report):
    return Page(browser, example_report)


@pytest.fixture
def evidence(example_report):
    return pd.read_csv(example_report.with_suffix(".evidence.csv"))


@pytest.fixture
def record(example_report):
    return json.loads(example_report.with_suffix(".run.json").read_text())


def test_search_sort_and_open_a_gene(page, evidence):
    assert page.texts(".opener") == list(evidence.gene[:25])
    page.click("button", "Next")
    assert page.texts(".opener") == list(evidence.gene[25:50])

    for extreme in [evidence.log2_fold_change.max(), evidence.log2_fold_change.min()]:
        page.click("th button", "log2 fold change")
        first = evidence.set_index("gene").loc[page.texts(".opener")[0]]
        assert first.log2_fold_change == pytest.approx(extreme, abs=0.011)

    gene = evidence.iloc[59]
    page.search(gene.gene.lower())
    assert page.texts(".opener")[0] == gene.gene
    page.click(".opener", gene.gene)
    assert page.texts(".detail .drives figcaption") == [gene.cell_type]
    page.click(".opener", gene.gene)
    assert not page.find(".detail")

    page.search("no such gene")
    assert "Nothing matches" in page.text("#status")
    page.click(".heat a", evidence.gene[30])
    assert evidence.gene[30] in page.texts(".open .opener")
    page.assert_sound()


def test_each_point_is_a_donors_expression_in_the_file(page, evidence, record):
    gene, adata = evidence.iloc[0], anndata.read_h5ad(EXAMPLE)
    obs = adata.obs[(adata.obs.cell_type == gene.cell_type) | (gene.cell_type == "whole tissue")]
    expected = {}
    for donor, cells in obs.groupby("donor", observed=True):
        counts = adata[cells.index]
        if len(cells) >= record["params"]["min_cells"]:
            arm = "control" if cells.disease.iloc[0] == "normal" else "case"
            expected[arm, donor] = np.log2(1 + 1e4 * counts[:, gene.gene].X.sum() / counts.X.sum())
    shown = {}
    for arm in ["control", "case"]:
        for tip in page.texts(f".detail .drives circle.{arm} title"):
            donor, rest = tip.split(": ")
            shown[arm, donor] = float(rest.split()[0])
    assert shown == pytest.approx(expected, abs=0.006)


def test_the_page_states_the_run_record(page, record):
    assert record["signal"]["verdict"] in page.text("main > :first-child")
    assert page.texts("#verdict .warnings li") == record["warnings"]
    assert json.loads(page.text("#params")) == record["params"]
    assert all(one["name"] in page.texts("#design tbody th") for one in record["cell_types"])
    compared = [one["name"] for one in record["cell_types"] if one["compared"]]
    assert page.texts(".heat tbody th") == ["whole tissue", *compared]
    assert len(page.find("#cell-map circle")) > 1000


def test_genes_that_annotation_lifted_are_marked(page, evidence):
    top = evidence[:100]
    lifted = top.rank_without_annotation > 100
    assert f"{100 - lifted.sum()} of 100" == page.texts(".tiles dd:not(.note)")[3]
    from_data = evidence.sort_values("rank_without_annotation").gene
    assert page.texts(".shortlist + .shortlist a") == list(from_data[:10])
    for gene in [top.gene[lifted].iloc[0], top.gene[~lifted].iloc[0]]:
        page.search(gene)
        is_marked = "by annotation" in page.texts(".gene:first-child .tag")
        assert is_marked == (gene in set(top.gene[lifted]))


def test_a_gene_shows_its_fdr_and_the_terms_of_its_score(page, evidence, record):
    assert page.texts(".tiles dd:not(.note)")[2] == str(record["significant_genes"])
    gene = evidence.loc[evidence.fdr.idxmin()]
    page.search(gene.gene)
    shown = float(page.texts(".gene:first-child td")[4])
    assert shown == pytest.approx(gene.fdr, rel=0.06)
    if not page.find(".gene:first-child.open"):
        page.click(".opener", gene.gene)
    facts = page.text(".facts")
    assert gene.changed_in in facts and f"prior {gene.score_prior:.2f}" in facts


def test_the_legend_picks_out_a_cell_type(page):
    key, colour = page.texts(".legend button")[1], "#CC6677"
    page.click(".legend button", key)
    own = page.texts(f".map circle[fill='{colour}']:not(.dim)")
    assert own and len(page.texts(".map circle:not(.dim)")) == 2 * len(own)
    page.click(".legend button", key)
    assert not page.find(".dim")


def test_the_overlaps_are_those_of_the_workflows_own_rankings(browser, tmp_path):
    page = Page(browser, report(tmp_path, EXAMPLE, workflow="network"))
    rank_genes(tmp_path, EXAMPLE, "--workflow", "all")
    names = page.texts("#agreement tbody th")
    tops = [set(pd.read_csv(tmp_path / f"r_{name}.csv").gene[:100]) for name in names]
    expected = ["" if top is tops[0] else str(len(top & tops[0])) for top in tops]
    assert len(names) == 5 and page.texts("#agreement tbody tr:first-child td") == expected


def test_a_report_changes_no_other_file_and_a_stale_one_is_named(tmp_path):
    def files(*flags, **params):
        done = rank_genes(tmp_path, EXAMPLE, *flags, workflow="contrast", **params)
        return {path.name: path.read_bytes() for path in tmp_path.glob("r.*")}, done.stderr

    with_page, _ = files("--report")
    without, warnings = files()
    assert without == with_page and "r.html is from an earlier run" in warnings


def test_labels_stay_text(browser, tmp_path):
    adata = anndata.read_h5ad(EXAMPLE)
    for column in ["disease", "donor", "cell_type"]:
        labels = adata.obs.pop(column)
        adata.obs[f"<em>{column}"] = labels.cat.rename_categories(lambda label: label + MARKUP)
    adata.write_h5ad(tmp_path / "<em>.h5ad")
    planted = json.loads(EXAMPLE.with_suffix(".truth.json").read_text())["programme"]["genes"]
    (tmp_path / "<em>.gmt").write_text("\t".join([MARKUP, "", *planted]))
    keys = {"donor_key": "<em>donor", "celltype_keys": "<em>cell_type", "annotation": "<em>.gmt"}
    keys |= {"disease_key": "<em>disease", "control_key": "normal" + MARKUP}
    page = Page(browser, report(tmp_path, "<em>.h5ad", **keys))
    page.click("button", "Open all")

    assert not page.find("em") and len(page.find("script")) == 2
    places = ["h1", "#design", "#signal", "#stability", ".heat", ".legend", ".gene", ".facts"]
    for place in [*places, ".panels figcaption", ".panels title"]:
        assert MARKUP in page.text(place), place
    page.assert_sound()


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"donor_key": None}, "not biological replicates"),
        ({"celltype_keys": []}, "clusters that were found without the labels"),
        ({"permutations": 9}, "Too few permutations to tell signal from chance"),
        ({"permutations": 0, "annotation": "none"}, "Not checked against chance"),
    ],
)
def test_runs_that_lack_something_say_so(browser, tmp_path, params, words):
    page = Page(browser, report(tmp_path, EXAMPLE, **params))
    assert words in page.text("main") and page.find(".detail circle")
    page.assert_sound()


@pytest.mark.parametrize("by", [["donor"], ["donor", "cell_type"]])
def test_sums_per_sample(browser, tmp_path, by):
    adata = anndata.read_h5ad(EXAMPLE)
    groups = adata.obs.groupby(["disease", *by], observed=True).indices
    sums = np.vstack([np.asarray(adata.X[rows].sum(0)) for rows in groups.values()])
    obs = pd.DataFrame(list(groups), columns=["disease", *by]).rename(index=str)
    anndata.AnnData(sums, obs, adata.var).write_h5ad(tmp_path / "x.h5ad")
    page = Page(browser, report(tmp_path, "x.h5ad"))
    assert len(page.find("#cell-map figure:first-child circle")) == obs.donor.nunique()
    assert "Sample map" in page.text("nav") and page.find(".detail circle")
    page.assert_sound()


@pytest.mark.parametrize(("cell_types", "donors"), [(60, 4), (2, 500)])
def test_large_designs_give_a_page_that_can_be_mailed(browser, tmp_path, cell_types, donors):
    sizes = {"cells": 16000, "genes": 1500, "detected-genes": 300, "cell-types": cell_types}
    sizes |= {"case-donors": donors // 2, "control-donors": donors // 2}
    rank(tmp_path, "simulate", "--out=x.h5ad", *(f"--{key}={size}" for key, size in sizes.items()))
    path = report(tmp_path, "x.h5ad", max_cells=6000, permutations=99)
    page = Page(browser, path)
    assert len(page.find(".legend li")) == cell_types
    assert len(page.find("#design details tbody tr")) == donors
    assert path.stat().st_size < 3e6
    page.assert_sound()


def test_the_page_of_a_comparison(browser, tmp_path, evidence):
    (tmp_path / "a.txt").write_text("\n".join(evidence.gene[:50]))
    (tmp_path / "b.txt").write_text("\n".join(evidence.gene[::20]))
    (tmp_path / "<em>.gmt").write_text("\t".join(["set", "", *evidence.gene[::20]]))
    shared = {"data": str(EXAMPLE), "params": PARAMS}
    study = {
        "indications": [{"name": name, "truth": f"{name}.txt", **shared} for name in "ab"],
        "workflows": ["attribution"],
        "priors": ["<em>.gmt"],
        "label_permutations": 1,
    }
    (tmp_path / "study.json").write_text(json.dumps(study))
    rank(tmp_path, "compare", "study.json", "--out", ".")
    comparison = json.loads((tmp_path / "comparison.json").read_text())
    page = Page(browser, tmp_path / "comparison.html")

    assert page.text(".verdict h2") == "Selected: " + comparison["selection"]["selected"]
    lifts = [f"{one['outcomes'][0]['lift']:.2f}" for one in comparison["indications"]]
    assert page.texts("#lifts td")[:2] == lifts
    assert f"{comparison['cross_scores'][0]['lift']:.2f}" == page.texts("#across td")[1]
    doubts = page.text("#verdict .warnings")
    assert "On b, the baseline" in doubts and "On a, the baseline" not in doubts
    assert "ranking of b fits the truth of a" in doubts and "ranking of a fits" not in doubts
    assert not page.find("em") and "annotation_count_<em>" in page.text("svg text")
    page.assert_sound()
