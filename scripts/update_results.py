#!/usr/bin/env python3
"""Regenerates the tables in APPROACH.md and PARAMS.md, and the files in studies/results.

It builds `rank`, runs `rank compare` on the development study, and runs the planted-signal test.
The study's inputs must be in place: see docs/evaluation.md.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
STUDY = "studies/development.json"
RANK = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug" / "rank"
Json = dict[str, Any]
Rows = Iterator[list[str]]

# The first study of each disease that APPROACH.md calls by a letter.
LETTERS = {"covid19": "A", "aml": "B"}
WITHOUT_TRUTH = ["replication", "shared_between_diseases", "surviving_permutation", "supported"]


def run(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def planted_test() -> str:
    """What the test prints. It builds `rank` too, with the features that scripts/test uses."""
    build = ["--quiet", "--locked", "--workspace", "--features", "genesift-python/extension"]
    test = ["--test", "ranking", "--", "--include-ignored", "--nocapture", "selection::"]
    return run("cargo", "test", *build, *test)


def markdown(rows: Rows) -> str:
    header, *body = ("| " + " | ".join(row) + " |" for row in rows)
    return "\n".join([header, "|---" * (header.count(" | ") + 1) + "|", *body])


def fixed(value: float | None, digits: int) -> str:
    return "" if value is None else f"{value:.{digits}f}"


def label(summary: Json) -> str:
    words = summary["name"].replace("limma_", "limma-").replace("_", " ")
    return f"baseline: {words}" if summary["is_baseline"] else f"`{summary['name']}`"


def without_ablations(comparison: Json) -> list[Json]:
    ablations = {one["name"] for one in comparison["candidates"] if one["ablation"]}
    return [one for one in comparison["summaries"] if one["name"] not in ablations]


def disease_titles(comparison: Json) -> dict[str, str]:
    """Each disease's letter, or else its id."""
    first = {one["disease"]: one["name"] for one in reversed(comparison["data"])}
    return {disease: LETTERS.get(name, disease) for disease, name in first.items()}


def lift(indication: Json, name: str) -> float | None:
    found = {one["candidate"]: one for one in indication["outcomes"]} | indication["baselines"]
    return float(found[name]["lift"]) if name in found else None


def accuracy(comparison: Json) -> Rows:
    indications, titles = comparison["indications"], disease_titles(comparison)
    studies = Counter(one["disease"] for one in comparison["data"] if one["has_truth"])
    pooled = [disease for disease, count in studies.items() if count > 1]
    names = (f"`{one['name']}`" for one in indications)
    means = ["geometric mean", "permuted labels", "top-100 enrichment"]
    yield ["scores", *names, *(titles[one] for one in pooled), *means]
    for summary in without_ablations(comparison):
        lifts = [lift(one, summary["name"]) for one in indications]
        lifts += [summary["lift_per_disease"].get(disease) for disease in pooled]
        lifts += [summary["lift"], summary["permuted_lift"], summary["enrichment"]]
        yield [label(summary), *(fixed(value, 2) for value in lifts)]


def specificity(comparison: Json) -> Rows:
    yield ["scores", *(key.replace("_", " ") for key in WITHOUT_TRUTH)]
    for summary in without_ablations(comparison):
        if any(summary[key] is not None for key in WITHOUT_TRUTH):
            yield [label(summary), *(fixed(summary[key], 1) for key in WITHOUT_TRUTH)]


def dial(comparison: Json) -> Rows:
    """The default, at each `prior_weight` that the study tries."""
    selected = comparison["selection"]["selected"]
    workflow = selected.split("_")[0]
    names = {0: f"{workflow}_none", 1: selected}
    for name, params in json.loads((ROOT / STUDY).read_text())["ablations"].items():
        if "prior_weight" in params:
            names[params["prior_weight"]] = f"{workflow}_{name}"
    keys = ["lift", "enrichment", *WITHOUT_TRUTH]
    summaries = {one["name"]: one for one in comparison["summaries"]}
    yield ["`prior_weight`", *(key.replace("_", " ") for key in keys)]
    for weight, name in sorted(names.items()):
        yield [str(weight), *(fixed(summaries[name][key], 1) for key in keys)]


