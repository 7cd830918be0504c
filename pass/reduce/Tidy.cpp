// Simplifications that take llvm-reduce many tries, or that it does not know.
#include "Prepare.h"
#include "reduce/Reduce.h"
#include "toggles/Toggles.h"

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace bmoa {
namespace {

/// Twins are called in the same way, so their arguments stay.
Function *functionWithoutTwin(Module &M) {
  Function *F = testedFunction(M);
  return F && !M.getFunction((F->getName() + TwinSuffix).str()) ? F : nullptr;
}

/// Moves the body to a function with this result, and without the unused arguments. Each of
/// `Lifted` gives its name and its uses to a new argument.
void changeSignature(Function &F, Type *Returned, ArrayRef<Value *> Lifted = {}) {
  SmallVector<Value *> Kept;
  SmallVector<Type *> Types;
  SmallVector<AttributeSet> Attributes;
  AttributeList Own = F.getAttributes();
  for (Argument &Parameter : F.args())
    if (!Parameter.use_empty() || !functionWithoutTwin(*F.getParent())) {
      Kept.push_back(&Parameter);
      Types.push_back(Parameter.getType());
      Attributes.push_back(Own.getParamAttrs(Parameter.getArgNo()));
    }
  append_range(Kept, Lifted);
  for (Value *V : Lifted)
    Types.push_back(V->getType());
  Function *New = Function::Create(FunctionType::get(Returned, Types, false), F.getLinkage());
  F.getParent()->getFunctionList().insert(F.getIterator(), New);
  New->takeName(&F);
  New->setAttributes(AttributeList::get(
      F.getContext(), Own.getFnAttrs(),
      Returned == F.getReturnType() ? Own.getRetAttrs() : AttributeSet(), Attributes));
  New->splice(New->end(), &F);
  for (auto [Old, Parameter] : zip(Kept, New->args())) {
    Parameter.takeName(Old);
    Old->replaceAllUsesWith(&Parameter);
  }
  F.eraseFromParent();
}

/// Also that which only keeps itself alive, through a phi.
void removeDeadCode(Function &F) {
  SmallPtrSet<Instruction *, 32> Live;
  SmallVector<Instruction *> Pending;
  for (Instruction &I : instructions(F))
    if (!wouldInstructionBeTriviallyDead(&I) && Live.insert(&I).second)
      Pending.push_back(&I);
  while (!Pending.empty())
    for (Value *Operand : Pending.pop_back_val()->operands())
      if (auto *I = dyn_cast<Instruction>(Operand); I && Live.insert(I).second)
        Pending.push_back(I);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (!Live.contains(&I)) {
      if (!I.use_empty())
        I.replaceAllUsesWith(PoisonValue::get(I.getType()));
      I.eraseFromParent();
    }
}

void tidy(Function &F) {
  // Floating-point operations stay as they are, as the test is about what becomes of them.
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (!isa<FPMathOperator, CallInst>(I) || isa<PHINode>(I))
      if (Value *Simpler = simplifyInstruction(&I, F.getDataLayout()); Simpler && Simpler != &I)
        I.replaceAllUsesWith(Simpler);
  removeUnreachableBlocks(F);
  removeDeadCode(F);
  for (BasicBlock &Block : make_early_inc_range(drop_begin(F)))
    if (!MergeBlockIntoPredecessor(&Block) && Block.size() == 1 && Block.getSingleSuccessor() &&
        isa<BranchInst>(Block.front()))
      TryToSimplifyUncondBranchFromEmptyBlock(&Block);
  nameValues(F);
}

} // namespace

Function *testedFunction(Module &M) {
  auto Found = find_if(M, [](const Function &F) {
    return !F.isDeclaration() && !F.getName().ends_with(TwinSuffix);
  });
  return Found == M.end() ? nullptr : &*Found;
}

void eraseUnusedGlobals(Module &M) {
  auto IsUnused = [](GlobalValue &Global) {
    Global.removeDeadConstantUsers();
    return Global.use_empty();
  };
  for (GlobalVariable &Variable : make_early_inc_range(M.globals()))
    if (IsUnused(Variable))
      Variable.eraseFromParent();
  // Only an attribute names the vector versions of a math function.
  for (Function &F : make_early_inc_range(M))
    if (F.isDeclaration() && IsUnused(F) && !F.getName().starts_with("_ZGV"))
      F.eraseFromParent();
}

void removeTraces(Module &M) {
  ContractionToggle::removeFences(M);
  StripDebugInfo(M);
  while (!M.named_metadata_empty())
    M.eraseNamedMetadata(&*M.named_metadata_begin());
  eraseUnusedGlobals(M);
}

void tidy(Module &M) {
  removeTraces(M);
  for (Function &F : M)
    if (!F.isDeclaration())
      tidy(F);
  if (Function *F = functionWithoutTwin(M))
    changeSignature(*F, F->getReturnType());
  eraseUnusedGlobals(M);
}

void narrowResult(Module &M, std::optional<uint64_t> Offset) {
  for (Function &F : make_early_inc_range(M)) {
    if (F.isDeclaration() || F.getReturnType()->isVoidTy())
      continue;
    Type *Returned = Type::getVoidTy(M.getContext());
    for (BasicBlock &Block : F)
      if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator())) {
        IRBuilder<> Builder(Return);
        Value *Part = Offset ? extractScalar(Builder, Return->getReturnValue(), *Offset) : nullptr;
        Returned = Part ? Part->getType() : Returned;
        Part ? Builder.CreateRet(Part) : Builder.CreateRetVoid();
        Return->eraseFromParent();
      }
    changeSignature(F, Returned);
  }
  tidy(M);
}

