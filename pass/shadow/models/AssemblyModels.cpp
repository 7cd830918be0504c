// The inline assembly that numerical libraries use to steer the compiler: empty barriers, and
// single instructions on registers.
#include "shadow/models/Model.h"

#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace bmoa {
namespace {

struct Statement {
  explicit Statement(const CallBase &Call);

  StringRef Mnemonic;
  /// The value that each operand has beforehand, destination first; null for a mere output.
  SmallVector<Value *> Operands;
  bool IsUnderstood = true;
};

/// The value of operand $Number on entry. Operand 0 is the only output.
Value *inputOf(const CallBase &Call, unsigned Number) {
  InlineAsm::ConstraintInfoVector Constraints =
      cast<InlineAsm>(Call.getCalledOperand())->ParseConstraints();
  if (Number == 0) {
    const InlineAsm::ConstraintInfo &Output = Constraints[0];
    Number = Output.isMultipleAlternative ? Output.multipleAlternatives[0].MatchingInput
                                          : Output.MatchingInput;
  }
  Value *Input = Number - 1 < Call.arg_size() ? Call.getArgOperand(Number - 1) : nullptr;
  return Input && Input->getType() == Call.getType() ? Input : nullptr;
}

Statement::Statement(const CallBase &Call) {
  const auto *Assembly = cast<InlineAsm>(Call.getCalledOperand());
  StringRef Text = StringRef(Assembly->getAsmString()).trim();
  IsUnderstood =
      !Text.contains('\n') && !Text.contains(';') && Assembly->getDialect() == InlineAsm::AD_ATT;
  if (Text.empty() || Text.starts_with("#") || Text.starts_with("//"))
    return;
  std::tie(Mnemonic, Text) = getToken(Text);
  if (!isNumber(&Call))
    return;
  SmallVector<unsigned> Numbers;
  for (StringRef Operand : split(Text, ',')) {
    Operand = Operand.trim();
    IsUnderstood &= Operand.consume_front("$") &&
                    !Operand.consumeInteger(10, Numbers.emplace_back()) &&
                    (Operand.empty() || Operand == ".4s" || Operand == ".2d");
  }
  if (!Text.contains('.')) // AT&T's order
    std::reverse(Numbers.begin(), Numbers.end());
  IsUnderstood &= !Numbers.empty() && Numbers[0] == 0;
  for (unsigned Number : Numbers)
    Operands.push_back(inputOf(Call, Number));
}

Value *barrier(Modelled &M) {
  if (!M.type()->isVoidTy())
    return M.keepNative(&M.Call, {M.B, inputOf(M.Call, 0)});
  M.Call.addFnAttr(Attribute::get(M.Call.getContext(), ModelledAttribute));
  return M.B.getTrue();
}

Value *multiplyAdd(Modelled &M) {
  SmallVector<Value *> X = Statement(M.Call).Operands;
  return M.keepNative(&M.Call, Real{M.B, X[1]} * Real{M.B, X[2]} + Real{M.B, X[0]});
}

template <CmpInst::Predicate FirstWins> Value *pick(Modelled &M) {
  SmallVector<Value *> Operands = Statement(M.Call).Operands;
  Real X{M.B, Operands.end()[-2]};
  Real Y{M.B, Operands.back()};
  return M.keepNative(&M.Call, X.when(M.B.CreateFCmp(FirstWins, X, Y), Y));
}

const struct {
  StringRef Name;          ///< on x86-64, without the s or d
  unsigned Operands, Read; ///< the last ones are read
  Model Emit;
} Instructions[] = {
    {"vfmadd231p fmla", 3, 3, multiplyAdd},   {"vminp", 3, 2, pick<CmpInst::FCMP_OLT>},
    {"vmaxp", 3, 2, pick<CmpInst::FCMP_OGT>}, {"minp", 2, 2, pick<CmpInst::FCMP_OLT>},
    {"maxp", 2, 2, pick<CmpInst::FCMP_OGT>},
};

} // namespace

Model findAssemblyModel(const CallBase &Call) {
  Statement Parsed(Call);
  if (!Parsed.IsUnderstood)
    return nullptr;
  if (Parsed.Mnemonic.empty())
    return Call.getType()->isVoidTy() || (isNumber(&Call) && inputOf(Call, 0)) ? barrier : nullptr;
  Parsed.Mnemonic.consume_back(formatOf(Call.getType()) == BMOA_TYPE_FLOAT ? "s" : "d");
  const auto *Entry = findEntry(Instructions, Parsed.Mnemonic);
  if (!Entry || Entry->Operands != Parsed.Operands.size() ||
      is_contained(ArrayRef(Parsed.Operands).take_back(Entry->Read), nullptr))
    return nullptr;
  return Entry->Emit;
}

} // namespace bmoa
