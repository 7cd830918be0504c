#include "trail/Probes.h"

#include "summary/Origins.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstrTypes.h"

#include <cfloat>
#include <cmath>

using namespace llvm;

namespace bmoa {
namespace {

using Real = long double;
using Model = Real (*)(const Real *Inputs);

/// Types narrower than float are sampled as float.
Real roundTo(const Type &Scalar, Real Value) {
  if (Scalar.isDoubleTy())
    return static_cast<double>(Value);
  return Scalar.isFloatingPointTy() && Scalar.getScalarSizeInBits() <= 32
             ? static_cast<float>(Value)
             : Value;
}

Real probe(const Type &Scalar, uint64_t Seed, unsigned Index) {
  uint64_t Bits = scramble((Seed + 1) * Samples::Count + Index);
  if (!Scalar.isFloatingPointTy())
    return Scalar.isIntegerTy(1) ? Bits & 1 : 3 + Bits % 24;
  Real Sign = scramble(Bits) & 1 ? 1 : -1;
  Real Size = roundTo(Scalar, 0.5L + std::ldexp(Real(Bits), -63));
  // Half are all positive, for the sake of roots and logarithms.
  if (Index < Samples::Ordinary)
    return Index % 2 ? Size : Sign * Size;
  const Real Finite[] = {0, Real(Bits % 2), Bits % 2 ? Size : 0, Bits % 2 ? FLT_MAX : FLT_MIN};
  const Real NonFinite[] = {NAN, INFINITY, Size, 0};
  return Sign * (Index < Samples::Finite ? Finite[Index % 4] : NonFinite[Bits % 4]);
}

std::optional<Real> numberIn(const Constant &Value, unsigned Index) {
  const Constant *Lane = &Value;
  if (const auto *Vector = dyn_cast<FixedVectorType>(Value.getType()))
    Lane = Value.getAggregateElement(Index % Vector->getNumElements());
  else if (Value.getType()->isVectorTy())
    Lane = Value.getSplatValue();
  if (const auto *Whole = dyn_cast_or_null<ConstantInt>(Lane))
    return Whole->getValue().roundToDouble(/*isSigned=*/Whole->getBitWidth() > 1);
  const auto *Number = dyn_cast_or_null<ConstantFP>(Lane);
  if (!Number)
    return std::nullopt;
  char Text[64];
  Number->getValueAPF().convertToHexString(Text, 0, false, APFloat::rmNearestTiesToEven);
  return std::strtold(Text, nullptr);
}

#define BMOA_ARGUMENTS_1 X[0]
#define BMOA_ARGUMENTS_2 X[0], X[1]
#define BMOA_ARGUMENTS_3 X[0], X[1], X[2]
Model modelOf(const Node &N, StringRef Name) {
  static const StringMap<std::pair<unsigned, Model>> Models = {
      {"fmuladd", {3, [](const Real *X) { return std::fma(X[0], X[1], X[2]); }}},
      {"fma", {3, [](const Real *X) { return std::fma(X[0], X[1], X[2]); }}},
      {"powi", {2, [](const Real *X) { return std::pow(X[0], X[1]); }}},
#define BMOA_LIBM(NAME, COUNT, MPFR)                                                               \
  {#NAME, {COUNT, [](const Real *X) { return NAME##l(BMOA_ARGUMENTS_##COUNT); }}},
#include "abi/libm.def"
  };
  auto [Count, Function] = Models.lookup(Name);
  return Count == N.Inputs.size() ? Function : nullptr;
}

bool holds(unsigned Predicate, Real Left, Real Right) {
  return Predicate & (std::isunordered(Left, Right) ? CmpInst::FCMP_UNO
                      : Left < Right                ? CmpInst::FCMP_OLT
                      : Left > Right                ? CmpInst::FCMP_OGT
                                                    : CmpInst::FCMP_OEQ);
}

Real apply(const Operation &Op, Model Function, const Real *X) {
  switch (Op.Kind) {
  case Operation::Add:
    return X[0] + X[1];
  case Operation::Subtract:
    return X[0] - X[1];
  case Operation::Multiply:
    return X[0] * X[1];
  case Operation::Divide:
    return X[0] / X[1];
  case Operation::Negate:
    return -X[0];
  case Operation::Compare:
    return holds(Op.Detail, X[0], X[1]);
  case Operation::Classify:
    return (APFloat(static_cast<double>(X[0])).classify() & Op.Detail) != 0;
  case Operation::Select:
    return X[0] != 0 ? X[1] : X[2];
  case Operation::Convert:
    return X[0];
  case Operation::Call:
    break;
  }
  return Function(X);
}

/// The relative error of a routine beyond one rounding. Its size is made up: it only has to set
/// powi apart from pow, and sinf from sin.
Real routineError(const Operation &Op, const Type &Scalar) {
  Real Unit = Scalar.isDoubleTy() ? DBL_EPSILON : Scalar.isFloatTy() ? FLT_EPSILON : LDBL_EPSILON;
  bool RoundsOnce = Op.Kind != Operation::Call ||
                    is_contained({"sqrt", "pow", "fma", "fmuladd"}, StringRef(Op.Name));
  return Op.isCall("powi") || (!RoundsOnce && Scalar.isFloatTy()) ? Unit : 0;
}

bool isClose(const Samples &Old, const Samples &New, ArrayRef<const Samples *> Terms,
             unsigned Index) {
  Real Tolerance = 0x1p-18L * std::fabs(Old.Wide[Index]);
  for (const Samples *Term : Terms)
    Tolerance += 0x1p-58L * std::fabs(Term->Wide[Index]);
  return std::fabs(Old.Wide[Index] - New.Wide[Index]) <= Tolerance;
}

} // namespace

Samples sampleLeaf(const Node &N, uint64_t Seed) {
  Samples Result;
  std::optional<Real> Number;
  for (unsigned Index = 0; Index < Samples::Count; ++Index) {
    if (N.Constant && (Index == 0 || N.Type->isVectorTy()))
      Number = numberIn(*N.Constant, Index);
    Result.Rounded[Index] = Number ? *Number : probe(*N.Type->getScalarType(), Seed, Index);
  }
  std::copy_n(Result.Rounded.begin(), Samples::Ordinary, Result.Wide.begin());
  return Result;
}

std::optional<Samples> sampleOperation(const Node &N, ArrayRef<const Samples *> Inputs) {
  if (!N.Op)
    return std::nullopt;
  const Operation &Op = *N.Op;
  Model Function = Op.Kind == Operation::Call ? modelOf(N, Op.Name) : nullptr;
  if (Op.Kind == Operation::Call && !Function)
    return std::nullopt;
  const Type &Scalar = *N.Type->getScalarType();
  Real Error = routineError(Op, Scalar);
  Samples Result;
  Real X[3] = {};
  for (unsigned Index = 0; Index < Samples::Count; ++Index) {
    transform(Inputs, X, [&](const Samples *Input) { return Input->Rounded[Index]; });
    Real Value = apply(Op, Function, X);
    Result.Rounded[Index] =
        roundTo(Scalar, roundTo(Scalar, Value) == Value ? Value : Value * (1 + Error));
  }
  for (unsigned Index = 0; Index < Samples::Ordinary; ++Index) {
    transform(Inputs, X, [&](const Samples *Input) { return Input->Wide[Index]; });
    Result.Wide[Index] = apply(Op, Function, X);
  }
  return Result;
}

Difference compare(const Samples &Old, const Samples &New, ArrayRef<const Samples *> Terms,
                   bool IsTruth) {
  unsigned Usable = 0, Apart = 0, Unequal = 0;
  for (unsigned Index = 0; Index < Samples::Ordinary; ++Index) {
    if (!std::isfinite(Old.Rounded[Index]) || !std::isfinite(New.Rounded[Index]))
      continue;
    ++Usable;
    Apart += !isClose(Old, New, Terms, Index);
    Unequal += Old.Rounded[Index] != New.Rounded[Index];
  }
  Difference Result;
  Result.Unrelated = !Usable || Apart > (IsTruth ? 0 : Usable / 10);
  // One probe alone may show no more than the model's own double rounding.
  Result.Rounding = Unequal > 1;
  for (unsigned Index = 0; Index < Samples::Count; ++Index) {
    Real A = Old.Rounded[Index], B = New.Rounded[Index];
    if (A == B)
      Result.SignOfZero |= std::signbit(A) != std::signbit(B);
    else if (IsTruth && Index < Samples::Finite)
      Result.Unrelated |= Index >= Samples::Ordinary && all_of(Terms, [&](const Samples *Term) {
                            return std::isfinite(Term->Rounded[Index]);
                          });
    else if (IsTruth || std::isnan(A) != std::isnan(B))
      Result.NonFinite = true;
    else if (std::isinf(A) && std::isinf(B))
      Result.SignOfZero = true;
  }
  return Result;
}

} // namespace bmoa
