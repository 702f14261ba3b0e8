"""Finding the protein chains in an ``AtomArray``."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from biotite.structure import AtomArray
from numpy.typing import NDArray

from biotite_mufoldqa.errors import InputError
from biotite_mufoldqa.limits import MAX_COORDINATE, MAX_RESIDUES
from biotite_mufoldqa.reading.residues import is_standard, letter_codes, letter_of

__all__ = [
    "MAX_STEP",
    "NO_PROTEIN",
    "Chain",
    "Residues",
    "protein_chains",
    "step_lengths",
]

# Bonded residues have C-alpha atoms 3.8 A apart; beyond this the chain is broken
MAX_STEP = 4.3
NO_PROTEIN = "no protein: found no amino acid with a C-alpha atom"


@dataclass(frozen=True, eq=False)
class Residues:
    """
    A run of n residues: what it takes to map one run onto another.

    Attributes
    ----------
    letters : str
        One-letter codes; X for an unknown residue.
    numbers : ndarray, shape=(n,)
        Residue numbers, in any order and not always distinct.
    broken : ndarray, shape=(n-1,)
        Where neighbours are too far apart to be bonded.
    """

    letters: str
    numbers: NDArray[np.int64]
    broken: NDArray[np.bool_]

    @staticmethod
    def of_sequence(letters: str, first: int = 1) -> "Residues":
        numbers = np.arange(first, first + len(letters))
        return Residues(letters, numbers, np.zeros(max(len(letters) - 1, 0), bool))

    @property
    def codes(self) -> NDArray[np.uint8]:
        return letter_codes(self.letters)

    @property
    def key(self) -> tuple[str, bytes, bytes]:
        """Equal for runs that map in the same way."""
        return self.letters, self.numbers.tobytes(), self.broken.tobytes()

    def __len__(self) -> int:
        return len(self.letters)


@dataclass(frozen=True, eq=False)
class Chain(Residues):
    """
    The residues of a protein chain that have a C-alpha atom.

    Attributes
    ----------
    chain_id : str
        The author's ID.
    coord : ndarray, shape=(n, 3)
        The C-alpha coordinates.
    atom_index : ndarray, shape=(n,)
        Where those atoms are in the array that the chain was found in.
    full_sequence : str or None
        From SEQRES or the entity, where the file has one.
    """

    chain_id: str
    coord: NDArray[np.float32]
    atom_index: NDArray[np.intp]
    full_sequence: str | None

    def residue_of(self, atoms: AtomArray) -> NDArray[np.intp]:
        """For each atom of the chain's array, the index of its residue here, or -1."""
        changes = np.zeros(atoms.array_length(), bool)
        for annotation in (atoms.chain_id, atoms.res_id, atoms.ins_code):
            changes[1:] |= annotation[1:] != annotation[:-1]
        groups = np.cumsum(changes)
        residue_of_group = np.full(groups[-1] + 1, -1)
        residue_of_group[groups[self.atom_index]] = np.arange(len(self))
        return residue_of_group[groups]

    def atom_coord(self, atoms: AtomArray, *names: str) -> NDArray[np.float32]:
        """Coordinates (names, n, 3) from the chain's array; NaN for missing atoms."""
        residues = self.residue_of(atoms)
        coord = np.full((len(names), len(self), 3), np.nan, np.float32)
        for rows, name in zip(coord, names):
            # Reversed, so that the first of alternate locations is written last
            found = np.flatnonzero((atoms.atom_name == name) & (residues >= 0))[::-1]
            rows[residues[found]] = atoms.coord[found]
        return np.where(np.abs(coord) <= MAX_COORDINATE, coord, np.nan)


