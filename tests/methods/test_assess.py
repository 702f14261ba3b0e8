import numpy as np
import pytest

import biotite_mufoldqa as qa
from tests.helpers import moved, random_protein, trace


def test_is_close_to_the_truth_on_the_example(pool, templates, native):
    result, truth = qa.assess(pool, templates), qa.gdt_ts(native, pool)
    assert np.abs(result.score - truth).mean() < 0.04
    assert (
        np.mean((result.interval[:, 0] <= truth) & (truth <= result.interval[:, 1]))
        >= 0.8
    )
    assert qa.local_auc(result.ca_error, qa.ca_deviation(native, pool)) > 0.9
    assert np.array_equal(np.isnan(result.ca_error), np.isnan(pool.coord[..., 0]))
    assert result.best(2)[0] == pool[int(result.score.argmax())]


def test_one_model_needs_templates(pool, templates):
    with pytest.raises(qa.InputError, match="one model and no templates"):
        qa.assess(pool[0])
    result = qa.assess(pool[0], templates, residues="21-120")
    assert (result.ca_error.shape, result.interval.shape) == ((100,), (2,))
    assert result.interval[0] < result.score < result.interval[1]


def test_chance_hits_give_a_wide_interval(pool, templates):
    with pytest.warns(qa.InputWarning) as caught:
        blind = qa.assess(
            pool[0], [trace(*random_protein(90, seed)) for seed in range(5)]
        )
    assert "Weak evidence: no significant template; a single model" in str(
        caught[-1].message
    )
    assert np.ptp(blind.interval) > max(
        0.4, 1.8 * np.ptp(qa.assess(pool[0], templates).interval)
    )


def jittered(coord, letters, count, noise):
    rng = np.random.default_rng(0)
    return [
        moved(trace(coord + rng.normal(0, noise, coord.shape), letters), n)
        for n in range(count)
    ]


def test_agreement_is_not_quality(pool):
    with pytest.warns(qa.InputWarning, match="near-identical and count as one"):
        result = qa.assess(jittered(pool.coord[0], str(pool.sequence), 5, 0.1))
    assert result.score.max() < 0.7 and np.ptp(result.interval, axis=1).min() > 0.4


@pytest.mark.parametrize("with_templates", [True, False])
@pytest.mark.parametrize("noise", [0, 0.15])
def test_copies_do_not_lift_a_poor_model(
    noise, with_templates, pool, templates, native
):
    templates = templates if with_templates else None
    poor = np.argsort(qa.gdt_ts(native, pool))[5]
    copies = jittered(pool.coord[poor], str(pool.sequence), 100, noise)
    scores = qa.assess(pool.structures() + copies, templates).score
    assert scores[:40] == pytest.approx(qa.assess(pool, templates).score, abs=0.02)
    assert scores[40:].max() < np.median(scores[:40])


@pytest.mark.parametrize("evidence", ["templates", "pool", "both"])
def test_deleting_the_worst_residues_does_not_help(evidence, pool, templates, native):
    letters, errors = str(pool.sequence), qa.ca_deviation(native, pool)
    others = (
        []
        if evidence == "templates"
        else [trace(coord, letters) for coord in pool.coord[8:]]
    )
    templates = None if evidence == "pool" else templates
    for index in range(8):
        scores = []
        for count in (0, 5, 20, 60):
            coord = pool.coord[index].copy()
            coord[np.argsort(-errors[index])[:count]] = np.nan
            scores.append(
                qa.assess([trace(coord, letters), *others], templates).score[0]
            )
        assert max(scores[1:]) <= scores[0] + 0.002


def test_a_copy_of_the_template_earns_no_credit(pool, templates, native):
    template = next(t for t in templates if t.name == "1bui_A")
    copy = trace(template.coord, str(pool.sequence))
    result = qa.assess(copy, template)
    assert qa.mufoldqa_s(copy, template).score > 0.95
    assert "probably built on" in result.evidence
    assert result.score < qa.assess(native, template).score
    assert result.interval[0] < qa.gdt_ts(native, copy) < result.interval[1]


def test_real_samples_of_one_predictor(data):
    with pytest.warns(qa.InputWarning, match="count as one"):
        assert qa.assess(data / "files/predictors/colabfold/KaiB").score.max() < 0.8
