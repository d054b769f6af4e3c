"""Reading back what a run left in `adata.uns`."""

from __future__ import annotations

import json
from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

import pandas as pd

from _genesift import engine

if TYPE_CHECKING:
    from anndata import AnnData

WHOLE_TISSUE = "whole tissue"
FDR_LEVEL = 0.05
_MOST_CHOICES = 50
# How the record's sentence on an analysis that was not made begins.
_UNTESTED = {
    "abundance": "The abundance of cell types was not tested",
    "pathways": "Pathways were not tested",
    "proteins": "Antibodies were not tested",
}
_NO_ANTIBODIES = (
    "The run found no antibody counts; keep them as features whose var['feature_types'] is "
    "'Antibody Capture', or in obsm under a name such as 'protein_counts'."
)


class Run:
    """What `tl.rank_genes` stored under `key`."""

    def __init__(self, adata: AnnData, key: str) -> None:
        if not hasattr(adata, "uns"):
            raise TypeError(f"Expected an AnnData, not a {type(adata).__name__}.")
        if "effects" not in (stored := adata.uns.get(key, {})):
            raise ValueError(
                f"adata.uns[{key!r}] holds no effects; call genesift.tl.rank_genes(adata, ...) "
                "first, and give its key_added as key."
            )
        self.var, self.gene_column = adata.var, f"{key}_gene"
        self.ranking, self.effects = stored["ranking"], stored["effects"]
        self.donors, self.record = stored["donors"], json.loads(stored["run"])
        # Of a phenotype, a trial or an interaction; empty for cases against controls.
        self.design: dict[str, Any] = self.record.get("comparison", {})
        self.effect_unit: str | None = self.design.get("effect_unit")
        self.cell_types: list[str] = list(self.effects["cell_type"].cat.categories)
        self._stored = stored

    def require_current(self, what: str) -> None:
        if "rank_in_cell_type" not in self.effects:
            raise ValueError(
                f"This run was stored by an earlier genesift, without {what}; rank again with "
                "genesift.tl.rank_genes."
            )

    def table(self, name: str) -> pd.DataFrame:
        """That of an analysis, or an error that says why it was not made."""
        self.require_current(name)
        if name not in self._stored:
            said = self.record["warnings"] + self.record["notes"]
            why = (one for one in said if one.startswith(_UNTESTED[name]))
            otherwise = _NO_ANTIBODIES if name == "proteins" else f"The run has no {name}."
            raise ValueError(engine.terminal_safe(next(why, otherwise)))
        return pd.DataFrame(self._stored[name])

    def choose_types(self, wanted: object, known: Iterable[str] | None = None) -> list[str]:
        """`wanted` among the `known` cell types, by default those that were compared."""
        # A tissue of one cell type has its results under that type's name.
        names = [self.cell_types[0] if one == WHOLE_TISSUE else one for one in _texts(wanted)]
        return choose("cell type", names, self.cell_types if known is None else known)

    def symbols(self, names: str | Iterable[str]) -> list[str]:
        """The ranked genes behind current or former symbols, ids, or names in var."""
        ranked = set(self.ranking["gene"])
        in_mouse = zip(self.ranking.get("mouse_symbol", []), self.ranking["gene"], strict=False)
        orthologue = {name: gene for own, gene in in_mouse for name in str(own).split("; ")}
        given = self.var.get(self.gene_column, pd.Series(None, self.var.index, object)).to_numpy()

        def symbol(name: str) -> str | None:
            current = name if name in ranked else orthologue.get(name)
            # The file's own name comes first: it may since have passed to another gene.
            found = ranked.intersection(given[self.var.index == name])
            found = found or ranked & {current or engine.symbol_of(name)}
            if not found:
                texts = self.var.select_dtypes(exclude=["number", "bool"])
                found = ranked.intersection(given[(texts == name).any(axis=1).to_numpy()])
            return str(found.pop()) if len(found) == 1 else None

        found = {name: symbol(name) for name in _texts(names)}
        if missing := [name for name, gene in found.items() if gene is None]:
            raise ValueError(
                f"No ranked gene is called {listed(missing)}; give a current HGNC symbol, or a "
                f"name from adata.var whose {self.gene_column} is not missing."
            )
        return list(dict.fromkeys(gene for gene in found.values() if gene))


def choose(what: str, wanted: object, known: Iterable[str]) -> list[str]:
    """`wanted`, one name or several, checked against those that are `known`."""
    names, known = list(dict.fromkeys(_texts(wanted))), list(dict.fromkeys(known))
    if (missing := [name for name in names if name not in known]) or not names:
        cause = f"results for the {what} {listed(missing)}" if names else f"{what}s given"
        if len(known) > _MOST_CHOICES:
            known = get_close_matches("".join(missing[:1]), known, n=5, cutoff=0)
            raise ValueError(f"There are no {cause}; the nearest are {listed(known)}.")
        raise ValueError(f"There are no {cause}; choose from {listed(known)}.")
    return names


def _texts(given: object) -> list[str]:
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [str(one) for one in several]


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))
