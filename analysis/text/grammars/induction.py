"""Penn trees -> a grammar whose probabilities are the rules' relative frequencies."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import regex
from nltk import Nonterminal, Production, Tree

from analysis.core.errors import GazeError
from analysis.text.grammars.grammar import Grammar

ROOT = "ROOT"
COMMENT = r"(?m)^(#|\*x\*|<).*"  # The Chinese Treebank has lines of markup between its trees.
FINITE_VERBS = ("VBD", "VBP", "VBZ", "MD")

UNKNOWN = "<unknown>"
BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
ENDINGS = ("ing", "ed", "ly", "ion", "er", "est", "al", "ic", "y", "s")
CONTRACTION = r"\bcan(?=not\b)|\w+(?=n't\b)|n't\b|(?<=\w)'(?:s|re|ve|ll|d|m)\b"
TOKEN = rf"(?i){CONTRACTION}|\d+(?:[.,:]\d+)+|\w+|\.\.\.|\S"


def holds_trees(text: str) -> bool:
    """Whether the text opens with a bracket, after any comments."""
    return regex.sub(COMMENT, "", text).lstrip().startswith("(")


def parse_trees(text: str, name: str) -> list[Tree]:
    """Each tree of the file called `name`, under a `ROOT`, without traces and function tags."""
    try:
        trees = Tree.fromstring(f"(FILE {regex.sub(COMMENT, '', text)})")
    except ValueError as error:
        raise GazeError(f"The brackets of the trees in {name} do not match.") from error
    if not all(isinstance(tree, Tree) for tree in trees):
        raise GazeError(f"{name} has text between its trees.")
    rooted = [Tree(ROOT, tree if tree.label() in ("", ROOT, "TOP") else [tree]) for tree in trees]
    return [cleaned for tree in rooted for cleaned in _cleaned(tree)]


def induce(trees: Sequence[Tree], added: Mapping[str, Mapping[str, float]] = {}) -> Grammar:
    """Words are in lower case, and those that occur once stand for unknown words of their look.

    `added` gives some words' counts under each tag, in place of the treebank's.

    >>> trees = [Tree.fromstring(f"(ROOT (V Go) (ADV {word}))") for word in ("home", "on", "on")]
    >>> grammar = induce(trees)
    >>> sorted(grammar.words), grammar.unlisted
    (['<unknown>', 'go', 'on'], {'<unknown>': 1})
    """
    leaves = Counter(word for tree in trees for word in tree.leaves())
    spelling = {word: plain(word).lower() for word in leaves}
    occurrences = Counter(spelling[word] for word in leaves.elements())
    rare = [word for word in leaves if occurrences[spelling[word]] == 1]
    classes = {word: unknown_class(word) for word in rare if spelling[word] not in added}
    spelling |= classes

    counts: dict[Production, float] = defaultdict(float)
    for rule, count in Counter(rule for tree in trees for rule in tree.productions()).items():
        children = [spelling.get(symbol, symbol) for symbol in rule.rhs()]
        if children[0] not in added:
            counts[Production(rule.lhs(), children)] += count
    for word, tags in added.items():
        counts |= {Production(Nonterminal(tag), [word]): count for tag, count in tags.items()}
    return Grammar(Nonterminal(ROOT), counts, unlisted=dict(Counter(classes.values())))


def refined(tree: Tree) -> Tree:
    """An English tree with two distinctions that Penn's labels lack (Klein and Manning, 2003).

    A verb phrase and its clause are marked with the form of their verb, which tells a main verb
    from a participle. An IN is marked with its phrase: a preposition's, or a conjunction's.

    >>> print(refined(Tree.fromstring("(S (NP (PRP We)) (VP (VBD sat) (PP (IN by))))")))
    (S^finite (NP (PRP We)) (VP^finite (VBD sat) (PP (IN^PP by))))
    """
    children = [refined(child) if isinstance(child, Tree) else child for child in tree]
    phrases = [child for child in children if isinstance(child, Tree)]
    for child in phrases:
        if child.label() == "IN":
            child.set_label("IN^SBAR" if tree.label() == "SBAR" else "IN^PP")
    forms = [form for child in phrases if (form := _verb_form(child.label()))]
    is_marked = tree.label() in ("VP", "S") and forms
    return Tree(f"{tree.label()}^{forms[0]}" if is_marked else tree.label(), children)


def plain(token: str) -> str:
    """With brackets as themselves, and one kind of quotation mark and of apostrophe."""
    return regex.sub("``|''|[“”]", '"', regex.sub("[‘’]", "'", BRACKETS.get(token, token)))


def tokens_of(word: str, vocabulary: Collection[str]) -> list[str]:
    """The word itself if the grammar has it, and else its parts as the Penn Treebank has them.

    Each is spelt as in the vocabulary. Punctuation is left out for a grammar that lacks it.

    >>> tokens_of("“Didn’t,”", {"did", "n't", ","})
    ['did', "n't", ',']
    >>> tokens_of("(Mr.", {"mr.", "."}), tokens_of("cannot.", {"can", "not", "."})
    (['mr.'], ['can', 'not', '.'])
    """
    if listed := _as_listed(word, vocabulary):
        return [listed]
    core = regex.fullmatch(r"(?s)(\W*)(.*?)(\.?)(\W*)", word)
    before, middle, stop, after = core.groups() if core else ("", word, "", "")
    if _as_listed(middle + stop, vocabulary):  # An abbreviation.
        middle, stop = middle + stop, ""
    inner = [middle] if _as_listed(middle, vocabulary) else regex.findall(TOKEN, plain(middle))
    parts = [*regex.findall(TOKEN, before), *inner, *regex.findall(TOKEN, stop + after)]
    tokens = [_as_listed(part, vocabulary) or part for part in parts]
    return [token for token in tokens if token in vocabulary or regex.search(r"\w", token)]


def unknown_class(token: str) -> str:
    """What the look of an unknown word says about its part of speech.

    >>> [unknown_class(word) for word in ("Tianjin", "tossed", "1,024", "教授")]
    ['<unknown capital>', '<unknown -ed>', '<unknown number>', '<unknown>']
    """
    if any(map(str.isdigit, token)):
        return "<unknown number>"
    if token[0].isupper():
        return "<unknown capital>"
    return next((f"<unknown -{end}>" for end in ENDINGS if token.endswith(end)), UNKNOWN)


def _verb_form(label: str) -> str:
    if label in FINITE_VERBS:
        return "finite"
    if label in ("VB", "VBG", "VBN", "TO"):
        return label
    return label.partition("^")[2] if label.startswith("VP^") else ""


def _cleaned(tree: Tree | str) -> Iterator[Tree | str]:
    """The tree, unless it has no words."""
    if isinstance(tree, str):
        yield tree
    elif tree.label() != "-NONE-":
        children = [cleaned for child in tree for cleaned in _cleaned(child)]
        if children:
            yield Tree(regex.sub(r"(?<=^[^-=]+)[-=].*", "", tree.label()), children)


def _as_listed(token: str, vocabulary: Collection[str]) -> str:
    spellings = (token, token.lower(), plain(token), plain(token).lower())
    return next((spelling for spelling in spellings if spelling in vocabulary), "")
