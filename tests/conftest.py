import pytest

pytest.register_assert_rewrite("harness")

from browser import Chromium, Firefox  # noqa: E402
from client.large_results import LargeLog  # noqa: E402
from harness import Cluster  # noqa: E402


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test has its own working folder and home, and knows of no master."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("LOGMILL_MASTER", raising=False)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """Three workers, for tests that do them no harm."""
    with Cluster(tmp_path_factory.mktemp("cluster")) as shared:
        yield shared


@pytest.fixture(params=["embedded", "cluster"])
def place(request):
    """The flags that make a command run in each of the two places."""
    return request.getfixturevalue("cluster").flags if request.param == "cluster" else []


@pytest.fixture(scope="session")
def chromium():
    with Chromium() as shared:
        yield shared


@pytest.fixture(scope="session")
def firefox():
    with Firefox() as shared:
        yield shared


@pytest.fixture(params=["chromium", "firefox"])
def browser(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def large_log(tmp_path_factory):
    return LargeLog(tmp_path_factory.mktemp("large"))


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests marked slow")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--all"):
        pytest.skip("slow; ./dev test --all runs it")
