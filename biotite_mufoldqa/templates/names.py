"""The names of template chains, such as ``4jyp_A``."""

import re

from biotite_mufoldqa.reading.files import without_suffix

__all__ = ["chain_name", "entry_name", "split_name"]

_PDB_ID = r"\d[A-Za-z0-9]{3}|pdb_[A-Za-z0-9]{8}"


def entry_name(file_name: str) -> str:
    """A file's name without extension or blanks, and with a PDB ID in lower case."""
    stem = re.sub(r"\s", "_", without_suffix(file_name))
    if found := re.fullmatch(rf"(?:pdb|PDB)?({_PDB_ID})([_.:-].+)?", stem):
        return found[1].lower() + (found[2] or "")
    return stem


def chain_name(file_name: str, chain_id: str, alone: bool) -> str:
    """The name of a chain in a file. `alone` says that it is the only one."""
    entry = entry_name(file_name)
    # A file of one chain may be named after it, by an ID that its atoms need not have
    named_after = re.fullmatch(
        rf"(?:{_PDB_ID})_\w{{1,4}}|.+_{re.escape(chain_id)}", entry
    )
    if not chain_id or (alone and named_after):
        return entry
    return f"{entry}_{chain_id.replace(' ', '_')}"


def split_name(name: str) -> tuple[str, str | None]:
    """The entry and the chain that a PDB, SCOP or ECOD name stands for."""
    if found := re.fullmatch(rf"({_PDB_ID})(?:[_.:-]?(\w+))?", name):
        return found[1].lower(), found[2]
    if found := re.fullmatch(r"([de])(\d[a-z0-9]{3})([A-Za-z0-9._]+?)[\d_]+", name):
        # SCOP writes chains in lower case
        return found[2], found[3].upper() if found[1] == "d" else found[3]
    entry, _, chain = name.rpartition("_")
    return (entry, chain) if entry else (name, None)
