"""The report in a browser: its figures on screen, and its use by keyboard and on a phone."""

import subprocess

import pytest
from selenium.webdriver import ActionChains, Keys

from client.large_results import stamp
from harness import BIN, eventually, line, logmill, write


def report(lines, *options):
    logmill("report", write("a.log", lines), "-o", "r.html", *options)
    return "r.html"


def search(browser, panel, text):
    browser.execute_script("arguments[0].select()", browser.one(f"{panel} input"))
    browser.press(f"{panel} input", text)
    return browser.rows(panel)


def test_what_is_shown_of_a_part_is_true_of_the_whole(large_log, place, browser):
    logmill("report", large_log.path, "--per", "hour", "-o", "r.html", *place)
    browser.open("r.html")
    assert browser.rows("#clients", "title") == large_log.clients(by=large_log.hits)
    assert browser.text("#clients [role=status]") == "10 of 1,500 rows"
    assert browser.each("#clients th button") == ["hits", "bytes"]
    browser.press("#clients th:last-child button", Keys.ENTER)
    assert browser.rows("#clients", "title") == large_log.clients(by=large_log.bytes)
    browser.press("#clients .more", Keys.ENTER)
    largest = [str(size) for _, size in large_log.bytes.most_common(200)]
    assert [row[2] for row in browser.rows("#clients", "title")] == largest
    search(browser, "#clients", "198")
    assert "kept of 1,500 rows" in browser.text("#clients [role=status]")

    browser.press("#frequency figure", Keys.END)
    assert browser.text("#frequency figcaption") == "hits: 9,126, urls: 1"
    hour, hits = large_log.peak()
    assert browser.text("#time figcaption") == f"Highest: {hour}, hits: {hits}"
    assert browser.text("#busiest") == f"The busiest single hour was {hour}, with {hits} hits."
    large_log.check_line_of_hours(browser.line_heights("#time"))
    browser.check_unharmed()


@pytest.mark.parametrize("per", ["week", "month", None])
def test_silent_periods_fall_to_zero(per, browser):
    times = [stamp(0), stamp(24 * 200), "01/Jan/1970:00:00:00 +0000"][: 2 if per else 3]
    browser.open(report([line(time=time) for time in times], *(["--per", per] if per else [])))
    values = [round(value, 1) for _, value in browser.line_heights("#time")]
    assert values[:2] == [1, 0] and values[-2:] == [0, 1]
    assert browser.each("#time svg", "it.querySelectorAll('.mark.y').length")[0] == 2


def test_search_finds_what_is_shown_and_what_was_logged(browser):
    lines = [line("/caf%C3%A9/\\xE4\\xB8\\xAD"), line("/%E2%80%AEa%FF"), *[line("/b")] * 9126]
    browser.open(report(lines))
    for text in ("9,126", "9126", "/b "):
        assert search(browser, "#pages", text) == [["/b", "9,126", "1"]]
    for text in ("CAFÉ", "%c3"):
        assert search(browser, "#pages", text) == [["/café/中", "1", "1"]]
    browser.press("#pages .exact", Keys.SPACE)
    assert browser.rows("#pages")[0][0] == "/caf%C3%A9/\\xE4\\xB8\\xAD"
    browser.press("#pages .exact", Keys.SPACE)
    assert search(browser, "#pages", "%ff")[0][0] == "/%E2%80%AEa%FF"
    browser.press("#week summary", Keys.ENTER)
    assert search(browser, "#week", "Tue") == [["Tue", "10", "9,128"]]


def test_figures_are_written_as_people_do(browser):
    def timed(url, size, seconds):
        return line(url, size=size, tail=f' "-" "a/1" rt={seconds}')

    browser.open(
        report([timed("/a", 999_950, 0.123456789), timed("/b", 0, 2), timed("/c", 0, "0.00008")])
    )
    assert browser.each("#totals dd")[2] == "1.0 MB"
    assert [row[:2] for row in browser.rows("#slowest")] == [
        ["/b", "2.000"],
        ["/a", "0.123"],
        ["/c", "0.00008"],
    ]
    assert browser.each("#frequency .mark.x") == ["1", "2", "5", "10"]
    assert browser.title == "Report of a.log – logmill"
    browser.open(report([line(size=10**9)]))
    assert "10:00, 1 hit in all weeks" in browser.text("#week figcaption")


