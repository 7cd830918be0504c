#include "trail/Copies.h"

#include "toggles/Toggles.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace bmoa {
namespace {

/// The most instructions that the unroller makes of a loop, by itself and under a pragma.
constexpr size_t MaxUnrolled = 2000, MaxUnrolledByPragma = 20000;

/// Copies instructions into one block of a module of its own, which is never run or verified. They
/// use the program's values until it is destroyed.
class Rehearsal {
public:
  Rehearsal(const Function &Source, const CallBase *Call, const Graph &Style, RewriteSink Report)
      : Stage("", Source.getContext()), Call(Call), Style(Style), Report(Report) {
    Stage.setDataLayout(Source.getDataLayout());
    Function *F = Function::Create(Source.getFunctionType(), GlobalValue::ExternalLinkage,
                                   Source.getName(), Stage);
    F->setAttributes(Source.getAttributes());
    Block = BasicBlock::Create(Source.getContext(), "", F);
  }

  void bind(const Value &Original, Value *Copy) { Copies[&Original] = Copy; }
  Value *copyOf(Value *Original) const {
    Value *Copy = Copies.lookup(Original);
    return Copy ? Copy : Original;
  }
  bool takes(const BasicBlock *From, const BasicBlock *To) const {
    return Edges.contains({From, To});
  }

  /// Copies the blocks that can be reached from the first, whose phis are bound already.
  template <typename Blocks> void copy(const Blocks &InOrder) {
    Edges.clear();
    DenseSet<const BasicBlock *> Passed;
    for (const BasicBlock *Original : InOrder) {
      bool IsFirst = Passed.empty();
      bool IsReached = IsFirst || any_of(predecessors(Original), [&](const BasicBlock *From) {
                         return takes(From, Original);
                       });
      if (IsReached) {
        for (const Instruction &I : *Original)
          if (const auto *Phi = dyn_cast<PHINode>(&I); Phi && !IsFirst)
            bind(I, onlyInput(*Phi, Passed));
          else if (!Phi && !I.getType()->isVoidTy())
            bind(I, I.isTerminator() || I.isEHPad() || isa<AllocaInst>(I) ? unknown(I) : copy(I));
        follow(*Original->getTerminator());
      }
      Passed.insert(Original);
    }
  }

private:
  Value *unknown(const Instruction &I) {
    if (!I.getType()->isSingleValueType())
      return const_cast<Instruction *>(&I);
    IRBuilder<> Builder(Block);
    return Builder.CreateLoad(I.getType(), PoisonValue::get(Builder.getPtrTy()), true, I.getName());
  }

  Value *onlyInput(const PHINode &Phi, const DenseSet<const BasicBlock *> &Passed) {
    Value *Only = nullptr;
    for (auto [Input, From] : zip(Phi.incoming_values(), Phi.blocks())) {
      if (Passed.contains(From) && !takes(From, Phi.getParent()))
        continue;
      if (!Passed.contains(From) || (Only && Only != copyOf(Input)))
        return unknown(Phi);
      Only = copyOf(Input);
    }
    return Only;
  }

  void follow(const Instruction &End) {
    const BasicBlock *Only = nullptr;
    if (isa<BranchInst, SwitchInst>(End) && End.getNumSuccessors() > 1) {
      const auto *Switch = dyn_cast<SwitchInst>(&End);
      if (auto *Decided = dyn_cast<ConstantInt>(copyOf(End.getOperand(0))))
        Only = Switch ? Switch->findCaseValue(Decided)->getCaseSuccessor()
                      : End.getSuccessor(Decided->isZero());
    }
    for (const BasicBlock *Next : successors(&End))
      if (!Only || Next == Only)
        Edges.insert({End.getParent(), Next});
  }

  Value *copy(const Instruction &Original) {
    Instruction *Copy = Original.clone();
    Copy->insertInto(Block, Block->end());
    Copy->setName(Original.getName());
    for (Use &Operand : Copy->operands())
      Operand = copyOf(Operand);
    if (const DILocation *Caller = Call ? Call->getDebugLoc().get() : nullptr) {
      const DILocation *Own = Original.getDebugLoc().get();
      Copy->setDebugLoc(Own ? DILocation::get(Stage.getContext(), Own->getLine(), Own->getColumn(),
                                              Own->getScope(), const_cast<DILocation *>(Caller))
                            : Caller);
    }
    Value *Simple = simplify(*Copy);
    if (!Simple)
      return Copy;
    bool OnlyFolds = all_of(Copy->operands(), IsaPred<Constant>) && !isMultiplyAdd(*Copy) &&
                     !isa<UndefValue>(Simple);
    if (isFloatingPointOperation(*Copy) && !OnlyFolds) {
      Graph Before = Style.blank(), After = Style.blank();
      Before[Copy];
      Copy->replaceAllUsesWith(Simple);
      findRewrites(Before, After, Report);
    }
    return Simple;
  }

