#include "trace/Trace.h"

#include "Pipeline.h"
#include "Prepare.h"
#include "Provenance.h"
#include "trace/Batches.h"
#include "trace/Idle.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "llvm/Transforms/Vectorize/LoopVectorize.h"

using namespace llvm;

namespace bmoa {
namespace {

cl::opt<std::string> SitesFile("bmoa-trace", cl::value_desc("file"),
                               cl::desc("Trace floating-point operations, and list their sites"));
cl::opt<bool>
    OnlyMath("bmoa-trace-only-math",
             cl::desc("Trace only math calls, and leave the optimizer free to fold them"));

constexpr StringLiteral SitesName = "bmoa.trace.sites", GroupsName = "bmoa.trace.groups";

/// Their operations then stand on the lines that call them.
void inlineWrappers(Function &F) {
  for (unsigned Depth = 0; Depth < MaxWrapperDepth; ++Depth) {
    SmallVector<CallBase *> Calls;
    for (Instruction &I : instructions(F))
      if (calledWrapper(I))
        Calls.push_back(cast<CallBase>(&I));
    if (Calls.empty())
      return;
    for (CallBase *Call : Calls) {
      InlineFunctionInfo Info;
      InlineFunction(*Call, Info);
    }
  }
}

void fill(AllocaInst &Variable, BasicBlock::iterator Where) {
  Module &M = *Variable.getModule();
  IRBuilder<> Builder(Where->getParent(), Where);
  Value *Bytes = Builder.CreateMul(
      Builder.CreateZExtOrTrunc(Variable.getArraySize(), Builder.getInt64Ty()),
      Builder.CreateTypeSize(Builder.getInt64Ty(),
                             M.getDataLayout().getTypeAllocSize(Variable.getAllocatedType())));
  Value *Byte = Builder.CreateLoad(Builder.getInt8Ty(),
                                   M.getOrInsertGlobal("__bmoa_trace_fill", Builder.getInt8Ty()));
  Builder.CreateMemSet(&Variable, Byte, Bytes, Variable.getAlign());
}

/// Then they stay in the entry block when that is split.
void gatherVariables(Function &F) {
  BasicBlock &Entry = F.getEntryBlock();
  for (Instruction *I : to_vector(make_pointer_range(reverse(Entry))))
    if (isa<AllocaInst>(I) && cast<AllocaInst>(I)->isStaticAlloca() && I != &Entry.front())
      I->moveBefore(Entry, Entry.begin());
}

/// Each variable starts out with the run's fill byte, so that reading it early is an experiment and
/// no accident. Without marks of its lifetime it does so at every level of optimization alike.
void fillVariables(Function &F) {
  SmallVector<AllocaInst *> Variables;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (I.isLifetimeStartOrEnd())
      I.eraseFromParent();
    else if (auto *Variable = dyn_cast<AllocaInst>(&I))
      Variables.push_back(Variable);
  }
  gatherVariables(F);
  BasicBlock &Entry = F.getEntryBlock();
  for (AllocaInst *Variable : Variables)
    fill(*Variable, Variable->isStaticAlloca() ? Entry.getFirstNonPHIOrDbgOrAlloca()
                                               : std::next(Variable->getIterator()));
}

/// The runtime fills new blocks, which the optimizer would take to hold anything it likes.
void hideAllocators(Module &M) {
  for (Function &F : M) {
    if (!F.isDeclaration() || F.isIntrinsic() || !F.getReturnType()->isPointerTy())
      continue;
    F.addFnAttr(Attribute::NoBuiltin);
    for (User *Call : F.users())
      if (isa<CallBase>(Call))
        cast<CallBase>(Call)->removeFnAttr(Attribute::Builtin);
  }
}

/// Any thread may run an `omp single`. If it is always the first, runs can be compared. The others
/// wait for its end even under `nowait`: programs count on it that none gets far ahead of it.
void pinSingleRegions(Module &M) {
  Function *Begin = M.getFunction("__kmpc_single"), *End = M.getFunction("__kmpc_end_single");
  if (!Begin || !Begin->isDeclaration())
    return;
  IRBuilder<> Builder(M.getContext());
  auto Call = [&](StringRef Name, Type *Returned) {
    Function *F = Builder.GetInsertBlock()->getParent();
    auto *Signature = FunctionType::get(Returned, F->getFunctionType()->params(), false);
    return Builder.CreateCall(M.getOrInsertFunction(Name, Signature), {F->getArg(0), F->getArg(1)});
  };
  auto Define = [&](Function &F) {
    F.setName("bmoa." + F.getName());
    F.setLinkage(GlobalValue::InternalLinkage);
    F.clearMetadata();
    Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", &F));
  };
  Define(*Begin);
  Value *IsFirst = Call("__kmpc_master", Begin->getReturnType());
  Value *IsOther = Builder.CreateIsNull(IsFirst);
  Builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(IsOther, Builder.CreateRet(IsFirst)->getIterator(), false));
  Call("__kmpc_barrier", Builder.getVoidTy());
  if (!End)
    return;
  Define(*End);
  Call("__kmpc_end_master", Builder.getVoidTy());
  Call("__kmpc_barrier", Builder.getVoidTy());
  Builder.CreateRetVoid();
}

void removeDeadCode(Function &F) {
  SmallVector<WeakTrackingVH> Dead;
  for (Instruction &I : instructions(F))
    if (isInstructionTriviallyDead(&I))
      Dead.emplace_back(&I);
  RecursivelyDeleteTriviallyDeadInstructions(Dead);
}

