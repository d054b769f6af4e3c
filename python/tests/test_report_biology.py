"""Abundance, pathways, proteins and signalling on the page, under labels that look like markup."""

import json
import re

import anndata
import numpy as np
import pandas as pd
import pytest
from headless import MARKUP, PHONE, Page, Run, rank, simulate
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

SENDER, OTHER, SHRUNK = (f"=type_{number},{MARKUP}" for number in [1, 2, 3])
RIBOSOME = [f"RPL{number}" for number in [3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15, 17, 18, 19]]
# A regulator's targets go by the name of its gene.
REGULATOR = "TNF"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A ligand, antibodies and a pathway rise in the cases' first type, and the third shrinks."""
    folder, random = tmp_path_factory.mktemp("biology"), np.random.default_rng(0)
    simulate(folder, cells=4000, cell_types=3)
    adata = anndata.read_h5ad(folder / "x.h5ad")
    is_lost = (adata.obs.disease != "normal") & (adata.obs.cell_type == "type_3")
    named = [*RIBOSOME, "TNF", "FAS", "CCL5", "CCR1"]
    adata = adata[~is_lost | (random.random(adata.n_obs) < 0.2), ~adata.var_names.isin(named)]
    obs = adata.obs.copy()
    is_raised = ((obs.disease != "normal") & (obs.cell_type == "type_1")).to_numpy()[:, None]
    added = random.poisson(np.where(is_raised & (np.arange(len(named)) < 16), 6, 1.5))
    genes = pd.DataFrame(index=[*adata.var_names, *named])
    adata = anndata.AnnData(np.hstack([adata.X.toarray(), added]).astype("f4"), obs, genes)
    antibodies = ["TNF", "<em>CD1", *(f"antibody{number}" for number in range(18))]
    counts = random.poisson(np.where(is_raised & (np.arange(20) < 2), 60, 20))
    adata.obsm["protein_expression"] = pd.DataFrame(counts, obs.index, antibodies)

    for column in ["disease", "donor", "cell_type"]:
        labels = adata.obs.pop(column)
        adata.obs[f"<em>{column}"] = labels.cat.rename_categories(lambda one: f"={one},{MARKUP}")
    adata.write_h5ad(folder / "<em>.h5ad")
    planted = json.loads((folder / "x.truth.json").read_text())["programme"]["genes"]
    sets = {MARKUP: RIBOSOME, "twin": RIBOSOME[:12], REGULATOR: planted, "quiet": genes.index[::20]}
    (folder / "<em>.gmt").write_text("\n".join("\t".join([name, "", *sets[name]]) for name in sets))
    keys = {"donor_key": "<em>donor", "celltype_keys": "<em>cell_type", "pathways": "<em>.gmt"}
    keys |= {"disease_key": "<em>disease", "control_key": f"=normal,{MARKUP}"}
    return Run(folder, "<em>.h5ad", annotation="<em>.gmt", **keys), adata.obs


@pytest.fixture
def run(study):
    return study[0]


@pytest.fixture
def page(browser, run):
    return Page(browser, run.path)


def table(run, name):
    """Without the apostrophes that guard labels from spreadsheets."""
    return run.table(name).replace("^'", "", regex=True)


def figures(page, place, columns):
    return np.reshape(page.numbers(f"{place} .opened td"), (-1, columns))


def approx(values):
    return pytest.approx(np.asarray(values, float), rel=0.06, abs=0.006, nan_ok=True)


def test_labels_stay_text(browser, run):
    page = Page(browser, run.path, PHONE)
    page.click(".opener")
    places = [
        "h1",
        "#findings",
        "#design",
        "#signal",
        "#stability",
        "#heat-map",
        ".legend",
        ".gene",
    ]
    places += [
        ".facts",
        ".short",
        "#filters",
        ".detail .effects",
        ".detail figcaption",
        ".panels title",
    ]
    places += [
        "#abundance figcaption",
        "#pathways tbody th",
        "#signalling .opened",
    ]
    for place in places:
        assert MARKUP in page.text(place), place
    assert "<em>CD1" in page.texts("#proteins tbody th")
    assert not page.find("em") and len(page.find("script")) == 2
    page.choose(type=OTHER)
    assert set(page.downloaded().index.get_level_values("cell_type")) == {f"'{OTHER}"}
    page.assert_sound()


def test_the_page_opens_with_each_analysis(page):
    shares, pathways, proteins, signalling = page.texts("#findings li")
    assert f"down: {SHRUNK}" in shares and f"TNF in {SENDER}" in proteins
    assert re.match(r"Pathways at FDR 0.05: \d+ up", pathways) and "(GO:" not in pathways
    assert f"TNF from {SENDER} to FAS" in signalling
    for at, section in enumerate(["abundance", "pathways", "proteins", "signalling"]):
        assert page.find("#findings a")[at].get_dom_attribute("href") == f"#{section}"
    methods = page.text("#methods .prose")
    assert all(
        words in methods for words in ["shares of", "Gene sets (", "Antibody", "CellPhoneDB"]
    )


