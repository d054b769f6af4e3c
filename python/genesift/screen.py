"""Sets perturbation screens beside a ranking. No workflow imports this module.

Each function is the `rank screen` command of its name, and returns that command's table, with its
notes in `attrs["notes"]`. Wherever the command reads a file, a DataFrame will do; an index of names
counts as a column. docs/screens.md has the formats. Errors and warnings are as for
`genesift.predict`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypeAlias, cast

import pandas as pd

from _genesift import engine, screener
from genesift._calls import PathLike, frame, warn
from genesift._saved import Names, Table, as_file, scratch

if TYPE_CHECKING:
    from anndata import AnnData

__all__ = ["describe", "match", "predict"]

Screen: TypeAlias = "Table | AnnData | Mapping[str, pd.DataFrame] | Iterable[PathLike]"


def predict(
    screen: Screen,
    queries: Names,
    *,
    targets: Table | None = None,
    min_fold_change: float | None = None,
    max_fdr: float | None = None,
) -> pd.DataFrame:
    """Give the chance that a perturbation changes a gene (`p_changed`), and upward (`p_up`).

    Parameters
    ----------
    screen
        A long table, a genes by perturbations matrix, an AnnData with a row per perturbation, or a
        table per perturbation: their paths, or a dict of DataFrames.
    queries
        A table with the columns `pert` and `gene`, or a list of perturbations for all genes.
    targets
        A table of `pert` and `target`, for perturbations whose names do not give the gene.
    min_fold_change, max_fdr
        What counts as changed. By default an FDR of 0.05, or without one a log2 fold change of 0.5.
    """
    with scratch() as folder:
        source = *_files(folder, screen, targets), min_fold_change, max_fdr
        return _table(*screener.predict(source, as_file(folder, "queries", queries, "pert")))


def match(
    screen: Screen,
    ranking: Table,
    *,
    effects: Table | None = None,
    top: int = screener.TOP_GENES,
    targets: Table | None = None,
    min_fold_change: float | None = None,
    max_fdr: float | None = None,
) -> pd.DataFrame:
    """Score how far each perturbation reverses or mimics a run's effects, in each cell type.

    Parameters
    ----------
    ranking
        The run's table of `gene` and `score`.
    effects
        The run's effects; by default the `.effects.csv` beside the ranking's file.
    top
        Each gene of this many top ranks that was not screened gets a predicted match.
    screen, targets, min_fold_change, max_fdr
        As for `predict`.
    """
    if isinstance(ranking, pd.DataFrame) and effects is None:
        raise ValueError("A ranking in memory has no effects beside it; give them as effects.")
    if top < 0:
        raise ValueError(f"top must be at least 0, not {top}.")
    with scratch() as folder:
        source = *_files(folder, screen, targets), min_fold_change, max_fdr
        signed = None if effects is None else as_file(folder, "effects", effects)
        return _table(*screener.match_run(source, as_file(folder, "ranking", ranking), signed, top))


def describe(
    screen: Screen | None = None,
    *,
    genes: Names | Mapping[str, Iterable[str]] | None = None,
    background: Names | None = None,
    targets: Table | None = None,
    min_fold_change: float | None = None,
    max_fdr: float | None = None,
) -> pd.DataFrame:
    """Name what each perturbation's changed genes, or the genes of any list, have in common.

    Parameters
    ----------
    genes
        In place of a screen: a list of genes, a dict of named lists, or a table or file of them.
    background
        The genes that could have been listed; by default all that code for a protein.
    screen, targets, min_fold_change, max_fdr
        As for `predict`.
    """
    for_screen = (screen, targets, min_fold_change, max_fdr)
    with scratch() as folder:
        if screen is not None and genes is None and background is None:
            source = *_files(folder, screen, targets), min_fold_change, max_fdr
            return _table(*screener.describe_screen(source))
        if genes is None or any(value is not None for value in for_screen):
            raise ValueError("Give either a screen and its settings, or genes and a background.")
        if isinstance(genes, Mapping):
            rows = [(name, gene) for name, members in genes.items() for gene in members]
            genes = pd.DataFrame(rows, columns=["list", "gene"])
        among = None if background is None else as_file(folder, "background", background)
        return _table(*screener.describe_lists(as_file(folder, "genes", genes), among))


def _files(folder: str, screen: Screen, targets: Table | None) -> tuple[list[str], str | None]:
    if isinstance(screen, Mapping):
        screen = pd.concat(screen, names=["pert"])
        # As in DESeq2's results, an index of genes may have no name.
        if screen.index.names[1] is None and "gene" not in screen:
            is_numbered = pd.api.types.is_integer_dtype(screen.index.get_level_values(1))
            screen = screen if is_numbered else screen.rename_axis(["pert", "gene"])
    if isinstance(screen, pd.DataFrame | str | bytes | os.PathLike):
        files = [as_file(folder, "screen", screen)]
    elif hasattr(screen, "write_h5ad"):
        files = [os.path.join(folder, "screen.h5ad")]
        # A copy, since writing turns text columns into categoricals.
        cast("AnnData", screen).copy().write_h5ad(files[0])
    else:
        files = [os.fsdecode(path) for path in screen]
    return files, None if targets is None else as_file(folder, "targets", targets)


def _table(typed: engine.Table, warnings: list[str], notes: list[str]) -> pd.DataFrame:
    warn(warnings)
    table = frame(typed)
    for name, kind in typed[1]:
        if kind == "integer":
            table[name] = table[name].astype("Int64")
        elif kind != "number":
            table[name] = table[name].astype(object).fillna("").astype(str)
    table.attrs["notes"] = notes
    return table
