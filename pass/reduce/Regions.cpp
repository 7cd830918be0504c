// Finds the parts of a culprit that could stand alone: all of it, each loop, and each run of
// statements between two calls that a test could not make.
#include "Prepare.h"
#include "Provenance.h"
#include "reduce/Reduce.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;

namespace bmoa {
namespace {

// In the front end's instructions, of which the optimizer leaves about a third.
constexpr unsigned MaxInlinedSize = 1000, MaxGrowth = 20000, MaxInliningDepth = 12;

using Functions = SmallSetVector<Function *, 4>;

bool usesUnnamable(const Value &V) {
  if (isa<Function, GlobalAlias, GlobalIFunc, BlockAddress>(V))
    return true;
  const auto *C = dyn_cast<Constant>(&V);
  return C && (C->isThreadDependent() ||
               (!isa<GlobalValue>(C) &&
                any_of(C->operands(), [](const Use &Part) { return usesUnnamable(*Part); })));
}

bool isSelfContained(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || !isa<CallInst>(Call))
    return false;
  if (Callee->isIntrinsic())
    return isa<MemIntrinsic>(Call) || Call.onlyAccessesInaccessibleMemory();
  // The others are the helpers for complex numbers, such as __divsc3.
  StringRef Name = Callee->getName();
  return none_of(Call.args(), [](const Use &Given) { return Given->getType()->isPointerTy(); }) &&
         (isMathCall(Call) ||
          ((Name.starts_with("__div") || Name.starts_with("__mul")) && Name.ends_with("c3")));
}

/// Tells the optimizer what it would have found out from the rest of the file.
void markUnchangedStatics(Module &M) {
  for (GlobalVariable &Variable : M.globals()) {
    GlobalStatus Status;
    if (Variable.hasLocalLinkage() && !GlobalStatus::analyzeGlobal(&Variable, Status) &&
        Status.StoredType == GlobalStatus::NotStored)
      Variable.setConstant(true);
  }
}

/// `Path` leads to the culprit, and is inlined whatever its size.
void flatten(Function &Root, const Functions &Path) {
  SmallVector<std::pair<CallBase *, unsigned>> Calls;
  for (Instruction &I : instructions(Root))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Calls.emplace_back(Call, 0);
  for (unsigned Next = 0, Growth = 0; Next < Calls.size() && Growth < MaxGrowth; ++Next) {
    auto [Call, Depth] = Calls[Next];
    Function *Callee = Call->getCalledFunction();
    if (!Callee || Callee == &Root || Callee->isDeclaration() || Callee->isInterposable() ||
        Callee->isVarArg() || Call->isNoInline() || Depth == MaxInliningDepth)
      continue;
    unsigned Size = Callee->getInstructionCount();
    InlineFunctionInfo Inlined;
    if ((Size > MaxInlinedSize && !Path.contains(Callee)) ||
        !InlineFunction(*Call, Inlined, true, nullptr, false).isSuccess())
      continue;
    Growth += Size;
    for (CallBase *Inner : Inlined.InlinedCallSites)
      Calls.emplace_back(Inner, Depth + 1);
  }
  removeUnreachableBlocks(Root);
  for (Instruction &I : make_early_inc_range(instructions(Root))) {
    I.dropDbgRecords();
    if (I.isLifetimeStartOrEnd() || isa<DbgInfoIntrinsic>(I))
      I.eraseFromParent();
  }
  promoteLocals(Root);
  for (BasicBlock &Block : make_early_inc_range(Root))
    MergeBlockIntoPredecessor(&Block);
}

/// Afterwards a block has only phis, only one opaque instruction, or neither.
void splitAtOpaque(Function &Root) {
  SmallVector<Instruction *> Starts;
  for (Instruction &I : instructions(Root)) {
    const Instruction *Previous = I.getPrevNode();
    if (Previous && !isa<PHINode>(I) && !I.isEHPad() &&
        (isa<PHINode, AllocaInst>(Previous) ? !isa<AllocaInst>(I)
                                            : isOpaque(I) || isOpaque(*Previous)))
      Starts.push_back(&I);
  }
  for (Instruction *Start : Starts)
    Start->getParent()->splitBasicBlock(Start);
}

/// The block whose test every trip makes.
BasicBlock *exitingBlock(const Loop &L) {
  for (BasicBlock *Block : {L.getHeader(), L.getLoopLatch()})
    if (Block && isa<BranchInst>(Block->getTerminator()) && L.isLoopExiting(Block))
      return Block;
  BasicBlock *Next = L.getHeader()->getSingleSuccessor();
  return Next && isa<BranchInst>(Next->getTerminator()) && L.isLoopExiting(Next) ? Next : nullptr;
}

void addRegions(Function &Root, std::vector<Region> &Regions) {
  splitAtOpaque(Root);
  DominatorTree Dominators(Root);
  LoopInfo Loops(Dominators);
  for (Loop *L : SmallVector<Loop *>(Loops.begin(), Loops.end()))
    simplifyLoop(L, &Dominators, &Loops, nullptr, nullptr, nullptr, false);
  Regions.push_back({Region::Whole, SmallVector<BasicBlock *>(make_pointer_range(Root))});
  for (Loop *L : Loops.getLoopsInPreorder()) {
    BasicBlock *Before = L->getLoopPreheader();
    SmallVector<BasicBlock *> Blocks(L->blocks());
    if (Before)
      Regions.push_back({Region::Loop, Blocks, 0, Before});
    if (BasicBlock *Exiting = Before ? exitingBlock(*L) : nullptr)
      Regions.push_back({Region::Trips, Blocks, 0, Before, Exiting});
  }
  for (BasicBlock &Block : Root)
    if (!isa<PHINode, AllocaInst>(Block.front()) && none_of(Block, isOpaque))
      Regions.push_back({Region::Statements, {&Block}});
}

/// The line of the region's first operation of the culprit, if it has one.
std::optional<unsigned> firstLine(const Region &Part, StringRef Symbol, ArrayRef<unsigned> Lines) {
  for (const BasicBlock *Block : Part.Blocks)
    for (const Instruction &I : *Block) {
      if (!touchesFloatingPoint(I) || isa<LoadInst, StoreInst, PHINode>(I))
        continue;
      Site Where = siteOf(I);
      if (Where.Symbol == Symbol &&
          (Lines.empty() || Part.Kind == Region::Whole || is_contained(Lines, Where.Line)))
        return Where.Line;
    }
  return std::nullopt;
}

} // namespace

