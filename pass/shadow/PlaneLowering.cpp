#include "shadow/PlaneLowering.h"

using namespace llvm;

namespace bmoa {
namespace {

constexpr unsigned LargestInlineCopy = 64;

Constant *keyOf(Type *Native) {
  unsigned Width = Native->getScalarSizeInBits();
  APInt Key = APInt::getSplat(Width, APInt(8, BMOA_KEY_BYTE(formatOf(Native))));
  Key.insertBits(BMOA_KEY_TOP(formatOf(Native)), Width - 16, 16);
  return ConstantInt::get(bitsOf(Native), Key);
}

} // namespace

Type *bitsOf(Type *T) {
  return T->getWithNewType(Type::getIntNTy(T->getContext(), T->getScalarSizeInBits()));
}

Value *PlaneLowering::isIntact(Value *Address, Value *Native) {
  Type *T = Native->getType();
  Value *Tag = Memory.load(Planes::Tags, bitsOf(T), Address);
  return B.CreateICmpEQ(B.CreateXor(Tag, B.CreateBitCast(Native, bitsOf(T))), keyOf(T));
}

void PlaneLowering::storeTag(Value *Address, Value *Native) {
  Type *T = Native->getType();
  Memory.store(Planes::Tags, B.CreateXor(B.CreateBitCast(Native, bitsOf(T)), keyOf(T)), Address);
}

/// A type of that many bytes, if they are few.
Type *PlaneLowering::inlineType(Value *Size) {
  const auto *Fixed = dyn_cast<ConstantInt>(Size);
  uint64_t Bytes = Fixed ? Fixed->getZExtValue() : 0;
  if (Bytes == 0 || Bytes > LargestInlineCopy)
    return nullptr;
  if (Bytes <= 8)
    return B.getIntNTy(8 * Bytes);
  return Bytes % 4 ? nullptr : FixedVectorType::get(B.getInt32Ty(), Bytes / 4);
}

void PlaneLowering::copy(Value *To, Value *From, Value *Size) {
  Type *Bytes = inlineType(Size);
  if (!Bytes)
    return Lowering::copy(To, From, Size);
  for (auto Plane : {Planes::Tags, Planes::High, Planes::Low, Planes::Extra})
    if (Plane <= Last)
      Memory.store(Plane, Memory.load(Plane, Bytes, From), To);
}

void PlaneLowering::clear(Value *Address, Value *Size) {
  if (Type *Bytes = inlineType(Size))
    Memory.store(Planes::Tags, Constant::getNullValue(Bytes), Address);
  else
    Lowering::clear(Address, Size);
}

Shadow PlaneLowering::eachPart(Type *Native, function_ref<Value *(unsigned)> Make) {
  Shadow Result{Native, {}};
  for (unsigned Part = 0, Count = partTypes(Native).size(); Part < Count; ++Part)
    Result.Parts.push_back(Make(Part));
  return Result;
}

Shadow PlaneLowering::select(Value *Condition, const Shadow &X, const Shadow &Y) {
  return eachPart(X.Native, [&](unsigned Part) {
    return B.CreateSelect(Condition, X.Parts[Part], Y.Parts[Part]);
  });
}

Shadow PlaneLowering::extract(const Shadow &Vector, Value *Index) {
  return eachPart(Vector.Native->getScalarType(),
                  [&](unsigned Part) { return B.CreateExtractElement(Vector.Parts[Part], Index); });
}

Shadow PlaneLowering::insert(const Shadow &Vector, const Shadow &Lane, Value *Index) {
  return eachPart(Vector.Native, [&](unsigned Part) {
    return B.CreateInsertElement(Vector.Parts[Part], Lane.Parts[Part], Index);
  });
}

Shadow PlaneLowering::shuffle(const Shadow &X, const Shadow &Y, ArrayRef<int> Mask) {
  return eachPart(FixedVectorType::get(X.Native->getScalarType(), Mask.size()), [&](unsigned Part) {
    return B.CreateShuffleVector(X.Parts[Part], Y.Parts[Part], Mask);
  });
}

} // namespace bmoa
