"""`genesift.io`, and the files that need h5py or scanpy to write or to check."""

import gzip
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scanpy
import scipy.io
import scipy.sparse

import genesift
import genesift.io

PARAMS = {
    "disease_key": "disease",
    "control_key": "normal",
    "donor_key": "donor",
    "celltype_keys": [],
    "workflow": "contrast",
}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


def write_h5(path: str, cells: anndata.AnnData, genomes: tuple[str, ...] = ()) -> None:
    """As Cell Ranger 3 writes it or, with `genomes`, as Cell Ranger 2 shares out the genes."""
    parts = np.array_split(np.arange(cells.n_vars), max(len(genomes), 1))
    with h5py.File(path, "w") as file:
        for name, genes in zip(genomes or ["matrix"], parts, strict=True):
            matrix = scipy.sparse.csr_matrix(cells.X)[:, genes]
            symbols = cells.var_names[genes].to_numpy().astype("S")
            arrays = {
                "barcodes": cells.obs_names.to_numpy().astype("S"),
                "data": matrix.data.astype("i4"),
                "indices": matrix.indices.astype("i8"),
                "indptr": matrix.indptr.astype("i8"),
                "shape": np.array(matrix.shape[::-1], "i4"),
            }
            if genomes:
                arrays |= {"genes": symbols, "gene_names": symbols}
            else:
                kinds = cells.var.get("feature_types", ["Gene Expression"] * len(genes))
                arrays |= {
                    "features/id": symbols,
                    "features/name": symbols,
                    "features/feature_type": np.array(list(kinds), "S"),
                    "features/genome": np.array(["GRCh38"] * len(genes), "S"),
                }
            for key, values in arrays.items():
                file.create_dataset(f"{name}/{key}", data=values, compression="gzip", shuffle=True)


def assert_round_trip(cells: anndata.AnnData, genomes: tuple[str, ...]) -> None:
    cells = cells[np.argsort(cells.obs["donor"].to_numpy(), kind="stable")].copy()
    cells.write_h5ad("original.h5ad")
    sheet = cells.obs[["donor", "disease"]].drop_duplicates()
    sheet["sample"] = [f"s{number:02}" for number in range(len(sheet))]
    sheet.to_csv("sheet.csv", index=False)
    for donor, sample in zip(sheet["donor"], sheet["sample"], strict=True):
        own = cells[cells.obs["donor"] == donor]
        write_h5(f"in/GSM_{sample}_filtered_feature_bc_matrix.h5", own, genomes)

    imported = genesift.io.import_counts("in", "x.h5ad", samples="sheet.csv")
    back = anndata.read_h5ad("x.h5ad")
    assert (back.X != scipy.sparse.csr_matrix(cells.X)).nnz == 0
    assert list(back.var_names) == list(cells.var_names)
    assert list(back.obs["disease"]) == list(cells.obs["disease"])
    assert back.obs_names.is_unique
    expected = genesift.predict("original.h5ad", PARAMS)
    pd.testing.assert_frame_equal(genesift.predict(imported, PARAMS), expected, check_exact=True)


@pytest.mark.filterwarnings("ignore::genesift.GenesiftWarning")
@pytest.mark.parametrize("genomes", [(), ("GRCh38",), ("a", "b")])
def test_h5_files_of_each_age(small: Path, genomes: tuple[str, ...]) -> None:
    assert_round_trip(anndata.read_h5ad(small), genomes)


def test_genomes_that_called_different_cells_are_joined(adata: anndata.AnnData) -> None:
    half = adata.n_vars // 2
    write_h5("in/filtered_gene_bc_matrices_h5.h5", adata[:30, :half], ("a",))
    write_h5("b.h5", adata[25:50, half:], ("b",))
    with h5py.File("in/filtered_gene_bc_matrices_h5.h5", "r+") as file, h5py.File("b.h5") as other:
        other.copy("b", file)
    genesift.io.import_counts("in", "x.h5ad")
    back, expected = anndata.read_h5ad("x.h5ad"), adata.X[:50].toarray()
    expected[30:, :half] = expected[:25, half:] = 0
    assert list(back.obs_names) == list(adata.obs_names[:50])
    np.testing.assert_array_equal(back.X.toarray(), expected)


@pytest.mark.filterwarnings("ignore::genesift.GenesiftWarning")
def test_real_cells_come_back_from_h5_files(checkout: Path) -> None:
    path = checkout.parent / "shared/data/indications/covid19_second.h5ad"
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs ../shared/data")
    assert_round_trip(anndata.read_h5ad(path), ())


