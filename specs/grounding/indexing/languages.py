from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath

SUFFIXES = {
    "C": "c h",
    "C#": "cs",
    "C++": "cc cpp cxx hpp",
    "CSS": "css less sass scss",
    "Dart": "dart",
    "Elixir": "ex exs",
    "Go": "go",
    "HTML": "erb hbs htm html j2 jinja",
    "Java": "java",
    "JavaScript": "cjs js jsx mjs",
    "Kotlin": "kt kts",
    "Objective-C": "m mm",
    "PHP": "php",
    "Python": "py pyi",
    "Ruby": "rb",
    "Rust": "rs",
    "Scala": "scala",
    "Shell": "bash sh",
    "SQL": "sql",
    "Svelte": "svelte",
    "Swift": "swift",
    "TypeScript": "cts mts ts tsx",
    "Vue": "vue",
}
LANGUAGES = {f".{suffix}": name for name, suffixes in SUFFIXES.items() for suffix in suffixes.split()}


def language_of(path: str) -> str:
    """Empty for what is not a program, such as prose, data or a picture."""
    return LANGUAGES.get(PurePosixPath(path).suffix.lower(), "")


def count_languages(paths: Iterable[str]) -> list[tuple[str, int]]:
    return Counter(filter(None, map(language_of, paths))).most_common()
