// Vectorization, by where operations were written. The vectorizers run after inlining, so
// skipping them for a function would take its inlined neighbours along.
#include "toggles/Toggles.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Vectorize/LoopVectorize.h"
#include "llvm/Transforms/Vectorize/SLPVectorizer.h"

using namespace llvm;

namespace bmoa {
namespace {

/// `#pragma omp simd` and its kin, which also vectorize under -fno-vectorize and in strict builds.
bool isForcedBySource(const Loop &L) {
  return hasVectorizeTransformation(&L) == TM_ForcedByUser;
}

void disable(Loop &L) {
  LLVMContext &Context = L.getHeader()->getContext();
  MDNode *Disabled =
      MDNode::get(Context, {MDString::get(Context, "llvm.loop.vectorize.enable"),
                            ConstantAsMetadata::get(ConstantInt::getFalse(Context))});
  L.setLoopID(makePostTransformationMetadata(Context, L.getLoopID(), {}, {Disabled}));
}

/// A loop follows the operations in it, where off wins, and a `line:` entry for its own line.
Setting settingOf(const Loop &L, Policy &Rules) {
  Setting Merged;
  auto Add = [&](Setting More) { Merged = {Merged.Off | More.Off, Merged.On | More.On}; };
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (isFloatingPointOperation(I))
        Add(Rules.at(I));
  if (DebugLoc Start = L.getStartLoc())
    Add(Rules.byLineAt(siteOf(*Start.get())));
  return {Merged.Off, Merged.On & ~Merged.Off};
}

void disableLoops(LoopInfo &Loops, Policy &Rules) {
  for (Loop *L : innermostLoops(Loops))
    if (!isForcedBySource(*L) && contains(settingOf(*L, Rules).Off, BMOA_VECTORIZATION))
      disable(*L);
}

/// Passes a value through an identity that no pass sees through, and that instruction selection
/// drops. Unlike a fence, it leaves the back end free to fuse and regroup. Returns the identity.
CallInst *veil(Instruction &I) {
  IRBuilder<> Builder(I.getParent(), std::next(I.getIterator()));
  Builder.SetCurrentDebugLocation(I.getDebugLoc());
  SmallVector<Use *> Uses(make_pointer_range(I.uses()));
  Type *Bits = Builder.getIntNTy(I.getType()->getScalarSizeInBits());
  Constant *Null = ConstantPointerNull::get(Builder.getPtrTy());
  CallInst *Identity =
      Builder.CreateIntrinsic(Intrinsic::annotation, {Bits, Null->getType()},
                              {Builder.CreateBitCast(&I, Bits), Null, Null, Builder.getInt32(0)});
  Identity->setDoesNotAccessMemory();
  Value *Veiled = Builder.CreateBitCast(Identity, I.getType());
  for (Use *U : Uses)
    U->set(Veiled);
  return Identity;
}

void unveil(CallInst &Identity) {
  auto *Cast = dyn_cast<BitCastInst>(Identity.getArgOperand(0));
  for (User *U : make_early_inc_range(Identity.users()))
    if (auto *Back = dyn_cast<BitCastInst>(U);
        Cast && Back && Back->getType() == Cast->getSrcTy()) {
      Back->replaceAllUsesWith(Cast->getOperand(0));
      Back->eraseFromParent();
    }
  Identity.replaceAllUsesWith(Identity.getArgOperand(0));
  Identity.eraseFromParent();
  if (Cast && Cast->use_empty())
    Cast->eraseFromParent();
}

bool canVeil(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return (I.getType()->isFloatingPointTy() || I.getType()->isIntegerTy()) && !I.use_empty() &&
         !I.isTerminator() && !(Call && Call->isMustTailCall());
}

/// What to veil so that no vector holds a selected operation: its result, and any operand that
/// would draw it into a reduction.
SetVector<Instruction *> valuesToVeil(Function &F,
                                      function_ref<bool(const Instruction &)> Selects) {
  SetVector<Instruction *> Values;
  for (Instruction &I : instructions(F)) {
    if (!isFloatingPointOperation(I) || !canVeil(I) || !Selects(I))
      continue;
    Values.insert(&I);
    for (Value *Operand : I.operands())
      if (auto *Link = dyn_cast<BinaryOperator>(Operand); Link && I.isSameOperationAs(Link))
        Values.insert(Link);
  }
  return Values;
}

template <typename Pass> void runNow(Function &F, FunctionAnalysisManager &Analyses) {
  Analyses.invalidate(F, Pass().run(F, Analyses));
}

} // namespace

bool VectorizationToggle::isOff(const Instruction &I) {
  return contains(Rules.at(I).Off, BMOA_VECTORIZATION);
}

bool VectorizationToggle::isOn(const Instruction &I) {
  return contains(Rules.at(I).On, BMOA_VECTORIZATION);
}

void VectorizationToggle::before(Vectorizer Which, Function &F, FunctionAnalysisManager &Analyses) {
  if (Which == Vectorizer::Loop) {
    disableLoops(Analyses.getResult<LoopAnalysis>(F), Rules);
    vectorizeLoopsThatAreOn(F, Analyses);
  } else if (Which == Vectorizer::SLP) {
    hide(F, [&](const Instruction &I) { return isOff(I); });
  } else if (any_of(instructions(F),
                    [&](const Instruction &I) { return isFloatingPointOperation(I) && isOn(I); })) {
    hide(F, [&](const Instruction &I) { return !isOn(I); });
    runNow<SLPVectorizerPass>(F, Analyses);
    reveal(F, Analyses);
  }
}

/// Forcing a loop by metadata would also permit reassociation. Instead a vectorizer of our own runs
/// ahead of the pipeline's, and sees only the loops that are switched on.
void VectorizationToggle::vectorizeLoopsThatAreOn(Function &F, FunctionAnalysisManager &Analyses) {
  LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
  SmallVector<Loop *> Others = innermostLoops(Loops);
  size_t Count = Others.size();
  erase_if(Others, [&](Loop *L) { return contains(settingOf(*L, Rules).On, BMOA_VECTORIZATION); });
  if (Others.size() == Count)
    return;
  SmallVector<std::pair<BasicBlock *, MDNode *>> Saved;
  for (Loop *L : Others) {
    Saved.emplace_back(L->getHeader(), L->getLoopID());
    addStringMetadataToLoop(L, "llvm.loop.isvectorized", 1);
  }
  runNow<LoopVectorizePass>(F, Analyses);
  for (auto [Header, Properties] : Saved)
    if (Loop *L = Analyses.getResult<LoopAnalysis>(F).getLoopFor(Header))
      L->setLoopID(Properties);
}

void VectorizationToggle::hide(Function &F, function_ref<bool(const Instruction &)> Selects) {
  for (Instruction *I : valuesToVeil(F, Selects))
    Veils.emplace_back(veil(*I));
}

void VectorizationToggle::reveal(Function &F, FunctionAnalysisManager &Analyses) {
  if (Veils.empty())
    return;
  for (Value *Identity : Veils)
    if (Identity)
      unveil(*cast<CallInst>(Identity));
  Veils.clear();
  Analyses.invalidate(F, PreservedAnalyses::allInSet<CFGAnalyses>());
}

void VectorizationToggle::prepareForLink(Module &M) {
  for (Function &F : M) {
    if (F.isDeclaration() || F.hasOptNone())
      continue;
    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    disableLoops(Loops, Rules);
    // The linker may inline these into other loops, or unroll their own, so the veils stay.
    auto Selects = [&](const Instruction &I) {
      const Loop *L = Loops.getLoopFor(I.getParent());
      return isOff(I) && !(L && isForcedBySource(*L));
    };
    for (Instruction *I : valuesToVeil(F, Selects))
      veil(*I);
  }
}

} // namespace bmoa
