// The table of operations: OP(name, signature, effect, family, immediate, flags, value on constants).
//
// A signature is the result, a colon, and the operands. An operand in upper case may be absent, and `+` stands for any
// number more of the last.
//   b  boolean    u  integer, or boolean in a bitwise operation    f  float    d  descriptor    -  nothing
//   x  bits, read as the result's are    *  bits, read in any way    ?  the same, or absent
//   r  read as the resource or varying says
// The next four columns are explained at Effect, Family, Immediate and FlagSet in op.hpp, and the names in the last at
// Constants in evaluate.cpp. In the comments, `imm` is the immediate and [brackets] are round what may be absent.
// clang-format off

OP(Alias,          "x:x",           pure,       move,     none,      none,   never)  // replaced by its operand, and in no block
OP(Const,          "*:",            pure,       move,     none,      none,   never)
OP(Undef,          "*:",            pure,       move,     none,      none,   never)  // any value will do
OP(Phi,            "x:x+",          pure,       move,     none,      phi,    never)  // an operand for each predecessor, in order
OP(Select,         "x:bxx",         pure,       move,     none,      none,   a ? b : c)
OP(Opaque,         "x:x",           pure,       move,     none,      none,   never)  // its operand, hidden from folding
OP(Vector,         "x:xx+",         pure,       move,     none,      none,   never)
OP(Extract,        "x:x",           pure,       move,     number,    none,   never)  // component imm
OP(ExtractAt,      "x:xu",          pure,       move,     none,      none,   never)
OP(Pack,           "*:**",          pure,       move,     none,      none,   a | b << w)  // low half, high half
OP(Unpack,         "*:*",           pure,       move,     none,      none,   never)  // a vector of the two halves

// Raw accesses: see binder.hpp.
OP(TableWord,      "u:u",           lookup,     guest,    number,    none,   never)  // imm: a table. A byte in it
OP(RawHandle,      "d:*+",          pure,       guest,    number,    none,   never)  // imm: the guest's kind of use
OP(RawLoad,        "d:du",          reads,      guest,    number,    none,   never)  // of words that may be handles again: handle, offset
OP(RawRead,        "d:d?+",         reads,      guest,    number,    none,   never)  // imm, for all three: in Program::expansions
OP(RawWrite,       "d:d?+",         writes,     guest,    number,    none,   never)
OP(RawResult,      "*:d",           pure,       guest,    number,    none,   never)
OP(IndirectTarget, "-:u",           writes,     guest,    number,    none,   never)  // imm: in Program::indirect_branches

// A front end's own operations, named by imm. It replaces them itself. A value without operands is each lane's own.
OP(GuestValue,     "*:?+",          pure,       guest,    number,    none,   never)
OP(GuestRead,      "*:?+",          reads,      guest,    number,    none,   never)
OP(GuestEffect,    "*:?+",          writes,     guest,    number,    none,   never)

// Masks of 64 lanes. A mask is this lane's own bit, beside the idle bits: those of the lanes that no invocation runs.
OP(MaskWord,       "u:bu",          pure,       mask,     number,    none,   never)  // word imm of a mask: own bit, that word of the idle bits
OP(OwnBit,         "b:uu",          pure,       mask,     none,      none,   never)  // of the mask with these two words
OP(IdleBits,       "u:uu",          pure,       mask,     none,      none,   never)  // the same
OP(IdleResults,    "u:",            pure,       mask,     none,      none,   never)  // what a comparison would give in the idle lanes
OP(IdleLanesOn,    "-:u",           writes,     mask,     number,    none,   never)  // code runs with these on. imm: 1 if it was lifted as if none were
OP(Vote,           "b:b",           pure,       mask,     none,      none,   never)  // whether it is true in any lane
OP(QuadAny,        "b:b",           pure,       mask,     none,      none,   never)  // the same in the quad
OP(Uniform,        "x:x",           pure,       mask,     number,    none,   never)  // right only if all lanes have the same. imm: 1 if they are known to
OP(ReadLane,       "x:xu",          pure,       mask,     number,    none,   never)  // value, lane. imm: 1 if that may be an idle one
OP(WriteLane,      "x:xx",          pure,       mask,     number,    none,   never)  // the first value, but in lane imm the second

