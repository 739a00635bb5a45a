// quiz: sets of classes that are easily mixed up, drawn from the probabilities of open items.

#include <algorithm>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/training/quiz.hpp>
#include <cstdint>
#include <string>
#include <vector>

#include "quiz/look_alikes.hpp"
#include "support/command_line.hpp"
#include "support/labelling.hpp"
#include "support/output/csv_writer.hpp"
#include "support/text/messages.hpp"

namespace {

using crowdsage::ItemId;
using support::counted;
using support::join;
using Table = crowdsage::DistributionTable<support::Scalar>;
using Quizzes = std::vector<crowdsage::Quiz<support::Scalar>>;

/// Above this many classes, a random one is unlikely to resemble an item.
constexpr std::size_t many_classes = 100;

struct Arguments {
    support::InputFiles files;
    support::ReadOptions reading;
    crowdsage::QuizOptions quiz;
    std::string item;
    std::string unlisted = "auto";
    double threshold = support::LabellingOptions().threshold;
    std::uint64_t seed = 0;
    std::string output;
};

void describe(CLI::App& app, Arguments& arguments) {
    using support::within;
    add_inputs(app, arguments.files);
    app.add_option("--output", arguments.output, "The quizzes; without it they go to standard output")
        ->group(support::output_files);
    app.add_option("--item", arguments.item, "Draw every quiz from this item, rather than from random open ones");
    app.add_option("--size", arguments.quiz.size, "Choices in a quiz")->transform(within(1, crowdsage::max_count));
    app.add_option("--count", arguments.quiz.count, "Quizzes in all")->transform(within(0, crowdsage::max_count));
    app.add_option("--min-success", arguments.quiz.min_success, "Prefer quizzes with at least this expected success")
        ->transform(within<double>(0, 1));
    app.add_option("--threshold", arguments.threshold, "The probability at which an item is no longer open")
        ->transform(within<double>(0, 1));
    app.add_option(
           "--unlisted", arguments.unlisted,
           join("Where draws from an item's unlisted probability go; auto is relatives with --taxonomy, and else "
                "look-alikes above ",
                many_classes, " classes"))
        ->check(support::one_of({"auto", "look-alikes", "even", "relatives"}));
    support::add_seed(app, arguments.seed);
    add_reading(app, arguments.reading);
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

/// As generate_quizzes(), but each draw gets its look-alikes before its difficulty is judged.
Quizzes draw(const Table& table, const std::vector<ItemId>& items,
             const crowdsage::ConfusionTensor<support::Scalar>& confusion, const crowdsage::Taxonomy& taxonomy,
             const Arguments& arguments) {
    crowdsage::QuizOptions options = arguments.quiz;
    crowdsage::Random random(arguments.seed);
    if (arguments.unlisted == "relatives" || (arguments.unlisted == "auto" && taxonomy.groups() > 0)) {
        options.taxonomy = &taxonomy;
    }
    if (options.taxonomy != nullptr || arguments.unlisted == "even" ||
        (arguments.unlisted == "auto" && table.classes() <= many_classes)) {
        return generate_quizzes(table, items, confusion, random, options);
    }
    quiz::LookAlikes look_alikes(table, options.size);
    const auto draw_some = [&](const std::vector<ItemId>& from, std::size_t count) {
        Quizzes some = generate_quizzes(table, from, confusion, random, {.size = options.size, .count = count});
        for (auto& quiz : some) {
            look_alikes.replace_unlisted(quiz.item, quiz.choices, random);
            quiz.expected_success = crowdsage::expected_success(quiz.choices, table[quiz.item], confusion);
        }
        return some;
    };
    Quizzes quizzes = draw_some(items, options.count);
    for (auto& quiz : quizzes) {
        if (quiz.expected_success < options.min_success) {
            Quizzes tried{quiz};
            while (tried.back().expected_success < options.min_success && tried.size() < options.attempts) {
                tried.push_back(draw_some({items[random() % items.size()]}, 1).front());
            }
            quiz = tried[pick_quiz(tried, options.min_success, random)];
        }
    }
    return quizzes;
}

void run(const Arguments& arguments) {
    if (arguments.files.priors.empty() && arguments.files.votes.empty()) {
        support::refuse("give --priors or --votes, from which the quizzes are drawn");
    }
    if (arguments.unlisted == "relatives" && arguments.files.taxonomy.empty()) {
        support::refuse("--unlisted relatives needs --taxonomy");
    }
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
    const support::Standing standing = find_standing(data, arguments.threshold, arguments.reading.threads);
    const std::vector<ItemId> items = chosen ? std::vector{ItemId{*chosen}} : standing.open;
    const Quizzes quizzes =
        draw(standing.probabilities, items, crowd_confusion(data, standing), data.evidence.taxonomy(), arguments);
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
