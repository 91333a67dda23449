"""Files as people have them."""

import bz2
import gzip
import lzma
import os
import resource
import subprocess
import threading

import pytest

from harness import BIN, as_bytes, counted, line, logmill, mebibytes, refusal, write

LINES = [line("/a"), line("/é"), line("/a")]
CLEAN = "".join(text + "\n" for text in LINES)
HITS = [("/a", "2"), ("/é", "1")]
COMPRESSORS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": lambda data: subprocess.check_output(["zstd", "-c"], input=data),
}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.rstrip("\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-32"),
        gzip.compress(CLEAN.encode("utf-16")),
        "\0" * 3 + CLEAN,
        "\0" * 3_000_000 + CLEAN,
        gzip.compress(bytes(3_000_000) + CLEAN.encode()),
        CLEAN.replace("\n", "\n\0\0\0", 1),
        "\n \n" + CLEAN.replace("\n", "\n\n"),
        "# a comment\n" + CLEAN,
    ],
    ids=range(14),
)
def test_gives_the_clean_result(saved, place):
    rows, stats = counted("hits", write("a.log", saved), *place)
    assert (rows, stats["counted"], stats["rejected"]) == (HITS, 3, 0)


def test_gigabytes_of_nul_bytes_before_the_first_line():
    with open("a.log", "wb") as log:
        log.seek(5 << 30)
        log.write(CLEAN.encode())
    assert counted("hits", "a.log")[0] == HITS


def test_lone_carriage_returns_are_named():
    assert "lone CR" in refusal("hits", write("a.log", CLEAN.replace("\n", "\r")))


def test_bytes_that_are_not_utf8(place):
    log = write("a.log", [line("/\udcff\udcfe"), line("/\udcfe")])
    assert logmill("hits", log, *place).out == b"/\xfe\t1\n/\xff\xfe\t1\n"
    objects = logmill("hits", log, "--as", "json", *place).objects
    assert [row["url"] for row in objects] == ["/\\xfe", "/\\xff\\xfe"]


def test_gbk_whose_second_byte_is_the_delimiter(place):
    assert "億".encode("gbk")[1:] == b"|"
    write("a.txt", "億|x\n億|x\n".encode("gbk"))
    options = ["--delimiter", "|", "--by", "c0,c1", "--encoding", "gbk"]
    assert counted("query", "a.txt", *options, *place)[0] == [("億", "x", "2")]
    assert "klingon" in refusal("words", "a.txt", "--encoding", "klingon", status=2)


@pytest.mark.parametrize("name", COMPRESSORS)
def test_compressed_files_joined_with_cat(name, place):
    members = [CLEAN[:50], "", CLEAN[50:]]
    write("a.log", b"".join(COMPRESSORS[name](member.encode()) for member in members))
    assert counted("hits", "a.log", *place)[0] == HITS


def test_gzip_headers_across_every_buffer_border():
    member = subprocess.check_output(["gzip", "-c", write("x" * 200, CLEAN)])
    write("a.gz", member * 3000)
    assert logmill("hits", "a.gz").rows == [("/a", "6000"), ("/é", "3000")]


def test_plain_text_named_gz():
    assert counted("hits", write("a.gz", CLEAN))[0] == HITS


@pytest.mark.parametrize("name", COMPRESSORS)
@pytest.mark.parametrize("damage", ["cut", "cut end", "changed", "followed"])
def test_damaged_compressed_file_fails_by_name(name, damage, place):
    data = COMPRESSORS[name](as_bytes("".join(line(f"/{i}") + "\n" for i in range(20_000))))
    middle = len(data) // 2
    damaged = {
        "cut": data[:middle],
        "cut end": data[:-2],
        "changed": data[:middle] + bytes([data[middle] ^ 0x55]) + data[middle + 1 :],
        "followed": data + CLEAN.encode(),
    }
    message = refusal("hits", write("bad.z", damaged[damage]), "-o", "out", *place)
    assert f"bad.z: the {name} data" in message
    assert sorted(os.listdir()) == ["bad.z"]


def test_a_title_is_rejected_and_the_rest_counts(place):
    write("a.log", "Log rotated at 04:02 on web1\n" + CLEAN)
    rows, stats = counted("hits", "a.log", *place)
    assert (rows, stats["rejected"]) == (HITS, 1)
    assert (stats["rejects"][0]["file"], stats["rejects"][0]["line"]) == ("a.log", 1)


def test_empty_input_gives_an_empty_result(place):
    write("in/empty.log", "")
    write("in/blank.log", "\n\r\n")
    write("in/empty.gz", gzip.compress(b""))
    rows, stats = counted("query", "in", "--by", "agent", *place)
    assert (rows, stats["skipped"], stats["files"]) == ([], 2, 3)
    assert logmill("hits", "-", *place, input=b"").out == b""