  /// Addresses are not folded: such a constant would stay behind as a user of its global.
  Value *simplify(Instruction &Copy) const {
    const DataLayout &Layout = Stage.getDataLayout();
    if (auto *Load = dyn_cast<LoadInst>(&Copy); Load && Load->isSimple()) {
      APInt Offset(Layout.getIndexTypeSizeInBits(Load->getPointerOperandType()), 0);
      auto *Table = dyn_cast<GlobalVariable>(
          Load->getPointerOperand()->stripAndAccumulateConstantOffsets(Layout, Offset, true));
      return Table ? ConstantFoldLoadFromConstPtr(Table, Load->getType(), Offset, Layout) : nullptr;
    }
    if (isa<GetElementPtrInst, PtrToIntInst>(Copy) ||
        (isa<CallBase>(Copy) && !isa<IntrinsicInst>(Copy)))
      return nullptr;
    return simplifyInstruction(&Copy, Layout);
  }

  Module Stage;
  BasicBlock *Block;
  const CallBase *Call;
  const Graph &Style;
  RewriteSink Report;
  DenseMap<const Value *, Value *> Copies;
  DenseSet<std::pair<const BasicBlock *, const BasicBlock *>> Edges;
};

} // namespace

bool maySimplify(const BasicBlock &Block) {
  return any_of(Block, [](const Instruction &I) {
    return isa<FPMathOperator>(I) && (I.hasAllowReassoc() || I.hasNoNaNs() || I.hasNoInfs() ||
                                      I.hasNoSignedZeros() || isMultiplyAdd(I));
  });
}

void rehearseInlining(const CallBase &Call, const Graph &Style, RewriteSink Report) {
  const Function &Callee = *Call.getCalledFunction();
  Rehearsal Inlining(Callee, &Call, Style, Report);
  for (auto [Parameter, Argument] : zip(Callee.args(), Call.args()))
    if (!Parameter.hasByValAttr())
      Inlining.bind(Parameter, Argument);
  Inlining.copy(ReversePostOrderTraversal<const Function *>(&Callee));
}

void rehearseUnrolling(const Loop &L, const Graph &Style, RewriteSink Report) {
  const BasicBlock *Header = L.getHeader(), *Latch = L.getLoopLatch(),
                   *From = L.getLoopPredecessor();
  if (!Latch || !From)
    return;
  SmallVector<Loop::Edge> Exits;
  L.getExitEdges(Exits);
  SmallPtrSet<const BasicBlock *, 8> Visited;
  for (auto [Inside, Outside] : Exits)
    Visited.insert(Outside);
  SmallVector<const BasicBlock *> Blocks;
  size_t Size = 0;
  for (const BasicBlock *Block : post_order_ext(Header, Visited)) {
    Blocks.push_back(Block);
    Size += Block->size();
  }
  bool IsAsked = findOptionMDForLoop(&L, "llvm.loop.unroll.full") ||
                 findOptionMDForLoop(&L, "llvm.loop.unroll.enable") ||
                 findOptionMDForLoop(&L, "llvm.loop.unroll.count");

  Rehearsal Unrolling(*Header->getParent(), nullptr, Style, Report);
  auto MayLeave = [&](Loop::Edge Exit) { return Unrolling.takes(Exit.first, Exit.second); };
  for (size_t Copied = Size; Copied <= (IsAsked ? MaxUnrolledByPragma : MaxUnrolled);
       Copied += Size) {
    SmallVector<Value *> Inputs;
    for (const PHINode &Phi : Header->phis())
      Inputs.push_back(Unrolling.copyOf(Phi.getIncomingValueForBlock(From)));
    for (auto [Phi, Input] : zip(Header->phis(), Inputs))
      Unrolling.bind(Phi, Input);
    Unrolling.copy(reverse(Blocks));
    // Where every exit stays open, the number of rounds is not known.
    if (!Unrolling.takes(Latch, Header) || all_of(Exits, MayLeave))
      return;
    From = Latch;
  }
}

} // namespace bmoa
