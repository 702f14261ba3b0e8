"""Zhang's TMscore (Debian's ``tm-align``), the peer for accuracy and speed."""

import re
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.generated import ca_text


def random_pairs(count, wanted, seed):
    pairs = np.transpose(np.triu_indices(count, 1))
    return np.random.default_rng(seed).permutation(pairs)[:wanted]


def run_tmscore(coord, pairs):
    """GDT-TS over L and TM-score for pairs of traces, and the CPU seconds per pair."""
    gdt, tm = np.zeros((2, len(pairs)))
    with tempfile.TemporaryDirectory() as folder:
        for index in np.unique(pairs):
            Path(folder, str(index)).write_text(
                ca_text(coord[index], "A" * coord.shape[1])
            )
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        for row, (model, reference) in enumerate(pairs):
            command = ["TMscore", str(model), str(reference)]
            output = subprocess.run(
                command, cwd=folder, capture_output=True, text=True
            ).stdout
            if found := re.search(r"GDT-TS-score= *([\d.]+)", output):
                # It divides by the residues of its second file
                gdt[row] = float(found[1]) * np.isfinite(coord[reference, :, 0]).mean()
                tm[row] = float(re.search(r"TM-score += *([\d.]+)", output)[1])
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start
    return gdt, tm, seconds / len(pairs)
