#include "trail/Watcher.h"

#include "Compat.h"
#include "Pipeline.h"
#include "trail/Copies.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace bmoa {
namespace {

/// A larger function is inlined only if it has to be, or has one caller.
constexpr unsigned MaxInlined = 1000;
constexpr StringLiteral Propagator = "IPSCCPPass";

template <typename Unit> const Unit *unwrap(const Any &IR) {
  const Unit *const *Found = any_cast<const Unit *>(&IR);
  return Found ? *Found : nullptr;
}

bool isVectorizer(StringRef Pass) {
  return Pass == "LoopVectorizePass" || Pass == "SLPVectorizerPass";
}

bool onlyRunsOthers(StringRef Pass) {
  return Pass.contains("PassManager") || Pass.contains("PassAdaptor");
}

SmallVector<const Function *> functionsOf(const Any &IR) {
  SmallVector<const Function *> Functions;
  if (const auto *M = unwrap<Module>(IR))
    append_range(Functions, make_pointer_range(*M));
  else if (const auto *Cycle = unwrap<LazyCallGraph::SCC>(IR))
    for (const LazyCallGraph::Node &Member : *Cycle)
      Functions.push_back(&Member.getFunction());
  else if (const auto *L = unwrap<Loop>(IR))
    Functions.push_back(L->getHeader()->getParent());
  else if (const auto *F = unwrap<Function>(IR))
    Functions.push_back(F);
  return Functions;
}

bool maySimplifyOnInlining(const Function &F) {
  return !F.hasFnAttribute(Attribute::NoInline) && any_of(F, maySimplify) &&
         (F.hasFnAttribute(Attribute::AlwaysInline) || F.hasOneUse() ||
          F.getInstructionCount() <= MaxInlined);
}

} // namespace

bool isInliner(StringRef Pass) {
  return Pass.ends_with("InlinerPass");
}

const Module *watchedModule(StringRef Pass, const Any &IR) {
  if (const auto *M = unwrap<Module>(IR))
    return isInliner(Pass) || Pass == Propagator ? M : nullptr;
  SmallVector<const Function *> Functions = functionsOf(IR);
  return Functions.empty() ? nullptr : Functions.front()->getParent();
}

Watcher::Watcher(const Module &M, Reader For, ArrayRef<std::string> Symbols, Sink Found)
    : Words(hasSourceLocations(M) ? std::make_unique<SourceWords>() : nullptr),
      Style(Words.get(), For), Found(std::move(Found)) {
  for (const std::string &Symbol : Symbols)
    Wanted.insert(Symbol);
  for (const Function &F : M)
    if (Words && !F.isDeclaration() && !isIntrinsicWrapper(F))
      Words->read(F);
}

void Watcher::beforePass(StringRef Pass, const Any &IR) {
  if (onlyRunsOthers(Pass))
    return;
  if (Style.isForPerson())
    prepareForCopies(Pass, IR);
  const auto *F = unwrap<Function>(IR);
  const auto *L = unwrap<Loop>(IR);
  const void *Next = F ? static_cast<const void *>(F) : L;
  if (F && isVectorizer(Pass))
    listen(Pass, *F);
  else if (Before && Unit == Next)
    return;
  Unit = Next;
  Holder = L ? L->getHeader()->getParent() : F;
  Before = F ? capture(*F) : L ? capture(*L) : nullptr;
}

void Watcher::afterPass(StringRef Pass, const Any &IR, bool Changed) {
  Remarks.reset();
  settleExpected();
  auto Report = [&](const Rewrite &Step) {
    if (std::optional<TrailEntry> New = entryOf(passName(Pass), Step, *Holder))
      Found(*New);
  };
  for (auto &[Handle, Old] : std::exchange(AllBefore, {})) {
    Holder = cast_or_null<Function>(Handle);
    if (Graph New = Style.blank(); Holder)
      findRewrites(*Old, New, Report);
  }
  // A policy edits the function around the vectorizers.
  if (!Changed && !unwrap<Module>(IR) && !onlyRunsOthers(Pass) && !isVectorizer(Pass))
    return;
  std::unique_ptr<Graph> Old = std::move(Before);
  if (!Old || onlyRunsOthers(Pass) || Old->nodes().empty())
    return;
  const auto *F = unwrap<Function>(IR);
  std::unique_ptr<Graph> New = F ? capture(*F) : std::make_unique<Graph>(Style.blank());
  if (F && isVectorizer(Pass))
    findVectorRewrites(*Old, *New, *F, Report);
  else
    findRewrites(*Old, *New, Report);
  if (F && !isVectorizer(Pass))
    Before = std::move(New);
}

