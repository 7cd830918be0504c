#include "trail/DebugInfo.h"

#include "Provenance.h"
#include "trail/Wording.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace bmoa {
namespace {

/// The front end names a variable's memory after it, and a parameter's as `name.addr`.
StringRef nameInIR(const AllocaInst &Memory) {
  StringRef Name = Memory.getName();
  Name.consume_back(".addr");
  return Name.contains('.') || Name == "retval" ? "" : Name;
}

/// What the source says where it loads the variable. One that stays in memory needs no name.
StringRef nameInSource(const AllocaInst &Memory, const SourceWords &Words) {
  if (isAllocaPromotable(&Memory))
    for (const User *U : Memory.users())
      if (const Wording *Source = Words.at(siteOf(*cast<Instruction>(U))))
        if (isa<LoadInst>(U) && Source->Opcode == Instruction::Load)
          return Source->Text;
  return "";
}

void declareVariables(Function &F, DIBuilder &Builder,
                      function_ref<StringRef(const AllocaInst &)> NameOf) {
  DISubprogram *Scope = F.getSubprogram();
  DILocation *Start = DILocation::get(F.getContext(), Scope->getLine(), 0, Scope);
  for (Instruction &I : F.getEntryBlock()) {
    auto *Memory = dyn_cast<AllocaInst>(&I);
    StringRef Name = Memory ? NameOf(*Memory) : "";
    if (Name.empty() || !Memory->getAllocatedType()->isSingleValueType())
      continue;
    uint64_t Bits =
        F.getDataLayout().getTypeSizeInBits(Memory->getAllocatedType()).getKnownMinValue();
    DILocalVariable *Variable =
        Builder.createAutoVariable(Scope, Name, Scope->getFile(), Scope->getLine(),
                                   Builder.createBasicType("", Bits, dwarf::DW_ATE_unsigned));
    Builder.insertDeclare(Memory, Variable, Builder.createExpression(), Start, &F.getEntryBlock());
  }
}

} // namespace

bool addTrailDebugInfo(Module &M) {
  if (!hasSourceLocations(M) || !M.debug_compile_units().empty())
    return false;
  NamedMDNode *Units = M.getNamedMetadata("llvm.dbg.cu");
  const auto *Silent = cast<DICompileUnit>(Units->getOperand(0));
  Units->clearOperands();
  DIBuilder Builder(M);
  DICompileUnit *Unit =
      Builder.createCompileUnit(dwarf::DW_LANG_C, Silent->getFile(), Silent->getProducer(), true,
                                "", 0, "", DICompileUnit::LineTablesOnly);
  // Without its unit, --coverage would write its notes to the current folder.
  if (NamedMDNode *Coverage = M.getNamedMetadata("llvm.gcov"))
    for (MDNode *Files : Coverage->operands())
      Files->replaceOperandWith(Files->getNumOperands() - 1, Unit);
  for (Function &F : M) {
    if (F.isDeclaration() || !F.getSubprogram())
      continue;
    F.getSubprogram()->replaceUnit(Unit);
    declareVariables(F, Builder, nameInIR);
  }
  Builder.finalize();
  return true;
}

bool addTrailVariables(Module &M, const SourceWords &Words) {
  if (any_of(M.debug_compile_units(), [](const DICompileUnit *Unit) {
        return Unit->getEmissionKind() == DICompileUnit::FullDebug;
      }))
    return false;
  DIBuilder Builder(M, /*AllowUnresolved=*/false);
  for (Function &F : M)
    if (!F.isDeclaration() && F.getSubprogram() && !F.hasOptNone())
      declareVariables(F, Builder, [&](auto &Memory) { return nameInSource(Memory, Words); });
  return true;
}

void dropTrailVariables(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      I.dropDbgRecords();
}

} // namespace bmoa
