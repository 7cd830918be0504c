// A shadow is one pointer a lane, to a number in the function's frame. Each operation writes a slot
// of its own, which therefore holds until that operation runs again: only values that cross the
// back edge of a loop have to be copied.
#include "shadow/Lowering.h"
#include "shadow/MpfrSlots.h"

#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace bmoa {
namespace {

class MpfrLowering final : public Lowering {
public:
  MpfrLowering(Function &F, IRBuilderBase &B, const LoopInfo &Loops)
      : Lowering(F, B), Loops(Loops), Slots(F) {}

  SmallVector<Type *, 2> partTypes(Type *Native) override {
    return SmallVector<Type *, 2>(laneCount(Native), B.getPtrTy());
  }

  Shadow exact(Value *Native) override {
    return eachLane(Native->getType(), [&](unsigned Lane) {
      Value *Scalar = laneOf(B, Native, Lane);
      return isa<Constant>(Scalar) ? constant(Scalar) : set(Scalar);
    });
  }

  std::optional<Shadow> spoiled(Value *Native) override {
    return eachLane(Native->getType(), [&](unsigned Lane) {
      Value *Number = set(laneOf(B, Native, Lane));
      callRuntime(B, BMOA_IMPORT(bmoa_mpfr_spoil), {Number});
      return Number;
    });
  }

  Shadow load(Value *Address, Value *Native) override {
    return eachLane(Native->getType(), [&](unsigned Lane) {
      return compute(BMOA_IMPORT(bmoa_mpfr_load), laneInMemory(Address, Native, Lane));
    });
  }

  void store(Value *Address, Value *Native, const Shadow &X) override {
    for (auto [Lane, Number] : enumerate(X.Parts)) {
      SmallVector<Value *> Arguments{Number};
      Arguments.append(laneInMemory(Address, Native, Lane));
      callRuntime(B, BMOA_IMPORT(bmoa_mpfr_store), Arguments);
    }
  }

  Shadow negate(const Shadow &X) override {
    return eachLane(X.Native, [&](unsigned Lane) {
      return compute(BMOA_IMPORT(bmoa_mpfr_neg), {X.Parts[Lane]});
    });
  }

  Shadow arithmetic(unsigned Opcode, const Shadow &X, const Shadow &Y) override {
    Import Operation = Opcode == Instruction::FAdd   ? BMOA_IMPORT(bmoa_mpfr_add)
                       : Opcode == Instruction::FSub ? BMOA_IMPORT(bmoa_mpfr_sub)
                       : Opcode == Instruction::FMul ? BMOA_IMPORT(bmoa_mpfr_mul)
                                                     : BMOA_IMPORT(bmoa_mpfr_div);
    return eachLane(X.Native, [&](unsigned Lane) {
      return compute(Operation, {X.Parts[Lane], Y.Parts[Lane]});
    });
  }

  Shadow math(BmoaMath Function, const Shadow &X, const Shadow &Y) override {
    return eachLane(X.Native, [&](unsigned Lane) {
      return compute(BMOA_IMPORT(bmoa_mpfr_math),
                     {B.getInt32(Function), X.Parts[Lane], Y.Parts[Lane]});
    });
  }

  Shadow convert(const Shadow &X, Type *To) override { return {To, X.Parts}; }

  Shadow roundIf(Value *Condition, const Shadow &X) override {
    Condition = B.CreateFreeze(Condition);
    return eachLane(X.Native, [&](unsigned Lane) {
      return compute(BMOA_IMPORT(bmoa_mpfr_round),
                     {X.Parts[Lane], format(X.Native), laneOf(B, Condition, Lane)});
    });
  }

  Value *leak(Value *Native, const Shadow &X, Value *) override {
    return fromLanes(B, X.Native, [&](unsigned Lane) {
      B.CreateStore(laneOf(B, Native, Lane), scratch());
      callRuntime(B, BMOA_IMPORT(bmoa_mpfr_leak), {X.Parts[Lane], format(X.Native), scratch()});
      return B.CreateLoad(X.Native->getScalarType(), scratch());
    });
  }

  Shadow fromInteger(Value *Integer, bool Signed, Type *To) override {
    return eachLane(To, [&](unsigned Lane) {
      Value *Word = B.CreateIntCast(laneOf(B, Integer, Lane), B.getInt64Ty(), Signed);
      return compute(BMOA_IMPORT(bmoa_mpfr_from_integer), {Word, B.getInt1(Signed)});
    });
  }

  Value *toInteger(const Shadow &X, bool Signed, Value *Native) override {
    Type *Integer = Native->getType()->getScalarType();
    return fromLanes(B, Native->getType(), [&](unsigned Lane) {
      return B.CreateTrunc(
          callRuntime(B, BMOA_IMPORT(bmoa_mpfr_to_integer),
                      {X.Parts[Lane], laneOf(B, Native, Lane),
                       B.getInt32(Integer->getIntegerBitWidth()), B.getInt1(Signed)}),
          Integer);
    });
  }

  Value *compare(CmpInst::Predicate Predicate, const Shadow &X, const Shadow &Y) override {
    static_assert(+CmpInst::FCMP_OEQ == BMOA_EQUAL && +CmpInst::FCMP_OGT == BMOA_GREATER &&
                  +CmpInst::FCMP_OLT == BMOA_LESS && +CmpInst::FCMP_UNO == BMOA_UNORDERED);
    return fromLanes(B, CmpInst::makeCmpResultType(X.Native), [&](unsigned Lane) {
      Value *Order = callRuntime(B, BMOA_IMPORT(bmoa_mpfr_compare), {X.Parts[Lane], Y.Parts[Lane]});
      return B.CreateIsNotNull(B.CreateAnd(Order, Predicate));
    });
  }

