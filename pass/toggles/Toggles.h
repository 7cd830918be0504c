// Switches mechanisms off and on as a policy says.
//
//   clang -fplugin=libBMOA.so -fpass-plugin=libBMOA.so -mllvm -bmoa-policy=FILE ...
//   opt -load-pass-plugin libBMOA.so -passes='bmoa-policy<FILE>,default<O2>' ...
//
// Five mechanisms are permissions on instructions, settled before the first pass. Contraction
// also needs work after the last pass, and vectorization around the vectorizers.
#pragma once

#include "Vectorizers.h"
#include "policy/Policy.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/ValueHandle.h"

namespace llvm {
class CallInst;
} // namespace llvm

namespace bmoa {

/// The mechanisms for which a policy entry at this instruction could change the code.
BmoaMechanisms mechanismsAt(const llvm::Instruction &I);
/// The same for the line that defines a function, which owns the promises on its signature.
BmoaMechanisms mechanismsAt(const llvm::Function &F);

/// Where the front end's instruction was written. What it gave no line, such as the conversion of
/// a parameter, belongs to the line of the function.
Site writtenAt(const llvm::Instruction &I);

/// -bmoa-permit=MECHANISM. Flang picks its formulas for intrinsics by the flags that also permit
/// later rewrites, so a build without the formulas alone needs those permissions back.
bool restorePermissions(llvm::Module &M);
/// Leaves in the module the policy of one copy of a screening build, for Toggles to find.
void setPolicyOfCopy(llvm::Module &M, unsigned Copy, llvm::StringRef Text);

/// Rewrites the fast-math flags and attributes of every function.
void setPermissions(llvm::Module &M, Policy &Rules);

/// Takes them all away, at any point of a pipeline, and splits the multiply-adds.
void withdrawPermissions(llvm::Function &F);

/// Hides an argument of each math call for which constant-folding is off.
void preventFolding(llvm::Module &M, Policy &Rules);

bool isMultiplyAdd(const llvm::Instruction &I);
/// Whether contraction is off on the line of a multiply-add's product, if that has its own line.
bool productIsOff(const llvm::CallInst &MultiplyAdd, Policy &Rules);
/// Replaces a multiply-add by the two operations that the source wrote.
void splitMultiplyAdd(llvm::CallInst &MultiplyAdd);

/// Keeps the back end from fusing, which under -ffp-contract=fast it does whatever the IR says.
class ContractionToggle {
public:
  /// Call it right after setPermissions().
  ContractionToggle(llvm::Module &M, Policy &Rules);
  void addFences(llvm::Module &M);
  static void removeFences(llvm::Module &M);
  /// Fuses what the back end will not: switched-on operations in unoptimized functions.
  void fuseUnoptimized(llvm::Module &M);

private:
  bool isOff(const llvm::Instruction &I);
  bool mayFuse(const llvm::Value *Operand, bool SumIsOff, unsigned Depth);
  bool needsFence(const llvm::Use &Operand);

  Policy &Rules;
  bool AnyOff = false;
  /// Functions with operations that never had the `contract` flag, and are not switched off.
  llvm::StringSet<> Flagless;
};

/// Hides operations from the vectorizers, or runs vectorizers that the flags left out.
class VectorizationToggle {
public:
  explicit VectorizationToggle(Policy &Rules) : Rules(Rules) {}
  void before(Vectorizer Which, llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);
  /// Takes away what before() put in front of the SLP vectorizer.
  void reveal(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);
  /// Makes the policy hold in a linker that vectorizes again, without the plugin.
  void prepareForLink(llvm::Module &M);

private:
  void vectorizeLoopsThatAreOn(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);
  void hide(llvm::Function &F, llvm::function_ref<bool(const llvm::Instruction &)> Selects);
  bool isOff(const llvm::Instruction &I);
  bool isOn(const llvm::Instruction &I);

  Policy &Rules;
  llvm::SmallVector<llvm::WeakVH> Veils;
};

/// The policy of one pipeline, from its start to its end.
class Toggles : public VectorizerObserver {
public:
  /// Reads the policies and settles the permissions.
  bool startPipeline(llvm::Module &M);
  bool finish(llvm::Module &M, bool PreLinkPhase);
  /// Both at once, with one more policy, which also holds for a pipeline that follows.
  bool runAlone(llvm::Module &M, llvm::StringRef File);

  void before(Vectorizer Which, llvm::Function &F,
              llvm::FunctionAnalysisManager &Analyses) override;
  void after(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses) override;

private:
  std::vector<std::string> ParameterFiles;
  std::unique_ptr<Policy> Rules;
  std::unique_ptr<ContractionToggle> Contraction;
  std::unique_ptr<VectorizationToggle> Vectorization;
};

} // namespace bmoa
