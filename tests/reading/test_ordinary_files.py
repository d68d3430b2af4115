"""Files as researchers have them. Most are in tests/cases, and all are made up."""

import shutil
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import yaml

import analysis
from analysis import Experiment, read_exports
from analysis.cli import main, starter
from analysis.core.errors import GazeError
from analysis.report.writing import write_table

CASES = Path(__file__).parents[1] / "cases"
TOTALS = [210, 0, 230, 240, 250, 260, 270, 280, 290, 300, 0, 320, 330, 340, 350, 360]


def study_of(case, **data):
    """The case's study, with further keys in its section `data`."""
    study = yaml.safe_load((CASES / case / "study.yaml").read_text())
    for key in {"files", "join"} & study["data"].keys():
        study["data"][key] = str(CASES / case / study["data"][key])
    study["data"] |= data
    return study


def loaded(study):
    return Experiment({"title": "Made-up"} | study)


def saved(frame, tmp_path, name="data.csv"):
    frame.to_csv(tmp_path / name, index=False)
    return tmp_path / name


def trials(**columns):
    """20 readers of 20 items, with gaze durations from 200 to 599."""
    index = pd.MultiIndex.from_product([range(20), range(20)], names=["subject", "item"])
    return index.to_frame(index=False).assign(gaze=range(200, 600)).assign(**columns)


def command(*words):
    return main([str(word) for word in words])


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("thousands_points_tsv", r"row \d+, column tfd: '1.158'.*thousands"),
        ("code_9999", r"gaze is 9999 in 53 of 576 rows.*data\.missing"),
        ("missing_skip_rows", "cond easy has skipped words, while hard has none"),
        ("reader_ids_per_group", r"participant=group\+subject"),
        ("sfd_word_means", "the single or the second"),
        ("na_as_id", "row 7, column subject: 'NA'"),
    ],
)
def test_a_study_that_would_give_a_wrong_result_is_refused(case, message):
    with pytest.raises(GazeError, match=message):
        Experiment(study_of(case))


def test_points_between_thousands_are_found_after_a_spreadsheet_dropped_zeros(tmp_path):
    gaze = [1.37, 1.372, 2.104, *range(203, 600)]
    with pytest.raises(GazeError, match="thousands"):
        read_exports(saved(trials(gaze=[f"{one:g}" for one in gaze]), tmp_path))


def test_true_decimals_stay_decimals(tmp_path):
    gaze = ["217.333", "200", "250.667", "310"] * 100
    rows = read_exports(saved(trials(gaze=gaze, zipf=["3.271", "5"] * 200), tmp_path))
    assert rows["gaze"].head(2).tolist() == [217.333, 200]
    assert rows["zipf"].head(2).tolist() == [3.271, 5]


def test_each_code_is_refused_until_the_study_lists_it():
    with pytest.raises(GazeError, match="rating is -99"):
        Experiment(study_of("code_9999", missing={"gaze": 9999}))
    readings = Experiment(study_of("code_9999", missing={"gaze": 9999, "rating": -99})).readings
    assert readings["gaze"].count() == readings["rating"].count() == 576 - 53


def test_a_pile_of_999_is_a_code_but_a_lone_999_is_a_duration(tmp_path):
    rows = trials(gaze=range(700, 1100))
    assert (read_exports(saved(rows, tmp_path))["gaze"] == 999).sum() == 1
    rows.loc[:4, "gaze"] = 999
    with pytest.raises(GazeError, match="gaze is 999 in 6 of 400 rows"):
        read_exports(saved(rows, tmp_path))
    assert read_exports(saved(rows, tmp_path), missing={"gaze": []})["gaze"].count() == 400


