#pragma once

// What the programs say to their user: refusals, warnings and notes.

#include <array>
#include <charconv>
#include <cstddef>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace support {

/// Text for the user, and the names of the options that it mentions.
struct Message {
    std::string text{};
    std::vector<std::string> options{};

    operator std::string_view() const noexcept { return text; }
};

/// A fault in a file or on the command line, which the user can mend.
struct InputError : std::runtime_error {
    explicit InputError(Message message) : std::runtime_error(message.text), options(std::move(message.options)) {}
    std::vector<std::string> options;
};

/// Writes an option as the user gives it. A caller without a command line replaces it, once.
extern std::string (*spell_option)(std::string_view name, std::string_view value);

[[nodiscard]] inline Message option(std::string_view name, std::string_view value = "") {
    return {spell_option(name, value), {std::string(name)}};
}

/// Joins text and numbers. A number is written with the fewest digits that read back as it.
[[nodiscard]] std::string join(const auto&... parts) {
    std::string text;
    const auto append = [&]<class Part>(const Part& part) {
        if constexpr (std::is_arithmetic_v<Part>) {
            std::array<char, 48> digits{};
            text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), part).ptr);
        } else {
            text += std::string_view(part);
        }
    };
    (append(parts), ...);
    return text;
}

/// Joins the parts of a message, or gives an empty one unless the condition holds.
[[nodiscard]] Message when(bool holds, const auto&... parts) {
    Message all{holds ? join(parts...) : ""};
    const auto add_options = [&]<class Part>(const Part& part) {
        if constexpr (std::is_same_v<Part, Message>) {
            all.options.insert(all.options.end(), part.options.begin(),
                               holds ? part.options.end() : part.options.begin());
        }
    };
    (add_options(parts), ...);
    return all;
}

[[noreturn]] void refuse(const auto&... parts) {
    throw InputError(when(true, parts...));
}

/// Refuses with the system's reason for the call that has just failed.
[[noreturn]] void refuse_with_errno(std::string_view path, std::string_view action);

/// Where rows come from, so that a message can point to one.
class Source {
public:
    explicit Source(std::string name) : name_(std::move(name)) {}
    virtual ~Source() = default;

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    /// Such as "line 7", or nothing.
    [[nodiscard]] virtual std::string position(std::size_t offset) const = 0;
    /// "votes.csv, line 7". It may be slow, so keep it for messages.
    [[nodiscard]] std::string place(std::size_t offset) const {
        const std::string where = position(offset);
        return where.empty() ? name_ : join(name_, ", ", where);
    }

private:
    std::string name_;
};

/// What the user should hear: lines that start with "note:" or "warning:".
using Notes = std::vector<std::string>;

void note(Notes& notes, const auto&... parts) {
    notes.push_back(join("note: ", parts...));
}

void warn(Notes& notes, const auto&... parts) {
    notes.push_back(join("warning: ", parts...));
}

/// A value as a message shows it: in quotes, shortened, and without control characters.
[[nodiscard]] std::string shown(std::string_view value);

/// The first few entries, each as describe() gives it.
[[nodiscard]] std::string first_few(const auto& entries, std::string_view separator, const auto& describe) {
    constexpr std::size_t most = 10;
    std::string text;
    std::size_t count = 0;
    for (auto entry = entries.begin(); entry != entries.end() && count <= most; ++entry, ++count) {
        text += join(count > 0 ? separator : "", count < most ? describe(*entry) : "...");
    }
    return text;
}

/// "1 vote", "2 votes", "2 classes".
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

/// The number with this many decimals.
[[nodiscard]] std::string fixed(double number, int decimals = 4);

/// Writes a line on standard error.
void tell(std::string_view line);

/// Makes tell() do nothing, for a process that leaves the talking to another.
void keep_quiet() noexcept;

/// How a program ended: with exit code 0, with 2 for bad input, or with 1 for any other failure.
struct Ending {
    int code = 0;
    std::string message{};
};

[[nodiscard]] Ending attempt(const std::function<void()>& body);

/// The body of main(). It tells of a failure, and returns the exit code.
int run_program(std::string_view name, const std::function<void()>& body) noexcept;

/// The name under which the program was started. An installed program has another name than in the build folder.
[[nodiscard]] inline std::string program_name(std::span<char*> words) {
    const std::string path = words.empty() ? "crowdsage" : words[0];
    return path.substr(path.rfind('/') + 1);
}

/// "12,345".
[[nodiscard]] std::string with_commas(std::size_t count);

}  // namespace support
