"""How each engine spells an operation, with its operands for {0}, {1} and so on.

An engine lists only what it spells otherwise than `USUAL`. Any operation that is in neither is a
function of its own name. MAX and || have all of their operands in {0}, the texts joined by "between
texts". LIKE has its pattern in {1}, and in other notations in {2} to {4}. Beside the operations of
the tree, there are:

    double, literal     a value, and a constant, as a double
    is text             whether a cell's column holds text. "is date text" may stand in for it
    typed number        a cell of any numeric type as a double; a float32 as its shortest decimal
    typed date          a cell of any date or time type, in seconds since 1970
    typed duration      a cell in seconds, where {1} is the same cell as a typed number
    stored              a typed number, in an engine that has no float32 and so widens one
    day                 a number of days since 1970 as a date, which is the operand of MONTHS
    padded name         a column with spaces around its name, for which {1} is a pattern

Whatever is written for a typed cell must also compile for text, and the other way round.
"""

from disjunct.export.nodes.amounts import PLAIN_NUMBER
from disjunct.export.nodes.dates import REAL_DAY

_NO_SECONDS = "'^(.{{16}})([-+Z]|$)'"  # some engines read such a time only once they are added
_EPOCH = "CAST('1970-01-01' AS DATE)"


def _shortest(double: str, single_type: str, log2: str) -> str:
    """A float32's shortest decimal, in an engine that prints too few digits.

    Its last bit is worth 2 ** (FLOOR(log2) - 23), which leaves two lengths to choose from.
    """
    decimals = f"FLOOR(0.30103 * (23 - FLOOR({log2})))"
    short = f"ROUND({double}, {decimals})"
    is_enough = f"CAST({short} AS {single_type}) = {double}"
    return f"CASE WHEN {is_enough} THEN {short} ELSE ROUND({double}, {decimals} + 1) END"


def _in_both(sqlite: str, duckdb: str) -> str:
    """Where the two share no spelling. Only DuckDB's comments nest, so each reads its own."""
    return f"/*/**/ {sqlite} -- in SQLite, and in DuckDB: */ {duckdb}\n    "


USUAL = {
    "double": "CAST({0} AS DOUBLE)",
    "literal": "{0}",
    "whole": "CAST({0} AS BIGINT)",
    "text": "CAST({0} AS TEXT)",
    "yes or no": "{0}",
    "exact": "{0}",
    "without NaN": "{0}",
    "typed duration": "{1}",
    "MAX": "GREATEST({0})",
    "REST": "SUBSTR({0}, {1})",
    "STRIP": "RTRIM({0}, {1})",
    "SKIP": "LTRIM({0}, {1})",
    "LEADING": "SUBSTR({0}, 1, LENGTH({0}) - LENGTH(LTRIM({0}, {1})))",
    "||": "({0})",
    "between texts": " || ",
    "LIKE": "{0} LIKE {1} ESCAPE '!'",
    "day": f"({_EPOCH} + CAST({{0}} AS INT))",
    "padded name": "{0}",
    "end of step": "",
}

# The seconds from midnight in UTC to an ISO time. SQLite's own functions would lose microseconds.
_ZONE = "LTRIM(SUBSTR({0}, 12), '0123456789:. ')"
_OFFSET = f"REPLACE(REPLACE({_ZONE}, ':', ''), 'Z', '') || '00000'"  # +05:30 starts with +0530
_TIME_OF_DAY = (
    "3600 * CAST('0' || SUBSTR({0}, 12, 2) AS INT) + 60 * CAST('0' || SUBSTR({0}, 15, 2) AS INT) "
    f"- 60 * CAST(SUBSTR({_OFFSET}, 1, 5) AS INT) + 2400 * CAST(SUBSTR({_OFFSET}, 1, 3) AS INT) "
    "+ CASE SUBSTR({0}, 17, 1) WHEN ':' "
    f"THEN CAST(SUBSTR({{0}}, 18, LENGTH({{0}}) - 17 - LENGTH({_ZONE})) AS DOUBLE) ELSE 0e0 END"
)
_DAY = "SUBSTR({0}, 1, 10)"
_IS_REAL_DAY = f"DATE({_DAY}, '+0 days') = {_DAY}"  # SQLite takes 30 February for a day in March
SQLITE = {
    "is text": "TYPEOF({0}) = 'text'",
    "typed number": "CAST({0} AS DOUBLE)",
    "typed date": "CAST({0} AS DOUBLE)",
    "stored": "{0}",
    "TRIM": "TRIM({0}, CHAR(32, 9, 13, 10, 160))",
    "NUMBER": "CASE WHEN CAST({0} AS DOUBLE) = {0} THEN CAST({0} AS DOUBLE) END",
    "SECONDS": f"CASE WHEN {_IS_REAL_DAY} THEN STRFTIME('%s', {_DAY}) + {_TIME_OF_DAY} END",
    "MAX": "MAX({0})",
    "RIGHT": "SUBSTR({0}, -{1})",
    "LIKE": "{0} GLOB {2}",  # its LIKE ignores case
    "day": "{0} * 86400, 'unixepoch'",
    "MONTHS": "(12 * (STRFTIME('%Y', {0}) - 1970) + STRFTIME('%m', {0}) - 1)",
    "FIRST_DAY": "(JULIANDAY('1970-01-01', {0} || ' months') - JULIANDAY('1970-01-01'))",
    # Without this, an engine pastes a step's columns into every place that names them.
    "end of step": " LIMIT -1 OFFSET 0",
}

