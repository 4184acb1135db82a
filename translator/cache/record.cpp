#include "cache/record.hpp"

#include <type_traits>

namespace dragoman {
namespace {

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::has_unique_object_representations_v<T>;

// Hands each member to a Writer or a Reader. Structured bindings make a member that is left out a compile error.
template <class Archive, class T>
void members(Archive& archive, T& value) {
    const auto each = [&](auto&... member) { (archive(member), ...); };
    using Type = std::remove_const_t<T>;
    if constexpr (std::is_same_v<Type, Answer>) {
        auto& [key, question, text] = value;
        each(key, question, text);
    } else if constexpr (std::is_same_v<Type, Reflection::Descriptor>) {
        auto& [type, set, binding, count, written, bytes, guest, read, view, number, multisampled, compared] = value;
        each(type, set, binding, count, written, bytes, guest, read, view, number, multisampled, compared);
    } else if constexpr (std::is_same_v<Type, RunTimeValue>) {
        auto& [kind, index, guest, count, offset] = value;
        each(kind, index, guest, count, offset);
    } else if constexpr (std::is_same_v<Type, FetchedAttribute>) {
        auto& [location, guest, offset, format, per_instance] = value;
        each(location, guest, offset, format, per_instance);
    } else if constexpr (std::is_same_v<Type, GuestResource>) {
        auto& [kind, word, sampler, stride, at, words, space, first_register] = value;
        each(kind, word, sampler, stride, at, words, space, first_register);
    } else if constexpr (std::is_same_v<Type, Reflection::Location>) {
        auto& [location, component, components, number, patch, is_spare] = value;
        each(location, component, components, number, patch, is_spare);
    } else if constexpr (std::is_same_v<Type, Reflection>) {
        auto& [name, stage, descriptors, push_offset, push_size, inputs, outputs, workgroup, features, waves, row,
               primitive, builtin_inputs, builtin_outputs, clips, culls, off_distances, shared_bytes, dynamic_shared,
               attributes, values, values_place, values_size, alignment, direct3d] = value;
        each(name, stage, descriptors, push_offset, push_size, inputs, outputs, workgroup, features, waves, row,
             primitive, builtin_inputs, builtin_outputs, clips, culls, off_distances, shared_bytes, dynamic_shared,
             attributes, values, values_place, values_size, alignment, direct3d);
    } else if constexpr (std::is_same_v<Type, OffDistances>) {
        auto& [bits, locations] = value;
        each(bits, locations);
    } else if constexpr (std::is_same_v<Type, Direct3D>) {
        auto& [semantics, root_layouts] = value;
        each(semantics, root_layouts);
    } else if constexpr (std::is_same_v<Type, Semantic>) {
        auto& [name, location, component, components, number, output, patch, per_primitive] = value;
        each(name, location, component, components, number, output, patch, per_primitive);
    } else if constexpr (std::is_same_v<Type, RootLayout>) {
        auto& [is_local, flags, place, size, parameters, ranges, samplers, bindings] = value;
        each(is_local, flags, place, size, parameters, ranges, samplers, bindings);
    } else if constexpr (std::is_same_v<Type, Waves>) {
        auto& [form, lanes, subgroup_size, full_subgroups] = value;
        each(form, lanes, subgroup_size, full_subgroups);
    } else if constexpr (std::is_same_v<Type, ModuleVariable>) {
        auto& [name, offset, size, is_constant, is_built_in, data] = value;
        each(name, offset, size, is_constant, is_built_in, data);
    } else if constexpr (std::is_same_v<Type, ModuleMemory>) {
        auto& [variables, bytes] = value;
        each(variables, bytes);
    } else if constexpr (std::is_same_v<Type, RefusedEntryPoint>) {
        auto& [name, error] = value;
        each(name, error);
    } else {
        auto& [spirv, entry_points, isa, refused, memory] = value;
        each(spirv, entry_points, isa, refused, memory);
    }
}

template <class T>
concept List = requires(T list) { list.resize(0); };

struct Writer {
    std::vector<uint8_t> bytes;

    void append(Bytes more) { bytes.insert(bytes.end(), more.begin(), more.end()); }

    template <class T>
    void operator()(const T& value) {
        if constexpr (Scalar<T>) {
            append(bytes_of(std::span(&value, 1)));
        } else if constexpr (List<T>) {
            (*this)(size32(value));
            if constexpr (Scalar<typename T::value_type>)
                append(bytes_of(value));
            else
                for (const auto& item : value) (*this)(item);
        } else {
            members(*this, value);
        }
    }
};

struct Reader {
    Bytes rest;

    void take(void* into, size_t size) {
        if (size != 0) std::memcpy(into, slice(rest, 0, size, "a field").data(), size);
        rest = rest.subspan(size);
    }

    template <class T>
    void operator()(T& value) {
        if constexpr (Scalar<T>) {
            take(&value, sizeof value);
        } else if constexpr (List<T>) {
            uint32_t count = 0;
            (*this)(count);
            value.resize(slice(rest, 0, count, "a list").size());
            if constexpr (Scalar<typename T::value_type>)
                take(value.data(), bytes_of(value).size());
            else
                for (auto& item : value) (*this)(item);
        } else {
            members(*this, value);
        }
    }
};

Hash checksum(Hash key, Bytes record) { return key.then(hash_of(record.subspan(sizeof(Hash)))); }

}  // namespace

std::vector<uint8_t> write_record(Hash key, const CachedShader& shader) {
    Writer writer;
    writer(Hash{});
    writer(shader.validation);
    writer(shader.input.answers.value_or(Answers{}));
    writer(shader.translation);
    const Hash sum = checksum(key, writer.bytes);
    std::memcpy(writer.bytes.data(), &sum, sizeof sum);
    return std::move(writer.bytes);
}

CachedShader read_record(Hash key, Bytes record) {
    Reader reader{record};
    Hash sum;
    reader(sum);
    if (sum != checksum(key, record)) fail("the record's checksum is wrong");
    CachedShader shader;
    reader(shader.validation);
    reader(shader.input.answers.emplace());
    reader(shader.translation);
    return shader;
}

}  // namespace dragoman
