// Lets one build stand for many: -bmoa-screen=ID:SYMBOL gives a function a second copy, which no
// `fun:` entry names and which thus keeps the permissions that a policy takes from the first. A run
// uses the second copy if BMOA_RELAXED contains ",ID,".
#include "Provenance.h"
#include "abi/abi.h"
#include "variants/Variants.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace bmoa {
namespace {

cl::list<std::string> Screened("bmoa-screen", cl::value_desc("id:symbol"),
                               cl::desc("Choose this function's permissions at run time"));

Function *makeRelaxedCopy(Function &F) {
  ValueToValueMapTy Unused;
  Function *Copy = CloneFunction(&F, Unused);
  Copy->setName("bmoa_relaxed");
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setComdat(nullptr);
  Copy->removeFnAttr(Attribute::AlwaysInline);
  Copy->addFnAttr(Attribute::NoInline);
  return Copy;
}

/// Starts the function with `if (Relaxed) return Copy(arguments);`.
void divert(Function &F, Function &Copy, GlobalVariable &Relaxed) {
  BasicBlock &Entry = F.getEntryBlock();
  BasicBlock *Body = Entry.splitBasicBlock(Entry.getFirstNonPHIOrDbgOrAlloca());
  BasicBlock *Detour = BasicBlock::Create(F.getContext(), "", &F);
  Entry.getTerminator()->eraseFromParent();
  IRBuilder<> Builder(&Entry);
  if (DISubprogram *Scope = F.getSubprogram())
    Builder.SetCurrentDebugLocation(DILocation::get(F.getContext(), Scope->getLine(), 0, Scope));
  Builder.CreateCondBr(Builder.CreateLoad(Builder.getInt1Ty(), &Relaxed), Detour, Body);

  Builder.SetInsertPoint(Detour);
  CallInst *Call = Builder.CreateCall(&Copy, SmallVector<Value *>(make_pointer_range(F.args())));
  Call->setCallingConv(Copy.getCallingConv());
  Call->setAttributes(Copy.getAttributes().removeFnAttributes(F.getContext()));
  Builder.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
}

/// A constructor that sets each function's switch from the environment.
class Switchboard {
public:
  explicit Switchboard(Module &M) : M(M), Builder(M.getContext()) {
    Function *Constructor = Function::Create(FunctionType::get(Builder.getVoidTy(), false),
                                             GlobalValue::InternalLinkage, "bmoa_screen", M);
    appendToGlobalCtors(M, Constructor, 0);
    Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Constructor));
    Builder.SetInsertPoint(Builder.CreateRetVoid());
    Value *Given = Builder.CreateCall(M.getOrInsertFunction("getenv", pointer(), pointer()),
                                      Builder.CreateGlobalString(BMOA_ENV_RELAXED));
    List = Builder.CreateSelect(Builder.CreateIsNull(Given), Builder.CreateGlobalString(""), Given);
  }

  GlobalVariable &add(StringRef Id) {
    auto *Switch = cast<GlobalVariable>(
        M.getOrInsertGlobal(("bmoa_relaxed." + Id).str(), Builder.getInt1Ty()));
    Switch->setLinkage(GlobalValue::InternalLinkage);
    Switch->setInitializer(Builder.getFalse());
    Value *Found =
        Builder.CreateCall(M.getOrInsertFunction("strstr", pointer(), pointer(), pointer()),
                           {List, Builder.CreateGlobalString(("," + Id + ",").str())});
    Builder.CreateStore(Builder.CreateIsNotNull(Found), Switch);
    return *Switch;
  }

private:
  Type *pointer() { return Builder.getPtrTy(); }

  Module &M;
  IRBuilder<> Builder;
  Value *List;
};

} // namespace

bool screenFunctions(Module &M) {
  if (Screened.empty())
    return false;
  StringMap<StringRef> IdOf;
  for (StringRef Option : Screened)
    IdOf[Option.split(':').second] = Option.split(':').first;
  SmallVector<std::pair<Function *, StringRef>> Chosen;
  for (Function &F : M)
    if (StringRef Id = IdOf.lookup(sourceFunction(F).getName());
        !Id.empty() && !F.isDeclaration() && !F.isVarArg())
      Chosen.emplace_back(&F, Id);

  trackOrigins(M);
  Switchboard Switches(M);
  for (auto [F, Id] : Chosen)
    divert(*F, *makeRelaxedCopy(*F), Switches.add(Id));
  return true;
}

} // namespace bmoa
