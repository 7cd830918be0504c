#include "shadow/RareSelects.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace bmoa {
namespace {

bool canMove(const Instruction &I, StringRef Prefix) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (Call && Call->getCalledOperand()->getName().starts_with(Prefix))
    return true;
  return !isa<PHINode, AllocaInst>(I) && !I.mayReadOrWriteMemory() && !I.mayHaveSideEffects() &&
         !I.isEHPad();
}

} // namespace

void branchAroundRareValues(ArrayRef<SelectInst *> Selects, StringRef Prefix) {
  SmallPtrSet<Instruction *, 32> Moved;
  for (SelectInst *Select : reverse(Selects)) {
    if (Moved.contains(Select))
      continue;
    BasicBlock *Head = Select->getParent();
    Value *IsRare = IRBuilder<>(Select).CreateFreeze(Select->getCondition());
    MDNode *Unlikely = MDBuilder(Head->getContext()).createUnlikelyBranchWeights();
    BasicBlock *Rare =
        SplitBlockAndInsertIfThen(IsRare, Select->getIterator(), false, Unlikely)->getParent();
    PHINode *Merged = IRBuilder<>(Select).CreatePHI(Select->getType(), 2);
    Merged->addIncoming(Select->getTrueValue(), Rare);
    Merged->addIncoming(Select->getFalseValue(), Head);
    Select->replaceAllUsesWith(Merged);
    Select->eraseFromParent();

    auto IsRareUse = [&](const User *U) {
      return U == Merged || cast<Instruction>(U)->getParent() == Rare;
    };
    for (Instruction &I : make_early_inc_range(reverse(*Head)))
      if (!I.use_empty() && canMove(I, Prefix) && all_of(I.users(), IsRareUse)) {
        I.moveBefore(*Rare, Rare->begin());
        Moved.insert(&I);
      }
  }
}

} // namespace bmoa