DUCKDB = {
    "is text": "TYPEOF({0}) = 'VARCHAR'",
    "typed number": "CASE TYPEOF({0}) WHEN 'FLOAT' THEN CAST(CAST({0} AS TEXT) AS DOUBLE) "
    "ELSE CAST({0} AS DOUBLE) END",
    "typed date": "CASE WHEN TYPEOF({0}) LIKE '%ZONE' THEN EPOCH(CAST({0} AS TIMESTAMPTZ)) "
    "ELSE EPOCH(CAST({0} AS TIMESTAMP)) END",
    "typed duration": "CASE TYPEOF({0}) WHEN 'INTERVAL' THEN EPOCH(CAST({0} AS INTERVAL)) "
    "ELSE {1} END",
    "without NaN": "NULLIF({0}, 'NaN')",
    "TRIM": r"TRIM({0}, E' \t\r\n' || CHR(160))",
    "NUMBER": "TRY_CAST({0} AS DOUBLE)",
    "SECONDS": "CASE WHEN REGEXP_MATCHES({0}, ':.*[-+Z]') THEN EPOCH(TRY_CAST("
    rf"REGEXP_REPLACE({{0}}, {_NO_SECONDS}, '\1:00\2') AS TIMESTAMPTZ)) "
    "ELSE EPOCH(TRY_CAST({0} AS TIMESTAMP)) END",
    "MONTHS": f"DATE_DIFF('month', {_EPOCH}, {{0}})",
    "FIRST_DAY": f"DATE_DIFF('day', {_EPOCH}, {_EPOCH} + TO_MONTHS(CAST({{0}} AS INT)))",
    "padded name": "COLUMNS({1})",  # its reader of CSV trims names, and its others do not
}

SQLITE_AND_DUCKDB = {
    "is text": "TYPEOF({0}) IN ('text', 'VARCHAR')",
    "typed number": DUCKDB["typed number"],
    "typed date": DUCKDB["typed date"].replace("EPOCH", _in_both("ABS", "EPOCH")),
    "typed duration": DUCKDB["typed duration"].replace("EPOCH", _in_both("ABS", "EPOCH")),
    "stored": "CASE WHEN TYPEOF({0}) = 'real' THEN CAST({0} AS DOUBLE) END",
    "without NaN": DUCKDB["without NaN"],
    "TRIM": r"""TRIM({0}, '" \t\r\n\u00a0"' ->> '$')""",  # both can read these blanks as JSON
    "NUMBER": "CASE WHEN TYPEOF('') = 'VARCHAR' OR CAST({0} AS DOUBLE) = {0} "
    f"THEN {_in_both('CAST', 'TRY_CAST')}({{0}} AS DOUBLE) END",
    # SQLite needs no format, and its NULLIF drops it.
    "SECONDS": f"CASE WHEN {_in_both(_IS_REAL_DAY, 'TRUE')} "
    f"THEN {_in_both('UNIXEPOCH(NULLIF', 'EPOCH(TRY_STRPTIME')}"
    f"({_DAY}, '%Y-%m-%d')) + {_TIME_OF_DAY} END",
    "MAX": _in_both("MAX", "GREATEST") + "({0})",
    "RIGHT": SQLITE["RIGHT"],
    "LIKE": "CASE WHEN TYPEOF('') = 'text' THEN {0} GLOB {2} ELSE {0} LIKE {1} ESCAPE '!' END",
    "padded name": _in_both("{0}", DUCKDB["padded name"]),
    "end of step": f" /*/**/{SQLITE['end of step']} -- only in SQLite */",
}

