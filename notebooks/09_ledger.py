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
# Which of the published numbers and claims come out? Each stands here beside ours, with a computed
# verdict: **exact** if equal at the printed precision, **close** by the rules below, else
# **differs** or **not run**.

# %% tags=["parameters"]
study = "mcfix"
out = ""
settings = "fast"

# %%
import analysis
from analysis.building.runner import tables_before
from analysis.labels import value_label
from analysis.replication import ledger, summary
from analysis.replication.claims import MEANINGS
from analysis.replication.published import rank_agreements
from analysis.report import plots
from analysis.report.findings import marks
from analysis.schema import MEASURES

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)
report.require(study.published, "published values, named by “published” in the study file")

paper = report.paper
# Outside a build, this first runs the study's other notebooks, which is slow until they are cached.
tables = tables_before("09_ledger", study, out, report.exact)
entries = ledger.build_ledger(paper, tables)

# %% [markdown]
# ## What differs

# %%
for sentence in summary.what_differs(entries):
    report.finding(sentence)
report.table(
    entries.query("verdict == 'differs'"),
    "differences",
    "Each value and claim that differs. The CSV adds what is known of why.",
    show=["item", "cell", "published", "rebuilt"],
)

# %% [markdown]
# ## Each table and figure

# %%
claims = ledger.judge_claims(paper, tables)
items = ledger.judge_items(paper, tables, entries, claims)
not_run = ledger.not_run(entries)
shown = ["item", "title", "verdict", "evidence"]
report.table(items, "items", "The verdict on each item.", show=shown)
report.table(
    ledger.count_verdicts(entries), "verdicts", "The verdicts on single values and claims."
)
report.table(not_run, "not_run", "What was not run, and why.", optional=True)

# %% [markdown]
# ## The claims
#
# A claim *reproduces* if the paper's own method gives it again. Its *robustness* comes from a
# stricter analysis of each comparison that it covers, such as each task and measure, by one rule
# for all claims. It **holds** if most of the comparisons show it and none shows the opposite,
# **fails** if most show the opposite and none shows it, and is otherwise **inconclusive**. If it
# holds or fails only while the words beside punctuation are in, it is **confounded**. A verdict on
# prediction uses the authors' settings, or is not given.

# %%
report.finding(summary.claim_counts(claims))
report.table(
    claims.drop(columns="topic"),
    "claims",
    f"The paper's claims. {paper.confounds}",
    show=["section", "claim", "reproduces", "checks", "robustness", "evidence"],
)
report.overview(
    answer=summary.answer(items, claims, not_run),
    items=items,
    not_run=not_run,
    counts=summary.claim_counts(claims),
    meanings=MEANINGS,
    claims=claims,
)

# %%
if "punctuation" in tables:
    measure = study.graded_measures[0]
    tests = marks.notable(tables["punctuation"]).query("measure == @measure")
    tests["finding"] = (
        tests["test"].map(lambda test: value_label("test", test)) + ", " + tests["task"]
    )
    report.figure(
        plots.intervals(
            plots.one_row_each_way(tests),
            x="estimate",
            y="finding",
            hue="words",
            panels=["measure"],
            axis=plots.contrast_axis(tests),
        ),
        "summary",
        f"Differences in {MEASURES[measure].label}, in natural reading (NR) and search (TSR). "
        "The word classes' 95% intervals are simultaneous.",
        alt="Each difference between the varieties with all words, and away from punctuation.",
        leading=True,
    )

# %% [markdown]
# ## The rules
#
# The rules for single values were fixed before any comparison, except the one for Figure 4. That
# was first “within 0.1 ms”, which most of the published values are of each other, so that writing
# 0.1 in every cell scored as well as our fits did. Lying within our interval is no harder. The rule
# now also asks that we rank the features as the paper does, which such a guess cannot. The rule for
# claims was made one rule after their results were known.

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
