// A copy of floating-point expressions that outlives the instructions it was made from.
#pragma once

#include "Provenance.h"
#include "summary/Expression.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/FMF.h"
#include "llvm/IR/ValueHandle.h"

#include <deque>

namespace llvm {
class BasicBlock;
class DILocalVariable;
class DISubprogram;
} // namespace llvm

namespace bmoa {

struct Node {
  /// None for a leaf: a constant, a parameter, a load, a phi...
  std::optional<Operation> Op;
  llvm::SmallVector<const Node *, 3> Inputs;
  const llvm::Constant *Constant = nullptr;
  llvm::Type *Type = nullptr;
  llvm::FastMathFlags Flags;

  /// May dangle: only for comparing.
  const llvm::Value *Original = nullptr;
  /// Follows replacements, and is null once the value is deleted.
  llvm::WeakTrackingVH Now;

  Site Where;
  const llvm::DISubprogram *Scope = nullptr;
  llvm::SmallVector<const llvm::DILocalVariable *, 1> Variables;
  /// What to call a leaf that is in no variable; in IR without debug information, any value.
  std::string Name;

  unsigned Index = 0;
  /// The longest chain of operations below. At MaxHeight a node counts as a leaf to the ones above.
  unsigned Height = 0;
  static constexpr unsigned MaxHeight = 200;
  bool isOpaque() const { return !Op || Height == MaxHeight; }
};

class Graph {
public:
  /// Copies the operations of these blocks, which are in an order of definitions before uses.
  void add(llvm::ArrayRef<const llvm::BasicBlock *> Blocks);
  const Node &operator[](const llvm::Value *V) { return get(V, 0); }

  /// Inputs come before their users.
  const std::deque<Node> &nodes() const { return Nodes; }
  /// Whether any value is promised to be no NaN or no infinity.
  bool assumesFinite() const { return AssumesFinite; }

private:
  const Node &get(const llvm::Value *V, unsigned Depth);

  std::deque<Node> Nodes;
  llvm::DenseMap<const llvm::Value *, const Node *> Known;
  bool AssumesFinite = false;
};

/// Writes expressions in the variable names of one source function.
class Speller {
public:
  using Predicate = std::function<bool(const Node &)>;

  /// Nodes for which `IsPart` holds are spelled out even if they have a name.
  explicit Speller(const Node &Root, Predicate IsPart = nullptr)
      : Scope(Root.Scope), IsPart(std::move(IsPart)) {}

  /// The node's operation on its inputs.
  Formula operation(const Node &N);
  /// The node's name, if it has one.
  Formula value(const Node &N, unsigned Depth = 0);

private:
  Formula operation(const Node &N, unsigned Depth);

  const llvm::DISubprogram *Scope;
  Predicate IsPart;
  int OperationsLeft = 16;
};

} // namespace bmoa
