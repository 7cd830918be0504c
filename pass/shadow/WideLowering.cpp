// A half is shadowed by a float and a float by a double; longer types by two words of their own
// type. All of it but the longer functions of libm is emitted in line.
#include "shadow/DoubleWord.h"
#include "shadow/PlaneLowering.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace bmoa {
namespace {

constexpr unsigned LongWord = 16;

bool isPaired(const Type *Native) {
  return formatOf(Native) >= BMOA_TYPE_DOUBLE;
}

Type *wordOf(Type *Native) {
  if (isPaired(Native))
    return Native;
  LLVMContext &C = Native->getContext();
  return Native->getWithNewType(formatOf(Native) == BMOA_TYPE_HALF ? Type::getFloatTy(C)
                                                                   : Type::getDoubleTy(C));
}

Words wordsOf(const Shadow &X) {
  return {X.Parts[0], X.Parts[1]};
}
Shadow paired(Words X) {
  return {X.High->getType(), {X.High, X.Low}};
}

class WideLowering final : public PlaneLowering {
public:
  WideLowering(Function &F, IRBuilderBase &B) : PlaneLowering(F, B, Planes::Low), Pairs(B, F) {}

  SmallVector<Type *, 2> partTypes(Type *Native) override {
    return SmallVector<Type *, 2>(isPaired(Native) ? 2 : 1, wordOf(Native));
  }

  Shadow exact(Value *Native) override { return fromWord(Native, Native->getType()); }

  Shadow load(Value *Address, Value *Native) override {
    Type *T = Native->getType();
    Value *Intact = isIntact(Address, Native);
    Type *Half = isPaired(T) ? T : bitsOf(T);
    Value *High = Memory.load(Planes::High, Half, Address);
    Value *Low = Memory.load(Planes::Low, Half, Address);
    if (isPaired(T))
      return select(Intact, paired({High, Low}), exact(Native));
    High = B.CreateShl(B.CreateZExt(High, bitsOf(wordOf(T))), T->getScalarSizeInBits());
    Value *Whole = B.CreateBitCast(B.CreateOr(High, B.CreateZExt(Low, High->getType())), wordOf(T));
    return select(Intact, {T, {Whole}}, exact(Native));
  }

  void store(Value *Address, Value *Native, const Shadow &X) override {
    Type *T = Native->getType();
    storeTag(Address, Native);
    Words Halves{X.Parts.front(), X.Parts.back()};
    if (!isPaired(T)) {
      Value *Whole = B.CreateBitCast(X.Parts[0], bitsOf(wordOf(T)));
      Halves = {B.CreateTrunc(B.CreateLShr(Whole, T->getScalarSizeInBits()), bitsOf(T)),
                B.CreateTrunc(Whole, bitsOf(T))};
    }
    Memory.store(Planes::High, Halves.High, Address);
    Memory.store(Planes::Low, Halves.Low, Address);
  }

  Value *mayHaveShadow(Value *Address, uint64_t Size) override {
    // One byte of a tag is too often zero.
    Type *Tag = B.getIntNTy(8 * std::max<uint64_t>(Size, 4));
    return B.CreateIsNotNull(Memory.load(Planes::Tags, Tag, Address));
  }

  void checkRange() override { callRuntime(B, BMOA_IMPORT(bmoa_wide_check_range), {}); }

  Shadow negate(const Shadow &X) override {
    return eachPart(X.Native, [&](unsigned Part) { return B.CreateFNeg(X.Parts[Part]); });
  }

  Shadow arithmetic(unsigned Opcode, const Shadow &Left, const Shadow &Right) override {
    Shadow X = keepUnfolded(Left);
    Shadow Y = keepUnfolded(Right);
    if (!isPaired(X.Native))
      return {X.Native,
              {B.CreateBinOp(static_cast<Instruction::BinaryOps>(Opcode), X.Parts[0], Y.Parts[0])}};
    if (Opcode == Instruction::FMul)
      return paired(Pairs.multiply(wordsOf(X), wordsOf(Y)));
    if (Opcode == Instruction::FDiv)
      return paired(Pairs.divide(wordsOf(X), wordsOf(Y)));
    return paired(Pairs.add(wordsOf(X), wordsOf(Opcode == Instruction::FSub ? negate(Y) : Y)));
  }

