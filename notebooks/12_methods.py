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
# What ran, in words to start a methods section from. It is written from the study file and the
# tables of this build. Add what the data cannot tell: who the readers were, the apparatus and the
# procedure.

# %% tags=["parameters"]
study = "onestop"
out = ""
settings = "fast"

# %%
import analysis
from analysis.report.building.earlier import tables_before
from analysis.report.methods import methods_paragraph

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
experiment = analysis.Experiment(study, all_columns=False)
# If you run this notebook alone, the next line first runs the study's other notebooks.
tables = tables_before("12_methods", study, out, report.exact)
report.passage(methods_paragraph(experiment, tables), "methods")
