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

/// A constant that may be anything is not known.
bool isKnown(const Value *V) {
  return isa<Constant>(V) && !isa<UndefValue>(V);
}

/// Whence an operand was loaded, also where a stretch and its copy each do so. May be null.
Value *originOf(Value *Operand) {
  if (auto *Load = dyn_cast<LoadInst>(Operand))
    return Load->getPointerOperand();
  auto *Either = dyn_cast<PHINode>(Operand);
  auto IsLoad = [](Value *V) {
    return isa<LoadInst>(V) && cast<LoadInst>(V)->getPointerAddressSpace() == 0;
  };
  if (!Either || !all_of(Either->incoming_values(), IsLoad))
    return nullptr;
  PHINode *Origin = PHINode::Create(PointerType::get(Operand->getContext(), 0),
                                    Either->getNumIncomingValues(), "", Either->getIterator());
  for (auto [Load, Block] : zip(Either->incoming_values(), Either->blocks()))
    Origin->addIncoming(cast<LoadInst>(Load)->getPointerOperand(), Block);
  return Origin;
}

} // namespace

Tracer::Tracer(Function &F, Tables &OfModule)
    : Builder(&F.getEntryBlock(), F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()),
      OfModule(OfModule) {
  Module &M = *F.getParent();
  auto *Own = cast<GlobalVariable>(M.getOrInsertGlobal("__bmoa_trace_thread", Builder.getPtrTy()));
  Own->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  Value *Known = Builder.CreateLoad(Builder.getPtrTy(), Builder.CreateThreadLocalAddress(Own));
  Instruction *Rest = &*Builder.GetInsertPoint();
  Builder.SetInsertPoint(SplitBlockAndInsertIfThen(Builder.CreateIsNull(Known), Rest->getIterator(),
                                                   false, unlikely(M.getContext())));
  CallInst *Met =
      Builder.CreateCall(M.getOrInsertFunction("__bmoa_trace_meet_thread", Builder.getPtrTy()));
  Met->setDoesNotThrow();
  Builder.SetInsertPoint(Rest);
  PHINode *Either = Builder.CreatePHI(Builder.getPtrTy(), 2);
  Either->addIncoming(Known, &F.getEntryBlock());
  Either->addIncoming(Met, Met->getParent());
  Thread = Either;
}

Value *Tracer::field(Value *Base, size_t Offset) {
  return Builder.CreateConstInBoundsGEP1_32(Builder.getInt8Ty(), Base, Offset);
}

Value *Tracer::load(Value *Address) {
  return Builder.CreateLoad(Builder.getInt64Ty(), Address);
}

void Tracer::add(Value *Address, Value *Amount) {
  Builder.CreateStore(Builder.CreateAdd(load(Address), Amount), Address);
}

void Tracer::store(Value *V, size_t Offset) {
  Builder.CreateAlignedStore(V, field(Thread, Offset), Align(1));
}

Value *Tracer::siteOf(unsigned Number) {
  return Builder.CreateLoad(Builder.getInt32Ty(),
                            field(&OfModule.Sites, Number * sizeof(uint32_t)));
}

Value *Tracer::areIdle(ArrayRef<unsigned> Numbers) {
  std::vector<uint32_t> &Words = OfModule.GroupWords;
  Value *Group = field(&OfModule.Groups, Words.size() * sizeof(uint32_t));
  Words.push_back(Numbers.size());
  append_range(Words, Numbers);
  return Builder.CreateIsNull(Builder.CreateLoad(Builder.getInt32Ty(), Group));
}

Value *Tracer::tallyField(unsigned Number, size_t Offset) {
  Value *Site = Builder.CreateZExt(siteOf(Number), Builder.getInt64Ty());
  return field(Builder.CreateInBoundsGEP(Builder.getInt8Ty(), Thread, Site),
               sizeof(BmoaTraceThread) + Offset);
}

