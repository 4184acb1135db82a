// As a front end would: first the graph, with the rejoining points that are pending in each block, then the code.
#include <functional>

#include "passes/passes.hpp"
#include "programs.hpp"
#include "spirv/emitter.hpp"

namespace dragoman::test {
namespace {

using namespace ir;
using enum Statement::Kind;

class Lowering {
public:
    Lowering(const WaveProgram& from, Program& target) : source(from), program(target), lanes(from.lanes) {}

    void run() {
        const uint32_t padded = (source.threads + lanes - 1) / lanes * lanes;
        data = program.add({.kind = ResourceKind::storage_buffer});
        array = program.add({.kind = ResourceKind::scratch, .size = 16, .data = {0, 0, 0, 0}});
        shared = program.add({.kind = ResourceKind::shared, .size = 4 * padded * source.statements});
        at = add_block(0);
        add([this] { start(); });
        lower(source.body, 0, {});
        add([this] { finish(); });

        b.emplace(program);
        for (const BlockId id : program.order) {
            b->enter(id);
            for (const auto& work : code[id]) work();
        }
        b->finish();
    }

private:
    struct Loop {
        BlockId latch = 0;
        BlockId after = 0;
        uint32_t round = 0;  // a variable
    };
    // After the guest's: one that is always 0, and two for each statement.
    static constexpr uint32_t no_round = WaveProgram::variables;

    BlockId add_block(uint32_t depth) {
        code.emplace_back();
        const BlockId id = program.add_block();
        program.blocks[id].pending_joins = depth;
        return id;
    }
    void add(std::function<void()> work) { code[at].push_back(std::move(work)); }
    void end_block(std::initializer_list<BlockId> targets, BlockId next) {
        program.blocks[at].exit = std::array{Exit::return_, Exit::jump, Exit::branch}[targets.size()];
        for (const BlockId target : targets) program.link(at, target);
        at = next;
    }

    void lower(const std::vector<Statement>& body, uint32_t depth, Loop inner) {
        for (const Statement& s : body) {
            if (s.kind == branch) {
                const std::array blocks{add_block(depth + 1), add_block(depth + 1), add_block(depth)};
                add([=, this] { b->set_condition(condition(s, inner)); });
                end_block({blocks[0], blocks[1]}, blocks[0]);
                lower(s.body, depth + 1, inner);
                end_block({blocks[2]}, blocks[1]);
                lower(s.otherwise, depth + 1, inner);
                end_block({blocks[2]}, blocks[2]);
            } else if (s.kind == loop) {
                lower_loop(s, depth);
            } else if (s.kind == leave) {
                add([this] { finish(); });
                end_block({}, add_block(depth));
            } else if (s.kind == break_loop || s.kind == continue_loop) {
                end_block({s.kind == break_loop ? inner.after : inner.latch}, add_block(depth));
            } else {
                add([=, this] {
                    b->set_guard(s.kind == predicated ? condition(s, inner) : yes);
                    emit(s.kind == predicated ? s.body[0] : s);
                    b->set_guard(yes);
                });
            }
        }
    }

    void lower_loop(const Statement& s, uint32_t depth) {
        const BlockId header = add_block(depth + 1);
        const Loop own{add_block(depth + 1), add_block(depth), 1 + 2 * s.id};
        const uint32_t round = no_round + own.round;
        add([=, this] {
            b->write(round, b->u32(0));
            b->write(round + 1, (s.is_uniform ? b->u32(s.number) : read(s.y) >> 9).with(Op::URem, 3) + 1);
        });
        end_block({header}, header);
        lower(s.body, depth + 1, own);
        end_block({own.latch}, own.latch);
        add([=, this] {
            b->write(round, read(round) + 1);
            b->set_condition(read(round).eq(read(round + 1)));
        });
        end_block({own.after, header}, own.after);
    }

    Ref read(uint32_t variable) { return b->read(variable, Type::b32); }
    Ref lane() { return b->emit(Op::LaneId, Type::b32); }
    Ref thread() {
        const Ref place = b->input(Builtin::LocalInvocationId);
        return place[0] + (place[1] + place[2] * source.size[1]) * source.size[0];
    }
    Ref load(uint32_t memory, Ref index) { return b->emit(Op::Load, Type::b32, {b->descriptor(memory), index}); }
    void store(uint32_t memory, Ref index, Ref value) {
        b->emit(Op::Store, Type::none, {b->descriptor(memory), index, value});
    }
    Ref cell(uint32_t statement, Ref of_thread) { return of_thread + statement * source.threads; }
    Ref bits_of(Ref truth) { return b->emit(Op::Ballot, vector_of(Type::b32, 4), {truth}); }

