// Names the passes that rewrite floating-point operations, with the expression before and after.
//
//   clang -fpass-plugin=libBMOA.so -Rpass=bmoa ...
//   clang -g -fplugin=libBMOA.so -fpass-plugin=libBMOA.so -mllvm -bmoa-trail=FILE ...
//   opt -load-pass-plugin libBMOA.so -passes='instcombine,print<bmoa-trail>' -disable-output ...
#pragma once

#include "llvm/Analysis/LoopAnalysisManager.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class LPMUpdater;
class PassInstrumentationCallbacks;
class TargetMachine;
} // namespace llvm

namespace bmoa {

class TrailRecorder;

/// Prints what has been found so far in a module, a function, or the function of a loop.
struct TrailPrinter : llvm::PassInfoMixin<TrailPrinter> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses) const;
  llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses) const;
  llvm::PreservedAnalyses run(llvm::Loop &L, llvm::LoopAnalysisManager &,
                              llvm::LoopStandardAnalysisResults &, llvm::LPMUpdater &) const;
  static bool isRequired() { return true; }

  std::shared_ptr<TrailRecorder> Recorder;
};

/// The trail of one pipeline. It costs nothing unless a remark, -bmoa-trail or a printer asks for
/// it.
class Trail {
public:
  /// The target is null for a module without one.
  explicit Trail(const llvm::TargetMachine *Target);

  void watch(llvm::PassInstrumentationCallbacks &Callbacks) const;
  /// Records from the first pass on, wherever in the pipeline the printer will stand.
  TrailPrinter printer() const;

  struct Ending {
    bool Optimized, BeforeLink;
  };
  /// Steps for the start and the end of the default pipelines.
  bool start(llvm::Module &M) const;
  void finish(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses, Ending End) const;

private:
  std::shared_ptr<TrailRecorder> Recorder;
};

} // namespace bmoa
