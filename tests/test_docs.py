"""Runs the examples in README.md and docs/*.md, each page in order in a scratch folder.

- Every `python` block runs, in one namespace to a page.
- An `sh` block runs if it uses curl or ptosim, unless it installs or serves. Variables carry over.
- A `text` block straight after either is its output. `...` matches anything, and spacing is free.
- A block whose first line is a comment with a file's name, such as `# sort.yaml`, is that file.
- `<!-- not run -->` on the line before a block skips it, and `<!-- exit 1 -->` gives its status.
- The default addresses, and `$URL`, stand for the test server. `examples/` is at hand.

Every relative link must also lead to a file, and to a heading there if it names one.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ptosim.client.cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(
    r"^(?:<!-- (?P<mark>[^\n]*) -->\n)?```(?P<language>\w*)\n(?P<code>.*?)^```\n"
    r"(?:\n*```text\n(?P<output>.*?)^```\n)?",
    re.DOTALL | re.MULTILINE,
)
CODE = re.compile(r"`[^`]*`")
FILE_NAME = re.compile(r"(?:#|//) ([\w-]+\.\w+)\n")


def runs(block):
    if block["mark"] == "not run" or FILE_NAME.match(block["code"]):
        return False
    if block["language"] != "sh":
        return block["language"] == "python"
    sets_up = re.search(r"\b(ptosim serve|make|pip|docker|git)\s", block["code"])
    return re.search(r"\b(curl|ptosim) ", block["code"]) and not sets_up


PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if any(map(runs, BLOCK.finditer(page.read_text())))
]


def aimed_at(server, code):
    code = re.sub(r"(localhost|127\.0\.0\.1):8080", server.http, code)
    code = re.sub(r"(localhost|127\.0\.0\.1):50051", server.grpc, code)
    hosts = set(re.findall(r"(?:https?|grpcs?)://([\w.:-]+)", code))
    assert hosts <= {server.http, server.grpc}, "mark a block for another host as not run"
    return code


def shell(code, status, server):
    if "curl " in code and not shutil.which("curl"):
        pytest.skip("needs curl")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = f"touch .env; . ./.env; set -a; trap 'export -p > .env' EXIT\n{code}"
    done = subprocess.run(
        ["sh", "-ec", script],
        env={"PATH": path, "URL": server.url}
        | {k: v for k, v in os.environ.items() if "PYTHON" in k},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=120,
    )
    assert done.returncode == status, f"{code}\n{done.stdout}"
    return done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, server, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    namespace = {}
    for block in BLOCK.finditer(page.read_text()):
        if named := FILE_NAME.match(block["code"]):
            Path(named[1]).write_text(block["code"])
        if not runs(block):
            continue
        code = aimed_at(server, block["code"])
        if block["language"] == "python":
            exec(compile(code, page.name, "exec"), namespace)
            printed = capsys.readouterr().out
        else:
            printed = shell(code, int((block["mark"] or "0").removeprefix("exit ")), server)
        if block["output"]:
            free = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(block["output"], printed, free), printed


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_links_resolve():
    pages = {page: anchors(page) for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
    dead, reached = [], {ROOT / "README.md"}
    for page in pages:
        for link in re.findall(r"(?:\]\(|\]: )(?!\w+:)([^\s)]+)", CODE.sub("", prose(page))):
            path, _, anchor = link.partition("#")
            reached.add(target := (page.parent / path).resolve() if path else page)
            if not target.exists() or (anchor and anchor not in pages.get(target, ())):
                dead.append(f"{page.name}: {link}")
    assert dead == []
    assert pages.keys() <= reached


def test_the_readme_lists_every_page_and_command():
    readme = (ROOT / "README.md").read_text()
    index = readme.partition("## Manual")[2]
    rows = "\n".join(line for line in readme.splitlines() if line.startswith("| `ptosim "))
    assert [each.name for each in ROOT.glob("docs/*.md") if f"/{each.name})" not in index] == []
    assert [each for each in main.list_commands(None) if f"`ptosim {each}" not in rows] == []
