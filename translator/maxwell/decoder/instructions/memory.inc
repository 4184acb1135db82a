// Memory, textures, surfaces and attributes.
// clang-format off

INSTRUCTION(LDC, plain(0xfff8, 0xef90),
    enum Mode { in_bank, linear, segmented, segmented_low };
    Size moved = size(48, "", nullptr); Mode mode = choice<Mode>(44, 2, {"", ".IL", ".IS", ".ISL"});
    Dest to = dest(0, moved.words()); BankAddress from = bank_address();)
INSTRUCTION(LDL, plain(0xfff8, 0xef40),
    uint32_t cache = choice(44, 2, {"", ".LU", ".CI", ".CV"}); Size moved = size(48);
    Dest to = dest(0, moved.words()); Address from = address(20, 24);)
INSTRUCTION(STL, plain(0xfff8, 0xef50),
    bool is_coherent = coherent_store(44); Size moved = size(48); Address to = address(20, 24); Input data = reg(0);)
INSTRUCTION(LDS, plain(0xfff8, 0xef48),
    bool is_uniform = flag(44, ".U"); Size moved = size(48, is_uniform ? ".32" : "");
    Dest to = dest(0, moved.words()); Address from = address(20, 24);)
INSTRUCTION(STS, plain(0xfff8, 0xef58),
    Size moved = size(48); Address to = address(20, 24); Input data = reg(0);)
INSTRUCTION(LDG, plain(0xfff8, 0xeed0) | sparse(0xfff8, 0xeec8),
    bool is_long = flag(45, ".E"); bool is_coherent = coherent_load(46); Size moved = global_size(48);
    uint32_t fault = is(Form::sparse) ? fault_dest(41) : pt;
    Dest to = dest(0, moved.words()); Address from = address(20, is(Form::sparse) ? 20 : 24);)
INSTRUCTION(STG, plain(0xfff8, 0xeed8),
    bool is_long = flag(45, ".E"); bool is_coherent = coherent_store(46); Size moved = size(48);
    Address to = address(20, 24); Input data = reg(0);)
INSTRUCTION(LD, plain(0xe000, 0x8000),
    bool is_long = flag(52, ".E"); bool is_coherent = coherent_load(56); Size moved = global_size(53);
    Dest to = dest(0, moved.words()); Address from = address(20, 32); uint32_t window = predicate_dest_unless_pt(58);)
INSTRUCTION(ST, plain(0xe000, 0xa000),
    bool is_long = flag(52, ".E"); bool is_coherent = coherent_store(56); Size moved = size(53);
    Address to = address(20, 32); Input data = reg(0); uint32_t window = predicate_dest_unless_pt(58);)
INSTRUCTION(ATOM, plain(0xff00, 0xed00) | sparse(0xfff0, 0xee60),
    bool is_long = flag(48, ".E"); AtomicName name = atomic_name(is(Form::sparse) ? 44 : 52, 4, ".SAFEADD");
    AtomicType type = atomic_type(49); uint32_t fault = is(Form::sparse) ? fault_dest(41) : pt;
    Dest to = dest(0, is_wide(type) ? 2 : 1); Address at = atomic_address(); AtomicOperands data{reg(20).value};)
INSTRUCTION(ATOM_cas, plain(0xfff0, 0xeef0) | sparse(0xfff0, 0xee70),
    bool is_long = flag(48, ".E"); Mark name = literal(".CAS"); AtomicType type = swap_type(49);
    uint32_t fault = is(Form::sparse) ? fault_dest(41) : pt;
    Dest to = dest(0, is_wide(type) ? 2 : 1); Address at = atomic_address(); AtomicOperands data = swap_operands(50, type);)
INSTRUCTION(RED, plain(0xfff8, 0xebf8),
    bool is_long = flag(48, ".E"); AtomicName name = atomic_name(23, 3); AtomicType type = atomic_type(20);
    Address at = address(28, 20); AtomicOperands data{reg(0).value};)
INSTRUCTION(ATOMS, plain(0xff00, 0xec00),
    AtomicName name = atomic_name(52, 4); uint32_t type_code = choice(28, 2, {"", ".S32", ".U64", ".S64"});
    AtomicType type = type_code == 3 ? AtomicType::s64 : static_cast<AtomicType>(type_code);
    Dest to = dest(0, is_wide(type) ? 2 : 1); Address at = address(30, 22, 4); AtomicOperands data{reg(20).value};)
