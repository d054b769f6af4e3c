"""Times one Python tool in the benchmarks' environment, and prints the seconds of each repeat.

It first runs on a small file, so that imports and JIT compilation are not charged to the tool.
"""

import json
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import Timer
from typing import Any

VARIABLE_GENES, COMPONENTS, NEIGHBOURS = 2000, 30, 15


def run_anndata(path: str, threads: int) -> None:
    import anndata

    anndata.read_h5ad(path)


def run_brisc(path: str, threads: int) -> None:
    from brisc import SingleCell

    cells = SingleCell(path, num_threads=threads).skip_qc()
    cells = cells.hvg(num_genes=VARIABLE_GENES)
    cells = cells.normalize()
    cells = cells.pca(num_PCs=COMPONENTS)
    cells.neighbors(num_neighbors=NEIGHBOURS)


def run_scanpy(path: str, threads: int) -> None:
    import scanpy as sc
    from scipy import sparse

    # scanpy 1.11 calls this on the neighbour search's result, and sparse arrays no longer have it.
    sparse.csr_array.getnnz = sparse.csr_matrix.getnnz
    sc.settings.n_jobs = threads
    cells = sc.read_h5ad(path)
    # The flavour that brisc uses.
    sc.pp.highly_variable_genes(cells, n_top_genes=VARIABLE_GENES, flavor="seurat_v3")
    sc.pp.normalize_total(cells, target_sum=10_000)
    sc.pp.log1p(cells)
    sc.pp.pca(cells, n_comps=COMPONENTS)
    sc.pp.neighbors(cells, n_neighbors=NEIGHBOURS)


def run_pydeseq2(path: str, threads: int) -> None:
    """A test of each cell type's pseudobulks, on the genes with 10 counts or more."""
    import anndata
    import pandas as pd
    from pydeseq2.dds import DeseqDataSet
    from pydeseq2.ds import DeseqStats
    from scipy import sparse

    cells = anndata.read_h5ad(path)
    groups = cells.obs.groupby(["cell_type", "donor", "disease"], observed=True)
    members = sparse.csr_matrix(([1.0] * len(cells), (groups.ngroup(), range(len(cells)))))
    sums = (members.astype(cells.X.dtype) @ cells.X).toarray().astype(int)
    for _, own in pd.DataFrame(sums, groups.size().index).groupby("cell_type", observed=True):
        donors = own.index.to_frame(index=False).astype(str).set_index("donor")
        counts = own.loc[:, own.sum() >= 10].set_axis(donors.index).rename(columns=str)
        options = {"n_cpus": threads, "quiet": True}
        model = DeseqDataSet(counts=counts, metadata=donors, design="~disease", **options)
        model.deseq2()
        DeseqStats(model, contrast=["disease", "disease", "normal"], **options).summary()


def params(path: str, threads: int) -> dict[str, object]:
    return {**json.loads(Path(path).with_suffix(".params.json").read_bytes()), "threads": threads}


def run_path(path: str, threads: int) -> None:
    import genesift

    with TemporaryDirectory() as folder:
        genesift.predict(path, params(path, threads) | {"output_dir": folder})


@cache
def loaded(path: str) -> Any:
    import anndata

    return anndata.read_h5ad(path)


def run_memory(path: str, threads: int) -> None:
    import genesift

    genesift.tl.rank_genes(loaded(path), params(path, threads), inplace=False)


if __name__ == "__main__":
    tool, warm_up, path, threads, repeats = sys.argv[1:]
    run = globals()[f"run_{tool}"]
    run(warm_up, int(threads))
    if run is run_memory:
        loaded(path)
    # The collector runs before each repeat, and as usual during it.
    timer = Timer(lambda: run(path, int(threads)), setup="import gc; gc.collect(); gc.enable()")
    print(json.dumps(timer.repeat(int(repeats), number=1)))
