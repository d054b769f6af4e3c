"""`resample.py SOURCE OUT [CELLS]` makes a large file with a real study's graded signal.

Each new cell is a real one, drawn at random, with its labels and fresh Poisson noise on its counts.
A tenth of those come from its type's mean, or a gene that a donor's few real cells lack would look
unmeasured. Without CELLS, the source's own cells are written in another order.
"""

import sys

import anndata
import numpy as np
from scipy import sparse

POOLED = 0.1


def resample(real: anndata.AnnData, cells: int, random: np.random.Generator) -> anndata.AnnData:
    matrix = sparse.csr_matrix(real.X, dtype=np.float32)
    rows = np.sort(random.integers(real.n_obs, size=cells))
    counts = matrix[rows]
    pooled = random.poisson(POOLED * counts.sum(axis=1).A1)
    for part in np.array_split(counts.data, 100):
        part[:] = random.poisson((1 - POOLED) * part)

    types = real.obs["cell_type"].cat.codes.to_numpy()
    owners = np.repeat(np.arange(cells, dtype=np.int32), pooled)
    genes, owners_types = np.zeros_like(owners), types[rows][owners]
    for code in np.unique(types):
        sums, own = matrix[types == code].sum(axis=0, dtype=float).A1, owners_types == code
        genes[own] = random.choice(len(sums), own.sum(), p=sums / sums.sum())
    counts += sparse.csr_matrix((np.ones(len(genes), np.float32), (owners, genes)), counts.shape)

    obs = real.obs.iloc[rows].set_axis([f"cell_{at}" for at in range(cells)])
    return anndata.AnnData(counts, obs, real.var)


if __name__ == "__main__":
    source, out, *size = sys.argv[1:]
    given, random = anndata.read_h5ad(source), np.random.default_rng(0)
    made = resample(given, int(size[0]), random) if size else given[random.permutation(len(given))]
    made.write_h5ad(out, compression="gzip" if size else None)
