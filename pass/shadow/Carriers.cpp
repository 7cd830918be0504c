#include "shadow/Carriers.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace bmoa {
namespace {

using Values = DenseSet<const Value *>;

bool isBytes(const Type *T) {
  if (T->isAggregateType())
    return !T->isScalableTy() && (holdsFloats(T) || any_of(T->subtypes(), isBytes));
  return !isa<ScalableVectorType>(T) && T->isIntOrIntVectorTy() &&
         T->getScalarSizeInBits() % 8 == 0;
}

bool isWord(const Type *T) {
  return isBytes(T) && (!T->isIntegerTy() || T->getIntegerBitWidth() >= 32);
}

StringRef accessedType(const Instruction &Access) {
  const MDNode *Tag = Access.getMetadata(LLVMContext::MD_tbaa);
  const auto *Type = Tag ? dyn_cast<MDNode>(Tag->getOperand(1)) : nullptr;
  const auto *Name = Type ? dyn_cast<MDString>(Type->getOperand(0)) : nullptr;
  return Name ? Name->getString() : "";
}

bool accessesFloat(const Instruction &Access) {
  return is_contained({"float", "double", "long double", "_Float16"}, accessedType(Access));
}

bool isPlainCall(const Value *V) {
  const auto *Call = dyn_cast<CallBase>(V);
  return Call && !isa<IntrinsicInst>(Call) && !Call->isInlineAsm() && !Call->isMustTailCall() &&
         !onlyPrints(*Call) && !mathOf(*Call) && !Call->hasFnAttr(ModelledAttribute);
}

/// A constant that sets, clears or flips the signs of floats or doubles.
bool isSignMask(const Value *V) {
  const APInt *Mask = nullptr;
  if (!match(V, m_APInt(Mask)) || Mask->getBitWidth() % 32)
    return false;
  APInt Signs = APInt::getSplat(Mask->getBitWidth(), APInt::getSignMask(32));
  return Mask->isSubsetOf(Signs) || (~*Mask).isSubsetOf(Signs);
}

bool isBitwise(const User *U) {
  return isa<Instruction>(U) && cast<Instruction>(U)->isBitwiseLogicOp();
}

/// The moves that copying a struct is made of, and changes of sign.
bool copiesBytes(const Use &Operand) {
  const User *U = Operand.getUser();
  if (!isBitwise(U))
    return movesBytes(Operand);
  return isSignMask(U->getOperand(1)) || match(U, m_And(m_Value(), m_SpecificInt(UINT32_MAX))) ||
         match(U, m_And(m_Value(), m_SpecificInt(~uint64_t{UINT32_MAX}))) ||
         match(U, m_c_Or(m_ZExt(m_Value()), m_Value())) ||
         match(U, m_c_Or(m_Shl(m_Value(), m_SpecificInt(32)), m_Value()));
}

/// Adds all that flows into the set through `Follows`.
void addOrigins(Values &Set, function_ref<bool(const Use &)> Follows) {
  SmallVector<const Value *> Work(Set.begin(), Set.end());
  while (!Work.empty())
    if (const auto *I = dyn_cast<Instruction>(Work.pop_back_val()))
      for (const Use &Operand : I->operands())
        if (isBytes(Operand->getType()) && Follows(Operand) && Set.insert(Operand).second)
          Work.push_back(Operand);
}

bool computesOnWhole(const Use &Operand) {
  const auto *I = cast<Instruction>(Operand.getUser());
  return isa<ICmpInst, SwitchInst, GetElementPtrInst, SExtInst, SIToFPInst, UIToFPInst>(I) ||
         (isa<BinaryOperator>(I) && !I->isShift() && !I->isBitwiseLogicOp());
}

/// As in a test of the sign.
bool looksAtBits(const User *U) {
  return cast<Instruction>(U)->isShift() || isBitwise(U);
}

} // namespace

bool accessesInteger(const Instruction &Access) {
  StringRef Type = accessedType(Access);
  return is_contained({"int", "long", "long long", "short", "bool", "_Bool", "any pointer"},
                      Type) ||
         Type.starts_with("_ZTS") || Type.starts_with("p1 ") || Type.starts_with("p2 ");
}