@pytest.fixture(scope="module")
def sample_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    log = write(folder / "a.log", subprocess.check_output([BIN / "logmill-sample", "14", "1000"]))
    long_name = line("/" + "x" * 500, tail=' "-" "-" "198.18.0.1" rt=99')
    logmill("report", log, write(folder / "b.log", [long_name, "x" * 500]), "-o", folder / "r.html")
    return folder / "r.html"


def test_the_sample_has_a_rhythm_real_clients_and_an_incident(sample_report, chromium):
    chromium.open(sample_report)
    assert len(set(chromium.each(".week i", "it.classList[0]"))) >= 6
    assert "came from the forwarded list" in chromium.text("#totals")
    assert "Googlebot" in [row[0] for row in chromium.rows("#bots")]
    assert "504" in [row[0] for row in chromium.rows("#status")]


@pytest.mark.parametrize("width", [320, 390, 1280])
def test_every_control_works_by_keyboard_and_never_widens_the_page(width, sample_report, browser):
    browser.open(sample_report, width)
    browser.press("#theme", Keys.TAB)
    state = "return [document.activeElement.tagName, document.body.innerHTML.length]"
    page = "document.documentElement"
    used = 0
    while not browser.execute_script("return document.activeElement.id == 'theme'"):
        tag, _ = browser.execute_script(state)
        if tag == "BODY":
            break
        keys = dict(INPUT=["x"], FIGURE=[Keys.END], BUTTON=[Keys.ENTER], SUMMARY=[Keys.ENTER])
        if tag in keys:
            browser.press(None, *keys[tag])
            used += 1
            assert browser.execute_script(f"return {page}.scrollWidth <= {page}.clientWidth")
        if browser.execute_script("return document.activeElement.matches('#slowest .command *')"):
            break
        browser.press(None, *([Keys.BACKSPACE] if tag == "INPUT" else []), Keys.TAB)
    assert used > 60 and browser.text("#slowest .command button") == "Copied"
    assert browser.each("details", "it.open") == [True] * 4
    assert set(browser.each(".more")) == {"Show fewer"}
    browser.check_unharmed()


def test_a_command_is_copied(browser):
    browser.open(report([line()]))
    browser.press("#status .command button", Keys.ENTER)
    browser.one("#status input").send_keys(Keys.CONTROL, "v")
    assert browser.each("#status input", "it.value") == browser.each("#status .command code")


def test_the_place_and_the_theme_are_kept(sample_report, browser):
    def top_of_button():
        return round(browser.each("#pages .more", "it.getBoundingClientRect().top")[0])

    browser.open(sample_report)
    browser.press("#theme", Keys.ENTER)
    browser.press("#pages th:last-child button", Keys.ENTER)
    browser.press("#pages .more", Keys.ENTER)
    browser.execute_script("arguments[0].scrollIntoView()", browser.one("#pages .more"))
    rows, top = browser.rows("#pages"), top_of_button()
    # Firefox's driver would force the reload, and a forced one starts at the top.
    browser.execute_script("window.isOld = true; location.reload()")
    eventually(lambda: browser.each("#pages", "!window.isOld") == [True])
    assert browser.rows("#pages") == rows
    eventually(lambda: abs(top_of_button() - top) <= 2)
    assert browser.each("html", "it.dataset.theme") == ["dark"]
    browser.press("#pages .more", Keys.ENTER)
    assert len(browser.rows("#pages")) == 10 and abs(top_of_button() - top) <= 2


def test_the_pointer_reads_a_chart(chromium):
    chromium.open(report([line(time=stamp(hour)) for hour in (0, 1, 1, 2, 2, 2)]))
    ActionChains(chromium).move_to_element(chromium.one("#time svg")).perform()
    assert chromium.text("#time figcaption") == "2023-01-02 01:00, hits: 2"
