"""Scoring models by a fitted combination of cost terms."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from biotite_mufoldqa._docs import shared_parameters
from biotite_mufoldqa._fitted import FOLDER
from biotite_mufoldqa.errors import InputError
from biotite_mufoldqa.evaluation.weights import OWN_TERMS, Weights
from biotite_mufoldqa.methods.case import prepare
from biotite_mufoldqa.methods.result import Result
from biotite_mufoldqa.methods.terms import available_evidence, compute_terms
from biotite_mufoldqa.pool.assembly import ModelsLike
from biotite_mufoldqa.pool.target import ResidueSelection
from biotite_mufoldqa.reading.files import PathLike
from biotite_mufoldqa.reading.sequences import SequenceLike
from biotite_mufoldqa.templates.plain import TemplatesLike

__all__ = ["combined_score"]


@shared_parameters
def combined_score(
    models: ModelsLike,
    templates: TemplatesLike | None = None,
    *,
    weights: Weights | PathLike | None = None,
    columns: Mapping[str, ArrayLike] | None = None,
    sequence: SequenceLike | None = None,
    chain: str | None = None,
    residues: ResidueSelection | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> Result:
    """
    Score models by a weighted sum of cost terms, calibrated to run from 0 to 1.

    Parameters
    ----------
    {models}
    {templates}
    weights : Weights or str or PathLike, optional
        From :func:`fit_weights`, or its file. By default the package's weights for the
        evidence at hand: with or without templates, one model or several.
    columns : dict, optional
        Your own terms that the weights use: by name, one value per model.
    {target}
    {running}

    Returns
    -------
    result : Result
        The scores.

    Examples
    --------
    >>> qa.combined_score(pool, templates).score.shape
    (40,)
    """
    if columns and weights is None:
        raise InputError("the default weights use no columns; fit weights that do")
    case = prepare(models, templates, sequence, chain, residues, threads, progress)
    evidence = available_evidence(case)
    if not isinstance(weights, Weights):
        weights = Weights.read(weights or FOLDER / f"weights-{'-'.join(evidence)}.json")
    given = {
        name: np.atleast_1d(np.asarray(values, float))
        for name, values in (columns or {}).items()
    }
    for name, values in given.items():
        if values.shape != (len(case.pool),):
            raise InputError(
                f"the column {name!r} must have one value for each of {len(case.pool)} models"
            )
    needed = [name for name in weights.weights if name not in given]
    for name in needed:
        source = next((key for key, names in OWN_TERMS.items() if name in names), None)
        if source not in evidence:
            lacking = {
                "templates": "templates",
                "pool": "several models",
                None: "a column of that name",
            }[source]
            raise InputError(
                f"the weights use the term {name!r}, which needs {lacking}"
            )
    score = weights.score(compute_terms(case, needed) | given)
    return Result(**case.fields("combined", score, term_weights=weights.weights))
