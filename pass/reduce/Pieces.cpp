// Copies a region into a function of its own. What the region uses from outside becomes an
// argument, and the numbers that it leaves to later code become the result.
#include "Prepare.h"
#include "Provenance.h"
#include "reduce/Reduce.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace bmoa {
namespace {

/// A rewrite may take in operations from before the region, so this many levels are repeated in it.
constexpr unsigned RepeatedLevels = 3;

class Cutter {
public:
  explicit Cutter(const Region &Part)
      : Part(Part), Root(*Part.Blocks.front()->getParent()), Context(Root.getContext()),
        Inside(Part.Blocks.begin(), Part.Blocks.end()) {}

  Piece cut(const Twine &Name) {
    findInputsAndOutputs();
    createFunction(Name);
    copyBlocks();
    if (Part.Kind == Region::Trips)
      countTrips();
    if (Part.Kind != Region::Whole)
      returnOutputs();
    moveLocations();
    SmallVector<Value *> Given(Inputs.getArrayRef());
    if (Part.Kind == Region::Trips)
      Given.push_back(ConstantInt::get(Type::getInt64Ty(Context), 0));
    return {Body, Given};
  }

private:
  bool isInside(const Value *V) const {
    const auto *I = dyn_cast<Instruction>(V);
    return I && Inside.contains(I->getParent());
  }

  /// The branch that ends a run of statements is not part of it.
  bool isCopied(const Instruction &I) const {
    return isInside(&I) && (Part.Kind != Region::Statements || !I.isTerminator());
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as RepeatedLevels
  void need(Value *V, unsigned Level) {
    auto *I = dyn_cast<Instruction>(V);
    if (!isa<Instruction, Argument>(V) || isInside(V) || Inputs.contains(V) || Repeated.contains(I))
      return;
    if (!I || Level == RepeatedLevels || !isFloatingPointOperation(*I) || isOpaque(*I)) {
      Inputs.insert(V);
      return;
    }
    for (Value *Operand : I->operands())
      need(Operand, Level + 1);
    Repeated.insert(I);
  }

  void findInputsAndOutputs() {
    for (BasicBlock *Block : Part.Blocks)
      for (Instruction &I : *Block) {
        if (!isCopied(I))
          continue;
        for (Value *Operand : I.operands())
          need(Operand, 0);
        if (!I.getType()->isPtrOrPtrVectorTy() && !isOpaque(I) &&
            any_of(I.users(), [&](const User *U) { return !isCopied(*cast<Instruction>(U)); }))
          Outputs.push_back(&I);
      }
    // In the order of the source, which another front end's body has too.
    SetVector<Value *> Needed = std::exchange(Inputs, {});
    for (Argument &Parameter : Root.args())
      if (Part.Kind == Region::Whole || Needed.contains(&Parameter))
        Inputs.insert(&Parameter);
    for (Instruction &I : instructions(Root))
      if (Needed.contains(&I))
        Inputs.insert(&I);
  }

  Type *resultType() const {
    if (Part.Kind == Region::Whole)
      return Root.getReturnType();
    SmallVector<Type *> Types(map_range(Outputs, [](Value *V) { return V->getType(); }));
    return Types.empty()       ? Type::getVoidTy(Context)
           : Types.size() == 1 ? Types.front()
                               : StructType::get(Context, Types);
  }

  /// Of the attributes, only those stay that the optimizer's floating-point decisions rest on.
  void createFunction(const Twine &Name) {
    SmallVector<Type *> Types(map_range(Inputs, [](Value *V) { return V->getType(); }));
    if (Part.Kind == Region::Trips)
      Types.push_back(Type::getInt64Ty(Context));
    Body = Function::Create(FunctionType::get(resultType(), Types, false),
                            GlobalValue::ExternalLinkage, Name, Root.getParent());
    for (Attribute Own : Root.getAttributes().getFnAttrs())
      if (Own.isStringAttribute() ||
          is_contained({Attribute::StrictFP, Attribute::MinSize, Attribute::OptimizeForSize},
                       Own.getKindAsEnum()))
        Body->addFnAttr(Own);
    if (Part.Kind == Region::Whole && Root.hasRetAttribute(Attribute::NoFPClass))
      Body->addRetAttr(Root.getAttributes().getRetAttr(Attribute::NoFPClass));
    for (auto [Input, Parameter] : zip(Inputs, Body->args())) {
      Parameter.setName(Input->getName());
      Copies[Input] = &Parameter;
      auto *Own = dyn_cast<Argument>(Input);
      if (Own && Own->getNoFPClass())
        Parameter.addAttr(Own->getAttribute(Attribute::NoFPClass));
      if (Parameter.getType()->isPointerTy() && isUnshared(*Input))
        Parameter.addAttr(Attribute::NoAlias);
    }
  }

  /// Whether the piece can reach the object only through this pointer.
  bool isUnshared(Value &Pointer) const {
    return isIdentifiedFunctionLocal(&Pointer) &&
           (Part.Kind == Region::Whole || isOnlyAccessed(Pointer));
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as an address's computation
  bool isOnlyAccessed(Value &Pointer) const {
    return all_of(Pointer.uses(), [&](const Use &U) {
      User *By = U.getUser();
      return isa<LoadInst, CallBase, ICmpInst>(By) ||
             (isa<StoreInst>(By) && U.getOperandNo() == StoreInst::getPointerOperandIndex()) ||
             (isa<GetElementPtrInst>(By) && !Inputs.contains(By) && isOnlyAccessed(*By));
    });
  }

  void copyBlocks() {
    Entry = BasicBlock::Create(Context, "start", Body);
    for (Instruction *I : Repeated) {
      Instruction *Copy = I->clone();
      Copy->insertInto(Entry, Entry->end());
      Copy->setName(I->getName());
      Copies[I] = Copy;
    }
    for (BasicBlock *Block : Part.Blocks)
      Copies[Block] = CloneBasicBlock(Block, Copies, "", Body);
    BranchInst::Create(copyOf(Part.Blocks.front()), Entry);
    if (Part.Kind != Region::Whole)
      Exit = BasicBlock::Create(Context, "exit", Body);
    if (Part.Kind == Region::Statements) {
      Body->back().getPrevNode()->getTerminator()->eraseFromParent();
      BranchInst::Create(Exit, Exit->getPrevNode());
    }
    for (BasicBlock *Block : Part.Blocks)
      for (BasicBlock *Next : successors(Block))
        if (!Inside.contains(Next))
          Copies[Next] = Exit;
    // The preheader is no successor, as a loop's exits are its own.
    if (Part.Before)
      Copies[Part.Before] = Entry;
    for (Instruction &I : instructions(*Body))
      RemapInstruction(&I, Copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
  }

  BasicBlock *copyOf(BasicBlock *Block) { return cast<BasicBlock>(Copies[Block]); }

  /// The loop's own test becomes an assumption, so that a dry run finds out if it ends earlier.
  void countTrips() {
    BasicBlock *Header = copyOf(Part.Blocks.front());
    auto *Branch = cast<BranchInst>(copyOf(Part.Exiting)->getTerminator());
    Argument *Trips = Body->getArg(Inputs.size());
    Trips->setName("trips");
    IRBuilder<> Builder(Header, Header->begin());
    PHINode *Trip = Builder.CreatePHI(Trips->getType(), 2, "trip");
    Builder.SetInsertPoint(Branch);
    Value *Next = Builder.CreateAdd(Trip, Builder.getInt64(1), "trip.next");
    for (BasicBlock *From : predecessors(Header))
      Trip->addIncoming(From == Entry ? Builder.getInt64(0) : Next, From);
    Value *GoesOn = Branch->getCondition();
    if (Branch->getSuccessor(0) == Exit) {
      GoesOn = Builder.CreateNot(GoesOn);
      Branch->swapSuccessors();
    }
    bool TestsLast = Branch->getSuccessor(0) == Header;
    Value *More = Builder.CreateICmpULT(TestsLast ? Next : Trip, Trips, "more");
    Builder.CreateAssumption(Builder.CreateOr(GoesOn, Builder.CreateNot(More)));
    Branch->setCondition(More);
  }

  void returnOutputs() {
    SmallVector<AllocaInst *> Variables;
    IRBuilder<> Start(Entry, Entry->begin()), End(Exit);
    Type *Returned = Body->getReturnType();
    Value *Result = Outputs.empty() ? nullptr : Constant::getNullValue(Returned);
    for (auto [Index, Output] : enumerate(Outputs)) {
      auto *Copy = cast<Instruction>(Copies[Output]);
      Variables.push_back(Start.CreateAlloca(Copy->getType(), nullptr, Copy->getName() + ".last"));
      Start.CreateStore(Constant::getNullValue(Copy->getType()), Variables.back());
      IRBuilder<>(Copy->getParent()->getTerminator()).CreateStore(Copy, Variables.back());
      Value *Last = End.CreateLoad(Copy->getType(), Variables.back());
      Result = Outputs.size() == 1 ? Last : End.CreateInsertValue(Result, Last, Index);
    }
    Result ? End.CreateRet(Result) : End.CreateRetVoid();
    DominatorTree Dominators(*Body);
    PromoteMemToReg(Variables, Dominators);
  }

  /// As if the region were inlined into the piece, so that a policy still finds its lines.
  void moveLocations() {
    DISubprogram *Own = Root.getSubprogram();
    if (Own) {
      Body->setSubprogram(MDNode::replaceWithDistinct(Own->clone()));
      Body->getSubprogram()->replaceRetainedNodes(MDTuple::get(Context, {}));
    }
    DenseMap<const MDNode *, MDNode *> Chains;
    DILocation *Call = Own ? DILocation::get(Context, 0, 0, Body->getSubprogram()) : nullptr;
    for (Instruction &I : instructions(*Body)) {
      updateLoopMetadataDebugLocations(
          I, [](Metadata *Item) { return isa<DILocation>(Item) ? nullptr : Item; });
      I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      const DebugLoc &Where = I.getDebugLoc();
      I.setDebugLoc(Where && Call ? DILocation::get(
                                        Context, Where.getLine(), Where.getCol(), Where.getScope(),
                                        DebugLoc::appendInlinedAt(Where, Call, Context, Chains))
                                  : Call);
    }
  }

  const Region &Part;
  Function &Root;
  LLVMContext &Context;
  SmallPtrSet<const BasicBlock *, 16> Inside;
  SetVector<Value *> Inputs;
  SetVector<Instruction *> Repeated;
  SmallVector<Instruction *> Outputs;
  ValueToValueMapTy Copies;
  Function *Body = nullptr;
  BasicBlock *Entry = nullptr, *Exit = nullptr;
};

void trapAtOpaque(Function &F) {
  for (BasicBlock &Block : F)
    if (auto Found = find_if(Block, isOpaque); Found != Block.end()) {
      changeToUnreachable(&*Found);
      IRBuilder<> Builder(Block.getTerminator());
      Builder.CreateIntrinsic(Builder.getVoidTy(), Intrinsic::trap, {});
    }
}

/// Zero is one of the values that they may stand for, and the same in every run.
void defineUndefined(Function &F) {
  for (Instruction &I : instructions(F))
    for (Use &Operand : I.operands())
      if (isa<UndefValue>(Operand) && !isa<InsertElementInst, ShuffleVectorInst>(I))
        Operand = Constant::getNullValue(Operand->getType());
}

} // namespace

std::optional<Piece> cutOut(const Region &Part, const Twine &Name) {
  Piece Made = Cutter(Part).cut(Name);
  Function &Body = *Made.Body;
  trapAtOpaque(Body);
  EliminateUnreachableBlocks(Body);
  if (none_of(instructions(Body), IsaPred<ReturnInst>)) {
    Body.eraseFromParent();
    return std::nullopt;
  }
  for (BasicBlock &Block : make_early_inc_range(Body))
    MergeBlockIntoPredecessor(&Block);
  Body.getEntryBlock().setName("entry");
  defineUndefined(Body);
  nameValues(Body);
  return Made;
}

} // namespace bmoa
