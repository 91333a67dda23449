"""Random logs and queries against the plain reading, at random splits, threads and workers."""

import operator
import random
import re
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

import reference
from harness import Cluster, logmill, write

REQUESTS = [
    "GET {} HTTP/1.1",
    "GET {} HTTP/1.1",
    "POST {} HTTP/2.0",
    "GET {}",
    "GET  {} x.html  HTTP/1.0",
    'GET {}\\" 500 1 HTTP/1.1',
    'GET {}"q HTTP/1.0',
    "-",
    "",
    "\\x16\\x03 \\x02",
]
KEYS = {
    "host": lambda r: r["host"],
    "user": lambda r: r["user"],
    "method": lambda r: r["method"],
    "url": lambda r: r["url"],
    "path": lambda r: r["path"],
    "query": lambda r: r["query"],
    "status": lambda r: r["status"],
    "bytes": lambda r: r["bytes"],
    "referer": lambda r: r["referer"],
    "agent": lambda r: r["agent"],
    "time": lambda r: r["time"].strftime("%Y-%m-%d %H:%M:%S"),
    "lower(method)": lambda r: r["method"].lower(),
    "prefix(path, 1)": lambda r: "/".join(r["path"].split("/")[:2]),
    'extract(url, "([0-9]+)")': lambda r: (re.findall("[0-9]+", r["url"]) + ["-"])[0],
}
AGGREGATES = [("count", None), ("distinct", "host"), ("distinct", "url"), ("distinct", "bytes")] + [
    (function, "bytes") for function in ("sum", "min", "max", "mean", "p50", "p99.9", "p1")
]
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
START = datetime(2020, 10, 24, tzinfo=timezone.utc)  # Near a change of clocks and a week 53.


def random_line(rng, span, urls):
    host = rng.choice(["192.0.2.%d" % rng.randrange(40), "2001:db8::1", "a.example, 192.0.2.1"])
    user = rng.choice(["-", "-", "jane doe", "é"])
    time = (START + span * rng.random()).astimezone(ZoneInfo("Europe/Berlin"))
    url = "/%s/%d" % (rng.choice(["a", "docs", "\udcff", "x" * 90]), rng.randrange(urls))
    request = rng.choice(REQUESTS).format(url + rng.choice(["", "", "?q=1"]))
    size = rng.choice(["-", "0", rng.randrange(300), rng.randrange(1 << 40)])
    tail = rng.choice(["", ' "-" "curl/8"', ' "http://e.example/" "A \\"b\\" c" 7', ' "r" "cut'])
    stamp = time.strftime("%d/%b/%Y:%H:%M:%S %z")
    line = f'{host} - {user} [{stamp}] "{request}" {rng.choice([200, 200, 304, 404])} {size}{tail}'
    return rng.choices([line, line + "\r", line[:40], ""], [90, 4, 3, 3])[0]


def random_filter(rng, depth=0):
    kind = rng.randrange(7 if depth < 3 else 4)
    if kind == 0:
        symbol, limit = rng.choice(list(ORDERS)), rng.choice([0, 150, 1 << 39])
        return (
            f"bytes {symbol} {limit}",
            lambda r: r["bytes"] != "-" and ORDERS[symbol](int(r["bytes"]), limit),
        )
    if kind == 1:
        field, value = rng.choice([("method", "GET"), ("url", "-"), ("user", "jane doe")])
        symbol = rng.choice(["=", "!="])
        return f'{field} {symbol} "{value}"', lambda r: (r[field] == value) == (symbol == "=")
    if kind == 2:
        pattern, symbol = rng.choice(["^/a", "1$", "^-$", r"\d\d", "^[a-z]+$"]), rng.choice("~!")
        return (
            f'path {"~" if symbol == "~" else "!~"} "{pattern}"',
            lambda r: bool(re.search(pattern, r["path"])) == (symbol == "~"),
        )
    if kind == 3:
        return "status in (304, 404)", lambda r: r["status"] in ("304", "404")
    (left, holds_left), (right, holds_right) = (random_filter(rng, depth + 1) for _ in range(2))
    if kind == 4:
        return f"not {left}", lambda r: not holds_left(r)
    joint, combine = ("and", all) if kind == 5 else ("or", any)
    return f"({left} {joint} {right})", lambda r: combine([holds_left(r), holds_right(r)])