def test_shares_are_each_donors_with_the_models_figures(page, study):
    run, obs = study
    shares = table(run, "abundance").sort_values("p_value")
    assert page.texts("#abundance figcaption") == list(shares.cell_type)
    shown = [text.split(" FDR\u00a0") for text in page.texts("#abundance .figures")]
    assert np.array(shown, float) == approx(shares[["log2_fold_change", "fdr"]])
    following = shares.may_follow.dropna()
    assert set(following) == {SHRUNK}
    assert page.texts("#abundance figure .tag") == [f"may only follow {one}" for one in following]
    own = (
        100
        * (obs["<em>cell_type"] == shares.cell_type.iloc[0])
        .groupby(obs["<em>donor"], observed=True)
        .mean()
    )
    points = {
        donor: level for (donor, _), level in page.points("#abundance figure:first-child").items()
    }
    assert points == pytest.approx(own.to_dict(), abs=0.006)


def test_a_pathways_cell_opens_to_its_genes(open_page, run):
    page, rows = open_page(run), table(run, "pathways")
    changed = rows.query("collection == 'builtin' and fdr <= 0.05")
    standing = changed[changed.same_as.isna()].drop_duplicates("set")
    assert 0 < len(standing) < changed.set.nunique()
    alike = changed.drop_duplicates("set").same_as.value_counts()
    labels = [
        name.rsplit(" (", 1)[0] + (f" +{alike[name]}\u00a0alike" if name in alike else "")
        for name in standing.set
    ]
    built_in, own = ".collection:first-of-type", ".collection:last-of-type"
    assert page.texts(f"{built_in} .heat tbody th") == labels[:15]
    assert page.text(f"{own} > h3") == "<em>.gmt"
    assert set(page.texts(f"{own} .heat tbody th")) == {
        f"{MARKUP} +1\u00a0alike",
        REGULATOR,
        "quiet",
    }
    assert "mostly the same genes: twin." in page.text(f"{own} .opened")

    row = rows.set_index(["set", "cell_type"]).loc[REGULATOR, SENDER]
    page.click(f"{own} .heat button[title^='{REGULATOR} in =type_1']")
    leading = row.leading_genes.split("; ")
    assert page.texts(f"{own} .opened [data-gene]") == leading
    assert f"score {row.score:+.2f}" in page.text(f"{own} .opened p")
    effects = table(run, "effects").set_index(["cell_type", "gene"]).loc[SENDER].loc[leading]
    assert figures(page, own, 2) == approx(effects[["log2_fold_change", "fdr"]])
    page.click(f"{own} .opened .note a")
    found = page.genes()
    assert len(found) == row.genes and set(leading) <= set(found)
    page.assert_sound()


def test_a_set_is_found_by_its_name_and_from_its_genes(page, run):
    page.search("QUIET")
    assert len(page.genes()) >= table(run, "pathways").query("set == 'quiet'").genes.max() > 10
    page.search(REGULATOR)
    assert page.texts(".opener") == page.texts("#found [data-set]") == [REGULATOR]
    page.open(RIBOSOME[0])
    assert "; ".join(page.texts(".detail [data-set]")) == run.evidence.gene_sets[
        RIBOSOME[0]
    ].lstrip("'")
    page.click(".detail [data-set]", MARKUP)
    assert sorted(page.genes()) == sorted(RIBOSOME)


def test_protein_stands_beside_its_rna(page, run):
    rows = table(run, "proteins").sort_values("p_value", kind="stable")
    labels = page.texts("#proteins .heat tbody th")
    assert labels.pop(labels.index("TNF") + 1) == "TNF RNA"
    assert labels == list(rows.protein.unique()[:15])
    page.click("#proteins .heat button[title^='TNF RNA in =type_2']")
    names = page.texts("#proteins .opened tbody th")
    own = rows.query("protein == 'TNF'").set_index("cell_type").loc[names]
    assert len(names) == 4 and names[0] == OTHER
    columns = ["log2_fold_change", "fdr", "rna_log2_fold_change", "rna_fdr"]
    assert figures(page, "#proteins", 4) == approx(own[columns])

    page.click("#proteins option", SHRUNK)
    page.click("#proteins .more")
    expected = list(rows.protein[rows.cell_type == SHRUNK])
    assert page.texts("#proteins .heat tbody tr:not(.rna) th") == expected and len(expected) == 20
    page.choose(type=SENDER)
    page.open("TNF")
    assert f"TNF {own.log2_fold_change[SENDER]:+.2f}" in page.text(".detail .facts")


def test_the_signalling_map_counts_and_opens_what_the_command_writes(page, run):
    rank(run.folder, "signalling", "--ranking", "r.csv", "--out", "pairs.csv")
    pairs = pd.read_csv(run.folder / "pairs.csv").replace("^'", "", regex=True)
    types = [text.removeprefix("from ") for text in page.texts("#signalling .heat tbody th")]
    counts = pd.crosstab(pairs.sender, pairs.receiver, pairs.fdr <= 0.05, aggfunc="sum").loc[
        types, types
    ]
    shown = [int(text or 0) for text in page.texts("#signalling .heat tbody td")]
    assert shown == list(counts.to_numpy().flat) != list(counts.to_numpy().T.flat)

    page.click("#signalling .heat button")
    ActionChains(page.browser).send_keys(Keys.ARROW_RIGHT, Keys.ENTER).perform()
    own = pairs[(pairs.sender == types[0]) & (pairs.receiver == types[1])][:5]
    assert page.texts("#signalling .opened tbody th") == list(own.ligand + " → " + own.receptor)
    changes = [f"{side}log2_fold_change" for side in ["ligand_", "receptor_", ""]]
    assert figures(page, "#signalling", 4) == approx(own[[*changes, "fdr"]])
