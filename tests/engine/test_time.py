import os
from datetime import datetime, timedelta, timezone

import pytest

from harness import counted, line, logmill, refusal, write

COLUMN = ["--delimiter", "|", "--time", "c1", "--by", "time"]


def log_at(*times):
    return write("a.log", [line(time=time) for time in times])


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-06-21 14:05:09",
        "2026-06-21T14:05:09",
        "2026/06/21 14:05:09",
        "2026/6/21 14:05:09",
        "2026-06-21 14:05:09.987",
        "2026-06-21 14:05:09,987",
        "2026-06-21T14:05:09.123456789+08:00",
        "2026-06-21T14:05:09Z",
        "2026-06-21 2:05:09 PM",
        "20260621140509",
        "20260621T140509Z",
        "21/Jun/2026:14:05:09 -0400",
        "[21/Jun/2026:14:05:09 +0530]",
        "21-JUN-2026 14:05:09",
        "Jun 21, 2026 14:05:09",
        "1782050709",
        "1782050709.75",
        "1782050709750",
    ],
)
def test_spellings_that_need_no_format(spelling):
    assert logmill("query", write("a", [f"x|{spelling}"]), *COLUMN).rows == [
        ("2026-06-21 14:05:09", "1")
    ]


def test_digits_that_could_be_a_date_or_an_epoch():
    assert (
        logmill("query", write("a", "x|202606211405"), *COLUMN).rows[0][0] == "2026-06-21 14:05:00"
    )
    assert "two ways" in refusal("query", write("a", "x|2026062114"), *COLUMN)
    assert "2034" in logmill("query", write("a", "x|2026062114.5"), *COLUMN).text
    assert "no year" in refusal("query", "a", *COLUMN, "--time-format", "%b %d", status=2)


@pytest.mark.parametrize("spelling", ["2024-03-05T10:10:00", "05/Mar/2024:10:10:00"])
def test_a_filter_compares_times_as_times(spelling):
    log = log_at("05/Mar/2024:10:00:00 +0530", "05/Mar/2024:10:20:00 +0530")
    assert logmill("query", log, "--where", f'time >= "{spelling}"').rows == [("1",)]


def test_an_ambiguous_date_asks_for_a_format(place):
    write("a", ["x|03/04/2026 10:00"])
    message = refusal("query", "a", *COLUMN, *place)
    assert "a: line 1" in message and "03/04/2026" in message and "--time-format" in message
    run = logmill("query", "a", *COLUMN, "--time-format", "%d/%m/%Y %H:%M", *place)
    assert run.rows == [("2026-04-03 10:00:00", "1")]


def test_an_unreadable_time_rejects_its_line_only_when_time_is_used():
    log = log_at("30/Feb/2024:10:00:01 +0000", "29/Feb/2024:10:00:01 +0000")
    assert counted("query", log)[0] == [("2",)]
    rows, stats = counted("query", log, "--per", "day")
    assert (rows, stats["rejected"]) == ([("2024-02-29", "1")], 1)


@pytest.mark.parametrize(
    "unit, label",
    [
        ("minute", "2021-01-03 23:59"),
        ("hour", "2021-01-03 23:00"),
        ("day", "2021-01-03"),
        ("week", "2020-W53"),
        ("month", "2021-01"),
        ("year", "2021"),
    ],
)
def test_periods_are_as_written_in_any_environment(unit, label):
    environment = {**os.environ, "TZ": "Pacific/Auckland", "LANG": "de_DE.UTF-8"}
    run = logmill("query", log_at("03/Jan/2021:23:59:30 +0530"), "--per", unit, env=environment)
    assert run.rows == [(label, "1")]


def test_daylight_saving_changes_need_no_zone(place):
    log = log_at(
        "27/Oct/2024:02:00:01 +0100",
        "27/Oct/2024:02:59:59 +0200",
        "30/Mar/2025:03:00:00 +0200",
    )
    assert counted("query", log, "--per", "day", *place)[0] == [
        ("2024-10-27", "2"),
        ("2025-03-30", "1"),
    ]


def test_zones_side_by_side_ask_for_one(place):
    write("in/berlin.log", [line(time=f"05/Mar/2024:{h}:00:00 +0100") for h in ("10", "23")])
    write("in/tokyo.log", [line(time="06/Mar/2024:01:00:00 +0900")])
    assert counted("hits", "in", *place)[0] == [("/", "3")]
    message = refusal("query", "in", "--per", "day", *place)
    assert "+0100" in message and "+0900" in message and "--tz" in message
    rows, _ = counted("query", "in", "--per", "day", "--tz", "+08:00", *place)
    assert rows == [("2024-03-05", "1"), ("2024-03-06", "2")]


def test_a_zone_converts_only_stamps_that_say_theirs():
    write("a", ["x|2026-06-21 14:05:09", "x|1782050709", "x|2026-06-21T14:05:09+02:00"])
    rows = logmill("query", "a", *COLUMN, "--tz", "Asia/Tokyo").rows
    assert [row[0][11:16] for row in rows] == ["14:05", "21:05", "23:05"]


@pytest.mark.parametrize(
    "options, hours",
    [
        (["--since", "2024-03-05 10:00", "--until", "2024-03-05 12:00"], ["10", "11"]),
        (["--since", "2024-03-05T10:00Z"], ["12"]),
        (["--until", "2024-03-05 09:00", "--tz", "UTC"], ["07", "08"]),
        (["--since", "2024-03-06"], []),
    ],
)
def test_since_is_inclusive_and_until_is_not(options, hours):
    log = log_at(*(f"05/Mar/2024:{hour:02}:00:00 +0200" for hour in range(9, 13)))
    assert [row[0][11:13] for row in logmill("query", log, "--per", "hour", *options).rows] == hours


def test_relative_times():
    # In a zone where it is about noon, so that no midnight passes during the test.
    zone = timezone(timedelta(hours=12 - datetime.now(timezone.utc).hour))
    now = datetime.now(zone)
    ages = [timedelta(hours=hours) for hours in (1, 3, 24, 48)]
    log = log_at(*((now - age).strftime("%d/%b/%Y:%H:%M:%S %z") for age in ages))
    for since, count in [
        ("2h", "1"),
        ("today", "2"),
        ("05:00", "2"),
        ("yesterday", "3"),
        ("1w", "4"),
    ]:
        assert logmill("query", log, "--since", since, "--tz", now.strftime("%z")).rows == [
            (count,)
        ]


def test_visitors_in_a_month_are_a_union():
    days = [(1, "a"), (1, "b"), (2, "a"), (3, "c")]
    write("a.log", [line(host=host, time=f"0{day}/Mar/2024:10:00:00 +0000") for day, host in days])
    assert counted("pvuv", "a.log", "--per", "month")[0] == [("2024-03", "/", "4", "3")]


@pytest.mark.parametrize(
    "option", [["--per", "fortnight"], ["--tz", "Mars/Base"], ["--since", "x"]]
)
def test_wrong_time_options(option):
    assert option[1] in refusal("query", log_at(), *option, status=2)