  Shadow math(BmoaMath Function, const Shadow &X, const Shadow &Y) override {
    // A check may have set another direction. If the program has, wide is spoiled anyway.
    if (Function == BMOA_MATH_rint)
      Function = BMOA_MATH_roundeven;
    if (isPaired(X.Native)) {
      if (std::optional<Words> Result = Pairs.math(Function, wordsOf(X), wordsOf(Y)))
        return paired(*Result);
    } else if (Intrinsic::ID ID = intrinsicOf(Function)) {
      Value *Operands[] = {X.Parts[0], Y.Parts[0]};
      return {X.Native,
              {B.CreateIntrinsic(wordOf(X.Native), ID, ArrayRef(Operands, arityOf(Function)))}};
    }
    if (!X.Native->isVectorTy())
      return callMath(Function, X, Y);
    Shadow Result = X;
    for (unsigned Lane = 0; Lane < laneCount(X.Native); ++Lane) {
      Value *Index = B.getInt32(Lane);
      Result = insert(Result, callMath(Function, extract(X, Index), extract(Y, Index)), Index);
    }
    return Result;
  }

  Shadow convert(const Shadow &X, Type *To) override {
    if (isPaired(X.Native) && isPaired(To))
      return paired(Pairs.convert(wordsOf(X), To));
    return fromWord(X.Parts[0], To);
  }

  Shadow roundIf(Value *Condition, const Shadow &X) override {
    return select(Condition, exact(nearest(X)), X);
  }

  Shadow roundCastIf(Value *Condition, const Shadow &X) override {
    return select(Condition, exact(classify(X)), X);
  }

  Value *leak(Value *Native, const Shadow &X, Value *Factor) override {
    Type *T = X.Native, *Word = wordOf(T);
    Factor = B.CreateFPCast(Factor, Word->getScalarType());
    if (T->isVectorTy())
      Factor = B.CreateVectorSplat(laneCount(T), Factor);
    Value *Nearest = isPaired(T) ? X.Parts[0] : B.CreateFPExt(B.CreateFPTrunc(X.Parts[0], T), Word);
    Value *Rest = isPaired(T) ? X.Parts[1] : B.CreateFSub(X.Parts[0], Nearest);
    Value *Moved =
        B.CreateFPTrunc(isa<Constant>(Rest) ? B.CreateFAdd(B.CreateFMul(Factor, Rest), Nearest)
                                            : Pairs.multiplyAdd(Factor, Rest, Nearest),
                        T);
    // The NaN that switches this off saves a branch.
    return B.CreateSelect(B.CreateFCmpORD(Moved, Moved), Moved, Native);
  }

  Shadow fromInteger(Value *Integer, bool Signed, Type *To) override {
    if (isPaired(To))
      return paired(Pairs.fromInteger(Integer, Signed, To));
    return {
        To,
        {B.CreateCast(Signed ? Instruction::SIToFP : Instruction::UIToFP, Integer, wordOf(To))}};
  }

  Value *toInteger(const Shadow &X, bool Signed, Value *Native) override {
    Type *Integer = Native->getType();
    Value *High = X.Parts[0];
    double Limit = std::ldexp(1, static_cast<int>(Integer->getScalarSizeInBits()) - Signed);
    Value *Fits =
        B.CreateAnd(B.CreateFCmpOLT(High, ConstantFP::get(High->getType(), Limit)),
                    B.CreateFCmpOGE(High, ConstantFP::get(High->getType(), Signed ? -Limit : 0)));
    Value *Result =
        isPaired(X.Native)
            ? B.CreateTrunc(Pairs.toInteger(wordsOf(X), Signed), Integer)
            : B.CreateCast(Signed ? Instruction::FPToSI : Instruction::FPToUI, High, Integer);
    return B.CreateSelect(Fits, Result, Native);
  }

  Value *compare(CmpInst::Predicate Predicate, const Shadow &X, const Shadow &Y) override {
    return isPaired(X.Native) ? Pairs.compare(Predicate, wordsOf(X), wordsOf(Y))
                              : B.CreateFCmp(Predicate, X.Parts[0], Y.Parts[0]);
  }

