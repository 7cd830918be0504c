#include "trail/Wording.h"

#include "summary/Expression.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace bmoa {
namespace {

constexpr size_t MaxText = 60;

bool isInName(char C) {
  return isAlnum(C) || C == '_' || C == '$' || !isASCII(C);
}

/// These take the brackets at one end of the text, with what they hold, if they close in it.
bool consumeGroup(StringRef &Rest) {
  int Depth = 0;
  for (size_t Length = 1; Length <= Rest.size(); ++Length) {
    char C = Rest[Length - 1];
    Depth += int(C == '(' || C == '[') - int(C == ')' || C == ']');
    if (Depth > 0)
      continue;
    Rest = Rest.drop_front(Length > 1 ? Length : 0);
    return Length > 1;
  }
  return false;
}

bool consumeGroupBack(StringRef &Rest) {
  int Depth = 0;
  for (size_t Length = 1; Length <= Rest.size(); ++Length) {
    char C = Rest[Rest.size() - Length];
    Depth += int(C == ')' || C == ']') - int(C == '(' || C == '[');
    if (Depth > 0)
      continue;
    Rest = Rest.drop_back(Length > 1 ? Length : 0);
    return Length > 1;
  }
  return false;
}

/// Drops a chain such as `p->a[i].x` from the start. Fails if it is cut off.
bool consumeChain(StringRef &Rest) {
  do {
    size_t Size = Rest.size();
    Rest = Rest.drop_while(isInName);
    while (consumeGroup(Rest))
      ;
    if (Rest.size() == Size)
      return false;
  } while (Rest.consume_front(".") || Rest.consume_front("->") || Rest.consume_front("::"));
  return Rest.ltrim().find_first_of("([.") != 0;
}

bool consumeMemberBack(StringRef &Rest) {
  return Rest.consume_back(".") || Rest.consume_back("->") || Rest.consume_back("::");
}

bool consumeChainBack(StringRef &Rest) {
  do {
    size_t Size = Rest.size();
    while (consumeGroupBack(Rest))
      ;
    while (!Rest.empty() && isInName(Rest.back()))
      Rest = Rest.drop_back();
    if (Rest.size() == Size)
      return false;
  } while (consumeMemberBack(Rest));
  return !Rest.ends_with(">");
}

StringRef between(StringRef Left, const char *End) {
  return {Left.end(), size_t(End - Left.end())};
}

/// The `a[i]` of `a[i] += x`, which is loaded at the place of the operator.
StringRef targetBefore(StringRef Left) {
  Left = Left.rtrim();
  const char *End = Left.end();
  return consumeChainBack(Left) ? between(Left.rtrim('*'), End) : "";
}

/// A front end places a load at its star or at one of its names.
StringRef operandAround(StringRef Left, StringRef Right) {
  if (!Left.empty() && isInName(Left.back()))
    return "";
  Right = Right.ltrim('*');
  if (!consumeChain(Right) || (consumeMemberBack(Left) && !consumeChainBack(Left)))
    return "";
  return between(Left, Right.begin());
}

/// The front end places `c ? a : b` at `c`, and in C++ it may load from the chosen address.
bool hasOwnWords(const Instruction &I) {
  return isa<CallBase>(I) || (isa<LoadInst>(I) && !isa<PHINode, SelectInst>(I.getOperand(0)));
}

} // namespace

StringRef SourceWords::textAt(const Site &Where, bool IsAlone) {
  if (!Where.File || !Where.Line || !Where.Column)
    return "";
  auto [Buffer, IsNew] = Buffers.try_emplace(Where.File, 0);
  if (std::string Path = IsNew ? Where.path() : ""; IsNew && sys::fs::is_regular_file(Path))
    if (auto Content = MemoryBuffer::getFile(Path))
      Buffer->second = Sources.AddNewSourceBuffer(std::move(*Content), SMLoc());
  if (!Buffer->second)
    return "";
  const char *At =
      Sources.FindLocForLineAndColumn(Buffer->second, Where.Line, Where.Column).getPointer();
  if (!At)
    return "";
  StringRef File = Sources.getMemoryBuffer(Buffer->second)->getBuffer();
  StringRef Left = StringRef(At - (Where.Column - 1), Where.Column - 1).take_back(2 * MaxText);
  StringRef Right = File.substr(At - File.begin(), 2 * MaxText).split('\n').first;
  bool Assigns = Right.size() > 1 && Right[1] == '=' && StringRef("+-*/").contains(Right[0]);
  StringRef Text = Assigns ? targetBefore(Left) : IsAlone ? operandAround(Left, Right) : "";
  return Text.size() <= MaxText ? Text : "";
}

void SourceWords::read(const Function &F) {
  SmallVector<const Instruction *> Operations;
  SmallVector<std::pair<const Instruction *, const Instruction *>> Uses;
  std::map<Place, unsigned> Crowd;
  for (const Instruction &I : instructions(F)) {
    Operands Inputs, Unused;
    std::optional<Operation> Op = operationOf(I, Inputs);
    if (!Op)
      continue;
    Operations.push_back(&I);
    Crowd[placeOf(siteOf(I))] += Op->Kind != Operation::Convert;
    for (const Value *Input : Inputs)
      if (const auto *Leaf = dyn_cast<Instruction>(Input); Leaf && !operationOf(*Leaf, Unused)) {
        ++Crowd[placeOf(siteOf(*Leaf))];
        Uses.emplace_back(Leaf, &I);
      }
  }

  DenseMap<const Value *, Wording::Texts *> ExpressionOf;
  for (const Instruction *I : reverse(Operations)) {
    Wording::Texts *Outer = I->use_empty() ? nullptr : ExpressionOf.lookup(I->user_back());
    Places[placeOf(siteOf(*I))].Expression = ExpressionOf[I] =
        Outer ? Outer : &Expressions.emplace_back();
  }
  for (auto [Leaf, User] : Uses) {
    Site Where = siteOf(*Leaf);
    StringRef Text = hasOwnWords(*Leaf) ? textAt(Where, Crowd[placeOf(Where)] == 1) : "";
    if (Text.empty() || (isa<CallBase>(Leaf) && !Text.ends_with(")") && !Text.ends_with("]")))
      continue;
    Wording &Own = Places[placeOf(Where)];
    Own.Text = Text;
    Own.Opcode = Leaf->getOpcode();
    Places[placeOf(siteOf(*User))].Operands.push_back(Text);
    ExpressionOf[User]->push_back(Text);
  }
}

const Wording *SourceWords::at(const Site &Where) const {
  auto Found = Places.find(placeOf(Where));
  return Found == Places.end() ? nullptr : &Found->second;
}

} // namespace bmoa
