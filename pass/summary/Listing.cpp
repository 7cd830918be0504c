// Writes a graph of terms as statements, in an order that depends only on what they compute.
#include "summary/Origins.h"
#include "summary/Terms.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

#include <map>
#include <set>
#include <unordered_map>

using namespace llvm;

namespace bmoa {
namespace {

constexpr size_t LongestExpression = 64;

bool isChoice(const Term &T) {
  return T.Kind == Term::Either || T.Kind == Term::Carried;
}

/// Longer chains first, then names, then numbers: `(a + b) + c`, `x * 2`.
bool precedes(const Term *A, const Term *B) {
  auto Key = [](const Term *T) {
    return std::make_tuple(-int(T->Height), T->Kind == Term::Number, StringRef(T->Label), T->Hash);
  };
  return Key(A) < Key(B);
}

void sortInputs(Term &T) {
  if (isChoice(T)) {
    llvm::sort(T.Inputs, precedes);
    T.Inputs.erase(llvm::unique(T.Inputs, [](Term *A, Term *B) { return A->Hash == B->Hash; }),
                   T.Inputs.end());
  } else if (T.Kind == Term::Computed && T.Op.commutes() && precedes(T.Inputs[1], T.Inputs[0])) {
    std::swap(T.Inputs[0], T.Inputs[1]);
  }
}

uint64_t ownHash(const Term &T) {
  return scramble(hashOf(T.Label + T.Op.Name + T.Type + T.Flags) + T.Kind + 8 * T.Op.Kind +
                  128 * T.Fusible + 256 * T.NegatesProduct + 512 * T.Op.Detail);
}

/// Equal for any order of the inputs where their order means nothing.
template <typename Getter> uint64_t combine(uint64_t Hash, const Term &T, Getter HashOf) {
  SmallVector<uint64_t, 4> Inputs(map_range(T.Inputs, HashOf));
  if (isChoice(T)) {
    llvm::sort(Inputs);
    Inputs.erase(llvm::unique(Inputs), Inputs.end());
    if (T.Kind == Term::Either && Inputs.size() == 1)
      return Inputs[0];
  } else if (T.Op.commutes() && Inputs[1] < Inputs[0]) {
    std::swap(Inputs[0], Inputs[1]);
  }
  for (uint64_t Input : Inputs)
    Hash = scramble(Hash + Input);
  return Hash;
}

/// Values carried round loops start out alike, and each round tells more of them apart.
void hashTerms(Terms &Graph) {
  constexpr unsigned MostRounds = 64;
  auto HashOf = [](const Term *T) { return T->Hash; };
  size_t Distinct = 0;
  for (unsigned Round = 0; Round < MostRounds; ++Round) {
    for (Term &T : Graph)
      if (T.Kind != Term::Carried)
        T.Hash = combine(ownHash(T), T, HashOf);
    std::vector<std::pair<Term *, uint64_t>> Next;
    std::set<uint64_t> Classes;
    for (Term &T : Graph)
      if (T.Kind == Term::Carried)
        Classes.insert(Next.emplace_back(&T, combine(ownHash(T), T, HashOf)).second);
    if (std::exchange(Distinct, Classes.size()) == Classes.size())
      break;
    for (auto [T, Hash] : Next)
      T->Hash = Hash;
  }
}

/// Points every use at one term of each hash, with its inputs in their canonical order.
void mergeEqualTerms(Terms &Graph) {
  std::unordered_map<uint64_t, Term *> First;
  auto Merge = [&](Term &T) {
    for (Term *&Input : T.Inputs)
      Input = First[Input->Hash];
    sortInputs(T);
  };
  for (Term &T : Graph) {
    First.try_emplace(T.Hash, &T);
    if (T.Kind == Term::Carried)
      continue;
    Merge(T);
    for (const Term *Input : T.Inputs)
      T.Height = std::max(T.Height, Input->Height + 1);
  }
  for (Term &T : Graph)
    if (T.Kind == Term::Carried)
      Merge(T);
}

/// Evaluates the graph on integers modulo 2^64, where regrouping is exact. With `Rounds`, each
/// result is scrambled as a stand-in for rounding, and a fused operation still rounds twice.
class Evaluator {
public:
  explicit Evaluator(bool Rounds) : Rounds(Rounds) {}

  uint64_t digest(const Terms &Graph) {
    for (const Term &T : Graph)
      if (T.Kind != Term::Carried)
        Values[&T] = evaluate(T);
    std::set<uint64_t> Results;
    for (const Term &T : Graph)
      if (T.Kind == Term::Sink || T.Kind == Term::Carried)
        Results.insert(evaluate(T));
    uint64_t Digest = 0;
    for (uint64_t Result : Results)
      Digest = scramble(Digest + Result);
    return Digest;
  }

private:
  uint64_t valueOf(const Term *T) const {
    return T->Kind == Term::Carried ? hashOf(T->Type) : Values.lookup(T);
  }

  /// Keeps the symmetry of signs, as rounding does.
  uint64_t round(uint64_t Exact) const {
    return !Rounds ? Exact : int64_t(Exact) < 0 ? -scramble(-Exact) : scramble(Exact);
  }

