// A shadow is an error and a blame, both in doubles: see abi/blame.h. Products are emitted in line,
// and whatever can amplify an error is a call.
#include "abi/blame.h"
#include "shadow/DoubleWord.h"
#include "shadow/Instrumenter.h"
#include "shadow/PlaneLowering.h"
#include "shadow/RareSelects.h"
#include "shadow/UserLines.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace bmoa {
namespace {

enum Part { Error, Blame };

/// In a loop of one block with at most this many instructions, sums are worth more code.
constexpr unsigned LargestKernel = 80;

bool isZero(Value *X) {
  return PatternMatch::match(X, PatternMatch::m_AnyZeroFP());
}

bool callsOneOf(const Value *V, ArrayRef<BmoaMath> Functions) {
  const auto *Call = dyn_cast<CallBase>(V);
  std::optional<BmoaMath> Function = Call ? mathOf(*Call) : std::nullopt;
  return Function && is_contained(Functions, *Function);
}

/// A magnitude, a square, or a short sum of such.
// NOLINTNEXTLINE(misc-no-recursion): bounded by `Depth`
bool isNeverNegative(const Value *V, unsigned Depth = 4) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !Depth)
    return false;
  if (I->getOpcode() == Instruction::FMul)
    return isSameValue(I->getOperand(0), I->getOperand(1));
  if (isa<FPExtInst, FPTruncInst>(I) || I->getOpcode() == Instruction::FAdd)
    return all_of(I->operands(), [&](const Value *X) { return isNeverNegative(X, Depth - 1); });
  return callsOneOf(I, {BMOA_MATH_fabs});
}

bool isClamped(BmoaMath Function, const Value *Argument) {
  return callsOneOf(Argument, {BMOA_MATH_fmin, BMOA_MATH_fmax}) ||
         ((Function == BMOA_MATH_sqrt || Function == BMOA_MATH_pow) && isNeverNegative(Argument));
}

class BlameLowering final : public PlaneLowering {
public:
  BlameLowering(Function &F, IRBuilderBase &B, const LoopInfo &Loops, Runtime &Tables)
      : PlaneLowering(F, B, Planes::Extra), Pairs(B, F), Lines(F, B, Tables) {
    for (const Loop *L : Loops.getLoopsInPreorder())
      if (L->getNumBlocks() == 1 && L->getHeader()->size() <= LargestKernel)
        Kernels.insert(L->getHeader());
  }

  SmallVector<Type *, 2> partTypes(Type *Native) override {
    return SmallVector<Type *, 2>(2, Native->getWithNewType(B.getDoubleTy()));
  }

  Shadow exact(Value *Native) override { return zeros(Native->getType()); }
  bool overrules() const override { return false; }
  Value *mayHaveShadow(Value *, uint64_t) override { return B.getFalse(); }

  void begin(Instruction &I) override {
    Current = &I;
    Turned = nullptr;
    Uses.assign(pointer_iterator(I.use_begin()), pointer_iterator(I.use_end()));
    if (auto *Call = dyn_cast<CallBase>(&I))
      Lines.noteCall(*Call);
  }

  /// The shadow may have been computed for another value: a model's, or an unfused sum.
  Value *attach(Value *Native, Shadow &X) override {
    if (X.Number && X.Number != Native)
      X.Parts[Error] = B.CreateFAdd(X.Parts[Error], inDouble(B.CreateFSub(X.Number, Native)));
    if (Native != Current || !Turned)
      return Native;
    for (Use *U : Uses)
      U->set(Turned);
    return Turned;
  }

  /// A float's blame takes two planes, and a half has no room for any.
  Shadow load(Value *Address, Value *Native) override {
    Type *T = Native->getType();
    Shadow X = zeros(T);
    auto Bits = [&](Planes::Plane In) {
      return B.CreateZExtOrTrunc(Memory.load(In, bitsOf(T), Address), bitsOf(partTypes(T)[Blame]));
    };
    X.Parts[Error] = inDouble(Memory.load(Planes::High, T, Address));
    if (formatOf(T) != BMOA_TYPE_HALF) {
      Value *Word = Bits(Planes::Low);
      if (formatOf(T) == BMOA_TYPE_FLOAT)
        Word = B.CreateOr(Word, B.CreateShl(Bits(Planes::Extra), 32));
      X.Parts[Blame] = B.CreateBitCast(Word, partTypes(T)[Blame]);
    }
    return select(isIntact(Address, Native), X, zeros(T));
  }

