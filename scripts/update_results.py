#!/usr/bin/env python3
"""Regenerates the tables in APPROACH.md, and the rankings and manifests in studies/results.

It builds `rank`, runs `rank compare` on the development study, and runs the planted-signal test.
The study's inputs must be in place: see docs/evaluation.md.
"""

import argparse
import json
import math
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Json = dict[str, Any]
Rows = Iterator[list[str]]


def cargo(*arguments: str) -> str:
    command = ["cargo", arguments[0], "--quiet", "--locked", *arguments[1:]]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def markdown(rows: Iterable[list[str]]) -> str:
    header, *body = ("| " + " | ".join(row) + " |" for row in rows)
    return "\n".join([header, "|---" * (header.count(" | ") + 1) + "|", *body])


def pair(values: Iterable[float], digits: int) -> str:
    return " / ".join(f"{value:.{digits}f}" for value in values)


def outcomes(comparison: Json, name: str) -> list[Json]:
    """One candidate's or baseline's metrics on each indication."""
    return [
        one["baselines"].get(name) or next(o for o in one["outcomes"] if o["candidate"] == name)
        for one in comparison["indications"]
    ]


def accuracy(comparison: Json) -> Rows:
    yield ["scores", "lift", "geometric mean", "hits in 100", "AUROC", "beyond prior"]
    names = [candidate["name"] for candidate in comparison["candidates"]]
    for name in [*names, *comparison["indications"][0]["baselines"]]:
        found = outcomes(comparison, name)
        lifts = [one["lift"] for one in found]
        yield [
            f"`{name}`" if name in names else f"baseline: {name.replace('_', ' ')}",
            pair(lifts, 2),
            f"{math.prod(lifts) ** (1 / len(lifts)):.2f}",
            pair((one["hits_at_100"] for one in found), 0),
            pair((one["auroc"] for one in found), 2),
            pair((one["beyond_prior_auroc"] for one in found), 3),
        ]


def gain(indication: Json, name: str, reference: str) -> str:
    for one in indication["differences"]:
        if (one["candidate"], one["reference"]) == (name, reference):
            interval = one["lift_interval"]
            return f"{one['lift']:+.2f} ({interval['low']:.2f} to {interval['high']:.2f})"
    return "0"


def specificity(comparison: Json) -> Rows:
    yield [
        "candidate",
        "gain in lift over the reference (95%)",
        "lift over permuted",
        "top 100 surviving permutation",
        "lift on the other's truth",
        "top 100 shared by A and B",
    ]
    for name in (candidate["name"] for candidate in comparison["candidates"]):
        found = outcomes(comparison, name)
        crossed = (one for one in comparison["cross_scores"] if one["candidate"] == name)
        shared = (one for one in comparison["indication_overlaps"] if one["candidate"] == name)
        yield [
            f"`{name}`",
            " / ".join(gain(i, name, comparison["reference"]) for i in comparison["indications"]),
            pair((one["lift"] / one["permuted_labels"]["lift"] for one in found), 2),
            pair((100 * one["permuted_labels"]["top_100_surviving"] for one in found), 0),
            pair((one["lift"] for one in crossed), 2),
            pair((one["shared_top_100"] for one in shared), 0),
        ]


def overlaps(comparison: Json) -> Rows:
    plain = [one for one in comparison["candidates"] if not one["annotated"]]
    yield ["", *(f"`{one['workflow']}`" for one in plain[:-1])]
    for at, first in enumerate(plain[1:], 1):
        cells = [
            pair(
                (
                    overlap["shared_top_100"]
                    for one in comparison["indications"]
                    for overlap in one["overlaps"]
                    if set(overlap["candidates"]) == {first["name"], second["name"]}
                ),
                0,
            )
            for second in plain[:at]
        ]
        yield [f"`{first['workflow']}`", *cells, *[""] * (len(plain) - 1 - at)]


def keep_results(comparison: Json, folder: Path) -> None:
    for one in outcomes(comparison, comparison["selection"]["selected"]):
        ranking = folder / one["ranking"]
        kept = ROOT / "studies" / "results" / ranking.parent.name
        shutil.rmtree(kept, ignore_errors=True)
        kept.mkdir(parents=True)
        shutil.copy(ranking, kept / f"ranked_targets_{one['workflow']}.csv")
        shutil.copy(ranking.parent / "ground_truth_manifest.json", kept)


def replace_tables(tables: dict[str, str]) -> None:
    page = ROOT / "APPROACH.md"
    text = page.read_text()
    for name, table in tables.items():
        found = re.search(rf"<!-- {name} -->\n(.*?)<!-- end -->", text, re.DOTALL)
        if found is None:
            raise SystemExit(f"APPROACH.md has no place marked <!-- {name} -->.")
        text = f"{text[: found.start(1)]}{table}\n{text[found.end(1) :]}"
    page.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--truth", type=Path, help="a folder from `rank truth --study`")
    truth = parser.parse_args().truth
    selection = ["--include-ignored", "--nocapture", "selection::"]
    test = cargo("test", "--workspace", "--test", "ranking", "--", *selection)
    with tempfile.TemporaryDirectory() as folder:
        options = ["--out", folder, *(["--truth", str(truth.resolve())] if truth else [])]
        cargo("run", "--", "compare", "studies/development.json", *options)
        comparison = json.loads(Path(folder, "comparison.json").read_text())
        keep_results(comparison, Path(folder))
    replace_tables(
        {
            "accuracy": markdown(accuracy(comparison)),
            "specificity": markdown(specificity(comparison)),
            "overlaps": markdown(overlaps(comparison)),
            "planted": "\n".join(line for line in test.splitlines() if line.startswith("|")),
        }
    )
    print(f"The rule selects {comparison['selection']['selected']}. Check the prose against it.")


if __name__ == "__main__":
    main()
