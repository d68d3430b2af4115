import warnings
from io import BytesIO

import matplotlib
import pandas as pd

from analysis.report.labels import units_of
from analysis.report.plots import UNIT, Panels, use_style
from analysis.report.printing import latex
from analysis.report.screens import shaded_text
from analysis.report.tables import lay_out
from analysis.report.writing import write_table

HOSTILE = pd.DataFrame({"word": ["<b>", "=1+1", r"\input{x}", "$^$"], "tfd": [-1.5, 2, 3, 4]})


def test_text_stays_text(tmp_path):
    table = lay_out(HOSTILE, list(HOSTILE))
    assert "&lt;b&gt;" in table.html()
    assert r"\textbackslash{}input\{x\}" in latex(table.plain("50%"), "words")
    write_table(HOSTILE, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().splitlines()[1:3] == ["<b>,-1.5", "'=1+1,2"]


def test_figures_have_a_glyph_for_chinese_and_read_no_mathematics():
    words = pd.concat(
        [
            HOSTILE.assign(group="普通话"),
            pd.DataFrame({"word": ["㗎喇"], "tfd": 5, "group": "粵語"}),
        ]
    )
    with matplotlib.rc_context(), warnings.catch_warnings(action="error"):
        use_style()
        shaded_text(words, "tfd", ["group"]).savefig(image := BytesIO())
    assert image.getvalue().startswith(b"\x89PNG")


def test_one_unit_goes_in_the_headings_and_several_get_a_column():
    means = pd.DataFrame({"task": "NR", "measure": ["ffd", "tfd"], "n": 9, "mean": [200, 300]})
    table = lay_out(means, list(means), unit=units_of(means))
    assert [column.heading for column in table.columns] == ["Measure", "n", "Mean (ms)"]
    assert table.notes == ["Task: NR."]

    means["measure"] = ["ffd", "fixation_count"]
    table = lay_out(means, list(means), unit=units_of(means))
    assert table.plain("").headings == ["Measure", "n", "Unit", "Mean"]
    assert table.plain("").rows[1] == ["fixation count", "9", "count", "300"]


def test_panels_in_different_units_each_say_theirs():
    values = pd.DataFrame({"group": "all", "measure": ["tfd", "fixation_count"]})
    panels = Panels(values, by=["group", "measure"])
    assert [axes.get_title() for axes, _ in panels] == ["TFD", "fixation count"]
    panels.finish(x=f"Mean ({UNIT})")
    assert [axes.get_xlabel() for axes in panels.axes] == ["Mean (ms)", "Mean (count)"]


def test_a_real_level_called_all_keeps_its_name():
    values = pd.DataFrame({"group": ["all", "some"], "mean": [1, 2]})
    assert [axes.get_title() for axes, _ in Panels(values, by=["group"])] == ["all", "some"]
    assert lay_out(values, list(values)).row_label(0) == "all"


def test_a_number_among_labels_has_its_heading():
    values = pd.DataFrame({"size": [30, 3000, -1], "mean": [1, 2, 3]})
    table = lay_out(values, list(values), labels=["size"])
    assert list(map(table.row_label, range(3))) == ["Size: 30", "Size: 3,000", "Size: −1"]
    marks = pd.DataFrame({"word": [".", ","], "mean": [1, 2]})
    assert lay_out(marks, list(marks)).row_label(0) == "."


def test_levels_that_differ_only_in_case_get_a_column_each():
    counts = pd.DataFrame({"step": "kept", "condition": ["a", "A"], "count": [1, 2]})
    table = lay_out(counts, ["step", "count"], across="condition").plain("")
    assert [table.headings, *table.rows] == [["Step", "a", "A"], ["kept", "1", "2"]]