def random_query(rng, records):
    keys = rng.sample(list(KEYS), rng.randrange(4))
    aggregates = rng.sample(AGGREGATES, rng.randint(1, 4))
    names = [f"{function}({field})" if field else function for function, field in aggregates]
    options = ["--agg", ",".join(names)] + (["--by", ", ".join(keys)] if keys else [])
    where, keep = random_filter(rng) if rng.random() < 0.6 else ("", lambda r: True)
    per = rng.choice([None, None, *reference.PERIODS])
    top = rng.choice([None, None, 1, 7])
    columns = (["period"] if per else []) + keys + names
    sort = [(rng.randrange(len(columns)), rng.random() < 0.5) for _ in range(rng.randrange(3))]
    order = ",".join(columns[i] + (":desc" if descending else "") for i, descending in sort)
    zone = rng.choice([None, None, "UTC", "America/New_York", "Asia/Kathmandu"])
    since = rng.choice([None, None, "2020-10-25 02:30"])
    given = {"where": where, "per": per, "top": top, "sort": order, "tz": zone, "since": since}
    options += [word for name, value in given.items() if value for word in (f"--{name}", value)]

    if zone:
        records = [{**r, "time": r["time"].astimezone(ZoneInfo(zone))} for r in records]
    by = [(KEYS[key], key in ("status", "bytes")) for key in keys]

    def wanted(record):
        return keep(record) and KEYS["time"](record) >= (since or "")

    return options, reference.query(records, by, aggregates, wanted, per, sort, top)


@pytest.fixture(scope="module")
def places(tmp_path_factory, cluster):
    with Cluster(tmp_path_factory.mktemp("one"), 1) as one:
        with Cluster(tmp_path_factory.mktemp("two"), 2) as two:
            yield [[], [], one.flags, two.flags, cluster.flags]


@pytest.mark.parametrize("seed", range(30))
def test_equals_the_plain_reading(seed, places):
    rng = random.Random(seed)
    span, urls = timedelta(days=rng.choice([2, 100])), rng.choice([5, 5000])
    files = [
        write(f"in/{i}.log", [random_line(rng, span, urls) for _ in range(rng.randint(60, 600))])
        for i in range(rng.randint(1, 3))
    ]
    records = [record for file in files for record in reference.read_log(file) if record]
    for _ in range(8):
        options, expected = random_query(rng, records)
        options += [
            "--split-size",
            rng.choice([997, 8191, 1 << 20]),
            "--threads",
            rng.randint(1, 5),
        ]
        assert logmill("query", "in", *options, *rng.choice(places)).rows == expected, options


def test_more_groups_than_a_table_indexes(place):
    rng = random.Random(1)
    pairs = [(f"k{rng.randrange(150_000)}", str(rng.randrange(3))) for _ in range(600_000)]
    write("in.tsv", ["\t".join(pair) for pair in pairs])
    records = [{"key": key, "value": value} for key, value in pairs]
    aggregates = [("count", None), ("distinct", "value"), ("p50", "value")]
    expected = reference.query(records, [(lambda r: r["key"], False)], aggregates, lambda r: True)
    options = ["--delimiter", "\\t", "--by", "c0", "--agg", "count,distinct(c1),p50(c1)"]
    assert logmill("query", "in.tsv", *options, *place).rows == expected


def test_keys_that_repeat_too_rarely_for_the_index_are_compacted():
    words = [f"w{i}" for i in range(100_000)]
    write("in.txt", [" ".join(words[i : i + 1000]) for i in range(0, len(words), 1000)] * 25)
    assert logmill("words", "in.txt", "--threads", 1).rows == [(w, "25") for w in sorted(words)]
