"""Debian's web servers, sent known requests on loopback, write logs that must count exactly."""

import os
import socket
import subprocess
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import ROOT, counted, eventually, logmill, write

SERVERS = ROOT / "build/servers/usr"
AGENT = b'probe "one" \\ [two]'
TARGETS = (
    [b"/"] * 5
    + [b"/a?x=1&y=%20"] * 3
    + [b'/q"uote', b"/back\\", b"/caf\xc3\xa9", b"/" + b"l" * 700]
)
CLIENTS = ["127.0.0.1", "127.0.0.2", "127.0.0.3"]
NONSENSE = b"\x16\x03\x01 \x02\r\n\r\n"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def send(port, request, client="127.0.0.1"):
    """Returns the status and the size of the body."""
    with socket.create_connection(("127.0.0.1", port), 10, (client, 0)) as connection:
        connection.sendall(request)
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    return head[9:12].decode(), len(body)


@contextmanager
def running(command, port, **options):
    def listening():
        assert server.poll() is None
        return f":{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()

    server = subprocess.Popen(command, **options)
    try:
        eventually(listening)
        yield
        time.sleep(0.2)  # A server logs after it has answered.
    finally:
        server.terminate()
        server.wait(timeout=20)


def exercise(port):
    """Returns each request's client, target, status and bytes as the client saw them."""
    seen = []
    for client in CLIENTS:
        for target in TARGETS:
            headers = b"Host: shop.example\r\nUser-Agent: " + AGENT + b"\r\nCookie: uid=7\r\n"
            headers += b"Authorization: Basic amFuZSBkb2U6eA==\r\nConnection: close\r\n"  # jane doe
            request = b"GET " + target + b" HTTP/1.1\r\n" + headers + b"\r\n"
            seen.append((client, target, *send(port, request, client)))
    send(port, NONSENSE)
    return seen


def check(log, seen, escape, *options, nonsense=1, with_bytes=True, with_agent=True):
    expected, sizes = Counter(), Counter()
    for client, target, status, size in seen:
        expected[client, escape(target), status] += 1
        sizes[client, escape(target), status] += size
    real = ["--where", 'url != "-"', *options]
    rows, stats = counted(
        "query", log, "--by", "host,url,status", "--agg", "count,sum(bytes)", *real
    )
    assert {row[:3]: int(row[3]) for row in rows} == expected
    assert (stats["counted"], stats["filtered"], stats["rejected"]) == (len(seen), nonsense, 0)
    if with_bytes:
        assert {row[:3]: int(row[4]) for row in rows} == sizes
    if with_agent:
        assert logmill("query", log, "--by", "agent", *real).rows == [
            (escape(AGENT), str(len(seen)))
        ]
    assert logmill("query", log, "--since", "1h", *real).rows == [(str(len(seen)),)]


def escaper(special, pattern):
    return lambda text: "".join(
        special.get(chr(byte), pattern % byte if byte > 126 else chr(byte)) for byte in text
    )


@pytest.fixture(autouse=True)
def needs_servers():
    if not SERVERS.exists():
        pytest.skip("./dev test unpacks the servers")


