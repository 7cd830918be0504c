#include "trail/Graph.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace bmoa {
namespace {

/// An operand that has no words, and one whose words also stand for another value.
constexpr const char *Elided = "...", *Ambiguous = "<?>";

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

} // namespace

void Graph::describe(Node &N, const Instruction &I) const {
  N.Where = siteOf(I);
  if (const DILocation *Location = I.getDebugLoc().get())
    N.Scope = Location->getScope()->getSubprogram();
  N.Source = Words ? Words->at(N.Where) : nullptr;
  if (N.Source && N.Source->Opcode == I.getOpcode())
    N.Text = N.Source->Text;
  if (isa<LoadInst>(I) && N.Variables.empty()) {
    N.Variables = variablesOf(*I.getOperand(0), /*AsAddress=*/true);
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

Formula Speller::operation(const Node &N) {
  return N.Op ? operation(N, 0) : value(N);
}

Formula Speller::operation(const Node &N, unsigned Depth) {
  if (!N.Op || --OperationsLeft < 0)
    return {Elided};
  SmallVector<Formula, 3> Inputs;
  for (const Node *Input : N.Inputs)
    Inputs.push_back(value(*Input, N, Depth));
  return format(N.Op->isCall("fmuladd") ? Operation{Operation::Call, "fma"} : *N.Op, Inputs);
}

// The front end has moved any minus sign onto an operand.
Formula Speller::unfused(const Node &N, unsigned Depth) {
  const Node &Factor = *N.Inputs[0];
  bool FromTerm = Factor.isNegation() && !N.Inputs[2]->isNegation();
  const Node &Holder = FromTerm ? Factor : N;
  Formula Product = format({Operation::Multiply, "*"}, {value(*Holder.Inputs[0], Holder, Depth),
                                                        value(*N.Inputs[1], N, Depth)});
  Formula Term = value(*N.Inputs[2], N, Depth);
  return FromTerm ? format({Operation::Subtract, "-"}, {Term, Product})
                  : format({Operation::Add, "+"}, {Product, Term});
}

// Passes merge equal loads, so that `a[i]` may come to stand where the source says `a[i - 1]`. A
// load's words count only where the source has them, and in a repeated operation only as its
// operand.
StringRef Speller::nameOf(const Node &N, const Node &User) const {
  SmallVector<StringRef> Names;
  for (const DILocalVariable *Variable : N.Variables)
    if (Variable->getScope()->getSubprogram() == Root.Scope)
      Names.push_back(Variable->getName());
  StringRef Fallback = Names.empty() ? StringRef(N.Name) : Names.front();
  if (N.Scope == Root.Scope && !N.Text.empty())
    Names.push_back(N.Text);

  SmallVector<const Wording::Texts *, 3> Allowed;
  if (User.Source)
    Allowed.push_back(&User.Source->Operands);
  for (const Node *Around : {&User, &Root})
    if (Around->Source && Around->Source->Expression && !User.IsRepeated && !Root.IsRepeated)
      Allowed.push_back(Around->Source->Expression);
  for (const Wording::Texts *Texts : Allowed)
    for (StringRef Name : Names)
      if (is_contained(*Texts, Name))
        return Name;
  return Fallback;
}

Formula Speller::value(const Node &N, const Node &User, unsigned Depth) {
  if (N.Constant)
    return format(*N.Constant, Digits::Six);
  if (N.Op && IsPart && IsPart(N))
    return operation(N, Depth);
  if (StringRef Name = nameOf(N, User); !Name.empty()) {
    // The source may load one thing twice, but two copies of one load are of two iterations.
    const Node &First = *Named.try_emplace(Name, &N).first->second;
    bool IsReloaded = (N.ReadsVariable && First.ReadsVariable) ||
                      (N.Text == Name && First.Text == Name && N.Source != First.Source);
    return {&First == &N || IsReloaded ? Name.str() : Ambiguous};
  }
  bool IsFused = N.Op && N.Op->isCall("fmuladd");
  Formula Whole = Depth >= 3 ? Formula{Elided}
                  : IsFused  ? unfused(N, Depth + 1)
                             : operation(N, Depth + 1);
  StringRef Text = Whole.Text;
  if (!Text.contains(Elided) && !Text.contains(Ambiguous))
    return Whole;
  Unnamed = &N;
  return {Elided};
}

bool Speller::isClear(StringRef Text) {
  return !Text.empty() && Text.count(Elided) <= 1 && !Text.contains(Ambiguous);
}

} // namespace bmoa
