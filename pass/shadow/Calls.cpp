// Shadows cross calls in a frame, as abi/shadow.h describes. Signatures stay as they are, so
// instrumented and other code can call each other freely.
#include "shadow/Instrumenter.h"

#include "Provenance.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace bmoa {
namespace {

/// The format of a number, or of the members of an aggregate if they all agree.
BmoaType uniformFormat(Type *T) {
  if (!T->isAggregateType())
    return formatOf(T);
  return T->getNumContainedTypes() && all_equal(map_range(T->subtypes(), uniformFormat))
             ? uniformFormat(T->getContainedType(0))
             : BMOA_TYPE_NONE;
}

/// Where the result and the arguments lie in a frame.
struct FrameLayout {
  FrameLayout(const Module &M, Type *Result) : M(M) {
    Entries.push_back(describe(Result, false));
    Below = static_cast<int>(alignTo(Entries[0].size, 16));
    Entries[0].offset = -Below;
  }

  void add(Type *T, Type *ByValue) {
    Entries.push_back(describe(ByValue ? ByValue : T, ByValue));
    Entries.back().offset = Above;
    Above += static_cast<int>(alignTo(Entries.back().size, 8));
  }

  /// Never 0. Covers the result and the first `Fixed` arguments.
  uint32_t signature(unsigned Fixed) const {
    std::string Text;
    for (const BmoaArgument &Entry : ArrayRef(Entries).take_front(1 + Fixed))
      Text += std::to_string(Entry.size) + " " + std::to_string(Entry.type) + ",";
    return static_cast<uint32_t>(xxh3_64bits(Text)) | 1;
  }

  BmoaArgument describe(Type *T, bool InMemory) const {
    if (!T->isSized() || T->isScalableTy())
      return {0, 0, 1, BMOA_TYPE_NONE, BMOA_IN_MEMORY, 1};
    const DataLayout &Layout = M.getDataLayout();
    auto Size = static_cast<uint32_t>(Layout.getTypeAllocSize(T));
    bool IsFloat = holdsFloats(T) || T->isVectorTy();
    InMemory |= T->isX86_FP80Ty() || (T->isVectorTy() && Size > 16);
    uint32_t Registers = !IsFloat         ? divideCeil(Size, 8)
                         : T->isArrayTy() ? T->getArrayNumElements()
                                          : 1;
    return {0,
            Size,
            static_cast<uint32_t>(Layout.getABITypeAlign(T).value()),
            uniformFormat(T),
            InMemory  ? BMOA_IN_MEMORY
            : IsFloat ? BMOA_IN_FLOAT_REGISTERS
                      : BMOA_IN_INTEGER_REGISTERS,
            std::max(Registers, 1U)};
  }

  const Module &M;
  SmallVector<BmoaArgument> Entries;
  int Below = 0, Above = 0;
};

FrameLayout layoutOf(const Function &F) {
  FrameLayout Layout(*F.getParent(), F.getReturnType());
  for (const Argument &Parameter : F.args())
    Layout.add(Parameter.getType(), Parameter.getParamByValType());
  return Layout;
}

FrameLayout layoutOf(const CallBase &Call) {
  FrameLayout Layout(*Call.getModule(), Call.getType());
  for (unsigned Index = 0; Index < Call.arg_size(); ++Index)
    Layout.add(Call.getArgOperand(Index)->getType(), Call.getParamByValType(Index));
  return Layout;
}

bool hasVariadicShadows(const Function &F) {
  return F.isVarArg() && any_of(instructions(F), IsaPred<VAStartInst>);
}

/// The function of a thread or a task.
bool mayEndThread(const Function &F) {
  Type *Result = F.getReturnType();
  return !holdsFloats(F.getFunctionType()) && F.hasAddressTaken() &&
         (Result->isVoidTy() || Result->isPointerTy() || F.getName().starts_with(".omp"));
}

/// Whether the call gives floating-point values for others, and so may round.
bool mayRound(const CallBase &Call, const FrameLayout &Places) {
  static constexpr StringLiteral Exact[] = {
#define BMOA_LIBM_EXACT(name) #name,
#include "abi/libm.def"
  };
  auto IsFloat = [](const BmoaArgument &Entry) { return Entry.type != BMOA_TYPE_NONE; };
  return IsFloat(Places.Entries[0]) && any_of(drop_begin(Places.Entries), IsFloat) &&
         !findMathName(Call, [](StringRef Name) { return is_contained(Exact, Name); });
}

std::string calleeName(const CallBase &Call) {
  StringRef Name = externalName(Call);
  return Name.empty() ? "call to an uninstrumented function" : displayName(Name, *Call.getModule());
}

} // namespace

