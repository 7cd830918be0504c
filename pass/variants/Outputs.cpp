// Where the numbers that a program prints come from, and their types before promotion.
#include "Pipeline.h"
#include "Provenance.h"
#include "variants/Variants.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace bmoa {
namespace {

/// The format is the last fixed parameter of them all, the fortified ones included.
bool isPrintf(const Function &F) {
  StringRef Name = F.getName();
  if (Name.consume_front("__") && !Name.consume_back("_chk"))
    return false;
  return F.isVarArg() && F.arg_size() > 0 &&
         is_contained({"printf", "fprintf", "dprintf", "sprintf", "snprintf", "asprintf"}, Name);
}

/// Empty for what is not a number.
StringRef typeBeforePromotion(const Value *Argument) {
  if (const auto *Promotion = dyn_cast<FPExtInst>(Argument);
      Promotion && Promotion->getType()->isDoubleTy())
    Argument = Promotion->getOperand(0);
  const Type *T = Argument->getType();
  if (!T->isFloatingPointTy())
    return T->isIntegerTy() ? "integer" : "";
  return T->isHalfTy()                       ? "half"
         : T->isFloatTy() || T->isBFloatTy() ? "float"
         : T->isDoubleTy()                   ? "double"
                                             : "long double";
}

} // namespace

void describeOutputs(const Instruction &I, json::Array &Outputs) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  StringRef Format;
  if (!Callee || !isPrintf(*Callee) ||
      !getConstantStringInfo(Call->getArgOperand(Callee->arg_size() - 1), Format))
    return;
  const Module &M = *I.getModule();
  Site Where = siteOf(I);
  for (auto [Position, Argument] : enumerate(drop_begin(Call->args(), Callee->arg_size())))
    if (StringRef Type = typeBeforePromotion(Argument); !Type.empty())
      Outputs.push_back(json::Object{{"format", validUTF8(Format)},
                                     {"argument", Position},
                                     {"type", Type},
                                     {"function", validUTF8(displayName(Where.Symbol, M))},
                                     {"file", validUTF8(sourcePath(Where, M))},
                                     {"line", Where.Line}});
}

} // namespace bmoa
