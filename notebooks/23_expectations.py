# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Expectations from a grammar
#
# Levy (2011) argues that readers use a probabilistic grammar word by word, and shows three models
# of that. Our copy of the paper lacks its trees, its figures and its grammar (13), and its corpora
# are not available. So each part here is one of three kinds:
#
# - **Rebuilt** from the paper's text: the English and Chinese rules, and the trees of its
#   sentences (3), (4) and (7).
# - **Reconstructed** from what the text lets us infer: the probabilities of grammar (13).
# - **Applied to other data**: surprisal and reading times, the garden path of Figure 1, and the
#   uncertain input of Figures 4 and 5. Their numbers cannot be compared with the paper's, only
#   their directions.

# %% tags=["parameters"]
study = "expectations"
out = ""
settings = "fast"

# %%
from collections import Counter
from random import Random

import numpy as np
import pandas as pd
import seaborn as sns
from nltk import CFG, ChartParser

import analysis
from analysis.core.errors import listed
from analysis.core.log import Log
from analysis.core.schema import surprisal_columns
from analysis.report import plots
from analysis.report.labels import measure_label, p_label, span
from analysis.sources import locate
from analysis.study.annotation import read_sources
from analysis.text.grammars.chart import prefix_probability, string_probability
from analysis.text.grammars.grammar import Grammar
from analysis.text.grammars.induction import induce, refined
from analysis.text.grammars.scoring import score_sentence, trees_in
from replications.kuribayashi2021.predictive_power import predictive_power
from replications.levy2011.noisy_channel import NoisyReader, error_signal
from replications.levy2011.particles import run_particles

study = analysis.load_study(study)
report = analysis.Report(study, out, settings)

# %% [markdown]
# ## One rule tells English from Chinese
#
# *Rebuilt.* The two languages share their rules, except that a prepositional phrase (PP) follows
# the verb phrase (VP) in English and precedes it in Chinese. With the other language's order, a
# sentence should have no tree.

# %%
SHARED = "S -> NP VP \n NP -> N \n VP -> V NP | V \n PP -> P NP"
ORDER = {"English": "VP -> VP PP", "Chinese": "VP -> PP VP"}
WORDS = """
    N -> 'I' | 'Tianjin' | 'They' | 'enthusiasm' | 'me' | '我' | '天津' | '他们' | '热情'
    V -> 'lectured' | 'expressed' | '报告' | '表示'
    P -> 'in' | 'to' | '在' | '对'
"""
SENTENCES = [
    ("English", "I lectured in Tianjin"),
    ("Chinese", "我 在 天津 报告"),
    ("English", "They expressed enthusiasm to me"),
    ("Chinese", "他们 对 我 表示 热情"),
]


def parses(rules: str, sentence: str) -> list:
    """Return every tree that these rules give to the sentence."""
    return list(ChartParser(CFG.fromstring(rules)).parse(sentence.split()))


rows = []
for language, sentence in SENTENCES:
    found = {name: parses(f"{SHARED} \n {rule} {WORDS}", sentence) for name, rule in ORDER.items()}
    (tree,) = found.pop(language)
    (others,) = found.values()
    rows.append((sentence, len(others), tree.pformat(margin=200)))
examples = pd.DataFrame(rows, columns=["sentence", "trees_in_the_other_order", "tree"])
report.table(examples, "examples", "The one tree of each of the paper's sentences (3) and (4).")

# %% [markdown]
# ## The probability of a tree, a sentence and its beginning
#
# *Reconstructed.* The paper multiplies ten rules for 我 在 天津 报告 (“I lecture in Tianjin”):
# 1.0 × 0.7 × 0.5 × 0.3 × 1.0 × 1.0 × 0.7 × 0.5 × 0.3 × 1.0. Read from the top of the tree down,
# those factors give the probabilities below. Its text has 0.4 for VP → V NP as an example, which
# does make the three VP rules add up to 1. We give the rest of NP's probability to its one other
# rule, and set the two rules for a phrase with 的 (DeP) to be equal. Reproducing the product is
# therefore a check of our reading and our code, and no more.
#
# A sentence's probability is the sum over its trees, and that of a beginning is the sum over all
# the sentences that begin so, which are infinitely many. A word's surprisal is how many times it
# halves that probability.