// Integers. Division by zero, a shift by the width or more, and a field that ends past it give any value.
OP(IAdd,           "u:uu",          commutes,   integer,  none,      none,   a + b)
OP(ISub,           "u:uu",          pure,       integer,  none,      none,   a - b)
OP(IMul,           "u:uu",          commutes,   integer,  none,      none,   a * b)
OP(UMulHigh,       "u:uu",          commutes,   integer,  none,      none,   only(w == 32, a * b >> 32))
OP(SMulHigh,       "u:uu",          commutes,   integer,  none,      none,   only(w == 32, bits(sa) * bits(sb) >> 32))
OP(UDiv,           "u:uu",          pure,       integer,  none,      none,   b ? a / b : 0)
OP(URem,           "u:uu",          pure,       integer,  none,      none,   b ? a % b : 0)
OP(SDiv,           "u:uu",          pure,       integer,  none,      none,   sb == 0 || sb == -1 ? 0 - a : bits(sa / sb))
OP(SRem,           "u:uu",          pure,       integer,  none,      none,   sb == 0 || sb == -1 ? 0 : bits(sa % sb))
OP(IAbs,           "u:u",           pure,       integer,  none,      none,   sa < 0 ? 0 - a : a)
OP(UMin,           "u:uu",          commutes,   integer,  none,      none,   a < b ? a : b)
OP(UMax,           "u:uu",          commutes,   integer,  none,      none,   a > b ? a : b)
OP(SMin,           "u:uu",          commutes,   integer,  none,      none,   sa < sb ? a : b)
OP(SMax,           "u:uu",          commutes,   integer,  none,      none,   sa > sb ? a : b)
OP(And,            "u:uu",          commutes,   integer,  none,      none,   a & b)
OP(Or,             "u:uu",          commutes,   integer,  none,      none,   a | b)
OP(Xor,            "u:uu",          commutes,   integer,  none,      none,   a ^ b)
OP(Not,            "u:u",           pure,       integer,  none,      none,   ~a)
OP(Shl,            "u:uu",          pure,       integer,  none,      none,   b < w ? a << b : 0)
OP(Shr,            "u:uu",          pure,       integer,  none,      none,   b < w ? a >> b : 0)
OP(Sar,            "u:uu",          pure,       integer,  none,      none,   b < w ? bits(sa >> b) : 0)
OP(ICmp,           "b:uu",          pure,       integer,  icmp,      none,   imm & is_signed ? relation(sa, sb) : relation(a, b))
OP(ZeroExtend,     "u:u",           pure,       integer,  none,      none,   a)  // or truncate
OP(SignExtend,     "u:u",           pure,       integer,  none,      none,   bits(sa))
// These are for 32 bits only.
OP(UField,         "u:uuu",         pure,       integer,  none,      none,   b + c <= 32 ? a >> b & mask(c) : 0)  // value, first bit, count
OP(SField,         "u:uuu",         pure,       integer,  none,      none,   b + c <= 32 && c ? bits(sign_extend(a >> b, unsigned(c))) : 0)
OP(Insert,         "u:uuuu",        pure,       integer,  none,      none,   c + d <= 32 ? (a & ~(mask(d) << c)) | (b & mask(d)) << c : 0)  // base, field, first bit, count
OP(UDotBytes,      "u:uu",          commutes,   integer,  none,      none,   never)  // the sum of the four bytes' products
OP(SDotBytes,      "u:uu",          commutes,   integer,  none,      none,   never)
OP(BitReverse,     "u:u",           pure,       integer,  none,      none,   reversed())
OP(BitCount,       "u:u",           pure,       integer,  none,      none,   bits(std::popcount(a)))
OP(LowestBit,      "u:u",           pure,       integer,  none,      none,   a ? bits(std::countr_zero(a)) : ~a)  // -1 for none
OP(HighestBit,     "u:u",           pure,       integer,  none,      none,   highest(a))
OP(HighestSigned,  "u:u",           pure,       integer,  none,      none,   highest(bits(sa < 0 ? ~sa : sa)))  // the highest that differs from the sign

