#include "trail/Speller.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace bmoa {
namespace {

/// An operand that has no words, and one whose words also stand for another value.
constexpr const char *Elided = "...", *Ambiguous = "<?>";

/// Whether the name of `First` also fits `N`. The source may load one thing twice, but two copies
/// of one load are of two iterations.
bool sharesName(const Node &N, const Node &First, StringRef Name) {
  return &N == &First || (N.ReadsVariable && First.ReadsVariable) ||
         (N.Text == Name && First.Text == Name && N.Source != First.Source);
}

bool isComplete(StringRef Text) {
  return !Text.contains(Elided) && !Text.contains(Ambiguous);
}

} // namespace

const Node *Glossary::quantityOf(const Node &N) const {
  const Node *Successor = Successors ? Successors->lookup(&N) : nullptr;
  return Successor ? Successor : &N;
}

Formula Glossary::termFor(const Node &N, const std::optional<Formula> &Words) {
  auto [Term, IsNew] = Terms.try_emplace(quantityOf(N));
  if (Words && !Numbered.contains(quantityOf(N))) {
    const Node &Owner = *Owners.try_emplace(Words->Text, &N).first->second;
    if (quantityOf(Owner) == quantityOf(N) || sharesName(N, Owner, Words->Text))
      return Term->second = *Words;
  }
  if (IsNew) {
    Numbered.insert(quantityOf(N));
    Term->second = {"$" + utostr(Numbered.size())};
  }
  return Term->second;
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
  if (Terms) {
    Formula Words = Speller(Root).value(N, User, Depth);
    return Terms->termFor(N, isComplete(Words.Text) ? std::optional(Words) : std::nullopt);
  }
  if (StringRef Name = nameOf(N, User); !Name.empty())
    return {sharesName(N, *Named.try_emplace(Name, &N).first->second, Name) ? Name.str()
                                                                            : Ambiguous};
  bool IsFused = N.Op && N.Op->isCall("fmuladd");
  Formula Whole = Depth >= 3 ? Formula{Elided}
                  : IsFused  ? unfused(N, Depth + 1)
                             : operation(N, Depth + 1);
  if (isComplete(Whole.Text))
    return Whole;
  Unnamed = &N;
  return {Elided};
}

std::string textOf(const Node &N, const Graph &In, Speller::Predicate IsPart) {
  Glossary Terms(In);
  return Speller(N, Terms, std::move(IsPart)).operation(N).Text;
}

bool Speller::isClear(StringRef Text) {
  return !Text.empty() && Text.count(Elided) <= 1 && !Text.contains(Ambiguous);
}

} // namespace bmoa
