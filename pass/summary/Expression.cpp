#include "summary/Expression.h"

#include "Provenance.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"

#include <charconv>

using namespace llvm;

namespace bmoa {
namespace {

/// By predicate.
constexpr const char *ComparisonNames[] = {
    "never", "==",  ">",   ">=", "<",   "<=", "<>", "<=>",
    "!<=>",  "!<>", "!<=", "!<", "!>=", "!>", "!=", "always"};

std::string functionName(const CallBase &Call) {
  StringRef Name = Call.getCalledFunction()->getName();
  if (const auto *Intrinsic = dyn_cast<IntrinsicInst>(&Call)) {
    if (Intrinsic::isOverloaded(Intrinsic->getIntrinsicID()))
      Name = Intrinsic::getBaseName(Intrinsic->getIntrinsicID());
    Name.consume_front("llvm.");
    Name.consume_front("vector.");
    return StringSwitch<StringRef>(Name)
        .Case("maxnum", "fmax")
        .Case("minnum", "fmin")
        .Default(Name)
        .str();
  }
  const Type *Result = Call.getType();
  if (Result->isFloatingPointTy() && !Result->isDoubleTy())
    Name.consume_back(Result->isFloatTy() ? "f" : "l");
  return Name.str();
}

std::optional<Operation> operationOfCall(const CallBase &Call, Operands &Inputs) {
  if (!isFloatingPointOperation(Call))
    return std::nullopt;
  if (Call.getIntrinsicID() == Intrinsic::is_fpclass) {
    Inputs = {Call.getArgOperand(0)};
    auto Classes = unsigned(cast<ConstantInt>(Call.getArgOperand(1))->getZExtValue());
    return Operation{Operation::Classify, "isfpclass", Classes};
  }
  Inputs.assign(Call.arg_begin(), Call.arg_end());
  return Operation{Operation::Call, functionName(Call)};
}

std::string wrapped(const Formula &Input, Formula::Binding Outside) {
  return Input.Strength > Outside ? Input.Text : "(" + Input.Text + ")";
}

Formula call(StringRef Name, ArrayRef<Formula> Inputs) {
  auto Texts = map_range(Inputs, [](const Formula &Input) -> StringRef { return Input.Text; });
  return {(Name + "(" + join(Texts, ", ") + ")").str()};
}

Formula infix(const Operation &Op, ArrayRef<Formula> Inputs, Formula::Binding Strength) {
  return {wrapped(Inputs[0], Strength) + " " + Op.Name + " " + wrapped(Inputs[1], Strength),
          Strength};
}

Formula formatClassify(const Operation &Op, const Formula &Input) {
  static const std::pair<FPClassTest, const char *> Tests[] = {
      {fcNan, "isnan"}, {fcInf, "isinf"}, {fcFinite, "isfinite"}, {fcNormal, "isnormal"}};
  for (auto [Classes, Name] : Tests) {
    if (Op.Detail == Classes)
      return call(Name, Input);
    if (Op.Detail == ~Classes)
      return {"!" + call(Name, Input).Text, Formula::Prefix};
  }
  return call(Op.Name, {Input, {utostr(Op.Detail)}});
}

Formula formatComparison(const Operation &Op, ArrayRef<Formula> Inputs) {
  if (Op.Detail != CmpInst::FCMP_UNO && Op.Detail != CmpInst::FCMP_ORD)
    return infix(Op, Inputs, Formula::Comparison);
  bool OfOne = Inputs[1].Text == "0" || Inputs[1].Text == Inputs[0].Text;
  Formula Test = OfOne ? call("isnan", Inputs[0]) : call("isunordered", Inputs);
  return Op.Detail == CmpInst::FCMP_UNO ? Test : Formula{"!" + Test.Text, Formula::Prefix};
}

std::string numberText(const APFloat &Number, Digits Precision) {
  char Text[64];
  char *End = std::end(Text);
  bool IsFloat = &Number.getSemantics() == &APFloat::IEEEsingle();
  APFloat Double = Number;
  bool Inexact = false;
  Double.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &Inexact);
  if (Precision == Digits::Six)
    End = std::to_chars(Text, End, Double.convertToDouble(), std::chars_format::general, 6).ptr;
  else if (Inexact)
    End = Text + Number.convertToHexString(Text, 0, false, APFloat::rmNearestTiesToEven);
  else if (IsFloat)
    End = std::to_chars(Text, End, Number.convertToFloat()).ptr;
  else
    End = std::to_chars(Text, End, Double.convertToDouble()).ptr;
  return {Text, End};
}

} // namespace

