"""mmCIF and BinaryCIF files, through biotite's parsers."""

import io
import re
from datetime import date
from typing import Any

import numpy as np
from biotite import DeserializationError, InvalidFileError
from biotite.structure import AtomArray
from biotite.structure.io.pdbx import BinaryCIFFile, CIFFile
from numpy.typing import NDArray

from biotite_mufoldqa.errors import InputError
from biotite_mufoldqa.limits import MAX_RESIDUES
from biotite_mufoldqa.reading.entry import Entry, fill_elements
from biotite_mufoldqa.reading.residues import letters_of, plain_letters

__all__ = ["parse_binary_cif", "parse_cif"]

# biotite parses lazily, and damage shows as any of these
_DAMAGE = (
    DeserializationError,
    InvalidFileError,
    LookupError,
    OverflowError,
    TypeError,
    ValueError,
    AttributeError,
)
_MAX_LINE = 2 * MAX_RESIDUES
_ROW_STARTS = ("ATOM ", "HETATM ")


def parse_cif(text: str, atom_names: tuple[str, ...] | None) -> Entry:
    """Parse the atoms with these names, or all."""
    lines = text.splitlines()
    # biotite would pad every value of a column to the length of its longest
    if max(map(len, lines)) > _MAX_LINE:
        raise InputError(f"damaged mmCIF: a line has over {_MAX_LINE} characters")
    if atom_names is not None:
        lines = _drop_other_atoms(lines, atom_names)
    return _parse(CIFFile, io.StringIO("\n".join(lines)), atom_names)


def parse_binary_cif(data: bytes, atom_names: tuple[str, ...] | None) -> Entry:
    """Parse the atoms with these names, or all."""
    return _parse(BinaryCIFFile, io.BytesIO(data), atom_names)


def _drop_other_atoms(lines: list[str], atom_names: tuple[str, ...]) -> list[str]:
    """Spare the parser most rows, if each row is one line."""
    rows = [i for i, line in enumerate(lines) if line.startswith(_ROW_STARTS)]
    if not rows or rows[-1] - rows[0] != len(rows) - 1:
        return lines
    first, last = rows[0], rows[-1]
    mentions = re.compile("|".join(f" {name} " for name in atom_names)).search
    if not any(map(mentions, lines[first:last])):
        return lines
    # The last row stays, so that a truncated file is still noticed
    return [*lines[:first], *filter(mentions, lines[first:last]), *lines[last:]]


def _parse(
    file_type: Any, stream: io.IOBase, atom_names: tuple[str, ...] | None
) -> Entry:
    try:
        file = file_type.read(stream)
        block = next((block for block in file.values() if "atom_site" in block), None)
        if block is None:
            return Entry([], {}, None)
        site = block["atom_site"]
        return Entry(_models(site, atom_names), _sequences(block), _release_date(block))
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"damaged or truncated mmCIF ({error})") from error


def _column(
    site: Any, *names: str, dtype: type = str, default: Any = None
) -> NDArray[Any]:
    """The first of these columns that has values. Predictors leave out many."""
    for name in names:
        column = site.get(name)
        if column is not None and (column.mask is None or not column.mask.array.all()):
            blank = {str: "", int: -1, float: np.nan}[dtype]
            values: NDArray[Any] = column.as_array(dtype, blank)
            return values
    if default is None:
        raise InputError(f"the atom_site category lacks {names[0]}")
    return np.full(site.row_count, default)


def _models(site: Any, atom_names: tuple[str, ...] | None) -> list[AtomArray]:
    atoms: AtomArray = AtomArray(site.row_count)
    atoms.coord = np.stack(
        [_column(site, f"Cartn_{axis}", dtype=float) for axis in "xyz"], axis=1
    )
    annotations = {
        "chain_id": _column(site, "auth_asym_id", "label_asym_id", default=""),
        "res_id": _column(site, "auth_seq_id", "label_seq_id", dtype=int),
        "ins_code": _column(site, "pdbx_PDB_ins_code", default=""),
        "res_name": _column(site, "label_comp_id", "auth_comp_id"),
        "atom_name": _column(site, "label_atom_id", "auth_atom_id"),
        "hetero": _column(site, "group_PDB", default="ATOM") == "HETATM",
        "altloc_id": _column(site, "label_alt_id", default=""),
        "element": _column(site, "type_symbol", default=""),
    }
    for name, values in annotations.items():
        atoms.set_annotation(name, values)
    if atom_names is None:
        fill_elements(atoms)
        for name, key, default in (
            ("occupancy", "occupancy", 1.0),
            ("b_factor", "B_iso_or_equiv", 0.0),
        ):
            atoms.set_annotation(name, _column(site, key, dtype=float, default=default))
    numbers = _column(site, "pdbx_PDB_model_num", dtype=int, default=1)
    order = np.argsort(numbers, kind="stable")
    if atom_names is not None:
        order = order[np.isin(atoms.atom_name[order], atom_names)]
    starts = np.flatnonzero(np.diff(numbers[order])) + 1
    return [atoms[rows] for rows in np.split(order, starts)]


def _sequences(block: Any) -> dict[str, str]:
    by_entity = {}
    if "entity_poly_seq" in block:
        category = block["entity_poly_seq"]
        names: dict[str, dict[str, str]] = {}
        columns = [
            _column(category, key).tolist() for key in ("entity_id", "num", "mon_id")
        ]
        for entity, number, name in zip(*columns):
            # A position is listed twice where the crystal holds two variants
            names.setdefault(entity, {}).setdefault(number, name)
        by_entity = {entity: letters_of(own.values()) for entity, own in names.items()}
    elif "entity_poly" in block:
        category = block["entity_poly"]
        texts = _column(category, "pdbx_seq_one_letter_code_can", default="")
        by_entity = {
            entity: plain_letters(re.sub("[^A-Za-z]", "", text))
            for entity, text in zip(
                _column(category, "entity_id").tolist(), texts.tolist()
            )
        }
    site = block["atom_site"]
    chain_ids = _column(site, "auth_asym_id", "label_asym_id", default="").tolist()
    entities = _column(site, "label_entity_id", default="").tolist()
    sequences: dict[str, str] = {}
    for chain_id, entity in dict.fromkeys(zip(chain_ids, entities)):
        if by_entity.get(entity, "").strip("X"):
            sequences.setdefault(chain_id, by_entity[entity])
    return sequences


def _release_date(block: Any) -> date | None:
    for category, key in (
        ("pdbx_audit_revision_history", "revision_date"),
        ("database_PDB_rev", "date"),
    ):
        if category in block:
            texts = _column(block[category], key, default="").tolist()
            dates = [text for text in texts if re.fullmatch(r"\d{4}-\d\d-\d\d", text)]
            if dates:
                return date.fromisoformat(min(dates))
    return None
