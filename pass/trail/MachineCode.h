// What the back end makes of each operation, learned by running it on a copy of the module.
//
// A plugin cannot watch the compiler's own back end. The copy gets the same passes and options, up
// to the last pass that changes arithmetic.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"

namespace llvm {
class Function;
class Module;
class TargetMachine;
class Value;
} // namespace llvm

namespace bmoa {

class MachineCode {
public:
  enum Kind : unsigned {
    Add = 1 << 0,
    Multiply = 1 << 1,
    Divide = 1 << 2,
    Root = 1 << 3,
    CubeRoot = 1 << 4,
    Estimate = 1 << 5,
    Fuse = 1 << 6,
    Call = 1 << 7,
    Any = (1 << 8) - 1,
    /// The machine combiner fused it, or regrouped it.
    LateFuse = 1 << 8,
    Regroup = 1 << 9,
  };

  /// Knows nothing.
  MachineCode() = default;
  /// Leaves out the functions whose real code would differ, and all for an unfamiliar processor.
  MachineCode(const llvm::Module &M, llvm::ArrayRef<const llvm::Function *> Functions,
              const llvm::TargetMachine &Target);

  bool knows(const llvm::Value *Function) const { return Kinds.contains(Function); }
  /// The kinds of machine instructions for an instruction of the IR. Only a function has estimates.
  unsigned at(const llvm::Value *V) const { return Kinds.lookup(V); }

private:
  void credit(const llvm::Value &V, unsigned Found, unsigned Depth);

  llvm::DenseMap<const llvm::Value *, unsigned> Kinds;
};

} // namespace bmoa
