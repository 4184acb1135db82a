// Accesses out of range, translated for a host without robustness.
#include "ir/ranges.hpp"
#include "ir/text/text.hpp"
#include "lower/images.hpp"
#include "lower/memory.hpp"
#include "support/built.hpp"
#include "support/trials.hpp"

namespace dragoman::test {
namespace {

using namespace ir;
using testing::ElementsAre;

const std::vector<uint32_t> wild_indices{0, 3, 4, 5, 1000, 0x3fffffff, 0x40000001, 0x80000000, 0xffffffff};

Ref declare(Builder& b, Resource resource) { return b.descriptor(b.program.add(std::move(resource))); }

Ref get(Builder& b, Ref memory, Ref index) { return b.emit(Op::Load, Type::b32, {memory, index}); }

void put(Builder& b, Ref memory, Ref index, Ref value) { b.emit(Op::Store, Type::none, {memory, index, value}); }

// Each invocation takes one of the indices, and gives a word. Bindings from 2 on are the caller's.
std::vector<uint32_t> for_wild_indices(Job& job, const std::function<Ref(Builder&, Ref index)>& body) {
    const Translation kernel = translate_built(Stage::compute, host_of(gpu()), [&](Builder& b) {
        b.program.modes.workgroup_size = {1, 1, 1};
        const Ref thread = b.input(Builtin::GlobalInvocationId)[0];
        const Ref result = body(b, get(b, declare(b, {.kind = ResourceKind::storage_buffer, .binding = 0}), thread));
        put(b, declare(b, {.kind = ResourceKind::storage_buffer, .binding = 1}), thread, result);
    });
    job.shader(Stage::compute, blob(kernel.spirv));
    job.storage(0, 0, blob(wild_indices));
    const Buffer results = job.storage(0, 1, Blob(4 * wild_indices.size()));
    job.dispatch(size32(wild_indices));
    return results.read<uint32_t>();
}

TEST(Bounds, ABufferReadsAsZeroPastItsEndAndTakesNoWritesThere) {
    Job job;
    const Buffer buffer = job.storage(0, 2, blob<uint32_t>({10, 11, 12, 13}));
    EXPECT_THAT(for_wild_indices(job,
                                 [](Builder& b, Ref index) {
                                     const Ref memory =
                                         declare(b, {.kind = ResourceKind::storage_buffer, .binding = 2});
                                     const Ref word = get(b, memory, index);
                                     put(b, memory, index, word + 100);
                                     const Ref old = b.emit(Op::Atomic, Type::b32, {memory, index, b.u32(1000), {}});
                                     return word + old;
                                 }),
                ElementsAre(120, 126, 0, 0, 0, 0, 0, 0, 0));
    EXPECT_THAT(buffer.read<uint32_t>(), ElementsAre(1110, 11, 12, 1113));
}

TEST(Bounds, AVectorIsInRangeOnlyAsAWhole) {
    Job job;
    job.storage(0, 2, blob<uint32_t>({1, 2, 3, 4, 5, 6, 7}));
    EXPECT_THAT(for_wild_indices(job,
                                 [](Builder& b, Ref index) {
                                     const Ref memory =
                                         declare(b, {.kind = ResourceKind::storage_buffer, .binding = 2});
                                     return b.emit(Op::Load, vector_of(Type::b32, 2), {memory, index})[1];
                                 }),
                ElementsAre(2, 0, 0, 0, 0, 0, 0, 0, 0));
}

TEST(Bounds, SharedAndLocalArraysKeepTheirNeighboursWhole) {
    for (const ResourceKind kind : {ResourceKind::shared, ResourceKind::scratch}) {
        Job job;
        EXPECT_THAT(for_wild_indices(job,
                                     [&](Builder& b, Ref index) {
                                         const std::array arrays{declare(b, {.kind = kind, .size = 16}),
                                                                 declare(b, {.kind = kind, .size = 16})};
                                         for (const Ref array : arrays)
                                             for (uint32_t i = 0; i < 4; ++i) put(b, array, b.u32(i), b.u32(1));
                                         put(b, arrays[0], index, b.u32(100));
                                         Ref sum = get(b, arrays[0], index) * 10;
                                         for (const Ref array : arrays)
                                             for (uint32_t i = 0; i < 4; ++i) sum = sum + get(b, array, b.u32(i));
                                         return sum;
                                     }),
                    ElementsAre(1107, 1107, 8, 8, 8, 8, 8, 8, 8));
    }
}

TEST(Bounds, AUniformBufferEndsWithItsBank) {
    Job job;
    job.uniform(0, 2, blob(std::vector<uint32_t>(16384, 7)));
    EXPECT_THAT(for_wild_indices(job,
                                 [](Builder& b, Ref index) {
                                     const Ref bank = declare(
                                         b, {.kind = ResourceKind::uniform_buffer, .binding = 2, .size = 65536});
                                     return b.emit(Op::LoadRow, vector_of(Type::b32, 4), {bank, index})[2];
                                 }),
                ElementsAre(7, 7, 7, 7, 7, 0, 0, 0, 0));
}

TEST(Bounds, AnIndexPastADescriptorArrayTakesItsFirstElement) {
    Job job;
    for (const uint32_t word : {20, 21, 22, 23}) job.storage(0, 2, blob({word}));
    EXPECT_THAT(for_wild_indices(job,
                                 [](Builder& b, Ref index) {
                                     const uint32_t array = b.program.add(
                                         {.kind = ResourceKind::storage_buffer, .binding = 2, .count = 4});
                                     return get(b, b.descriptor(array, index), b.u32(0));
                                 }),
                ElementsAre(20, 23, 20, 20, 20, 20, 20, 20, 20));
}

const ImageType words{.number = Number::uint, .format = {.bits = {32}, .encoding = Encoding::uint}};

TEST(Bounds, TexelsAndLevelsOutsideAnImageAreZero) {
    Job job;
    job.sampled_image(
        0, 2,
        {.format = VK_FORMAT_R32_UINT, .extent{4, 1, 1}, .levels = 2, .data = blob<uint32_t>({1, 2, 3, 4, 50, 60})});
    const Image image = job.storage_image(0, 3, {.format = VK_FORMAT_R32_UINT, .extent{4, 1, 1}});
    EXPECT_THAT(for_wild_indices(
                    job,
                    [](Builder& b, Ref index) {
                        const Ref texture = declare(b, {.kind = ResourceKind::texture, .binding = 2, .image = words});
                        const Ref place = b.vector({index, b.u32(0)});
                        b.emit(Op::ImageWrite, Type::none,
                               {declare(b, {.kind = ResourceKind::image, .binding = 3, .image = words}),
                                place,
                                {},
                                b.vector({index + 1, index, index, index})});
                        const Ref by_place = fetch(b, {.image = texture, .coordinates = place})[0];
                        const Ref second = b.vector({b.u32(1), b.u32(0)});
                        return by_place + fetch(b, {.image = texture, .coordinates = second, .lod = index - 2})[0];
                    }),
                ElementsAre(1, 64, 0, 0, 0, 0, 0, 0, 0));
    EXPECT_THAT(job.read<uint32_t>(image), ElementsAre(1, 0, 0, 4));
}

TEST(Bounds, AreLeftToAHostThatIsRobust) {
    const auto translated = [](const Host& host) {
        return translate_built(Stage::compute, host, [](Builder& b) {
            const Ref thread = b.input(Builtin::GlobalInvocationId)[0];
            const Ref texture = declare(b, {.kind = ResourceKind::texture, .binding = 1, .image = words});
            put(b, declare(b, {.kind = ResourceKind::storage_buffer}), thread,
                fetch(b, {.image = texture, .coordinates = b.vector({thread, thread})})[0]);
        });
    };
    EXPECT_EQ(occurrences(translated({}), "OpULessThan"), 3);
    Host robust;
    robust.features.add(Feature::robustBufferAccess2);
    robust.features.add(Feature::robustImageAccess2);
    const Translation kernel = translated(robust);
    EXPECT_EQ(occurrences(kernel, "OpULessThan"), 0);
    EXPECT_TRUE(kernel.entry_points[0].features.has(Feature::robustBufferAccess2));
    EXPECT_TRUE(kernel.entry_points[0].features.has(Feature::robustImageAccess2));
}

// In a loop `for (i = 0; goes_on(i + 1); ++i)` that is tested at its end, with an unknown number beside it.
uint32_t bound_in_loop(const std::function<Ref(Ref next)>& goes_on,
                       const std::function<Ref(Ref i, Ref unknown)>& index) {
    Program program;
    for (int i = 0; i < 3; ++i) program.add_block();
    program.blocks[0].exit = Exit::jump;
    program.blocks[1].exit = Exit::branch;
    program.link(0, 1);
    program.link(1, 1);
    program.link(1, 2);
    Builder b(program);
    b.enter(0);
    const Ref unknown = b.input(Builtin::VertexIndex);
    b.enter(1);
    const Ref i = b.phi(Type::b32, 1);
    const Ref next = i + 1;
    program[i].args = {b.u32(0), next};
    b.set_condition(goes_on(next));
    const Ref used = index(i, unknown);
    return Ranges(program).upper_bound(used, 1, b.guard());
}

TEST(Ranges, FollowCountersClampsAndConditions) {
    const auto counter = [](Ref i, Ref) { return i; };
    const auto ten = [](Ref next) { return next.slt(10); };
    EXPECT_EQ(bound_in_loop(ten, counter), 9);
    EXPECT_EQ(bound_in_loop([](Ref next) { return next.ne(10); }, counter), 9);
    EXPECT_EQ(bound_in_loop([](Ref next) { return next.ugt(10); }, counter), UINT32_MAX);
    EXPECT_EQ(bound_in_loop(ten, [](Ref i, Ref) { return (i * 12 + 8) >> 2; }), 29);
    EXPECT_EQ(bound_in_loop(ten, [](Ref i, Ref) { return i - 1; }), UINT32_MAX);
    EXPECT_EQ(bound_in_loop(ten, [](Ref, Ref x) { return x.with(Op::SMax, 0).with(Op::SMin, 5); }), 5);
    EXPECT_EQ(bound_in_loop(ten, [](Ref, Ref x) { return x.with(Op::SMin, 5); }), UINT32_MAX);
    EXPECT_EQ(bound_in_loop(ten, [](Ref, Ref x) { return x.ult(6).select(x, 0); }), 5);
    EXPECT_EQ(bound_in_loop(ten, [](Ref i, Ref x) { return x.builder->set_guard(x.ult(i)), x; }), 8);
    EXPECT_EQ(bound_in_loop(ten, [](Ref, Ref x) { return x.builder->set_guard(x.slt(6)), x; }), UINT32_MAX);
}

// Builds an expression and computes it for one value of its unknown.
struct Expression {
    Ref value;
    uint32_t number;
};

Expression random_expression(Dice& dice, Expression unknown, unsigned depth) {
    Builder& b = *unknown.value.builder;
    if (depth == 0) {
        const uint32_t number = dice.below(2) ? dice.word() : static_cast<uint32_t>(dice.below(40));
        return dice.below(2) ? unknown : Expression{b.u32(number), number};
    }
    const Expression x = random_expression(dice, unknown, depth - 1);
    const Expression y = random_expression(dice, unknown, static_cast<unsigned>(dice.below(depth)));
    const auto compute = [&](Op op, Type type, uint32_t imm, Expression right) {
        const auto bits =
            evaluate({.op = op, .type = type, .imm = imm}, Type::b32, std::array<uint64_t, 2>{x.number, right.number});
        return Expression{b.emit(op, type, {x.value, right.value}, imm), static_cast<uint32_t>(*bits)};
    };
    if (dice.below(3) == 0) {
        const Expression test =
            compute(Op::ICmp, Type::b1, static_cast<uint32_t>(1 + dice.below(6) + dice.below(2) * is_signed), y);
        const Expression other = random_expression(dice, unknown, 0);
        return {test.value.select(x.value, other.value), test.number ? x.number : other.number};
    }
    static constexpr std::array ops{Op::IAdd, Op::ISub, Op::IMul, Op::And, Op::Or,   Op::UMin, Op::UMax,
                                    Op::SMin, Op::SMax, Op::Shl,  Op::Shr, Op::UDiv, Op::URem};
    const size_t which = dice.below(ops.size());
    const auto count = static_cast<uint32_t>(1 + dice.below(31));
    return compute(ops[which], Type::b32, 0, ops[which] == Op::Shl || which > 9 ? Expression{b.u32(count), count} : y);
}

TEST(Ranges, HoldForRandomExpressions) {
    Dice dice;
    size_t bounded = 0;
    const uint64_t count = rounds(20'000);
    for (uint64_t round = 0; round < count; ++round) {
        Program program;
        program.add_block();
        Builder b(program);
        b.enter(0);
        const uint32_t unknown = dice.below(2) ? dice.word() : static_cast<uint32_t>(dice.below(80) - 40);
        const Expression expression = random_expression(dice, {b.input(Builtin::VertexIndex), unknown}, 4);
        const uint32_t most = Ranges(program).upper_bound(expression.value, 0, yes);
        ASSERT_LE(expression.number, most) << "for " << unknown << " in\n" << print(program);
        bounded += most < program[expression.value].nonzero_bits;
    }
    EXPECT_GT(bounded, count / 20);
}

}  // namespace
}  // namespace dragoman::test
