"""Reads the page's text catalogs, and the keys that its modules use."""

import ast
import re
from pathlib import Path

ASSETS = Path(__file__).parents[2] / "assets"
LANGUAGES = sorted(folder.name for folder in (ASSETS / "text").iterdir())
STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
TOKEN = re.compile(rf"({STRING})|//.*|/\*[\s\S]*?\*/|(\w+)(?=:)")
PLACEHOLDER = re.compile(r"\{(\w+)\}")


def entries(language):
    """Each (area, key, texts) of a language. A key with plural forms has several texts."""
    for path in sorted((ASSETS / "text" / language).glob("*.js")):
        # The notes are looked up by their English text. test_notes_in_chinese.py checks them.
        if path.stem in ("index", "notes"):
            continue
        source = path.read_text(encoding="utf-8").split(f"export const {path.stem} = ")[1]
        # With its comments dropped and its bare keys quoted, the object is a Python literal too.
        literal = TOKEN.sub(lambda match: match[1] or (repr(match[2]) if match[2] else ""), source)
        node = ast.parse(literal.strip().removesuffix(";"), mode="eval").body
        for key, value in zip(node.keys, node.values, strict=True):
            message = ast.literal_eval(value)
            yield path.stem, key.value, [message] if isinstance(message, str) else list(message.values())


def catalog(language):
    return {(area, key): texts for area, key, texts in entries(language)}


def placeholders(texts):
    return {name for text in texts for name in PLACEHOLDER.findall(text)}


def code():
    """The text of every module but the catalogs, without comments."""
    paths = [path for path in ASSETS.rglob("*.js") if path.relative_to(ASSETS).parts[0] != "text"]
    source = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    return re.sub(r"^ *(?:/\*\*[\s\S]*?\*/|//.*)", "", source, flags=re.MULTILINE)


def serve_modules(page):
    """Let a page import the viewer's modules as they are, since the bundle keeps their names to itself."""
    page.route("**/*", lambda route: route.fulfill(path=ASSETS / route.request.url.split("/", 3)[3]))
    page.goto("http://localhost/model/csv.js")
