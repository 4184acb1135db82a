// From a register's value back to the place in a table that it was loaded from, and on to the host's descriptor.
#include <algorithm>

#include "gcn/lifter.hpp"

namespace dragoman::gcn {
namespace {

constexpr unsigned deepest_trace = 96;
constexpr uint32_t most_steps = 1U << 14;
constexpr size_t most_origins = 64;

Origin* find(std::vector<Origin>& origins, Place place) {
    const auto found = std::ranges::find(origins, place, &Origin::place);
    return found == origins.end() ? nullptr : &*found;
}

}  // namespace

// The word that names a descriptor stays a placeholder, and the others are constants where the state gives them.
Ref Lifter::table_word(Place place, Ref further) {
    const Entry* entry = further ? module.resources.array_at(place) : module.resources.covering(place);
    if (entry && entry->size) {
        const int64_t past = int64_t{static_cast<int32_t>(place.offset - entry->place.offset)};
        const auto index =
            static_cast<size_t>(entry->stride ? (past % entry->stride + entry->stride) % entry->stride : past) / 4;
        if (entry->kind == Kind::code || index != (entry->kind == Kind::sampler ? 3 : 0))
            return b.u32(entry->words[index]);
    }
    return guest(Guest::word, Type::b32, {b.u32(place.offset), further}, place.table);
}

std::vector<Origin> Lifter::trace(Value word) {
    std::vector<Origin> origins;
    steps_ = most_steps;
    if (!trace(word, origins, 0)) origins.clear();
    if (origins.size() > most_origins) refuse("a descriptor is chosen among more than the limit of {}", most_origins);
    if (origins.size() == 1) origins[0].when = b.boolean(true);
    return origins;
}

// Adds to an empty list. An undefined value is no fault, and adds nothing.
bool Lifter::trace(Value word, std::vector<Origin>& origins, unsigned depth) {
    const ir::Inst inst = program[word];
    if (depth > deepest_trace || steps_ == 0) return false;
    --steps_;
    switch (inst.op) {
        case Op::Undef: return true;
        case Op::Phi: return trace_phi(word, origins, depth + 1);
        case Op::IAdd:
            // An offset may be from a table too, but then it is plain data.
            for (size_t i = 0; i < 2; ++i, origins.clear())
                if (trace(inst.args[i], origins, depth + 1) && !origins.empty() &&
                    (i == 1 || program.is(inst.args[1], Op::Const) || module.resources.accounts_for(origins[0].place)))
                    return true;
            return false;
        case Op::ISub: return trace(inst.args[0], origins, depth + 1);
        case Op::And:
        case Op::Or: return program.is(inst.args[1], Op::Const) && trace(inst.args[0], origins, depth + 1);
        case Op::Select: {
            std::vector<Origin> others;
            if (!trace(inst.args[1], origins, depth + 1) || !trace(inst.args[2], others, depth + 1)) return false;
            const Ref condition = b.ref(inst.args[0]);
            for (Origin& origin : origins) origin.when = origin.when & condition;
            for (Origin other : others) {
                other.when = other.when & ~condition;
                Origin* same = find(origins, other.place);
                if (!same) {
                    origins.push_back(other);
                    continue;
                }
                same->when = same->when | other.when;
                if (same->further || other.further)
                    same->further = condition.select(same->further ? same->further : b.u32(0),
                                                     other.further ? other.further : b.u32(0));
            }
            return true;
        }
        default: break;
    }
    if (is(word, Guest::wave_value) || is(word, Guest::lane_value) || is(word, Guest::lane)) {
        if (!trace(inst.args[0], origins, depth + 1)) return false;
        // Where lanes differ, the choice is that of the lane that was read.
        const auto passed = [&](Ref value) {
            return is(word, Guest::lane) ? guest(Guest::lane, value.type(), {value, inst.args[1]})
                                         : b.emit(Op::GuestValue, value.type(), {value}, inst.imm);
        };
        for (Origin& origin : origins) {
            if (origins.size() > 1) origin.when = passed(origin.when);
            if (origin.further) origin.further = passed(origin.further);
        }
        return true;
    }
    if (!is(word, Guest::word)) return false;
    origins.push_back({place_of(word), b.ref(inst.args[1]), b.boolean(true)});
    return true;
}

bool Lifter::trace_phi(Value phi, std::vector<Origin>& origins, unsigned depth) {
    const BlockId here = b.block();
    const BlockId block = program[phi].block;
    const auto& sources = program.blocks[block].predecessors;
    std::vector<std::vector<Origin>> incoming(sources.size());
    for (size_t edge = 0; edge < sources.size(); ++edge) {
        if (is_back_edge(sources[edge], block)) continue;
        b.move_to(sources[edge]);
        const bool found = trace(program.operand(phi, edge), incoming[edge], depth);
        b.move_to(here);
        if (!found) return false;
        for (const Origin& origin : incoming[edge])
            if (Origin* same = find(origins, origin.place); !same)
                origins.push_back(origin);
            else if (origin.further)
                same->further = origin.further;
    }
    if (flow.blocks[block].is_header) {
        // It is taken to stay what it was, which check_origins() sees to.
        if (origins.size() != 1 || origins[0].further) return false;
        if (std::ranges::find(open_origins_, phi, &std::pair<Value, Origin>::first) == open_origins_.end())
            open_origins_.emplace_back(phi, origins[0]);
        origins[0].when = b.boolean(true);
        return true;
    }
    for (Origin& origin : origins) {
        origin.when = origins.size() == 1 ? b.boolean(true) : b.phi(Type::b1, block);
        if (origin.further) origin.further = b.phi(Type::b32, block);
        for (size_t edge = 0; edge < sources.size(); ++edge) {
            const Origin* own = find(incoming[edge], origin.place);
            const Ref further = own && own->further ? own->further : b.u32(0);
            if (origin.when != ir::yes) program.operands(program[origin.when])[edge] = own ? own->when : ir::no;
            if (origin.further) program.operands(program[origin.further])[edge] = further;
        }
    }
    return true;
}

void Lifter::check_origins() {
    for (size_t next = 0; next < open_origins_.size(); ++next) {
        const auto [phi, origin] = open_origins_[next];
        if (!module.resources.accounts_for(origin.place)) continue;
        const auto& sources = program.blocks[program[phi].block].predecessors;
        b.origin = program[phi].origin;
        for (size_t edge = 0; edge < sources.size(); ++edge) {
            if (program.is(program.operand(phi, edge), Op::Undef)) continue;
            b.move_to(sources[edge]);
            const std::vector<Origin> found = trace(program.operand(phi, edge));
            if (found.size() != 1 || found[0].place != origin.place || found[0].further)
                refuse("this loop carries the descriptor or pointer from {} round, and replaces it on the way",
                       module.resources.path(origin.place));
        }
    }
}

Ref Lifter::distance(Ref word, const Origin& origin) {
    if (is(word, Guest::word) && place_of(word) == origin.place && arg(word, 1) == origin.further) return b.u32(0);
    const Ref base = guest(Guest::word, Type::b32, {b.u32(origin.place.offset), origin.further}, origin.place.table);
    if (program.is(word, Op::IAdd) && arg(word, 1).constant()) return arg(word, 0) - base + arg(word, 1);
    return word - base;
}

const Entry* Lifter::entry_at(const Origin& origin, Kind kind) const {
    const Entry* entry =
        origin.further ? module.resources.array_at(origin.place) : module.resources.find(origin.place, kind);
    return entry && entry->kind == kind ? entry : nullptr;
}

void Lifter::ask(Place place, Kind kind) {
    if (!source.state.can_ask()) return;
    const std::string question = fmt::format(R"({{"kind": "{}", "at": {}}})", kind_names[static_cast<size_t>(kind)],
                                             module.resources.path(place));
    if (plan.asked.insert(question).second && module.resources.read(source.state.ask("resources", question), module))
        throw Again{};
}

Kind Lifter::kind_at(const Origin& origin, std::initializer_list<Kind> kinds) {
    for (const Kind kind : kinds)
        if (entry_at(origin, kind)) return kind;
    for (const Kind kind : kinds) ask(origin.place, kind);
    for (const Kind kind : kinds)
        if (!origin.further && module.resources.binding_of(origin.place, kind)) return kind;
    const std::string_view name = kind_names[static_cast<size_t>(*kinds.begin())];
    if (origin.further)
        refuse("the {} is chosen at run time from {} on, but no resource with a \"count\" is listed there", name,
               module.resources.path(origin.place));
    refuse("no resource or usage slot accounts for the {} at {}", name, module.resources.path(origin.place));
}

Bound Lifter::bind(const Origin& origin, Kind kind, const ir::ImageType& image) {
    using ir::ResourceKind;
    constexpr std::array kinds{ResourceKind::storage_buffer, ResourceKind::texture, ResourceKind::image,
                               ResourceKind::sampler, ResourceKind::storage_buffer};
    const Entry* entry = entry_at(origin, kind);
    const auto by_slot = module.resources.binding_of(entry ? entry->place : origin.place, kind);
    if (!by_slot && !(entry && entry->set && entry->binding))
        refuse("the resource at {} needs \"set\" and \"binding\", as no usage slot covers it",
               module.resources.path(origin.place));
    ir::Resource resource{.kind = kinds[static_cast<size_t>(kind)],
                          .set = entry && entry->set ? *entry->set : uint32_t{shader.stage == Stage::fragment},
                          .binding = entry && entry->binding ? *entry->binding : *by_slot,
                          .count = entry ? entry->count : 1,
                          .image = image,
                          // The scalar cache does not see what the shader writes. A vector access takes this back.
                          .is_constant = kinds[static_cast<size_t>(kind)] == ir::ResourceKind::storage_buffer};
    auto [at, end] = bindings_.equal_range({resource.set, resource.binding});
    for (; at != end; ++at) {
        const ir::Resource& other = program.resources[at->second];
        if (other.kind != resource.kind || other.count != resource.count)
            refuse("set {}, binding {} is given to two resources of different kinds", resource.set, resource.binding);
        if (other.image == image) break;
    }
    if (at == end) at = bindings_.emplace(std::pair(resource.set, resource.binding), program.add(resource));
    if (resource.count == 1) return {b.descriptor(at->second), entry};

    const Ref past = b.u32(origin.place.offset - entry->place.offset);
    const Ref bytes = origin.further ? origin.further + past : past;
    const Ref index = std::has_single_bit(entry->stride) ? bytes >> std::countr_zero(entry->stride)
                                                         : bytes.with(Op::UDiv, entry->stride);
    // What is uniform in a wave need not be so in the draw, but hosts that cannot be told treat it as the wave's.
    const bool differs = !index.constant() &&
                         (!is_uniform(index) || source.host.has(Feature::shaderSampledImageArrayNonUniformIndexing));
    return {b.descriptor(at->second, index.with(Op::UMin, entry->count - 1), differs ? ir::flag::non_uniform : 0),
            entry};
}

Words Lifter::for_several(const std::vector<Origin>& origins, const std::function<Words(const Origin&)>& work) {
    const Ref guard = b.guard();
    Words result;
    for (const Origin& origin : origins) {
        b.set_guard(guard & origin.when);
        const Words own = work(origin);
        for (size_t i = 0; i < own.size(); ++i)
            result[i] = result[i] && own[i] ? origin.when.select(own[i], result[i]) : own[i];
    }
    b.set_guard(guard);
    return result;
}

}  // namespace dragoman::gcn
