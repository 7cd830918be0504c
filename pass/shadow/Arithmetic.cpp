#include "shadow/Instrumenter.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace bmoa {
namespace {

/// Adding 1.5 times this rounds to an integer, and so does adding this to a positive value.
double integerShift(const Value *V) {
  return std::ldexp(1, precisionOf(V->getType()) - 1);
}

double magnitudeOf(Value *V) {
  const APFloat *Constant = nullptr;
  if (!match(V, m_APFloat(Constant)))
    return 0;
  APFloat Magnitude = abs(*Constant);
  bool Inexact = false;
  Magnitude.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &Inexact);
  return Inexact ? 0 : Magnitude.convertToDouble();
}

/// Whether the program takes `Shift`, which this sum adds or subtracts, away again.
bool isUndone(Instruction &Sum, Value *Shift) {
  return any_of(usesOf(Sum), [&](const Use *Operand) {
    const auto *Next = dyn_cast<BinaryOperator>(Operand->getUser());
    if (!Next || (Next->getOpcode() != Instruction::FAdd && Next->getOpcode() != Instruction::FSub))
      return false;
    Value *Other = Next->getOperand(1 - Operand->getOperandNo());
    bool Opposite =
        (Next->getOpcode() == Instruction::FSub) != (Sum.getOpcode() == Instruction::FSub);
    const APFloat *First = nullptr;
    const APFloat *Second = nullptr;
    if (match(Shift, m_APFloat(First)) && match(Other, m_APFloat(Second)))
      return First->bitwiseIsEqual(Opposite ? *Second : neg(*Second));
    return Opposite && isSameValue(Shift, Other);
  });
}

bool roundsToGrid(Instruction &Sum, Value *Shift) {
  double Magnitude = magnitudeOf(Shift);
  int Exponent = 0;
  bool IsOneAndAHalf = std::frexp(Magnitude, &Exponent) == 0.75;
  if (Magnitude == 1.5 * integerShift(Shift))
    return true;
  // Shorter shifts round to a finer grid. Below half the precision they are ordinary numbers.
  return (Magnitude == integerShift(Shift) ||
          (IsOneAndAHalf && 2 * Exponent > precisionOf(Shift->getType()))) &&
         isUndone(Sum, Shift);
}

} // namespace

/// Keeps the rounding in (x + 0x1.8p52) - 0x1.8p52, which the source asks for.
Shadow Instrumenter::sum(Instruction &I, unsigned Opcode, const Shadow &X, const Shadow &Y) {
  Shadow Sum = Lower->arithmetic(Opcode, X, Y);
  SmallVector<Value *, 2> Terms(isa<CallBase>(I) ? drop_begin(cast<CallBase>(I).args(), 2)
                                                 : I.operands());
  for (Value *Shift : Terms) {
    if (isa<Constant>(Shift) && roundsToGrid(I, Shift))
      return Lower->roundIf(B.getTrue(), Sum);
    // A sum that a loop carries along is compensated summation, not a shift.
    if (isa<Constant, PHINode, BinaryOperator>(Shift) || !isUndone(I, Shift))
      continue;
    Value *Magnitude = B.CreateUnaryIntrinsic(Intrinsic::fabs, Shift);
    auto Is = [&](double Factor) {
      return B.CreateFCmpOEQ(Magnitude, ConstantFP::get(I.getType(), Factor * integerShift(Shift)));
    };
    Value *Rounds = Is(1);
    Rounds = B.CreateOr(Rounds, Is(1.5));
    return Lower->roundIf(Rounds, Sum);
  }
  return Sum;
}

void Instrumenter::reportIfDifferent(Value *Native, Value *Followed) {
  Value *Differs = B.CreateICmpNE(Native, Followed);
  if (Differs->getType()->isVectorTy())
    Differs = B.CreateOrReduce(B.CreateFreeze(Differs));
  onlyIf(Differs, callRuntime(B, BMOA_IMPORT(bmoa_diverged), {siteOf("")}));
}

/// From here on the program sees what `Decide` makes of the shadows.
void Instrumenter::followShadow(Instruction &Decision, function_ref<Value *(Value *)> Decide) {
  SmallVector<Use *> Uses(make_pointer_range(Decision.uses()));
  // A conversion out of range is poison.
  Value *Native = isa<CastInst>(Decision) ? B.CreateFreeze(&Decision) : &Decision;
  Value *Followed = Decide(Native);
  if (Lower->overrules())
    reportIfDifferent(Native, Followed);
  for (Use *U : Uses)
    U->set(Followed);
}

