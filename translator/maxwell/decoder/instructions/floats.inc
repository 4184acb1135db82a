// Floats, doubles and halves, and conversions.
// clang-format off

INSTRUCTION(FADD, forms(0xfff8, 0x5c58, 0x4c58, 0x3858),
    Denormal denormals = ftz(44); Round round = rounding(39); bool saturates = sat(50);
    Dest to = dest_cc(47); Input a = reg(8, neg_abs(48, 46)); Input b = float_b(neg_abs(45, 49));)
INSTRUCTION(FADD32I, plain(0xfc00, 0x0800),
    Denormal denormals = ftz(55);
    Dest to = dest_cc(52); Input a = reg(8, neg_abs(56, 54)); Input b = long_immediate(Notation::float_, neg_abs(53, 57));)
INSTRUCTION(FMUL, forms(0xfff8, 0x5c68, 0x4c68, 0x3868),
    Denormal denormals = fmz(44); uint32_t scale = choice(41, 3, {"", ".D2", ".D4", ".D8", ".M8", ".M4", ".M2"});
    Round round = rounding(39); bool saturates = sat(50);
    Dest to = dest_cc(47); Input a = reg(8); Input b = float_b(neg(48));)
INSTRUCTION(FMUL32I, plain(0xff00, 0x1e00),
    Denormal denormals = fmz(53); bool saturates = sat(55);
    Dest to = dest_cc(52); Input a = reg(8); Input b = long_immediate(Notation::float_);)
INSTRUCTION(FFMA, forms(0xff80, 0x5980, 0x4980, 0x3280, 0x5180),
    Denormal denormals = fmz(53); Round round = rounding(51); bool saturates = sat(50);
    Dest to = dest_cc(47); Input a = reg(8); Input b = float_b(neg(48)); Input c = operand_c(neg(49));)
INSTRUCTION(FFMA32I, plain(0xfc00, 0x0c00),
    Denormal denormals = fmz(53); bool saturates = sat(55);
    Dest to = dest_cc(52); Input a = reg(8, neg(56)); Input b = long_immediate(Notation::float_); Input c = reg(0, neg(57));)
INSTRUCTION(FMNMX, forms(0xfff8, 0x5c60, 0x4c60, 0x3860),
    Denormal denormals = ftz(44);
    Dest to = dest_cc(47); Input a = reg(8, neg_abs(48, 46)); Input b = float_b(neg_abs(45, 49)); Predicate least = predicate(39);)
INSTRUCTION(FCHK, forms(0xfff8, 0x5c88, 0x4c88, 0x3888),
    uint32_t question = choice(39, 6, {".DIVIDE"});
    uint32_t to = predicate_dest(3); Input a = reg(8, neg_abs(48, 46)); Input b = float_b(neg_abs(45, 49));)
INSTRUCTION(RRO, forms(0xfff8, 0x5c90, 0x4c90, 0x3890),
    bool is_for_exp = flag(39, ".SINCOS", ".EX2"); Dest to = dest(0); Input b = float_b(neg_abs(45, 49));)
INSTRUCTION(MUFU, plain(0xfff8, 0x5080),
    enum Function { cos, sin, ex2, lg2, rcp, rsq, rcp64h, rsq64h, sqrt };
    Function function = choice<Function>(20, 4, {".COS", ".SIN", ".EX2", ".LG2", ".RCP", ".RSQ", ".RCP64H", ".RSQ64H", ".SQRT"});
    bool saturates = sat(50); Dest to = dest(0); Input a = reg(8, neg_abs(48, 46));)
INSTRUCTION(FSWZADD, plain(0xfff8, 0x50f8),
    uint32_t lane(unsigned at) { return choice(at, 2, {"PP", "NP", "PN", "ZP"}); }
    Denormal denormals = ftz(44); Round round = rounding(39); bool ignores_divergence = flag(38, ".NDV");
    Dest to = dest_cc(47); Input a = reg(8); Input b = reg(20); Mark then = keyword("");
    std::array<uint32_t, 4> by_lane{lane(34), lane(32), lane(30), lane(28)};)
