#include "shadow/models/Model.h"

#include "shadow/Shadow.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace bmoa {
namespace {

/// The operation that -frounding-math or -ffp-model=strict wrapped.
Value *unconstrained(Modelled &M) {
  auto &Call = cast<ConstrainedFPIntrinsic>(M.Call);
  SmallVector<Value *> Operands(Call.arg_begin(), Call.arg_begin() + Call.getNonMetadataArgCount());
  if (const auto *Comparison = dyn_cast<ConstrainedFPCmpIntrinsic>(&Call))
    return M.B.CreateFCmp(Comparison->getPredicate(), Operands[0], Operands[1]);
  StringRef Name = externalName(Call).split("constrained.").second.split('.').first;
  for (unsigned Opcode = Instruction::BinaryOpsBegin; Opcode < Instruction::CastOpsEnd; ++Opcode)
    if (Opcode != Instruction::Trunc && Name == Instruction::getOpcodeName(Opcode))
      return Instruction::isCast(Opcode)
                 ? M.B.CreateCast(static_cast<Instruction::CastOps>(Opcode), Operands[0], M.type())
                 : M.B.CreateNAryOp(Opcode, Operands);
  for (Intrinsic::ID ID = 1; ID < Intrinsic::num_intrinsics; ++ID)
    if (Intrinsic::getBaseName(ID).drop_front(strlen("llvm.")) == Name)
      return M.B.CreateIntrinsic(M.type(), ID, Operands);
  llvm_unreachable("every constrained operation has a plain one");
}

Model findModel(const CallBase &Call) {
  if (!isa<CallInst>(Call) || Call.isMustTailCall() || Call.hasFnAttr(ModelledAttribute) ||
      !involvesFloats(Call) ||
      any_of(Call.args(), [](const Value *V) { return V->getType()->isScalableTy(); }))
    return nullptr;
  if (Call.isInlineAsm())
    return findAssemblyModel(Call);
  if (isa<ConstrainedFPIntrinsic>(Call))
    return unconstrained;
  // libm has no __float128 versions of some functions that the models call.
  if (Triple(Call.getModule()->getTargetTriple()).isX86() &&
      any_of(Call.args(), [](const Value *V) { return formatOf(V->getType()) == BMOA_TYPE_QUAD; }))
    return nullptr;
  for (auto *Find : {findX86Model, findNeonModel, findRealModel, findComplexModel})
    if (Model Found = Find(Call))
      return Found;
  return nullptr;
}

void apply(CallInst &Call, Model Emit) {
  SmallVector<Use *> Uses(make_pointer_range(Call.uses()));
  Modelled M(Call);
  Value *Result = Emit(M);
  for (Use *U : Uses)
    U->set(Result);
  if (!Call.hasFnAttr(ModelledAttribute))
    Call.eraseFromParent();
  if (auto *Next = dyn_cast<CallInst>(Result))
    if (Model Further = findModel(*Next))
      apply(*Next, Further);
}

Value *spareLane(IRBuilderBase &B, Type *Lane) {
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Lane);
}

} // namespace

Real Real::apply(BmoaMath Function, Real Y) const {
  auto Operands = [&](Value *First, Value *Second) {
    return SmallVector<Value *>(ArrayRef({First, Second}).take_front(arityOf(Function)));
  };
  if (Intrinsic::ID ID = intrinsicOf(Function))
    return with(B.CreateIntrinsic(type(), ID, Operands(V, Y)));

  Type *Scalar = type()->getScalarType();
  Type *Passed = Scalar->isHalfTy() ? B.getFloatTy() : Scalar;
  StringRef Suffix = Passed->isFloatTy() ? "f" : Passed->isDoubleTy() ? "" : "l";
  FunctionCallee Callee = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      (nameOf(Function) + Suffix).str(),
      FunctionType::get(Passed, SmallVector<Type *>(arityOf(Function), Passed), false));
  return with(fromLanes(B, type(), [&](unsigned Lane) {
    Value *First = B.CreateFPExt(lane(Lane), Passed);
    CallInst *Call = B.CreateCall(Callee, Operands(First, B.CreateFPExt(Y.lane(Lane), Passed)));
    Call->setDoesNotAccessMemory();
    Call->setDoesNotThrow();
    Call->addFnAttr(Attribute::WillReturn);
    return B.CreateFPTrunc(Call, Scalar);
  }));
}

Real Real::extreme(BmoaMath Function, Real Y) const {
  return (*this + Y).when(B.CreateFCmpUNO(V, Y), apply(Function, Y));
}

Value *Real::toInteger(Type *Integer, bool Signed) const {
  return B.CreateIntrinsic(Integer, Signed ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, V);
}

Modelled::Modelled(CallInst &Call) : Call(Call), B(Call.getNextNode()) {
  B.SetCurrentDebugLocation(Call.getDebugLoc());
}

uint64_t Modelled::immediate(unsigned Argument) const {
  return cast<ConstantInt>(Call.getArgOperand(Argument))->getZExtValue();
}

Value *Modelled::keepNative(Value *Native, Real Model) {
  Call.addFnAttr(Attribute::get(Call.getContext(), ModelledAttribute));
  Type *T = Native->getType();
  return B.CreateCall(
      declarePure(*Call.getModule(), ModelPrefix, FunctionType::get(T, {T, T}, false)),
      {Native, Model});
}

// Lanes that are masked out go to a spare variable, so that there are no branches.

Value *Modelled::loadLanes(Value *Mask, Value *Otherwise, function_ref<Value *(unsigned)> Address) {
  Type *Scalar = Otherwise->getType()->getScalarType();
  Value *Spare = spareLane(B, Scalar);
  return fromLanes(B, Otherwise->getType(), [&](unsigned Lane) {
    B.CreateStore(laneOf(B, Otherwise, Lane), Spare);
    Value *Wanted = Address(Lane);
    return B.CreateAlignedLoad(Scalar, B.CreateSelect(laneOf(B, Mask, Lane), Wanted, Spare),
                               Align(1));
  });
}

Value *Modelled::storeLanes(Value *Mask, Value *Vector, function_ref<Value *(unsigned)> Address) {
  Value *Spare = spareLane(B, Vector->getType()->getScalarType());
  for (unsigned Lane = 0; Lane < laneCount(Vector->getType()); ++Lane) {
    Value *Wanted = Address(Lane);
    Value *Target = B.CreateSelect(laneOf(B, Mask, Lane), Wanted, Spare);
    B.CreateAlignedStore(laneOf(B, Vector, Lane), Target, Align(1));
  }
  return Spare;
}

bool hasModel(const CallBase &Call) {
  return findModel(Call);
}

void applyModels(Module &M) {
  SmallVector<std::pair<CallInst *, Model>> Calls;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I))
        if (Model Found = findModel(*Call))
          Calls.emplace_back(Call, Found);
  for (auto [Call, Emit] : Calls)
    apply(*Call, Emit);
}

} // namespace bmoa
