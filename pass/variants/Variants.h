// The steps with which the driver builds variants from one run of the front end. Each does nothing
// without its option, and returns whether it changed the module.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace llvm {
class Constant;
class Function;
class Instruction;
class Module;
class TargetMachine;
class Value;
namespace json {
class Array;
} // namespace json
} // namespace llvm

namespace bmoa {

/// -bmoa-save-bitcode=FILE. Given a module saved that way, sets up the back end as it was then.
bool saveOrResume(llvm::Module &M, llvm::TargetMachine *Target);
/// Writes bitcode that saveOrResume() can go on from.
void saveModule(llvm::Module &M, const llvm::TargetMachine *Target, llvm::StringRef Path);
/// -bmoa-facts=FILE
bool writeFacts(llvm::Module &M);
/// -bmoa-splice=DONOR -bmoa-splice-function=SYMBOL
bool spliceFunctions(llvm::Module &M);
/// -bmoa-observe-return=NAME
bool observeReturns(llvm::Module &M);
/// -bmoa-observe-assertions
bool observeAssertions(llvm::Module &M);
/// -bmoa-keep-frames
bool keepFrames(llvm::Module &M);
/// -bmoa-screen=FILE
bool screenFunctions(llvm::Module &M);

/// Appends a fact for each number that this instruction hands to the printf family.
void describeOutputs(const llvm::Instruction &I, llvm::json::Array &Outputs);

/// Hashes what code computes: opcodes, types, callees and constants, but no flag, attribute or
/// name that the front end numbers.
class Digests {
public:
  /// Does not depend on other statements of the function.
  uint64_t of(const llvm::Instruction &I);
  uint64_t of(const llvm::Function &F);
  uint64_t of(const llvm::Constant &C);
  static uint64_t mix(uint64_t Digest, uint64_t More);

private:
  uint64_t ofOperand(const llvm::Value &V);
  uint64_t compute(const llvm::Constant &C);
  llvm::DenseMap<const llvm::Value *, uint64_t> Constants;
};

/// Whether an instruction is only there for debuggers and optimizers.
bool isMarker(const llvm::Instruction &I);

} // namespace bmoa