void Instrumenter::instrumentEntry() {
  B.SetInsertPoint(F.getEntryBlock().getSingleSuccessor()->getFirstInsertionPt());
  Current = &*B.GetInsertPoint();
  bool Variadic = hasVariadicShadows(F);
  if (!Variadic && !holdsFloats(F.getFunctionType()) && !Analysis.returnsCarrier(F) &&
      none_of(F.args(), [&](Argument &P) { return P.hasByValAttr() || Analysis.contains(&P); }))
    return;

  FrameLayout Places = layoutOf(F);
  Value *SignatureField = callField(B, offsetof(BmoaCall, signature));
  Value *IsOurs = B.CreateICmpEQ(B.CreateLoad(B.getInt32Ty(), SignatureField),
                                 B.getInt32(Places.signature(F.arg_size())));
  Value *Offered = B.CreateLoad(B.getPtrTy(), callField(B, offsetof(BmoaCall, frame)));
  Frame = B.CreateSelect(IsOurs, Offered, Constant::getNullValue(B.getPtrTy()));
  B.CreateStore(B.getInt32(0), SignatureField);
  if (Variadic) {
    SavedVariadic = createLocal(F, sizeof(BmoaCall));
    callRuntime(B, BMOA_IMPORT(bmoa_variadic_enter), {SavedVariadic, Frame});
  }

  for (Argument &Parameter : F.args()) {
    const BmoaArgument &Place = Places.Entries[1 + Parameter.getArgNo()];
    if (Parameter.hasByValAttr())
      Lower->copy(&Parameter, offset(Frame, Place.offset), B.getInt64(Place.size));
    else if (!Parameter.use_empty() && (isNumber(&Parameter) || Analysis.contains(&Parameter)))
      loadShadow(&Parameter, offset(Frame, Place.offset));
  }
}

void Instrumenter::instrumentReturn(ReturnInst &Return) {
  if (Return.getParent()->getTerminatingMustTailCall())
    return;
  if (mayEndThread(F))
    Lower->checkRange();
  if (!Frame)
    return;
  if (SavedVariadic)
    callRuntime(B, BMOA_IMPORT(bmoa_variadic_leave), {SavedVariadic});
  const BmoaArgument Place = layoutOf(F).Entries[0];
  if (Place.size && !F.getReturnType()->isPointerTy()) {
    if (!F.hasLocalLinkage() || F.hasAddressTaken())
      leak(Return.getOperandUse(0));
    storeShadow(Return.getReturnValue(), offset(Frame, Place.offset));
  }
  B.CreateStore(Frame, callField(B, offsetof(BmoaCall, answer)));
}

bool Instrumenter::isPassed(const CallBase &Call, unsigned Argument) const {
  Value *V = Call.getArgOperand(Argument);
  return Call.isByValArgument(Argument) || isNumber(V) ||
         (Slots.contains(V) && (holdsFloats(V->getType()) || Analysis.passes(Call, Argument)));
}

