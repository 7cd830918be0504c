// What the source says that a function computes, read before any optimization.
//
// If that is unchanged and leaves the compiler no freedom, then any two compilers must give the
// same bits, however they reshape the code. So the digest leaves out what differs between versions
// of the front end and cannot change a result.
#pragma once

#include "llvm/ADT/StringMap.h"

namespace llvm {
class Module;
} // namespace llvm

namespace bmoa {

/// Of a function with all that it calls and reads in its file.
struct SourceDigest {
  uint64_t Digest = 0;
  bool MayContract = false;
  /// Has any other fast-math flag.
  bool IsRelaxed = false;
};

/// By symbol.
llvm::StringMap<SourceDigest> digestSources(const llvm::Module &M);

} // namespace bmoa
