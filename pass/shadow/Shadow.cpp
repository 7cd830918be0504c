#include "shadow/Shadow.h"

#include "Pipeline.h"
#include "Provenance.h"
#include "shadow/Instrumenter.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace bmoa {
namespace {

enum class Kind { None, Mpfr, Wide };

cl::opt<Kind> Requested("bmoa-shadow", cl::desc("Compute a reference beside each value"),
                        cl::init(Kind::None),
                        cl::values(clEnumValN(Kind::Mpfr, "mpfr", "in MPFR"),
                                   clEnumValN(Kind::Wide, "wide", "in twice the precision")));

/// Each step runs once on a module, however often the plugin is loaded or the module compiled.
bool begin(Module &M, StringRef Step) {
  if (Requested == Kind::None || M.getNamedMetadata(Step))
    return false;
  M.getOrInsertNamedMetadata(Step);
  Triple Target(M.getTargetTriple());
  if (Target.isArch64Bit() && Target.isLittleEndian() && (Target.isX86() || Target.isAArch64()))
    return true;
  if (Step.ends_with("prepared"))
    reportError(M, "shadows need x86-64 or AArch64, not " + Target.str());
  return false;
}

/// An ifunc's resolver runs before the runtime is ready.
bool canInstrument(const Function &F) {
  return !F.isDeclaration() && !F.hasFnAttribute(Attribute::Naked) &&
         none_of(F.users(), IsaPred<GlobalIFunc>);
}

/// Keeps the scalars of unoptimized code out of shadow memory, and gives the result of each invoke
/// a block of its own.
void tidy(Function &F) {
  removeUnreachableBlocks(F);
  SmallVector<AllocaInst *> Scalars;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Local = dyn_cast<AllocaInst>(&I); Local && isAllocaPromotable(Local))
      Scalars.push_back(Local);
  if (!Scalars.empty() && !F.callsFunctionThatReturnsTwice()) {
    DominatorTree Dominators(F);
    PromoteMemToReg(Scalars, Dominators);
  }

  for (BasicBlock &Block : F) {
    auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator());
    BasicBlock *Next = Invoke ? Invoke->getNormalDest() : nullptr;
    if (!Next || (Next->getSinglePredecessor() && Next->phis().empty()))
      continue;
    BasicBlock *Between = BasicBlock::Create(F.getContext(), "", &F, Next);
    BranchInst::Create(Next, Between)->setDebugLoc(Invoke->getDebugLoc());
    Next->replacePhiUsesWith(&Block, Between);
    Invoke->setNormalDest(Between);
  }
}

} // namespace

bool prepareShadows(Module &M) {
  if (!begin(M, "bmoa.shadow.prepared"))
    return false;
  trackOrigins(M);
  redirectLibraryCalls(M);
  applyModels(M);
  shieldOperations(M);
  return true;
}

bool instrumentShadows(Module &M) {
  if (!begin(M, "bmoa.shadow.instrumented"))
    return false;
  unshieldOperations(M);

  SmallVector<Function *> Functions;
  for (Function &F : M)
    if (canInstrument(F)) {
      tidy(F);
      Functions.push_back(&F);
    }
  Carriers Analysis(Functions);
  Runtime Imports(M);
  for (Function *F : Functions)
    Instrumenter(*F, Imports, Analysis, Requested == Kind::Mpfr ? lowerToMpfr : lowerToWide).run();
  return true;
}

} // namespace bmoa
