#include "trace/Tracer.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <cmath>
#include <cstddef>

using namespace llvm;

namespace bmoa {
namespace {

MDNode *unlikely(LLVMContext &Context) {
  return MDBuilder(Context).createUnlikelyBranchWeights();
}

BasicBlock::iterator after(Instruction &I) {
  auto *Invoke = dyn_cast<InvokeInst>(&I);
  return Invoke ? Invoke->getNormalDest()->getFirstInsertionPt() : std::next(I.getIterator());
}

} // namespace

Tracer::Tracer(Function &F, GlobalVariable &Sites, bool Replaces)
    : Builder(&F.getEntryBlock(), F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()), Sites(Sites),
      Replaces(Replaces) {
  CallInst *Call = Builder.CreateCall(
      F.getParent()->getOrInsertFunction("__bmoa_trace_thread", Builder.getPtrTy()));
  // As for errno's address, one call serves all that is inlined.
  Call->setDoesNotAccessMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  Thread = Call;
  Depth = Builder.CreateLoad(Builder.getInt32Ty(), field(Thread, offsetof(BmoaTraceThread, depth)));
  for (BasicBlock &Block : F) {
    if (!isa<ReturnInst>(Block.getTerminator()))
      continue;
    Instruction *TailCall = Block.getTerminatingMustTailCall();
    Builder.SetInsertPoint(TailCall ? TailCall : Block.getTerminator());
    store(Depth, offsetof(BmoaTraceThread, depth));
    store(Builder.getInt32(1), offsetof(BmoaTraceThread, has_returned));
  }
}

Value *Tracer::field(Value *Base, size_t Offset) {
  return Builder.CreateConstInBoundsGEP1_32(Builder.getInt8Ty(), Base, Offset);
}

Value *Tracer::load(Value *Base, size_t Offset) {
  return Builder.CreateLoad(Builder.getInt64Ty(), field(Base, Offset));
}

void Tracer::store(Value *V, size_t Offset) {
  Builder.CreateAlignedStore(V, field(Thread, Offset), Align(1));
}

Value *Tracer::tallyOf(Value *Site) {
  return Builder.CreateInBoundsGEP(Builder.getInt8Ty(), field(Thread, sizeof(BmoaTraceThread)),
                                   Builder.CreateZExt(Site, Builder.getInt64Ty()));
}

/// As bmoa_digest_step.
Value *Tracer::digestOf(Value *Bits) {
  Value *Digest = Builder.getInt64(0);
  for (unsigned Offset = 0; Offset < Bits->getType()->getIntegerBitWidth(); Offset += 64) {
    Value *Word = Builder.CreateZExtOrTrunc(Offset ? Builder.CreateLShr(Bits, Offset) : Bits,
                                            Builder.getInt64Ty());
    Value *Product =
        Builder.CreateMul(Builder.CreateAdd(Word, Digest), Builder.getInt64(BMOA_DIGEST_FACTOR));
    Digest = Builder.CreateXor(Product, Builder.CreateLShr(Product, 32));
  }
  return Digest;
}

Value *Tracer::isInvalid(const Point &P) {
  Value *Number = P.At->getOperand(0);
  auto Bound = [&](double Value) { return ConstantFP::get(Number->getType(), Value); };
  double End = std::ldexp(1, P.At->getType()->getScalarSizeInBits() - !P.isUnsigned());
  double Least = P.isUnsigned() ? 0 : -End;
  // Least - 1 may round to Least.
  Value *TooLow = Builder.CreateAnd(Builder.CreateFCmpULT(Number, Bound(Least)),
                                    Builder.CreateFCmpULE(Number, Bound(Least - 1)));
  Value *Invalid = Builder.CreateOr(TooLow, Builder.CreateFCmpUGE(Number, Bound(End)));
  return Builder.CreateFreeze(Invalid->getType()->isVectorTy() ? Builder.CreateOrReduce(Invalid)
                                                               : Invalid);
}

void Tracer::storeAddress(Value *Pointer, size_t Index) {
  store(Pointer ? Builder.CreatePtrToInt(Pointer, Builder.getInt64Ty()) : Builder.getInt64(0),
        offsetof(BmoaTraceThread, addresses) + (Index * sizeof(uint64_t)));
}

void Tracer::callRuntime(StringRef Name, ArrayRef<Value *> Arguments) {
  auto Types = to_vector(map_range(Arguments, [](Value *V) { return V->getType(); }));
  CallInst *Call =
      Builder.CreateCall(Sites.getParent()->getOrInsertFunction(
                             Name, FunctionType::get(Builder.getVoidTy(), Types, false)),
                         Arguments);
  Call->setDoesNotThrow();
}

void Tracer::pushFrame(Value *Site) {
  Value *Frames = field(Thread, offsetof(BmoaTraceThread, frames));
  Builder.CreateStore(Site, Builder.CreateInBoundsGEP(Site->getType(), Frames, Depth));
  Value *Deeper = Builder.CreateAdd(Depth, Builder.getInt32(1));
  store(Builder.CreateBinaryIntrinsic(Intrinsic::umin, Deeper, Builder.getInt32(BMOA_TRACE_DEPTH)),
        offsetof(BmoaTraceThread, depth));
}

void Tracer::announceCall(const Point &P, Value *Site) {
  Value *IsDue = Builder.CreateIsNull(load(tallyOf(Site), offsetof(BmoaTally, left)));
  Builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(IsDue, P.At->getIterator(), false, unlikely(P.At->getContext())));
  for (auto [Index, Pointer] : enumerate(P.Pointers))
    storeAddress(Pointer->get(), Index);
  callRuntime("__bmoa_trace_call", {Thread, Site});
}

