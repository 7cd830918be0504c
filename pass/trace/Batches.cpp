#include "trace/Batches.h"

#include "trace/LoopPlan.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

#include <cstddef>
#include <deque>

using namespace llvm;

namespace bmoa {
namespace {

/// With more sites, the digests do not fit the registers, and their copy is not worth its compile.
constexpr unsigned MaxDigests = 48;

/// Rewrites one loop. It then has three parts: the header with the phis, which chooses a way; the
/// body; and the block `Last`, to which each way leads, and which may go round again.
class Batcher {
public:
  Batcher(LoopPlan &P, Tracer &Writer, std::vector<AllocaInst *> &Variables)
      : P(P), Writer(Writer), Builder(Writer.Builder), Variables(Variables) {}

  void run() {
    split();
    Builder.SetInsertPoint(P.Header->getTerminator());
    IsIdle = Writer.areIdle(to_vector(make_first_range(P.Counts)));
    BasicBlock *Asked = newBlock(), *Choice = newBlock();
    Builder.CreateCondBr(IsIdle, Choice, Asked);
    P.Header->getTerminator()->eraseFromParent();

    Builder.SetInsertPoint(Asked);
    Value *Room = nullptr, *Digests = Builder.getInt64(0);
    for (auto [Number, Count] : P.Counts) {
      Value *Left = Writer.load(Writer.tallyField(Number, offsetof(BmoaTally, left)));
      Left = Builder.CreateUDiv(Left, Builder.getInt64(Count));
      Room = Room ? Builder.CreateBinaryIntrinsic(Intrinsic::umin, Room, Left) : Left;
      Digests = Builder.CreateOr(
          Writer.load(Writer.tallyField(Number, offsetof(BmoaTally, is_digested))), Digests);
    }
    Builder.CreateCondBr(Builder.CreateIsNull(Room), Body, Choice);

    Builder.SetInsertPoint(Choice);
    auto UnlessIdle = [&](Value *V, uint64_t IfIdle) {
      PHINode *Either = Builder.CreatePHI(V->getType(), 2);
      Either->addIncoming(V, Asked);
      Either->addIncoming(Builder.getInt64(IfIdle), P.Header);
      return Either;
    };
    Room = UnlessIdle(Room, UINT64_MAX);
    Digests = UnlessIdle(Digests, 0);
    Stop = Builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, ToGo,
                                         Builder.CreateSub(Room, Builder.getInt64(1)));
    Length = Builder.CreateAdd(Builder.CreateSub(ToGo, Stop), Builder.getInt64(1));
    std::deque<Copy> Copies;
    BasicBlock *Counting = Copies.emplace_back(newBlock(), false).Start;
    BasicBlock *Digesting =
        P.Counts.size() <= MaxDigests ? Copies.emplace_back(newBlock(), true).Start : Body;
    Builder.CreateCondBr(Builder.CreateIsNull(Digests), Counting, Digesting);
    for (Copy &Each : Copies)
      copyLoop(Each);
    for (PHINode &Phi : P.Header->phis())
      mergeValues(Phi, Copies);
    for (BasicBlock *Block : P.Copied)
      for (Instruction *I : to_vector(make_pointer_range(*Block)))
        if (!I->use_empty() && Copies[0].Values.count(I))
          mergeValues(*I, Copies);
    for (Copy &Each : Copies) {
      replaceMarkers(Each);
      // The vectorizer follows a value into the next iteration only within one block.
      for (BasicBlock *Block : Each.Blocks)
        MergeBlockIntoPredecessor(Block);
    }
  }

private:
  struct Copy {
    Copy(BasicBlock *Start, bool Digests) : Start(Start), Digests(Digests) {}
    BasicBlock *Start;
    bool Digests;
    ValueToValueMapTy Values;
    SmallVector<BasicBlock *> Blocks, Exits;
  };

  BasicBlock *newBlock() const {
    return BasicBlock::Create(Builder.getContext(), "", P.Header->getParent(), P.Header);
  }