def protein_chains(
    atoms: AtomArray, sequences: Mapping[str, str] | None = None
) -> list[Chain]:
    """The protein chains in order of appearance, given their full sequences by ID."""
    index = np.flatnonzero(atoms.atom_name == "CA")
    # Calcium ions are named CA too
    index = index[atoms.res_name[index] != "CA"]
    chain_ids = atoms.chain_id[index]
    chains = []
    for chain_id in dict.fromkeys(chain_ids.tolist()):
        own = _once_per_residue(atoms, index[chain_ids == chain_id])
        own, letters = _amino_acids(atoms, own)
        if len(own):
            full_sequence = sequences.get(chain_id) if sequences else None
            chains.append(_chain(atoms, own, letters, chain_id, full_sequence))
    if not chains:
        raise InputError(NO_PROTEIN)
    return chains


def step_lengths(coord: NDArray[np.float32]) -> NDArray[np.float32]:
    """The distances between consecutive residues, for traces of shape (..., n, 3)."""
    # Coordinates may not have been checked yet
    with np.errstate(invalid="ignore", over="ignore"):
        steps = coord[..., 1:, :] - coord[..., :-1, :]
        return np.sqrt(np.einsum("...x,...x->...", steps, steps))


def _once_per_residue(atoms: AtomArray, index: NDArray[np.intp]) -> NDArray[np.intp]:
    """Drop alternate C-alpha atoms, which callers' arrays and unlabelled files keep."""
    numbers, codes = atoms.res_id[index], atoms.ins_code[index]
    repeated = (numbers[1:] == numbers[:-1]) & (codes[1:] == codes[:-1])
    if not repeated.any():
        return index
    return index[
        np.append(True, ~(repeated & (step_lengths(atoms.coord[index]) < 3.0)))
    ]


def _amino_acids(
    atoms: AtomArray, index: NDArray[np.intp]
) -> tuple[NDArray[np.intp], str]:
    """Drop ligands that have an atom named CA, free amino acids among them."""
    names = atoms.res_name[index].tolist()
    letters = [letter_of(name) for name in names]
    hetero = atoms.hetero[index]
    if all(letters) and not hetero.any():
        return index, "".join(letters)
    bonded = step_lengths(atoms.coord[index]) <= MAX_STEP
    in_chain = np.append(bonded, False) | np.append(False, bonded)
    known = np.array([letter != "" for letter in letters], bool)
    polymer = np.flatnonzero(known & ~hetero)
    keep = known & ~hetero
    if len(polymer):
        # A modified residue between two gaps has no bonded neighbour
        modified = known & ~np.array([is_standard(name) for name in names], bool)
        keep[polymer[0] : polymer[-1]] |= modified[polymer[0] : polymer[-1]]
    if (known & in_chain).any():
        keep |= in_chain
    return index[keep], "".join(letters[i] or "X" for i in np.flatnonzero(keep))


def _chain(
    atoms: AtomArray,
    index: NDArray[np.intp],
    letters: str,
    chain_id: str,
    full_sequence: str | None,
) -> Chain:
    coord, numbers = atoms.coord[index], atoms.res_id[index].astype(np.int64)
    if not np.abs(coord).max() <= MAX_COORDINATE:
        number = numbers[np.argmin((np.abs(coord) <= MAX_COORDINATE).all(axis=1))]
        raise InputError(
            f"residue {number} has coordinates that are not finite, or beyond "
            f"{MAX_COORDINATE:g} A"
        )
    broken = step_lengths(coord) > MAX_STEP
    # Copies of a chain that share an ID, as blank IDs do: the first stands for all
    for start in (
        np.flatnonzero(broken & (numbers[1:] <= numbers[0] + 5)) + 1
    ).tolist():
        if start > 10 and _is_copy(letters, numbers, start):
            return _chain(
                atoms, index[:start], letters[:start], chain_id, full_sequence
            )
    if len(index) > MAX_RESIDUES:
        raise InputError(
            f"chain '{chain_id}' has {len(index)} residues; the limit is {MAX_RESIDUES}"
        )
    return Chain(letters, numbers, broken, chain_id, coord, index, full_sequence)


def _is_copy(letters: str, numbers: NDArray[np.int64], start: int) -> bool:
    first = dict(zip(numbers[:start].tolist(), letters))
    second = zip(numbers[start : 2 * start].tolist(), letters[start:])
    return sum(first.get(number) == letter for number, letter in second) > 0.8 * start
