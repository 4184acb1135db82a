"""Builds a C project that takes Dragoman by FetchContent from a local git repository."""

import os
import shutil

from common import LOOP_RESULTS, LOOPS, ROOT, Case

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(Port LANGUAGES C CXX)
include(FetchContent)
FetchContent_Declare(Dragoman GIT_REPOSITORY "file://${CMAKE_SOURCE_DIR}/upstream" GIT_TAG main)
FetchContent_MakeAvailable(Dragoman)
find_package(Vulkan REQUIRED)
foreach(library IN ITEMS dragoman static)
    add_executable(with_${library} compute/library.c compute/compute.c)
    target_link_libraries(with_${library} Dragoman::${library} Vulkan::Vulkan)
endforeach()
"""


class Fetched(Case):
    def test_fetch_content(self) -> None:
        # The files as they are now, which need not be committed.
        ignored = shutil.ignore_patterns(".git", "build", "build-*", "out")
        shutil.copytree(ROOT, self.folder / "upstream", ignore=ignored)
        git = ("git", "-C", "upstream", "-c", "user.name=Test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false")
        for command in (("init", "-b", "main"), ("add", "."), ("commit", "-m", "Dragoman")):
            self.output(*git, *command)
        shutil.copytree(ROOT / "docs/examples/compute", self.folder / "compute")
        (self.folder / "CMakeLists.txt").write_text(PROJECT)

        self.output("cmake", "-B", "build", "-GNinja", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache")
        self.output("cmake", "--build", "build", "--parallel", str(os.cpu_count()), CCACHE_BASEDIR=self.folder)
        for program in ("build/with_dragoman", "build/with_static"):
            self.assertIn(LOOP_RESULTS, self.output(program, LOOPS))
