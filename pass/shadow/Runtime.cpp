#include "shadow/Runtime.h"

#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace bmoa {
namespace {

GlobalVariable *declareVariable(Module &M, StringRef Name, unsigned Size) {
  Type *Words = ArrayType::get(Type::getInt64Ty(M.getContext()), Size / 8);
  return cast<GlobalVariable>(M.getOrInsertGlobal(Name, Words));
}

} // namespace

CallInst *callRuntime(IRBuilderBase &B, const Import &Function, ArrayRef<Value *> Arguments) {
  FunctionCallee Callee = Function.in(*B.GetInsertBlock()->getModule());
  cast<llvm::Function>(Callee.getCallee())->addFnAttr(Attribute::NonLazyBind);
  SmallVector<Value *> Fitted;
  for (auto [Argument, Type] : zip_equal(Arguments, Callee.getFunctionType()->params()))
    Fitted.push_back(Type->isIntegerTy() ? B.CreateZExtOrTrunc(Argument, Type) : Argument);
  CallInst *Call = B.CreateCall(Callee, Fitted);
  Call->setDoesNotThrow();
  return Call;
}

Value *loadSetting(IRBuilderBase &B, StringRef Variable, unsigned Offset) {
  Value *Address = declareVariable(*B.GetInsertBlock()->getModule(), Variable, sizeof(BmoaPlanes));
  LoadInst *Load = B.CreateLoad(B.getInt64Ty(), B.CreatePtrAdd(Address, B.getInt64(Offset)));
  Load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(B.getContext(), {}));
  return Load;
}

Value *callField(IRBuilderBase &B, unsigned Offset) {
  GlobalVariable *Call =
      declareVariable(*B.GetInsertBlock()->getModule(), "bmoa_call", sizeof(BmoaCall));
  Call->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return B.CreatePtrAdd(B.CreateThreadLocalAddress(Call), B.getInt64(Offset));
}

GlobalVariable *Runtime::define(Constant *Value, bool IsConstant) {
  return new GlobalVariable(M, Value->getType(), IsConstant, GlobalValue::PrivateLinkage, Value,
                            "bmoa.site");
}

Constant *Runtime::text(StringRef Text) {
  Constant *&Known = Texts[Text];
  if (!Known)
    Known = define(ConstantDataArray::getString(M.getContext(), Text), true);
  return Known;
}

Constant *Runtime::site(const Site &Place, const Twine &Operation) {
  std::string Path = sourcePath(Place, M);
  Constant *&Known =
      Sites[(Operation + "\t" + Place.Symbol + "\t" + Path + "\t" + Twine(Place.Line)).str()];
  if (!Known) {
    LLVMContext &C = M.getContext();
    Known = define(
        ConstantStruct::getAnon({text(Operation.str()), text(displayName(Place.Symbol, M)),
                                 text(Path), ConstantInt::get(Type::getInt64Ty(C), Place.Line),
                                 Constant::getNullValue(PointerType::getUnqual(C))}),
        false);
  }
  return Known;
}

Constant *Runtime::callSite(Constant *Site, ArrayRef<BmoaArgument> Arguments,
                            unsigned FirstVariadic, bool Rounds) {
  LLVMContext &C = M.getContext();
  ArrayRef<uint32_t> Words(reinterpret_cast<const uint32_t *>(Arguments.data()),
                           Arguments.size() * sizeof(BmoaArgument) / sizeof(uint32_t));
  const uint32_t Counts[] = {static_cast<uint32_t>(Arguments.size()), FirstVariadic, Rounds};
  return define(ConstantStruct::getAnon({Site, define(ConstantDataArray::get(C, Words), true),
                                         ConstantDataArray::get(C, ArrayRef(Counts))}),
                true);
}

void Runtime::finish() {
  if (!Notes)
    return;
  constexpr int DefaultPriority = 65535;
  Function *Start = Function::Create(FunctionType::get(Type::getVoidTy(M.getContext()), false),
                                     GlobalValue::InternalLinkage, "bmoa.note", M);
  IRBuilder<> B(BasicBlock::Create(M.getContext(), "", Start));
  callRuntime(B, BMOA_IMPORT(bmoa_note), {B.getInt32(Notes)});
  B.CreateRetVoid();
  appendToGlobalCtors(M, Start, DefaultPriority);
}

} // namespace bmoa
