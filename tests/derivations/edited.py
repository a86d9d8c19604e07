"""Running a script in a copy of the project whose model file has been edited."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run_edited(folder, work, edits, script):
    """The value that the script gives to `result`."""
    for package in ("derivations", "solvers", "verify"):
        shutil.copytree(ROOT / package, folder / package)
    shutil.copy(ROOT / "pyproject.toml", folder)
    model = folder / "derivations" / work / "model.py"
    text = model.read_text(encoding="utf-8")
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    model.write_text(text, encoding="utf-8")
    script = f"from derivations.codegen import regenerate\n{script}\n"
    script += "import json; print(json.dumps(result))"
    return json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=folder))
