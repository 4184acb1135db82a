// Integers, bits and predicates.
// clang-format off

// Sums and products
INSTRUCTION(IADD, forms(0xfff8, 0x5c10, 0x4c10, 0x3810),
    Negation minus = negation(48); bool saturates = sat(50); bool extends = extended(43);
    Dest to = dest_cc(47); Input a = reg(8, {minus.first}); Input b = integer_b({minus.second});)
INSTRUCTION(IADD32I, plain(0xfe00, 0x1c00),
    Negation minus = negation(55); Mark check = require(!minus.second); bool saturates = sat(54); bool extends = extended(53);
    Dest to = dest_cc(52); Input a = reg(8, {minus.first}); Input b = long_immediate(Notation::signed_);)
INSTRUCTION(IADD3, forms(0xfff0, 0x5cc0, 0x4cc0, 0x38c0),
    enum Shift { none, right, left };
    Part half_of(const Input& whole, unsigned at) {
        const uint32_t half = is(Form::reg) ? choice(at, 2, {"", ".H0", ".H1"}) : 0;
        return half == 0 ? Part{whole} : Part{whole, 16 * (half - 1), 16};
    }
    Shift shift = is(Form::reg) ? choice<Shift>(37, 2, {"", ".RS", ".LS"}) : none; bool extends = extended(48);
    Dest to = dest_cc(47); Part a = half_of(reg(8, neg(51)), 35); Part b = half_of(operand_b(Notation::unsigned_, neg(50)), 33);
    Part c = half_of(reg(39, neg(49)), 31);)
INSTRUCTION(ISCADD, forms(0xfff8, 0x5c18, 0x4c18, 0x3818),
    Negation minus = negation(48);
    Dest to = dest_cc(47); Input a = reg(8, {minus.first}); Input b = integer_b({minus.second}); uint32_t shift = number(39, 5);)
INSTRUCTION(ISCADD32I, plain(0xfc00, 0x1400),
    Dest to = dest_cc(52); Input a = reg(8); Input b = long_immediate(Notation::signed_); uint32_t shift = number(53, 5);)
INSTRUCTION(LEA, forms(0xfff8, 0x5bd0, 0x4bd0, 0x36d0),
    bool extends = extended(46); uint32_t window = predicate_dest_unless_pt(48);
    Dest to = dest_cc(47); Input a = reg(8, neg(45)); Input b = integer_b(); uint32_t shift = number_unless(0, 39, 5);)
INSTRUCTION(LEA_hi, forms(0xfff8, 0x5bd8) | forms(0xfc00, 0, 0x1800),
    Mark name = literal(".HI"); bool extends = extended(is(Form::reg) ? 38 : 57); uint32_t window = predicate_dest_unless_pt(48);
    Dest to = dest_cc(47); Input a = reg(8, neg(is(Form::reg) ? 37 : 56)); Input b = integer_b(); Input a_high = reg(39);
    uint32_t shift = number_unless(0, is(Form::reg) ? 28 : 51, 5);)
INSTRUCTION(IMNMX, forms(0xfff8, 0x5c20, 0x4c20, 0x3820),
    enum Word { only, low, middle, high };
    bool is_signed = sign(); Word word = choice<Word>(43, 2, {"", ".XLO", ".XMED", ".XHI"});
    Dest to = dest_cc(47); Input a = reg(8); Input b = integer_b(); Predicate least = predicate(39);)
INSTRUCTION(IMUL, forms(0xfff8, 0x5c38, 0x4c38, 0x3838),
    Signedness signs = signedness(40, 41); bool high = flag(39, ".HI"); Dest to = dest_cc(47); Input a = reg(8); Input b = integer_b();)
INSTRUCTION(IMUL32I, plain(0xff00, 0x1f00),
    Signedness signs = signedness(54, 55); bool high = flag(53, ".HI");
    Dest to = dest_cc(52); Input a = reg(8); Input b = long_immediate(Notation::signed_);)
