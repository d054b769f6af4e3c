"""Heat maps of a run's biology: pathways by cell type, and senders by receiver."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from genesift import tl
from genesift._saved import Table
from genesift._stored import FDR_LEVEL, WHOLE_TISSUE, Run, choose
from genesift.pl._figure import INK, Save, finish, new_axes, room, tiles

if TYPE_CHECKING:
    from anndata import AnnData
    from matplotlib.axes import Axes

_LONGEST_NAME = 60
# Scores of this size are common by chance, and should not look strong.
_LEAST_LIMIT = 5.0


def pathways(
    adata: AnnData,
    sets: str | Iterable[str] | None = None,
    *,
    n_sets: int = 20,
    cell_types: str | Iterable[str] | None = None,
    collection: str | Iterable[str] | None = None,
    key: str = "genesift",
    ax: Axes | None = None,
    show: bool | None = None,
    save: Save = None,
) -> Axes:
    """Plot gene sets' scores in each cell type.

    A dot marks an FDR of 0.05 or less, and hatching a set with too few genes expressed there.

    Parameters
    ----------
    adata
        With the results of `genesift.tl.rank_genes`.
    sets
        Their names in `genesift.tl.pathways`. By default up to `n_sets` of those that changed or,
        if none did, the strongest. Near-identical sets are then one row, which counts the others.
    cell_types
        By default the whole tissue, and all that were compared.
    collection
        "builtin", or one of the param `pathways` as the table names it. By default all.
    key, ax, show, save
        See `genesift.pl`.
    """
    run = Run(adata, key)
    table = run.table("pathways")
    table = table.astype({name: object for name in ["set", "cell_type", "same_as", "collection"]})
    names = run.cell_types if cell_types is None else run.choose_types(cell_types)
    table = table[table["cell_type"].isin(names)]
    if collection is not None:
        own = choose("collection", collection, table["collection"])
        table = table[table["collection"].isin(own)]
    # Two collections may each have a set of one name.
    each = table.drop_duplicates(["collection", "set"])
    if sets is None:
        rows, title = _distinct(each, max(n_sets, 0), run.record["exploratory"])
    else:
        asked = (each[each["set"] == name] for name in choose("set", sets, each["set"]))
        rows, title = pd.concat(asked).assign(alike=0), ""
    if rows.empty:
        raise ValueError("There is no set to plot; give a positive n_sets, or other cell_types.")

    place = ["collection", "set", "cell_type"]
    cells = rows[place[:2]].merge(pd.DataFrame({"cell_type": names}), how="cross")
    cells = cells.merge(table.drop_duplicates(place), how="left", on=place)
    scores, fdrs = cells[["score", "fdr"]].to_numpy(float).T.reshape(2, len(rows), -1)
    is_twin = rows["set"].duplicated(keep=False)
    labels = list(map(_label, rows["set"], rows["collection"].where(is_twin, ""), rows["alike"]))
    size = (
        max(5, 1.6 + room(labels) + 0.3 * len(names)),
        max(2.6, 1 + room(names) + 0.22 * len(rows)),
    )
    axes = ax or new_axes(*size)
    limit = max(_LEAST_LIMIT, np.nanquantile(np.abs(scores), 0.95))
    tiles(axes, scores, (labels, names), (limit, "score (positive is up)"), fdrs)
    axes.set_title(title, fontsize="medium", loc="right")
    finish("pathways", axes, ax is None, show, save)
    return axes


def _distinct(each: pd.DataFrame, most: int, is_exploratory: bool) -> tuple[pd.DataFrame, str]:
    """From each set's best row, the first of each family of near-identical sets, and a title."""
    changed = each[each["fdr"] <= FDR_LEVEL]
    rows = changed if len(changed) else each
    rows = rows.assign(family=rows["same_as"].where(rows["same_as"].notna(), rows["set"]))
    family = ["collection", "family"]
    rows = rows.assign(alike=rows.groupby(family)["set"].transform("size") - 1)
    rows = rows.drop_duplicates(family)
    if is_exploratory:
        return rows.head(most), "No replicates, so no test"
    count = f"{len(rows):,} distinct" if len(changed) else "No"
    return rows.head(most), f"{count} sets changed at FDR {FDR_LEVEL}"


def _label(name: str, collection: str, alike: int) -> str:
    # The end is kept, since it has the id, or tells a set's rising genes from its falling ones.
    short = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 20]}…{name[-19:]}"
    return (
        short + (f" of {collection}" if collection else "") + (f" +{alike} alike" if alike else "")
    )


def signalling(
    adata: AnnData,
    pairs: Table | None = None,
    *,
    cell_types: str | Iterable[str] | None = None,
    key: str = "genesift",
    ax: Axes | None = None,
    show: bool | None = None,
    save: Save = None,
) -> Axes:
    """Plot how many ligand-receptor pairs rose and fell from each sender to each receiver.

    Pairs count at an FDR of 0.05 or less. Hatching marks cell types with no expressed pair.

    Parameters
    ----------
    adata
        With the results of `genesift.tl.rank_genes`.
    pairs
        As for `genesift.tl.signalling`.
    cell_types
        By default all that were compared.
    key, ax, show, save
        See `genesift.pl`.
    """
    table = tl.signalling(adata, pairs, key=key)
    known = [name.strip() for name in Run(adata, key).cell_types if name != WHOLE_TISSUE]
    names = known if cell_types is None else choose("cell type", cell_types, known)
    table = table[table["sender"].isin(names) & table["receiver"].isin(names)]
    is_clear, is_up = table["fdr"] <= FDR_LEVEL, table["log2_fold_change"] > 0
    counts = pd.DataFrame({"up": is_clear & is_up, "down": is_clear & ~is_up})
    counts = counts.groupby([table["sender"].astype(str), table["receiver"].astype(str)]).sum()
    counts = counts.reindex(pd.MultiIndex.from_product([names, names]))
    up, down = counts.to_numpy(float).T.reshape(2, len(names), -1)

    side = max(3.4, 1.2 + room(names) + 0.4 * len(names))
    axes = ax or new_axes(side + 1, side)
    # The counts are written on the tiles, so none may be dark.
    limit = 1.5 * np.nanmax(np.abs(up - down), initial=2)
    tiles(axes, up - down, (names, names), (limit, "pairs up, less pairs down"))
    for row, column in np.argwhere(up + down > 0):
        sides = [("↑", up[row, column]), ("↓", down[row, column])]
        text = "\n".join(f"{arrow}{count:.0f}" for arrow, count in sides if count)
        axes.text(column, row, text, ha="center", va="center", fontsize=8, color=INK)
    changed = len(table[is_clear].drop_duplicates(["ligand", "receptor"]))
    axes.set_title(f"Pairs that changed at FDR {FDR_LEVEL}: {changed:,}", fontsize="medium")
    axes.set(xlabel="receiver", ylabel="sender")
    finish("signalling", axes, ax is None, show, save)
    return axes
