#!/usr/bin/env python3
"""Measures genesift beside other tools, and prints the figures of docs/performance.md as Markdown.

Needs Python 3.11 or later and R with edgeR, on Linux or macOS. At full size the inputs take about
10 GB of disk, and scanpy about 6 GiB of memory. Run it on a quiet machine.
"""

import argparse
import csv
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from shutil import copyfile
from statistics import median
from subprocess import check_call

from bench import ROOT, Cost, build, measure, table

HERE = ROOT / "benchmarks"
THREADS = 2
ATLAS = {"cells": 200_000, "genes": 27_899, "detected_genes": 1000, "cell_types": 15}
# Enough cells for scanpy to take the approximate neighbour search, which is what it compiles.
WARM_UP = {"cells": 9000, "genes": 4000, "detected_genes": 300, "cell_types": 2}
RESAMPLED = ["aml", "ifnb"]
TOOLS = {
    "path": "genesift in Python, from a path",
    "memory": "genesift in Python, from memory",
    "anndata": "anndata",
    "brisc": "brisc",
    "scanpy": "scanpy",
    "limma": "pseudobulks and limma-voom",
}
THREAD_VARIABLES = ["OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "POLARS_MAX"]
# These hold OpenBLAS to a slower kernel than it would choose, to the cost of the peers.
SLOWING_VARIABLES = ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]

Rows = Iterator[list[object]]


def cached(path: Path) -> Path:
    """Read `path` once, so that no program is charged for the disk."""
    with path.open("rb") as file:
        while file.read(1 << 20):
            pass
    return path


