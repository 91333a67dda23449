"""One sample of each format, with the fields that its producer's manual gives it."""

import json
from pathlib import Path

import pytest

from harness import counted, line, logmill, refusal, write

HEAD = '[05/Mar/2024:10:00:01 +0000] "GET /p?x=1 HTTP/1.1" 200 87'
COMBINED = f'192.0.2.1 - - {HEAD} "http://r.example/" "demo/1"'
USUAL = dict(host="192.0.2.1", time="2024-03-05 10:00:01", path="/p", query="x=1", status="200")
CADDY = (
    '{"level":"info","ts":1709632801.25,"logger":"http.log.access.log0","msg":"handled request",'
    '"request":{"remote_ip":"10.0.0.1","client_ip":"192.0.2.1","method":"GET","proto":"HTTP/2.0",'
    '"host":"e.example:443","uri":"/p?x=1","headers":{"Cookie":["REDACTED"],'
    '"User-Agent":["demo/1"]},"tls":{"proto":"h2"}},"duration":0.004,"size":87,"status":200}'
)
ALB = (
    "h2 2024-03-05T10:00:01.000120Z app/demo/0a1b {} 10.0.0.2:80 {} 200 502 41 87 "
    '"GET https://e.example:443/p?x=1 HTTP/2.0" "demo/1" - - arn "Root=1" "-" "-" 0 new fields'
)
SAMPLES = {
    "common": (f"192.0.2.1 - - {HEAD}", dict(bytes="87")),
    "combined": (COMBINED, dict(referer="http://r.example/", agent="demo/1")),
    "main": (COMBINED + ' "192.0.2.8, 192.0.2.9"', dict(forwarded_for="192.0.2.8, 192.0.2.9")),
    "proxied combined": (
        COMBINED.replace(" - - ", " (192.0.2.8, 192.0.2.9) - - "),
        dict(forwarded_for="192.0.2.8, 192.0.2.9", agent="demo/1"),
    ),
    "proxied common": (f"192.0.2.1 (192.0.2.8) - - {HEAD}", dict(forwarded_for="192.0.2.8")),
    "vhost_combined": ("e.example:443 " + COMBINED, dict(vhost="e.example", agent="demo/1")),
    "proxied vhost_common": (
        f"e.example 192.0.2.1 (192.0.2.8) - - {HEAD}",
        dict(vhost="e.example", forwarded_for="192.0.2.8"),
    ),
    "vhost_common": (f"e.example 192.0.2.1 - - {HEAD}", dict(vhost="e.example")),
    "ingress-nginx": (
        COMBINED
        + " 143 0.031 [shop-80] [] 10.0.0.2:80, 10.0.0.3:80 0, 87 0.010, 0.020 502, 200 7f",
        dict(
            duration="0.031", proxy_upstream_name="shop-80", upstream_status="502, 200", req_id="7f"
        ),
    ),
    "traefik": (
        COMBINED + ' 118 "shop@file" "http://10.0.0.2:8080" 12ms',
        dict(duration="0.012", RouterName="shop@file"),
    ),
    "w3c": (
        "#Software: Microsoft Internet Information Services 10.0\r\n#Fields: date time s-ip "
        "cs-uri-stem cs-uri-query c-ip cs(User-Agent) cs(Referer) sc-status time-taken\r\n"
        "2024-03-05 10:00:01 10.0.0.2 /p x=1 192.0.2.1 Demo/2.0+(OS) - 200 15\r",
        {"url": "/p?x=1", "duration": "0.015", "agent": "Demo/2.0+(OS)", "s-ip": "10.0.0.2"},
    ),
    "cloudfront": (
        "#Version: 1.0\n#Fields: date time x-edge-location sc-bytes c-ip cs(Host) cs-uri-stem "
        "sc-status cs-uri-query x-host-header time-taken\n2024-03-05\t10:00:01\tAAA1\t940\t"
        "192.0.2.1\td1.cloudfront.net\t/p\t200\tx=1\te.example\t0.250",
        {"duration": "0.25", "vhost": "e.example", "bytes": "940", "cs(Host)": "d1.cloudfront.net"},
    ),
    "alb": (
        ALB.format("192.0.2.1:40112", "0.001 0.020 0.000"),
        dict(duration="0.021", vhost="e.example", bytes="87", agent="demo/1", trace_id="Root=1"),
    ),
    "elb": (
        "2024-03-05T10:00:01.945958Z lb 192.0.2.1:2817 10.0.0.2:80 0.000073 0.001048 0.000057 200 "
        '200 0 29 "GET http://e.example:80/p?x=1 HTTP/1.1" "demo/1" - -',
        dict(duration="0.001178", bytes="29"),
    ),
    "haproxy": (
        "192.0.2.1:51000 [05/Mar/2024:10:00:01.250] web~ app/s1 0/0/1/8/+9 200 310 - - ---- "
        '3/3/1/1/0 0/0 {e.example|Demo 1.0} {} "GET /p?x=1 HTTP/1.1"',
        dict(duration="0.009", bytes="310", backend="app"),
    ),
    "caddy": (
        CADDY,
        {
            "vhost": "e.example",
            "protocol": "HTTP/2.0",
            "agent": "demo/1",
            "duration": "0.004",
            "request.headers.Cookie": "-",
            "request.tls.proto": "h2",
        },
    ),
    "traefik json": (
        '{"ClientAddr":"192.0.2.1:5","DownstreamStatus":200,"OriginStatus":0,"Duration":1500000,'
        '"RequestPath":"/p?x=1","StartUTC":"2024-03-05T10:00:01.5Z","level":"info","msg":"",'
        '"request_User-Agent":"demo/1","time":"2024-03-05T11:00:02+01:00"}',
        dict(duration="0.0015", agent="demo/1"),
    ),
    "nginx json": (
        '{"host":"e.example","status":"200","request":"GET \\/p?x=\\u0031 HTTP/1.1",'
        '"remote_addr":"192.0.2.1",'
        '"time_local":"05/Mar/2024:10:00:01 +0000","request_time":"0.100"}',
        dict(vhost="e.example", duration="0.1", method="GET"),
    ),
}


