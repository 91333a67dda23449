"""Roles, versions, and certificates that are wrong, new or renewed."""

import importlib
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import grpc
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from harness import (
    BIN,
    ROOT,
    SLOW_QUERY,
    Cluster,
    Daemon,
    daemon_error,
    eventually,
    generated_log,
    line,
    logmill,
    refusal,
    write,
)

VERSION = subprocess.check_output([BIN / "logmill", "--version"], text=True).split()[1]


@pytest.fixture(scope="module")
def pb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("messages")
    subprocess.run(
        ["protoc", f"--python_out={folder}", "-I", ROOT, *ROOT.glob("proto/*.proto")], check=True
    )
    sys.path.insert(0, str(folder))
    modules = [
        importlib.import_module(f"proto.{path.stem}_pb2") for path in ROOT.glob("proto/*.proto")
    ]
    return SimpleNamespace(
        **{name: value for module in modules for name, value in vars(module).items()}
    )


def call(cluster, holder, method, message=None, version=VERSION, role="master"):
    """Makes any call as the holder of a certificate. Returns the answers, or raises."""
    role = "worker" if method.startswith("Worker/") else role
    daemon = cluster.master if role == "master" else cluster.workers["w1"]
    pems = [
        (cluster.certs / holder / name).read_bytes() for name in ("ca.pem", "key.pem", "cert.pem")
    ]
    options = [
        ("grpc.ssl_target_name_override", f"{role}.logmill.invalid"),
        ("grpc.enable_http_proxy", 0),
    ]
    with grpc.secure_channel(
        daemon.address, grpc.ssl_channel_credentials(*pems), options
    ) as channel:
        path = method if method.startswith("/") else f"/logmill.pb.{method}"
        request = message.SerializeToString() if message else b""
        metadata = [("logmill-version", version)] if version else []
        return list(channel.stream_stream(path)(iter([request]), timeout=10, metadata=metadata))


def refused(*arguments, code="PERMISSION_DENIED", **options):
    with pytest.raises(grpc.RpcError) as caught:
        call(*arguments, **options)
    assert caught.value.code().name == code, caught.value.details()
    return caught.value.details()


def methods():
    protos = (ROOT / "proto/master.proto").read_text() + (ROOT / "proto/worker.proto").read_text()
    for service, body in re.findall(r"service (\w+) \{(.*?)\n\}", protos, re.DOTALL):
        yield from (f"{service}/{name}" for name in re.findall(r"rpc (\w+)", body))


@pytest.mark.parametrize("method", methods())
def test_each_call_is_refused_to_every_other_role(method, cluster):
    allowed = (
        {"workers/w2"}
        if method.startswith("MasterForWorkers") or "Shuffle" in method
        else {"client"}
    )
    if method == "Worker/ReadBlock":
        allowed.add("workers/w2")
    if method == "Worker/GetAllegiance":
        allowed = {"master"}
    for holder in {"master", "client", "workers/w2"} - allowed:
        assert "may ask this" in refused(cluster, holder, method)


def start_up_error(program, *arguments):
    return daemon_error(program, "--listen", "127.0.0.1:0", "--data-dir", "data", *arguments)


def test_the_programs_say_which_role_is_needed(cluster):
    master = ["--master", cluster.master.address, "--tls"]
    assert "the certificate of w1 is not a client's" in refusal(
        "jobs", *master, cluster.certs / "workers/w1"
    )
    assert "is not a worker's" in start_up_error(
        "logmill-worker", *master, cluster.certs / "client"
    )
    assert "is not a master's" in start_up_error(
        "logmill-master", "--tls", cluster.certs / "client"
    )


def test_nobody_takes_a_worker_for_the_master(cluster, tmp_path):
    false_master = ["--master", cluster.workers["w1"].address, "--tls"]
    assert "its certificate is not a master's" in refusal(
        "jobs", *false_master, cluster.certs / "client"
    )
    worker = Daemon("logmill-worker", tmp_path / "w", [*false_master, cluster.certs / "workers/w4"])
    eventually(lambda: "its certificate is not a master's" in worker.log.read_text())
    worker.stop()


