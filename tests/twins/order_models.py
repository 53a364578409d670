"""Small random conjunctions of relations and comparisons."""

from hypothesis import strategies as st

from whenabouts.model import relations
from whenabouts.model.conditions import Chain, Precedence, Relation
from whenabouts.model.model import Model, Thing
from whenabouts.model.quantities import Point
from whenabouts.model.statements import Quote, Statement


def model_of(things, claims):
    statements = [Statement(c, Quote("", line, repr(c))) for line, c in enumerate(claims, 1)]
    return Model("", tuple(things), tuple(statements))


@st.composite
def conjunctions(draw, most_things=4, most_statements=6):
    kinds = st.sampled_from(["event", "event", "event", "instant"])
    things = [Thing(name, draw(kinds)) for name in "abcdefgh"[: draw(st.integers(2, most_things))]]
    claims = draw(st.lists(_claims(things), min_size=len(things) - 1, max_size=most_statements))
    return model_of(things, claims)


@st.composite
def _claims(draw, things):
    a, b, *others = draw(st.permutations(things))
    form = draw(st.integers(0, 9))
    if form == 0:
        return Chain(tuple(thing.name for thing in (a, b, *others[:1])), meeting=False)
    if form <= 4:
        ends = st.sampled_from(["start", "end"])
        left, right = (Point(t.name, draw(ends) if t.kind == "event" else "") for t in (a, b))
        return Precedence(left, draw(st.sampled_from(["<", "<=", "=", ">=", ">"])), right)
    sensible = relations.applicable(a.kind == "instant", b.kind == "instant")
    masks = [mask for mask in relations.MASKS.values() if mask & sensible]
    return Relation(a.name, draw(st.sampled_from(masks)), b.name)
