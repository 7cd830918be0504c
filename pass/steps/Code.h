// One function's code, as IR or as machine code, and the part of it that a followed function wrote.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <string>

namespace llvm {
class Function;
class MachineFunction;
} // namespace llvm

namespace bmoa {

struct Code {
  llvm::Function &IR;
  /// Once instructions have been selected.
  const llvm::MachineFunction *Machine = nullptr;

  /// Whether it has floating-point code of `Symbol`, its own or inlined. An empty one is any.
  bool holds(llvm::StringRef Symbol) const;
  /// Changes with the floating-point instructions and with how they feed each other.
  uint64_t digest() const;
  /// Of the IR.
  unsigned operations() const;
  /// Names the values that have no name, so that a line stays as it is until a pass changes it.
  std::string text(llvm::StringRef Symbol) const;
};

} // namespace bmoa
