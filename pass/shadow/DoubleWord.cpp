#include "shadow/DoubleWord.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace bmoa {
namespace {

bool isZero(Value *X) {
  return PatternMatch::match(X, PatternMatch::m_AnyZeroFP());
}
Constant *number(Value *Like, double X) {
  return ConstantFP::get(Like->getType(), X);
}

} // namespace

DoubleWord::DoubleWord(IRBuilderBase &B, const Function &F) : B(B) {
  StringRef Features = F.getFnAttribute("target-features").getValueAsString();
  HasFma = is_contained(llvm::split(Features, ','), "+fma") ||
           Triple(F.getParent()->getTargetTriple()).isAArch64();
}

bool DoubleWord::canFuse(const Value *X) const {
  return HasFma && X->getType()->getScalarType()->isDoubleTy();
}

Words DoubleWord::of(Value *Word) {
  return {Word, number(Word, 0)};
}

/// Rounded - Excess. Subtracting +0 changes nothing, not even -0, so that stands in for the NaN
/// that the error terms of infinities are.
Words DoubleWord::normalize(Value *Rounded, Value *Excess, bool MayBeNegativeZero) {
  Value *Zero = number(Excess, 0);
  auto Usable = MayBeNegativeZero ? CmpInst::FCMP_ONE : CmpInst::FCMP_ORD;
  Excess = B.CreateSelect(B.CreateFCmp(Usable, Excess, Zero), Excess, Zero);
  Value *High = B.CreateFSub(Rounded, Excess);
  return {High, B.CreateFSub(B.CreateFSub(Rounded, High), Excess)};
}

Words DoubleWord::finish(Value *Rounded, Value *Excess, bool MayHaveCancelled,
                         bool MayBeNegativeZero) {
  Words Result = normalize(Rounded, Excess, MayBeNegativeZero);
  if (isa<Instruction>(Result.Low))
    Earlier[Result.Low] = {Rounded, Excess, MayHaveCancelled};
  return Result;
}

DoubleWord::Unnormalized DoubleWord::earlier(Words X) const {
  return Earlier.lookup(isa<UnaryOperator>(X.Low) ? cast<User>(X.Low)->getOperand(0) : X.Low);
}

Words DoubleWord::unnormalized(Words X) {
  auto [Rounded, Excess, MayHaveCancelled] = earlier(X);
  if (!Rounded)
    return X;
  return isa<UnaryOperator>(X.Low) ? Words{B.CreateFNeg(Rounded), Excess}
                                   : Words{Rounded, B.CreateFNeg(Excess)};
}

/// Veltkamp's split into two halves whose products are exact.
Words DoubleWord::split(Value *X) {
  double Factor = std::ldexp(1, (precisionOf(X->getType()) + 1) / 2);
  Value *Scaled = B.CreateFMul(X, B.CreateFAdd(number(X, Factor), number(X, 1)));
  Value *High = B.CreateFSub(Scaled, B.CreateFSub(Scaled, X));
  return {High, B.CreateFSub(X, High)};
}

Value *DoubleWord::productMinus(Value *X, Value *Y, Value *Close) {
  if (canFuse(X))
    return multiplyAdd(X, Y, B.CreateFNeg(Close));
  Words A = split(X);
  Words C = split(Y);
  Value *Result = B.CreateFSub(B.CreateFMul(A.High, C.High), Close);
  Result = multiplyAdd(A.High, C.Low, Result);
  Result = multiplyAdd(A.Low, C.High, Result);
  return multiplyAdd(A.Low, C.Low, Result);
}

Value *DoubleWord::multiplyAdd(Value *X, Value *Y, Value *Z) {
  if (isZero(X) || isZero(Y))
    return Z;
  return canFuse(X) ? B.CreateIntrinsic(X->getType(), Intrinsic::fma, {X, Y, Z})
                    : B.CreateFAdd(B.CreateFMul(X, Y), Z);
}

Words DoubleWord::negate(Words X) {
  return {B.CreateFNeg(X.High), B.CreateFNeg(X.Low)};
}

Words DoubleWord::add(Words X, Words Y) {
  X = unnormalized(X);
  Y = unnormalized(Y);
  Value *Sum = B.CreateFAdd(X.High, Y.High);
  Value *FromY = B.CreateFSub(Sum, X.High);
  Value *FromX = B.CreateFSub(Sum, FromY);
  Value *ExcessOfX = B.CreateFSub(FromX, X.High);
  Value *Excess = B.CreateFAdd(ExcessOfX, B.CreateFSub(FromY, Y.High));
  Value *Lows = isZero(X.Low) ? Y.Low : isZero(Y.Low) ? X.Low : B.CreateFAdd(X.Low, Y.Low);
  return finish(Sum, isZero(Lows) ? Excess : B.CreateFSub(Excess, Lows), true, false);
}

Words DoubleWord::multiply(Words X, Words Y) {
  bool Cancelled[] = {earlier(X).MayHaveCancelled, earlier(Y).MayHaveCancelled};
  // The product of the low words is left out, so one of them must be small.
  X = Cancelled[0] && Cancelled[1] ? X : unnormalized(X);
  Y = unnormalized(Y);
  Value *Product = B.CreateFMul(X.High, Y.High);
  Words Opposite = negate(X);
  Value *Excess = productMinus(Opposite.High, Y.High, B.CreateFNeg(Product));
  Excess = multiplyAdd(Opposite.High, Y.Low, Excess);
  return finish(Product, multiplyAdd(Opposite.Low, Y.High, Excess), Cancelled[0] || Cancelled[1],
                !canFuse(Product));
}

