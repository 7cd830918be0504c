// Makes the values that GoogleTest compares outputs of the program: -bmoa-observe-assertions. An
// assertion prints them only if it fails, so the side that passes would have nothing to compare.
#include "abi/abi.h"
#include "variants/Variants.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace bmoa {
namespace {

cl::opt<bool> Observed("bmoa-observe-assertions",
                       cl::desc("Report the operands of floating-point assertions to the runtime"));

/// The helpers take the texts of two expressions first, and later their values.
void observe(CallBase &Call) {
  SmallVector<Value *> Texts, Values;
  for (Use &Argument : Call.args())
    if (Argument->getType()->isFloatingPointTy())
      Values.push_back(Argument);
    else if (!Call.paramHasAttr(Call.getArgOperandNo(&Argument), Attribute::StructRet))
      Texts.push_back(Argument);

  Module &M = *Call.getModule();
  BasicBlock &Entry = Call.getFunction()->getEntryBlock();
  IRBuilder<> B(&Call);
  IntegerType *Size = B.getIntPtrTy(M.getDataLayout());
  FunctionCallee Report = M.getOrInsertFunction("bmoa_output", B.getVoidTy(), B.getPtrTy(),
                                                B.getInt8Ty(), Size, B.getPtrTy(), Size);
  for (auto [Text, Operand] : zip(ArrayRef(Texts).take_front(2), Values)) {
    if (isa<Constant>(Operand) || !Text->getType()->isPointerTy())
      continue;
    Type *T = Operand->getType();
    Value *Slot = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(T);
    B.CreateStore(Operand, Slot);
    CallInst *Reported =
        B.CreateCall(Report, {Text, B.getInt8('f'),
                              ConstantInt::get(Size, M.getDataLayout().getTypeAllocSize(T)), Slot,
                              ConstantInt::get(Size, 1)});
    Reported->addParamAttr(1, Attribute::SExt);
    Reported->setDoesNotThrow();
  }
}

} // namespace

bool observeAssertions(Module &M) {
  static constexpr StringLiteral Helpers[] = {BMOA_ASSERTION_HELPERS};
  SmallVector<CallBase *> Calls;
  for (Function &F : M)
    if (Observed && any_of(Helpers, [&](StringRef Name) { return F.getName().starts_with(Name); }))
      for (User *U : F.users())
        if (auto *Call = dyn_cast<CallBase>(U); Call && Call->getCalledOperand() == &F)
          Calls.push_back(Call);
  for (CallBase *Call : Calls)
    observe(*Call);
  return !Calls.empty();
}

} // namespace bmoa