def test_a_packed_h5_reads_as_scanpy_reads_it(adata: anndata.AnnData) -> None:
    adata.var["feature_types"] = ["Gene Expression"] * (adata.n_vars - 2) + ["Antibody Capture"] * 2
    write_h5("a.h5", adata[:50])
    Path("a.h5.gz").write_bytes(gzip.compress(Path("a.h5").read_bytes()))
    with tarfile.open("in/GSE1_RAW.tar", "w") as archive:
        archive.add("a.h5.gz")
    imported = genesift.io.import_counts([Path("in/GSE1_RAW.tar")], Path("x.h5ad"))
    ours, theirs = anndata.read_h5ad("x.h5ad"), scanpy.read_10x_h5("a.h5", gex_only=False)
    assert (ours.X != theirs.X).nnz == 0
    assert list(ours.obs_names) == list(theirs.obs_names)
    for column in ["feature_types", "genome"]:
        assert list(ours.var[column]) == list(theirs.var[column])
    assert repr(imported).startswith("Wrote x.h5ad: 50 cells in 1 sample")
    assert imported["samples"][0]["files"] == ["in/GSE1_RAW.tar/a.h5.gz"]


def test_the_empty_droplets_of_a_raw_h5_are_counted(adata: anndata.AnnData) -> None:
    raw = anndata.AnnData(
        scipy.sparse.vstack([adata.X[:200], scipy.sparse.eye(900, adata.n_vars)]).tocsr(),
        var=adata.var,
    )
    write_h5("in/a.h5", raw)
    imported = genesift.io.import_counts("in", "x.h5ad")
    assert (imported["rows"], imported["empty_droplets"]) == (200, 900)
    assert genesift.io.import_counts("in", "x.h5ad", min_counts=0)["rows"] == 1100


def test_a_matrix_from_scipy_and_a_table_from_pandas(adata: anndata.AnnData) -> None:
    cells = adata[:60]
    scipy.io.mmwrite("in/a_matrix.mtx", cells.X.T.tocsr())
    cells.obs_names.to_series().to_csv("in/a_barcodes.tsv", index=False, header=False)
    cells.var_names.to_series().to_csv("in/a_genes.tsv", index=False, header=False)
    cells[:, :-5].to_df().T.to_csv("b.csv.gz")
    with pytest.warns(genesift.GenesiftWarning, match="NaN in the others: 5 genes"):
        genesift.io.import_counts(["in", "b.csv.gz"], "x.h5ad")
    back, expected = anndata.read_h5ad("x.h5ad"), np.vstack([cells.X.toarray()] * 2).astype(float)
    expected[60:, -5:] = np.nan
    np.testing.assert_array_equal(back.X.toarray(), expected)
    assert list(back.var["measured_in_all"]) == [True] * (adata.n_vars - 5) + [False] * 5


def test_bad_input_raises_and_leaves_nothing(adata: anndata.AnnData) -> None:
    write_h5("in/whole.h5", adata[:50])
    Path("in/cut.h5").write_bytes(Path("in/whole.h5").read_bytes()[:-100])
    adata[:50].copy().write_h5ad("in/other.h5")
    with h5py.File("in/whole.h5", "r+") as file:
        file["matrix/indices"][3] = 10**6
    for name, cause in [("cut", "truncated"), ("other", "no 10x matrix"), ("whole", "of range")]:
        with pytest.raises(ValueError, match=f"{name}.h5.*{cause}"):
            genesift.io.import_counts(f"in/{name}.h5", "x.h5ad")
    with pytest.raises(FileNotFoundError):
        genesift.io.import_counts("absent", "x.h5ad")
    with pytest.raises(FileNotFoundError):
        genesift.io.import_counts("in", "x.h5ad", samples="absent.csv")
    assert os.listdir() == ["in"]


@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss is in KiB on Linux alone")
def test_memory_does_not_grow_with_the_samples(adata: anndata.AnnData) -> None:
    counts = np.full((1_000_000 // adata.n_vars, adata.n_vars), 2)
    write_h5("one.h5", anndata.AnnData(counts, var=adata.var))
    # A child's peak includes that of its parent, so the parent must be small.
    measure = (
        "import resource, subprocess;"
        "subprocess.run('rank import in --out x.h5ad'.split(), check=True, capture_output=True);"
        "print(1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )

    def peak(samples: int) -> int:
        for number in range(samples):
            shutil.copy("one.h5", f"in/s{number}.h5")
        return int(subprocess.check_output([sys.executable, "-c", measure]))

    few, many = peak(8), peak(24)
    held = 8 * counts.size * (24 - 8)
    assert many - few < held / 2
