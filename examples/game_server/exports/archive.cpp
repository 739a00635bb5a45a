// The whole project as one zip file, with libarchive.

#include <archive.h>
#include <archive_entry.h>

#include <fstream>

#include "game_server/exports/results.hpp"

namespace game {
namespace {

class Zip {
public:
    explicit Zip(const fs::path& path) {
        check(archive_write_set_format_zip(zip_.get()));
        check(archive_write_set_options(zip_.get(), "compression-level=1"));
        check(archive_write_open_filename(zip_.get(), path.c_str()));
    }

    void add(const char* name, const fs::path& source) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
        archive_entry_set_pathname(entry.get(), name);
        archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
        archive_entry_set_mtime(entry.get(), static_cast<std::time_t>(now()), 0);
        archive_entry_set_size(entry.get(), static_cast<std::int64_t>(file_size(source)));
        check(archive_write_header(zip_.get(), entry.get()));
        std::ifstream file(source, std::ios::binary);
        for (std::vector<char> part(1U << 16U); file.read(part.data(), std::ssize(part)).gcount() > 0;) {
            check(archive_write_data(zip_.get(), part.data(), static_cast<std::size_t>(file.gcount())));
        }
    }

    void close() { check(archive_write_close(zip_.get())); }

private:
    void check(std::int64_t result) {
        if (result < 0) {
            deny(503, "cannot write the archive: ", archive_error_string(zip_.get()));
        }
    }

    std::unique_ptr<archive, int (*)(archive*)> zip_{archive_write_new(), archive_write_free};
};

bool has_rows(const fs::path& table) {
    std::ifstream file(table);
    std::string header;
    return std::getline(file, header) && file.peek() != EOF;
}

}  // namespace

void write_archive(const fs::path& path, Results& results) {
    struct Part {
        const char* name;
        Table* write;
        const char* option;
    };
    constexpr std::array parts{Part{"votes.csv", write_votes, "--votes"},
                               Part{"priors.csv", write_priors, "--priors"},
                               Part{"quiz_answers.csv", write_quiz_answers, "--quiz-answers"},
                               Part{"known.csv", write_known, "--known"},
                               Part{"taxonomy.csv", write_taxonomy, "--taxonomy"},
                               Part{"classes.csv", write_classes, "--classes"},
                               Part{"items.csv", write_items, "--items"},
                               Part{"labels.csv", write_labels, nullptr},
                               Part{"identifications.csv", write_identifications, nullptr}};
    Zip zip(path);
    const auto add = [&, draft = fs::path(path) += ".part"](const char* name, const auto& write) {
        support::OutputFile file(draft);
        write(file);
        file.commit();
        zip.add(name, draft);
        const bool filled = has_rows(draft);
        remove(draft);
        return filled;
    };
    std::string command = "aggregate";
    for (const Part& part : parts) {
        if (add(part.name, [&](support::OutputFile& file) { part.write(file, results); }) && part.option != nullptr) {
            command += join(" ", part.option, " ", part.name);
        }
    }
    add("README.txt", [&](support::OutputFile& file) {
        file.write(
            join("labels.csv and identifications.csv have the game's labels, and the other files what they rest on.\n",
                 "This command infers the labels again, with the game's calibration. Installed, it is "
                 "crowdsage-aggregate.\n\n",
                 command, " --rank leaves --allow all --none \"none of these\" --threshold ",
                 results.outcome.options.threshold, " --fix sharpness=", results.parameters.sharpness,
                 ",shared_error=", results.parameters.shared_error, "\n"));
    });
    zip.close();
}

}  // namespace game
