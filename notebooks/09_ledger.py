# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The ledger: what reproduces, and what holds
#
# This page sets each value and each claim of the paper beside our result. A value is **exact** if
# it equals ours at the printed precision, and **close** if it meets a rule at the foot of the page.
# Any other value **differs** or was **not run**. FFD, SFD and TFD are first, second and total
# fixation duration. NR is natural reading, and TSR is reading to search for information. MAE is the
# mean absolute error of a prediction.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
import analysis
from analysis.core.schema import MEASURES
from analysis.report import plots
from analysis.report.building.earlier import tables_before
from analysis.report.findings.robustness import notable
from analysis.report.labels import value_label
from replications.li2023 import ledger, summary
from replications.li2023.claims import MEANINGS
from replications.li2023.paper import load_paper, rank_agreements

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
report.require(study.published, "published values, named by “published” in the study file")

paper = load_paper()
# If you run this notebook alone, the next line first runs the study's other notebooks. This is slow
# until their results are cached.
tables = tables_before("09_ledger", study, out, report.exact)
entries = ledger.build_ledger(paper, tables)

# %% [markdown]
# ## What differs

# %%
report.finding(summary.what_differs(entries))
differences = entries.query("verdict == 'differs'")
report.table(
    differences,
    "differences",
    "Each value and claim that differs. We give a reason only if we have checked it.",
    show=["item", "cell", "published", "rebuilt", "note"],
    headings={"note": "Reason"},
)

# %% [markdown]
# ## Each table and figure
#
# By default, Tables 6 and 7 and Figure 4 come from our *fast settings* for the regressors. We tuned
# those settings to give nearly the same errors as the authors' settings in much less time. We did
# not tune them to a published value. Figure 4's small values are noisy with either settings, and
# its ranking of the features changes with the settings. The option `--exact` runs the authors'
# settings.

# %%
claims = ledger.judge_claims(tables)
items = ledger.judge_items(paper, tables, entries, claims)
report.say(paper.terms)
report.table(
    items,
    "items",
    "The verdict on each table and figure.",
    show=["item", "title", "verdict", "evidence", "given"],
    headings={"given": "We had to infer"},
)
caption = "The number of values and claims with each verdict."
report.table(ledger.count_verdicts(entries), "verdicts", caption)
caption = "The number of values and claims that we did not run, by the reason."
report.table(ledger.not_run(entries), "not_run", caption, optional=True)

# %% [markdown]
# ## The claims
#
# Each claim gets two verdicts. The first says whether the paper's own method gives the claim again.
# The second comes from a stricter test of each comparison that the claim covers, such as each task
# and measure.

# %%
report.finding(summary.claim_counts(claims))
for verdict, meaning in MEANINGS.items():
    report.say(f"{verdict.capitalize()}: {meaning}")
report.say(paper.confounds)
report.table(
    claims.drop(columns="topic"),
    "claims",
    "The paper's claims, with the section in which each is made.",
    show=["section", "claim", "reproduces", "checks", "robustness", "evidence"],
    headings={
        "reproduces": "By the paper's method",
        "checks": "Result of that method",
        "robustness": "By a stricter test",
    },
)
summary.show_on_index(report, study, paper, items, claims)

# %%
if "punctuation" in tables:
    measure = study.graded_measures[0]
    tests = notable(tables["punctuation"]).query("measure == @measure")
    tests["finding"] = (
        tests["test"].map(lambda test: value_label("test", test)) + ", " + tests["task"]
    )
    figure = plots.intervals(
        plots.one_row_each_way(tests),
        x="estimate",
        y="finding",
        hue="words",
        panels=["measure"],
        axis=plots.contrast_axis(tests),
    )
    figure.set_figwidth(5.2)  # The figure must fit beside the text of the overview page.
    report.figure(
        figure,
        "summary",
        f"Differences between the varieties in {MEASURES[measure].label} "
        f"({MEASURES[measure].abbreviation}), with all words and without the words next to "
        "punctuation. NR is natural reading, and TSR is reading to search for information. "
        "“Final quarter” is the end of the sentence. Lines are 95% intervals.",
        alt="Each difference between the varieties with all words, and away from punctuation.",
        leading=True,
    )

# %% [markdown]
# ## The rules
#
# We fixed the rules for single values before any comparison, except the rule for Figure 4. Most
# values of that figure are near 0.1 ms, so a guess of 0.1 in every cell would often lie within our
# intervals. The rule therefore also asks that we rank the features as the paper does, which such a
# guess cannot do. The figure reproduces only if the rank correlation is at least 0.75, and in part
# if it is above 0.5. We chose the rule for claims after we had seen their results.

# %%
report.table(ledger.rules(), "rules", "What counts as close.")
if "ablation" in tables:
    figure_4 = paper.item("ablation")
    agreement = rank_agreements(figure_4, paper.compare(figure_4, tables["ablation"]))
    report.finding(summary.ranks(agreement))
    caption = "Spearman's correlation with Figure 4, averaged over targets; p is from shuffling."
    report.table(agreement, "rank_agreement", caption)

# %% [markdown]
# ## Every entry

# %%
caption = "The whole ledger. A claim's verdict here is by the paper's own method alone."
report.table(entries, "ledger", caption, folded=True)
