"""PDB and CASP TS files: picks and repairs the lines, and lets biotite parse them."""

import contextlib
import functools
import io
from datetime import date
from itertools import pairwise

import numpy as np
from biotite import InvalidFileError
from biotite.structure import AtomArray
from biotite.structure.io.pdb import PDBFile

from biotite_mufoldqa.errors import InputError
from biotite_mufoldqa.reading.entry import Entry, fill_elements
from biotite_mufoldqa.reading.residues import letter_of, letters_of

__all__ = ["ATOM_RECORDS", "parse_pdb"]

ATOM_RECORDS = ("ATOM ", "HETATM")
_OTHER_RECORDS = {"MODE", "ENDM", "END", "END ", "SEQR", "REVD"}
_COORDINATES_END = 54
_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()


def parse_pdb(text: str, atom_names: tuple[str, ...] | None) -> Entry:
    """Parse the atoms with these names, or all. A few names are several times faster."""
    lines = text.splitlines()
    _check_end(lines, text.endswith(("\n", "\r")))
    if atom_names is None:
        wanted = lines
    else:
        fields = _name_fields(atom_names)
        wanted = [
            line
            for line in lines
            if line[12:16] in fields or line[:4] in _OTHER_RECORDS
        ]

    atom_lines: list[str] = []
    boundaries = {0}
    residue_names: dict[str, list[str]] = {}
    released = None
    for line in wanted:
        if line.startswith(ATOM_RECORDS):
            atom_lines.append(line)
        elif line[:6].rstrip() in ("MODEL", "ENDMDL", "END"):
            boundaries.add(len(atom_lines))
        elif line.startswith("SEQRES"):
            residue_names.setdefault(line[11:12].strip(), []).extend(
                line[19:70].split()
            )
        elif line.startswith("REVDAT   1 "):
            released = _date(line[13:22]) or released
    if not atom_lines:
        return Entry([], {}, released)

    try:
        atoms = _parse_atoms(atom_lines, complete=atom_names is None)
    except (ValueError, InvalidFileError):
        raise _locate_fault(atom_lines, lines) from None
    edges = sorted(boundaries | {len(atom_lines)})
    models = [atoms] if len(edges) == 2 else [atoms[a:b] for a, b in pairwise(edges)]
    sequences = {
        chain_id: letters_of(names)
        for chain_id, names in residue_names.items()
        if any(map(letter_of, names))
    }
    return Entry(models, sequences, released)


@functools.cache
def _name_fields(names: tuple[str, ...]) -> frozenset[str]:
    """The names in each alignment that programs write."""
    return frozenset(
        (" " * indent + name).ljust(4)
        for name in names
        for indent in range(5 - len(name))
    )


def _check_end(lines: list[str], ends_with_newline: bool) -> None:
    last = lines[-1]
    if last.startswith(ATOM_RECORDS) or last in ("A", "AT", "ATO", "ATOM"):
        before = lines[-2].rstrip() if len(lines) > 1 else ""
        cut_short = before.startswith(ATOM_RECORDS) and len(last) < min(len(before), 78)
        if len(last) < _COORDINATES_END or (cut_short and not ends_with_newline):
            raise InputError(f"truncated in line {len(lines)}, within an atom record")


def _date(text: str) -> date | None:
    # Not strptime: its month names follow the locale
    with contextlib.suppress(ValueError):
        day, month, year = text.split("-")
        century = 1900 if int(year) >= 70 else 2000
        return date(century + int(year), _MONTHS.index(month.upper()) + 1, int(day))
    return None


def _parse_atoms(lines: list[str], complete: bool) -> AtomArray:
    if min(map(len, lines)) < _COORDINATES_END:
        raise ValueError
    # What follows the coordinates is often missing or misused, so biotite gets ours
    tail = "  1.00  0.00           C  \n"
    text = tail.join([line[:_COORDINATES_END] for line in lines]) + tail
    if not text.isascii():
        raise ValueError
    atoms = PDBFile.read(io.StringIO(text)).get_structure(model=1, altloc="all")
    if complete:
        elements = np.array([line[76:78].strip().upper() for line in lines], "U2")
        unstated = ~np.char.isalpha(elements)
        atoms.element = np.where(unstated, "", elements)
        fill_elements(atoms)
        for name, start, default in (("occupancy", 54, 1.0), ("b_factor", 60, 0.0)):
            values = [_number(line[start : start + 6], default) for line in lines]
            atoms.set_annotation(name, np.array(values))
    return atoms


def _number(field: str, default: float) -> float:
    try:
        return float(field)
    except ValueError:
        return default


def _locate_fault(atom_lines: list[str], all_lines: list[str]) -> InputError:
    """Bisect for the first line that cannot be parsed."""
    while len(atom_lines) > 1:
        half = len(atom_lines) // 2
        try:
            _parse_atoms(atom_lines[:half], complete=False)
            atom_lines = atom_lines[half:]
        except (ValueError, InvalidFileError):
            atom_lines = atom_lines[:half]
    line = atom_lines[0]
    return InputError(
        f"line {all_lines.index(line) + 1} is not a valid atom record: {line[:60]!r}"
    )
