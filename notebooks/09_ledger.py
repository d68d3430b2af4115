# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The ledger
#
# Which of the published numbers and claims come out? Each stands here beside ours, with a computed verdict:
# **exact** if equal at the printed precision, **close** by the rules below, else **differs** or **not run**.
# The rules were fixed before the comparison, and nothing is tuned towards a published value.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.report import ledger
from analysis.report.notebook import Report
from analysis.runner import tables_before
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)

# %% [markdown]
# ## Summary

# %%
if report.has_paper():
    tables = tables_before("09_ledger", study, out, report.exact)
    entries = ledger.build_ledger(report.paper, tables)
    report.finding(ledger.summary(entries), leading=True)
    report.table(ledger.count_verdicts(entries), "verdicts", "Verdicts on each item.")
    report.table(ledger.rules(), "rules", "What counts as close.")

# %% [markdown]
# ## The claims
#
# A claim *reproduces* if the paper's own method gives it again. It *holds* if a stricter analysis shows every
# comparison that it covers, *fails* if that analysis shows the opposite for one, and is otherwise *inconclusive*,
# which is not refuted.

# %%
if report.has_paper():
    claims = ledger.judge_claims(report.paper, tables)
    for sentence in ledger.claims_summary(claims):
        report.finding(sentence, leading=True)
    report.table(claims, "claims", f"The paper's claims. {report.paper.confounds}", on_index=True)

# %% [markdown]
# ## Every entry

# %%
if report.has_paper():
    report.table(entries.query("verdict == 'differs'"), "differences", "What differs, and what is known of why.")
    report.table(entries, "ledger", "The whole ledger.", folded=True)