bool movesBytes(const Use &Operand) {
  const auto *I = cast<Instruction>(Operand.getUser());
  if (!isBytes(I->getType()) && !isNumber(I))
    return false;
  const APInt *Shift = nullptr;
  if (I->isLogicalShift())
    return Operand.getOperandNo() == 0 && match(I->getOperand(1), m_APInt(Shift)) &&
           Shift->urem(16) == 0 && Shift->ult(Shift->getBitWidth());
  if (isa<SelectInst>(I))
    return Operand.getOperandNo() != 0;
  if (isa<ExtractElementInst, InsertElementInst>(I))
    return Operand.getOperandNo() + 1 != I->getNumOperands();
  return I->isBitwiseLogicOp() || isa<PHINode, FreezeInst, BitCastInst, TruncInst, ZExtInst,
                                      ShuffleVectorInst, ExtractValueInst, InsertValueInst>(I);
}

/// What becomes of a function's integers.
struct Carriers::Demand {
  Values AsNumbers; ///< turned into floating-point values
  Values Leaving;   ///< stored, passed or returned, maybe after any bitwise logic
  Values Copied;    ///< the same, after nothing but copying
  Values Computed;  ///< plainly used as integers
};

Carriers::Demand Carriers::demandIn(const Function &F) const {
  Demand Result;
  for (const Instruction &I : instructions(F)) {
    for (const Use &Operand : I.operands()) {
      if (!isBytes(Operand->getType()))
        continue;
      const auto *Call = isPlainCall(&I) ? cast<CallBase>(&I) : nullptr;
      bool IsPassed = Call && Call->isArgOperand(&Operand) && passes(*Call, Operand.getOperandNo());
      bool IsStored = isa<StoreInst>(I) && !I.isAtomic() && !accessesInteger(I);
      if ((isNumber(&I) && movesBytes(Operand)) || (IsStored && accessesFloat(I)) ||
          (IsPassed && Call->paramHasAttr(Operand.getOperandNo(), Attribute::NoUndef)))
        Result.AsNumbers.insert(Operand);
      if (IsStored || IsPassed || (isa<ReturnInst>(I) && isWord(Operand->getType())))
        Result.Copied.insert(Operand);
      if (computesOnWhole(Operand))
        Result.Computed.insert(Operand);
    }
  }
  Result.Leaving = Result.Copied;
  addOrigins(Result.AsNumbers, movesBytes);
  addOrigins(Result.Leaving, movesBytes);
  addOrigins(Result.Copied, copiesBytes);
  addOrigins(Result.Computed, [](const Use &Operand) {
    return movesBytes(Operand) && isa<PHINode, SelectInst, ZExtInst>(Operand.getUser());
  });
  return Result;
}

const Function *Carriers::knownCallee(const CallBase &Call) const {
  const Function *Callee = Call.getCalledFunction();
  return Instrumented.contains(Callee) && Callee->hasExactDefinition() ? Callee : nullptr;
}

/// Clang marks scalar arguments noundef, but not the integers that stand for structs.
bool Carriers::passes(const CallBase &Call, unsigned Argument) const {
  const Function *Callee = Call.getCalledFunction();
  if (Callee && Argument < Callee->arg_size() && contains(Callee->getArg(Argument)))
    return true;
  return !Call.paramHasAttr(Argument, Attribute::NoUndef) &&
         isWord(Call.getArgOperand(Argument)->getType());
}

/// Whether the value is known to come from floating-point values, or to become one.
bool Carriers::isSure(const Value &Source, const Demand &Wanted) const {
  if (holdsFloats(Source.getType()))
    return true;
  if (isa<BitCastInst>(Source))
    return isNumber(cast<BitCastInst>(Source).getOperand(0));
  if (isa<LoadInst>(Source) && accessesFloat(cast<LoadInst>(Source)))
    return true;
  if (!isPlainCall(&Source))
    return isa<LoadInst, Argument, AtomicCmpXchgInst, AtomicRMWInst>(Source) &&
           Wanted.AsNumbers.contains(&Source);
  const auto &Call = cast<CallBase>(Source);
  if (Wanted.AsNumbers.contains(&Source))
    return true;
  if (Instrumented.contains(Call.getCalledFunction()))
    return Punning.contains(Call.getCalledFunction());
  return isWord(Call.getType()) && any_of(Call.args(), [](const Value *V) { return isNumber(V); });
}

