// Casts to a shorter type. Shadows pass through them unrounded, but a check can ask for the
// rounding.
#include "shadow/Instrumenter.h"

using namespace llvm;

namespace bmoa {
namespace {

/// Whether the result meets the operand again, as in `x - (float)x` or `(float)x == x`.
bool isMeasured(CastInst &Cast) {
  auto IsOperand = [&](Value *V) { return isSameValue(V, Cast.getOperand(0)); };
  auto Measures = [&](const Use *Rounded) {
    auto *I = cast<Instruction>(Rounded->getUser());
    return (isa<FCmpInst>(I) || I->getOpcode() == Instruction::FSub ||
            I->getOpcode() == Instruction::FDiv) &&
           any_of(I->operand_values(), IsOperand);
  };
  return any_of(usesOf(Cast), [&](const Use *Short) {
    auto *Back = dyn_cast<FPExtInst>(Short->getUser());
    return Back && any_of(usesOf(*Back), Measures);
  });
}

} // namespace

bool isSameValue(Value *X, Value *Y) {
  const auto *First = dyn_cast<LoadInst>(X);
  const auto *Second = dyn_cast<LoadInst>(Y);
  return X == Y || (First && Second && First->getPointerOperand() == Second->getPointerOperand());
}

SmallVector<const Use *> usesOf(Instruction &I) {
  SmallVector<const Use *> Uses(make_pointer_range(I.uses()));
  for (User *U : I.users())
    if (auto *Store = dyn_cast<StoreInst>(U); Store && isa<AllocaInst>(Store->getPointerOperand()))
      for (User *Access : Store->getPointerOperand()->users())
        if (isa<LoadInst>(Access))
          append_range(Uses, make_pointer_range(Access->uses()));
  return Uses;
}

Shadow Instrumenter::narrow(CastInst &Cast) {
  unsigned Kinds = BMOA_HAS_CASTS | (isMeasured(Cast) ? BMOA_MEASURES_CASTS : 0);
  Tables.note(Kinds);
  Value *Asked = B.CreateAnd(setting(offsetof(BmoaSettings, rounded_casts)), Kinds);
  return Lower->roundCastIf(B.CreateIsNotNull(Asked),
                            Lower->convert(shadowOf(Cast.getOperand(0)), Cast.getType()));
}

} // namespace bmoa
