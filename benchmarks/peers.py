"""Times one Python tool in the benchmarks' environment, and prints the seconds of each repeat.

It first runs on a small file, so that imports and JIT compilation are not charged to the tool.
"""

import json
import sys
from functools import cache
from pathlib import Path
from subprocess import check_call
from tempfile import TemporaryDirectory
from timeit import Timer
from typing import Any

VARIABLE_GENES, COMPONENTS, NEIGHBOURS = 2000, 30, 15
LIMMA = """
suppressMessages(library(edgeR)); samples <- read.csv("samples.csv")
genes <- as.integer(commandArgs(TRUE))
sums <- matrix(readBin("sums", "integer", genes * nrow(samples)), genes)
for (own in split(seq_len(nrow(samples)), samples$cell_type)) {
    design <- model.matrix(~disease, samples[own, ])
    y <- calcNormFactors(DGEList(sums[filterByExpr(sums[, own], design), own]))
    topTable(eBayes(lmFit(voom(y, design), design)), 2, Inf)
}"""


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


def run_limma(path: str, threads: int) -> None:
    """A test of each cell type's pseudobulks."""
    import anndata
    from scipy import sparse

    cells = anndata.read_h5ad(path)
    groups = cells.obs.groupby(["cell_type", "donor", "disease"], observed=True)
    members = sparse.csr_matrix(([1.0] * len(cells), (groups.ngroup(), range(len(cells)))))
    with TemporaryDirectory() as folder:
        (members.astype(cells.X.dtype) @ cells.X).toarray().astype("i4").tofile(f"{folder}/sums")
        groups.size().to_csv(f"{folder}/samples.csv")
        check_call(["Rscript", "-e", LIMMA, str(cells.n_vars)], cwd=folder)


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
