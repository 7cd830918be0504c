// A function's floating-point dataflow as a graph, without control flow, integer code or names.
#pragma once

#include "Provenance.h"
#include "summary/Expression.h"

#include <deque>
#include <vector>

namespace llvm {
class TargetLibraryInfo;
} // namespace llvm

namespace bmoa {

class Backend;

struct Term {
  enum Role {
    /// A parameter, a load or an integer.
    Leaf,
    Number,
    Computed,
    /// One of its inputs, as control flow decides.
    Either,
    /// The same at the head of a loop. Only these may precede their inputs.
    Carried,
    /// Where a value leaves the graph: a store, a return, a call, a use by integer code.
    Sink
  };
  Role Kind;
  /// The whole text of a leaf or a number; what comes before the inputs of a sink.
  std::string Label;
  Operation Op;
  llvm::SmallVector<Term *, 3> Inputs;
  std::string Type;
  /// The fast-math flags, where they are not those of the whole function.
  std::string Flags;
  /// A product that the back end may fuse into its sum.
  bool Fusible = false;
  /// An FMA that subtracts its product.
  bool NegatesProduct = false;
  Site Where;

  /// Equal for terms that compute the same.
  uint64_t Hash = 0;
  unsigned Height = 0;
};

using Terms = std::deque<Term>;

Terms collectTerms(llvm::Function &F, const Backend &Target, llvm::TargetLibraryInfo &Library);

/// The flags that can change this instruction's value, apart from `contract`, as in "nsz arcp".
std::string flagsOf(const llvm::Instruction &I);
/// All such flags in the function.
std::string flagsOf(const llvm::Function &F);

/// One line of a listing.
struct Statement {
  std::string Text;
  /// Its subexpressions, inner ones first, and where each was written.
  std::vector<std::pair<std::string, Site>> Parts;
};

struct Dataflow {
  /// The same for any order of the instructions.
  std::vector<Statement> Statements;
  /// Digests that do not change when operations are fused, and when they are also regrouped.
  uint64_t Unfused = 0, Ungrouped = 0;
};

Dataflow listTerms(Terms Graph);

} // namespace bmoa
