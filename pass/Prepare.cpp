#include "Prepare.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/GlobalIFunc.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Transforms/Scalar/SROA.h"

using namespace llvm;

namespace bmoa {

bool canInstrument(const Function &F) {
  return !F.isDeclaration() && !F.hasFnAttribute(Attribute::Naked) &&
         none_of(F.users(), IsaPred<GlobalIFunc>);
}

void promoteLocals(Function &F) {
  FunctionAnalysisManager Analyses;
  Analyses.registerPass([] { return AssumptionAnalysis(); });
  Analyses.registerPass([] { return DominatorTreeAnalysis(); });
  Analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  Analyses.registerPass([] { return TargetIRAnalysis(); });
  SROAPass(SROAOptions::PreserveCFG).run(F, Analyses);
}

void splitInvokeEdges(Function &F) {
  for (BasicBlock &Block : F) {
    auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator());
    BasicBlock *Next = Invoke ? Invoke->getNormalDest() : nullptr;
    if (!Next || (Next->getSinglePredecessor() && Next->phis().empty()))
      continue;
    BasicBlock *Between = BasicBlock::Create(F.getContext(), "", &F, Next);
    BranchInst::Create(Next, Between)->setDebugLoc(Invoke->getDebugLoc());
    Next->replacePhiUsesWith(&Block, Between);
    Invoke->setNormalDest(Between);
  }
}

void nameValues(Function &F) {
  F.getContext().setDiscardValueNames(false);
  for (Argument &Parameter : F.args())
    if (!Parameter.hasName())
      Parameter.setName(Parameter.getType()->isPointerTy() ? "p" : "x");
  for (BasicBlock &Block : F) {
    if (!Block.hasName())
      Block.setName("bb");
    for (Instruction &I : Block)
      if (!I.hasName() && !I.getType()->isVoidTy())
        I.setName("v");
  }
}

} // namespace bmoa
