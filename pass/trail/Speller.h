// Writes the expressions of a graph as text.
#pragma once

#include "trail/Graph.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

namespace bmoa {

/// What the operands of one rewrite are called, alike on both of its sides. For a person, those
/// without words of their own are `$1`, `$2` and so on.
class Glossary {
public:
  /// `Successors` leads from a node before the rewrite to the same quantity after it.
  explicit Glossary(const Graph &Of,
                    const llvm::DenseMap<const Node *, const Node *> *Successors = nullptr)
      : Numbers(Of.isForPerson()), Successors(Successors) {}

  bool numbers() const { return Numbers; }
  /// The node's words unless they stand for another quantity, or else what its quantity is called.
  Formula termFor(const Node &N, const std::optional<Formula> &Words);

private:
  const Node *quantityOf(const Node &N) const;

  bool Numbers;
  const llvm::DenseMap<const Node *, const Node *> *Successors;
  llvm::DenseMap<const Node *, Formula> Terms;
  llvm::StringMap<const Node *> Owners;
  llvm::DenseSet<const Node *> Numbered;
};

/// Writes expressions in the words of one source function, with `...` for an operand that has none.
class Speller {
public:
  using Predicate = std::function<bool(const Node &)>;

  /// Nodes for which `IsPart` holds are spelled out even if they have a name.
  Speller(const Node &Root, Glossary &Terms, Predicate IsPart = nullptr)
      : Root(Root), Terms(Terms.numbers() ? &Terms : nullptr), IsPart(std::move(IsPart)) {}

  /// The node's operation on its inputs.
  Formula operation(const Node &N);
  /// An fmuladd as the source's `a * b + c`.
  Formula unfused(const Node &N, unsigned Depth = 0);
  /// The node's name, if it has one.
  Formula value(const Node &N) { return value(N, Root, 0); }
  Formula input(const Node &User, unsigned Index) { return value(*User.Inputs[Index], User, 0); }

  /// What `...` stands for in a clear text, or null.
  const Node *elided() const { return Unnamed; }
  /// Whether a reader can tell what each operand in the text stands for.
  static bool isClear(llvm::StringRef Text);

private:
  explicit Speller(const Node &Root) : Root(Root) {}

  Formula operation(const Node &N, unsigned Depth);
  Formula value(const Node &N, const Node &User, unsigned Depth);
  llvm::StringRef nameOf(const Node &N, const Node &User) const;

  const Node &Root;
  Glossary *Terms = nullptr;
  Predicate IsPart;
  llvm::StringMap<const Node *> Named;
  const Node *Unnamed = nullptr;
  int OperationsLeft = 16;
};

/// The node's operation, for a rewrite whose other side shows no operands or the same ones.
std::string textOf(const Node &N, const Graph &In, Speller::Predicate IsPart = nullptr);

} // namespace bmoa
