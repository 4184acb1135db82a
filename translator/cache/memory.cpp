#include "cache/memory.hpp"

namespace dragoman {
namespace {

template <class T>
uint64_t held_by(const std::vector<T>& items) {
    constexpr uint64_t allocators_header = 16;
    return items.empty() ? 0 : items.capacity() * sizeof(T) + allocators_header;
}

uint64_t weight(const CachedShader& shader) {
    constexpr uint64_t bookkeeping = 256;
    const auto& [spirv, entry_points, isa, refused, memory] = shader.translation;
    uint64_t bytes = bookkeeping + sizeof shader + shader.error.size() + held_by(shader.input.blob) + held_by(spirv) +
                     held_by(entry_points);
    for (const Reflection& entry : entry_points) {
        bytes += entry.name.size() + held_by(entry.descriptors) + held_by(entry.inputs) + held_by(entry.outputs) +
                 held_by(entry.builtin_inputs) + held_by(entry.builtin_outputs) + held_by(entry.values) +
                 held_by(entry.attributes);
        bytes += held_by(entry.direct3d.semantics) + held_by(entry.direct3d.root_layouts);
        for (const RootLayout& one : entry.direct3d.root_layouts)
            bytes += held_by(one.parameters) + held_by(one.ranges) + held_by(one.samplers) + held_by(one.bindings);
        for (const Reflection::Descriptor& one : entry.descriptors)
            bytes += held_by(one.guest.at) + held_by(one.guest.words);
    }
    for (const RefusedEntryPoint& one : refused) bytes += sizeof one + one.name.size() + one.error.size();
    for (const ModuleVariable& one : memory.variables) bytes += sizeof one + one.name.size() + held_by(one.data);
    if (shader.input.answers)
        for (const Answer& answer : *shader.input.answers)
            bytes += sizeof answer + answer.question.size() + answer.text.size();
    return bytes;
}

}  // namespace

uint64_t MemoryCache::bytes() const {
    const std::lock_guard lock(mutex_);
    return bytes_;
}

ShaderPtr MemoryCache::find(Hash key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return {};
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->shader;
}

ShaderPtr MemoryCache::join_or_make(std::unique_lock<std::mutex>& lock, Hash key,
                                    const std::function<ShaderPtr()>& make) {
    std::packaged_task<ShaderPtr()> task(make);
    const auto [place, ours] = under_way_.try_emplace(key, task.get_future());
    const std::shared_future<ShaderPtr> result = place->second;
    lock.unlock();
    if (!ours) return result.get();
    task();
    lock.lock();
    under_way_.erase(key);
    insert(key, result.get());
    return result.get();
}

void MemoryCache::insert(Hash key, const ShaderPtr& shader) {
    if (weight(*shader) > budget_) return;
    std::list<Entry> fresh{{key, shader}};
    index_.emplace(key, fresh.begin());
    entries_.splice(entries_.begin(), fresh);
    for (bytes_ += weight(*shader); bytes_ > budget_; entries_.pop_back()) {
        bytes_ -= weight(*entries_.back().shader);
        index_.erase(entries_.back().key);
    }
}

}  // namespace dragoman