POSTGRES = {
    "double": "CAST({0} AS FLOAT8)",
    "literal": "CAST({0} AS FLOAT8)",  # it takes 1e0 for a decimal
    "exact": '({0} COLLATE "C")',
    "is text": "PG_TYPEOF({0}) IN ('text', 'varchar', 'bpchar')",
    "typed number": "CASE PG_TYPEOF({0}) WHEN 'real'::REGTYPE THEN {0}::TEXT::FLOAT8 "
    "ELSE {0}::FLOAT8 END",
    "typed date": "CASE PG_TYPEOF({0}) WHEN 'timestamptz'::REGTYPE "
    "THEN DATE_PART('epoch', {0}::TIMESTAMPTZ) ELSE DATE_PART('epoch', {0}::TIMESTAMP) END",
    # Text is the only type to which both an interval and a number can be cast.
    "typed duration": "CASE PG_TYPEOF({0}) WHEN 'interval'::REGTYPE "
    "THEN DATE_PART('epoch', {0}::TEXT::INTERVAL) ELSE {0}::TEXT::FLOAT8 END",
    "without NaN": "NULLIF({0}, 'NaN')",
    "TRIM": r"BTRIM({0}, E' \t\r\n' || CHR(160))",
    "NUMBER": f"SUBSTRING({{0}} FROM '{PLAIN_NUMBER}')::FLOAT8",
    "SECONDS": f"CASE WHEN {{0}} !~ '{REAL_DAY}' THEN NULL "
    "WHEN {0} ~ ':.*[-+Z]' THEN DATE_PART('epoch', ({0})::TIMESTAMPTZ) "
    "ELSE DATE_PART('epoch', ({0})::TIMESTAMP) END",
    "MONTHS": "(12 * (DATE_PART('year', {0}) - 1970) + DATE_PART('month', {0}) - 1)",
    "FIRST_DAY": f"(CAST({_EPOCH} + {{0}} * INTERVAL '1 month' AS DATE) - {_EPOCH})",
    "end of step": " OFFSET 0",
}

MYSQL = {
    "whole": "CAST({0} AS SIGNED)",
    # By default it takes a, A and á for one letter, and passes over closing spaces.
    "text": "CONVERT({0} USING utf8mb4) COLLATE utf8mb4_bin",
    "exact": "CAST(CONVERT({0} USING utf8mb4) AS BINARY)",
    "yes or no": "REPLACE(REPLACE({0}, _utf8mb4 X'00', '0'), _utf8mb4 X'01', '1')",  # a BIT(1)
    "is text": "CHARSET({0}) <> 'binary'",
    # Only a FLOAT can differ from its own text, which has six digits.
    "typed number": "CASE WHEN {0} IN (0, 1) OR CONCAT({0}) = {0} THEN {0} + 0e0 "
    f"ELSE {_shortest('{0} + 0e0', 'FLOAT', 'LOG2(ABS({0}))')} END",
    "typed date": "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {0}) / 1e6",
    "typed duration": "CASE WHEN CONCAT({0}) LIKE '%:%' THEN TIME_TO_SEC({0}) + 0e0 ELSE {1} END",
    "TRIM": "REGEXP_REPLACE({0}, '^[[:space:]]+|[[:space:]]+$', '')",
    "NUMBER": f"CAST(NULLIF(REGEXP_SUBSTR({{0}}, '{PLAIN_NUMBER}'), '') AS DOUBLE)",
    "SECONDS": "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', "
    "REGEXP_SUBSTR({0}, '^.{{10}}([ T][0-9:.]+)?')) / 1e6 - TIME_TO_SEC(100 * RPAD(REPLACE("
    "COALESCE(REGEXP_SUBSTR(SUBSTR({0}, 12), '[-+].*'), ''), ':', ''), 5, '0')))",
    "LENGTH": "CHAR_LENGTH({0})",
    "STRIP": "TRIM(TRAILING {1} FROM {0})",
    "SKIP": "REGEXP_REPLACE({0}, CONCAT('^[', {1}, ']+'), '')",
    "LEADING": "REGEXP_REPLACE({0}, CONCAT('(?s)[^', {1}, '].*'), '')",
    "||": "CONCAT({0})",
    "between texts": ", ",
    "LIKE": "CONVERT({0} USING utf8mb4) COLLATE utf8mb4_bin LIKE {1} ESCAPE '!'",
    "day": f"({_EPOCH} + INTERVAL {{0}} DAY)",
    "MONTHS": "(12 * (YEAR({0}) - 1970e0) + MONTH({0}) - 1)",  # its YEAR has no sign
    "FIRST_DAY": f"DATEDIFF({_EPOCH} + INTERVAL {{0}} MONTH, {_EPOCH})",
    "end of step": " LIMIT 4611686018427387903",
}

