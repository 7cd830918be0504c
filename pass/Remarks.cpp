#include "Remarks.h"

#include "Provenance.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Remarks/RemarkStreamer.h"

#include <list>
#include <optional>

using namespace llvm;

namespace bmoa {
namespace {

constexpr const char *PassName = "bmoa";
using Field = DiagnosticInfoOptimizationBase::Argument;

bool remarksAreWanted(LLVMContext &Context) {
  remarks::RemarkStreamer *Record = Context.getMainRemarkStreamer();
  return Context.getDiagHandlerPtr()->isAnalysisRemarkEnabled(PassName) ||
         (Record && Record->matchesFilter(PassName));
}

template <typename Printable> std::string textOf(const Printable &Thing) {
  std::string Text;
  raw_string_ostream(Text) << Thing;
  return StringRef(Text).trim().str();
}

std::string operationName(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return I.getOpcodeName();
  const Function &Callee = *Call->getCalledFunction();
  StringRef Name = Callee.isIntrinsic() ? Intrinsic::getBaseName(Callee.getIntrinsicID()) : "";
  return (Name.consume_front("llvm.") ? Name : Callee.getName()).str();
}

/// The type that the operation computes in, which a comparison's result is not.
const Type &operationType(const Instruction &I) {
  for (const Value *Operand : I.operands())
    if (Operand->getType()->isFPOrFPVectorTy() && !I.getType()->isFPOrFPVectorTy())
      return *Operand->getType();
  return *I.getType();
}

void addSite(OptimizationRemarkAnalysis &Remark, StringRef Key, const Site &Where,
             const Module &M) {
  Remark << Field((Key + "Function").str(), displayName(Where.Symbol, M));
  if (Where.Line)
    Remark << " at " << Field((Key + "File").str(), Where.File->getFilename()) << ":"
           << Field((Key + "Line").str(), Where.Line);
}

/// fadd double in total at sum.c:16, inlined into main at sum.c:30; flags: fast
OptimizationRemarkAnalysis describe(const Instruction &I, StringRef RemarkName) {
  // Clang adds a note to each remark whose line it cannot find; the function is a better place.
  Site Where = siteOf(I);
  DiagnosticLocation Location = Where.Line ? DiagnosticLocation(I.getDebugLoc())
                                : siteOf(*I.getFunction()).Line
                                    ? DiagnosticLocation(I.getFunction()->getSubprogram())
                                    : DiagnosticLocation();
  OptimizationRemarkAnalysis Remark(PassName, RemarkName, Location,
                                    &I.getFunction()->getEntryBlock());
  Remark << Field("Operation", operationName(I)) << " " << Field("Type", textOf(operationType(I)))
         << " in ";
  addSite(Remark, "Source", Where, *I.getModule());
  for (const Site &Call : inliningChain(I)) {
    Remark << ", inlined into ";
    addSite(Remark, "Caller", Call, *I.getModule());
  }
  std::string Flags = isa<FPMathOperator>(I) ? textOf(I.getFastMathFlags()) : "";
  Remark << "; flags: " << Field("Flags", Flags.empty() ? "none" : Flags);
  return Remark;
}

class RemarkLinker : public VectorizerObserver {
public:
  void before(Vectorizer Which, Function &F, FunctionAnalysisManager &Analyses) override {
    if (!remarksAreWanted(F.getContext()))
      return;
    if (Which == Vectorizer::Loop)
      groupByLoop(Analyses.getResult<LoopAnalysis>(F));
    else
      for (BasicBlock &Block : F)
        addToGroup(Block, Scalars);
    Listener.emplace(F.getContext(), [this, Which](const DiagnosticInfoOptimizationBase &Remark) {
      Which == Vectorizer::Loop ? hearOfLoop(Remark) : hearOfTree(Remark);
    });
  }

  void after(Function &F, FunctionAnalysisManager &) override {
    if (!Listener)
      return;
    Listener.reset();
    linkReplacedScalars();
    for (const OptimizationRemarkAnalysis &Remark : Linked)
      F.getContext().diagnose(Remark);
    Linked.clear();
    Scalars.clear();
    Loops.clear();
    LoopOfBlock.clear();
    Tree.reset();
  }

private:
  /// Described ahead, since a vectorizer erases what it replaces.
  struct Operation {
    WeakVH Handle;
    OptimizationRemarkAnalysis Description;
  };
  using Group = std::list<Operation>;
  struct Heard {
    std::string Pass, Text;
  };

  static void addToGroup(BasicBlock &Block, Group &Operations) {
    for (Instruction &I : Block)
      if (isFloatingPointOperation(I))
        Operations.push_back({&I, describe(I, "Vectorizer")});
  }

  void groupByLoop(LoopInfo &All) {
    for (Loop *L : innermostLoops(All)) {
      Loops.emplace_back();
      for (BasicBlock *Block : L->blocks()) {
        addToGroup(*Block, Loops.back());
        LoopOfBlock[Block] = Loops.size() - 1;
      }
    }
  }

  void link(const Operation &About, const Heard &Remark) {
    Linked.push_back(About.Description);
    Linked.back() << "; " << Field("Vectorizer", Remark.Pass) << ": "
                  << Field("Remark", Remark.Text);
  }

  void hearOfLoop(const DiagnosticInfoOptimizationBase &Remark) {
    auto Found =
        LoopOfBlock.find(static_cast<const DiagnosticInfoIROptimization &>(Remark).getCodeRegion());
    if (Found != LoopOfBlock.end())
      for (const Operation &About : Loops[Found->second])
        link(About, {StringRef(Remark.getPassName()).str(), Remark.getMsg()});
  }

  /// The SLP vectorizer announces a tree, then replaces it.
  void hearOfTree(const DiagnosticInfoOptimizationBase &Remark) {
    if (!Remark.isPassed())
      return;
    linkReplacedScalars();
    Tree = {StringRef(Remark.getPassName()).str(), Remark.getMsg()};
  }

  void linkReplacedScalars() {
    if (!Tree)
      return;
    Scalars.remove_if([&](const Operation &Scalar) {
      bool Replaced = !Scalar.Handle || Scalar.Handle->use_empty();
      if (Replaced)
        link(Scalar, *Tree);
      return Replaced;
    });
  }

  std::optional<RemarkListener> Listener;
  std::vector<Group> Loops;
  DenseMap<const Value *, size_t> LoopOfBlock;
  Group Scalars;
  std::optional<Heard> Tree;
  std::vector<OptimizationRemarkAnalysis> Linked;
};

} // namespace

bool prepareRemarks(Module &M) {
  // Tracking renames subprograms, which debug information would show.
  if (!remarksAreWanted(M.getContext()) || !M.debug_compile_units().empty())
    return false;
  trackOrigins(M);
  return true;
}

bool remarkOnOperations(Module &M) {
  if (remarksAreWanted(M.getContext()))
    for (const Function &F : M)
      for (const Instruction &I : instructions(F))
        if (isFloatingPointOperation(I))
          M.getContext().diagnose(describe(I, "Operation"));
  return false;
}

std::shared_ptr<VectorizerObserver> makeRemarkLinker() {
  return std::make_shared<RemarkLinker>();
}

} // namespace bmoa
