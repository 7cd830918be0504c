"""lit -Dbuild=BUILD_DIR [-Dllvm=MAJOR] test/..."""

# ruff: noqa: F821
import os
import shutil
import subprocess
import sys

import lit.formats

build = os.path.abspath(lit_config.params.get("build", "build"))
major = lit_config.params.get("llvm", "22")
llvm_bin = subprocess.check_output([f"llvm-config-{major}", "--bindir"], text=True).strip()

config.name = f"bmoa-llvm-{major}"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".f90", ".ll", ".test"]
config.excludes = ["Inputs", "fuzz", "unit"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "lit", major)

# bmoa, opt, llc, FileCheck, not and split-file are called by name.
config.environment["PATH"] = os.pathsep.join([f"{build}/bin", llvm_bin, os.environ["PATH"]])
config.substitutions += [
    ("%clangxx", f"clang++-{major}"),
    ("%clang", f"clang-{major}"),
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
for folder in os.listdir(f"{build}/lib/bmoa"):
    if folder.startswith("llvm-"):
        config.available_features.add(folder.replace("llvm-", "plugin-"))
if shutil.which(f"flang-{major}"):
    config.available_features.add("flang")
# `%clang --target=aarch64-linux-gnu` links programs with the runtime, and `qemu-aarch64` runs them.
if os.path.isdir(f"{build}/lib/bmoa/aarch64") and shutil.which("qemu-aarch64"):
    config.available_features.add("aarch64")
with open("/proc/cpuinfo") as cpuinfo:
    if {"avx2", "fma", "bmi2"} <= set(cpuinfo.read().split()):
        config.available_features.add("x86-64-v3")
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
