#include "Provenance.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cstdlib>

using namespace llvm;

namespace bmoa {
namespace {

/// Where the suffix begins that clang or flang gives to an outlined body.
size_t outlinedSuffix(StringRef Symbol) {
  return std::min({Symbol.find(".omp_"), Symbol.find(".omp."), Symbol.find("..omp_par")});
}

StringRef sourceSymbol(StringRef Symbol) {
  size_t Suffix = outlinedSuffix(Symbol);
  return Suffix == 0 ? Symbol : Symbol.take_front(Suffix);
}

StringRef symbolOf(const DISubprogram &Subprogram) {
  StringRef Linkage = Subprogram.getLinkageName();
  return sourceSymbol(Linkage.empty() ? Subprogram.getName() : Linkage);
}

/// Tasks are outlined under a bare suffix, which does not say where they came from.
std::string trackedSymbol(const Function &F) {
  if (outlinedSuffix(F.getName()) != 0)
    return F.getName().str();
  return (sourceFunction(F).getName() + F.getName()).str();
}

void addStandInLocations(Module &M, ArrayRef<Function *> Functions) {
  DIBuilder Builder(M);
  DIFile *File = Builder.createFile(M.getSourceFileName(), "");
  Builder.createCompileUnit(dwarf::DW_LANG_C, File, "BMOA", true, "", 0, "",
                            DICompileUnit::NoDebug);
  DISubroutineType *Type = Builder.createSubroutineType(Builder.getOrCreateTypeArray({}));
  for (Function *F : Functions) {
    DISubprogram *Subprogram =
        Builder.createFunction(File, F->getName(), trackedSymbol(*F), File, 0, Type, 0,
                               DINode::FlagZero, DISubprogram::SPFlagDefinition);
    F->setSubprogram(Subprogram);
    for (Instruction &I : instructions(*F))
      I.setDebugLoc(DILocation::get(M.getContext(), 0, 0, Subprogram));
  }
  Builder.finalize();
  if (!M.getModuleFlag("Debug Info Version"))
    M.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
}

/// _QMmoduleFhostPname is module::host::name. Flang lowers all names, so capitals are its tags.
std::string fortranName(StringRef Symbol) {
  if (Symbol == "_QQmain")
    return "main";
  std::string Name;
  for (char C : Symbol.drop_front(2)) {
    if (C < 'A' || C > 'Z')
      Name += C;
    else if (!Name.empty())
      Name += "::";
  }
  return Name;
}

} // namespace

std::string Site::path() const {
  if (!File)
    return "";
  SmallString<256> Path;
  if (!sys::path::is_absolute(File->getFilename()))
    Path = File->getDirectory();
  sys::path::append(Path, File->getFilename());
  (void)sys::fs::make_absolute(Path);
  sys::path::remove_dots(Path, true);
  return std::string(Path);
}

void trackOrigins(Module &M) {
  // In a module with locations, a function without them is `nodebug` and takes its caller's.
  bool HasLocations = any_of(M, [](const Function &F) { return F.getSubprogram(); });
  SmallVector<Function *> Unlocated;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    if (DISubprogram *Subprogram = F.getSubprogram()) {
      std::string Symbol = trackedSymbol(F);
      if (symbolOf(*Subprogram) != sourceSymbol(Symbol))
        Subprogram->replaceLinkageName(MDString::get(M.getContext(), Symbol));
    } else if (!HasLocations && !isIntrinsicWrapper(F)) {
      Unlocated.push_back(&F);
    }
  }
  if (!Unlocated.empty())
    addStandInLocations(M, Unlocated);
}

Site siteOf(const DILocation &Location) {
  return {symbolOf(*Location.getScope()->getSubprogram()), Location.getFile(), Location.getLine(),
          Location.getColumn()};
}

Site siteOf(const Function &F) {
  const DISubprogram *Subprogram = F.getSubprogram();
  StringRef Symbol = sourceFunction(F).getName();
  return Subprogram ? Site{Symbol, Subprogram->getFile(), Subprogram->getLine()} : Site{Symbol};
}

Site siteOf(const Instruction &I) {
  const DILocation *Location = I.getDebugLoc().get();
  if (Location && Location->getInlinedAt())
    return siteOf(*Location);
  Site Where = siteOf(*I.getFunction());
  Where.Line = 0;
  return Location
             ? Site{Where.Symbol, Location->getFile(), Location->getLine(), Location->getColumn()}
             : Where;
}

SmallVector<Site, 2> inliningChain(const Instruction &I) {
  SmallVector<Site, 2> Chain;
  const DILocation *Location = I.getDebugLoc().get();
  while (Location && (Location = Location->getInlinedAt()))
    Chain.push_back(siteOf(*Location));
  return Chain;
}

bool isIntrinsicWrapper(const Function &F) {
  if (F.isDeclaration() || !F.hasFnAttribute(Attribute::AlwaysInline) || F.getSubprogram() ||
      !F.hasLocalLinkage() || outlinedSuffix(F.getName()) != StringRef::npos)
    return false;
  // The headers mark them `nodebug`, which only shows in a module that has locations.
  if (const NamedMDNode *Units = F.getParent()->getNamedMetadata("llvm.dbg.cu"))
    if (any_of(Units->operands(), [](const MDNode *Unit) {
          return cast<DICompileUnit>(Unit)->getProducer() != "BMOA";
        }))
      return true;
  std::string Name = displayName(F.getName());
  StringRef Spelled = Name;
  return Spelled.starts_with("_mm") || Spelled.starts_with("__noswap_") ||
         (Spelled.starts_with("v") &&
          (Spelled.contains("_f16") || Spelled.contains("_f32") || Spelled.contains("_f64")));
}

const Function &sourceFunction(const Function &F) {
  const Function *Source = &F;
  // Nested regions are outlined from outlined bodies; the bound guards against a cycle.
  for (unsigned Depth = 0; Depth < 32 && outlinedSuffix(Source->getName()) != StringRef::npos;
       ++Depth) {
    auto Caller = find_if(Source->users(), [&](const User *U) {
      return isa<Instruction>(U) && cast<Instruction>(U)->getFunction() != Source;
    });
    if (Caller == Source->user_end())
      break;
    Source = cast<Instruction>(*Caller)->getFunction();
  }
  return *Source;
}

std::string displayName(StringRef Symbol) {
  if (Symbol.starts_with("_Q"))
    return fortranName(Symbol);
  std::string Name = Symbol.str();
  ItaniumPartialDemangler Demangler;
  if (!Symbol.starts_with("_Z") || Demangler.partialDemangle(Name.c_str()))
    return Name;
  char *Demangled = Demangler.isFunction() ? Demangler.getFunctionName(nullptr, nullptr)
                                           : Demangler.finishDemangle(nullptr, nullptr);
  if (Demangled)
    Name = Demangled;
  std::free(Demangled);
  return Name;
}

} // namespace bmoa
