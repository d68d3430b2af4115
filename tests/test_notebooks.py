"""What the bundled notebooks find, and how the user's own are run."""

import html
import json
import math
import re
from pathlib import Path

import jupytext
import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest

import analysis
from analysis.paths import bundled
from analysis.report.building.archive import about_output
from analysis.report.building.kernel import ThisInterpreter

MINE = """
# %%
import matplotlib.pyplot as plt
import pandas as pd
import helper
import analysis

readings = analysis.Experiment(study).readings
print("Mood:", readings["mood"].iloc[0], "<b>", helper.ANSWER, out, analysis.load_study(study).path)

# %%
readings.groupby("word", as_index=False)["tfd"].mean()

# %%
plt.plot([1, 2])
plt.title("粵語")
plt.show()
"""


def tables_of(report):
    return {path.stem: pd.read_csv(path) for path in report.glob("tables/*.csv")}


@pytest.mark.xdist_group("paper_report")
def test_the_papers_pages_meet_the_published_values(paper_report):
    tables = tables_of(paper_report)
    verdicts = tables["ledger"].groupby(["item", "verdict"]).size()
    assert verdicts["Table 2"].to_dict() == {"exact": 28}
    assert verdicts["Table 3"].to_dict() == {"differs": 2, "exact": 22}
    assert verdicts["Table 6"].to_dict() == {"not run": 135}

    comparison = (paper_report / "02_comparison.html").read_text(encoding="utf-8")
    claims = tables["claims"]["claim"]
    on_nouns = claims[claims.str.contains(r"Mandarin\b.*\blonger\b.*\bnouns")]
    assert on_nouns.item() in html.unescape(comparison)
    assert "confounded" not in comparison.partition("<main")[2]  # No stricter test ran.
    assert "Mandarin − Cantonese" not in comparison
    story = (paper_report / "00_paper.html").read_text(encoding="utf-8")
    (of_nouns,) = re.findall("Nouns:.*", story)
    assert re.findall(r"\d+|away", of_nouns) == ["6", "6", "0", "away"]
    assert '<a href="09_ledger.html">The ledger</a>' in story
    assert "05_robustness" not in story  # This study has no such page to link to.
    assert story.count("<img") == 3


@pytest.mark.parametrize(
    ("earlier", "page"),
    [(["01_data", "07_embeddings"], "00_paper"), (["00_paper"], "20_surprisal_power")],
)
def test_a_page_does_not_depend_on_what_its_kernel_ran_before(mcfix, tmp_path, earlier, page):
    def last_notebook(*pages):
        study = analysis.load_study("mcfix").model_copy(update={"notebooks": list(pages)})
        index = analysis.build(study, tmp_path / pages[0])
        return (index.parent / "notebooks" / f"{page}.ipynb").read_bytes()

    assert last_notebook(page) == last_notebook(*earlier, page)


@pytest.mark.xdist_group("companion_report")
def test_our_model_and_the_companion_pages_find_what_was_planted(companion_report):
    tables = tables_of(companion_report)
    assert (tables["best"].query("model == 'ours' and measure == 'ffd'")["r2"] > 0).all()
    assert tables["predictive_power"]["group"].tolist() == ["Mandarin", "Cantonese"]
    assert tables["shape"]["slope"].mean() > 0
    kappa = tables["ratings"].query("split == 'all'").groupby("features")["qwk"].mean()
    assert kappa["gaze"] > kappa["text"]


@pytest.mark.xdist_group("grammar_report")
def test_the_small_grammars_give_the_probabilities_of_levy_2011(grammar_report):
    manifest = json.loads((grammar_report / "manifest.json").read_bytes())
    outputs = manifest["pages"]["23_expectations"]["outputs"]
    (of_tree,) = [one["text"] for one in outputs if "我 在 天津 报告" in one.get("text", "")]
    # The tree's probability, the value that the paper prints, and the sentence's probability.
    assert re.findall(r"\d\.\d+", of_tree) == ["0.011025"] * 3

    tables = tables_of(grammar_report)
    # A noun phrase starts with 我 as a bare noun, or inside a DeP: p = 0.7 × 0.5 + 0.3 × 0.5 × p.
    first = 0.35 / 0.85
    assert tables["prefixes"]["probability"][0] == pytest.approx(first)
    assert tables["prefixes"]["surprisal"][0] == pytest.approx(-math.log2(first))
    assert tables["examples"]["trees_in_the_other_order"].tolist() == [0] * 4
    assert tables["ambiguity"]["share"].tolist() == pytest.approx([1 / 3] * 3)


@pytest.mark.xdist_group("grammar_report")
def test_the_treebanks_grammar_has_the_effects_that_levy_2011_predicts(grammar_report):
    tables = tables_of(grammar_report)
    parsed = tables["garden_path"].set_index(["sentence", "word"])
    path, control = parsed.loc["Garden path"], parsed.loc["Control"]
    # “Play” is first taken for a noun and ends as a verb. In the control it is a verb at once.
    assert path["exact"]["play"] > 0.9
    assert path["exact"]["(end)"] < 0.1
    assert control["exact"]["play"] < 0.1
    assert path["survival"]["(end)"] < control["survival"]["(end)"] - 0.1
    assert (
        tables["particles"].query("grammar == 'refined'")["largest_error"].is_monotonic_decreasing
    )

    signal = tables["error_signal"].set_index(["labels", "noise"]).loc["Refined labels", 0.25]
    assert signal["at, tossed"] > 2 * max(signal["at, thrown"], signal["toward, tossed"])
    assert "smiled as" in tables["posterior"].query("tossed > 2 * before")["reading"].iloc[0]

    # The corpus has surprisal from another grammar, which its authors computed.
    assert tables["agreement"].set_index("model")["r"]["psg"] > 0.7
    assert tables["predictive_power"].query("model == 'grammar'")["delta_loglik"].item() > 0


