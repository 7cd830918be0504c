#include "shadow/Instrumenter.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace bmoa {
namespace {

std::string describe(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return "atomic " + AtomicRMWInst::getOperationName(Update->getOperation()).str();
  if (Call)
    return Call->isInlineAsm() ? "inline assembly" : Call->getCalledOperand()->getName().str();
  std::string Text = I.getOpcodeName();
  raw_string_ostream Out(Text);
  Out << " " << *I.getOperand(0)->getType();
  if (I.isCast())
    Out << " to " << *I.getType();
  return Text;
}

bool movesOnly(const Instruction &I) {
  return isa<SelectInst, FreezeInst, ExtractElementInst, InsertElementInst, ShuffleVectorInst,
             ExtractValueInst, InsertValueInst, ResumeInst>(I);
}

/// Whether the loop ends after a number of rounds that is known when it starts.
bool isCounted(const Loop &L) {
  const ICmpInst *Test = L.getLatchCmpInst();
  if (!Test || L.getExitingBlock() != L.getLoopLatch() || !L.isLoopInvariant(Test->getOperand(1)))
    return false;
  const auto *Step = dyn_cast<Instruction>(Test->getOperand(0));
  const auto *Counter = Step && isa<BinaryOperator, GetElementPtrInst>(Step)
                            ? dyn_cast<PHINode>(Step->getOperand(0))
                            : nullptr;
  return Counter && Counter->getParent() == L.getHeader() && isa<Constant>(Step->getOperand(1)) &&
         Counter->getIncomingValueForBlock(L.getLoopLatch()) == Step;
}

bool callsOnly(const Loop &L, const CallInst &Allowed) {
  return all_of(L.blocks(), [&](const BasicBlock *Block) {
    return all_of(*Block, [&](const Instruction &I) {
      return &I == &Allowed || !isa<CallBase>(I) || isa<IntrinsicInst>(I);
    });
  });
}

} // namespace

AllocaInst *createLocal(Function &F, uint64_t Size) {
  IRBuilder<> Entry(&F.getEntryBlock(), F.getEntryBlock().begin());
  AllocaInst *Local = Entry.CreateAlloca(ArrayType::get(Entry.getInt8Ty(), Size));
  Local->setAlignment(Align(16));
  return Local;
}

Instrumenter::Instrumenter(Function &F, Runtime &Tables, const Carriers &Analysis,
                           MakeLowering *Make)
    : F(F), Tables(Tables), Analysis(Analysis), Layout(F.getParent()->getDataLayout()),
      Dominators(F), Loops(Dominators), B(F.getContext()), Lower(Make(F, B, Loops, Tables)) {}

Value *Instrumenter::offset(Value *Address, int64_t Bytes) {
  return Bytes ? B.CreatePtrAdd(Address, B.getInt64(Bytes)) : Address;
}

void Instrumenter::moveAfter(Instruction &I) {
  auto *Invoke = dyn_cast<InvokeInst>(&I);
  B.SetInsertPoint(Invoke             ? Invoke->getNormalDest()->getFirstInsertionPt()
                   : I.isTerminator() ? I.getIterator()
                                      : std::next(I.getIterator()));
  B.SetCurrentDebugLocation(I.getDebugLoc());
}

Shadow Instrumenter::shadowOf(Value *Number) {
  auto Known = Shadows.find(Number);
  Value *Slot = Slots.lookup(Number);
  Shadow X = Known != Shadows.end() ? Known->second
             : Slot                 ? Lower->load(Slot, Number)
                                    : Lower->exact(Number);
  X.Number = Number;
  return X;
}

void Instrumenter::setShadow(Value *Number, Shadow X) {
  Value *Replacement = Lower->attach(Number, X);
  Shadows[Replacement] = X;
  Shadows[Number] = std::move(X);
}

