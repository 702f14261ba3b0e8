"""MUfoldQA_C: consensus, with the references weighted by MUfoldQA_S."""

import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from biotite_mufoldqa._docs import shared_parameters
from biotite_mufoldqa.errors import InputError, InputWarning
from biotite_mufoldqa.methods.case import Case, best_first, prepare
from biotite_mufoldqa.methods.mufoldqa_s import (
    TemplateResult,
    local_scores,
    template_scores,
)
from biotite_mufoldqa.pool.assembly import ModelsLike, as_pool
from biotite_mufoldqa.pool.target import ResidueSelection
from biotite_mufoldqa.reading.sequences import SequenceLike
from biotite_mufoldqa.templates.plain import TemplatesLike

__all__ = ["MAX_REFERENCES", "consensus_scores", "mufoldqa_c"]

MAX_REFERENCES = 100
_ADVISED_REFERENCES = 30


@shared_parameters
def mufoldqa_c(
    models: ModelsLike,
    templates: TemplatesLike,
    *,
    references: ModelsLike | None = None,
    sequence: SequenceLike | None = None,
    chain: str | None = None,
    residues: ResidueSelection | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> TemplateResult:
    """
    Score models by their similarity to reference models that the templates support.

    The 100 references with the best MUfoldQA_S are used. With under 30 it warns, since
    the paper advises :func:`mufoldqa_s` there.

    Parameters
    ----------
    {models}
    {templates}
    references : AtomArrayStack or list of AtomArray or Pool, optional
        Models of the same target. By default the models themselves.
    {target}
    {running}

    Returns
    -------
    result : TemplateResult
        The global and local scores, and the evidence for them.

    References
    ----------
    "Two New Heuristic Methods for Protein Model Quality Assessment", section 3.2.

    Examples
    --------
    >>> result = qa.mufoldqa_c(pool, templates)
    >>> qa.pearson(result.score, qa.gdt_ts(native, pool)) > 0.95
    True
    """
    case = prepare(models, templates, sequence, chain, residues, threads, progress)
    others = case
    if references is not None:
        others = replace(
            case,
            pool=as_pool(
                references, case.pool.target.letters, chain, progress=progress
            ),
        )
    if (
        len(others.pool) == 1
        and len(case.pool) == 1
        and np.array_equal(others.coord, case.coord, equal_nan=True)
    ):
        raise InputError(
            "MUfoldQA_C needs more than one model, or references other than the model; "
            "MUfoldQA_S scores a lone model"
        )
    similarity = template_scores(case)
    local = consensus_scores(
        case, others, similarity if others is case else template_scores(others)
    )
    if len(others.pool) < _ADVISED_REFERENCES:
        warnings.warn(
            f"MUfoldQA_C has only {len(others.pool)} references; under "
            f"{_ADVISED_REFERENCES}, the paper advises MUfoldQA_S",
            InputWarning,
            stacklevel=2,
        )
    return TemplateResult.of(case, "mufoldqa_c", local, similarity)


def consensus_scores(
    case: Case, references: Case, similarity: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The terms of equation 4, of shape (m, L), given the references' S_k."""
    reference_scores = local_scores(references, similarity)
    top = best_first(reference_scores.mean(axis=1), references.coord)[:MAX_REFERENCES]
    weights = reference_scores[top] * references.present[top]
    weights[:, weights.sum(axis=0) == 0] = 1
    gdt = case.compare(top if references is case else references.coord[top]).over(
        case.length
    )
    local: NDArray[np.float64] = np.einsum(
        "mr,rl->ml", gdt, weights / weights.sum(axis=0)
    )
    return local
