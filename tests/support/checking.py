"""`linkwise check` on a folder made from a dictionary, with or without a history."""

import json
import subprocess

from typer.testing import CliRunner

from linkwise.cli.main import app
from tests.support.files import write_files


class Checked:
    def __init__(self, root, files=None):
        self.root = write_files(root, files or {})

    def write(self, files):
        write_files(self.root, files)

    def read(self, name):
        return (self.root / name).read_text()

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).rename(self.root / new)

    def git(self, *arguments):
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        command = ["git", *author, "-c", "commit.gpgsign=false", *arguments]
        subprocess.run(command, cwd=self.root, check=True, capture_output=True)

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-m", "Edit")
        return self

    def run(self, *options, within="."):
        arguments = ["check", str(self.root / within), *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    def report(self, *options, within="."):
        result = self.run("--format", "json", *options, within=within)
        report = json.loads(result.stdout)
        assert result.exit_code == any(f["kind"] == "broken" for f in report["findings"])
        return report

    def broken(self, *options, within="."):
        return self.report("--max-missing", "0", *options, within=within)["findings"]

    def repairs(self, *options, within="."):
        """From each broken address to its replacement."""
        return {f["text"]: f["replacement"] for f in self.broken(*options, within=within)}

    def missing(self, *options):
        return [f for f in self.report(*options)["findings"] if f["kind"] == "missing"]


def prose(topic, sentences=8):
    """Text that no other topic shares."""
    return " ".join(f"The {topic} has {topic}{n} in part {topic}{n + 1}." for n in range(sentences))


POTTERY = {
    "kiln.md": f"# Kiln\n\n{prose('kiln')}\n\nIt fires the salt glaze in a day.\n",
    "salt-glaze.md": f"# Salt glaze\n\n{prose('sodium')}\n\nIt needs a hot [kiln](kiln.md).\n",
    "clay.md": f"# Clay\n\n{prose('clay')}\n\nDry it for the [kiln](kiln.md).\n",
    "wheel.md": f"# Wheel\n\n{prose('wheel')}\n\nCentre the [clay](clay.md).\n",
}
"""Its one missing link is from the kiln to the salt glaze."""
