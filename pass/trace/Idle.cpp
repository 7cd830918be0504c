#include "trace/Idle.h"

#include "trace/LoopPlan.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace bmoa {
namespace {

struct Stretch {
  Instruction *First = nullptr, *Last = nullptr;
  SetVector<unsigned> Numbers;
};

std::vector<Stretch> stretchesOf(BasicBlock &Block) {
  std::vector<Stretch> Found;
  bool IsOpen = false;
  for (Instruction &I : Block) {
    IsOpen &= canCopy(I) && !isa<AllocaInst>(I);
    std::optional<Marker> Each = Marker::at(I);
    if (!Each || !Each->isPlain())
      continue;
    if (Each->role() == Role::Count) {
      if (!std::exchange(IsOpen, true))
        Found.emplace_back().First = &I;
      Found.back().Numbers.insert(Each->number());
    }
    if (IsOpen && (Each->role() == Role::Count || Each->role() == Role::Leave))
      Found.back().Last = &I;
  }
  return Found;
}

/// The frame of an inlined call is needed only if the call begins or goes on outside the copy.
void removeMarkers(BasicBlock &Copy) {
  bool CalleeIsGone = false;
  SmallVector<Marker> Markers = markersOf(Copy);
  for (Marker Each : reverse(Markers)) {
    bool IsNeeded = false;
    switch (Each.role()) {
    case Role::Count:
      if (Each.result())
        Each.Call->replaceAllUsesWith(Each.result());
      break;
    case Role::Leave:
      IsNeeded = cast<Instruction>(Each.depth())->getParent() != &Copy;
      break;
    case Role::Enter:
      IsNeeded = !Each.Call->use_empty();
      CalleeIsGone = !IsNeeded;
      break;
    case Role::Call:
      IsNeeded = !std::exchange(CalleeIsGone, false);
      break;
    }
    if (!IsNeeded)
      Each.Call->eraseFromParent();
  }
}

void bypass(const Stretch &S, Tracer &Writer) {
  BasicBlock *Before = S.First->getParent();
  BasicBlock *After = SplitBlock(Before, S.Last->getNextNode());
  BasicBlock *Traced = SplitBlock(Before, S.First);
  ValueToValueMapTy Values;
  BasicBlock *Copy = CloneBasicBlock(Traced, Values, "", Traced->getParent());
  remapInstructionsInBlocks({Copy}, Values);
  for (Instruction &I : *Traced) {
    if (!I.isUsedOutsideOfBlock(Traced))
      continue;
    PHINode *Either = PHINode::Create(I.getType(), 2, "", After->begin());
    I.replaceUsesOutsideBlock(Either, Traced);
    Either->addIncoming(&I, Traced);
    Either->addIncoming(Values[&I], Copy);
  }
  removeMarkers(*Copy);
  Before->getTerminator()->eraseFromParent();
  Writer.Builder.SetInsertPoint(Before);
  Writer.Builder.CreateCondBr(Writer.areIdle(S.Numbers.getArrayRef()), Copy, Traced);
}

} // namespace

void bypassIdleStretches(BasicBlock &Block, Tracer &Writer) {
  // From the end, so that no split moves what an earlier one has moved.
  std::vector<Stretch> Stretches = stretchesOf(Block);
  for (const Stretch &Each : reverse(Stretches))
    bypass(Each, Writer);
}

} // namespace bmoa
