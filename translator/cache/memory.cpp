#include "cache/memory.hpp"

namespace dragoman {
namespace {

// Below this, a copy would save little.
constexpr size_t large_blob_bytes = 4096;

// Tells most large blobs apart, at a cost that does not grow with them.
Hash sample_of(Bytes blob) {
    constexpr size_t sample_bytes = 128;
    const Hash middle = hash_of(blob.subspan(blob.size() / 2, sample_bytes));
    return {middle.low + blob.size(), middle.high};
}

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

HashedBlob MemoryCache::hash(Bytes blob) const {
    std::shared_ptr<const KeptBlob> alike;
    if (blob.size() >= large_blob_bytes) {
        const Hash sample = sample_of(blob);
        const std::lock_guard lock(mutex_);
        if (const auto found = by_sample_.find(sample); found != by_sample_.end()) alike = found->second;
    }
    return {blob, alike && as_text(alike->bytes) == as_text(blob) ? alike->hash : hash_of(blob)};
}

ShaderPtr MemoryCache::find(Hash key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return {};
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->shader;
}

ShaderPtr MemoryCache::join_or_make(std::unique_lock<std::mutex>& lock, Hash key, const HashedBlob& source,
                                    const std::function<ShaderPtr()>& make) {
    std::packaged_task<ShaderPtr()> task(make);
    const auto [place, ours] = under_way_.try_emplace(key, task.get_future());
    const std::shared_future<ShaderPtr> result = place->second;
    lock.unlock();
    if (!ours) return result.get();
    task();
    lock.lock();
    under_way_.erase(key);
    insert(key, source, result.get());
    return result.get();
}

void MemoryCache::insert(Hash key, const HashedBlob& source, const ShaderPtr& shader) {
    Entry entry{key, shader, nullptr, weight(*shader)};
    if (entry.weight > budget_) return;
    const Bytes blob = source.bytes;
    if (blob.size() >= large_blob_bytes && blob.size() <= budget_ - entry.weight &&
        !by_sample_.contains(sample_of(blob))) {
        entry.source = std::make_shared<KeptBlob>(KeptBlob{{blob.begin(), blob.end()}, source.hash});
        entry.weight += blob.size();
    }
    std::list<Entry> fresh{entry};
    index_.emplace(key, fresh.begin());
    entries_.splice(entries_.begin(), fresh);
    for (bytes_ += entry.weight; bytes_ > budget_; entries_.pop_back()) {
        const Entry& oldest = entries_.back();
        bytes_ -= oldest.weight;
        index_.erase(oldest.key);
        if (oldest.source) by_sample_.erase(sample_of(oldest.source->bytes));
    }
    if (entry.source) by_sample_.emplace(sample_of(blob), entry.source);
}

}  // namespace dragoman
