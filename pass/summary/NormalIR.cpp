#include "summary/NormalIR.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace bmoa {
namespace {

void strip(Function &F) {
  F.setAttributes({});
  F.clearMetadata();
  F.setComdat(nullptr);
  F.setLinkage(GlobalValue::ExternalLinkage);
  F.setVisibility(GlobalValue::DefaultVisibility);
  F.setDSOLocal(false);
  F.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  for (Argument &Parameter : F.args())
    Parameter.setName("");
  for (BasicBlock &Block : F) {
    Block.setName("");
    for (Instruction &I : make_early_inc_range(Block)) {
      I.setName("");
      I.dropUnknownNonDebugMetadata();
      if (auto *Call = dyn_cast<CallBase>(&I))
        Call->setAttributes({});
      if (any_of(I.operands(), [](Value *Input) { return isa<MetadataAsValue>(Input); }) &&
          I.use_empty())
        I.eraseFromParent();
    }
  }
}

/// Comments list predecessors in the order of their uses, and literals are numbered across the
/// file.
std::string withoutNoise(StringRef Text) {
  static const Regex Literal("@\\.str\\.[0-9]+");
  std::string Result;
  while (!Text.empty()) {
    StringRef Line;
    std::tie(Line, Text) = Text.split('\n');
    std::string Kept = Line.split("; preds").first.rtrim().str();
    while (StringRef(Kept).contains("@.str.") && Literal.match(Kept))
      Kept = Literal.sub("@.str", Kept);
    if (!Kept.empty())
      Result += Kept + "\n";
  }
  return Result;
}

} // namespace

StringMap<std::string> normalizedIR(const Module &M) {
  std::unique_ptr<Module> Copy = CloneModule(M);
  StripDebugInfo(*Copy);
  for (Function &F : *Copy)
    strip(F);
  StringMap<std::string> Texts;
  ModuleSlotTracker Slots(Copy.get());
  for (const Function &F : *Copy) {
    std::string Text;
    raw_string_ostream Out(Text);
    static_cast<const Value &>(F).print(Out, Slots);
    Texts[F.getName()] = withoutNoise(Text);
  }
  return Texts;
}

void withVariablesPromoted(Function &F, function_ref<void(Function &)> Read) {
  ValueToValueMapTy Unused;
  Function *Copy = CloneFunction(&F, Unused);
  SmallVector<AllocaInst *> Variables;
  for (Instruction &I : Copy->getEntryBlock())
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && isAllocaPromotable(Slot))
      Variables.push_back(Slot);
  DominatorTree Dominators(*Copy);
  PromoteMemToReg(Variables, Dominators);
  Read(*Copy);
  Copy->eraseFromParent();
}

} // namespace bmoa
