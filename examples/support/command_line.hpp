#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/errors.hpp"
#include "support/read_options.hpp"

namespace support {

/// A program's options. It keeps CLI11, which is slow to compile, in one source file.
/// Each variable must outlive parse(), and the value that it has when added is shown as its default.
class CommandLine {
public:
    CommandLine(const std::string& program, const std::string& description);
    CommandLine(const CommandLine&) = delete;
    CommandLine& operator=(const CommandLine&) = delete;
    ~CommandLine();

    void input(const std::string& name, std::string& path, const std::string& help, bool required = false);
    /// Adds the options of all the files but the truth.
    void inputs(InputFiles& files, const std::vector<std::string>& required);
    /// No two outputs, nor an output and an input, may be the same file.
    void output(const std::string& name, std::string& path, const std::string& help);

    void text(const std::string& name, std::string& value, const std::string& help);
    /// Takes values that are joined by commas, or given by repeating the option.
    void list(const std::string& name, std::vector<std::string>& values, const std::string& form,
              const std::string& help);
    void choice(const std::string& name, std::string& value, const std::vector<std::string>& allowed,
                const std::string& help);
    void flag(const std::string& name, bool& value, const std::string& help);
    void count(const std::string& name, std::size_t& value, std::size_t low, std::size_t high, const std::string& help);
    void number(const std::string& name, double& value, double low, double high, const std::string& help);
    void number(const std::string& name, std::optional<double>& value, double low, double high,
                const std::string& help);
    /// Adds --seed.
    void seed(std::uint64_t& value);

    /// Adds --threads, whose default is the cores that the process may use, and the options that say how to read files.
    void reading(ReadOptions& options);

    /// Returns false if it has printed the help or version instead. A bad option throws InputError.
    [[nodiscard]] bool parse(int argc, const char* const* argv);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// The whole of a program's main(): describe() adds its options, and run() gets their values.
template <class Arguments>
int run_command(const char* name, const char* description, std::span<char*> words,
                void (*describe)(CommandLine&, Arguments&), void (*run)(const Arguments&)) {
    return run_program(name, [&] {
        CommandLine line(name, description);
        Arguments arguments;
        describe(line, arguments);
        if (line.parse(static_cast<int>(words.size()), words.data())) {
            run(arguments);
        }
    });
}

}  // namespace support
