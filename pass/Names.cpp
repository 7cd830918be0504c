// What people call functions.
#include "Provenance.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Demangle/ItaniumDemangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/StringSaver.h"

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

namespace mangled = itanium_demangle;

/// Of a function, only the name.
std::string textOf(const mangled::Node *Part) {
  if (Part->getKind() == mangled::Node::KFunctionEncoding)
    Part = static_cast<const mangled::FunctionEncoding *>(Part)->getName();
  mangled::OutputBuffer Out;
  Part->print(Out);
  std::string Text(std::string_view{Out});
  std::free(Out.getBuffer());
  return Text;
}

/// Makes the demangler's nodes, but `lambda in solve` of those for `solve(int)::$_0::operator()`.
class LambdaNamer {
public:
  // NOLINTBEGIN(readability-identifier-naming): the demangler calls these
  void reset() {}
  void *allocateNodeArray(size_t Size) { return Memory.Allocate<mangled::Node *>(Size); }
  template <typename Kind, typename... Parts> mangled::Node *makeNode(Parts &&...From) {
    auto *Made = new (Memory.Allocate<Kind>()) Kind(std::forward<Parts>(From)...);
    std::string Name = nameOf(*Made);
    if (Name.empty())
      return Made;
    auto *Lambda = new (Memory.Allocate<mangled::NameType>())
        mangled::NameType(StringSaver(Memory).save(Name));
    Lambdas.insert(Lambda);
    return Lambda;
  }
  // NOLINTEND(readability-identifier-naming)
  bool foundAny() const { return !Lambdas.empty(); }

private:
  /// Empty for what is no lambda.
  static std::string nameOf(const mangled::Node &) { return ""; }
  static std::string nameOf(const mangled::ClosureTypeName &) { return "lambda"; }
  static std::string nameOf(const mangled::NameType &N) {
    return StringRef(N.getName()).starts_with("$_") ? "lambda" : "";
  }
  std::string nameOf(const mangled::LocalName &N) const {
    return Lambdas.contains(N.Entity) ? "lambda in " + textOf(N.Encoding) : "";
  }
  std::string nameOf(const mangled::NameWithTemplateArgs &N) const {
    return Lambdas.contains(N.Name) ? textOf(N.Name) : "";
  }
  std::string nameOf(const mangled::NestedName &N) const {
    if (Lambdas.contains(N.Name))
      return "lambda in " + textOf(N.Qual);
    bool IsCalled = is_contained({"operator()", "__invoke"}, N.Name->getBaseName());
    return IsCalled && Lambdas.contains(N.Qual) ? textOf(N.Qual) : "";
  }

  BumpPtrAllocator Memory;
  SmallPtrSet<const mangled::Node *, 4> Lambdas;
};

struct LambdaParser : mangled::AbstractManglingParser<LambdaParser, LambdaNamer> {
  using AbstractManglingParser::AbstractManglingParser;

  /// LLVM gives up on the `auto` parameters of a lambda, whose types no name shows anyway.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the base calls it, statically
  mangled::Node *parseTemplateParam() {
    mangled::Node *Known = AbstractManglingParser::parseTemplateParam();
    return Known ? Known : make<mangled::NameType>("auto");
  }
};

} // namespace

bool isFortran(const Module &M) {
  const NamedMDNode *Producers = M.getNamedMetadata("llvm.ident");
  return Producers && any_of(Producers->operands(), [](const MDNode *Producer) {
           return cast<MDString>(Producer->getOperand(0))->getString().contains("flang");
         });
}

std::string demangledName(StringRef Symbol) {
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

std::string displayName(StringRef Symbol) {
  if (Symbol.starts_with("_Z") && (Symbol.contains("$_") || Symbol.contains("Ul"))) {
    LambdaParser Parser(Symbol.begin(), Symbol.begin() + Symbol.split('.').first.size());
    if (const mangled::Node *Whole = Parser.parse(); Whole && Parser.ASTAllocator.foundAny())
      return textOf(Whole);
  }
  return demangledName(Symbol);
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
  if (Symbol.starts_with("_Z"))
    Names.push_back(demangledName(Symbol));
  if (Symbol.starts_with("_Q"))
    Names.push_back(join(fortranScopes(Symbol), "::"));
  if (isFortran(M)) // bind(C) names keep their case
    Names.push_back(Symbol.lower());
  return Names;
}

} // namespace bmoa
