// What the steps of the plugin share: running as a pass, reporting trouble, writing files.
#pragma once

#include "llvm/IR/PassManager.h"

#include <functional>

namespace bmoa {

/// Changes a module if its option asks for it, and returns whether it did.
using ModuleStep = std::function<bool(llvm::Module &)>;

/// Runs a step, at -O0 and under -opt-bisect-limit too.
struct StepPass : llvm::PassInfoMixin<StepPass> {
  explicit StepPass(ModuleStep Step) : Step(std::move(Step)) {}
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &) const {
    return Step(M) ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

private:
  ModuleStep Step;
};

/// Runs a function that only reads a module or a function.
template <typename Unit> struct ReaderPass : llvm::PassInfoMixin<ReaderPass<Unit>> {
  using Reader = std::function<void(Unit &, llvm::AnalysisManager<Unit> &)>;
  explicit ReaderPass(Reader Read) : Read(std::move(Read)) {}
  llvm::PreservedAnalyses run(Unit &IR, llvm::AnalysisManager<Unit> &Analyses) const {
    Read(IR, Analyses);
    return llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

private:
  Reader Read;
};

/// All that LLVM 19 tells of the phase. A fat object embeds its bitcode, then gets machine code.
bool isMarkedForLinkTime(const llvm::Module &M);

/// Fails the compile, once the pipeline has ended.
void reportError(const llvm::Module &M, const llvm::Twine &Message);
void reportWarning(const llvm::Module &M, const llvm::Twine &Message);
/// Writes a file, and reports an error if it cannot.
void writeFile(const llvm::Module &M, llvm::StringRef Path,
               llvm::function_ref<void(llvm::raw_ostream &)> Write);
/// How the trail and the steps call a pass of this class: `InstCombine`.
llvm::StringRef passName(llvm::StringRef Class);
/// JSON holds only UTF-8; paths and formats are any bytes.
std::string validUTF8(llvm::StringRef Bytes);

} // namespace bmoa
