"""Vocabulary-constrained superposition, straight from equation 3 of Suliman's thesis."""

from functools import reduce


def superposed(s, t, s_vocabulary, t_vocabulary):
    """Strings are tuples of sets."""
    if not s and not t:
        yield ()
    elif s and t and s_vocabulary & t[0] <= s[0] and t_vocabulary & s[0] <= t[0]:
        box = s[0] | t[0]
        for rest in ((s, t[1:]), (s[1:], t), (s[1:], t[1:])):
            for tail in superposed(*rest, s_vocabulary, t_vocabulary):
                yield (box, *tail)


def superposed_all(strings):
    def with_one_more(language, t):
        for s in language:
            yield from superposed(s, t, frozenset().union(*s), frozenset().union(*t))

    return reduce(with_one_more, strings[1:], [strings[0]])


def free(names):
    return [(frozenset(), frozenset([name]), frozenset()) for name in names]


def text(string):
    return "|" + "|".join(", ".join(sorted(box)) or " " for box in string) + "|"
