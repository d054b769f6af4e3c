"""`genesift.pl` draws the values of the run, with scanpy's conventions."""

import itertools
import sys

import anndata
import matplotlib
import numpy as np
import pytest
import scanpy as sc
from headless import PARAMS, simulate
from matplotlib import pyplot

import genesift
from genesift import pl, tl

pytestmark = pytest.mark.filterwarnings("ignore::genesift.GenesiftWarning")
matplotlib.use("agg")
PLOTS = {
    "donors": lambda adata, **options: pl.donors(adata, adata.var_names[0], **options),
    "heatmap": pl.heatmap,
    "volcano": pl.volcano,
}


@pytest.fixture(autouse=True)
def shown(monkeypatch):
    calls = []
    monkeypatch.setattr(pyplot, "show", lambda: calls.append(pyplot.gcf()))
    yield calls
    pyplot.close("all")


@pytest.fixture(scope="module")
def ranked(example, planted):
    """Its first planted gene goes by a former symbol, and a label looks like mathematics."""
    adata = anndata.read_h5ad(example)
    adata.var_names = ["SEPT9" if name == planted[0] else name for name in adata.var_names]
    adata.var["probe"] = [f"probe {number}" for number in range(adata.n_vars)]
    adata.obs["cell_type"] = adata.obs.cell_type.cat.rename_categories({"type_2": r"$\no$"})
    genesift.tl.rank_genes(adata, PARAMS, workflow="contrast")
    return adata


def levels(adata, gene, by):
    """log2(1 + counts per 10,000) in each sample, beside the columns that define it."""
    sums = sc.get.aggregate(adata[adata.obs.cell_type == "type_1"], by, "sum")
    counts = sums.to_df("sum")
    return sums.obs.assign(level=np.log2(1 + 1e4 * counts[gene] / counts.sum(axis=1)))


def points(ax):
    return np.vstack([dots.get_offsets() for dots in ax.collections[:2]])


def test_donors_are_the_files_under_any_name_of_the_gene(ranked):
    expected = levels(ranked, "SEPT9", ["donor", "disease"])
    for name in ["SEPT9", "SEPTIN9", ranked.var.probe["SEPT9"]]:
        (ax,) = pl.donors(ranked, name, "type_1").axes
        x, y = points(ax).T
        for column, label in enumerate(["normal", "disease"]):
            own = expected.level[expected.disease == label]
            assert sorted(y[x.round() == column]) == pytest.approx(sorted(own), abs=1e-3)
        assert ax.get_ylabel().startswith("SEPTIN9")
    titles = [ax.get_title().split("\n")[0] for ax in pl.donors(ranked, "SEPT9").axes]
    assert len(titles) == 5 and titles[0] == ranked.var.genesift_cell_type["SEPT9"]


def test_a_mouse_gene_goes_by_its_own_symbol(mouse):
    mouse.var_names = ["ENSMUSG00000059552", *mouse.var_names[1:]]
    genesift.tl.rank_genes(mouse, PARAMS, workflow="contrast", permutations=0)
    assert pl.heatmap(mouse, "Trp53").get_xticklabels()[0].get_text() == "TP53"


def test_the_heat_map_has_the_effects_and_marks_the_clear_ones(ranked, planted):
    ax = pl.heatmap(ranked, ["SEPT9", *planted[1:]], cell_types=["type_4", "type_1"])
    genes = ["SEPTIN9", *planted[1:]]
    assert [label.get_text() for label in ax.get_xticklabels()] == genes
    effects = ranked.uns["genesift"]["effects"].astype({"gene": str, "cell_type": str})
    table = effects.pivot(index="cell_type", columns="gene").loc[["type_4", "type_1"]]
    np.testing.assert_array_equal(ax.images[0].get_array(), table.log2_fold_change[genes])
    clear = np.argwhere(table.fdr[genes] <= 0.05)
    assert len(clear) and ax.collections[0].get_offsets()[:, ::-1].tolist() == clear.tolist()
    top = [label.get_text() for label in pl.heatmap(ranked, n_genes=5).get_xticklabels()]
    assert top == list(ranked.uns["genesift"]["ranking"].gene[:5])


