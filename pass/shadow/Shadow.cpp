#include "shadow/Shadow.h"

#include "Pipeline.h"
#include "Prepare.h"
#include "Provenance.h"
#include "shadow/Instrumenter.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace bmoa {
namespace {

enum class Kind { None, Mpfr, Wide, Blame };

cl::opt<Kind>
    Requested("bmoa-shadow", cl::desc("Compute a reference beside each value"),
              cl::init(Kind::None),
              cl::values(clEnumValN(Kind::Mpfr, "mpfr", "in MPFR"),
                         clEnumValN(Kind::Wide, "wide", "in twice the precision"),
                         clEnumValN(Kind::Blame, "blame", "its error, and where that grew")));

cl::opt<bool> Checks("bmoa-shadow-checks",
                     cl::desc("Let " BMOA_ENV_CHECK " move values and round casts"));
cl::opt<std::string> Features("bmoa-shadow-features", cl::value_desc("+avx2,+fma"),
                              cl::desc("More x86 instructions that wide shadows may use"));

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

/// Unlike -march, this selects no other source code. But it would change how long vectors are
/// passed.
void addFeatures(Function &F) {
  auto IsLong = [](const Type *T) { return T->isVectorTy() && T->getPrimitiveSizeInBits() > 128; };
  auto PassesLong = [&](const FunctionType *T) { return any_of(T->subtypes(), IsLong); };
  if (PassesLong(F.getFunctionType()) || any_of(instructions(F), [&](const Instruction &I) {
        return isa<CallBase>(I) && PassesLong(cast<CallBase>(I).getFunctionType());
      }))
    return;
  StringRef Own = F.getFnAttribute("target-features").getValueAsString();
  F.addFnAttr("target-features", (Own + (Own.empty() ? "" : ",") + Features).str());
}

/// Leaves only the local variables in the first block, where all that the rest needs is set up.
void splitPrologue(Function &F) {
  BasicBlock &Entry = F.getEntryBlock();
  BasicBlock *Body = Entry.splitBasicBlock(Entry.begin());
  for (Instruction &I : make_early_inc_range(*Body))
    if (isa<AllocaInst>(I) && isa<Constant>(I.getOperand(0)))
      I.moveBefore(Entry, Entry.getTerminator()->getIterator());
}

} // namespace

bool prepareShadows(Module &M) {
  if (!begin(M, "bmoa.shadow.prepared"))
    return false;
  trackOrigins(M);
  redirectLibraryCalls(M);
  applyModels(M);
  shieldOperations(M, Requested == Kind::Blame);
  return true;
}

bool instrumentShadows(Module &M) {
  if (!begin(M, "bmoa.shadow.instrumented"))
    return false;
  SmallVector<Function *> Functions;
  for (Function &F : M)
    if (canInstrument(F)) {
      removeUnreachableBlocks(F);
      if (!F.callsFunctionThatReturnsTwice())
        promoteLocals(F);
      splitPrologue(F);
      splitInvokeEdges(F);
      if (!Features.empty() && Requested != Kind::Mpfr && Triple(M.getTargetTriple()).isX86())
        addFeatures(F);
      Functions.push_back(&F);
    }
  unshieldOperations(M);
  markOwnBlas(M);
  Carriers Analysis(Functions);
  Runtime Imports(M, Checks && Requested != Kind::Blame);
  MakeLowering *Make = Requested == Kind::Mpfr   ? lowerToMpfr
                       : Requested == Kind::Wide ? lowerToWide
                                                 : lowerToBlame;
  for (Function *F : Functions)
    if (any_of(instructions(*F), [](const Instruction &I) { return I.getType()->isX86_FP80Ty(); }))
      Imports.note(BMOA_HAS_X87);
  for (Function *F : Functions)
    Instrumenter(*F, Imports, Analysis, Make).run();
  Imports.finish();
  return true;
}

} // namespace bmoa
