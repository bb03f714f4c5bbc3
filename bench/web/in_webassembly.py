"""librondo as the explorer runs it. Node has the engine that Chromium has."""

import subprocess
from pathlib import Path

if __name__ == "__main__":
    subprocess.run(["node", Path(__file__).with_suffix(".js")], check=True)
