// libBMOA.so: loads the passes, once it knows that the host is the LLVM that they were built for.
// In any other, they would crash before they could say so. This file must load into every LLVM,
// so it uses LLVM's headers for types alone.
#define LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING 1
#include "Compat.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <memory>
#include <string>

namespace {

template <typename Function> Function *lookUp(void *Library, const char *Symbol) {
  return reinterpret_cast<Function *>(dlsym(Library, Symbol));
}

/// Empty if the host does not tell: LLVM before 16, or one that was linked without its C interface.
std::string majorOfHost() {
  unsigned Major = 0;
  auto *GetVersion =
      lookUp<void(unsigned *, unsigned *, unsigned *)>(RTLD_DEFAULT, "LLVMGetVersion");
  if (!GetVersion)
    return "";
  GetVersion(&Major, nullptr, nullptr);
  return std::to_string(Major);
}

/// Behind links such as lib/libBMOA.so.
std::string ownFolder() {
  Dl_info Self = {};
  dladdr(reinterpret_cast<void *>(ownFolder), &Self);
  std::unique_ptr<char, void (*)(void *)> Real(realpath(Self.dli_fname, nullptr), std::free);
  std::string Path = Real ? Real.get() : Self.dli_fname;
  return Path.substr(0, Path.rfind('/'));
}

/// LLVM's fatal errors print a stack and ask for a bug report, so this only borrows their removal
/// of unfinished outputs.
[[noreturn]] void refuse(const std::string &Reason) {
  std::fprintf(stderr, "error: this BMOA plugin was built for LLVM %s, %s\n", LLVM_VERSION_STRING,
               Reason.c_str());
  if (auto *CleanUp = lookUp<void()>(RTLD_DEFAULT, "_ZN4llvm3sys20RunInterruptHandlersEv"))
    CleanUp();
  std::_Exit(EXIT_FAILURE);
}

void *loadPasses() {
  std::string Host = majorOfHost();
  if (!Host.empty() && Host != std::to_string(LLVM_VERSION_MAJOR))
    refuse("and cannot run in LLVM " + Host + ": load lib/bmoa/llvm-" + Host +
           "/libBMOA.so, or build BMOA with this LLVM's -DLLVM_DIR");
  // A host without a version must have every symbol. Others may lack functions that they never
  // reach, as a static opt lacks the linker. LLVM's marker of assertions is always bound at once.
  int Binding = Host.empty() ? RTLD_NOW : RTLD_LAZY;
  void *Passes = dlopen((ownFolder() + "/libBMOA-passes.so").c_str(), Binding);
  if (!Passes)
    refuse(std::string("and cannot run in this version or build of LLVM: build BMOA with its "
                       "-DLLVM_DIR\nnote: ") +
           dlerror());
  return Passes;
}

// At once, since their options must be known before the host reads its command line.
void *const Passes = loadPasses();

} // namespace

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return lookUp<llvm::PassPluginLibraryInfo()>(Passes, "llvmGetPassPluginInfo")();
}
