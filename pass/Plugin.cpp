// The plugin's entry point: where each of BMOA's passes joins LLVM's pipeline.
#include "Compat.h"

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "BMOA", LLVM_VERSION_STRING, [](llvm::PassBuilder &) {}};
}