_SPARK_START = "TIMESTAMPDIFF(MICROSECOND, TIMESTAMP_NTZ '1970-01-01'"
SPARK = {
    "text": "CAST({0} AS STRING)",
    "is text": "TYPEOF({0}) RLIKE 'string|char'",
    "typed number": "CASE TYPEOF({0}) WHEN 'float' THEN DOUBLE(STRING({0})) ELSE DOUBLE({0}) END",
    "typed date": f"{_SPARK_START}, CAST({{0}} AS TIMESTAMP_NTZ)) / 1e6",
    "without NaN": "NULLIF({0}, DOUBLE('NaN'))",
    "TRIM": r"BTRIM({0}, ' \t\r\n\u00a0')",
    "NUMBER": f"TRY_CAST(REGEXP_EXTRACT({{0}}, '{PLAIN_NUMBER}', 0) AS DOUBLE)",
    "SECONDS": f"({_SPARK_START}, CAST(TRY_CAST(REGEXP_REPLACE({{0}}, {_NO_SECONDS}, '$1:00$2') "
    "AS TIMESTAMP) AS TIMESTAMP_NTZ)) / 1e6)",
    "STRIP": "TRIM(TRAILING {1} FROM {0})",
    "SKIP": "TRIM(LEADING {1} FROM {0})",
    "LEADING": "REGEXP_EXTRACT({0}, '^[' || {1} || ']*', 0)",
    "MONTHS": "(12 * (YEAR({0}) - 1970) + MONTH({0}) - 1)",
    "FIRST_DAY": f"UNIX_DATE(ADD_MONTHS({_EPOCH}, CAST({{0}} AS INT)))",
}

BIGQUERY = {
    "double": "CAST({0} AS FLOAT64)",
    "whole": "CAST({0} AS INT64)",
    "text": "CAST({0} AS STRING)",
    "is text": "TYPEOF({0}) = 'STRING'",
    "typed number": "IF(IS_NAN(CAST({0} AS FLOAT64)), NULL, CAST({0} AS FLOAT64))",
    "stored": "SAFE_CAST({0} AS FLOAT64)",
    "typed date": "UNIX_MICROS(CAST({0} AS TIMESTAMP)) / 1e6",
    "NUMBER": f"SAFE_CAST(REGEXP_EXTRACT({{0}}, '{PLAIN_NUMBER}') AS FLOAT64)",
    "SECONDS": rf"(UNIX_MICROS(SAFE_CAST(REGEXP_REPLACE({{0}}, {_NO_SECONDS}, r'\1:00\2') "
    "AS TIMESTAMP)) / 1e6)",
    "LIKE": "{0} LIKE {3}",  # its escape is always a backslash
    "day": "DATE_FROM_UNIX_DATE(CAST({0} AS INT64))",
    "MONTHS": f"DATE_DIFF({{0}}, {_EPOCH}, MONTH)",
    "FIRST_DAY": f"UNIX_DATE(DATE_ADD({_EPOCH}, INTERVAL CAST({{0}} AS INT64) MONTH))",
}

_BY_DATEADD = {
    "day": f"DATEADD(DAY, CAST({{0}} AS INT), {_EPOCH})",
    "MONTHS": f"DATEDIFF(MONTH, {_EPOCH}, {{0}})",
    "FIRST_DAY": f"DATEDIFF(DAY, {_EPOCH}, DATEADD(MONTH, CAST({{0}} AS INT), {_EPOCH}))",
}

