// Every difference between LLVM majors, and all that goes beyond their public interface.
#pragma once

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Compiler.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#if LLVM_VERSION_MAJOR < 20
#include "llvm/ADT/Any.h"
#include "llvm/Analysis/LazyCallGraph.h"
// llvm::Any knows a type by an address, so the plugin must use LLVM's and not a hidden copy.
namespace llvm {
class Function;
class Loop;
class Module;
extern template struct __attribute__((visibility("default"))) Any::TypeId<const Function *>;
extern template struct __attribute__((visibility("default"))) Any::TypeId<const Loop *>;
extern template struct __attribute__((visibility("default"))) Any::TypeId<const Module *>;
extern template struct __attribute__((
    visibility("default"))) Any::TypeId<const LazyCallGraph::SCC *>;
} // namespace llvm
#endif

#include "llvm/Passes/PassBuilder.h"

namespace bmoa {

/// A SCEVExpander for code that need not be in LCSSA form.
template <typename Expander, typename Evolution> Expander makeExpander(Evolution &Of) {
#if LLVM_VERSION_MAJOR >= 22
  return Expander(Of, "", false);
#else
  return Expander(Of, Of.getDataLayout(), "", false);
#endif
}

/// Extension points pass the LTO phase from LLVM 20 on.
constexpr bool isPreLinkPhase() {
  return false;
}
template <typename Phase> constexpr bool isPreLinkPhase(Phase Current) {
  return Current == Phase::ThinLTOPreLink || Current == Phase::FullLTOPreLink;
}

// PassBuilder has no getter for its target. An explicit instantiation may name a private member.
namespace {
[[maybe_unused]] llvm::TargetMachine *targetOf(llvm::PassBuilder &Builder);
template <llvm::TargetMachine *llvm::PassBuilder::*Member> struct TargetAccess {
  friend llvm::TargetMachine *targetOf(llvm::PassBuilder &Builder) { return Builder.*Member; }
};
template struct TargetAccess<&llvm::PassBuilder::TM>;
} // namespace

} // namespace bmoa
