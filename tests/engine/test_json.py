"""JSON lines of any shape, whole and broken, beside each other."""

import json
import random
from collections import Counter

import pytest

from harness import counted, refusal, write

TEXTS = ["/a", "", 'q":,', "b\\", "{[", "]}", "é", " ", '","url":"/no', "x" * 70]
KEYS = ["url", "inner", "lru", "a.b", "", "in\\ner"]


def random_object(rng, depth=0):
    def value():
        nested = [lambda: random_object(rng, depth + 1), lambda: [1, random_object(rng, depth + 1)]]
        plain = [lambda: rng.choice(TEXTS)] * 3 + [lambda: rng.choice([7, -0.5, True, None])]
        return rng.choice(plain + (nested if depth < 3 else []))()

    return {key: value() for key in rng.sample(KEYS, rng.randrange(len(KEYS)))}


@pytest.mark.parametrize("broken_share", [0, 0.002, 0.3])
def test_against_pythons_reading(broken_share):
    rng = random.Random(1)
    lines, expected, broken = [], Counter(), 0
    for _ in range(4000):
        inner = random_object(rng, 1) | {"url": rng.choice(TEXTS)}
        record = random_object(rng) | {"url": rng.choice(TEXTS), "inner": inner}
        separators = rng.choice([(",", ":"), (", ", ": "), ("\t,", " :")])
        text = json.dumps(record, separators=separators, ensure_ascii=rng.random() < 0.5)
        if rng.random() < broken_share:
            cut = rng.randrange(1, len(text))
            text = rng.choice([text[:cut], text + text, text + "}"])
            broken += 1
        else:
            expected[record["url"] or "-", inner["url"] or "-"] += 1
        lines.append(text)
    rows, stats = counted("query", write("a.log", lines), "--format=json", "--by", "url,inner.url")
    assert {(url, inner): int(count) for url, inner, count in rows} == expected
    assert stats["rejected"] == broken


def test_an_object_does_not_go_on_in_the_next_line():
    lines = ['{"url":"/a"}'] * 3 + ['{"url":"/b","x":', "[1,", "2]}", '{"url":"/b","x":', '{"y":1}']
    rows, stats = counted("hits", write("a.log", [*lines, "}"]), "--format=json")
    assert (rows, stats["rejected"]) == ([("/a", "3"), ("-", "1")], 5)


def test_a_forbidden_byte_changes_no_other_value():
    log = write("a.log", ['{"url":"/q\\":,r\\":}","agent":"\udcff","bytes":}'])
    assert counted("hits", log)[0] == [('/q":,r":}', "1")]


BROKEN_LINES = ['{"url":"/b"', '{"url":"/b"}{"url":"/c"}', "[1]", '{"url":"/b']
BROKEN_VALUES = [
    '{"y" 1}',
    '["a" "b"]',
    '["a","b"}',
    "[1,]",
    "[,1]",
    '[{"a"}]',
    "tru3",
    "[nul]",
    "GET",
]
TOO_DEEP = ["[" * 64 + "]" * 64, '{"a":' * 64 + "1" + "}" * 64]


@pytest.mark.parametrize(
    "bad", BROKEN_LINES + [f'{{"url":"/b","x":{value}}}' for value in BROKEN_VALUES + TOO_DEEP]
)
def test_broken_json_is_rejected(bad):
    rows, stats = counted("hits", write("a.log", ['{"url":"/a"}', bad]))
    assert (rows, stats["rejected"]) == ([("/a", "1")], 1)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("record", [{"url": "/a"}, {"url": "/a", "status": 200, "bytes": 5}])
def test_a_json_document_gets_a_hint(indent, record):
    assert "jq -c" in refusal("hits", write("a.json", json.dumps([record] * 9, indent=indent)))
