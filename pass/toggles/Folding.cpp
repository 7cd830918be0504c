// Keeps the compiler from evaluating calls of the math library, whose results may differ from its
// own.
#include "toggles/Toggles.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace bmoa {
namespace {

/// One unknown argument is enough. Constants stay in sight if they can, for `pow(x, 2)` and its
/// kind.
Use *argumentToHide(CallBase &Call) {
  Use *Chosen = nullptr;
  for (Use &Argument : Call.args())
    if (Argument->getType()->isFPOrFPVectorTy() &&
        (!Chosen || (isa<Constant>(*Chosen) && !isa<Constant>(Argument))))
      Chosen = &Argument;
  return Chosen;
}

} // namespace

void preventFolding(Module &M, Policy &Rules) {
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      if (!isInexactMathCall(I) || !contains(Rules.at(writtenAt(I)).Off, BMOA_CONSTANT_FOLDING))
        continue;
      if (Use *Argument = argumentToHide(cast<CallBase>(I)))
        Argument->set(IRBuilder<>(&I).CreateArithmeticFence(*Argument, (*Argument)->getType()));
    }
  }
}

} // namespace bmoa
