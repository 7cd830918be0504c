// The plugin's entry point: where each of BMOA's passes joins LLVM's pipeline.
#include "Compat.h"
#include "Pipeline.h"
#include "Remarks.h"
#include "reduce/Reduce.h"
#include "shadow/Shadow.h"
#include "steps/Steps.h"
#include "summary/Summary.h"
#include "toggles/Toggles.h"
#include "trace/Trace.h"
#include "trail/Trail.h"
#include "variants/Variants.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace bmoa {
namespace {

using SharedToggles = std::shared_ptr<Toggles>;

void addPipelineStart(ModulePassManager &Passes, const SharedToggles &State,
                      TargetMachine *Target) {
  Passes.addPass(StepPass(restorePermissions));
  Passes.addPass(StepPass([Target](Module &M) { return saveOrResume(M, Target); }));
  Passes.addPass(StepPass(writeFacts));
  Passes.addPass(StepPass(spliceFunctions));
  Passes.addPass(StepPass(observeReturns));
  Passes.addPass(StepPass(observeAssertions));
  Passes.addPass(StepPass(keepFrames));
  Passes.addPass(StepPass(screenFunctions));
  Passes.addPass(StepPass([State](Module &M) { return State->startPipeline(M); }));
  Passes.addPass(StepPass(prepareRemarks));
  Passes.addPass(StepPass(prepareShadows));
  Passes.addPass(StepPass(traceOperations));
}

/// Coroutines must be split first, which at -O0 is the case only at the very end.
void registerShadows(PassBuilder &Builder) {
  Builder.registerOptimizerEarlyEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level, auto...) {
        if (Level != OptimizationLevel::O0)
          Passes.addPass(StepPass(instrumentShadows));
      });
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, auto...) { Passes.addPass(StepPass(instrumentShadows)); });
}

/// `bmoa-policy<FILE>` in opt, alone or ahead of a pipeline.
bool addPolicyPass(StringRef Name, ModulePassManager &Passes, const SharedToggles &State) {
  if (!PassBuilder::checkParametrizedPassName(Name, "bmoa-policy"))
    return false;
  Name.consume_front("bmoa-policy");
  std::string File = Name.empty() ? "" : Name.drop_front().drop_back().str();
  Passes.addPass(StepPass([State, File](Module &M) { return State->runAlone(M, File); }));
  return true;
}

void registerTogglesAndRemarks(PassBuilder &Builder, const SharedToggles &State) {
  Builder.registerPipelineParsingCallback(
      [State](StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "bmoa-remarks")
          Passes.addPass(StepPass(remarkOnOperations));
        return Name == "bmoa-remarks" || addPolicyPass(Name, Passes, State);
      });
  Builder.registerOptimizerLastEPCallback(
      [State](ModulePassManager &Passes, OptimizationLevel, auto... Phase) {
        bool PreLink = isPreLinkPhase(Phase...);
        Passes.addPass(StepPass([State, PreLink](Module &M) { return State->finish(M, PreLink); }));
        Passes.addPass(StepPass(remarkOnOperations));
      });
  PassInstrumentationCallbacks *Callbacks = Builder.getPassInstrumentationCallbacks();
  Builder.registerAnalysisRegistrationCallback([=](FunctionAnalysisManager &Analyses) {
    if (!Callbacks)
      return;
    watchVectorizers(*Callbacks, Analyses, makeRemarkLinker());
    watchVectorizers(*Callbacks, Analyses, State);
  });
}

template <typename Manager, typename Factory>
void registerNamedPass(PassBuilder &Builder, StringLiteral Wanted, const Factory &Make) {
  Builder.registerPipelineParsingCallback(
      [=](StringRef Name, Manager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == Wanted)
          Passes.addPass(Make());
        return Name == Wanted;
      });
}