INSTRUCTION(ATOMS_cas, plain(0xffe0, 0xee40) | plain(0xffc0, 0xee00),
    bool gives_old = flag(54, ".CAST", ".CAS"); bool spins = !gives_old && flag(53, ".SPIN"); AtomicType type = swap_type(52);
    Dest to = dest(0, is_wide(type) ? 2 : 1); Address at = address(30, 22, 4); AtomicOperands data = swap_operands(28, type);)
INSTRUCTION(MEMBAR, plain(0xfff8, 0xef98),
    bool is_device_wide = choice(8, 2, {".CTA", ".GL", ".SYS", ".VC"}) != 0;
    uint32_t invalidates = choice(0, 2, {"", ".IVALLD", ".IVALLT", ".IVALLTD"});)
INSTRUCTION(CCTL, plain(0xffe0, 0xef60),
    enum Operation { query, write_back = 4 };  // those between are prefetches, and those after invalidate
    bool is_long = flag(52, ".E"); uint32_t cache = choice(4, 3, {"", ".U", ".C", ".I", ".CRS"});
    uint32_t operation = cache_operation(".QRY1"); Address at = cache_address(operation, 30);)
IGNORED(CCTLL, plain(0xfff8, 0xef80), "local memory has no cache here",
    Mark check = require(bits(4, 2) == 0); uint32_t operation = cache_operation(nullptr); Address at = cache_address(operation, 22);)
IGNORED(CCTLT, plain(0xfff8, 0xebf0), "textures do not change during a draw",
    bool is_for_one = choice(0, 2, {".IVALL", ".IVTH"}) != 0; uint32_t handle = is_for_one ? number(36, 13) : bits(36, 13);
    Mark check = require(is_for_one || handle == 0);)

// Textures
INSTRUCTION(TEX, plain(0xf800, 0xc000) | bindless(0xffc0, 0xde80),
    bool is_bindless = bindless_mark(); Level lod = level(relocated(55)); bool clamps = flag(relocated(58), ".LC");
    bool has_offset = flag(relocated(54), ".AOFFI"); bool compares = flag(50, ".DC"); Mark hint = hints();
    TextureOperands operands = texture_operands(SecondRun::optional);)
INSTRUCTION(TEXS, plain(0xf600, 0xd000),
    using enum Shape;
    bool gives_floats = flag(59, ".F16", "");
    ShortForm kind = short_form({
        {".LZ", d1, {Level::first}}, {"", d2}, {".LZ", d2, {Level::first}}, {".LL", d2, {Level::given}},
        {".DC", d2, {.compares = true}}, {".LL.DC", d2, {.level = Level::given, .compares = true}},
        {".LZ.DC", d2, {.level = Level::first, .compares = true}},
        {"", d2_array}, {".LZ", d2_array, {Level::first}}, {".LZ.DC", d2_array, {.level = Level::first, .compares = true}},
        {"", d3}, {".LZ", d3, {Level::first}}, {"", cube}, {".LL", cube, {Level::given}}});
    Mark hint = hints(false); TextureOperands operands = short_operands(kind.shape);)
INSTRUCTION(TLD, plain(0xff00, 0xdc00) | bindless(0xff00, 0xdd00),
    bool is_bindless = bindless_mark(); bool has_level = flag(55, ".LZ", ".LL"); bool has_offset = flag(35, ".AOFFI");
    bool multisampled = flag(50, ".MS"); bool clamps = flag(54, ".CL"); Mark hint = hints(false);
    TextureOperands operands = texture_operands(SecondRun::optional);)
INSTRUCTION(TLDS, plain(0xf600, 0xd200),
    using enum Shape;
    bool gives_floats = flag(59, ".F16", "");
    ShortForm kind = short_form({
        {".LZ", d1, {Level::first}}, {".LL", d1, {Level::given}}, {".LZ", d2, {Level::first}}, {},
        {".LZ.AOFFI", d2, {Level::first, 1}}, {".LL", d2, {Level::given}}, {".LZ.MS", d2, {.level = Level::first, .multisampled = true}},
        {".LZ", d3, {Level::first}}, {".LZ", d2_array, {Level::first}}, {}, {}, {}, {".LL.AOFFI", d2, {Level::given, 1}}});
    Mark hint = hints(false); TextureOperands operands = short_operands(kind.shape);)
