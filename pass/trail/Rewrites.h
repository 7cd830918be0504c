// Finds the steps of a trail: the rewrites that can change a floating-point value.
#pragma once

#include "abi/mechanism.h"
#include "trail/Speller.h"

namespace llvm {
class DiagnosticInfoOptimizationBase;
class TargetLibraryInfo;
} // namespace llvm

namespace bmoa {

constexpr llvm::StringLiteral FrontEnd = "front end", Selection = "instruction selection",
                              Combiner = "machine combiner";

class Backend;
class MachineCode;

/// Fusing an exact product changes no value.
enum class Exactness { Inexact, ExactInRange, Exact };
/// Of the node's first two inputs.
Exactness exactnessOfProduct(const Node &N);

struct Rewrite {
  LocatedSite Where;
  BmoaMechanisms Mechanisms = 0;
  std::string Before, After;
  /// For a prediction, the kind of machine instruction that would confirm it.
  llvm::StringRef Confirmation = "";
  /// The functions that wrote the operations in it, if inlining has brought several together.
  llvm::SmallVector<llvm::StringRef, 2> Authors = {};
  Exactness Product = Exactness::Inexact;
};

using RewriteSink = llvm::function_ref<void(const Rewrite &)>;

/// Compares the expressions from before a pass with what replaced them.
void findRewrites(const Graph &Before, Graph &After, RewriteSink Report);
/// The same for a vectorizer, whose new code replaces no value one for one.
void findVectorRewrites(const Graph &Before, Graph &After, const llvm::Function &F,
                        RewriteSink Report);

/// The place of a vectorizer's remark, if it tells of a success on floating-point code.
std::optional<Site> siteOfSuccess(const llvm::DiagnosticInfoOptimizationBase &Remark);

/// The multiply-adds that the front end leaves the back end free to fuse.
void findMultiplyAdds(const Graph &Code, RewriteSink Report);
Rewrite multiplyAdd(const Node &N, const Graph &In);
/// The complex quotients and products that the front end computes by a short formula.
void findComplexFormulas(const Graph &Fresh, RewriteSink Report);

/// What instruction selection may do to the final IR.
void predictBackEndRewrites(Graph &Final, const Backend &Target, RewriteSink Report);
/// The calls that go to a vector library.
void findVectorRoutines(const Graph &Final, const llvm::TargetLibraryInfo &Library,
                        RewriteSink Report);
/// What the back end does to the final IR, and in which pass.
void findBackEndRewrites(const Graph &Final, const MachineCode &Code,
                         llvm::function_ref<void(llvm::StringRef Pass, const Rewrite &)> Report);

} // namespace bmoa
