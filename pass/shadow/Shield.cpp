// Hides floating-point operations behind calls that LLVM may move, share and delete, but not
// evaluate or rewrite: it would do so in the native format.
#include "shadow/Numbers.h"
#include "shadow/Shadow.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace bmoa {
namespace {

/// `bmoa.shield.OPCODE.PREDICATE TYPE`, or `bmoa.shield.INTRINSIC TYPE`.
constexpr StringLiteral Prefix = "bmoa.shield.";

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

void shield(Instruction &I) {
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

void shieldOperations(Module &M) {
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (needsShield(I))
        shield(I);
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
      replace(*Call, IRBuilder<>(Call).Insert(revealed(*Call, Name.split(' ').first)));
    }
    Shield.eraseFromParent();
  }
}

} // namespace bmoa
