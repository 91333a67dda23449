import csv
import io
import json
import subprocess
from pathlib import Path

import pytest

from harness import BIN, line, logmill, refusal, write

WORDS = ["words", "a.txt", "--delimiter", "|"]


def test_tsv_escapes_only_tabs_and_line_ends():
    write("a.txt", 'a\tb\\"\rc')
    assert logmill(*WORDS).text == 'a\\tb\\"\\rc\t1\n'
    assert logmill(*WORDS, "--separator", "::").text == 'a\\tb\\"\\rc::1\n'


def test_csv_holds_nothing_that_a_spreadsheet_would_run():
    write("a.txt", '=1+1|+x|-|-5|-x|@a|a,"b"')
    rows = list(csv.reader(io.StringIO(logmill(*WORDS, "--as", "csv").text)))
    assert rows[0] == ["word", "count"]
    assert [row[0] for row in rows[1:]] == ["'+x", "-", "-5", "'-x", "'=1+1", "'@a", 'a,"b"']


def test_json_has_numbers_and_nulls():
    write("a.log", [line('/\\"\x01é', status="000", size="-")])
    run = logmill(
        "query", "a.log", "--by", "url,status", "--agg", "count,max(bytes)", "--as", "json"
    )
    assert run.objects == [{"url": '/\\"\x01é', "status": 0, "count": 1, "max(bytes)": None}]


def test_stats(place):
    log = write("a.log", [line(), line(status=404), "", "junk"])
    logmill("hits", log, "--where", "status = 200", "--stats", "s.json", *place)
    reject = dict(file="a.log", line=4, reason="not in the common log format", text="junk")
    assert json.loads(Path("s.json").read_text()) == dict(
        lines=4,
        counted=1,
        filtered=1,
        rejected=1,
        skipped=1,
        bytes=log.stat().st_size,
        files=1,
        rejects=[reject],
    )


def test_stats_destroys_no_log():
    write("a.log", [line()])
    assert "a.log" in refusal("hits", "--stats", "a.log", write("b.log", [line()]))
    assert Path("a.log").read_text() == line() + "\n"


def test_inspect_explains_a_log():
    write("a.log", [line("/first", tail=' "-" "curl/8"'), "junk"])
    report = logmill("inspect", "a.log").text
    assert "format: combined" in report and "line 2: not in the combined log format" in report
    samples = dict(row.split(maxsplit=1) for row in report.split("\n\n")[1].splitlines())
    assert (samples["url"], samples["agent"], samples["referer"]) == ("/first", "curl/8", "-")


def test_inspect_explains_a_strangers_columns():
    report = logmill("inspect", write("a.log", ["|192.0.2.7|pv"] * 3)).text
    assert "not recognised" in report and "--delimiter '|'" in report
    assert ["c1", "192.0.2.7"] in [row.split() for row in report.splitlines()]


@pytest.mark.parametrize("program", ["logmill", "logmill-master", "logmill-worker"])
def test_help_and_version(program):
    assert f"Examples:\n  {program} " in subprocess.check_output(
        [BIN / program, "--help"], text=True
    )
    assert subprocess.check_output([BIN / program, "--version"], text=True).startswith(
        program + " 0."
    )


@pytest.mark.parametrize("nowhere", ["2>/dev/full", "2>&-", "2> >(true)"])
def test_messages_that_nobody_reads_change_nothing(nowhere):
    def status(arguments):
        return subprocess.run(["bash", "-c", f"{BIN}/logmill {arguments} {nowhere}"]).returncode

    write("a.log", [line("/a")])
    assert (status("hits a.log -o out"), status("hits absent.log"), status("hist")) == (0, 1, 2)
    assert Path("out/part-r-00000").read_text() == "/a\t1\n"


def test_a_low_soft_limit_on_open_files_does_not_matter():
    for number in range(300):
        write(f"in/{number}.log", [line("/a")])
    command = f"ulimit -Sn 64; {BIN}/logmill hits in"
    assert subprocess.check_output(["bash", "-c", command], text=True) == "/a\t300\n"
