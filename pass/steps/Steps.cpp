#include "steps/Steps.h"

#include "Compat.h"
#include "Pipeline.h"
#include "abi/steps.h"
#include "steps/BackEndHooks.h"
#include "steps/Code.h"
#include "toggles/Toggles.h"
#include "variants/Variants.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace bmoa {
namespace {

cl::opt<std::string> Folder("bmoa-steps", cl::value_desc("folder"),
                            cl::desc("List the steps of the compile, or show the one it stops at"));
cl::opt<std::string> Followed("bmoa-steps-function", cl::value_desc("symbol"),
                              cl::desc("The function whose steps count, wherever it is inlined"));
cl::opt<std::string> StopAfter("bmoa-stop-after", cl::value_desc("step"),
                               cl::desc("Take all permissions away after this step"));
cl::opt<std::string> SkipAfter("bmoa-skip-after", cl::value_desc("step"),
                               cl::desc("Skip later optional passes, but for -bmoa-stop-after's"));

/// Those that only run others or tend analyses, and those without which a loop pass would crash.
bool isScaffolding(StringRef Pass) {
  return any_of(ArrayRef<StringRef>{"PassManager", "PassAdaptor", "Wrapper", "Repeated",
                                    "AnalysisPass", "bmoa::", "LoopSimplifyPass", "LCSSAPass"},
                [&](StringRef Part) { return Pass.contains(Part); });
}

/// The names of the functions that a pass runs on, or none for the whole module.
SmallVector<std::string, 1> functionsOf(const Any &IR) {
  SmallVector<std::string, 1> Names;
  if (const auto *const *F = any_cast<const Function *>(&IR))
    Names.push_back((*F)->getName().str());
  else if (const auto *const *L = any_cast<const Loop *>(&IR))
    Names.push_back((*L)->getHeader()->getParent()->getName().str());
  else if (const auto *const *Group = any_cast<const LazyCallGraph::SCC *>(&IR))
    for (const LazyCallGraph::Node &Node : **Group)
      Names.push_back(Node.getName().str());
  return Names;
}

class Steps {
public:
  Steps(TargetMachine *Target, PassInstrumentationCallbacks &Callbacks)
      : Target(Target), Callbacks(Callbacks) {}

  void startPipeline(Module &Unit) {
    M = &Unit;
    trackOrigins(Unit);
    if (Target && Target->Options.AllowFPOpFusion == FPOpFusion::Fast)
      write(BMOA_STEPS_FUSES, "");
    if (StopAfter == BMOA_STEPS_FRONT_END)
      saveModule(*M, Target, pathOf(BMOA_STEPS_MODULE));
    Current = {BMOA_STEPS_FRONT_END, BMOA_STEPS_FRONT_END};
    finishStep(BMOA_STEPS_FRONT_END, true);
  }

  void endPipeline() {
    if (!Stopped)
      saveModule(*M, Target, pathOf(BMOA_STEPS_MODULE));
    Current = {BMOA_STEPS_END};
    Gap.clear();
    list(json::Object{{"id", Current.Id}, {"stage", BMOA_STEPS_PIPELINE}});
    finishStep(BMOA_STEPS_PIPELINE, false);
    HasEnded = true;
  }

  bool mayRun(StringRef Pass, const Any &IR) {
    return !Skipping || !watches(Pass) ||
           (!Stopped && idOf(passName(Pass), functionsOf(IR), false) == StopAfter);
  }

  void beforePass(StringRef Pass, const Any &IR) {
    if (Stopped || !watches(Pass))
      return;
    Current = {"", passName(Pass), Callbacks.getPassNameForClassName(Pass), functionsOf(IR)};
    Current.Id = idOf(Current.Pass, Current.Functions, true);
    if (Current.Id != StopAfter)
      return;
    saveModule(*M, Target, pathOf(BMOA_STEPS_MODULE));
    write(BMOA_STEPS_BEFORE, textOfHolders());
  }

  void afterPass(StringRef Pass, const PreservedAnalyses &Preserved) {
    if (!Stopped && watches(Pass))
      finishStep(BMOA_STEPS_PIPELINE, !Preserved.areAllPreserved());
  }

