import json
import os
import random
import re
import resource
import shlex
import subprocess
from collections import Counter
from pathlib import Path
from urllib.parse import quote

import pytest

import reference
from browser import MARKUP
from harness import BIN, generated_log, line, logmill, real_log, refusal, write

ALL_PANELS = """totals time week frequency pages static status missing referers clients
    browsers systems
    bots vhosts durations slowest""".split()


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(page).read_text(), re.DOTALL)[1])


def panels_of(page):
    """Each with its first `rows` in their own order, as they were logged, and their `total`."""
    panels = {}
    for panel in data_of(page)["panels"]:
        table = panel["table"]
        rows = [table["rows"][index] for index in table["sortings"][0]["rows"][: table["leaders"]]]
        rows = [[cell if isinstance(cell, str) else cell[1] for cell in row] for row in rows]
        panels[panel["name"]] = {**panel, "rows": rows, "total": table["total"]}
    return panels


def full_log():
    """Has every field, and markup in each of those that visitors choose."""
    records = [json.loads(text) for text in generated_log("a.json", "json", 3000, 500).open()]
    for number, record in enumerate(records):
        record["server_name"] = f"site{number % 3}.example"
        if number % 7 == 0:
            text = MARKUP[number % 3]
            record.update(
                request_uri=text if number % 2 else quote(text),
                http_user_agent=f"{text} bot",
                http_referer=text[1:],
                server_name=text,
                status=404,
            )
    return write("my logs/it's.json", [*map(json.dumps, records), MARKUP[0]])


@pytest.mark.parametrize(
    "options",
    [
        [],
        [
            "--where",
            "status != 304 or bytes > 1",
            "--since",
            "2026-06-22",
            "--tz=-05:00",
            "--per",
            "day",
        ],
    ],
)
def test_each_figure_is_that_of_the_command_beside_it(options, place):
    logmill("report", full_log(), "-o", "r.html", *options, *place)
    panels = panels_of("r.html")
    assert list(panels) == ALL_PANELS
    environment = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"}
    for panel in panels.values():
        text = subprocess.check_output(["bash", "-c", panel["command"]], env=environment, text=True)
        rows = [row.split("\t") for row in text.splitlines()]
        assert panel["total"] == len(rows) > 0
        assert panel["rows"] == rows[: max(len(panel["rows"]), min(len(rows), 100))], panel[
            "command"
        ]


def test_one_unreadable_value_is_rejected_from_every_panel(place):
    good = dict(time="2024-03-05T10:00:01Z", ip="192.0.2.1", url="/a", bytes=5, request_time=0.5)
    faults = [dict(bytes="many"), dict(request_time="slow"), dict(time="03/04/2024")]
    write("a.log", [json.dumps(good | fault) for fault in [{}] * 9 + faults])
    logmill("report", "a.log", "-o", "r.html", *place)
    assert [reject["line"] for reject in data_of("r.html")["stats"]["rejects"]] == [10, 11, 12]
    pages = panels_of("r.html")["pages"]
    assert pages["rows"] == [["/a", "9", "1"]]
    assert logmill(*shlex.split(pages["command"])[1:]).rows == [("/a", "9", "1")]


def test_visitors_may_be_told_apart_by_more_than_their_address(place):
    write("a.log", [line(tail=f' "-" "{agent}"') for agent in ("a/1", "a/1", "b/1")])
    logmill("report", "a.log", "-o", "r.html", "--visitor", "host,agent", *place)
    assert panels_of("r.html")["pages"]["rows"] == [["/", "3", "2"]]
    assert data_of("r.html")["visitor"] == "host,agent"
    assert "'cookie_id'" in refusal(
        "report", "a.log", "-o", "-", "--visitor", "cookie_id", status=2
    )


def test_a_report_that_cannot_be_written_leaves_the_old_one():
    write("a.log", [line()])
    logmill("report", "a.log", "-o", "pages/old.html")
    page = Path("pages/old.html")
    page.chmod(0o640)
    before = page.read_bytes()
    os.symlink(page, "link.html")

    def full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert "link.html" in refusal("report", "a.log", "-o", "link.html", preexec_fn=full_disk)
    assert (page.read_bytes(), os.listdir("pages")) == (before, ["old.html"])
    logmill("report", write("a.log", [line("/new")]), "-o", "link.html")
    assert "/new" in page.read_text() and page.stat().st_mode & 0o777 == 0o640


