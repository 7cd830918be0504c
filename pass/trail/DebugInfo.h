// Gives a module with locations the little debug information that a trail uses: the names of
// variables, and a line table in the object. That costs far less than -g, and leaves the module
// that was saved before it free of both.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace bmoa {

class SourceWords;

/// For -bmoa-trail-debug-info. Leaves a module that has debug information as it is.
bool addTrailDebugInfo(llvm::Module &M);
/// Only the variables that operations read, for IR without names. No object shows them.
bool addTrailVariables(llvm::Module &M, const SourceWords &Words);
/// The back end takes no variables with a mere line table.
void dropTrailVariables(llvm::Module &M);

} // namespace bmoa
