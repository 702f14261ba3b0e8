"""
GDT-TS against an RMSD fit
==========================

A least-squares fit is pulled away by the wrong parts of a model. The GDT search is not.
"""

import biotite.structure as struc
import matplotlib.pyplot as plt
import numpy as np

import biotite_mufoldqa as qa
from biotite_mufoldqa import graphics

files = qa.example_files()
native = qa.read_structure(files.native)
native = native[native.atom_name == "CA"]
# A model that is exact, but for a hinge
model = native.copy()
model.coord[160:] = struc.rotate_about_axis(
    model.coord[160:], [0, 0, 1], 1.2, support=model.coord[160]
)

by_rmsd = struc.superimpose(native, model)
# biotite 1.6 returns the fitted atoms too
by_rmsd = by_rmsd[1] if isinstance(by_rmsd, tuple) else by_rmsd
fits = {"RMSD fit": by_rmsd, "GDT fit": qa.superimpose_gdt(native, model, cutoff=2)}

figure, (left, right) = plt.subplots(
    1, 2, figsize=(10, 3.4), width_ratios=[2, 1], layout="constrained"
)
for label, transformation in fits.items():
    distances = struc.distance(native, transformation.apply(model))
    left.plot(
        np.arange(1, 224),
        distances,
        label=f"{label}: {np.mean(distances <= 2):.0%} within 2 Å",
    )
left.set(xlabel="Residue", ylabel="Distance (Å)")
left.legend()

cutoffs = np.arange(0.5, 10.5, 0.5)
shares = qa.gdt_curve(
    native, [model, qa.read_structure(files.models / "model_07.pdb.gz")], cutoffs
)
graphics.plot_gdt_curve(right, cutoffs, shares, ["hinged", "model_07"])
print(f"GDT-TS {qa.gdt_ts(native, model):.3f}")
plt.show()
