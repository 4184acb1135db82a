"""Runs every command of docs/guides, holds their code against the examples, and follows the manual's links."""

import re
import shlex
from pathlib import Path

from common import BUILD, ROOT, Case, has_renderdoc

GUIDES = sorted((ROOT / "docs/guides").glob("*.md"))
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# A command goes on after a backslash. What it prints follows.
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
MARK = "-- status"


def blocks(guide: Path, language: str) -> list[str]:
    return [text for kind, text in BLOCK.findall(guide.read_text()) if kind == language]


def pattern(shown: str) -> str:
    """The lines come in this order, with any others between them. An ellipsis stands for any text."""
    return r"[\s\S]*".join(".*".join(map(re.escape, line.split("…"))) for line in shown.splitlines())


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Guides(Case):
    def check_commands(self, guide: Path) -> None:
        """In one shell, in a folder that looks like the checkout after a build."""
        commands = COMMAND.findall("".join(blocks(guide, "console")))
        folder = self.folder / guide.stem
        folder.mkdir()
        (folder / "build").symlink_to(BUILD)
        for name in ("docs", "scripts", "tests"):
            (folder / name).symlink_to(ROOT / name)
        script = f"cd {shlex.quote(str(folder))}\n" + "".join(f'{command}\necho "{MARK} $?"\n' for command, _ in commands)
        parts = re.split(rf"{MARK} (\d+)\n", self.output("bash", "-c", script, XDG_CACHE_HOME=folder, DRAGOMAN_DISK_CACHE=""))
        self.assertEqual(len(parts), 2 * len(commands) + 1)
        for (command, shown), printed, status in zip(commands, parts[::2], parts[1::2]):
            with self.subTest(command):
                self.assertEqual(status != "0", "error" in shown, printed)
                if shown:
                    self.assertRegex(printed, pattern(shown))

    def test_each_command_prints_what_its_guide_shows(self) -> None:
        for guide in GUIDES:
            if has_renderdoc() or guide.stem != "renderdoc":
                with self.subTest(guide.name):
                    self.check_commands(guide)

    def test_each_piece_of_code_is_from_an_example_that_is_run(self) -> None:
        examples = ["".join(path.read_text().split()) for path in (ROOT / "docs/examples").glob("*/*.[ch]*")]
        for guide in GUIDES:
            for piece in (piece for block in blocks(guide, "c") for piece in block.split("/* … */")):
                self.assertTrue(any("".join(piece.split()) in example for example in examples), f"{guide.name}: {piece}")

    def test_the_guides_have_no_other_samples(self) -> None:
        self.assertGreaterEqual(len(GUIDES), 7)
        for guide in GUIDES:
            self.assertLessEqual({kind for kind, _ in BLOCK.findall(guide.read_text())}, {"console", "c"}, guide.name)
            self.assertNotRegex(BLOCK.sub("", guide.read_text()), r"\n\n    ")

    def test_every_link_leads_somewhere(self) -> None:
        for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("tests/**/README.md")):
            for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", BLOCK.sub("", page.read_text())):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))
