// Tells rewrites that change values from those that do not, by trying them on fixed inputs.
//
// This needs no list of LLVM's exact identities, and the kind of input on which two expressions
// disagree says which permission the rewrite used.
#pragma once

#include "trail/Graph.h"

#include <array>

namespace bmoa {

/// An expression's values on all probes.
struct Samples {
  /// Probes are ordinary numbers, then zeros and extremes, then NaNs and infinities.
  static constexpr unsigned Ordinary = 48, Finite = Ordinary + 32, Count = Finite + 24;
  std::array<long double, Count> Rounded;
  /// Without rounding to the program's types.
  std::array<long double, Ordinary> Wide;
};

/// Values for a constant, or for an input about which nothing is known but its type.
Samples sampleLeaf(const Node &N, uint64_t Seed);
/// None for an operation that has no model here.
std::optional<Samples> sampleOperation(const Node &N, llvm::ArrayRef<const Samples *> Inputs);

struct Difference {
  /// The two are not even the same formula in real arithmetic.
  bool Unrelated = false;
  bool Rounding = false;
  bool SignOfZero = false;
  bool NonFinite = false;
};

/// `Terms` are the inputs of `Old`; their size bounds the error of its wide values.
Difference compare(const Samples &Old, const Samples &New, llvm::ArrayRef<const Samples *> Terms,
                   bool IsTruth);

} // namespace bmoa
