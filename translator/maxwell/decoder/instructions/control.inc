// The warp and the workgroup, control flow, and what only the driver uses.
// clang-format off

INSTRUCTION(S2R, plain(0xfff8, 0xf0c8), Dest to = dest(0); uint32_t which = special_register();)
INSTRUCTION(CS2R, plain(0xfff8, 0x50c8), Dest to = dest(0); uint32_t which = special_register();)
INSTRUCTION(SHFL, plain(0xfff8, 0xef10),
    enum Mode { indexed, up, down, butterfly };
    Mode mode = choice<Mode>(30, 2, {".IDX", ".UP", ".DOWN", ".BFLY"});
    uint32_t is_inside = predicate_dest(48); Dest to = dest(0); Input a = reg(8);
    Input step = bit(28) ? immediate(bits(20, 5), Notation::unsigned_) : reg(20);
    Input bounds = bit(29) ? immediate(bits(34, 13), Notation::unsigned_) : reg(39);)
INSTRUCTION(VOTE, plain(0xfff8, 0x50d8),
    enum Mode { all, any, equal };
    Mode mode = choice<Mode>(48, 2, {".ALL", ".ANY", ".EQ"}); Dest ballot = bits(0, 8) == rz ? Dest{} : dest(0);
    uint32_t outcome = predicate_dest(45); Predicate a = predicate(39);)
IGNORED(VOTE_vtg, plain(0xfff8, 0x50e0), "it only lets the hardware cull early",
    Mark name = literal(".VTG"); uint32_t mode = choice(48, 2, {".R", ".A", ".RA"}); uint32_t planes = number(20, 28);)
INSTRUCTION(BAR, plain(0xfff8, 0xf0a8),
    enum Mode { sync, arrive, reduce, scan, sync_all };
    enum Reduction { count, all, any };
    Mode mode = choice<Mode>(32, 3, {".SYNC", ".ARV", ".RED", ".SCAN", ".SYNCALL"});
    Reduction reduction = mode == reduce ? choice<Reduction>(35, 2, {".POPC", ".AND", ".OR"}) : count;
    Mark check = mode == sync_all ? (unpredicated(), require(bits(43, 2) == 0)) : Mark{};
    Input name = mode == sync_all ? Input{} : bit(44) ? immediate(bits(8, 8), Notation::unsigned_) : reg(8);
    uint32_t count_field = bits(20, 12);
    Input threads = mode == sync_all || (bit(43) && count_field == 0 && mode % 2 == 0) ? Input{Input::Kind::immediate, 0}
                   : bit(43) ? immediate(count_field, Notation::unsigned_) : reg(20);
    bool counts = mode == reduce || mode == scan; Predicate a = counts ? predicate(39) : Predicate{};
    Mark unused = require(counts || bits(39, 4) == pt);)
INSTRUCTION(B2R, plain(0xfff8, 0xf0b8),
    enum Mode { state, result, warp };
    Mode mode = choice<Mode>(32, 2, {"", ".RESULT", ".WARP"}); Dest to = dest(0);
    uint32_t truth = mode == result ? predicate_dest_unless_pt(45) : pt;
    uint32_t name = mode == state ? number(8, 8) : bits(8, 8); Mark check = require(mode == state || name == rz);)
REFUSED(R2B, plain(0xfff8, 0xf0c0), "it restores barriers for the driver's context switch",
    uint32_t mode = choice(32, 2, {"", ".RESULT", ".WARP"}); uint32_t name = number(28, 4); Input a = reg(20);)
INSTRUCTION(SAM, plain(0xfff0, 0xe370), Mark unguarded = unpredicated();)
INSTRUCTION(RAM, plain(0xfff0, 0xe380), Mark unguarded = unpredicated();)
IGNORED(NOP, plain(0xfff8, 0x50b0), "it does nothing",
    bool triggers = flag(13, ".TRIG"); uint32_t test = test_operand(8); uint32_t counter = number_unless(0, 20, 16);)
IGNORED(DEPBAR, plain(0xfff8, 0xf0f0), "the host orders dependent instructions itself",
    bool counts = flag(29, ".LE"); uint32_t scoreboard = counts ? keyword(bits(26, 3), {"SB0", "SB1", "SB2", "SB3", "SB4", "SB5"}) : 0;
    uint32_t pending = counts ? number(20, 6) : 0; uint32_t drained = bit_list(0, 6);)
INSTRUCTION(LEPC, plain(0xfff8, 0x50d0), Dest to = dest(0);)

// Branches. `.U` is taken only if all of the warp would take it.
CONTROL(BRA, plain(0xfff0, 0xe240),
    bool is_uniform = flag(7, ".U"); bool is_limited = flag(6, ".LMT"); uint32_t test = test_operand(0); Target jumps_to = target();)
