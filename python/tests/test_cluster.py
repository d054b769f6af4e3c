"""The Snakemake workflow, with the local executor, with and without a storage provider."""

import json
import os
import re
import shutil
import subprocess

import anndata
import pytest
import zarr

NAMES = ["first", "the second"]


@pytest.fixture
def study(small, planted, params, tmp_path):
    """Two indications in a folder of their own, to which their paths are relative."""
    folder = tmp_path / "my study"
    folder.mkdir()
    (folder / "gold.txt").write_text("\n".join(planted))
    (folder / "params.json").write_text(json.dumps({**params, "seed": 1}))
    for name in NAMES:
        shutil.copy(small, folder / f"{name}.h5ad")
    first, second = ({"name": n, "data": f"{n}.h5ad", "truth": "gold.txt"} for n in NAMES)
    first |= {"params": params, "threads": 1, "memory_mb": 700}
    second |= {"params": "params.json"}
    content = {"indications": [first, second], "workflows": ["contrast"], "label_permutations": 1}
    (folder / "study.json").write_text(json.dumps(content))
    return folder / "study.json"


@pytest.fixture
def snakemake(checkout, study, tmp_path):
    def run(*flags, succeeds=True, config=("study=my study/study.json", "out=cluster")):
        workflow = ["--snakefile", checkout / "cluster" / "Snakefile", "--cores", "2", *flags]
        done = subprocess.run(
            ["snakemake", *workflow, "--scheduler", "greedy", "--config", *config],
            cwd=tmp_path,
            env={**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    return run


def jobs(log):
    """The threads and the memory of each indication that a run started."""
    pattern = r"wildcards: name=(.*)\n(?:\s+threads: (\d+)\n)?\s+resources: .*\bmem_mb=(\d+)"
    return {name: (int(threads or 1), int(mb)) for name, threads, mb in re.findall(pattern, log)}


def files(folder):
    found = (path for path in folder.rglob("[!.]*") if path.is_file() and path.suffix != ".log")
    names = {path.relative_to(folder): path for path in found}
    return {name: path.read_bytes() for name, path in names.items()}


def test_it_resumes_after_a_failed_job_and_gathers_the_same(snakemake, study, command, tmp_path):
    data = study.with_name("the second.h5ad")
    whole = data.read_bytes()
    data.write_bytes(whole[:5000])
    log = snakemake("--keep-going", succeeds=False)
    assert jobs(log) == {"first": (1, 700), "the second": (2, 4000)}
    assert "error: " in (tmp_path / "cluster" / "logs" / "the second.log").read_text()
    assert not (tmp_path / "cluster" / "comparison.json").exists()

    data.write_bytes(whole)
    assert list(jobs(snakemake())) == ["the second"]
    command("compare", study, "--out", "serial")
    assert files(tmp_path / "cluster") == files(tmp_path / "serial")

    content = json.loads(study.read_text())
    content["indications"][0]["params"]["seed"] = 2
    content["indications"][1]["memory_mb"] = 9000
    study.write_text(json.dumps(content))
    assert list(jobs(snakemake("--dry-run"))) == ["first"]


def test_a_change_inside_a_store_repeats_its_job(snakemake, study, small, command, tmp_path):
    store = study.with_name("first.zarr")
    anndata.read_h5ad(small).write_zarr(store)
    study.write_text(study.read_text().replace("first.h5ad", "first.zarr"))
    config = [f"study={study}", "out=2026_01_05"]
    resume = ["compare", study, "--out", "2026_01_05", "--only", "first", "--resume"]
    snakemake(config=config)
    assert (tmp_path / "2026_01_05" / "comparison.html").exists()
    assert not jobs(snakemake("--dry-run", config=config))
    assert "first is up to date" in command(*resume).stderr

    codes = zarr.open_array(store / "obs" / "cell_type" / "codes")
    codes[0] = (codes[0] + 1) % 2
    assert list(jobs(snakemake("--dry-run", config=config))) == ["first"]
    assert "running first" in command(*resume).stderr


def test_jobs_get_their_files_from_a_storage_provider(snakemake, study, command, tmp_path):
    if not shutil.which("rsync"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the fs plugin needs rsync")
    bucket = tmp_path / "bucket"
    (study.parent / "sets.gmt").write_text(
        "set\t\t" + (study.parent / "gold.txt").read_text().replace("\n", "\t")
    )
    # A comparison tests no pathways, so its jobs do without that file.
    sets = {"annotation": "sets.gmt", "pathways": "elsewhere.gmt"}
    (study.parent / "params.json").write_text(
        json.dumps({"disease_key": "disease", "control_key": "normal", **sets})
    )
    for name in NAMES:
        command("truth", "--from", study.parent / "gold.txt", "--out", bucket / "truths" / name)
    command("compare", study, "--truth", bucket / "truths", "--out", "serial")
    shutil.move(study.parent, bucket)

    flags = ["--default-storage-provider", "fs", "--default-storage-prefix", bucket]
    flags += ["--shared-fs-usage", "persistence", "software-deployment", "sources", "source-cache"]
    config = ["study=my study/study.json", "out=cluster", "truth=truths"]
    assert set(jobs(snakemake(*flags, config=config))) == set(NAMES)
    assert files(bucket / "cluster") == files(tmp_path / "serial")
    assert not (tmp_path / "cluster").exists()
    assert not jobs(snakemake("--dry-run", *flags, config=config))


def test_a_broken_study_file_is_named(snakemake, study):
    study.write_text("{}")
    assert "study.json as a study file" in snakemake(succeeds=False)
