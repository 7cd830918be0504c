#include "summary/LeafNames.h"

#include "Provenance.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/GlobalValue.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;

namespace bmoa {

void LeafNames::nameInteger(std::string &Label, const Value &Integer) {
  Numbers[Integers.of(Integer)].push_back(&Label);
}

void LeafNames::namePlace(std::string &Label, const Value &Address) {
  const Value &Start = Integers.baseOf(Address);
  Base &Memory = Bases[Integers.of(Start)];
  // The names of literals and lookup tables are numbered across the file.
  const auto *Global = dyn_cast<GlobalValue>(&Start);
  Memory.IsNumbered = !Global || Global->hasPrivateLinkage();
  Memory.Name = !Memory.IsNumbered     ? "@" + demangledName(Start.getName())
                : isa<Argument>(Start) ? "p"
                                       : "m";
  Memory.Places[Integers.of(Address)].push_back(&Label);
}

void LeafNames::nameAccess(std::string &Label, const Value &Address, const Instruction &Access) {
  Label.insert(0, version(Stores[Integers.of(Address)], Access));
  namePlace(Label, Address);
}

std::string LeafNames::nameCall(const std::string &Callee, const CallBase &Call) {
  return Callee + version(Calls[Callee], Call);
}

std::string LeafNames::version(History &Writes, const Instruction &I) const {
  // The bound keeps a function with thousands of branches linear.
  constexpr size_t MostSearched = 64;
  unsigned Count = 0;
  for (auto [Write, Before] : reverse(ArrayRef(Writes).take_back(MostSearched))) {
    if (Dominators.dominates(Write->getParent(), I.getParent())) {
      Count = Before + 1;
      break;
    }
  }
  if (I.mayWriteToMemory())
    Writes.emplace_back(&I, Count);
  return Count ? "'" + utostr(Count) : "";
}

void LeafNames::finish() {
  auto Rank = [](const Labels &Sorted, const std::string &Before, const char *After) {
    unsigned Position = 0;
    for (const auto &[Key, Users] : Sorted) {
      for (std::string *Label : Users)
        Label->insert(0, Before + utostr(Position) + After);
      ++Position;
    }
  };
  Rank(Numbers, "n", "");
  std::map<std::string, unsigned> Counts;
  for (const auto &[Key, Memory] : Bases)
    Rank(Memory.Places,
         Memory.Name + (Memory.IsNumbered ? utostr(Counts[Memory.Name]++) : "") + "[", "]");
}

} // namespace bmoa
