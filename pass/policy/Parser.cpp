// Reads policy files. LLVM's own reader of special-case lists cannot say which entry matched
// last, and accepts any section, entry kind and category without a word.
#include "policy/Policy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace bmoa {
namespace {

constexpr size_t MaxBraceAlternatives = 1024;

Error problem(const Twine &Message) {
  return createStringError(inconvertibleErrorCode(), Message);
}

bool isEscaped(StringRef Text, size_t Position) {
  StringRef Before = Text.take_front(Position);
  return (Before.size() - Before.rtrim('\\').size()) % 2 == 1;
}

size_t findUnescaped(StringRef Text, StringRef Characters, size_t From = 0) {
  size_t Position = Text.find_first_of(Characters, From);
  while (Position != StringRef::npos && isEscaped(Text, Position))
    Position = Text.find_first_of(Characters, Position + 1);
  return Position;
}

/// Trims blanks, but not one that a backslash protects.
StringRef trim(StringRef Text) {
  Text = Text.ltrim();
  size_t End = Text.rtrim().size();
  return Text.take_front(isEscaped(Text, End) ? End + 1 : End);
}

/// A comment is a whole line, or follows a blank and is not the middle of a path.
StringRef dropComment(StringRef Line) {
  for (size_t Hash = Line.find('#'); Hash != StringRef::npos; Hash = Line.find('#', Hash + 1)) {
    StringRef Rest = Line.drop_front(Hash + 1);
    if (Hash == 0 || (isSpace(Line[Hash - 1]) && (Rest.starts_with(" ") || !Rest.contains('/'))))
      return trim(Line.take_front(Hash));
  }
  return Line;
}

Error unknownMechanism(StringRef Name) {
  SmallVector<StringRef> Known;
  for (const MechanismInfo &Mechanism : AllMechanisms) {
    if (Mechanism.Name.edit_distance_insensitive(Name) <= 2)
      return problem("unknown mechanism '" + Name + "'; did you mean '" + Mechanism.Name + "'?");
    if (contains(Switchable, Mechanism.Id))
      Known.push_back(Mechanism.Name);
  }
  return problem("unknown mechanism '" + Name + "'; a policy can switch " + join(Known, ", "));
}

Expected<BmoaMechanisms> mechanismsNamed(StringRef Name) {
  Expected<Pattern> Glob = Pattern::parse(Name.lower());
  if (!Glob)
    return Glob.takeError();
  BmoaMechanisms Named = 0;
  const MechanismInfo *Fixed = nullptr;
  for (const MechanismInfo &Mechanism : AllMechanisms) {
    if (!Glob->matches(Mechanism.Name) ||
        (contains(BMOA_KEPT_BY_STRICT, Mechanism.Id) && !Glob->isLiteral()))
      continue;
    if (contains(Switchable, Mechanism.Id))
      Named |= BMOA_ONLY(Mechanism.Id);
    else
      Fixed = &Mechanism;
  }
  if (Fixed && !Named)
    return problem("a policy cannot switch " + Fixed->Name + "; " +
                   (Fixed->Stage == BMOA_STAGE_LINK ? "link" : "compile") + " with " +
                   (Fixed->OffFlag.empty() ? "-fno-fast-math" : Fixed->OffFlag) + " instead");
  if (!Named)
    return unknownMechanism(Name);
  return Named;
}

Error parseSection(StringRef Line, BmoaMechanisms &Section) {
  if (!Line.ends_with("]"))
    return problem("expected ']' at the end of '" + Line + "'");
  SmallVector<StringRef> Names;
  Line.drop_front().drop_back().split(Names, '|');
  Section = 0;
  for (StringRef Name : Names) {
    // A list in braces is checked name by name, so that a typo in it cannot hide.
    Name = Name.trim();
    SmallVector<StringRef> Listed{Name};
    if (Name.starts_with("{") && Name.ends_with("}") && Name.count('{') == 1)
      Listed = to_vector(split(Name.drop_front().drop_back(), ','));
    for (StringRef One : Listed) {
      Expected<BmoaMechanisms> Named = mechanismsNamed(One.trim());
      if (!Named)
        return Named.takeError();
      Section |= *Named;
    }
  }
  return Error::success();
}

/// Takes `=on` or `=off` from the end. Other equals signs belong to `operator+=` or a path.
Error parseSwitch(StringRef &Text, Entry &E) {
  size_t Equals = Text.rfind('=');
  if (Equals == StringRef::npos || isEscaped(Text, Equals))
    return Error::success();
  StringRef Word = Text.drop_front(Equals + 1).trim();
  if (!all_of(Word, isAlnum) || (Word.empty() && Text.contains("operator")))
    return Error::success();
  E.On = Word.equals_insensitive("on");
  if (!E.On && !Word.equals_insensitive("off"))
    return problem("expected '=on' or '=off', not '=" + Word + "'");
  Text = trim(Text.take_front(Equals));
  return Error::success();
}

Error parsePattern(StringRef Text, StringRef What, std::optional<Pattern> &Into) {
  if (Text.empty())
    return problem("the entry names no " + What);
  return Pattern::parse(Text).moveInto(Into);
}

Error parseFile(StringRef Text, Entry &E) {
  Text = trim(Text);
  while (Text.consume_front("./")) {
  }
  return parsePattern(Text, "file", E.File);
}

Error parseEntry(StringRef Line, Entry &E) {
  auto [Prefix, Text] = Line.split(':');
  std::string Kind = Prefix.trim().lower();
  if (!Line.contains(':') || (Kind != "fun" && Kind != "src" && Kind != "line"))
    return problem("expected [MECHANISM], fun:NAME, src:FILE or line:FILE:NUMBER, not '" + Line +
                   "'");
  if (Error Bad = parseSwitch(Text, E))
    return Bad;
  if (Kind == "src")
    return parseFile(Text, E);
  if (Kind == "line") {
    auto [File, Number] = Text.rsplit(':');
    if (Number.trim().getAsInteger(10, E.Line) || E.Line == 0 || E.Line > INT32_MAX)
      return problem("expected line:FILE:NUMBER with a number from 1, not '" + Line + "'");
    return parseFile(File, E);
  }
  size_t At = findUnescaped(Text, "@");
  if (Error Bad = parsePattern(trim(Text.take_front(At)), "function", E.Function))
    return Bad;
  return At == StringRef::npos ? Error::success() : parseFile(Text.drop_front(At + 1), E);
}

Error parseLine(StringRef Line, const std::string &Origin, BmoaMechanisms &Section,
                std::vector<Entry> &Entries) {
  Line = dropComment(trim(Line));
  if (Line.empty())
    return Error::success();
  if (Line.contains('\0'))
    return problem("this is not a text file");
  if (Line.starts_with("["))
    return parseSection(Line, Section);
  Entry &E = Entries.emplace_back();
  E.Mechanisms = Section;
  E.Origin = Origin;
  return parseEntry(Line, E);
}

} // namespace