  void split() {
    Instruction *End = P.Latch->getTerminator();
    Last = P.Backedges ? SplitBlock(P.Latch, End) : SplitEdge(P.Latch, P.Header);
    auto *Test = P.Backedges ? dyn_cast<ICmpInst>(End->getOperand(0)) : nullptr;
    if (Test && Test->hasOneUse())
      Test->moveBefore(*Last, Last->begin());
    ToGo = PHINode::Create(Builder.getInt64Ty(), 2, "", P.Header->begin());
    Body = SplitBlock(P.Header, P.Header->getFirstNonPHIIt());
    P.Copied.remove(P.Header);
    P.Copied.insert(Body);
    if (P.Steady.erase(P.Header))
      P.Steady.insert(Body);
    Builder.SetInsertPoint(Body, Body->begin());
    ToGo->addIncoming(P.Backedges ? P.Backedges : Builder.getInt64(UINT64_MAX), P.Preheader);
    ToGo->addIncoming(Builder.CreateSub(ToGo, Builder.getInt64(1)), Last);
  }

  /// The phis of `To` get the loop's own values, which mergeValues replaces.
  BasicBlock *addExit(Copy &C, BasicBlock *From, BasicBlock *To) {
    BasicBlock *Exit = C.Exits.emplace_back(newBlock());
    IRBuilder<>(Exit).CreateBr(To);
    for (PHINode &Phi : To->phis())
      Phi.addIncoming(Phi.getIncomingValueForBlock(From), Exit);
    return Exit;
  }

  void copyLoop(Copy &C) {
    BasicBlock *Top = newBlock(), *Bottom = newBlock();
    IRBuilder<>(C.Start).CreateBr(Top);
    Builder.SetInsertPoint(Top);
    for (PHINode &Phi : P.Header->phis())
      C.Values[&Phi] = Builder.CreatePHI(Phi.getType(), 2);
    for (BasicBlock *Block : P.Copied)
      C.Values[Block] =
          C.Blocks.emplace_back(CloneBasicBlock(Block, C.Values, "", Top->getParent()));
    Builder.CreateBr(cast<BasicBlock>(C.Values[Body]));
    remapInstructionsInBlocks(C.Blocks, C.Values);
    for (PHINode &Phi : P.Header->phis()) {
      Value *Next = Phi.getIncomingValueForBlock(Last);
      auto *Own = cast<PHINode>(C.Values[&Phi]);
      Own->addIncoming(&Phi, C.Start);
      Own->addIncoming(C.Values.count(Next) ? &*C.Values[Next] : Next, Bottom);
    }
    for (auto [Block, Own] : zip(P.Copied, C.Blocks)) {
      for (PHINode &Phi : Own->phis())
        for (unsigned I = Phi.getNumIncomingValues(); I-- > 0;)
          if (!is_contained(C.Blocks, Phi.getIncomingBlock(I)))
            Phi.removeIncomingValue(I, false);
      Instruction *End = Own->getTerminator();
      // A pragma that asks for vectors would let sums be regrouped.
      End->setMetadata(LLVMContext::MD_loop, nullptr);
      for (unsigned I = 0; I < End->getNumSuccessors(); ++I)
        if (BasicBlock *Next = Block->getTerminator()->getSuccessor(I); !P.Copied.contains(Next))
          End->setSuccessor(I, Next == Last ? Bottom : addExit(C, Block, Next));
    }
    Builder.SetInsertPoint(Bottom);
    Builder.CreateCondBr(Builder.CreateICmpEQ(C.Values[ToGo], Stop), addExit(C, nullptr, Last),
                         Top);
  }

  /// What follows a copy must use the value of the way that was taken.
  static void mergeValues(Instruction &I, const std::deque<Copy> &Copies) {
    SSAUpdater Updater;
    Updater.Initialize(I.getType(), "");
    Updater.AddAvailableValue(I.getParent(), &I);
    for (const Copy &Each : Copies) {
      auto *Own = cast<Instruction>(Each.Values.lookup(&I));
      Updater.AddAvailableValue(Own->getParent(), Own);
    }
    for (Use *U : to_vector(make_pointer_range(I.uses())))
      if (isa<PHINode>(U->getUser()) ||
          cast<Instruction>(U->getUser())->getParent() != I.getParent())
        Updater.RewriteUse(*U);
  }

