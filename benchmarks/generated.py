"""Large inputs for the timings. They are generated, by perturbing real structures."""

import numpy as np
from biotite.sequence import ProteinSequence

from biotite_mufoldqa.reading.residues import AMINO_ACIDS

NAMES = {
    letter: ProteinSequence.convert_letter_1to3(letter) for letter in AMINO_ACIDS + "X"
}
# Eight atoms a residue, so that a file has the size of a real model's
PADDING = ("N", "C", "O", "CB", "CG", "CD", "CE")


def ca_text(coord, letters, padded=False):
    """A PDB file of a trace. Padding repeats each C-alpha line under other names."""
    lines = []
    for number, (letter, (x, y, z)) in enumerate(zip(letters, coord.tolist()), 1):
        if x == x:
            rest = (
                f"{NAMES[letter]} A{number:4}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  "
                "0.00           C  \n"
            )
            lines += [
                f"ATOM  {number:5}  {name:4}{rest}"
                for name in ("CA", *PADDING * padded)
            ]
    return "".join(lines) + "END\n"


def perturbed(coord, rng):
    """Smooth random displacements of 0.3 to 5 A."""
    knots = rng.normal(0, np.exp(rng.uniform(-1.7, 1.1)), (len(coord) // 12 + 2, 3))
    places = np.linspace(0, len(knots) - 1, len(coord))
    shifts = [np.interp(places, np.arange(len(knots)), axis) for axis in knots.T]
    return (coord + np.transpose(shifts)).astype(np.float32)


def mutated(letters, share, rng):
    changed = np.array(list(letters))
    chosen = rng.random(len(changed)) < share
    changed[chosen] = rng.choice(list(AMINO_ACIDS), chosen.sum())
    return "".join(changed)


def write_files(folder, count, make_text):
    """A folder of numbered files, made once."""
    if not (folder / ".complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        rng = np.random.default_rng(count)
        for number in range(count):
            (folder / f"g{number:06}.pdb").write_text(make_text(number, rng))
        (folder / ".complete").touch()
    return folder
