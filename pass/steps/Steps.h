// Lists the steps that a compile takes on one function, and stops it after any of them: the code
// then loses its permissions, so that the result is what the passes have made of it so far.
//
//   clang ... -mllvm -bmoa-steps=FOLDER -mllvm -bmoa-steps-function=SYMBOL
//   clang ... the same, and -mllvm -bmoa-stop-after=STEP
//
// runtime/abi/steps.h names the files that it leaves in the folder.
#pragma once

namespace llvm {
class PassBuilder;
class TargetMachine;
} // namespace llvm

namespace bmoa {

/// Call it last, so that the steps lie between the other work at the pipeline's start and end.
void registerSteps(llvm::PassBuilder &Builder, llvm::TargetMachine *Target);

} // namespace bmoa
