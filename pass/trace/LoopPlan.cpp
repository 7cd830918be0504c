#include "trace/LoopPlan.h"

#include "Compat.h"
#include "Provenance.h"
#include "trace/Markers.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace bmoa {
namespace {

/// Each way out of a copy has code for all of its sites.
constexpr unsigned MaxExits = 8;

/// Whether an inlined function goes on beyond the iteration in which it was entered.
bool outlivesIteration(Marker Entry, const Loop &L) {
  return any_of(Entry.Call->users(),
                [&](User *U) { return !isa<CallInst>(U) || !L.contains(cast<Instruction>(U)); });
}

std::optional<LoopPlan> planFor(const Loop &L, const DominatorTree &Tree) {
  auto Fits = [&](BasicBlock *Block) { return L.contains(Block) && all_of(*Block, canCopy); };
  if (!L.isInnermost() || !L.isLoopSimplifyForm() || !Fits(L.getHeader()))
    return std::nullopt;
  LoopPlan P{L.getLoopPreheader(), L.getHeader(), L.getLoopLatch(), {}, {}, {}};
  P.Copied.insert(P.Header);
  unsigned Exits = 0;
  for (unsigned I = 0; I < P.Copied.size(); ++I) {
    for (BasicBlock *Next : successors(P.Copied[I]))
      if (Fits(Next))
        P.Copied.insert(Next);
      else
        ++Exits;
    for (Marker Each : markersOf(*P.Copied[I])) {
      if (Each.role() == Role::Count)
        ++P.Counts[Each.number()];
      P.NeedsFrames |= Each.role() == Role::Enter && outlivesIteration(Each, L);
    }
  }
  for (BasicBlock *Block : P.Copied)
    if (Exits == 1 && L.isLoopExiting(P.Latch) && Tree.dominates(Block, P.Latch))
      P.Steady.insert(Block);
  P.NeedsFrames |= P.Copied.size() < L.getNumBlocks();
  return P.Copied.contains(P.Latch) && !P.Counts.empty() && Exits <= MaxExits ? std::optional(P)
                                                                              : std::nullopt;
}

Value *countBackedges(const Loop &L, ScalarEvolution &Evolution) {
  Instruction *Before = L.getLoopPreheader()->getTerminator();
  IRBuilder<> Builder(Before);
  const SCEV *Count = Evolution.getBackedgeTakenCount(&L);
  auto Expander = makeExpander<SCEVExpander>(Evolution);
  if (L.getExitingBlock() != L.getLoopLatch() || isa<SCEVCouldNotCompute>(Count) ||
      Count->getType()->getIntegerBitWidth() > 64 || !Expander.isSafeToExpandAt(Count, Before))
    return nullptr;
  Value *Expanded = Expander.expandCodeFor(Count, nullptr, Before);
  return Builder.CreateFreeze(Builder.CreateZExt(Expanded, Builder.getInt64Ty()));
}

} // namespace

bool canCopy(Instruction &I) {
  if (std::optional<Marker> Found = Marker::at(I))
    return Found->isPlain();
  if (I.isTerminator())
    return isa<BranchInst, SwitchInst>(I);
  return !I.isEHPad() && !I.getType()->isTokenTy() &&
         (!isa<CallBase>(I) || isa<IntrinsicInst>(I) || isMathCall(I));
}

std::vector<LoopPlan> planLoops(Function &F) {
  DominatorTree Tree(F);
  LoopInfo Loops(Tree);
  AssumptionCache Assumptions(F);
  for (Loop *L : to_vector(Loops))
    simplifyLoop(L, &Tree, &Loops, nullptr, &Assumptions, nullptr, false);
  TargetLibraryInfoImpl Libraries{Triple(F.getParent()->getTargetTriple())};
  TargetLibraryInfo Library(Libraries);
  ScalarEvolution Evolution(F, Library, Assumptions, Tree, Loops);
  std::vector<LoopPlan> Plans;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (std::optional<LoopPlan> P = planFor(*L, Tree)) {
      P->Backedges = countBackedges(*L, Evolution);
      Plans.push_back(std::move(*P));
    }
  return Plans;
}

} // namespace bmoa
