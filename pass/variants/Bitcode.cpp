// Saves the front end's module, and splices functions from one saved module into another. That
// switches a mechanism of the front end, such as math-errno, for single functions.
#include "Pipeline.h"
#include "Provenance.h"
#include "variants/Variants.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace bmoa {
namespace {

cl::opt<std::string> SavedFile("bmoa-save-bitcode", cl::value_desc("file"),
                               cl::desc("Save the module as the front end made it"));
cl::opt<std::string> DonorFile("bmoa-splice", cl::value_desc("file"),
                               cl::desc("The same source, saved under other front-end flags"));
cl::list<std::string> Spliced("bmoa-splice-function", cl::value_desc("symbol"),
                              cl::desc("Take this function's body from -bmoa-splice"));

/// -ffp-contract=fast is a language option, which clang ignores when its input is IR.
constexpr StringLiteral FusesAnything = "bmoa.fp-contract-fast";

/// A symbol of ours that both modules must see as external while they are linked.
struct Shared {
  std::string Name;
  GlobalValue::LinkageTypes Linkage;
  GlobalValue::VisibilityTypes Visibility;
  Comdat *Group;
};

/// Whether the spliced code needs the donor's own copy, although we have one of that name.
bool belongsToDonor(const GlobalValue &Theirs, const GlobalValue &Ours, Digests &Hashes) {
  if (const auto *F = dyn_cast<Function>(&Theirs))
    return isIntrinsicWrapper(*F) || &sourceFunction(*F) != F;
  const auto *Variable = dyn_cast<GlobalVariable>(&Theirs);
  return Variable && Variable->isConstant() && Variable->hasInitializer() &&
         !Ours.isDeclaration() && Hashes.of(Theirs) != Hashes.of(Ours);
}

void dropDefinition(GlobalValue &Global) {
  if (auto *F = dyn_cast<Function>(&Global))
    F->deleteBody();
  else if (auto *Variable = dyn_cast<GlobalVariable>(&Global))
    Variable->setInitializer(nullptr);
}

void setLinkage(GlobalValue &Global, GlobalValue::LinkageTypes Linkage, Comdat *Group = nullptr) {
  Global.setLinkage(Linkage);
  if (auto *Object = dyn_cast<GlobalObject>(&Global))
    Object->setComdat(Group);
}

/// Calls repeat the attributes of a declaration, so only the spliced ones get the weaker promise.
void weakenDeclaration(GlobalValue &Ours, const GlobalValue &Theirs) {
  auto *F = dyn_cast<Function>(&Ours);
  const auto *Other = dyn_cast<Function>(&Theirs);
  if (F && Other && F->getMemoryEffects() != Other->getMemoryEffects())
    F->setMemoryEffects(F->getMemoryEffects() | Other->getMemoryEffects());
}

/// Leaves one definition of each symbol that both modules have: the donor's if it is wanted.
std::vector<Shared> chooseDefinitions(Module &M, Module &Donor, const StringSet<> &Wanted) {
  SmallVector<std::pair<GlobalValue *, GlobalValue *>> Pairs;
  SmallVector<GlobalValue *> Copied;
  Digests Hashes;
  for (GlobalValue &Theirs : Donor.global_values()) {
    GlobalValue *Ours = M.getNamedValue(Theirs.getName());
    if (!Ours || (Theirs.hasPrivateLinkage() && !Wanted.contains(Theirs.getName())))
      continue;
    if (belongsToDonor(Theirs, *Ours, Hashes))
      Copied.push_back(&Theirs);
    else if (!Ours->isDeclaration())
      Pairs.emplace_back(Ours, &Theirs);
    else if (Theirs.isDeclaration())
      weakenDeclaration(*Ours, Theirs);
  }
  for (GlobalValue *Theirs : Copied)
    setLinkage(*Theirs, GlobalValue::InternalLinkage);

  std::vector<Shared> Symbols;
  for (auto [Ours, Theirs] : Pairs) {
    Symbols.push_back(
        {Ours->getName().str(), Ours->getLinkage(), Ours->getVisibility(), Ours->getComdat()});
    bool Take = Wanted.contains(Ours->getName()) && !Theirs->isDeclaration();
    dropDefinition(Take ? *Ours : *Theirs);
    setLinkage(*Ours, GlobalValue::ExternalLinkage);
    setLinkage(*Theirs, GlobalValue::ExternalLinkage);
  }
  return Symbols;
}

/// An alias cannot outlive the body behind it, and our constructors must not run twice.
void dropAliasesAndLists(Module &Donor, const Module &M) {
  for (GlobalAlias &Alias : make_early_inc_range(Donor.aliases())) {
    if (M.getNamedValue(Alias.getName()) && isa<FunctionType>(Alias.getValueType())) {
      Function *Declaration = Function::Create(cast<FunctionType>(Alias.getValueType()),
                                               GlobalValue::ExternalLinkage, "", Donor);
      Declaration->takeName(&Alias);
      Alias.replaceAllUsesWith(Declaration);
    } else {
      Alias.replaceAllUsesWith(Alias.getAliasee());
    }
    Alias.eraseFromParent();
  }
  for (GlobalVariable &List : make_early_inc_range(Donor.globals()))
    if (List.hasAppendingLinkage())
      List.eraseFromParent();
  Donor.setModuleInlineAsm("");
}

/// On i386 the optimizer passes a local function's numbers in SSE registers, if the caller has any.
/// A function that counts as used elsewhere keeps the convention that all callers know.
void keepCallingConventions(Module &M) {
  SmallVector<GlobalValue *> Locals;
  for (Function &F : M)
    if (F.hasLocalLinkage() && !isIntrinsicWrapper(F) && holdsFloatingPoint(F.getFunctionType()))
      Locals.push_back(&F);
  appendToCompilerUsed(M, Locals);
}

void splice(Module &M, std::unique_ptr<Module> Donor, const StringSet<> &Wanted) {
  std::vector<std::string> Order;
  for (const Function &F : M)
    Order.push_back(F.getName().str());
  dropAliasesAndLists(*Donor, M);
  std::vector<Shared> Symbols = chooseDefinitions(M, *Donor, Wanted);
  if (Linker::linkModules(M, std::move(Donor), Linker::LinkOnlyNeeded))
    return reportError(M, "cannot splice from '" + DonorFile + "'");
  for (const Shared &Symbol : Symbols) {
    GlobalValue &Global = *M.getNamedValue(Symbol.Name);
    Global.setVisibility(Symbol.Visibility);
    setLinkage(Global, Symbol.Linkage, Symbol.Group);
  }
  if (Triple(M.getTargetTriple()).getArch() == Triple::x86)
    keepCallingConventions(M);
  // The order of functions steers the inliner.
  for (const std::string &Name : Order)
    if (Function *F = M.getFunction(Name))
      M.getFunctionList().splice(M.end(), M.getFunctionList(), F);
}

} // namespace

