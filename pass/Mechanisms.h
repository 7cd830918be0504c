// The table of mechanisms, as the plugin sees it.
#pragma once

#include "abi/mechanism.h"

#include "llvm/ADT/StringRef.h"

namespace bmoa {

struct MechanismInfo {
  BmoaMechanism Id;
  llvm::StringLiteral Name;
  BmoaStage Stage;
  llvm::StringLiteral OffFlag;
};

inline constexpr MechanismInfo AllMechanisms[] = {
#define BMOA_MECHANISM(ID, NAME, STAGE, FLAG, ...) {BMOA_##ID, NAME, BMOA_STAGE_##STAGE, FLAG},
#include "abi/mechanisms.def"
};

/// The mechanisms that a policy can switch.
inline constexpr BmoaMechanisms Switchable = [] {
  BmoaMechanisms Set = 0;
  for (const MechanismInfo &Mechanism : AllMechanisms)
    if (Mechanism.Stage == BMOA_STAGE_PLUGIN)
      Set |= BMOA_ONLY(Mechanism.Id);
  return Set;
}();

constexpr bool contains(BmoaMechanisms Set, BmoaMechanism Mechanism) {
  return (Set & BMOA_ONLY(Mechanism)) != 0;
}

} // namespace bmoa