  Value *classify(const Shadow &X) override { return B.CreateFPCast(X.Parts[0], X.Native); }

private:
  Shadow fromWord(Value *Word, Type *Native) {
    Word = B.CreateFPCast(Word, wordOf(Native));
    return isPaired(Native) ? paired(DoubleWord::of(Word)) : Shadow{Native, {Word}};
  }

  /// The nearest native value, also where a check makes the processor round in one direction.
  Value *nearest(const Shadow &X) {
    Type *T = X.Native;
    Value *Near = B.CreateFPCast(X.Parts[0], T);
    if (formatOf(T) != BMOA_TYPE_FLOAT && formatOf(T) != BMOA_TYPE_DOUBLE)
      return Near;
    Value *Rest =
        isPaired(T) ? X.Parts[1] : B.CreateFSub(X.Parts[0], B.CreateFPExt(Near, wordOf(T)));
    // The neighbour is nearer if the rest is more than half of the way to it.
    Value *Bits = B.CreateBitCast(Near, bitsOf(T));
    Value *Signs = B.CreateXor(Bits, B.CreateBitCast(B.CreateFPCast(Rest, T), bitsOf(T)));
    Value *Step = B.CreateOr(B.CreateAShr(Signs, T->getScalarSizeInBits() - 1), 1);
    Value *Next = B.CreateBitCast(B.CreateAdd(Bits, Step), T);
    Value *Gap = B.CreateFPCast(B.CreateFSub(Next, Near), wordOf(T));
    Value *Twice = B.CreateUnaryIntrinsic(Intrinsic::fabs, B.CreateFAdd(Rest, Rest));
    return B.CreateSelect(B.CreateFCmpOGT(Twice, B.CreateUnaryIntrinsic(Intrinsic::fabs, Gap)),
                          Next, Near);
  }

  /// Leaving the range must raise the processor's flags, which folding a constant would not.
  Shadow keepUnfolded(Shadow X) {
    constexpr int LargestSafeExponent = 400;
    const APFloat *High = nullptr;
    if (PatternMatch::match(X.Parts[0], PatternMatch::m_APFloat(High)) && High->isFiniteNonZero() &&
        X.Parts[0]->getType()->getScalarType()->isDoubleTy() &&
        std::abs(ilogb(*High)) > LargestSafeExponent)
      X.Parts[0] = B.CreateArithmeticFence(X.Parts[0], X.Parts[0]->getType());
    return X;
  }

  Value *callPure(const Import &Function, ArrayRef<Value *> Arguments) {
    CallInst *Call = callRuntime(B, Function, Arguments);
    Call->setOnlyAccessesInaccessibleMemory();
    return Call;
  }

  Shadow callMath(BmoaMath Function, const Shadow &X, const Shadow &Y) {
    Value *Name = B.getInt32(Function);
    if (!isPaired(X.Native))
      return fromWord(callPure(BMOA_IMPORT(bmoa_wide_math_single),
                               {Name, B.CreateFPExt(X.Parts[0], B.getDoubleTy()),
                                B.CreateFPExt(Y.Parts[0], B.getDoubleTy())}),
                      X.Native);
    if (X.Native->isDoubleTy()) {
      Value *Pair = callPure(BMOA_IMPORT(bmoa_wide_math_pair),
                             {Name, X.Parts[0], X.Parts[1], Y.Parts[0], Y.Parts[1]});
      return eachPart(X.Native, [&](unsigned Part) { return B.CreateExtractValue(Pair, Part); });
    }
    Value *Buffer = createLocal(F, 4 * LongWord);
    for (unsigned Index = 0; Index < 4; ++Index)
      B.CreateStore((Index < 2 ? X : Y).Parts[Index % 2], offset(Buffer, Index * LongWord));
    callRuntime(B, BMOA_IMPORT(bmoa_wide_math_long),
                {Name, B.getInt32(formatOf(X.Native)), Buffer});
    return eachPart(X.Native, [&](unsigned Part) {
      return B.CreateLoad(X.Native, offset(Buffer, Part * LongWord));
    });
  }

  DoubleWord Pairs;
};

} // namespace

std::unique_ptr<Lowering> lowerToWide(Function &F, IRBuilderBase &B, const LoopInfo &, Runtime &) {
  return std::make_unique<WideLowering>(F, B);
}

} // namespace bmoa
