// Each function's floating-point summary: its settings, its FMAs and its dataflow.
//
//   clang -fplugin=libBMOA.so -fpass-plugin=libBMOA.so -mllvm -bmoa-summary=FILE ...
//   opt -load-pass-plugin libBMOA.so -passes='print<bmoa-summary>' -disable-output ...
#pragma once

#include "summary/Backend.h"
#include "summary/SourceDigest.h"
#include "summary/Terms.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/PassManager.h"

#include <set>

namespace bmoa {

/// What -bmoa-summary collects along one pipeline. Without that option every step does nothing.
class Summaries {
public:
  explicit Summaries(Backend Target) : Target(Target) {}

  /// At the start: digests the source, and notes the lines on which it forbids contraction.
  bool start(llvm::Module &M);
  /// Before the vectorizers. Where they and the unroller cannot change values, this is the
  /// dataflow that counts: how far a loop is unrolled depends on its integer code.
  void readLoops(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);
  void write(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses);

  /// Shows the function as it is now.
  void print(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses, llvm::raw_ostream &Out);

private:
  struct Summary;
  Summary summarize(llvm::Function &F, llvm::TargetLibraryInfo &Library);
  void count(const llvm::Instruction &I, Summary &Result) const;
  Dataflow dataflowOf(llvm::Function &F, llvm::TargetLibraryInfo &Library) const;

  Backend Target;
  std::set<std::pair<std::string, unsigned>> Uncontracted;
  llvm::StringMap<SourceDigest> Sources;
  llvm::StringMap<Dataflow> BeforeVectorizers;
};

} // namespace bmoa
