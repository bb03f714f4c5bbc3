"""examples/chat tells a true story, and leaves nothing running."""

import os
import re
import shlex
import subprocess
import sys
from typing import NamedTuple

import pytest

from nginx.rig import NGINX, module_environment
from support.programs import BUILD, ROOT


class Row(NamedTuple):
    stayed: int
    left: int
    new: int
    backup_for: int


def table(paragraph):
    return {name: Row(*map(int, numbers.split()))
            for name, numbers in re.findall(r"(?m)^  ([a-z]+)((?: +\d+){4})$", paragraph)}


def test_pinned_conversations_stay_put(tmp_path):
    settings = shlex.join(f"{name}={value}" for name, value in module_environment().items()
                          if os.environ.get(name) != value)
    (tmp_path / "nginx").write_text(f'#!/bin/sh\nexec env {settings} {NGINX} "$@"\n')
    (tmp_path / "nginx").chmod(0o755)
    with subprocess.Popen([sys.executable, "-B", ROOT / "examples" / "chat" / "demo.py", BUILD],
                          env={**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"},
                          stdout=subprocess.PIPE, text=True, start_new_session=True) as demo:
        story = demo.stdout.read()
    assert demo.returncode == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(demo.pid, 0)

    _, added, drained, starved, killed = steps = [table(p) for p in story.strip().split("\n\n")]
    assert [{name for name, row in step.items() if row.left} for step in steps] == [
        set(), set(), set(), set(), {"cedar"}]
    assert added["fir"].stayed == 0 < added["fir"].new
    assert drained["ash"].new == 0 < drained["ash"].stayed
    assert starved["birch"].backup_for == 0 < drained["birch"].backup_for
    assert killed["cedar"].stayed == killed["cedar"].new == 0
    assert re.findall(r"(\d+) of \1 conversations have", story) == ["20", "40", "60", "80", "100"]
