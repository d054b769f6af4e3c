"""The gene table and the forest plots of a combination's page."""

import numpy as np
import pandas as pd
import pytest
from headless import Combination, Page, rank, simulate

COHORTS = ["first", "<em>second"]


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = tmp_path_factory.mktemp("combined")
    for number, name in enumerate(COHORTS):
        simulate(folder, cohort=number, programme=2)
        flags = ["--params", "x.params.json", "--workflow", "contrast", "--out", f"{name}.csv"]
        rank(folder, "--data", "x.h5ad", *flags)
    return Combination(folder, *(f"{name}.csv" for name in COHORTS))


def test_it_is_searched_filtered_and_downloaded_as_a_run_is(browser, both):
    page, evidence = Page(browser, both.path), both.evidence
    page.click("#changed a")
    changed = evidence.query("fdr <= 0.05").sort_values("rank_without_annotation")
    assert len(changed) > 5 and page.download() == both.csv(changed.gene)
    page.search(" ".join(changed.gene[:3]).lower())
    assert page.texts(".opener") == list(changed.gene[:3])

    page.click("#clear")
    page.choose(type="type_2")
    page.click("#select-top")
    page.click("#clear")
    taken = page.downloaded()
    assert (evidence.cell_type[taken.index.get_level_values("gene")] != "type_2").any()
    assert sorted(taken.rank_in_cell_type) == list(range(1, 51))
    both.assert_own_values(taken)
    page.assert_sound()


def test_a_genes_intervals_lie_where_one_axis_says(open_page, both):
    page, gene = open_page(both), both.evidence.gene.iloc[0]
    page.click(".opener")
    panels = page.run("""
        const all = (node, selector, read) => [...node.querySelectorAll(selector)].map(read);
        const place = (node, ...names) => names.map(name => Number(node.getAttribute(name)));
        return all(document, ".forest figure", figure => ({
            name: figure.firstChild.textContent,
            ticks: all(figure, ".tick", tick => [...place(tick, "x"), Number(tick.textContent)]),
            intervals: all(figure, "g line", line => place(line, "x1", "x2")),
            mean: all(figure, "path", path => path.getBBox().x + path.getBBox().width / 2),
        }));
    """)
    means = both.effects.set_index(["gene", "cell_type"]).loc[gene]
    assert sorted(panel["name"] for panel in panels) == sorted(means.index) and len(panels) == 3
    axis = np.polynomial.Polynomial.fit(*np.transpose(panels[0]["ticks"]), 1)
    runs = [pd.read_csv(both.folder / f"{name}.effects.csv", index_col=[0, 1]) for name in COHORTS]
    for panel in panels:
        own = pd.DataFrame([run.loc[gene, panel["name"]] for run in runs])
        ends = np.outer(own.standard_error, [-1.96, 1.96]) + own[["log2_fold_change"]].to_numpy()
        assert panel["ticks"] == panels[0]["ticks"]
        assert axis(np.array(panel["intervals"])) == pytest.approx(ends, abs=0.002)
        assert axis(panel["mean"][0]) == pytest.approx(
            means.log2_fold_change[panel["name"]], abs=0.002
        )
    assert COHORTS[1] in page.texts(".forest text") and not page.find("em")
    page.assert_sound()
