import json
import os
import shutil
import signal
import subprocess

import numpy as np
import pytest

import biotite_mufoldqa as qa
from biotite_mufoldqa.cli import main
from tests.helpers import MUFOLDQA, random_protein, rows, trace, write


@pytest.fixture
def cli(capsys, tmp_path, files, monkeypatch):
    shutil.copytree(files.native.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        try:
            code = main(command.split())
        except SystemExit as exit:
            code = exit.code
        output = capsys.readouterr()
        assert code == status, output.err
        return output

    return run


def column(output, name="score"):
    return {row["model"]: float(row[name]) for row in rows(output.out)}


def test_example(cli):
    output = cli("example --copy mine")
    assert (
        np.corrcoef(
            [list(column(output, name).values()) for name in ("score", "true_gdt_ts")]
        )[0, 1]
        > 0.95
    )
    assert "generated" in output.err
    assert column(cli("score mine/models --templates mine/templates")) == column(output)


METHODS = {
    "auto": qa.assess,
    "s": qa.mufoldqa_s,
    "c": qa.mufoldqa_c,
    "contacts": qa.contact_score,
    "combined": qa.combined_score,
    "mean": lambda pool, _, **options: qa.consensus(pool, **options),
    "median --metric tm_score": lambda pool, _, **options: qa.consensus(
        pool, "median", "tm_score", **options
    ),
    "similarity --trusted native.pdb.gz": lambda pool, _, **options: qa.similarity_to(
        pool, "native.pdb.gz", **options
    ),
}


@pytest.mark.parametrize("method", METHODS)
def test_score_gives_pythons_values_best_first(method, cli, pool, templates):
    output = cli(
        f"score models --templates templates --residues 11-200 --method {method}"
    )
    scores = column(output)
    assert output.out.startswith("model\tscore") and "L=190" in output.err
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    expected = METHODS[method](pool, templates, residues="11-200").score
    assert scores == pytest.approx(dict(zip(pool.names, expected)), abs=1e-4)


def test_gdt(cli, pool, native):
    output = cli("gdt --reference native.pdb.gz models --all-metrics")
    assert output.out.startswith("model\tgdt_ts")
    assert column(output, "gdt_ha") == pytest.approx(
        dict(zip(pool.names, qa.gdt_ha(native, pool))), abs=1e-4
    )


def test_database_commands(cli):
    cli("db build templates/1bui_A.pdb.gz --output db")
    cli("db add templates --database db")
    output = cli(
        "search sequence.fasta --database db --search builtin --exclude 1bui 1hyl"
    )
    assert [row["template"] for row in rows(output.out)][:2] == ["1mbq_A", "1npm_A"]
    assert len(rows(output.out)) == 4 and "with builtin" in output.err
    assert len(rows(cli("search sequence.fasta --database db --coverage").out)) == 223
    content = json.loads(
        cli(
            "score models --database db --search builtin --max-identity 0.5 --format json"
        ).out
    )
    assert (content["options"]["max_identity"], len(content["templates"])) == (0.5, 5)


def test_one_bad_file_gives_exit_1(cli, tmp_path):
    (tmp_path / "models" / "empty.pdb").touch()
    output = cli("score models", status=1)
    assert (
        len(column(output)) == 40
        and output.err.count("empty.pdb: the file is empty") == 1
    )


def test_says_which_chain_it_used(cli, pool, tmp_path):
    write(tmp_path / "complex.cif", trace(*random_protein(40), chain="Z") + pool[0])
    assert "--chain" in cli("score complex.cif --templates templates", status=2).err
    assert (
        "chain 'A'"
        in cli("score complex.cif --templates templates --sequence sequence.fasta").err
    )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("score absent", "absent: No such file"),
        ("score models --method s", "no templates"),
        ("score native.pdb.gz", "one model and no templates"),
        ("score native.pdb.gz --method c --templates templates", "more than one model"),
        ("score absent --output no/folder.tsv", "no/folder.tsv"),
        ("score models --sequence sequence.fasta -o sequence.fasta", "is an input"),
        (
            "score models --templates templates --report templates/1bui_A.pdb.gz",
            "is an input",
        ),
        ("score models --database models", "not a template database"),
        ("score models --database db --rcsb", "only one of"),
        ("score models --hits sequence.fasta", "go together"),
        ("score models --templates templates --released-before 1.5.2016", "not a date"),
        ("score models --sequence absent.fasta", "absent.fasta: No such file"),
        ("score models --threads 0", "--threads"),
        ("score models --method mean --annotate out", "--method auto"),
        ("gdt --reference sequence.fasta models", "sequence.fasta: no atoms"),
        ("evaluate sequence.fasta", "--truth"),
    ],
)
def test_errors_are_one_line(command, cause, cli):
    output = cli(command, status=2)
    assert output.out == "" and output.err.count("\n") == 1 and cause in output.err


