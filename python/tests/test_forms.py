"""One cohort gives one ranking, in whichever form Python's anndata saves it."""

import gzip
import json
import shutil
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import zarr
from scipy import sparse

import genesift

pytestmark = pytest.mark.filterwarnings("ignore")
ROOT = Path(__file__).resolve().parents[2]
PARAMS = {"disease_key": "disease", "control_key": "normal", "permutations": 0}


def rank(folder, data, **params):
    """The ranking's text and the run record."""
    if isinstance(data, anndata.AnnData):
        with anndata.settings.override(allow_write_nullable_strings=True):
            data.write_h5ad(folder / "x.h5ad", convert_strings_to_categoricals=False)
        data = "x.h5ad"
    genesift.predict(folder / data, PARAMS | params | {"output_dir": folder})
    ranking = folder / "ranked_targets_ensemble.csv"
    return ranking.read_text(), json.loads(ranking.with_suffix(".run.json").read_text())


@pytest.fixture(scope="module")
def reference(small, tmp_path_factory):
    return rank(tmp_path_factory.mktemp("reference"), small)[0]


@pytest.fixture(scope="module")
def full_reference(example, tmp_path_factory):
    return rank(tmp_path_factory.mktemp("full"), example)[0]


@pytest.fixture
def data(small):
    return anndata.read_h5ad(small)


@pytest.fixture
def same(tmp_path, reference):
    """Checks that data ranks as the plain file does, to the byte, and returns its run record."""

    def check(data, **params):
        ranking, record = rank(tmp_path, data, **params)
        assert ranking.splitlines() == reference.splitlines()
        return record

    return check


def normalised(counts, total=1e4):
    return sparse.csr_matrix(counts.multiply(total / counts.sum(axis=1)), dtype="f4")


def scaled(counts):
    logs = normalised(counts).log1p().toarray()
    return (logs - logs.mean(axis=0)) / (logs.std(axis=0) + 1e-6)


def ensembl_ids(symbols):
    with gzip.open(ROOT / "crates/core/data/hgnc.tsv.gz", "rt") as table:
        ids = {row[0]: row[3] for row in (line.split("\t") for line in table) if len(row) > 3}
    return [ids[symbol] or symbol for symbol in symbols]


