import os
import struct
import zlib
from pathlib import Path
from xml.etree import ElementTree

import pytest

import conda
from harness import generated_log, line, logmill, refusal, write

SHAPES = [
    ["hits"],
    ["hits", "--frequency"],
    ["hits", "--where", "status = 1"],
    ["pvuv", "--per", "week", "--top", "2"],
    ["query"],
    ["query", "--by", "bytes"],
    ["query", "--per", "hour", "--agg", "count,min(time),p50(bytes),sum(bytes)"],
]


def texts(path):
    nodes = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(node.itertext()).strip() for node in nodes]


@pytest.mark.parametrize("kind", ["line", "bar", "histogram", "scatter", "loglog"])
def test_every_kind_draws_every_shape(kind):
    log = generated_log("a.log", "common", 2000, 200)
    for command in SHAPES:
        run = logmill(*command, log, "--plot", "a.svg", "--chart", kind)
        assert run.out == logmill(*command, log).out
        assert run.err.startswith("drew a.svg\n") and texts("a.svg"), command


def test_the_default_follows_the_shape(place):
    log = write(
        "a.log",
        [line("/a", size=i, time=f"0{1 + i % 3}/Mar/2024:10:00:01 +0000") for i in range(1200)]
        + [line("/b")],
    )
    for command, kind, shown in [
        (["hits"], "bar", {"/a", "1,200", "/b", "hits by url"}),
        (["hits", "--frequency"], "loglog", {"urls by hits", "1000"}),
        (
            ["query", "--per", "day", "--by", "url"],
            "line",
            {"2024-03-01", "2024-03-05", "/a", "/b"},
        ),
        (["query", "--by", "bytes"], "histogram", {"Distribution of bytes", "50", "1,200"}),
    ]:
        logmill(*command, log, "--plot", "usual.svg", *place)
        logmill(*command, log, "--plot", "chosen.svg", "--chart", kind)
        assert Path("usual.svg").read_bytes() == Path("chosen.svg").read_bytes()
        assert shown <= set(texts("usual.svg"))


@pytest.mark.parametrize("options", [[], ["--per", "day"]])
def test_labels_stay_text(options, tmp_path):
    words = [
        f"`touch {tmp_path}/x`"[:59],
        '";system("id");"',
        "100%d_x^2@a{b}\\n",
        "it's<b>&",
        "&#x;]]>",
        "商品/红色羊毛袜子",
    ]
    write("a.txt", [f"2024-03-05|{word}" for word in [*words, "/start" + "x" * 200 + "end.html"]])
    run = logmill(
        "query",
        "a.txt",
        "--delimiter",
        "|",
        "--time",
        "c0",
        "--by",
        "c1",
        *options,
        "--plot",
        "a.svg",
    )
    assert set(words) <= set(texts("a.svg")) and "uid=" not in run.err and not Path("x").exists()
    assert "/start" + "x" * 33 + "…" + "x" * 12 + "end.html" in texts("a.svg")


def test_it_replaces_only_its_own_pictures():
    log = write("a.log", [line()])
    for _ in range(2):
        logmill("hits", log, "--plot", "charts/a.png")
    picture = Path("charts/a.png").read_bytes()[8:]
    while picture:
        (size,) = struct.unpack(">I", picture[:4])
        assert struct.pack(">I", zlib.crc32(picture[4 : 8 + size])) == picture[8 + size : 12 + size]
        picture = picture[12 + size :]
    for name in ("mine.png", "mine.svg"):
        assert "replaces only a file that it wrote" in refusal(
            "hits", log, "--plot", write(name, "x")
        )


def test_mistakes_are_refused_before_any_work():
    log = write("a.log", [line()])
    assert ".png or .svg" in refusal("hits", log, "--plot", "a.pdf", status=2)
    assert "is not line" in refusal("hits", log, "--plot", "a.png", "--chart", "pie", status=2)
    assert "goes with --plot" in refusal("hits", log, "--chart", "bar", status=2)
    assert "is a number" in refusal("query", log, "--agg", "min(time)", "--plot", "a.png", status=2)
    assert "gnuplot is not installed" in refusal(
        "hits", log, "--plot", "a.png", env={"PATH": "/none"}
    )


def test_no_warning_in_a_plain_locale(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    assert "warning" not in logmill("hits", write("a.log", [line()]), "--plot", "a.png").err


def test_a_missing_temporary_folder_is_named_and_not_made(monkeypatch):
    monkeypatch.setenv("TMPDIR", "absent")
    assert "absent: No such file" in refusal("hits", write("a.log", [line()]), "--plot", "a.png")
    assert not Path("absent").exists()


def test_gnuplot_6_draws_every_shape_without_a_warning(monkeypatch):
    programs = conda.installed("gnuplot-6", "gnuplot=6") / "bin"
    monkeypatch.setenv("PATH", f"{programs}:{os.environ['PATH']}")
    log = generated_log("a.log", "common", 2000, 200)
    for command in SHAPES:
        assert "warning" not in logmill(*command, log, "--plot", "a.svg").err.lower()


def test_keys_that_differ_only_where_their_labels_are_cut_have_a_line_each():
    urls = [f"/{'a' * 80}{middle}{'z' * 80}" for middle in "12"]
    logmill("hits", write("a.log", list(map(line, urls))), "--per", "day", "--plot", "a.svg")
    assert sum(text.startswith("/aaa") for text in texts("a.svg")) == 2
