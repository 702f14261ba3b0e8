from datetime import date

import numpy as np
import pytest
from biotite.sequence import ProteinSequence, align

import biotite_mufoldqa as qa
from biotite_mufoldqa.templates.names import chain_name, split_name
from tests.helpers import random_protein, seqres, trace, ungapped, write

COORD, LETTERS = random_protein(80, seed=5)
COORD = COORD.astype(np.float32).round(3)
RESOLVED = np.where(np.isin(np.arange(80), range(30, 36))[:, None], np.nan, COORD)


@pytest.mark.parametrize("local", [True, False])
@pytest.mark.parametrize(
    "sequence", [LETTERS, LETTERS[:30] + LETTERS[36:]], ids=["full", "resolved"]
)
def test_unresolved_residues_and_odd_numbering(local, sequence):
    structure = trace(RESOLVED, LETTERS, np.arange(80) // 2 + 100)
    structure.ins_code[1::2] = "A"
    structure.res_name[structure.res_name == "MET"] = "MSE"
    alignment = align.align_optimal(
        ProteinSequence(LETTERS[10:70]),
        ProteinSequence(sequence),
        matrix=align.SubstitutionMatrix.std_protein_matrix(),
        gap_penalty=(-12, -1),
        local=local,
        terminal_penalty=False,
    )[0]
    template = qa.Template(structure, alignment)
    assert np.array_equal(template.coord, RESOLVED[10:70], equal_nan=True)
    assert template.identity == template.coverage == (1 if sequence == LETTERS else 0.9)
    assert template.e_value < 1e-20


def test_an_alignment_that_does_not_fit(templates):
    for structure, alignment in (
        (templates[0].structure, templates[1].alignment),
        (templates[0].structure, templates[0].alignment[:, [1, 0]]),
    ):
        with pytest.raises(qa.InputError, match=r"mine: .*does not fit"):
            qa.Template(structure, alignment, name="mine")
    with pytest.warns(qa.InputWarning, match="left out 1 residue"):
        template = qa.Template(
            trace(COORD, LETTERS), ungapped("A" * 80, LETTERS[:40] + "W" + LETTERS[41:])
        )
    assert np.flatnonzero(~template.covered).tolist() == [40]


def test_ranking():
    def made(name, e_value, identical):
        letters = LETTERS[:identical] + "W" * (80 - identical)
        alignment = ungapped(
            LETTERS.replace("W", "A"),
            letters.replace("W", "A", LETTERS[:identical].count("W")),
        )
        return qa.Template(
            trace(COORD, str(alignment.sequences[1])), alignment, e_value, name
        )

    ordered = [
        made("zero", 0, 20),
        made("good", 1e-7, 40),
        made("weak", 900, 10),
        made("long", 9000, 60),
        made("short", 1001, 20),
    ]
    assert [t.t_score for t in ordered[:2]] == pytest.approx([203 * 0.25, 10 * 0.5])
    assert qa.rank_templates(ordered[::-1]) == ordered
    assert len(qa.rank_templates(ordered * 3)) == 10
    assert qa.rank_templates(ordered, max_identity=0.5, exclude=["weak"]) == [
        ordered[i] for i in (0, 1, 4)
    ]
    assert qa.rank_templates(ordered, released_before=date.max) == []


@pytest.mark.parametrize(
    ("file", "chain", "alone", "name"),
    [
        ("pdb1abc.ent.gz", "a", False, "1abc_a"),
        ("1ABC.cif", "AAA", True, "1abc_AAA"),
        ("6uhg_AAA.pdb", "A", True, "6uhg_AAA"),
        ("my model.pdb", "B", True, "my_model_B"),
    ],
)
def test_chain_names(file, chain, alone, name):
    assert chain_name(file, chain, alone) == name


def test_hit_names():
    expected = {
        "4JYP_A": ("4jyp", "A"),
        "1abc_a": ("1abc", "a"),
        "d1nppa2": ("1npp", "A"),
        "e5ftcB2": ("5ftc", "B"),
        "5Z8P": ("5z8p", None),
    }
    assert {name: split_name(name) for name in expected} == expected


def hhr(*hits):
    """Ungapped hits on the target's positions 11 to 70, each as (name, row, first position)."""
    text = "Query q\nMatch_columns 80\nSearched_HMMs 9\n\n No Hit  Prob\n"
    text += "".join(f"  {number} {hit[0]}\n" for number, hit in enumerate(hits, 1))
    for number, (name, row, first) in enumerate(hits, 1):
        text += (
            f"\nNo {number}\n>{name} title\nProbab=99.0  E-value=1e-20  Score=9 "
            " Aligned_cols=60  Identities=9%\n\n"
            f"Q q  11 {LETTERS[10:70]}  70 (80)\nT {name}  {first} {row}  {first + 59} (200)\n"
        )
    return text


@pytest.mark.parametrize("header", ["", seqres(LETTERS)], ids=["no SEQRES", "SEQRES"])
@pytest.mark.parametrize("source", ["folder", "database"])
def test_hits_are_mapped_by_sequence_not_position(header, source, tmp_path):
    structures = write(
        tmp_path / "pdb" / "pdb1abc.ent",
        trace(RESOLVED, LETTERS, np.arange(80) + 5),
        header,
    ).parent
    write(structures / "2abc.cif", trace(*random_protein(70)))
    if source == "database":
        structures = qa.TemplateDatabase.build(structures, tmp_path / "db")
    (tmp_path / "hits.hhr").write_text(
        hhr(*((name, LETTERS[10:70], 33) for name in ("1ABC_A", "2ABC_A", "3ABC_A")))
    )
    with pytest.warns(qa.InputWarning, match=r"2abc_A.*does not fit.*and 1 more"):
        [template] = qa.read_templates(tmp_path / "hits.hhr", structures)
    assert np.array_equal(template.coord[10:70], RESOLVED[10:70], equal_nan=True)
    result = qa.mufoldqa_s(trace(COORD, LETTERS), template)
    assert (str(result.sequence), result.score) == (LETTERS, pytest.approx(54 / 80))


def test_hits_without_any_structure_are_an_error(tmp_path):
    (tmp_path / "hits.hhr").write_text(hhr(("1ABC_A", LETTERS[10:70], 1)))
    with pytest.raises(qa.InputError, match="1ABC_A: found no structure"):
        qa.read_templates(tmp_path / "hits.hhr", tmp_path)


def test_a_cut_hhr_file_never_parses(tmp_path):
    text = hhr(("1ABC_A", LETTERS[10:70], 1), ("2ABC_A", LETTERS[10:70], 1))
    for size in range(text.index("  1 1ABC") + 5, len(text) - 1):
        (tmp_path / "hits.hhr").write_text(text[:size])
        with pytest.raises(qa.InputError, match="truncated"):
            qa.application.read_hits(tmp_path / "hits.hhr")
