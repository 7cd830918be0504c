#include "shadow/Instrumenter.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace bmoa {
namespace {

bool readsOnlySign(Instruction &I) {
  unsigned Width = I.getOperand(0)->getType()->getScalarSizeInBits();
  if (const auto *Comparison = dyn_cast<ICmpInst>(&I))
    return Comparison->getPredicate() == CmpInst::ICMP_SLT
               ? match(I.getOperand(1), m_Zero())
               : Comparison->getPredicate() == CmpInst::ICMP_SGT &&
                     match(I.getOperand(1), m_AllOnes());
  return match(&I, m_Shr(m_Value(), m_SpecificInt(Width - 1)));
}

BmoaBitwise bitwiseOf(const Instruction &I) {
  return I.getOpcode() == Instruction::And  ? BMOA_AND
         : I.getOpcode() == Instruction::Or ? BMOA_OR
                                            : BMOA_XOR;
}

uint64_t laneSize(const Type *T) {
  return T->getScalarSizeInBits() / 8;
}

} // namespace

Value *Instrumenter::newSlot(Value *V) {
  AllocaInst *Slot = createLocal(F, Layout.getTypeAllocSize(V->getType()));
  B.CreateAlignedStore(V, Slot, Slot->getAlign());
  return Slot;
}

Value *Instrumenter::slotOf(Value *V) {
  if (Value *Known = Slots.lookup(V))
    return Known;
  Value *Slot = newSlot(V);
  storeShadow(V, Slot);
  return Slot;
}

Value *Instrumenter::laneAddress(Value *Slot, Type *Vector, Value *Index) {
  Index =
      B.CreateZExtOrTrunc(isa<ConstantInt>(Index) ? Index : B.CreateFreeze(Index), B.getInt64Ty());
  Index = B.CreateURem(Index, B.getInt64(laneCount(Vector)));
  return B.CreatePtrAdd(Slot, B.CreateMul(Index, B.getInt64(laneSize(Vector))));
}

Value *Instrumenter::memberAddress(Value *Slot, Type *Aggregate, ArrayRef<unsigned> Indices) {
  SmallVector<Value *> Path{B.getInt32(0)};
  for (unsigned Index : Indices)
    Path.push_back(B.getInt32(Index));
  return offset(Slot, Layout.getIndexedOffsetInType(Aggregate, Path));
}

/// Truncations, extensions and shifts move one run of bytes in each lane.
void Instrumenter::resizeLanes(Instruction &I, Value *Slot) {
  Value *Source = slotOf(I.getOperand(0));
  uint64_t From = laneSize(I.getOperand(0)->getType());
  uint64_t To = laneSize(I.getType());
  const APInt *Bits = nullptr;
  uint64_t Shift =
      I.isShift() && match(I.getOperand(1), m_APInt(Bits)) ? Bits->getZExtValue() / 8 : 0;
  bool Left = I.getOpcode() == Instruction::Shl;
  uint64_t Kept = std::min(From, To) - Shift;
  Lower->clear(Slot, B.getInt64(sizeOf(I.getType())));
  for (unsigned Lane = 0; Lane < laneCount(I.getType()); ++Lane) {
    Value *Address = offset(Source, Lane * From);
    Lower->copy(offset(Slot, Lane * To + (Left ? Shift : 0)), offset(Address, Left ? 0 : Shift),
                B.getInt64(Kept));
  }
}

/// Shuffles, and selects with a condition for each lane.
void Instrumenter::moveLanes(Instruction &I, Value *Slot) {
  auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I);
  Value *X = slotOf(I.getOperand(Shuffle ? 0 : 1));
  Value *Y = slotOf(I.getOperand(Shuffle ? 1 : 2));
  int Count = static_cast<int>(laneCount(I.getOperand(0)->getType()));
  uint64_t Size = laneSize(I.getType());
  for (unsigned Lane = 0; Lane < laneCount(I.getType()); ++Lane) {
    int Source = Shuffle ? std::max(Shuffle->getMaskValue(Lane), 0) : static_cast<int>(Lane);
    Value *From = Shuffle ? (Source < Count ? X : Y)
                          : B.CreateSelect(B.CreateFreeze(laneOf(B, I.getOperand(0), Lane)), X, Y);
    Lower->copy(offset(Slot, Lane * Size), offset(From, Source % Count * Size), B.getInt64(Size));
  }
}

void Instrumenter::moveBytes(Instruction &I) {
  for (Use &Operand : I.operands())
    leak(Operand);
  Value *First = I.getOperand(0);
  Type *T = I.getType();
  if (!Analysis.contains(&I) && !Slots.contains(First) && !isNumber(First))
    return setShadow(&I, Lower->exact(&I));
  if (isa<BitCastInst, FreezeInst>(I)) {
    Value *Slot = slotOf(First);
    if (Analysis.contains(&I))
      Slots[&I] = Slot;
    else
      setShadow(&I, Lower->load(Slot, &I));
    return;
  }
  if (auto *Extract = dyn_cast<ExtractValueInst>(&I))
    return loadShadow(&I, memberAddress(slotOf(First), First->getType(), Extract->getIndices()));
  if (isa<ExtractElementInst>(I))
    return loadShadow(&I, laneAddress(slotOf(First), First->getType(), I.getOperand(1)));
  if (isa<SelectInst>(I) && !First->getType()->isVectorTy()) {
    Value *X = slotOf(I.getOperand(1));
    Value *Y = slotOf(I.getOperand(2));
    Slots[&I] = B.CreateSelect(B.CreateFreeze(First), X, Y);
    return;
  }

  Value *Slot = newSlot(&I);
  if (auto *Insert = dyn_cast<InsertValueInst>(&I)) {
    storeShadow(First, Slot);
    storeShadow(I.getOperand(1), memberAddress(Slot, T, Insert->getIndices()));
  } else if (isa<InsertElementInst>(I)) {
    storeShadow(First, Slot);
    storeShadow(I.getOperand(1), laneAddress(Slot, T, I.getOperand(2)));
  } else if (isa<ShuffleVectorInst, SelectInst>(I)) {
    moveLanes(I, Slot);
  } else if (I.isBitwiseLogicOp()) {
    callRuntime(B, BMOA_IMPORT(bmoa_bitwise),
                {B.getInt32(bitwiseOf(I)), Slot, slotOf(First), slotOf(I.getOperand(1)),
                 B.getInt64(sizeOf(T))});
  } else if (I.isCast() || I.isShift()) {
    resizeLanes(I, Slot);
  } else {
    Lower->clear(Slot, B.getInt64(sizeOf(T)));
    unhandled(I);
  }
  Slots[&I] = Slot;
}

void Instrumenter::followSigns(Instruction &I) {
  if (I.getNumOperands() != 2 || !Slots.contains(I.getOperand(0)) || !readsOnlySign(I))
    return;
  Value *Bits = I.getOperand(0);
  followShadow(I, [&](Value *) {
    Value *Copy = newSlot(Bits);
    storeShadow(Bits, Copy);
    Value *Suspect = Lower->mayHaveShadow(Copy, sizeOf(Bits->getType()));
    onlyIf(Suspect, callRuntime(B, BMOA_IMPORT(bmoa_follow_signs),
                                {Copy, B.getInt64(sizeOf(Bits->getType()))}));
    Instruction *Again = I.clone();
    Again->setOperand(0, B.CreateAlignedLoad(Bits->getType(), Copy, Align(1)));
    return B.Insert(Again);
  });
}

} // namespace bmoa
