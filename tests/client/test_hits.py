import os
import resource
import struct
import subprocess
from collections import Counter
from pathlib import Path

import pytest

import reference
from harness import BIN, generated_log, line, logmill, real_log, refusal, write


@pytest.mark.parametrize(
    "name, lines, urls, once, top",
    [
        ("nasa-aug95-20k.log", 20_000, 1765, 824, ("/images/NASA-logosmall.gif", "1309", "920")),
        ("apache-combined-10k.log", 10_000, 1498, 814, ("/favicon.ico", "807", "683")),
    ],
)
def test_known_answers(name, lines, urls, once, top, place):
    log = real_log(name)
    expected = reference.hits(log)
    assert (len(expected), expected[0]) == (urls, top[:2])
    for size, threads in [("64M", 1), ("64M", 2), ("100000", 7), ("4099", 3)]:
        run = logmill("hits", log, "--split-size", size, "--threads", threads, *place)
        assert run.rows == expected
        assert f"{lines:,} counted, in" in run.err
    assert logmill("hits", log, "--frequency", *place).rows[0] == ("1", str(once))
    assert logmill("pvuv", log, *place).rows[0] == top


def chart_points():
    data = Path("out/freqdist.gp").read_text().split("\n")
    return [tuple(map(int, row.split())) for row in data if row[:1].isdigit()]


def test_the_output_folder(place):
    expected = reference.hits(generated_log("a.log", "common", 20_000, 3000))
    frequency = sorted(Counter(int(hits) for _, hits in expected).items())
    assert logmill("hits", "a.log", "-o", "out", "--top", 3, *place).out == b""

    files = {str(path): path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}
    assert files.pop("out/part-r-00000").decode() == "".join(
        "%s\t%s\n" % row for row in expected[:3]
    )
    assert files.pop("out/out2/part-r-00000").decode() == "".join(
        "%d\t%d\n" % row for row in frequency
    )
    assert files.pop("out/_SUCCESS") == files.pop("out/out2/_SUCCESS") == b""
    picture = files.pop("out/freqdist.png")
    assert picture.startswith(b"\x89PNG") and struct.unpack(">II", picture[16:24]) == (1000, 700)
    assert list(files) == ["out/freqdist.gp"]

    points = chart_points()
    assert all(int(expected[rank - 1][1]) == hits for rank, hits in points)
    assert [rank for rank, _ in points[:100]] == list(range(1, 101))
    assert points[-1][0] == len(expected) and points == sorted(points)
    for words in (
        "Frequency Distribution of Hits by URL",
        "URLs (sorted by hits)",
        "Number of hits",
    ):
        assert f'"{words}"' in files["out/freqdist.gp"].decode()


def test_the_chart_of_many_urls_has_few_points():
    write("a.log", [f"/{number}" for number in range(1_000_000)])
    logmill("hits", "a.log", "--delimiter", " ", "--url", "c0", "-o", "out")
    assert len(chart_points()) < 3000 and chart_points()[-1] == (1_000_000, 1)


@pytest.mark.parametrize("lines", [[], [line()]])
def test_the_chart_of_next_to_nothing(lines):
    assert "drew out/freqdist.png" in logmill("hits", write("a.log", lines), "-o", "out").err


def test_without_gnuplot_the_script_finishes_the_chart():
    run = logmill("hits", write("a.log", [line()]), "-o", "out", env={"PATH": "/nowhere"})
    assert "cd out && gnuplot freqdist.gp" in run.err
    assert sorted(os.listdir("out")) == ["_SUCCESS", "freqdist.gp", "out2", "part-r-00000"]
    subprocess.run(["gnuplot", "freqdist.gp"], cwd="out", check=True)
    assert Path("out/freqdist.png").stat().st_size > 1000


def test_top_and_sort_shape_only_the_table_asked_for():
    write("a.log", [line(url) for url in "/a /a /a /b /b /c /d".split()])
    assert logmill("hits", "a.log", "--sort", "url:desc", "--top", 1).rows == [("/d", "1")]
    assert logmill("hits", "a.log", "--frequency", "--top", 2).rows == [("1", "2"), ("2", "1")]
    assert logmill("hits", "a.log", "--frequency", "--sort", "hits:desc").rows[0] == ("3", "1")
    assert logmill("hits", "a.log", "--frequency", "--per", "year", "--top", 1).rows == [
        ("2024", "1", "2")
    ]


def test_an_output_folder_that_exists_is_refused_before_any_work():
    write("out/keep", "mine")
    assert "out: the output folder exists" in refusal("hits", "missing.log", "-o", "out")
    assert os.listdir("out") == ["keep"]


def test_a_failed_write_leaves_no_folder():
    generated_log("a.log", "common", 20_000, 3000)
    message = refusal(
        "hits",
        "a.log",
        "-o",
        "out",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert "out/part-r-00000: File too large" in message
    assert os.listdir() == ["a.log"]


def test_a_full_disk_is_an_error_and_a_closed_pipe_is_not():
    generated_log("a.log", "common", 50_000, 50_000)

    def shell(rest):
        script = f"set -o pipefail; {BIN}/logmill hits a.log {rest}"
        return subprocess.run(["bash", "-c", script], capture_output=True, text=True)

    full, head = shell("> /dev/full"), shell("| head -1")
    assert (full.returncode, full.stderr) == (
        1,
        "logmill: standard output: No space left on device\n",
    )
    assert (head.returncode, head.stderr, head.stdout.count("\n")) == (0, "", 1)


def test_the_embedded_client_opens_no_socket():
    client = subprocess.Popen(
        [BIN / "logmill", "hits", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    client.stdin.write((line() + "\n").encode() * 50_000)
    client.stdin.flush()
    descriptors = [path for path in Path(f"/proc/{client.pid}/fd").iterdir() if int(path.name) > 2]
    assert descriptors and not any(os.readlink(path).startswith("socket:") for path in descriptors)
    assert client.communicate()[0] == b"/\t50000\n"
