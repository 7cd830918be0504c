#include "Provenance.h"

#include "abi/abi.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace bmoa {
namespace {

constexpr StringLiteral StandInProducer = "BMOA";

/// Where the suffix begins that clang or flang gives to an outlined body.
size_t outlinedSuffix(StringRef Symbol) {
  return std::min({Symbol.find(".omp_"), Symbol.find(".omp."), Symbol.find("..omp_par")});
}

StringRef sourceSymbol(StringRef Symbol) {
  Symbol = Symbol.split(BMOA_SCREEN_MARK).first;
  size_t Suffix = outlinedSuffix(Symbol);
  return Suffix == 0 ? Symbol : Symbol.take_front(Suffix);
}

StringRef symbolOf(const DISubprogram &Subprogram) {
  StringRef Linkage = Subprogram.getLinkageName();
  return sourceSymbol(Linkage.empty() ? Subprogram.getName() : Linkage);
}

unsigned copyOf(const DISubprogram &Subprogram) {
  unsigned Copy = 0;
  return Subprogram.getLinkageName().split(BMOA_SCREEN_MARK).second.getAsInteger(10, Copy) ? 0
                                                                                           : Copy;
}

/// Passes name their clones by adding to the symbol, as in f.specialized.1.
StringRef definedSymbol(const Function &F) {
  if (const DISubprogram *Subprogram = F.getSubprogram()) {
    StringRef Symbol = symbolOf(*Subprogram), Rest = F.getName();
    if (copyOf(*Subprogram) ||
        (outlinedSuffix(Symbol) != 0 && Rest.consume_front(Symbol) && Rest.starts_with(".")))
      return Symbol;
  }
  return sourceFunction(F).getName();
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
  Builder.createCompileUnit(dwarf::DW_LANG_C, File, StandInProducer, true, "", 0, "",
                            DICompileUnit::NoDebug);
  DISubroutineType *Type = Builder.createSubroutineType(Builder.getOrCreateTypeArray({}));
  for (Function *F : Functions) {
    DISubprogram *Subprogram =
        Builder.createFunction(File, F->getName(), trackedSymbol(*F), File, 0, Type, 0,
                               DINode::FlagZero, DISubprogram::SPFlagDefinition);
    F->setSubprogram(Subprogram);
    // The column tells these from the empty location that passes give to merged instructions.
    for (Instruction &I : instructions(*F))
      I.setDebugLoc(DILocation::get(M.getContext(), 0, 1, Subprogram));
  }
  Builder.finalize();
  if (!M.getModuleFlag("Debug Info Version"))
    M.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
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

std::string sourcePath(const Site &Where, const Module &M) {
  return Where.File ? Where.path()
                    : Site{"", DIFile::get(M.getContext(), M.getSourceFileName(), "")}.path();
}

bool hasSourceLocations(const Module &M) {
  const NamedMDNode *Units = M.getNamedMetadata("llvm.dbg.cu");
  return Units && any_of(Units->operands(), [](const MDNode *Unit) {
           return cast<DICompileUnit>(Unit)->getProducer() != StandInProducer;
         });
}

void trackOrigins(Module &M) {
  // In a module with locations, a function without them is `nodebug` and takes its caller's.
  bool HasLocations = hasSourceLocations(M);
  SmallVector<Function *> Unlocated;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    if (DISubprogram *Subprogram = F.getSubprogram()) {
      std::string Symbol = trackedSymbol(F);
      if (!copyOf(*Subprogram) && symbolOf(*Subprogram) != sourceSymbol(Symbol))
        Subprogram->replaceLinkageName(MDString::get(M.getContext(), Symbol));
    } else if (!HasLocations && !isIntrinsicWrapper(F)) {
      Unlocated.push_back(&F);
    }
  }
  if (!Unlocated.empty())
    addStandInLocations(M, Unlocated);
}

void markAsCopy(Function &Clone, const Function &Original, unsigned Copy) {
  if (DISubprogram *Subprogram = Clone.getSubprogram())
    Subprogram->replaceLinkageName(MDString::get(
        Clone.getContext(),
        (symbolOf(*Original.getSubprogram()) + BMOA_SCREEN_MARK + Twine(Copy)).str()));
}

Site siteOf(const DILocation &Location) {
  const DISubprogram &Subprogram = *Location.getScope()->getSubprogram();
  return {symbolOf(Subprogram), Location.getFile(),   Location.getLine(),
          Location.getColumn(), Subprogram.getFile(), copyOf(Subprogram)};
}

Site siteOf(const Function &F) {
  const DISubprogram *Subprogram = F.getSubprogram();
  if (!Subprogram)
    return {sourceFunction(F).getName()};
  return {definedSymbol(F),      Subprogram->getFile(), Subprogram->getLine(), 0,
          Subprogram->getFile(), copyOf(*Subprogram)};
}

Site siteOf(const Instruction &I) {
  const DILocation *Location = I.getDebugLoc().get();
  Site Where = Location ? siteOf(*Location) : siteOf(*I.getFunction());
  if (!Location)
    Where.Line = 0;
  else if (!Location->getInlinedAt())
    Where.Symbol = definedSymbol(*I.getFunction());
  return Where;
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
      !F.hasLocalLinkage() || isOutlined(F))
    return false;
  // The headers mark them `nodebug`, which only shows in a module that has locations.
  if (hasSourceLocations(*F.getParent()))
    return true;
  std::string Name = displayName(F.getName());
  StringRef Spelled = Name;
  return Spelled.starts_with("_mm") || Spelled.starts_with("__noswap_") ||
         (Spelled.starts_with("v") &&
          (Spelled.contains("_f16") || Spelled.contains("_f32") || Spelled.contains("_f64")));
}

Function *calledWrapper(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee != I.getFunction() && isIntrinsicWrapper(*Callee) ? Callee : nullptr;
}

bool isOutlined(const Function &F) {
  return outlinedSuffix(F.getName()) != StringRef::npos;
}

const Function &sourceFunction(const Function &F) {
  const Function *Source = &F;
  // Nested regions are outlined from outlined bodies; the bound guards against a cycle.
  for (unsigned Depth = 0; Depth < 32 && isOutlined(*Source); ++Depth) {
    auto Caller = find_if(Source->users(), [&](const User *U) {
      return isa<Instruction>(U) && cast<Instruction>(U)->getFunction() != Source;
    });
    if (Caller == Source->user_end())
      break;
    Source = cast<Instruction>(*Caller)->getFunction();
  }
  return *Source;
}

} // namespace bmoa