bool isOpaque(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return !isSelfContained(*Call) ||
           any_of(Call->args(), [](const Use &Given) { return usesUnnamable(*Given); });
  return I.isAtomic() || I.isEHPad() || isa<VAArgInst, ResumeInst, IndirectBrInst>(I) ||
         I.getType()->isScalableTy() ||
         any_of(I.operands(), [](const Use &Operand) { return usesUnnamable(*Operand); });
}

std::vector<Region> findRegions(Module &M, const Culprit &Wanted) {
  trackOrigins(M);
  markUnchangedStatics(M);
  Functions Roots, Path;
  for (Function &F : M)
    if (!F.isDeclaration() && sourceFunction(F).getName() == Wanted.Symbol)
      Roots.insert(&F);
  for (unsigned Level = 0; Level < Wanted.CallerLevel; ++Level) {
    Path.set_union(Roots);
    for (Function *Callee : Roots.takeVector())
      for (User *U : Callee->users())
        if (auto *Call = dyn_cast<CallBase>(U);
            Call && !Call->isNoInline() && !Path.contains(Call->getFunction()))
          Roots.insert(Call->getFunction());
  }
  for (Function *Root : Roots)
    flatten(*Root, Path);
  std::vector<Region> All, Regions;
  for (Function *Root : Roots)
    addRegions(*Root, All);
  for (Region &Part : All)
    if (std::optional<unsigned> Line = firstLine(Part, Wanted.Symbol, Wanted.Lines)) {
      Part.Line = *Line;
      Regions.push_back(std::move(Part));
    }
  return Regions;
}

} // namespace bmoa