@pytest.mark.parametrize("code", [99, 999, -9, -99])
def test_a_code_in_a_joined_covariate_is_refused(tmp_path, code):
    norms = pd.DataFrame({"item": range(20), "rating": [code, *np.linspace(1, 7, 19)]})
    data = {"files": saved(trials(), tmp_path), "join": saved(norms, tmp_path, "norms.csv")}
    with pytest.raises(GazeError, match=f"rating is {code}"):
        loaded({"data": data, "measures": ["gaze"], "covariates": ["rating"]})


def test_init_writes_the_codes_that_it_is_given(tmp_path):
    data = CASES / "code_9999" / "data.csv"
    assert command("init", data, "--missing", "gaze=9999", "-o", tmp_path / "study.yaml") == 0
    assert Experiment(tmp_path / "study.yaml").readings["gaze"].max() < 1000


def test_skipping_is_unknown_if_one_condition_lacks_its_skipped_trials(tmp_path):
    rows = trials(cond=["a", "b"] * 200)
    rows.loc[rows.index % 5 == 0, "gaze"] = 0
    study = {"factors": ["cond"], "measures": ["gaze"]}
    whole = loaded(study | {"data": {"files": saved(rows, tmp_path)}})
    assert whole.readings["skipped"].mean() == 0.2
    cut = rows.query("cond == 'a' or gaze > 0")
    experiment = loaded(study | {"data": {"files": saved(cut, tmp_path)}})
    assert experiment.readings["skipped"].isna().all()


@pytest.mark.parametrize(("columns", "readers"), [(["group", "subject"], 24), ("subject", 12)])
def test_the_study_can_say_who_the_readers_of_its_groups_are(columns, readers):
    study = study_of("reader_ids_per_group", columns={"participant": columns})
    assert loaded(study).readings["participant"].nunique() == readers


def test_a_reader_may_see_each_item_in_each_condition(tmp_path):
    rows = pd.concat([trials(cond="a"), trials(cond="b")])
    study = {"data": {"files": saved(rows, tmp_path)}, "factors": ["cond"], "measures": ["gaze"]}
    experiment = loaded(study)
    assert experiment.readings["participant"].nunique() == 20
    assert "participant=cond+subject" in " ".join(experiment.log.sentences)


def test_single_fixations_are_not_taken_for_second_ones(tmp_path):
    study = study_of("sfd_word_means", columns={"single_fixation": "SFD"})
    means = loaded(study | {"measures": ["ffd"]}).words
    assert "sfd" not in means
    assert means["single_fixation"].iloc[1] == 214.3
    rows = trials().rename(columns={"gaze": "SFD"}).assign(TVT=range(200, 600))
    with pytest.raises(GazeError, match="single fixation"):
        read_exports(saved(rows, tmp_path))


def test_ids_stay_text(tmp_path):
    readings = Experiment(study_of("carried_ids")).readings
    assert readings["passage"].nunique() == 24
    assert readings["code"].iloc[0] == "001"
    carried = read_exports(CASES / "carried_ids" / "data.csv")
    assert {"1.1", "1.10"} <= set(carried["passage"])
    rows = pd.DataFrame({"subject": [1, 2], "item": ["4", "４"], "gaze": [200, 300]})
    assert read_exports(saved(rows, tmp_path))["item"].tolist() == [4, 4]


def test_the_items_1_1_and_1_10_get_their_own_norms(tmp_path):
    rows = pd.DataFrame({"subject": 1, "item": ["1.1", "1.10"], "gaze": [200, 300]})
    norms = saved(pd.DataFrame({"item": ["1.10", "1.1"], "cloze": [0.7, 0.2]}), tmp_path, "n.csv")
    study = {"data": {"files": saved(rows, tmp_path), "join": norms}, "measures": ["gaze"]}
    assert loaded(study).readings["cloze"].tolist() == [0.2, 0.7]


def test_norms_are_joined_to_words_with_punctuation():
    readings = Experiment(study_of("join_punctuation")).readings
    norms = pd.read_csv(CASES / "join_punctuation" / "norms.csv", index_col="word")["zipf"]
    assert readings["zipf"].tolist() == norms[readings["word"].str.strip(".")].tolist()


