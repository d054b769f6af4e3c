"""From the page's gene table to a shortlist, in headless browsers."""

import re

import anndata
import numpy as np
import pytest
from headless import PHONE, Page, Run
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys


@pytest.fixture
def page(browser, example_run):
    return Page(browser, example_run.path)


@pytest.fixture
def evidence(example_run):
    return example_run.evidence


def has(column, word):
    return column.fillna("").str.split("; ").map(lambda words: word in words)


def test_filters_combine_and_the_download_repeats_the_csv(open_page, example_run, evidence):
    page, kept = open_page(example_run), evidence
    for name, value, passes in [
        ("direction", "up", evidence.direction == "up"),
        ("class", "-enzyme", ~has(evidence.classes, "enzyme")),
        ("flags", "-sex_linked", ~has(evidence["flags"], "sex_linked")),
        ("fdr", "0.05", evidence.fdr <= 0.05),
    ]:
        before, kept = len(kept), kept[passes[kept.index]]
        page.choose(**{name: value})
        assert 0 < len(kept) < before and page.genes() == list(kept.gene), name
    assert page.download() == example_run.csv(kept.gene)
    page.click("#clear")
    assert page.download() == example_run.csv(evidence.gene)
    page.choose(**{"class": "receptor", "flags": "none"})
    is_clean = evidence["flags"].isna() & evidence.driving_donor.isna()
    assert page.genes() == list(evidence.gene[has(evidence.classes, "receptor") & is_clean])
    page.assert_sound()


def test_a_cell_type_shows_all_of_its_genes_in_its_own_order(page, example_run, evidence):
    page.click("th button", "FDR")
    page.choose(type="type_4", direction="down")
    own = example_run.effects.query("cell_type == 'type_4'").sort_values("rank_in_cell_type")
    own = own[np.signbit(own.log2_fold_change)]
    assert (evidence.cell_type[own.gene[:25]] != "type_4").any()
    assert page.texts(".opener") == list(own.gene[:25])
    assert page.numbers(".gene .rank_in_cell_type") == list(own.rank_in_cell_type[:25])
    assert page.numbers(".gene .overall_rank") == list(evidence["rank"][own.gene[:25]])
    changes = page.numbers(".gene .log2_fold_change")
    assert changes == pytest.approx(list(own.log2_fold_change[:25]), abs=0.006)
    taken = page.downloaded()
    assert sorted(taken.index) == sorted(zip(own.gene, own.cell_type, strict=True))
    assert "rank_in_cell_type" in taken
    example_run.assert_own_values(taken)


def test_a_selection_is_a_gene_in_a_cell_type(open_page, example_run, evidence):
    page = open_page(example_run)
    own = example_run.effects.query("cell_type == 'type_4'").sort_values("rank_in_cell_type")
    twice = next(gene for gene in own.gene[:30] if evidence.cell_type[gene] != "type_4")
    expected = sorted(
        [*((gene, "type_4") for gene in own.gene[:30]), (twice, evidence.cell_type[twice])]
    )
    page.choose(type="type_4")
    page.click("#top-count")
    page.find("#top-count")[0].send_keys(Keys.END, *[Keys.BACKSPACE] * 2, "30", Keys.ENTER)
    page.click("#clear")
    page.search(twice)
    assert page.find(".gene :indeterminate") and not page.find(".gene :checked")
    page.click(f"[data-select='{twice}']")
    assert page.text("#scope :checked") == "30 selected genes, 31 rows"
    taken = page.downloaded()
    assert sorted(taken.index) == expected
    example_run.assert_own_values(taken)

    page.click("#show-selected")
    page.assert_sound()
    page.browser.refresh()
    page.wait(lambda: len(page.find(".gene :checked")) == 25)
    shown = page.downloaded()
    assert shown.sort_index().equals(taken.sort_index())
    changes = page.numbers(".gene .log2_fold_change")
    assert changes == pytest.approx(list(shown.log2_fold_change[:25]), abs=0.006)
    page.find("#deselect")[0].send_keys(Keys.ENTER)
    page.run("return new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    assert (
        not page.find("input:checked")
        and page.run("return document.activeElement.id") == "deselect"
    )


