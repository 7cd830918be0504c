// Gives a module with locations the little debug information that a trail uses: the names of
// variables, and a line table in the object. That costs far less than -g, and leaves the module
// that was saved before it free of both.
#include "trail/Trail.h"

#include "Provenance.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace bmoa {
namespace {

/// The front end names a variable's memory after it, and a parameter's as `name.addr`.
void declareVariables(Function &F, DIBuilder &Builder) {
  DISubprogram *Scope = F.getSubprogram();
  DILocation *Start = DILocation::get(F.getContext(), Scope->getLine(), 0, Scope);
  for (Instruction &I : F.getEntryBlock()) {
    auto *Memory = dyn_cast<AllocaInst>(&I);
    StringRef Name = I.getName();
    Name.consume_back(".addr");
    if (!Memory || !Memory->getAllocatedType()->isSingleValueType() || Name.empty() ||
        Name.contains('.') || Name == "retval")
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
    declareVariables(F, Builder);
  }
  Builder.finalize();
  return true;
}

void dropTrailVariables(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      I.dropDbgRecords();
}

} // namespace bmoa
