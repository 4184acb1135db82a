// A vector of plain data for the translator's inner loops: appending is always inline, and new room is not cleared.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace dragoman {

template <class T>
class PodVector {
public:
    using value_type = T;

    PodVector() = default;
    // The elements have no values yet.
    explicit PodVector(size_t size) { extend(size); }
    PodVector(size_t size, T value) { resize(size, value); }
    PodVector(const PodVector& other) { append(other); }
    PodVector(PodVector&& other) noexcept { swap(other); }
    PodVector& operator=(PodVector other) noexcept {
        swap(other);
        return *this;
    }
    ~PodVector() {
        if (data_) std::free(data_);
    }

    size_t size() const { return size_; }
    size_t capacity() const { return capacity_; }
    bool empty() const { return size_ == 0; }
    T* data() { return data_; }
    const T* data() const { return data_; }
    T* begin() { return data_; }
    const T* begin() const { return data_; }
    T* end() { return data_ + size_; }
    const T* end() const { return data_ + size_; }
    T& operator[](size_t index) {
        assert(index < size_);
        return data_[index];
    }
    const T& operator[](size_t index) const {
        assert(index < size_);
        return data_[index];
    }
    T& back() { return (*this)[size_ - 1]; }
    const T& back() const { return (*this)[size_ - 1]; }

    // Adds elements that have no values yet, and gives the first.
    [[gnu::always_inline]] T* extend(size_t more) {
        if (more == 1 ? size_ == capacity_ : more > capacity_ - size_) [[unlikely]]
            grow(more);
        size_ += more;
        return end() - more;
    }
    [[gnu::always_inline]] T& push_back(T value) { return *extend(1) = value; }
    // Not of its own elements.
    void append(std::span<const T> values) { std::copy_n(values.data(), values.size(), extend(values.size())); }
    void pop_back() { --size_; }
    void clear() { size_ = 0; }
    void resize(size_t size, T value = {}) {
        if (size > size_) {
            const size_t more = size - size_;
            std::fill_n(extend(more), more, value);
        }
        size_ = size;
    }
    void reserve(size_t capacity) {
        if (capacity > capacity_) move_to(capacity);
    }
    void swap(PodVector& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
    }

private:
    [[gnu::noinline]] void grow(size_t more) { move_to(std::max({size_ + more, 2 * size_, 256 / sizeof(T)})); }

    void move_to(size_t capacity) {
        static_assert(std::is_trivially_copyable_v<T>);
        void* const moved = data_ ? std::realloc(data_, capacity * sizeof(T)) : std::malloc(capacity * sizeof(T));
        if (!moved) throw std::bad_alloc();
        data_ = static_cast<T*>(moved);
        capacity_ = capacity;
    }

    T* data_ = nullptr;
    size_t size_ = 0;
    size_t capacity_ = 0;
};

}  // namespace dragoman