def docker(text, stream="stdout"):
    return json.dumps({"log": text, "stream": stream, "time": "t"}, separators=(",", ":"))


def cri(text, stream="stdout"):
    tag = "F" if text.endswith("\n") else "P"
    return f"2024-03-05T10:00:11.123456789Z {stream} {tag} {text.rstrip(chr(10))}"


WRAPPINGS = {
    "bare": lambda text: text,
    "syslog": lambda text: "Mar  5 10:00:07 lb1 web[812]: " + text,
    "rsyslog": lambda text: "2024-03-05T10:00:07.1+00:00 lb1 web: " + text,
    "rfc5424": lambda text: '<134>1 2024-03-05T10:00:07Z lb1 web 812 - [a b="c d"] ' + text,
    "docker": lambda text: docker(text + "\n"),
    "cri": lambda text: cri(text + "\n"),
}


def assert_fields(expected, *options):
    rows, stats = counted("query", "a.log", "--by", ",".join(expected), *options)
    assert (dict(zip(expected, rows[0])), stats["counted"], stats["rejected"]) == (expected, 1, 0)


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_detected_in_any_wrapping(name, wrapping):
    text, particular = SAMPLES[name]
    write("a.log", [WRAPPINGS[wrapping](one) for one in text.split("\n")])
    assert_fields({**USUAL, **particular})


@pytest.mark.parametrize("name", SAMPLES)
def test_by_name_and_on_a_cluster(name, cluster):
    text, particular = SAMPLES[name]
    write("a.log", [text])
    assert_fields({**USUAL, **particular}, "--format", name.split()[-1], *cluster.flags)
    detected = "json" if text.startswith("{") else name.split()[-1]
    assert f"format: {detected}" in logmill("inspect", "a.log").text


