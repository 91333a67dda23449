"""What `./dev package` makes, away from the checkout."""

import ast
import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

import conda
import reference
from harness import ROOT, Daemon, eventually, generated_log, line, write

PACKAGES = ROOT / "build/packages"

# As systemd.unit(5), .service(5), .exec(5) and .resource-control(5) of version 219 have them.
KNOWN_TO_219 = set(
    """Description Documentation Wants After WantedBy ExecStart User Group UMask Restart RestartSec
    LimitNOFILE Nice IOSchedulingClass IOSchedulingPriority BlockIOWeight TimeoutStopSec
    ProtectHome InaccessibleDirectories NoNewPrivileges CapabilityBoundingSet PrivateDevices
    PrivateTmp ProtectSystem RestrictAddressFamilies SystemCallArchitectures
    SystemCallFilter""".split()
)


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def package(ending):
    (found,) = PACKAGES.glob(f"logmill*.{ending}")
    return found


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    output("dpkg-deb", "-x", package("deb"), folder)
    return folder


@pytest.fixture(scope="module", params=["empty", "glibc 2.17"])
def root(request, tmp_path_factory):
    if os.geteuid() != 0:
        pytest.skip("rpm --root and chroot need root")
    folder = tmp_path_factory.mktemp("root")
    if request.param != "empty":
        glibc = conda.installed("glibc-2.17", "sysroot_linux-64=2.17")
        for library in (glibc / "x86_64-conda-linux-gnu/sysroot/lib64").glob("*.so*"):
            if library.exists() and library.is_file():
                write(folder / "lib64" / library.name, library.read_bytes())
        assert (folder / "lib64/libc-2.17.so").exists()
        write(folder / "etc/nsswitch.conf", ["hosts: myhostname files dns", "passwd: sss files"])
    output("rpm", "--root", folder, "--dbpath", "/var/lib/rpm", "-i", package("rpm"))
    write(folder / "etc/hosts", ["127.0.0.1 boss"])
    return folder


def inside(root, *arguments):
    return output("chroot", root, "/usr/bin/logmill", *arguments, stderr=subprocess.DEVNULL)


def test_the_rpm_runs_the_main_job_with_nothing_else_there(root):
    log = generated_log(root / "access.log", "common", 5000, 300)
    inside(root, "hits", "/access.log", "-o", "/out")
    rows = (root / "out/part-r-00000").read_text().splitlines()
    assert [tuple(row.split("\t")) for row in rows] == reference.hits(log)
    assert (root / "out/out2/_SUCCESS").exists() and (root / "out/freqdist.gp").exists()


def test_zones_encodings_and_host_names_work_there(root):
    write(root / "gbk.log", line("/商品", time="01/Jul/2024:22:30:00 +0000").encode("gbk"))
    query = ["hits", "/gbk.log", "--encoding", "gbk", "--per", "hour", "--tz", "Europe/Berlin"]
    assert inside(root, *query) == "2024-07-02 00:00\t/商品\t1\n"

    inside(root, "certs", "/certs", "--master", "boss", "--workers", "w")
    confined = dict(prefix=["chroot", root], programs=Path("/usr/bin"), host="boss")
    master = Daemon("logmill-master", Path("master"), ["--tls", "/certs/master"], **confined)
    flags = ["--master", master.address, "--tls"]
    worker = Daemon("logmill-worker", Path("worker"), [*flags, "/certs/workers/w"], **confined)
    try:
        eventually(lambda: "alive" in inside(root, "workers", *flags, "/certs/client"))
        assert inside(root, *query, *flags, "/certs/client") == "2024-07-02 00:00\t/商品\t1\n"
    finally:
        master.stop()
        worker.stop()


def test_the_rpm_is_one_that_centos_7_can_read():
    needs = output("rpm", "-qp", "--requires", package("rpm")).split("\n")[:-1]
    features = {re.fullmatch(r"rpmlib\((\w+)\) .*", need)[1] for need in needs}
    assert features <= {
        "BuiltinLuaScripts",
        "CompressedFileNames",
        "FileDigests",
        "PayloadFilesHavePrefix",
    }


@pytest.mark.parametrize("ending", ["rpm", "deb", "tar.gz"])
def test_a_package_is_at_most_25_megabytes(ending):
    assert package(ending).stat().st_size <= 25e6


def test_all_three_hold_the_same_files(tree):
    in_deb = {
        str(path.relative_to(tree / "usr")) for path in (tree / "usr").rglob("*") if path.is_file()
    }
    in_rpm = {path.removeprefix("/usr/") for path in output("rpm", "-qpl", package("rpm")).split()}
    with tarfile.open(package("tar.gz")) as archive:
        assert {entry.name.split("/", 1)[1] for entry in archive if not entry.isdir()} == in_deb
    assert in_deb <= in_rpm
    assert {f"share/logmill/proto/{path.name}" for path in ROOT.glob("proto/*.proto")} <= in_deb
    for library in [
        "libc6",
        "libgrpc-dev",
        "libssl-dev",
        "libicu-dev",
        "libisal-dev",
        "preact",
    ]:
        assert f"share/doc/logmill/licences/{library}" in in_deb


@pytest.mark.parametrize("role", ["master", "worker"])
def test_what_a_unit_needs_is_known_to_systemd_219(role, tree):
    unit = (tree / f"usr/lib/systemd/system/logmill-{role}.service").read_text()
    settings = dict(re.findall(r"^(\w+)=(.*)", unit.split("# systemd 219")[0], re.MULTILINE))
    # CentOS 7's systemd has the ambient capabilities of version 229 too.
    assert set(settings) - {"IOWeight", "AmbientCapabilities"} <= KNOWN_TO_219
    assert settings["ProtectSystem"] == "full" and settings["ExecStart"].startswith("/usr/bin/")


def test_the_spark_job_has_the_syntax_of_centos_7s_python(tree):
    ast.parse((tree / "usr/share/logmill/spark/query.py").read_text(), feature_version=(3, 6))


def test_manual_pages_and_completion(tree):
    page = output("man", "-l", tree / "usr/share/man/man1/logmill-hits.1.gz")
    assert "logmill-hits - Hits per URL" in page and "--frequency" in page

    def complete(*words):
        script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _logmill "$1"; echo "${COMPREPLY[@]}" """
        completion = tree / "usr/share/bash-completion/completions/logmill"
        return output("bash", "-c", script, completion, tree / "usr/bin/logmill", *words).split()

    assert complete("re") == ["report", "result", "reduce"]
    assert complete("hits", "--f") == ["--frequency", "--format", "--field"]
    assert complete("hits", "--per", "m") == ["minute", "month"]


@pytest.mark.slow
def test_cmake_installs_from_a_clone(tmp_path):
    output("git", "clone", "-q", ROOT.as_uri(), "clone")
    output("cmake", "-S", "clone", "-B", "clone/out", "-G", "Ninja")
    output("cmake", "--build", "clone/out", "-j", str(len(os.sched_getaffinity(0))))
    output("cmake", "--install", "clone/out", "--prefix", tmp_path / "prefix")
    shutil.rmtree("clone")
    log = write("a.log", [line("/a")])
    assert output("prefix/bin/logmill", "hits", log, "--tz", "Asia/Tokyo") == "/a\t1\n"
    output("prefix/bin/logmill", "report", log, "-o", "a.html")
    assert (
        f"ExecStart={tmp_path}/prefix/bin/"
        in Path("prefix/lib/systemd/system/logmill-master.service").read_text()
    )
