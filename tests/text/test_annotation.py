from pathlib import Path

import pandas as pd
import pytest

from analysis.cli import main
from analysis.core.log import Log
from analysis.study.annotation import load_tools
from analysis.study.experiment import Experiment
from analysis.study.sections import Annotate
from analysis.text.context import add_context, surroundings
from analysis.text.predictors import add_predictors
from analysis.text.spelling import language_doubts, sentence_numbers
from analysis.text.syntax import find_parser
from analysis.text.tagging import tag
from replications.li2023.paper import load_paper


@pytest.fixture
def run(tmp_path, monkeypatch, public_file):
    """Write a file, run the command `annotate` on it, and read the result."""
    public_file("lexicons/Cifu-v1.txt")
    public_file("lexicons/cncorpus_words.xls")
    monkeypatch.chdir(tmp_path)

    def annotate_as(name, content, language, *options):
        Path(name).write_text(content, encoding="utf-8")
        assert main(["annotate", name, "--language", language, *options, "-o", "out.csv"]) == 0
        return pd.read_csv("out.csv", keep_default_na=False, na_values="")

    return annotate_as


@pytest.mark.parametrize("language", ["cmn", "yue"])
def test_frequency_and_length_equal_the_published_columns(mcfix, language):
    published = mcfix[mcfix["language"] == language]
    unannotated = published[["task", "text", "position", "word"]]
    ours = add_predictors(
        unannotated, ["task"], load_tools(language, Annotate(parser="none"), Log()), Log()
    )
    assert ((ours["frequency"] - published["frequency"]).abs() < 1e-3).mean() >= 0.99
    assert (ours["length"] == published["length"]).mean() >= 0.99


def test_table_1_from_its_tree(run):
    heads = {"看见": 0, "一": 7, "幅": 7, "很": 5, "棒": 7, "的": 5, "图画": 1}
    conllu = ""
    for number, (word, head) in enumerate(heads.items(), start=1):
        conllu += f"{number}\t{word}\t_\t_\t_\t_\t{head}\t_\t_\t_\n"
    ours = run("t.conllu", conllu, "cmn")
    paper = load_paper()
    printed = paper.printed(paper.item("annotation"))
    for name in ("depth", "head_distance", "root_distance", "frequency", "length"):
        assert ours[name].tolist() == printed[name].astype(float).tolist()


def test_raw_cantonese_is_divided_and_never_parsed(run, capsys):
    text = "我飲咗咖啡。「好嘢㗎！」\n\n佢唔嚟\n"
    words = run("t.txt", text, "yue", "--parser", "zh_core_web_sm")
    assert "".join(words["word"]) == "我飲咗咖啡。「好嘢㗎！」佢唔嚟"
    coffee = words.set_index("word").loc["咖啡。"]
    assert coffee["pos"] == "NOUN"
    assert coffee["length"] == 2
    assert coffee["strokes"] == 19
    assert coffee["relative_position"] == 1
    assert coffee["punctuation_after"]
    assert words.groupby(["text", "sentence"])["length"].sum().tolist() == [5, 3, 3]
    assert "depth" not in words
    assert "No parser ran" in capsys.readouterr().err


def test_given_divisions_are_kept(run):
    words = run("t.txt", "我早上 喝 了 咖 啡 。", "cmn")
    assert words["word"].tolist() == ["我早上", "喝", "了", "咖", "啡", "。"]


def test_english(run):
    words = run("t.txt", "Dr. Li fed the cat. It was xqzzv.", "en")
    assert words["sentence"].tolist() == [1, 1, 1, 1, 1, 2, 2, 2]
    assert words["pos"].tolist()[3:7] == ["DET", "NOUN", "PRON", "AUX"]
    assert 40_000 < words["frequency"][3] < 70_000
    assert words["previous_frequency"][4] == words["frequency"][3]
    assert words["frequency"].iloc[-1] == 0


def test_a_table_keeps_its_rows_and_columns_and_takes_the_users_lexicon(run):
    Path("list.csv").write_text("Word;Count\ncat;3\nCut;1\n")
    table = "text,position,word,frequency,note\nb,2,cut,9,=x\nb,1,Cat,8,007\n"
    words = run("t.csv", table, "en", "--lexicon", "list.csv", "--parser", "none")
    assert words["word"].tolist() == ["cut", "Cat"]
    assert words["frequency_given"].tolist() == [9, 8]
    assert words["frequency"].tolist() == [250_000, 750_000]
    assert words["neighbourhood"].tolist() == [1, 1]
    assert words["relative_position"].tolist() == [1, 0.5]
    assert words["note"].tolist() == ["'=x", "007"]


