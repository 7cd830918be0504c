// Tells integers and addresses apart without depending on how they are computed.
//
// `(v[0] + v[1]) + v[2]` and `v[0] + (v[1] + v[2])` differ only in which load goes where, so loads
// need names. They are named by their rank, which edits to integer code seldom change.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"

#include <tuple>

namespace llvm {
class Instruction;
class SCEV;
class ScalarEvolution;
class Value;
} // namespace llvm

namespace bmoa {

/// Hashes that are the same in every process and LLVM version.
uint64_t scramble(uint64_t Bits);
uint64_t hashOf(llvm::StringRef Text);

/// Orders values, by the coarsest property first.
struct Origin {
  /// A bit for each parameter and local array that the value depends on.
  uint64_t Roots = 0;
  uint64_t Size = 0;
  /// A hash that leaves out added constants, their sum, and a hash of everything.
  uint64_t Shape = 0;
  int64_t Offset = 0;
  uint64_t Whole = 0;

  Origin &operator+=(const Origin &Term);
  bool operator<(const Origin &Other) const {
    return std::tie(Roots, Size, Shape, Offset, Whole) <
           std::tie(Other.Roots, Other.Size, Other.Shape, Other.Offset, Other.Whole);
  }
};

class Origins {
public:
  explicit Origins(llvm::ScalarEvolution &Evolution) : Evolution(Evolution) {}

  /// Must see a function's instructions in reverse post-order.
  void visit(const llvm::Instruction &I);
  Origin of(const llvm::Value &V);
  /// The parameter, variable or loaded pointer that an address starts from.
  const llvm::Value &baseOf(const llvm::Value &Address);

private:
  Origin of(const llvm::SCEV &Expression);
  Origin shallow(const llvm::Value &V) const;

  llvm::ScalarEvolution &Evolution;
  llvm::DenseMap<const llvm::Value *, Origin> Instructions;
  llvm::DenseMap<const llvm::SCEV *, Origin> Expressions;
  unsigned Locals = 0;
};

} // namespace bmoa
