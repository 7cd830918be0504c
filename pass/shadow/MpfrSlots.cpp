#include "shadow/MpfrSlots.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace bmoa {
namespace {

bool calls(const Instruction &I, const Import &Function) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && externalName(*Call) == Function.Name;
}

bool mayChangeShadowMemory(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || isa<IntrinsicInst>(Call) || mathOf(*Call))
    return false;
  return !externalName(*Call).starts_with("bmoa_mpfr_") || calls(I, BMOA_IMPORT(bmoa_mpfr_store));
}

} // namespace

Value *MpfrSlots::create() {
  Slots.insert(new FreezeInst(PoisonValue::get(PointerType::getUnqual(F.getContext()))));
  return Slots.back();
}

void MpfrSlots::copyIntoOwnSlots(ArrayRef<PHINode *> Phis) {
  IRBuilder<> B(Phis[0]->getParent(), Phis[0]->getParent()->getFirstInsertionPt());
  // One phi may take its value from another, as in a swap, so such values go aside first.
  SmallVector<bool> Fresh(map_range(Phis, [&](PHINode *Phi) {
    return Phis.size() == 1 || all_of(Phi->incoming_values(), [&](Value *V) {
             return Slots.contains(dyn_cast<Instruction>(V)) && !Carried.contains(V);
           });
  }));
  SmallVector<std::pair<Value *, Value *>> Copies;
  for (auto [Phi, IsFresh] : zip(Phis, Fresh)) {
    Value *Own = create();
    Value *Source = IsFresh ? Phi : create();
    Carried.insert(Own);
    Phi->replaceAllUsesWith(Own);
    if (!IsFresh)
      callRuntime(B, BMOA_IMPORT(bmoa_mpfr_copy), {Source, Phi});
    Copies.emplace_back(Own, Source);
  }
  for (auto [Own, Source] : Copies)
    callRuntime(B, BMOA_IMPORT(bmoa_mpfr_copy), {Own, Source});
}

void MpfrSlots::copyAcrossBackEdges(ArrayRef<PHINode *> Phis, const LoopInfo &Loops) {
  ReversePostOrderTraversal<const Function *> Order(&F);
  bool Irreducible = containsIrreducibleCFG<const BasicBlock *>(Order, Loops);
  MapVector<BasicBlock *, SmallVector<PHINode *>> ByBlock;
  for (PHINode *Phi : Phis)
    if (Irreducible || Loops.isLoopHeader(Phi->getParent()))
      ByBlock[Phi->getParent()].push_back(Phi);
  for (auto &[Block, InBlock] : ByBlock)
    copyIntoOwnSlots(InBlock);
}

void MpfrSlots::findShortLived() {
  for (Instruction *Slot : Slots) {
    Instruction *Last = nullptr;
    bool Local = all_of(Slot->users(), [&](User *U) {
      auto *Call = dyn_cast<CallInst>(U);
      if (!Call || (Last && Last->getParent() != Call->getParent()))
        return false;
      Last = Last && Call->comesBefore(Last) ? Last : Call;
      return true;
    });
    if (Local && Last)
      LastUse[Slot] = Last;
  }
}

/// A load need not copy a number that is used up before anything is stored.
void MpfrSlots::readInPlace(BasicBlock &Block) {
  SmallVector<CallInst *> Loads;
  const Instruction *NextChange = nullptr;
  for (Instruction &I : reverse(Block)) {
    if (mayChangeShadowMemory(I))
      NextChange = &I;
    if (!calls(I, BMOA_IMPORT(bmoa_mpfr_load)))
      continue;
    const Instruction *Last = LastUse.lookup(I.getOperand(0));
    if (Last && (!NextChange || !NextChange->comesBefore(Last)))
      Loads.push_back(cast<CallInst>(&I));
  }
  for (CallInst *Load : Loads) {
    IRBuilder<> B(Load);
    SmallVector<Value *> Arguments(Load->args());
    CallInst *Peek = callRuntime(B, BMOA_IMPORT(bmoa_mpfr_peek), Arguments);
    if (LastUse[Arguments[0]] == Load)
      LastUse[Arguments[0]] = Peek;
    Load->eraseFromParent();
    Arguments[0]->replaceUsesWithIf(Peek, [&](Use &U) { return U.getUser() != Peek; });
  }
}

/// Reuses slots, so that the frame of a long function stays small.
void MpfrSlots::shareShortLived(BasicBlock &Block, SmallVectorImpl<Value *> &Free) {
  DenseMap<Instruction *, SmallVector<Value *, 2>> FreedAfter;
  for (Instruction &I : Block) {
    auto Found = isa<CallInst>(I) ? LastUse.find(I.getOperand(0)) : LastUse.end();
    if (Found != LastUse.end()) {
      auto [Slot, Last] = *Found;
      LastUse.erase(Found);
      if (!Free.empty())
        Slot->replaceAllUsesWith(Free.pop_back_val());
      FreedAfter[Last].push_back(I.getOperand(0));
    }
    Free.append(FreedAfter.lookup(&I));
  }
}

void MpfrSlots::allocate(ArrayRef<PHINode *> Phis, const LoopInfo &Loops) {
  if (Slots.empty())
    return;
  copyAcrossBackEdges(Phis, Loops);
  findShortLived();
  SmallVector<Value *> Free;
  for (BasicBlock &Block : F) {
    readInPlace(Block);
    shareShortLived(Block, Free);
  }

  IRBuilder<> B(F.getEntryBlock().getTerminator());
  Value *Size = loadSetting(B, "bmoa_mpfr_size");
  uint64_t Count = count_if(Slots, [](const Value *Slot) { return !Slot->use_empty(); });
  AllocaInst *Area = B.CreateAlloca(B.getInt8Ty(), B.CreateMul(Size, B.getInt64(Count)));
  Area->setAlignment(Align(16));
  for (Instruction *Slot : Slots) {
    if (!Slot->use_empty())
      Slot->replaceAllUsesWith(B.CreatePtrAdd(Area, B.CreateMul(Size, B.getInt64(--Count))));
    Slot->deleteValue();
  }
}

} // namespace bmoa