# Its text has ten digits of a double, and a date in the format of the account's choice. A time
# without a zone would get the connection's.
SNOWFLAKE = _BY_DATEADD | {
    "literal": "CAST({0} AS DOUBLE)",  # it takes 1e0 for a decimal
    "is text": "IS_VARCHAR(TO_VARIANT({0}))",
    "typed number": "TO_DOUBLE({0})",
    "stored": "CASE WHEN IS_DOUBLE(TO_VARIANT({0})) THEN TO_DOUBLE({0}) END",
    "typed date": "TO_DOUBLE(CASE WHEN TYPEOF(TO_VARIANT({0})) IN ('DATE', 'TIMESTAMP_NTZ') "
    "THEN DATE_PART(EPOCH_MICROSECOND, TO_TIMESTAMP_NTZ({0})) "
    "ELSE DATE_PART(EPOCH_MICROSECOND, TO_TIMESTAMP_TZ({0})) END) / 1e6",
    "without NaN": "NULLIF({0}, TO_DOUBLE('NaN'))",
    "TRIM": r"TRIM({0}, ' \t\r\n\u00a0')",
    "NUMBER": "TRY_TO_DOUBLE({0})",
    "SECONDS": "(TO_DOUBLE(CASE WHEN {0} RLIKE '.*:.*[-+Z].*' "
    "THEN DATE_PART(EPOCH_MICROSECOND, TO_TIMESTAMP_TZ({0})) "
    "ELSE DATE_PART(EPOCH_MICROSECOND, TO_TIMESTAMP_NTZ({0})) END) / 1e6)",
}

# It casts a blank to 0 or to 1900, ignores case and closing spaces, and has no TYPEOF. But a CASE
# has the higher type of its two results, so a constant beside a cell shows the cell's type.
_TSQL_DOUBLE = "TRY_CAST({0} AS FLOAT)"
_TSQL_TIME = "DATEDIFF_BIG(MICROSECOND, '1970-01-01', CAST({0} AS DATETIMEOFFSET)) / 1e6"
TSQL = _BY_DATEADD | {
    "double": "CAST({0} AS FLOAT)",
    "text": "CONVERT(NVARCHAR(MAX), {0}, 127) COLLATE Latin1_General_BIN2",
    "exact": "({0} + NCHAR(1)) COLLATE Latin1_General_BIN2",
    "is text": "CASE WHEN 1 = 0 THEN {0} ELSE '00' END <> '0'",
    "is date text": "CASE WHEN 1 = 0 THEN {0} ELSE '20000101' END <> '2000-01-01'",
    "typed number": "CASE WHEN CASE WHEN 1 = 0 THEN {0} ELSE 16777217 END = 16777216 "
    f"THEN {_shortest(_TSQL_DOUBLE, 'REAL', f'LOG(ABS({_TSQL_DOUBLE}) + 1e-99, 2)')} "
    f"ELSE {_TSQL_DOUBLE} END",
    "typed date": _TSQL_TIME,
    "TRIM": "TRIM(NCHAR(32) + NCHAR(9) + NCHAR(13) + NCHAR(10) + NCHAR(160) FROM {0})",
    "NUMBER": "CASE WHEN {0} LIKE '%[0-9]%' AND {0} NOT LIKE '%[^-+.0-9eE]%' "
    f"THEN {_TSQL_DOUBLE} END",
    "SECONDS": f"({_TSQL_TIME})",
    "LN": "LOG({0})",
    "LENGTH": "(LEN({0} + N'.') - 1)",
    "SUBSTR": "SUBSTRING({0}, {1}, {2})",
    "REST": "SUBSTRING({0}, {1}, 1000000000)",
    "LEADING": "LEFT({0}, PATINDEX('%[^' + {1} + ']%', {0} + N'!') - 1)",
    "between texts": " + ",  # its CONCAT would pass over a gap
    "LIKE": "({0} + NCHAR(1)) COLLATE Latin1_General_BIN2 LIKE {4} + NCHAR(1) ESCAPE '!'",
}

SPELLINGS = {
    None: SQLITE_AND_DUCKDB,
    "sqlite": SQLITE,
    "duckdb": DUCKDB,
    "postgres": POSTGRES,
    "mysql": MYSQL,
    "spark": SPARK,
    "bigquery": BIGQUERY,
    "snowflake": SNOWFLAKE,
    "tsql": TSQL,
}
