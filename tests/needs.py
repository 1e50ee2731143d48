"""What some tests need from the machine. Without it they skip with the fix; in CI they fail."""

import os
import shutil
from pathlib import Path

import pytest

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"


def lacking(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def chromium():
    for name in ("chromium", "chromium-browser", "google-chrome"):
        if path := shutil.which(name):
            return path
    return lacking("Chromium is missing: sudo apt-get install chromium")


def headless_chromium():
    """For Playwright. The shell is the same engine without a browser's windows, and takes half the CPU."""
    return shutil.which("chromium-headless-shell") or chromium()


def corpus(path):
    """Public files that are not part of this repository, so that their absence is never a failure."""
    if not (CORPUS / path).exists():
        pytest.skip(f"The corpus of public documents is not beside the checkout: {path}")
    return CORPUS / path