@dataclass
class Bench:
    program: Path
    cache: Path
    real_files: list[Path]
    repeats: int

    def simulated(self, donors: int = 40, layout: str = "csr", **changes: int) -> Path:
        """The atlas with these changes, which is made when first asked for."""
        groups = {"case_donors": donors // 2, "control_donors": donors // 2}
        options = {**ATLAS, **changes, **groups, "layout": layout}
        path = self.cache / ("-".join(map(str, options.values())) + ".h5ad")
        if not path.exists():
            flags = (f"--{name.replace('_', '-')}={value}" for name, value in options.items())
            measure(self.program, "simulate", "--out", path, *flags)
        return path

    def rank(self, data: Path, workflow: str, **changes: object) -> Cost:
        """From file to CSV, with the params beside `data`."""
        params = json.loads(data.with_suffix(".params.json").read_bytes())
        params |= {"threads": THREADS, "output_dir": str(self.cache), **changes}
        (path := self.cache / "params.json").write_text(json.dumps(params))
        options = ["--data", cached(data), "--params", path, "--workflow", workflow]
        return measure(self.program, *options, repeats=self.repeats)

    def top_100(self, data: Path, **changes: object) -> list[set[str]]:
        """The default's, and that from the data alone."""
        replace(self, repeats=1).rank(data, "ensemble", **changes)
        with (self.cache / "ranked_targets_ensemble.evidence.csv").open() as file:
            rows = list(csv.DictReader(file))
        columns = ["rank", "rank_without_annotation"]
        return [{row["gene"] for row in rows if int(row[column]) <= 100} for column in columns]

    @cached_property
    def python(self) -> Path:
        """Of an environment that has the peers."""
        python = self.cache / "environment/bin/python"
        check_call([sys.executable, "-m", "venv", python.parents[1]])
        check_call([python, "-m", "pip", "install", "-qr", HERE / "requirements.txt"])
        return python

    def resampled(self, data: Path, *cells: int) -> Path:
        """So many cells like those of `data` or, without a number, its own in another order."""
        path = self.cache / f"{data.stem}-{'resampled' if cells else 'shuffled'}.h5ad"
        if not path.exists():
            measure(self.python, HERE / "resample.py", data, path, *cells)
            copyfile(data.with_suffix(".params.json"), path.with_suffix(".params.json"))
        return path

    def floor(self, data: Path) -> Cost:
        return measure(build("--example", "floor"), cached(data), THREADS, repeats=self.repeats)


def peers(bench: Bench) -> Rows:
    check_call([bench.python, "-m", "pip", "install", "-q", "--force-reinstall", "--no-deps", ROOT])
    variables = {name: os.environ[name] for name in os.environ.keys() - SLOWING_VARIABLES}
    variables |= {f"{name}_THREADS": str(THREADS) for name in THREAD_VARIABLES}

    atlas, warm_up = bench.simulated(), bench.simulated(40, "csr", **WARM_UP)
    floor = bench.floor(atlas)
    yield ["task", "cost", "× inflating"]

    def row(name: str, cost: Cost) -> list[object]:
        return [name, cost, f"{cost.seconds / floor.seconds:.1f}"]

    yield row(f"inflating {int(floor.output) / 1e6:.0f}M nonzeros", floor)
    for name in ["attribution", "contrast", "ensemble"]:
        yield row(f"genesift `{name}`", bench.rank(atlas, name))
    for tool, name in TOOLS.items():
        arguments = [tool, warm_up, cached(atlas), THREADS, bench.repeats]
        cost = measure(bench.python, HERE / "peers.py", *arguments, env=variables)
        yield row(name, replace(cost, seconds=median(json.loads(cost.output.splitlines()[-1]))))


def shapes(bench: Bench) -> Rows:
    million = bench.simulated(cells=1_000_000)
    yield ["change", "`ensemble`"]
    yield ["inflating 1,000,000 cells", bench.floor(million)]
    for name, data in [
        ("1,000,000 cells", million),
        ("400 donors", bench.simulated(donors=400)),
        ("150 cell types", bench.simulated(cell_types=150)),
        ("a tenth of the genes", bench.simulated(genes=2790)),
        ("CSC", bench.simulated(layout="csc")),
    ]:
        yield [name, bench.rank(data, "ensemble")]
    yield ["no cell types", bench.rank(bench.simulated(), "ensemble", celltype_keys=[])]
    yield ["one thread", bench.rank(bench.simulated(), "ensemble", threads=1)]


def real(bench: Bench) -> Rows:
    yield ["file", "`ensemble`"]
    yield from ([data.stem, bench.rank(data, "ensemble")] for data in bench.real_files)


def stability(bench: Bench) -> Rows:
    """Of the default's top 100, and of that from the data alone."""
    yield ["file", "another seed", "another order", "uncapped", "another seed, without cell types"]
    sources = [file for file in bench.real_files if file.stem in RESAMPLED]
    for data in [*(bench.resampled(file, ATLAS["cells"]) for file in sources), bench.simulated()]:
        first = bench.top_100(data)
        pairs = [
            (first, bench.top_100(data, seed=1)),
            (first, bench.top_100(bench.resampled(data))),
            (first, bench.top_100(data, max_cells=10**9, max_cells_per_type=10**9)),
            tuple(bench.top_100(data, celltype_keys=[], seed=seed) for seed in [0, 1]),
        ]
        shared = ([len(a & b) for a, b in zip(*pair, strict=True)] for pair in pairs)
        yield [data.stem, *(f"{default} ({alone})" for default, alone in shared)]


if __name__ == "__main__":
    sections = {one.__name__: one for one in [peers, shapes, real, stability]}
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--cache", type=Path, required=True, help="a folder for the inputs and the peers")
    add("--sections", nargs="+", choices=sections, default=list(sections), help="default: all")
    add("--rank", type=Path, help="the `rank` to measure (default: a release build)")
    add("--repeats", type=int, default=1, help="runs to take the median of (default: 1)")
    beside = ROOT.parent / "shared/data/indications"
    add("--real-data", type=Path, default=beside, help="a folder of x.h5ad with x.params.json")
    given = parser.parse_args()
    files = sorted(given.real_data.glob("*.h5ad"))
    files = [file for file in files if file.with_suffix(".params.json").exists()]
    given.cache.mkdir(parents=True, exist_ok=True)
    program = (given.rank or build("--bin", "rank")).resolve()
    bench = Bench(program, given.cache.resolve(), files, given.repeats)
    for name in given.sections:
        table(sections[name](bench))
