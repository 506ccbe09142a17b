"""Build the compiled core: each `.pyx` in `src/rocsolid/_core` is one extension module.

Everything else about the package is in `pyproject.toml`. ROCSOLID_BOUNDS_CHECK=1 builds a slower
core in which an index out of bounds raises IndexError.
"""

import os
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

CORE = Path("src/rocsolid/_core")
BUILD = Path("build/core")
CHECKED = os.environ.get("ROCSOLID_BOUNDS_CHECK") == "1"
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "show_performance_hints": not CHECKED,
}
# A fused multiply-add rounds once, so with contraction the sums would depend on the processor.
GCC_FLAGS = ["-O3", "-g0", "-ffp-contract=off"]
MSVC_FLAGS = ["/O2", "/fp:precise"]  # This does not contract, from Visual Studio 2022 on.
# One build serves Python 3.11 and later. Free-threaded Python has no limited API.
ABI3 = not sysconfig.get_config_var("Py_GIL_DISABLED")
# Cython's memoryview code is most of each module, so it is compiled once, into this one.
SHARED = "rocsolid._core._memoryviews"
JOBS = os.cpu_count() or 1

NO_COMPILER = """
rocsolid has a compiled core. Building it takes a C compiler and Python's headers, and one of
them is missing. Install them, then try again:

    Debian, Ubuntu   sudo apt install gcc python3-dev
    Fedora, RHEL     sudo dnf install gcc python3-devel
    macOS            xcode-select --install
    Windows          Microsoft C++ Build Tools, with "Desktop development with C++"

A wheel of rocsolid that was built on another machine needs neither.
"""


def extension(name, sources):
    return Extension(
        name,
        sources,
        define_macros=[("Py_LIMITED_API", "0x030B0000")] if ABI3 else [],
        py_limited_api=ABI3,
    )


def extensions():
    modules = [
        extension(f"rocsolid._core.{path.stem}", [path.as_posix()])
        for path in sorted(CORE.glob("*.pyx"))
    ]
    return [extension(SHARED, []), *modules] if modules else []


class BuildCore(build_ext):
    """Translate and compile in parallel, and only what has changed."""

    def run(self):
        given = self.build_lib, self.build_temp
        if self.inplace:  # An editable install would start afresh in a temporary folder.
            self.build_lib, self.build_temp = str(BUILD / "lib"), str(BUILD / "objects")
        self.parallel = self.parallel or JOBS
        super().run()
        self.build_lib, self.build_temp = given

    def build_extensions(self):
        BUILD.mkdir(parents=True, exist_ok=True)
        self.check_compiler()
        flags = MSVC_FLAGS if self.compiler.compiler_type == "msvc" else GCC_FLAGS
        settings, record = repr((DIRECTIVES, flags)), BUILD / "settings.txt"
        if changed := not record.exists() or record.read_text() != settings:
            record.unlink(missing_ok=True)  # A failure below would leave a mix of both settings.
        translated = cythonize(
            self.extensions,
            build_dir=str(BUILD),
            include_path=["src"],
            compiler_directives=DIRECTIVES,
            shared_utility_qualified_name=SHARED,
            force=changed,
            nthreads=JOBS,
        )
        record.write_text(settings)
        for module, in_c in zip(self.extensions, translated, strict=True):
            module.sources, module.extra_compile_args = in_c.sources, flags
        super().build_extensions()

    def check_compiler(self):
        (probe := BUILD / "probe.c").write_text("#include <Python.h>\n")
        try:
            self.compiler.compile([str(probe)], output_dir=self.build_temp)
        except (BaseError, CCompilerError, OSError):
            sys.exit(NO_COMPILER)


if __name__ == "__main__":
    setup(
        ext_modules=extensions(),
        cmdclass={"build_ext": BuildCore},
        options={"bdist_wheel": {"py_limited_api": "cp311"}} if ABI3 else {},
    )
