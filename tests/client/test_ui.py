import contextlib
import itertools
import json
import random
import re
import socket
import subprocess
from pathlib import Path

import pytest
from selenium.webdriver import Keys

import reference
from browser import MARKUP
from client.large_results import stamp
from harness import (
    SLOW_QUERY,
    Cluster,
    eventually,
    fetch,
    generated_log,
    line,
    page_of,
    refusal,
    write,
)


def test_only_the_token_lets_in_and_only_on_loopback(cluster):
    with page_of(cluster) as address, page_of(cluster) as other:
        site, token, _ = address.rsplit("/", 2)
        assert site.startswith("http://127.0.0.1:") and len(token) == 32 and token not in other
        for wrong in ["", "cluster", f"{token[:-1]}/cluster", f"{'0' * 32}/cluster"]:
            assert fetch(f"{site}/{wrong}") == 403
        assert '"name":"w1"' in fetch(f"{address}cluster")
        assert fetch(f"{address}cancel/ab") == 405
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", int(site.split(":")[2])))
    assert "cannot reach the master" in refusal("ui", "--master", "127.0.0.1:1", *cluster.flags[2:])


@pytest.mark.parametrize("width", [1280, 320])
def test_a_job_is_followed_through_a_workers_death(width, chromium, tmp_path):
    lines = generated_log("a.log", "combined", 100_000, 300).read_text().splitlines()
    log = write(
        "a.log", lines + [line(url, tail=f' "-" "{url}"') for url in MARKUP] * 20_000 + [MARKUP[1]]
    )
    with Cluster(tmp_path, 3, ["--threads", "1"]) as cluster, page_of(cluster) as address:
        chromium.open(address, width)
        eventually(lambda: [row[1] for row in chromium.rows("#workers")] == ["alive"] * 3)
        submission = cluster.detach(
            *SLOW_QUERY, log, "--where", f'url != "{MARKUP[0]}x"', "--split-size", "2M"
        )
        eventually(lambda: "started" in cluster.workers["w2"].log.read_text())
        cluster.workers["w2"].kill()
        eventually(lambda: ["w2", "lost"] in [row[:2] for row in chromium.rows("#workers")])
        chromium.execute_script("document.querySelector('#submissions a').click()")

        eventually(lambda: chromium.rows("#result-0"), 60)
        assert chromium.each("#submission h2") == [f"Submission {submission}"]
        assert chromium.each(".job .badge") == ["succeeded"]
        assert chromium.each(".timeline > span")[:3] == ["w1", "w2", "w3"]
        assert "its worker was lost" in chromium.each(".lanes .lost", "it.title")[0]
        assert chromium.rows("#problems")[0][1:] == ["w2", "lost", "its worker was lost"]
        assert chromium.each(".rejects code") == [MARKUP[1]]
        expected = reference.hits(log)
        assert [tuple(row[:2]) for row in chromium.rows("#result-0", "title")] == expected[:10]
        chromium.await_equal(lambda: chromium.text("#result-0 .bars dt"), expected[0][0])
        download = fetch(chromium.each("#result-0 a", "it.href")[0])
        assert [tuple(row.split("\t")[:2]) for row in download.splitlines()] == expected
        chromium.check_unharmed()


def test_the_graph_errors_and_cancelling(chromium, tmp_path):
    with Cluster(tmp_path, 1, ["--threads", "1"]) as cluster, page_of(cluster) as address:
        failed = cluster.detach("hits", write("bad.log", [line(), MARKUP[1]]), "--strict")
        chromium.open(f"{address}#{failed}")
        assert MARKUP[1] in eventually(lambda: chromium.each("pre.error"))[0]
        assert chromium.text(".graph > li > ul .job h3 span") == "frequency"
        assert "none" not in chromium.text("#problems")

        submission = cluster.detach(*SLOW_QUERY, generated_log("a.log", "combined", 400_000, 50))
        chromium.open(f"{address}#{submission}")
        eventually(lambda: chromium.each(".lanes .running"))
        chromium.press("#cancel", Keys.ENTER)
        eventually(lambda: chromium.each("#submission .badge") == ["cancelled"])
        assert cluster.status(submission)["state"] == "cancelled"
        chromium.check_unharmed()


@contextlib.contextmanager
def forwarded(address):
    """As through `ssh -L`: the page has another port and host name than logmill knows of."""
    target, token = address.removeprefix("http://").split("/", 1)
    command = ["socat", "-d", "-d", "TCP4-LISTEN:0,bind=127.0.0.1,fork", f"TCP:{target}"]
    with open("socat.log", "w") as log, subprocess.Popen(command, stderr=log) as socat:
        try:
            port = eventually(lambda: re.search(r"on .*:(\d+)", Path(log.name).read_text()))[1]
            yield f"http://localhost:{port}/{token}"
        finally:
            socat.kill()