  uint64_t evaluate(const Term &T) const {
    auto In = [&](unsigned Position) { return valueOf(T.Inputs[Position]); };
    if (T.Kind == Term::Number)
      return T.Label[0] == '-' ? -hashOf(T.Label.substr(1)) : hashOf(T.Label);
    if (T.Op.isCall("fma") || T.Op.isCall("fmuladd"))
      return round(round((T.NegatesProduct ? -In(0) : In(0)) * In(1)) + In(2));
    switch (T.Op.Kind) {
    case Operation::Add:
      return round(In(0) + In(1));
    case Operation::Subtract:
      return round(In(0) - In(1));
    case Operation::Multiply:
      return round(In(0) * In(1));
    case Operation::Divide:
      return round(In(0) * scramble(In(1)));
    case Operation::Negate:
      return -In(0);
    default:
      // Odd, or a long product would become zero.
      return combine(hashOf(T.Label + T.Op.Name), T, [&](Term *I) { return valueOf(I); }) | 1;
    }
  }

  bool Rounds;
  DenseMap<const Term *, uint64_t> Values;
};

class Writer {
public:
  std::vector<Statement> run(const Terms &Graph) {
    // Copies that passes make of a statement share its place in the source.
    std::map<std::pair<StringRef, uint64_t>, std::pair<const Term *, std::set<uint64_t>>> Sinks;
    for (const Term &T : Graph) {
      if (T.Kind != Term::Sink)
        continue;
      auto &[Sink, Places] = Sinks[{T.Label, T.Hash}];
      Sink = Sink ? Sink : &T;
      if (StringRef(T.Label).ends_with("= ") && T.Where.Line)
        Places.insert(uint64_t(T.Where.Line) << 32 | T.Where.Column);
    }
    size_t Defined = 0;
    for (const auto &[Key, Copies] : Sinks) {
      Uses[Copies.first] = Copies.second.size();
      order(*Copies.first);
      // A loop's value is defined after the statement that first uses it.
      while (Defined < LoopValues.size())
        order(*LoopValues[Defined++]);
    }
    for (const Term *T : Order)
      write(*T);
    return std::move(Statements);
  }

private:
  /// Post-order without recursion: chains of operations can be very long.
  void order(const Term &Root) {
    std::vector<std::pair<const Term *, unsigned>> Stack{{&Root, 0}};
    while (!Stack.empty()) {
      auto &[T, Next] = Stack.back();
      if (Next == T->Inputs.size()) {
        Order.push_back(T);
        Stack.pop_back();
        continue;
      }
      const Term *Input = T->Inputs[Next++];
      if (Uses[Input]++)
        continue;
      if (Input->Kind == Term::Carried) {
        Written[Input].Value = {"r" + utostr(LoopValues.size())};
        LoopValues.push_back(Input);
      } else {
        Stack.emplace_back(Input, 0);
      }
    }
  }

  struct Expression {
    Formula Value;
    std::vector<std::pair<std::string, Site>> Parts;
  };

  Expression spell(const Term &T) {
    Expression Result;
    SmallVector<Formula, 3> Inputs;
    for (const Term *Input : T.Inputs) {
      Inputs.push_back(Written[Input].Value);
      append_range(Result.Parts, std::exchange(Written[Input].Parts, {}));
    }
    if (T.NegatesProduct)
      Inputs[0] = format({Operation::Negate, "-"}, Inputs[0]);
    if (T.Kind == Term::Sink)
      Result.Value = {T.Label + Inputs[0].Text};
    else
      Result.Value = format(isChoice(T) ? Operation{Operation::Call, "either"} : T.Op, Inputs);
    if (T.Fusible)
      Result.Value = format({Operation::Call, "fusible"}, Result.Value);
    if (!T.Flags.empty())
      Result.Value = {"(" + Result.Value.Text + ")" + T.Flags};
    Result.Parts.emplace_back(Result.Value.Text, T.Where);
    return Result;
  }

  void write(const Term &T) {
    if (T.Kind == Term::Leaf || T.Kind == Term::Number) {
      Written[&T].Value = {T.Label, T.Label[0] == '-' ? Formula::Prefix : Formula::Atom};
      return;
    }
    Expression Result = spell(T);
    std::string Text = Result.Value.Text;
    if (T.Kind == Term::Sink) {
      if (StringRef(T.Label).ends_with("= "))
        Text = T.Type + " " + Text + (Uses[&T] > 1 ? " (" + utostr(Uses[&T]) + " times)" : "");
    } else if (T.Kind == Term::Carried) {
      Text = T.Type + " " + Written[&T].Value.Text + " = " + Text;
    } else if (Uses[&T] > 1 || Text.size() > LongestExpression) {
      Written[&T].Value = {"t" + utostr(Temporaries++)};
      Text = T.Type + " " + Written[&T].Value.Text + " = " + Text;
    } else {
      Written[&T] = std::move(Result);
      return;
    }
    Statements.push_back({std::move(Text), std::move(Result.Parts)});
  }

  std::vector<const Term *> Order, LoopValues;
  DenseMap<const Term *, unsigned> Uses;
  DenseMap<const Term *, Expression> Written;
  unsigned Temporaries = 0;
  std::vector<Statement> Statements;
};

} // namespace

Dataflow listTerms(Terms Graph) {
  hashTerms(Graph);
  mergeEqualTerms(Graph);
  return {Writer().run(Graph), Evaluator(true).digest(Graph), Evaluator(false).digest(Graph)};
}

} // namespace bmoa
