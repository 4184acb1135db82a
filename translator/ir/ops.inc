// The table of operations: OP(name, signature, effect, value on constants).
//
// A signature is the result, a colon, and the operands. The last letter stands for all further operands.
//   b  boolean    u  integer, or boolean in a bitwise operation    f  float    d  descriptor    -  nothing
//   x  bits, read as the result's are    *  bits, read in any way    r  read as the resource or varying says
// Effects are explained at Effect, and the names in the last column at Constants in evaluate.cpp.
// Operands in [brackets] may be absent. `imm` is the instruction's immediate.
// clang-format off

OP(Alias,          "x:x",    pure,        never)  // replaced by its operand, and in no block
OP(Const,          "*:",     pure,        never)
OP(Undef,          "*:",     pure,        never)  // any value will do
OP(Phi,            "x:x",    pure,        never)  // an operand for each predecessor, in order
OP(Select,         "x:bxx",  pure,        a ? b : c)
OP(Opaque,         "x:x",    pure,        never)  // its operand, hidden from folding
OP(Vector,         "x:x",    pure,        never)
OP(Extract,        "x:x",    pure,        never)  // component imm
OP(ExtractAt,      "x:xu",   pure,        never)
OP(Pack,           "*:**",   pure,        a | b << w)  // low half, high half
OP(Unpack,         "*:*",    pure,        never)  // a vector of the two halves

// A front end's own operations, named by imm. It rewrites them before it hands the program on.
OP(GuestValue,     "*:*",    pure,        never)
OP(GuestRead,      "*:*",    reads,       never)
OP(GuestEffect,    "*:*",    writes,      never)

// Integers. Division by zero, a shift by the width or more, and a field that ends past it give any value.
OP(IAdd,           "u:uu",   commutes,    a + b)
OP(ISub,           "u:uu",   pure,        a - b)
OP(IMul,           "u:uu",   commutes,    a * b)
OP(UMulHigh,       "u:uu",   commutes,    only(w == 32, a * b >> 32))
OP(SMulHigh,       "u:uu",   commutes,    only(w == 32, bits(sa) * bits(sb) >> 32))
OP(UDiv,           "u:uu",   pure,        b ? a / b : 0)
OP(URem,           "u:uu",   pure,        b ? a % b : 0)
OP(SDiv,           "u:uu",   pure,        sb == 0 || sb == -1 ? 0 - a : bits(sa / sb))
OP(SRem,           "u:uu",   pure,        sb == 0 || sb == -1 ? 0 : bits(sa % sb))
OP(IAbs,           "u:u",    pure,        sa < 0 ? 0 - a : a)
OP(UMin,           "u:uu",   commutes,    a < b ? a : b)
OP(UMax,           "u:uu",   commutes,    a > b ? a : b)
OP(SMin,           "u:uu",   commutes,    sa < sb ? a : b)
OP(SMax,           "u:uu",   commutes,    sa > sb ? a : b)
OP(And,            "u:uu",   commutes,    a & b)
OP(Or,             "u:uu",   commutes,    a | b)
OP(Xor,            "u:uu",   commutes,    a ^ b)
OP(Not,            "u:u",    pure,        ~a)
OP(Shl,            "u:uu",   pure,        b < w ? a << b : 0)
OP(Shr,            "u:uu",   pure,        b < w ? a >> b : 0)
OP(Sar,            "u:uu",   pure,        b < w ? bits(sa >> b) : 0)
OP(ICmp,           "b:uu",   pure,        imm & is_signed ? relation(sa, sb) : relation(a, b))  // imm: Relation
OP(ZeroExtend,     "u:u",    pure,        a)  // or truncate
OP(SignExtend,     "u:u",    pure,        bits(sa))
// These are for 32 bits only.
OP(UField,         "u:uuu",  pure,        b + c <= 32 ? a >> b & mask(c) : 0)  // value, first bit, count
OP(SField,         "u:uuu",  pure,        b + c <= 32 && c ? bits(sign_extend(a >> b, unsigned(c))) : 0)
OP(Insert,         "u:uuuu", pure,        c + d <= 32 ? (a & ~(mask(d) << c)) | (b & mask(d)) << c : 0)  // base, field, first bit, count
OP(BitReverse,     "u:u",    pure,        reversed())
OP(BitCount,       "u:u",    pure,        bits(std::popcount(a)))
OP(LowestBit,      "u:u",    pure,        a ? bits(std::countr_zero(a)) : ~a)  // -1 for none
OP(HighestBit,     "u:u",    pure,        highest(a))
OP(HighestSigned,  "u:u",    pure,        highest(bits(sa < 0 ? ~sa : sa)))  // the highest that differs from the sign

