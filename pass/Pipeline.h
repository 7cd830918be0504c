// What the entry point needs to run a plain function as a pass.
#pragma once

#include "llvm/IR/PassManager.h"

namespace bmoa {

/// Changes a module if its option asks for it, and returns whether it did.
using ModuleStep = bool (*)(llvm::Module &);

/// Runs a step, at -O0 and under -opt-bisect-limit too.
struct StepPass : llvm::PassInfoMixin<StepPass> {
  explicit StepPass(ModuleStep Step) : Step(Step) {}
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &) const {
    return Step(M) ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

private:
  ModuleStep Step;
};

} // namespace bmoa