/// As bmoa_digest_step and bmoa_digest_end.
Value *Tracer::digestOf(Value *Result, bool IsUnsigned) {
  Value *Bits = pack(Builder, Result, IsUnsigned);
  unsigned Width = Bits->getType()->getIntegerBitWidth();
  Value *Sum = Builder.CreateZExtOrTrunc(Bits, Builder.getInt64Ty());
  for (unsigned Offset = 64; Offset < Width; Offset += 64) {
    Value *Product = Builder.CreateMul(Sum, Builder.getInt64(BMOA_DIGEST_FACTOR));
    Sum = Builder.CreateAdd(
        Builder.CreateXor(Product, Builder.CreateLShr(Product, 32)),
        Builder.CreateTrunc(Builder.CreateLShr(Bits, Offset), Builder.getInt64Ty()));
  }
  if (Width > 32) {
    Value *High = Builder.CreateMul(Builder.CreateLShr(Sum, 32),
                                    Builder.getInt64(static_cast<uint32_t>(BMOA_DIGEST_FACTOR)));
    Sum = Builder.CreateAnd(Builder.CreateAdd(Sum, High), UINT32_MAX);
  }
  return Builder.CreateMul(Sum, Sum);
}

Value *Tracer::isInvalid(Marker M) {
  Value *Number = Builder.CreateFreeze(*M.operands().begin());
  auto Bound = [&](double Value) { return ConstantFP::get(Number->getType(), Value); };
  double End = std::ldexp(1, M.Call->getType()->getScalarSizeInBits() - !M.isUnsigned());
  double Least = M.isUnsigned() ? 0 : -End;
  // Least - 1 may round to Least.
  Value *TooLow = Builder.CreateAnd(Builder.CreateFCmpULT(Number, Bound(Least)),
                                    Builder.CreateFCmpULE(Number, Bound(Least - 1)));
  Value *Invalid = Builder.CreateOr(TooLow, Builder.CreateFCmpUGE(Number, Bound(End)));
  return Invalid->getType()->isVectorTy() ? Builder.CreateOrReduce(Invalid) : Invalid;
}

void Tracer::storeAddress(Value *Pointer, size_t Index) {
  store(Pointer ? Builder.CreatePtrToInt(Pointer, Builder.getInt64Ty()) : Builder.getInt64(0),
        offsetof(BmoaTraceThread, addresses) + (Index * sizeof(uint64_t)));
}

void Tracer::callRuntime(StringRef Name, ArrayRef<Value *> Arguments) {
  auto Types = to_vector(map_range(Arguments, [](Value *V) { return V->getType(); }));
  CallInst *Call =
      Builder.CreateCall(OfModule.Sites.getParent()->getOrInsertFunction(
                             Name, FunctionType::get(Builder.getVoidTy(), Types, false)),
                         Arguments);
  Call->setDoesNotThrow();
}

void Tracer::pushFrame(Marker M) {
  Value *Frames = field(Thread, offsetof(BmoaTraceThread, frames));
  Builder.CreateStore(siteOf(M.number()),
                      Builder.CreateInBoundsGEP(Builder.getInt32Ty(), Frames, M.depth()));
  Value *Deeper = Builder.CreateAdd(M.depth(), Builder.getInt32(1));
  store(Builder.CreateBinaryIntrinsic(Intrinsic::umin, Deeper, Builder.getInt32(BMOA_TRACE_DEPTH)),
        offsetof(BmoaTraceThread, depth));
}

void Tracer::announceCall(Marker M) {
  Value *IsDue = Builder.CreateIsNull(load(tallyField(M.number(), offsetof(BmoaTally, left))));
  Builder.SetInsertPoint(SplitBlockAndInsertIfThen(IsDue, M.Call->getIterator(), false,
                                                   unlikely(M.Call->getContext())));
  for (auto [Index, Pointer] : enumerate(M.operands()))
    storeAddress(Pointer, Index);
  callRuntime("__bmoa_trace_call", {Thread, siteOf(M.number())});
}