// Floats. The flags give rounding and the treatment of denormals; nothing is fused or reordered without `reorder`.
OP(FAdd,           "f:ff",          commutes,   rounded,  none,      floats, rounded(x() + y()))
OP(FSub,           "f:ff",          pure,       rounded,  none,      floats, rounded(x() - y()))
OP(FMul,           "f:ff",          commutes,   rounded,  none,      floats, rounded(x() * y()))
OP(FFma,           "f:fff",         pure,       rounded,  number,    floats, never)  // imm: a Fusion
OP(FDiv,           "f:ff",          pure,       algebra,  none,      floats, rounded(x() / y()))  // as exact as the host's
OP(FRem,           "f:ff",          pure,       algebra,  none,      floats, never)  // with the dividend's sign
OP(FNeg,           "f:f",           pure,       algebra,  none,      floats, a ^ sign())
OP(FAbs,           "f:f",           pure,       algebra,  none,      floats, a & ~sign())
OP(FMin,           "f:ff",          commutes,   algebra,  none,      floats, rounded(minimum()))  // the other operand for a NaN
OP(FMax,           "f:ff",          commutes,   algebra,  none,      floats, rounded(maximum()))
OP(FSaturate,      "f:f",           pure,       algebra,  none,      floats, rounded(x() > 0 ? std::fmin(x(), 1) : 0))  // 0 for a NaN
OP(FCmp,           "b:ff",          pure,       algebra,  fcmp,      floats, only(plain(), relation(x(), y())))
OP(FRound,         "f:f",           pure,       to_whole, none,      floats, never)  // to even
OP(FFloor,         "f:f",           pure,       to_whole, none,      floats, rounded(std::floor(x())))
OP(FCeil,          "f:f",           pure,       to_whole, none,      floats, rounded(std::ceil(x())))
OP(FTrunc,         "f:f",           pure,       to_whole, none,      floats, rounded(std::trunc(x())))
OP(FFract,         "f:f",           pure,       function, none,      floats, never)
OP(FSqrt,          "f:f",           pure,       function, none,      floats, never)
OP(FRsqrt,         "f:f",           pure,       function, none,      floats, never)
OP(FExp2,          "f:f",           pure,       function, none,      floats, never)
OP(FLog2,          "f:f",           pure,       function, none,      floats, never)
OP(FSin,           "f:f",           pure,       function, none,      floats, never)  // of radians
OP(FCos,           "f:f",           pure,       function, none,      floats, never)
OP(FTan,           "f:f",           pure,       function, none,      floats, never)
OP(FAsin,          "f:f",           pure,       function, none,      floats, never)
OP(FAcos,          "f:f",           pure,       function, none,      floats, never)
OP(FAtan,          "f:f",           pure,       function, none,      floats, never)
OP(FSinh,          "f:f",           pure,       function, none,      floats, never)
OP(FCosh,          "f:f",           pure,       function, none,      floats, never)
OP(FTanh,          "f:f",           pure,       function, none,      floats, never)
OP(FDot,           "f:ff",          pure,       function, none,      floats, never)  // of two vectors; always `relaxed`
OP(FConvert,       "f:f",           pure,       convert,  none,      floats, rounded(x()))
OP(UToF,           "f:u",           pure,       convert,  none,      floats, only(a >> 24 == 0, rounded(double(a))))
OP(SToF,           "f:u",           pure,       convert,  none,      floats, only(sa >> 24 == 0 || sa >> 24 == -1, rounded(double(sa))))
OP(FToU,           "u:f",           pure,       convert,  none,      floats, whole())  // toward zero; any value out of range: see to_integer()
OP(FToS,           "u:f",           pure,       convert,  none,      floats, whole())
OP(ToHalf,         "u:f",           pure,       convert,  none,      floats, never)  // in the low bits of a word; fit_floats replaces it
OP(PackHalves,     "u:f",           pure,       convert,  none,      floats, never)  // of a vector of two, rounded as the host likes
OP(UnpackHalves,   "f:u",           pure,       convert,  none,      floats, never)