@pytest.mark.parametrize(
    "pasted, text, particular",
    [
        (
            r'LogFormat "%v:%p %h %l %u %t \"%r\" %>s %O \"%{Referer}i\" \"%{User-Agent}i\" %D" x',
            f"e.example:80 {COMBINED} 1500",
            dict(vhost="e.example", bytes="87", agent="demo/1", duration="0.0015"),
        ),
        (
            r"%a\t[%{%d/%m/%Y %T}t.%{msec_frac}t %{%z}t]\t%m %U%q\t%s\t%!200{X-Id}i 100%% %{ms}T",
            "192.0.2.1\t[05/03/2024 10:00:01.123 +0100]\tGET /p?x=1\t200\t- 100% 7",
            dict(http_x_id="-", duration="0.007"),
        ),
        (
            '%{%Y-%m-%d %H:%M:%S}t %h "%r" %s',
            '2024-03-05 10:00:01 192.0.2.1 "GET /p?x=1 HTTP/1.1" 200',
            {},
        ),
        (
            "log_format timed '$time_local $remote_addr $host$request_uri '\n"
            "   '$status up=${upstream_response_time} rt=$request_time';",
            "05/Mar/2024:10:00:01 +0000 192.0.2.1 e.example/p?x=1 200 up=0.1, 0.2 : 0.3 rt=0.600",
            dict(vhost="e.example", upstream_response_time="0.1, 0.2 : 0.3", duration="0.6"),
        ),
        (
            """log_format j escape=json '{"t":$msec,"a":"$remote_addr","u":"$request_uri",'"""
            """ '"s":$status,"b":$upstream_bytes_sent,"g":"$http_user_agent"}';""",
            r'{"t":1709632801.5,"a":"192.0.2.1","u":"/p?x=1","s":200,"b":,"g":"a \"b\""}',
            dict(agent='a "b"', upstream_bytes_sent="-"),
        ),
        (
            r"^(?P<time>\S+ \S+) ip=(?P<host>\S+) (?P<url>\S+) -> (?P<status>\d+)(?P<note> .*)?",
            "2024-03-05 10:00:01 ip=192.0.2.1 /p?x=1 -> 200",
            dict(note="-"),
        ),
    ],
)
def test_pasted_formats(pasted, text, particular, place):
    write("a.log", [text])
    assert_fields({**USUAL, **particular}, "--format", pasted, *place)


STAMP = "[05/Mar/2024:10:00:01 +0000]"


@pytest.mark.parametrize(
    "pasted, text, expected",
    [
        (
            "%h %{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t %m %U %>s %b",
            "192.0.2.1 05/Mar/2024 10:00:01.123 +0100 GET /a 200 5",
            dict(method="GET", url="/a", time="2024-03-05 10:00:01"),
        ),
        (
            'CustomLog logs/x "%h:%{remote}p %t \\"%m %U%q %H\\" %>s %b %{User-Agent}i %D"',
            f'2001:db8::1:5555 {STAMP} "GET /my file HTTP/1.1" 200 5 Mozilla/4.0 (MSIE 6 x) 1500',
            dict(
                host="2001:db8::1",
                remote_port="5555",
                url="/my file",
                agent="Mozilla/4.0 (MSIE 6 x)",
            ),
        ),
        (
            "",
            "2015-05-13T23:39:43.945958Z lb 192.0.2.1:2817 10.0.0.1:80 0.1 0.1 0.1 - - "
            '82 305 "- - - " "-" - -',
            dict(host="192.0.2.1", bytes="305", url="-"),
        ),
        ("", "web-1  | " + COMBINED, dict(host="192.0.2.1", user="-")),
        (
            "",
            '{"clientip":"192.0.2.1","host":"e.example"}',
            dict(host="192.0.2.1", vhost="e.example"),
        ),
        ("", '{"remote_addr":"a","request":"GET /a"}\n{"level":"info","msg":"up"}', dict(url="/a")),
        ("", '#Fields: c-ip cs(User-Agent) cs-uri-stem\n::1 "A B" /b', dict(agent="A B", url="/b")),
    ],
)
def test_fields_that_are_easily_misplaced(pasted, text, expected):
    write("a.log", [text])
    assert_fields(expected, *(["--format", pasted] if pasted else []))


def test_haproxy_lines_logged_early_or_cut_by_syslog():
    whole = SAMPLES["haproxy"][0]
    write("a.log", [whole, whole.replace(" 310 ", " +310 "), whole[:-12]])
    assert counted("query", "a.log", "--by", "path,bytes")[0] == [
        ("/p", "310", "2"),
        ("-", "310", "1"),
    ]


@pytest.mark.parametrize(
    "pasted, cause",
    [("%h %Z", "%Z"), ("$a$b", "cannot be told apart"), ("combind", "did you mean 'combined'")],
)
def test_wrong_formats(pasted, cause):
    assert cause in refusal("hits", write("a.log", [line()]), "--format", pasted, status=2)


