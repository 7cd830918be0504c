#include "summary/Origins.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace bmoa {
namespace {

constexpr unsigned ParameterBits = 32, LocalBits = 32;

Origin root(unsigned Bit, uint64_t Identity) {
  return {uint64_t(1) << Bit, 1, scramble(Identity), 0, scramble(Identity)};
}

Origin constant(const APInt &Number) {
  int64_t Low = Number.sextOrTrunc(64).getSExtValue();
  return {0, 0, 0, Low, uint64_t(Low)};
}

Origin appliedTo(StringRef Operator, Origin Inputs) {
  return {Inputs.Roots, SaturatingAdd<uint64_t>(Inputs.Size, 1),
          scramble(Inputs.Shape + hashOf(Operator)), Inputs.Offset,
          scramble(Inputs.Whole + hashOf(Operator))};
}

/// For a factor or a step, whose constants are no offset.
Origin withoutOffset(const Origin &Part) {
  return {Part.Roots, Part.Size, scramble(Part.Whole), 0, scramble(Part.Whole)};
}

} // namespace

/// SplitMix64's finalizer.
uint64_t scramble(uint64_t Bits) {
  Bits = (Bits ^ (Bits >> 30)) * 0xbf58476d1ce4e5b9;
  Bits = (Bits ^ (Bits >> 27)) * 0x94d049bb133111eb;
  return Bits ^ (Bits >> 31);
}

uint64_t hashOf(StringRef Text) {
  return xxh3_64bits(Text);
}

Origin &Origin::operator+=(const Origin &Term) {
  Roots |= Term.Roots;
  Size = SaturatingAdd(Size, Term.Size);
  Shape += Term.Shape;
  Offset = int64_t(uint64_t(Offset) + uint64_t(Term.Offset));
  Whole += Term.Whole;
  return *this;
}

void Origins::visit(const Instruction &I) {
  Origin Result;
  if (isa<AllocaInst>(I)) {
    Result = root(ParameterBits + std::min(Locals, LocalBits - 1), ~uint64_t(Locals));
    ++Locals;
  } else if (isa<LoadInst>(I)) {
    Result = appliedTo("load", of(*I.getOperand(0)));
  } else if (isa<CastInst, FreezeInst>(I)) {
    Result = shallow(*I.getOperand(0));
  } else {
    // What comes round a loop has not been seen yet, and counts for nothing.
    for (const Use &Input : I.operands()) {
      Origin Part = shallow(*Input);
      Part.Whole =
          scramble(Part.Whole + (I.isCommutative() || isa<PHINode>(I) ? 0 : Input.getOperandNo()));
      Result += Part;
    }
    if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
      for (int Lane : Shuffle->getShuffleMask())
        Result.Whole = scramble(Result.Whole + Lane);
    Result = appliedTo(I.getOpcodeName(), Result);
  }
  Instructions[&I] = Result;
}

Origin Origins::shallow(const Value &V) const {
  if (const auto *Parameter = dyn_cast<Argument>(&V))
    return root(std::min(Parameter->getArgNo(), ParameterBits - 1), Parameter->getArgNo() + 1);
  if (const auto *Number = dyn_cast<ConstantInt>(&V))
    return constant(Number->getValue());
  if (isa<GlobalValue>(V))
    return appliedTo(V.getName(), {});
  return Instructions.lookup(&V);
}

Origin Origins::of(const Value &V) {
  return Evolution.isSCEVable(V.getType()) ? of(*Evolution.getSCEV(const_cast<Value *>(&V)))
                                           : shallow(V);
}

Origin Origins::of(const SCEV &Expression) {
  if (const auto *Number = dyn_cast<SCEVConstant>(&Expression))
    return constant(Number->getAPInt());
  if (const auto *Opaque = dyn_cast<SCEVUnknown>(&Expression))
    return shallow(*Opaque->getValue());
  if (auto Known = Expressions.find(&Expression); Known != Expressions.end())
    return Known->second;

  Origin Result;
  const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(&Expression);
  bool Adds = isa<SCEVAddExpr, SCEVCastExpr>(Expression);
  for (auto [Position, Operand] : enumerate(Expression.operands())) {
    Origin Part = of(*Operand);
    if (Recurrence && Position > 0) {
      Part.Whole += scramble(Recurrence->getLoop()->getLoopDepth());
      Result += appliedTo("step", withoutOffset(Part));
    } else {
      Result += Adds || Recurrence || !isa<SCEVConstant>(Operand) ? Part : withoutOffset(Part);
    }
  }
  return Expressions[&Expression] = Adds || Recurrence ? Result : appliedTo("other", Result);
}

const Value &Origins::baseOf(const Value &Address) {
  const SCEV *Base = Evolution.getPointerBase(Evolution.getSCEV(const_cast<Value *>(&Address)));
  return isa<SCEVUnknown>(Base) ? *cast<SCEVUnknown>(Base)->getValue()
                                : *getUnderlyingObject(&Address);
}

} // namespace bmoa