INSTRUCTION(TLD4, plain(0xfc00, 0xc800) | bindless(0xffc0, 0xdec0),
    uint32_t channel = component(relocated(56)); bool is_bindless = bindless_mark(); Mark check = require(!is_bindless || !bit(40));
    uint32_t offset_words = choice(relocated(54), 2, {"", ".AOFFI", ".PTP"}); bool compares = flag(50, ".DC"); Mark hint = hints();
    TextureOperands operands = texture_operands(SecondRun::optional);)
INSTRUCTION(TLD4S, plain(0xff40, 0xdf00),
    bool gives_halves = flag(55, ".F16"); uint32_t channel = component(52); bool has_offset = flag(51, ".AOFFI");
    bool compares = flag(50, ".DC"); Mark hint = hints(false); TextureOperands operands = short_registers(SecondRun::present);)
INSTRUCTION(TXD, plain(0xffc0, 0xde00) | bindless(0xffc0, 0xde40),
    bool is_bindless = bindless_mark(); bool clamps = flag(50, ".LC"); bool has_offset = flag(35, ".AOFFI"); Mark hint = hints(false);
    TextureOperands operands = texture_operands(SecondRun::present);)
INSTRUCTION(TMML, plain(0xfff8, 0xdf58) | bindless(0xfff8, 0xdf60),
    bool is_bindless = bindless_mark(); Mark name = literal(".LOD"); Mark hint = hints();
    TextureOperands operands = texture_operands(is_bindless ? SecondRun::optional : SecondRun::absent, false);)
INSTRUCTION(TXQ, plain(0xfff8, 0xdf48) | bindless(0xfff8, 0xdf50),
    enum Query { of_size = 1, of_type };
    bool is_bindless = bindless_mark(); Mark hint = hints(false); uint32_t to = reg(0).value; uint32_t first = reg(8).value;
    uint32_t query = texture_query(); uint32_t handle = handle_word(); uint32_t channels = channel_mask(to);)
REFUSED(TXA, plain(0xfff8, 0xdf40), "it reads NVIDIA's coverage samples, which Vulkan does not have",
    Mark hint = hints(); uint32_t to = reg(0).value; Input a = reg(8); uint32_t handle = handle_word(); uint32_t channels = channel_mask(to);)

// Surfaces
INSTRUCTION(SULD, plain(0xffe0, 0xeb00),
    SurfaceMode mode = surface_mode(bit(52), 23); bool is_coherent = coherent_load(24);
    Size moved = mode.is_raw ? size(20) : Size{16}; uint32_t channels = mode.is_raw ? 0 : surface_channels();
    bool clamps = surface_clamp(); uint32_t fault = fault_dest_unless_pt(30);
    Dest to = dest(0, moved.words()); uint32_t coordinates = surface_coordinates(); Input handle = surface_handle(bit(51));)
INSTRUCTION(SUST, plain(0xffe0, 0xeb20),
    SurfaceMode mode = surface_mode(bit(52), 23); bool is_coherent = coherent_store(24);
    Size moved = mode.is_raw ? size(20) : Size{16}; uint32_t channels = mode.is_raw ? 15 : surface_channels();
    bool clamps = surface_clamp(); uint32_t coordinates = surface_coordinates(); Input data = reg(0);
    Input handle = surface_handle(bit(51));)
INSTRUCTION(SURED, plain(0xffe0, 0xeb40),
    SurfaceMode mode = surface_mode(bit(52), 23); AtomicName name = atomic_name(24, 3);
    AtomicType type = mode.is_raw ? atomic_type(20, true) : AtomicType::sd32; bool clamps = surface_clamp();
    uint32_t coordinates = surface_coordinates(); Input data = reg(0); Input handle = surface_handle(bit(51));)
