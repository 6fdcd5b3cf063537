"""Build each ext/FOLDER/NAME.pyx as raster._native.NAME.

RASTER_CHECKED=1 builds with bounds checks, AddressSanitizer and UBSan. tools/build_wheel.sh builds for other systems.
"""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.modified import newer_group

CHECKED = os.environ.get("RASTER_CHECKED") == "1"
PLATFORM = os.environ.get("_PYTHON_HOST_PLATFORM") or sysconfig.get_platform()
X86 = PLATFORM.endswith(("x86_64", "amd64"))
# One build serves Python 3.11 and all after it, but for free-threaded Python, which has no such interface.
ABI3 = not sysconfig.get_config_var("Py_GIL_DISABLED")
MACROS = [("Py_LIMITED_API", "0x030B0000")] if ABI3 else [("Py_GIL_DISABLED", "1")]

# A fused multiply-add rounds once instead of twice, so contraction would make pixels depend on the processor.
FLAGS = ["-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing", "-fwrapv"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if CHECKED else []
# The kernels choose their own vectors; packing their scalar loads and stores into more only slows them.
FLAGS += ["-O1", "-g1", *SANITIZERS] if CHECKED else ["-O3", "-g0", "-fno-tree-slp-vectorize"]
# The rasterizer is one large unit, in which GCC would otherwise stop inlining its small functions. Clang ignores this.
FLAGS += [] if CHECKED else ["--param=inline-unit-growth=200", "-Wno-unused-command-line-argument"]

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "show_performance_hints": False,
    "freethreading_compatible": True,
}

# Cython's support code for memoryviews is compiled once, and not into every module.
SUPPORT = Extension(
    "raster._native.cython_support",
    ["cython_support.c"],
    define_macros=MACROS,
    py_limited_api=ABI3,
    extra_compile_args=["-O2", "-g0", "-fno-strict-aliasing", "-fwrapv"],
)


def extension(source: Path) -> Extension:
    """NAME_avx2.pyx includes NAME.pyx, and is the same kernel with eight lanes."""
    return Extension(
        f"raster._native.{source.stem}",
        [source.as_posix()],
        include_dirs=["ext"],
        depends=[header.as_posix() for header in sorted(Path("ext").glob("*/*.h"))],
        define_macros=MACROS,
        py_limited_api=ABI3,
        extra_compile_args=FLAGS + ["-mavx2"] * source.stem.endswith("_avx2"),
        extra_link_args=SANITIZERS,
    )


class BuildForWindows(build_ext):
    """With the Clang in the `ziglang` package, on Windows or elsewhere. MSVC has no vector types."""

    def get_ext_filename(self, name: str) -> str:
        return os.path.join(*name.split(".")) + ".pyd" if ABI3 else super().get_ext_filename(name)

    def build_extension(self, module: Extension) -> None:
        target = Path(self.get_ext_fullpath(module.name))
        if not (self.force or newer_group([*module.sources, *module.depends], target)):
            return
        built = Path(self.build_temp, target.name)  # the linker leaves other files beside it
        for folder in (built.parent, target.parent):
            folder.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-m", "ziglang", "cc", "-target", f"{'x86_64' if X86 else 'aarch64'}-windows-gnu"]
        command += [*module.extra_compile_args, *os.environ.get("CFLAGS", "").split(), "-DMS_WIN64="]
        command += [f"-D{name}={value}" for name, value in module.define_macros]
        command += [f"-I{folder}" for folder in (*module.include_dirs, *self.include_dirs)]
        command += [f"-L{folder}" for folder in self.library_dirs if os.path.isdir(folder)]
        python = "python3" if ABI3 else f"python3{sys.version_info.minor}t"
        self.spawn([*command, "-shared", "-s", *module.sources, f"-l{python}", "-o", str(built)])
        shutil.copyfile(built, target)


sources = [source for source in sorted(Path("ext").glob("*/*.pyx")) if X86 or not source.stem.endswith("_avx2")]
setup(
    ext_modules=cythonize(
        [*map(extension, sources), SUPPORT],
        shared_utility_qualified_name=SUPPORT.name,
        include_path=["ext", "."],
        build_dir="build/checked-c" if CHECKED else "build/c",
        compiler_directives=DIRECTIVES,
        nthreads=(os.cpu_count() or 1) if sys.platform == "linux" and sys.version_info < (3, 14) else 0,  # needs fork
    ),
    cmdclass={"build_ext": BuildForWindows} if PLATFORM.startswith("win") else {},
    options={
        "build_ext": {"parallel": os.cpu_count()},
        "build": {"build_base": "build/checked" if CHECKED else "build"},
        "bdist_wheel": {"py_limited_api": "cp311"} if ABI3 else {},
    },
)
