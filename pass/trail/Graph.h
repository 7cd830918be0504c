// A copy of floating-point expressions that outlives the instructions it was made from.
#pragma once

#include "Provenance.h"
#include "summary/Expression.h"
#include "trail/Wording.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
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
  /// What the source says at Where, and its words for this load or call.
  const Wording *Source = nullptr;
  llvm::StringRef Text;
  /// In IR that has no lines, what the IR calls the value.
  std::string Name;
  /// A load from a variable that is still in memory.
  bool ReadsVariable = false;
  /// Its block has several copies of the operation, as an unrolled loop does.
  bool IsRepeated = false;

  unsigned Index = 0;
  /// The longest chain of operations below. At MaxHeight a node counts as a leaf to the ones above.
  unsigned Height = 0;
  static constexpr unsigned MaxHeight = 200;
  bool isNegation() const { return Op && Op->Kind == Operation::Negate; }
  bool isOpaque() const { return !Op || Height == MaxHeight; }
};

class Graph {
public:
  /// Null for IR that has no lines.
  explicit Graph(const SourceWords *Words) : Words(Words) {}

  /// Copies the operations of these blocks, which are in an order of definitions before uses.
  void add(llvm::ArrayRef<const llvm::BasicBlock *> Blocks);
  const Node &operator[](const llvm::Value *V) { return get(V, 0); }

  /// Inputs come before their users.
  const std::deque<Node> &nodes() const { return Nodes; }
  /// Whether any value is promised to be no NaN or no infinity.
  bool assumesFinite() const { return AssumesFinite; }

private:
  Node &get(const llvm::Value *V, unsigned Depth);
  void describe(Node &N, const llvm::Instruction &I) const;

  const SourceWords *Words;
  std::deque<Node> Nodes;
  llvm::DenseMap<const llvm::Value *, Node *> Known;
  bool AssumesFinite = false;
};

/// Writes expressions in the words of one source function, with `...` for an operand that has none.
class Speller {
public:
  using Predicate = std::function<bool(const Node &)>;

  /// Nodes for which `IsPart` holds are spelled out even if they have a name.
  explicit Speller(const Node &Root, Predicate IsPart = nullptr)
      : Root(Root), IsPart(std::move(IsPart)) {}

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
  Formula operation(const Node &N, unsigned Depth);
  Formula value(const Node &N, const Node &User, unsigned Depth);
  llvm::StringRef nameOf(const Node &N, const Node &User) const;

  const Node &Root;
  Predicate IsPart;
  llvm::StringMap<const Node *> Named;
  const Node *Unnamed = nullptr;
  int OperationsLeft = 16;
};

} // namespace bmoa
