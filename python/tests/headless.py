"""Drives a page in headless Chromium or Firefox."""

import io
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

FLAGS = [
    "--headless",
    "--window-size=1280,900",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
FIREFOX_PREFERENCES = {
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "dom.events.testing.asyncClipboard": True,
    "dom.ipc.processPrelaunch.enabled": False,
}
LAPTOP, PHONE = (1280, 800), (360, 740)
MARKUP = """</script><em class="label" title='a'>&amp; {{ 1 }}</em><!--"""
PARAMS = {"disease_key": "disease", "control_key": "normal"}


def rank(folder, *arguments):
    done = subprocess.run(["rank", *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def rank_genes(folder, data, *flags, design=PARAMS, **params):
    (folder / "p.json").write_text(json.dumps(design | params))
    return rank(folder, "--data", data, "--params", "p.json", "--out", "r.csv", *flags)


def simulate(folder, **options):
    """Writes `x.h5ad`, by default a small one, and returns its params."""
    options = {"cells": 1600, "genes": 800, "detected_genes": 250, "cell_types": 2} | options
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    rank(folder, "simulate", "--out=x.h5ad", *flags)
    return json.loads((folder / "x.params.json").read_text())


class Run:
    """A ranking with its page, and the files to hold the page against."""

    def __init__(self, folder, data, **params):
        rank_genes(folder, data, "--report", **params)
        self.read(folder)

    def read(self, folder):
        self.folder, self.path = folder, folder / "r.html"
        self.record = json.loads((folder / "r.run.json").read_text())
        self.evidence = pd.read_csv(folder / "r.evidence.csv").set_index("gene", drop=False)
        self.effects = self.table("effects")
        self.heading, *lines = (folder / "r.evidence.csv").read_text().splitlines(keepends=True)
        self.lines = {line.split(",")[0]: line for line in lines}

    def table(self, name):
        return pd.read_csv(self.folder / f"r.{name}.csv")

    def assert_own_values(self, taken):
        """Each downloaded row has what the table of effects has for that gene in that cell type."""
        effects = self.effects.set_index(["gene", "cell_type"]).loc[taken.index]
        shared = taken.columns.intersection(effects.columns)
        assert {"log2_fold_change", "fdr", "expression_case"} <= set(shared)
        pd.testing.assert_frame_equal(
            taken[shared], effects[shared], check_dtype=False, check_exact=True
        )
        assert ((taken.direction == "down") == np.signbit(taken.log2_fold_change)).all()

    def csv(self, genes):
        return self.heading + "".join(self.lines[gene] for gene in genes)


class Combination(Run):
    def __init__(self, folder, *rankings):
        rank(folder, "combine", *rankings, "--out", "r.csv")
        self.read(folder)


class Page:
    def __init__(self, browser, path, window=LAPTOP, fragment=""):
        self.browser, self.address = browser, path.as_uri()
        browser.get("about:blank")
        self.resize(window)
        browser.messages(), browser.requests()
        self.expected_requests = [self.address]
        browser.get(self.address + fragment)
        self.wait(lambda: not self.find("#loading") or self.assert_quiet())

    def resize(self, window):
        self.width = window[0]
        self.browser.resize(*window)

    def wait(self, condition):
        return WebDriverWait(self.browser, 60, 0.02).until(lambda _: condition())

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def find(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(one => one.textContent)"
        return self.browser.execute_script(script, selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def numbers(self, selector):
        return [float("nan" if text == "\u2013" else text) for text in self.texts(selector)]

    def box(self, selector):
        return self.run(
            "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()", selector
        )

    def click(self, selector, text=None):
        script = """
            const all = [...document.querySelectorAll(arguments[0])];
            const own = all.find(one => [null, one.textContent, one.title].includes(arguments[1]));
            own.scrollIntoView({block: "center", inline: "center"});
            return own;
        """
        self.run(script, selector, text).click()

    def choose(self, **filters):
        for name, value in filters.items():
            script = "return [...arguments[0].options].find(one => one.value === arguments[1])"
            self.run(script, self.find(f"#filters [name={name}]")[0], value).click()

    def search(self, text):
        """As a paste does it: all at once, with tabs and line breaks."""
        script = """
            const box = document.getElementById("search");
            box.focus();
            box.setRangeText(arguments[0], 0, box.value.length, "end");
            box.dispatchEvent(new InputEvent("input", {inputType: "insertFromPaste"}));
        """
        self.run(script, text)

    def open(self, gene):
        self.search(gene)
        self.click(".opener", gene)

    def genes(self):
        """Those of every page of the table."""
        self.click("#copy-symbols")
        self.wait(lambda: self.text("#taken").startswith("Copied"))
        return self.clipboard().split()

    def points(self, panel):
        """Each point's level, by its donor and what the page says of that sample."""
        found = [
            re.fullmatch(r"(.*): (\S+?)%? \((.*); .*\)", tip)
            for tip in self.texts(f"{panel} title")
        ]
        return {(one[1], one[3]): float(one[2]) for one in found}

    def downloaded(self):
        return pd.read_csv(io.StringIO(self.download())).set_index(["gene", "cell_type"])

    def download(self):
        self.click("#download")
        path = self.browser.downloads / "shortlist.csv"
        text = self.wait(lambda: path.exists() and path.read_text())
        path.unlink()
        return text

    def clipboard(self):
        return self.run("return navigator.clipboard.readText()")

    def assert_quiet(self):
        assert self.browser.messages() == []

    def assert_sound(self):
        """No console message, no request but for the page, and nothing wider than the window."""
        self.assert_quiet()
        assert self.browser.requests() in (self.expected_requests, None)
        self.expected_requests = []
        assert self.run("return innerWidth") == self.width
        assert self.run("return document.documentElement.scrollWidth") <= self.width
        words = set(self.text("td, dd, p, svg text, svg title").split())
        assert not {"NaN", "undefined", "null", "inf", "Infinity", "false"} & words
        assert not self.find("svg [cx=NaN], svg [cy=NaN], svg [x1=NaN], svg [y1=NaN], [style*=NaN]")


def programs(*names):
    paths = [shutil.which(name) for name in names]
    if not all(paths):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {' and '.join(names)}")
    return paths


class Chromium(webdriver.Chrome):
    def __init__(self, folder):
        options = webdriver.ChromeOptions()
        options.binary_location, driver = programs("chromium", "chromedriver")
        for flag in [*FLAGS, f"--user-data-dir={folder / 'profile'}"]:
            options.add_argument(flag)
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        super().__init__(options, webdriver.ChromeService(driver))
        self.downloads = folder
        granted = {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}
        self.execute_cdp_cmd("Browser.grantPermissions", granted)
        behaviour = {"behavior": "allow", "downloadPath": str(folder)}
        self.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def messages(self):
        """The console's since the last call."""
        return self.get_log("browser")

    def requests(self):
        events = [json.loads(entry["message"])["message"] for entry in self.get_log("performance")]
        sent = [one["params"] for one in events if one["method"] == "Network.requestWillBeSent"]
        return [one["request"]["url"] for one in sent]


class Firefox(webdriver.Firefox):
    def __init__(self, folder):
        options = webdriver.FirefoxOptions()
        name = "firefox-esr" if shutil.which("firefox-esr") else "firefox"
        options.binary_location, driver = programs(name, "geckodriver")
        options.add_argument("--headless")
        options.enable_bidi = True
        for key, value in (FIREFOX_PREFERENCES | {"browser.download.dir": str(folder)}).items():
            options.set_preference(key, value)
        super().__init__(options, webdriver.FirefoxService(driver))
        self.downloads, self.logged, self.size = folder, [], None
        self.script.add_console_message_handler(self.logged.append)
        self.script.add_javascript_error_handler(self.logged.append)

    def resize(self, width, height):
        """A window cannot be as narrow as a phone, but its viewport can."""
        if self.size != (size := {"width": width, "height": height}):
            self.browsing_context.set_viewport(self.current_window_handle, size)
        self.size = size

    def messages(self):
        return [self.logged.pop(0) for _ in range(len(self.logged))]

    def requests(self):
        """Only Chromium logs them."""
