"""Scoring models by the contacts that the templates suggest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from biotite_mufoldqa._docs import shared_parameters
from biotite_mufoldqa._fitted import FOLDER
from biotite_mufoldqa.errors import InputError
from biotite_mufoldqa.evaluation.weights import Weights
from biotite_mufoldqa.methods.case import Case, prepare
from biotite_mufoldqa.methods.constraints import (
    Constraints,
    constraint_cost,
    contact_constraints,
)
from biotite_mufoldqa.methods.result import Result
from biotite_mufoldqa.methods.thinning import thin_constraints
from biotite_mufoldqa.pool.assembly import ModelsLike
from biotite_mufoldqa.pool.target import ResidueSelection
from biotite_mufoldqa.reading.sequences import SequenceLike
from biotite_mufoldqa.templates.plain import TemplatesLike

__all__ = ["ContactResult", "constraints_of", "contact_score", "relative_cost"]

_BLOCK_COSTS = 50_000


@dataclass(frozen=True, eq=False, repr=False)
class ContactResult(Result):
    """
    A :class:`Result` of :func:`contact_score`.

    Attributes
    ----------
    cost : float or ndarray, shape=(m,)
        The sum over the constraints. Lower is better.
    position_cost : ndarray, shape=(L,) or shape=(m, L)
        Half the cost of each of a residue's constraints, so that it sums to `cost`.
    constraints : Constraints
        Those that were used.
    """

    cost: float | NDArray[np.float64]
    position_cost: NDArray[np.float64]
    constraints: Constraints


@shared_parameters
def contact_score(
    models: ModelsLike,
    templates: TemplatesLike,
    *,
    thin: bool = True,
    sequence: SequenceLike | None = None,
    chain: str | None = None,
    residues: ResidueSelection | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> ContactResult:
    """
    Score each model by how well it keeps the contacts of the templates.

    The score is a falling logistic function of the cost per unit of weight.

    Parameters
    ----------
    {models}
    {templates}
    thin : bool, optional
        Apply :func:`thin_constraints` first, unless that leaves none.
    {target}
    {running}

    Returns
    -------
    result : ContactResult
        The scores, and the total and per-residue costs.

    Examples
    --------
    >>> result = qa.contact_score(pool[0], templates)
    >>> bool(np.isclose(result.position_cost.sum(), result.cost))
    True
    """
    case = prepare(models, templates, sequence, chain, residues, threads, progress)
    case.require_templates()
    constraints = constraints_of(case, thin)
    if not len(constraints):
        raise InputError("the templates have no contact among the scored residues")
    ends = np.searchsorted(case.selected, constraints.pairs).T
    by_position = np.array(
        [
            sum(np.bincount(end, row, case.length) for end in ends) / 2
            for block in _costs(case, constraints)
            for row in block
        ]
    )
    cost = by_position.sum(axis=1)
    calibration = Weights.read(FOLDER / "weights-contacts.json")
    score = calibration.score({"contacts": cost / constraints.weight.sum()})
    return ContactResult(
        **case.fields("contacts", score, thin=thin),
        cost=case.pool.shaped(cost),
        position_cost=case.pool.shaped(by_position),
        constraints=constraints,
    )


def constraints_of(case: Case, thin: bool) -> Constraints:
    """The constraints among the scored positions."""
    constraints = contact_constraints(case.templates)
    if thin:
        constraints = thin_constraints(constraints, case.prediction) or constraints
    return constraints[np.isin(constraints.pairs, case.selected).all(axis=1)]


def relative_cost(case: Case, constraints: Constraints) -> NDArray[np.float64]:
    """The cost per unit of weight, from -1 to 4; 0 without constraints."""
    totals = np.concatenate(
        [block.sum(axis=1, dtype=float) for block in _costs(case, constraints)]
    )
    return totals / (float(constraints.weight.sum()) or 1)


def _costs(case: Case, constraints: Constraints) -> Iterator[NDArray[np.float32]]:
    """The costs (models, constraints), in blocks of models that fit the cache."""
    first, second = constraints.pairs.T
    for cb in np.array_split(case.cb, 1 + len(case.cb) * len(first) // _BLOCK_COSTS):
        offsets = cb.take(first, axis=1) - cb.take(second, axis=1)
        distances = np.sqrt(np.einsum("mcx,mcx->mc", offsets, offsets))
        yield constraint_cost(distances, constraints.distance, constraints.weight)
