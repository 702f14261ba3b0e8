"""The recommended estimate, with its interval and the evidence in words."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from biotite_mufoldqa._docs import shared_parameters
from biotite_mufoldqa._fitted import fitted
from biotite_mufoldqa._words import counted
from biotite_mufoldqa.errors import InputError, InputWarning
from biotite_mufoldqa.methods.assess.estimate import (
    estimate_alone,
    estimate_in_pool,
    interval,
)
from biotite_mufoldqa.methods.assess.evidence import Evidence, gather_evidence
from biotite_mufoldqa.methods.assess.local import ca_error
from biotite_mufoldqa.methods.case import Case, prepare
from biotite_mufoldqa.methods.result import Result
from biotite_mufoldqa.pool.assembly import ModelsLike
from biotite_mufoldqa.pool.target import ResidueSelection
from biotite_mufoldqa.reading.sequences import SequenceLike
from biotite_mufoldqa.templates.plain import TemplatesLike
from biotite_mufoldqa.templates.statistics import SIGNIFICANT

__all__ = ["Assessment", "assess"]

# Under this many independent models, agreement says next to nothing
_MIN_INDEPENDENT = 1.8


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Result):
    """
    A :class:`Result` of :func:`assess`, whose score estimates the true GDT-TS.

    Attributes
    ----------
    interval : ndarray, shape=(2,) or shape=(m, 2)
        The lower and upper end of the 90% interval.
    ca_error : ndarray, shape=(L,) or shape=(m, L)
        Each residue's expected C-alpha error in angstrom; NaN where a model lacks it.
    evidence : str
        What the estimate rests on, in plain words.
    independent_models : float
        The number of models that were references, with similar ones counted once.
    template_score : ndarray, shape=(k,) or shape=(m, k)
        S_k, as in :func:`mufoldqa_s`.
    """

    interval: NDArray[np.float64]
    ca_error: NDArray[np.float32]
    evidence: str
    independent_models: float
    template_score: NDArray[np.float64]


@shared_parameters
def assess(
    models: ModelsLike,
    templates: TemplatesLike | None = None,
    *,
    sequence: SequenceLike | None = None,
    chain: str | None = None,
    residues: ResidueSelection | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> Assessment:
    """
    Estimate the true GDT-TS of models, and the error of each residue.

    It uses whatever evidence there is: templates, the other models, or both. One model
    without templates is an error. If neither a significant template nor a second,
    different model is there, it warns, and the interval is wide.

    Parameters
    ----------
    {models}
    {templates}
    {target}
    {running}

    Returns
    -------
    result : Assessment
        The estimates, their intervals, the per-residue errors and the evidence.

    Examples
    --------
    >>> result = qa.assess(pool, templates)
    >>> print(*result.evidence.split("; "), sep="\\n")
    6 significant templates cover 100% of the target (up to 66% identical)
    consensus of 40 models
    >>> result.interval.shape, result.ca_error.shape
    ((40, 2), (40, 223))
    >>> best_model = result.best()[0]
    """
    case = prepare(models, templates, sequence, chain, residues, threads, progress)
    if len(case.pool) == 1 and not case.templates:
        raise InputError(
            "one model and no templates is no evidence; give templates, or more models"
        )
    numbers = fitted("assess")
    evidence = gather_evidence(case)
    scores = estimate_in_pool(
        evidence, estimate_alone(evidence, numbers["alone"]), numbers["pool"]
    )
    shaped = case.pool.shaped
    return Assessment(
        **case.fields("assess", scores),
        interval=shaped(interval(evidence, scores, numbers["interval"])),
        ca_error=shaped(ca_error(case, evidence, scores, numbers["local"])),
        evidence=_statement(case, evidence),
        independent_models=evidence.pool.independent,
        template_score=shaped(evidence.templates.gdt),
    )


def _statement(case: Case, evidence: Evidence) -> str:
    """The evidence in words. Warns if there is next to none."""
    covered = case.covered
    significant = [
        i
        for i, t in enumerate(case.templates)
        if t.e_value <= SIGNIFICANT and covered[i].any()
    ]
    parts = ["no significant template" if case.templates else "no template"]
    if significant:
        chosen = [case.templates[index] for index in significant]
        count = len({template.name for template in chosen})
        parts[0] = (
            f"{count} significant template{'s cover' if count > 1 else ' covers'} "
            f"{covered[significant].any(axis=0).mean():.0%} of the target "
            f"(up to {max(template.identity for template in chosen):.0%} identical)"
        )
    models, independent = len(case.pool), evidence.pool.independent
    if models == 1:
        parts.append("a single model")
    elif independent < _MIN_INDEPENDENT:
        parts.append(f"the {models} models are near-identical and count as one")
    else:
        similar = independent < 0.5 * min(models, len(evidence.pool.references))
        parts.append(
            f"consensus of {models} models"
            + (f", about {independent:.0f} of them independent" if similar else "")
        )
    copied = evidence.templates.copied
    if copied.any():
        source = case.templates[int(copied.sum(axis=0).argmax())].name
        parts.append(
            f"{counted(int(copied.any(axis=1).sum()), 'model')} probably built "
            f"on a template such as {source}, which earns no credit"
        )
    statement = "; ".join(parts)
    if not significant and independent < _MIN_INDEPENDENT:
        statement += "; the estimate rests only on how protein-like the fold looks"
        warnings.warn(f"Weak evidence: {statement}", InputWarning, stacklevel=3)
    return statement
