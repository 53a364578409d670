"""Small pieces that every part of the terminal output words in the same way."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import zip_longest

from whenabouts.answers.answer import Probability
from whenabouts.model.statements import Quote


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(p: Probability) -> str:
    """Only what is certain reads 100%, and only what is impossible 0%."""
    if p in (0, 1):
        return f"{int(p):.0%}"
    return "<0.1%" if p < 0.001 else ">99.9%" if p > 0.999 else f"{float(p):.1%}"


def chance(p: Probability, error: float) -> str:
    """A probability with its standard error, or the word that it is exact."""
    if p in (0, 1) and not error:
        return f"{percent(p)} ({'certain' if p else 'impossible'})"
    if error:
        return f"{percent(p)} ± {max(error, 0.0001):.2%}"
    short = isinstance(p, Fraction) and p.denominator < 10**6
    return f"{percent(p)} (exactly {p})" if short else f"{percent(p)} (exact)"


def place(quote: Quote, source: str) -> str:
    """Where a statement stands, naming its file only if that is not the document's own."""
    line = f"line {quote.line}" if source.startswith(quote.file) else f"{quote.file}:{quote.line}"
    return f"{line} [{quote.id}]" if quote.id else line


def quoted(quotes: Iterable[Quote], source: str, indent: int = 4) -> list[str]:
    return columns([(place(quote, source), quote.text) for quote in quotes], indent)


def columns(rows: Sequence[Sequence[str]], indent: int = 2) -> list[str]:
    """Rows with their cells lined up."""
    widths = [min(60, max(map(len, column))) for column in zip_longest(*rows, fillvalue="")]
    return [(" " * indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def and_more(total: int, shown: int, noun: str) -> list[str]:
    rest = total - shown
    return [f"  … and {counted(rest, f'more {noun}')}; --json has them all."] if rest > 0 else []
