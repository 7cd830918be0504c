// Finds the entries that match a place. Each function and file is matched once, and literal
// entries through a table, so that a policy of thousands of lines costs no more than reading it.
#include "policy/Policy.h"

#include "Pipeline.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace bmoa {

void Policy::Matches::add(unsigned Index, const Entry &E) {
  for (const MechanismInfo &Mechanism : AllMechanisms)
    if (contains(E.Mechanisms, Mechanism.Id))
      Last[Mechanism.Id] = std::max(Last[Mechanism.Id], Index + 1);
}

void Policy::Matches::add(const Matches &Other) {
  for (const MechanismInfo &Mechanism : AllMechanisms)
    Last[Mechanism.Id] = std::max(Last[Mechanism.Id], Other.Last[Mechanism.Id]);
}

Policy::Policy(std::vector<Entry> Entries, const Module &M) : M(M), Entries(std::move(Entries)) {
  bool Fortran = isFortran(M);
  for (auto [Position, E] : enumerate(this->Entries)) {
    Mentioned |= E.Mechanisms;
    if (Fortran && E.Function)
      E.Function = E.Function->lowered();
    const std::optional<Pattern> &Key = E.Function ? E.Function : E.File;
    Index &Into = E.Function ? ByFunction : ByFile;
    if (Key && Key->isLiteral())
      Into.Literals[Key->text()].push_back(Position);
    else
      Into.Globs.push_back(Position);
  }
}

void Policy::addCopy(unsigned Copy, std::vector<Entry> Own) {
  Copies[Copy] = std::make_unique<Policy>(std::move(Own), M);
  Mentioned |= Copies[Copy]->Mentioned;
}

Policy &Policy::policyAt(const Site &Where) {
  auto Found = Copies.find(Where.Copy);
  return Found == Copies.end() ? *this : *Found->second;
}

/// A file goes by its spelling, its absolute path, and every tail of that path.
std::vector<std::string> Policy::namesOf(const DIFile *File) const {
  if (!File)
    File = DIFile::get(M.getContext(), M.getSourceFileName(), "");
  std::string Path = Site{"", File}.path();
  std::vector<std::string> Names{File->getFilename().str(), Path};
  for (size_t Slash = Path.find('/'); Slash != std::string::npos; Slash = Path.find('/', Slash + 1))
    Names.push_back(Path.substr(Slash + 1));
  return Names;
}

SmallVector<unsigned> Policy::lookUp(const Index &In, std::optional<Pattern> Entry::*Key,
                                     ArrayRef<std::string> Names) const {
  SmallVector<unsigned> Found;
  for (const std::string &Name : Names)
    append_range(Found, In.Literals.lookup(Name));
  for (unsigned Position : In.Globs)
    if (const std::optional<Pattern> &Glob = Entries[Position].*Key;
        Glob && Glob->matchesAny(Names))
      Found.push_back(Position);
  return Found;
}

const Policy::Matches &Policy::matchFunction(const Site &Where) {
  auto [Cached, IsNew] = FunctionCache[Where.FunctionFile].try_emplace(Where.Symbol);
  if (!IsNew)
    return Cached->second;
  std::vector<std::string> Names = namesOfFunction(Where.Symbol, M);
  for (unsigned Position : lookUp(ByFunction, &Entry::Function, Names)) {
    const Entry &E = Entries[Position];
    if (!E.File || E.File->matchesAny(namesOf(Where.FunctionFile)))
      Cached->second.add(Position, E);
  }
  return Cached->second;
}

const Policy::FileMatches &Policy::matchFile(const DIFile *File) {
  auto [Cached, IsNew] = FileCache.try_emplace(File);
  FileMatches &Found = Cached->second;
  if (IsNew)
    for (unsigned Position : lookUp(ByFile, &Entry::File, namesOf(File))) {
      const Entry &E = Entries[Position];
      (E.Line ? Found.Lines[E.Line] : Found.Whole).add(Position, E);
    }
  return Found;
}

Policy::Matches Policy::match(const Site &Where) {
  Matches Found = matchFunction(Where);
  const FileMatches &File = matchFile(Where.File);
  Found.add(File.Whole);
  if (Where.Line <= INT32_MAX) // `#line` can go higher, into the map's reserved keys
    Found.add(File.Lines.lookup(Where.Line));
  return Found;
}

Setting Policy::settingOf(const Matches &Found, bool LinesOnly) {
  Setting Result;
  for (const MechanismInfo &Mechanism : AllMechanisms) {
    unsigned Last = Found.Last[Mechanism.Id];
    if (!Last || (LinesOnly && !Entries[Last - 1].Line))
      continue;
    Entry &Winner = Entries[Last - 1];
    Winner.Decided = true;
    (Winner.On ? Result.On : Result.Off) |= BMOA_ONLY(Mechanism.Id);
  }
  return Result;
}

Setting Policy::at(const Site &Where) {
  Policy &Own = policyAt(Where);
  return Own.settingOf(Own.match(Where), false);
}

Setting Policy::byLineAt(const Site &Where) {
  Policy &Own = policyAt(Where);
  return Own.settingOf(Own.match(Where), true);
}

void Policy::remarkOnEntries() const {
  // LLVM ties every remark to a function.
  auto Anchor = find_if(M, [](const Function &F) { return !F.isDeclaration(); });
  LLVMContext &Context = M.getContext();
  if (Anchor == M.end() || (!Context.getLLVMRemarkStreamer() &&
                            !Context.getDiagHandlerPtr()->isAnyRemarkEnabled("bmoa")))
    return;
  for (const Entry &E : Entries) {
    const BasicBlock *Block = &Anchor->getEntryBlock();
    if (E.Decided)
      Context.diagnose(OptimizationRemark("bmoa", "Entry", {}, Block)
                       << E.Origin << ": the entry applies to this file");
    else
      Context.diagnose(OptimizationRemarkMissed("bmoa", "Entry", {}, Block)
                       << E.Origin << ": the entry decides nothing in this file");
  }
}

bool Policy::checkWithoutLocations() const {
  StringRef Remedy = "; add -Rpass=bmoa-locations or -g";
  auto Line = find_if(Entries, [](const Entry &E) { return E.Line != 0; });
  if (Line != Entries.end()) {
    reportError(M, Line->Origin + ": a line: entry needs source locations, and '" +
                       M.getSourceFileName() + "' has none" + Remedy);
    return false;
  }
  // All code now counts as written in the main file, whose name flang does not even keep. A pattern
  // for files of the same kind is meant for another compile; any other may be meant for a header.
  std::vector<std::string> Names = namesOf(nullptr);
  StringRef Extension = sys::path::extension(M.getSourceFileName());
  auto Doubtful = find_if(Entries, [&](const Entry &E) {
    return E.File && !E.File->matchesAny(Names) &&
           (Extension.empty() || !E.File->text().ends_with(Extension));
  });
  if (Doubtful != Entries.end())
    reportWarning(M, Doubtful->Origin + ": without source locations this entry is only compared " +
                         "with '" + M.getSourceFileName() + "'" + Remedy);
  return true;
}

} // namespace bmoa
