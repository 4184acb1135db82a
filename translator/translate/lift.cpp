#include "translate/lift.hpp"

#include <algorithm>

#include "ir/possible_values.hpp"
#include "ir/text/text.hpp"
#include "passes/passes.hpp"
#include "resources/resolve.hpp"
#include "waves/exec.hpp"

namespace dragoman {
namespace {

using namespace ir;

constexpr size_t most_targets = 4096;
constexpr int most_liftings = 256;
constexpr size_t most_work = 8 * most_operations;  // of all liftings together

// Adds to the plan the targets that the program's indirect branches were lifted without. False if there are none.
bool find_new_targets(const Program& program, Plan& plan) {
    bool has_grown = false;
    std::optional<uint32_t> lost;
    for (const BlockId block : program.order)
        for (const Value value : program.each(program.blocks[block].body)) {
            if (!program.is(value, Op::IndirectTarget)) continue;
            const IndirectBranch& branch = program.indirect_branches[program[value].imm];
            const auto found = possible_values(program, program[value].args[0], block, most_targets);
            if (!found) lost = branch.site.offset;
            if (!found || std::ranges::includes(branch.targets, *found)) continue;
            const bool was_guessed = !branch.targets.empty() && !plan.targets.contains(branch.site);
            for (const uint64_t target : *found) plan.targets[branch.site].insert(static_cast<uint32_t>(target));
            // What follows a front end's wrong guess means nothing.
            if (was_guessed) return true;
            has_grown = true;
        }
    if (lost && !has_grown)
        fail_at(*lost,
                "the branch's targets cannot be worked out: a table of them must be constant, and the code must bound "
                "its index to the limit of {}",
                most_targets);
    return has_grown;
}

void tidy(Builder& b) {
    passes::simplify(b);
    passes::eliminate_dead_code(b.program);
}

// One lifting. It shows its steps only if it turns out to be the last.
class Lifting {
public:
    Lifting(FrontEnd& guest, const Options& given) : front_end(guest), options(given) {}

    // False if the plan has changed.
    bool run(Plan& plan) {
        program->optimises = options.optimise;
        front_end.lift(*program, plan);
        Binder* const binder = front_end.binder();
        if (!binder) {
            after("lift");
            return true;
        }
        Builder b(*program);
        after("lift");
        passes::simplify(b);
        // What one round lays open, such as a frame's address, may have been parked in a lane too.
        for (int round = 0; round < 8 && waves::forward_lanes(b); ++round) tidy(b);
        resources::resolve(b, *binder);
        front_end.lower(b);
        tidy(b);
        after("resolve_resources");

        if (!program->indirect_branches.empty()) {
            if (find_new_targets(*program, plan)) return false;
            b.replace_all({Op::IndirectTarget}, [](Value) { return Value{}; });
            passes::eliminate_dead_code(*program);
        }
        const waves::Masks masks(*program);
        if (masks.needed_form() != plan.exec_form) {
            plan.exec_form = masks.needed_form();
            return false;
        }
        if (masks.lower(b)) tidy(b);
        front_end.finish(b);
        after("lower_masks");
        return true;
    }

    // In operations. A step of a search is the cheaper, and counts as a quarter of one.
    size_t work() const { return program->insts.size() + program->search_steps / 4; }

    std::unique_ptr<Program> program = std::make_unique<Program>();
    std::vector<std::pair<std::string_view, std::string>> texts;

private:
    void after(std::string_view step) {
        if (options.print) texts.emplace_back(step, print(*program));
        if (options.verify) verify(*program);
    }

    FrontEnd& front_end;
    const Options& options;
};

}  // namespace

// Code is lifted again for two reasons only: an indirect branch leads to code that was not seen, or its lanes look at
// each other.
std::unique_ptr<Program> lift(FrontEnd& front_end, const Options& options, size_t& work) {
    Plan plan;
    const size_t work_before = work;
    for (int count = 0; count < most_liftings && work - work_before <= most_work; ++count) {
        Lifting lifting(front_end, options);
        bool is_complete = false;
        try {
            is_complete = lifting.run(plan);
        } catch (const Error&) {
            // A front end may have followed much code before it made the first operation.
            work += std::max(lifting.work(), most_operations / 512);
            throw;
        }
        work += lifting.work();
        if (!is_complete) continue;
        for (const auto& [step, text] : lifting.texts) options.print(step, text);
        return std::move(lifting.program);
    }
    fail("finding the targets of indirect branches passes the limit of {} liftings or {} operations", most_liftings,
         most_work);
}

}  // namespace dragoman
