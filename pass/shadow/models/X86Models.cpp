// The SSE, AVX and AVX-512 intrinsics that clang does not already write as portable operations.
#include "shadow/models/Model.h"

using namespace llvm;

namespace bmoa {
namespace {

/// The words of the name, such as {"sse", "min", "ps"}, without AVX-512's "mask".
SmallVector<StringRef> wordsOf(const CallBase &Call) {
  SmallVector<StringRef> Words(drop_begin(split(externalName(Call), '.'), 2));
  erase(Words, "mask");
  return Words;
}

bool isScalarForm(const Modelled &M) {
  SmallVector<StringRef> Words = wordsOf(M.Call);
  return is_contained(Words, "ss") || is_contained(Words, "sd");
}

/// Lanes of a 128-bit half, within which most instructions stay.
unsigned groupSize(Type *Vector) {
  return 128 / Vector->getScalarSizeInBits();
}

Type *bitsType(Real X) {
  return VectorType::getInteger(cast<VectorType>(X.type()));
}
Value *signsOf(Real X) {
  return X.B.CreateIsNeg(X.B.CreateBitCast(X, bitsType(X)));
}

/// An argument; in the scalar forms its first lane.
Real operand(Modelled &M, unsigned Index) {
  return isScalarForm(M) ? M[Index].lane(0) : M[Index];
}

Value *result(Modelled &M, Value *V) {
  return isScalarForm(M) ? M.B.CreateInsertElement(M[0], V, uint64_t{0}) : V;
}

template <CmpInst::Predicate FirstWins> Value *extremum(Modelled &M) {
  Real X = operand(M, 0);
  Real Y = operand(M, 1);
  return result(M, X.when(M.B.CreateFCmp(FirstWins, X, Y), Y));
}

template <Instruction::BinaryOps Opcode> Value *lanewise(Modelled &M) {
  return M.keepNative(&M.Call, M[0].with(M.B.CreateBinOp(Opcode, M[0], M[1])));
}

template <Instruction::BinaryOps Opcode> Value *horizontal(Modelled &M) {
  unsigned Group = groupSize(M.type());
  return fromLanes(M.B, M.type(), [&](unsigned Lane) {
    Real Source = M[Lane % Group / (Group / 2)];
    unsigned First = Lane / Group * Group + Lane % (Group / 2) * 2;
    return M.B.CreateBinOp(Opcode, Source.lane(First), Source.lane(First + 1));
  });
}

Real withEvenLanesNegated(Real X) {
  return X.with(fromLanes(X.B, X.type(),
                          [&](unsigned Lane) { return Lane % 2 ? X.lane(Lane) : -X.lane(Lane); }));
}

Value *fusedAddSubtract(Modelled &M) {
  return M.B.CreateIntrinsic(M.type(), Intrinsic::fma, {M[0], M[1], withEvenLanesNegated(M[2])});
}

Value *dotProduct(Modelled &M) {
  unsigned Group = groupSize(M.type());
  Real Products = M[0] * M[1];
  Real Zero = Products.lane(0).constant(0);
  return fromLanes(M.B, M.type(), [&](unsigned Lane) {
    auto Term = [&](unsigned Index) {
      return M.immediate(2) >> (4 + Index) & 1 ? Products.lane(Lane / Group * Group + Index) : Zero;
    };
    if (!(M.immediate(2) >> (Lane % Group) & 1))
      return Zero;
    return Group == 2 ? Term(0) + Term(1) : (Term(0) + Term(1)) + (Term(2) + Term(3));
  });
}

/// An estimate stands for the number that it estimates.
template <bool OfRoot> Value *reciprocal(Modelled &M) {
  Real X = operand(M, 0);
  Real Exact = X.constant(1) / (OfRoot ? X.apply(BMOA_MATH_sqrt) : X);
  return M.keepNative(&M.Call, X.with(result(M, Exact)));
}

Value *round(Modelled &M) {
  constexpr BmoaMath Modes[] = {BMOA_MATH_roundeven, BMOA_MATH_floor, BMOA_MATH_ceil,
                                BMOA_MATH_trunc};
  unsigned Last = M.Call.arg_size() - 1;
  uint64_t Mode = M.immediate(Last);
  return result(M, operand(M, Last - 1).apply(Mode & 4 ? BMOA_MATH_rint : Modes[Mode & 3]));
}

Value *compare(Modelled &M) {
  using C = CmpInst;
  constexpr C::Predicate Predicates[] = {C::FCMP_OEQ, C::FCMP_OLT, C::FCMP_OLE, C::FCMP_UNO,
                                         C::FCMP_UNE, C::FCMP_UGE, C::FCMP_UGT, C::FCMP_ORD,
                                         C::FCMP_UEQ, C::FCMP_ULT, C::FCMP_ULE, C::FCMP_FALSE,
                                         C::FCMP_ONE, C::FCMP_OGE, C::FCMP_OGT, C::FCMP_TRUE};
  Real X = operand(M, 0);
  Value *Holds = M.B.CreateFCmp(Predicates[M.immediate(2) % 16], X, operand(M, 1));
  if (!isNumber(M.type()))
    return M.B.CreateAnd(Holds, M[3]);
  Type *Bits = X.type()->getWithNewType(bitsType(M[0])->getScalarType());
  return result(M, M.B.CreateBitCast(M.B.CreateSExt(Holds, Bits), X.type()));
}

template <CmpInst::Predicate Predicate> Value *compareFirst(Modelled &M) {
  return M.B.CreateZExt(M.B.CreateFCmp(Predicate, M[0].lane(0), M[1].lane(0)), M.type());
}

/// What does not fit becomes the lowest integer.
template <bool Truncates> Value *toIntegers(Modelled &M) {
  Type *Integer = M.type()->getScalarType();
  unsigned Width = Integer->getIntegerBitWidth();
  return fromLanes(M.B, M.type(), [&](unsigned Lane) -> Value * {
    if (Lane >= laneCount(M[0].type()))
      return ConstantInt::get(Integer, 0);
    Real X = Truncates ? M[0].lane(Lane) : M[0].lane(Lane).apply(BMOA_MATH_rint);
    Value *Fits = M.B.CreateFCmpOLT(X, X.constant(std::ldexp(1, static_cast<int>(Width) - 1)));
    return M.B.CreateSelect(Fits, X.toInteger(Integer), M.B.getInt(APInt::getSignMask(Width)));
  });
}

Value *toFloats(Modelled &M) {
  return fromLanes(M.B, M.type(), [&](unsigned Lane) {
    return Lane < laneCount(M[0].type()) ? M.B.CreateFPTrunc(M[0].lane(Lane), M.B.getFloatTy())
                                         : ConstantFP::get(M.B.getFloatTy(), 0);
  });
}

Value *firstToFloat(Modelled &M) {
  return M.B.CreateInsertElement(M[0], M.B.CreateFPTrunc(M[1].lane(0), M.B.getFloatTy()),
                                 uint64_t{0});
}

Value *signMask(Modelled &M) {
  Value *Signs = M.B.CreateBitCast(signsOf(M[0]), M.B.getIntNTy(laneCount(M[0].type())));
  return M.B.CreateZExt(Signs, M.type());
}

template <bool WithinGroups> Value *permute(Modelled &M) {
  unsigned Group = WithinGroups ? groupSize(M.type()) : laneCount(M.type());
  return fromLanes(M.B, M.type(), [&](unsigned Lane) {
    Value *Index = M.B.CreateLShr(M[1].lane(Lane), WithinGroups && Group == 2 ? 1 : 0);
    return M.B.CreateExtractElement(
        M[0], M.B.CreateOr(M.B.CreateAnd(Index, Group - 1), Lane / Group * Group));
  });
}

Value *permuteTwo(Modelled &M) {
  unsigned Count = laneCount(M.type());
  Value *Both = M.B.CreateShuffleVector(M[0], M[2], to_vector(seq<int>(2 * Count)));
  return fromLanes(M.B, M.type(), [&](unsigned Lane) {
    return M.B.CreateExtractElement(Both, M.B.CreateAnd(M[1].lane(Lane), 2 * Count - 1));
  });
}

Value *insertLane(Modelled &M) {
  uint64_t Control = M.immediate(2);
  return fromLanes(M.B, M.type(), [&](unsigned Lane) {
    Real X = Lane == (Control >> 4 & 3) ? M[1].lane(Control >> 6) : M[0].lane(Lane);
    return Control >> Lane & 1 ? X.constant(0) : X;
  });
}

Value *maskLoad(Modelled &M) {
  return M.loadLanes(M.B.CreateIsNeg(M[1]), Constant::getNullValue(M.type()), [&](unsigned Lane) {
    return M.B.CreateConstGEP1_32(M.type()->getScalarType(), M[0], Lane);
  });
}

Value *maskStore(Modelled &M) {
  return M.storeLanes(M.B.CreateIsNeg(M[1]), M[2], [&](unsigned Lane) {
    return M.B.CreateConstGEP1_32(M[2].type()->getScalarType(), M[0], Lane);
  });
}

Value *gather(Modelled &M) {
  return M.loadLanes(isNumber(M[3].V) ? signsOf(M[3]) : M[3].V, M[0], [&](unsigned Lane) {
    return M.B.CreateGEP(ArrayType::get(M.B.getInt8Ty(), M.immediate(4)), M[1], M[2].lane(Lane).V);
  });
}

const NamedModel X86Intrinsics[] = {
    {"add", lanewise<Instruction::FAdd>},
    {"sub", lanewise<Instruction::FSub>},
    {"mul", lanewise<Instruction::FMul>},
    {"div", lanewise<Instruction::FDiv>},
    {"min", extremum<CmpInst::FCMP_OLT>},
    {"max", extremum<CmpInst::FCMP_OGT>},
    {"hadd", horizontal<Instruction::FAdd>},
    {"hsub", horizontal<Instruction::FSub>},
    {"addsub", [](Modelled &M) -> Value * { return M[0] + withEvenLanesNegated(M[1]); }},
    {"vfmaddsub", fusedAddSubtract},
    {"dpps dppd dp", dotProduct},
    {"rcp", reciprocal<false>},
    {"rsqrt", reciprocal<true>},
    {"round", round},
    {"cmp", compare},
    {"comieq ucomieq", compareFirst<CmpInst::FCMP_OEQ>},
    {"comineq ucomineq", compareFirst<CmpInst::FCMP_UNE>},
    {"comilt ucomilt", compareFirst<CmpInst::FCMP_OLT>},
    {"comile ucomile", compareFirst<CmpInst::FCMP_OLE>},
    {"comigt ucomigt", compareFirst<CmpInst::FCMP_OGT>},
    {"comige ucomige", compareFirst<CmpInst::FCMP_OGE>},
    {"cvtss2si cvtss2si64 cvtsd2si cvtsd2si64 cvtps2dq cvtpd2dq", toIntegers<false>},
    {"cvttss2si cvttss2si64 cvttsd2si cvttsd2si64 cvttps2dq cvttpd2dq", toIntegers<true>},
    {"cvtpd2ps cvtpd2", toFloats},
    {"cvtsd2ss", firstToFloat},
    {"movmsk", signMask},
    {"blendv blendvps blendvpd",
     [](Modelled &M) -> Value * { return M[1].when(signsOf(M[2]), M[0]); }},
    {"vpermilvar", permute<true>},
    {"permps permvar", permute<false>},
    {"vpermi2var", permuteTwo},
    {"insertps", insertLane},
    {"maskload", maskLoad},
    {"maskstore", maskStore},
    {"gather", gather},
};

} // namespace

Model findX86Model(const CallBase &Call) {
  StringRef Name = externalName(Call);
  if (!Name.starts_with("llvm.x86."))
    return nullptr;
  SmallVector<StringRef> Words = wordsOf(Call);
  if (Words.size() < 2)
    return nullptr;
  bool IsSplit = Words[1] == "cvt" || Words[1] == "cvtt";
  const NamedModel *Entry = findEntry(X86Intrinsics, (Words[1] + (IsSplit ? Words[2] : "")).str());
  if (!Entry)
    return nullptr;
  // Of the forms with a mask argument, only these have models.
  if (Entry->Emit == gather)
    return laneCount(Call.getType()) <= laneCount(Call.getArgOperand(2)->getType()) ? gather
                                                                                    : nullptr;
  bool Masked = Name.contains(".mask.");
  return !Masked || (Entry->Emit == compare && Call.getType()->isVectorTy()) ? Entry->Emit
                                                                             : nullptr;
}

} // namespace bmoa
