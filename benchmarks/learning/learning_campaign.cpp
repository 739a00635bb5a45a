// A campaign on real features with simulated voters, who are right four times in five and otherwise name any other
// class. It prints how the labels improve with the votes, with the features and without.
// Usage: learning_campaign FOLDER TRUTH, where FOLDER has features.npy, items.csv and examples.csv.

#include <crowdsage/campaign/campaign.hpp>
#include <cstdint>
#include <exception>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include "support/dataset.hpp"

namespace {

using namespace crowdsage;

constexpr std::uint32_t voters = 20;
constexpr std::size_t votes_between_refits = 25;
constexpr double aim = 0.95;

struct Moment {
    double votes = 0;  // For each item.
    double accuracy = 0;
    double validated = 0;
    double precision = 0;
};

Campaign<float> set_up(const support::Dataset& data, bool with_features, std::uint64_t seed) {
    Campaign<float> campaign({.seed = seed}, {.keep_records = false});
    while (campaign.sizes().classes < data.evidence.classes()) {
        campaign.add_class();
    }
    while (campaign.sizes().annotators < voters) {
        campaign.add_annotator();
    }
    campaign.add_items({data.evidence.items(), data.evidence.classes()});
    campaign.use_features({"given", data.features.size()});
    for (std::uint32_t item = 0; with_features && item < data.features.rows(); ++item) {
        campaign.set_features(ItemId{item}, data.features[item]);
    }
    for (std::size_t row = 0; with_features && row < data.examples.labels.size(); ++row) {
        campaign.set_example_features(ExampleId{row}, data.examples.labels[row], data.examples.features[row]);
    }
    return campaign;
}

Moment look_at(const Campaign<float>& campaign, const std::vector<ClassId>& truth, std::size_t votes) {
    Moment sums;
    for (std::uint32_t id = 0; id < truth.size(); ++id) {
        const auto report = campaign.item(ItemId{id});
        const double right = report.label == truth[id] ? 1 : 0;
        const double validated = report.status == ItemStatus::validated ? 1 : 0;
        sums = {0, sums.accuracy + right, sums.validated + validated, sums.precision + validated * right};
    }
    const auto items = static_cast<double>(truth.size());
    return {static_cast<double>(votes) / items, sums.accuracy / items, sums.validated / items,
            sums.precision / std::max(sums.validated, 1.0)};
}

/// After each refit, until the crowd has nothing left to do or is well past the aim.
std::vector<Moment> play(const support::Dataset& data, bool with_features, std::uint64_t seed) {
    Campaign<float> campaign = set_up(data, with_features, seed);
    Random random(seed);
    std::vector<Moment> history;
    const std::size_t classes = data.evidence.classes();
    for (std::size_t votes = 0, before = 1; votes != before;) {
        campaign.refit(0, {.threads = 2});
        history.push_back(look_at(campaign, data.truth, before = votes));
        for (std::size_t turn = 0;
             turn < votes_between_refits && (history.back().accuracy < aim || history.back().votes < 1); ++turn) {
            const auto voter = static_cast<AnnotatorId>(portable::uniform_index(random, voters));
            if (const auto task = campaign.next_task(voter, 0).task) {
                const std::size_t slip =
                    portable::uniform(random) < 0.8 ? 0 : 1 + portable::uniform_index(random, classes - 1);
                campaign.vote(task->item, voter,
                              static_cast<ClassId>((index(data.truth[index(task->item)]) + slip) % classes), 0);
                ++votes;
            }
        }
    }
    return history;
}

void print(const std::vector<Moment>& history, const std::string& title) {
    const auto line = [&](const char* when, const auto& is_reached) {
        const Moment& at = *std::find_if(history.begin(), history.end() - 1, is_reached);
        std::cout << "| " << title << " | " << when << " | " << at.votes << " | " << at.accuracy << " | "
                  << at.validated << " | " << at.precision << " |\n";
    };
    line("0.75 votes", [](const Moment& at) { return at.votes >= 0.75; });
    line("95% right", [](const Moment& at) { return at.accuracy >= aim; });
}

}  // namespace

int main(int count, char** words) try {
    const std::vector<std::string> given(words + 1, words + count);
    const std::string& folder = given.at(0);
    const support::Dataset data = support::load({.truth = given.at(1),
                                                 .items = folder + "/items.csv",
                                                 .features = folder + "/features.npy",
                                                 .examples = folder + "/examples.csv"});
    std::cout
        << "| Campaign | At | Votes an item | Accuracy | Validated | Of those right |\n|---|---|---|---|---|---|\n"
        << std::fixed << std::setprecision(3);
    for (const bool with_features : {true, false}) {
        for (const std::uint64_t seed : {1U, 2U, 3U}) {
            print(play(data, with_features, seed),
                  (with_features ? "features, seed " : "none, seed ") + std::to_string(seed));
        }
    }
} catch (const std::exception& error) {
    std::cerr << "Usage: learning_campaign FOLDER TRUTH: " << error.what() << '\n';
    return 2;
}
