import json

import numpy as np
import pytest
from scipy import stats

import biotite_mufoldqa as qa

CORRELATIONS = [qa.pearson, qa.spearman, qa.kendall_tau, qa.weighted_kendall_tau]


def tied_sample(seed, count=30):
    rng = np.random.default_rng(seed)
    scores = rng.integers(12, size=count)
    return scores, scores // 2 + rng.integers(6, size=count)


def brute_force_tau(scores, qualities, alpha):
    count = len(scores)
    by_rank, ranked = (
        np.exp(-alpha * np.arange(count) / (count - 1)),
        np.sort(scores)[::-1],
    )
    weights = [by_rank[ranked == score].mean() for score in scores]
    total = 0
    for i in range(count):
        for j in set(range(count)) - {i}:
            product = (scores[i] - scores[j]) * (qualities[i] - qualities[j])
            total += weights[i] * (1 if product > 0 else 0 if product < 0 else 0.5)
    return 2 * total / ((count - 1) * sum(weights)) - 1


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("alpha", [0, 0.7, 3, 50])
def test_weighted_tau_is_the_plain_sum(seed, alpha):
    sample = tied_sample(seed)
    assert qa.weighted_kendall_tau(*sample, alpha) == pytest.approx(
        brute_force_tau(*sample, alpha)
    )


def test_limits_of_alpha():
    scores, qualities = np.random.default_rng(0).random((2, 50))
    assert qa.weighted_kendall_tau(scores, qualities) == pytest.approx(
        stats.kendalltau(scores, qualities)[0]
    )
    beaten = np.sum(qualities < qualities[scores.argmax()]) / 49
    for alpha in (1e5, np.inf):
        assert qa.weighted_kendall_tau(scores, qualities, alpha) == pytest.approx(
            2 * beaten - 1
        )


@pytest.mark.parametrize(
    ("ours", "theirs"),
    zip(CORRELATIONS, [stats.pearsonr, stats.spearmanr, stats.kendalltau]),
)
def test_against_scipy(ours, theirs):
    assert ours(*tied_sample(1)) == pytest.approx(theirs(*tied_sample(1))[0])


def test_auc_against_scipy():
    predicted, true = tied_sample(2)
    wrong = true >= 3.8
    u = stats.mannwhitneyu(predicted[wrong], predicted[~wrong])[0]
    assert qa.local_auc([*predicted, 1], [*true, np.nan]) == pytest.approx(
        u / wrong.sum() / (~wrong).sum()
    )


@pytest.mark.parametrize("metric", CORRELATIONS)
def test_degenerate_input(metric):
    assert metric([0.1] * 3, [1, 2, 3]) == 0
    for scores, qualities in (([1], [1]), ([1, np.nan], [1, 2]), ([1, 2], [1, 2, 3])):
        with pytest.raises(qa.InputError):
            metric(scores, qualities)


def test_loss_does_not_profit_from_ties():
    assert qa.loss([1, 1, 0], [0.9, 0.5, 0.1]) == pytest.approx(0.2)


def test_evaluation_over_targets():
    rng = np.random.default_rng(0)
    truths = [rng.uniform(0, top, 60) for top in (0.3, 0.5, 0.7, 0.9)]
    targets = {
        str(n): (truth * 0.8 + rng.normal(0, 0.01, 60), truth)
        for n, truth in enumerate(truths)
    }
    evaluation = qa.evaluate(targets, resamples=100)
    overall = evaluation.overall["ad"]
    assert overall.value == pytest.approx(
        np.mean([np.abs(s - t).mean() for s, t in targets.values()])
    )
    assert overall.low < overall.value < overall.high
    assert evaluation.robustness["ad"]["best"] > 0.95


@pytest.mark.parametrize("objective", ["weighted_tau", "pearson"])
def test_recovers_a_planted_combination(objective):
    rng = np.random.default_rng(4)
    terms = [
        {f"t{i}": rng.normal(size=80) * (i + 1) for i in range(12)} for _ in range(6)
    ]
    truths = [
        0.5
        - 0.06 * t["t1"]
        - 0.012 * t["t4"]
        + 0.006 * t["t9"]
        + rng.normal(0, 0.005, 80)
        for t in terms
    ]
    weights = qa.fit_weights(terms, truths, objective=objective)
    ratios = {
        name: weight / weights.weights["t1"] for name, weight in weights.weights.items()
    }
    assert ratios == pytest.approx({"t1": 1, "t4": 0.2, "t9": 0.1}, rel=0.15)
    assert weights.higher_is_better == ("t9",)
    assert np.abs(weights.score(terms[0]) - truths[0]).mean() < 0.02


def test_unusable_terms():
    for values, cause in (
        ([1, 1, 1], "constant"),
        ([1, np.nan, 2], "term 'a'.*finite"),
    ):
        with pytest.raises(qa.InputError, match=cause):
            qa.fit_weights([{"a": values}], [[0.1, 0.2, 0.3]])


VERSION_1 = {
    "format": "biotite-mufoldqa weights",
    "version": 1,
    "weights": {"burial": 2.0, "plddt": 0.01},
    "higher_is_better": ["plddt"],
    "calibration": {"intercept": 0.5, "slope": 1.0},
}


def test_weights_files(tmp_path):
    path = tmp_path / "weights.json"
    path.write_text(json.dumps(VERSION_1))
    assert qa.Weights.read(path).score(
        {"burial": [0.5], "plddt": [50]}
    ) == pytest.approx([0.5])
    for change, cause in (
        ({"version": 2}, "upgrade"),
        ({"weights": {"a": -1}}, "not negative"),
        ({"calibration": 1}, "damaged"),
    ):
        path.write_text(json.dumps(VERSION_1 | change))
        with pytest.raises(qa.InputError, match=f"weights.json: .*{cause}"):
            qa.Weights.read(path)
