"""The tables of `genesift.tl` are those of the run's files, or say why there are none."""

import gzip
import json

import anndata
import pandas as pd
import pytest
from matplotlib import pyplot

import genesift
from genesift import pl, tl

pytestmark = pytest.mark.filterwarnings("ignore::genesift.GenesiftWarning")
DESIGN = {"disease_key": "disease", "control_key": "normal", "workflow": "contrast"}
STEM = "ranked_targets_contrast"


@pytest.fixture
def adata(small):
    yield anndata.read_h5ad(small)
    pyplot.close("all")


def assert_same(table, path):
    written = pd.read_csv(path, float_precision="round_trip")
    pd.testing.assert_frame_equal(table.astype(object), written.astype(object), check_exact=True)


@pytest.mark.parametrize("name", ["abundance", "pathways", "proteins"])
def test_a_saved_table_is_that_of_the_file(name, studied):
    adata, folder, _ = studied
    table = getattr(tl, name)(adata)
    assert_same(table, folder / f"{STEM}.{name}.csv")
    table.loc[:, "fdr"] = 2.0
    assert getattr(tl, name)(adata).fdr.max() <= 1


def test_each_table_leads_with_what_was_planted(studied, truth):
    adata, _, _ = studied
    share = tl.abundance(adata).nsmallest(1, "p_value").iloc[0]
    assert share.cell_type == r"$\rare$" and share.log2_fold_change < -1 and share.fdr < 0.05
    first = tl.pathways(adata).iloc[0]
    assert (first["set"], first.cell_type) == (r"$\shifted$", truth["shifts"]["cell_type"])
    changed = tl.proteins(adata).query("fdr <= 0.05 and log2_fold_change > 1")
    assert set(changed.protein) == set(changed.gene) == {adata.obsm["protein_counts"].columns[0]}

    led = adata.uns["genesift"]["ranking"].dropna(subset="gene_sets")
    led = led.gene[led.gene_sets.str.contains(first["set"], regex=False)]
    assert set(led) == set(first.leading_genes.split("; "))


def test_the_pathways_take_less_room_than_their_file(studied):
    adata, folder, _ = studied
    # Each name of a set is stored once, however many cell types there are.
    stored = adata.uns["genesift"]["pathways"]
    assert not (stored.dtypes == "object").any()
    assert stored.memory_usage().sum() < (folder / f"{STEM}.pathways.csv").stat().st_size


def test_a_cell_type_has_its_own_leading_genes(studied, truth):
    adata, folder, _ = studied
    name = truth["shifts"]["cell_type"]
    table = tl.leading_genes(adata, name)
    written = pd.read_csv(folder / f"{STEM}.effects.csv").query("cell_type == @name")
    assert list(table.gene) == list(written.nsmallest(len(table), "rank_in_cell_type").gene)
    assert list(table.rank_in_cell_type) == list(range(1, written.rank_in_cell_type.count() + 1))
    with pytest.raises(ValueError, match="cell type 'T'; choose from 'whole tissue', "):
        tl.leading_genes(adata, "T")


def test_signalling_is_the_commands(studied, truth, command, tmp_path):
    adata, folder, pairs = studied
    arguments = ["signalling", "--ranking", folder / f"{STEM}.csv", "--out", "s.csv"]
    command(*arguments)
    assert_same(tl.signalling(adata), tmp_path / "s.csv")

    pairs.to_csv(tmp_path / "pairs.csv")
    said = command(*arguments, "--pairs", "pairs.csv").stdout
    for given in [pairs, pairs.set_index("ligand"), tmp_path / "pairs.csv"]:
        table = tl.signalling(adata, given)
        assert_same(table, tmp_path / "s.csv")
    assert table.sender[0] == truth["shifts"]["cell_type"] and table.fdr[0] < 0.05
    assert table.attrs["summary"] in said


