// Real people who learn five butterflies (Mac Aodha et al., CVPR 2018), beside simulated ones who learn five classes.

#include <algorithm>
#include <array>
#include <crowdsage/core/vote_table.hpp>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "study.hpp"
#include "support/text/csv_reader.hpp"
#include "support/text/text_file.hpp"

namespace {

using namespace crowdsage;
using namespace study;
using support::join;

constexpr std::size_t species = 5;
constexpr std::size_t lesson_length = 20;  // Questions with feedback. As many follow without.
constexpr std::size_t learners = 160;

/// The answers of one group of learners.
struct Curve {
    /// With feedback: by the question's place, and by how many examples of its class came before.
    std::vector<Tally> by_question = std::vector<Tally>(lesson_length);
    std::vector<Tally> by_examples_seen = std::vector<Tally>(lesson_length);
    /// Without feedback: all, by true class and by learner.
    Tally test{};
    std::map<std::string, Tally> by_class{};
    std::map<std::string, Tally> by_learner{};

    void add_test(const std::string& learner, const std::string& truth, bool right) {
        test.add(right);
        by_class[truth].add(right);
        by_learner[learner].add(right);
    }
};

/// All the learners of trials.csv, or those who were taught by one strategy. A learner's rows come in order.
Curve read_trials(const std::string& folder, std::string_view only = {}) {
    support::Notes notes;
    const support::TextFile file(folder + "/trials.csv", {}, notes);
    support::CsvReader reader(file, ',', {0, file.text().size()});
    constexpr std::array<std::string_view, 7> header{"annotator", "strategy", "step",  "feedback",
                                                     "item",      "truth",    "answer"};
    if (!reader.next() || !std::ranges::equal(reader.cells(), header)) {
        file.refuse_at(0, "the columns must be annotator,strategy,step,feedback,item,truth,answer");
    }
    Curve curve;
    std::map<std::string, std::size_t> steps;                         // By learner.
    std::map<std::pair<std::string, std::string>, std::size_t> seen;  // By learner and class.
    while (reader.next()) {
        const auto cells = reader.cells();
        const std::string learner(cells[0]);
        const std::size_t step = steps[learner]++;
        const bool feedback = step < lesson_length;
        if (cells.size() != header.size() || cells[2] != join(step) || cells[3] != (feedback ? "1" : "0")) {
            file.refuse_at(reader.offset(), "expected 7 cells for step ", step, feedback ? ", with" : ", without",
                           " feedback");
        }
        if (!only.empty() && cells[1] != only) {
            continue;
        }
        const std::string truth(cells[5]);
        const bool right = cells[6] == truth;
        if (feedback) {
            curve.by_question[step].add(right);
            curve.by_examples_seen[seen[{learner, truth}]++].add(right);
        } else {
            curve.add_test(learner, truth, right);
        }
    }
    if (curve.test.total == 0) {
        support::refuse(file.name(), " has no answers without feedback", only.empty() ? "" : " for the strategy ",
                        only);
    }
    return curve;
}

/// One quiz and then random tasks, in one visit. Only the protocol is set: how people learn is left at its defaults.
Curve simulate_trials(std::uint64_t seed) {
    // The classifier is unsure and the threshold out of reach, so that every item stays open.
    const plant_game::World world(
        {.items = learners * lesson_length, .classes = species, .tail = 0, .overconfidence = -0.3, .seed = seed});
    const CampaignOptions policy{.threshold = 1,
                                 .min_success = 0,
                                 .training = SessionChoice::random,
                                 .session = {.sizes = {species}, .questions = lesson_length},
                                 .seed = seed};
    // The real learners saw no classifier, and had to pick one of the five.
    const CrowdOptions crowd{.annotators = learners,
                             .visits = 1,
                             .patience = lesson_length,
                             .shared_error = 0,
                             .caution = 1e-9,
                             .retrain = 0,
                             .skip = 0,
                             .abandon = 0,
                             .copier_share = 0};
    const plant_game::Played played = plant_game::play(world, {.scenario = Scenario::trained_random,
                                                               .policy = policy,
                                                               .crowd = crowd,
                                                               .votes_per_item = 2,
                                                               .rounds = 1,
                                                               .seed = seed});
    Curve curve{played.by_question, played.by_examples_seen};
    const VoteTable votes(played.evidence);
    for (std::uint32_t item = 0; item < world.items(); ++item) {
        const ClassId truth = world.truth()[item];
        for (const Vote& vote : votes[ItemId{item}]) {
            curve.add_test(join(index(vote.annotator)), join(index(truth)), vote.label == truth);
        }
    }
    if (curve.test.total != learners * lesson_length) {
        throw std::logic_error("the simulated learners did not all get their tasks");
    }
    return curve;
}

/// The share right at the places from `first` to `last`, which count from 1.
double share_right(const std::vector<Tally>& tallies, std::size_t first, std::size_t last) {
    Tally sum;
    for (std::size_t place = first; place <= last; ++place) {
        sum.right += tallies[place - 1].right;
        sum.total += tallies[place - 1].total;
    }
    return sum.accuracy();
}

/// The share right that lies this far along from the worst, at 0, to the best, at 1.
double quantile(const std::map<std::string, Tally>& tallies, double level) {
    std::vector<double> shares = Sample(tallies, [](const auto& entry) { return entry.second.accuracy(); }).values;
    std::ranges::sort(shares);
    return shares[static_cast<std::size_t>(level * static_cast<double>(shares.size() - 1))];
}

struct Choices {
    std::string folder;
    std::size_t seeds = 40;
};

void describe_choices(CLI::App& app, Choices& choices) {
    app.add_option("folder", choices.folder, "The folder with trials.csv")->group(support::input_files)->required();
    app.add_option("--seeds", choices.seeds, "Simulated sets of five classes, each with 160 learners")
        ->transform(support::within(1, 1000));
}

void run(const Choices& choices) {
    const Curve all = read_trials(choices.folder);
    const Curve plain = read_trials(choices.folder, "random");
    std::vector<Curve> simulated;
    simulated.reserve(choices.seeds);
    for (std::size_t seed = 0; seed < choices.seeds; ++seed) {
        simulated.push_back(simulate_trials(seed));
    }
    std::printf("Simulated figures are the mean ± standard deviation over %zu seeds.\n", choices.seeds);
    print_header("Right answers, in percent",
                 {"Answers", join("Real, all ", all.by_learner.size()),
                  join("Real, the ", plain.by_learner.size(), " with plain teaching"), "Simulated"});
    const auto print = [&](const std::string& name, const std::function<double(const Curve&)>& read) {
        print_row({name, support::fixed(100 * read(all), 1), support::fixed(100 * read(plain), 1),
                   Sample(simulated, read).percent()});
    };
    const auto questions = [&](std::size_t first, std::size_t last) {
        print(join("Questions ", first, " to ", last),
              [&](const Curve& curve) { return share_right(curve.by_question, first, last); });
    };
    questions(1, 5);
    questions(6, 10);
    questions(11, 15);
    questions(16, 20);
    print("21 to 40, without feedback", [](const Curve& curve) { return curve.test.accuracy(); });
    print("First example of a species", [](const Curve& curve) { return curve.by_examples_seen[0].accuracy(); });
    print("Fourth example", [](const Curve& curve) { return curve.by_examples_seen[3].accuracy(); });
    print("Hardest species, without feedback", [](const Curve& curve) { return quantile(curve.by_class, 0); });
    print("Easiest species", [](const Curve& curve) { return quantile(curve.by_class, 1); });
    print("Learner at the 10th percentile, without feedback",
          [](const Curve& curve) { return quantile(curve.by_learner, 0.1); });
    print("At the 90th", [](const Curve& curve) { return quantile(curve.by_learner, 0.9); });
}

}  // namespace

int main(int argc, char** argv) {
    return support::run_command("Prints a real learning curve beside the simulated one.", {argv, argv + argc},
                                describe_choices, run);
}