void saveModule(Module &M, const TargetMachine *Target, StringRef Path) {
  bool Fuses = Target && Target->Options.AllowFPOpFusion == FPOpFusion::Fast;
  NamedMDNode *Mark = Fuses ? M.getOrInsertNamedMetadata(FusesAnything) : nullptr;
  writeFile(M, Path, [&](raw_ostream &Out) {
    WriteBitcodeToFile(M, Out, /*ShouldPreserveUseListOrder=*/true);
  });
  if (Mark)
    Mark->eraseFromParent();
}

bool saveOrResume(Module &M, TargetMachine *Target) {
  if (NamedMDNode *Mark = M.getNamedMetadata(FusesAnything); Mark && Target) {
    Target->Options.AllowFPOpFusion = FPOpFusion::Fast;
    Mark->eraseFromParent();
  }
  if (SavedFile.empty())
    return false;
  // --coverage names a file beside this compile's object, which later compiles must not write.
  if (NamedMDNode *Coverage = M.getNamedMetadata("llvm.gcov"))
    for (MDNode *Files : Coverage->operands())
      Files->replaceOperandWith(0, MDString::get(M.getContext(), "/dev/null"));
  saveModule(M, Target, SavedFile);
  return false;
}

bool spliceFunctions(Module &M) {
  if (Spliced.empty())
    return false;
  if (DonorFile.empty()) {
    reportError(M, "-bmoa-splice-function needs -bmoa-splice=FILE");
    return false;
  }
  SMDiagnostic Problem;
  std::unique_ptr<Module> Donor = parseIRFile(DonorFile, Problem, M.getContext());
  if (!Donor) {
    reportError(M, "cannot read '" + DonorFile + "': " + Problem.getMessage());
    return false;
  }
  StringSet<> Wanted;
  for (const std::string &Symbol : Spliced) {
    // A function that only one side has is no error: a macro may have selected it.
    if (!M.getFunction(Symbol) && !Donor->getFunction(Symbol)) {
      reportError(M, "cannot splice '" + Symbol + "': neither module has such a function");
      return false;
    }
    Wanted.insert(Symbol);
  }
  splice(M, std::move(Donor), Wanted);
  return true;
}

} // namespace bmoa
