from biotite_mufoldqa.batch.manifest import read_jobs
from biotite_mufoldqa.batch.run import BatchOutcome, score_batch
from biotite_mufoldqa.errors import InputError, InputWarning
from biotite_mufoldqa.evaluation.fitting import fit_weights
from biotite_mufoldqa.evaluation.metrics import (
    ase,
    kendall_tau,
    local_auc,
    loss,
    mean_absolute_difference,
    pearson,
    spearman,
    weighted_kendall_tau,
)
from biotite_mufoldqa.evaluation.summary import Evaluation, evaluate
from biotite_mufoldqa.evaluation.weights import Weights
from biotite_mufoldqa.example import ExampleFiles, example_files
from biotite_mufoldqa.job import Job
from biotite_mufoldqa.methods.assess.assessment import Assessment, assess
from biotite_mufoldqa.methods.combined import combined_score
from biotite_mufoldqa.methods.consensus import consensus, similarity_to
from biotite_mufoldqa.methods.constraints import (
    Constraints,
    constraint_cost,
    contact_constraints,
)
from biotite_mufoldqa.methods.contacts import ContactResult, contact_score
from biotite_mufoldqa.methods.mufoldqa_c import mufoldqa_c
from biotite_mufoldqa.methods.mufoldqa_s import TemplateResult, mufoldqa_s
from biotite_mufoldqa.methods.result import Result
from biotite_mufoldqa.methods.terms import cost_terms
from biotite_mufoldqa.methods.thinning import thin_constraints
from biotite_mufoldqa.output.casp import write_casp_qa
from biotite_mufoldqa.output.report import write_report
from biotite_mufoldqa.output.selection import copy_best
from biotite_mufoldqa.output.structures import annotate, write_models
from biotite_mufoldqa.output.tables import write_scores
from biotite_mufoldqa.pool.assembly import read_models
from biotite_mufoldqa.pool.pool import Pool
from biotite_mufoldqa.prediction.network import ResiduePrediction, predict_residues
from biotite_mufoldqa.reading.casp import CaspQA, read_casp_qa
from biotite_mufoldqa.reading.structures import read_structure
from biotite_mufoldqa.similarity.structures import (
    ca_deviation,
    gdt_curve,
    gdt_ha,
    gdt_ts,
    max_tm_score,
    pairwise_gdt_ts,
    superimpose_gdt,
)
from biotite_mufoldqa.templates.database import TemplateDatabase
from biotite_mufoldqa.templates.from_hits import read_templates
from biotite_mufoldqa.templates.plain import align_templates
from biotite_mufoldqa.templates.ranking import (
    Templates,
    rank_templates,
    template_coverage,
)
from biotite_mufoldqa.templates.rcsb import fetch_templates
from biotite_mufoldqa.templates.search import find_templates
from biotite_mufoldqa.templates.template import Template

__version__: str

__all__ = [
    "Assessment",
    "BatchOutcome",
    "CaspQA",
    "Constraints",
    "ContactResult",
    "Evaluation",
    "ExampleFiles",
    "InputError",
    "InputWarning",
    "Job",
    "Pool",
    "ResiduePrediction",
    "Result",
    "Template",
    "TemplateDatabase",
    "TemplateResult",
    "Templates",
    "Weights",
    "align_templates",
    "annotate",
    "ase",
    "assess",
    "ca_deviation",
    "combined_score",
    "consensus",
    "constraint_cost",
    "contact_constraints",
    "contact_score",
    "copy_best",
    "cost_terms",
    "evaluate",
    "example_files",
    "fetch_templates",
    "find_templates",
    "fit_weights",
    "gdt_curve",
    "gdt_ha",
    "gdt_ts",
    "kendall_tau",
    "local_auc",
    "loss",
    "max_tm_score",
    "mean_absolute_difference",
    "mufoldqa_c",
    "mufoldqa_s",
    "pairwise_gdt_ts",
    "pearson",
    "predict_residues",
    "rank_templates",
    "read_casp_qa",
    "read_jobs",
    "read_models",
    "read_structure",
    "read_templates",
    "score_batch",
    "similarity_to",
    "spearman",
    "superimpose_gdt",
    "template_coverage",
    "thin_constraints",
    "weighted_kendall_tau",
    "write_casp_qa",
    "write_models",
    "write_report",
    "write_scores",
]
