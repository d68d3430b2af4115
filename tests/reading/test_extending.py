"""The measure and the format that docs/developing.md adds, and measures of the user's own."""

import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.paths import PACKAGE, bundled
from analysis.reading import measures

# Word n lies between 100n and 100(n + 1). The third word is skipped, and then regressed to.
WORDS = [
    {"trial": 1, "position": n, "word": word, "left": 100 * n, "right": 100 * (n + 1)}
    for n, word in enumerate(["The", "cat", "sat", "down"], start=1)
]
FIXATIONS = [
    {"trial": 1, "area": x // 100, "x": x, "duration": 200} for x in (110, 230, 270, 405, 350)
]
STUDY = """
import analysis
regions = {"end": {"from": 3, "to": 4}}
measures = ["tfd", "landing"]
study = analysis.Study(title="t", data={"files": "logs"}, measures=measures, regions=regions)
experiment = analysis.Experiment(study)
experiment.readings.to_csv("readings.csv")
experiment.words.to_csv("words.csv")
experiment.regions().to_csv("regions.csv")
"""


def test_the_manuals_measure_and_format_work_in_a_study(tmp_path):
    manual = bundled("docs", "developing.md").read_text(encoding="utf-8")
    function, entry, file_format = re.findall(r"(?s)```python\n(.*?)```", manual)
    package = shutil.copytree(PACKAGE, tmp_path / "analysis")
    with (package / "reading" / "measures.py").open("a", encoding="utf-8") as file:
        file.write(function)
    schema = package / "core" / "schema.py"
    declared = schema.read_text(encoding="utf-8").replace("DECLARED = [", f"DECLARED = [{entry},")
    schema.write_text(declared, encoding="utf-8")
    (package / "reading" / "formats" / "jsonlog.py").write_text(file_format, encoding="utf-8")

    (tmp_path / "logs").mkdir()
    for reader, shift in {"a": 0, "b": 10}.items():
        fixations = [fixation | {"x": fixation["x"] + shift} for fixation in FIXATIONS]
        content = json.dumps({"fixations": fixations, "words": WORDS})
        (tmp_path / "logs" / f"{reader}.jsonlog").write_text(content)
    subprocess.run([sys.executable, "-c", STUDY], cwd=tmp_path, check=True)

    def column(table, name):
        return pd.read_csv(tmp_path / f"{table}.csv")[name].tolist()

    np.testing.assert_equal(column("readings", "landing"), [10, 30, np.nan, 5, 20, 40, np.nan, 15])
    np.testing.assert_equal(column("words", "landing"), [15, 35, np.nan, 10])
    assert column("words", "tfd") == [200, 400, 200, 200]
    assert column("regions", "landing") == [105, 115]  # The region starts at the third word.


def landing(hits):
    return (hits["x"] - hits["left"]).groupby(hits["word"]).first()


def test_a_users_function_sees_the_coordinates_in_files_and_in_frames(tmp_path):
    fixations = pd.DataFrame(FIXATIONS).assign(participant="a")
    words = pd.DataFrame(WORDS).assign(participant="a")
    fixations.to_csv(tmp_path / "fixations.csv", index=False)
    words.to_csv(tmp_path / "words.csv", index=False)
    own = {"own_landing": landing}
    files = analysis.read_exports(
        tmp_path / "fixations.csv", areas=tmp_path / "words.csv", measures=own
    )
    frames = analysis.compute_measures(
        fixations.rename(columns={"area": "position"}), words[::-1], measures=own
    )
    assert files["own_landing"].tolist() == frames["own_landing"].tolist() == [10, 30, 50, 5]


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"tfd": landing}, "another name"),
        ({"mine": lambda hits: hits["duration"]}, "one value for each `word`"),
        ({"mine": lambda hits: 5}, "one value for each `word`"),
    ],
)
def test_a_function_that_would_give_wrong_values_is_refused(own, message):
    fixations = pd.DataFrame(FIXATIONS).assign(participant="a")
    with pytest.raises(analysis.GazeError, match=message):
        analysis.compute_measures(fixations, position="area", measures=own)


def test_a_built_in_measure_with_a_slip_is_refused(monkeypatch):
    with pytest.raises(analysis.GazeError, match="Add it to DECLARED"):
        measures.from_fixations("x")(landing)
    with pytest.raises(analysis.GazeError, match="Did you mean 'right'"):
        measures.from_fixations("rigth")(measures.ffd)

    def ffd(hits):
        return hits.loc[hits["nth"] == 1, "duration"]  # This is indexed by fixation.

    monkeypatch.setitem(measures.FROM_FIXATIONS, ffd, ())
    with pytest.raises(analysis.GazeError, match="one value for each `word`"):
        analysis.compute_measures(pd.DataFrame(FIXATIONS).assign(participant="a"), position="area")


def test_a_users_function_does_not_change_the_order_of_the_fixations():
    """The rows are in time order, and the column `start` means something else."""
    fixations = pd.DataFrame(FIXATIONS).assign(participant="a", start=[5, 4, 3, 2, 1])
    own = {"first_start": lambda hits: hits.groupby("word")["start"].first()}
    table = analysis.compute_measures(fixations, position="area", measures=own)
    assert table["skipped"].tolist() == [0, 0, 1, 0]
    assert table["first_start"].tolist() == [5, 4, 1, 2]
