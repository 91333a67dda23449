"""Headless Chromium and Firefox, and a log whose text would run if a page let it."""

import os
import re
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service as ChromiumService
from selenium.webdriver.firefox.service import Service as FirefoxService

import conda
from harness import eventually

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --hide-scrollbars""".split()

MARKUP = [
    "/</script><script>window.hacked=1</script>",
    "/<img/src=x/onerror=window.hacked=1>",
    "/<!--<script>'`${window.hacked=1}`&amp;",
]


class Browser:
    """What the tests do with a page, in either browser."""

    def open(self, address, width=1280, height=900, scheme="light"):
        """As on a first visit. The address may be a file's path."""
        self.execute_script("try { sessionStorage.clear(); localStorage.clear() } catch {}")
        self.get("about:blank")
        self.emulate(width, height, scheme)
        self.get(address if "://" in str(address) else Path(address).absolute().as_uri())
        assert self.execute_script("return innerWidth") == width

    def one(self, selector):
        return self.find_element("css selector", selector)

    def each(self, selector, expression="it.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(it => {expression})"
        return self.execute_script(script, selector)

    def text(self, selector):
        return "".join(self.each(selector)[:1])

    def rows(self, selector, of="textContent"):
        return self.each(f"{selector} tbody tr", f"[...it.cells].map(cell => cell.{of})")

    def press(self, selector, *keys):
        """Types into an element, or with no selector into whichever has the focus."""
        if selector:
            self.execute_script("arguments[0].focus()", self.one(selector))
        ActionChains(self).send_keys(*keys).perform()

    def line_heights(self, selector):
        """The points of a line as pairs of their share of its width and their value on its axis."""
        path = self.each(f"{selector} path.line", "it.getAttribute('d')")[0]
        points = [tuple(map(float, pair)) for pair in re.findall(r"([\d.]+) ([\d.]+)", path)]
        marks = self.each(
            f"{selector} svg",
            "[...it.querySelectorAll('.mark.y')].map(mark => "
            "[mark.transform.baseVal[0].matrix.f, mark.textContent])",
        )[0]
        (zero, _), (top, label) = marks[0], marks[-1]
        most = float(label.rstrip("KM")) * {"K": 1e3, "M": 1e6}.get(label[-1], 1)
        left, right = points[0][0], points[-1][0]
        return [((x - left) / (right - left), most * (zero - y) / (zero - top)) for x, y in points]

    def await_equal(self, read, expected):
        try:
            eventually(lambda: read() == expected)
        except AssertionError:
            raise AssertionError(f"{read()} is not {expected}") from None

    def check_unharmed(self):
        assert self.execute_script("return window.hacked") is None
        assert self.each("img, main script") == [] and self.errors() == []
        page = "document.documentElement"
        assert self.execute_script(f"return {page}.scrollWidth <= {page}.clientWidth")


class Chromium(Browser, webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        super().__init__(service=ChromiumService(shutil.which("chromedriver")), options=options)

    def emulate(self, width, height, scheme):
        self.errors()
        screen = dict(width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        theme = dict(features=[dict(name="prefers-color-scheme", value=scheme)])
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", theme)

    def errors(self):
        return [entry for entry in self.get_log("browser") if entry["source"] != "network"]


class Firefox(Browser, webdriver.Firefox):
    def __init__(self):
        programs = conda.installed("firefox", "firefox", "geckodriver") / "bin"
        options = webdriver.FirefoxOptions()
        options.binary_location = str(programs / "FirefoxApp/firefox")
        options.add_argument("--headless")
        service = FirefoxService(
            str(programs / "geckodriver"),
            service_args=["--allow-system-access"],
            log_path=os.devnull,
        )
        super().__init__(service=service, options=options)
        self.set_window_size(1366, 768)

    def emulate(self, width, _height, scheme):
        """Its window cannot be as narrow as a phone, but the page inside it can."""
        with self.context(self.CONTEXT_CHROME):
            self.execute_script(
                f"""gBrowser.selectedBrowser.style.cssText = "width: {width}px; min-width: 0";
                Services.prefs.setIntPref(
                    "layout.css.prefers-color-scheme.content-override", {int(scheme == "light")})"""
            )

    def errors(self):
        with self.context(self.CONTEXT_CHROME):
            return self.execute_script(
                """const all = Services.console.getMessageArray();
                Services.console.reset();
                return all.filter((it) => it.category === "content javascript").map(String)"""
            )
