"""The examples in the README and docs/ run as written, and their links lead somewhere."""

import os
import re
import shutil
import subprocess

import pytest

from support.programs import BUILD, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)


def blocks(page):
    return [(kind, re.sub(f"(?m)^{indent}", "", body))
            for indent, kind, body in FENCE.findall(page.read_text())]


def pages_with(*kinds):
    pages = [page for page in PAGES if any(kind in kinds for kind, _ in blocks(page))]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


def exchanges(transcript):
    """Each `$ command` of a console block, with the text after it."""
    for exchange in re.split(r"(?m)^\$ ", transcript)[1:]:
        command, shown = re.fullmatch(r"(?s)(.*?(?<!\\))\n(.*)", exchange).groups()
        yield command, shown


def pattern(shown):
    """Tabs may be shown as spaces, and `...` stands for anything."""
    return ".*".join(r"\s+".join(map(re.escape, part.split())) for part in shown.split("..."))


@pages_with("sh", "console")
def test_shell_examples(rondo, page):
    shutil.copytree(ROOT / "examples", rondo.folder / "examples")
    (rondo.folder / "scripts").mkdir()
    (rondo.folder / "scripts" / "run").symlink_to(BUILD / "rondo")
    env = {**rondo.env, "PATH": f"{BUILD}:{os.environ['PATH']}"}

    def shell(script):
        return subprocess.run(["bash", "-e", "-c", script], cwd=rondo.folder, env=env, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=120)

    for kind, body in blocks(page):
        if kind == "sh":
            done = shell(body)
            assert done.returncode == 0, body + done.stderr
        for command, shown in exchanges(body) if kind == "console" else []:
            done = shell(command)
            assert done.returncode == 0 or shown, command + done.stderr
            printed = [done.stdout, done.stdout + done.stderr, done.stderr + done.stdout]
            assert any(re.fullmatch(pattern(shown), text.strip(), re.S) for text in printed), (
                f"$ {command}\n{printed[1]}")


@pages_with("c")
def test_c_examples(rondo, page):
    """A C block with a main() prints what the block after it shows."""
    listed = blocks(page)
    programs = [(body, listed[i + 1][1]) for i, (kind, body) in enumerate(listed)
                if kind == "c" and "main(" in body]
    sanitizers = os.environ["RONDO_SANITIZE"]
    for source, shown in programs:
        program = rondo.folder / "example"
        subprocess.run(["gcc", "-std=c11", "-Wall", "-Werror", "-I", ROOT / "include",
                        *([f"-fsanitize={sanitizers}"] if sanitizers else []),
                        rondo.file("example.c", source), "-L", BUILD, f"-Wl,-rpath,{BUILD}",
                        "-lrondo-store", "-lrondo", "-o", program], check=True)
        printed = subprocess.check_output(program, cwd=rondo.folder, env=rondo.env, text=True)
        assert printed == shown


def test_the_first_program_is_the_one_in_examples():
    assert ("c", (ROOT / "examples" / "first.c").read_text()) in blocks(ROOT / "README.md")


def test_the_c_reference_names_every_function():
    headers = "".join(header.read_text() for header in (ROOT / "include" / "rondo").iterdir())
    functions = re.findall(r"^RONDO_API [^(;]*?(rondo_\w+)\(", headers, re.M)
    named = set(re.findall(r"rondo_\w+", (ROOT / "docs" / "c-api.md").read_text()))
    assert functions and [name for name in functions if name not in named] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!http)([^)]+)\)", FENCE.sub("", page.read_text())):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []
