// Finds the steps of a trail: the rewrites that can change a floating-point value.
#pragma once

#include "abi/mechanism.h"
#include "trail/Graph.h"

namespace llvm {
class DiagnosticInfoOptimizationBase;
class TargetLibraryInfo;
} // namespace llvm

namespace bmoa {

class Backend;

struct Rewrite {
  Site Where;
  BmoaMechanisms Mechanisms = 0;
  std::string Before, After;
  /// For a prediction, the kind of machine instruction that would confirm it.
  llvm::StringRef Confirmation = "";
  /// The functions that wrote the operations in it, if inlining has brought several together.
  llvm::SmallVector<llvm::StringRef, 2> Authors = {};
};

using RewriteSink = llvm::function_ref<void(const Rewrite &)>;

/// Compares the expressions from before a pass with what replaced them.
void findRewrites(const Graph &Before, Graph &After, RewriteSink Report);
/// The same for a vectorizer, whose new code replaces no value one for one.
void findVectorRewrites(const Graph &Before, Graph &After, const llvm::Function &F,
                        RewriteSink Report);

/// The place of a vectorizer's remark, if it tells of a success on floating-point code.
std::optional<Site> siteOfSuccess(const llvm::DiagnosticInfoOptimizationBase &Remark);

void findFrontEndRewrites(const Graph &Fresh, RewriteSink Report);
void findBackEndRewrites(Graph &Final, const Backend &Target,
                         const llvm::TargetLibraryInfo &Library, RewriteSink Report);

} // namespace bmoa
