"""An expression has SQL's meaning, and the same one in Python, in a saved model and in SQL."""

import engines
import numpy as np
import pandas as pd
import pytest
import sqlglot
from deployed import as_requests, by_pmml, module_of
from expression_samples import JOBS, NEW_JOBS, TYPES, awkward_table, one_of_each_form

from disjunct import AlertClassifier, DisjunctError, load_model, save_model
from disjunct.export.sql.dialects import DIALECTS
from disjunct.expressions.checking import Checker, node_of
from disjunct.expressions.scope import Scope
from disjunct.expressions.standard import in_sql
from disjunct.expressions.syntax import one_statement
from disjunct.table.frames import encode

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]

TRAINING = awkward_table(150, seed=0)
NEW = awkward_table(120, seed=1, jobs=JOBS + NEW_JOBS)
SEEDS = range(2)


@pytest.fixture(scope="module", params=engines.ENGINES)
def engine(request):
    with request.param() as opened:
        opened.load(stored(NEW), TYPES | {"id": "BIGINT"})
        yield opened


def stored(frame):
    dates = {"opened": "%Y-%m-%d", "seen": "%Y-%m-%d %H:%M:%S"}
    texts = {name: frame[name].dt.strftime(form) for name, form in dates.items()}
    return frame.assign(id=range(len(frame)), **texts)


def alerts_on(rules, **settings):
    labels = np.arange(len(TRAINING)) % 6 == 0  # too few for a fit to spend time seeking leaks
    return AlertClassifier(rules=rules, **settings).fit(TRAINING, labels)


def as_conditions(texts):
    """Each value is probed on both sides of its usual size, and for gaps."""
    scope = Scope(encode(TRAINING)[0])
    probes = {
        "number": ["> 0.3", "< -1.1", "> 4.01", "IS NULL"],
        "text": [">= 'c'", "LIKE '%r'", "IS NULL"],
        "date": ["> '2024-02-29'", "= '2024-02-29'", "IS NULL"],
        "condition": ["", "IS NULL"],
    }
    kinds = [Checker(scope).node(one_statement(text)).kind for text in texts]
    pairs = zip(texts, kinds, strict=True)
    return [f"{text} {probe}" for text, kind in pairs for probe in probes[kind]]


def fired(alerts, rows):
    """[rule, row]"""
    return alerts._model.scorer.activations(alerts._values(rows)) > 0


@pytest.fixture(scope="module", params=SEEDS)
def generated(request):
    rules = as_conditions(one_of_each_form(request.param))
    batches = [rules[start : start + 20] for start in range(0, len(rules), 20)]
    return [(batch, alerts_on(batch)) for batch in batches]


def test_generated_rules_select_what_duckdb_selects_by_the_users_text_and_by_ours(generated):
    with engines.duck() as duck:
        duck.load(stored(NEW), TYPES | {"id": "BIGINT"})
        for rules, alerts in generated:
            for typed, written, ours in zip(
                rules, alerts.rules_["where"], fired(alerts, NEW), strict=True
            ):
                tests = f"COALESCE({typed}, FALSE) AS a, COALESCE({written}, FALSE) AS b"
                theirs = duck.run(f"SELECT {tests} FROM data ORDER BY id")
                assert ours.tolist() == theirs.a.tolist() == theirs.b.tolist(), typed


def test_generated_rules_hold_of_the_same_rows_in_every_engine(generated, engine):
    dialects = (
        [engine.dialect, None] if engine.dialect in ("sqlite", "duckdb") else [engine.dialect]
    )
    for rules, alerts in generated:
        for dialect in dialects:
            answers = engine.run(alerts.export("sql", dialect=dialect, reasons=1)).sort_values("id")
            for number, ours in enumerate(fired(alerts, NEW), start=1):
                theirs = answers[f"dj_holds_{number}"] == 1
                assert ours.tolist() == theirs.tolist(), rules[number - 1]


def test_generated_rules_hold_of_the_same_rows_in_the_module(generated):
    for rules, alerts in generated:
        module = module_of(alerts.export("python"))
        rows = [module["read"](row) for row in as_requests(NEW)]
        for number, ours in enumerate(fired(alerts, NEW), start=1):
            assert ours.tolist() == list(map(module[f"rule_{number}"], rows)), rules[number - 1]


def test_generated_rules_hold_of_the_same_rows_in_pmml_or_are_refused(generated):
    refusals = {}
    for rule in (rule for rules, _ in generated for rule in rules):
        alerts = alerts_on([rule])
        try:
            document = alerts.export("pmml", reasons=1)
        except DisjunctError as error:
            refusals[rule] = str(error)
            continue
        found = by_pmml(document, as_requests(NEW[:40]))
        assert list(found["rule"] == 1) == fired(alerts, NEW[:40])[0].tolist(), rule
    for rule, message in refusals.items():
        assert "cannot put texts in order" in message
        assert " < " in rule


def assert_bare_conditions_agree(engine, rules, alerts):
    conditions = alerts.export("where", dialect=engine.dialect).splitlines()[1:]
    tests = [f"CASE WHEN {each}\nTHEN 1 ELSE 0 END AS c{n}" for n, each in enumerate(conditions)]
    theirs = engine.run(f"SELECT {', '.join(tests)} FROM data ORDER BY id").T.to_numpy()
    for rule, ours, own in zip(rules, fired(alerts, NEW), theirs, strict=True):
        assert ours.tolist() == own.tolist(), rule


def test_generated_rules_hold_of_the_same_rows_as_bare_conditions(generated, engine):
    for rules, alerts in generated[::2]:
        assert_bare_conditions_agree(engine, rules, alerts)