  void afterBackEndPass(BackEndPass Pass, Function &F, MachineModuleInfo &Machine) {
    Machines = &Machine;
    Code Now = codeOf(F);
    bool Selects = Now.Machine && Selected.insert(F.getName()).second;
    if (Stopped) {
      if (Selects && Now.holds(Followed) && !std::exchange(HasShownSelection, true))
        write(BMOA_STEPS_SELECTED, Now.text(Followed));
      return;
    }
    bool IsSelection = Selects && Pass.Argument.ends_with("-isel");
    Current = {
        "", IsSelection ? BMOA_STEPS_SELECTION : Pass.Name, Pass.Argument, {F.getName().str()}};
    Current.Id = idOf(Pass.Name.empty() ? "passes" : Pass.Argument, Current.Functions, true);
    if (Current.Id == StopAfter)
      write(BMOA_STEPS_BEFORE, TextBefore);
    else if (StringRef(StopAfter).ends_with("@" + validUTF8(F.getName())) && hasNewText(F))
      TextBefore = Now.text(Followed);
    finishStep(BMOA_STEPS_BACK_END, true);
  }

private:
  struct Step {
    std::string Id;
    StringRef Pass = "", Argument = "";
    SmallVector<std::string, 1> Functions = {};
  };

  bool watches(StringRef Pass) const { return M && !HasEnded && !isScaffolding(Pass); }

  /// PASS#N@FUNCTION, for the Nth time that the pass runs there, or is skipped.
  std::string idOf(StringRef Pass, ArrayRef<std::string> Functions, bool Counts) {
    std::string Place = "@" + (Functions.empty() ? "" : validUTF8(Functions.front()));
    unsigned &Count = Runs[Pass.str() + Place];
    Count += Counts;
    return Pass.str() + "#" + utostr(Count + !Counts) + Place;
  }

  Code codeOf(Function &F) const {
    const MachineFunction *Machine = Machines ? Machines->getMachineFunction(F) : nullptr;
    return {F, Machine && !Machine->empty() ? Machine : nullptr};
  }

  /// Printing after every pass would take longer than the compile.
  bool hasNewText(Function &F) {
    uint64_t Digest = codeOf(F).digest();
    return std::exchange(DigestOfText, Digest) != Digest;
  }

  std::vector<std::string> functionsOfStep() const {
    std::vector<std::string> Names(Current.Functions.begin(), Current.Functions.end());
    if (Names.empty())
      for (const Function &F : *M)
        Names.push_back(F.getName().str());
    return Names;
  }

  /// Those that held the code before the step stay among them.
  std::string textOfHolders() {
    std::string Text;
    for (const std::string &Name : functionsOfStep())
      if (Function *F = M->getFunction(Name); F && !F->isDeclaration())
        if (Shown.contains(Name) || (codeOf(*F).holds(Followed) && Shown.insert(Name).second))
          Text += codeOf(*F).text(Followed);
    return Text;
  }

  /// The function of the step that holds the followed code, or did; and whether that has changed.
  std::pair<std::string, bool> findHolder() {
    std::string Unchanged, Changed;
    for (const std::string &Name : functionsOfStep()) {
      Function *F = M->getFunction(Name);
      uint64_t Digest = F && codeOf(*F).holds(Followed) ? codeOf(*F).digest() | 1 : 0;
      std::string &First = std::exchange(Holders[Name], Digest) != Digest ? Changed : Unchanged;
      if (First.empty() && (Digest || &First == &Changed))
        First = Name;
    }
    return {Changed.empty() ? Unchanged : Changed, !Changed.empty()};
  }

  /// All that happens between two steps on the followed code is listed as one step, without a pass.
  void listStep(StringRef Stage) {
    auto [Holder, Rewrites] = findHolder();
    bool IsFirst = Stage == BMOA_STEPS_FRONT_END;
    if (!IsFirst && (Holder.empty() || Current.Pass.empty() || (HasEnded && !Rewrites))) {
      Gap = Current.Id;
      return;
    }
    if (!Gap.empty())
      list(json::Object{{"id", std::exchange(Gap, "")}, {"stage", Stage}});
    Function *F = M->getFunction(Holder);
    unsigned Size = F ? codeOf(*F).operations() : 0;
    list(json::Object{{"id", Current.Id},
                      {"stage", Stage},
                      {"resizes", std::exchange(Sizes[Holder], Size) != Size},
                      {"pass", Current.Pass},
                      {"argument", Current.Argument},
                      {"symbol", validUTF8(Holder)},
                      {"rewrites", Rewrites}});
  }

  void finishStep(StringRef Stage, bool MayHaveChanged) {
    if (MayHaveChanged && StopAfter.empty() && SkipAfter.empty())
      listStep(Stage);
    if (Current.Id == StopAfter)
      write(BMOA_STEPS_AFTER, textOfHolders());
    obey();
  }