def test_a_selection_outlasts_pages_and_filters(page, example_run, evidence):
    genes = list(evidence.gene)
    page.click(f"[data-select='{genes[3]}']")
    page.click("#next")
    page.click("#select-page")
    page.search(genes[700])
    page.click(f"[data-select='{genes[700]}']")
    page.click("#clear")
    expected = [genes[3], *genes[25:50], genes[700]]
    assert page.download() == example_run.csv(expected)
    page.click("#copy-table")
    page.wait(lambda: page.text("#taken") == "Copied 27 genes.")
    assert page.clipboard() == example_run.csv(expected)
    page.click("#show-selected")
    assert "of 27 genes" in page.text("#status")
    page.click("#deselect")
    assert not page.find("input:checked")
    page.click("#select-top")
    assert page.download() == example_run.csv(genes[:50])
    page.assert_sound()


def test_rows_that_are_copied_by_hand_keep_their_symbols_and_signs(page, evidence):
    assert page.find(".gene .tag") and (evidence.log2_fold_change[:25] < 0).any()
    page.run("getSelection().selectAllChildren(document.querySelector('#gene-table tbody'))")
    ActionChains(page.browser).key_down(Keys.CONTROL).send_keys("c").key_up(Keys.CONTROL).perform()
    rows = [line.strip().split("\t") for line in page.clipboard().splitlines() if line.strip()]
    assert [row[1] for row in rows] == list(evidence.gene[:25])
    changes = [float(row[5]) for row in rows]
    assert changes == pytest.approx(list(evidence.log2_fold_change[:25]), abs=0.006)


def test_a_pasted_list_gives_exactly_its_genes(open_page, example_run, evidence):
    page = open_page(example_run)
    # Each begins another gene's symbol, which must not come along.
    starts = [a for a in evidence.gene if sum(b.startswith(a) for b in evidence.gene) > 1][:4]
    assert len(starts) == 4
    names = [*starts[:3], "NOSUCH1", starts[3].lower(), "INS"]
    for separators in [["\n", "\r\n", "\t", ";", "|"], [" ", ", ", "/", '", "', " • "]]:
        page.search("".join(map(str.__add__, names, [*separators, "."])))
        assert page.texts(".opener") == starts
        assert re.fullmatch(r"2 not found.*: NOSUCH1, INS\.", page.text("#missing"))
    page.choose(direction="up")
    hidden = (evidence.direction[starts] != "up").sum()
    assert f"the filters hide {hidden} of" in page.text("#status")
    page.assert_sound()


def test_a_low_gene_opens_to_its_effects_score_and_donors(
    open_page, example, example_run, evidence
):
    page = open_page(example_run)
    gene = evidence[900:].query("cell_type == 'type_2'").dropna(subset="classes").iloc[0]
    page.open(gene.gene)
    factors = f"evidence {gene.score_evidence:.2f} \u00d7 weight {gene.score_prior:.2f}"
    assert factors in page.text(".detail .facts")
    assert gene.classes.replace(";", ",").replace("_", " ") in page.texts(".detail dd")

    own = example_run.effects[example_run.effects.gene == gene.gene].set_index("cell_type")
    names = page.texts(".detail .effects tbody th")
    shown = np.array(page.texts(".detail .effects td"), float).reshape(-1, 3)
    assert sorted(names) == sorted(own.index)
    expected = own.loc[names, ["log2_fold_change", "standard_error", "fdr"]].to_numpy()
    assert shown == pytest.approx(expected, rel=0.06, abs=0.006)

    adata, levels = anndata.read_h5ad(example), {}
    obs = adata.obs[adata.obs.cell_type == gene.cell_type]
    for (donor, disease), cells in obs.groupby(["donor", "disease"], observed=True):
        counts, group = adata[cells.index], "control" if disease == "normal" else "case"
        levels[donor, group] = np.log2(1 + 1e4 * counts[:, gene.gene].X.sum() / counts.X.sum())
    assert page.points(".detail .drives") == pytest.approx(levels, abs=0.006)

    page.assert_sound()


