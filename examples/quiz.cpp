// quiz: sets of classes that are easily mixed up, drawn from the probabilities of open items.

#include <algorithm>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/training/quiz.hpp>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/command_line.hpp"
#include "support/csv_writer.hpp"
#include "support/errors.hpp"
#include "support/labelling.hpp"

namespace {

using crowdsage::ItemId;
using support::counted;
using support::join;
using Table = crowdsage::DistributionTable<support::Scalar>;
using Entry = crowdsage::ClassProbability<support::Scalar>;

struct Arguments {
    support::InputFiles files;
    support::ReadOptions reading;
    crowdsage::QuizOptions quiz;
    std::string item;
    bool look_alikes = false;
    double threshold = support::LabellingOptions().threshold;
    std::uint64_t seed = 0;
    std::string output;
};

void describe(support::CommandLine& line, Arguments& arguments) {
    line.inputs(arguments.files, {"--priors"});
    line.output("--output", arguments.output, "The quizzes; without it they go to standard output");
    line.text("--item", arguments.item, "Draw every quiz from this item, rather than from random open ones");
    line.count("--size", arguments.quiz.size, 1, crowdsage::max_count, "Choices in a quiz");
    line.count("--count", arguments.quiz.count, 0, crowdsage::max_count, "Quizzes in all");
    line.number("--min-success", arguments.quiz.min_success, 0, 1,
                "Prefer quizzes with at least this expected success");
    line.number("--threshold", arguments.threshold, 0, 1, "The probability at which an item is no longer open");
    line.flag("--look-alikes", arguments.look_alikes,
              "Give an item's unlisted probability to classes seen beside its best one, rather than to all evenly");
    line.seed(arguments.seed);
    line.reading(arguments.reading);
}

/// What the crowd mixes up, from quiz answers and from votes on settled items.
crowdsage::ConfusionTensor<support::Scalar> crowd_confusion(const support::Dataset& data,
                                                            const support::Standing& standing) {
    crowdsage::ConfusionTensor<support::Scalar> confusion(data.evidence);
    const crowdsage::VoteTable votes(data.evidence);
    for (std::size_t item = 0; item < votes.items(); ++item) {
        if (support::is_settled(standing.decisions[item])) {
            for (const crowdsage::Vote& vote : votes[static_cast<ItemId>(item)]) {
                confusion.add_view({vote.annotator, standing.decisions[item].label, {&vote.label, 1}, {}, vote.weight});
            }
        }
    }
    return confusion;
}

/// For each class, the `most` that items most often list with it, one of the two being the best. Each has a weight.
std::vector<std::vector<Entry>> find_neighbours(const Table& table, std::size_t most) {
    std::vector<std::map<crowdsage::ClassId, support::Scalar>> weights(table.classes());
    for (std::size_t item = 0; item < table.items(); ++item) {
        const auto row = table[static_cast<ItemId>(item)];
        const crowdsage::ClassId best = row.top().label;
        for (const auto& [label, probability] : row.listed()) {
            if (label != best && probability > 0) {
                weights[index(best)][label] += probability;
                weights[index(label)][best] += probability;
            }
        }
    }
    std::vector<std::vector<Entry>> neighbours(weights.size());
    for (std::size_t label = 0; label < weights.size(); ++label) {
        std::vector<Entry>& list = neighbours[label];
        for (const auto& [other, weight] : weights[label]) {
            list.push_back({other, weight});
        }
        std::ranges::stable_sort(list, std::greater(), &Entry::probability);
        list.resize(std::min(list.size(), most));
    }
    return neighbours;
}

/// The items' probabilities, with each one's remaining mass moved to the neighbours of its best class. Spread evenly
/// over thousands of classes, that mass outweighs the faint look-alikes and fills quizzes with unrelated classes.
Table with_look_alikes(const Table& table, const std::vector<ItemId>& items, std::size_t quiz_size) {
    const auto neighbours = find_neighbours(table, 2 * quiz_size);
    Table result(table.items(), table.classes());
    for (const ItemId item : items) {
        const auto row = table[item];
        std::map<crowdsage::ClassId, double> weights;
        double listed = 0;
        for (const auto& [label, probability] : row.listed()) {
            weights[label] = probability;
            listed += probability;
        }
        if (listed == 0) {
            continue;
        }
        double near = 0;
        for (const Entry& neighbour : neighbours[index(row.top().label)]) {
            near += neighbour.probability;
        }
        const double rest = near > 0 ? std::max(1 - listed, 1e-3) : 0;
        for (const auto& [label, weight] : neighbours[index(row.top().label)]) {
            weights[label] += rest * weight / near;
        }
        std::vector<Entry> entries;
        entries.reserve(weights.size());
        for (const auto& [label, weight] : weights) {
            entries.push_back({label, static_cast<support::Scalar>(weight / (listed + rest))});
        }
        result.set(item, entries);
    }
    return result;
}

void run(const Arguments& arguments) {
    support::OutputFile output(arguments.output);
    const support::Dataset data = support::load_and_tell(arguments.files, arguments.reading);
    const auto chosen = data.items.find(arguments.item);
    if (!arguments.item.empty() && !chosen) {
        support::refuse("--item is ", support::shown(arguments.item), ", which no file has");
    }
    if (data.items.size() > 0 && arguments.quiz.size > data.classes.size()) {
        support::refuse("--size is ", arguments.quiz.size, "; a quiz cannot be larger than the number of classes, ",
                        data.classes.size());
    }
    support::Standing standing = find_standing(data, arguments.threshold, arguments.reading.threads);
    const std::vector<ItemId> items = chosen ? std::vector{ItemId{*chosen}} : standing.open;
    if (arguments.look_alikes) {
        standing.probabilities = with_look_alikes(standing.probabilities, items, arguments.quiz.size);
    }
    crowdsage::Random random(arguments.seed);
    const auto quizzes =
        generate_quizzes(standing.probabilities, items, crowd_confusion(data, standing), random, arguments.quiz);
    support::write_csv(
        output, "item,choices,expected_success", quizzes.size(), arguments.reading.raw,
        crowdsage::Parallel(arguments.reading.threads), [&](std::size_t i, support::CsvWriter& row) {
            std::string choices;
            for (const crowdsage::ClassId label : quizzes[i].choices) {
                support::append_label(choices, data.classes[label]);
            }
            row.name(data.items, quizzes[i].item).text(choices).number(quizzes[i].expected_success).end_row();
        });
    output.commit();
    support::tell(join(quizzes.size(), quizzes.size() == 1 ? " quiz" : " quizzes", " from ",
                       counted(items.size(), chosen ? "item" : "open item")));
    const auto hard = std::count_if(quizzes.begin(), quizzes.end(), [&](const auto& quiz) {
        return quiz.expected_success < arguments.quiz.min_success;
    });
    if (hard > 0) {
        support::tell(join("note: for ", hard, " of them no draw reached --min-success ", arguments.quiz.min_success,
                           ", so they are among the easiest found"));
    }
}

}  // namespace

int main(int argc, char** argv) {
    return support::run_command("quiz", "Draws training quizzes of look-alike classes.", {argv, argv + argc}, describe,
                                run);
}