def metrics(output, target="overall"):
    return {
        (row["method"], row["metric"]): float(row["value"])
        for row in rows(output.out)
        if row["target"] == target
    }


def test_evaluate(cli, pool, templates, native):
    cli("gdt --reference native.pdb.gz models -o truth.tsv")
    for format in ("tsv", "casp", "json --per-residue"):
        cli(
            f"score models --templates templates -o scores.{format.split()[0]} "
            f"--format {format}"
        )
    result, truth = qa.assess(pool, templates), qa.gdt_ts(native, pool)
    by_table = metrics(
        cli("evaluate scores.tsv scores.casp --truth truth.tsv --resamples 20")
    )
    assert by_table["scores.tsv", "ad"] == pytest.approx(
        np.abs(result.score - truth).mean(), abs=1e-3
    )
    assert len({method for method, _ in by_table}) == 2
    for file in ("scores.casp", "scores.json"):
        by_native = metrics(
            cli(f"evaluate {file} --native native.pdb.gz --models models --resamples 5")
        )
        assert by_native["scores", "ase"] == pytest.approx(
            qa.ase(result.ca_error, qa.ca_deviation(native, pool)), abs=0.02
        )


def test_evaluate_many_targets_and_unmatched_names(cli, tmp_path):
    (tmp_path / "s.csv").write_text(
        "target,model,score\n"
        + "".join(f"T{t},m{m}.pdb,{m / 10}\n" for t in range(3) for m in range(4))
    )
    (tmp_path / "t.csv").write_text(
        "Target;Model;GDT_TS\n"
        + "".join(f"T{t};m{m};{10 * (m + t)},0\n" for t in range(3) for m in range(4))
    )
    assert metrics(cli("evaluate s.csv --truth t.csv --resamples 5"))[
        "scores", "ad"
    ] == pytest.approx(0.1)
    assert (
        "ad\t1.0000"
        in cli("evaluate s.csv --truth t.csv --robustness --resamples 0").out
    )
    (tmp_path / "t.csv").write_text("model,gdt_ts\nother,0.5\n")
    assert (
        "no model has a value in both"
        in cli("evaluate s.csv --truth t.csv", status=2).err
    )


def test_terms_fit_and_combined(cli, pool, native, tmp_path):
    truth = qa.gdt_ts(native, pool)
    (tmp_path / "mine.csv").write_text(
        "model,pLDDT\n"
        + "".join(f"{n[:8]},{100 * t}\n" for n, t in zip(pool.names, truth))
    )
    cli("gdt --reference native.pdb.gz models -o truth.tsv")
    cli("terms models --templates templates -o terms.tsv")
    cli("fit terms.tsv --truth truth.tsv --columns mine.csv -o weights.json")
    assert json.loads((tmp_path / "weights.json").read_text())["higher_is_better"] == [
        "plddt"
    ]
    scores = column(
        cli("score models --method combined --weights weights.json --columns mine.csv")
    )
    assert qa.spearman([scores[name] for name in pool.names], truth) > 0.999


def test_top_models_are_copied_and_annotated(cli, tmp_path):
    best = next(
        iter(column(cli("score models --top 2 --copy-best best --annotate errors")))
    )[:-3]
    assert (tmp_path / "best" / f"1_{best}").exists() and (
        tmp_path / "errors" / best
    ).exists()
    assert len(list(tmp_path.glob("[be]*/*.pdb"))) == 4


def test_a_closed_pipe_ends_quietly(files):
    with subprocess.Popen(
        [*MUFOLDQA, "score", files.models, "--per-residue"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read() and process.wait() == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_output(number, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    command = [*MUFOLDQA, "score", tmp_path / "pipe", "--output", tmp_path / "out.tsv"]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    # Opening the pipe returns once the command has begun to read it
    with (
        subprocess.Popen(
            command, stderr=subprocess.PIPE, preexec_fn=restore
        ) as process,
        (tmp_path / "pipe").open("w"),
    ):
        process.send_signal(number)
        assert (process.stderr.read(), process.wait()) == (
            b"mufoldqa: interrupted\n",
            130,
        )
    assert [file.name for file in tmp_path.iterdir()] == ["pipe"]
