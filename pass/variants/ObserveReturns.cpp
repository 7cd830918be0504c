// Makes the results of chosen functions outputs of the program: -bmoa-observe-return=NAME.
#include "Pipeline.h"
#include "Types.h"
#include "abi/abi.h"
#include "policy/Policy.h"
#include "variants/Variants.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace bmoa {
namespace {

cl::list<std::string> Observed("bmoa-observe-return", cl::value_desc("name"),
                               cl::desc("Report each result of this function to the runtime"));

BmoaType resultType(const Function &F) {
  const Type *T = F.getReturnType();
  if (T->isIntegerTy() && T->getIntegerBitWidth() <= 64)
    return F.hasRetAttribute(Attribute::ZExt) || T->isIntegerTy(1) ? BMOA_TYPE_UNSIGNED
                                                                   : BMOA_TYPE_SIGNED;
  return floatingType(T);
}

/// `__attribute__((const))` no longer holds, and would let the optimizer drop the reports.
void allowSideEffects(Function &F) {
  F.removeFnAttr(Attribute::Memory);
  for (User *U : F.users())
    if (auto *Call = dyn_cast<CallBase>(U); Call && Call->getCalledFunction() == &F)
      Call->removeFnAttr(Attribute::Memory);
}

void observe(Function &F, StringRef Name, BmoaType Kind) {
  Module &M = *F.getParent();
  IRBuilder<> Builder(&F.getEntryBlock(), F.getEntryBlock().begin());
  Type *Stored = F.getReturnType()->isIntegerTy() ? Builder.getInt64Ty() : F.getReturnType();
  Value *Slot = Builder.CreateAlloca(Stored);
  Value *Label = Builder.CreateGlobalString(Name);
  FunctionCallee Report =
      M.getOrInsertFunction("bmoa_observe_return", Builder.getVoidTy(), Builder.getPtrTy(),
                            Builder.getInt32Ty(), Builder.getPtrTy());
  for (BasicBlock &Block : F) {
    auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
    if (!Return)
      continue;
    if (CallInst *Tail = Block.getTerminatingMustTailCall())
      Tail->setTailCallKind(CallInst::TCK_None);
    Builder.SetInsertPoint(Return);
    Value *Result = Return->getReturnValue();
    if (Stored->isIntegerTy())
      Result = Builder.CreateIntCast(Result, Stored, Kind == BMOA_TYPE_SIGNED);
    Builder.CreateStore(Result, Slot);
    Builder.CreateCall(Report, {Label, Builder.getInt32(Kind), Slot})->setDoesNotThrow();
  }
  allowSideEffects(F);
}

} // namespace

bool observeReturns(Module &M) {
  std::vector<Pattern> Globs;
  for (const std::string &Spelling : Observed) {
    // `operator[]` is a good name and a bad glob.
    if (Expected<Pattern> Glob = Pattern::parse(Spelling))
      Globs.push_back(std::move(*Glob));
    else
      consumeError(Glob.takeError());
  }
  bool Changed = false;
  for (Function &F : M) {
    if (Observed.empty() || F.isDeclaration())
      continue;
    std::vector<std::string> Names = namesOfFunction(F.getName(), M);
    if (none_of(Names, [](const std::string &Name) { return is_contained(Observed, Name); }) &&
        none_of(Globs, [&](const Pattern &Glob) { return Glob.matchesAny(Names); }))
      continue;
    std::string Name = displayName(F.getName(), M);
    if (BmoaType Kind = resultType(F)) {
      observe(F, Name, Kind);
      Changed = true;
    }
  }
  return Changed;
}

} // namespace bmoa
