"""Probabilistic grammars, against enumeration, NLTK's parsers and hand calculation."""

from collections import defaultdict
from functools import cache
from itertools import product
from math import exp, log2, prod

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import PCFG, InsideChartParser, Nonterminal, Production, edit_distance, induce_pcfg

import analysis
from analysis.cli import main
from analysis.core.errors import GazeError
from analysis.text.grammars.chart import Chart, prefix_probability, string_probability
from analysis.text.grammars.grammar import Grammar
from analysis.text.grammars.induction import induce, parse_trees
from replications.levy2011.noisy_channel import NoisyReader, error_signal
from replications.levy2011.particles import run_particles

FINITE = """
    S -> NP VP [0.8] | NP VP 'today' [0.2]
    NP -> 'the' A N [0.5] | 'the' A [0.1] | 'the' N [0.4]
    VP -> V NP [0.6] | V [0.4]
    A -> 'old' [1.0]
    N -> 'man' [0.5] | 'boat' [0.5]
    V -> 'man' [0.3] | 'sank' [0.7]
"""
ATTACHMENT = """
    S -> NP VP [1.0]
    NP -> NP PP [0.3] | 'we' [0.3] | 'dogs' [0.4]
    VP -> VP PP [0.2] | 'keep' NP [0.8]
    PP -> 'with' NP [1.0]
"""
TREES = """
    ( (S (NP-SBJ-1 (DT The) (NN dog)) (VP (VBD slept) (NP (-NONE- *-1))) (. .)) )
    ( (S (NP-SBJ (DT The) (NN dog)) (VP (VBD slept)) (. .)) )
    ( (S (NP-SBJ (DT The) (NN cat)) (VP (VBD barked)) (. .)) )
    ( (S (NP-SBJ (DT The) (NN cow)) (VP (VBD slept)) (. .)) )
"""


def language(grammar, symbols):
    """Every string of a finite grammar, with its probability."""
    if not symbols:
        return {(): 1.0}
    first, *rest = symbols
    strings = defaultdict(float)
    if isinstance(first, str):
        return {(first, *tail): p for tail, p in language(grammar, rest).items()}
    for rule in grammar.productions(lhs=first):
        for string, p in language(grammar, [*rule.rhs(), *rest]).items():
            strings[string] += rule.prob() * p
    return strings


@pytest.fixture(scope="module")
def strings():
    grammar = PCFG.fromstring(FINITE)
    return language(grammar, [grammar.start()])


def beginning_with(strings, prefix):
    return sum(p for string, p in strings.items() if string[: len(prefix)] == tuple(prefix))


def test_every_string_and_prefix_has_its_probability_by_enumeration(strings):
    grammar = Grammar.from_text(FINITE)
    for string, p in strings.items():
        assert string_probability(grammar, list(string)) == pytest.approx(p)
    for prefix in product(grammar.words, repeat=4):
        expected = beginning_with(strings, prefix)
        assert prefix_probability(grammar, list(prefix)) == pytest.approx(expected, rel=1e-9, abs=0)


def test_with_left_recursion_a_string_is_the_sum_of_nltks_trees():
    words = ["we", "keep", "dogs", "with", "dogs", "with", "dogs"]
    trees = list(InsideChartParser(PCFG.fromstring(ATTACHMENT)).parse(words))
    grammar = Grammar.from_text(ATTACHMENT)
    assert len(trees) == 5
    assert [grammar.tree_probability(tree) for tree in trees] == pytest.approx(
        [tree.prob() for tree in trees]
    )
    assert string_probability(grammar, words) == pytest.approx(sum(tree.prob() for tree in trees))
    assert prefix_probability(grammar, ["we"]) == pytest.approx(0.3 / 0.7)


def test_a_unary_cycle_is_a_geometric_series():
    grammar = Grammar.from_text("A -> B [0.5] | 'a' [0.5] \n B -> A [0.4] | 'b' 'b' [0.6]")
    assert string_probability(grammar, ["a"]) == pytest.approx(0.5 / (1 - 0.2))
    assert string_probability(grammar, ["b", "b"]) == pytest.approx(0.3 / (1 - 0.2))