void prepare(Function &F) {
  removeUnreachableBlocks(F);
  inlineWrappers(F);
  if (!OnlyMath)
    fillVariables(F);
  if (!F.callsFunctionThatReturnsTwice())
    promoteLocals(F);
  removeDeadCode(F);
  splitInvokeEdges(F);
}

/// Once it is traced, a `const` function writes memory too.
void forgetPurity(Function &F) {
  F.removeFnAttr(Attribute::Memory);
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I); Call && !isa<IntrinsicInst>(I) && !isMathCall(I))
      Call->removeFnAttr(Attribute::Memory);
}

/// The module's constructor notes the offset of each key's tally in the array `SitesName`.
void registerKeys(Module &M, ArrayRef<uint64_t> Keys) {
  IRBuilder<> Builder(M.getContext());
  Constant *Table = ConstantDataArray::get(M.getContext(), Keys);
  auto *Offsets = ArrayType::get(Builder.getInt32Ty(), Keys.size());
  auto *Known = new GlobalVariable(M, Table->getType(), true, GlobalValue::PrivateLinkage, Table,
                                   "bmoa.trace.keys");
  auto *Sites = new GlobalVariable(M, Offsets, false, GlobalValue::PrivateLinkage,
                                   Constant::getNullValue(Offsets), SitesName);
  auto *Groups = new GlobalVariable(M, Builder.getInt32Ty(), false, GlobalValue::PrivateLinkage,
                                    Builder.getInt32(0), GroupsName);
  Type *Pointer = Builder.getPtrTy();
  Function *Constructor =
      createSanitizerCtorAndInitFunctions(M, "bmoa.trace.start", "__bmoa_trace_register",
                                          {Pointer, Pointer, Builder.getInt32Ty(), Pointer},
                                          {Known, Sites, Builder.getInt32(Keys.size()), Groups})
          .first;
  appendToGlobalCtors(M, Constructor, 1);
}

void defineGroups(Tables &OfModule) {
  Module &M = *OfModule.Groups.getParent();
  OfModule.GroupWords.push_back(0);
  Constant *Words = ConstantDataArray::get(M.getContext(), OfModule.GroupWords);
  OfModule.Groups.replaceAllUsesWith(
      new GlobalVariable(M, Words->getType(), false, GlobalValue::PrivateLinkage, Words));
  OfModule.Groups.eraseFromParent();
}

void lower(Function &F, Tables &OfModule) {
  gatherVariables(F);
  Tracer Writer(F, OfModule);
  SmallPtrSet<BasicBlock *, 16> Batched = batchLoops(F, Writer);
  for (BasicBlock *Block : to_vector(make_pointer_range(F)))
    if (!Batched.contains(Block))
      bypassIdleStretches(*Block, Writer);
  SmallVector<Marker> Markers;
  for (BasicBlock &Block : F)
    append_range(Markers, markersOf(Block));
  // From the end, so that no split of a block moves what an earlier one has moved.
  for (Marker Each : reverse(Markers))
    Writer.lower(Each);
}

/// A strict build keeps the pipeline's vectorizer off. But lanes change no result where nothing may
/// be regrouped, and no loop with an inexact call is free of the runtime's calls.
void vectorize(Function &F, FunctionAnalysisManager &Analyses) {
  Analyses.invalidate(F, PreservedAnalyses::none());
  LoopVectorizePass().run(F, Analyses);
}

} // namespace

bool traceOperations(Module &M) {
  constexpr StringLiteral Done = "bmoa.traced";
  if (SitesFile.empty() || M.getNamedMetadata(Done))
    return false;
  M.getOrInsertNamedMetadata(Done);
  trackOrigins(M);
  if (!OnlyMath)
    hideAllocators(M);
  auto IsOwn = [](const Function &F) { return canInstrument(F) && !isIntrinsicWrapper(F); };
  for (Function &F : make_filter_range(M, IsOwn))
    prepare(F);

  Functions Traced = functionsToTrace(M);
  MapVector<uint64_t, unsigned> Numbers;
  auto NumberOf = [&](const Point &P) {
    return Numbers.insert({P.Key, Numbers.size()}).first->second;
  };
  json::Array Described;
  for (Function &F : make_filter_range(M, IsOwn)) {
    std::vector<Point> Points = findPoints(F, Traced);
    erase_if(Points, [](const Point &P) { return OnlyMath && P.Kind != BMOA_SITE_MATH; });
    for (const Point &P : Points)
      Described.push_back(describePoint(P));
    if (Points.empty() && (OnlyMath || !Traced.contains(&F)))
      continue;
    forgetPurity(F);
    markFunction(F, Points, NumberOf, !OnlyMath);
  }
  writeFile(M, SitesFile, [&](raw_ostream &Out) { Out << json::Value(std::move(Described)); });
  pinSingleRegions(M);
  registerKeys(M, to_vector(make_first_range(Numbers)));
  return true;
}

PreservedAnalyses LowerTracePass::run(Module &M, ModuleAnalysisManager &Analyses) {
  GlobalVariable *Groups = M.getNamedGlobal(GroupsName);
  if (!Groups)
    return PreservedAnalyses::all();
  Tables OfModule{*M.getNamedGlobal(SitesName), *Groups, {}};
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    // The optimizer has taken the markers at their word.
    F.removeFnAttr(Attribute::Memory);
    if (any_of(instructions(F), [](Instruction &I) { return Marker::at(I).has_value(); }))
      lower(F, OfModule);
    if (!F.hasOptNone())
      vectorize(F, Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager());
  }
  defineGroups(OfModule);
  return PreservedAnalyses::none();
}

} // namespace bmoa
