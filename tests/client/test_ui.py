import socket

import pytest
from selenium.webdriver import Keys

import reference
from browser import MARKUP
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


@pytest.mark.parametrize("width", [1300, 375])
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
        assert chromium.each("#result-0 canvas", "Chart.getChart(it).data.labels[0]") == [
            expected[0][0]
        ]
        download = fetch(chromium.each("#result-0 a", "it.href")[0])
        assert [tuple(row.split("\t")[:2]) for row in download.splitlines()] == expected
        chromium.check_unharmed()


def test_the_graph_errors_and_cancelling(chromium, tmp_path):
    with Cluster(tmp_path, 1, ["--threads", "1"]) as cluster, page_of(cluster) as address:
        failed = cluster.detach("hits", write("bad.log", [line(), MARKUP[1]]), "--strict")
        chromium.open(f"{address}#{failed}")
        assert MARKUP[1] in eventually(lambda: chromium.each("pre.error"))[0]
        assert chromium.each(".graph > li > ul .job h3", "it.firstChild.data") == ["frequency"]

        submission = cluster.detach(*SLOW_QUERY, generated_log("a.log", "combined", 400_000, 50))
        chromium.open(f"{address}#{submission}")
        eventually(lambda: chromium.each(".lanes .running"))
        chromium.one("#submission button").send_keys(Keys.ENTER)
        eventually(lambda: chromium.each("#submission .badge") == ["cancelled"])
        assert cluster.status(submission)["state"] == "cancelled"
        chromium.check_unharmed()

        cluster.master.kill()
        eventually(lambda: "cannot reach the master" in chromium.each("[role=alert]")[0])
