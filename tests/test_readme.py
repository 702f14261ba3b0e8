import re
import shlex
import subprocess
from pathlib import Path

from tests.helpers import MUFOLDQA, run_python

README = (Path(__file__).parents[1] / "README.md").read_text()


def test_the_commands_run(tmp_path):
    commands = [
        shlex.split(line, comments=True)
        for line in re.findall("^mufoldqa (.*)", README, re.MULTILINE)
    ]
    assert len(commands) >= 5
    for arguments in commands:
        done = subprocess.run(
            [*MUFOLDQA, *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr


def test_the_script_runs():
    [script] = re.findall("```python\n(.*?)```", README, re.DOTALL)
    done = run_python(script)
    assert (done.returncode, done.stderr) == (0, "")