def shuffled(comparison: Json) -> Rows:
    """`embedding` without annotation, beside itself with the proteins dealt to other genes."""
    keys = {"lift": 2, "enrichment": 2, **dict.fromkeys(WITHOUT_TRUTH[:-1], 1)}
    yield ["scores", *(key.replace("_", " ") for key in keys)]
    for summary in comparison["summaries"]:
        if summary["name"].startswith(("embedding_none", "embedding_shuffled")):
            yield [label(summary), *(fixed(summary[key], digits) for key, digits in keys.items())]


def replication(comparison: Json) -> Rows:
    titles = disease_titles(comparison)
    diseases = list(dict.fromkeys(one["disease"] for one in comparison["replications"]))
    plain = [one["name"] for one in comparison["candidates"] if not one["annotated"]]
    yield ["scores", *(titles[disease] for disease in diseases), "mean of all pairs"]
    for summary in without_ablations(comparison):
        if summary["name"] in [*plain, "limma_voom"]:
            counts = [summary["replication_per_disease"].get(disease) for disease in diseases]
            yield [label(summary), *(fixed(one, 1) for one in [*counts, summary["replication"]])]


def overlaps(comparison: Json) -> Rows:
    shared = defaultdict(list)
    for indication in (one for one in comparison["indications"] if one["name"] in LETTERS):
        for overlap in indication["overlaps"]:
            shared[tuple(overlap["candidates"])].append(fixed(overlap["shared_top_100"], 0))
    plain = [one for one in comparison["candidates"] if not (one["annotated"] or one["ablation"])]
    yield ["", *(f"`{one['workflow']}`" for one in plain[:-1])]
    for row in plain[1:]:
        cells = (" / ".join(shared[column["name"], row["name"]]) for column in plain[:-1])
        yield [f"`{row['workflow']}`", *cells]


def keep_results(comparison: Json, name: str, folder: Path) -> None:
    """Keeps one candidate's ranking of each indication that has a truth, and the summary."""
    shutil.copy(folder / "summary.csv", ROOT / "studies" / "results")
    for indication in comparison["indications"]:
        (one,) = (outcome for outcome in indication["outcomes"] if outcome["candidate"] == name)
        ranking = folder / one["ranking"]
        kept = ROOT / "studies" / "results" / ranking.parent.name
        shutil.rmtree(kept, ignore_errors=True)
        kept.mkdir(parents=True)
        shutil.copy(ranking, kept / f"ranked_targets_{one['workflow']}.csv")
        shutil.copy(ranking.parent / "ground_truth_manifest.json", kept)


def replace_table(file: str, name: str, table: str) -> None:
    place = rf"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- end -->)"
    text, count = re.subn(place, lambda _: table + "\n", (ROOT / file).read_text())
    if count != 1:
        raise SystemExit(f"{file} needs one place marked <!-- {name} -->.")
    (ROOT / file).write_text(text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--truth", type=Path, help="a folder from `rank truth --study`")
    parser.add_argument("--out", type=Path, help="keep the whole comparison here")
    parser.add_argument("--resume", action="store_true", help="keep what is up to date in --out")
    args = parser.parse_args()
    planted = "\n".join(line for line in planted_test().splitlines() if line.startswith("|"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.out or Path(scratch)).resolve()
        options = ["--truth", str(args.truth.resolve())] if args.truth else []
        options += ["--resume"] if args.resume else []
        run(str(RANK), "compare", STUDY, "--out", str(folder), *options)
        comparison = json.loads((folder / "comparison.json").read_text())
        if comparison["selection"] is None:
            raise SystemExit(f"No candidate is eligible: {comparison['beyond_limits']}")
        selected = comparison["selection"]["selected"]
        replace_table("PARAMS.md", "dial", markdown(dial(comparison)))
        replace_table("APPROACH.md", "planted", planted)
        for table in [accuracy, specificity, shuffled, replication, overlaps]:
            replace_table("APPROACH.md", table.__name__, markdown(table(comparison)))
        keep_results(comparison, selected, folder)
    print(f"The rule selects {selected}. Check the prose against it.")