def test_a_study_annotates_its_words(tmp_path):
    (tmp_path / "w.csv").write_text("text,position,word,tfd\n1,1,The,100\n1,2,cat,200\n")
    (tmp_path / "s.yaml").write_text(
        "title: t\n"
        "data: {files: w.csv}\n"
        "annotate: {language: en}\n"
        "measures: tfd\n"
        "notebooks: 01_data\n"
    )
    assert Experiment(tmp_path / "s.yaml").words["pos"].tolist() == ["DET", "NOUN"]


@pytest.mark.parametrize(
    ("text", "language", "doubt"),
    [
        ("他們說這個問題很難", "cmn", "traditional characters"),
        ("我们说的是这个问题", "yue", "looks like Mandarin"),
        ("Hello there", "cmn", "not in Chinese characters"),
        ("我们走", "en", "mostly Chinese"),
    ],
)
def test_the_wrong_language_or_script_is_pointed_out(text, language, doubt):
    assert doubt in language_doubts(text, language)[0]


def test_spacy_parses_the_words_as_given(run):
    if not find_parser("en", "auto"):
        pytest.skip("spaCy's English model is not installed.")
    words = run("t.txt", "The old dog didn't bark, sadly.", "en")
    assert words["head"].tolist() == [3, 3, 5, 5, 0, 5]
    assert words["depth"].tolist() == [2, 2, 1, 1, 0, 1]


def test_long_segmented_words_are_kept_and_the_guess_can_be_overridden(run):
    text = "小王子 看着 那朵花， 心里 很难过。 他不知道 该说什么， 只好 走开了。"
    assert run("t.txt", text, "cmn")["word"].tolist() == text.split()
    assert len(run("t.txt", text, "cmn", "--no-segmented")) > len(text.split())


def test_wrapped_lines_are_one_text_and_a_list_of_sentences_is_not(run):
    text = "The keys to the\ncabinet rust.\n\nOne.\nTwo.\n\nno stop\nhere"
    words = run("t.txt", text, "en", "--parser", "none")
    assert words.groupby("text").size().tolist() == [6, 1, 1, 2, 1]


@pytest.mark.parametrize(
    "table",
    [
        "sentence,word,head\n1,我,2\n1,飲,0\n2,佢,2\n2,走,0\n1,你,2\n1,嚟,0",
        "sentence,position,word,head\n1,1,我,2\n1,2,飲,0\n2,1,佢,2\n2,2,走,0\n3,1,你,2\n3,2,嚟,0",
        "sentence,position,word,head\n1,1,我,2\n1,2,飲,0\n2,3,佢,2\n2,4,走,0\n3,5,你,2\n3,6,嚟,0",
    ],
)
def test_a_tables_sentences_and_trees_however_they_are_numbered(run, table):
    words = run("t.csv", table, "yue")
    assert words["relative_position"].tolist() == [0.5, 1] * 3
    assert words["depth"].tolist() == [1, 0] * 3


@pytest.mark.parametrize(
    ("language", "text", "sentences"),
    [
        ("ar", "كيف حالك؟ أنا بخير.", 2),
        ("hi", "वह आया। वह गया।", 2),
        ("el", "Τι κάνεις; Καλά.", 2),
        ("de", "Am 3. Mai kam z.B. Anna, d. h. Frau Li.", 1),
        ("de", "Er rief: „Halt!“ Sie blieb.", 2),
        ("en", "He was 3. She was 4.", 2),
    ],
)
def test_where_sentences_end(language, text, sentences):
    assert sentence_numbers(text.split(), language)[-1] == sentences


def test_a_line_without_its_stop_does_not_join_a_list(run):
    text = "The cat sat.\nThe dog ran off\nA bird sang.\nThe man left."
    assert run("t.txt", text, "en", "--parser", "none")["text"].nunique() == 4


@pytest.mark.parametrize(
    ("language", "text"),
    [("fr", "L’homme l'homme"), ("tr", "IŞIK ışık"), ("tr", "İyi iyi"), ("en", "c\u200bat cat")],
)
def test_spellings_of_one_word_have_one_frequency(run, language, text):
    first, second = run("t.txt", text, language, "--parser", "none")["frequency"]
    assert first == second > 0


def test_korean(run):
    words = run("t.txt", "나는 학교에 갔다.", "ko")
    assert (words["frequency"] > 0).all()
    assert words["neighbourhood"][0] > 0


def test_contractions_and_common_words_are_no_names():
    assert tag(["It's", "John's", "we'd've", "can't"], "en") == ["PRON", "PROPN", "PRON", "AUX"]
    assert tag(["谢谢", "东西", "太阳", "北京"], "cmn") == ["VERB", "NOUN", "NOUN", "PROPN"]


def test_a_zero_width_space_has_no_width_and_is_no_mark():
    words = add_context(pd.DataFrame({"text": 1, "word": ["咖啡\u200b", "好，\u200b"]}), [])
    features = surroundings(words, [])
    assert words["punctuation_after"].tolist() == [False, True]
    assert features[["width", "marks_after"]].to_numpy().tolist() == [[2, 0], [2, 1]]