INSTRUCTION(IMAD, forms(0xff80, 0x5a00, 0x4a00, 0x3400, 0x5200),
    Signedness signs = signedness(48, 53); bool high = flag(54, ".HI"); Negation minus = negation(51);
    bool saturates = sat(50); bool extends = extended(49);
    Dest to = dest_cc(47); Input a = reg(8, {minus.first}); Input b = integer_b(); Input c = operand_c({minus.second});)
INSTRUCTION(IMAD32I, plain(0xfc00, 0x1000),
    Signedness signs = signedness(54, 57); bool high = flag(53, ".HI"); Negation minus = negation(55);
    Dest to = dest_cc(52); Input a = reg(8, {minus.first}); Input b = long_immediate(Notation::signed_);
    Input c = reg(0, {minus.second});)
INSTRUCTION(IMADSP, forms(0xff80, 0x5a80, 0x4a80, 0x3480, 0x5280),
    // Each type is twice a size, plus one if it is signed. The sizes are 32 bits, 24, the low half and the high half.
    uint32_t a_type = choice(48, 3, {".U32", ".S32", ".U24", ".S24", ".U16H0", ".S16H0", ".U16H1", ".S16H1"});
    uint32_t b_type = 2 + choice(53, 2, {".U24", ".S24", ".U16H0", ".S16H0"});
    uint32_t c_type = named(2 * bits(51, 2) + (a_type | b_type) % 2, {".U32", ".S32", ".U24", ".S24", ".U16H0", ".S16H0"});
    Dest to = dest_cc(47); Input a = reg(8); Input b = integer_b(); Input c = operand_c();)
INSTRUCTION(XMAD, forms(0xffc0, 0x5b00, 0, 0x3600) | forms(0xfe00, 0, 0x4e00) | forms(0xff80, 0, 0, 0, 0x5100),
    enum Addend { whole, low_half, high_half, signed_fixup, plus_shifted_b };
    bool has_bank = is(Form::bank) || is(Form::c_in_bank);
    uint32_t signs = choice(48, 2, {"", ".S16.U16", ".U16.S16", ".S16.S16"});
    bool a_is_signed = signs % 2 == 1; bool b_is_signed = signs >= 2;
    bool shifts = !is(Form::c_in_bank) && flag(has_bank ? 55 : 36, ".PSL");
    Addend addend = choice<Addend>(50, has_bank ? 2 : 3, {"", ".CLO", ".CHI", ".CSFU", ".CBCC"});
    bool merges = !is(Form::c_in_bank) && flag(has_bank ? 56 : 37, ".MRG"); bool extends = extended(has_bank ? 54 : 38);
    Dest to = dest_cc(47); Input a = reg(8); bool a_high = flag(53, ".H1");
    Input b = is(Form::immediate) ? short_immediate(16, b_is_signed) : integer_b();
    bool b_high = !is(Form::immediate) && flag(has_bank ? 52 : 35, ".H1"); Input c = operand_c();)

// Moves, logic, shifts and bit fields
INSTRUCTION(MOV, forms(0xfff8, 0x5c98, 0x4c98, 0x3898),
    Dest to = dest(0); Input b = integer_b(); uint32_t quad_lanes = number_unless(15, 39, 4);)
INSTRUCTION(MOV32I, plain(0xfff0, 0x0100),
    Dest to = dest(0); Input b = long_immediate(Notation::unsigned_); uint32_t quad_lanes = number_unless(15, 12, 4);)
INSTRUCTION(SEL, forms(0xfff8, 0x5ca0, 0x4ca0, 0x38a0),
    Dest to = dest(0); Input a = reg(8); Input b = integer_b(); Predicate takes_a = predicate(39);)
INSTRUCTION(LOP, forms(0xfff8, 0x5c40, 0x4c40, 0x3840),
    Logic operation = logic(41); bool extends = extended(43); PredicateTest test = predicate_test(44);
    uint32_t tested = predicate_dest_unless_pt(48); Dest to = dest_cc(47); Input a = reg(8, inv(39)); Input b = integer_b(inv(40));)
