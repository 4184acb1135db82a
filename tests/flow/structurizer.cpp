// Random graphs keep their meaning through the passes: on an interpreter of the final IR, and on the driver.
#include <random>

#include "check/validate.hpp"
#include "passes/passes.hpp"
#include "spirv/emitter.hpp"
#include "support/job.hpp"

namespace dragoman {
namespace {

using namespace ir;

constexpr uint32_t threads = 11;
constexpr uint32_t variables = 3;
constexpr uint32_t longest_walk = 200;
constexpr uint32_t log_words = longest_walk + variables + 2;

// A node with three successors or more is a switch. Each steps a generator that chooses its successor.
using Edges = std::vector<std::vector<uint32_t>>;
using Log = std::vector<uint32_t>;

uint32_t stepped(uint32_t state, uint32_t node) { return state * 1664525 + 1013904223 + node; }

// The nodes in the order of their visits, then the variables if the walk ends.
Log walk(const Edges& graph, uint32_t state) {
    Log log;
    std::array<uint32_t, variables> values{};
    for (uint32_t node = 0; log.size() < longest_walk;) {
        log.push_back(node);
        state = stepped(state, node);
        if (node % 4 < variables) values[node % 4] = values[(node + 1) % variables] + state;
        if (graph[node].empty()) {
            log.insert(log.end(), values.begin(), values.end());
            break;
        }
        node = graph[node][(state >> 16) % graph[node].size()];
    }
    return log;
}

// The same as a program. Invocation n finds its seed at the start of the nth log, and writes over it.
// With a wave size, it also has a vote, for which a narrower host has to emulate the wave.
void build(const Edges& graph, Program& program) {
    enum Variable : uint32_t { state = variables, cursor };
    program.stage = Stage::compute;
    program.modes.workgroup_size = {threads, 1, 1};
    const uint32_t logs = program.add({.kind = ResourceKind::storage_buffer});
    for (size_t node = 0; node < graph.size(); ++node) program.add_block();
    for (uint32_t node = 0; node < graph.size(); ++node) {
        for (const uint32_t target : graph[node]) program.link(node, target);
        Block& block = program.blocks[node];
        block.exit =
            std::array{Exit::return_, Exit::jump, Exit::branch, Exit::switch_}[std::min<size_t>(graph[node].size(), 3)];
        for (uint32_t i = 1; block.exit == Exit::switch_ && i < graph[node].size(); ++i) block.cases.push_back(i);
    }
    Builder b(program);
    const auto read = [&](uint32_t variable) { return b.read(variable, Type::b32); };
    const auto note = [&](Value value) {
        b.emit(Op::Store, Type::none, {b.descriptor(logs), read(cursor), value});
        b.write(cursor, read(cursor) + 1);
    };
    for (const BlockId node : program.order) {
        b.enter(node);
        if (node == 0) {
            b.write(cursor, b.input(Builtin::GlobalInvocationId)[0] * log_words);
            b.write(state, b.emit(Op::Load, Type::b32, {b.descriptor(logs), read(cursor)}));
            for (uint32_t i = 0; i < variables; ++i) b.write(i, b.u32(0));
            if (program.modes.wave_size) b.write(0, b(Op::Any, {read(state).eq(~0U)}).select(1, 0));
        }
        note(b.u32(node));
        b.write(state, read(state) * 1664525 + (1013904223 + node));
        if (node % 4 < variables) b.write(node % 4, read((node + 1) % variables) + read(state));
        const size_t count = graph[node].size();
        for (uint32_t i = 0; count == 0 && i < variables; ++i) note(read(i));
        if (count < 2) continue;
        const Ref choice = (read(state) >> 16).with(Op::URem, count);
        b.set_condition(count == 2 ? choice.eq(0) : choice);
    }
    b.finish();
}

class Interpreter {
public:
    explicit Interpreter(const Program& source)
        : program(source), values(source.insts.size()), locals(source.variables.size()) {}

    Log run(uint32_t seed, size_t length) {
        Log log;
        BlockId from = 0;
        for (BlockId id = 0; log.size() < length;) {
            const Block& block = program.blocks[id];
            enter(block, from);
            for (const Value value : program.each(block.body)) {
                if (program.is(value, Op::Store)) log.push_back(static_cast<uint32_t>(of(program.operand(value, 2))));
                values[value.id] = program.is(value, Op::Load) ? seed : compute(program[value]);
            }
            EXPECT_NE(block.exit, Exit::unreachable);
            if (block.successors.empty()) break;
            from = std::exchange(id, block.successors[side(block)]);
        }
        return log;
    }

private:
    uint64_t of(Value value) const { return program.constant(value).value_or(values[value.id]); }

    void enter(const Block& block, BlockId from) {
        const auto index =
            static_cast<size_t>(std::ranges::find(block.predecessors, from) - block.predecessors.begin());
        std::vector<std::pair<Value, uint64_t>> at_once;
        for (const Value phi : program.each(block.phis)) at_once.emplace_back(phi, of(program.operand(phi, index)));
        for (const auto& [phi, value] : at_once) values[phi.id] = value;
    }

    uint64_t compute(const Inst& inst) {
        std::array<uint64_t, 3> operands{};
        for (size_t i = 0; i < inst.count; ++i) operands.at(i) = of(inst.args.at(i));
        if (inst.op == Op::StoreVariable) locals[inst.imm] = operands[0];
        return inst.op == Op::LoadVariable ? locals[inst.imm]
                                           : evaluate(inst, program[inst.args[0]].type, operands).value_or(0);
    }

