"""What the HTML pages say of each kind of study, in headless browsers."""

import itertools
import json
import re

import anndata
import numpy as np
import pandas as pd
import pytest
from headless import LAPTOP, PARAMS, PHONE, Page, Run, rank, rank_genes, simulate

from _genesift import engine

OUR_WORDS = "h2, h3, th, dt, dd, option, figcaption, .lead, .note, .prose"


@pytest.fixture
def page(browser, example_run):
    return Page(browser, example_run.path)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    simulate(folder)
    return folder / "x.h5ad"


def assert_a_shortlist_can_be_taken(browser, run):
    """Filters, pastes, selects and downloads on a phone, and leaves a gene open on a laptop."""
    rising = list(run.evidence.gene[run.evidence.direction == "up"])
    page = Page(browser, run.path, PHONE)
    page.choose(direction="up")
    assert page.download() == run.csv(rising)
    page.search("\n".join(rising[:3]))
    page.click("#select-page")
    page.click("#clear")
    assert page.download() == run.csv(rising[:3])
    page.click(".opener", rising[0])
    assert page.find(".detail .drives circle")
    page.assert_sound()
    page.resize(LAPTOP)
    page.assert_sound()
    assert_plain_words(page)
    return page


def assert_plain_words(page):
    """The params, which repeat the run, are folded away."""
    text = page.run("return document.body.innerText")
    assert not re.findall(r"\barms?\b|min_cells|driving_donor|_one_donor|one_arm", text)


def test_the_first_screen_has_both_lists_with_their_directions(page, example_run):
    evidence = example_run.evidence
    changed = evidence.query("fdr <= 0.05").sort_values("rank_without_annotation")
    for place, genes in [("#leading", evidence[:10]), ("#changed", changed[:10])]:
        assert page.texts(f"{place} [data-gene]") == list(genes.gene)
        shown = np.array(page.texts(f"{place} td.n:not(.tablet)"), float).reshape(-1, 2)
        assert shown == pytest.approx(genes[["log2_fold_change", "fdr"]].to_numpy(), rel=0.06)
        up = (genes.direction == "up").sum()
        words = f"{up} of 10 are higher" if up >= 5 else f"{10 - up} of 10 are lower"
        assert page.text(f"{place} b") == f"{words} in cases"
        bottom = "return arguments[0].getBoundingClientRect().bottom"
        assert page.run(bottom, page.find(f"{place} table")[0]) < LAPTOP[1]
    factors = zip(evidence.score_evidence[:10], evidence.score_prior[:10], strict=True)
    assert page.texts("#leading td.tablet") == [f"{a:.1f} \u00d7 {b:.1f}" for a, b in factors]
    page.click("#changed p a", f"All {len(changed)}")
    assert page.genes() == list(changed.gene)


def test_the_page_states_the_run_record(page, example_run):
    record = example_run.record
    assert record["signal"]["verdict"] in page.text("main > :first-child")
    assert page.texts(".tiles dd:not(.note)")[2] == str(record["significant_genes"])
    assert json.loads(page.text("#params")) == record["params"]
    assert all(one["name"] in page.texts("#design tbody th") for one in record["cell_types"])
    compared = [one["name"] for one in record["cell_types"] if one["compared"]]
    assert page.texts("#heat-map tbody th") == ["whole tissue", *compared]
    assert len(page.texts("#cell-map circle")) > 1000
    assert not page.find("#signal td .tag")
    assert len(page.find("#depth circle")) == len(record["donors"])
    prose = page.text(".prose")
    left_out = [name for name, purpose in engine.workflows() if purpose[:-1] not in prose]
    assert left_out == ["embedding"]


def test_genes_that_annotation_lifted_are_marked(page, example_run):
    top = example_run.evidence[:100]
    lifted = top.rank_without_annotation > 100
    assert f"{100 - lifted.sum()} of 100" == page.texts(".tiles dd:not(.note)")[3]
    page.choose(flags="by_annotation")
    assert page.genes() == list(top.gene[lifted])
    assert page.texts(".gene .tag").count("by annotation") == 25


