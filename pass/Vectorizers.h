// Follows the vectorizers through the pipeline, which has no extension point next to either.
#pragma once

#include "llvm/IR/PassManager.h"

#include <functional>
#include <memory>

namespace llvm {
class DiagnosticInfoOptimizationBase;
class LLVMContext;
class Loop;
class LoopInfo;
class PassInstrumentationCallbacks;
} // namespace llvm

namespace bmoa {

enum class Vectorizer {
  Loop,
  SLP,
  /// The place of the SLP vectorizer, in a pipeline that leaves it out.
  AbsentSLP
};

struct VectorizerObserver {
  virtual ~VectorizerObserver() = default;
  virtual void before(Vectorizer Which, llvm::Function &F,
                      llvm::FunctionAnalysisManager &Analyses) = 0;
  /// May also come without a before().
  virtual void after(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses) = 0;
};

/// Observers nest: the last one registered is the closest to the vectorizer.
void watchVectorizers(llvm::PassInstrumentationCallbacks &Callbacks,
                      llvm::FunctionAnalysisManager &Analyses,
                      const std::shared_ptr<VectorizerObserver> &Observer);

/// The loops that the loop vectorizer considers.
llvm::SmallVector<llvm::Loop *> innermostLoops(llvm::LoopInfo &Loops);

/// While it lives, hears the vectorizers' remarks; the user still sees those that they asked for.
class RemarkListener {
public:
  using Callback = std::function<void(const llvm::DiagnosticInfoOptimizationBase &)>;
  RemarkListener(llvm::LLVMContext &Context, Callback Hear);
  RemarkListener(const RemarkListener &) = delete;
  RemarkListener &operator=(const RemarkListener &) = delete;
  ~RemarkListener();

private:
  llvm::LLVMContext &Context;
};

} // namespace bmoa
