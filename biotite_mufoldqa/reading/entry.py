"""What a structure file holds, whatever its format."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from biotite.structure import AtomArray, infer_elements

__all__ = ["Entry", "fill_elements", "first_locations"]


@dataclass(frozen=True)
class Entry:
    """
    A parsed structure file.

    Attributes
    ----------
    models : list of AtomArray
        With the author's chain IDs and residue numbers.
    sequences : dict
        The full sequence of each chain for which the file states one.
    released : date or None
        When the PDB first released the entry.
    """

    models: list[AtomArray]
    sequences: dict[str, str]
    released: date | None


def fill_elements(atoms: AtomArray) -> None:
    """Guess the elements that the file does not state."""
    # Pseudo-atoms of NMR structures have none, and biotite would warn about each
    guessable = (atoms.element == "") & ~np.char.startswith(atoms.atom_name, "Q")
    atoms.element[guessable] = infer_elements(atoms.atom_name[guessable])


def first_locations(atoms: AtomArray) -> AtomArray:
    """Keep each residue's first alternate location, even if others have other names."""
    labels = atoms.get_annotation("altloc_id")
    atoms.del_annotation("altloc_id")
    labelled = np.flatnonzero((labels != "") & (labels != " "))
    if not len(labelled):
        return atoms
    first: dict[tuple[str, int, str], str] = {}
    keep = np.ones(atoms.array_length(), bool)
    for i in labelled:
        residue = atoms.chain_id[i], atoms.res_id[i], atoms.ins_code[i]
        keep[i] = first.setdefault(residue, labels[i]) == labels[i]
    return atoms[keep]
