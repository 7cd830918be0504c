#include "trail/Trail.h"

#include "Pipeline.h"
#include "summary/Backend.h"
#include "toggles/Toggles.h"
#include "trail/DebugInfo.h"
#include "trail/MachineCode.h"
#include "trail/Watcher.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace bmoa {
namespace {

cl::opt<std::string> TrailFile("bmoa-trail", cl::value_desc("file"),
                               cl::desc("Write the passes that change floating-point values"));
cl::list<std::string>
    TrailFunctions("bmoa-trail-function", cl::value_desc("symbol"),
                   cl::desc("Follow only the operations written in this function"));
cl::opt<bool> WithDebugInfo("bmoa-trail-debug-info",
                            cl::desc("Name variables and emit a line table, without -g"));

bool backEndMayRewrite(const Function &F, const Backend &Target) {
  return any_of(instructions(F), [&](const Instruction &I) {
    return isa<FPMathOperator>(I) && isFloatingPointOperation(I) &&
           (I.getFastMathFlags().any() || Target.fusesWithoutFlags() ||
            (isMultiplyAdd(I) && Target.hasFMA(F)));
  });
}

FunctionAnalysisManager &functionAnalyses(Module &M, ModuleAnalysisManager &Analyses) {
  return Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
}

} // namespace

class TrailRecorder {
public:
  explicit TrailRecorder(const TargetMachine *Machine) : Machine(Machine), Target(Machine) {}

  void expectPrinter() { Prints = true; }

  void beforePass(StringRef Pass, const Any &IR) {
    if (IsIdle)
      return;
    if (const Module *M = !Passes || isInliner(Pass) ? watchedModule(Pass, IR) : nullptr) {
      // Before that, opt's output is better off without the locations that this adds.
      if (lists() && isInliner(Pass) && !std::exchange(TracksOrigins, true))
        trackOrigins(const_cast<Module &>(*M));
      ensureBegun(*M);
    }
    if (Passes)
      Passes->beforePass(Pass, IR);
  }

  Watcher *watcher() const { return Passes.get(); }

  /// Forgets what came before: a policy may have changed the module since.
  bool start(Module &M) {
    Started = true;
    AddedVariables = lists() && WithDebugInfo && addTrailDebugInfo(M);
    TracksOrigins = lists();
    if (TracksOrigins)
      trackOrigins(M);
    begin(M);
    if (Remarks && Passes->words() && !AddedVariables)
      AddedVariables = addTrailVariables(M, *Passes->words());
    return lists();
  }

  void finish(Module &M, FunctionAnalysisManager &Analyses, Trail::Ending End) {
    ensureBegun(M);
    if (!TrailFile.empty()) {
      json::Value Steps = json::Array(withPredictions(M, Analyses));
      writeFile(M, TrailFile, [&](raw_ostream &Out) { Out << Steps << "\n"; });
    }
    // The linker goes on optimizing, and opt's target is not set up to generate optimized code.
    bool BeforeLink = End.BeforeLink || (Started && isMarkedForLinkTime(M));
    if (Remarks)
      announceBackEnd(M, Analyses,
                      Machine && !BeforeLink &&
                          End.Optimized == (Machine->getOptLevel() != CodeGenOptLevel::None));
    if (std::exchange(AddedVariables, false))
      dropTrailVariables(M);
  }

  void print(Module &M, FunctionAnalysisManager &Analyses) {
    ensureBegun(M);
    for (const TrailEntry &Step : withPredictions(M, Analyses))
      errs() << Step;
  }

  /// The first function also stands for those that are gone.
  void print(Function &F, FunctionAnalysisManager &Analyses) {
    const Module &M = *F.getParent();
    ensureBegun(M);
    if (&F == &*find_if(M, [](const Function &Other) { return !Other.isDeclaration(); }))
      for (const TrailEntry &Step : List.all())
        if (const Function *Holder = M.getFunction(Step.Holder);
            (!Holder || Holder->empty()) && !Printed.contains(Step.Holder))
          errs() << Step;
    Printed.try_emplace(F.getName());
    for (const TrailEntry *Step : List.heldBy(F.getName()))
      errs() << *Step;
    EntryList Rest;
    predict(F, Analyses, [&](const TrailEntry &Step) { Rest.add(Step); });
    for (const TrailEntry &Step : Rest.all())
      errs() << Step;
  }

  /// What is new since the function's last loop.
  void print(const Loop &L) {
    const Function &F = *L.getHeader()->getParent();
    ensureBegun(*F.getParent());
    SmallVector<const TrailEntry *> Steps = List.heldBy(F.getName());
    for (const TrailEntry *Step :
         drop_begin(Steps, std::exchange(Printed[F.getName()], Steps.size())))
      errs() << *Step;
  }

private:
  using EntrySink = function_ref<void(const TrailEntry &)>;

  bool lists() const { return Prints || !TrailFile.empty(); }

  void ensureBegun(const Module &M) {
    if (!Passes)
      begin(M);
  }

  void begin(const Module &M) {
    if (!Remarks && Announcer::isWanted(M.getContext()))
      Remarks.emplace();
    IsIdle = !Remarks && !lists();
    if (IsIdle)
      return;
    List = {};
    Printed.clear();
    auto Record = [this, &M](const TrailEntry &Step) {
      if (lists())
        List.add(Step);
      if (Remarks && Step.Remark.empty())
        Remarks->announce(Step, M);
    };
    Reader For = TrailFile.empty() ? Reader::Person : Reader::Driver;
    Passes = std::make_unique<Watcher>(M, For, ArrayRef<std::string>(TrailFunctions), Record);
    for (const Function &F : M) {
      if (F.isDeclaration() || isIntrinsicWrapper(F))
        continue;
      std::unique_ptr<Graph> Fresh = Passes->capture(F);
      findMultiplyAdds(*Fresh, as(FrontEnd, F, [&](const TrailEntry &Step) {
        if (lists())
          List.add(Step);
        if (Remarks)
          Remarks->expect(Step);
      }));
      if (For == Reader::Person)
        findComplexFormulas(*Fresh, as(FrontEnd, F, Record));
    }
  }