def test_a_worker_cannot_pose_as_another(tmp_path):
    def pose(holder, name):
        flags = ["--master", cluster.master.address, "--tls", cluster.certs / "workers" / holder]
        cluster.workers["poser"] = Daemon(
            "logmill-worker", tmp_path / f"as-{name}", [*flags, "--name", name]
        )
        return cluster.workers["poser"]

    with Cluster(tmp_path, 1) as cluster:
        cluster.workers["w1"].stop()
        cluster.master.stop()
        cluster.master.start()
        poser = pose("w2", "w1")
        eventually(
            lambda: "belongs to the certificate of w1, not to that of w2" in poser.log.read_text()
        )
        assert cluster.roster()["w1"]["state"] == "lost"
        poser.stop()

        # Being first is no claim to the name of a certificate.
        poser = pose("w2", "w3")
        eventually(lambda: "belongs to a certificate made for it" in poser.log.read_text())
        assert "w3" not in cluster.roster()


def test_a_worker_cannot_answer_for_anothers_task(tmp_path, pb):
    with Cluster(tmp_path, 1) as cluster:
        ended = cluster.detach("hits", write("a.log", [line()]))
        cluster.run("result", ended)
        submission = cluster.detach(*SLOW_QUERY, generated_log("b.log", "combined", 300_000, 50))
        cluster.workers["w1"].process.send_signal(signal.SIGSTOP)
        (answer,) = call(
            cluster, "client", "MasterForClients/GetSubmission", pb.SubmissionId(id=submission)
        )
        attempt = pb.Submission.FromString(answer).attempts[-1].id
        part = pb.PartId(submission=submission, attempt=attempt)
        for method, message in [
            ("Finish", pb.Report(attempt=attempt)),
            ("WritePart", pb.PartChunk(part=part, last=True)),
            ("ReportBlock", pb.BlockNews(worker="w1")),
            ("Attend", pb.Pulse(name="w1")),
        ]:
            assert "belongs to" in refused(
                cluster, "workers/w2", f"MasterForWorkers/{method}", message
            )

        # Not even its own worker may touch a result again.
        stored = int(
            min(path.name for path in (cluster.master.folder / "results" / ended).iterdir())
        )
        part = pb.PartId(submission=ended, attempt=stored)
        refused(
            cluster, "workers/w1", "MasterForWorkers/WritePart", pb.PartChunk(part=part, last=True)
        )
        refused(cluster, "workers/w1", "MasterForWorkers/ReadPart", part)
        report = pb.Report(attempt=attempt, tallies=[dict(files=[dict(file=99)])])
        refused(
            cluster, "workers/w1", "MasterForWorkers/Finish", report, code="FAILED_PRECONDITION"
        )
        assert cluster.run("result", ended).rows == [("/", "1")]


def test_malformed_messages_are_refused(cluster, pb):
    job = dict(
        name=b"a", layout=dict(columns=[dict(name=b"count", type=1)], order=[dict(descending=True)])
    )

    def plan(**fields):
        return pb.SubmitRequest(upload="ab", plan={"jobs": [job], "files": [{}], **fields})

    span = dict(upload="cd", count=1)
    huge = dict(local=dict(length=1 << 60, pin=dict(size=1 << 60)))
    outside = dict(local=dict(offset=100, length=1, pin=dict(size=50)))
    (answer,) = call(cluster, "client", "MasterForClients/BeginPut")
    put = pb.UploadId.FromString(answer).id
    for method, message, problem in [
        ("MasterForClients/Submit", pb.SubmitRequest(upload="../x"), "not an id"),
        ("MasterForClients/Submit", plan(), "has no input"),
        ("MasterForClients/Submit", plan(scans=[dict(jobs=[7])]), "wrong job"),
        (
            "MasterForClients/Submit",
            plan(scans=[dict(jobs=[0], extents=[dict(file=1)])]),
            "wrong file",
        ),
        ("MasterForClients/Submit", plan(jobs=[dict(name=b"a")]), "other columns"),
        (
            "MasterForClients/Submit",
            plan(scans=[dict(jobs=[0], extents=[huge])], split_size=1),
            "at most",
        ),
        (
            "MasterForClients/Submit",
            plan(scans=[dict(jobs=[0], extents=[outside])]),
            "outside its file",
        ),
        ("MasterForClients/ReadPart", pb.PartId(submission="../master.db"), "not an id"),
        (
            "MasterForClients/CommitFiles",
            pb.FileCommit(upload=put, files=[dict(path=b"/a", upload=put, bytes=[span])]),
            "malformed",
        ),
        ("Worker/ReadBlock", pb.BlockSpan(upload="../../x"), None),
        ("Worker/WriteBlock", pb.BlockChunk(upload="../x", last=True), "not an id"),
    ]:
        code = "FAILED_PRECONDITION" if problem else "ABORTED"
        assert (problem or "no copy") in refused(cluster, "client", method, message, code=code)
    assert cluster.run("hits", write("a.log", [line()])).rows == [("/", "1")]


