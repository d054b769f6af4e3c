"""One ranking of several cohorts, and a ranking of each of several case groups."""

import json
import os
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from _genesift import engine
from genesift._calls import Params, PathLike, frame, to_json, warn


def combine(
    rankings: Iterable[PathLike],
    out: PathLike | None = None,
    *,
    cell_types: PathLike | None = None,
    annotation: PathLike | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """Make one ranking of finished runs, by a random-effects meta-analysis of their effects.

    Parameters
    ----------
    rankings
        Two or more ranking files, each with its `.effects.csv` and `.run.json` beside it.
        Runs that share a donor's sample are refused.
    out
        Where to write the combined ranking, with its evidence, effects, record and page.
    cell_types
        A table with the columns `cell_type` and `combined`, for cell types that differ in name.
    annotation
        As the params key. The default is that of the runs.
    force
        Also replace files that are write-protected, or no earlier combination.

    Returns
    -------
    The evidence table: a row per gene, best first. `attrs["verdict"]` says whether the cohorts
    replicate each other at all, and `attrs["p_value"]` is its p-value.

    Examples
    --------
    >>> both = genesift.combine(["first.csv", "second.csv"], "both.csv")
    >>> both.query("fdr <= 0.05")  # changed the same way in two cohorts or more
    """
    if isinstance(rankings, str | bytes | os.PathLike):
        raise TypeError("combine takes a list of rankings, as in combine(['a.csv', 'b.csv']).")
    paths = [os.fsdecode(path) for path in rankings]
    to, types, sets = (None if x is None else os.fsdecode(x) for x in (out, cell_types, annotation))
    evidence, text = engine.combine(paths, to, types, sets, force)
    record, table = json.loads(text), frame(evidence)
    table.attrs = {key: record["signal"][key] for key in ("verdict", "p_value")}
    warn(record["warnings"])
    if record["signal"]["p_value"] > 0.05:
        warn([record["signal"]["verdict"]])
    return table


class CaseGroups(NamedTuple):
    """The result of `predict_each_case`."""

    rankings: dict[str, pd.DataFrame]
    """For each case label, what `predict` gives for it alone."""
    shared: pd.DataFrame
    """Each gene's rank and change in every group, the most widely shared first."""


def predict_each_case(data_path: PathLike, params: Params) -> CaseGroups:
    """Rank each case label against the controls, in less time than a run for each.

    The arguments are those of `predict`, which would pool the labels. Writes each label's files,
    and `ranked_targets_<workflow>.shared.csv`, to `params["output_dir"]`.
    """
    groups, shared = engine.predict_each_case(os.fsdecode(data_path), to_json(params))
    warn(f"{label}: {warning}" for label, _, warnings in groups for warning in warnings)
    return CaseGroups({label: frame(ranking) for label, ranking, _ in groups}, frame(shared))
