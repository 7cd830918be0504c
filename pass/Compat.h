// Every difference between the supported LLVM majors.
#pragma once

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Compiler.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace bmoa {

/// Extension points pass the LTO phase from LLVM 20 on.
constexpr bool isPreLinkPhase() {
  return false;
}
template <typename Phase> constexpr bool isPreLinkPhase(Phase Current) {
  return Current == Phase::ThinLTOPreLink || Current == Phase::FullLTOPreLink;
}

} // namespace bmoa
