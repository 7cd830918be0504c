// Names for the inputs of a function's floating-point dataflow that do not come from its source:
// p0[2] is the third lowest address used from the first pointer parameter, n1 the second integer.
#pragma once

#include "summary/Origins.h"

#include <map>
#include <string>
#include <vector>

namespace llvm {
class CallBase;
class DominatorTree;
} // namespace llvm

namespace bmoa {

/// Must see instructions in reverse post-order. Labels get their names in finish(), when all ranks
/// are known, and keep what they held as a suffix.
class LeafNames {
public:
  LeafNames(Origins &Integers, const llvm::DominatorTree &Dominators)
      : Integers(Integers), Dominators(Dominators) {}

  void nameInteger(std::string &Label, const llvm::Value &Integer);
  void namePlace(std::string &Label, const llvm::Value &Address);
  /// A load or a store. After N stores to its place, the name ends in 'N.
  void nameAccess(std::string &Label, const llvm::Value &Address, const llvm::Instruction &Access);
  /// Likewise tells repeated calls of a function with effects apart.
  std::string nameCall(const std::string &Callee, const llvm::CallBase &Call);

  void finish();

private:
  using Labels = std::map<Origin, std::vector<std::string *>>;
  struct Base {
    /// p for parameters, m for other memory, or the name of a global.
    std::string Name;
    bool IsNumbered = true;
    Labels Places;
  };
  /// For each write, how many writes lead up to it.
  using History = std::vector<std::pair<const llvm::Instruction *, unsigned>>;

  std::string version(History &Writes, const llvm::Instruction &I) const;

  Origins &Integers;
  const llvm::DominatorTree &Dominators;
  Labels Numbers;
  std::map<Origin, Base> Bases;
  std::map<Origin, History> Stores;
  std::map<std::string, History> Calls;
};

} // namespace bmoa