/// Returns the bits that the runtime leaves as the result, if there is one.
Value *Tracer::report(const Point &P, Value *Site, Value *Bits, Value *Invalid) {
  size_t Offset = offsetof(BmoaTraceThread, operands);
  for (auto [Index, Operand] : enumerate(P.Operands)) {
    Value *Packed = pack(Builder, Builder.CreateFreeze(Operand->get()), P.isUnsigned());
    store(Packed, Offset);
    Offset += Packed->getType()->getIntegerBitWidth() / 8;
    auto *Load = dyn_cast<LoadInst>(Operand->get());
    if (P.Kind != BMOA_SITE_CALL && Index < BMOA_TRACE_ORIGINS)
      storeAddress(Load ? Load->getPointerOperand() : nullptr, Index);
  }
  if (Bits)
    store(Bits, offsetof(BmoaTraceThread, result));
  auto FlagIf = [&](Value *Holds, unsigned Flag) {
    return Builder.CreateSelect(Holds, Builder.getInt32(Flag), Builder.getInt32(0));
  };
  auto IsKnown = [&](Value *V) {
    return Builder.CreateIntrinsic(Intrinsic::is_constant, {V->getType()}, {V});
  };
  Value *Flags = Invalid ? FlagIf(Invalid, BMOA_IS_INVALID) : Builder.getInt32(0);
  if (P.Kind == BMOA_SITE_MATH) {
    Flags = FlagIf(IsKnown(Bits), BMOA_IS_FOLDED);
    for (const Use *Operand : P.Operands)
      Flags = Builder.CreateOr(Flags, FlagIf(IsKnown(Operand->get()), BMOA_HAS_KNOWN_OPERAND));
  }
  callRuntime("__bmoa_trace_event", {Thread, Site, Flags, Depth});
  return Bits ? Builder.CreateAlignedLoad(
                    Bits->getType(), field(Thread, offsetof(BmoaTraceThread, result)), Align(1))
              : nullptr;
}

void Tracer::count(const Point &P, Value *Site) {
  SmallVector<Use *> Uses;
  if (P.Moved)
    Uses.push_back(P.Moved);
  else if (P.HasResult)
    append_range(Uses, make_pointer_range(P.At->uses()));
  Value *Result = P.result() ? Builder.CreateFreeze(P.result()) : nullptr;
  Value *Bits = Result ? pack(Builder, Result, P.isUnsigned()) : nullptr;
  Value *Invalid = P.Kind == BMOA_SITE_CONVERSION ? isInvalid(P) : nullptr;
  Value *Tally = tallyOf(Site);
  Value *Left = load(Tally, offsetof(BmoaTally, left));
  Builder.CreateStore(Builder.CreateSub(Left, Builder.getInt64(1)),
                      field(Tally, offsetof(BmoaTally, left)));
  Value *IsDue = Builder.CreateIsNull(Left);
  Instruction *Rest = &*Builder.GetInsertPoint(), *Due = nullptr, *Plain = nullptr;
  SplitBlockAndInsertIfThenElse(Invalid ? Builder.CreateOr(IsDue, Invalid) : IsDue,
                                Rest->getIterator(), &Due, &Plain, unlikely(Rest->getContext()));
  Builder.SetInsertPoint(Due);
  Value *Reported = report(P, Site, Bits, Invalid);
  if (!Result)
    return;
  Reported = unpack(Builder, Reported, Result->getType());
  Builder.SetInsertPoint(Plain);
  Builder.CreateStore(Builder.CreateAdd(load(Tally, offsetof(BmoaTally, digest)), digestOf(Bits)),
                      field(Tally, offsetof(BmoaTally, digest)));
  if (!Replaces)
    return;
  Builder.SetInsertPoint(Rest);
  PHINode *Final = Builder.CreatePHI(Result->getType(), 2);
  Final->addIncoming(Reported, Due->getParent());
  Final->addIncoming(Result, Plain->getParent());
  for (Use *User : Uses)
    User->set(Final);
}

void Tracer::trace(const Point &P, unsigned Number) {
  Builder.SetInsertPoint(P.At);
  Value *Site = Builder.CreateLoad(Builder.getInt32Ty(), field(&Sites, Number * sizeof(uint32_t)));
  if (P.Kind == BMOA_SITE_CALL || P.Kind == BMOA_SITE_FRAME)
    pushFrame(Site);
  if (P.Kind == BMOA_SITE_FRAME)
    return;
  if (P.Kind == BMOA_SITE_CALL)
    announceCall(P, Site);
  Builder.SetInsertPoint(P.Moved ? P.At : &*after(*P.At));
  count(P, Site);
}

} // namespace bmoa
