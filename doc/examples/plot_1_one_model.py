"""
Score one model with MUfoldQA_S
===============================

The model is compared with each template, over the residues that the template covers.
"""

import matplotlib.pyplot as plt

import biotite_mufoldqa as qa
from biotite_mufoldqa import graphics

files = qa.example_files()
model = qa.read_structure(files.models / "model_07.pdb.gz")
structures = [qa.read_structure(path) for path in files.templates]

result = qa.mufoldqa_s(model, structures)
print(result)
print(f"True GDT-TS: {qa.gdt_ts(files.native, model):.3f}")

# %%
# The score is too low, because the templates differ from the true structure too.
# The evidence shows it: a distant template gives a lower S_k.

figure, (left, right) = plt.subplots(
    1, 2, figsize=(10, 3.2), width_ratios=[2, 1], layout="constrained"
)
graphics.plot_template_coverage(left, result.templates)
right.scatter([100 * t.identity for t in result.templates], result.template_score)
right.set(xlabel="Template's identity (%)", ylabel="$S_k$")
plt.show()
