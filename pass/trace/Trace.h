// Traces a program's floating-point operations, as runtime/abi/trace.h describes.
//
//   clang -O2 -g -fplugin=libBMOA.so -fpass-plugin=libBMOA.so -mllvm -bmoa-trace=sites.json
//         a.c -lbmoa-trace
//
// Sites are marked before any optimization, so that builds of one source have the same ones. Their
// code is written after inlining, when loops can be seen whole.
#pragma once

#include "llvm/IR/PassManager.h"

namespace bmoa {

/// -bmoa-trace=FILE, which receives the sites. Returns whether it changed the module.
bool traceOperations(llvm::Module &M);

/// Must follow that, once functions have been inlined.
struct LowerTracePass : llvm::PassInfoMixin<LowerTracePass> {
  static llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses);
  static bool isRequired() { return true; }
};

} // namespace bmoa