// Floats. The flags give rounding and the treatment of denormals; nothing is fused or reordered without `reorder`.
OP(FAdd,           "f:ff",   commutes,    real(x() + y()))
OP(FSub,           "f:ff",   pure,        real(x() - y()))
OP(FMul,           "f:ff",   commutes,    real(x() * y()))
OP(FFma,           "f:fff",  pure,        never)  // imm: 1 where fit_floats counts on the host to fuse it
OP(FDiv,           "f:ff",   pure,        real(x() / y()))  // as exact as the host's
OP(FRem,           "f:ff",   pure,        never)  // with the dividend's sign
OP(FNeg,           "f:f",    pure,        a ^ sign())
OP(FAbs,           "f:f",    pure,        a & ~sign())
OP(FMin,           "f:ff",   commutes,    real(std::fmin(x(), y())))  // the other operand for a NaN
OP(FMax,           "f:ff",   commutes,    real(std::fmax(x(), y())))
OP(FSaturate,      "f:f",    pure,        real(x() > 0 ? std::fmin(x(), 1) : 0))  // 0 for a NaN
OP(FCmp,           "b:ff",   pure,        only(plain(), relation(x(), y())))  // imm: Relation
OP(FRound,         "f:f",    pure,        never)  // to even
OP(FFloor,         "f:f",    pure,        real(std::floor(x())))
OP(FCeil,          "f:f",    pure,        real(std::ceil(x())))
OP(FTrunc,         "f:f",    pure,        real(std::trunc(x())))
OP(FFract,         "f:f",    pure,        never)
OP(FSqrt,          "f:f",    pure,        never)
OP(FRsqrt,         "f:f",    pure,        never)
OP(FExp2,          "f:f",    pure,        never)
OP(FLog2,          "f:f",    pure,        never)
OP(FSin,           "f:f",    pure,        never)  // of radians
OP(FCos,           "f:f",    pure,        never)
OP(FTan,           "f:f",    pure,        never)
OP(FAsin,          "f:f",    pure,        never)
OP(FAcos,          "f:f",    pure,        never)
OP(FAtan,          "f:f",    pure,        never)
OP(FSinh,          "f:f",    pure,        never)
OP(FCosh,          "f:f",    pure,        never)
OP(FTanh,          "f:f",    pure,        never)
OP(FDot,           "f:ff",   pure,        never)  // of two vectors; always `relaxed`
OP(FConvert,       "f:f",    pure,        real(x()))
OP(UToF,           "f:u",    pure,        only(a >> 24 == 0, real(double(a))))
OP(SToF,           "f:u",    pure,        only(sa >> 24 == 0 || sa >> 24 == -1, real(double(sa))))
OP(FToU,           "u:f",    pure,        whole())  // toward zero; any value out of range: see to_integer()
OP(FToS,           "u:f",    pure,        whole())
OP(ToHalf,         "u:f",    pure,        never)  // in the low bits of a word; fit_floats replaces it
OP(PackHalves,     "u:f",    pure,        never)  // of a vector of two, rounded as the host likes
OP(UnpackHalves,   "f:u",    pure,        never)

// Stage inputs and outputs. imm is the varying; [vertex] and [element] index it.
OP(LoadInput,      "r:uu",   pure,        never)  // [vertex], [element]
OP(ReloadInput,    "r:uu",   reads,       never)  // one that changes while the shader runs
OP(LoadOutput,     "r:uu",   reads,       never)
OP(StoreOutput,    "-:uuur", writes,      never)  // [vertex], [element], [component], value
OP(AtCentroid,     "f:u",    derivative,  never)  // [element]
OP(AtSample,       "f:uu",   derivative,  never)  // [element], sample
OP(AtOffset,       "f:uf",   derivative,  never)  // [element], a vector of two
OP(EmitVertex,     "-:",     writes,      never)  // imm: stream
OP(EndPrimitive,   "-:",     writes,      never)
OP(Demote,         "-:",     writes,      never)
OP(Kill,           "-:",     writes,      never)  // it ends the shader
OP(IsHelper,       "b:",     reads,       never)
OP(Specialized,    "u:u",    lookup,      never)  // imm: a specialization constant. Its default, a constant
OP(BeginInterlock, "-:",     barrier,     never)  // see place_interlock()
OP(EndInterlock,   "-:",     barrier,     never)
OP(SetMeshOutputs, "-:uu",   barrier,     never)  // vertices, primitives
OP(EmitMeshTasks,  "-:uuud", barrier,     never)  // groups in x, y and z, [payload]. It ends the shader
OP(Clock,          "u:",     reads,       never)  // a vector of two

