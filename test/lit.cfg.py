"""lit -Dbuild=BUILD_DIR [-Dllvm=MAJOR] test/..."""

# ruff: noqa: F821
import glob
import os
import re
import shutil
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(__file__))
from skips import ShTestWithoutSilentSkips  # noqa: E402

build = os.path.abspath(lit_config.params.get("build", "build"))
built = sorted(name[5:] for name in os.listdir(f"{build}/lib/bmoa") if name.startswith("llvm-"))
major = lit_config.params.get("llvm", built[-1])
with open(f"{build}/lib/bmoa/llvm-{major}/tools.txt") as tools:
    llvm_bin = tools.read()

config.name = f"bmoa-llvm-{major}"
config.test_format = ShTestWithoutSilentSkips(execute_external=True)
config.suffixes = [".c", ".cpp", ".f90", ".ll", ".test"]
config.excludes = ["Inputs", "fuzz", "unit"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "lit", major)

# bmoa, opt, llc, FileCheck, not and split-file are called by name.
folders = [f"{build}/bin", llvm_bin, f"{llvm_bin}/../libexec/llvm", os.environ["PATH"]]
config.environment["PATH"] = os.pathsep.join(folders)
# Tests use the system's libraries, which a clang that brings its own sysroot would not see.
if glob.glob(f"{llvm_bin}/../*/sysroot"):
    config.environment["CCC_OVERRIDE_OPTIONS"] = "# ^--sysroot=/"


def driver(name):
    """An LLVM build tree has `clang++`, but no `clang++-N`."""
    versioned = f"{name}-{major}"
    found = shutil.which(versioned, path=config.environment["PATH"]) or ""
    is_own = os.path.realpath(found) == os.path.realpath(f"{llvm_bin}/{name}")
    return versioned if is_own else name


config.substitutions += [
    ("%clangxx", driver("clang++")),
    ("%clang", driver("clang")),
    ("%flang", f"flang-{major}"),
    ("%plugin", f"{build}/lib/bmoa/llvm-{major}/libBMOA.so"),
    ("%major", major),
    ("%python", sys.executable),
    ("%build", build),
    ("%root", os.path.dirname(config.test_source_root)),
    # `%status 1 COMMAND` passes only if COMMAND exits with exactly 1.
    ("%status", """sh -c '"$@"; test $? = "$0"'"""),
]

config.available_features.add(f"llvm-{major}")
config.available_features.update(f"plugin-{other}" for other in built)
with open(f"{build}/CMakeCache.txt") as cache:
    options = dict(re.findall(r"^(BMOA_\w+|LLVM_DIR):\w+=(.*)$", cache.read(), re.MULTILINE))
# By default a build takes every installed major, and then one that is missing is a failure.
chosen = options["BMOA_LLVM_MAJORS"].split(";")
takes_all = chosen == [""] and options.get("LLVM_DIR", "NOTFOUND").endswith("NOTFOUND")

# A test that requires any other feature fails where that is missing.
config.folder_requires = []
config.ruled_out = {}
for other in map(str, range(19, 100)):
    config.ruled_out[f"llvm-{other}"] = f"it is for LLVM {other}"
    if not takes_all and other not in chosen:
        config.ruled_out[f"plugin-{other}"] = f"BMOA_LLVM_MAJORS leaves out {other}"
if major != "22":
    config.ruled_out["flang"] = "flang is tested with LLVM 22"
elif shutil.which(f"flang-{major}"):
    config.available_features.add("flang")
# `%clang --target=aarch64-linux-gnu` links programs with the runtime, and `qemu-aarch64` runs them.
if os.path.isdir(f"{build}/lib/bmoa/aarch64") and shutil.which("qemu-aarch64"):
    config.available_features.add("aarch64")
elif options["BMOA_AARCH64"].upper() in ("OFF", "NO", "FALSE", "0"):
    config.ruled_out["aarch64"] = "BMOA_AARCH64 is off"
else:  # Some tests would only leave out a step.
    lit_config.fatal("this machine lacks qemu-aarch64 or the runtime for it; see docs/install.md")
with open("/proc/cpuinfo") as cpuinfo:
    processor = set(cpuinfo.read().split())
for feature, needs in {"x86-64-v3": {"avx2", "fma", "bmi2"}, "avx512": {"avx512f"}}.items():
    config.ruled_out[feature] = f"the processor has no {feature}"
    if needs <= processor:
        config.available_features.add(feature)
# The build that utils/sanitize makes. GLib's own allocator would hide leaks.
if os.path.isdir(f"{build}/fuzz"):
    config.available_features.add("sanitize")
    config.environment["G_SLICE"] = "always-malloc"
    # No test expects this status, so a report cannot pass for a deviation or a refusal.
    config.environment["ASAN_OPTIONS"] = config.environment["UBSAN_OPTIONS"] = "exitcode=99"
if lit_config.params.get("asan-runtime"):
    config.available_features.add("asan-runtime")
    config.environment["ASAN_LINK"] = "-Wl," + lit_config.params["asan-runtime"]
    # The runtime keeps its memory to the end, and the test programs are not ours to check.
    config.environment["ASAN_OPTIONS"] += (
        ":detect_leaks=0:verify_asan_link_order=0:handle_segv=0:allocator_may_return_null=1"
    )