INSTRUCTION(LOP32I, plain(0xfc00, 0x0400),
    Logic operation = logic(53); bool extends = extended(57);
    Dest to = dest_cc(52); Input a = reg(8, inv(55)); Input b = long_immediate(Notation::unsigned_, inv(56));)
INSTRUCTION(LOP3, forms(0xfff8, 0x5be0) | forms(0xfe00, 0, 0x0200) | forms(0xfc00, 0, 0, 0x3c00),
    Mark name = literal(".LUT"); bool extends = extended(is(Form::reg) ? 38 : is(Form::bank) ? 56 : 57);
    PredicateTest test = is(Form::reg) ? predicate_test(36) : PredicateTest::never;
    uint32_t tested = is(Form::reg) ? predicate_dest_unless_pt(48) : pt;
    Dest to = dest_cc(47); Input a = reg(8); Input b = integer_b(); Input c = reg(39);
    uint32_t table = number(is(Form::reg) ? 28 : 48, 8);)
INSTRUCTION(SHL, forms(0xfff8, 0x5c48, 0x4c48, 0x3848),
    bool wraps = flag(39, ".W"); bool extends = extended(43); Dest to = dest_cc(47); Input a = reg(8); Input count = integer_b();)
INSTRUCTION(SHR, forms(0xfff8, 0x5c28, 0x4c28, 0x3828),
    bool is_signed = sign(); bool wraps = flag(39, ".W"); bool extends = choice(43, 2, {"", nullptr, ".X", ".XHI"}) != 0;
    bool reverses = flag(40, ".BREV"); Dest to = dest_cc(47); Input a = reg(8); Input count = integer_b();)
INSTRUCTION(SHF, forms(0xfff8, 0x5bf8, 0, 0x36f8) | forms(0xfff8, 0x5cf8, 0, 0x38f8),
    enum Type { b32, u64 = 2, s64 };
    bool is_left = flag(57, ".R", ".L"); bool wraps = flag(50, ".W"); Type type = choice<Type>(37, 2, {"", nullptr, ".U64", ".S64"});
    uint32_t mode = choice(48, 2, {"", ".HI", ".X", ".XHI"}); bool gives_high = mode % 2 == 1; bool extends = mode >= 2;
    Dest to = dest_cc(47); Input low = reg(8);
    Input count = is(Form::immediate) ? immediate(bits(20, 6), Notation::unsigned_) : reg(20); Input high = reg(39);)
INSTRUCTION(BFE, forms(0xfff8, 0x5c00, 0x4c00, 0x3800),
    bool is_signed = sign(); bool reverses = flag(40, ".BREV"); Dest to = dest_cc(47); Input a = reg(8); Input field = integer_b();)
INSTRUCTION(BFI, forms(0xfff8, 0x5bf0, 0x4bf0, 0x36f0, 0x53f0),
    Dest to = dest_cc(47); Input a = reg(8); Input field = integer_b(); Input base = operand_c();)
INSTRUCTION(FLO, forms(0xfff8, 0x5c30, 0x4c30, 0x3830),
    bool is_signed = sign(); bool from_top = flag(41, ".SH"); Dest to = dest_cc(47); Input b = integer_b(inv(40));)
INSTRUCTION(POPC, forms(0xfff8, 0x5c08, 0x4c08, 0x3808),
    Dest to = dest(0); Input b = integer_b(inv(40));)
INSTRUCTION(PRMT, forms(0xfff0, 0x5bc0, 0x4bc0, 0x36c0, 0x53c0),
    uint32_t mode = choice(48, 4, {"", ".F4E", ".B4E", ".RC8", ".ECL", ".ECR", ".RC16"});
    Dest to = dest(0); Input low = reg(8); Input selector = integer_b(); Input high = operand_c();)