    size_t side(const Block& block) const {
        if (block.exit == Exit::branch) return of(block.condition) ? 0 : 1;
        const auto found = std::ranges::find(block.cases, of(block.condition));
        return found == block.cases.end() ? 0 : static_cast<size_t>(found - block.cases.begin()) + 1;
    }

    const Program& program;
    std::vector<uint64_t> values;
    std::vector<uint64_t> locals;
};

std::vector<uint32_t> translated(const Edges& graph, Program& program, const Host& host = {}) {
    build(graph, program);
    passes::run(program, host, {}, [&](std::string_view) { verify(program); });
    spirv::Module module(host);
    spirv::Emitter(module, program).run();
    return module.finish();
}

void check(const Edges& graph) {
    Host robust;  // the interpreter's buffer has no length to check against
    robust.features.add(Feature::robustBufferAccess2);
    Program program;
    EXPECT_NO_THROW(validate(translated(graph, program, robust)));
    for (uint32_t seed = 0; seed < 6; ++seed) {
        const Log expected = walk(graph, seed);
        Log found = Interpreter(program).run(seed, expected.size());
        found.resize(std::min(found.size(), expected.size()));
        ASSERT_EQ(found, expected);
    }
}

// Edges go anywhere, or mostly to near neighbours as in compiled code. Nothing makes loops end or have one entry.
Edges random_graph(uint32_t seed, uint32_t most_nodes) {
    std::mt19937 random(seed);
    const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
    const uint32_t size = 2 + below(most_nodes - 1);
    const uint32_t reach = seed % 2 ? size : 4;
    const uint32_t backward = std::array{0U, 10U, 25U, 50U}[seed / 2 % 4];
    Edges graph(size);
    for (uint32_t node = 0; node + 1 < size; ++node) {
        const uint32_t count = std::array{1U, 1U, 2U, 2U, 2U, 2U, 2U, 3U, 5U, node == 0 ? 1U : 0U}[below(10)];
        for (uint32_t i = 0; i < count; ++i) {
            const bool goes_back = node > 0 && below(100) < backward;
            graph[node].push_back(goes_back ? node - below(std::min(node, reach))
                                            : node + 1 + below(std::min(size - node - 1, reach)));
        }
    }
    return graph;
}

TEST(Structurizer, KeepsTheOrderOfVisitsInRandomGraphs) {
    uint32_t irreducible = 0;
    uint32_t endless = 0;
    for (uint32_t seed = 0; seed < 3000 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const Edges graph = random_graph(seed, seed % 100 < 2 ? 200 : 16);
        check(graph);
        Program program;
        build(graph, program);
        irreducible += std::ranges::any_of(program.order, [&](BlockId from) {
            return std::ranges::any_of(graph[from], [&](BlockId to) {
                return program.dominators.rank(to) < program.dominators.rank(from) &&
                       !program.dominators.dominates(to, from);
            });
        });
        endless += walk(graph, 0).size() == longest_walk;
    }
    EXPECT_GT(irreducible, 300U);
    EXPECT_GT(endless, 100U);
}

TEST(Structurizer, TakesTheShapesThatSourceCodeHas) {
    check({{1}, {2, 6}, {3, 4, 5, 1}, {4}, {1}, {6}, {}});          // continue and fall through in a switch
    check({{1}, {2, 7}, {3, 6}, {4, 5}, {7, 3, 1}, {2}, {1}, {}});  // break and continue over three levels
    check({{1, 2}, {3, 2}, {4}, {4}, {}});                          // a && b, with an else
    check({{1, 2}, {2, 3}, {1, 3}, {}});                            // two entries
    check({{1, 3}, {2}, {1}, {}});                                  // no exit
}

TEST(Structurizer, BoundsTheNestingOfDeepGraphs) {
    constexpr uint32_t depth = 1200;  // SPIR-V allows 1023
    Edges exits(depth + 1);
    for (uint32_t node = 0; node < depth; ++node) exits[node] = {node + 1, depth};
    check(exits);
    Edges loops(2 * 100 + 2);
    for (uint32_t node = 0; node <= 200; ++node)
        loops[node] = node <= 100 ? std::vector{node + 1} : std::vector{node + 1, 201 - node};
    check(loops);
}

// Each thread takes its own way.
void run_on_the_driver(uint32_t graphs, uint32_t wave_size) {
    constexpr uint32_t spread = 977;
    for (uint32_t seed = 0, ran = 0; ran < graphs; ++seed) {
        SCOPED_TRACE(seed);
        const Edges graph = random_graph(seed, 14);
        Log input(size_t{threads} * log_words);
        Log expected = input;
        bool ends = true;
        for (uint32_t lane = 0; lane < threads; ++lane) {
            input[size_t{lane} * log_words] = lane * spread + seed;
            const Log log = walk(graph, lane * spread + seed);
            ends &= log.size() < longest_walk;
            std::ranges::copy(log, &expected[size_t{lane} * log_words]);
        }
        if (!ends) continue;
        ++ran;
        Program program;
        program.modes.wave_size = wave_size;
        test::Job job;
        job.shader(Stage::compute, test::blob(translated(graph, program, test::host_of(test::gpu()))));
        const test::Buffer logs = job.storage(0, 0, test::blob(input));
        job.dispatch();
        EXPECT_EQ(logs.read<uint32_t>(), expected);
    }
}

TEST(Structurizer, KeepsTheOrderOfVisitsOnTheDriver) { run_on_the_driver(60, 0); }

TEST(Masks, KeepTheOrderOfVisitsOnTheDriver) {
    NEEDS(test::gpu().subgroup_size <= 64);
    run_on_the_driver(30, 2 * test::gpu().subgroup_size);
}

}  // namespace
}  // namespace dragoman