# %%
PHRASES = """
    S -> NP VP [1.0]
    NP -> N [0.7] | DeP NP [0.3]
    VP -> V NP [0.4] | V [0.3] | PP VP [0.3]
    PP -> P NP [1.0]
    DeP -> VP De [0.5] | NP De [0.5]
    De -> '的' [1.0]
    P -> '在' [1.0]
"""
chinese = Grammar.from_text(PHRASES + "N -> '我' [0.5] | '天津' [0.5] \n V -> '报告' [1.0]")
rules = pd.DataFrame(chinese.probability.items(), columns=["rule", "probability"])
report.table(rules.astype({"rule": str}), "rules", "Grammar (13), reconstructed.", folded=True)


def trees_of(grammar: Grammar, sentence: list[str]) -> list:
    """Return every tree that the grammar gives to the sentence."""
    return list(ChartParser(CFG(grammar.start, list(grammar.probability))).parse(sentence))


sentence = ["我", "在", "天津", "报告"]
(tree,) = trees_of(chinese, sentence)
prefixes = pd.DataFrame({"word": sentence})
prefixes["probability"] = [prefix_probability(chinese, sentence[:end]) for end in range(1, 5)]
prefixes["surprisal"] = score_sentence(chinese, sentence).surprisal
report.finding(
    f"With a grammar reconstructed from the paper's own factors, the tree of {' '.join(sentence)} "
    f"has the probability {chinese.tree_probability(tree):.6f}, where the paper prints 0.011025. "
    f"Word by word, the sentence comes to {string_probability(chinese, sentence):.6f}. That checks "
    "our code, and not the paper."
)
caption = "The probability that a sentence begins with the words so far."
report.table(prefixes, "prefixes", caption, headings={"surprisal": "Surprisal (bits)"})

# %% [markdown]
# ## Who is in America?
#
# *Rebuilt, with word probabilities that we set to be equal.* Sentence (7) is
# 在 美国 的 教授 的 女儿 学过 汉语, “The daughter of the professor in America has studied
# Mandarin”. The paper's rules attach 的 to a VP and not to a PP, so 在 must be a verb here, “to be
# in”. Trees that use the same rules are equally probable, so this grammar prefers no meaning.

# %%
NOUNS = "N -> '美国' [0.25] | '教授' [0.25] | '女儿' [0.25] | '汉语' [0.25]"
larger = Grammar.from_text(f"{PHRASES} {NOUNS} \n V -> '在' [0.5] | '学过' [0.5]")
sentence = ["在", "美国", "的", "教授", "的", "女儿", "学过", "汉语"]

rows = []
for tree in trees_of(larger, sentence):
    phrases = {"".join(phrase.leaves()) for phrase in tree.subtrees(lambda t: t.label() == "NP")}
    meaning = "the daughter is at the home of America's professor"
    if "在美国的教授" in phrases:
        meaning = "the professor is in America"
    elif "教授的女儿" in phrases:
        meaning = "the daughter is in America"
    share = larger.tree_probability(tree) / string_probability(larger, sentence)
    rows.append((meaning, share, tree[0].pformat(margin=200)))
readings = pd.DataFrame(rows, columns=["meaning", "share", "subject"]).sort_values("meaning")
report.finding(
    "The paper shows two trees for its sentence (7). With 在 taken as a verb, its rules give "
    f"{len(readings)}: {'; '.join(readings['meaning'])}. Each has "
    f"{span(readings['share'], '.0%')} of the sentence's probability."
)
report.table(readings, "ambiguity", "The trees of sentence (7), by their subjects.")

# %% [markdown]
# ## A treebank's grammar and reading times
#
# *Applied to other data.* From here on the rules and their probabilities are counted in a treebank.
# Does its surprisal go with that of other models, and does it predict reading? Predictive power is
# the gain in log-likelihood per word on held-out sentences, when the surprisal of a word and the
# two before joins their frequency and length; 0.01 makes each observed time 1% more likely.
#
# In the UCL data, `psg` is the surprisal of words under a far larger phrase-structure grammar, and
# `psg_pos` that of their parts of speech. A word that our grammar does not know is priced as one
# that it saw once, which flatters its perplexity.

