#include "trail/VectorizerRemarks.h"

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace bmoa {
namespace {

/// The name in a trail of the pass that signs its remarks so, or nothing.
StringRef vectorizerNamed(StringRef Signature) {
  return Signature == "loop-vectorize"   ? "LoopVectorize"
         : Signature == "slp-vectorizer" ? "SLPVectorizer"
                                         : "";
}

/// A remark has a line but no scope, so an operation of its block has to name the function.
std::optional<Site> siteOfRemark(const OptimizationRemark &Remark, bool AboutLoop) {
  const auto *Block = dyn_cast_or_null<BasicBlock>(Remark.getCodeRegion());
  if (!Block)
    return std::nullopt;
  unsigned Line = Remark.isLocationAvailable() ? Remark.getLocation().getLine() : 0;
  std::optional<Site> Found;
  bool Computes = false;
  for (const Instruction &I : *Block) {
    Site Where = siteOf(I);
    bool IsOperation = isFloatingPointOperation(I);
    Computes |= IsOperation && (AboutLoop || Where.Line == Line);
    if (Where.Line == Line || (IsOperation && !Found))
      Found = Where;
  }
  return Computes ? Found : std::nullopt;
}

class Eavesdropper : public DiagnosticHandler {
public:
  Eavesdropper(std::unique_ptr<DiagnosticHandler> Inner, RemarkListener Listener)
      : Inner(std::move(Inner)), Listener(std::move(Listener)) {}

  bool handleDiagnostics(const DiagnosticInfo &Diagnostic) override {
    const auto *Remark = dyn_cast<OptimizationRemark>(&Diagnostic);
    if (StringRef Pass = Remark ? vectorizerNamed(Remark->getPassName()) : ""; !Pass.empty()) {
      if (std::optional<Site> Where = siteOfRemark(*Remark, Pass == "LoopVectorize"))
        Listener(*Where, Pass, Remark->getMsg());
      if (!Inner->isPassedOptRemarkEnabled(Remark->getPassName()))
        return true;
    }
    return Inner->handleDiagnostics(Diagnostic);
  }

  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return !vectorizerNamed(Pass).empty() || Inner->isPassedOptRemarkEnabled(Pass);
  }
  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return Inner->isAnalysisRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return Inner->isMissedOptRemarkEnabled(Pass);
  }
  bool isAnyRemarkEnabled() const override { return true; }

private:
  std::unique_ptr<DiagnosticHandler> Inner;
  RemarkListener Listener;
};

} // namespace

void listenToVectorizers(LLVMContext &Context, RemarkListener Listener) {
  Context.setDiagnosticHandler(
      std::make_unique<Eavesdropper>(Context.getDiagnosticHandler(), std::move(Listener)));
}

} // namespace bmoa
