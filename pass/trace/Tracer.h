// Writes the code that counts, digests and reports the executions in one function.
#pragma once

#include "trace/Markers.h"

namespace bmoa {

class Tracer {
public:
  /// `Sites` is the module's array of offsets.
  Tracer(llvm::Function &F, llvm::GlobalVariable &Sites);
  /// Puts its code in the marker's place.
  void lower(Marker M);

  /// These write at the builder's place. The address of a field of BmoaTally:
  llvm::Value *tallyField(unsigned Number, size_t Offset);
  /// What a result adds to its site's digest.
  llvm::Value *digestOf(llvm::Value *Result, bool IsUnsigned);
  llvm::Value *load(llvm::Value *Address);
  void add(llvm::Value *Address, llvm::Value *Amount);

  llvm::IRBuilder<> Builder;

private:
  llvm::Value *field(llvm::Value *Base, size_t Offset);
  void store(llvm::Value *V, size_t Offset);
  llvm::Value *siteOf(unsigned Number);
  llvm::Value *isInvalid(Marker M);
  void storeAddress(llvm::Value *Pointer, size_t Index);
  void callRuntime(llvm::StringRef Name, llvm::ArrayRef<llvm::Value *> Arguments);
  void pushFrame(Marker M);
  void announceCall(Marker M);
  llvm::Value *report(Marker M, llvm::Value *Result, llvm::Value *Invalid);
  void count(Marker M);

  llvm::GlobalVariable &Sites;
  llvm::Value *Thread;
};

} // namespace bmoa