void Instrumenter::callWithFrame(CallBase &Call) {
  FrameLayout Places = layoutOf(Call);
  Value *&Shared = FramesForCallees[{Places.Below, Places.Above}];
  if (!Shared) {
    AllocaInst *Local = createLocal(F, Places.Below + Places.Above);
    B.SetInsertPoint(F.getEntryBlock().getTerminator());
    Shared = offset(Local, Places.Below);
  }
  Value *Ours = Shared;
  // Only the runtime reads the native values, and only a doubtful callee needs the runtime.
  const Function *Callee = Analysis.knownCallee(Call);
  bool Certain = Callee && !Callee->isVarArg() && holdsFloats(Callee->getFunctionType());

  B.SetInsertPoint(&Call);
  for (unsigned Index = 0; Index < Call.arg_size(); ++Index) {
    const BmoaArgument &Place = Places.Entries[1 + Index];
    if (!Place.size || (!isPassed(Call, Index) && !Analysis.passes(Call, Index)))
      continue;
    if (!Certain)
      leak(Call.getArgOperandUse(Index));
    Value *V = Call.getArgOperand(Index);
    Value *Address = offset(Ours, Place.offset);
    if (Call.isByValArgument(Index)) {
      if (!Certain)
        B.CreateMemCpy(Address, Align(1), V, Align(1), Place.size);
      Lower->copy(Address, V, B.getInt64(Place.size));
      continue;
    }
    if (!Certain)
      B.CreateAlignedStore(V, Address, Align(8));
    storeShadow(V, Address);
  }

  unsigned Fixed = Call.getFunctionType()->getNumParams();
  B.CreateStore(Ours, callField(B, offsetof(BmoaCall, frame)));
  // This also resets the cursor beside it.
  B.CreateStore(B.getInt64(Places.signature(Fixed)), callField(B, offsetof(BmoaCall, signature)));
  Constant *Site = nullptr;
  if (!Certain) {
    Site = Tables.callSite(siteOf(calleeName(Call)), Places.Entries, 1 + Fixed,
                           mayRound(Call, Places));
    B.CreateStore(Site, callField(B, offsetof(BmoaCall, site)));
    B.CreateStore(Constant::getNullValue(B.getPtrTy()), callField(B, offsetof(BmoaCall, answer)));
  }

  moveAfter(Call);
  Value *Result = offset(Ours, -Places.Below);
  if (!Certain) {
    if (Places.Below)
      B.CreateAlignedStore(&Call, Result, Align(8));
    Value *Answer = B.CreateLoad(B.getPtrTy(), callField(B, offsetof(BmoaCall, answer)));
    Value *Unanswered = B.CreateICmpNE(Answer, Ours);
    onlyIf(Unanswered, callRuntime(B, BMOA_IMPORT(bmoa_foreign_call), {Site, Ours}));
  }
  loadShadow(&Call, Result);

  if (auto *Plain = dyn_cast<CallInst>(&Call))
    Plain->setTailCall(false);
  Call.removeFnAttr(Attribute::Memory);
  if (auto *Declared = dyn_cast<Function>(Call.getCalledOperand()))
    Declared->removeFnAttr(Attribute::Memory);
}

/// Also inline assembly, and whatever else cannot take a frame.
void Instrumenter::instrumentIntrinsic(CallBase &Call) {
  if (auto *Start = dyn_cast<VAStartInst>(&Call)) {
    callRuntime(B, BMOA_IMPORT(bmoa_variadic_start), {Start->getArgList()});
    return;
  }
  if (Call.isMustTailCall())
    B.SetInsertPoint(&Call);
  if (Call.isMustTailCall() && involvesFloats(Call))
    callRuntime(B, BMOA_IMPORT(bmoa_unhandled), {siteOf("musttail call"), B.getTrue()});
  else if (involvesFloats(Call) && !Call.getCalledOperand()->getName().starts_with("llvm.fake.use"))
    unhandled(Call);
}

void Instrumenter::instrumentCall(CallBase &Call) {
  if (Call.hasFnAttr(ModelledAttribute) || instrumentMath(Call) || instrumentLibraryCall(Call) ||
      instrumentBlasCall(Call))
    return;
  if (isa<IntrinsicInst>(Call) || Call.isInlineAsm() || Call.isMustTailCall())
    return instrumentIntrinsic(Call);

  bool NeedsFrame = isNumber(&Call) || Analysis.contains(&Call) || involvesFloats(Call);
  for (unsigned Index = 0; Index < Call.arg_size(); ++Index)
    NeedsFrame |= isPassed(Call, Index);
  if (NeedsFrame)
    callWithFrame(Call);
}

} // namespace bmoa