SYMBOLS = st.sampled_from([*map(Nonterminal, "ABC"), "a", "b"])
RULES = st.lists(st.tuples(st.sampled_from("ABC"), st.lists(SYMBOLS, min_size=1, max_size=3)))


@given(RULES, st.lists(st.sampled_from("ab"), max_size=6))
def test_in_any_grammar_the_next_words_and_the_end_add_up_to_one(rules, words):
    weights = {Production(Nonterminal(name), children): 1 for name, children in rules}
    for name, word in zip("ABC", "aba", strict=True):
        weights[Production(Nonterminal(name), [word])] = 2 * len(rules) + 1
    grammar = Grammar(Nonterminal("A"), weights)
    chart = Chart.at_start(grammar)
    for word in words:
        _, chart = chart.read(grammar.emission(word))
        assert chart.next_words().sum() + chart.end == pytest.approx(1)


def test_a_long_sentence_does_not_underflow():
    grammar = Grammar.from_text("S -> 'a' S [1e-06] | 'b' [0.999999]")
    chart = Chart.at_start(grammar)
    for _ in range(100):
        probability, chart = chart.read(grammar.emission("a"))
    assert probability == pytest.approx(1e-6)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("S -> 'a' [0.5]", "sum to 1"),
        ("S -> dog [1.0]", "no rule for dog"),
        ("S -> S 'a' [1.0]", "No rule lets S end"),
        ("S -> S S [0.6] | 'a' [0.4]", "less than 1"),
        ("S -> 'a' [0.5] | [0.5]", "is empty"),
        ("S -> 'a' | 'b' [1.0]", "has no probability"),
        ("", "no grammar"),
    ],
)
def test_a_grammar_that_is_no_distribution_is_refused(text, fault):
    with pytest.raises(GazeError, match=fault):
        Grammar.from_text(text)


def test_a_treebanks_rules_have_nltks_probabilities():
    trees = parse_trees(2 * TREES.replace("The", "the"), "trees")
    theirs = induce_pcfg(Nonterminal("ROOT"), [rule for one in trees for rule in one.productions()])
    assert str(trees[0]) == "(ROOT (S (NP (DT the) (NN dog)) (VP (VBD slept)) (. .)))"
    assert induce(trees).probability == pytest.approx(
        {Production(rule.lhs(), rule.rhs()): rule.prob() for rule in theirs.productions()}
    )


def test_annotate_prices_an_unknown_word_as_one_seen_once(tmp_path, capsys):
    (tmp_path / "a.mrg").write_text(TREES)
    (tmp_path / "README").write_text("Four trees.")
    words = analysis.annotate("The fox slept.", "en", parser="none", grammar=tmp_path)
    assert list(words["surprisal_grammar"]) == pytest.approx([0, 2, -log2(3 / 4)])
    assert list(words["unknown_to_grammar"]) == [False, True, False]
    assert "Files without trees were not read (1)" in capsys.readouterr().err


def test_the_command_counts_what_it_cannot_parse_and_gives_no_infinity(tmp_path, capsys, strings):
    (tmp_path / "rules.pcfg").write_text(FINITE)
    lines = ["The old man sank.", "The boat old man.", "The ship sank.", "The old.", "the " * 121]
    (tmp_path / "text.txt").write_text("\n\n".join(lines))
    options = ["--language", "en", "--parser", "none", "--grammar", str(tmp_path / "rules.pcfg")]
    output = tmp_path / "words.csv"
    assert main(["annotate", str(tmp_path / "text.txt"), *options, "-o", str(output)]) == 0

    bits = pd.read_csv(output).groupby("text")["surprisal_grammar"].agg(list).tolist()
    assert sum(bits[0]) == pytest.approx(
        -log2(beginning_with(strings, ["the", "old", "man", "sank"]))
    )
    assert np.isnan(bits[1]).tolist() == [False, False, True, True]
    assert np.isnan(bits[2]).tolist() == [False, True, False]
    assert not np.isnan(bits[3]).any()
    assert np.isnan(bits[4]).all()
    printed = capsys.readouterr().err
    assert "1 are unknown to that grammar, and 124 have no surprisal" in printed
    assert printed.count(": 1 of 5.") == 3