def test_w3c_columns_that_change_mid_file(place):
    first = ["#Fields: date c-ip cs-uri-stem"] + ["2024-03-05 192.0.2.1 /a"] * 3
    second = ["#Date: 2024-03-06", "#Fields: cs-uri-stem sc-status"] + ["/b 404"] * 2
    rows, stats = counted(
        "query", write("a.log", first + second), "--by", "url,host,status", *place
    )
    assert rows == [("/a", "192.0.2.1", "-", "3"), ("/b", "-", "404", "2")]
    assert stats["skipped"] == 3


def test_w3c_times_are_utc():
    write("a.log", [SAMPLES["w3c"][0]])
    assert_fields({"time": "2024-03-05 18:00:01"}, "--tz", "+08:00")


def test_alb_clients_and_failed_dispatch():
    write("a.log", [ALB.format(f"2001:db8::5:{port}", "-1 -1 -1") for port in (40112, 40113)])
    rows, _ = counted("query", "a.log", "--by", "host", "--agg", "count,max(duration)")
    assert rows == [("2001:db8::5", "2", "-")]


def test_caddy_messages_are_skipped(place):
    start = ['{"level":"info","ts":1.5,"msg":"using provided configuration"}'] * 500
    start += ['{"level":"info","ts":1.5,"logger":"admin","msg":"started","address":"x"}']
    error = CADDY.replace("http.log.access.log0", "http.log.error")
    write("in/a.log", start + [error, CADDY.replace('"status":200', '"status":0'), CADDY])
    write("in/quiet.log", start)
    options = ["--by", "status", "--agg", "count,distinct(request.headers.Cookie)"]
    rows, stats = counted("query", "in", *options, *place)
    assert (rows, stats["skipped"]) == ([("0", "1", "0"), ("200", "1", "0")], 1003)


def test_other_programs_json_has_no_messages():
    write("a.log", ['{"level":"info","msg":"a"}', '{"level":"warn","msg":"b"}'])
    assert counted("query", "a.log", "--by", "level")[0] == [("info", "1"), ("warn", "1")]


def test_json_in_any_order_and_spelling():
    lines = [
        '{"request_uri":"/a/b","status":200,"body_bytes_sent":1}',
        '{ "status" : "200", "x":{"request_uri":"no"}, "request_uri" : "\\u002fa\\/b" }',
        '{"body_bytes_sent":"2","request_uri":"/a/b","status":200,"list":[1,{"status":5}]}',
        '{"request_uri":"/q\\x22\udcff","status":000,"body_bytes_sent":,"t":"a\tb"}',
        '{"request_uri":"/\\ud83d\\ude00","status":null}',
    ]
    rows, _ = counted(
        "query", write("a.log", lines), "--by", "url,status", "--agg", "count,sum(bytes)"
    )
    assert rows == [
        ("/a/b", "200", "3", "3"),
        ("/q\\x22\udcff", "000", "1", "0"),
        ("/😀", "-", "1", "0"),
    ]


@pytest.mark.parametrize("wrap", [docker, cri])
def test_container_logs_in_pieces(wrap, place):
    long = line("/" + "x" * 20_000 + "?a=1&b=<2>") + "\n"
    entries = [
        wrap("/docker-entrypoint.sh: Configuration complete; ready for start up\n"),
        wrap(long[:16_384]),
        wrap("2024/03/05 10:00:01 [notice] 1#1: start worker processes\n", "stderr"),
        wrap(long[16_384:]),
        wrap(line()[:-6] + "\n"),
        wrap(line("/short") + "\n"),
    ]
    rows, stats = counted("query", write("a.log", entries), "--by", "query", *place)
    assert rows == [("-", "1"), ("a=1&b=<2>", "1")]
    assert (stats["lines"], stats["skipped"], stats["rejects"][0]["line"]) == (6, 3, 5)


def test_a_long_docker_log_with_attributes_and_no_last_line_end():
    urls = [f"/{number}/" + "x" * (number % 90) for number in range(3000)]
    urls[1500] = "/" + "y" * 100_000
    entries = [docker(line(url) + "\n") for url in urls]
    entries[7] = entries[7].replace('"time"', '"attrs":{"tag":"shops"},"time"')
    entries[8] += "\r"
    entries[9] += "  "
    Path("a.log").write_text("\n".join(entries))
    rows, stats = counted("hits", "a.log")
    assert (rows, stats["lines"]) == ([(url, "1") for url in sorted(urls)], 3000)
