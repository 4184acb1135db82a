#include "base/spelling.hpp"

#include <algorithm>
#include <vector>

#include "base/error.hpp"

namespace dragoman {
namespace {

bool is_same_letter(char a, char b) { return (a | 0x20) == (b | 0x20); }  // in either case

// How many letters have to be added, dropped, replaced or swapped with a neighbour.
size_t edit_distance(std::string_view a, std::string_view b) {
    // For each start of `a`, the distance to each start of `b`.
    std::vector distances(a.size() + 1, std::vector<size_t>(b.size() + 1));
    for (size_t i = 0; i <= a.size(); ++i)
        for (size_t j = 0; j <= b.size(); ++j) {
            size_t& distance = distances[i][j] = std::max(i, j);
            if (i == 0 || j == 0) continue;
            distance = std::min({distances[i - 1][j] + 1, distances[i][j - 1] + 1,
                                 distances[i - 1][j - 1] + !is_same_letter(a[i - 1], b[j - 1])});
            if (i > 1 && j > 1 && is_same_letter(a[i - 1], b[j - 2]) && is_same_letter(a[i - 2], b[j - 1]))
                distance = std::min(distance, distances[i - 2][j - 2] + 1);
        }
    return distances.back().back();
}

}  // namespace

std::string suggestion(std::string_view word, std::span<const std::string_view> known) {
    constexpr size_t longest_word = 100;
    if (word.size() > longest_word) return "";
    std::string_view closest;
    size_t least = std::clamp<size_t>(word.size() / 3, 1, 3) + 1;
    for (const std::string_view name : known)
        if (const size_t distance = edit_distance(word, name); distance < least) {
            closest = name;
            least = distance;
        }
    return closest.empty() ? "" : fmt::format("; did you mean \"{}\"?", closest);
}

}  // namespace dragoman