def test_a_norm_for_the_word_with_its_punctuation_comes_first(tmp_path):
    rows = pd.DataFrame({"subject": 1, "item": 1, "position": [1, 2, 3], "gaze": 200})
    words = saved(rows.assign(word=["Field", "field.", "“field”"]), tmp_path)
    norms = saved(pd.DataFrame({"word": ["field.", "field"], "zipf": [1, 5]}), tmp_path, "n.csv")
    study = {"data": {"files": words, "join": norms}, "measures": ["gaze"]}
    assert loaded(study).readings["zipf"].tolist() == [5, 1, 5]


def test_rereading_is_unknown_where_gaze_duration_is(tmp_path):
    with pytest.raises(GazeError, match="formulas without saved values, such as in cell F2"):
        read_exports(CASES / "lost_gaze" / "d.xlsx")
    rows = pd.DataFrame({"subject": 1, "item": 1, "position": [1, 2, 3], "word": "w"})
    rows = rows.assign(GD=[None, 0, 250], TVT=[300, 180, 400])
    rereading = read_exports(saved(rows, tmp_path))["rereading"]
    assert rereading.fillna(-1).tolist() == [-1, 180, 150]


def test_a_trials_total_is_not_each_words():
    rows = read_exports(CASES / "trial_level_measure" / "d.csv")
    assert "fixation_count" not in rows
    assert rows["Fixation_count"].head(5).tolist() == [4, 4, 4, 4, 3]
    assert rows["tfd"].isna().sum() == 8


def test_trial_variables_with_the_names_of_word_variables_are_carried():
    folder = CASES / "trial_variable_names"
    study = {"measures": ["tfd"], "covariates": ["length"]}
    readings = loaded(study | {"data": {"files": folder / "length.txt"}}).readings
    assert readings["length"].head(4).tolist() == [2, 3, 3, 5]
    assert readings["Length"].head(4).tolist() == [5, 5, 5, 5]
    assert set(read_exports(folder / "left.txt")["Left"]) == {"yes"}


def test_the_measure_on_word_n_keeps_its_name():
    rows = read_exports(CASES / "word_n_columns" / "d.csv", columns={"ffd": "FFD_N1"})
    assert rows["FFD_N"].head(2).tolist() == [230, 250]


def test_the_command_the_api_and_a_study_remove_the_same_early_fixations(tmp_path):
    folder = CASES / "measures_silent_false_skips"
    inputs = [folder / "fix.csv", "--texts", folder / "text.txt"]
    for flags, skipped in [([], 0), (["--keep-strays"], 9)]:
        assert command("measures", *inputs, *flags, "-o", tmp_path / "out.csv") == 0
        assert pd.read_csv(tmp_path / "out.csv")["skipped"].sum() == skipped
    fixations = pd.read_csv(folder / "fix.csv")
    assert analysis.compute_measures(fixations, position="area")["skipped"].sum() == 0
    study = {"data": {"files": inputs[0], "texts": inputs[2]}, "measures": ["gaze"]}
    assert loaded(study).readings["skipped"].sum() == 0


def test_a_trial_with_a_fixation_on_an_unlisted_word_is_left_out(tmp_path):
    index = pd.MultiIndex.from_product([range(12), [1], [1, 2, 3]])
    fixations = index.to_frame(index=False, name=["subject", "trial", "area"])
    fixations = fixations.assign(item=1, duration=range(200, 236))
    fixations.loc[5, "area"] = 4
    (tmp_path / "text.txt").write_text("Owls hunt mice.")
    data = {"files": saved(fixations, tmp_path), "texts": tmp_path / "text.txt"}
    experiment = loaded({"data": data, "measures": ["tfd"]})
    assert experiment.readings["tfd"].tolist() == [200, 201, 202, *range(206, 236)]
    assert experiment.log.left_out["count"].tolist() == [1, 1, 3]
    assert len(experiment.fixations) == 33


