"""Parse model formulas in lme4's notation. A formula is never run as Python code."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NoReturn, Self

import pandas as pd

from analysis.core.errors import GazeError
from analysis.core.variables import OPTIONS, Variable, calibrated

MOST_TERMS = 1000
LETTER = r"(?:[\w.]|[^\x00-\x7f\s])"  # `\w` does not match the vowel signs of Indic scripts.
NAME = rf"(?!\d){LETTER}+"
QUOTED_NAME = r"`(?:[^`\\]|\\[\s\S])*`"
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
TOKEN = rf"{QUOTED_NAME}|{NUMBER}(?!{LETTER})|{LETTER}+|\|\||%in%|\S"
END = ""
TRUTH = {"TRUE": True, "T": True, "FALSE": False, "F": False}
# These functions do not give one number for each row, or have a meaning only as a whole term.
WHOLE_TERMS = ("factor", "poly", "offset")

Term = tuple[Variable, ...]  # A term is the product of these variables.
INTERCEPT: Term = ()


@dataclass(frozen=True)
class RandomTerm:
    """Effects that vary over the levels of a `unit`, which is a grouping factor such as reader.

    The effects of one random term are independent of the effects of every other random term.
    """

    effects: list[Term]
    unit: Term
    correlated: bool


@dataclass(frozen=True)
class Formula:
    """A parsed formula. Each of its `offsets` is a fixed term whose coefficient is 1."""

    response: Variable
    fixed: list[Term]
    random: list[RandomTerm]
    offsets: list[Variable]
    text: str

    @property
    def variables(self) -> list[Variable]:
        """All variables in the formula, without repeats."""
        terms = [(self.response,), *self.fixed] if self.response.name else list(self.fixed)
        for term in self.random:
            terms += [*term.effects, term.unit]
        return variables_of([*terms, tuple(self.offsets)])

    @property
    def predictors(self) -> list[str]:
        """The columns of the fixed terms and the offsets."""
        return columns_of([*variables_of(self.fixed), *self.offsets])

    @property
    def by_unit(self) -> list[list[RandomTerm]]:
        """The random terms of each unit, in the order of the formula."""
        units = dict.fromkeys(frozenset(term.unit) for term in self.random)
        return [[term for term in self.random if set(term.unit) == unit] for unit in units]

    def calibrated(self, data: pd.DataFrame) -> "Formula":
        """Return the formula with the constants that `scale` and `poly` take from the data."""
        new = {variable: calibrated(variable, data) for variable in self.variables}

        def renewed(terms: list[Term]) -> list[Term]:
            return [tuple(new[variable] for variable in term) for term in terms]

        random = [replace(term, effects=renewed(term.effects)) for term in self.random]
        offsets = [new[variable] for variable in self.offsets]
        return Formula(new[self.response], renewed(self.fixed), random, offsets, self.text)


@dataclass(frozen=True)
class StatedTerms:
    """The `fixed` and `random` terms that a user gives to replace the automatic terms."""

    fixed: str | None = None
    random: str | None = None

    def __post_init__(self) -> None:
        if not all(isinstance(part, str | None) for part in (self.fixed, self.random)):
            raise GazeError('Give `fixed` and `random` as text, such as "sound * frequency".')
        if "~" in f"{self.fixed}{self.random}":
            raise GazeError(
                "Each measure is used as the response in turn, so `fixed` and `random` cannot "
                "name a response. Give only the terms, without `y ~`."
            )
        if self.fixed and parse_terms(self.fixed).random:
            raise GazeError("`fixed` has a term with a bar (|). Such terms belong under `random`.")
        if self.random:
            terms = parse_terms(self.random)
            if any(terms.fixed) or not terms.random:
                raise GazeError("Each term of `random` needs a bar, as in (1 | participant).")
        for variable in self.variables:
            if variable.function in ("poly", "offset"):
                raise GazeError(
                    f"`fixed` and `random` cannot have {variable}, because each term is reported "
                    "as one effect. Write a power as I(x^2), or fit the model with `fit_mixed`."
                )

    @property
    def variables(self) -> list[Variable]:
        """The variables of `fixed` and `random`."""
        return parse_terms(f"{self.fixed or 1} + {self.random or 1}").variables

    @property
    def predictors(self) -> list[str]:
        """The columns that `fixed` names."""
        return parse_terms(self.fixed or "1").predictors

    @property
    def transformed(self) -> set[str]:
        """The columns that appear in `fixed` only inside a function, as in log(frequency)."""
        variables = parse_terms(self.fixed or "1").variables
        return set(self.predictors) - {one.name for one in variables if not one.function}

    @property
    def units(self) -> set[str]:
        """The columns that `random` names after a bar, and that are not also predictors."""
        terms = parse_terms(self.random or "1").random
        return {one.column for term in terms for one in term.unit} - set(self.predictors)

    @property
    def columns(self) -> list[str]:
        """The columns that `fixed` or `random` names."""
        return columns_of(self.variables)

    def with_lags(self, lags: Mapping[str, str]) -> Self:
        """Add each of the `lags` to `fixed`, in the same form as the column that it maps to."""
        if not self.fixed:
            return self
        terms = [
            renamed(variable.name if variable.function else quoted(name), {name: lag})
            for lag, name in lags.items()
            for variable in parse_terms(self.fixed).variables
            if variable.columns == [name]
        ]
        return replace(self, fixed=" + ".join([self.fixed, *terms]))

    def with_names(self, names: Mapping[str, str]) -> Self:
        """Return the same terms, with columns renamed from the keys of `names` to its values."""
        return type(self)(*(part and renamed(part, names) for part in (self.fixed, self.random)))


def parse(text: str) -> Formula:
    """Parse the text of a formula into its response, fixed terms and random terms.

    >>> formula = parse("log(rt) ~ a * b + (a || reader) + (1 | text / word)")
    >>> [name_of(term) for term in formula.fixed]
    ['Intercept', 'a', 'b', 'a:b']
    >>> [name_of(term.unit) for term in formula.random]
    ['reader', 'reader', 'text', 'text:word']
    """
    if not isinstance(text, str):
        raise GazeError('The formula must be text, such as "log(rt) ~ sound + (1 | subject)".')
    return _Parser(text).formula()


def quoted(column: str) -> str:
    """Return a column's name as it is written in a formula, with backticks if it needs them.

    >>> quoted("gaze"), quoted("gaze (ms)")
    ('gaze', '`gaze (ms)`')
    """
    if re.fullmatch(NAME, column):
        return column
    return "`" + re.sub(r"([`\\])", r"\\\1", column) + "`"


def parse_terms(text: str) -> Formula:
    """Parse the right side of a formula. The response of the result has an empty name."""
    return _Parser(text).terms(Variable(""))


def renamed(text: str, names: Mapping[str, str]) -> str:
    """Return the text of a formula, with columns renamed from the keys of `names` to its values.

    >>> renamed("a * ab + (a | sub)", {"a": "a b", "sub": "participant"})
    '`a b` * ab + (`a b` | participant)'
    """
    spellings = {quoted(old): quoted(new) for old, new in names.items()}
    # A name before a bracket is a function.
    return re.sub(rf"(?:{TOKEN})\(?", lambda token: spellings.get(token[0], token[0]), text)


def name_of(term: Term) -> str:
    """Return the name of a term, such as "a:b" or "Intercept"."""
    return ":".join(map(str, term)) or "Intercept"


def variables_of(terms: Iterable[Term]) -> list[Variable]:
    """Return the variables of the terms, without repeats, in order of first appearance."""
    return list(dict.fromkeys(variable for term in terms for variable in term))


def columns_of(variables: Iterable[Variable]) -> list[str]:
    """Return the columns that the variables use, without repeats."""
    return list(dict.fromkeys(name for variable in variables for name in variable.columns))


class _Parser:
    """A recursive-descent parser, with one method for each of R's formula operators.

    The methods run from the operator with the lowest precedence to the operator with the highest.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [*re.findall(TOKEN, text), END]
        self.random: list[RandomTerm] = []
        self.seen: list[Variable] = []

    def formula(self) -> Formula:
        response = self.arithmetic()
        if not response.columns:
            self.refuse("its response names no column")
        self.expect("~")
        return self.terms(response)

    def terms(self, response: Variable) -> Formula:
        fixed = self.in_order(self.sum([INTERCEPT], may_be_random=True))
        self.expect(END)
        offsets = [term[0] for term in fixed if len(term) == 1 and term[0].function == "offset"]
        fixed = _without(fixed, [(offset,) for offset in offsets])
        effects = [effect for term in self.random for effect in term.effects]
        if any(variable.function == "offset" for variable in variables_of(fixed + effects)):
            self.refuse("write offset() as a fixed term of its own")
        return Formula(response, fixed, self.random, offsets, self.text)

    def sum(self, terms: list[Term], may_be_random: bool = False) -> list[Term]:
        """Read a sum. Add the terms after + to `terms`, and remove the terms after -."""
        sign: str | None = self.take("+", "-") or "+"
        while sign:
            depth = self.depth_of_bar() if may_be_random and sign == "+" else 0
            if depth == 1:
                self.random_term()
            elif depth > 1:  # lme4 prints (x || unit) as a sum of random terms in brackets.
                self.expect("(")
                terms = self.sum(terms, may_be_random)
                self.expect(")")
            elif sign == "+" and self.take("0"):
                terms = _without(terms, [INTERCEPT])
            else:
                named = [INTERCEPT] if self.take("1") else self.product()
                terms = _once([*terms, *named]) if sign == "+" else _without(terms, named)
            sign = self.take("+", "-")
        return terms

    def product(self) -> list[Term]:
        terms = self.nesting()
        while operator := self.take("*", "/"):
            others = self.nesting()
            if operator == "*":
                terms = _once([*terms, *others, *_crossed(terms, others)])
            else:
                terms = _once([*terms, *_crossed([tuple(variables_of(terms))], others)])
        return terms

    def nesting(self) -> list[Term]:
        terms = self.interaction()
        while self.take("%in%"):
            terms = _crossed(terms, [tuple(variables_of(self.interaction()))])
        return terms

    def interaction(self) -> list[Term]:
        terms = self.power()
        while self.take(":"):
            terms = _crossed(terms, self.power())
        return terms

    def power(self) -> list[Term]:
        """Read a power. `(a + b + c)^2` means the three terms and their two-way interactions."""
        terms = base = self.operand()
        if self.take("^"):
            if len(base) == 1 or not self.tokens[0].isdecimal():
                self.refuse("^ makes interactions, as in (a + b + c)^2; for a power, write I(x^2)")
            for _ in range(1, min(int(self.tokens.pop(0)), len(base))):
                terms = _crossed(terms, base)
        return terms

    def operand(self) -> list[Term]:
        if not self.take("("):
            variable = self.variable()
            self.seen.append(variable)
            return [(variable,)]
        before = list(self.tokens)
        terms = self.sum([])
        inside = before[: len(before) - len(self.tokens)]
        if "0" in inside or ("-", "1") in pairwise(inside):
            self.refuse("write 0 or - 1 outside any brackets")
        self.expect(")")
        return terms

    def variable(self) -> Variable:
        """Read a column's name, or a function with its arguments."""
        name = self.name()
        if not self.take("("):
            return Variable(name)
        if name not in OPTIONS:
            self.refuse(
                f"{name}() is not one of {', '.join(OPTIONS)}; compute the values in a new column "
                "of the data"
            )
        argument = Variable(self.name()) if name == "factor" else self.arithmetic()
        if not argument.columns:
            self.refuse(f"{name}() needs a column")
        options, text = self.options(name)
        self.expect(")")
        return Variable(f"{name}({argument}{text})", name, (argument,), options)

    def options(self, function: str) -> tuple[tuple[float, ...], str]:
        """Read a function's further arguments. Return the value of each option, and their text."""
        options = dict(OPTIONS[function])
        text = ""
        while self.take(","):
            is_named = self.tokens[1:2] == ["="]
            name = self.tokens[0] if is_named else "degree"
            if name not in options:
                self.refuse(f"{function}() takes {' and '.join(['one variable', *options])}")
            del self.tokens[: 2 * is_named]
            is_flag = isinstance(options[name], bool)
            if not re.fullmatch("|".join(TRUTH) if is_flag else NUMBER, self.tokens[0]):
                self.refuse_next("TRUE or FALSE" if is_flag else "a number")
            value = self.tokens.pop(0)
            options[name] = TRUTH[value] if is_flag else float(value)
            text += f", {name} = {value}" if is_named else f", {value}"
        return tuple(options.values()), text

    def arithmetic(self) -> Variable:
        """Read an expression in which the operators have their usual meanings."""
        return self.chain(lambda: self.chain(self.signed, "*", "/"), "+", "-")

    def chain(self, operand: Callable[[], Variable], *operators: str) -> Variable:
        left = operand()
        while operator := self.take(*operators):
            left = _operation(left, operator, operand())
        return left

    def signed(self) -> Variable:
        if self.take("-"):
            value = self.signed()
            return Variable(f"-{value}", "*", (Variable("-1", "number"), value))
        base = self.value()
        return _operation(base, "^", self.signed()) if self.take("^") else base

    def value(self) -> Variable:
        if re.fullmatch(NUMBER, self.tokens[0]):
            return Variable(self.tokens.pop(0), "number")
        if self.take("("):
            inner = self.arithmetic()
            self.expect(")")
            return Variable(f"({inner})", "I", (inner,))
        variable = self.variable()
        if variable.function in WHOLE_TERMS:
            self.refuse(f"{variable} can only be a term, and not a response or an argument")
        return variable

    def name(self) -> str:
        if re.fullmatch(QUOTED_NAME, self.tokens[0]):
            return re.sub(r"(?s)\\(.)", r"\1", self.tokens.pop(0)[1:-1])
        if not re.fullmatch(NAME, self.tokens[0]):
            self.refuse_next("a column's name")
        return self.tokens.pop(0)

    def depth_of_bar(self) -> int:
        """Return the number of brackets around the first bar in the bracket that opens here.

        Return 0 if no bracket opens here, or if the bracket has no bar.
        """
        depth = 0
        for token in self.tokens[1:] if self.tokens[0] == "diag" else self.tokens:
            depth += (token == "(") - (token == ")")
            if depth <= 0 or token in ("|", "||"):
                return depth
        return 0

    def random_term(self) -> None:
        correlated = not self.take("diag")
        self.expect("(")
        effects = self.in_order(self.sum([INTERCEPT]))
        # As in lme4, || makes the terms uncorrelated, but a factor's columns stay correlated.
        parts = [[effect] for effect in effects] if self.tokens[0] == "||" else [effects]
        if not self.take("|", "||"):
            self.refuse_next("'|'")
        if not effects:
            self.refuse("a random term has no effects; give it an intercept or a slope")
        for unit in self.product():
            if any(part.function not in ("", "factor") for part in unit):
                self.refuse("a column's name must follow the bar")
            self.random += [RandomTerm(part, unit, correlated) for part in parts]
        self.expect(")")

    def in_order(self, terms: list[Term]) -> list[Term]:
        """Sort as R does: main effects before interactions, and variables by first appearance."""
        return sorted((tuple(sorted(term, key=self.seen.index)) for term in terms), key=len)

    def take(self, *wanted: str) -> str | None:
        """Remove and return the next token if it is among the `wanted`. Otherwise return None."""
        return self.tokens.pop(0) if self.tokens[0] in wanted else None

    def expect(self, token: str) -> None:
        if self.take(token) is None:
            self.refuse_next(repr(token) if token else "an operator")

    def refuse_next(self, wanted: str) -> NoReturn:
        found = repr(self.tokens[0]) if self.tokens[0] else "its end"
        self.refuse(
            f"it has {found} where {wanted} should be. Write it as y ~ a * b + (a | unit), with "
            "backticks around a name that contains spaces or symbols"
        )

    def refuse(self, reason: str) -> NoReturn:
        raise GazeError(f"The formula {self.text!r} cannot be read: {reason}.")


def _operation(left: Variable, operator: str, right: Variable) -> Variable:
    written = operator if operator in "/^" else f" {operator} "  # As R prints it.
    return Variable(f"{left}{written}{right}", operator, (left, right))


def _crossed(terms: list[Term], others: list[Term]) -> list[Term]:
    return _once([tuple(variables_of([term, other])) for term in terms for other in others])


def _once(terms: list[Term]) -> list[Term]:
    """Return the terms without repeats. The terms a:b and b:a count as the same."""
    first: dict[frozenset[Variable], Term] = {}
    for term in terms:
        first.setdefault(frozenset(term), term)
    if len(first) > MOST_TERMS:
        raise GazeError(f"The formula has over {MOST_TERMS:,} terms. Use fewer interactions.")
    return list(first.values())


def _without(terms: list[Term], unwanted: list[Term]) -> list[Term]:
    return [term for term in terms if set(term) not in map(set, unwanted)]
