// The runtime as instrumented code sees it.
#pragma once

#include "Provenance.h"
#include "shadow/Numbers.h"

#include "llvm/ADT/StringMap.h"

#include <type_traits>

/// A function of abi/shadow.h, with the type that it has there.
#define BMOA_IMPORT(function)                                                                      \
  ::bmoa::Import::of(#function, static_cast<decltype(&(function))>(nullptr))

namespace bmoa {

struct Import {
  llvm::StringRef Name;
  llvm::FunctionType *(*TypeIn)(llvm::LLVMContext &);

  template <typename T> static llvm::Type *typeOf(llvm::LLVMContext &C) {
    if constexpr (std::is_void_v<T>)
      return llvm::Type::getVoidTy(C);
    else if constexpr (std::is_pointer_v<T>)
      return llvm::PointerType::getUnqual(C);
    else if constexpr (std::is_same_v<T, double>)
      return llvm::Type::getDoubleTy(C);
    else if constexpr (std::is_same_v<T, BmoaPair>)
      return llvm::StructType::get(typeOf<double>(C), typeOf<double>(C));
    else
      return llvm::Type::getIntNTy(C, 8 * sizeof(T));
  }

  template <typename Result, typename... Parameters>
  static Import of(llvm::StringRef Name, Result (*)(Parameters...)) {
    return {Name, [](llvm::LLVMContext &C) {
              return llvm::FunctionType::get(
                  typeOf<Result>(C), llvm::SmallVector<llvm::Type *>{typeOf<Parameters>(C)...},
                  false);
            }};
  }

  llvm::FunctionCallee in(llvm::Module &M) const {
    return M.getOrInsertFunction(Name, TypeIn(M.getContext()));
  }
};

/// Integer arguments are widened or cut to fit.
llvm::CallInst *callRuntime(llvm::IRBuilderBase &B, const Import &Function,
                            llvm::ArrayRef<llvm::Value *> Arguments);
/// Reads a word that the runtime sets before any instrumented code runs.
llvm::Value *loadSetting(llvm::IRBuilderBase &B, llvm::StringRef Variable, unsigned Offset = 0);
/// The address of a field of this thread's BmoaCall.
llvm::Value *callField(llvm::IRBuilderBase &B, unsigned Offset);

/// The tables that a module hands to the runtime.
class Runtime {
public:
  Runtime(llvm::Module &M, bool HasSettings) : HasSettings(HasSettings), M(M) {}

  /// Whether instrumented code is to follow BmoaSettings.
  const bool HasSettings;

  /// A BmoaSite.
  llvm::Constant *site(const Site &Place, const llvm::Twine &Operation);
  /// A BmoaCallSite.
  llvm::Constant *callSite(llvm::Constant *Site, llvm::ArrayRef<BmoaArgument> Arguments,
                           unsigned FirstVariadic, bool Rounds);
  /// Flags for bmoa_note, which a constructor passes once all functions are instrumented.
  void note(unsigned Flags) { Notes |= Flags; }
  void finish();

private:
  llvm::Constant *text(llvm::StringRef Text);
  llvm::GlobalVariable *define(llvm::Constant *Value, bool IsConstant);

  llvm::Module &M;
  llvm::StringMap<llvm::Constant *> Texts, Sites;
  unsigned Notes = 0;
};

} // namespace bmoa