// Stage inputs and outputs. imm is the varying; [vertex] and [element] index it.
OP(LoadInput,      "r:UU",          pure,       varying,  varying,   none,   never)  // [vertex], [element]
OP(ReloadInput,    "r:UU",          reads,      varying,  varying,   none,   never)  // one that changes while the shader runs
OP(LoadOutput,     "r:UU",          reads,      varying,  varying,   none,   never)
OP(StoreOutput,    "-:UUUr",        writes,     varying,  varying,   none,   never)  // [vertex], [element], [component], value
OP(AtCentroid,     "f:U",           derivative, varying,  varying,   none,   never)  // [element]
OP(AtSample,       "f:Uu",          derivative, varying,  varying,   none,   never)  // [element], sample
OP(AtOffset,       "f:Uf",          derivative, varying,  varying,   none,   never)  // [element], a vector of two
OP(EmitVertex,     "-:",            writes,     stage,    number,    none,   never)  // imm: stream
OP(EndPrimitive,   "-:",            writes,     stage,    number,    none,   never)
OP(Demote,         "-:",            writes,     stage,    none,      none,   never)
OP(Kill,           "-:",            writes,     stage,    none,      none,   never)  // it ends the shader
OP(IsHelper,       "b:",            reads,      stage,    none,      none,   never)
OP(Specialized,    "u:u",           lookup,     stage,    number,    none,   never)  // imm: a specialization constant. Its default, a constant
OP(RunTime,        "u:U",           pure,       stage,    number,    none,   never)  // imm: in Program::values. [element]
OP(BeginInterlock, "-:",            barrier,    stage,    none,      none,   never)  // see place_interlock()
OP(EndInterlock,   "-:",            barrier,    stage,    none,      none,   never)
OP(SetMeshOutputs, "-:uu",          barrier,    stage,    none,      none,   never)  // vertices, primitives
OP(EmitMeshTasks,  "-:uuuD",        barrier,    stage,    none,      none,   never)  // groups in x, y and z, [payload]. It ends the shader
OP(Clock,          "u:",            reads,      stage,    none,      none,   never)  // a vector of two

// Memory. An index counts elements of the value's type: 32 or 64 bits; in a storage buffer also 16 bits, or two or four
// words; in shared memory one of the three widths throughout. In global memory it is a 64-bit address. See memory.hpp.
OP(Descriptor,     "d:U",           pure,       memory,   resource,  index,  never)  // imm: resource. [index in its array]
OP(LoadRow,        "r:du",          lookup,     memory,   none,      none,   never)  // 16 bytes of a uniform buffer
OP(LoadConstant,   "r:du",          lookup,     memory,   none,      none,   never)  // from push constants, a shader record or constant data
OP(Load,           "r:du",          reads,      memory,   none,      memory, never)
OP(Store,          "-:dur",         writes,     memory,   none,      memory, never)
OP(Atomic,         "u:duuU",        writes,     memory,   atomic,    floats, never)  // imm: AtomicOp. descriptor, index, value, [comparand]
OP(BufferWords,    "u:d",           lookup,     memory,   type,      none,   never)  // the length of a storage buffer. imm: a Type to count instead of words
OP(Barrier,        "-:",            barrier,    memory,   fence,     none,   never)  // imm: Fence bits
OP(LoadVariable,   "x:",            reads,      variable, number,    none,   never)  // imm: one of the structurizer's variables
OP(StoreVariable,  "-:x",           writes,     variable, number,    none,   never)

