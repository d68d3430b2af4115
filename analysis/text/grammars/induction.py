"""Read trees in Penn Treebank format, and estimate a grammar from them.

Each rule's probability is its relative frequency in the trees. This module also splits the words of
a text into the tokens that such a grammar uses.
"""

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
    """Return whether the text looks like trees: after any comments, it starts with a bracket."""
    return regex.sub(COMMENT, "", text).lstrip().startswith("(")


def parse_trees(text: str, name: str) -> list[Tree]:
    """Return the trees in the text, each under a `ROOT` node, without traces or function tags.

    `name` is the file's name, which is used in error messages.
    """
    try:
        trees = Tree.fromstring(f"(FILE {regex.sub(COMMENT, '', text)})")
    except ValueError as error:
        raise GazeError(
            f"The brackets of the trees in {name} do not match. "
            "Look for a missing or extra bracket."
        ) from error
    if not all(isinstance(tree, Tree) for tree in trees):
        raise GazeError(
            f"{name} has text between its trees. Remove that text, or start its lines with #."
        )
    rooted = [Tree(ROOT, tree if tree.label() in ("", ROOT, "TOP") else [tree]) for tree in trees]
    return [cleaned for tree in rooted for cleaned in _cleaned(tree)]


def induce(trees: Sequence[Tree], added: Mapping[str, Mapping[str, float]] = {}) -> Grammar:
    """Return the grammar whose probabilities are the rules' relative frequencies in the trees.

    Words are put in lower case. Each word that occurs only once is replaced by its `unknown_class`,
    so that the grammar can also score words that are not in the trees.

    `added` maps words to their counts under each tag. These counts replace the treebank's counts
    for those words.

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
    """Return an English tree with two distinctions added to its labels (Klein and Manning, 2003).

    A verb phrase and its clause are labelled with the form of their verb, which distinguishes a
    main verb from a participle. The tag IN is labelled with the type of its phrase, which
    distinguishes a preposition from a conjunction.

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
    """Return the token with straight quotation marks, and with brackets for codes such as -LRB-."""
    return regex.sub("``|''|[“”]", '"', regex.sub("[‘’]", "'", BRACKETS.get(token, token)))


def tokens_of(word: str, vocabulary: Collection[str]) -> list[str]:
    """Return the tokens that represent the word in a grammar with this vocabulary.

    A word that is in the vocabulary is one token. Any other word is split as in the Penn Treebank.
    Tokens are spelt as in the vocabulary, and punctuation that is not in the vocabulary is dropped.

    >>> tokens_of("“Didn’t,”", {"did", "n't", ","})
    ['did', "n't", ',']
    >>> tokens_of("(Mr.", {"mr.", "."}), tokens_of("cannot.", {"can", "not", "."})
    (['mr.'], ['can', 'not', '.'])
    """
    if listed := _as_listed(word, vocabulary):
        return [listed]
    core = regex.fullmatch(r"(?s)(\W*)(.*?)(\.?)(\W*)", word)
    before, middle, stop, after = core.groups() if core else ("", word, "", "")
    if _as_listed(middle + stop, vocabulary):  # The full stop belongs to an abbreviation.
        middle, stop = middle + stop, ""
    inner = [middle] if _as_listed(middle, vocabulary) else regex.findall(TOKEN, plain(middle))
    parts = [*regex.findall(TOKEN, before), *inner, *regex.findall(TOKEN, stop + after)]
    tokens = [_as_listed(part, vocabulary) or part for part in parts]
    return [token for token in tokens if token in vocabulary or regex.search(r"\w", token)]


def unknown_class(token: str) -> str:
    """Return the placeholder for an unknown word, based on its digits, capital letter or ending.

    These features give a hint about the word's part of speech.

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
    """Yield the tree without traces and function tags. Yield nothing if no words remain."""
    if isinstance(tree, str):
        yield tree
    elif tree.label() != "-NONE-":
        children = [cleaned for child in tree for cleaned in _cleaned(child)]
        if children:
            yield Tree(regex.sub(r"(?<=^[^-=]+)[-=].*", "", tree.label()), children)


def _as_listed(token: str, vocabulary: Collection[str]) -> str:
    spellings = (token, token.lower(), plain(token), plain(token).lower())
    return next((spelling for spelling in spellings if spelling in vocabulary), "")
