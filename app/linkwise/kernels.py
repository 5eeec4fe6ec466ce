"""Find the kernels, compile them, and refuse to run one that was added or edited since.

A kernel is a module that imports `cython`. The wheels' build hooks run this file before the
package is installed, so it imports nothing of Linkwise.
"""

import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent
STAMPS = PACKAGE / "kernels.stamps"
"""A line for each compiled kernel: its path, and a fingerprint of what it was compiled from."""

# Cython's own support code. Compiling it once, and not into every kernel, halves the time.
# It has no source here, and its stamp is the release of Cython that wrote it.
_SUPPORT = PACKAGE / "_cython_support.c"
_SUFFIX: str = sysconfig.get_config_var("EXT_SUFFIX")
_IMPORTS_CYTHON = re.compile(rb"\n(import|from) cython\b")
_CIMPORTED = re.compile(r"(?:cython\.cimports\.|from (?=\S+ cimport ))([\w.]+)")
# Bounds checks stay on, so that a fault or a damaged segment raises `IndexError`.
_DIRECTIVES = {
    "language_level": 3,
    "boundscheck": True,
    "initializedcheck": False,  # an unset array has no elements, so the bounds check finds it
    "wraparound": False,
    "cdivision": True,
    "cpow": True,
    "show_performance_hints": False,
}
# Without fused multiply-add, a score is the same on every processor.
_FLAGS = ["-O2", "-g0", "-ffp-contract=off"]
_FLAGS += ["-mpopcnt"] * (platform.machine() == "x86_64")  # NumPy needs that instruction too


def compiled_path(source: Path) -> Path:
    return source.with_suffix(_SUFFIX)


def check() -> None:
    """In a checkout, raise unless every kernel was compiled from its source as it is now."""
    if PACKAGE.parent.name != "app" or not (PACKAGE.parents[1] / "hatch_build.py").is_file():
        return
    files = _files()
    fingerprints = _fingerprints(files)
    if wrong := _stale(fingerprints, _read_stamps()) + _left_over(files, fingerprints):
        name = wrong[0].relative_to(PACKAGE.parents[1])
        raise ImportError(f"{name} is not compiled as it stands: run `make kernels`.")


def build() -> list[Path]:
    """Compile the kernels that have changed, beside their sources. Returns every compiled file."""
    files = _files()
    fingerprints, stamps = _fingerprints(files), _read_stamps()
    for former in _left_over(files, fingerprints):
        former.unlink()
    if stale := _stale(fingerprints, stamps):
        _require_compiler()
        from importlib.metadata import version as version_of

        version = version_of("cython")
        if stamps.get(_SUPPORT) != version or not compiled_path(_SUPPORT).is_file():
            stale = [*fingerprints, _SUPPORT]
        print(f"Compiling {len(stale)} of Linkwise's kernels.", file=sys.stderr)
        _compile(stale)
        marks = fingerprints | {_SUPPORT: version}
        STAMPS.write_text("".join(f"{p.relative_to(PACKAGE)} {marks[p]}\n" for p in marks))
    return [*map(compiled_path, [*fingerprints, _SUPPORT])]


def _require_compiler() -> None:
    """It is tried, since macOS has a `cc` even where it has no compiler."""
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC"))
    trial = [*compiler, "-fsyntax-only", "-I", sysconfig.get_path("include"), "-x", "c", "-"]
    if (
        not shutil.which(compiler[0])
        or subprocess.run(trial, input=b"#include <Python.h>", capture_output=True).returncode
    ):
        # pycld2 has no wheel there, and is written in C++.
        is_arm_linux = (sys.platform, platform.machine()) == ("linux", "aarch64")
        needed = "C and C++ compilers" if is_arm_linux else "a C compiler"
        sys.exit(
            f"Linkwise needs {needed} ({compiler[0]}) and Python's headers: install "
            "build-essential and python3-dev on Debian, or Xcode's command line tools on macOS."
        )


def _compile(sources: list[Path]) -> None:
    from Cython.Build import cythonize
    from setuptools import Distribution, Extension

    flags = [*_FLAGS, *shlex.split(os.environ.get("CFLAGS", ""))]
    # Functions' names are an eighth of a kernel's size. `CFLAGS=-g` keeps them for a profiler.
    linking = [] if "CFLAGS" in os.environ else ["-Wl,-x"]
    options: dict[str, Any] = {"extra_compile_args": flags, "extra_link_args": linking}
    with tempfile.TemporaryDirectory() as scratch:
        inputs = {_module(s): Path(scratch, s.name) if s == _SUPPORT else s for s in sources}
        extensions = cythonize(  # type: ignore[no-untyped-call]
            [Extension(name, [str(inputs[name])], **options) for name in inputs],
            build_dir=scratch,
            include_path=[str(PACKAGE.parent)],
            compiler_directives=_DIRECTIVES,
            shared_utility_qualified_name=_module(_SUPPORT),
            quiet=True,
        )
        command = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
        command.build_lib = command.build_temp = scratch
        command.parallel = os.cpu_count()
        command.ensure_finalized()
        command.run()
        for source in sources:
            # Writing into a file that a running process has mapped would crash that process.
            compiled_path(source).unlink(missing_ok=True)
            shutil.move(command.get_ext_fullpath(_module(source)), compiled_path(source))


def _module(source: Path) -> str:
    return ".".join(source.relative_to(PACKAGE.parent).with_suffix("").parts)


def _files() -> list[Path]:
    found: list[Path] = []
    for folder, folders, names in os.walk(PACKAGE):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        # An editor's lock file is hidden, and may be a link to nowhere.
        wanted = (n for n in sorted(names) if n.endswith((".py", ".pxd", _SUFFIX)) and n[0] != ".")
        found += (Path(folder, name) for name in wanted)
    return found


def _fingerprints(files: list[Path]) -> dict[Path, str]:
    """Of each kernel, with all else that its compiled file depends on."""
    declared = {_module(path): path.read_bytes() for path in files if path.suffix == ".pxd"}
    options = f"{_DIRECTIVES}{_FLAGS}{_SUFFIX}{_SUPPORT.name}".encode()
    found = {}
    for path in files:
        if path.suffix == ".py" and _IMPORTS_CYTHON.search(text := b"\n" + path.read_bytes()):
            names = [_module(path), *_CIMPORTED.findall(text.decode())]
            for name in names:  # which grows by what the declarations import in their turn
                names += {*_CIMPORTED.findall(declared.get(name, b"").decode())} - {*names}
            own = (declared[name] for name in sorted({*names} & declared.keys()))
            found[path] = hashlib.sha256(b"".join([text, *own, options])).hexdigest()
    return found


def _read_stamps() -> dict[Path, str]:
    lines = STAMPS.read_text().splitlines() if STAMPS.is_file() else []
    return {PACKAGE / path: mark for path, mark in (line.rsplit(" ", 1) for line in lines)}


def _stale(fingerprints: dict[Path, str], stamps: dict[Path, str]) -> list[Path]:
    has_support = compiled_path(_SUPPORT).is_file()
    return [
        source
        for source, mark in fingerprints.items()
        if not (has_support and stamps.get(source) == mark and compiled_path(source).is_file())
    ]


def _left_over(files: list[Path], fingerprints: dict[Path, str]) -> list[Path]:
    """What was compiled from a module that is a kernel no more. Python would import it instead."""
    wanted = {*map(compiled_path, [*fingerprints, _SUPPORT])}
    return [path for path in files if path.name.endswith(_SUFFIX) and path not in wanted]


if __name__ == "__main__":
    build()
