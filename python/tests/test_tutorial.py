"""The code of the Python manuals runs as it is printed."""

import re
import subprocess

import pandas as pd
import pytest
from matplotlib import pyplot


@pytest.fixture
def run_page(checkout, tmp_path, monkeypatch):
    monkeypatch.setattr(pyplot, "show", pyplot.close)
    monkeypatch.chdir(tmp_path)

    def run(name, until=None):
        """From the first Python on, since the commands before it need a download."""
        page = (checkout / "docs" / name).read_text()
        page = page[page.index("```python") : until and page.index(until)]
        variables = {}
        for language, code in re.findall(r"```(python|sh)\n(.*?)```", page, re.DOTALL):
            if language == "sh":
                subprocess.run(["sh", "-ec", code], check=True)
            else:
                exec(compile(code, name, "exec"), variables)
        return variables

    yield run
    pyplot.close("all")


def test_the_tutorial_ends_in_a_shortlist_of_planted_genes(run_page, example, tmp_path):
    (tmp_path / "examples").symlink_to(example.parent)
    variables = run_page("tutorial.md")
    shortlist = pd.read_csv("results/shortlist.csv")
    truth = pd.read_json(example.with_suffix(".truth.json"), typ="series")
    kinds = ["programme", "shifts", "rare_state", "rewiring"]
    planted = [gene for kind in kinds for gene in truth[kind]["genes"]]
    assert len(shortlist) >= 5 and shortlist.gene.isin(planted).mean() >= 0.9
    assert (tmp_path / "results" / "donors.png").exists()
    for name in ["abundance", "pathways", "proteins", "signalling"]:
        assert list(pd.read_csv(f"results/study.{name}.csv").fdr) == pytest.approx(
            list(variables[name].fdr)
        )
    stored = variables["adata"].uns["by_sex"]["ranking"]
    assert list(pd.read_csv("results/by_sex.csv").gene) == list(stored.gene)


def test_the_tutorial_finds_nothing_in_a_study_without_signal(run_page, command, tmp_path):
    (tmp_path / "examples").mkdir()
    sizes = ["--cells=2000", "--genes=800", "--detected-genes=250", "--cell-types=2"]
    command("simulate", "--null", "--out=examples/simulated.h5ad", *sizes)
    assert run_page("tutorial.md", until="## 6.")["shortlist"].empty


def test_the_reference_runs(run_page, example, tmp_path):
    (tmp_path / "examples").symlink_to(example.parent)
    variables = run_page("python.md")
    assert list(variables["ranking"].columns) == ["gene", "score"]
    assert variables["scores"]["lift"] > 1
