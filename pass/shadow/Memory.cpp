#include "shadow/Instrumenter.h"

using namespace llvm;

namespace bmoa {
namespace {

bool hasShadowMemory(const Value *Address) {
  return Address->getType()->getPointerAddressSpace() == 0;
}

/// Whether a store is the only use, and finds the loaded memory as it was.
bool isStoredAtOnce(const LoadInst &Load) {
  constexpr unsigned LongestSearch = 16;
  if (!Load.hasOneUse() || !isa<StoreInst>(Load.user_back()) || Load.isAtomic() ||
      accessesInteger(*Load.user_back()))
    return false;
  const Instruction *Next = Load.getNextNode();
  for (unsigned Steps = 0; Next && !Next->mayWriteToMemory() && Steps < LongestSearch; ++Steps)
    Next = Next->getNextNode();
  return Next == Load.user_back();
}

} // namespace

void Instrumenter::loadShadow(Value *V, Value *Address) {
  if (Analysis.contains(V)) {
    Value *Slot = newSlot(V);
    Lower->copy(Slot, Address, B.getInt64(sizeOf(V->getType())));
    Slots[V] = Slot;
  } else if (isNumber(V)) {
    setShadow(V, Lower->load(Address, V));
  }
}

void Instrumenter::storeShadow(Value *V, Value *Address) {
  Value *Size = B.getInt64(sizeOf(V->getType()));
  if (Value *Slot = Slots.lookup(V))
    Lower->copy(Address, Slot, Size);
  else if (isNumber(V))
    Lower->store(Address, V, shadowOf(V));
  else
    Lower->clear(Address, Size);
}

/// A value and its shadow change together. What the builder emits next is inside too.
void Instrumenter::lockAround(Instruction &Atomic) {
  B.SetInsertPoint(&Atomic);
  callRuntime(B, BMOA_IMPORT(bmoa_lock), {});
  moveAfter(Atomic);
  B.SetInsertPoint(callRuntime(B, BMOA_IMPORT(bmoa_unlock), {}));
}

void Instrumenter::instrumentLoad(LoadInst &Load) {
  Value *Address = Load.getPointerOperand();
  Lower->noteAccess(Load);
  if (!hasShadowMemory(Address))
    return;
  if (isNumber(&Load) || Analysis.contains(&Load)) {
    if (Load.isAtomic())
      lockAround(Load);
    if (Analysis.contains(&Load) && isStoredAtOnce(Load))
      Slots[&Load] = Address;
    else
      loadShadow(&Load, Address);
  }
}

void Instrumenter::instrumentStore(StoreInst &Store) {
  Value *V = Store.getValueOperand();
  Value *Address = Store.getPointerOperand();
  Type *T = V->getType();
  Lower->noteAccess(Store);
  if (!hasShadowMemory(Address) || T->isScalableTy())
    return;
  if (isNumber(V) || Slots.contains(V)) {
    if (Store.isAtomic())
      lockAround(Store);
    leak(Store.getOperandUse(0));
    storeShadow(Store.getValueOperand(), Address);
  } else if (isa<Constant>(V) && !T->isPtrOrPtrVectorTy() && sizeOf(T) >= sizeof(float) &&
             !accessesInteger(Store)) {
    // What is left of a memset or an initializer may have the very bits of the value before it.
    storeShadow(V, Address);
  }
}

void Instrumenter::instrumentUpdate(AtomicRMWInst &Update) {
  Value *Address = Update.getPointerOperand();
  Value *Operand = Update.getValOperand();
  if (!isNumber(Operand) && !Slots.contains(Operand) && !Analysis.contains(&Update))
    return;
  lockAround(Update);
  loadShadow(&Update, Address);
  switch (AtomicRMWInst::BinOp Operation = Update.getOperation()) {
  case AtomicRMWInst::Xchg:
    return storeShadow(Operand, Address);
  case AtomicRMWInst::FAdd:
  case AtomicRMWInst::FSub: {
    auto Opcode = Operation == AtomicRMWInst::FAdd ? Instruction::FAdd : Instruction::FSub;
    Shadow Result = Lower->arithmetic(Opcode, shadowOf(&Update), shadowOf(Operand));
    return Lower->store(Address, B.CreateBinOp(Opcode, &Update, Operand), Result);
  }
  case AtomicRMWInst::FMin:
  case AtomicRMWInst::FMax: {
    BmoaMath Function = Operation == AtomicRMWInst::FMin ? BMOA_MATH_fmin : BMOA_MATH_fmax;
    Shadow Result = Lower->math(Function, shadowOf(&Update), shadowOf(Operand));
    return Lower->store(Address, B.CreateBinaryIntrinsic(intrinsicOf(Function), &Update, Operand),
                        Result);
  }
  default:
    if (isNumber(Operand))
      unhandled(Update);
  }
}

/// Fails also if only the shadow has changed, or another thread's small update would be lost.
void Instrumenter::instrumentExchange(AtomicCmpXchgInst &Exchange) {
  Value *Address = Exchange.getPointerOperand();
  Value *Expected = Exchange.getCompareOperand();
  Value *Desired = Exchange.getNewValOperand();
  if (!Slots.contains(Desired) && !Analysis.contains(&Exchange))
    return;
  SmallVector<Use *> Uses(make_pointer_range(Exchange.uses()));
  Value *Size = B.getInt64(sizeOf(Desired->getType()));
  lockAround(Exchange);
  IRBuilderBase::InsertPoint After = B.saveIP();

  B.SetInsertPoint(&Exchange);
  Value *Same = B.getTrue();
  if (Value *Slot = Slots.lookup(Expected))
    Same = B.CreateIsNotNull(callRuntime(B, BMOA_IMPORT(bmoa_same_shadows), {Address, Slot, Size}));
  Exchange.setOperand(2, B.CreateSelect(Same, Desired, Expected));

  B.restoreIP(After);
  Value *Succeeded = B.CreateAnd(B.CreateExtractValue(&Exchange, 1), Same);
  Value *Result = B.CreateInsertValue(&Exchange, Succeeded, 1);
  Value *Old = newSlot(Result);
  Lower->copy(Old, Address, Size);
  Lower->copy(Address, B.CreateSelect(Succeeded, slotOf(Desired), Old), Size);
  if (Analysis.contains(&Exchange))
    Slots[Result] = Old;
  for (Use *U : Uses)
    U->set(Result);
}

void Instrumenter::instrumentArrayCall(CallBase &Call, const LibraryFunction &Entry) {
  Value *Target = Call.getArgOperand(Entry.Target);
  Value *Source =
      Entry.Source == LibraryFunction::None ? nullptr : Call.getArgOperand(Entry.Source);
  StringRef Name = externalName(Call);
  switch (Entry.Effect) {
  case LibraryFunction::CopiesArrayBack:
    B.SetInsertPoint(&Call);
    [[fallthrough]];
  case LibraryFunction::CopiesArray:
    callRuntime(B, BMOA_IMPORT(bmoa_fortran_copy), {Target, Source});
    break;
  case LibraryFunction::FillsArray:
    callRuntime(B, BMOA_IMPORT(bmoa_fortran_clear), {Target});
    break;
  case LibraryFunction::ReducesArray: {
    Value *Result = newSlot(&Call);
    callRuntime(B, BMOA_IMPORT(bmoa_fortran_reduce),
                {siteOf(Name), B.getInt32(Entry.Reduction), B.getInt32(formatOf(Call.getType())),
                 Result, Target, Source});
    loadShadow(&Call, Result);
    break;
  }
  case LibraryFunction::MultipliesArrays:
    callRuntime(B, BMOA_IMPORT(bmoa_fortran_matmul),
                {siteOf(Name), B.getInt32(Name.ends_with("4") ? BMOA_TYPE_FLOAT : BMOA_TYPE_DOUBLE),
                 Target, Source, Call.getArgOperand(Entry.Source + 1)});
    break;
  default:
    llvm_unreachable("not a function on arrays");
  }
}

bool Instrumenter::instrumentLibraryCall(CallBase &Call) {
  const LibraryFunction *Entry = findLibraryFunction(Call);
  if (!Entry)
    return false;
  auto Operand = [&](int Index) -> Value * {
    return Index == LibraryFunction::Result ? &Call : Call.getArgOperand(Index);
  };
  Value *Size = nullptr;
  for (int Index : {Entry->Size, Entry->Count})
    if (Index != LibraryFunction::None) {
      Value *Factor = B.CreateSExt(Operand(Index), B.getInt64Ty());
      Size = Size ? B.CreateMul(Size, Factor) : Factor;
    }

  switch (Entry->Effect) {
  case LibraryFunction::Copies:
    Lower->copy(Operand(Entry->Target), Operand(Entry->Source), Size);
    break;
  case LibraryFunction::Sets:
    Lower->clear(Operand(Entry->Target), Size);
    break;
  case LibraryFunction::Fills:
    callRuntime(B, BMOA_IMPORT(bmoa_fresh), {Operand(Entry->Target), Size});
    break;
  case LibraryFunction::ReadsOne:
    callRuntime(B, BMOA_IMPORT(bmoa_forget), {Operand(Entry->Target)});
    break;
  case LibraryFunction::Scans:
    for (unsigned Index = Entry->Target; Index < Call.arg_size(); ++Index) {
      Value *Target = Call.getArgOperand(Index);
      if (!Target->getType()->isPointerTy())
        continue;
      Value *Assigned = B.CreateICmpSGT(&Call, B.getInt32(Index - Entry->Target));
      onlyIf(Assigned, callRuntime(B, BMOA_IMPORT(bmoa_forget), {Target}));
    }
    break;
  case LibraryFunction::ChangesEnvironment:
    callRuntime(B, BMOA_IMPORT(bmoa_resume_rounding), {});
    B.SetInsertPoint(&Call);
    Lower->checkRange();
    break;
  case LibraryFunction::Parses:
    break;
  default:
    instrumentArrayCall(Call, *Entry);
  }
  if (Entry->parses()) {
    callRuntime(B, BMOA_IMPORT(bmoa_resume_rounding), {});
    B.SetInsertPoint(&Call);
    callRuntime(B, BMOA_IMPORT(bmoa_pause_rounding), {});
  }
  return true;
}

} // namespace bmoa
