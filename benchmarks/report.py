"""The HTML page: what it adds to `solve`, a corpus's size, and a large tree in a browser."""

import random
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import family_tree
from timing import SHARED, Cost, Row, command_line, main, process, within

EVENTS, PEOPLE = 100, 3000
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


def ordered(rng: random.Random) -> str:
    links = (
        f"e{rng.randrange(i)} {rng.choice(('before', 'overlaps', 'contains'))} e{i}\n"
        for i in range(1, EVENTS)
    )
    return "".join(links)


def dated(rng: random.Random, length: str) -> str:
    lines = (
        f"e{i}.start = {rng.randint(1000, 1500)} ± {rng.randint(2, 20)}\ne{i} lasts {length}\n"
        for i in range(EVENTS)
    )
    return "unit years\n" + "".join(lines)


def rows(seed: int) -> Iterator[Row]:
    rng = random.Random(seed)
    bare = process(sys.executable, "-c", "pass", repeats=5).seconds
    imported = Cost(process(sys.executable, "-c", "import matplotlib", repeats=5).seconds - bare)
    models = {
        "in order": ordered(rng),
        "with normal dates": dated(rng, "40 ± 4"),
        "with sampled dates": dated(rng, "~ gamma(40, 15)"),
    }
    with tempfile.TemporaryDirectory() as folder:
        model, page = Path(folder, "model.when"), Path(folder, "page.html")
        for kind, text in models.items():
            model.write_text(text, encoding="utf-8")
            solving = command_line("solve", model, repeats=7)
            added = command_line("report", model, "-o", page, repeats=7).seconds - solving.seconds
            job = f"the page of {EVENTS} events {kind}, beyond solve's {solving.seconds:.2g} s"
            yield within(job, Cost(added), "import matplotlib", imported, 2)
        if (timebank := SHARED / "data/timeml/timebank").is_dir():
            cost = command_line("report", timebank, "-o", page, repeats=1)
            size = page.stat().st_size / 1e6
            yield Row("the page of TimeBank", cost, "", f"{size:.1f} MB", "≤ 20 MB", size <= 20)
        tree = Path(folder, "tree.ged")
        tree.write_text(family_tree.generate(PEOPLE, 0, seed)[0], encoding="utf-8")
        cost = command_line("report", tree, "-o", page, repeats=1)
        yield Row(f"the page of {PEOPLE:,} people", cost, "", f"{page.stat().st_size / 1e6:.1f} MB")
        if chromium := shutil.which("chromium"):
            yield from in_browser(chromium, page)


def in_browser(chromium: str, page: Path) -> Iterator[Row]:
    """By the clock, as a reader would wait."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
        steps = {
            "opening it": (lambda: tab.goto(page.as_uri()), 3),
            "searching its timeline": (lambda: tab.fill("input", "I29"), 1),
            "sorting its times": (lambda: tab.click(".times th:nth-child(2) button"), 1),
        }
        for job, (step, most) in steps.items():
            started = time.perf_counter()
            step()
            tab.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
            waited = time.perf_counter() - started
            yield Row(f"{job} in Chromium", Cost(waited), target=f"≤ {most} s", met=waited <= most)


if __name__ == "__main__":
    main(rows)
