"""All cost terms, as the columns of one table."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from biotite_mufoldqa._docs import shared_parameters
from biotite_mufoldqa.evaluation.weights import OWN_TERMS
from biotite_mufoldqa.methods.case import Case, prepare
from biotite_mufoldqa.methods.consensus import peer_similarity
from biotite_mufoldqa.methods.contacts import constraints_of, relative_cost
from biotite_mufoldqa.methods.mufoldqa_s import local_scores, template_scores
from biotite_mufoldqa.methods.single_model import SINGLE_MODEL_TERMS
from biotite_mufoldqa.pool.assembly import ModelsLike
from biotite_mufoldqa.pool.target import ResidueSelection
from biotite_mufoldqa.reading.sequences import SequenceLike
from biotite_mufoldqa.templates.plain import TemplatesLike

__all__ = ["available_evidence", "compute_terms", "cost_terms"]


@shared_parameters
def cost_terms(
    models: ModelsLike,
    templates: TemplatesLike | None = None,
    *,
    sequence: SequenceLike | None = None,
    chain: str | None = None,
    residues: ResidueSelection | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> dict[str, NDArray[np.float64]]:
    """
    Calculate every cost term that the input allows. Lower is better for all.

    ``secondary_structure``, ``burial``, ``hydrogen_bonds``, ``clashes`` and
    ``chain_breaks`` need only the model. ``contacts`` and ``mufoldqa_s`` need templates,
    and ``consensus`` several models.

    Parameters
    ----------
    {models}
    {templates}
    {target}
    {running}

    Returns
    -------
    terms : dict
        By name, an array of shape (m,); a float for one ``AtomArray``.

    Examples
    --------
    >>> list(qa.cost_terms(pool[0]))
    ['secondary_structure', 'burial', 'hydrogen_bonds', 'clashes', 'chain_breaks']
    """
    case = prepare(models, templates, sequence, chain, residues, threads, progress)
    names = [
        name for evidence in available_evidence(case) for name in OWN_TERMS[evidence]
    ]
    return {
        name: case.pool.shaped(values)
        for name, values in compute_terms(case, names).items()
    }


def available_evidence(case: Case) -> list[str]:
    """The keys of `OWN_TERMS` whose terms can be computed."""
    has = {"model": True, "templates": bool(case.templates), "pool": len(case.pool) > 1}
    return [evidence for evidence in OWN_TERMS if has[evidence]]


def compute_terms(case: Case, names: Iterable[str]) -> dict[str, NDArray[np.float64]]:
    terms = SINGLE_MODEL_TERMS | {
        "contacts": lambda case: relative_cost(case, constraints_of(case, thin=True)),
        "mufoldqa_s": lambda case: (
            1 - local_scores(case, template_scores(case)).mean(axis=1)
        ),
        "consensus": lambda case: (
            1 - peer_similarity(case, "mean", "gdt_ts", np.ones(len(case.pool)))
        ),
    }
    return {name: terms[name](case) for name in names}
