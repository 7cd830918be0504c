// The plugin's entry point: where each of BMOA's passes joins LLVM's pipeline.
#include "Compat.h"
#include "Pipeline.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace bmoa {
namespace {

void addPipelineStart(ModulePassManager &Passes, OptimizationLevel) {
  // In order: save-bitcode, facts, splice, observe-return, policy, shadow.
  (void)Passes;
}

void registerPasses(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback(addPipelineStart);
}

} // namespace
} // namespace bmoa

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "BMOA", LLVM_VERSION_STRING, bmoa::registerPasses};
}
