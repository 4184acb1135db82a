// The layer's own copy of what it calls in fmt's shared library, which would bring a second C++ runtime with it.
#ifdef DRAGOMAN_STATIC_RUNTIME
#define FMT_HEADER_ONLY
#include <fmt/format.h>

[[gnu::used]] static std::string (*const keep)(fmt::string_view, fmt::format_args) = fmt::vformat;
[[gnu::used]] static auto* const keep_too = fmt::detail::thousands_sep_impl<char>;
#endif