Expected<Pattern> Pattern::parse(StringRef Spelling) {
  Pattern Result;
  Result.Text = std::make_unique<std::string>();
  if (findUnescaped(Spelling, "*?[{") == StringRef::npos && !isEscaped(Spelling, Spelling.size())) {
    for (size_t I = 0; I < Spelling.size(); ++I)
      *Result.Text += Spelling[Spelling[I] == '\\' ? ++I : I];
    return Result;
  }
  *Result.Text = Spelling.str();
  if (Error Bad = GlobPattern::create(*Result.Text, MaxBraceAlternatives).moveInto(Result.Glob))
    return problem("bad pattern '" + Spelling + "' (" + toString(std::move(Bad)) +
                   "); a backslash makes the next character literal");
  return Result;
}

Pattern Pattern::lowered() const {
  Pattern Result;
  Result.Text = std::make_unique<std::string>(text().starts_with("_Q") ? *Text : text().lower());
  if (Glob)
    consumeError(GlobPattern::create(*Result.Text, MaxBraceAlternatives).moveInto(Result.Glob));
  return Result;
}

bool Pattern::matchesAny(ArrayRef<std::string> Names) const {
  return any_of(Names, [&](const std::string &Name) { return matches(Name); });
}

Error readPolicy(StringRef Path, std::vector<Entry> &Entries) {
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return problem("cannot read the policy '" + Path + "': " + Buffer.getError().message());
  StringRef Text = (*Buffer)->getBuffer();
  ArrayRef<char> Bytes(Text.data(), Text.size());
  std::string Converted;
  if (hasUTF16ByteOrderMark(Bytes) && convertUTF16ToUTF8String(Bytes, Converted))
    Text = Converted;
  return parsePolicy(Text, Path, Entries);
}

Error parsePolicy(StringRef Text, StringRef Path, std::vector<Entry> &Entries) {
  BmoaMechanisms Section =
      Switchable & ~BMOA_KEPT_BY_STRICT; // as in LLVM's lists, a file begins in [*]
  for (unsigned Number = 1; !Text.empty(); ++Number) {
    StringRef Line = Text.take_until([](char C) { return C == '\n' || C == '\r'; });
    Text = Text.drop_front(Line.size());
    Text.consume_front("\r");
    Text.consume_front("\n");
    Line.consume_front("\xEF\xBB\xBF"); // on any line, as files get concatenated
    std::string Origin = (Path + ":" + Twine(Number)).str();
    if (Error Bad = parseLine(Line, Origin, Section, Entries))
      return problem(Origin + ": " + toString(std::move(Bad)));
  }
  return Error::success();
}

} // namespace bmoa
