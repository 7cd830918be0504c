#include "Provenance.h"
#include "variants/Variants.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace bmoa {
namespace {

// LLVM's hash_combine may be seeded anew in each process.
uint64_t ofWords(ArrayRef<uint64_t> Words) {
  return xxh3_64bits(
      ArrayRef(reinterpret_cast<const uint8_t *>(Words.data()), Words.size() * sizeof(uint64_t)));
}

uint64_t ofBits(const APInt &Bits) {
  return ofWords({Bits.getRawData(), Bits.getNumWords()});
}

uint64_t ofType(const Type &T) {
  uint64_t Digest = ofWords({T.getTypeID(), T.getPrimitiveSizeInBits().getKnownMinValue(),
                             T.isArrayTy() ? T.getArrayNumElements() : 0});
  for (const Type *Part : T.subtypes())
    Digest = Digests::mix(Digest, ofType(*Part));
  return Digest;
}

/// What an instruction holds besides its operands.
uint64_t ofDetails(const Instruction &I) {
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    return Compare->getPredicate();
  if (const auto *Atomic = dyn_cast<AtomicRMWInst>(&I))
    return Atomic->getOperation();
  if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
    return ofType(*Address->getSourceElementType());
  SmallVector<uint64_t> Indices;
  if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    append_range(Indices, Shuffle->getShuffleMask());
  else if (const auto *Extract = dyn_cast<ExtractValueInst>(&I))
    append_range(Indices, Extract->indices());
  else if (const auto *Insert = dyn_cast<InsertValueInst>(&I))
    append_range(Indices, Insert->indices());
  return ofWords(Indices);
}

/// Its results are then not rounded to their types, which the instruction does not show.
bool runsOnX87(const Instruction &I) {
  return Triple(I.getModule()->getTargetTriple()).getArch() == Triple::x86 &&
         !I.getFunction()->getFnAttribute("target-features").getValueAsString().contains("+sse2");
}

} // namespace

bool isMarker(const Instruction &I) {
  return I.isDebugOrPseudoInst() || I.isLifetimeStartOrEnd();
}

uint64_t Digests::mix(uint64_t Digest, uint64_t More) {
  return ofWords({Digest, More});
}

uint64_t Digests::compute(const Constant &C) {
  if (const auto *F = dyn_cast<Function>(&C))
    return isIntrinsicWrapper(*F) || &sourceFunction(*F) != F ? of(*F) : xxh3_64bits(F->getName());
  if (const auto *Global = dyn_cast<GlobalValue>(&C)) {
    const auto *Variable = dyn_cast<GlobalVariable>(Global);
    if (Variable && Variable->isConstant() && Variable->hasInitializer())
      return of(*Variable->getInitializer());
    return Global->hasPrivateLinkage() ? 0 : xxh3_64bits(Global->getName());
  }
  uint64_t Digest = mix(C.getValueID(), ofType(*C.getType()));
  if (const auto *Integer = dyn_cast<ConstantInt>(&C))
    return mix(Digest, ofBits(Integer->getValue()));
  if (const auto *Float = dyn_cast<ConstantFP>(&C))
    return mix(Digest, ofBits(Float->getValueAPF().bitcastToAPInt()));
  if (const auto *Data = dyn_cast<ConstantDataSequential>(&C))
    return mix(Digest, xxh3_64bits(Data->getRawDataValues()));
  for (const Value *Part : C.operands())
    Digest = mix(Digest, ofOperand(*Part));
  return Digest;
}

uint64_t Digests::of(const Constant &C) {
  // The placeholder ends the walk through a table that points to itself.
  if (auto [Known, IsNew] = Constants.try_emplace(&C, 0); !IsNew)
    return Known->second;
  uint64_t Digest = compute(C);
  return Constants[&C] = Digest;
}

uint64_t Digests::ofOperand(const Value &V) {
  if (const auto *C = dyn_cast<Constant>(&V))
    return of(*C);
  if (const auto *Parameter = dyn_cast<Argument>(&V))
    return Parameter->getArgNo();
  if (const auto *Assembly = dyn_cast<InlineAsm>(&V))
    return xxh3_64bits(StringRef(Assembly->getAsmString()));
  return V.getValueID();
}

uint64_t Digests::of(const Instruction &I) {
  SmallVector<uint64_t> Words{I.getOpcode(), ofType(*I.getType()), ofDetails(I)};
  for (const Value *Operand : I.operands())
    Words.push_back(ofOperand(*Operand));
  if (isFloatingPointOperation(I) && runsOnX87(I))
    Words.push_back(1);
  return ofWords(Words);
}

uint64_t Digests::of(const Function &F) {
  // Positions add the dataflow, which tells a - b from b - a.
  DenseMap<const Value *, uint64_t> Positions;
  for (const BasicBlock &Block : F) {
    Positions.try_emplace(&Block, Positions.size() + 1);
    for (const Instruction &I : Block)
      if (!isMarker(I))
        Positions.try_emplace(&I, Positions.size() + 1);
  }
  SmallVector<uint64_t> Words;
  for (const Instruction &I : instructions(F)) {
    if (isMarker(I))
      continue;
    Words.push_back(of(I));
    for (const Value *Operand : I.operands())
      Words.push_back(Positions.lookup(Operand));
  }
  return ofWords(Words);
}

} // namespace bmoa