bool Instrumenter::instrumentCast(CastInst &Cast) {
  Value *Operand = Cast.getOperand(0);
  auto IsShort = [](const Value *V) {
    return V->getType()->isIntOrIntVectorTy() && V->getType()->getScalarSizeInBits() <= 64;
  };
  if (Tables.HasSettings && isa<FPTruncInst>(Cast) && isNumber(Operand) && isNumber(&Cast))
    setShadow(&Cast, narrow(Cast));
  else if (isNumber(Operand) && isNumber(&Cast))
    setShadow(&Cast, Lower->convert(shadowOf(Operand), Cast.getType()));
  else if (isa<SIToFPInst, UIToFPInst>(Cast) && IsShort(Operand) && isNumber(&Cast))
    setShadow(&Cast, Lower->fromInteger(Operand, isa<SIToFPInst>(Cast), Cast.getType()));
  else if (isa<FPToSIInst, FPToUIInst>(Cast) && IsShort(&Cast) && isNumber(Operand))
    followShadow(Cast, [&](Value *Native) {
      return Lower->toInteger(shadowOf(Operand), isa<FPToSIInst>(Cast), Native);
    });
  else
    return false;
  return true;
}

bool Instrumenter::instrumentNumbers(Instruction &I) {
  if (auto *Cast = dyn_cast<CastInst>(&I))
    return instrumentCast(*Cast);
  SmallVector<Shadow, 2> X;
  for (Value *Operand : I.operands())
    if (isNumber(Operand))
      X.push_back(shadowOf(Operand));
  if (X.empty())
    return false;

  Shadow Result;
  switch (unsigned Opcode = I.getOpcode()) {
  case Instruction::FCmp:
    followShadow(
        I, [&](Value *) { return Lower->compare(cast<FCmpInst>(I).getPredicate(), X[0], X[1]); });
    return true;
  case Instruction::FAdd:
  case Instruction::FSub:
    Result = sum(I, Opcode, X[0], X[1]);
    break;
  case Instruction::FMul:
  case Instruction::FDiv:
    Result = Lower->arithmetic(Opcode, X[0], X[1]);
    break;
  case Instruction::FRem:
    Result = Lower->math(BMOA_MATH_fmod, X[0], X[1]);
    break;
  case Instruction::FNeg:
    Result = Lower->negate(X[0]);
    break;
  case Instruction::Freeze:
    Result = X[0];
    break;
  case Instruction::Select:
    Result = Lower->select(I.getOperand(0), X[0], X[1]);
    break;
  case Instruction::ExtractElement:
    Result = Lower->extract(X[0], I.getOperand(1));
    break;
  case Instruction::InsertElement:
    Result = Lower->insert(X[0], X[1], I.getOperand(2));
    break;
  case Instruction::ShuffleVector:
    Result = Lower->shuffle(X[0], X[1], cast<ShuffleVectorInst>(I).getShuffleMask());
    break;
  default:
    return false;
  }
  setShadow(&I, Result);
  return true;
}

bool Instrumenter::instrumentMath(CallBase &Call) {
  auto Argument = [&](unsigned Index) { return shadowOf(Call.getArgOperand(Index)); };
  if (std::optional<BmoaMath> Function = mathOf(Call)) {
    Shadow X = Argument(0);
    setShadow(&Call, Lower->math(*Function, X, Call.arg_size() > 1 ? Argument(1) : X));
    Call.removeFnAttr(Attribute::NoBuiltin);
    return true;
  }
  if (Call.arg_empty() || !isNumber(Call.getArgOperand(0)))
    return false;
  if (externalName(Call).starts_with(ModelPrefix)) {
    setShadow(&Call, Argument(1));
    Models.push_back(&Call);
    return true;
  }

  switch (Intrinsic::ID ID = Call.getIntrinsicID()) {
  case Intrinsic::fma:
  case Intrinsic::fmuladd: {
    Shadow X = Argument(0);
    Shadow Product = Lower->arithmetic(Instruction::FMul, X, Argument(1));
    setShadow(&Call, sum(Call, Instruction::FAdd, Product, Argument(2)));
    return true;
  }
  case Intrinsic::arithmetic_fence:
  case Intrinsic::canonicalize:
    setShadow(&Call, Argument(0));
    return true;
  case Intrinsic::is_fpclass:
    followShadow(Call, [&](Value *) {
      return B.CreateCall(Call.getCalledFunction(),
                          {Lower->classify(Argument(0)), Call.getArgOperand(1)});
    });
    return true;
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    if (Call.getType()->getScalarSizeInBits() > 64)
      return false;
    followShadow(Call, [&](Value *Native) {
      return Lower->toInteger(Argument(0), ID == Intrinsic::fptosi_sat, Native);
    });
    return true;
  default:
    return false;
  }
}

} // namespace bmoa
