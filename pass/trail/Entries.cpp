#include "trail/Entries.h"

#include "Mechanisms.h"
#include "Pipeline.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Remarks/RemarkStreamer.h"

using namespace llvm;

namespace bmoa {
namespace {

constexpr const char *PassName = "bmoa";
using Field = DiagnosticInfoOptimizationBase::Argument;

SmallVector<StringRef> namesOf(BmoaMechanisms Set) {
  SmallVector<StringRef> Names;
  for (const MechanismInfo &Mechanism : AllMechanisms)
    if (contains(Set, Mechanism.Id))
      Names.push_back(Mechanism.Name);
  return Names;
}

std::pair<bool, size_t> obscurity(const TrailEntry &Step) {
  return {StringRef(Step.Before).contains("..."), Step.Before.size()};
}

std::string placeOf(const TrailEntry &Step) {
  if (const DILocation *At = Step.Location)
    return join_items(":", At->getFilename(), utostr(At->getLine()), utostr(At->getColumn()));
  return join_items("\n", Step.Symbol, Step.Before, Step.After);
}

/// LLVM ties every remark to a function. The holder may have been inlined away since.
const Function *anchorOf(const TrailEntry &Step, const Module &M) {
  const Function *Holder = M.getFunction(Step.Holder);
  if (Holder && !Holder->empty())
    return Holder;
  auto First = find_if(M, [](const Function &F) { return !F.empty(); });
  return First == M.end() ? nullptr : &*First;
}

/// in scale, inlined into main at sum.c:30
void addFunctions(OptimizationRemark &Remark, const TrailEntry &Step, const Module &M) {
  const DILocation *Outermost = Step.Location;
  while (Outermost && Outermost->getInlinedAt())
    Outermost = Outermost->getInlinedAt();
  bool IsInlined = Outermost != Step.Location;
  StringRef Writer = IsInlined       ? siteOf(*Step.Location).Symbol
                     : Step.Location ? Step.Holder
                                     : Step.Symbol;
  Remark << " in " << Field("SourceFunction", displayName(Writer, M));
  if (!IsInlined)
    return;
  Remark << ", inlined into " << Field("CallerFunction", displayName(Step.Holder, M));
  if (Outermost->getLine())
    Remark << " at " << Field("CallerFile", Outermost->getFilename()) << ":"
           << Field("CallerLine", Outermost->getLine());
}

} // namespace

TrailEntry::TrailEntry(StringRef Pass, const Rewrite &Step, const Function &In)
    : Symbol(Step.Where.Symbol), Holder(In.getName()),
      File(sourcePath(Step.Where, *In.getParent())), Line(Step.Where.Line),
      Column(Step.Where.Column), Location(Step.Where.Location), Pass(Pass),
      Mechanisms(Step.Mechanisms), Confirmation(Step.Confirmation), Product(Step.Product) {
  if (Speller::isClear(Step.Before) && Speller::isClear(Step.After))
    std::tie(Before, After) = std::tie(Step.Before, Step.After);
  for (StringRef Author : Step.Authors)
    if (Author != Step.Where.Symbol)
      Partners.insert(validUTF8(Author));
}

json::Value toJSON(const TrailEntry &Step) {
  json::Object Object{{"symbol", validUTF8(Step.Symbol)},
                      {"file", validUTF8(Step.File)},
                      {"line", Step.Line},
                      {"pass", Step.Pass},
                      {"mechanisms", json::Array(namesOf(Step.Mechanisms))}};
  if (!Step.Partners.empty())
    Object["partners"] = json::Array(Step.Partners);
  const std::pair<StringRef, StringRef> Texts[] = {{"before", Step.Before},
                                                   {"after", Step.After},
                                                   {"remark", Step.Remark},
                                                   {"confirmation", Step.Confirmation}};
  for (auto [Key, Text] : Texts)
    if (!Text.empty())
      Object[Key] = validUTF8(Text);
  return Object;
}

raw_ostream &operator<<(raw_ostream &Out, const TrailEntry &Step) {
  Out << Step.Symbol << (Step.Line ? ":" + utostr(Step.Line) : "") << ": " << Step.Pass << ": ";
  if (!Step.Remark.empty())
    return Out << "remark: " << Step.Remark << "\n";
  if (!Step.After.empty())
    Out << Step.Before << "  ->  " << Step.After << "  ";
  return Out << "[" << join(namesOf(Step.Mechanisms), ", ") << "]"
             << (Step.Confirmation.empty() ? "\n" : " (predicted)\n");
}

void EntryList::add(const TrailEntry &New) {
  std::string Key =
      join_items("\n", New.File, New.Symbol, New.Pass, utostr(New.Line), utostr(New.Column),
                 utostr(New.Mechanisms), New.Remark, New.Line ? "" : New.Before + New.After);
  auto [Known, IsNew] = Seen.try_emplace(Key, Entries.size());
  if (IsNew) {
    Held[New.Holder].push_back(Entries.size());
    Entries.push_back(New);
  }
  TrailEntry &Kept = Entries[Known->second];
  // Of the copies in the final IR, the plainest is closest to the source.
  if (!New.Before.empty() &&
      (Kept.Before.empty() || (!New.Confirmation.empty() && obscurity(New) < obscurity(Kept))))
    std::tie(Kept.Before, Kept.After) = std::tie(New.Before, New.After);
  Kept.Partners.insert(New.Partners.begin(), New.Partners.end());
}

SmallVector<const TrailEntry *> EntryList::heldBy(StringRef Function) const {
  return map_to_vector<6>(Held.lookup(Function), [&](size_t Index) { return &Entries[Index]; });
}

bool Announcer::isWanted(LLVMContext &Context) {
  remarks::RemarkStreamer *Record = Context.getMainRemarkStreamer();
  return Context.getDiagHandlerPtr()->isPassedOptRemarkEnabled(PassName) ||
         (Record && Record->matchesFilter(PassName));
}

void Announcer::expect(const TrailEntry &MultiplyAdd) {
  Wordings.try_emplace(placeOf(MultiplyAdd), MultiplyAdd);
}

/// reciprocal in crates: InstCombine rewrites x / 49  ->  x * 0.0204082
void Announcer::announce(const TrailEntry &Step, const Module &M, bool IsCertain) {
  const DILocation *At = Step.Location;
  std::string Place = placeOf(Step);
  // The back end finds the vectorizer's calls of a library again.
  StringRef Pass = contains(Step.Mechanisms, BMOA_VECTOR_LIBRARY) ? StringRef() : Step.Pass;
  const Function *Anchor = anchorOf(Step, M);
  if (!Anchor || Step.Product == Exactness::Exact ||
      !Seen.insert(join_items("\n", Place, Pass, utostr(Step.Mechanisms))).second)
    return;
  OptimizationRemark Remark(PassName, IsCertain ? "Rewrite" : "PossibleRewrite",
                            At                     ? DiagnosticLocation(DebugLoc(At))
                            : siteOf(*Anchor).Line ? DiagnosticLocation(Anchor->getSubprogram())
                                                   : DiagnosticLocation(),
                            &Anchor->getEntryBlock());
  Remark << Field("Mechanisms", join(namesOf(Step.Mechanisms), ", "));
  addFunctions(Remark, Step, M);
  Remark << ": " << Field("Rewriter", Step.Pass) << (IsCertain ? " rewrites " : " may rewrite ");
  auto Written = Step.Pass == FrontEnd ? Wordings.find(Place) : Wordings.end();
  const TrailEntry &Text = Written == Wordings.end() || !contains(Step.Mechanisms, BMOA_CONTRACTION)
                               ? Step
                               : Written->second;
  if (Text.Before.empty())
    Remark << "an expression";
  else
    Remark << Field("Before", Text.Before) << "  ->  " << Field("After", Text.After);
  if (Step.Product == Exactness::ExactInRange)
    Remark << ", which differs only on overflow or underflow";
  M.getContext().diagnose(Remark);
}

} // namespace bmoa
