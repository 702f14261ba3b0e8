import numpy as np
import pytest

import biotite_mufoldqa as qa
from biotite_mufoldqa.geometry import estimate_cb
from tests.helpers import trace


@pytest.mark.parametrize(
    ("statistic", "summary"), [("mean", np.mean), ("median", np.median)]
)
@pytest.mark.parametrize("count", [8, 9])
def test_consensus_leaves_the_model_itself_out(statistic, summary, count, pool):
    models = pool.structures(range(count))
    for metric, measure in (("gdt_ts", qa.gdt_ts), ("tm_score", qa.max_tm_score)):
        expected = [
            summary(np.delete(measure(model, models), i))
            for i, model in enumerate(models)
        ]
        assert qa.consensus(models, statistic, metric).score == pytest.approx(expected)


@pytest.mark.parametrize("statistic", ["mean", "median"])
def test_trust_counts_a_model_that_many_times(statistic, pool):
    weighted = qa.consensus(
        pool.structures(range(4)), statistic, trust=[1, 3, 0, 1]
    ).score
    assert weighted[0] == pytest.approx(
        qa.consensus(pool.structures([0, 1, 1, 1, 3]), statistic).score[0]
    )


def test_trust_by_server(pool, files, tmp_path):
    for name, source in zip(
        ["a_TS1", "a_TS2", "b_TS1"], sorted(files.models.iterdir())
    ):
        (tmp_path / name).write_bytes(source.read_bytes())
    assert qa.consensus(tmp_path, trust={"a": 5}).score == pytest.approx(
        qa.consensus(tmp_path, trust=[5, 5, 1]).score
    )
    for trust in ({"c": 1}, [1, 0, 0], [1, -1, 1], [1, 1]):
        with pytest.raises(qa.InputError, match="trust"):
            qa.consensus(tmp_path, trust=trust)
    with pytest.raises(qa.InputError, match="at least two"):
        qa.consensus(pool[0])


def test_similarity_to_a_trusted_model(pool, native):
    assert qa.similarity_to(pool, native).score == pytest.approx(
        qa.gdt_ts(native, pool)
    )


def test_cost_function():
    assert qa.constraint_cost(
        [5.6, 7, 9.1, 1e7, np.inf, np.nan], 7, 2
    ) == pytest.approx([0, -2, 0, 8, 8, 8], abs=1e-4)
    assert qa.constraint_cost(7 + 1e-6, 7) + 1 == pytest.approx(0, abs=1e-9)
    for distance, edge in ((3.0, 5.6), (12.0, 9.1)):
        s = (distance - 7) / (edge - 7)
        assert qa.constraint_cost(distance, 7) == pytest.approx(
            (200 * s * s - 199 * s - 1) / (50 * s * s + 199 * s + 1)
        )


def test_constraints_are_the_templates_contacts(templates):
    constraints = qa.contact_constraints(templates[:2])
    distances = np.array(
        [
            np.linalg.norm(t.cb_coord[:, None] - t.cb_coord, axis=2)
            for t in templates[:2]
        ]
    )
    assert np.array_equal(
        constraints.pairs, np.argwhere(np.triu((distances <= 8).any(axis=0), 9))
    )
    own = distances[:, *constraints.pairs.T]
    close = np.where(own <= 8, own, np.nan)
    assert (constraints.distance >= np.nanmin(close, axis=0) - 1e-4).all()
    assert (constraints.distance <= np.nanmax(close, axis=0) + 1e-4).all()
    both = (own <= 8).all(axis=0)
    assert constraints.weight[both].min() > constraints.weight[~both].max()


def test_contact_cost_is_the_sum_over_constraints(pool, templates):
    result = qa.contact_score(pool, templates)
    cb, constraints = (
        estimate_cb(pool.coord[12], str(pool.sequence)),
        result.constraints,
    )
    costs = [
        qa.constraint_cost(np.linalg.norm(cb[i] - cb[j]), d, w)
        for (i, j), d, w in zip(
            constraints.pairs, constraints.distance, constraints.weight
        )
    ]
    assert result.cost[12] == pytest.approx(sum(costs), rel=1e-4)
    assert qa.spearman(result.score, -result.cost) == pytest.approx(1)


def test_a_missing_residue_never_lowers_the_contact_cost(pool, templates):
    coord = np.tile(pool.coord[0], (224, 1, 1))
    coord[np.arange(1, 224), np.arange(223)] = np.nan
    costs = qa.contact_score(
        [trace(own, str(pool.sequence)) for own in coord], templates
    ).cost
    assert costs[1:].min() >= costs[0] - 1e-3


def test_thinning_respects_the_predicted_counts(templates, pool):
    constraints = qa.contact_constraints(templates)
    predicted = qa.predict_residues(pool.sequence)
    busiest = np.bincount(constraints.pairs.ravel()).argmax()
    assert busiest in qa.thin_constraints(constraints, predicted).pairs
    predicted.contact_number[busiest] = np.eye(14)[0]
    assert busiest not in qa.thin_constraints(constraints, predicted).pairs


def test_each_term_sees_its_fault(native, pool):
    broken, squeezed, swollen = native.copy(), native.copy(), native.copy()
    broken.coord[len(native) // 2 :] += 5
    squeezed.coord *= 0.75
    swollen.coord *= 1.3
    terms = qa.cost_terms([native, broken, squeezed, swollen])
    for name, damaged in {
        "chain_breaks": 1,
        "clashes": 2,
        "hydrogen_bonds": 3,
        "burial": 3,
        "secondary_structure": 3,
    }.items():
        assert terms[name][damaged] > terms[name][0], name


def test_a_trace_is_neither_rewarded_nor_wrecked(pool):
    models = pool.structures(range(5))
    terms = qa.cost_terms([*models, models[0][models[0].atom_name == "CA"]])
    assert terms.pop("hydrogen_bonds")[5] == pytest.approx(
        np.median(qa.cost_terms(models)["hydrogen_bonds"])
    )
    for values in terms.values():
        assert values[5] == pytest.approx(values[0])


def test_combined_score_with_own_columns(pool, native, tmp_path):
    truth = qa.gdt_ts(native, pool)
    qa.fit_weights([qa.cost_terms(pool) | {"plddt": 100 * truth}], [truth]).write(
        tmp_path / "w.json"
    )
    result = qa.combined_score(
        pool, weights=tmp_path / "w.json", columns={"plddt": 100 * truth}
    )
    assert qa.pearson(result.score, truth) > 0.99
    with pytest.raises(qa.InputError, match=r"'plddt'.*needs a column"):
        qa.combined_score(pool, weights=tmp_path / "w.json")
    with pytest.raises(qa.InputError, match="needs templates"):
        qa.combined_score(pool, weights=qa.Weights({"contacts": 1}))