// Memory. An index counts elements of the value's type: 32 or 64 bits; in a storage buffer also 16 bits, or two or four
// words; in shared memory one of the three widths throughout. In global memory it is a 64-bit address. See memory.hpp.
OP(Descriptor,     "d:u",    pure,        never)  // imm: resource. [index in its array]
OP(LoadRow,        "r:du",   lookup,      never)  // 16 bytes of a uniform buffer
OP(LoadConstant,   "r:du",   lookup,      never)  // from push constants or constant data
OP(Load,           "r:du",   reads,       never)
OP(Store,          "-:dur",  writes,      never)
OP(Atomic,         "u:duuu", writes,      never)  // imm: AtomicOp. descriptor, index, value, [comparand]
OP(BufferWords,    "u:d",    lookup,      never)  // the length of a storage buffer. imm: a Type to count instead of words
OP(Barrier,        "-:",     barrier,     never)  // imm: Fence bits
OP(LoadVariable,   "x:",     reads,       never)  // imm: one of the structurizer's variables
OP(StoreVariable,  "-:x",    writes,      never)

// Images. The first five have the operands of ImageAccess: see images.hpp.
OP(Sample,         "r:ddffffffufu", derivative, never)
OP(SampleLod,      "r:ddffffffufu", lookup,     never)
OP(Gather,         "r:ddffffffufu", lookup,     never)  // imm: component
OP(Fetch,          "r:ddufufffufu", lookup,     never)
OP(ImageRead,      "r:ddufufffufu", reads,      never)
OP(ImageWrite,     "-:duur",  writes,     never)  // image, coordinates, [sample], texel
OP(ImageAtomic,    "r:duurr", writes,     never)  // imm: AtomicOp. image, coordinates, [sample], value, [comparand]
OP(ImageSize,      "u:du",    lookup,     never)  // [level]
OP(ImageLevels,    "u:d",     lookup,     never)
OP(ImageSamples,   "u:d",     lookup,     never)
OP(ImageLod,       "f:ddf",   derivative, never)  // image, [sampler], coordinates: the level clamped, and not
OP(Resident,       "b:u",     pure,       never)  // of what an access with the flag `residency` gives

// Quads.
OP(Derivative,     "f:f",    derivative,  never)  // imm: bit 0 for y, bit 1 for fine
OP(QuadSwap,       "x:x",    derivative,  never)  // imm: what the lane's number is xored with
OP(QuadBroadcast,  "x:xu",   derivative,  never)  // value, a constant lane

// Lanes, in terms of the guest's wave.
OP(LaneId,         "u:",     pure,        never)
OP(HasThread,      "b:",     pure,        never)  // see Modes::runs_idle_lanes
OP(Elect,          "b:",     lanes,       never)
OP(Any,            "b:b",    lanes,       never)
OP(All,            "b:b",    lanes,       never)
OP(Ballot,         "u:b",    lanes,       never)  // a vector of four
OP(ReadFirst,      "x:x",    lanes,       never)
OP(Shuffle,        "x:xu",   lanes,       never)  // value, lane
OP(IReduce,        "u:u",    lanes,       never)  // imm: reduction(), of integers or booleans
OP(FReduce,        "f:f",    lanes,       never)

// Rays. Origins and directions are vectors of three.
OP(TraceRay,       "-:duuuuuffffd", writes, never)  // structure, flags, mask, record offset and stride, miss index, origin, least t, direction, most t, payload
OP(CallShader,     "-:ud",   writes,      never)  // index, data
OP(ReportHit,      "b:fu",   writes,      never)  // t, kind
OP(IgnoreHit,      "-:",     writes,      never)  // these two end the shader
OP(EndSearch,      "-:",     writes,      never)
OP(QueryStart,     "-:dduuf", writes,     never)  // query, structure, flags, mask, origin, least t, direction, most t
OP(QueryProceed,   "b:d",    writes,      never)
OP(QueryEnd,       "-:d",    writes,      never)
OP(QueryConfirm,   "-:d",    writes,      never)
OP(QueryGenerate,  "-:df",   writes,      never)  // t
OP(QueryGet,       "r:d",    reads,       never)  // imm: ray_question()