INSTRUCTION(FSETP, forms(0xfff0, 0x5bb0, 0x4bb0, 0x36b0),
    uint32_t relation = float_relation(48); Denormal denormals = ftz(47); Logic join = combination(45);
    uint32_t to = predicate_dest(3); uint32_t to_opposite = predicate_dest(0);
    Input a = reg(8, neg_abs(43, 7)); Input b = float_b(neg_abs(6, 44)); Predicate other = predicate(39);)
INSTRUCTION(FSET, forms(0xff00, 0x5800, 0x4800, 0x3000),
    bool as_float = flag(52, ".BF"); uint32_t relation = float_relation(48); Denormal denormals = ftz(55); Logic join = combination(45);
    Dest to = dest_cc(47); Input a = reg(8, neg_abs(43, 54)); Input b = float_b(neg_abs(53, 44)); Predicate other = predicate(39);)
INSTRUCTION(FCMP, forms(0xfff0, 0x5ba0, 0x4ba0, 0x36a0, 0x53a0),
    static constexpr uint32_t greater = 4;  // it is not printed
    uint32_t relation = bits(48, 4) == greater ? greater : float_relation(48); Denormal denormals = ftz(47);
    Dest to = dest(0); Input a = reg(8); Input b = float_b(); Input c = operand_c();)

INSTRUCTION(DADD, forms(0xfff8, 0x5c70, 0x4c70, 0x3870),
    Round round = rounding(39); Dest to = dest_cc(47, 2); Input a = reg(8, neg_abs(48, 46)); Input b = double_b(neg_abs(45, 49));)
INSTRUCTION(DMUL, forms(0xfff8, 0x5c80, 0x4c80, 0x3880),
    Round round = rounding(39); Dest to = dest_cc(47, 2); Input a = reg(8); Input b = double_b(neg(48));)
INSTRUCTION(DFMA, forms(0xfff0, 0x5b70, 0x4b70, 0x3670, 0x5370),
    Round round = rounding(50); Dest to = dest_cc(47, 2); Input a = reg(8); Input b = double_b(neg(48)); Input c = operand_c(neg(49));)
INSTRUCTION(DMNMX, forms(0xfff8, 0x5c50, 0x4c50, 0x3850),
    Dest to = dest_cc(47, 2); Input a = reg(8, neg_abs(48, 46)); Input b = double_b(neg_abs(45, 49)); Predicate least = predicate(39);)
INSTRUCTION(DSETP, forms(0xfff0, 0x5b80, 0x4b80, 0x3680),
    uint32_t relation = float_relation(48); Logic join = combination(45);
    uint32_t to = predicate_dest(3); uint32_t to_opposite = predicate_dest(0);
    Input a = reg(8, neg_abs(43, 7)); Input b = double_b(neg_abs(6, 44)); Predicate other = predicate(39);)
INSTRUCTION(DSET, forms(0xff80, 0x5900, 0x4900, 0x3200),
    bool as_float = flag(52, ".BF"); uint32_t relation = float_relation(48); Logic join = combination(45);
    Dest to = dest_cc(47); Input a = reg(8, neg_abs(43, 54)); Input b = double_b(neg_abs(53, 44)); Predicate other = predicate(39);)

// Pairs of halves. The form with two registers has its modifiers in other places than the rest.
INSTRUCTION(HADD2, forms(0xfff8, 0x5d10) | forms(0xfe80, 0, 0x7a80, 0x7a00),
    Merge merge = merging(); Denormal denormals = ftz(39); bool saturates = sat(is(Form::reg) ? 32 : 52);
    Dest to = dest(0); Halves a = halves(8, 47, neg_abs(43, 44)); Halves b = half_b(neg_abs(31, 30), neg_abs(56, 54));)
INSTRUCTION(HADD2_32I, plain(0xfe00, 0x2c00),
    Denormal denormals = ftz(55); bool saturates = sat(52);
    Dest to = dest(0); Halves a = halves(8, 53, neg(56)); Halves b = long_halves();)
INSTRUCTION(HMUL2, forms(0xfff8, 0x5d08) | forms(0xfe80, 0, 0x7880, 0x7800),
    Merge merge = merging(); Denormal denormals = fmz(39); bool saturates = sat(is(Form::reg) ? 32 : 52);
    Dest to = dest(0); Halves a = halves(8, 47, {is(Form::immediate) && bit(43), bit(44)});
    Halves b = half_b(neg_abs(31, 30), neg_abs(43, 54));)