def test_columns_without_a_place_of_their_own_are_listed_with_their_help(page, evidence):
    gene = evidence.dropna(subset="changed_in").iloc[0]
    page.open(gene.gene)
    facts = dict(zip(page.texts(".detail dt"), page.texts(".detail dd"), strict=True))
    assert [name for name in facts if name.islower()] == ["changed in", "expression"]
    assert facts["changed in"].startswith(f"{gene.changed_in} · Where")
    level, meaning = facts["expression"].split(" · ")
    assert float(level) == pytest.approx(gene.expression, rel=0.06) and "10,000" in meaning


def test_donors_are_named_by_touch_and_by_keyboard(browser, example_run, evidence):
    page = Page(browser, example_run.path, PHONE)
    page.click(".opener")
    tips, circle = (
        page.texts(".detail .drives circle title"),
        page.find(".detail .drives circle")[4],
    )
    x, y = page.run(
        "arguments[0].scrollIntoView({block: 'center'});"
        "const {x, y, width} = arguments[0].getBoundingClientRect();"
        "return [x + width / 2, y + width / 2]",
        circle,
    )
    for kind, points in [("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])]:
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    readout = page.find(".detail .drives .readout")[0]
    page.wait(lambda: readout.text == tips[4])
    page.find(".detail .drives svg")[0].send_keys(Keys.ARROW_RIGHT)
    assert readout.text == tips[5]

    page.find("#depth > div")[0].send_keys(Keys.ARROW_RIGHT)
    assert page.text("#depth .readout").startswith(example_run.record["donors"][1]["donor"])


def test_the_state_is_in_the_address_and_survives_the_heat_map(page, example_run, evidence):
    page.choose(type="type_1", direction="down")
    page.click("th button", "log2 fold change")
    page.click("#next")
    page.click(".gene [data-select]")
    page.click(".opener")
    own = example_run.effects.query("cell_type == 'type_1'").set_index("gene")
    kept = own[np.signbit(own.log2_fold_change)].sort_index(
        key=lambda genes: genes.map(evidence["rank"])
    )
    changes = kept.log2_fold_change.sort_values(ascending=False, kind="stable")

    def assert_unchanged(page):
        assert page.texts(".opener") == list(changes.index[25:50])
        assert page.texts(".open .opener") == page.genes() == [changes.index[25]]

    page.click("#heat-map tbody tr:nth-child(3) td:nth-of-type(7)")
    assert page.text("#dialog-title").split()[0] == evidence.gene.iloc[6]
    assert page.texts("dialog .drives figcaption") == [page.texts("#heat-map tbody th")[2]]
    assert page.text("#dialog-title").split()[2] == page.texts("#heat-map tbody th")[2]
    ActionChains(page.browser).send_keys(Keys.ESCAPE).perform()
    page.click("nav a", "Design")
    assert_unchanged(page)

    address = page.browser.current_url
    page.click("#changed p a")
    assert page.texts(".opener")[0] == page.texts("#changed [data-gene]")[0]
    page.browser.back()
    page.wait(lambda: page.find(".open"))
    assert_unchanged(page)
    assert_unchanged(Page(page.browser, example_run.path, PHONE, address[address.index("#") :]))


def test_a_link_that_asks_for_what_no_gene_has_shows_none(browser, example_run):
    page = Page(browser, example_run.path, fragment="#flags=unmeasured&sort=x&page=-3&gene=x")
    assert page.text("#status") == "Nothing matches"
    assert page.text("[name=flags] :checked") == "partly unmeasured"
    page.assert_sound()


def test_the_headings_stay_above_their_own_rows_alone(open_page, example_run):
    page = open_page(example_run)
    assert page.find(".gene .rank")[0].text == "1"
    page.click(".opener")
    seen = """
        scrollBy(0, document.querySelector(arguments[0]).getBoundingClientRect().top - 50);
        return document.elementFromPoint(innerWidth / 2, 60).matches("#gene-table > thead *");
    """
    assert page.run(seen, ".gene:nth-child(13)") and not page.run(seen, ".detail .effects")


def test_the_volcano_plot_counts_opens_and_lists_a_cell_types_genes(page, example_run):
    own = example_run.effects.query("cell_type == 'type_4'")
    clear = own.query("fdr <= 0.05").sort_values("p_value")
    page.click("#volcano-type option", "type_4")
    down, up = (clear.log2_fold_change < 0).sum(), (clear.log2_fold_change > 0).sum()
    counts = f"{len(own):,} genes. At an FDR of 0.05: {down} lower in cases; {up} higher"
    assert down and up and page.text("#volcano figcaption").startswith(counts)

    # The highest point in the colour of cases.
    x, y = page.run("""
        const canvas = document.querySelector("canvas"), {width, height} = canvas;
        canvas.scrollIntoView({block: "center"});
        const image = canvas.getContext("2d").getImageData(0, 0, width, height);
        const at = new Uint32Array(image.data.buffer).indexOf(0xff005ed5);
        return [(at % width - width / 2) / 2, (at / width - height / 2) / 2 + 2].map(Math.round);
    """)
    ActionChains(page.browser, 0).move_to_element_with_offset(
        page.find("canvas")[0], x, y
    ).click().perform()
    assert page.text("#dialog-title").split()[0] == clear.query("log2_fold_change > 0").gene.iloc[0]
    page.click("dialog button", "Close")
    page.click("#volcano figcaption button")
    assert sorted(page.genes()) == sorted(clear.gene)


def test_a_mouse_study_shows_and_finds_mouse_symbols(browser, mouse, tmp_path):
    mouse.write_h5ad(tmp_path / "x.h5ad")
    run = Run(tmp_path, "x.h5ad", permutations=0)
    page = Page(browser, run.path, PHONE)
    for text in ["Trp53, Ins2", "TRP53 ins1", "TP53 INS"]:
        page.search(text)
        assert sorted(page.texts(".opener")) == ["INS", "TP53"] and not page.find("#missing")
    page.click(".opener", "INS")
    assert page.texts(".detail dd")[0] == "Ins1, Ins2" and "Trp53" in page.texts(".gene .aside")
    assert page.download() == run.csv(page.texts(".opener"))
    page.assert_sound()


def test_a_real_study_with_old_symbols(browser, real_file, tmp_path):
    run = Run(tmp_path, real_file("aml.h5ad"), donor_key="donor", permutations=19)
    page, evidence = Page(browser, run.path, PHONE), run.evidence
    assert run.path.stat().st_size < 15e6

    page.search("T")
    assert page.genes() == list(evidence.gene[evidence.cell_type == "T"])
    page.search("SEPT9 H2AFZ\nENSG00000122025.15, KIT")
    assert sorted(page.genes()) == ["FLT3", "H2AZ1", "KIT", "SEPTIN9"]
    assert "SEPT9 is SEPTIN9" in page.text("#renamed") and not page.find("#missing")

    last = evidence.dropna(subset="log2_fold_change").gene.iloc[-1]
    for gene in [last, "FLT3", "KIT"]:
        page.open(gene)
        assert page.points(".detail .drives"), gene
    assert page.text(".full-name b") == "KIT proto-oncogene, receptor tyrosine kinase"
    links = [link.get_attribute("href") for link in page.find(".full-name a")]
    assert links[0].endswith("/HGNC:6342") and links[1].endswith("/target/ENSG00000157404")
    page.assert_sound()
