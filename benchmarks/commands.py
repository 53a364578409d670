"""Every command and its Python counterpart, on small, usual and ten-times-usual inputs."""

import random
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path

import chronicles
import family_tree
import measured
from timing import command_line, in_process, main

import whenabouts
from whenabouts import learning, pictures, trends
from whenabouts.model.relations import NAMES, relation_between

SIZES = (4, 40, 400)
HEADER = "| command | input | small | usual | ten times usual |\n|---|---|---|---|---|"

JOBS: list[tuple[str, str, Callable[[], object]]] = [
    ("check order.when", "n events", lambda: whenabouts.check("order.when")),
    ("solve order.when", "n events", lambda: whenabouts.solve("order.when")),
    (
        "ask order.when e0.end<e3.end",
        "n events",
        lambda: whenabouts.ask("order.when", "e0.end<e3.end"),
    ),
    ("timelines order.when", "n events", lambda: whenabouts.timelines("order.when")),
    ("next order.when", "n events", lambda: learning.next_questions("order.when")),
    (
        "convert order.when --closure -o x.when",
        "n events",
        lambda: whenabouts.save("order.when", "x.when", closure=True),
    ),
    (
        "report order.when -o x.html",
        "n events",
        lambda: pictures.write_report("order.when", "x.html"),
    ),
    (
        "plot relations order.when -o x.svg",
        "n events",
        lambda: pictures.save(pictures.relations(whenabouts.solve("order.when")), "x.svg"),
    ),
    ("repair noisy.when", "n events", lambda: whenabouts.repair("noisy.when")),
    (
        "score order.when noisy.when",
        "n events",
        lambda: whenabouts.score("order.when", "noisy.when"),
    ),
    ("solve normal.when", "n instants", lambda: whenabouts.solve("normal.when")),
    ("paths normal.when x0 x3", "n instants", lambda: whenabouts.paths("normal.when", "x0", "x3")),
    ("solve dates.when", "n ordered dates", lambda: whenabouts.solve("dates.when")),
    ("solve plan.when", "n tasks", lambda: whenabouts.solve("plan.when")),
    ("solve tree.ged", "10n people", lambda: whenabouts.solve("tree.ged")),
    (
        "chronicles rules.when log.csv",
        "250n rows",
        lambda: trends.chronicles("rules.when", "log.csv"),
    ),
    ("trend lifetimes lives.csv", "10n lives", lambda: trends.lifetimes("lives.csv")),
    (
        "fit texts --labels pairs.txt -o x.json",
        "n documents",
        lambda: learning.fit("texts", labels="pairs.txt"),
    ),
    (
        "evaluate texts --labels pairs.txt",
        "n documents",
        lambda: learning.evaluate("texts", labels="pairs.txt"),
    ),
]


def links(size: int, rng: random.Random) -> list[tuple[int, str, int]]:
    """About one true link for each event, to one that was mentioned shortly before."""
    spans = [(start := i + rng.randint(0, 9), start + rng.randint(1, 9)) for i in range(size)]
    pairs = [(rng.randrange(max(0, b - 8), b), b) for b in range(1, size) for _ in range(2)]
    return [
        (a, NAMES[relation_between(*spans[a], *spans[b])], b)
        for a, b in pairs
        if rng.random() < 0.5
    ]


def write_texts(documents: int, rng: random.Random) -> None:
    """Documents of 20 events, whose tenses hint at their order."""
    Path("texts").mkdir()
    labels = []
    for number in range(documents):
        tenses = [rng.randrange(3) for _ in range(20)]
        starts = [tense + rng.gauss(0, 1) for tense in tenses]
        marks = [
            f'<EVENT eid="ei{i}" tense="T{tense}">did</EVENT>' for i, tense in enumerate(tenses)
        ]
        for i in range(19):
            label = "BEFORE" if starts[i] < starts[i + 1] else "AFTER"
            if rng.random() < 0.6:
                marks.append(f'<TLINK relType="{label}" from="ei{i}" to="ei{i + 1}"/>')
            else:
                labels.append(f"d{number}\tdid\tdid\t{i}\t{i + 1}\t{label}\n")
        Path(f"texts/d{number}.tml").write_text(f"<TimeML>{' '.join(marks)}</TimeML>")
    Path("pairs.txt").write_text("".join(labels))


def write_inputs(size: int, seed: int) -> None:
    rng, names = random.Random(seed), [f"e{i}" for i in range(size)]
    true = links(size, rng)
    noisy = [(a, rng.choice(NAMES) if rng.random() < 0.2 else r, b) for a, r, b in true]
    declared = [f"event {', '.join(names)}"]
    before = [sorted({*rng.choices(names[max(0, i - 8) : i], k=2)}) for i in range(1, size)]
    files = {
        "order.when": declared + [f"e{a} {relation} e{b}" for a, relation, b in true],
        "noisy.when": declared + [f"e{a} {relation} e{b}" for a, relation, b in noisy],
        "normal.when": [measured.as_text(measured.readings(measured.chain(size, rng), rng))],
        "dates.when": [f"{name} = {rng.gauss(20 * i, 30):.0f} ± 30" for i, name in enumerate(names)]
        + [f"{', '.join(names)} in order"],
        "plan.when": ["e0.start = 0"]
        + [f"{name} lasts ~ pert(1, {rng.randint(2, 5)}, 9)" for name in names]
        + [f"e{i}.start = latest({'.end, '.join(ends)}.end)" for i, ends in enumerate(before, 1)],
        "tree.ged": [family_tree.generate(10 * size, 0, seed)[0]],
        "rules.when": [chronicles.RULES],
        "lives.csv": ["time"] + [f"{rng.weibullvariate(100, 2):.3f}" for _ in range(10 * size)],
    }
    for name, lines in files.items():
        Path(name).write_text("\n".join(lines), encoding="utf-8")
    chronicles.write_log(Path("log.csv"), 250 * size, seed)
    write_texts(size, rng)


def rows(seed: int) -> Iterator[str]:
    """A cell has the command's time and peak memory, then the Python call's time."""
    with tempfile.TemporaryDirectory() as root:
        folders = [Path(root, str(size)) for size in SIZES]
        for size, folder in zip(SIZES, folders, strict=True):
            folder.mkdir()
            with chdir(folder):
                write_inputs(size, seed)
        for command, kind, counterpart in JOBS:
            cells = []
            for folder in folders:
                with chdir(folder):
                    python = in_process(counterpart, repeats=2)
                    whole = command_line(*command.split(), repeats=1, statuses=(0, 1, 3))
                cells.append(f"{whole}; {python}")
            yield f"| `{command}` | {kind} | {' | '.join(cells)} |"


if __name__ == "__main__":
    main(rows, HEADER)
