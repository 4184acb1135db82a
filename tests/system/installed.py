"""Builds and runs the C examples outside the checkout, against an install and the packages."""

import shlex
import shutil
import unittest
from pathlib import Path

from common import BUILD, LAYER, LOOP_RESULTS, LOOPS, SCENES, Case, ROOT


class Installed(Case):
    def check_prefix(self, prefix: Path, **variables: str | Path) -> None:
        shutil.copytree(prefix / "share/doc/dragoman/docs/examples", self.folder / "source")
        self.output("cmake", "-S", "source", "-B", "examples", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.output("cmake", "--build", "examples", "--target", "example_library", "example_emulator")
        for shader in SCENES.glob("*/loops.comp.d*"):
            self.assertIn(LOOP_RESULTS, self.output("examples/example_library", shader))
        self.assertIn(LOOP_RESULTS, self.output(prefix / "bin/dragoman", "run", "--validate", "--", "examples/example_emulator", LOOPS))
        text = self.output("examples/example_emulator", LOOPS, XDG_DATA_DIRS=f"{prefix}/share:/usr/share", DRAGOMAN_ENABLE="1")
        self.assertIn(LOOP_RESULTS, text)
        # Found after the validation layer and named after it, and still above it.
        variables |= {"XDG_DATA_DIRS": f"/usr/share:{prefix}/share", "VK_INSTANCE_LAYERS": f"VK_LAYER_KHRONOS_validation:{LAYER}"}
        self.assertIn(LOOP_RESULTS, self.output("examples/example_emulator", LOOPS, succeeds=True, **variables))

    def package(self, generator: str, pattern: str) -> Path:
        # CPack's search for the libraries that a package needs trips over a space in its folder's path.
        self.output("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", BUILD / "packages")
        return max((BUILD / "packages").glob(pattern), key=lambda path: path.stat().st_mtime)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is not Debian")
    def test_deb(self) -> None:
        package = self.package("DEB", "*.deb")
        self.assertRegex(self.output("dpkg-deb", "--field", package, "Depends"), "libvulkan1.*libstdc")
        self.output("dpkg-deb", "--extract", package, "root")
        self.check_prefix(self.folder / "root/usr", XDG_CONFIG_DIRS=self.folder / "root/etc")

    def test_tarball(self) -> None:
        self.output("tar", "-xf", self.package("TGZ", "*.tar.gz"))
        self.check_prefix(next(self.folder.glob("dragoman-*")))

    def test_pkg_config_and_the_static_library_after_a_move(self) -> None:
        self.output("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / "moved")
        sources = [ROOT / "docs/examples/compute" / name for name in ("library.c", "compute.c")]
        for kind in ("--shared", "--static"):
            flags = self.output("pkg-config", kind, "--cflags", "--libs", "dragoman", PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
            self.output("cc", "-std=c99", *sources, *shlex.split(flags), "-lvulkan", "-o", "program")
            self.assertIn(LOOP_RESULTS, self.output("./program", LOOPS, LD_LIBRARY_PATH=prefix / "lib"))
            if kind == "--shared":
                (prefix / "lib/libdragoman.so").unlink()
        self.assertNotIn("libdragoman", self.output("ldd", "program"))