  void store(Value *Address, Value *Native, const Shadow &X) override {
    Type *T = Native->getType();
    storeTag(Address, Native);
    Memory.store(Planes::High, B.CreateFPCast(X.Parts[Error], T), Address);
    Memory.store(Planes::Low, B.CreateZExtOrTrunc(blameBits(X), bitsOf(T)), Address);
    if (formatOf(T) == BMOA_TYPE_FLOAT)
      Memory.store(Planes::Extra, B.CreateTrunc(B.CreateLShr(blameBits(X), 32), bitsOf(T)),
                   Address);
  }

  Shadow negate(const Shadow &X) override {
    return {X.Native, {B.CreateFNeg(X.Parts[Error]), X.Parts[Blame]}};
  }

  Shadow arithmetic(unsigned Opcode, const Shadow &X, const Shadow &Y) override {
    Value *Result =
        Current->getOpcode() == Opcode
            ? Current
            : B.CreateBinOp(static_cast<Instruction::BinaryOps>(Opcode), X.Number, Y.Number);
    if (Opcode == Instruction::FMul)
      return product(Result, X, Y);
    if (Opcode == Instruction::FDiv)
      return turnable(callForShadow(
          BMOA_IMPORT(bmoa_blame_quotient), Result,
          {precision(X.Native), Result, B.CreateFNeg(productMinus(Result, Y.Number, X.Number))}, X,
          Y));
    Shadow Term = Y;
    if (Opcode == Instruction::FSub) {
      Term = negate(Y);
      Term.Number = B.CreateFNeg(Y.Number);
    }
    if (formatOf(X.Native) == BMOA_TYPE_DOUBLE)
      return sum(BMOA_IMPORT(bmoa_blame_add_double), Result, X, Term);
    if (formatOf(X.Native) == BMOA_TYPE_FLOAT)
      return sum(BMOA_IMPORT(bmoa_blame_add_float), Result, X, Term);
    Value *Rounding = formatOf(X.Native) > BMOA_TYPE_DOUBLE
                          ? Pairs.add(DoubleWord::of(X.Number), DoubleWord::of(Term.Number)).Low
                          : zeros(X.Native).Parts[Error];
    return callForShadow(BMOA_IMPORT(bmoa_blame_sum), Result,
                         {precision(X.Native), Result, Rounding}, X, Term);
  }

  Shadow math(BmoaMath Function, const Shadow &X, const Shadow &Y) override {
    switch (Function) {
    case BMOA_MATH_fmin:
    case BMOA_MATH_fmax: {
      auto TakesY = Function == BMOA_MATH_fmin ? CmpInst::FCMP_UGT : CmpInst::FCMP_ULT;
      return select(B.CreateFCmp(TakesY, X.Number, Y.Number), Y, X);
    }
    case BMOA_MATH_fabs:
    case BMOA_MATH_copysign:
      return select(B.CreateFCmpOEQ(Current, X.Number), X, negate(X));
    default:
      return turnable(callForShadow(BMOA_IMPORT(bmoa_blame_function), Current,
                                    {precision(X.Native), B.getInt32(Function),
                                     B.getInt1(isClamped(Function, X.Number)), Current},
                                    X, Y));
    }
  }

  Shadow convert(const Shadow &X, Type *To) override {
    if (precisionOf(To) >= precisionOf(X.Native))
      return {To, X.Parts};
    Shadow Zero = zeros(To);
    Zero.Number = Zero.Parts[Error];
    Value *Rounding = formatOf(X.Native) > BMOA_TYPE_DOUBLE
                          ? B.CreateFSub(X.Number, B.CreateFPExt(inDouble(X.Number), X.Native))
                          : Zero.Number;
    return callForShadow(BMOA_IMPORT(bmoa_blame_sum), Current, {precision(To), Current, Rounding},
                         X, Zero);
  }

  Shadow roundIf(Value *Condition, const Shadow &X) override {
    return select(Condition, zeros(X.Native), X);
  }

  Value *leak(Value *Native, const Shadow &, Value *) override { return Native; }

  Shadow fromInteger(Value *Integer, bool Signed, Type *To) override {
    Shadow X = zeros(To);
    if (formatOf(To) < BMOA_TYPE_DOUBLE)
      X.Parts[Error] = B.CreateFSub(B.CreateCast(Signed ? Instruction::SIToFP : Instruction::UIToFP,
                                                 Integer, X.Parts[Error]->getType()),
                                    inDouble(Current));
    return X;
  }

  Value *toInteger(const Shadow &X, bool, Value *Native) override {
    Type *T = Native->getType();
    return B.CreateAdd(Native, fromLanes(B, T, [&](unsigned Lane) {
                         Value *Step =
                             call(BMOA_IMPORT(bmoa_blame_conversion), Lane,
                                  {precision(X.Native), X.Number, X.Parts[Error], X.Parts[Blame]});
                         return B.CreateSExtOrTrunc(Step, T->getScalarType());
                       }));
  }