def test_nginx(tmp_path):
    port = free_port()
    timed = """log_format timed '$time_iso8601 $remote_addr $remote_user $host "$request" '
        '$status $body_bytes_sent rt=$request_time "$http_user_agent"';"""
    keys = "time_iso8601 remote_addr request status body_bytes_sent http_user_agent".split()
    as_json = "{" + ",".join(f'"{key}":"${key}"' for key in keys) + "}"
    escaped = f"log_format escaped escape=json '{as_json}';"
    temporary = " ".join(
        f"{kind}_temp_path .;" for kind in "client_body proxy fastcgi uwsgi scgi".split()
    )
    write(
        "nginx.conf",
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ {temporary} {timed} {escaped} log_format unescaped '{as_json}';
          access_log combined.log; access_log timed.log timed; access_log zipped.log combined gzip;
          access_log escaped.log escaped; access_log unescaped.log unescaped;
          server {{ listen 127.0.0.1:{port}; location = / {{ return 200 hello; }}
                    location / {{ return 404; }} }} }}""",
    )
    with running(
        [SERVERS / "sbin/nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"], port
    ):
        seen = exercise(port)

    escape = escaper({'"': "\\x22", "\\": "\\x5C"}, "\\x%02X")
    combined = '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent '
    check("combined.log", seen, escape)
    check("combined.log", seen, escape, "--format", combined + '"$http_referer" "$http_user_agent"')
    check("zipped.log", seen, escape)
    check("timed.log", seen, escape, "--format", timed)
    check("unescaped.log", seen, escape)
    check("escaped.log", seen, bytes.decode)
    check("escaped.log", seen, bytes.decode, "--format", escaped)
    assert logmill("query", "combined.log", "--by", "user").rows[0] == ("jane doe", str(len(seen)))


def test_apache(tmp_path):
    port = free_port()
    formats = {
        "combined": r"%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\"",
        "vhost": r"%v:%p %h %l %u %t \"%r\" %>s %B \"%{Referer}i\" \"%{User-Agent}i\"",
        "own": r"%{%Y-%m-%d %T}t.%{msec_frac}t %{%z}t|%a|%D|%{uid}C|\"%r\"|%>s|%B|%{User-Agent}i",
    }
    directives = {name: f'LogFormat "{text}" {name}' for name, text in formats.items()}
    write(
        "httpd.conf",
        [
            f"LoadModule mpm_event_module {SERVERS}/lib/apache2/modules/mod_mpm_event.so",
            f"LoadModule authz_core_module {SERVERS}/lib/apache2/modules/mod_authz_core.so",
            f"ServerName shop.example\nListen 127.0.0.1:{port}\nPidFile pid\nErrorLog error.log",
            f"DocumentRoot {tmp_path}\nDefaultRuntimeDir ."
            + "\nUser nobody\nGroup nogroup" * (os.geteuid() == 0),
            *directives.values(),
            *(f"CustomLog {name}.log {name}" for name in formats),
        ],
    )
    command = [SERVERS / "sbin/apache2", "-d", tmp_path, "-f", "httpd.conf", "-DFOREGROUND"]
    with running(command, port, start_new_session=True):
        seen = exercise(port)

    escape = escaper({'"': '\\"', "\\": "\\\\"}, "\\x%02x")
    check("combined.log", seen, escape)
    check("vhost.log", seen, escape)
    for name, directive in directives.items():
        check(f"{name}.log", seen, escape, "--format", directive)
    assert "left out the error log error.log" in logmill("hits", "combined.log", "error.log").err


@pytest.mark.parametrize("style", ["raw", "rfc3164", "rfc5424"])
def test_haproxy(style):
    port = free_port()
    write(
        "haproxy.cfg",
        f"""global\n log stdout len 4096 format {style} local0 info
        frontend web\n bind 127.0.0.1:{port}\n mode http\n log global\n option httplog
         option accept-invalid-http-request\n timeout client 5s
         capture request header User-Agent len 64
         http-request return status 200 content-type text/plain string hello if {{ path / }}
         http-request return status 404\n""",
    )
    with open("a.log", "w") as log:
        with running([SERVERS / "sbin/haproxy", "-db", "-f", "haproxy.cfg"], port, stdout=log):
            seen = exercise(port)
    escape = escaper({'"': "#22"}, "#%02X")
    # Its byte counts include the headers, and it has no field for the agent.
    check("a.log", seen, escape, with_bytes=False, with_agent=False)
    check("a.log", seen, escape, "--format", "haproxy", with_bytes=False, with_agent=False)


def test_caddy():
    port = free_port()
    write(
        "Caddyfile",
        f"{{\n admin off\n auto_https off\n}}\n:{port} {{\n bind 127.0.0.1\n log\n"
        ' respond / "hello"\n respond 404\n}\n',
    )
    with open("a.log", "w") as log:
        with running([SERVERS / "bin/caddy", "run", "--config", "Caddyfile"], port, stderr=log):
            seen = exercise(port)
    # Go's HTTP library answers nonsense before Caddy sees it.
    check("a.log", seen, bytes.decode, nonsense=0)
    check("a.log", seen, bytes.decode, "--format", "caddy", nonsense=0)
    assert logmill("query", "a.log", "--agg", "distinct(request.headers.Cookie)").rows == [("0",)]