  /// It starts anew in each batch.
  Value *newSum(const Copy &C, Value *Start) {
    BasicBlock &Entry = C.Start->getParent()->getEntryBlock();
    AllocaInst *Sum = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Builder.getInt64Ty());
    IRBuilder<>(C.Start->getTerminator()).CreateStore(Start, Sum);
    return Variables.emplace_back(Sum);
  }

  /// How often the batch passes a block. To count that would narrow the vectors of floats.
  Value *countPasses(const Copy &C, BasicBlock *Block) {
    if (P.Backedges && P.Steady.contains(Block))
      return newSum(C, Length);
    Value *Passes = newSum(C, Builder.getInt64(0));
    Writer.add(Passes, Builder.getInt64(1));
    return Passes;
  }

  void replaceMarkers(const Copy &C) {
    // For each site, the passes through the block of each of its markers.
    MapVector<unsigned, SmallVector<Value *>> Passes;
    MapVector<unsigned, Value *> Digests;
    for (auto [Block, Own] : zip(P.Copied, C.Blocks)) {
      Value *Counter = nullptr;
      for (Marker Each : markersOf(*Own)) {
        if (Each.role() != Role::Count && P.NeedsFrames)
          continue;
        Builder.SetInsertPoint(Each.Call);
        if (Each.role() == Role::Count) {
          Counter = Counter ? Counter : countPasses(C, Block);
          Passes[Each.number()].push_back(Counter);
        }
        if (Each.result() && C.Digests) {
          Value *&Sum = Digests[Each.number()];
          Sum = Sum ? Sum : newSum(C, Builder.getInt64(0));
          Writer.add(Sum, Writer.digestOf(Each.result(), Each.isUnsigned()));
        }
        if (!Each.Call->use_empty())
          Each.Call->replaceAllUsesWith(Each.result() ? Each.result() : Each.depth());
        Each.Call->eraseFromParent();
      }
    }
    for (BasicBlock *Exit : C.Exits) {
      Builder.SetInsertPoint(Exit->getTerminator());
      if (!C.Digests)
        Builder.SetInsertPoint(
            SplitBlockAndInsertIfThen(Builder.CreateNot(IsIdle), Builder.GetInsertPoint(), false));
      for (const auto &[Number, Counters] : Passes) {
        Value *Change = Builder.getInt64(0);
        for (Value *Counter : Counters)
          Change = Builder.CreateSub(Change, Writer.load(Counter));
        Writer.add(Writer.tallyField(Number, offsetof(BmoaTally, left)), Change);
      }
      for (auto [Number, Sum] : Digests)
        Writer.add(Writer.tallyField(Number, offsetof(BmoaTally, digest)), Writer.load(Sum));
    }
  }

  LoopPlan &P;
  Tracer &Writer;
  IRBuilder<> &Builder;
  std::vector<AllocaInst *> &Variables;
  BasicBlock *Body = nullptr, *Last = nullptr;
  PHINode *ToGo = nullptr; ///< the iterations after this one; a batch ends when it is `Stop`
  Value *Stop = nullptr, *Length = nullptr, *IsIdle = nullptr;
};

} // namespace

SmallPtrSet<BasicBlock *, 16> batchLoops(Function &F, Tracer &Writer) {
  SmallPtrSet<BasicBlock *, 16> Batched;
  if (F.isPresplitCoroutine() || F.callsFunctionThatReturnsTwice())
    return Batched;
  std::vector<AllocaInst *> Variables;
  for (LoopPlan &P : planLoops(F)) {
    Batcher(P, Writer, Variables).run();
    Batched.insert(P.Copied.begin(), P.Copied.end());
  }
  DominatorTree Tree(F);
  PromoteMemToReg(Variables, Tree);
  return Batched;
}

} // namespace bmoa