/// Returns what the runtime leaves as the result, if there is one.
Value *Tracer::report(Marker M, Value *Result, Value *Invalid) {
  size_t Offset = offsetof(BmoaTraceThread, operands);
  unsigned Known = M.result() && isKnown(M.result()) ? BMOA_IS_FOLDED : 0;
  for (auto [Index, Operand] : enumerate(M.operands())) {
    Value *Packed = pack(Builder, Builder.CreateFreeze(Operand), M.isUnsigned());
    store(Packed, Offset);
    Offset += Packed->getType()->getIntegerBitWidth() / 8;
    if (M.kind() != BMOA_SITE_CALL && Index < BMOA_TRACE_ORIGINS)
      storeAddress(originOf(Operand), Index);
    Known |= isKnown(Operand) ? BMOA_HAS_KNOWN_OPERAND : 0;
  }
  Value *Bits = Result ? pack(Builder, Result, M.isUnsigned()) : nullptr;
  if (Bits)
    store(Bits, offsetof(BmoaTraceThread, result));
  Value *Flags = Builder.getInt32(M.kind() == BMOA_SITE_MATH ? Known : 0);
  if (Invalid)
    Flags = Builder.CreateSelect(Invalid, Builder.getInt32(BMOA_IS_INVALID), Flags);
  callRuntime("__bmoa_trace_event", {Thread, siteOf(M.number()), Flags, M.depth()});
  if (!Bits)
    return nullptr;
  Value *Place = field(Thread, offsetof(BmoaTraceThread, result));
  return unpack(Builder, Builder.CreateAlignedLoad(Bits->getType(), Place, Align(1)),
                Result->getType());
}

void Tracer::count(Marker M) {
  Value *Result = M.result() ? Builder.CreateFreeze(M.result()) : nullptr;
  Value *Invalid = M.kind() == BMOA_SITE_CONVERSION ? isInvalid(M) : nullptr;
  Value *Tally = tallyField(M.number(), 0);
  Value *Left = field(Tally, offsetof(BmoaTally, left));
  // The back end would form this itself, and then start the whole function over each time.
  Value *Step =
      Builder.CreateBinaryIntrinsic(Intrinsic::usub_with_overflow, load(Left), Builder.getInt64(1));
  Builder.CreateStore(Builder.CreateExtractValue(Step, 0), Left);
  Value *IsDue = Builder.CreateExtractValue(Step, 1);
  Instruction *Due = nullptr, *Plain = nullptr;
  SplitBlockAndInsertIfThenElse(Invalid ? Builder.CreateOr(IsDue, Invalid) : IsDue,
                                M.Call->getIterator(), &Due, &Plain,
                                unlikely(M.Call->getContext()));
  Builder.SetInsertPoint(Due);
  Value *Reported = report(M, Result, Invalid);
  if (!Result)
    return;
  Builder.SetInsertPoint(Plain);
  add(field(Tally, offsetof(BmoaTally, digest)), digestOf(Result, M.isUnsigned()));
  Builder.SetInsertPoint(M.Call);
  PHINode *Final = Builder.CreatePHI(Result->getType(), 2);
  Final->addIncoming(Reported, Due->getParent());
  Final->addIncoming(Result, Plain->getParent());
  M.Call->replaceAllUsesWith(Final);
}

void Tracer::lower(Marker M) {
  Builder.SetInsertPoint(M.Call);
  switch (M.role()) {
  case Role::Enter:
    M.Call->replaceAllUsesWith(
        Builder.CreateLoad(Builder.getInt32Ty(), field(Thread, offsetof(BmoaTraceThread, depth))));
    break;
  case Role::Leave:
    store(M.depth(), offsetof(BmoaTraceThread, depth));
    store(Builder.getInt32(1), offsetof(BmoaTraceThread, has_returned));
    break;
  case Role::Call:
    pushFrame(M);
    if (M.kind() == BMOA_SITE_CALL)
      announceCall(M);
    break;
  case Role::Count:
    count(M);
    break;
  }
  M.Call->eraseFromParent();
}

} // namespace bmoa
