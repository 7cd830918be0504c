// What people call functions.
#include "Provenance.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

#include <cstdlib>

using namespace llvm;

namespace bmoa {
namespace {

/// The names in _QMmoduleFhostPname. Flang lowers all names, so capitals are its own tags.
SmallVector<StringRef> fortranScopes(StringRef Symbol) {
  SmallVector<StringRef> Scopes;
  SplitString(Symbol.drop_front(), Scopes, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return Scopes;
}

} // namespace

bool isFortran(const Module &M) {
  const NamedMDNode *Producers = M.getNamedMetadata("llvm.ident");
  return Producers && any_of(Producers->operands(), [](const MDNode *Producer) {
           return cast<MDString>(Producer->getOperand(0))->getString().contains("flang");
         });
}

std::string displayName(StringRef Symbol) {
  if (Symbol.starts_with("_Q"))
    if (SmallVector<StringRef> Scopes = fortranScopes(Symbol); !Scopes.empty())
      return Scopes.back().str();
  std::string Name = Symbol.str();
  if (!Symbol.starts_with("_Z"))
    return Name;
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Name.c_str()))
    return Name;
  char *Demangled = Demangler.isFunction() ? Demangler.getFunctionName(nullptr, nullptr)
                                           : Demangler.finishDemangle(nullptr, nullptr);
  if (Demangled)
    Name = Demangled;
  std::free(Demangled);
  return Name;
}

std::string displayName(StringRef Symbol, const Module &M) {
  // Only its location knows the name of a Fortran main program.
  if (const Function *Program = Symbol == "_QQmain" ? M.getFunction(Symbol) : nullptr)
    if (const DISubprogram *Source = Program->getSubprogram();
        Source && Source->getName() != Symbol)
      return Source->getName().lower();
  if (Symbol.ends_with("_") && !Symbol.starts_with("_Q") && isFortran(M))
    return Symbol.drop_back().str();
  return displayName(Symbol);
}

std::vector<std::string> namesOfFunction(StringRef Symbol, const Module &M) {
  std::vector<std::string> Names{Symbol.str(), displayName(Symbol, M)};
  if (Symbol.starts_with("_Q"))
    Names.push_back(join(fortranScopes(Symbol), "::"));
  if (isFortran(M)) // bind(C) names keep their case
    Names.push_back(Symbol.lower());
  return Names;
}

} // namespace bmoa
