// What instruction selection may still do to the arithmetic of the final IR.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
class Instruction;
class TargetLibraryInfo;
class TargetMachine;
} // namespace llvm

namespace bmoa {

/// Predicts. Only the machine code can confirm, and the driver looks there.
class Backend {
public:
  /// The machine is null for a module without a target.
  explicit Backend(const llvm::TargetMachine *Machine) : Machine(Machine) {}

  bool hasFMA(const llvm::Function &F) const;
  /// Under -ffp-contract=fast the back end does not look at the flags.
  bool fusesWithoutFlags() const;
  /// The multiplication that may be fused into this addition or subtraction, or null.
  const llvm::Instruction *fusibleProduct(const llvm::Instruction &Sum) const;
  /// Whether this division or square root may become a refined hardware estimate.
  bool mayEstimate(const llvm::Instruction &I) const;
  /// Whether enough divisions by one number stand together to become products with its reciprocal.
  bool sharesReciprocal(const llvm::Instruction &I) const;

private:
  bool mayFuse(const llvm::Instruction &I) const;

  const llvm::TargetMachine *Machine;
};

/// The vector library's routine that the instruction calls or will be lowered to, or nothing.
llvm::StringRef vectorRoutineOf(const llvm::Instruction &I, const llvm::TargetLibraryInfo &Library);

} // namespace bmoa
