"""
Fit weights and evaluate them
=============================

The greedy optimiser picks a few terms. Fit on many targets and judge on others; with only one
target here, half of its models stand in for each.
"""

import matplotlib.pyplot as plt

import biotite_mufoldqa as qa

files = qa.example_files()
pool = qa.read_models(files.models)
templates = qa.align_templates(pool.sequence, files.templates)
truth = qa.gdt_ts(files.native, pool)
terms = qa.cost_terms(pool, templates)
# These two alone would be almost perfect on generated models
del terms["mufoldqa_s"], terms["consensus"]

weights = qa.fit_weights(
    [{name: values[::2] for name, values in terms.items()}], [truth[::2]]
)
print(weights.to_json())

scores = {name: -values for name, values in terms.items()}
scores["combined"] = qa.combined_score(pool, templates, weights=weights).score

figure, axes = plt.subplots(figsize=(6.5, 3.5), layout="constrained")
for name, values in scores.items():
    tau = qa.evaluate({"trypsin": (values[1::2], truth[1::2])}).overall["weighted_tau"]
    axes.plot([tau.low, tau.high], [name, name], color="0.7")
    axes.plot(tau.value, name, "o", color="C0")
axes.set_xlabel("Weighted tau on the other half, with its 95% interval")
plt.show()
