import warnings
from io import BytesIO

import matplotlib
import pandas as pd

from analysis.io.writing import write_table
from analysis.report.screens import shaded_text
from analysis.report.style import use_style
from analysis.report.tables import lay_out

HOSTILE = pd.DataFrame({"word": ["<b>", "=1+1", r"\input{x}", "$^$"], "tfd": [-1.5, 2, 3, 4]})


def test_text_stays_text(tmp_path):
    table = lay_out(HOSTILE, list(HOSTILE))
    assert "&lt;b&gt;" in table.html()
    assert r"\textbackslash{}input\{x\}" in table.latex("50%")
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
