// Emits arithmetic on unevaluated sums of two floating-point words, scalars or vectors.
//
// The high word is the sum rounded to nearest, so it has the sign and the class of the number, also
// for zeros, infinities and NaN. Beside an infinity the low word means nothing.
#pragma once

#include "shadow/Numbers.h"

namespace bmoa {

struct Words {
  llvm::Value *High, *Low;
};

class DoubleWord {
public:
  DoubleWord(llvm::IRBuilderBase &B, const llvm::Function &F);

  static Words of(llvm::Value *Word);
  Words negate(Words X);
  Words add(Words X, Words Y);
  Words multiply(Words X, Words Y);
  Words divide(Words X, Words Y);
  Words convert(Words X, llvm::Type *To);
  Words select(llvm::Value *Condition, Words X, Words Y);
  llvm::Value *compare(llvm::CmpInst::Predicate Predicate, Words X, Words Y);
  /// Empty if the function is too long to emit in line.
  std::optional<Words> math(BmoaMath Function, Words X, Words Y);

  /// From integers of at most 64 bits.
  Words fromInteger(llvm::Value *Integer, bool Signed, llvm::Type *To);
  /// To 64 bits, toward zero. Poison if the high word does not fit.
  llvm::Value *toInteger(Words X, bool Signed);
  /// On single words, fused if the processor can.
  llvm::Value *multiplyAdd(llvm::Value *X, llvm::Value *Y, llvm::Value *Z);
  /// X * Y - Close, without rounding the product.
  llvm::Value *productMinus(llvm::Value *X, llvm::Value *Y, llvm::Value *Close);

private:
  struct Unnormalized {
    llvm::Value *Rounded, *Excess;
    bool MayHaveCancelled; ///< so that the excess is no longer small
  };

  Words normalize(llvm::Value *Rounded, llvm::Value *Excess, bool MayBeNegativeZero = true);
  /// Normalizes, and keeps the words from before for `unnormalized`.
  Words finish(llvm::Value *Rounded, llvm::Value *Excess, bool MayHaveCancelled,
               bool MayBeNegativeZero);
  /// All null if X has not come from `finish`.
  Unnormalized earlier(Words X) const;
  /// Sums and products take such words too, so a chain of them is normalized only at its end, and
  /// LLVM deletes the steps in between.
  Words unnormalized(Words X);
  Words split(llvm::Value *X);
  Words withSignOf(Words X, llvm::Value *Sign);
  Words squareRoot(Words X);
  Words roundWith(llvm::Intrinsic::ID Direction, Words X);
  bool canFuse(const llvm::Value *X) const;

  llvm::IRBuilderBase &B;
  /// By the low word that they were normalized to.
  llvm::DenseMap<llvm::Value *, Unnormalized> Earlier;
  bool HasFma;
};

} // namespace bmoa