def test_sentences_whose_rows_are_interleaved_stay_whole(tmp_path):
    path = CASES / "annotate_ungrouped" / "d.csv"
    flags = ["--language", "en", "--parser", "none", "-o", tmp_path / "out.csv"]
    assert command("annotate", path, *flags) == 0
    from_frame = analysis.annotate(pd.read_csv(path), "en", parser="none")
    for words in (pd.read_csv(tmp_path / "out.csv"), from_frame):
        assert words.set_index("word")["previous_length"][["hunt", "baker"]].tolist() == [4, 3]
    with pytest.raises(GazeError, match="not together"):
        analysis.annotate(pd.read_csv(path)[::-1], "en", parser="none")


def test_subtlex_is_read_as_distributed_and_counts_are_not_taken_for_rates():
    folder = CASES / "lexicon_counts"
    words = analysis.annotate("the cat sat", "en", lexicon=folder / "sub.txt", parser="none")
    assert words["frequency"].tolist() == [30_000, 70, 30]
    with pytest.raises(GazeError, match="adds up to 5,000,000"):
        analysis.annotate("the cat sat", "en", lexicon=folder / "lex.csv", parser="none")


def test_a_hidden_sheet_is_passed_over_and_named(capsys):
    assert set(read_exports(CASES / "hidden_sheet" / "d.xlsx")["participant"]) == {1}
    assert "hidden sheets of d.xlsx were not read: dropped" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("folder", "readers"),
    [
        ("file_per_reader/readers", ["reader_1", "reader_2", "reader_3"]),
        ("reader_files_taken_for_word_means/exports", ["R1", "R2", "R3"]),
    ],
)
def test_readers_are_named_by_their_files(tmp_path, folder, readers):
    assert command("init", CASES / folder, "-o", tmp_path / "study.yaml") == 0
    assert list(Experiment(tmp_path / "study.yaml").readings["participant"].unique()) == readers


def test_files_of_means_are_not_readers_unless_the_user_says_so(tmp_path):
    for name in ("fast", "slow"):
        words = pd.DataFrame({"text": 1, "position": [1, 2], "word": "w", "tfd": [210.5, 230]})
        saved(words.assign(pace=name), tmp_path, f"{name}.csv")
    assert "participant" not in read_exports(tmp_path)
    rows = read_exports(tmp_path, columns={"participant": "FILE"})
    assert rows["participant"].tolist() == ["fast", "fast", "slow", "slow"]


def test_fixations_in_a_folder_for_each_reader_are_named_by_the_folders(tmp_path):
    for name in ("ann", "bo"):
        (tmp_path / name).mkdir()
        saved(pd.DataFrame({"trial": 1, "area": [1, 2], "duration": 200}), tmp_path / name)
    assert list(read_exports(tmp_path)["participant"].unique()) == ["ann/data", "bo/data"]


def test_repeated_rows_are_named_by_their_item_and_can_be_kept(tmp_path, capsys):
    init = ["init", CASES / "repeat_error_names_no_item" / "rows.csv", "-o", tmp_path / "s.yaml"]
    assert command(*init) == 2
    message = capsys.readouterr().err
    assert "participant s0, item frame17. " in message
    assert "trial=ROW" in message
    assert command(*init, "--column", "trial=ROW") == 0
    assert len(Experiment(tmp_path / "s.yaml").readings) == 16


@pytest.mark.parametrize(
    "file",
    [
        "r_scaled_column/d.rds",
        "r_workspace/d.RData",
        "r_write_table/spaces.txt",
        "r_write_table/tabs.txt",
        "popeye_rds/exp.RDS",
    ],
)
def test_files_from_r_give_their_table(file):
    rows = read_exports(CASES / file)
    assert rows["tfd"].fillna(0).tolist() == TOTALS
    assert rows["word"].head(4).tolist() == ["We", "saw", "red", "kites"]