void passScalars(Module &M, function_ref<bool(const Value &)> HoldsResult) {
  Function *F = functionWithoutTwin(M);
  if (!F || F->size() != 1)
    return;
  SmallVector<Value *> Loads;
  Value *Result = nullptr;
  for (Instruction &I : make_early_inc_range(F->front())) {
    if (isa<LoadInst>(I))
      Loads.push_back(&I);
    if (auto *Store = dyn_cast<StoreInst>(&I); Store && HoldsResult(*Store->getPointerOperand()))
      Result = Store->getValueOperand();
    if (isa<StoreInst, MemIntrinsic>(I))
      I.eraseFromParent();
  }
  if (Result) {
    F->front().getTerminator()->eraseFromParent();
    ReturnInst::Create(M.getContext(), Result, &F->front());
  }
  changeSignature(*F, Result ? Result->getType() : F->getReturnType(), Loads);
  tidy(M);
}

void returnEarlier(Module &M, unsigned Count) {
  Function *F = functionWithoutTwin(M);
  if (!F || F->size() != 1 || F->getReturnType()->isVoidTy())
    return;
  for (Instruction &I : F->front())
    if (I.getType() == F->getReturnType() && Count-- == 0)
      F->front().getTerminator()->setOperand(0, &I);
  tidy(M);
}

void limitDepth(Module &M, unsigned Depth) {
  Function *F = functionWithoutTwin(M);
  if (!F || F->size() != 1)
    return;
  SmallPtrSet<Value *, 16> Near;
  SmallVector<Value *> Level{F->front().getTerminator()};
  for (unsigned Done = 0; Done <= Depth; ++Done)
    for (Value *V : std::exchange(Level, {}))
      if (isa<Instruction>(V) && Near.insert(V).second)
        append_range(Level, cast<Instruction>(V)->operand_values());
  SmallVector<Value *> Far;
  for (Instruction &I : F->front())
    if (!Near.contains(&I) && !I.use_empty())
      Far.push_back(&I);
  changeSignature(*F, F->getReturnType(), Far);
  tidy(M);
}

void makeBare(Module &M) {
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    AttributeMask Dropped;
    for (Attribute Own : F.getAttributes().getFnAttrs())
      if (!Own.hasAttribute("target-cpu") && !Own.hasAttribute(Attribute::StrictFP))
        Dropped.addAttribute(Own);
    F.removeFnAttrs(Dropped);
    for (Instruction &I : instructions(F))
      I.dropUnknownNonDebugMetadata();
  }
}

} // namespace bmoa
