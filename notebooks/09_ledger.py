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

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
from analysis.building.runner import tables_before
from analysis.replication import ledger
from analysis.replication import summary as findings
from analysis.replication.claims import MEANINGS
from analysis.replication.published import rank_agreements
from analysis.report.figures.punctuation import with_and_without
from analysis.report.findings.marks import notable
from analysis.report.notebook import Report
from analysis.schema import MEASURES
from analysis.study import load_study

study = load_study(study)
report = Report(study, out, settings)
paper = report.paper

# %% [markdown]
# ## What differs

# %%
if report.has_paper():
    tables = tables_before("09_ledger", study, out, report.exact)
    entries = ledger.build_ledger(paper, tables)
    for sentence in findings.what_differs(entries):
        report.finding(sentence)
    differences = entries.query("verdict == 'differs'")
    shown = ["item", "cell", "published", "rebuilt"]
    report.table(
        differences,
        "differences",
        "Each value and claim that differs. The CSV adds what is known of why.",
        shown,
    )

# %% [markdown]
# ## Each table and figure

# %%
if report.has_paper():
    claims = ledger.judge_claims(paper, tables)
    items = ledger.judge_items(paper, tables, entries, claims)
    report.table(
        items, "items", "The verdict on each item.", ["item", "title", "verdict", "evidence"]
    )
    report.table(
        ledger.count_verdicts(entries),
        "verdicts",
        "The verdicts on single values and claims, counted.",
    )
    not_run = ledger.not_run(entries)
    report.table(not_run, "not_run", "What was not run, and why.", optional=True)

# %% [markdown]
# ## The claims
#
# A claim *reproduces* if the paper's own method gives it again. Its *robustness* comes from a stricter analysis of
# each comparison that it covers, such as each task and measure, by one rule for all claims. It **holds** if most of
# the comparisons show it and none shows the opposite, **fails** if most show the opposite and none shows it, and is
# otherwise **inconclusive**. If it holds or fails only while the words beside punctuation are in, it is
# **confounded**. A verdict on prediction uses the authors' settings, or is not given.

# %%
if report.has_paper():
    report.finding(findings.claim_counts(claims))
    shown = ["section", "claim", "reproduces", "checks", "robustness", "evidence"]
    report.table(
        claims.drop(columns="topic"), "claims", f"The paper's claims. {paper.confounds}", shown
    )
    if "punctuation" in tables:
        measure = study.graded_measures[0]
        differences = notable(tables["punctuation"]).query("measure == @measure")
        report.figure(
            with_and_without(differences, panels_by=["measure"], rows_by=["test", *study.splits]),
            "summary",
            f"Differences in {MEASURES[measure].label}, with 95% intervals, in natural reading (NR) and search (TSR).",
            alt="Each difference between the varieties with all words, and without the words beside punctuation.",
            leading=True,
        )
    report.overview(
        answer=findings.answer(items, claims, not_run),
        items=items,
        not_run=not_run,
        counts=findings.claim_counts(claims),
        meanings=MEANINGS,
        claims=claims,
    )

# %% [markdown]
# ## The rules
#
# The rules for single values were fixed before any comparison, except the one for Figure 4. That was first “within
# 0.1 ms”, which most of the published values are of each other, so that writing 0.1 in every cell scored as well as
# our fits did. Lying within our interval is no harder. The rule now also asks that we rank the features as the paper
# does, which such a guess cannot. The rule for claims was made one rule after their results were known.

# %%
if report.has_paper():
    report.table(ledger.rules(), "rules", "What counts as close.")
    if "ablation" in tables:
        figure_4 = paper.item("ablation")
        agreement = rank_agreements(figure_4, paper.compare(figure_4, tables["ablation"]))
        report.finding(findings.ranks(agreement))
        caption = "Spearman's correlation with Figure 4, averaged over targets; p is from shuffling within each."
        report.table(agreement, "rank_agreement", caption)

# %% [markdown]
# ## Every entry

# %%
if report.has_paper():
    report.table(entries, "ledger", "The whole ledger.", folded=True)
