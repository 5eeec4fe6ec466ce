"""A checkout never runs a kernel but as its source now stands."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from linkwise import kernels

KERNEL = "import cython\n\nANSWER = {}, cython.compiled\n"


def python(root, *arguments, **variables):
    environment = os.environ | {"PYTHONPATH": str(root / "app")} | variables
    command = [sys.executable, "-P", "-B", *arguments]
    return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)


def build(root, **variables):
    return python(root, "app/linkwise/kernels.py", **variables)


def answer(root, module="one"):
    """Or the error's last line."""
    done = python(root, "-c", f"from linkwise.{module} import ANSWER; print(*ANSWER)")
    return (done.stdout + done.stderr).splitlines()[-1]


def refusal(name):
    return f"ImportError: app/linkwise/{name} is not compiled as it stands: run `make kernels`."


@pytest.fixture(scope="module")
def _compiled(tmp_path_factory):
    root = tmp_path_factory.mktemp("a checkout")
    (package := root / "app/linkwise").mkdir(parents=True)
    (root / "hatch_build.py").touch()
    for name in ("__init__.py", "kernels.py"):
        shutil.copy(kernels.PACKAGE / name, package)
    (package / "one.py").write_text(KERNEL.format(1))
    assert answer(root) == refusal("one.py")
    assert build(root, CFLAGS="-O0").returncode == 0
    return root


@pytest.fixture
def checkout(_compiled, tmp_path):
    return shutil.copytree(_compiled, tmp_path / "moved")


def test_an_edited_kernel_is_refused_until_it_is_compiled_again(checkout):
    assert answer(checkout) == "1 True"
    (checkout / "app/linkwise/one.py").write_text(KERNEL.format(2))
    assert answer(checkout) == refusal("one.py")
    assert build(checkout).stderr.startswith("Compiling 1 ")
    assert answer(checkout) == "2 True"
    assert build(checkout).stderr == ""


def test_a_new_kernel_does_not_run_uncompiled(checkout):
    (checkout / "app/linkwise/two.py").write_text(KERNEL.format(2))
    assert answer(checkout, "two") == refusal("two.py")


def test_only_a_change_of_the_declarations_that_it_uses_makes_a_kernel_stale(checkout):
    package = checkout / "app/linkwise"
    (package / "inner.pxd").write_text("ctypedef float f32\n")
    (package / "outer.pxd").write_text("from linkwise.inner cimport f32\n")
    assert answer(checkout) == "1 True"
    with (package / "one.py").open("a") as kernel:
        kernel.write("\nfrom cython.cimports.linkwise.outer import f32\n")
    build(checkout)
    for name in ("inner", "outer", "one"):
        assert answer(checkout) == "1 True"
        with (package / f"{name}.pxd").open("a") as declared:
            declared.write(f"ctypedef int {name}_type\n")
        assert answer(checkout) == refusal("one.py")
        (package / f"{name}.pxd").write_text(
            (package / f"{name}.pxd").read_text().replace(f"ctypedef int {name}_type\n", "")
        )


def test_a_former_kernel_is_not_imported_in_the_place_of_its_source(checkout):
    (checkout / "app/linkwise/one.py").write_text("ANSWER = 3, False\n")
    assert answer(checkout) == refusal(kernels.compiled_path(Path("one.py")))
    build(checkout)
    assert answer(checkout) == "3 False"


@pytest.mark.parametrize("compiler", ["no-such-compiler", "false"])
def test_a_missing_compiler_is_named_in_one_line(checkout, compiler):
    assert build(checkout, CC=compiler).returncode == 0
    (checkout / "app/linkwise/one.py").write_text(KERNEL.format(2))
    done = build(checkout, CC=compiler)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and f"({compiler}) and Python's headers: install" in line