    Ref condition(const Statement& s, Loop inner) {
        return ((s.is_uniform ? read(no_round + inner.round) : read(s.y) >> 7) + s.number).with(Op::URem, 3).eq(0);
    }

    void clear_cells(const std::vector<Statement>& body) {
        for (const Statement& s : body) {
            if (s.kind == write_and_read || s.kind == read_and_write) store(shared, cell(s.id, thread()), b->u32(0));
            clear_cells(s.body);
            clear_cells(s.otherwise);
        }
    }

    void start() {
        for (uint32_t i = 0; i < WaveProgram::variables; ++i)
            b->write(i, load(data, thread() * WaveProgram::variables + i));
        b->write(no_round, b->u32(0));
        clear_cells(source.body);
    }

    void finish() {
        const Ref first = b->input(Builtin::LocalInvocationIndex) * WaveProgram::variables;
        for (uint32_t i = 0; i < WaveProgram::variables; ++i) store(data, first + i, read(i));
    }

    // 0 from a lane that is not active.
    Ref from(Ref value, Ref other) {
        other = other & (lanes - 1);
        const Ref active = b->emit(Op::ExtractAt, Type::b32, {bits_of(b->boolean(true)), other >> 5});
        return (active >> (other & 31) & 1).ne(0).select((*b)(Op::Shuffle, {value, other}), 0);
    }

    Ref exchange(const Statement& s, Ref y) {
        const Ref other = (thread() & ~(lanes - 1)) | ((lane() + s.number) & (lanes - 1));
        const Ref exists = other.ult(source.threads);
        if (s.kind == write_and_read) store(shared, cell(s.id, thread()), y);
        const Ref found = load(shared, cell(s.id, exists.select(other, thread())));
        if (s.kind == read_and_write) store(shared, cell(s.id, thread()), y);
        return exists.select(found, 0);
    }

    Ref result(const Statement& s, Ref y) {
        Builder& with = *b;
        switch (s.kind) {
            case private_array: store(array, y >> 5 & 3, y); return load(array, y >> 11 & 3);
            case near_shuffle: return with(Op::Shuffle, {y, lane() ^ s.number % 4});
            case write_and_read:
            case read_and_write: return exchange(s, y);
            case ballot: {
                const Ref bits = bits_of((y & 64).ne(0));
                return bits[0] + bits[1] * 3;
            }
            case vote: {
                const Ref any = with(Op::Any, {(y & 15).eq(0)}).select(1, 0);
                const Ref all = with(Op::All, {(y & 64).ne(0)}).select(2, 0);
                return any | all | with.emit(Op::Elect, Type::b1).select(4, 0);
            }
            case first_lane: return with(Op::ReadFirst, {y});
            case read_lane: return from(y, s.number % 2 ? with.u32(s.number / 2) : with(Op::ReadFirst, {y}) >> 8);
            case fixed_shuffle:
                return from(y, std::array{lane() ^ s.number >> 2, lane() + (s.number >> 2), lane() & s.number >> 2,
                                          lane() * 5}[s.number % 4]);
            case any_shuffle: return from(y, y >> 8);
            case reduce:
                return with.emit(
                    Op::IReduce, Type::b32, {y},
                    reduction(s.number & 8 ? Combine::umax : Combine::add, static_cast<Scan>(s.number % 3)));
            default: return (y >> 3) + lane();
        }
    }

    void emit(const Statement& s) {
        if (s.kind != barrier) return b->write(s.x, result(s, read(s.y)) + read(s.x) * 747796405);
        store(shared, cell(s.id, thread()), read(s.y));
        b->emit(Op::Barrier, Type::none, {}, wait | shared_memory);
        b->write(s.x, load(shared, cell(s.id, (thread() + s.number).with(Op::URem, source.threads))) + read(s.x));
    }

    const WaveProgram& source;
    Program& program;
    uint32_t lanes;
    uint32_t data = 0;
    uint32_t array = 0;
    uint32_t shared = 0;
    BlockId at = 0;
    std::vector<std::vector<std::function<void()>>> code;  // by block
    std::optional<Builder> b;
};

}  // namespace

Translation WaveProgram::translate(const Host& host) const {
    Program program;
    program.stage = Stage::compute;
    program.modes.workgroup_size = size;
    program.modes.wave_size = lanes;
    Lowering(*this, program).run();
    passes::run(program, host, {}, [&](std::string_view) { verify(program); });
    spirv::Module module(host);
    const Reflection reflection = spirv::Emitter(module, program).run();
    return {module.finish(), {reflection}};
}

}  // namespace dragoman::test
