"""What the tests of whole programs share."""

import importlib.util
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DRAGOMAN_BUILD", ROOT / "build"))
SCENES = ROOT / "tests/fixtures/scenes"
LAYER = "VK_LAYER_DRAGOMAN_guest_shaders"
LOOPS = SCENES / "maxwell/loops.comp.dksh"
# What loops.comp makes of the seeds 1000 and 1001.
LOOP_RESULTS = "2051 8773 2052 257641"


def has_renderdoc() -> bool:
    return all(importlib.util.find_spec(name) for name in ("renderdoc", "PIL"))


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="dragoman test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def output(self, *command: str | Path, succeeds: bool = True, **variables: str | Path) -> str:
        """Runs a program on lavapipe, in the test's folder, and returns all that it printed."""
        drivers = ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("lvp_icd.*")))
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("DRAGOMAN_")}
        environment = {"VK_DRIVER_FILES": drivers, **inherited, "DRAGOMAN_DISK_CACHE": "0"}
        environment |= {name: str(value) for name, value in variables.items()}
        ran = subprocess.run(command, cwd=self.folder, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(ran.returncode == 0, succeeds, ran.stdout)
        self.assertNotIn("Validation Error", ran.stdout)
        return ran.stdout