INSTRUCTION(SUATOM, plain(0xffc0, 0xea00) | bindless(0xffe0, 0xea60) | plain(0xffc0, 0xea80) | bindless(0xffe0, 0xeac0),
    bool swaps = bit(55); bool is_bound = is(Form::plain) || bit(51); SurfaceMode mode = surface_mode(is(Form::plain) || bit(52), 28);
    Mark check = require((is(Form::plain) || !is_bound || !mode.is_raw) && (!swaps || mode.is_raw || bits(29, 4) == 0));
    Mark swap_name = literal(swaps ? ".CAS" : ""); AtomicName name = swaps ? AtomicName::cas : atomic_name(29, 4);
    AtomicType type = mode.is_raw ? atomic_type(is(Form::plain) ? 51 : 36, true) : AtomicType::sd32; bool clamps = surface_clamp();
    uint32_t fault = swaps && mode.is_raw ? fault_dest_unless_pt(30) : pt; Dest to = dest(0, is_wide(type) ? 2 : 1);
    uint32_t coordinates = surface_coordinates(); Input data = reg(20); Input handle = surface_handle(is_bound);)
REFUSED(SUATOM_sparse, plain(0xffc0, 0xeb80), "Vulkan's atomics do not report residency",
    SurfaceMode mode = surface_mode(true, 28); AtomicName name = atomic_name(29, 4); AtomicType type = atomic_type(36, true);
    bool clamps = surface_clamp(); uint32_t fault = fault_dest(51);
    Dest to = dest(0, 2); uint32_t coordinates = surface_coordinates(); Input data = reg(20); Input handle = reg(39);)

// Attributes
INSTRUCTION(ALD, plain(0xfff8, 0xefd8),
    bool of_outputs = flag(32, ".O"); bool patch = per_patch(); uint32_t count = attribute_count();
    Dest to = dest(0, count); Address from = bracketed(attribute_address(), "a"); Input vertex = reg_unless_rz(39);)
INSTRUCTION(AST, plain(0xfff8, 0xeff0),
    bool patch = per_patch(); uint32_t count = attribute_count();
    Address to = bracketed(attribute_address(), "a"); Input data = reg(0); Input vertex = reg_unless_rz(39);)
INSTRUCTION(AL2P, plain(0xfff8, 0xefa0),
    bool of_outputs = flag(32, ".O"); uint32_t count = attribute_count(); uint32_t is_valid_to = predicate_dest_unless_pt(44);
    Dest to = dest(0); Input index = reg_unless_rz(8); uint32_t offset = attribute_address().offset;
    Input shown = offset == 0 ? Input{} : immediate(offset, Notation::signed_);)
INSTRUCTION(ISBERD, plain(0xfff8, 0xefd0),
    bool of_outputs = flag(32, ".O"); uint32_t table = choice(33, 2, {"", ".PATCH", ".PRIM", ".ATTR"}); bool skews = flag(31, ".SKEW");
    uint32_t moved = choice(47, 2, {"", ".U16", ".32"}); Dest to = dest(0); Address from = bracketed({bits(8, 8)});)
INSTRUCTION(IPA, plain(0xff00, 0xe000),
    enum How { pass, multiply, constant, by_shade_model };
    enum Where { usual, centroid, at_offset };
    bool is_indexed = flag(38, ".IDX"); How how = choice<How>(54, 2, {".PASS", "", ".CONSTANT", ".SC"});
    Where where = choice<Where>(52, 2, {"", ".CENTROID", ".OFFSET"}); bool saturates = sat(51); Dest to = dest(0);
    Mark check = require(is_indexed || bits(8, 8) == rz);
    Address from = is_indexed ? bracketed({bits(8, 8)}, "a") : fixed_attribute(); Input factor = reg(20); Input offset = reg_unless_rz(39);
    Predicate multiplies = is_indexed || bits(47, 4) != pt ? predicate(47) : Predicate{};)
INSTRUCTION(PIXLD, plain(0xfff8, 0xefe8),
    enum Query { count, coverage, is_covered, offset, centroid_offset, own_sample };
    Query query = choice<Query>(31, 3, {"", ".COVMASK", ".COVERED", ".OFFSET", ".CENTROID_OFFSET", ".MY_INDEX"});
    Dest to = dest(0); uint32_t truth = predicate_dest_unless_pt(45); Address sample = address(20, 8);)
INSTRUCTION(OUT, forms(0xfff8, 0xfbe0, 0xebe0, 0xf6e0),
    uint32_t action = choice(39, 2, {nullptr, ".EMIT", ".CUT", ".EMIT_THEN_CUT"}); bool emits = action % 2 == 1; bool cuts = action >= 2;
    Dest to = dest(0); Input handle = reg(8); Input stream = integer_b();)
INSTRUCTION(KIL, plain(0xfff0, 0xe330), uint32_t test = test_operand(0);)