def test_the_volcano_plot_has_every_effect_and_labels_that_can_be_read(ranked):
    own = ranked.uns["genesift"]["effects"].query("cell_type == 'type_1'")
    ax = pl.volcano(ranked, "type_1")
    is_clear, is_up = own.fdr <= 0.05, own.log2_fold_change >= 0
    for dots, rows in zip(
        ax.collections, [~is_clear, is_clear & ~is_up, is_clear & is_up], strict=True
    ):
        expected = np.c_[own.log2_fold_change[rows], -np.log10(own.p_value[rows])]
        np.testing.assert_allclose(dots.get_offsets(), expected)
    assert {text.get_text() for text in ax.texts} == set(own.nsmallest(10, "p_value").gene)
    ax.figure.draw_without_rendering()
    boxes = [matplotlib.text.Text.get_window_extent(text) for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert [text.get_text() for text in pl.volcano(ranked, genes="SEPT9").texts] == ["SEPTIN9"]


@pytest.mark.parametrize("name", PLOTS)
def test_ax_show_and_save_are_as_in_scanpy(name, ranked, shown, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plot, ax = PLOTS[name], pyplot.subplots()[1]
    assert plot(ranked, ax=ax, save=tmp_path / "own" / "x.png") is ax
    assert ax.has_data() and pyplot.get_fignums() == [ax.figure.number] and not shown
    plot(ranked, show=False, save="_a.svg")
    assert not shown
    drawn = plot(ranked, save=True)
    assert shown == [drawn.figure]
    saved = {str(path.relative_to(tmp_path)) for path in tmp_path.glob("*/*")}
    assert saved == {"own/x.png", f"figures/{name}_a.svg", f"figures/{name}.pdf"}


def test_a_saved_run_plots_under_its_key(small, tmp_path):
    adata = anndata.read_h5ad(small)
    genesift.tl.rank_genes(adata, PARAMS, workflow="contrast", donor_key=None, key_added="pilot")
    adata.write_h5ad(tmp_path / "saved.h5ad")
    saved = anndata.read_h5ad(tmp_path / "saved.h5ad")
    drawn = {name: plot(saved, key="pilot") for name, plot in PLOTS.items()}
    assert "no replicates" in drawn["volcano"].get_title()
    assert "not replicates" in drawn["donors"].axes[0].get_xlabel()
    assert "not replicates" in pl.abundance(saved, "type_1", key="pilot").axes[0].get_xlabel()
    assert "No replicates" in pl.pathways(saved, key="pilot").get_title("right")
    assert "no replicates" in pl.leading_genes(saved, key="pilot").get_title()
    with pytest.raises(ValueError, match="give its key_added as key"):
        pl.heatmap(saved)


@pytest.mark.parametrize(
    ("design", "column", "words"),
    [
        ("score", "score", "per unit of score"),
        ("ordered", "severity", "per step of severity"),
        ("trial", "visit", "difference in change from baseline"),
    ],
)
def test_phenotypes_and_trials_have_their_own_axes(design, column, words, tmp_path):
    params = simulate(tmp_path, design=design)
    adata = anndata.read_h5ad(tmp_path / "x.h5ad")
    gene = genesift.tl.rank_genes(adata, params, workflow="contrast").gene[0]
    assert words in pl.volcano(adata).get_xlabel()
    assert words in pl.heatmap(adata).figure.axes[1].get_ylabel().replace("\n", " ")

    (ax,) = pl.donors(adata, gene, "type_1").axes
    expected = levels(adata, gene, ["donor"]) if design != "trial" else None
    x, y = points(ax).T
    assert list(points(pl.abundance(adata, "type_1").axes[0])[:, 0]) == list(x)
    if design == "score":
        scores = adata.obs.groupby("donor", observed=True).score.first()
        pairs = sorted(zip(scores[expected.donor], expected.level, strict=True))
        np.testing.assert_allclose(sorted(zip(x, y, strict=True)), pairs, atol=1e-3)
        return
    expected = levels(adata, gene, ["donor", column, *(["disease"] if design == "trial" else [])])
    if design == "trial":
        visits = np.where(expected.visit == "baseline", "before\n", "after\n")
        expected[column] = visits + np.where(expected.disease == "normal", "control", "case")
    for place, label in zip(ax.get_xticks(), ax.get_xticklabels(), strict=True):
        own = expected.level[expected[column] == label.get_text()]
        assert len(own) and sorted(y[abs(x - place) < 0.3]) == pytest.approx(sorted(own), abs=1e-3)


def texts(labels):
    return [label.get_text().replace(r"\$", "$") for label in labels]


def test_an_interaction_has_four_groups(small, planted):
    adata = anndata.read_h5ad(small)
    donors = adata.obs.sort_values("disease").donor.unique()
    adata.obs["$diet"] = np.where(adata.obs.donor.isin(donors[::2]), r"$\fat$", "lean")
    is_raised = (adata.obs["$diet"] != "lean") & (adata.obs.disease == "disease")
    adata.X = adata.X.toarray()
    gene = adata.to_df().drop(columns=planted).mean().nlargest(20).index[-1]
    adata.X[is_raised, adata.var_names.get_loc(gene)] *= 6
    design = {"interaction_key": "$diet", "interaction_reference": "lean"}
    tl.rank_genes(adata, PARAMS, workflow="contrast", **design)
    assert tl.signed_effects(adata)["type_1"].idxmax() == gene

    expected = levels(adata, gene, ["donor", "disease", "$diet"])
    groups = np.where(expected.disease == "normal", "control\n", "case\n") + expected[
        "$diet"
    ].astype(object)
    (ax,) = pl.donors(adata, gene, "type_1").axes
    x, y = points(ax).T
    assert texts(ax.get_xticklabels())[:2] == ["control\nlean", "case\nlean"]
    for place, label in zip(ax.get_xticks(), texts(ax.get_xticklabels()), strict=True):
        own = expected.level[groups == label]
        assert len(own) and sorted(y[abs(x - place) < 0.3]) == pytest.approx(sorted(own), abs=1e-3)
    assert len(ax.collections[2].get_segments()) == 4 and "difference +" in ax.get_title()
    assert len(pl.abundance(adata, "type_1").axes[0].get_xticks()) == 4
    volcano = pl.volcano(adata)
    assert r"$diet: $\fat$ against lean" in texts([volcano.xaxis.label])[0]
    for figure in [ax.figure, volcano.figure]:
        figure.draw_without_rendering()


def test_a_tissue_of_one_cell_type_is_that_type(small):
    adata = anndata.read_h5ad(small)
    gene = tl.rank_genes(adata, PARAMS, workflow="contrast", filter={"cell_type": "type_1"}).gene[0]
    assert (
        list(tl.signed_effects(adata)) == texts(pl.heatmap(adata).get_yticklabels()) == ["type_1"]
    )
    (default,), (named,) = pl.donors(adata, gene).axes, pl.donors(adata, gene, "whole tissue").axes
    for ax in [default, named, pl.volcano(adata), pl.leading_genes(adata)]:
        assert ax.get_title().startswith("type_1\n") and "FDR" in ax.get_title()


def test_shares_are_each_donors(studied):
    adata, _, _ = studied
    first, *others = pl.abundance(adata).axes
    assert texts([first.title])[0].startswith("$\\rare$\nlog2 FC -") and len(others) == 3
    x, y = points(first).T
    is_rare = adata.obs.cell_type == r"$\rare$"
    shares = is_rare.groupby([adata.obs.disease, adata.obs.donor], observed=True).mean()
    for column, label in enumerate(["normal", "disease"]):
        assert sorted(y[x.round() == column]) == pytest.approx(
            sorted(100 * shares[label]), rel=1e-3
        )


def test_near_identical_pathways_are_one_row(studied):
    adata, _, _ = studied
    table = tl.pathways(adata).astype({"set": str, "cell_type": str})
    ax = pl.pathways(adata, collection="net.csv")
    assert texts(ax.get_yticklabels()) == [r"$\shifted$ +1 alike"]
    assert texts(pl.pathways(adata).get_yticklabels())[0] == r"$\shifted$ +1 alike"

    sets, types = ["unchanged", "most of them"], texts(ax.get_xticklabels())[::-1]
    ax = pl.pathways(adata, sets, cell_types=types)
    wide = table[table["set"].isin(sets)].pivot(index="set", columns="cell_type").loc[sets]
    np.testing.assert_array_equal(ax.images[0].get_array().filled(np.nan), wide.score[types])
    clear = np.argwhere(wide.fdr[types] <= 0.05)
    assert len(clear) and ax.collections[0].get_offsets()[:, ::-1].tolist() == clear.tolist()
    with pytest.raises(ValueError, match="the nearest are 'unchanged'"):
        pl.pathways(adata, "unchagned")


def test_proteins_stand_beside_their_rna(studied):
    adata, _, _ = studied
    name = adata.obsm["protein_counts"].columns[0]
    rows = tl.proteins(adata).query("protein == @name")
    ax = pl.proteins(adata, name)
    assert texts(ax.get_yticklabels()) == [f"{name} in {one}" for one in rows.cell_type]
    for dots, column in zip(ax.collections[1:3], ["", "rna_"], strict=True):
        x = np.ma.filled(dots.get_offsets()[:, 0], np.nan)
        np.testing.assert_array_equal(x, rows[f"{column}log2_fold_change"])
    labels = texts(pl.proteins(adata, n_proteins=3).get_yticklabels())
    assert labels[0].startswith(name) and len({one.split(" in ")[0] for one in labels}) == 3


def test_leading_genes_are_in_their_order_and_filled_where_they_changed(studied):
    adata, _, _ = studied
    rows, ax = tl.leading_genes(adata, "type_1")[:40], pl.leading_genes(adata, "type_1", n_genes=40)
    assert texts(ax.get_yticklabels()) == list(rows.gene) and ax.yaxis_inverted()
    assert list(ax.collections[1].get_offsets()[:, 0]) == list(rows.log2_fold_change)
    is_filled = ax.collections[1].get_facecolors()[:, 0] < 1
    assert list(is_filled) == list(rows.fdr <= 0.05) and 0 < is_filled.sum() < 40


def test_the_signalling_map_counts_the_pairs_that_rose_and_fell(studied):
    adata, _, pairs = studied
    changed, ax = tl.signalling(adata, pairs).query("fdr <= 0.05"), pl.signalling(adata, pairs)
    names, written = texts(ax.get_yticklabels()), {one.get_position(): one for one in ax.texts}
    routes = changed.groupby(["sender", "receiver"], observed=True).log2_fold_change
    assert len(names) == 4 and len(written) == len(routes) > 0
    for (sender, receiver), changes in routes:
        row, column = names.index(sender), names.index(receiver)
        up, down = (changes > 0).sum(), (changes < 0).sum()
        assert ax.images[0].get_array()[row, column] == up - down
        assert set(written[column, row].get_text().split()) == {f"↑{up}", f"↓{down}"} - {"↑0", "↓0"}
    absent = pl.signalling(adata, pairs.assign(receptor="INS"))
    assert absent.images[0].get_array().mask.all() and absent.get_title().endswith(": 0")


@pytest.mark.parametrize(
    "name", ["abundance", "pathways", "proteins", "signalling", "leading_genes"]
)
def test_the_plots_of_biology_keep_those_conventions_and_draw_any_label(
    name, studied, shown, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    ax, more = pyplot.subplots()[1], [r"$\rare$"] * (name == "leading_genes")
    assert getattr(pl, name)(studied[0], *more, ax=ax, show=True, save=".svg") is ax
    assert ax.has_data() and shown == [ax.figure] and pyplot.get_fignums() == [ax.figure.number]
    assert "rare" in (tmp_path / "figures" / f"{name}.svg").read_text()


def test_bad_input_names_the_way_out(ranked):
    with pytest.raises(ValueError, match="No ranked gene is called 'INS', 'nothing'"):
        pl.heatmap(ranked, ["SEPT9", "INS", "nothing"])
    with pytest.raises(ValueError, match="cell type 'T'; choose from 'whole tissue', "):
        pl.volcano(ranked, "T")
    with pytest.raises(ValueError, match="One ax holds one cell type"):
        pl.donors(ranked, "SEPT9", ["type_1", "type_3"], ax=pyplot.subplots()[1])


def test_a_plot_without_matplotlib_says_how_to_get_it(ranked, monkeypatch):
    with monkeypatch.context() as without, pytest.raises(ImportError, match=r"genesift\[plot\]"):
        without.setitem(sys.modules, "matplotlib", None)
        pl.volcano(ranked)