INSTRUCTION(HMUL2_32I, plain(0xfe00, 0x2a00),
    Denormal denormals = fmz(55); bool saturates = sat(52); Dest to = dest(0); Halves a = halves(8, 53); Halves b = long_halves();)
INSTRUCTION(HFMA2, forms(0xfff8, 0x5d00) | forms(0xf880, 0, 0x7080, 0x7000, 0x6080),
    Merge merge = merging(); Denormal denormals = fmz(is(Form::reg) ? 37 : 57); bool saturates = sat(is(Form::reg) ? 32 : 52);
    Dest to = dest(0); Halves a = halves(8, 47);
    Halves b = is(Form::c_in_bank) ? halves(39, 53, neg(56)) : half_b(neg(31), neg(56));
    Halves c = is(Form::c_in_bank) ? Halves{bank(neg(51)), Swizzle::from_float}
             : is(Form::reg)       ? halves(39, 35, neg(30)) : halves(39, 53, neg(51));)
INSTRUCTION(HFMA2_32I, plain(0xfe00, 0x2800),
    Denormal denormals = fmz(55); Dest to = dest(0); Halves a = halves(8, 53); Halves b = long_halves(); Halves c{reg(0, neg(52))};)
INSTRUCTION(HSET2, forms(0xfff8, 0x5d18) | forms(0xfe80, 0, 0x7c80, 0x7c00),
    bool as_float = flag(is(Form::reg) ? 49 : 53, ".BF"); uint32_t relation = float_relation(is(Form::reg) ? 35 : 49);
    Denormal denormals = ftz(is(Form::reg) ? 50 : 54); Logic join = combination(45);
    Dest to = dest(0); Halves a = halves(8, 47, neg_abs(43, 44)); Halves b = half_b(neg_abs(31, 30), neg(56));
    Predicate other = predicate(39);)
INSTRUCTION(HSETP2, forms(0xfff8, 0x5d20) | forms(0xfe80, 0, 0x7e80, 0x7e00),
    uint32_t relation = float_relation(is(Form::reg) ? 35 : 49); bool joins_halves = flag(is(Form::reg) ? 49 : 53, ".H_AND");
    Denormal denormals = ftz(6); Logic join = combination(45);
    uint32_t to_low = predicate_dest(3); uint32_t to_high = predicate_dest(0);
    Halves a = halves(8, 47, neg_abs(43, 44)); Halves b = half_b(neg_abs(31, 30), neg_abs(56, 54)); Predicate other = predicate(39);)

// Conversions
INSTRUCTION(F2F, forms(0xfff8, 0x5ca8, 0x4ca8, 0x38a8),
    Denormal denormals = ftz(44); NumberType result = float_type(8); NumberType given = float_type(10);
    bool to_whole = result.bytes == given.bytes && bit(42);
    Round round = result.bytes != given.bytes ? rounding(39)
                : to_whole                    ? choice<Round>(39, 2, {".ROUND", ".FLOOR", ".CEIL", ".TRUNC"})
                                              : choice<Round>(39, 2, {"", ".PASS", ".PASS", ".PASS"});
    bool saturates = sat(50); Dest to = dest_cc(47, (result.bytes + 3) / 4); Part b = float_source(given, given.bytes == 2);)
INSTRUCTION(F2I, forms(0xfff8, 0x5cb0, 0x4cb0, 0x38b0),
    Denormal denormals = ftz(44); NumberType result = integer_type(8, 12, 2, 8); NumberType given = float_type(10);
    Round round = choice<Round>(39, 2, {"", ".FLOOR", ".CEIL", ".TRUNC"});
    Dest to = dest_cc(47, (result.bytes + 3) / 4); Part b = float_source(given, true);)
INSTRUCTION(I2F, forms(0xfff8, 0x5cb8, 0x4cb8, 0x38b8),
    NumberType result = float_type(8); NumberType given = integer_type(10, 13, 1, 8); Round round = rounding(39);
    Dest to = dest_cc(47, (result.bytes + 3) / 4); Part b = integer_source(given);)
INSTRUCTION(I2I, forms(0xfff8, 0x5ce0, 0x4ce0, 0x38e0),
    NumberType result = integer_type(8, 12, 1, 4); NumberType given = integer_type(10, 13, 1, 4); bool saturates = sat(50);
    Dest to = dest_cc(47); Part b = integer_source(given);)