def test_r_text_in_another_encoding_is_never_garbled():
    path = CASES / "r_windows_encoding" / "d.Rda"
    with pytest.raises(GazeError, match=r"cannot be read as utf-8\. Name its encoding"):
        read_exports(path)
    assert "didn’t" in set(read_exports(path, encoding="cp1252")["word"])


def test_values_that_spss_declares_missing_are_missing(tmp_path):
    folder = CASES / "spss_missing"
    from_haven = read_exports(folder / "haven.rds")
    assert from_haven["tfd"].fillna(0).tolist() == TOTALS[:4] + TOTALS[5:]
    assert read_exports(folder / "null.xlsx")["ffd"].isna().tolist() == [False, True, False]
    with pytest.raises(GazeError, match="not an SPSS file"):
        read_exports(folder / "stub.sav")

    rows = pd.DataFrame({"subject": 1, "item": [1, 2, 3], "word": "字", "GD": [0, 888, 250]})
    pyreadstat.write_sav(rows, tmp_path / "d.sav", missing_ranges={"GD": [888]})
    read = read_exports(tmp_path / "d.sav")
    assert read[["item", "word", "skipped"]].to_numpy().tolist() == [[1, "字", 1], [3, "字", 0]]


def test_eyedrys_tables_give_a_row_for_each_region(tmp_path, capsys):
    path = CASES / "eyedry_wide" / "GD.txt"
    rows = read_exports(path)
    assert len(rows) == 12
    assert rows.query("participant == 1 and item == 2")["gaze"].fillna(0).tolist() == [520, 0, 410]
    assert "4 of its 8 rows are padding" in capsys.readouterr().err

    shutil.copy(path, tmp_path / "total.txt")
    data = {"files": path, "join": tmp_path / "total.txt", "columns": {"tfd": "total"}}
    readings = loaded({"data": data, "factors": ["cond"], "measures": ["tfd"]}).readings
    assert readings["tfd"].equals(readings["gaze"])


def test_a_table_without_a_header_is_refused():
    with pytest.raises(GazeError, match="has no header"):
        read_exports(CASES / "pcibex_results" / "results.csv")


def test_init_writes_a_full_path_for_a_file_on_another_drive(monkeypatch):
    class OnWindows(PureWindowsPath):
        def absolute(self):
            return self

    monkeypatch.setattr(starter, "Path", OnWindows)
    assert starter._from_folder(OnWindows("C:/studies"), r"D:\data\a.csv") == "D:/data/a.csv"


def test_only_a_table_beyond_ascii_has_the_mark_that_excel_needs(tmp_path):
    for word, opening in [("cat", b"word"), ("b − a", b"\xef\xbb\xbfword")]:
        write_table(pd.DataFrame({"word": [word]}), tmp_path / "table.csv")
        assert (tmp_path / "table.csv").read_bytes().startswith(opening)
        assert pd.read_csv(tmp_path / "table.csv")["word"].tolist() == [word]


def test_measures_and_a_study_give_the_same_skipping_rate_on_real_files(public_file):
    files, areas = (public_file(f"copco/{kind}_report_P09.txt") for kind in ("FIX", "IA"))
    study = loaded({"data": {"files": files, "areas": areas}, "measures": ["tfd"]})
    assert read_exports(files, areas=areas)["skipped"].mean() == study.readings["skipped"].mean()


@pytest.mark.parametrize(("codes", "longest"), [([9999], 2300), ([999, 999], 600)])
def test_a_few_codes_are_refused_if_they_are_the_largest_values(tmp_path, codes, longest):
    gaze = [*codes, longest, *range(200, 599)][:400]
    with pytest.raises(GazeError, match=f"gaze is {codes[0]}"):
        read_exports(saved(trials(gaze=gaze), tmp_path))


