"""The commands and their options. This file imports nothing that is slow to load."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from biotite_mufoldqa import __version__

__all__ = ["make_parser"]

Parser = argparse.ArgumentParser


class _Parser(Parser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"mufoldqa: error: {message} (see '{self.prog} --help')\n")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def make_parser() -> Parser:
    """The parser of ``mufoldqa``."""
    parser = _Parser(
        prog="mufoldqa",
        description="Estimate the quality of predicted protein models, without the true "
        "structure. Start with 'mufoldqa example'.",
    )
    parser.add_argument(
        "--version", action="version", version=f"%(prog)s {__version__}"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for add in (_example, _score, _gdt, _search, _db, _batch, _terms, _fit, _evaluate):
        add(commands)
    return parser


def _command(commands: Any, name: str, run: str, text: str) -> Parser:
    parser: Parser = commands.add_parser(
        name, help=text, description=f"{text[0].upper()}{text[1:]}."
    )
    parser.set_defaults(run=run)
    return parser


def _add_models(parser: Parser) -> None:
    parser.add_argument(
        "models",
        nargs="+",
        metavar="MODELS",
        help="structure files, folders or archives",
    )
    _add_target(parser)


def _add_target(parser: Parser) -> None:
    group = parser.add_argument_group("target")
    group.add_argument(
        "--sequence",
        type=Path,
        metavar="FASTA",
        help="the target; by default taken from the input",
    )
    group.add_argument(
        "--chain", metavar="ID", help="the chain of a complex, by its author ID"
    )
    group.add_argument(
        "--residues",
        metavar="RANGES",
        help="use only these, such as 25-180 or 1-40,75-120",
    )


def _add_threads(parser: Parser) -> None:
    parser.add_argument(
        "--threads", type=_positive, metavar="N", help="by default one per core"
    )


def _add_output(parser: Parser) -> None:
    parser.add_argument(
        "--output", "-o", metavar="FILE", help="write here instead of standard output"
    )


def _add_templates(parser: Parser, plain: bool = True) -> None:
    group = parser.add_argument_group("templates")
    add = group.add_argument
    add("--database", metavar="DIR", help="search this template database")
    if plain:
        add(
            "--templates",
            nargs="+",
            action="extend",
            metavar="FILE",
            help="use these structures",
        )
    add(
        "--hits",
        metavar="FILE",
        help="take the best hits of an .hhr or BLAST XML or JSON file",
    )
    add(
        "--structures",
        metavar="DIR",
        help="the folder or database with those hits' structures",
    )
    add(
        "--rcsb",
        action="store_true",
        help="search and download at rcsb.org, which gets the sequence",
    )
    add(
        "--search",
        choices=["auto", "paper", "psiblast", "hhsearch", "builtin"],
        default="auto",
        help="by default the installed programs, else the built-in search",
    )
    add(
        "--sequence-database",
        metavar="DB",
        help="a BLAST database, such as UniRef, for the profile",
    )
    add(
        "--msa", metavar="FILE", help="a ready alignment (A3M or FASTA) for the profile"
    )
    add(
        "--released-before",
        metavar="DATE",
        help="only entries released before, such as 2016-05-01",
    )
    add(
        "--max-identity",
        type=float,
        metavar="X",
        help="drop chains identical in over this share (0 to 1) of the target",
    )
    add(
        "--exclude",
        nargs="+",
        action="extend",
        metavar="ID",
        help="drop these entries or chains",
    )


def _add_method(parser: Parser) -> None:
    add = parser.add_argument_group("method").add_argument
    add(
        "--method",
        choices=[
            "auto",
            "s",
            "c",
            "mean",
            "median",
            "similarity",
            "contacts",
            "combined",
        ],
        default="auto",
        help="auto (the default) is the recommended estimate; s and c are MUfoldQA_S and _C; "
        "mean and median are consensus",
    )
    add(
        "--metric",
        choices=["gdt_ts", "gdt_ha", "tm_score"],
        default="gdt_ts",
        help="for mean, median and similarity",
    )
    add("--trusted", metavar="FILE", help="for similarity: the model to compare with")
    add("--weights", metavar="FILE", help="for combined: weights from 'mufoldqa fit'")
    add("--columns", metavar="TABLE", help="for combined: your own terms, by model")


def _add_executor(parser: Parser) -> None:
    parser.add_argument(
        "--workers",
        "--threads",
        type=_positive,
        metavar="N",
        help="local workers; by default one per core",
    )
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="use this Dask scheduler (needs the extra 'dask')",
    )


def _add_alpha(parser: Parser) -> None:
    parser.add_argument(
        "--alpha",
        type=float,
        default=3.0,
        help="how much weighted tau favours the top models (default 3)",
    )


def _add_truth(group: Any) -> None:
    group.add_argument(
        "--truth",
        nargs="+",
        action="extend",
        metavar="TABLE",
        help="true GDT-TS by model: one table, or one per input",
    )
    group.add_argument(
        "--truth-column", metavar="NAME", help="by default gdt_ts, or the only column"
    )


def _example(commands: Any) -> None:
    parser = _command(
        commands,
        "example",
        "scoring.example",
        "score the bundled example, beside its true GDT-TS",
    )
    parser.add_argument(
        "--copy",
        metavar="DIR",
        help="also copy its files to this new folder, to try other commands",
    )


def _score(commands: Any) -> None:
    parser = _command(
        commands, "score", "scoring.score", "rank models of one protein, best first"
    )
    _add_models(parser)
    _add_templates(parser)
    _add_method(parser)
    _add_threads(parser)
    _add_output(parser)
    add = parser.add_argument_group("output").add_argument
    add(
        "--format",
        choices=["tsv", "json", "casp"],
        default="tsv",
        help="by default tsv",
    )
    add(
        "--per-residue",
        action="store_true",
        help="add the values of each residue to tsv or json",
    )
    add(
        "--report", metavar="FILE", help="write an HTML page (needs the extra 'report')"
    )
    add("--copy-best", metavar="DIR", help="copy the files of the top models here")
    add(
        "--annotate",
        metavar="DIR",
        help="write the models here, with the error as B-factor",
    )
    add(
        "--annotate-format",
        choices=["pdb", "cif", "modelcif"],
        default="pdb",
        help="by default pdb",
    )
    add(
        "--top",
        type=_positive,
        metavar="N",
        help="how many to copy (default 1) or annotate (default all)",
    )
    add = parser.add_argument_group("CASP format").add_argument
    add("--target-id", default="T0000", metavar="ID", help="for the TARGET line")
    add(
        "--author", default="0000-0000-0000", metavar="CODE", help="for the AUTHOR line"
    )
    add("--stage", type=int, choices=[1, 2], default=2, help="for the MODEL line")
    add(
        "--qmode",
        type=int,
        choices=[1, 2],
        help="by default 2 where the method has per-residue errors",
    )


def _gdt(commands: Any) -> None:
    parser = _command(
        commands, "gdt", "scoring.gdt", "measure models against a known structure"
    )
    parser.add_argument(
        "--reference", required=True, metavar="FILE", help="the true structure"
    )
    parser.add_argument(
        "--reference-chain", metavar="ID", help="its chain, if not that of --chain"
    )
    parser.add_argument(
        "--all-metrics", action="store_true", help="add GDT-HA and TM-score"
    )
    _add_models(parser)
    _add_threads(parser)
    _add_output(parser)


def _search(commands: Any) -> None:
    parser = _command(
        commands, "search", "databases.search", "list the templates of a sequence"
    )
    parser.add_argument("sequence", type=Path, metavar="FASTA", help="the target")
    parser.add_argument(
        "--coverage",
        action="store_true",
        help="list the number of templates at each position instead",
    )
    _add_templates(parser, plain=False)
    _add_threads(parser)
    _add_output(parser)


def _db(commands: Any) -> None:
    group = commands.add_parser("db", help="build or extend a template database")
    actions = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
    build = _command(actions, "build", "databases.build", "build a template database")
    build.add_argument(
        "--output", "-o", required=True, metavar="DIR", help="the database's folder"
    )
    build.add_argument(
        "--profiles",
        action="store_true",
        help="give each entry an alignment and HMM; a rerun resumes",
    )
    build.add_argument(
        "--overwrite", action="store_true", help="replace a database that is there"
    )
    add = _command(
        actions, "add", "databases.add", "add entries to a template database"
    )
    add.add_argument(
        "--database", required=True, metavar="DIR", help="the database's folder"
    )
    for parser in (build, add):
        parser.add_argument(
            "structures",
            nargs="+",
            metavar="STRUCTURES",
            help="files, folders, archives or a wwPDB mirror",
        )
        parser.add_argument(
            "--sequence-database",
            metavar="DB",
            help="a BLAST database for the profiles",
        )
        _add_executor(parser)


def _batch(commands: Any) -> None:
    parser = _command(
        commands,
        "batch",
        "scoring.batch",
        "score many targets; a rerun skips those that are unchanged",
    )
    parser.add_argument(
        "targets",
        metavar="TARGETS",
        help="a manifest table, or a folder with one folder per target",
    )
    parser.add_argument(
        "--output",
        "-o",
        required=True,
        metavar="DIR",
        help="the folder for the results",
    )
    _add_executor(parser)
    _add_target(parser)
    _add_templates(parser)
    _add_method(parser)


def _terms(commands: Any) -> None:
    parser = _command(
        commands, "terms", "scoring.terms", "list each model's cost terms, for 'fit'"
    )
    _add_models(parser)
    _add_templates(parser)
    _add_threads(parser)
    _add_output(parser)


def _fit(commands: Any) -> None:
    parser = _command(
        commands,
        "fit",
        "judging.fit",
        "fit weights for --method combined, and write them as JSON",
    )
    parser.add_argument(
        "tables",
        nargs="+",
        metavar="TERMS",
        help="tables from 'terms', with any columns of your own",
    )
    _add_truth(parser)
    parser.add_argument(
        "--columns",
        nargs="+",
        action="extend",
        metavar="TABLE",
        help="further terms: one table, or one per input",
    )
    parser.add_argument(
        "--objective",
        choices=["weighted_tau", "kendall", "spearman", "pearson"],
        default="weighted_tau",
        help="the correlation to maximise; by default weighted_tau",
    )
    _add_alpha(parser)
    _add_output(parser)


def _evaluate(commands: Any) -> None:
    parser = _command(
        commands,
        "evaluate",
        "judging.evaluate",
        "compare scores with the truth, per target and overall",
    )
    parser.add_argument(
        "scores",
        nargs="+",
        metavar="SCORES",
        help="score tables, JSON from 'score', or CASP QA files",
    )
    parser.add_argument(
        "--column", metavar="NAME", help="by default score, or the only column"
    )
    group = parser.add_argument_group("truth")
    _add_truth(group)
    add = group.add_argument
    add(
        "--native",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="the true structure: one, or one per input",
    )
    add(
        "--models",
        nargs="+",
        action="extend",
        metavar="DIR",
        help="the models; with several natives, one folder or archive each",
    )
    _add_target(parser)
    _add_alpha(parser)
    parser.add_argument(
        "--resamples",
        type=int,
        default=500,
        metavar="N",
        help="for the 95%% bootstrap intervals",
    )
    parser.add_argument(
        "--robustness",
        action="store_true",
        help="list the metrics' correlations with the pools' quality instead",
    )
    _add_output(parser)