CONTROL(JMP, plain(0xfff0, 0xe210),
    bool is_uniform = flag(7, ".U"); bool is_limited = flag(6, ".LMT"); uint32_t test = test_operand(0); Target jumps_to = target(true);)
CONTROL(BRX, plain(0xfff0, 0xe250),
    bool is_limited = flag(6, ".LMT"); uint32_t test = test_operand(0); Target jumps_to = indirect_target(false);)
CONTROL(JMX, plain(0xfff0, 0xe200),
    bool is_limited = flag(6, ".LMT"); uint32_t test = test_operand(0); Target jumps_to = indirect_target(true);)
CONTROL(CAL, plain(0xfff0, 0xe260), Mark unguarded = unpredicated(); bool counts = flag(6, ".NOINC", ""); Target calls = target();)
CONTROL(JCAL, plain(0xfff0, 0xe220), Mark unguarded = unpredicated(); bool counts = flag(6, ".NOINC", ""); Target calls = target(true);)

// The control stack. Each of the first pushes a target, to which its partner goes, dropping all that lies above.
CONTROL(PRET, plain(0xfff0, 0xe270), Mark unguarded = unpredicated(); bool counts = flag(6, ".NOINC", ""); Target pushes = target();)
CONTROL(SSY, plain(0xfff0, 0xe290), Mark unguarded = unpredicated(); Target pushes = target();)
CONTROL(PBK, plain(0xfff0, 0xe2a0), Mark unguarded = unpredicated(); Target pushes = target();)
CONTROL(PCNT, plain(0xfff0, 0xe2b0), Mark unguarded = unpredicated(); Target pushes = target();)
CONTROL(PLONGJMP, plain(0xfff0, 0xe280), Mark unguarded = unpredicated(); Target pushes = target();)
CONTROL(PEXIT, plain(0xfff0, 0xe230), Mark unguarded = unpredicated(); Target pushes = target(false, false);)
CONTROL(RET, plain(0xfff0, 0xe320), Opcode pops = Opcode::PRET; uint32_t test = test_operand(0);)
CONTROL(SYNC, plain(0xfff8, 0xf0f8), Opcode pops = Opcode::SSY; uint32_t test = test_operand(0);)
CONTROL(BRK, plain(0xfff0, 0xe340), Opcode pops = Opcode::PBK; uint32_t test = test_operand(0);)
CONTROL(CONT, plain(0xfff0, 0xe350), Opcode pops = Opcode::PCNT; uint32_t test = test_operand(0);)
CONTROL(LONGJMP, plain(0xfff0, 0xe310), Opcode pops = Opcode::PLONGJMP; uint32_t test = test_operand(0);)
CONTROL(EXIT, plain(0xfff0, 0xe300),
    Opcode pops = Opcode::PEXIT; bool keeps_count = flag(5, ".KEEPREFCOUNT"); uint32_t test = test_operand(0);)

// The driver's own
CONTROL(BPT, plain(0xfff0, 0xe3a0),
    enum Mode { drain_illegal, call, pause, trap, interrupt, drain };
    Mark unguarded = unpredicated(); Mode mode = choice<Mode>(6, 3, {".DRAIN_ILLEGAL", ".CAL", ".PAUSE", ".TRAP", ".INT", ".DRAIN"});
    uint32_t code = number_unless(0, 20, 20);)
REFUSED(RTT, plain(0xfff0, 0xe360), "it leaves the driver's trap handler",
    Mark unguarded = unpredicated(); uint32_t mode = choice(0, 2, {"", ".TERMINATE", ".FALLTHROUGH", ".PREEMPTED"});)
IGNORED(IDE, plain(0xfff0, 0xe390), "there are no interrupts to mask",
    Mark unguarded = unpredicated(); bool disables = flag(5, ".EN", ""); uint32_t mask = number(20, 16);)
REFUSED(GETCRSPTR, plain(0xfff0, 0xe2c0), "the control stack exists only while translating", Mark unguarded = unpredicated(); Dest to = dest(0);)
REFUSED(SETCRSPTR, plain(0xfff0, 0xe2e0), "the control stack exists only while translating", Mark unguarded = unpredicated(); Input a = reg(8);)
REFUSED(GETLMEMBASE, plain(0xfff0, 0xe2d0), "local memory has no address on the host", Mark unguarded = unpredicated(); Dest to = dest(0);)
REFUSED(SETLMEMBASE, plain(0xfff0, 0xe2f0), "local memory has no address on the host", Mark unguarded = unpredicated(); Input a = reg(8);)
REFUSED(STP, plain(0xfff8, 0xeea0), "it belongs to the driver's context switch",
    Mark unguarded = unpredicated(); bool waits = flag(31, ".WAIT"); uint32_t code = number(20, 8);)
