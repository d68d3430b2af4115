"""Built reports, used as a reviewer would."""

import re
import shutil

import pandas as pd
import pytest

import analysis
from analysis.report.building.manifest import read_manifest

PHONE = {"width": 390, "height": 800}
LAPTOP = {"width": 1280, "height": 800}
REST_OF_ANSWER = 300  # The pixels that the verdicts from the slow pages add to the answer.
# The one table of the slow robustness page that the index needs for its figure.
PUNCTUATION = """
# %% tags=["parameters"]
study, out, settings = "mcfix", "", "fast"

# %%
import analysis

tests = analysis.with_and_without_marks(
    analysis.Experiment(study).words,
    measures=["ffd", "sfd", "tfd"],
    covariates=["frequency", "length"],
    logged="frequency",
    by="task",
)
analysis.Report(study, out, settings).download(tests, "punctuation", "The tests")
"""


def texts(table, column):
    return table.locator(f"tbody tr:visible td:nth-of-type({column})").all_text_contents()


def test_every_page_works_on_a_phone_and_on_a_laptop(each_report, page_faults):
    assert page_faults(each_report.parent) == []


@pytest.mark.xdist_group("paper_report")
def test_the_list_of_studies_has_the_paper_first_and_the_simulation_last(
    paper_report, cases, tmp_path
):
    """By their names, the studies would be in the opposite order."""
    shutil.copytree(paper_report, tmp_path / "mcfix")
    data = {"files": str(cases / "simple_effect" / "data.csv")}
    own = analysis.Study(title="Lab", data=data, measures="gaze", notebooks=["01_data"])
    analysis.build(own, tmp_path)
    analysis.build("example", tmp_path, only=["01_data"])
    index = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert re.findall("<code>(.*?)</code>", index) == ["mcfix", "lab", "example"]


@pytest.mark.xdist_group("paper_report")
def test_the_ledger_is_filtered_and_sorted(paper_report, browser):
    ledger = pd.read_csv(paper_report / "tables" / "ledger.csv", dtype=str)
    exact = ledger.query("item == 'Table 3' and verdict == 'exact'")
    with browser() as chromium:
        page = chromium.new_page()
        page.goto((paper_report / "09_ledger.html").as_uri())
        table = page.locator("#table-ledger")
        table.get_by_text("Show the table").click()
        table.get_by_role("combobox", name="Verdict").select_option("exact")
        table.get_by_role("combobox", name="Item").select_option("Table 3")
        assert texts(table, 2) == list(exact["cell"])

        table.get_by_role("searchbox").fill("tfd")
        found = exact[exact["cell"].str.contains("TFD")]
        assert 1 < len(found) < len(exact)
        assert table.locator("output").text_content() == f"{len(found)} of {len(ledger)} rows"

        rising = sorted(found["published"], key=float)
        for expected in (rising, rising[::-1], list(found["published"])):
            table.get_by_role("button", name="Published").click()
            assert texts(table, 3) == expected


@pytest.mark.xdist_group("paper_report")
def test_without_javascript_every_claim_and_its_verdict_is_in_view_on_a_phone(
    paper_report, browser
):
    claims = pd.read_csv(paper_report / "tables" / "claims.csv")
    with browser() as chromium:
        page = chromium.new_page(java_script_enabled=False, viewport=PHONE)
        page.goto((paper_report / "09_ledger.html").as_uri())
        verdicts = page.locator("#table-claims td[data-heading='By a stricter test']:visible")
        assert verdicts.all_text_contents() == list(claims["robustness"])
        box = verdicts.first.bounding_box()
        assert box["x"] + box["width"] <= PHONE["width"]


@pytest.mark.xdist_group("paper_report")
def test_the_answer_and_its_figure_fit_on_the_first_screen(mcfix, browser, tmp_path):
    (tmp_path / "marks.py").write_text(PUNCTUATION, encoding="utf-8")
    pages = ["01_data", "02_comparison", str(tmp_path / "marks.py"), "09_ledger"]
    study = analysis.load_study("mcfix").model_copy(update={"notebooks": pages})
    index = analysis.build(study, tmp_path / "reports")
    *_, last_heading = read_manifest(index.parent).answer
    with browser() as chromium:
        page = chromium.new_page(viewport=LAPTOP)
        for path in (tmp_path / "reports" / "index.html", index):
            page.goto(path.as_uri())
            last = page.locator("p", has_text=f"{last_heading}.").bounding_box()
            assert last["y"] + last["height"] + REST_OF_ANSWER <= LAPTOP["height"]
        figure = page.locator("#answer img").bounding_box()
        assert figure["y"] + figure["height"] <= LAPTOP["height"]
