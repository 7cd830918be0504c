// Names the passes that rewrite floating-point operations, with the expression before and after.
//
//   clang -g -fplugin=libBMOA.so -fpass-plugin=libBMOA.so -mllvm -bmoa-trail=FILE ...
//   opt -load-pass-plugin libBMOA.so -passes='default<O2>,print<bmoa-trail>' -disable-output ...
#pragma once

#include "summary/Backend.h"

#include "llvm/IR/PassManager.h"

namespace llvm {
class PassInstrumentationCallbacks;
} // namespace llvm

namespace bmoa {

class TrailRecorder;

/// For -bmoa-trail-debug-info. Leaves a module that has debug information as it is.
bool addTrailDebugInfo(llvm::Module &M);
/// The back end takes no variables with a mere line table.
void dropTrailVariables(llvm::Module &M);

/// The trail of one pipeline. It costs nothing unless -bmoa-trail or the printer asks for it.
class Trail {
public:
  Trail(Backend Target, llvm::PassInstrumentationCallbacks *Callbacks);

  /// Steps for the start and the end of the default pipelines.
  bool start(llvm::Module &M);
  void write(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses);

  /// Records from the first pass on, wherever in the pipeline print() will be called.
  void expectPrinter();
  void print(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses, llvm::raw_ostream &Out);

private:
  TrailRecorder &recorder();

  Backend Target;
  llvm::PassInstrumentationCallbacks *Callbacks;
  std::shared_ptr<TrailRecorder> Recorder;
  bool AddedVariables = false;
};

} // namespace bmoa
