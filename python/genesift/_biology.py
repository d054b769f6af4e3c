"""The tables of a stored run's biology. docs/biology.md explains their columns."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import pandas as pd

from genesift._calls import frame, warn
from genesift._saved import Table, as_file, scratch
from genesift._stored import WHOLE_TISSUE, Run

if TYPE_CHECKING:
    from anndata import AnnData


def abundance(adata: AnnData, *, key: str = "genesift") -> pd.DataFrame:
    """How each cell type's share of the cells changed: the run's `.abundance.csv`.

    `may_follow` names a type whose change would be enough to explain this one's.
    """
    return Run(adata, key).table("abundance").copy()


def pathways(adata: AnnData, *, key: str = "genesift") -> pd.DataFrame:
    """Each gene set's change in each cell type, the significant first: the run's `.pathways.csv`.

    `same_as` names a stronger set with mostly the same genes.
    """
    return Run(adata, key).table("pathways").copy()


def proteins(adata: AnnData, *, key: str = "genesift") -> pd.DataFrame:
    """Each antibody's change in each cell type, beside its gene's: the run's `.proteins.csv`."""
    return Run(adata, key).table("proteins").copy()


def leading_genes(
    adata: AnnData, cell_type: str = WHOLE_TISSUE, *, key: str = "genesift"
) -> pd.DataFrame:
    """The effects of the genes with evidence in one cell type, by `rank_in_cell_type`."""
    run = Run(adata, key)
    run.require_current("ranks in cell types")
    (name,) = run.choose_types(str(cell_type))
    own: pd.DataFrame = run.effects[run.effects["cell_type"] == name]
    own = own.dropna(subset="rank_in_cell_type").sort_values("rank_in_cell_type", ignore_index=True)
    return own.astype({"gene": str, "cell_type": str, "rank_in_cell_type": int})


def signalling(
    adata: AnnData, pairs: Table | None = None, *, key: str = "genesift"
) -> pd.DataFrame:
    """Test ligand-receptor pairs between the cell types of a stored run, as `rank signalling` does.

    Parameters
    ----------
    adata
        With the results of `rank_genes`.
    pairs
        A DataFrame or a file with the columns `ligand` and `receptor`, whose subunits are joined
        by `_`. By default the built-in pairs.
    key
        The `key_added` of the run.

    Returns
    -------
    A row for each expressed pair, sender and receiver, the surest first, and a sentence on them in
    `attrs["summary"]`.
    """
    # The pairs are curated knowledge, so they are not loaded with the code that ranks.
    from _genesift import signaller

    run = Run(adata, key)
    effects, record = run.effects.to_csv(index=False), json.dumps(run.record)
    with scratch() as folder:
        path = None if pairs is None else as_file(folder, "pairs", pairs)
        found, summary, warnings = signaller.test_pairs(effects, record, path)
    warn(warnings)
    table = frame(found)
    table.attrs["summary"] = summary
    return table
