#include "Vectorizers.h"

#include "Compat.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/PassInstrumentation.h"

using namespace llvm;

namespace bmoa {
namespace {

/// Callbacks get the IR as constant, but run between passes, where changing it is safe.
Function *functionOf(const Any &IR) {
  const auto *const *F = any_cast<const Function *>(&IR);
  return F ? const_cast<Function *>(*F) : nullptr;
}

char ForwarderMark = 0;

/// Listeners nest, and hear all remarks. Any other handler gets only those that were asked for: a
/// linker's prints whatever reaches it.
bool wantsFiltering(const DiagnosticHandler &Handler) {
  return Handler.DiagnosticContext != &ForwarderMark;
}

struct Forwarder : DiagnosticHandler {
  Forwarder(std::unique_ptr<DiagnosticHandler> Next, RemarkListener::Callback Hear)
      : DiagnosticHandler(&ForwarderMark), Next(std::move(Next)), Hear(std::move(Hear)) {}

  bool handleDiagnostics(const DiagnosticInfo &Diagnostic) override {
    Next->HasErrors |= HasErrors;
    const auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Diagnostic);
    bool Handled = (Remark && wantsFiltering(*Next) && !Remark->isEnabled()) ||
                   Next->handleDiagnostics(Diagnostic);
    if (Remark &&
        is_contained({"loop-vectorize", "slp-vectorizer"}, StringRef(Remark->getPassName())))
      Hear(*Remark);
    return Handled;
  }
  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return Next->isAnalysisRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return Next->isMissedOptRemarkEnabled(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return Next->isPassedOptRemarkEnabled(Pass);
  }
  // Passes do not even build their remarks unless some are wanted.
  bool isAnyRemarkEnabled() const override { return true; }

  std::unique_ptr<DiagnosticHandler> Next;
  RemarkListener::Callback Hear;
};

} // namespace

void watchVectorizers(PassInstrumentationCallbacks &Callbacks, FunctionAnalysisManager &Analyses,
                      const std::shared_ptr<VectorizerObserver> &Observer) {
  // The function that has been through the loop vectorizer, and not yet through the other.
  auto Between = std::make_shared<const Function *>();
  Callbacks.registerBeforeNonSkippedPassCallback([=, &Analyses](StringRef Pass, const Any &IR) {
    Function *F = functionOf(IR);
    if (!F)
      return;
    if (Pass == "LoopVectorizePass") {
      *Between = F;
      Observer->before(Vectorizer::Loop, *F, Analyses);
    } else if (Pass == "SLPVectorizerPass") {
      *Between = nullptr;
      Observer->before(Vectorizer::SLP, *F, Analyses);
    } else if (Pass == "VectorCombinePass" && std::exchange(*Between, nullptr) == F) {
      Observer->before(Vectorizer::AbsentSLP, *F, Analyses);
    }
  });
  Callbacks.registerAfterPassCallback(
      [=, &Analyses](StringRef Pass, const Any &IR, const PreservedAnalyses &) {
        if (is_contained({"LoopVectorizePass", "SLPVectorizerPass", "VectorCombinePass"}, Pass))
          Observer->after(*functionOf(IR), Analyses);
      },
      /*ToFront=*/true);
}

SmallVector<Loop *> innermostLoops(LoopInfo &Loops) {
  SmallVector<Loop *> Innermost;
  copy_if(Loops.getLoopsInPreorder(), std::back_inserter(Innermost),
          [](const Loop *L) { return L->isInnermost(); });
  return Innermost;
}

RemarkListener::RemarkListener(LLVMContext &Context, Callback Hear) : Context(Context) {
  Context.setDiagnosticHandler(
      std::make_unique<Forwarder>(Context.getDiagnosticHandler(), std::move(Hear)));
}

RemarkListener::~RemarkListener() {
  std::unique_ptr<DiagnosticHandler> Ours = Context.getDiagnosticHandler();
  std::unique_ptr<DiagnosticHandler> &Next = static_cast<Forwarder &>(*Ours).Next;
  bool Filters = wantsFiltering(*Next);
  Context.setDiagnosticHandler(std::move(Next), Filters);
}

} // namespace bmoa
