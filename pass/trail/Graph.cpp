#include "trail/Graph.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace bmoa {
namespace {

constexpr unsigned MaxNameDepth = 5;

/// The variables that hold exactly this value, in the order of their assignments.
SmallVector<const DILocalVariable *, 1> variablesOf(const Value &V) {
  SmallVector<const DILocalVariable *, 1> Variables;
  LocalAsMetadata *Local = V.isUsedByMetadata() && !isa<Constant>(V)
                               ? LocalAsMetadata::getIfExists(const_cast<Value *>(&V))
                               : nullptr;
  if (!Local)
    return Variables;
  for (const DbgVariableRecord *Record : Local->getAllDbgVariableRecordUsers())
    if (!Record->getExpression()->getNumElements() && !Record->getVariable()->getName().empty())
      Variables.insert(Variables.begin(), Record->getVariable());
  return Variables;
}

/// Passes and front ends add to names after a dot, as in `sum.addr.0`.
std::string plainName(const Value &V) {
  return V.getName().split('.').first.str();
}

std::string nameOf(const Value &V, unsigned Depth);

/// The variable, element or field at an address.
std::string placeAt(const Value &Address, unsigned Bytes, unsigned Depth) {
  if (isa<AllocaInst, GlobalVariable>(Address))
    return nameOf(Address, Depth);
  const auto *Offset = dyn_cast<GEPOperator>(&Address);
  if (!Offset || !Offset->hasIndices() || Depth > MaxNameDepth)
    return "*" + nameOf(Address, Depth + 1);

  const Value &Base = *Offset->getPointerOperand();
  const Value &Index = **(Offset->idx_end() - 1);
  std::string Whole =
      isa<GEPOperator>(Base) ? placeAt(Base, Bytes, Depth + 1) : nameOf(Base, Depth + 1);
  if (Offset->getSourceElementType()->isStructTy() && Offset->getNumIndices() > 1) {
    std::string Field = StringRef(plainName(*Offset)).rtrim("0123456789").str();
    return Whole + "." + (Field.empty() ? "field" + nameOf(Index, Depth + 1) : Field);
  }
  // Passes turn constant indices and fields into offsets in bytes.
  const auto *Fixed = dyn_cast<ConstantInt>(&Index);
  if (Fixed && isa<GEPOperator>(Base) && !Offset->getSourceElementType()->isArrayTy())
    return Whole;
  if (Fixed && Offset->getSourceElementType()->isIntegerTy(8))
    return Whole + "[" + itostr(Fixed->getSExtValue() / (Bytes ? Bytes : 8)) + "]";
  return Whole + "[" + nameOf(Index, Depth + 1) + "]";
}

std::string nameOf(const Value &V, unsigned Depth) {
  // C's static variables are named after their function, as in `main.table`.
  if (isa<GlobalValue>(V))
    return displayName(V.getName().substr(V.getName().find('.') + 1));
  if (isa<ConstantInt>(V))
    return format(cast<Constant>(V), Digits::Six).Text;
  if (auto Variables = variablesOf(V); !Variables.empty())
    return Variables.front()->getName().str();
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I || Depth > MaxNameDepth)
    return V.hasName()        ? plainName(V)
           : isa<Argument>(V) ? "arg" + utostr(cast<Argument>(V).getArgNo())
                              : "_";
  if (isa<LoadInst>(I))
    return placeAt(*I->getOperand(0), I->getType()->getScalarSizeInBits() / 8, Depth + 1);
  if (const auto *Call = dyn_cast<CallBase>(I); Call && Call->getCalledFunction())
    return displayName(Call->getCalledFunction()->getName()) + "(...)";
  if (isa<CastInst, FreezeInst, ExtractElementInst, ShuffleVectorInst>(I))
    return nameOf(*I->getOperand(0), Depth + 1);
  if (isa<InsertElementInst>(I))
    return nameOf(*I->getOperand(1), Depth + 1);
  if (isa<BinaryOperator>(I) &&
      is_contained<unsigned>({Instruction::Add, Instruction::Sub}, I->getOpcode()))
    return nameOf(*I->getOperand(0), Depth + 2) + (I->getOpcode() == Instruction::Add ? "+" : "-") +
           nameOf(*I->getOperand(1), Depth + 2);
  std::string Name = plainName(V);
  return Name.empty() ? "_" : Name;
}

void describe(Node &N, const Instruction &I) {
  N.Where = siteOf(I);
  if (const DILocation *Location = I.getDebugLoc().get())
    N.Scope = Location->getScope()->getSubprogram();
  if (isa<FPMathOperator>(I))
    N.Flags = I.getFastMathFlags();
  // Without lines, the IR was written by hand, and its names are all there is.
  if (!N.Where.Line && !isa<LoadInst>(I))
    N.Name = plainName(I);
}

} // namespace

void Graph::add(ArrayRef<const BasicBlock *> Blocks) {
  Operands Unused;
  for (const BasicBlock *Block : Blocks)
    for (const Instruction &I : *Block)
      if (operationOf(I, Unused))
        get(&I, 0);
}

const Node &Graph::get(const Value *V, unsigned Depth) {
  if (const Node *Found = Known.lookup(V))
    return *Found;
  Node N;
  N.Original = V;
  N.Type = V->getType();
  N.Constant = isa<GlobalValue>(V) ? nullptr : dyn_cast<Constant>(V);
  N.Variables = variablesOf(*V);
  if (const auto *I = dyn_cast<Instruction>(V)) {
    describe(N, *I);
    Operands Inputs;
    if (Depth < Node::MaxHeight)
      N.Op = operationOf(*I, Inputs);
    for (const Value *Input : N.Op ? Inputs : Operands()) {
      const Node &Below = get(Input, Depth + 1);
      N.Inputs.push_back(&Below);
      N.Height = std::max(N.Height, Below.isOpaque() ? 1 : Below.Height + 1);
    }
  }
  if (!N.Op && !N.Constant && N.Name.empty())
    N.Name = nameOf(*V, 0);
  const auto *Parameter = dyn_cast<Argument>(V);
  AssumesFinite |= N.Flags.noNaNs() || N.Flags.noInfs() || (Parameter && Parameter->getNoFPClass());

  N.Index = Nodes.size();
  Node &Added = Nodes.emplace_back(std::move(N));
  Added.Now = const_cast<Value *>(V);
  Known[V] = &Added;
  return Added;
}

Formula Speller::operation(const Node &N) {
  return N.Op ? operation(N, 0) : value(N);
}

Formula Speller::operation(const Node &N, unsigned Depth) {
  if (!N.Op || --OperationsLeft < 0)
    return {"..."};
  SmallVector<Formula, 3> Inputs;
  for (const Node *Input : N.Inputs)
    Inputs.push_back(value(*Input, Depth));
  return format(*N.Op, Inputs);
}

Formula Speller::value(const Node &N, unsigned Depth) {
  if (N.Constant)
    return format(*N.Constant, Digits::Six);
  if (N.Op && IsPart && IsPart(N))
    return operation(N, Depth);
  for (const DILocalVariable *Variable : N.Variables)
    if (Variable->getScope()->getSubprogram() == Scope)
      return {Variable->getName().str()};
  if (!N.Name.empty())
    return {N.Name};
  if (!N.Variables.empty())
    return {N.Variables.front()->getName().str()};
  return Depth < 3 ? operation(N, Depth + 1) : Formula{"..."};
}

} // namespace bmoa
