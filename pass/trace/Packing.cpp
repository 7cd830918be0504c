#include "trace/Packing.h"

#include "Types.h"
#include "abi/trace.h"

using namespace llvm;

namespace bmoa {
namespace {

unsigned partsOf(const Type *T) {
  return T->isArrayTy() ? T->getArrayNumElements() : T->getStructNumElements();
}

/// An integer or a vector of them, with lanes of whole bytes.
Type *widened(Type *T) {
  return T->getWithNewBitWidth(T->isVectorTy() ? std::max(T->getScalarSizeInBits(), 8U) : 64);
}

std::optional<Shape> shapeOfLeaf(Type *T, bool IsUnsigned) {
  if (isa<ScalableVectorType>(T))
    return std::nullopt;
  unsigned Lanes = T->isVectorTy() ? cast<FixedVectorType>(T)->getNumElements() : 1;
  unsigned Bits = T->getScalarSizeInBits();
  if (BmoaType Type = floatingType(T->getScalarType()))
    return Shape{Type, Lanes, Bits / 8};
  if (!T->isIntOrIntVectorTy() || Bits > 64 || !isPowerOf2_32(Bits))
    return std::nullopt;
  return Shape{IsUnsigned ? BMOA_TYPE_UNSIGNED : BMOA_TYPE_SIGNED, Lanes,
               widened(T)->getScalarSizeInBits() / 8};
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type
std::optional<Shape> shapeOfAggregate(Type *T, bool IsUnsigned) {
  std::optional<Shape> Whole;
  for (unsigned I = 0; I < std::min(partsOf(T), BMOA_RESULT_BYTES + 1U); ++I) {
    std::optional<Shape> Part = shapeOf(ExtractValueInst::getIndexedType(T, I), IsUnsigned);
    if (!Part || (Whole && (Whole->Type != Part->Type || Whole->LaneBytes != Part->LaneBytes)))
      return std::nullopt;
    Part->Lanes += Whole ? Whole->Lanes : 0;
    Whole = Part;
  }
  return Whole;
}

IntegerType *bitsOf(Type *T) {
  return IntegerType::get(T->getContext(), 8 * shapeOf(T, false).value_or(Shape{}).bytes());
}

} // namespace

std::optional<Shape> shapeOf(Type *T, bool IsUnsigned) {
  std::optional<Shape> Found =
      T->isAggregateType() ? shapeOfAggregate(T, IsUnsigned) : shapeOfLeaf(T, IsUnsigned);
  return Found && Found->bytes() <= BMOA_RESULT_BYTES ? Found : std::nullopt;
}

Value *pack(IRBuilder<> &Builder, Value *V, bool IsUnsigned) {
  Type *T = V->getType();
  if (T->isIntOrIntVectorTy())
    V = Builder.CreateIntCast(V, widened(T), !IsUnsigned);
  if (!T->isAggregateType())
    return Builder.CreateBitCast(V, bitsOf(T));
  Value *Bits = ConstantInt::get(bitsOf(T), 0);
  for (unsigned I = 0, Offset = 0; I < partsOf(T); ++I) {
    Value *Part = pack(Builder, Builder.CreateExtractValue(V, I), IsUnsigned);
    Bits = Builder.CreateOr(Builder.CreateShl(Builder.CreateZExt(Part, bitsOf(T)), Offset), Bits);
    Offset += Part->getType()->getIntegerBitWidth();
  }
  return Bits;
}

Value *unpack(IRBuilder<> &Builder, Value *Bits, Type *T) {
  if (T->isIntOrIntVectorTy())
    return Builder.CreateTrunc(Builder.CreateBitCast(Bits, widened(T)), T);
  if (!T->isAggregateType())
    return Builder.CreateBitCast(Bits, T);
  Value *Whole = PoisonValue::get(T);
  for (unsigned I = 0, Offset = 0; I < partsOf(T); ++I) {
    Type *PartType = ExtractValueInst::getIndexedType(T, I);
    Value *Part = Builder.CreateTrunc(Builder.CreateLShr(Bits, Offset), bitsOf(PartType));
    Whole = Builder.CreateInsertValue(Whole, unpack(Builder, Part, PartType), I);
    Offset += bitsOf(PartType)->getBitWidth();
  }
  return Whole;
}

} // namespace bmoa
