"""MUfoldQA_S: models against fragments of known structures."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from biotite_mufoldqa._biotite import ascii_scores
from biotite_mufoldqa._docs import shared_parameters
from biotite_mufoldqa.methods.case import Case, prepare
from biotite_mufoldqa.methods.result import Result
from biotite_mufoldqa.pool.assembly import ModelsLike
from biotite_mufoldqa.pool.target import ResidueSelection
from biotite_mufoldqa.reading.residues import letter_codes
from biotite_mufoldqa.reading.sequences import SequenceLike
from biotite_mufoldqa.templates.plain import TemplatesLike

__all__ = [
    "TemplateResult",
    "local_scores",
    "mufoldqa_s",
    "template_scores",
    "template_weights",
]


@dataclass(frozen=True, eq=False, repr=False)
class TemplateResult(Result):
    """
    A :class:`Result` of MUfoldQA_S or MUfoldQA_C.

    Attributes
    ----------
    position_score : ndarray, shape=(L,) or shape=(m, L)
        The paper's local scores, whose mean is the score. Each is an average of scores
        of whole fragments or models, not an estimate of that residue's error.
    template_score : ndarray, shape=(k,) or shape=(m, k)
        S_k: the GDT-TS to each template, over the residues that it covers.
    """

    position_score: NDArray[np.float64]
    template_score: NDArray[np.float64]

    @staticmethod
    def of(
        case: Case,
        method: str,
        local: NDArray[np.float64],
        similarity: NDArray[np.float64],
    ) -> "TemplateResult":
        """
        The result for these local scores and S_k.

        :meta private:
        """
        return TemplateResult(
            **case.fields(method, local.mean(axis=1).clip(0, 1)),
            position_score=case.pool.shaped(local),
            template_score=case.pool.shaped(similarity),
        )


@shared_parameters
def mufoldqa_s(
    models: ModelsLike,
    templates: TemplatesLike,
    *,
    sequence: SequenceLike | None = None,
    chain: str | None = None,
    residues: ResidueSelection | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> TemplateResult:
    """
    Score each model on its own, against fragments of known structures.

    It ranks well where a template is significant, but its values are mostly below the
    true GDT-TS. :func:`assess` corrects that.

    Parameters
    ----------
    {models}
    {templates}
    {target}
    {running}

    Returns
    -------
    result : TemplateResult
        The global and local scores, and the evidence for them.

    References
    ----------
    "Two New Heuristic Methods for Protein Model Quality Assessment", section 3.1.

    Examples
    --------
    >>> result = qa.mufoldqa_s(pool[0], templates)
    >>> print(f"{result.score:.2f}")
    0.73
    >>> result.position_score.shape, result.template_score.shape
    ((223,), (6,))
    """
    case = prepare(models, templates, sequence, chain, residues, threads, progress)
    similarity = template_scores(case)
    return TemplateResult.of(
        case, "mufoldqa_s", local_scores(case, similarity), similarity
    )


def template_scores(case: Case) -> NDArray[np.float64]:
    """S_k, of shape (m, k)."""
    case.require_templates()
    pairs = case.covered.sum(axis=1)
    return case.compare(case.template_coord).over(np.maximum(pairs, 1))


def template_weights(case: Case) -> NDArray[np.float64]:
    """W_kj, of shape (k, L): equation 2."""
    rows = np.stack([letter_codes(template.row) for template in case.templates])
    scores = ascii_scores("BLOSUM45")[case.pool.target.codes, rows][:, case.selected]
    return np.where(case.covered, 2.0**scores, 0)


def local_scores(case: Case, similarity: NDArray[np.float64]) -> NDArray[np.float64]:
    """H_j, of shape (m, L): equation 3."""
    weights = template_weights(case)
    totals = weights.sum(axis=0)
    # Not a matrix product, whose rounding depends on a model's place in the pool
    local: NDArray[np.float64] = np.einsum(
        "mk,kl->ml", similarity, weights / np.where(totals > 0, totals, 1)
    )
    return local
