"""Read a page that is open in Chromium."""

import shutil
import subprocess

import pytest

HOSTILE = "</td><img src=x onerror=alert(1)>$\\x$"
PHONE = {"width": 390, "height": 800}
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")


def column(page, table, number):
    return page.locator(f"{table} tbody tr:visible td:nth-child({number})").all_inner_texts()


def figure(text):
    return float(text.split()[0].strip("<>%").replace(",", ""))


def printed_sheets(page):
    text = subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=page.pdf())
    return text.decode().split("\f")


def is_inside_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
