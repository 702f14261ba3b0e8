"""Parameter descriptions that many public functions share, written once."""

import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

__all__ = ["shared_parameters"]

Function = TypeVar("Function", bound=Callable[..., Any])

_TEXTS = {
    "{models}": """
models : AtomArray or AtomArrayStack or list of AtomArray or Pool
    The models to score. Paths are read as by :func:`read_models`.""",
    "{templates}": """
templates : Template or AtomArray, or iterable of them
    All are used. A plain structure, or a path to one, is aligned to the target.""",
    "{target}": """
sequence : ProteinSequence or str or PathLike, optional
    The target, or a FASTA file with it. By default the one in the templates'
    alignments, else the models' SEQRES or entity, else their residues.
chain : str, optional
    The author's ID of the models' chain. By default the one that matches the target.
residues : str or iterable of int or ndarray of bool, optional
    Score only these positions, such as ``"25-180"``; their number becomes L. They count
    from 1, or as the models do where the target was taken from the models.""",
    "{pair}": """
reference : AtomArray or str or PathLike
    The true structure. Of a multi-model file, the first model.
subject : AtomArray or AtomArrayStack or list of AtomArray or Pool
    Models of the same protein, which may be incomplete or numbered differently.
    Paths are read as by :func:`read_models`.""",
    "{pairing}": """
sequence : ProteinSequence or str or PathLike, optional
    Map both onto this sequence, rather than `subject` onto `reference`.
chain : str, optional
    The author's ID of the chain, on each side that has such a chain.
residues : str or iterable of int or ndarray of bool, optional
    Use only these residues of the reference, such as ``"25-180"``. They go by its own
    numbers, or by position in `sequence`.
reference_chain : str, optional
    The reference's chain, if its ID differs from `chain`.""",
    "{running}": """
threads : int, optional
    By default one per core. The result does not depend on it.
progress : bool, optional
    Show a progress bar.""",
    "{query}": """
query : ProteinSequence or str or PathLike or Alignment or list of str
    A sequence or a FASTA file with it; or a multiple alignment that starts with it, as
    an ``Alignment`` or as gapped rows.""",
    "{metric}": """
Parameters
----------
scores : array-like, shape=(n,)
    The estimates for the models of one target; higher is better.
qualities : array-like, shape=(n,)
    Their true values, such as the GDT-TS.

Returns
-------
value : float
    The metric.""",
    "{local_metric}": """
Parameters
----------
predicted, true : array-like
    Errors in angstrom, of one shape. Residues with NaN in either are left out.

Returns
-------
value : float
    The metric, over all residues together.""",
    "{filters}": """
released_before : str or date, optional
    Keep only entries released before this day, such as ``"2016-05-01"``. An entry
    without a date is dropped.
max_identity : float, optional
    Drop a chain if any of its alignments has more identities than this share of L.
exclude : iterable of str, optional
    Entries (``"5z8p"``) or chains (``"5z8p_A"``) to drop.""",
}


def shared_parameters(function: Function) -> Function:
    """Replace each line like ``{models}`` in the docstring with its description."""
    lines = []
    for line in (function.__doc__ or "").splitlines():
        text = _TEXTS.get(line.strip())
        indent = line[: len(line) - len(line.lstrip())]
        lines.append(
            line if text is None else textwrap.indent(text.lstrip("\n"), indent)
        )
    function.__doc__ = "\n".join(lines)
    return function
