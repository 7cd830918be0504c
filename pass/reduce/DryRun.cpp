// Makes the dry run of a piece: a strict copy that leaves memory to the runtime, keeps each value
// in a slot, and tells of whatever would make a result undefined.
#include "abi/dry.h"
#include "reduce/Reduce.h"
#include "toggles/Toggles.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <cmath>

using namespace llvm;

namespace bmoa {
namespace {

class DryRun {
public:
  explicit DryRun(Function &F)
      : F(F), M(*F.getParent()), Dry(newThunk(F, "bmoa.dry")), Builder(F.getContext()) {}

  Function *make() {
    Entry = BasicBlock::Create(F.getContext(), "", Dry);
    Builder.SetInsertPoint(Entry);
    DenseMap<Value *, uint64_t> Offsets;
    ValueToValueMapTy Copies;
    Slots Layout(F);
    for (auto [Held, Offset] : Layout.Offsets)
      if (isa<Argument>(Held))
        Copies[Held] = Builder.CreateAlignedLoad(Held->getType(), slotAt(Offset), Align());
    for (Argument &Parameter : F.args())
      checkArgument(Parameter, Copies[&Parameter]);
    for (BasicBlock &Block : F)
      Copies[&Block] = CloneBasicBlock(&Block, Copies, "", Dry);
    Builder.CreateBr(Entry->getNextNode());
    for (auto [Held, Offset] : Layout.Offsets)
      Offsets[Copies[Held]] = Offset;

    SmallVector<Instruction *> Copied;
    for (BasicBlock &Block : drop_begin(*Dry))
      for (Instruction &I : Block) {
        I.setDebugLoc({});
        I.dropUnknownNonDebugMetadata();
        RemapInstruction(&I, Copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
        Copied.push_back(&I);
      }
    for (Instruction *I : Copied)
      instrument(*I, Offsets.lookup(I));
    for (auto [Old, New] : Replaced) {
      if (New)
        Old->replaceAllUsesWith(New);
      Old->eraseFromParent();
    }
    for (Instruction &I : make_early_inc_range(instructions(*Dry)))
      if (isMultiplyAdd(I))
        splitMultiplyAdd(cast<CallInst>(I));
    Dry->setLinkage(GlobalValue::InternalLinkage);
    Dry->addFnAttr(Attribute::NoInline);
    Dry->addFnAttr(Attribute::OptimizeNone);
    return Dry;
  }

private:
  Value *slotAt(uint64_t Offset) {
    return Builder.CreatePtrAdd(Dry->getArg(0), Builder.getInt64(Offset));
  }

  void call(StringRef Name, SmallVector<Value *> Arguments) {
    SmallVector<Type *> Types;
    for (Value *&Given : Arguments) {
      if (Given->getType()->isIntegerTy())
        Given = Builder.CreateZExtOrTrunc(Given, Builder.getInt64Ty());
      Types.push_back(Given->getType());
    }
    Builder.CreateCall(M.getOrInsertFunction(("bmoa_dry_" + Name).str(),
                                             FunctionType::get(Builder.getVoidTy(), Types, false)),
                       Arguments);
  }

  void noteIf(Value *Happens, BmoaHazard Hazard) {
    if (Happens->getType()->isVectorTy())
      Happens = Builder.CreateOrReduce(Happens);
    call("note", {Builder.CreateSelect(Happens, Builder.getInt64(Hazard), Builder.getInt64(0))});
  }

  void noteClass(Value *V, FPClassTest Denied) {
    if (Denied && V->getType()->isFPOrFPVectorTy())
      noteIf(Builder.createIsFPClass(V, Denied), BMOA_HAZARD_NOT_FINITE);
  }

  void checkArgument(const Argument &Parameter, Value *Given) {
    noteClass(Given, Parameter.getNoFPClass());
    if (Given->getType()->isPointerTy())
      call("relate", {Given, Given});
  }

  /// The pointer from outside, from memory or from an alloca that this one was computed from.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the address's computation
  Value *baseOf(Value *Pointer) {
    if (Value *Known = Bases.lookup(Pointer))
      return Known;
    if (auto *Step = dyn_cast<GEPOperator>(Pointer))
      return baseOf(Step->getPointerOperand());
    if (!isa<PHINode, SelectInst>(Pointer))
      return Pointer;
    auto *Choice = cast<Instruction>(Pointer);
    Instruction *Base = Choice->clone();
    Base->insertInto(Choice->getParent(), Choice->getIterator());
    Bases[Pointer] = Base;
    for (Use &Option : Base->operands())
      if (Option->getType()->isPointerTy())
        Option = baseOf(Option);
    return Base;
  }

  /// A variable to pass a value of this type through, and its fields.
  std::pair<Value *, Constant *> bufferFor(Type *T) {
    auto [Known, IsNew] = Buffers.try_emplace(T);
    if (IsNew)
      Known->second = {IRBuilder<>(Entry, Entry->begin()).CreateAlloca(T),
                       fieldsOf(scalarsOf(T, M), M)};
    return Known->second;
  }

  /// Returns what stands for the instruction's value.
  Value *redirectMemory(Instruction &I) {
    Value *New = nullptr;
    if (Value *Address = getLoadStorePointerOperand(&I)) {
      auto [Buffer, Fields] = bufferFor(getLoadStoreType(&I));
      auto *Store = dyn_cast<StoreInst>(&I);
      if (Store)
        Builder.CreateStore(Store->getValueOperand(), Buffer);
      call(Store ? "store" : "load", {baseOf(Address), Address, Fields, Buffer});
      New = Store ? nullptr : Builder.CreateLoad(I.getType(), Buffer);
      if (Value *Moved = Store ? Store->getValueOperand() : New; Moved->getType()->isPointerTy())
        call("relate", {baseOf(Moved), Moved});
    } else if (auto *Move = dyn_cast<MemTransferInst>(&I)) {
      call("move", {baseOf(Move->getRawDest()), Move->getRawDest(), baseOf(Move->getRawSource()),
                    Move->getRawSource(), Move->getLength()});
    } else if (auto *Fill = dyn_cast<MemSetInst>(&I)) {
      call("fill",
           {baseOf(Fill->getRawDest()), Fill->getRawDest(), Fill->getValue(), Fill->getLength()});
    } else if (auto *Return = dyn_cast<ReturnInst>(&I)) {
      if (Value *Result = Return->getReturnValue()) {
        noteClass(Result, F.getAttributes().getRetNoFPClass());
        Builder.CreateAlignedStore(Result, Dry->getArg(0), Align());
      }
      Builder.CreateRetVoid();
    } else if (!isa<AssumeInst>(I)) {
      return &I;
    }
    Replaced.emplace_back(&I, New);
    return New;
  }

  /// Pointers that are ordered or subtracted must keep their distance in a test.
  void relatePointers(Instruction &I) {
    auto *Comparison = dyn_cast<ICmpInst>(&I);
    if (I.getOpcode() != Instruction::Sub && (!Comparison || Comparison->isEquality()))
      return;
    SmallVector<Value *> Pointers;
    for (Value *Operand : I.operands()) {
      if (auto *Cast = dyn_cast<PtrToIntOperator>(Operand))
        Operand = Cast->getPointerOperand();
      if (Operand->getType()->isPointerTy())
        Pointers.push_back(Operand);
    }
    if (Pointers.size() == 2)
      for (Value *Pointer : Pointers)
        call("relate", {baseOf(Pointers[0]), Pointer});
  }

  void checkWrapping(Instruction &I, Intrinsic::ID Signed, Intrinsic::ID Unsigned) {
    for (auto [Promised, Id] :
         {std::pair(I.hasNoSignedWrap(), Signed), std::pair(I.hasNoUnsignedWrap(), Unsigned)})
      if (Promised)
        noteIf(Builder.CreateExtractValue(
                   Builder.CreateBinaryIntrinsic(Id, I.getOperand(0), I.getOperand(1)), 1),
               BMOA_HAZARD_OVERFLOW);
  }

  void checkBelow(Value *V, uint64_t Limit) {
    noteIf(Builder.CreateICmpUGE(V, ConstantInt::get(V->getType(), Limit)), BMOA_HAZARD_OVERFLOW);
  }

  void checkConversion(Instruction &I) {
    bool Signed = isa<FPToSIInst>(I);
    Value *Number = I.getOperand(0);
    double Limit = std::ldexp(1, I.getType()->getScalarSizeInBits() - Signed);
    noteIf(
        Builder.CreateOr(Builder.CreateFCmpUGE(Number, ConstantFP::get(Number->getType(), Limit)),
                         Builder.CreateFCmpULE(
                             Number, ConstantFP::get(Number->getType(), Signed ? -Limit - 1 : -1))),
        BMOA_HAZARD_OVERFLOW);
  }

  void checkOperands(Instruction &I) {
    if (I.getOpcode() == Instruction::Add)
      checkWrapping(I, Intrinsic::sadd_with_overflow, Intrinsic::uadd_with_overflow);
    else if (I.getOpcode() == Instruction::Sub)
      checkWrapping(I, Intrinsic::ssub_with_overflow, Intrinsic::usub_with_overflow);
    else if (I.getOpcode() == Instruction::Mul)
      checkWrapping(I, Intrinsic::smul_with_overflow, Intrinsic::umul_with_overflow);
    else if (I.isIntDivRem())
      noteIf(Builder.CreateIsNull(I.getOperand(1)), BMOA_HAZARD_FATAL);
    else if (I.isShift())
      checkBelow(I.getOperand(1), I.getType()->getScalarSizeInBits());
    else if (isa<FPToSIInst, FPToUIInst>(I))
      checkConversion(I);
    else if (isa<ExtractElementInst, InsertElementInst>(I))
      checkBelow(I.getOperand(I.getNumOperands() - 1),
                 cast<FixedVectorType>(I.getOperand(0)->getType())->getNumElements());
    else if (isa<AssumeInst>(I))
      noteIf(Builder.CreateNot(I.getOperand(0)), BMOA_HAZARD_FATAL);
    else if (auto *Call = dyn_cast<CallInst>(&I);
             isa<UnreachableInst>(I) || (Call && Call->doesNotReturn()))
      noteIf(Builder.getTrue(), BMOA_HAZARD_FATAL);
    else if (I.isTerminator())
      call("step", {});
  }

  /// Takes the instruction's promises away, and returns the classes that they denied it.
  static FPClassTest dropPromises(Instruction &I) {
    FPClassTest Denied = fcNone;
    if (isa<FPMathOperator>(I)) {
      Denied = (I.hasNoNaNs() ? fcNan : fcNone) | (I.hasNoInfs() ? fcInf : fcNone);
      I.copyFastMathFlags(FastMathFlags());
    }
    if (auto *Call = dyn_cast<CallInst>(&I))
      Call->setAttributes({});
    I.dropPoisonGeneratingFlags();
    return Denied;
  }

  void instrument(Instruction &I, uint64_t Offset) {
    Builder.SetInsertPoint(isa<PHINode>(I) ? I.getParent()->getFirstInsertionPt()
                                           : I.getIterator());
    checkOperands(I);
    relatePointers(I);
    FPClassTest Denied = dropPromises(I);
    for (Value *Operand : I.operands())
      if (!isa<PHINode, SelectInst>(I))
        noteClass(Operand, Denied);
    Value *Result = redirectMemory(I);
    if (!Offset || !Result)
      return;
    if (Result == &I && !isa<PHINode>(I))
      Builder.SetInsertPoint(I.getNextNode());
    noteClass(Result, Denied);
    Builder.CreateAlignedStore(Result, slotAt(Offset), Align());
    if (auto *Local = dyn_cast<AllocaInst>(&I)) {
      uint64_t Size = M.getDataLayout().getTypeAllocSize(Local->getAllocatedType());
      Value *Count = Builder.CreateZExtOrTrunc(Local->getArraySize(), Builder.getInt64Ty());
      call("local", {Local, Builder.CreateMul(Count, Builder.getInt64(Size))});
    }
  }

  Function &F;
  Module &M;
  Function *Dry;
  IRBuilder<> Builder;
  BasicBlock *Entry = nullptr;
  DenseMap<Value *, Value *> Bases;
  DenseMap<Type *, std::pair<Value *, Constant *>> Buffers;
  SmallVector<std::pair<Instruction *, Value *>> Replaced;
};

} // namespace

Function *makeDryRun(Function &F) {
  return DryRun(F).make();
}

} // namespace bmoa
