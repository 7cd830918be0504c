// Writes the code that counts, digests and reports the executions in one function.
#pragma once

#include "trace/Markers.h"

namespace bmoa {

/// What __bmoa_trace_register fills in for a module.
struct Tables {
  llvm::GlobalVariable &Sites;
  llvm::GlobalVariable &Groups; ///< a stand-in, until all of `GroupWords` are known
  std::vector<uint32_t> GroupWords;
};

class Tracer {
public:
  Tracer(llvm::Function &F, Tables &OfModule);
  /// Puts its code in the marker's place.
  void lower(Marker M);

  /// These write at the builder's place. The address of a field of BmoaTally:
  llvm::Value *tallyField(unsigned Number, size_t Offset);
  /// Whether the run asks nothing of these sites.
  llvm::Value *areIdle(llvm::ArrayRef<unsigned> Numbers);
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

  Tables &OfModule;
  llvm::Value *Thread;
};

} // namespace bmoa
