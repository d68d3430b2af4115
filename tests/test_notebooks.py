"""The bundled notebooks that no other build runs, and the user's own."""

import re
from pathlib import Path

import jupytext
import nbformat
import pandas as pd
import papermill
import pytest

import analysis
from analysis.paths import bundled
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


def tables_of(index):
    return {path.stem: pd.read_csv(path) for path in index.parent.glob("tables/*.csv")}


def test_the_papers_pages_meet_the_published_values(mcfix, tmp_path, page_faults):
    pages = ["00_paper", "01_data", "02_comparison", "09_ledger"]
    study = analysis.load_study("mcfix").model_copy(update={"notebooks": pages})
    index = analysis.build(study, tmp_path)

    verdicts = tables_of(index)["ledger"].groupby(["item", "verdict"]).size()
    assert verdicts["Table 2"].to_dict() == {"exact": 28}
    assert verdicts["Table 3"].to_dict() == {"differs": 2, "exact": 22}
    assert verdicts["Table 6"].to_dict() == {"not run": 135}
    assert page_faults(tmp_path) == []

    comparison = (index.parent / "02_comparison.html").read_text(encoding="utf-8")
    assert "Mandarin readers fixate longer on nouns" in comparison
    assert "is confounded with punctuation" not in comparison  # No stricter test ran.
    assert "Mandarin − Cantonese" not in comparison
    story = (index.parent / "00_paper.html").read_text(encoding="utf-8")
    assert "Nouns: 6 of 6 tests are significant, and 0 away from punctuation." in story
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


def test_our_model_and_the_companion_pages_find_what_was_planted(write_study, tmp_path):
    pages = ["08_model", "20_surprisal_power", "21_surprisal_shape", "22_ratings"]
    data = {
        "corpus": "simulation",
        "readers": 4,
        "languages": {"Mandarin": "cmn", "Cantonese": "yue"},
    }
    changes = {"data": data, "measures": ["ffd"], "prediction": {"folds": 2}, "notebooks": pages}
    tables = tables_of(analysis.build(write_study(tmp_path / "s.yaml", **changes), tmp_path))

    assert (tables["best"].query("model == 'ours' and measure == 'ffd'")["r2"] > 0).all()
    assert tables["predictive_power"]["group"].tolist() == ["Mandarin", "Cantonese"]
    assert tables["shape"]["slope"].mean() > 0
    kappa = tables["ratings"].query("split == 'all'").groupby("features")["qwk"].mean()
    assert kappa["gaze"] > kappa["text"]


def test_under_papermill_a_page_that_lacks_its_needs_says_so_and_succeeds():
    executed = papermill.execute_notebook(
        bundled("notebooks", "09_ledger.ipynb"),
        None,
        parameters={"study": "example"},
        kernel_manager_class=ThisInterpreter,
        progress_bar=False,
    )
    assert "this page needs published values" in nbformat.writes(executed)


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