# %%
source = study.annotate.grammar if study.annotate else None
trees = trees_in(read_sources(locate(source, study.folder), Log())) if source else []
report.require(trees, "English Penn trees, under “annotate.grammar” in the study file")
experiment = analysis.Experiment(study, all_columns=False)
words = experiment.words.rename(columns={"psg_pos": "surprisal_psg_pos"})
report.say(f"The treebank has {len(trees):,} trees. " + " ".join(experiment.log.sentences))

power = predictive_power(
    words,
    measures=study.graded_measures,
    group=study.groups,
    conditions=study.splits,
    seed=study.seed,
)

if report.has(len(power) and not study.group, "one group, with 100 words in 10 sentences"):
    ranks = power.groupby("measure")["delta_loglik"].rank(ascending=False)
    ours = power.assign(rank=ranks).query("model == 'grammar'")
    results = listed(
        f"{row.delta_loglik:.3f} for {measure_label(row.measure)} ({p_label(row.p)})"
        for row in ours.itertuples()
    )
    others = power.query("model != 'grammar'")
    among = ""
    if len(others):
        among = (
            f" It ranks {span(ours['rank'], '.0f')} of {power['model'].nunique()} surprisals. "
            f"Over the measures, the others gain {span(others['delta_loglik'], '.3f')}."
        )
    report.finding(
        "Beyond frequency and length, the treebank grammar's surprisal predicts reading times "
        f"significantly for {(ours['p'] < 0.05).sum()} of {len(ours)} measures. It changes the "
        f"held-out log-likelihood per word by {results}.{among}"
    )
    caption = "Each surprisal's gain in log-likelihood per word. The CSV adds p and perplexity."
    shown = ["model", "delta_loglik"]
    report.table(power, "predictive_power", caption, show=shown, across="measure")

# %% [markdown]
# Any two surprisals agree somewhat, since rare words surprise every model. The second correlation
# is of what is left once frequency and length are taken out.

# %%
columns = {column: model for model, column in surprisal_columns(words).items()}
inner = words.query("relative_position < 1 and frequency > 0").dropna(subset=list(columns))
bits = inner[list(columns)].rename(columns=columns)
lexical = np.column_stack([np.ones(len(inner)), np.log(inner["frequency"]), inner["length"]])
beyond = bits - lexical @ np.linalg.lstsq(lexical, bits)[0]
agreement = pd.DataFrame({"r": bits.corr()["grammar"], "partial_r": beyond.corr()["grammar"]})
agreement = agreement.drop("grammar")
if "psg" in agreement.index:
    psg = agreement.loc["psg"]
    report.finding(
        f"Over {len(inner):,} words, that surprisal correlates {psg['r']:.2f} with the data's own "
        f"psg, and {psg['partial_r']:.2f} once both are adjusted for frequency and length."
    )
report.table(
    agreement.reset_index(names="model"),
    "agreement",
    "The correlation of each surprisal with the treebank grammar's.",
    headings={"r": "r", "partial_r": "r beyond frequency and length"},
    optional=True,
)

# %% [markdown]
# ## The grammar for the two English effects
#
# No rule below is chosen or tuned by us: all are counted in the treebank. But we made two choices.
#
# First, Penn's labels tell neither a main verb's phrase from a participle's, nor a preposition from
# a conjunction, and the paper's examples turn on both. The *refined* labels mark those two things
# in every tree. The *plain* labels are shown beside them.
#
# Second, the treebank is small, and lacks some of the sentences' words or their uses. We give each
# of those a count of one. The tags are NN for a noun, JJ an adjective, RB an adverb, VB and VBP a
# verb, VBD its past tense and VBN its participle.

# %%
SET = {
    "play": {"NN": 1},
    "fool": {"NN": 1},
    "smiled": {"VBD": 1},
    "tossed": {"VBD": 1, "VBN": 1},
}
CONTENT = ["excellent", "rarely", "coach", "toward", "player", "thrown", *SET]