def test_lost_values_are_no_skips_and_do_not_split_a_text(tmp_path):
    index = pd.MultiIndex.from_product([range(4), [1], range(1, 6)])
    rows = index.to_frame(index=False, name=["subject", "item", "position"])
    rows = rows.assign(word="w", tfd=range(200, 220))
    rows.loc[[1, 7], "tfd"] = 9999
    data = {"files": saved(rows, tmp_path), "missing": {"tfd": 9999}}
    experiment = loaded({"data": data, "measures": ["tfd"]})
    assert experiment.readings["skipped"].isna().all()
    assert experiment.words["n_readers"].tolist() == [4, 3, 3, 4, 4]


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_write_table_with_quotation_marks_in_words(tmp_path, separator):
    lines = ['"subject"|"item"|"position"|"word"|"tfd"', r'"1"|1|1|1|"\"Go"|200']
    lines.append(r'"2"|1|1|2|"home.\""|250')
    (tmp_path / "d.txt").write_text("\n".join(lines).replace("|", separator))
    assert read_exports(tmp_path / "d.txt")["word"].tolist() == ['"Go', 'home."']


def test_factors_may_have_the_names_of_columns_in_our_results():
    study = analysis.load_study(study_of("factor_named_readers_crashes") | {"by": ["level"]})
    assert study.conditions == ["Readers", "noun", "Level"]


def test_write_table_without_quotes_keeps_every_row(tmp_path):
    (tmp_path / "d.txt").write_text(
        'subject item position word tfd\n1 1 1 1 "Go 200\n2 1 1 2 on" 250'
    )
    assert read_exports(tmp_path / "d.txt")["word"].tolist() == ['"Go', 'on"']


@pytest.mark.parametrize(
    ("column", "label", "message"),
    [("subject", "Total", "a summary, and not a reader"), ("item", "#N/A", "item is empty")],
)
def test_a_spreadsheets_totals_and_errors_are_no_ids(tmp_path, column, label, message):
    rows = trials().astype(str)
    rows.loc[399, column] = label
    with pytest.raises(GazeError, match=message):
        read_exports(saved(rows, tmp_path))


@pytest.mark.parametrize("flags", [[], ["--column", "participant=FILE"]])
def test_a_file_for_each_reader_beside_shared_words_and_their_own_answers(tmp_path, flags):
    for folder in ("fixations", "answers"):
        (tmp_path / folder).mkdir()
    for reader, score in [("p1.csv", 1), ("p2.csv", 0)]:
        fixations = pd.DataFrame({"trial": 1, "item": 1, "area": [1, 2], "duration": 200})
        saved(fixations, tmp_path / "fixations", reader)
        saved(pd.DataFrame({"item": [1], "score": score}), tmp_path / "answers", reader)
    words = saved(pd.DataFrame({"item": 1, "position": [1, 2], "word": "w"}), tmp_path)
    inputs = [tmp_path / "fixations", "--areas", words, "--join", tmp_path / "answers"]
    assert command("measures", *inputs, *flags, "-o", tmp_path / "out.csv") == 0
    assert pd.read_csv(tmp_path / "out.csv")["score"].tolist() == [1, 1, 0, 0]


def test_a_trial_that_lacks_its_last_rows_is_the_same_text(tmp_path):
    rows = pd.DataFrame({"subject": [1, 1, 1, 2, 2], "item": 1, "position": [1, 2, 3, 1, 2]})
    readings = read_exports(saved(rows.assign(word="w", tfd=[200, 0, 220, 300, 0]), tmp_path))
    assert analysis.normalize(readings)["n_readers"].tolist() == [2, 2, 1]


def test_measures_of_data_without_words_can_be_read_again(tmp_path):
    path = CASES / "eyedry_wide" / "GD.txt"
    assert command("measures", path, "-o", tmp_path / "out.csv") == 0
    assert read_exports(tmp_path / "out.csv")["gaze"].equals(read_exports(path)["gaze"])
