#include "trace/Markers.h"

#include "Provenance.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace bmoa {
namespace {

constexpr StringLiteral Prefix = "bmoa.marker.";
/// Markers cost the inliner nothing, so that loops lose their small calls as in a plain build. But
/// their code is large, and the back end is slow on huge functions.
constexpr size_t MaxInlinedPoints = 32;

bool isPlain(const Point &P) {
  return P.Kind != BMOA_SITE_CALL && P.Kind != BMOA_SITE_CONVERSION &&
         !(P.Kind == BMOA_SITE_MATH && isInexactMathCall(*P.At));
}

/// `P` is null for the markers of a whole function.
CallInst *mark(IRBuilder<> &Builder, Role Does, const Point *P, unsigned Number, Type *Returned,
               ArrayRef<Value *> DepthAndValues) {
  std::string Name = Prefix.str();
  raw_string_ostream(Name) << *Returned;
  SmallVector<Value *> Arguments = {
      Builder.getInt32(static_cast<unsigned>(Does)), Builder.getInt32(Number),
      Builder.getInt32(P ? P->Kind : BMOA_SITE_FRAME), Builder.getInt1(P && P->isUnsigned()),
      Builder.getInt1(!P || isPlain(*P))};
  append_range(Arguments, DepthAndValues);
  CallInst *Call = Builder.CreateCall(Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                          Name, FunctionType::get(Returned, true)),
                                      Arguments);
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  Call->setCannotMerge();
  Call->addFnAttr(Attribute::get(Builder.getContext(), "call-inline-cost", "0"));
  // Around a library's call, the runtime reads the program's memory.
  if (!P || P->Kind != BMOA_SITE_CALL)
    Call->setOnlyAccessesInaccessibleMemory();
  return Call;
}

Instruction *after(Instruction &I) {
  auto *Invoke = dyn_cast<InvokeInst>(&I);
  return Invoke ? &*Invoke->getNormalDest()->getFirstInsertionPt() : I.getNextNode();
}

void markPoint(const Point &P, unsigned Number, Value *Depth, bool Replaces) {
  IRBuilder<> Builder(P.At);
  auto ValuesOf = [](ArrayRef<Use *> Uses) {
    return map_range(Uses, [](const Use *U) { return U->get(); });
  };
  SmallVector<Value *> Values = {Depth};
  if (P.Kind == BMOA_SITE_CALL || P.Kind == BMOA_SITE_FRAME) {
    append_range(Values, ValuesOf(P.Pointers));
    mark(Builder, Role::Call, &P, Number, Builder.getVoidTy(), Values);
  }
  if (P.Kind == BMOA_SITE_FRAME)
    return;
  Value *Result = P.result();
  Values.resize(1);
  if (Result)
    Values.push_back(Result);
  append_range(Values, ValuesOf(P.Operands));
  Builder.SetInsertPoint(P.Moved ? P.At : after(*P.At));
  CallInst *Call = mark(Builder, Role::Count, &P, Number,
                        Result ? Result->getType() : Builder.getVoidTy(), Values);
  if (Replaces && P.Moved)
    P.Moved->set(Call);
  else if (Replaces && Result)
    Result->replaceUsesWithIf(Call, [&](const Use &U) { return U.getUser() != Call; });
}

} // namespace

std::optional<Marker> Marker::at(Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledFunction() &&
                 Call->getCalledFunction()->getName().starts_with(Prefix)
             ? std::optional(Marker(Call))
             : std::nullopt;
}

SmallVector<Marker> markersOf(BasicBlock &Block) {
  SmallVector<Marker> Markers;
  for (Instruction &I : Block)
    if (std::optional<Marker> Found = Marker::at(I))
      Markers.push_back(*Found);
  return Markers;
}

void markFunction(Function &F, ArrayRef<Point> Points,
                  function_ref<unsigned(const Point &)> NumberOf, bool Replaces) {
  IRBuilder<> Builder(&F.getEntryBlock(), F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *Depth = mark(Builder, Role::Enter, nullptr, 0, Builder.getInt32Ty(), Builder.getInt32(0));
  for (BasicBlock &Block : F) {
    if (!isa<ReturnInst>(Block.getTerminator()))
      continue;
    Instruction *TailCall = Block.getTerminatingMustTailCall();
    Builder.SetInsertPoint(TailCall ? TailCall : Block.getTerminator());
    mark(Builder, Role::Leave, nullptr, 0, Builder.getVoidTy(), Depth);
  }
  if (Points.size() > MaxInlinedPoints && !F.hasFnAttribute(Attribute::AlwaysInline))
    F.addFnAttr(Attribute::NoInline);
  for (const Point &P : Points)
    markPoint(P, NumberOf(P), Depth, Replaces);
}

} // namespace bmoa