// Images. The first five have the operands of ImageAccess: see images.hpp.
OP(Sample,         "r:dDfFFFFFUFU", derivative, image,    none,      image,  never)
OP(SampleLod,      "r:dDfFFFFFUFU", lookup,     image,    none,      image,  never)
OP(Gather,         "r:dDfFFFFFUFU", lookup,     image,    number,    image,  never)  // imm: component
OP(Fetch,          "r:dDuFUFFFUFU", lookup,     image,    none,      image,  never)
OP(ImageRead,      "r:dDuFUFFFUFU", reads,      image,    none,      image,  never)
OP(ImageWrite,     "-:duUr",        writes,     image,    none,      image,  never)  // image, coordinates, [sample], texel
OP(ImageAtomic,    "r:duUrR",       writes,     image,    atomic,    floats, never)  // imm: AtomicOp. image, coordinates, [sample], value, [comparand]
OP(ImageSize,      "u:dU",          lookup,     image,    none,      none,   never)  // [level]
OP(ImageLevels,    "u:d",           lookup,     image,    none,      none,   never)
OP(ImageSamples,   "u:d",           lookup,     image,    none,      none,   never)
OP(ImageLod,       "f:dDf",         derivative, image,    none,      none,   never)  // image, [sampler], coordinates: the level clamped, and not
OP(Resident,       "b:u",           pure,       image,    none,      none,   never)  // of what an access with the flag `residency` gives

// Quads.
OP(Derivative,     "f:f",           derivative, quad,     axis,      none,   never)  // imm: bit 0 for y, bit 1 for fine
OP(QuadSwap,       "x:x",           derivative, quad,     number,    none,   never)  // imm: what the lane's number is xored with
OP(QuadBroadcast,  "x:xu",          derivative, quad,     none,      none,   never)  // value, a constant lane

// Lanes, in terms of the guest's wave.
OP(LaneId,         "u:",            pure,       lane,     none,      none,   never)
OP(HasThread,      "b:",            pure,       lane,     none,      none,   never)  // see ExecForm::all_lanes
OP(Elect,          "b:",            lanes,      lane,     none,      none,   never)
OP(Any,            "b:b",           lanes,      lane,     none,      none,   never)
OP(All,            "b:b",           lanes,      lane,     none,      none,   never)
OP(Ballot,         "u:b",           lanes,      lane,     none,      none,   never)  // a vector of four
OP(ReadFirst,      "x:x",           lanes,      lane,     none,      none,   never)
OP(Shuffle,        "x:xu",          lanes,      lane,     none,      none,   never)  // value, lane
OP(IReduce,        "u:u",           lanes,      lane,     reduction, none,   never)  // imm: reduction(), of integers or booleans
OP(FReduce,        "f:f",           lanes,      lane,     reduction, floats, never)

// Rays. Origins and directions are vectors of three.
OP(TraceRay,       "-:duuuuuffffd", writes,     ray,      none,      none,   never)  // structure, flags, mask, record offset and stride, miss index, origin, least t, direction, most t, payload
OP(CallShader,     "-:ud",          writes,     ray,      none,      none,   never)  // index, data
OP(ReportHit,      "b:fu",          writes,     ray,      none,      none,   never)  // t, kind
OP(IgnoreHit,      "-:",            writes,     ray,      none,      none,   never)  // these two end the shader
OP(EndSearch,      "-:",            writes,     ray,      none,      none,   never)
OP(QueryStart,     "-:dduuffff",    writes,     query,    none,      none,   never)  // query, structure, flags, mask, origin, least t, direction, most t
OP(QueryProceed,   "b:d",           writes,     query,    none,      none,   never)
OP(QueryEnd,       "-:d",           writes,     query,    none,      none,   never)
OP(QueryConfirm,   "-:d",           writes,     query,    none,      none,   never)
OP(QueryGenerate,  "-:df",          writes,     query,    none,      none,   never)  // t
OP(QueryGet,       "r:d",           reads,      query,    ray,       none,   never)  // imm: ray_question()