bool Operation::commutes() const {
  if (Kind == Compare)
    return CmpInst::getSwappedPredicate(CmpInst::Predicate(Detail)) == Detail;
  return Kind == Add || Kind == Multiply || isCall("fma") || isCall("fmuladd") || isCall("fmin") ||
         isCall("fmax");
}

Operation comparison(unsigned Predicate) {
  return {Operation::Compare, ComparisonNames[Predicate], Predicate};
}

std::optional<Operation> operationOf(const Instruction &I, Operands &Inputs) {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return operationOfCall(*Call, Inputs);
  Inputs.assign(I.value_op_begin(), I.value_op_end());
  switch (I.getOpcode()) {
  case Instruction::FAdd:
    return Operation{Operation::Add, "+"};
  case Instruction::FSub:
    return Operation{Operation::Subtract, "-"};
  case Instruction::FMul:
    return Operation{Operation::Multiply, "*"};
  case Instruction::FDiv:
    return Operation{Operation::Divide, "/"};
  case Instruction::FNeg:
    return Operation{Operation::Negate, "-"};
  case Instruction::FRem:
    return Operation{Operation::Call, "fmod"};
  case Instruction::FCmp:
    return comparison(cast<FCmpInst>(I).getPredicate());
  case Instruction::FPExt:
  case Instruction::FPTrunc:
  case Instruction::SIToFP:
  case Instruction::UIToFP:
    return Operation{Operation::Convert, typeName(*I.getType()->getScalarType())};
  case Instruction::Select:
    if (I.getType()->isFPOrFPVectorTy())
      return Operation{Operation::Select, "?"};
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

Formula format(const Operation &Op, ArrayRef<Formula> Inputs) {
  switch (Op.Kind) {
  case Operation::Add:
    // LLVM turns `x - 1` into `x + -1`.
    if (Inputs[1].Strength == Formula::Prefix && Inputs[1].Text[0] == '-')
      return infix({Operation::Subtract, "-"}, {Inputs[0], {Inputs[1].Text.substr(1)}},
                   Formula::Sum);
    return infix(Op, Inputs, Formula::Sum);
  case Operation::Subtract:
    return infix(Op, Inputs, Formula::Sum);
  case Operation::Multiply:
  case Operation::Divide:
    return infix(Op, Inputs, Formula::Product);
  case Operation::Negate:
    return {"-" + wrapped(Inputs[0], Formula::Prefix), Formula::Prefix};
  case Operation::Compare:
    return formatComparison(Op, Inputs);
  case Operation::Classify:
    return formatClassify(Op, Inputs[0]);
  case Operation::Select:
    return {wrapped(Inputs[0], Formula::Choice) + " ? " + wrapped(Inputs[1], Formula::Choice) +
                " : " + wrapped(Inputs[2], Formula::Choice),
            Formula::Choice};
  case Operation::Convert:
    return {"(" + Op.Name + ")" + wrapped(Inputs[0], Formula::Product), Formula::Prefix};
  case Operation::Call:
    break;
  }
  return call(Op.Name, Inputs);
}

Formula format(const Constant &Value, Digits Precision) {
  if (isa<UndefValue>(Value))
    return {"_"};
  if (const auto *Number = dyn_cast<ConstantFP>(&Value))
    return {numberText(Number->getValueAPF(), Precision),
            Number->isNegative() ? Formula::Prefix : Formula::Atom};
  if (const auto *Whole = dyn_cast<ConstantInt>(&Value)) {
    if (Whole->getBitWidth() == 1)
      return {Whole->isOne() ? "true" : "false"};
    return {toString(Whole->getValue(), 10, /*Signed=*/true)};
  }
  if (const Constant *Lane = Value.getType()->isVectorTy() ? Value.getSplatValue() : nullptr)
    return format(*Lane, Precision);
  SmallVector<std::string> Lanes;
  if (Value.getType()->isVectorTy() || Value.getType()->isAggregateType())
    while (const Constant *Lane = Value.getAggregateElement(Lanes.size()))
      Lanes.push_back(format(*Lane, Precision).Text);
  return {"<" + join(Lanes, " ") + ">"};
}

std::string typeName(const Type &Type) {
  if (const auto *Vector = dyn_cast<VectorType>(&Type))
    return typeName(*Vector->getElementType()) + "x" +
           utostr(Vector->getElementCount().getKnownMinValue()) +
           (Vector->getElementCount().isScalable() ? "n" : "");
  if (Type.isAggregateType())
    return "struct";
  std::string Name;
  raw_string_ostream(Name) << Type;
  return Name;
}

} // namespace bmoa