def test_a_real_log_against_a_plain_reading():
    log = real_log("apache-combined-10k.log")
    logmill("report", log, "-o", "r.html")
    panels, records = panels_of("r.html"), reference.read_log(log)
    times = sorted(f"{record['time']:%F %T}" for record in records)
    sums = [
        reference.aggregate(*how, records)
        for how in [("count", ""), ("distinct", "host"), ("sum", "bytes")]
    ]
    assert panels["totals"]["rows"] == [[*sums, times[0], times[-1]]]
    week = Counter((record["time"].isoweekday(), record["time"].hour) for record in records)
    assert panels["week"]["rows"] == [
        [str(n) for n in (*key, hits)] for key, hits in sorted(week.items())
    ]
    missing = Counter(record["path"] for record in records if record["status"] == "404")
    assert [tuple(row) for row in panels["missing"]["rows"]] == reference.ranked(missing)
    assert panels["static"]["rows"][0][:2] == ["/favicon.ico", "807"]
    assert "/favicon.ico" not in [row[0] for row in panels["pages"]["rows"]]


def test_pages_are_what_was_served():
    timeout = '192.0.2.1 - - [05/Mar/2024:10:00:01 +0000] "-" 408 0'
    others = [line("/gone", status=404), line("/gone.png", status=404), line("/old", status=301)]
    log = write("a.log", [timeout, *others] * 3 + [line("/a"), line("/a", status=304)])
    logmill("report", log, "-o", "r.html")
    panels = panels_of("r.html")
    assert (panels["pages"]["rows"], panels["static"]["rows"]) == ([["/a", "2", "1"]], [])
    logmill("report", write("b.csv", ["url,n", "/a,1"]), "--format", "csv", "-o", "r.html")
    assert panels_of("r.html")["pages"]["rows"] == [["/a", "1"]]


def test_a_panel_that_the_format_cannot_fill_is_left_out(chromium):
    logmill("report", write("a.log", [line("/a")]), "-o", "r.html")
    chromium.open("r.html")
    assert (
        chromium.each("section", "it.id")
        == "totals time week frequency pages status clients".split()
    )
    logmill("report", write("b.csv", ["url,status", "/a,200"]), "--format", "csv", "-o", "r.html")
    assert panels_of("r.html")["totals"]["rows"] == [["1"]] and "time" not in panels_of("r.html")
    logmill("report", write("empty.log", ""), "-o", "r.html")
    chromium.open("r.html")
    assert chromium.each("#accounting")[0].startswith("0 lines in 1 file")


def test_it_stays_under_two_megabytes():
    rng = random.Random(1)

    def record(number):
        junk = "".join(rng.choices("<\x01\U0001f600", k=400)) + str(number)
        return dict(
            msec=900_000_000 + 86_400 * number,
            remote_addr=junk,
            request_uri=junk + rng.choice(["", ".css"]),
            status=rng.choice([404, number]),
            body_bytes_sent=10**15,
            request_time=number,
            http_referer=junk,
            http_user_agent=f"x{number}" + "x" * 400 + "bot",
            server_name=junk,
        )

    for number in range(300):
        write(
            f"{'<' * 100}{number}.json",
            [json.dumps(record(40 * number + i)) for i in range(40)] + ["{" + "<" * 2000],
        )
    logmill("report", *Path().glob("*.json"), "--where", f'url != "{"<" * 1500}"', "-o", "r.html")
    assert list(panels_of("r.html")) == ALL_PANELS and Path("r.html").stat().st_size < 2_000_000


def test_it_replaces_only_its_own_page(cluster):
    log = write("a.log", [line()])
    assert "replaces only a file that it wrote" in refusal("report", log, "-o", log)
    submission = cluster.detach("report", log, "-o", "first.html")
    cluster.run("result", submission)
    for _ in range(2):
        cluster.run("result", submission, "-o", "second.html")
    assert panels_of("first.html") == panels_of("second.html")
    assert "replaces only" in refusal("result", submission, "-o", log, *cluster.flags)


@pytest.mark.parametrize("width, scheme", [(1280, "light"), (390, "dark")])
def test_in_a_browser_markup_stays_text(width, scheme, browser, cluster):
    cluster.run("report", full_log(), "-o", "r.html")
    browser.open("r.html", width, scheme=scheme)
    assert browser.each("section", "it.id") == ALL_PANELS
    for name, panel in panels_of("r.html").items():
        if panel["table"]["columns"][0]["isKey"]:
            assert browser.rows(f"#{name} .barred", "title") == panel["rows"][:10]
    assert set(MARKUP) <= {row[0] for row in browser.rows("#missing")}
    assert MARKUP[0] in browser.each(".rejects code")
    assert browser.each("html", "it.dataset.theme") == [scheme]
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    browser.check_unharmed()


def test_only_explaining_needs_no_file():
    log = write("a.log", [line()])
    assert "[jobs.totals]" in logmill("report", log, "--explain").text
    assert "-o FILE" in refusal("report", log, status=2)