  Value *classify(const Shadow &X) override {
    Value *Result = scratch();
    return fromLanes(B, X.Native, [&](unsigned Lane) {
      callRuntime(B, BMOA_IMPORT(bmoa_mpfr_classify), {X.Parts[Lane], format(X.Native), Result});
      return B.CreateLoad(X.Native->getScalarType(), Result);
    });
  }

  // Conditions are frozen, since the program may select on poison that it never uses.
  Shadow select(Value *Condition, const Shadow &X, const Shadow &Y) override {
    Condition = B.CreateFreeze(Condition);
    return eachLane(X.Native, [&](unsigned Lane) {
      return B.CreateSelect(laneOf(B, Condition, Lane), X.Parts[Lane], Y.Parts[Lane]);
    });
  }

  Shadow extract(const Shadow &Vector, Value *Index) override {
    Value *Number = Vector.Parts[0];
    for (unsigned Lane = 1; Lane < Vector.Parts.size(); ++Lane)
      Number = selectIfLane(Index, Lane, Vector.Parts[Lane], Number);
    return {Vector.Native->getScalarType(), {Number}};
  }

  Shadow insert(const Shadow &Vector, const Shadow &Scalar, Value *Index) override {
    return eachLane(Vector.Native, [&](unsigned Lane) {
      return selectIfLane(Index, Lane, Scalar.Parts[0], Vector.Parts[Lane]);
    });
  }

  Shadow shuffle(const Shadow &X, const Shadow &Y, ArrayRef<int> Mask) override {
    Type *Result = FixedVectorType::get(X.Native->getScalarType(), Mask.size());
    return eachLane(Result, [&](unsigned Lane) {
      unsigned Source = std::max(Mask[Lane], 0);
      return Source < X.Parts.size() ? X.Parts[Source] : Y.Parts[Source - X.Parts.size()];
    });
  }

  void finish(ArrayRef<PHINode *> Phis) override { Slots.allocate(Phis, Loops); }

private:
  static Shadow eachLane(Type *Native, function_ref<Value *(unsigned)> Make) {
    Shadow Result{Native, {}};
    for (unsigned Lane = 0; Lane < laneCount(Native); ++Lane)
      Result.Parts.push_back(Make(Lane));
    return Result;
  }

  /// Room for one native value.
  Value *scratch() { return Scratch ? Scratch : Scratch = createLocal(F, sizeof(long double)); }

  Value *format(Type *Native) { return B.getInt32(formatOf(Native)); }

  /// Calls a function whose first argument is its result.
  Value *compute(const Import &Operation, ArrayRef<Value *> Operands) {
    SmallVector<Value *> Arguments{Slots.create()};
    Arguments.append(Operands.begin(), Operands.end());
    callRuntime(B, Operation, Arguments);
    return Arguments[0];
  }

  /// The type and the two words of bits.
  SmallVector<Value *> describe(Value *Scalar) {
    unsigned Width = Scalar->getType()->getScalarSizeInBits();
    Value *Bits = B.CreateBitCast(Scalar, B.getIntNTy(Width));
    return {format(Scalar->getType()), Bits, Width > 64 ? B.CreateLShr(Bits, 64) : B.getInt64(0)};
  }

  SmallVector<Value *> laneInMemory(Value *Address, Value *Native, unsigned Lane) {
    SmallVector<Value *> Arguments = describe(laneOf(B, Native, Lane));
    Arguments.push_back(offset(Address, Lane * Native->getType()->getScalarSizeInBits() / 8));
    return Arguments;
  }

  Value *set(Value *Scalar) { return compute(BMOA_IMPORT(bmoa_mpfr_set), describe(Scalar)); }

  /// Sets it once for a whole nest of loops.
  Value *constant(Value *Scalar) {
    if (isa<UndefValue>(Scalar))
      Scalar = Constant::getNullValue(Scalar->getType());
    const Loop *Inner = Loops.getLoopFor(B.GetInsertBlock());
    BasicBlock *Before = Inner ? Inner->getOutermostLoop()->getLoopPredecessor() : nullptr;
    if (!Before)
      return set(Scalar);
    Value *&Known = Constants[{Before, Scalar}];
    if (!Known) {
      IRBuilderBase::InsertPointGuard Guard(B);
      B.SetInsertPoint(Before->getTerminator());
      Known = set(Scalar);
    }
    return Known;
  }

  Value *selectIfLane(Value *Index, unsigned Lane, Value *X, Value *Y) {
    if (const auto *Fixed = dyn_cast<ConstantInt>(Index))
      return Fixed->equalsInt(Lane) ? X : Y;
    return B.CreateSelect(B.CreateICmpEQ(B.CreateZExtOrTrunc(B.CreateFreeze(Index), B.getInt32Ty()),
                                         B.getInt32(Lane)),
                          X, Y);
  }

  const LoopInfo &Loops;
  MpfrSlots Slots;
  Value *Scratch = nullptr;
  DenseMap<std::pair<BasicBlock *, Value *>, Value *> Constants;
};

} // namespace

std::unique_ptr<Lowering> lowerToMpfr(Function &F, IRBuilderBase &B, const LoopInfo &Loops,
                                      Runtime &) {
  return std::make_unique<MpfrLowering>(F, B, Loops);
}

} // namespace bmoa