void Carriers::spread(const Value &Source, bool Sure, const Demand &Wanted) {
  SmallVector<const Value *> Work;
  if (Found.insert(&Source).second)
    Work.push_back(&Source);
  while (!Work.empty())
    for (const Use &Operand : Work.pop_back_val()->uses()) {
      const auto *U = cast<Instruction>(Operand.getUser());
      if (isa<ReturnInst>(U)) {
        Returning.insert(U->getFunction());
        if (Sure)
          Punning.insert(U->getFunction());
      }
      bool Follows = !isBitwise(U) || copiesBytes(Operand) || Wanted.AsNumbers.contains(U) ||
                     (Sure && Wanted.Leaving.contains(U));
      if (Follows && !isNumber(U) && movesBytes(Operand) && Found.insert(U).second)
        Work.push_back(U);
    }
}

/// Two floats may travel as one double, so the moves on both sides of such a cast carry bytes.
void Carriers::addReshaped(const Instruction &Cast) {
  for (bool Forward : {true, false}) {
    Values Seen;
    SmallVector<const Value *> Work{Forward ? &Cast : Cast.getOperand(0)};
    while (!Work.empty()) {
      const Value *V = Work.pop_back_val();
      const auto *I = dyn_cast<Instruction>(V);
      bool Moves = I && any_of(I->operands(), movesBytes);
      if (!isNumber(V) || !(Moves || isa<LoadInst, Argument>(V)) || !Seen.insert(V).second)
        continue;
      Found.insert(V);
      if (Forward)
        Work.append(V->user_begin(), V->user_end());
      else if (Moves)
        Work.append(I->value_op_begin(), I->value_op_end());
    }
  }
}

void Carriers::analyze(const Function &F) {
  Demand Wanted = demandIn(F);
  SmallVector<const Value *> Candidates;
  for (const Argument &Parameter : F.args())
    Candidates.push_back(&Parameter);
  for (const Instruction &I : instructions(F)) {
    Candidates.push_back(&I);
    if (isa<BitCastInst>(I) && isNumber(&I) && isNumber(I.getOperand(0)) &&
        formatOf(I.getType()) != formatOf(I.getOperand(0)->getType()))
      addReshaped(I);
  }
  erase_if(Candidates, [](const Value *V) { return !isBytes(V->getType()); });

  for (const Value *V : Candidates)
    if (isSure(*V, Wanted))
      spread(*V, true, Wanted);
  for (const Value *V : Candidates) {
    const auto *Load = dyn_cast<LoadInst>(V);
    bool Untyped = Load && !Load->isAtomic() && !accessesInteger(*Load);
    bool Coerced = isWord(V->getType()) &&
                   (isa<Argument>(V) ? !cast<Argument>(V)->hasAttribute(Attribute::NoUndef)
                                     : isPlainCall(V) && mayReturnCarrier(*cast<CallBase>(V)));
    bool Inspected = any_of(
        V->users(), [&](const User *U) { return looksAtBits(U) || Wanted.AsNumbers.contains(U); });
    bool OnlyCopied = Wanted.Copied.contains(V) && !Wanted.Computed.contains(V);
    if (((Untyped || Coerced) && OnlyCopied) || (Coerced && Inspected && isa<CallBase>(V)))
      spread(*V, false, Wanted);
  }
}

bool Carriers::mayReturnCarrier(const CallBase &Call) const {
  const Function *Callee = knownCallee(Call);
  return !Call.hasRetAttr(Attribute::NoUndef) && (!Callee || returnsCarrier(*Callee));
}

/// Callees come first, so that their callers know what they take and give. In a cycle of calls one
/// is not known yet, and a second round makes up for that.
Carriers::Carriers(ArrayRef<Function *> Functions) {
  Instrumented.insert(Functions.begin(), Functions.end());
  Values Seen;
  DenseMap<const Function *, bool> Done;
  SmallVector<const Function *> Work(Functions.begin(), Functions.end());
  SmallVector<const Function *> Again;
  while (!Work.empty()) {
    const Function *F = Work.back();
    if (!Seen.insert(F).second) {
      if (!std::exchange(Done[F], true))
        analyze(*F);
      Work.pop_back();
      continue;
    }
    for (const Instruction &I : instructions(*F)) {
      const Function *Callee = isa<CallBase>(I) ? cast<CallBase>(I).getCalledFunction() : nullptr;
      if (Instrumented.contains(Callee) && !Seen.contains(Callee))
        Work.push_back(Callee);
      else if (Seen.contains(Callee) && !Done.lookup(Callee) &&
               (Again.empty() || Again.back() != F))
        Again.push_back(F);
    }
  }
  for (const Function *F : Again)
    analyze(*F);
}

} // namespace bmoa
