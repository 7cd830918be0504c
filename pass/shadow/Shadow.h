// Shadow execution: every floating-point value gets a second, more precise one.
//
//   clang -O2 -ffp-contract=off -fplugin=libBMOA.so -fpass-plugin=libBMOA.so
//         -mllvm -bmoa-shadow=mpfr prog.c -lbmoa-mpfr
//
// The reference must be the source program, yet instrumenting unoptimized code would be slow to
// compile and to run. So it takes two steps, with LLVM's inlining and simplification between them.
#pragma once

namespace llvm {
class CallBase;
class Module;
} // namespace llvm

namespace bmoa {

/// At the start of the pipeline: hides every operation that rounds, so that none is folded.
bool prepareShadows(llvm::Module &M);
/// Before the vectorizers: brings the operations back, each with its shadow.
bool instrumentShadows(llvm::Module &M);

// The parts of these two steps.

/// Rewrites libm's other functions, and the target's intrinsics, as operations that have rules.
void applyModels(llvm::Module &M);
bool hasModel(const llvm::CallBase &Call);
/// Rewrites calls that would take values past the instrumentation.
void redirectLibraryCalls(llvm::Module &M);
/// With `KeepLines`, an operation gets its line back if LLVM drops it, as it does when hoisting.
void shieldOperations(llvm::Module &M, bool KeepLines);
void unshieldOperations(llvm::Module &M);

} // namespace bmoa