// Comparisons and predicates
INSTRUCTION(ISETP, forms(0xfff0, 0x5b60, 0x4b60, 0x3660),
    uint32_t relation = integer_relation(bits(49, 3)); bool is_signed = sign(); bool extends = extended(43); Logic join = combination(45);
    uint32_t to = predicate_dest(3); uint32_t to_opposite = predicate_dest(0);
    Input a = reg(8); Input b = integer_b(); Predicate other = predicate(39);)
INSTRUCTION(ISET, forms(0xfff0, 0x5b50, 0x4b50, 0x3650),
    bool as_float = flag(44, ".BF"); uint32_t relation = integer_relation(bits(49, 3)); bool is_signed = sign();
    bool extends = extended(43); Logic join = combination(45);
    Dest to = dest_cc(47); Input a = reg(8); Input b = integer_b(); Predicate other = predicate(39);)
INSTRUCTION(ICMP, forms(0xfff0, 0x5b40, 0x4b40, 0x3640, 0x5340),
    uint32_t relation = integer_relation(bits(49, 3)); bool is_signed = sign();
    Dest to = dest(0); Input a = reg(8); Input b = integer_b(); Input c = operand_c();)
INSTRUCTION(PSETP, plain(0xfff8, 0x5090),
    Logic operation = combination(24); Logic join = combination(45);
    uint32_t to = predicate_dest(3); uint32_t to_opposite = predicate_dest(0);
    Predicate a = predicate(12); Predicate b = predicate(29); Predicate other = predicate(39);)
INSTRUCTION(PSET, plain(0xfff8, 0x5088),
    bool as_float = flag(44, ".BF"); Logic operation = combination(24); Logic join = combination(45);
    Dest to = dest_cc(47); Predicate a = predicate(12); Predicate b = predicate(29); Predicate other = predicate(39);)
INSTRUCTION(CSETP, plain(0xfff8, 0x50a0),
    uint32_t test = test_named(bits(8, 5)); Logic join = combination(45);
    uint32_t to = predicate_dest(3); uint32_t to_opposite = predicate_dest(0); Mark flags = keyword("CC"); Predicate other = predicate(39);)
INSTRUCTION(CSET, plain(0xfff8, 0x5098),
    bool as_float = flag(44, ".BF"); uint32_t test = test_named(bits(8, 5)); Logic join = combination(45);
    Dest to = dest_cc(47); Mark flags = keyword("CC"); Predicate other = predicate(39);)
INSTRUCTION(P2R, forms(0xfff8, 0x5ce8, 0x4ce8, 0x38e8),
    uint32_t first_bit = byte_select(41);
    Dest to = dest(0); bool of_flags = keyword(bits(40, 1), {"PR", "CC"}) != 0; Input base = reg(8); Input mask = integer_b();)
INSTRUCTION(R2P, forms(0xfff8, 0x5cf0, 0x4cf0, 0x38f0),
    bool of_flags = keyword(bits(40, 1), {"PR", "CC"}) != 0; Input a = reg(8); uint32_t first_bit = byte_select(41);
    Input mask = is(Form::immediate) && bits(20, 19) == 0xffff && !bit(56) ? Input{Input::Kind::immediate, 0xffff}
                                                                            : operand_b(Notation::unsigned_, {});)

// Video
INSTRUCTION(VADD, plain(0xfc00, 0x2000),
    bool is_signed = flag(54, ".UD", ""); VideoTypes types = video_types(); Negation minus = negation(56);
    bool saturates = sat(55); Second second = second_operation(); Dest to = dest_cc(47); Part a = video_a(types, minus.first);
    Part b = video_b(types, minus.second ? Notation::negated : Notation::unsigned_, minus.second); Input c = reg(39);)
INSTRUCTION(VABSDIFF, plain(0xff00, 0x5400),
    bool is_signed = flag(54, ".SD"); VideoTypes types = video_types(); bool saturates = sat(55); Second second = second_operation();
    Dest to = dest_cc(47); Part a = video_a(types); Part b = video_b(types); Input c = reg(39);)
