# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Methods paragraph
#
# What ran, in words to start a methods section from. It is written from the study file and the tables of this
# build. Add what the data cannot tell: who the readers were, the apparatus and the procedure.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.building.runner import tables_before
from analysis.experiment import load_experiment, load_words
from analysis.report.methods import methods_paragraph
from analysis.report.notebook import Report
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
tables = tables_before("12_methods", study, out, report.exact)
experiment = load_experiment(study)
load_words(study, experiment=experiment)  # Annotation adds its own notes.
report.passage(methods_paragraph(study, experiment, tables), "methods")