void Instrumenter::startPhis(BasicBlock &Block) {
  SmallVector<PHINode *> Originals(make_pointer_range(Block.phis()));
  SmallVector<std::pair<PHINode *, Value *>> Aside;
  BasicBlock::iterator Start = Block.getFirstInsertionPt();
  for (PHINode *Phi : Originals) {
    bool IsCarrier = Analysis.contains(Phi);
    if (!IsCarrier && !isNumber(Phi))
      continue;
    B.SetInsertPoint(Phi);
    SmallVector<Value *, 2> Parts;
    for (Type *T :
         IsCarrier ? SmallVector<Type *, 2>{B.getPtrTy()} : Lower->partTypes(Phi->getType()))
      Parts.push_back(B.CreatePHI(T, Phi->getNumIncomingValues()));
    Phis.emplace_back(Phi, Parts);
    if (!IsCarrier) {
      setShadow(Phi, {Phi->getType(), Parts});
      continue;
    }
    // One phi may take its value from another, so all go aside before any slot is written.
    B.SetInsertPoint(Start);
    Aside.emplace_back(Phi, createLocal(F, sizeOf(Phi->getType())));
    Lower->copy(Aside.back().second, Parts[0], B.getInt64(sizeOf(Phi->getType())));
  }
  B.SetInsertPoint(Start);
  for (auto [Phi, Address] : Aside)
    loadShadow(Phi, Address);
}

void Instrumenter::finishPhi(PHINode &Phi, ArrayRef<Value *> Parts) {
  Current = &Phi;
  SmallDenseMap<BasicBlock *, SmallVector<Value *, 2>> Incoming;
  for (auto [V, From] : zip(Phi.incoming_values(), Phi.blocks())) {
    B.SetInsertPoint(From->getTerminator());
    if (!Incoming.contains(From))
      Incoming[From] =
          Analysis.contains(&Phi) ? SmallVector<Value *, 2>{slotOf(V)} : shadowOf(V).Parts;
  }
  for (BasicBlock *From : Phi.blocks())
    for (auto [Part, V] : zip(Parts, Incoming[From]))
      cast<PHINode>(Part)->addIncoming(V, From);
}

/// Starts again from the native result, and says so.
void Instrumenter::unhandled(Instruction &I) {
  bool OnlyGivesNumber = isNumber(&I) && !I.mayWriteToMemory() && !I.isTerminator();
  std::optional<Shadow> Spoiled = OnlyGivesNumber ? Lower->spoiled(&I) : std::nullopt;
  if (Spoiled)
    setShadow(&I, *Spoiled);
  callRuntime(B, BMOA_IMPORT(bmoa_unhandled), {siteOf(describe(I)), B.getInt1(!Spoiled)});
}

Value *Instrumenter::setting(unsigned Offset) {
  Value *&Known = Settings[Offset];
  if (!Known) {
    IRBuilder<> Entry(F.getEntryBlock().getTerminator());
    Known = loadSetting(Entry, "bmoa_settings", Offset);
  }
  return Known;
}

/// What was loaded has been through this when it was stored, and so has a carrier.
void Instrumenter::leak(Use &Operand) {
  Value *Native = Operand;
  if (!Tables.HasSettings || !Shadows.contains(Native) || isa<LoadInst>(Native))
    return;
  IRBuilderBase::InsertPointGuard Guard(B);
  B.SetInsertPoint(cast<Instruction>(Operand.getUser()));
  Shadow X = shadowOf(Native);
  Value *Factor = B.CreateBitCast(setting(offsetof(BmoaSettings, leak_factor)), B.getDoubleTy());
  Operand = Lower->leak(Native, X, Factor);
  setShadow(Operand, X);
}

void Instrumenter::onlyIf(Value *Condition, CallInst *Call) {
  if (Condition != B.getTrue())
    RareCalls.emplace_back(Condition, Call);
}