  void obey() {
    Stopped |= Current.Id == StopAfter;
    Skipping = Current.Id == SkipAfter || (Skipping && Current.Id != StopAfter);
    if (Current.Id != StopAfter)
      return;
    for (Function &F : *M) {
      withdrawPermissions(F);
      if (MachineFunction *Machine = Machines ? Machines->getMachineFunction(F) : nullptr)
        withdrawFlags(*Machine);
    }
    if (Target)
      Target->Options.AllowFPOpFusion = FPOpFusion::Standard;
  }

  void withdrawFlags(MachineFunction &Machine) const {
    Target->resetTargetOptions(Machine.getFunction());
    for (MachineBasicBlock &Block : Machine)
      for (MachineInstr &I : Block.instrs())
        I.clearFlags(MachineInstr::FmNoNans | MachineInstr::FmNoInfs | MachineInstr::FmNsz |
                     MachineInstr::FmArcp | MachineInstr::FmContract | MachineInstr::FmAfn |
                     MachineInstr::FmReassoc);
  }

  static std::string pathOf(StringRef Name) { return Folder + "/" + Name.str(); }

  void write(StringRef Name, StringRef Text) const {
    writeFile(*M, pathOf(Name), [&](raw_ostream &Out) { Out << Text; });
  }

  /// Nothing tells when the back end has ended, so each step is written at once.
  void list(json::Object Entry) {
    if (!StopAfter.empty())
      return;
    std::error_code Failure;
    raw_fd_ostream Out(pathOf(BMOA_STEPS_LIST), Failure,
                       std::exchange(HasListed, true) ? sys::fs::OF_Append : sys::fs::OF_None);
    if (Failure)
      return reportError(*M, "cannot write to '" + Folder + "': " + Failure.message());
    Out << json::Value(std::move(Entry)) << "\n";
  }

  TargetMachine *Target;
  PassInstrumentationCallbacks &Callbacks;
  Module *M = nullptr;
  MachineModuleInfo *Machines = nullptr;
  Step Current;
  /// The id of the last step that is not listed, if it came after the last that is.
  std::string Gap;
  StringMap<unsigned> Runs, Sizes;
  /// For each function, the digest of its code, or 0 if it holds none of the followed one's.
  StringMap<uint64_t> Holders;
  StringSet<> Shown, Selected;
  std::string TextBefore;
  uint64_t DigestOfText = 0;
  bool Stopped = false, Skipping = false, HasEnded = false;
  bool HasListed = false, HasShownSelection = false;
};

void watchPipeline(PassInstrumentationCallbacks &Callbacks, const std::shared_ptr<Steps> &State) {
  Callbacks.registerShouldRunOptionalPassCallback(
      [State](StringRef Pass, const Any &IR) { return State->mayRun(Pass, IR); });
  auto Before = [State](StringRef Pass, const Any &IR) { State->beforePass(Pass, IR); };
  Callbacks.registerBeforeSkippedPassCallback(Before);
  Callbacks.registerBeforeNonSkippedPassCallback(Before);
  Callbacks.registerAfterPassCallback(
      [State](StringRef Pass, const Any &, const PreservedAnalyses &Preserved) {
        State->afterPass(Pass, Preserved);
      });
  Callbacks.registerAfterPassInvalidatedCallback(
      [State](StringRef Pass, const PreservedAnalyses &) {
        State->afterPass(Pass, PreservedAnalyses::none());
      });
}

} // namespace

void registerSteps(PassBuilder &Builder, TargetMachine *Target) {
  PassInstrumentationCallbacks *Callbacks = Builder.getPassInstrumentationCallbacks();
  if (Folder.empty() || !Callbacks)
    return;
  auto State = std::make_shared<Steps>(Target, *Callbacks);
  watchPipeline(*Callbacks, State);
  Builder.registerPipelineStartEPCallback([State](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(StepPass([State](Module &M) {
      State->startPipeline(M);
      return true;
    }));
  });
  Builder.registerOptimizerLastEPCallback([State](ModulePassManager &Passes, auto...) {
    Passes.addPass(StepPass([State](Module &) {
      State->endPipeline();
      watchBackEnd([State](BackEndPass Pass, Function &F, MachineModuleInfo &Machine) {
        State->afterBackEndPass(Pass, F, Machine);
      });
      return true;
    }));
  });
}

} // namespace bmoa
