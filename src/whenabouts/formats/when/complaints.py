"""Why a line does not parse, in plain words."""

import difflib

from whenabouts.formats.when import words as lexer
from whenabouts.formats.when.syntax import END, Stuck
from whenabouts.model import relations

_DESCRIPTIONS = {
    "RELATION": "a relation such as before",
    "OPERATOR": "a comparison such as = or <",
    "NAME": "a name",
    "VALUE": "a number, date or duration",
    "PERCENT": "a percentage",
    "PART": ".start, .end or .duration",
    "QUOTED": "a file name in quotes",
    "EXTREME": "latest(…) or earliest(…)",
    "CHAIN": "order or succession",
    END: "the end of the line",
}
_IMPLIED = {  # what goes without saying beside the key
    "OPERATOR": {"=", "+", "-"},
    "VALUE": {"+", "-"},
    "PART": {".duration"},
    "NAME": {"p", "error", "correlation", "horizon", "trend", "shape", "if"},
    "RELATION": {"not", "from", "sampled", "until", "{", "~", "between"},
}
_OPENERS = ("event", "instant", "clock", "unit", "circa", "zone", "include", "prior", "ask")
_OPENERS += ("require", "horizon", "error", "correlation", "always", "eventually")  # type: ignore[assignment]


def complaint(words: list[str], stuck: Stuck) -> tuple[str, str]:
    """The cause and the remedy."""
    expected = _in_words(stuck.expected) if stuck.index else "a statement or a question"
    if stuck.index == len(words):
        return f"the line ends too soon: expected {expected}", ""
    word = words[stuck.index]
    if not lexer.readings(word):
        return "this quotation mark is never closed", "Close it on the same line."
    return f"expected {expected}, but found '{word[:40]}'", _remedy(words, stuck)


def _in_words(terminals: frozenset[str]) -> str:
    shown = terminals.difference(*(_IMPLIED.get(terminal, ()) for terminal in terminals))
    choices = [text for terminal, text in _DESCRIPTIONS.items() if terminal in shown]
    choices += [f"'{terminal}'" for terminal in sorted(shown & lexer.LITERALS)]
    return " or ".join(filter(None, (", ".join(choices[:-1]), "".join(choices[-1:]))))


def _remedy(words: list[str], stuck: Stuck) -> str:
    word = "".join(words[stuck.index : stuck.index + 1 + (words[stuck.index] == ".")])
    keywords = [w for found in sorted(stuck.expected) for w in lexer.CLASSES.get(found, [found])]
    guesses = _like(word, [keyword for keyword in keywords if keyword.islower()])
    if not guesses and stuck.index <= 2:
        guesses = [opener for opener in _like(words[0], _OPENERS) if opener != words[0].lower()]
    if guesses:
        return f"Did you mean '{guesses[0]}'?"
    if "RELATION" in stuck.expected and word.isalpha():
        return (
            f"The relations are: {', '.join(relations.MASKS)}. "
            'A name with spaces or signs goes in "quotes".'
        )
    return 'A name with spaces or signs goes in "quotes".' if "PART" in stuck.expected else ""


def _like(word: str, keywords: list[str] | tuple[str, ...]) -> list[str]:
    return difflib.get_close_matches(word[:40].lower(), keywords, n=1, cutoff=0.7)