def test_in_a_study_the_grammars_surprisal_replaces_the_datas_own(tmp_path):
    (tmp_path / "rules.pcfg").write_text("S -> W W [1.0] \n W -> 'a' [0.25] | 'b' [0.75]")
    rows = pd.DataFrame({"position": [1, 2], "word": "a", "tfd": 200, "surprisal_grammar": 9})
    rows.assign(participant="p", trial=1, item=1).to_csv(tmp_path / "rows.csv", index=False)
    study = analysis.Study(
        title="t",
        data={"files": tmp_path / "rows.csv"},
        annotate={"language": "en", "parser": "none", "grammar": tmp_path / "rules.pcfg"},
        measures="tfd",
    )
    assert analysis.Experiment(study).readings["surprisal_grammar"].tolist() == [2, 2]


# Particles


def test_many_particles_converge_on_the_exact_probabilities():
    words = ["the", "old", "man", "the", "boat"]
    result = run_particles(Grammar.from_text(FINITE), words, 2, ["N"], particles=3000, runs=3)
    as_noun = 0.5 * 0.5 / (0.5 * 0.5 + 0.1 * 0.3)
    assert result["exact"][2:].tolist() == pytest.approx([as_noun, 0, 0, 0])
    assert result["share"][2:].tolist() == pytest.approx([as_noun, 0, 0, 0], abs=0.02)

    rules = ATTACHMENT.replace("'keep' NP", "V NP").replace("| 'dogs' [0.4]", "| N [0.4]")
    rules += "V -> 'keep' [1.0] \n M -> 'dogs' [1.0] \n"
    rules += "N -> 'keep' [0.5] | M N [0.2] | 'dogs' [0.3]"
    words = ["dogs", "keep", "dogs", "keep", "with", "we"]
    result = run_particles(Grammar.from_text(rules), words, 2, ["M"], particles=3000, runs=3)
    assert 0.1 < result["exact"][2] < 0.9
    assert result["share"][2:].tolist() == pytest.approx(result["exact"][2:].tolist(), abs=0.03)


def test_one_particle_survives_the_garden_path_as_often_as_it_guesses_right():
    words = ["the", "old", "man", "the", "boat"]
    result = run_particles(Grammar.from_text(FINITE), words, 2, ["N"], particles=1, runs=3000)
    as_verb = 0.1 * 0.3 / (0.5 * 0.5 + 0.1 * 0.3)
    assert result["survival"].tolist() == pytest.approx([1, 1, 1, *[as_verb] * 3], abs=0.02)


# Uncertain input


def test_the_error_signal_is_that_of_enumerating_every_reading(strings):
    noise = 1.5
    seen = ["the", "old", "man"]
    grammar = Grammar.from_text(FINITE)

    @cache
    def weight(written, word):
        return exp(-edit_distance(written, word) / noise)

    # Each word seen was some word or none, and after it some word or none was missed.
    slots = [word for one in seen for word in (one, "")]
    before = defaultdict(float)
    for written in product(["", *grammar.words], repeat=len(slots)):
        before[tuple(filter(None, written))] += prod(map(weight, written, slots))
    prefixes = defaultdict(float)
    for string, p in strings.items():
        for end in range(len(string) + 1):
            prefixes[string[:end]] += p
    readings = [reading for reading in before if reading in prefixes]
    old = np.array([before[reading] * prefixes[reading] for reading in readings])
    new = np.array(
        [
            before[reading]
            * sum(
                weight(word, "the") * prefixes.get((*reading, word) if word else reading, 0)
                for word in ["", *grammar.words]
            )
            for reading in readings
        ]
    )
    old, new = old / old.sum(), new / new.sum()

    reader = NoisyReader(grammar, noise, beam=1000)
    revision = reader.revise(reader.read(seen), "the")
    ours = revision.set_index("reading").loc[[" ".join(reading) for reading in readings]]
    assert ours["after"].tolist() == pytest.approx(new)
    assert error_signal(revision) == pytest.approx((new * np.log2(new / old)).sum())
