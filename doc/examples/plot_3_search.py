"""
Search with PSI-BLAST and HHsearch
==================================

This example needs BLAST+ and HH-suite. Its database has six chains; yours would have the PDB.
"""

import tempfile

import matplotlib.pyplot as plt

import biotite_mufoldqa as qa
from biotite_mufoldqa import graphics
from biotite_mufoldqa.application import HHSearchApp, PsiBlastApp

files = qa.example_files()
folder = tempfile.TemporaryDirectory()
database = qa.TemplateDatabase.build(files.templates, folder.name)

# %%
# The wrappers work on their own, with any database. Each hit has a biotite alignment.

hits = PsiBlastApp().search(files.sequence, database, rounds=3).result()
best = HHSearchApp().search(hits.msa(), database).result()[0]
print(best, f"identity {best.identity:.0%}")
print(best.alignment[:60])

# %%
# :func:`~biotite_mufoldqa.find_templates` runs the paper's whole protocol.

templates = qa.find_templates(files.sequence, database, count=4)
print(templates.searches)
folder.cleanup()

figure, axes = plt.subplots(figsize=(8, 3.2), layout="constrained")
graphics.plot_template_coverage(axes, templates)
plt.show()