def entries_for(treebank: list, given: dict = SET) -> dict:
    """Return each content word's counts by tag, from the treebank and from the counts we set."""
    counted = {word: Counter() for word in CONTENT}
    for tree in treebank:
        for word, tag in tree.pos():
            if word.lower() in counted:
                counted[word.lower()][tag] += 1
    return {word: {**tags, **given.get(word, {})} for word, tags in counted.items()}


refined_trees = [refined(tree) for tree in trees]
entries = entries_for(refined_trees)
report.require(all(entries.values()), "a treebank with the words of the paper's sentences")
grammar = induce(refined_trees, entries)
plain = induce(trees, entries_for(trees))

rows = [
    (word, tag, "set by us" if tag in SET.get(word, {}) else "the treebank", count)
    for word, tags in entries.items()
    for tag, count in tags.items()
]
lexicon = pd.DataFrame(rows, columns=["word", "tag", "source", "count"])
report.table(lexicon, "lexicon", "The counts of the sentences' content words.")

# %% [markdown]
# ## A garden path, with few analyses at a time
#
# *Applied to other data (Figure 1).* In “The excellent play the fool rarely”, *play* looks like a
# noun, and turns out to be the verb. The control is the paper's paraphrase, “The excellent people
# play the fool rarely”. The exact probability of the noun analysis is summed over all trees. The
# parser keeps 30 partial trees, its particles, drawn at random by their probability, and fails
# when none can take the next word or end the sentence.

# %%
GARDEN_PATH = ["the", "excellent", "play", "the", "fool", "rarely", "."]
CONTROL = ["the", "excellent", "people", "play", "the", "fool", "rarely", "."]
RUNS = 500


def parse(
    grammar: Grammar, sentence: list[str], particles: int = 30, runs: int = RUNS
) -> pd.DataFrame:
    """Run the particle parser, and track the analysis of "play" as a noun."""
    place = sentence.index("play")
    return run_particles(grammar, sentence, place, ["NN"], particles, runs, seed=study.seed)


parsed = {"Garden path": parse(grammar, GARDEN_PATH), "Control": parse(grammar, CONTROL)}
path, control = parsed.values()
report.finding(
    "We set the count of “play” as a noun to one. "
    f"In the garden-path sentence the noun analysis has the probability {path['exact'][2]:.2f} at "
    f"“play”, {path['exact'][3]:.2f} at the next word and {path['exact'].iloc[-1]:.3f} at the end. "
    f"Thirty particles get past that next word in {path['survival'][3]:.0%} of {RUNS:,} runs, "
    f"where the paper's fail almost half the time. They finish the sentence in "
    f"{path['survival'].iloc[-1]:.0%}, and the control in {control['survival'].iloc[-1]:.0%}."
)

figure = plots.new_figure(height=3.4)
for axes, (name, rows) in zip(figure.subplots(1, 2, sharey=True), parsed.items(), strict=True):
    axes.plot(rows["exact"], "o-", color=plots.ORANGE, label="“play” as a noun")
    axes.plot(1 - rows["exact"], "s-", color=plots.BLUE, label="“play” as a verb")
    axes.plot(rows["survival"], "k:", marker="x", label="Runs in which 30 particles survive")
    axes.set_xticks(rows.index, rows["word"], rotation=30)
    axes.set(title=name, ylabel="Probability")
figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
report.figure(
    figure,
    "garden_path",
    "The exact probability of each analysis after each word, and the parser's survival.",
    alt="For the garden path and its control, lines for the two analyses and for survival.",
)
report.table(
    pd.concat(parsed, names=["sentence"]).reset_index("sentence"),
    "garden_path",
    "The probability that “play” is a noun, exactly and by 30 particles, and their survival.",
    show=["sentence", "word", "exact", "share", "survival"],
    headings={"exact": "Noun, exactly", "share": "Noun, by particles", "survival": "Survival"},
)

