// Times quiz generation or one batch assignment on generated data, and prints the seconds and a count.

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <crowdsage/assignment/assign.hpp>
#include <crowdsage/training/quiz.hpp>
#include <cstdio>
#include <exception>
#include <numeric>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace {

using namespace crowdsage;
using portable::uniform;
using portable::uniform_index;

constexpr const char* usage =
    "usage: crowd_speed WORK ITEMS CLASSES ANNOTATORS THREADS [PER_ITEM PER_ANNOTATOR]\n"
    "  quiz     draws a million quizzes of 8 from items that list 20 classes, each with its expected success\n"
    "  sample   draws their classes alone\n"
    "  greedy, coverage, optimal or random   assigns one batch, and counts the pairs\n";

/// Classes come in families of neighbouring ids, whose frequencies have a long tail.
class Families {
public:
    explicit Families(std::size_t classes) : size_(std::min<std::size_t>(classes, 20)), count_(classes / size_) {}

    /// `members` classes of one family, or all of them, in random order.
    [[nodiscard]] std::vector<ClassId> draw(std::size_t members, Random& random) const {
        const auto family = static_cast<std::size_t>(std::pow(uniform(random), 2) * static_cast<double>(count_));
        std::vector<ClassId> labels(size_);
        for (std::size_t i = 0; i < size_; ++i) {
            labels[i] = static_cast<ClassId>(family * size_ + i);
        }
        portable::shuffle(labels, random);
        labels.resize(std::min(members, size_));
        return labels;
    }

private:
    std::size_t size_;
    std::size_t count_;
};

/// Each listed class takes a random share, at least `least_share`, of what those before it left.
DistributionTable<float> make_items(const Sizes& sizes, std::size_t listed, double least_share, Random& random) {
    DistributionTable<float> table(sizes.items, sizes.classes);
    table.reserve(sizes.items * listed);
    std::vector<ClassProbability<float>> row;
    for (std::uint32_t item = 0; item < sizes.items; ++item) {
        row.clear();
        double left = 0.995;
        for (const ClassId label : Families(sizes.classes).draw(listed, random)) {
            const double share = left * least_share * (1 + uniform(random));
            row.push_back({label, static_cast<float>(share)});
            left -= share;
        }
        table.set(ItemId{item}, row);
    }
    return table;
}

template <class Work>
void measure(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    const std::size_t count = work();
    std::printf("%.6f %zu\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), count);
}

void time_quizzes(bool whole, const Sizes& sizes, std::span<const ItemId> items, std::size_t threads) {
    constexpr std::size_t blocks = 100;
    Random random(1);
    const auto table = make_items(sizes, 20, 0.2, random);
    const QuizOptions options{.size = std::min<std::size_t>(8, sizes.classes), .count = 10'000};
    ConfusionTensor<float> confusion(sizes);
    for (std::size_t answer = 0; answer < 30 * sizes.annotators; ++answer) {
        const auto choices = Families(sizes.classes).draw(options.size, random);
        const ClassId named = uniform(random) < 0.8 ? choices.front() : choices.back();
        confusion.add({static_cast<AnnotatorId>(answer / 30), choices.front(), {named}, choices});
    }
    measure([&] {
        std::vector<std::size_t> counts(blocks);
        Parallel(threads).for_ranges(blocks, 1, [&](std::size_t block, std::size_t /*end*/, std::size_t /*worker*/) {
            Random draws(block);
            std::size_t count = whole ? generate_quizzes(table, items, confusion, draws, options).size() : 0;
            while (count < options.count) {
                count += sample_classes(table[items[uniform_index(draws, items.size())]], options.size, draws).size() /
                         options.size;
            }
            counts[block] = count;
        });
        return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
    });
}

/// Each annotator has practised 15 classes in each of two families, and every other one has voted on six items.
void time_assignment(const Sizes& sizes, std::span<const ItemId> items, const AssignmentOptions& options) {
    Random random(1);
    const auto table = make_items(sizes, 5, 0.5, random);
    Skills<float> skills(sizes);
    Evidence<float> evidence(sizes);
    for (std::uint32_t annotator = 0; annotator < sizes.annotators; ++annotator) {
        for (int family = 0; family < 2; ++family) {
            for (const ClassId label : Families(sizes.classes).draw(15, random)) {
                skills.add(AnnotatorId{annotator}, {label, 40 - 4 * uniform(random), 40});
            }
        }
        for (int vote = 0; annotator % 2 == 1 && vote < 6; ++vote) {
            evidence.add_vote(items[uniform_index(random, items.size())], AnnotatorId{annotator}, ClassId{});
        }
    }
    const VoteTable votes(evidence);
    measure([&] { return assign(table, items, votes, skills, options).assignments.size(); });
}

std::size_t parse_count(std::string_view word) {
    std::size_t count = 0;
    if (std::from_chars(word.begin(), word.end(), count).ptr != word.end() || count < 1 || count > max_count) {
        throw std::invalid_argument('"' + std::string(word) + "\" is not a whole number from 1 to " +
                                    std::to_string(max_count));
    }
    return count;
}

void run(const std::vector<std::string_view>& words) {
    if (words.size() != 5 && words.size() != 7) {
        throw std::invalid_argument("there are " + std::to_string(words.size()) + " arguments; there must be 5 or 7");
    }
    const Sizes sizes{parse_count(words[2]), parse_count(words[1]), parse_count(words[3])};
    AssignmentOptions options{.threads = parse_count(words[4])};
    if (words.size() == 7) {
        options.per_item = parse_count(words[5]);
        options.per_annotator = parse_count(words[6]);
    }
    std::vector<ItemId> items;
    while (items.size() < sizes.items) {
        items.push_back(static_cast<ItemId>(items.size()));
    }
    constexpr std::array<std::string_view, 4> methods{"greedy", "coverage", "optimal", "random"};
    if (const auto method = std::ranges::find(methods, words[0]); method != methods.end()) {
        options.method = static_cast<AssignmentMethod>(method - methods.begin());
        time_assignment(sizes, items, options);
    } else if (words[0] == "quiz" || words[0] == "sample") {
        time_quizzes(words[0] == "quiz", sizes, items, options.threads);
    } else {
        throw std::invalid_argument('"' + std::string(words[0]) + "\" is not a kind of work");
    }
}

}  // namespace

int main(int argc, char** argv) {
    try {
        run({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "crowd_speed: %s\n%s", error.what(), usage);
        return 2;
    }
}