@pytest.fixture
def page(cluster):
    with page_of(cluster) as address, forwarded(address) as far_address:
        yield far_address


def open_result(browser, page, submission, width=1280):
    browser.open(f"{page}#{submission}", width)
    eventually(lambda: browser.rows("#result-0"), 30)


def test_tables_and_charts_are_of_the_whole_result(large_log, cluster, page, browser):
    def open_query(*arguments):
        open_result(browser, page, cluster.detach(*arguments, large_log.path))

    def titles():
        return browser.rows("#result-0", "title")

    open_query("query", "--by", "host", "--agg", "count, sum(bytes)")
    browser.press("#result-0 th:last-child button", Keys.ENTER)
    browser.await_equal(titles, large_log.clients(by=large_log.bytes))
    browser.press(None, Keys.ENTER)
    browser.await_equal(lambda: titles()[0][::2], ["198.18.0.0", "0"])

    open_query("hits")
    for text, row in [("CAFÉ 中", ["/café/中", "1"]), ("9,126 ", ["/top", "9,126"])]:
        browser.execute_script("arguments[0].select()", browser.one("#result-0 input"))
        browser.press("#result-0 input", text)
        browser.await_equal(lambda: browser.rows("#result-0"), [row])
    assert browser.text("#result-0 .tools [role=status]") == "1 found in 1,102 rows"

    open_query("hits", "--frequency")
    eventually(lambda: browser.each("#result-1 figure"))
    browser.press("#result-1 figure", Keys.END)
    assert browser.text("#result-1 figcaption") == "hits: 9,126, urls: 1"

    for order in ([], ["--sort", "count:desc"]):
        open_query("query", "--per", "hour", *order)
        eventually(lambda: browser.each("#result-0 svg"))
        large_log.check_line_of_hours(browser.line_heights("#result-0"))
    browser.check_unharmed()


def test_each_order_of_random_numbers_is_that_of_a_plain_sort(cluster, page):
    rng = random.Random(1)
    choices = ["-", "0", "-0.5", "-3", "0.25", "95", "96", "70000", "12345678901234567890"]
    rows = [[f"k{n:04}", rng.choice(choices), rng.choice(choices)] for n in range(3000)]
    log = write("a.txt", ["|".join(row) for row in rows])
    options = ["--delimiter", "|", "--by", "c0", "--agg", "min(c1), max(c2)", "--sort", "c0"]
    submission = cluster.detach("query", log, *options)
    cluster.run("status", submission, "--watch")
    for column, descending in itertools.product((1, 2), (False, True)):
        query = f"column={column}&descending={json.dumps(descending)}"
        table = json.loads(fetch(f"{page}result/{submission}/0/table?{query}"))
        ranked = sorted(
            rows,
            key=lambda row: float("-inf" if row[column] == "-" else row[column]),
            reverse=descending,
        )
        shown = [table["rows"][index][0] for index in table["sortings"][0]["rows"]]
        assert shown == [row[0] for row in ranked[:1000]]


def test_charts_add_up_only_what_adds_up_and_say_what_they_lack(cluster, page):
    def chart(lines, *options):
        submission = cluster.detach("query", write("a.txt", lines), "--delimiter", "|", *options)
        cluster.run("status", submission, "--watch")
        return json.loads(fetch(f"{page}result/{submission}/0/chart"))

    tenths, by_value = [f"{n / 10}|1" for n in range(40)], ["--by", "number(c0)"]
    assert chart(tenths, *by_value)["heights"] == [2] * 20
    means = chart(tenths, *by_value, "--agg", "mean(c1)")
    assert means["kind"] == "dots" and {y for _, y in means["points"]} == {1}
    assert chart([*tenths, "-|1"], *by_value)["title"].endswith("40 of 41 rows; 1 without a number")
    top = chart(tenths, *by_value, "--top", "30", "--chart", "histogram", "--plot", "a.svg")
    assert top["title"].endswith(": 30 of 40 rows")

    days = [f"2024-03-{day:02}|k{key}|{10 + key}" for day in range(1, 21) for key in range(9)]
    options = ["--time", "c0", "--per", "day", "--by", "c1", "--agg", "max(c2)"]
    peaks = chart([*days, "2024-03-05|spike|150"], *options)
    assert peaks["panels"][0]["lines"][0]["label"] == "spike"
    assert peaks["title"].endswith("(the 8 largest of 10)")


