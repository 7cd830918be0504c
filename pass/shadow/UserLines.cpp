#include "shadow/UserLines.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace bmoa {
namespace {

/// A library's file is not below the unit's folder, and has at most one folder in common with it,
/// as /usr/include has with /usr/src.
bool isOfLibrary(const Site &Where, const Function &F) {
  constexpr unsigned RootAndOneFolder = 2;
  if (!Where.File || !F.getSubprogram())
    return false;
  std::string Path = Where.path();
  std::string Unit = Site{"", F.getSubprogram()->getUnit()->getFile()}.path();
  StringRef Folder = sys::path::parent_path(Unit);
  auto Own = sys::path::begin(Folder);
  auto Other = sys::path::begin(Path);
  unsigned Shared = 0;
  for (; Own != sys::path::end(Folder) && Other != sys::path::end(Path) && *Own == *Other;
       ++Own, ++Other)
    ++Shared;
  return Own != sys::path::end(Folder) && Shared <= RootAndOneFolder;
}

bool isOfLibrary(const Function &F) {
  return !F.isDeclaration() && isOfLibrary(siteOf(F), F);
}

/// Without template arguments, which in Eigen take hundreds of characters.
std::string shortName(StringRef Symbol, const Module &M) {
  std::string Name;
  unsigned Depth = 0;
  for (char Letter : displayName(Symbol, M)) {
    if (Letter == '<' && (Depth || !StringRef(Name).ends_with("operator")))
      ++Depth;
    else if (Letter == '>' && Depth)
      --Depth;
    else if (!Depth)
      Name += Letter;
  }
  return Name;
}

} // namespace

UserLines::UserLines(Function &F, IRBuilderBase &B, Runtime &Tables) : F(F), B(B), Tables(Tables) {
  if (!isOfLibrary(F))
    return;
  IRBuilder<> Entry(F.getEntryBlock().getTerminator());
  Value *Field = callField(Entry, offsetof(BmoaCall, user_line));
  Caller = Entry.CreateLoad(Entry.getPtrTy(), Field);
  Entry.CreateStore(Constant::getNullValue(Entry.getPtrTy()), Field);
}

Value *UserLines::siteOf(const Instruction &I) {
  Site Own = bmoa::siteOf(I);
  if (!isOfLibrary(Own, F))
    return Tables.site(Own, "");
  StringRef Inside = Own.Symbol;
  for (const Site &Outer : inliningChain(I)) {
    if (!isOfLibrary(Outer, F))
      return Tables.site(Outer, shortName(Inside, *F.getParent()));
    Inside = Outer.Symbol;
  }
  Value *InLibrary = Tables.site(Own, "");
  return Caller ? B.CreateSelect(B.CreateIsNull(Caller), InLibrary, Caller) : InLibrary;
}

void UserLines::noteCall(CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !isOfLibrary(*Callee))
    return;
  IRBuilderBase::InsertPointGuard Guard(B);
  B.SetInsertPoint(&Call);
  Site Own = bmoa::siteOf(Call);
  Value *Line = isOfLibrary(Own, F)
                    ? siteOf(Call)
                    : Tables.site(Own, shortName(Callee->getName(), *F.getParent()));
  B.CreateStore(Line, callField(B, offsetof(BmoaCall, user_line)));
  Call.removeFnAttr(Attribute::Memory);
}

} // namespace bmoa
