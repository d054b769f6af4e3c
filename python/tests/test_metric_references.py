"""`rank evaluate` against scikit-learn, NumPy and scanpy."""

import json
import subprocess

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from scipy.stats import rankdata
from sklearn.linear_model import LinearRegression
from sklearn.metrics import average_precision_score, roc_auc_score


def rank(folder, *arguments):
    done = subprocess.run(
        ["rank", *arguments], cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def evaluate(folder, scores, gold, *arguments):
    scores.rename("score").rename_axis("gene").to_csv(folder / "ranking.csv")
    (folder / "gold.txt").write_text("\n".join(scores.index[gold]))
    files = ["--ranking", "ranking.csv", "--truth", "gold.txt"]
    return json.loads(rank(folder, "evaluate", *files, "--json", *arguments))


def assert_matches(result, gold, scores, tolerance=1e-9):
    lift = average_precision_score(gold, scores) / gold.mean()
    assert result["lift"] == pytest.approx(lift, rel=tolerance)
    assert result["auroc"] == pytest.approx(roc_auc_score(gold, scores), rel=tolerance)


def noisy_ranking(decimals):
    random = np.random.default_rng(0)
    gold = random.random(2000) < 0.05
    scores = (random.normal(size=gold.size) + gold).round(decimals)
    return pd.Series(scores, index=[f"gene{row}" for row in range(gold.size)]), gold


@pytest.mark.parametrize("decimals", [0, 1, 12])
def test_metrics_match_scikit_learn_with_and_without_ties(tmp_path, decimals):
    scores, gold = noisy_ranking(decimals)
    result = evaluate(tmp_path, scores, gold)
    assert_matches(result, gold, scores)

    random = np.random.default_rng(1)
    orders = [np.lexsort((random.random(gold.size), -scores)) for _ in range(400)]
    for cut in (50, 100, 500):
        hits = np.mean([gold[order[:cut]].sum() for order in orders])
        assert result[f"hits_at_{cut}"] == pytest.approx(hits, abs=0.5)


def test_the_lift_interval_matches_a_plain_bootstrap(tmp_path):
    scores, gold = noisy_ranking(12)
    random = np.random.default_rng(2)
    groups = np.flatnonzero(gold), np.flatnonzero(~gold)
    draws = (
        np.concatenate([random.choice(group, group.size) for group in groups]) for _ in range(1000)
    )

    def lift(rows):
        """The mean precision at each gold gene, counting its copies as scikit-learn counts ties."""
        drawn = -scores.to_numpy()[rows]
        own = np.sort(drawn[gold[rows]])
        above = [np.searchsorted(among, own, "right") for among in (own, np.sort(drawn))]
        return np.mean(above[0] / above[1]) / gold.mean()

    rows = next(draws)
    assert lift(rows) == pytest.approx(
        average_precision_score(gold[rows], scores.iloc[rows]) / gold.mean()
    )
    lifts = [lift(rows), *map(lift, draws)]
    interval = evaluate(tmp_path, scores, gold)["intervals"]["lift"]
    expected = np.quantile(lifts, [0.025, 0.975])
    assert [interval["low"], interval["high"]] == pytest.approx(expected, rel=0.06)


def test_the_threshold_is_numpys_percentile_of_nonzero_scores(tmp_path):
    scores = np.random.default_rng(3).normal(0.1, 0.2, size=1234).clip(0, 1)
    table = pd.DataFrame({"symbol": [f"gene{row}" for row in range(scores.size)], "score": scores})
    table.to_csv(tmp_path / "scores.csv")
    rank(tmp_path, "truth", "--from", "scores.csv", "--out", "truth")
    manifest = json.loads((tmp_path / "truth" / "ground_truth_manifest.json").read_text())
    threshold = np.percentile(scores[scores > 0], 95)
    assert manifest["score_threshold"] == pytest.approx(threshold, rel=1e-12)
    assert manifest["gene_count"] == (scores >= threshold).sum()


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """A simulated cohort below the cell caps, its params, and its universe's total counts."""
    folder = tmp_path_factory.mktemp("cohort")
    rank(folder, "simulate", "--out=x.h5ad", "--cells=1500", "--seed=4", "--uncompressed")
    params = json.loads((folder / "x.params.json").read_text())
    params |= {"min_cells": 1, "min_counts": 1}
    (folder / "x.params.json").write_text(json.dumps(params))
    data = anndata.read_h5ad(folder / "x.h5ad")
    totals = pd.Series(np.asarray(data.X.sum(axis=0)).ravel(), index=data.var_names)
    return folder, data, params, totals[totals >= 10]


def with_data(folder, scores, gold, *arguments):
    data = ["--data", "x.h5ad", "--params", "x.params.json", "--label-permutations", "0"]
    return evaluate(folder, scores, gold, *data, *arguments)


def test_the_wilcoxon_baseline_matches_scanpy(cohort):
    folder, data, params, totals = cohort
    data = data.copy()
    data.X = data.X.toarray()
    is_control = data.obs[params["disease_key"]].isin(np.ravel(params["control_key"]))
    data.obs["arm"] = pd.Categorical(np.where(is_control, "control", "case"))
    sc.pp.normalize_total(data, target_sum=1e4)
    sc.pp.log1p(data)
    cell_types = data.obs[np.ravel(params["celltype_keys"])[0]]
    per_type = []
    for cell_type in cell_types.unique():
        cells = data[cell_types == cell_type].copy()
        sc.tl.rank_genes_groups(
            cells, "arm", groups=["case"], reference="control", method="wilcoxon"
        )
        per_type.append(
            sc.get.rank_genes_groups_df(cells, "case").set_index("names")["scores"].abs()
        )
    best = pd.concat(per_type, axis=1).max(axis=1)[totals.index]

    # With scanpy's own top genes as gold, a lift at its ceiling means that ours are the same.
    for gold in (
        (best.rank(ascending=False) <= 100).to_numpy(),
        np.random.default_rng(5).random(best.size) < 0.1,
    ):
        result = with_data(folder, best, gold)
        assert result["universe_genes"] == totals.size
        assert_matches(result["baselines"]["wilcoxon"], gold, best, tolerance=1e-3)
        assert_matches(result["baselines"]["expression_level"], gold, totals)


def test_the_beyond_prior_auroc_matches_a_regression_in_scikit_learn(cohort):
    folder, _, _, totals = cohort
    random = np.random.default_rng(6)
    sets = [totals.index[random.random(totals.size) < 0.2] for _ in range(12)]
    lines = [f"set{number}\t\t" + "\t".join(genes) for number, genes in enumerate(sets)]
    (folder / "sets.gmt").write_text("\n".join(lines))
    counts = sum(totals.index.isin(genes).astype(int) for genes in sets)
    gold = random.random(totals.size) < 0.03 * counts
    scores = np.log(totals) + counts + random.normal(size=totals.size) + 0.5 * gold
    result = with_data(folder, scores, gold, "--prior", "sets.gmt")

    ranks = [rankdata(quantity) / totals.size for quantity in (totals, counts)]
    terms = np.column_stack([quantity**power for quantity in ranks for power in (1, 2, 3)])
    residual = rankdata(scores) - LinearRegression().fit(terms, rankdata(scores)).predict(terms)
    # The built-in GO count is left out here: it is independent of these scores, and moves little.
    assert result["beyond_prior_auroc"] == pytest.approx(roc_auc_score(gold, residual), abs=0.005)
    assert result["auroc"] > result["beyond_prior_auroc"] + 0.03
    assert_matches(result["baselines"]["annotation_count_sets"], gold, counts)
