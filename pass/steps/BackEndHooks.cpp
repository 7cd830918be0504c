// TargetPassConfig can insert a pass after any other, but before LLVM 21 a plugin is never handed
// it. The back end does ask the registry to construct its first passes, so a hook stands in for one
// of those, and finds the configuration in the pass manager that it is added to.
#include "steps/BackEndHooks.h"

#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManagers.h"
#include "llvm/InitializePasses.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"

using namespace llvm;

namespace bmoa {
namespace {

BackEndCallback &callback() {
  static BackEndCallback AfterPass;
  return AfterPass;
}

struct Hook : FunctionPass {
  static inline char ID;
  Hook() : FunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<MachineModuleInfoWrapperPass>();
    Usage.setPreservesAll();
  }

  bool runOnFunction(Function &F) override {
    if (!Watched)
      Watched = findWatched();
    callback()(*Watched, F, getAnalysis<MachineModuleInfoWrapperPass>().getMMI());
    return false;
  }

private:
  BackEndPass findWatched() const {
    auto &Manager = static_cast<FPPassManager &>(getResolver()->getPMDataManager());
    SmallVector<const Pass *> SinceHook;
    for (unsigned I = 0; Manager.getContainedPass(I) != this; ++I) {
      const Pass *Earlier = Manager.getContainedPass(I);
      const PassInfo *Info = lookupPassInfo(Earlier->getPassID());
      if (Earlier->getPassID() == &ID)
        SinceHook.clear();
      else if (!Info || !Info->isAnalysis())
        SinceHook.push_back(Earlier);
    }
    const PassInfo *Info =
        SinceHook.size() == 1 ? lookupPassInfo(SinceHook.front()->getPassID()) : nullptr;
    return Info ? BackEndPass{SinceHook.front()->getPassName(), Info->getPassArgument()}
                : BackEndPass{};
  }

  std::optional<BackEndPass> Watched;
};

struct HookInserter : PassRegistrationListener {
  explicit HookInserter(TargetPassConfig &Config) : Config(Config) {}
  void passEnumerate(const PassInfo *Info) override {
    if (!Info->isAnalysis() && Info->getTypeInfo() != &Hook::ID)
      Config.insertPass(Info->getTypeInfo(), &Hook::ID);
  }
  TargetPassConfig &Config;
};

/// It requires the pass that it stands in for, which therefore runs all the same.
struct FirstHook : Hook {
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequiredID(GCLoweringID);
    Hook::getAnalysisUsage(Usage);
  }

  void preparePassManager(PMStack &Managers) override {
    if (Pass *Config =
            Managers.top()->getTopLevelManager()->findAnalysisPass(&TargetPassConfig::ID))
      HookInserter(*static_cast<TargetPassConfig *>(Config)).enumeratePasses();
  }
};

PassInfo &earlyPass() {
  return const_cast<PassInfo &>(*Pass::lookupPassInfo(&GCLoweringID));
}

} // namespace

void watchBackEnd(BackEndCallback AfterPass) {
  callback() = std::move(AfterPass);
  initializeCodeGen(*PassRegistry::getPassRegistry());
  static const RegisterPass<Hook> Registration("bmoa-step", "BMOA's step");
  static const PassInfo::NormalCtor_t Original = earlyPass().getNormalCtor();
  earlyPass().setNormalCtor([]() -> Pass * {
    earlyPass().setNormalCtor(Original);
    return new FirstHook;
  });
}

} // namespace bmoa
