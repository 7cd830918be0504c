#include "trail/Graph.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace bmoa {
namespace {

/// The variables that hold exactly this value, or else the scalar one that lives at this address.
SmallVector<const DILocalVariable *, 1> variablesOf(const Value &V, bool AsAddress) {
  SmallVector<const DILocalVariable *, 1> Variables;
  LocalAsMetadata *Local = V.isUsedByMetadata() && !isa<Constant>(V)
                               ? LocalAsMetadata::getIfExists(const_cast<Value *>(&V))
                               : nullptr;
  if (!Local)
    return Variables;
  for (const DbgVariableRecord *Record : Local->getAllDbgVariableRecordUsers())
    if (!Record->getExpression()->getNumElements() && !Record->getVariable()->getName().empty() &&
        Record->isAddressOfVariable() == AsAddress &&
        (!AsAddress || isa_and_nonnull<DIBasicType>(Record->getVariable()->getType())))
      Variables.insert(Variables.begin(), Record->getVariable());
  return Variables;
}

/// The value of which this one is only a copy: in every lane, or in a wider or narrower integer.
const Value *originalOf(const Value *V) {
  if (const Value *Lane = V->getType()->isVectorTy() ? getSplatValue(V) : nullptr)
    return Lane;
  return isa<SExtInst, ZExtInst, FreezeInst>(V) ? cast<Instruction>(V)->getOperand(0) : V;
}

/// Passes and front ends add to names after a dot, as in `sum.addr.0`.
std::string nameInIR(const Value &V) {
  if (const auto *Parameter = dyn_cast<Argument>(&V); Parameter && !V.hasName())
    return "arg" + utostr(Parameter->getArgNo());
  return V.getName().split('.').first.str();
}

const DILocation *lineOf(const Value *V) {
  const auto *I = dyn_cast<Instruction>(V);
  const DILocation *Location = I ? I->getDebugLoc().get() : nullptr;
  return Location && Location->getLine() ? Location : nullptr;
}

/// Passes drop the line of what they hoist or merge. An expression mostly goes on where it is used.
const DILocation *nearestLine(const Instruction &I) {
  constexpr size_t MaxNeighbours = 16;
  SmallSetVector<const Value *, MaxNeighbours> Near;
  Near.insert(&I);
  for (size_t Next = 0; Next < std::min(Near.size(), MaxNeighbours); ++Next) {
    const auto &Neighbour = *cast<Instruction>(Near[Next]);
    if (const DILocation *Location = lineOf(&Neighbour))
      return Location;
    for (const User *U : Neighbour.users())
      if (Near.size() < MaxNeighbours)
        Near.insert(U);
    for (const Value *Operand : Neighbour.operands())
      if (isa<Instruction>(Operand))
        Near.insert(Operand);
  }
  return nullptr;
}

} // namespace

void Graph::describe(Node &N, const Instruction &I) const {
  bool NeedsLine = Words && isForPerson() && !lineOf(&I) && isFloatingPointOperation(I);
  N.Where = {siteOf(I), NeedsLine ? nearestLine(I) : lineOf(&I)};
  if (const DILocation *Location = I.getDebugLoc().get())
    N.Scope = Location->getScope()->getSubprogram();
  N.Source = Words ? Words->at(N.Where) : nullptr;
  if (N.Source && N.Source->Opcode == I.getOpcode())
    N.Text = N.Source->Text;
  if (isa<LoadInst>(I) && N.Variables.empty()) {
    N.Variables = variablesOf(*I.getOperand(0), /*AsAddress=*/true);
    // A load may take just one part of a complex variable.
    erase_if(N.Variables, [](const DILocalVariable *Variable) {
      return cast<DIBasicType>(Variable->getType())->getEncoding() == dwarf::DW_ATE_complex_float;
    });
    N.ReadsVariable = !N.Variables.empty();
  }
}

void Graph::add(ArrayRef<const BasicBlock *> Blocks) {
  Operands Unused;
  for (const BasicBlock *Block : Blocks) {
    DenseMap<std::pair<const DILocation *, unsigned>, Node *> Copies;
    for (const Instruction &I : *Block) {
      if (!operationOf(I, Unused))
        continue;
      Node &N = get(&I, 0);
      if (Node *Earlier = std::exchange(Copies[{I.getDebugLoc().get(), I.getOpcode()}], &N))
        Earlier->IsRepeated = N.IsRepeated = true;
    }
  }
}

Node &Graph::get(const Value *V, unsigned Depth) {
  if (Node *Found = Known.lookup(V))
    return *Found;
  Node N;
  N.Original = V;
  N.Type = V->getType();
  N.Constant = isa<GlobalValue>(V) ? nullptr : dyn_cast<Constant>(V);
  const Value &Copied = *originalOf(V);
  N.Variables = variablesOf(*V, /*AsAddress=*/false);
  if (N.Variables.empty())
    N.Variables = variablesOf(Copied, /*AsAddress=*/false);
  if (const auto *I = dyn_cast<Instruction>(&Copied))
    describe(N, *I);
  if (!Words)
    N.Name = nameInIR(Copied);
  if (const auto *I = dyn_cast<Instruction>(V)) {
    if (isa<FPMathOperator>(I))
      N.Flags = I->getFastMathFlags();
    Operands Inputs;
    if (Depth < Node::MaxHeight)
      N.Op = operationOf(*I, Inputs);
    // Under -frounding-math it also takes the modes.
    if (N.Op && isForPerson() && N.Op->isCall("experimental.constrained.fmuladd")) {
      N.Op->Name = "fmuladd";
      Inputs.truncate(3);
    }
    for (const Value *Input : N.Op ? Inputs : Operands()) {
      const Node &Below = get(Input, Depth + 1);
      N.Inputs.push_back(&Below);
      N.Height = std::max(N.Height, Below.isOpaque() ? 1 : Below.Height + 1);
    }
  }
  const auto *Parameter = dyn_cast<Argument>(V);
  AssumesFinite |= N.Flags.noNaNs() || N.Flags.noInfs() || (Parameter && Parameter->getNoFPClass());

  N.Index = Nodes.size();
  Node &Added = Nodes.emplace_back(std::move(N));
  Added.Now = const_cast<Value *>(V);
  Known[V] = &Added;
  return Added;
}

} // namespace bmoa