def test_bare_conditions_on_which_engines_differ(engine):
    units = ("hour", "day", "month", "quarter", "year")
    rules = [f"DATEDIFF('{unit}', opened, seen) > 1" for unit in units]
    rules += [f"EXTRACT({part} FROM seen) > 2" for part in ("quarter", "month", "dow", "hour")]
    rules += ["opened + INTERVAL '2 days' > seen", "DATE(seen) > opened", "n / k > 0.3334"]
    rules += ["DATEDIFF('day', opened, '2024-02-15') < 30", "opened + INTERVAL '1 month' > seen"]
    rules += ["GREATEST(n, k) > 2", "MOD(x, 2) > 0.5", "SQRT(n) > 2", "LN(x) < 1", "EXP(x) > 2"]
    rules += ["LEFT(job, 6) = 'truck'", "LENGTH(LEFT(job, 6)) = 6", "COALESCE(n, 7) / 2 > 3"]
    assert_bare_conditions_agree(engine, rules, alerts_on(rules))


@pytest.mark.parametrize("dialect", [each for each in DIALECTS if each != "sqlite"])
def test_the_sql_of_expressions_parses_in_every_dialect(dialect):
    rules = ["job LIKE '%[x]\\%'", "n / k > LN(x)", "RIGHT(job, 2) || town = 'a'", "YEAR(seen) > 9"]
    assert sqlglot.parse_one(alerts_on(rules).export("sql", dialect=dialect), read=dialect)


def test_generated_rules_survive_saving_and_being_written_out(generated, tmp_path):
    for _, alerts in generated[::3]:
        save_model(alerts, tmp_path / "model.json")
        expected = fired(alerts, NEW)
        assert (fired(load_model(tmp_path / "model.json"), NEW) == expected).all()
        assert (fired(alerts_on(alerts.export("where")), NEW) == expected).all()


@pytest.mark.parametrize("seed", range(20))
def test_what_we_write_is_read_back_unchanged(seed):
    scope = Scope(encode(TRAINING)[0])
    for number, text in enumerate(one_of_each_form(seed)):
        scope.add_named(f"d{number}", Checker(scope).node(one_statement(text)))
        expression = scope.columns[-1].expression
        assert in_sql(node_of(expression)) == expression.sql, text


ROW = {"n": 7, "k": 2, "x": -2.5, "job": "Taxi Driver", "town": None, "flag": True}
ROW |= {"opened": pd.Timestamp("2024-01-31"), "seen": pd.Timestamp("2024-02-01 00:30")}


@pytest.mark.parametrize(
    "truth",
    [
        "n / k = 3.5",
        "n / (k - 2) IS NULL AND n % (k - 2) IS NULL",
        "-n % k = -1",
        "ROUND(x) = -3",
        "SQRT(x) IS NULL AND LN(x) IS NULL",
        "GREATEST(n, n / 0) = 7",
        "job LIKE '%Driver' AND job NOT LIKE '%driver' AND job ILIKE '%DRIVER'",
        "job || town IS NULL",
        "seen - opened = 1",
        "seen - opened < INTERVAL '25 hours'",
        "opened + INTERVAL '1 month' = DATE '2024-02-29'",
        "opened + 1 = CAST(seen AS DATE)",
        "DATEDIFF(seen, opened) = DATEDIFF(day, opened, seen)",
        "n AND NOT NOT n AND n IS TRUE AND NOT (n IS FALSE)",
        "NOT (k - 2) AND (k - 2) IS FALSE",
        "n < - -100",
        "n BETWEEN SYMMETRIC 10 AND 5",
        "CAST(seen AS DATE) <= '2024-02-01'",
        "seen > CAST('2024-02-01 10:00:00' AS DATE)",
        "1 = 1 AND flag + (n > k) = 2",
        "town IS DISTINCT FROM job",
    ],
)
def test_the_meaning_that_the_manual_states(truth):
    alerts = alerts_on([truth, f"NOT ({truth})"])
    assert fired(alerts, pd.DataFrame([ROW])).ravel().tolist() == [True, False]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("read_csv('rules.sql') > 0", "is not supported. The functions are ABS"),
        ("load_extension('x') = 1", "is not supported"),
        ("n IN (SELECT n FROM other)", "subquery"),
        ("n > (SELECT MAX(n) FROM data)", "subquery"),
        ("EXISTS (SELECT 1)", "subquery"),
        ("SUM(n) OVER () > 3", "not supported"),
        ("RANDOM() > x", "not supported"),
        ("opened > CURRENT_DATE", "another answer each day"),
        ("CAST(x AS INT) = 2", "engines differ"),
        ("job > 5", "job is text, where a number is needed"),
        ("n LIKE '1%'", "n is a number, where text is needed"),
        ("opened > '01/02/2024'", "not clearly a date"),
        ("2 > 1", "names no column"),
        pytest.param("(" * 3_000 + "n > 1" + ")" * 3_000, "too deeply", id="brackets"),
        pytest.param("ABS(" * 30 + "n" + ")" * 30 + " > 1", "too deeply", id="calls"),
        pytest.param(" + ".join(["n"] * 5_000) + " > 1", "too long", id="sum"),
    ],
)
def test_what_cannot_have_one_answer_is_refused(line, message):
    with pytest.raises(DisjunctError, match=f"Line 1 .*{message}"):
        alerts_on(line)


def test_a_saved_expression_that_was_changed_is_refused(tmp_path):
    path = tmp_path / "model.json"
    save_model(alerts_on("n + k > 3"), path)
    path.write_text(path.read_text().replace('\\"n\\" + ', "read_text(1) + "))
    with pytest.raises(DisjunctError, match="not supported"):
        load_model(path)
