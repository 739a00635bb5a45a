#pragma once

// The options that the programs share, for CLI11.

#include <CLI/CLI.hpp>
#include <span>
#include <string>

#include "support/read_options.hpp"
#include "support/text/cells.hpp"
#include "support/text/messages.hpp"

namespace support {

/// The groups of options that name files. No output may be another output or an input.
inline constexpr const char* input_files = "Input files";
inline constexpr const char* output_files = "Output files";

/// Give it to transform(). It is stricter than CLI::Range, which takes NaN, -1 for a large count and 010 for 8.
template <class Number = std::uint64_t>
CLI::Validator within(std::type_identity_t<Number> low, std::type_identity_t<Number> high) {
    const auto check = [=](std::string& text) {
        Number value{};
        bool read = false;
        if constexpr (std::is_integral_v<Number>) {
            const char* const end = text.data() + text.size();
            read = std::from_chars(text.c_str(), end, value) == std::from_chars_result{end, std::errc()};
        } else if (const auto number = is_plain_number(text) ? parse_number(text, false) : std::nullopt) {
            read = true;
            value = *number;
        }
        if (read && value >= low && value <= high) {
            text = join(value);
            return std::string();
        }
        return join("is ", shown(text), "; it must be a ", std::is_integral_v<Number> ? "whole " : "", "number from ",
                    low, " to ", high);
    };
    return {check, ""};
}

/// Give it to check().
[[nodiscard]] CLI::Validator one_of(const std::vector<std::string>& allowed);

/// Adds the options of all the input files but the truth.
void add_inputs(CLI::App& app, InputFiles& files);
/// Adds --threads and the options that say how to read files. The threads are by default the cores that the process may
/// use, or its share of the machine's among so many processes if that is less.
void add_reading(CLI::App& app, ReadOptions& options, std::size_t processes = 1);
void add_seed(CLI::App& app, std::uint64_t& seed);

/// Returns false if it has printed the help or version instead. A bad option throws InputError.
[[nodiscard]] bool parse(CLI::App& app, std::span<char*> words);

/// describe() adds a program's options, and run() gets their values unless the help or the version was asked for.
template <class Arguments>
void parse_and_run(const char* description, std::span<char*> words, const auto& describe,
                   void (*run)(const Arguments&)) {
    CLI::App app(description, program_name(words));
    app.option_defaults()->always_capture_default();
    Arguments arguments;
    describe(app, arguments);
    if (parse(app, words)) {
        run(arguments);
    }
}

/// The whole of a program's main(): calls parse_and_run(), prints any error, and returns the exit code.
template <class Arguments>
int run_command(const char* description, std::span<char*> words, void (*describe)(CLI::App&, Arguments&),
                void (*run)(const Arguments&)) {
    return run_program(program_name(words), [&] { parse_and_run(description, words, describe, run); });
}

}  // namespace support