def with_strangers(data, **labels):
    """The cohort with further cells mixed in, which have these labels."""
    extra = data[::20].copy()
    for column, label in labels.items():
        extra.obs[column] = pd.Categorical([label] * extra.n_obs, [label] if label else ["x"])
    places = np.concatenate([np.arange(data.n_obs), np.arange(0, data.n_obs, 20) - 0.5])
    return anndata.concat([data, extra])[np.argsort(places)].copy(), extra.n_obs


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_matrix, np.asarray])
@pytest.mark.parametrize("dtype", ["u2", "i8", "f8"])
def test_layouts_and_value_types(same, data, layout, dtype):
    data.X = layout(data.X.toarray().astype(dtype))
    same(data)


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_matrix])
def test_unsorted_and_repeated_indices_and_stored_zeros(same, data, layout):
    tidy = layout(data.X)
    runs = np.repeat(np.arange(len(tidy.indptr) - 1), np.diff(tidy.indptr))
    values = np.concatenate([tidy.data // 2, tidy.data - tidy.data // 2, 0 * tidy.data])
    indices = np.concatenate([tidy.indices, tidy.indices, tidy.indices // 2])
    order = np.lexsort([np.random.default_rng(0).random(len(values)), np.tile(runs, 3)])
    data.X = layout((values[order], indices[order], 3 * tidy.indptr), tidy.shape)
    assert not data.X.has_canonical_format
    same(data)


@pytest.mark.parametrize(("offsets", "indices"), [("u4", "u2"), ("i8", "i2"), ("u8", "u8")])
def test_integer_widths(same, data, tmp_path, offsets, indices):
    data.write_h5ad(tmp_path / "x.h5ad")
    with h5py.File(tmp_path / "x.h5ad", "r+") as file:
        for name, dtype in [("X/indptr", offsets), ("X/indices", indices)]:
            file[name] = file.pop(name)[...].astype(dtype)
    same("x.h5ad")


@pytest.mark.parametrize("version", [2, 3])
def test_zarr(same, data, tmp_path, version):
    with anndata.settings.override(allow_write_nullable_strings=True):
        anndata.io.write_elem(zarr.open_group(tmp_path / "x.zarr", zarr_format=version), "/", data)
    same("x.zarr")
    same(shutil.make_archive(tmp_path / "x.zarr", "zip", tmp_path / "x.zarr"))


def test_counts_in_raw_with_other_genes(same, data):
    data.raw = data
    data = data[:, ::-3].copy()
    data.X = scaled(data.X)
    assert same(data)["matrix"] == "raw"


def test_counts_in_a_layer_of_any_name(same, data):
    data.layers = {"a": normalised(data.X).log1p(), "zählung 2": data.X}
    data.X = scaled(data.X)
    assert same(data)["matrix"] == "zählung 2"


def test_logs_of_all_genes_beat_counts_of_variable_genes(same, data):
    data.raw = anndata.AnnData(normalised(data.X).log1p(), var=data.var)
    assert same(data[:, :300].copy())["matrix"] == "raw"


@pytest.mark.parametrize(
    ("base", "recorded"), [(np.e, {}), (np.e, {"base": None}), (2, {"base": 2}), (10, None)]
)
def test_log_normalised_values(same, data, base, recorded):
    data.X = normalised(data.X).log1p() / np.float32(np.log(base))
    if recorded is not None:
        data.uns["log1p"] = recorded
    assert same(data)["scale"] == "log"


def test_counts_beside_a_record_of_a_log(same, data):
    data.uns["log1p"] = {"base": 2}
    assert same(data)["scale"] == "counts"


@pytest.mark.parametrize("kind", ["per million", "TPM", "ambient-corrected"])
def test_linear_values_rank_with_a_note(tmp_path, full_reference, adata, kind):
    data, reference, rng = adata, full_reference, np.random.default_rng(0)
    if kind == "ambient-corrected":
        data.X = data.X.astype("f4")
        data.X.data -= rng.uniform(0, 0.1, data.X.nnz).astype("f4")
    else:
        lengths = rng.uniform(0.5, 2, data.n_vars) if kind == "TPM" else np.ones(data.n_vars)
        data.X = normalised(data.X @ sparse.diags(1 / lengths), 1e6)
    ranking, record = rank(tmp_path, data)
    assert record["scale"] == "linear" and any("not whole" in note for note in record["notes"])
    ours, theirs = ({row.split(",")[0] for row in r.split()[1:51]} for r in (ranking, reference))
    assert len(ours & theirs) >= 35


def test_unused_levels_in_any_order(same, data):
    for name in ["disease", "donor", "cell_type"]:
        levels = ["unused", *data.obs[name].cat.categories[::-1]]
        data.obs[name] = data.obs[name].cat.set_categories(levels)
    assert not any("pools" in warning for warning in same(data)["warnings"])


@pytest.mark.parametrize(
    ("column", "label"),
    [("disease", None), ("disease", "nan"), *(("donor", x) for x in [None, "pooled", "unknown"])],
)
def test_cells_without_a_label_are_left_out_and_counted(same, data, column, label):
    data, strangers = with_strangers(data, **{column: label})
    dropped = same(data)["dropped"]
    assert [entry["count"] for entry in dropped if column in entry["why"]][0] == strangers


@pytest.mark.parametrize(
    ("dtype", "control"),
    [("i1", 0), ("f4", 0), ("f8", "0.0"), ("Int64", 0.0), ("bool", False), ("boolean", "False")],
)
@pytest.mark.parametrize("categorical", [False, True])
def test_numeric_and_boolean_labels(same, data, dtype, control, categorical):
    data.obs["disease"] = (data.obs["disease"] != "normal").astype(dtype)
    data.obs["donor"] = 100 - data.obs["donor"].cat.codes
    data.obs["cell_type"] = data.obs["cell_type"].cat.codes.astype("f4")
    if categorical:
        data.obs = data.obs.astype("category")
    same(data, control_key=control)


@pytest.mark.parametrize("dtype", [object, "string"])
def test_text_labels_and_repeated_cell_names(same, data, dtype):
    data.obs = data.obs[["disease", "donor", "cell_type"]].astype(dtype)
    data.obs_names = ["cell"] * data.n_obs
    same(data)


def test_versioned_ensembl_ids(same, data):
    ids = ensembl_ids(data.var_names)
    data.var = pd.DataFrame(index=[f"{x}.12" if x.startswith("ENSG") else x for x in ids])
    same(data)


@pytest.mark.parametrize("key", [None, "called"])
def test_symbols_in_a_var_column_and_genes_in_any_order(same, data, key):
    data.var = pd.DataFrame({"called": data.var_names}, index=map(str, range(data.n_vars)))
    same(data[:, ::-1].copy(), gene_symbol_key=key)


def test_a_gene_split_over_two_features(same, data):
    half = data[:, :50].copy()
    half.X = sparse.csr_matrix(half.X.toarray() // 2)
    data.X = data.X - sparse.hstack([half.X, 0 * data.X[:, 50:]])
    both = anndata.concat([data, half], axis=1, merge="same")
    both.var_names_make_unique()
    same(both)


def test_cellxgene_conventions(same, data):
    data, _ = with_strangers(data, disease="another disease, severe")
    first_case = data.obs["donor"] == data.obs["donor"][data.obs["disease"] == "disease"].iloc[0]
    disease = data.obs["disease"].astype(str)
    disease[first_case & (disease == "disease")] = "another disease, severe || disease"
    data.obs = pd.DataFrame(
        {
            "cell_type_ontology_term_id": "CL:" + data.obs["cell_type"].astype(str),
            "sample_id": data.obs["donor"].astype(str) + np.resize(["a", "b"], data.n_obs),
            "donor_id": data.obs["donor"],
            "cell_type": data.obs["cell_type"],
            "disease": disease,
        }
    ).astype("category")
    symbols = pd.Categorical(data.var_names)
    data.var = pd.DataFrame({"feature_name": symbols}, index=ensembl_ids(data.var_names))
    data.raw = data
    data.X = normalised(data.X).log1p()
    record = same(data, case_key="disease")
    assert (record["matrix"], record["params"]["donor_key"]) == ("raw", "donor_id")


@pytest.mark.parametrize("label", ["pooled", "unknown"])
def test_a_group_without_real_donors_is_exploratory(tmp_path, data, label):
    data.obs["donor"] = (
        data.obs["donor"].astype(object).mask(data.obs["disease"] == "normal", label)
    )
    _, record = rank(tmp_path, data, permutations=99)
    assert record["exploratory"] and record["signal"]["p_value"] is None


def test_labels_stay_text_in_a_spreadsheet(same, data, tmp_path):
    labels = ["=1+1", "1-2", "@x", '+ "a", b\nc']
    data.obs["cell_type"] = data.obs["cell_type"].cat.rename_categories(labels)
    same(data)
    written = set(
        pd.read_csv(tmp_path / "ranked_targets_ensemble.evidence.csv")["cell_type"].dropna()
    )
    assert written - {"whole tissue"} == {f"'{label}" for label in labels}