  /// Turns the rewrites of a pass into entries.
  std::function<void(const Rewrite &)> as(StringRef Pass, const Function &F, EntrySink Take) const {
    return [this, Pass, &F, Take](const Rewrite &Step) {
      if (std::optional<TrailEntry> New = Passes->entryOf(Pass, Step, F))
        Take(*New);
    };
  }

  void predict(Function &F, FunctionAnalysisManager &Analyses, EntrySink Take) const {
    if (F.isDeclarationForLinker())
      return;
    std::unique_ptr<Graph> Final = Passes->capture(F);
    predictBackEndRewrites(*Final, Target, as(Selection, F, Take));
    findVectorRoutines(*Final, Analyses.getResult<TargetLibraryAnalysis>(F),
                       as(Selection, F, Take));
  }

  /// The entries so far, and what the back end would make of the module as it is now.
  std::vector<TrailEntry> withPredictions(Module &M, FunctionAnalysisManager &Analyses) const {
    EntryList Rest;
    for (Function &F : M)
      predict(F, Analyses, [&](const TrailEntry &Step) { Rest.add(Step); });
    std::vector<TrailEntry> All = List.all();
    append_range(All, Rest.all());
    return All;
  }

  void announceBackEnd(Module &M, FunctionAnalysisManager &Analyses, bool IsNext) {
    SmallVector<const Function *> Relaxed;
    for (const Function &F : M)
      if (IsNext && !F.isDeclarationForLinker() && backEndMayRewrite(F, Target))
        Relaxed.push_back(&F);
    MachineCode Code = IsNext ? MachineCode(M, Relaxed, *Machine) : MachineCode();
    auto Certain = [&](const TrailEntry &Step) { Remarks->announce(Step, M); };
    auto Possible = [&](const TrailEntry &Step) {
      Remarks->announce(Step, M, /*IsCertain=*/false);
    };
    for (Function &F : M) {
      if (F.isDeclarationForLinker())
        continue;
      std::unique_ptr<Graph> Final = Passes->capture(F);
      findVectorRoutines(*Final, Analyses.getResult<TargetLibraryAnalysis>(F),
                         as(Selection, F, IsNext ? EntrySink(Certain) : Possible));
      if (Code.knows(&F)) {
        findBackEndRewrites(
            *Final, Code, [&](StringRef Pass, const Rewrite &Step) { as(Pass, F, Certain)(Step); });
        continue;
      }
      if (Target.hasFMA(F))
        findMultiplyAdds(*Final, as(FrontEnd, F, Possible));
      predictBackEndRewrites(*Final, Target, as(Selection, F, Possible));
    }
  }

  const TargetMachine *Machine;
  Backend Target;
  bool Prints = false, IsIdle = false, Started = false, TracksOrigins = false,
       AddedVariables = false;
  std::unique_ptr<Watcher> Passes;
  EntryList List;
  std::optional<Announcer> Remarks;
  /// The functions that a printer has run on, and how many entries that for loops has shown.
  StringMap<size_t> Printed;
};

PreservedAnalyses TrailPrinter::run(Module &M, ModuleAnalysisManager &Analyses) const {
  Recorder->print(M, functionAnalyses(M, Analyses));
  return PreservedAnalyses::all();
}

PreservedAnalyses TrailPrinter::run(Function &F, FunctionAnalysisManager &Analyses) const {
  Recorder->print(F, Analyses);
  return PreservedAnalyses::all();
}

PreservedAnalyses TrailPrinter::run(Loop &L, LoopAnalysisManager &, LoopStandardAnalysisResults &,
                                    LPMUpdater &) const {
  Recorder->print(L);
  return PreservedAnalyses::all();
}

Trail::Trail(const TargetMachine *Target) : Recorder(std::make_shared<TrailRecorder>(Target)) {}

void Trail::watch(PassInstrumentationCallbacks &Callbacks) const {
  Callbacks.registerBeforeNonSkippedPassCallback(
      [Self = Recorder](StringRef Pass, const Any &IR) { Self->beforePass(Pass, IR); });
  Callbacks.registerAfterPassCallback(
      [Self = Recorder](StringRef Pass, const Any &IR, const PreservedAnalyses &Preserved) {
        if (Watcher *Passes = Self->watcher())
          Passes->afterPass(Pass, IR, !Preserved.areAllPreserved());
      },
      /*ToFront=*/true);
  Callbacks.registerAfterPassInvalidatedCallback(
      [Self = Recorder](StringRef, const PreservedAnalyses &) {
        if (Watcher *Passes = Self->watcher())
          Passes->afterDeletion();
      });
}

TrailPrinter Trail::printer() const {
  Recorder->expectPrinter();
  return {{}, Recorder};
}

bool Trail::start(Module &M) const {
  return Recorder->start(M);
}

void Trail::finish(Module &M, ModuleAnalysisManager &Analyses, Ending End) const {
  Recorder->finish(M, functionAnalyses(M, Analyses), End);
}

} // namespace bmoa
