import errno
import gzip
import json
import os

import gemmi
import modelcif.reader
import numpy as np
import pytest

import biotite_mufoldqa as qa
from tests.helpers import random_protein, rows, trace, write


@pytest.fixture(scope="module")
def result(pool, templates):
    return qa.assess(pool, templates)


def test_tables(result, tmp_path):
    qa.write_scores(result, tmp_path / "a.tsv", per_residue=True)
    qa.write_scores(result, tmp_path / "a.json", "json", per_residue=True)
    table, content = (
        rows((tmp_path / "a.tsv").read_text()),
        json.loads((tmp_path / "a.json").read_text()),
    )
    best = result.score.argmax()
    assert (
        len(table) == 40 * 223
        and table[0]["model"] == content["models"][0]["model"] == result.names[best]
    )
    for errors in (
        [float(row["ca_error"]) for row in table[:223]],
        content["models"][0]["ca_error"],
    ):
        assert errors == pytest.approx(result.ca_error[best], abs=1e-4)
    assert (content["version"], content["method"], len(content["templates"])) == (
        qa.__version__,
        "assess",
        6,
    )


def test_odd_names_stay_text(pool, tmp_path):
    names = ["=cmd()", "with\ttab", "END", "12"]
    for index, name in enumerate(names):
        write(tmp_path / "in" / name, pool[index])
    result = qa.consensus(tmp_path / "in")
    qa.write_scores(result, tmp_path / "a.tsv")
    qa.write_casp_qa(result, tmp_path / "a.qa")
    assert {row["model"] for row in rows((tmp_path / "a.tsv").read_text())} == {
        "./=cmd()",
        *names[1:],
    }
    assert set(qa.read_casp_qa(tmp_path / "a.qa").names) == {
        "=cmd()",
        "with_tab",
        "./END",
        "./12",
    }


def check_casp_round_trip(result, path):
    qa.write_casp_qa(result, path, target="T0644")
    read = qa.read_casp_qa(path)
    assert read.names == [result.names[index] for index in result.ranking]
    assert read.score == pytest.approx(result.score[result.ranking], abs=1e-4)
    assert read.ca_error.shape == (len(result.names), len(result.sequence))
    assert np.isnan(read.ca_error).any()
    assert np.allclose(
        read.ca_error[:, result.positions],
        result.ca_error[result.ranking],
        atol=0.006,
        equal_nan=True,
    )


def test_casp(pool, templates, tmp_path):
    check_casp_round_trip(
        qa.assess(pool, templates, residues="11-200"), tmp_path / "a.qa"
    )
    with pytest.raises(qa.InputError, match="QMODE 2 needs"):
        qa.write_casp_qa(qa.consensus(pool), tmp_path / "a.qa", qmode=2)


def test_casp_with_real_incomplete_models(data, tmp_path):
    folder = data / "pools" / "T0644"
    check_casp_round_trip(
        qa.assess(folder / "models", sequence=folder / "sequence.fasta"),
        tmp_path / "a.qa",
    )


@pytest.mark.parametrize("format", ["pdb", "cif", "modelcif"])
def test_gemmi_reads_the_errors(format, native, templates, tmp_path):
    partner = trace(*random_protein(12), chain="P")
    result = qa.assess(
        write(tmp_path / "in" / "model.pdb", partner + native), templates
    )
    [path] = qa.write_models(result, tmp_path, format)
    model = gemmi.read_structure(str(path))[0]
    assert model.count_atom_sites() == len(native) + (0 if format == "modelcif" else 12)
    assert [residue[-1].b_iso for residue in model["A"]] == pytest.approx(
        result.ca_error[0], abs=0.006
    )
    assert format == "modelcif" or model["P"][0][0].b_iso == -1


def test_modelcif_reads_the_scores(pool, templates, tmp_path):
    result = qa.assess(pool[12], templates)
    [path] = qa.write_models(result, tmp_path, "modelcif")
    with path.open() as stream:
        [system] = modelcif.reader.read(stream)
    overall, *local = sorted(system.model_groups[0][0].qa_metrics, key=lambda m: m.mode)
    assert (overall.mode, overall.value) == (
        "global",
        pytest.approx(result.score, abs=1e-4),
    )
    expected = {
        index + 1: error for index, error in enumerate(result.ca_error) if error > 0
    }
    assert {metric.residue.seq_id: metric.value for metric in local} == pytest.approx(
        expected, abs=0.006
    )
    assert len(system.entities[0].sequence) == 223


def test_copies_of_the_best(result, files, tmp_path):
    paths = qa.copy_best(result, tmp_path, 2)
    for path, index in zip(paths, result.ranking[:2], strict=True):
        assert path.read_bytes() == gzip.decompress(
            (files.models / result.names[index]).read_bytes()
        )


def test_no_output_replaces_an_input(pool, tmp_path):
    paths = [write(tmp_path / f"{n}.pdb", pool[n]) for n in range(3)]
    before = [path.read_bytes() for path in paths]
    (tmp_path / "link").symlink_to(paths[0])
    result = qa.assess(paths)
    for output in (
        lambda: qa.write_models(result, tmp_path),
        lambda: qa.write_scores(result, tmp_path / "link"),
    ):
        with pytest.raises(qa.InputError, match="is an input"):
            output()
    assert [path.read_bytes() for path in paths] == before


def test_a_full_disk_leaves_the_old_file(result, tmp_path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (tmp_path / "a.tsv").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(qa.InputError, match=r"a\.tsv: No space left"):
        qa.write_scores(result, tmp_path / "a.tsv")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("a.tsv", "old")
    ]