def test_a_folder_of_different_formats(place):
    write("in/common.log", [line("/a")])
    write("in/deep/json.log", ['{"request_uri":"/a"}'])
    write("in/w3c.log", ["#Fields: cs-uri-stem c-ip", "/a 192.0.2.1"])
    write("in/.hidden", [line("/hidden")])
    write("in/_SUCCESS", [line("/hidden")])
    assert counted("hits", "in", *place)[0] == [("/a", "3")]


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_format_that_gains_fields_far_into_the_file(compress):
    lines = [line()] * 2000 + [line(tail=' "-" "curl"')] + [line()] * 2000
    write("a.log", compress("\n".join(lines).encode()))
    assert logmill("query", "a.log", "--by", "agent").rows == [("-", "4000"), ("curl", "1")]


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_long_lines(compress, place):
    url = "/" + "u" * 65_536
    at_limit = line("/" + "v" * ((1 << 20) - len(line())))
    lines = [line(url), at_limit + "x", line("/" + "w" * 5_000_000), at_limit, line(url)]
    write("a.log", compress("\n".join(lines).encode()))
    for size in ("64M", "5000"):
        run = logmill("hits", "a.log", "--split-size", size, *place)
        assert [(key[:2], count) for key, count in run.rows] == [("/u", "2"), ("/v", "1")]
        assert "a.log:2: longer than 1 MiB" in run.err and "a.log:3: longer" in run.err


def test_an_endless_line_is_not_held_in_memory():
    client = subprocess.Popen([BIN / "logmill", "hits", "-"], stdin=-1, stdout=subprocess.PIPE)
    for _ in range(400):
        client.stdin.write(b"x" * (1 << 20))
    assert mebibytes(client.pid, "VmHWM") < 100
    assert client.communicate(as_bytes("\n" + CLEAN))[0] == "/a\t2\n/é\t1\n".encode()


def test_streams(place):
    for name in ("-", "/dev/stdin"):
        assert logmill("hits", name, *place, input=gzip.compress(CLEAN.encode())).rows == HITS
    with write("a.log", CLEAN).open() as file:
        assert logmill("hits", "-", *place, stdin=file).rows == HITS
    os.mkfifo("fifo")
    threading.Thread(target=write, args=("fifo", CLEAN), daemon=True).start()
    assert logmill("hits", "fifo", *place).rows == HITS


def test_each_file_is_read_once():
    write("in/a.log", CLEAN)
    os.symlink(".", "in/loop")
    os.symlink("self", "in/self")
    os.link("in/a.log", "in/b.log")
    assert logmill("hits", "in", "in/a.log", "in/*.log").rows == HITS


def test_more_files_than_may_be_open():
    for number in range(1500):
        write(f"in/{number}.log", CLEAN)
    run = logmill(
        "hits", "in", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (512, 512))
    )
    assert run.rows == [("/a", "3000"), ("/é", "1500")]


def test_inputs_that_cannot_be_read():
    write("a.log", CLEAN)
    assert "nope.log: No such file" in refusal("hits", "a.log", "nope.log")
    assert "*.gz: no file matches" in refusal("hits", "a.log", "*.gz")
    # Not even root can read this one.
    assert "/proc/self/mem: Input/output error" in refusal("hits", "a.log", "/proc/self/mem")
    subprocess.run(["tar", "czf", "a.tgz", "a.log"], check=True)
    assert "a.tgz: this is a zip or tar archive" in refusal("hits", "a.tgz")


def test_a_log_beside_its_compressed_twin():
    write("in/a.log", CLEAN)
    write("in/a.log.gz", gzip.compress(CLEAN.encode()))
    assert "in/a.log and in/a.log.gz" in refusal("hits", "in")
    assert logmill("hits", "in", "--exclude", "*.gz").rows == HITS


def test_error_logs_are_left_out_and_named(place):
    write("in/access.log", CLEAN)
    write("in/error.log", ["2024/03/05 10:00:01 [error] 7#7: *1 open() failed"] * 20)
    apache = "[Tue Mar 05 10:00:01.000123 2024] [mpm_event:notice] [pid 7] AH00489: up\n"
    write("in/other.1.gz", gzip.compress(apache.encode() * 20))
    run = logmill("hits", "in", *place)
    assert run.rows == HITS
    assert "in/error.log" in run.err and "in/other.1.gz" in run.err
    assert "this is an error log" in refusal("hits", "in/error.log", *place)