# %% [markdown]
# A broad grammar has some rule for nearly any string, so particles can survive on a wrong analysis:
# to survive is not to understand. With more particles the estimate should close in on the exact
# values. The last two rows change our two choices.

# %%
more_noun = induce(refined_trees, entries_for(refined_trees, SET | {"play": {"NN": 10}}))
variants = [("refined", grammar, count) for count in (3, 30, 300, 3000)]
variants += [("plain labels", plain, 30), ("“play” counted 10 times as a noun", more_noun, 30)]

rows = []
for name, variant, count in variants:
    runs = min(RUNS, 15_000 // count)
    result = parse(variant, GARDEN_PATH, count, runs)
    error = result["error"].max()
    finished = parse(variant, CONTROL, count, runs)["survival"].iloc[-1]
    rows.append((name, count, runs, error, result["survival"].iloc[-1], finished))
columns = ["grammar", "particles", "runs", "largest_error", "finishes_path", "finishes_control"]
report.table(
    pd.DataFrame(rows, columns=columns),
    "particles",
    "A run's mean error in the noun analysis's probability, at the word where that is largest, and "
    "the share of runs that finish.",
    headings={"finishes_path": "Finishes the garden path", "finishes_control": "The control"},
    labels=["particles"],
)

# %% [markdown]
# ## A reader who is unsure of the words
#
# *Applied to other data (Figures 4 and 5).* “The coach smiled at the player tossed the frisbee” is
# hard at *tossed*, although the words before rule out a main verb. In the paper's account the
# reader is not sure of those words: *at* may have been *as*, after which a main verb is fine.
#
# The reader weighs each string that the text may have been by its probability under the grammar,
# times exp(−distance / noise). The distance is in letters changed, added or lost, and any word of
# the treebank may stand in for any other. The *error identification signal* is how far a word moves
# that belief about the words before it, as a Kullback–Leibler divergence. The paper predicts that
# it is larger at *tossed* than at *thrown*, which cannot be a main verb, and smaller after
# *toward*, which looks like no conjunction.
#
# Our copy gives no levels of noise. Ours run from a reader who nearly always sees what is there to
# one who hardly ever does. Above 0.35 the belief is spread over more strings than we follow, so the
# values are rough.

# %%
NOISE = 0.25
LEVELS = [0.15, NOISE, 0.35, 0.5, 0.75]


def revisions(grammar: Grammar, noise: float, beam: int = 200) -> dict:
    """For each preposition and verb, return the reader's belief before and after the verb."""
    reader = NoisyReader(grammar, noise, beam)
    revised = {}
    for preposition in ("at", "toward"):
        belief = reader.read(["the", "coach", "smiled", preposition, "the", "player"])
        for verb in ("tossed", "thrown"):
            revised[f"{preposition}, {verb}"] = reader.revise(belief, verb)
    return revised


def signals(grammar: Grammar, noise: float = NOISE, beam: int = 200) -> dict:
    """Return the error identification signal for each preposition and verb."""
    return {name: error_signal(one) for name, one in revisions(grammar, noise, beam).items()}


beliefs = revisions(grammar, NOISE)
at_tossed, at_thrown = beliefs["at, tossed"], beliefs["at, thrown"]
posterior = at_tossed.rename(columns={"after": "tossed"}).assign(thrown=at_thrown["after"])
posterior = posterior.nlargest(6, "tossed")
riser = posterior.loc[(posterior["tossed"] - posterior["before"]).idxmax()]
report.finding(
    f"At a noise of {NOISE}, “tossed” raises the belief that the text said “{riser['reading']}” "
    f"from {riser['before']:.3f} to {riser['tossed']:.3f}. After “thrown” it is "
    f"{riser['thrown']:.3f}."
)
report.table(
    posterior,
    "posterior",
    "The probability of the likeliest readings of “the coach smiled at the player”.",
    headings={"before": "Before the verb", "tossed": "After tossed", "thrown": "After thrown"},
)

# %%
grammars = {"Refined labels": grammar, "Plain labels": plain}
by_noise = pd.DataFrame(
    {"labels": name, "noise": noise, **signals(variant, noise)}
    for name, variant in grammars.items()
    for noise in LEVELS
)
long = by_noise.melt(["labels", "noise"], var_name="words", value_name="signal")
panels = plots.Panels(long, by=["labels"], height=3.2, sharey=True)
for axes, rows in panels:
    sns.lineplot(rows, x="noise", y="signal", hue="words", style="words", markers=True, ax=axes)
    axes.set_xticks(LEVELS)
report.figure(
    panels.finish(x="Noise (letters)", y="Error identification signal (bits)"),
    "error_signal",
    "The signal at the verb, for each preposition and verb.",
    alt="The signal over the level of noise for four sentences, with refined and plain labels.",
)


def with_ratios(table: pd.DataFrame) -> pd.DataFrame:
    """Add two ratios of error signals. The paper predicts that both ratios are above 1."""
    over_thrown = table["at, tossed"] / table["at, thrown"]
    over_toward = table["at, tossed"] / table["toward, tossed"]
    return table.assign(tossed_over_thrown=over_thrown, at_over_toward=over_toward)


def in_words(table: pd.DataFrame) -> str:
    """Describe the range of the two ratios in words."""
    return (
        f"the signal at “tossed” is {span(table['tossed_over_thrown'], '.1f')} times that at "
        f"“thrown”, and {span(table['at_over_toward'], '.1f')} times that at “tossed” with "
        "“toward” for “at”"
    )


by_noise = with_ratios(by_noise)
with_refined, with_plain = (rows for _, rows in by_noise.groupby("labels", sort=False))
is_as_predicted = (with_refined[["tossed_over_thrown", "at_over_toward"]] > 1).all(axis="columns")
sentences = [
    "The paper predicts a larger error signal at “tossed” than at “thrown”, whatever the noise, "
    "and a smaller one with “toward” for “at”. With labels that tell main verbs from participles, "
    f"both come out at {is_as_predicted.sum()} of {len(LEVELS)} levels of noise."
]
for rows in (with_refined[is_as_predicted], with_refined[~is_as_predicted]):
    if len(rows):
        sentences.append(f"At a noise of {listed(rows['noise'])}, {in_words(rows)}.")
sentences.append(f"With the treebank's plain labels, {in_words(with_plain)}.")
report.finding(" ".join(sentences))
caption = "The signal in bits, and the two ratios."
report.table(by_noise, "error_signal", caption, labels=["noise"])

# %% [markdown]
# ## How far does that depend on the grammar?
#
# The counts for *tossed* are ours, so they are varied. If it can only be a participle, it is like
# *thrown* in all but spelling, and the effect should go. The rules' probabilities are varied by
# counting them in random halves of the treebank. And since the reader follows only the 200
# likeliest strings, two rows follow four times as many.

# %%
TOSSED = {
    "“tossed” 9 times in 10 a past tense": {"VBD": 1.8, "VBN": 0.2},
    "“tossed” 1 time in 10 a past tense": {"VBD": 0.2, "VBN": 1.8},
    "“tossed” never a past tense": {"VBN": 2},
}
rows = {"as above": signals(grammar), "800 strings followed": signals(grammar, beam=800)}
rows["800 strings, at a noise of 0.5"] = signals(grammar, noise=0.5, beam=800)
for name, counts in TOSSED.items():
    rows[name] = signals(induce(refined_trees, entries | {"tossed": counts}))
random = Random(study.seed)
for number in range(1, 11):
    half = random.sample(refined_trees, len(trees) // 2)
    rows[f"half {number}"] = signals(induce(half, entries))

dependence = with_ratios(pd.DataFrame(rows).T)
halves = dependence.filter(like="half", axis="index")
_, seldom, never = (dependence.loc[[name]] for name in TOSSED)
report.finding(
    f"At a noise of {NOISE}, in ten random halves of the treebank, {in_words(halves)}. "
    f"If “tossed” is a past tense only 1 time in 10, {in_words(seldom)}. If it never is, "
    f"{in_words(never)}."
)
caption = f"The signal in bits and the two ratios, with refined labels and a noise of {NOISE}."
report.table(dependence.reset_index(names="variant"), "dependence", caption)
