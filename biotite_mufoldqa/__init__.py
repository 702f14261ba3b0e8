"""Estimate the quality of predicted protein models, without the true structure."""

import importlib
from typing import Any

__version__ = "0.1.0"

# Names are imported on first use, so that 'mufoldqa --help' need not wait for biotite
# and Numba. __init__.pyi lists them for type checkers and editors.
_NAMES = {
    "batch.manifest": "read_jobs",
    "batch.run": "BatchOutcome score_batch",
    "errors": "InputError InputWarning",
    "evaluation.fitting": "fit_weights",
    "evaluation.metrics": (
        "ase kendall_tau local_auc loss "
        "mean_absolute_difference pearson spearman weighted_kendall_tau"
    ),
    "evaluation.summary": "Evaluation evaluate",
    "evaluation.weights": "Weights",
    "example": "ExampleFiles example_files",
    "job": "Job",
    "methods.assess.assessment": "Assessment assess",
    "methods.combined": "combined_score",
    "methods.consensus": "consensus similarity_to",
    "methods.constraints": "Constraints constraint_cost contact_constraints",
    "methods.contacts": "ContactResult contact_score",
    "methods.mufoldqa_c": "mufoldqa_c",
    "methods.mufoldqa_s": "TemplateResult mufoldqa_s",
    "methods.result": "Result",
    "methods.terms": "cost_terms",
    "methods.thinning": "thin_constraints",
    "output.casp": "write_casp_qa",
    "output.report": "write_report",
    "output.selection": "copy_best",
    "output.structures": "annotate write_models",
    "output.tables": "write_scores",
    "pool.assembly": "read_models",
    "pool.pool": "Pool",
    "prediction.network": "ResiduePrediction predict_residues",
    "reading.casp": "CaspQA read_casp_qa",
    "reading.structures": "read_structure",
    "similarity.structures": (
        "ca_deviation gdt_curve gdt_ha gdt_ts "
        "max_tm_score pairwise_gdt_ts superimpose_gdt"
    ),
    "templates.database": "TemplateDatabase",
    "templates.from_hits": "read_templates",
    "templates.plain": "align_templates",
    "templates.ranking": "Templates rank_templates template_coverage",
    "templates.rcsb": "fetch_templates",
    "templates.search": "find_templates",
    "templates.template": "Template",
}
_MODULE_OF = {
    name: module for module, names in _NAMES.items() for name in names.split()
}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name in ("application", "graphics"):
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = importlib.import_module(f"{__name__}.{_MODULE_OF[name]}")
    globals()[name] = value = getattr(module, name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "application", "graphics"]