  Value *compare(CmpInst::Predicate Predicate, const Shadow &X, const Shadow &Y) override {
    if (Predicate == CmpInst::FCMP_ORD || Predicate == CmpInst::FCMP_UNO || X.Number == Y.Number)
      return B.CreateFCmp(Predicate, X.Number, Y.Number);
    auto Arguments =
        withOperands({precision(X.Native), Current, B.CreateFSub(X.Number, Y.Number)}, X, Y);
    return fromLanes(B, Current->getType(), [&](unsigned Lane) {
      return B.CreateIsNotNull(call(BMOA_IMPORT(bmoa_blame_comparison), Lane, Arguments));
    });
  }

  Value *classify(const Shadow &X) override { return X.Number; }

  void finish(ArrayRef<PHINode *>) override { branchAroundRareValues(RareBlame, "bmoa_blame_add"); }

private:
  Value *magnitude(Value *X) { return B.CreateUnaryIntrinsic(Intrinsic::fabs, X); }

  Value *scaled(Value *X, int Exponent) {
    return B.CreateFMul(X, ConstantFP::get(X->getType(), std::ldexp(1, Exponent)));
  }

  /// In a kernel the error is computed in line. Then no call is made for an expression whose end is
  /// accurate, whatever cancels on the way.
  Shadow sum(const Import &Function, Value *Result, const Shadow &X, const Shadow &Y) {
    Shadow Sum = callForShadow(Function, Result, {}, X, Y);
    if (X.Native->isVectorTy() || !Kernels.contains(Current->getParent()))
      return Sum;
    cast<Instruction>(Sum.Parts[Error])->eraseFromParent();
    Value *FromY = B.CreateFSub(Result, X.Number);
    Value *RestOfX = B.CreateFSub(X.Number, B.CreateFSub(Result, FromY));
    Value *Rounding = inDouble(B.CreateFAdd(RestOfX, B.CreateFSub(Y.Number, FromY)));
    Value *Own = B.CreateFAdd(Rounding, scaled(magnitude(Rounding), -BMOA_BIAS_BITS));
    Value *Size = magnitude(inDouble(Result));
    Value *All = B.CreateFAdd(B.CreateFAdd(X.Parts[Error], Y.Parts[Error]), Own);
    // As in the runtime, terms that cancel together with their errors leave one.
    Value *Left = B.CreateFAdd(Size, magnitude(All));
    Value *Vanishes = B.CreateFCmpOLT(Left, scaled(magnitude(X.Parts[Error]), -BMOA_BIAS_BITS / 2));
    Vanishes = B.CreateAnd(Vanishes, B.CreateFCmpOEQ(Size, ConstantFP::get(Size->getType(), 0)));
    int Precision = precisionOf(X.Native);
    Sum.Parts[Error] = B.CreateSelect(Vanishes, scaled(inDouble(X.Number), -Precision - 1), All);
    Value *Limit = scaled(Size, BMOA_BLAMELESS_BITS - Precision);
    Value *Blames = B.CreateAnd(B.CreateFCmpOGT(magnitude(Sum.Parts[Error]), Limit),
                                B.CreateOr(mayBringBlame(X, Result), mayBringBlame(Y, Result)));
    Sum.Parts[Blame] = RareBlame.emplace_back(B.Insert(
        SelectInst::Create(Blames, Sum.Parts[Blame], ConstantFP::get(Size->getType(), 0))));
    return Sum;
  }

  /// Errors that merely pile up bring none: the term has some already, or the sum has shrunk.
  Value *mayBringBlame(const Shadow &Term, Value *Sum) {
    // Its condition tells without the call that makes a rare blame.
    auto *Rare = dyn_cast<SelectInst>(Term.Parts[Blame]);
    Value *HasBlame =
        is_contained(RareBlame, Rare) ? Rare->getCondition() : B.CreateIsNotNull(blameBits(Term));
    return B.CreateOr(HasBlame, B.CreateFCmpOGT(magnitude(Term.Number), magnitude(Sum)));
  }

  Shadow zeros(Type *Native) {
    return eachPart(Native,
                    [&](unsigned Part) { return Constant::getNullValue(partTypes(Native)[Part]); });
  }

  Value *precision(Type *Native) { return B.getInt32(precisionOf(Native)); }

  Value *blameBits(const Shadow &X) {
    return B.CreateBitCast(X.Parts[Blame], bitsOf(X.Parts[Blame]->getType()));
  }

