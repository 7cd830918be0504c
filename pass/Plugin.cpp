// The plugin's entry point: where each of BMOA's passes joins LLVM's pipeline.
#include "Compat.h"
#include "Pipeline.h"
#include "toggles/Toggles.h"
#include "variants/Variants.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace bmoa {
namespace {

using SharedToggles = std::shared_ptr<Toggles>;

/// Marks the point from which a function is vectorized.
struct EnterVectorizersPass : PassInfoMixin<EnterVectorizersPass> {
  explicit EnterVectorizersPass(SharedToggles State) : State(std::move(State)) {}
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) const {
    if (VectorizationToggle *Toggle = State->vectorization())
      Toggle->enter(F, Analyses);
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

private:
  SharedToggles State;
};

void addPipelineStart(ModulePassManager &Passes, const SharedToggles &State) {
  Passes.addPass(StepPass(saveBitcode));
  Passes.addPass(StepPass(writeFacts));
  Passes.addPass(StepPass(spliceFunctions));
  Passes.addPass(StepPass(observeReturns));
  Passes.addPass(StepPass(screenFunctions));
  Passes.addPass(StepPass([State](Module &M) { return State->startPipeline(M); }));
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

void registerToggles(PassBuilder &Builder, const SharedToggles &State) {
  Builder.registerPipelineParsingCallback(
      [State](StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        return addPolicyPass(Name, Passes, State);
      });
  Builder.registerVectorizerStartEPCallback([State](FunctionPassManager &Passes, auto...) {
    Passes.addPass(EnterVectorizersPass(State));
  });
  Builder.registerOptimizerLastEPCallback(
      [State](ModulePassManager &Passes, OptimizationLevel, auto... Phase) {
        bool PreLink = isPreLinkPhase(Phase...);
        Passes.addPass(StepPass([State, PreLink](Module &M) { return State->finish(M, PreLink); }));
      });
  if (PassInstrumentationCallbacks *Callbacks = Builder.getPassInstrumentationCallbacks()) {
    Callbacks->registerBeforeNonSkippedPassCallback([State](StringRef Pass, const Any &) {
      if (VectorizationToggle *Toggle = State->vectorization())
        Toggle->beforePass(Pass);
    });
    Callbacks->registerAfterPassCallback(
        [State](StringRef Pass, const Any &, const PreservedAnalyses &) {
          if (VectorizationToggle *Toggle = State->vectorization())
            Toggle->afterPass(Pass);
        },
        /*ToFront=*/true);
  }
}

void registerPasses(PassBuilder &Builder) {
  // A command may name the plugin twice. The state lives as long as its builder's callbacks.
  static thread_local std::pair<PassBuilder *, std::weak_ptr<Toggles>> Last;
  if (Last.first == &Builder && !Last.second.expired())
    return;
  auto State = std::make_shared<Toggles>();
  Last = {&Builder, State};

  Builder.registerPipelineStartEPCallback(
      [State](ModulePassManager &Passes, OptimizationLevel) { addPipelineStart(Passes, State); });
  // Last, so that other callbacks never see operations hidden from the vectorizers.
  registerToggles(Builder, State);
}

} // namespace
} // namespace bmoa

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "BMOA", LLVM_VERSION_STRING, bmoa::registerPasses};
}
