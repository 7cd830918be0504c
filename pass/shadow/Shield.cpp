// Hides floating-point operations behind calls that LLVM may move, share and delete, but not
// evaluate or rewrite: it would do so in the native format.
#include "shadow/Numbers.h"
#include "shadow/Shadow.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace bmoa {
namespace {

/// `bmoa.shield.OPCODE.PREDICATE TYPE`, or `bmoa.shield.INTRINSIC TYPE`.
constexpr StringLiteral Prefix = "bmoa.shield.";
/// The module's list of locations, and the attribute of a call that is its index there.
constexpr StringLiteral Lines = "bmoa.lines";

bool needsShield(const Instruction &I) {
  if (!involvesFloats(I))
    return false;
  // A test of the sign bit would become an integer load like any other.
  if (isa<BitCastInst>(I))
    return I.getType()->isIntegerTy() && any_of(I.users(), IsaPred<ICmpInst>);
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->doesNotAccessMemory() && Call->getIntrinsicID() != Intrinsic::fabs &&
           !Call->hasFnAttr(ModelledAttribute) &&
           none_of(Call->args(), [](const Value *V) { return V->getType()->isMetadataTy(); });
  return isa<BinaryOperator, CastInst, FCmpInst>(I);
}

void replace(Instruction &Old, Value *New) {
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

/// Operations of one line get the same attribute, so that LLVM may still merge them.
void keepLine(CallInst &Call) {
  const DILocation *Own = Call.getDebugLoc().get();
  if (!Own)
    return;
  NamedMDNode *List = Call.getModule()->getOrInsertNamedMetadata(Lines);
  MDNode *Line = DILocation::get(Call.getContext(), Own->getLine(), 0, Own->getScope());
  if (!List->getNumOperands() || List->getOperand(List->getNumOperands() - 1) != Line)
    List->addOperand(Line);
  Call.addFnAttr(
      Attribute::get(Call.getContext(), Lines, std::to_string(List->getNumOperands() - 1)));
}

void restoreLine(CallInst &Call) {
  const NamedMDNode *List = Call.getModule()->getNamedMetadata(Lines);
  DISubprogram *Around = Call.getFunction()->getSubprogram();
  unsigned Index = 0;
  if (!List || !Around || (Call.getDebugLoc() && Call.getDebugLoc().getLine()) ||
      Call.getFnAttr(Lines).getValueAsString().getAsInteger(10, Index))
    return;
  const auto *Kept = cast<DILocation>(List->getOperand(Index));
  LLVMContext &C = Call.getContext();
  Call.setDebugLoc(DILocation::get(C, Kept->getLine(), Kept->getColumn(), Kept->getScope(),
                                   DILocation::get(C, 0, 0, Around)));
}

void shield(Instruction &I, bool KeepLine) {
  auto *Call = dyn_cast<CallInst>(&I);
  auto *Comparison = dyn_cast<FCmpInst>(&I);
  SmallVector<Value *> Operands(Call ? Call->args() : I.operands());
  SmallVector<Type *> Types(map_range(Operands, [](Value *V) { return V->getType(); }));
  std::string Name = Call ? externalName(*Call).str()
                          : std::to_string(I.getOpcode()) + "." +
                                std::to_string(Comparison ? +Comparison->getPredicate() : 0U);
  bool Dynamic = Call && I.getFunction()->hasFnAttribute(Attribute::StrictFP);
  Function *Shield = declarePure(*I.getModule(), Prefix + Name + (Dynamic ? " dynamic " : " "),
                                 FunctionType::get(I.getType(), Types, false));
  if (Dynamic) // rint must stay between the calls that set its rounding mode
    Shield->setMemoryEffects(MemoryEffects::inaccessibleMemOnly(ModRefInfo::Ref));
  else if (I.getType()->isFPOrFPVectorTy()) // a decision made early could be reported in vain
    Shield->setSpeculatable();

  CallInst *Hidden = IRBuilder<>(&I).CreateCall(Shield, Operands);
  if (Call) // merging two calls would turn their immediate arguments into variables
    Hidden->setCannotMerge();
  if (KeepLine)
    keepLine(*Hidden);
  replace(I, Hidden);
}

Instruction *revealed(CallInst &Call, StringRef Name) {
  SmallVector<Value *> Operands(Call.args());
  if (Name.starts_with("llvm."))
    return CallInst::Create(Call.getModule()->getOrInsertFunction(Name, Call.getFunctionType()),
                            Operands);
  unsigned Opcode = 0;
  unsigned Predicate = 0;
  Name.split('.').first.getAsInteger(10, Opcode);
  Name.split('.').second.getAsInteger(10, Predicate);
  if (Instruction::isCast(Opcode))
    return CastInst::Create(static_cast<Instruction::CastOps>(Opcode), Operands[0], Call.getType());
  if (Opcode == Instruction::FCmp)
    return new FCmpInst(static_cast<CmpInst::Predicate>(Predicate), Operands[0], Operands[1]);
  return BinaryOperator::Create(static_cast<Instruction::BinaryOps>(Opcode), Operands[0],
                                Operands[1]);
}

} // namespace

void shieldOperations(Module &M, bool KeepLines) {
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (needsShield(I))
        shield(I, KeepLines);
      else if (Call && !isa<IntrinsicInst>(Call) && involvesFloats(I))
        Call->addFnAttr(Attribute::NoBuiltin);
    }
}

void unshieldOperations(Module &M) {
  for (Function &Shield : make_early_inc_range(M)) {
    StringRef Name = Shield.getName();
    if (!Name.consume_front(Prefix))
      continue;
    for (User *U : make_early_inc_range(Shield.users())) {
      auto *Call = cast<CallInst>(U);
      restoreLine(*Call);
      replace(*Call, IRBuilder<>(Call).Insert(revealed(*Call, Name.split(' ').first)));
    }
    Shield.eraseFromParent();
  }
  if (NamedMDNode *List = M.getNamedMetadata(Lines))
    List->eraseFromParent();
}

} // namespace bmoa