Words DoubleWord::divide(Words X, Words Y) {
  Value *Quotient = B.CreateFDiv(X.High, Y.High);
  Value *Excess = B.CreateFSub(productMinus(Quotient, Y.High, X.High), X.Low);
  Excess = multiplyAdd(Quotient, Y.Low, Excess);
  return normalize(Quotient, B.CreateFMul(Excess, B.CreateFDiv(number(Excess, 1), Y.High)));
}

Words DoubleWord::squareRoot(Words X) {
  Value *Root = B.CreateUnaryIntrinsic(Intrinsic::sqrt, X.High);
  Value *Excess = B.CreateFSub(productMinus(Root, Root, X.High), X.Low);
  return normalize(Root, B.CreateFDiv(Excess, B.CreateFAdd(Root, Root)));
}

Words DoubleWord::convert(Words X, Type *To) {
  Value *High = B.CreateFPCast(X.High, To);
  if (precisionOf(To) > precisionOf(X.High->getType()))
    return normalize(High, B.CreateFNeg(B.CreateFPCast(X.Low, To)));
  Value *Excess = B.CreateFSub(B.CreateFPCast(High, X.High->getType()), X.High);
  return normalize(High, B.CreateFPCast(B.CreateFSub(Excess, X.Low), To));
}

Words DoubleWord::select(Value *Condition, Words X, Words Y) {
  return {B.CreateSelect(Condition, X.High, Y.High), B.CreateSelect(Condition, X.Low, Y.Low)};
}

Value *DoubleWord::compare(CmpInst::Predicate Predicate, Words X, Words Y) {
  if (isZero(X.High) || isZero(Y.High))
    return B.CreateFCmp(Predicate, X.High, Y.High);
  // Low words that are NaN count as equal.
  auto OnLows = Predicate & CmpInst::FCMP_OEQ ? CmpInst::getUnorderedPredicate(Predicate)
                                              : CmpInst::getOrderedPredicate(Predicate);
  Value *ByHighs = B.CreateFCmp(Predicate, X.High, Y.High);
  Value *ByLows = B.CreateFCmp(OnLows, X.Low, Y.Low);
  return B.CreateSelect(B.CreateFCmpOEQ(X.High, Y.High), ByLows, ByHighs);
}

Words DoubleWord::withSignOf(Words X, Value *Sign) {
  Value *High = B.CreateCopySign(X.High, Sign);
  return {High, B.CreateSelect(B.CreateFCmpOEQ(High, X.High), X.Low, B.CreateFNeg(X.Low))};
}

/// The low word only counts if the high one is an integer already.
Words DoubleWord::roundWith(Intrinsic::ID Direction, Words X) {
  Value *High = B.CreateUnaryIntrinsic(Direction, X.High);
  Value *Excess = B.CreateFNeg(B.CreateUnaryIntrinsic(Direction, X.Low));
  Value *IsInteger = B.CreateFCmpOEQ(High, X.High);
  return withSignOf(normalize(High, B.CreateSelect(IsInteger, Excess, number(High, 0))), X.High);
}

std::optional<Words> DoubleWord::math(BmoaMath Function, Words X, Words Y) {
  switch (Function) {
  case BMOA_MATH_fabs:
    return withSignOf(X, number(X.High, 1));
  case BMOA_MATH_copysign:
    return withSignOf(X, Y.High);
  case BMOA_MATH_sqrt:
    return squareRoot(X);
  case BMOA_MATH_floor:
  case BMOA_MATH_ceil:
    return roundWith(intrinsicOf(Function), X);
  case BMOA_MATH_trunc:
    return withSignOf(roundWith(Intrinsic::floor, withSignOf(X, number(X.High, 1))), X.High);
  case BMOA_MATH_fmin:
  case BMOA_MATH_fmax: {
    Value *Wins = compare(Function == BMOA_MATH_fmin ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, X, Y);
    return select(B.CreateOr(Wins, B.CreateFCmpUNO(Y.High, Y.High)), X, Y);
  }
  default:
    return std::nullopt;
  }
}

Words DoubleWord::fromInteger(Value *Integer, bool Signed, Type *To) {
  auto Convert = [&](Value *V) { return Signed ? B.CreateSIToFP(V, To) : B.CreateUIToFP(V, To); };
  if (static_cast<int>(Integer->getType()->getScalarSizeInBits()) <= precisionOf(To))
    return of(Convert(Integer));
  Value *Lower = B.CreateAnd(Integer, UINT32_MAX);
  Value *Upper = Convert(B.CreateXor(Integer, Lower));
  return normalize(Upper, B.CreateFSub(number(Upper, 0), Convert(Lower)), false);
}

Value *DoubleWord::toInteger(Words X, bool Signed) {
  Type *Word = X.High->getType();
  Type *Integer = Word->getWithNewType(B.getInt64Ty());
  Value *High = Signed ? B.CreateFPToSI(X.High, Integer) : B.CreateFPToUI(X.High, Integer);
  Value *Back = Signed ? B.CreateSIToFP(High, Word) : B.CreateUIToFP(High, Word);
  Value *Low = B.CreateFPToSI(X.Low, Integer);
  // What is left of the low word takes a step back if it points toward zero.
  Value *Rest = B.CreateFSub(X.Low, B.CreateSIToFP(Low, Word));
  Value *Zero = number(Rest, 0);
  Value *Down = B.CreateAnd(B.CreateFCmpOGT(X.High, Zero), B.CreateFCmpOLT(Rest, Zero));
  Value *Up = B.CreateAnd(B.CreateFCmpOLT(X.High, Zero), B.CreateFCmpOGT(Rest, Zero));
  Low = B.CreateAdd(Low, B.CreateSub(B.CreateZExt(Up, Integer), B.CreateZExt(Down, Integer)));
  return B.CreateSelect(B.CreateFCmpOEQ(Back, X.High), B.CreateAdd(High, Low), High);
}

} // namespace bmoa
