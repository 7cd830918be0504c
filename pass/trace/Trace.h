// Traces a program's floating-point operations, as runtime/abi/trace.h describes.
//
//   clang -O2 -g -fplugin=libBMOA.so -fpass-plugin=libBMOA.so -mllvm -bmoa-trace=sites.json
//         a.c -lbmoa-trace
//
// It runs before any optimization, so that builds of one source have the same sites.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace bmoa {

/// -bmoa-trace=FILE, which receives the sites. Returns whether it changed the module.
bool traceOperations(llvm::Module &M);

} // namespace bmoa
