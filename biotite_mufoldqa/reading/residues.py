"""Residue names and their one-letter codes."""

import functools
from collections.abc import Iterable

import numpy as np
from biotite.sequence import ProteinSequence
from biotite.structure import info
from numpy.typing import NDArray

__all__ = [
    "AMINO_ACIDS",
    "is_standard",
    "letter_codes",
    "letter_of",
    "letters_of",
    "plain_letters",
]

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"

_STANDARD = {ProteinSequence.convert_letter_1to3(code): code for code in AMINO_ACIDS}
# Names from force fields mean other compounds in the chemical dictionary. The commonest
# modifications are here too, as the dictionary is slow to load.
_ALIASES = {
    "C": "CYX CYM CYN CYD CYZ CSS SEC",
    "D": "ASH",
    "E": "GLH",
    "H": "HID HIE HIP HSD HSE HSP",
    "K": "LYN LSN PYL",
    "M": "MSE",
    "R": "ARN",
    "X": "UNK",
    "Y": "TYM",
}
_KNOWN = _STANDARD | {
    name: code for code, names in _ALIASES.items() for name in names.split()
}
_NONSTANDARD_LETTERS = str.maketrans("UOBZJ*", "CKXXXX")


def is_standard(name: str) -> bool:
    return name in _STANDARD


def plain_letters(letters: str) -> str:
    """Reduce one-letter codes to the 20 amino acids and X."""
    return letters.upper().translate(_NONSTANDARD_LETTERS)


@functools.lru_cache(maxsize=4096)
def letter_of(name: str) -> str:
    """The code of the amino acid or its parent, or '' for any other compound."""
    name = name.upper()
    if name in _KNOWN:
        return _KNOWN[name]
    # Shorter names are ions and nucleotides
    if len(name) < 3 or name not in info.amino_acid_names():
        return ""
    code = plain_letters(info.one_letter_code(name) or "X")
    return code if len(code) == 1 and code in AMINO_ACIDS else "X"


def letters_of(names: Iterable[str]) -> str:
    return "".join([letter_of(name) or "X" for name in names])


def letter_codes(letters: str) -> NDArray[np.uint8]:
    """The letters' ASCII codes, as a read-only array."""
    return np.frombuffer(letters.encode(), np.uint8)