@pytest.mark.parametrize("version, named", [("9.0.1", "9.0.1"), (None, "0.1")])
def test_another_version_is_refused_by_name(version, named, cluster):
    message = refused(cluster, "workers/w4", "MasterForWorkers/Register", version=version)
    assert f"the worker w4 is logmill {named}, which does not work with {VERSION}" in message
    assert "the client client is" in refused(cluster, "client", "Worker/Probe", version=version)
    call(cluster, "client", "MasterForClients/ListWorkers", version=VERSION + "7")


@pytest.mark.parametrize("role", ["master", "worker"])
def test_both_daemons_answer_grpcs_health_check(role, cluster):
    serving = b"\x08\x01"
    assert call(cluster, "client", "/grpc.health.v1.Health/Check", role=role) == [serving]


def sign_again(certs, folder, name, seconds_from_now):
    """Makes a certificate valid for the one day that ends then."""
    old = x509.load_pem_x509_certificate(Path(folder, name).read_bytes())
    key = serialization.load_pem_private_key((certs / "authority/key.pem").read_bytes(), None)
    end = datetime.utcnow() + timedelta(seconds=seconds_from_now)
    new = x509.CertificateBuilder(
        old.issuer,
        old.subject,
        old.public_key(),
        1,
        end - timedelta(days=1),
        end,
        list(old.extensions),
    )
    write(
        Path(folder, name), new.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
    )


@pytest.mark.parametrize(
    "seconds, problem", [(-60, "expired on"), (5 * 86400, "is not valid before")]
)
def test_a_certificate_out_of_its_time_is_named_with_the_clock(seconds, problem, cluster):
    for role in ("client", "master"):
        sign_again(cluster.certs, shutil.copytree(cluster.certs / role, role), "cert.pem", seconds)
    clock = f"this machine's clock says {time.strftime('%Y-', time.gmtime())}"
    for message in [
        refusal("jobs", "--master", cluster.master.address, "--tls", "client"),
        start_up_error("logmill-master", "--tls", "master"),
    ]:
        assert f"certificate {problem}" in message and clock in message


@pytest.mark.parametrize(
    "name, problem",
    [("cert.pem", "its certificate expired on"), ("ca.pem", "compare the two machines' clocks")],
)
def test_a_master_whose_time_runs_out(name, problem, cluster, tmp_path):
    sign_again(cluster.certs, shutil.copytree(cluster.certs / "master", "tls"), name, 2)
    master = Daemon("logmill-master", tmp_path / "m", ["--tls", "tls"])
    time.sleep(3)
    try:
        assert problem in refusal(
            "jobs", "--master", master.address, "--tls", cluster.certs / "client"
        )
    finally:
        master.stop()


def test_adding_renewing_and_replacing(tmp_path):
    def keys():
        return {
            path: path.read_text()
            for path in cluster.certs.glob("**/key.pem")
            if "authority" not in path.parts
        }

    with Cluster(tmp_path, 1) as cluster:
        before = keys()
        old = [
            "--master",
            cluster.master.address,
            "--tls",
            shutil.copytree(cluster.certs / "client", "old"),
        ]
        (cluster.certs / "workers/notes.txt").touch()
        logmill("certs", cluster.certs, "--workers", "w1,w5")
        assert before.items() < keys().items()
        cluster.add_worker("w5")

        logmill("certs", cluster.certs, "--renew", "--days", "30")
        assert not set(before.values()) & set(keys().values())
        check = ["openssl", "x509", "-in", cluster.certs / "client/cert.pem", "-checkend"]
        assert [subprocess.call([*check, str(days * 86400)]) for days in (29, 31)] == [0, 1]
        cluster.run("workers")
        cluster.master.stop()
        cluster.master.start()
        cluster.await_state("w1", "alive")
        logmill("workers", *old)

        logmill("certs", cluster.certs, "--replace")
        cluster.master.stop()
        cluster.master.start()
        assert cluster.roster()["w1"]["state"] == "lost"
        assert "its certificate is from another cluster" in refusal("workers", *old)
        eventually(lambda: "from another cluster" in cluster.workers["w1"].log.read_text())
    assert all(
        os.stat(path).st_mode & 0o077 == 0
        for path in [cluster.certs, *cluster.certs.rglob("*.pem")]
    )
    write("mine/notes", "x")
    assert "has no authority/" in refusal("certs", "mine", "--master", "a", "--renew")
