import pytest

from analysis.core.errors import GazeError
from analysis.study.experiment import Experiment
from analysis.study.study_file import bundled_studies, load_study


@pytest.mark.parametrize("name", bundled_studies())
def test_bundled_studies_are_valid(name):
    assert load_study(name).name == name


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"mesures": ["ffd"]}, "Did you mean 'measures'"),
        ({"measures": ["gopast"]}, "Did you mean 'go_past'"),
        ({"prediction": {"fold": 3}}, "Did you mean 'folds'"),
        ({"prediction": {"folds": 1}}, "prediction.folds"),
        ({"notebooks": ["02_comparision"]}, "Did you mean '02_comparison'"),
        ({"covariates": ["frequncy"]}, "Did you mean 'frequency'"),
        ({"covariates": ["task"]}, "named twice"),
        ({"factors": {"group": ["Mandarin", "Hakka"]}}, "Hakka"),
        ({"format": 2}, "format"),
    ],
)
def test_a_mistake_is_named(write_study, tmp_path, changes, message):
    with pytest.raises(GazeError, match=message):
        _ = Experiment(write_study(tmp_path / "s.yaml", **changes)).words


@pytest.mark.parametrize(
    "text", ["title: [", "", "- a list", "title: a\ntitle: b\ndata: {files: x}\nnotebooks: 01_data"]
)
def test_a_file_that_is_no_study_is_named(tmp_path, text):
    (tmp_path / "s.yaml").write_text(text)
    with pytest.raises(GazeError, match=r"s\.yaml"):
        load_study(tmp_path / "s.yaml")