def test_the_legend_picks_out_a_cell_type(page):
    key, colour = page.texts(".legend button")[1], "#CC6677"
    page.click(".legend button", key)
    own = page.texts(f".map circle[fill='{colour}']:not(.dim)")
    assert own and len(page.texts(".map circle:not(.dim)")) == 2 * len(own)
    page.click(".legend button", key)
    assert not page.find(".dim")


def test_the_overlaps_are_those_of_the_workflows_own_rankings(browser, tmp_path, small):
    page = Page(browser, Run(tmp_path, small, workflow="network").path)
    rank_genes(tmp_path, small, "--workflow", "all")
    names = page.texts("#agreement tbody th")
    tops = [set(pd.read_csv(tmp_path / f"r_{name}.csv").gene[:100]) for name in names]
    expected = ["" if top is tops[0] else str(len(top & tops[0])) for top in tops]
    assert len(names) == 5 and page.texts("#agreement tbody tr:first-child td") == expected


def test_extras_change_no_other_file_and_stale_ones_are_removed(tmp_path, small):
    def files(*flags, **params):
        done = rank_genes(tmp_path, small, *flags, workflow="contrast", **params)
        return {path.name: path.read_bytes() for path in tmp_path.glob("r.*")}, done.stderr

    with_extras, _ = files("--report", "--per-cell")
    without, warnings = files()
    for name in ["r.html", "r.cells.csv"]:
        assert with_extras.pop(name) and f"Removed {name}" in warnings
    assert without == with_extras


def test_warnings_are_plain_and_lead_to_what_they_speak_of(browser, tmp_path):
    simulate(tmp_path, control_donors=2, case_donors=3, case_depth=3, ambient=2, cell_types=4)
    run = Run(tmp_path, "x.h5ad")
    page = Page(browser, run.path)
    warnings = page.texts("#verdict .warnings li")
    assert len(warnings) == len(run.record["warnings"])
    assert "worst_rank_without_one_donor" in " ".join(run.record["warnings"])
    assert_plain_words(page)
    for words, place in [
        ("as deep", "#depth"),
        ("two donors", "#stability"),
        ("ambient", "#search"),
    ]:
        (at,) = [at for at, warning in enumerate(warnings) if words in warning]
        page.click(f"#verdict .warnings li:nth-child({at + 1}) a")
        top = page.run("return arguments[0].getBoundingClientRect().top", page.find(place)[0])
        assert 0 < top < 100, words
    is_ambient = run.evidence["flags"].str.contains("ambient", na=False)
    assert page.genes() == list(run.evidence.gene[is_ambient])
    aucs = [one for one in run.record["signal"]["cell_types"] if one["held_out_auc"] is not None]
    assert aucs and page.texts("#signal td .tag") == ["few donors"] * len(aucs)


def test_a_study_without_signal_has_no_changed_genes(browser, tmp_path):
    simulate(tmp_path, programme=0, shifts=0, rare_state=0, rewiring=0, artefact=0)
    page = Page(browser, Run(tmp_path, "x.h5ad").path)
    assert page.text(".verdict h2") == "No signal detected"
    assert "no gene reaches" in page.text("#changed") and not page.find("#changed table")
    page.choose(fdr="0.05")
    assert page.text("#status") == "Nothing matches"
    assert "Pathways: none changed" in page.text("#findings") and not page.find("#pathways .heat")
    assert not page.find("#proteins") and "Proteins" not in page.text("nav")
    page.assert_sound()


def test_an_exploratory_run_shows_no_test(browser, tmp_path, small):
    page = assert_a_shortlist_can_be_taken(browser, Run(tmp_path, small, donor_key=None))
    assert "not biological replicates" in page.text("main")
    assert "lacks replicate donors" in page.text("#signalling") and not page.find("#findings")
    assert page.find("#abundance circle") and page.find("#pathways .heat button")
    assert "FDR" not in page.text("#abundance, #pathways")
    assert "FDR" not in page.text("th, label, dt, h3, figcaption")


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"celltype_keys": [], "permutations": 9}, ["What marks each", "Too few permutations"]),
        ({"permutations": 0, "annotation": "none"}, ["Not checked against", "No annotation"]),
    ],
)
def test_runs_that_lack_something_say_so(browser, tmp_path, small, params, words):
    page = Page(browser, Run(tmp_path, small, **params).path)
    page.click(".opener")
    assert all(one in page.text("main") for one in words) and page.find(".detail circle")
    page.assert_sound()


