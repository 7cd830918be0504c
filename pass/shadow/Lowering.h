// How shadows are represented and computed: the one part in which their kinds differ.
#pragma once

#include "shadow/Runtime.h"

#include <memory>

namespace llvm {
class LoopInfo;
} // namespace llvm

namespace bmoa {

/// The shadow of a scalar or a vector.
struct Shadow {
  llvm::Type *Native = nullptr;
  llvm::SmallVector<llvm::Value *, 2> Parts;
  /// The native value, which every operand's shadow knows.
  llvm::Value *Number = nullptr;
};

/// Emits code at the builder's position, and changes no control flow before `finish`.
class Lowering {
public:
  Lowering(llvm::Function &F, llvm::IRBuilderBase &B) : F(F), B(B) {}
  virtual ~Lowering() = default;

  virtual llvm::SmallVector<llvm::Type *, 2> partTypes(llvm::Type *Native) = 0;
  virtual Shadow exact(llvm::Value *Native) = 0;
  /// The result of an operation without a rule. Empty if single values cannot be marked.
  virtual std::optional<Shadow> spoiled(llvm::Value *) { return std::nullopt; }

  /// Whether decisions follow the shadows, so that the run may leave the strict build's path.
  virtual bool overrules() const { return true; }
  /// Told of each of the program's instructions, before it gets its shadow.
  virtual void begin(llvm::Instruction &) {}
  /// Makes `X` the shadow of `Native`. Returns the value that the program goes on with.
  virtual llvm::Value *attach(llvm::Value *Native, Shadow &) { return Native; }

  virtual Shadow load(llvm::Value *Address, llvm::Value *Native) = 0;
  virtual void store(llvm::Value *Address, llvm::Value *Native, const Shadow &X) = 0;
  virtual void copy(llvm::Value *To, llvm::Value *From, llvm::Value *Size) {
    callRuntime(B, BMOA_IMPORT(bmoa_copy), {To, From, Size});
  }
  virtual void clear(llvm::Value *Address, llvm::Value *Size) {
    callRuntime(B, BMOA_IMPORT(bmoa_clear), {Address, Size});
  }
  /// A quick test that is false only if these bytes have no shadow.
  virtual llvm::Value *mayHaveShadow(llvm::Value *, uint64_t) { return B.getTrue(); }
  /// Told of each of the program's own loads and stores.
  virtual void noteAccess(llvm::Instruction &) {}
  /// Called where a thread may do its last work, and before the program touches its status flags.
  virtual void checkRange() {}

  virtual Shadow negate(const Shadow &X) = 0;
  virtual Shadow arithmetic(unsigned Opcode, const Shadow &X, const Shadow &Y) = 0;
  /// A function of one argument ignores `Y`.
  virtual Shadow math(BmoaMath Function, const Shadow &X, const Shadow &Y) = 0;
  /// The same real number as a shadow of another type.
  virtual Shadow convert(const Shadow &X, llvm::Type *To) = 0;
  /// To the nearest native value, in the lanes where `Condition` holds.
  virtual Shadow roundIf(llvm::Value *Condition, const Shadow &X) = 0;
  /// The same for a cast, which no check rounds in one direction.
  virtual Shadow roundCastIf(llvm::Value *Condition, const Shadow &X) {
    return roundIf(Condition, X);
  }
  /// What stands for `Native` where its shadow may be lost: see BmoaSettings.
  virtual llvm::Value *leak(llvm::Value *Native, const Shadow &X, llvm::Value *Factor) = 0;
  /// Integers have at most 64 bits.
  virtual Shadow fromInteger(llvm::Value *Integer, bool Signed, llvm::Type *To) = 0;
  /// Gives `Native` where the shadow does not fit.
  virtual llvm::Value *toInteger(const Shadow &X, bool Signed, llvm::Value *Native) = 0;
  virtual llvm::Value *compare(llvm::CmpInst::Predicate, const Shadow &X, const Shadow &Y) = 0;
  /// A native value of the shadow's sign and class.
  virtual llvm::Value *classify(const Shadow &X) = 0;

  virtual Shadow select(llvm::Value *Condition, const Shadow &X, const Shadow &Y) = 0;
  virtual Shadow extract(const Shadow &Vector, llvm::Value *Index) = 0;
  virtual Shadow insert(const Shadow &Vector, const Shadow &Lane, llvm::Value *Index) = 0;
  virtual Shadow shuffle(const Shadow &X, const Shadow &Y, llvm::ArrayRef<int> Mask) = 0;

  /// Called last, with the parts of all shadows that are phis.
  virtual void finish(llvm::ArrayRef<llvm::PHINode *>) {}

protected:
  llvm::Value *offset(llvm::Value *Address, int64_t Bytes) {
    return Bytes ? B.CreatePtrAdd(Address, B.getInt64(Bytes)) : Address;
  }

  llvm::Function &F;
  llvm::IRBuilderBase &B;
};

using MakeLowering = std::unique_ptr<Lowering>(llvm::Function &, llvm::IRBuilderBase &,
                                               const llvm::LoopInfo &, Runtime &);
MakeLowering lowerToMpfr, lowerToWide, lowerToBlame;

/// A new local variable, aligned for any scalar.
llvm::AllocaInst *createLocal(llvm::Function &F, uint64_t Size);

} // namespace bmoa
