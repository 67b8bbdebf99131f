"""Every export reads dates and numbers as training's file wrote them, to the value of `predict`."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from deployed import as_requests, by_module, by_pmml

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("sql"),
    pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning"),
]

N_ROWS = 240


def with_ordinal(moment):
    endings = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
    return f"{moment:%A, %B} {moment.day}{endings.get(moment.day, 'th')}, {moment:%Y}"


def dates(*forms):
    """Each row takes the next of the forms."""
    random = np.random.default_rng(0)
    cells = []
    for row, seconds in enumerate(random.uniform(0, 1e9, N_ROWS)):
        moment = datetime(1985, 1, 1) + timedelta(seconds=seconds)
        form = forms[row % len(forms)]
        cells.append(form(moment) if callable(form) else moment.strftime(form))
    strays = ["", "unknown", "maybe 2020", "before 1/2/2001", "15-Jan", "2001-02-03 (est)", "Q1 01"]
    impossible = ["00/00/0000", "99/99/9999", "2001-02-29", "2001-04-31", "1/123/2001"]
    return [*cells, *strays, *impossible]


def numbers(*forms):
    """A form gets the size of the number, with a comma between thousands."""
    sizes = np.random.default_rng(0).uniform(0, 5_000, N_ROWS)
    cells = [forms[row % len(forms)](f"{size:,.2f}") for row, size in enumerate(sizes)]
    return [*cells, "", "unknown", "250k", "about 5", "1-2"]


def respelled(form, marks=",."):
    return lambda size: form.format(size.translate(str.maketrans(",.", marks)))


def full_width(size):
    return size.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)})


COLUMNS = {
    "american": dates("%-m/%-d/%Y"),
    "american, with times": dates("%-m/%-d/%y %-I:%M %p", "%m/%d/%Y, %I:%M:%S%p", "%-m/%-d/%Y"),
    "short": dates("%-m-%-d-%y"),
    "padded": dates("%d/%m/%Y", "%d/%m/%Y %H:%M", "%Y-%m-%dT%H:%M:%SZ"),
    "oracle": dates("%d-%^b-%y"),
    "german": dates("%d.%m.%y", "%-d.%-m.%Y %-H:%M:%S,%f", "%d.%m.%Y"),
    "year first": dates("%Y/%-m/%-d %-H:%M", "%Y.%m.%d", "%Y-%m"),
    "zones": dates("%Y-%m-%d %H:%M:%S UTC", "%Y-%m-%d %H:%M -0530", "%Y-%m-%dT%H:%M:%S.%fZ"),
    "iso": dates("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M+01:00"),
    "months by name": dates(
        "%-m/%-d/%Y",
        "%-d %b %Y",
        "%d%^b%Y",
        "%-d. %B %y %-H:%M",
        "%b. %-d, %Y, %-I:%M %p",
        "%Y-%b-%d",
        "%B %Y",
        "%b-%y",
        "%a, %d %b %Y %H:%M:%S GMT",
        with_ordinal,
    ),
    "currencies": numbers(*map(respelled, ["${}", "USD {}", "(₹{})", "-R$ {}", "{} zł", "{}"])),
    "swiss": numbers(respelled("CHF {}", "'."), respelled("\u2212{}", "\u2019.")),
    "french": numbers(respelled("{}\xa0€", "\u202f,"), respelled("{}", "\u202f,")),
    "minus last": numbers(respelled("{}", ".,"), respelled("{}-", ".,")),
    "only a minus last": numbers(lambda size: size.replace(",", "") + "-", lambda size: size[-4:]),
    "decimal comma": numbers(lambda size: size.replace(",", "").replace(".", ",")),
    "full width": numbers(full_width, respelled("\uffe5{}")),
}


@pytest.fixture(params=COLUMNS)
def expected(cli, request):
    """`predict`'s probabilities, by a card in which any two values of the column differ."""
    cells = COLUMNS[request.param]
    labels = np.arange(len(cells)) % 3 == 0
    pd.DataFrame({"x": cells, "y": labels}).to_csv("t.csv", index_label="id")
    is_date = "Q1 01" in cells
    start, end = ("'1980-01-01'", 1.6e9) if is_date else (-6_000, 6_000)
    Path("policy.toml").write_text(
        f'[card]\nsearch = false\nbase = 0\n[[rules]]\nwhere = "x > {start}"\nramp_to = {end}\n'
        "points = 20\nmissing = 0\n"
    )
    cli("fit t.csv --target y --ignore id --policy policy.toml --out m.json")
    cli("predict m.json t.csv --out scored.csv")
    found = pd.read_csv("scored.csv").probability
    assert (found[:N_ROWS] > 0.5).all()  # each was read
    assert (found[N_ROWS:] == 0.5).all()
    return found


def as_text():
    return pd.read_csv("t.csv", dtype={"x": str}, keep_default_na=False)[["id", "x"]]


def test_in_sql(cli, engine, expected):
    engine.load(as_text(), {"id": "INT", "x": "TEXT"})
    is_in_default = engine.dialect in ("sqlite", "duckdb")
    for dialect in [f"--dialect {engine.dialect}", *[""] * is_in_default]:
        found = engine.run(cli(f"rules m.json --format sql {dialect}").out).sort_values("id")
        np.testing.assert_allclose(found.probability.astype(float), expected, 0, 1e-12)
    condition = cli(f"rules m.json --format where --dialect {engine.dialect}").out.splitlines()[1]
    assert sorted(engine.run(f"SELECT id FROM data WHERE {condition}").id) == list(range(N_ROWS))


def test_in_pmml_and_the_module(cli, expected):
    rows = as_requests(as_text())
    for format, score in (("pmml", by_pmml), ("python", by_module)):
        found = score(cli(f"rules m.json --format {format}").out, rows)
        np.testing.assert_allclose(found.probability, expected, 0, 1e-12)