@pytest.mark.parametrize("by", [["donor"], ["donor", "cell_type"]])
def test_sums_per_sample(browser, tmp_path, small, by):
    adata = anndata.read_h5ad(small)
    groups = adata.obs.groupby(["disease", *by], observed=True).indices
    sums = np.vstack([np.asarray(adata.X[rows].sum(0)) for rows in groups.values()])
    obs = pd.DataFrame(list(groups), columns=["disease", *by]).rename(index=str)
    anndata.AnnData(sums, obs, adata.var).write_h5ad(tmp_path / "x.h5ad")
    page = assert_a_shortlist_can_be_taken(browser, Run(tmp_path, "x.h5ad"))
    assert len(page.find("#cell-map figure:first-child circle")) == obs.donor.nunique()
    assert "Sample map" in page.text("nav")
    assert "the rows are sums" in page.text("#abundance") and not page.find("#abundance svg")
    assert ("compared no cell type" in page.text("#signalling")) == (by == ["donor"])


def test_a_tissue_of_one_cell_type_is_listed_once(browser, tmp_path, small):
    page = assert_a_shortlist_can_be_taken(
        browser, Run(tmp_path, small, filter={"cell_type": "type_1"}, celltype_keys="cell_type")
    )
    places = ["#cell-types", "#signal", "#heat-map", ".detail .effects"]
    assert [page.texts(f"{place} tbody th") for place in places] == [["type_1"]] * 4
    assert page.texts(".detail figcaption") == page.texts("#volcano-type option") == ["type_1"]
    assert "fewer than two cell types" in page.text("#abundance")


def test_an_interaction_shows_its_four_groups(browser, tmp_path, small):
    adata = anndata.read_h5ad(small)
    obs = adata.obs
    # Unequal groups, so that no two can be mistaken for each other.
    donors = obs.groupby("disease", observed=True).donor.unique()
    first = [*donors["normal"][:2], *donors.drop("normal").iloc[0][:3]]
    obs["diet"] = np.where(obs.donor.isin(first), "chow", "<em>fat")
    adata.write_h5ad(tmp_path / "x.h5ad")
    run = Run(tmp_path, "x.h5ad", interaction_key="diet", interaction_reference="chow")
    page = assert_a_shortlist_can_be_taken(browser, run)
    assert page.text("h1").endswith("against normal differs by diet") and not page.find("em")
    assert (
        page.text("[name=direction] [value=up]") == "up in cases at “<em>fat”, relative to “chow”"
    )
    assert not re.findall("(?:higher|lower) in cases|cases over controls", page.text(OUR_WORDS))
    assert "“<em>fat” (3 case and 4 control donors)" in page.text("#methods .prose")

    obs["group"] = np.where(obs.disease == "normal", "control", "case")
    order = list(itertools.product(["chow", "<em>fat"], ["control", "case"]))
    sizes = obs.groupby(["diet", "group"], observed=True).donor.agg(["nunique", "size"]).loc[order]
    assert page.texts("#cell-types .strong td") == [f"{one:,}" for one in sizes.to_numpy().flat]
    for panel in [".detail .drives", "#abundance figure:first-child"]:
        assert set(page.points(panel)) == set(
            zip(obs.donor, obs.group + ", " + obs.diet.astype(str), strict=True)
        )
        said = [
            re.search(r"\((\w+), (.*);", tip).group(2, 1) for tip in page.texts(f"{panel} title")
        ]
        assert [group for group, _ in itertools.groupby(said)] == order
    gene = run.evidence.loc[page.text(".open .opener")]
    own = run.effects.set_index(["gene", "cell_type"]).loc[gene.gene, gene.cell_type]
    at_levels = [own.log2_fold_change_reference, own.log2_fold_change_other]
    assert page.texts(".detail .effects thead th")[-2:] == ["Effect at chow", "Effect at <em>fat"]
    assert page.numbers(".detail .effects td")[3:5] == pytest.approx(at_levels, abs=0.006)


