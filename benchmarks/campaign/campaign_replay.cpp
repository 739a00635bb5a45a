// Replays real votes through a campaign, and prints a table of what it spent and what it got.
// Usage: campaign_replay FOLDER [SEEDS [VOTES_PER_ITEM...]], where FOLDER has votes.csv, priors.csv and truth.csv.
//
// The annotators take turns to ask for a task among the items that they really voted on, and answer as they really did.
// The campaign sees no other vote, and never the truth.

#include <algorithm>
#include <cmath>
#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <cstdint>
#include <exception>
#include <iomanip>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/dataset.hpp"

namespace {

using namespace crowdsage;

struct Scores {
    double votes_per_item = 0;
    double accuracy = 0;
    double validated = 0;
    double precision = 0;
    double for_experts = 0;
};

class Replay {
public:
    Replay(const support::Dataset& data, const CampaignOptions& options)
        : data_(data), campaign_(options, {.keep_records = false}), answers_(data.evidence.annotators()) {
        while (campaign_.sizes().classes < data.evidence.classes()) {
            campaign_.add_class();
        }
        while (campaign_.sizes().annotators < answers_.size()) {
            team_.push_back(campaign_.add_annotator());
        }
        campaign_.add_items(data.evidence.priors());
        const VoteTable table(data.evidence);
        for (std::uint32_t item = 0; item < table.items(); ++item) {
            for (const Vote& vote : table[ItemId{item}]) {
                answers_[index(vote.annotator)][ItemId{item}].push_back(vote.label);
            }
        }
    }

    /// Plays until nobody gets a task, even after refits and a wait of more than idle_time.
    Scores run(std::size_t votes_between_refits) {
        Random random(campaign_.options().seed);
        for (int idle_rounds = 0; idle_rounds < 5;) {
            const std::size_t before = votes_;
            portable::shuffle(team_, random);
            for (const AnnotatorId annotator : team_) {
                if (take_turn(annotator) && ++votes_ % votes_between_refits == 0) {
                    campaign_.refit(now_);
                }
            }
            idle_rounds = votes_ == before ? idle_rounds + 1 : 0;
            if (idle_rounds > 0) {
                campaign_.refit(now_, {.warm = false});
                now_ += campaign_.options().idle_time / 2;
            }
        }
        return score();
    }

private:
    [[nodiscard]] double items() const { return static_cast<double>(data_.evidence.items()); }

    /// Returns whether they voted.
    bool take_turn(AnnotatorId annotator) {
        const auto& own = answers_[index(annotator)];
        const auto task = campaign_.next_task(annotator, now_, [&](ItemId item) { return own.contains(item); }).task;
        if (task) {
            campaign_.vote(task->item, annotator, own.at(task->item), now_);
        }
        return task.has_value();
    }

    [[nodiscard]] Scores score() const {
        Scores scores{.votes_per_item = static_cast<double>(votes_) / items(),
                      .for_experts = static_cast<double>(campaign_.counts().needs_expert) / items()};
        double scored = 0;
        for (std::uint32_t id = 0; id < data_.truth.size(); ++id) {
            if (data_.truth[id] != no_class) {
                const auto report = campaign_.item(ItemId{id});
                const double right = report.label == data_.truth[id] ? 1 : 0;
                const double validated = report.status == ItemStatus::validated ? 1 : 0;
                ++scored;
                scores.accuracy += right;
                scores.validated += validated;
                scores.precision += validated * right;
            }
        }
        scores.precision /= std::max(scores.validated, 1.0);
        scores.accuracy /= scored;
        scores.validated /= scored;
        return scores;
    }

    const support::Dataset& data_;
    Campaign<support::Scalar> campaign_;
    std::vector<std::map<ItemId, std::vector<ClassId>>> answers_;  // By annotator.
    std::vector<AnnotatorId> team_;
    std::size_t votes_ = 0;
    double now_ = 0;
};

/// Prints the mean and the standard deviation over seeds. A budget of 0 is none.
void print_row(const support::Dataset& data, std::size_t seeds, double budget, std::size_t votes_between_refits) {
    std::vector<Scores> runs;
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
        const auto votes = static_cast<std::size_t>(budget * static_cast<double>(data.evidence.items()));
        runs.push_back(Replay(data, {.seed = seed, .budget = votes}).run(votes_between_refits));
    }
    std::cout << std::fixed << std::setprecision(2) << "| ";
    (budget > 0 ? std::cout << budget : std::cout << "none") << " | " << votes_between_refits << " |";
    for (const auto member :
         {&Scores::votes_per_item, &Scores::accuracy, &Scores::validated, &Scores::precision, &Scores::for_experts}) {
        const double unit = member == &Scores::votes_per_item ? 1 : 100;
        double mean = 0;
        double squares = 0;
        for (const Scores& run : runs) {
            mean += unit * run.*member / static_cast<double>(seeds);
        }
        for (const Scores& run : runs) {
            squares += std::pow(unit * run.*member - mean, 2);
        }
        std::cout << ' ' << mean << " ± " << std::sqrt(squares / std::max(static_cast<double>(seeds) - 1, 1.0)) << " |";
    }
    std::cout << '\n' << std::flush;
}

}  // namespace

int main(int count, char** arguments) {
    try {
        const std::vector<std::string> given(arguments + 1, arguments + count);
        const std::size_t seeds = given.size() > 1 ? std::stoul(given[1]) : 5;
        if (given.empty() || seeds < 1 || seeds > 1000) {
            throw std::invalid_argument("give a folder, and from 1 to 1000 seeds");
        }
        std::vector<double> budgets(given.size() - std::min<std::size_t>(given.size(), 2));
        std::transform(given.end() - std::ssize(budgets), given.end(), budgets.begin(),
                       [](const std::string& text) { return std::clamp(std::stod(text), 0.0, 1000.0); });
        const support::Dataset data = support::load({.votes = {given[0] + "/votes.csv"},
                                                     .priors = {given[0] + "/priors.csv"},
                                                     .truth = given[0] + "/truth.csv"});
        std::cout << "| Budget | Votes between refits | Votes an item | Right labels | Validated | Right among them | "
                     "For experts |\n"
                     "|---|---|---|---|---|---|---|\n";
        for (const double budget : budgets.empty() ? std::vector{0.0, 1.3, 1.0} : budgets) {
            print_row(data, seeds, budget, 20);
            print_row(data, seeds, budget, 240);
        }
    } catch (const std::exception& error) {
        std::cerr << error.what() << "\nusage: campaign_replay FOLDER [SEEDS [VOTES_PER_ITEM...]]\n";
        return 2;
    }
}