void Watcher::afterDeletion() {
  settleExpected();
  Before.reset();
}

template <typename Blocks> bool Watcher::wantsAnyOf(const Blocks &Candidates) const {
  return any_of(Candidates, [&](const BasicBlock *Block) {
    return any_of(
        *Block, [&](const Instruction &I) { return touchesFloatingPoint(I) && wants(siteOf(I)); });
  });
}

std::unique_ptr<Graph> Watcher::capture(const Function &F) const {
  auto Copy = std::make_unique<Graph>(Style.blank());
  if (wantsAnyOf(make_pointer_range(F)))
    Copy->add(to_vector(ReversePostOrderTraversal<const Function *>(&F)));
  return Copy;
}

/// Only the loop, or a function's passes would take time in the square of its size.
std::unique_ptr<Graph> Watcher::capture(const Loop &L) const {
  auto Copy = std::make_unique<Graph>(Style.blank());
  if (wantsAnyOf(L.blocks()))
    Copy->add(SmallVector<const BasicBlock *>(L.blocks()));
  return Copy;
}

std::optional<TrailEntry> Watcher::entryOf(StringRef Pass, const Rewrite &Step,
                                           const Function &In) const {
  if (!wants(Step.Where) || (Step.Before == Step.After && Speller::isClear(Step.Before)))
    return std::nullopt;
  return TrailEntry(Pass, Step, In);
}

void Watcher::listen(StringRef Pass, const Function &F) {
  Remarks.emplace(F.getContext(), [this, Pass, &F](const DiagnosticInfoOptimizationBase &Remark) {
    std::optional<Site> Where = siteOfSuccess(Remark);
    if (!Where || !wants(*Where))
      return;
    TrailEntry Heard(passName(Pass), {{*Where}, BMOA_ONLY(BMOA_VECTORIZATION), "", ""}, F);
    Heard.Remark = Remark.getMsg();
    Found(Heard);
  });
}

void Watcher::prepareForCopies(StringRef Pass, const Any &IR) {
  if (isInliner(Pass)) {
    expectInlining(passName(Pass), functionsOf(IR));
  } else if (Pass == "LoopFullUnrollPass") {
    expectUnrolling(passName(Pass), *unwrap<Loop>(IR));
  } else if (Pass == "LoopUnrollPass" && any_of(*unwrap<Function>(IR), maySimplify)) {
    DominatorTree Dominators(const_cast<Function &>(*unwrap<Function>(IR)));
    LoopInfo Loops(Dominators);
    for (const Loop *L : Loops.getLoopsInPreorder())
      expectUnrolling(passName(Pass), *L);
  } else if (Pass == Propagator) {
    for (const Function *F : functionsOf(IR))
      if (any_of(*F, maySimplify))
        AllBefore.emplace_back(const_cast<Function *>(F), capture(*F));
  }
}

void Watcher::expectInlining(StringRef Pass, ArrayRef<const Function *> Callers) {
  DenseMap<const Function *, bool> Matters;
  for (const Function *Caller : Callers)
    for (const Instruction &I : instructions(Caller)) {
      const auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Callee || (Pass == "AlwaysInliner" && !Call->hasFnAttr(Attribute::AlwaysInline)))
        continue;
      auto [Known, IsNew] = Matters.try_emplace(Callee);
      if (IsNew)
        Known->second = maySimplifyOnInlining(*Callee);
      if (Known->second)
        rehearseInlining(*Call, Style, [&](const Rewrite &Step) {
          if (std::optional<TrailEntry> New = entryOf(Pass, Step, *Caller))
            Expected.emplace_back(const_cast<CallBase *>(Call), std::move(*New));
        });
    }
}

void Watcher::expectUnrolling(StringRef Pass, const Loop &L) {
  auto *Phi = dyn_cast<PHINode>(&L.getHeader()->front());
  if (Phi && any_of(make_pointee_range(L.blocks()), maySimplify))
    rehearseUnrolling(L, Style, [&](const Rewrite &Step) {
      if (std::optional<TrailEntry> New = entryOf(Pass, Step, *Phi->getFunction()))
        Expected.emplace_back(Phi, std::move(*New));
    });
}

void Watcher::settleExpected() {
  for (const auto &[Witness, Step] : std::exchange(Expected, {}))
    if (!Witness)
      Found(Step);
}

} // namespace bmoa