def test_the_top_of_each_period_has_its_chart(cluster, page, browser):
    lines = [
        line(f"/{url}", time=stamp(24 * day), size=10**8)
        for day in range(4)
        for url in range(20)
        for _ in range(url + 1)
    ]
    options = ["--by", "url", "--agg", "sum(bytes)", "--per", "day", "--top", "3"]
    open_result(browser, page, cluster.detach("query", write("a.log", lines), *options), 390)
    status = browser.text("#result-0 .tools [role=status]")
    assert status == "10 of 12 rows: the top 3 in each period, of 80 rows"
    browser.await_equal(lambda: browser.each("#result-0 .legend span"), ["/19", "/18", "/17"])
    assert browser.each("#result-0 .mark.y")[-1] == "2 GB"
    edge = browser.each("#result-0 svg", "it.getBoundingClientRect().left")[0]
    assert min(browser.each("#result-0 .mark text", "it.getBoundingClientRect().left")) >= edge


def test_each_jobs_rejected_lines_and_result_in_their_order(cluster, page, browser):
    generated_log("a.log", "common", 300_000, 50).open("a").write("bad a\n" * 3)
    write("b.log", [line()] * 100 + ["bad b"] * 60)
    name = "n" * 200
    write("jobs.toml", f'[jobs.{name}]\ninput = "a.log"\n[jobs.b]\ninput = "b.log"\n')
    open_result(browser, page, cluster.detach("run", "jobs.toml"), 320)
    assert browser.each(".rejects summary") == [
        f"{name}: 3 rejected lines",
        "b: 60 rejected lines, of which 5 can be seen here",
    ]
    assert browser.each("[id^=result] h2") == [f"Result of {name}", "Result of b"]
    browser.check_unharmed()


def test_a_reports_job_says_that_it_has_only_its_leaders(large_log, cluster, page, chromium):
    submission = cluster.detach("report", large_log.path, "-o", "r.html")
    cluster.run("status", submission, "--watch")
    jobs = [job["name"] for job in cluster.status(submission)["jobs"]]
    card = f"#result-{jobs.index('clients')}"
    chromium.open(f"{page}#{submission}")
    eventually(lambda: chromium.rows(card))
    chromium.press(f"{card} th:last-child button", Keys.ENTER)
    chromium.await_equal(lambda: chromium.rows(card, "title"), large_log.clients(large_log.bytes))
    assert "only the leading rows" in chromium.text(card) and not chromium.each(f"{card} a")


def test_a_live_list_keeps_the_selection_and_the_scrolling(cluster, page, browser):
    log = write("a.log", [line()])
    ids = [cluster.detach("query", log) for _ in range(30)]
    browser.open(page, 390, 600)
    eventually(lambda: browser.rows("#submissions"))
    link = browser.one(f"a[href='#{ids[0]}']")
    browser.execute_script(
        """getSelection().selectAllChildren(arguments[0]);
        arguments[0].scrollIntoView();
        document.querySelector("#workers .scrolls").scrollLeft = 40""",
        link,
    )
    newest = cluster.detach("query", log)
    browser.await_equal(lambda: browser.text("#submissions a"), newest)
    assert browser.execute_script("return String(getSelection())") == ids[0]
    assert browser.each("#workers .scrolls", "it.scrollLeft") == [40]

    place = browser.execute_script("arguments[0].click(); return Math.round(scrollY)", link)
    browser.await_equal(lambda: browser.text("#submission h2"), f"Submission {ids[0]}")
    assert browser.title.startswith("succeeded: query")
    browser.back()
    browser.await_equal(lambda: browser.execute_script("return Math.round(scrollY)"), place)
    assert place > 300


def test_while_the_master_is_away(browser, tmp_path):
    def lose_master():
        cluster.master.kill()
        eventually(lambda: "cannot reach the master" in browser.text(".trouble"))

    with Cluster(tmp_path, 1, ["--threads", "1"]) as cluster, page_of(cluster) as address:
        log = write("a.log", [line("/a"), line("/b"), line("/b")])
        open_result(browser, address, cluster.detach("query", log, "--by", "url"))
        lose_master()
        browser.press("#result-0 a", Keys.ENTER)
        browser.press("#result-0 th button", Keys.ENTER)
        eventually(lambda: "Not downloaded: cannot reach" in browser.text("#result-0"), 30)
        cluster.master.start()
        browser.await_equal(lambda: browser.rows("#result-0"), [["/a", "1"], ["/b", "2"]])
        browser.await_equal(lambda: browser.text(".trouble"), "")

        log = generated_log("b.log", "combined", 400_000, 50)
        browser.open(f"{address}#{cluster.detach(*SLOW_QUERY, log)}")
        eventually(lambda: browser.each("#cancel"))
        lose_master()
        browser.press("#cancel", Keys.ENTER)
        eventually(lambda: "Not cancelled: cannot reach" in browser.text("#submission"), 30)
