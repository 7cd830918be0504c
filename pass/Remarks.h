// The provenance of each floating-point operation, as optimization remarks.
//
//   clang -fpass-plugin=libBMOA.so -Rpass-analysis=bmoa ...    (or -fsave-optimization-record)
//   opt -load-pass-plugin libBMOA.so -passes='default<O2>' -pass-remarks-analysis=bmoa ...
#pragma once

#include "Vectorizers.h"

namespace bmoa {

/// At the start of the pipeline, if remarks are wanted: prepares to trace operations.
bool prepareRemarks(llvm::Module &M);
/// At its end: one remark for each operation that is left.
bool remarkOnOperations(llvm::Module &M);
/// Repeats each remark of a vectorizer for the operations that it is about.
std::shared_ptr<VectorizerObserver> makeRemarkLinker();

} // namespace bmoa
