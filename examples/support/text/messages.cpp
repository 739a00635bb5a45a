#include "support/text/messages.hpp"

#include <cerrno>
#include <crowdsage/core/error.hpp>
#include <cstdio>
#include <new>
#include <system_error>

namespace support {
namespace {

bool quiet = false;

}  // namespace

std::string (*spell_option)(std::string_view, std::string_view) = [](std::string_view name, std::string_view value) {
    return join("--", name, value.empty() ? "" : " ", value);
};

void refuse_with_errno(std::string_view path, std::string_view action) {
    const int code = errno;
    refuse(path, ": cannot ", action, ": ", std::generic_category().message(code));
}

std::string shown(std::string_view value) {
    constexpr std::size_t longest = 60;
    std::string text(1, '"');
    for (const char c : value) {
        const auto byte = static_cast<unsigned char>(c);
        if (text.size() > longest && (byte & 0xC0U) != 0x80U) {
            text += "...";
            break;
        }
        text += byte < 0x20 || byte == 0x7F ? ' ' : c;
    }
    return text + '"';
}

std::string counted(std::size_t count, std::string_view noun) {
    return join(count, " ", noun, count == 1 ? "" : (noun.ends_with('s') ? "es" : "s"));
}

std::string fixed(double number, int decimals) {
    std::array<char, 400> buffer{};
    char* const begin = buffer.data();
    return {begin, std::to_chars(begin, begin + buffer.size(), number, std::chars_format::fixed, decimals).ptr};
}

void tell(std::string_view line) {
    if (!quiet) {
        std::fprintf(stderr, "%.*s\n", static_cast<int>(line.size()), line.data());
    }
}

void keep_quiet() noexcept {
    quiet = true;
}

Ending attempt(const std::function<void()>& body) {
    try {
        body();
        return {};
    } catch (const InputError& error) {
        return {2, error.what()};
    } catch (const crowdsage::InvalidArgument& error) {
        return {2, error.what()};
    } catch (const std::bad_alloc&) {
        return {1, "out of memory"};
    } catch (const std::exception& error) {
        return {1, error.what()};
    }
}

int run_program(std::string_view name, const std::function<void()>& body) noexcept {
    const Ending ending = attempt(body);
    if (ending.code != 0) {
        std::fprintf(stderr, "%.*s: %s\n", static_cast<int>(name.size()), name.data(), ending.message.c_str());
    }
    return ending.code;
}

std::string with_commas(std::size_t count) {
    std::string digits = std::to_string(count);
    for (std::size_t end = digits.size(); end > 3; end -= 3) {
        digits.insert(end - 3, 1, ',');
    }
    return digits;
}

}  // namespace support
