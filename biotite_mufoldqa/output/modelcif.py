"""A scored model in ModelCIF, the PDBx extension for predicted structures."""

import io
from typing import Any

import numpy as np
from biotite.sequence import ProteinSequence
from biotite.structure import AtomArray
from biotite.structure.io import pdbx

from biotite_mufoldqa import __version__
from biotite_mufoldqa.methods.result import Result
from biotite_mufoldqa.reading.residues import is_standard

__all__ = ["as_modelcif"]


def as_modelcif(result: Result, index: int, atoms: AtomArray) -> str:
    """The scored chain of these atoms, which are annotated with ``ca_error``."""
    positions = result.pool.models[index].positions_of(atoms)
    atoms, positions = atoms[positions >= 0], positions[positions >= 0]
    chain = str(atoms.chain_id[0]) or "A"
    atoms.chain_id[:], atoms.bonds = chain, None
    letters = result.pool.target.letters
    residues = [ProteinSequence.convert_letter_1to3(letter) for letter in letters]
    mapped, first_atoms = np.unique(positions, return_index=True)
    # The entity must agree with the atoms, also where a residue is mutated or modified
    for position, name in zip(mapped, atoms.res_name[first_atoms].tolist()):
        residues[position] = name

    file = pdbx.CIFFile()
    pdbx.set_structure(file, atoms, data_block="model")
    site = file["model"]["atom_site"]
    site["label_seq_id"], site["label_entity_id"] = (
        positions + 1,
        np.ones(len(positions), int),
    )
    errors = atoms.get_annotation("ca_error")[first_atoms]
    known = ~np.isnan(errors)
    categories = _target(chain, letters, residues) | _scores(
        float(np.atleast_1d(result.score)[index]),
        chain,
        {int(p) + 1: (residues[p], e) for p, e in zip(mapped[known], errors[known])},
    )
    block = pdbx.CIFBlock()
    for name, rows in categories.items():
        if rows:
            block[name] = pdbx.CIFCategory(
                {key: [str(row[key]) for row in rows] for key in rows[0]}
            )
    block["atom_site"] = site
    stream = io.StringIO()
    pdbx.CIFFile({"model": block}).write(stream)
    return stream.getvalue()


Categories = dict[str, list[dict[str, Any]]]


def _target(chain: str, letters: str, residues: list[str]) -> Categories:
    return {
        "entry": [{"id": "model"}],
        "audit_conform": [{"dict_name": "mmcif_ma.dic", "dict_version": "1.4.5"}],
        "chem_comp": [
            {
                "id": name,
                "type": "peptide linking" if name == "GLY" else "L-peptide linking",
                "mon_nstd_flag": "y" if is_standard(name) else "n",
            }
            for name in sorted(set(residues))
        ],
        "entity": [
            {
                "id": 1,
                "type": "polymer",
                "src_method": "man",
                "pdbx_description": "Target",
            }
        ],
        "entity_poly": [
            {
                "entity_id": 1,
                "type": "polypeptide(L)",
                "pdbx_strand_id": chain,
                "pdbx_seq_one_letter_code_can": letters,
            }
        ],
        "entity_poly_seq": [
            {"entity_id": 1, "num": number, "mon_id": name, "hetero": "n"}
            for number, name in enumerate(residues, 1)
        ],
        "struct_asym": [{"id": chain, "entity_id": 1}],
        "ma_data": [
            {"id": 1, "name": "Target", "content_type": "target"},
            {"id": 2, "name": "Model", "content_type": "model coordinates"},
        ],
        "ma_target_entity": [{"entity_id": 1, "data_id": 1}],
        "ma_target_entity_instance": [{"asym_id": chain, "entity_id": 1}],
        "ma_model_list": [
            {
                "ordinal_id": 1,
                "model_id": 1,
                "model_group_id": 1,
                "model_name": "Model",
                "data_id": 2,
                "model_type": "Other",
            }
        ],
    }


def _scores(
    score: float, chain: str, errors: dict[int, tuple[str, float]]
) -> Categories:
    metrics = [
        (
            "estimated GDT-TS",
            "Estimate of the GDT-TS to the true structure",
            "normalized score",
            "global",
        ),
        (
            "estimated CA error",
            "Expected C-alpha error in angstrom",
            "distance",
            "local",
        ),
    ]
    return {
        "software": [
            {
                "pdbx_ordinal": 1,
                "name": "biotite-mufoldqa",
                "classification": "model quality assessment",
                "version": __version__,
                "type": "package",
            }
        ],
        "ma_software_group": [{"ordinal_id": 1, "group_id": 1, "software_id": 1}],
        "ma_qa_metric": [
            {
                "id": number,
                "name": name,
                "description": text,
                "type": kind,
                "mode": mode,
                "software_group_id": 1,
            }
            for number, (name, text, kind, mode) in enumerate(metrics, 1)
        ],
        "ma_qa_metric_global": [
            {
                "ordinal_id": 1,
                "model_id": 1,
                "metric_id": 1,
                "metric_value": f"{score:.4f}",
            }
        ],
        "ma_qa_metric_local": [
            {
                "ordinal_id": ordinal,
                "model_id": 1,
                "label_asym_id": chain,
                "label_seq_id": number,
                "label_comp_id": name,
                "metric_id": 2,
                "metric_value": f"{error:.2f}",
            }
            for ordinal, (number, (name, error)) in enumerate(errors.items(), 1)
        ],
    }