INSTRUCTION(VMNMX, plain(0xfe00, 0x3a00),
    bool is_signed = flag(54, ".UD", ""); VideoTypes types = video_types(); bool is_max = flag(56, ".MX");
    bool saturates = sat(55); Second second = second_operation();
    Dest to = dest_cc(47); Part a = video_a(types); Part b = video_b(types); Input c = reg(39);)
INSTRUCTION(VSHL, plain(0xff00, 0x5700),
    bool is_signed = flag(54, ".UD", ""); VideoTypes types = video_types("", true); bool wraps = flag(49, ".W");
    bool saturates = sat(55); Second second = second_operation();
    Dest to = dest_cc(47); Part a = video_a(types); Part b = video_b(types); Input c = reg(39);)
INSTRUCTION(VSHR, plain(0xff00, 0x5600),
    bool is_signed = flag(54, ".UD", ""); VideoTypes types = video_types("", true); bool wraps = flag(49, ".W");
    bool saturates = sat(55); Second second = second_operation();
    Dest to = dest_cc(47); Part a = video_a(types); Part b = video_b(types); Input c = reg(39);)
INSTRUCTION(VSET, plain(0xfe00, 0x4000),
    bool is_signed = false; bool saturates = false;
    uint32_t relation = integer_relation(bits(54, 3)); VideoTypes types = video_types(); Second second = second_operation();
    Dest to = dest_cc(47); Part a = video_a(types); Part b = video_b(types); Input c = reg(39);)
INSTRUCTION(VSETP, plain(0xfff8, 0x50f0),
    uint32_t low_bits = bits(43, 2); uint32_t relation = integer_relation(low_bits | bits(47, 1) << 2);
    VideoTypes types = video_types(".S32.S16"); Logic join = combination(45);
    uint32_t to = predicate_dest(3); uint32_t to_opposite = predicate_dest(0);
    Part a = video_a(types); Part b = video_b(types); Predicate other = predicate(39);)
INSTRUCTION(VMAD, plain(0xff00, 0x5f00),
    VideoTypes types = video_types(); Negation minus = negation(53); uint32_t scale = choice(51, 2, {"", ".SHR_7", ".SHR_15"});
    bool saturates = sat(55); Dest to = dest_cc(47); Part a = video_a(types, minus.first); Part b = video_b(types, Notation::unsigned_);
    Input c = reg(39, {minus.second});)
INSTRUCTION(VABSDIFF4, plain(0xff80, 0x5000),
    bool is_signed = flag(38, ".SD"); uint32_t signs = choice(48, 2, {".U8.U8", ".S8.U8", ".U8.S8", ""});
    bool a_is_signed = signs % 2 == 1; bool b_is_signed = signs >= 2;
    bool saturates = sat(50); bool accumulates = choice(53, 2, {"", ".ACC"}) != 0; uint32_t low_lanes = bits(51, 2);
    uint32_t lanes = named(low_lanes | bits(36, 2) << 2, {nullptr, ".X", ".Y", ".XY", ".Z", ".XZ", ".YZ", ".XYZ", ".W", ".XW", ".YW",
                                                          ".XYW", ".ZW", ".XZW", ".YZW", ""});
    Dest to = dest_cc(47); Input a = reg(8);
    uint32_t a_order = byte_order(32, {0x0000, 0x1111, 0x2222, 0x3333, 0x3210, 0x4321, 0x5432, 0x6543, 0x3201, 0x3012, 0x0213, 0x3120,
                                       0x1230, 0x2310}, 0x3210);
    bool has_immediate = bits(28, 4) == 15; Input b = has_immediate ? short_immediate(8, b_is_signed) : reg(20);
    uint32_t b_order = has_immediate ? 0x4444 : byte_order(28, {0x4444, 0x5555, 0x6666, 0x7777, 0x7654, 0x6543, 0x5432, 0x4321,
                                                                0x4567, 0x6745, 0x5476}, 0x7654);
    Input c = reg(39);)