  Value *inDouble(Value *X) {
    return B.CreateFPCast(X, X->getType()->getWithNewType(B.getDoubleTy()));
  }

  /// X * Y - Close, without rounding the product.
  Value *productMinus(Value *X, Value *Y, Value *Close) {
    if (formatOf(X->getType()) >= BMOA_TYPE_DOUBLE)
      return inDouble(Pairs.productMinus(X, Y, Close));
    return Pairs.multiplyAdd(inDouble(X), inDouble(Y), B.CreateFNeg(inDouble(Close)));
  }

  Shadow product(Value *Result, const Shadow &X, const Shadow &Y) {
    Value *Own = productMinus(X.Number, Y.Number, Result);
    if (isZero(X.Parts[Error]) || isZero(Y.Parts[Error])) {
      auto [Exact, Other] = isZero(X.Parts[Error]) ? std::tie(X, Y) : std::tie(Y, X);
      Value *All = Pairs.multiplyAdd(inDouble(Exact.Number), Other.Parts[Error], Own);
      return {X.Native, {All, Other.Parts[Blame]}, Result};
    }
    Value *FromX = B.CreateFMul(X.Parts[Error], B.CreateFAdd(inDouble(Y.Number), Y.Parts[Error]));
    Value *FromY = B.CreateFMul(Y.Parts[Error], inDouble(X.Number));
    Value *SizeFromX = magnitude(FromX);
    Value *FirstLeads = B.CreateFCmpOGE(SizeFromX, magnitude(FromY));
    Value *All = B.CreateFAdd(B.CreateFAdd(FromX, FromY), Own);
    return {X.Native, {All, B.CreateSelect(FirstLeads, X.Parts[Blame], Y.Parts[Blame])}, Result};
  }

  static SmallVector<Value *, 8> withOperands(ArrayRef<Value *> First, const Shadow &X,
                                              const Shadow &Y) {
    SmallVector<Value *, 8> Arguments(First);
    for (const Shadow *Operand : {&X, &Y})
      Arguments.append({Operand->Number, Operand->Parts[Error], Operand->Parts[Blame]});
    return Arguments;
  }

  /// Passes the site, and one lane of each argument.
  Value *call(const Import &Function, unsigned Lane, ArrayRef<Value *> Arguments) {
    SmallVector<Value *, 10> All{Lines.siteOf(*Current)};
    for (Value *Argument : Arguments) {
      Value *One = Argument->getType()->isVectorTy() ? laneOf(B, Argument, Lane) : Argument;
      All.push_back(One->getType()->isFloatingPointTy() ? inDouble(One) : One);
    }
    CallInst *Call = callRuntime(B, Function, All);
    Call->setOnlyAccessesInaccessibleMemory();
    return Call;
  }

  Shadow callForShadow(const Import &Function, Value *Result, ArrayRef<Value *> First,
                       const Shadow &X, const Shadow &Y) {
    Type *T = Result->getType();
    auto Arguments = withOperands(First, X, Y);
    SmallVector<Value *> Answers;
    for (unsigned Lane = 0; Lane < laneCount(T); ++Lane)
      Answers.push_back(call(Function, Lane, Arguments));
    Shadow Whole = eachPart(T, [&](unsigned Part) {
      return fromLanes(B, partTypes(T)[Part],
                       [&](unsigned Lane) { return B.CreateExtractValue(Answers[Lane], Part); });
    });
    Whole.Number = Result;
    return Whole;
  }

  /// For a call that may answer with BMOA_TURNED.
  Shadow turnable(const Shadow &X) {
    Value *Word = blameBits(X);
    Value *Turns = B.CreateICmpEQ(Word, ConstantInt::get(Word->getType(), BMOA_TURNED));
    Turned = B.CreateSelect(Turns, B.CreateFPCast(X.Parts[Error], X.Native), X.Number);
    return select(Turns, zeros(X.Native), X);
  }

  DoubleWord Pairs;
  UserLines Lines;
  Instruction *Current = nullptr;
  /// What the program's own uses of `Current` are to get in its place, if anything.
  Value *Turned = nullptr;
  SmallVector<Use *> Uses;
  SmallPtrSet<BasicBlock *, 8> Kernels;
  SmallVector<SelectInst *> RareBlame;
};

} // namespace

std::unique_ptr<Lowering> lowerToBlame(Function &F, IRBuilderBase &B, const LoopInfo &Loops,
                                       Runtime &Tables) {
  return std::make_unique<BlameLowering>(F, B, Loops, Tables);
}

} // namespace bmoa