void registerTrail(PassBuilder &Builder) {
  auto State = std::make_shared<Trail>(targetOf(Builder));
  // After the policy's callbacks, whose edits around the vectorizers are no rewrites.
  if (PassInstrumentationCallbacks *Callbacks = Builder.getPassInstrumentationCallbacks())
    Builder.registerAnalysisRegistrationCallback(
        [=](FunctionAnalysisManager &) { State->watch(*Callbacks); });
  Builder.registerPipelineStartEPCallback([State](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(StepPass([State](Module &M) { return State->start(M); }));
  });
  auto Finish = [State](ModulePassManager &Passes, OptimizationLevel Level, auto... Phase) {
    Trail::Ending End{Level != OptimizationLevel::O0, isPreLinkPhase(Phase...)};
    Passes.addPass(ReaderPass<Module>([=](auto &...Unit) { State->finish(Unit..., End); }));
  };
  Builder.registerOptimizerLastEPCallback(Finish);
  Builder.registerFullLinkTimeOptimizationLastEPCallback(Finish);
  // The first pass of a textual pipeline decides what all the others run on.
  auto Printer = [State] { return State->printer(); };
  registerNamedPass<ModulePassManager>(Builder, "print<bmoa-trail>", Printer);
  registerNamedPass<FunctionPassManager>(Builder, "print<bmoa-trail>", Printer);
  registerNamedPass<LoopPassManager>(Builder, "print<bmoa-trail>", Printer);
  registerNamedPass<CGSCCPassManager>(Builder, "print<bmoa-trail>",
                                      [=] { return createCGSCCToFunctionPassAdaptor(Printer()); });
}

void registerSummaries(PassBuilder &Builder) {
  auto State = std::make_shared<Summaries>(Backend(targetOf(Builder)));
  Builder.registerPipelineStartEPCallback([State](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(StepPass([State](Module &M) { return State->start(M); }));
  });
  Builder.registerVectorizerStartEPCallback([State](FunctionPassManager &Passes, auto...) {
    Passes.addPass(ReaderPass<Function>([State](auto &...Unit) { State->readLoops(Unit...); }));
  });
  Builder.registerOptimizerLastEPCallback([State](ModulePassManager &Passes, auto...) {
    Passes.addPass(ReaderPass<Module>([State](auto &...Unit) { State->write(Unit...); }));
  });
  // At the level of modules too, so that it can stand before or after any other pass.
  ReaderPass<Function> Printer([State](auto &...Unit) { State->print(Unit..., errs()); });
  registerNamedPass<FunctionPassManager>(Builder, "print<bmoa-summary>", [=] { return Printer; });
  registerNamedPass<ModulePassManager>(Builder, "print<bmoa-summary>", [=] {
    return createModuleToFunctionPassAdaptor(ReaderPass<Function>(Printer));
  });
}

void registerReduction(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (!Name.consume_front("bmoa-reduce<") || !Name.consume_back(">"))
          return false;
        Passes.addPass(StepPass([Step = Name.str()](Module &M) { return runReduceStep(M, Step); }));
        return true;
      });
}

void registerPasses(PassBuilder &Builder) {
  // A command may name the plugin twice. The state lives as long as its builder's callbacks.
  static thread_local std::pair<PassBuilder *, std::weak_ptr<Toggles>> Last;
  if (Last.first == &Builder && !Last.second.expired())
    return;
  auto State = std::make_shared<Toggles>();
  Last = {&Builder, State};

  Builder.registerPipelineStartEPCallback(
      [State, Target = targetOf(Builder)](ModulePassManager &Passes, OptimizationLevel) {
        addPipelineStart(Passes, State, Target);
      });
  Builder.registerOptimizerEarlyEPCallback(
      [](ModulePassManager &Passes, auto...) { Passes.addPass(LowerTracePass()); });
  registerShadows(Builder);
  registerTogglesAndRemarks(Builder, State);
  // These read the final IR, with the fences that a policy adds.
  registerTrail(Builder);
  registerSummaries(Builder);
  registerSteps(Builder, targetOf(Builder));
  registerReduction(Builder);
}

} // namespace
} // namespace bmoa

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "BMOA", LLVM_VERSION_STRING, bmoa::registerPasses};
}
