// A copy of floating-point expressions that outlives the instructions it was made from.
#pragma once

#include "Provenance.h"
#include "summary/Expression.h"
#include "trail/Wording.h"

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

/// An analysis checks each guess by a run, and wants a cheap trail in the source's own words. A
/// person has only the trail, which then looks in more places and has a text for every rewrite.
enum class Reader { Driver, Person };

struct LocatedSite : Site {
  /// Where a remark goes. An operation that has lost its line borrows a neighbour's.
  const llvm::DILocation *Location = nullptr;
};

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

  LocatedSite Where;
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
  /// `Words` is null for IR that has no lines.
  Graph(const SourceWords *Words, Reader For) : Words(Words), For(For) {}
  /// An empty graph for the same reader.
  Graph blank() const { return {Words, For}; }
  bool isForPerson() const { return For == Reader::Person; }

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
  Reader For;
  std::deque<Node> Nodes;
  llvm::DenseMap<const llvm::Value *, Node *> Known;
  bool AssumesFinite = false;
};

} // namespace bmoa