/// A call would keep a loop from being vectorized. If the loop is sure to end and makes no other
/// decision, a divergence can as well be reported behind it.
void Instrumenter::reportAfterLoops() {
  SmallVector<AllocaInst *> Flags;
  for (auto &[Condition, Call] : RareCalls) {
    const Loop *L = Loops.getLoopFor(Call->getParent());
    if (externalName(*Call) != BMOA_IMPORT(bmoa_diverged).Name || !L || !L->isInnermost() ||
        !isCounted(*L) || !L->getExitBlock() || !callsOnly(*L, *Call))
      continue;
    B.SetInsertPoint(F.getEntryBlock().begin());
    AllocaInst *Flag = Flags.emplace_back(B.CreateAlloca(B.getInt1Ty()));
    B.CreateStore(B.getFalse(), Flag);
    B.SetInsertPoint(Call);
    Value *Before = B.CreateLoad(B.getInt1Ty(), Flag);
    B.CreateStore(B.CreateOr(Before, B.CreateFreeze(Condition)), Flag);
    B.SetInsertPoint(L->getExitBlock()->getFirstInsertionPt());
    Condition = B.CreateLoad(B.getInt1Ty(), Flag);
    Condition = B.CreateFreeze(Condition);
    Call->moveBefore(*B.GetInsertBlock(), B.GetInsertPoint());
  }
  PromoteMemToReg(Flags, Dominators);
}

void Instrumenter::guardRareCalls() {
  MDNode *Unlikely = MDBuilder(F.getContext()).createUnlikelyBranchWeights();
  // From the end, so that each split moves few instructions.
  for (auto [Condition, Call] : reverse(RareCalls)) {
    B.SetInsertPoint(Call);
    Instruction *Then =
        SplitBlockAndInsertIfThen(B.CreateFreeze(Condition), Call->getIterator(), false, Unlikely);
    Call->moveBefore(*Then->getParent(), Then->getIterator());
  }
}

void Instrumenter::instrument(Instruction &I) {
  Current = &I;
  moveAfter(I);
  Lower->begin(I);
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return instrumentLoad(*Load);
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return instrumentStore(*Store);
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return instrumentUpdate(*Update);
  if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I))
    return instrumentExchange(*Exchange);
  if (auto *Call = dyn_cast<CallBase>(&I))
    return instrumentCall(*Call);
  if (auto *Return = dyn_cast<ReturnInst>(&I))
    return instrumentReturn(*Return);
  if (Analysis.contains(&I) || (isNumber(&I) && isa<BitCastInst, ExtractValueInst>(I)))
    return moveBytes(I);
  followSigns(I);
  if (involvesFloats(I) && !instrumentNumbers(I) && !movesOnly(I))
    unhandled(I);
}

void Instrumenter::run() {
  SmallVector<std::pair<BasicBlock *, SmallVector<Instruction *, 0>>> Blocks;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    Blocks.emplace_back(Block,
                        make_pointer_range(make_range(Block->getFirstNonPHIIt(), Block->end())));

  F.removeFnAttr(Attribute::Memory);
  F.removeFnAttr(Attribute::Speculatable);
  instrumentEntry();
  for (auto &[Block, Instructions] : Blocks) {
    startPhis(*Block);
    for (Instruction *I : Instructions)
      if (!I->isEHPad())
        instrument(*I);
  }

  SmallVector<PHINode *> ShadowPhis;
  for (auto &[Phi, Parts] : Phis) {
    finishPhi(*Phi, Parts);
    if (!Analysis.contains(Phi))
      for (Value *Part : Parts)
        ShadowPhis.push_back(cast<PHINode>(Part));
  }
  Lower->finish(ShadowPhis);
  reportAfterLoops();
  guardRareCalls();
  for (CallBase *Model : Models)
    Model->replaceAllUsesWith(Model->getArgOperand(0));
  SmallVector<WeakTrackingVH> Dead(Models.begin(), Models.end());
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Dead);
}

} // namespace bmoa