@pytest.mark.parametrize(("cell_types", "donors"), [(60, 4), (2, 500)])
def test_large_designs(browser, tmp_path, cell_types, donors):
    sizes = {"cells": 16000, "genes": 1500, "detected_genes": 300, "cell_types": cell_types}
    simulate(tmp_path, **sizes, case_donors=donors // 2, control_donors=donors // 2)
    run = Run(tmp_path, "x.h5ad", max_cells=6000, permutations=99)
    page = assert_a_shortlist_can_be_taken(browser, run)
    assert len(page.texts("#design details tbody tr")) == donors
    assert run.path.stat().st_size < 3e6

    gene = page.text(".open .opener")
    assert len(page.texts(".detail .effects tbody th")) == (run.effects.gene == gene).sum()
    boxes = page.run("return [...document.querySelectorAll('.map text')].map(one => one.getBBox())")
    assert len(boxes) == len(page.find(".legend li")) == cell_types
    for a, b in itertools.permutations(boxes, 2):
        is_beside = a["x"] + a["width"] <= b["x"] or b["x"] + b["width"] <= a["x"]
        assert is_beside or abs(a["y"] - b["y"]) >= a["height"]


@pytest.mark.parametrize(
    ("design", "effect", "rising", "columns"),
    [
        ("score", "log2 fold change per unit", "higher at higher score", ["score"]),
        ("ordered", "log2 fold change per step", "higher at higher severity", ["severity"]),
        ("trial", "log2 difference in change", "up in cases, relative to controls", ["visit"]),
    ],
)
def test_phenotypes_and_trials_have_their_own_words(
    browser, tmp_path, design, effect, rising, columns
):
    run = Run(tmp_path, "x.h5ad", design=simulate(tmp_path, design=design))
    page = assert_a_shortlist_can_be_taken(browser, run)
    for place in [".short thead th", "#gene-table > thead th", ".detail .effects thead th"]:
        assert effect in page.texts(place)
    assert page.text("[name=direction] [value=up]") == rising
    if design != "trial":
        assert not re.findall(r"\b(?:cases?|controls?)\b", page.text(OUR_WORDS), re.IGNORECASE)

    gene = run.evidence.loc[page.text(".open .opener")]
    assert float(page.text(".open .log2_fold_change")) == pytest.approx(
        gene.log2_fold_change, rel=0.05
    )
    adata, points = anndata.read_h5ad(tmp_path / "x.h5ad"), page.points(".detail .drives")
    obs = adata.obs[(adata.obs.cell_type == gene.cell_type) | (gene.cell_type == "whole tissue")]
    samples = obs.groupby(["donor", *columns], observed=True)
    assert len(points) == len(samples)
    for (donor, value), cells in samples:
        counts = adata[cells.index]
        level = np.log2(1 + 1e4 * counts[:, gene.gene].X.sum() / counts.X.sum())
        if design == "trial":
            group = "control" if cells.disease.iloc[0] == "normal" else "case"
            value = f"{group}, {'baseline' if value == 'baseline' else 'follow-up'}"
        said = f"score {value:g}" if design == "score" else value
        assert points[donor, said] == pytest.approx(level, abs=0.006)


def test_each_case_group_gets_its_own_page(browser, tmp_path):
    params = simulate(tmp_path, design="subtypes")
    rank_genes(tmp_path, "x.h5ad", "--each-case", "--report", "--per-cell", design=params)
    obs = anndata.read_h5ad(tmp_path / "x.h5ad").obs
    cases = set(obs.disease) - {"normal"}
    assert len(cases) == 2
    for case in cases:
        page = Page(browser, tmp_path / f"r_{case}.html")
        assert page.text("h1") == f"{case} against normal"
        assert page.download() == (tmp_path / f"r_{case}.evidence.csv").read_text()
        cells = pd.read_csv(tmp_path / f"r_{case}.cells.csv", index_col="cell")
        assert set(obs.disease[cells.dropna().index]) == {case, "normal"}
        page.assert_sound()


def test_the_page_of_a_comparison(browser, tmp_path, example, example_run):
    evidence = example_run.evidence
    (tmp_path / "a.txt").write_text("\n".join(evidence.gene[:50]))
    (tmp_path / "b.txt").write_text("\n".join(evidence.gene[::20]))
    (tmp_path / "<em>.gmt").write_text("\t".join(["set", "", *evidence.gene[::20]]))
    shared = {"data": str(example), "params": PARAMS}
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