def test_bad_pairs_are_named(studied, tmp_path):
    adata, _, pairs = studied
    with pytest.warns(genesift.GenesiftWarning, match="novel"):
        tl.signalling(adata, pairs.replace(pairs.ligand[0], "novel"))
    with pytest.raises(ValueError, match="^`pairs`.*receptor"):
        tl.signalling(adata, pairs.rename(columns={"receptor": "partner"}))
    with pytest.raises(FileNotFoundError):
        tl.signalling(adata, tmp_path / "absent.csv")


def test_pathways_come_as_decoupler_returns_or_saves_them(adata, small, network, tmp_path):
    network.to_csv(tmp_path / "indexed.csv")
    network.to_csv(tmp_path / "plain.csv.gz", index=False)
    files = [tmp_path / "indexed.csv", tmp_path / "plain.csv.gz"]
    tl.rank_genes(adata, DESIGN, pathways=[*files, network, network.set_index("source")])
    table = tl.pathways(adata).astype(object).set_index(["collection", "set", "cell_type"])
    expected = table.loc[str(files[0])]
    assert set(expected.index.get_level_values("set")) == set(network.source)
    for name in [str(files[1]), "table 3", "table 4"]:
        pd.testing.assert_frame_equal(table.loc[name], expected)
    labels = [
        label.get_text() for label in pl.pathways(adata, "unchanged", show=False).get_yticklabels()
    ]
    assert len(set(labels)) == 4 and "unchanged of table 3" in labels

    genesift.predict(small, {**DESIGN, "output_dir": tmp_path, "pathways": files})
    written = pd.read_csv(tmp_path / f"{STEM}.pathways.csv").query("collection != 'builtin'")
    assert sorted(written.score) == sorted(2 * list(expected.score))
    with pytest.raises(ValueError, match="output_dir"):
        genesift.predict(small, {**DESIGN, "output_dir": tmp_path / "out", "pathways": files})


def test_bad_pathways_are_named(adata, network, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.gmt"):
        tl.rank_genes(adata, DESIGN, pathways=tmp_path / "absent.gmt")
    with pytest.raises(ValueError, match="table 1"):
        tl.rank_genes(adata, DESIGN, pathways=network.drop(columns="target"))
    assert "genesift" not in adata.uns


def test_an_analysis_that_was_not_made_says_why(adata):
    tl.rank_genes(adata, DESIGN, filter={"cell_type": "type_1"}, donor_key=None)
    (note,) = (one for one in json.loads(adata.uns["genesift"]["run"])["notes"] if "abund" in one)
    reasons = {"abundance": note, "proteins": "no antibody counts", "signalling": "lacks replicate"}
    for name, reason in reasons.items():
        for module in [tl, pl]:
            with pytest.raises(ValueError, match=reason):
                getattr(module, name)(adata)

    adata = adata[:, :9].copy()
    tl.rank_genes(adata, DESIGN, min_counts=1)
    with pytest.raises(ValueError, match="Pathways were not tested: no set has enough genes"):
        tl.pathways(adata)


def test_a_run_of_the_last_release_plots_what_it_has(checkout, tmp_path):
    packed = (checkout / "python" / "tests" / "earlier_run.h5ad.gz").read_bytes()
    (tmp_path / "x.h5ad").write_bytes(gzip.decompress(packed))
    adata = anndata.read_h5ad(tmp_path / "x.h5ad")
    gene = adata.uns["genesift"]["ranking"].gene.iloc[0]
    assert pl.donors(adata, gene, "type_1", show=False).axes[0].has_data()
    assert pl.heatmap(adata, show=False).has_data() and pl.volcano(adata, show=False).has_data()
    assert set(tl.signed_effects(adata)) == {"whole tissue", "type_1", "type_2"}
    assert len(tl.signalling(adata, pd.DataFrame({"ligand": adata.var_names, "receptor": gene})))
    for name in ["abundance", "pathways", "proteins", "leading_genes"]:
        for module in [tl, pl]:
            with pytest.raises(ValueError, match="earlier genesift.*rank again"):
                getattr(module, name)(adata)