def test_under_papermill_a_page_that_lacks_its_needs_says_so_and_succeeds():
    executed = papermill.execute_notebook(
        bundled("notebooks", "09_ledger.ipynb"),
        None,
        parameters={"study": "example"},
        kernel_manager_class=ThisInterpreter,
        progress_bar=False,
    )
    outputs = [about_output(one) for cell in executed.cells for one in cell.get("outputs", [])]
    assert [about["kind"] for about in outputs if about][-1] == "stop"
    assert "published values" in str([cell.get("outputs") for cell in executed.cells])


@pytest.mark.parametrize("name", ["analysis.py", "my notes.ipynb"])
def test_the_users_own_notebook_becomes_a_page(name, tmp_path, monkeypatch, page_faults):
    monkeypatch.chdir(tmp_path)
    folder = Path("project").resolve()
    folder.mkdir()
    (folder / "helper.py").write_text("ANSWER = 42")
    (folder / "data.csv").write_text("subject,text,position,word,tfd,mood\np,1,1,cat,234,glad\n")
    jupytext.write(jupytext.reads(MINE, "py:percent"), folder / name)
    settings = f"title: t\ndata: {{files: data.csv}}\nmeasures: tfd\nnotebooks: [./{name}]"
    (folder / "s.yaml").write_text(settings)

    reports = analysis.build(folder / "s.yaml").parent
    page = (reports / name).with_suffix(".html").read_text(encoding="utf-8")
    assert "Mood: glad &lt;b&gt; 42 [report] ./s.yaml" in page
    assert re.search(r"<td>cat</td>\s*<td>234", page)
    assert page.count("<img") == 1
    assert page_faults(reports.parent) == []

    saved = (reports / "notebooks" / name).with_suffix(".ipynb")
    nbformat.validate(nbformat.read(saved, as_version=4))
    assert "Mood: glad" in saved.read_text(encoding="utf-8")
    assert str(tmp_path) not in saved.read_text(encoding="utf-8") + page


def test_a_notebook_that_is_missing_or_damaged_is_named_before_anything_runs(tmp_path):
    (tmp_path / "bad.ipynb").write_text("{")
    for name, message in [("gone.py", "does not exist"), ("bad.ipynb", "not a notebook")]:
        notebooks = ["01_data", tmp_path / name]
        study = analysis.Study(title="t", data={"corpus": "simulation"}, notebooks=notebooks)
        with pytest.raises(analysis.GazeError, match=message):
            analysis.build(study, tmp_path / "reports")
    assert not (tmp_path / "reports").exists()


def test_the_pages_that_defend_and_plan_a_study_agree_with_their_tables(tmp_path):
    """The factor slows the target region by 15%, and has no effect before it."""
    rng = np.random.default_rng(0)
    reader, item, place = np.indices((8, 12, 4)).reshape(3, -1)
    rows = pd.DataFrame({"participant": reader, "item": item, "position": place + 1, "word": "w"})
    rows = rows.assign(
        a=np.where((reader + item) % 2, "y", "x"), x=rng.normal(size=(12, 4))[item, place]
    )
    slowed = (rows["a"] == "y") & (place == 2)
    rows["gaze"] = rng.lognormal(5.5 + 0.15 * slowed + 0.05 * rows["x"], 0.05).round()
    rows.to_csv(tmp_path / "rows.csv", index=False)
    study = analysis.Study(
        title="planned",
        data={"files": tmp_path / "rows.csv"},
        factors=["a"],
        measures="gaze",
        covariates="x",
        spillover=1,
        regions={"before": {"from": 2, "to": 2}, "target": {"from": 3, "to": 3}},
        model={"random": "(a | participant) + (1 | item)"},
        primary={"regions": "target"},
        smallest_effect={"gaze": 12},
        planning={"readers": [4, 12], "repeats": 40},
        notebooks=["11_effects", "13_influence", "14_power", "16_regression", "12_methods"],
    )
    report = analysis.build(study, tmp_path / "reports").parent
    tables = tables_of(report)
    index = html.unescape((report / "index.html").read_text(encoding="utf-8"))

    assert tables["effects"].set_index("region")["is_primary"].to_dict() == {
        "before": False,
        "target": True,
    }
    (null,) = tables["nulls"].itertuples()
    assert (null.region, null.p_equivalence < 0.05) == ("before", True)
    assert f"{-null.low:.1f} or above +{null.high:.1f} ms" in index
    assert tables["influence"]["refits"].tolist() == [20, 20]
    planned = tables["power_by_size"]
    assert planned[["region", "participant"]].to_numpy().tolist() == [["target", 4], ["target", 12]]
    assert f"{planned['power'].iloc[-1]:.1%}" in (report / "preregistration.txt").read_text("utf-8")
    slopes = tables["regression"].query("region == 'before'").set_index("lag")["ms"]
    assert slopes.tolist() == pytest.approx([0.05 * math.exp(5.5), 0], abs=4)
    methods = (report / "methods.txt").read_text(encoding="utf-8")
    assert all(part in methods for part in ["primary", "±12 ms", "x of word n − 1"])


def test_power_without_data_runs_with_papermill(tmp_path):
    parameters = {"readers": [8], "items": [8], "repeats": 20, "out": str(tmp_path)}
    notebook = bundled("notebooks", "15_power_without_data.ipynb")
    papermill.execute_notebook(
        notebook, None, parameters, kernel_manager_class=ThisInterpreter, progress_bar=False
    )
    (row,) = tables_of(tmp_path)["planned_power"].itertuples()
    assert row.power < 0.8
    assert f"{row.power:.1%}" in (tmp_path / "planned_preregistration.txt").read_text("utf-8")
