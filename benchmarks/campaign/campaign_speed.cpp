// Times a large simulated campaign's calls, records included, and prints CSV.
// Usage: campaign_speed [ITEMS [ANNOTATORS [CLASSES [THREADS]]]]

#include <algorithm>
#include <array>
#include <cmath>
#include <crowdsage/campaign/campaign.hpp>
#include <exception>
#include <iostream>
#include <numeric>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "measure.hpp"

namespace {

using namespace crowdsage;
using namespace measure;
using portable::uniform;
using portable::uniform_index;

/// Classes come in families of look-alikes, and each annotator has learned two families.
constexpr std::size_t family_size = 5;
constexpr std::size_t families_learned = 2;
constexpr std::size_t timed_calls = 50'000;

double bytes_of(const std::vector<Record>& records) {
    std::size_t bytes = 0;
    for (const Record& record : records) {
        bytes += record.data.size();
    }
    return static_cast<double>(bytes);
}

class Benchmark {
public:
    /// The votes are spread at random.
    Benchmark(const Sizes& sizes, std::size_t votes, std::size_t threads)
        : threads_(threads), experts_(std::max<std::size_t>(sizes.classes / family_size, 1)) {
        for (std::uint64_t label = 0; label < experts_.size() * family_size; ++label) {
            campaign_.add_class(std::array{ExampleId{label}});
        }
        while (campaign_.sizes().annotators < sizes.annotators) {
            add_annotator();
        }
        while (truth_.size() < sizes.items) {
            add_item();
            static_cast<void>(campaign_.take_records());
        }
        cast_votes(votes);
    }

    void run() {
        time_refit("first refit", false, campaign_);
        cast_votes(truth_.size() / 100);
        compare_refits();
        print("open items", static_cast<double>(campaign_.counts().open), "items");
        time_requests();
        time_votes_alone(time_batch());
        time_revisions();
        time_snapshot();
    }

    /// A day of the paper's refits, one every five minutes.
    void time_day(const std::string& size) {
        constexpr int refits = 288;
        constexpr std::size_t votes_between = 20;
        campaign_.refit(now_, {.threads = threads_});
        static_cast<void>(campaign_.take_records());
        double bytes = 0;
        Seconds time;
        for (int refit = 0; refit < refits; ++refit) {
            cast_votes(votes_between);
            time += seconds([&] { campaign_.apply(campaign_.begin_refit().fit({.threads = threads_}), now_); });
            bytes += bytes_of(campaign_.take_records());
        }
        print("a day's refits with " + size, time);
        print("a day's refit records with " + size, bytes / 1e6, "MB");
        time_refit("a day's full refit with " + size, false, campaign_);
    }

    void time_import(std::size_t count) {
        std::vector<VoteEntry> history(count);
        std::generate(history.begin(), history.end(), [this] { return some_vote(); });
        ImportResult result;
        timed("import", [&] { result = campaign_.import_votes(history, now_, threads_); });
        print("imported votes", static_cast<double>(result.counted), "count");
        print("import record", bytes_of(campaign_.take_records()) / 1e6, "MB");
    }

private:
    /// Long-tailed: the first tenth of the families has nearly half of the items.
    std::size_t some_family() {
        return static_cast<std::size_t>(std::pow(uniform(random_), 3) * static_cast<double>(experts_.size()));
    }
    static ClassId member(std::size_t family, std::size_t place) {
        return static_cast<ClassId>(family * family_size + place % family_size);
    }
    AnnotatorId anyone() { return static_cast<AnnotatorId>(uniform_index(random_, campaign_.sizes().annotators)); }
    ClassId guess(ClassId truth) {
        return uniform(random_) < 0.8 ? truth : member(index(truth) / family_size, uniform_index(random_, family_size));
    }

    void add_annotator() {
        const AnnotatorId annotator = campaign_.add_annotator();
        for (std::size_t learned = 0; learned < families_learned; ++learned) {
            const std::size_t family = some_family();
            experts_[family].push_back(annotator);
            QuizAnswer quiz{.annotator = annotator, .weight = 4};
            for (std::size_t place = 0; place < family_size; ++place) {
                quiz.choices.push_back(member(family, place));
            }
            for (const ClassId label : quiz.choices) {
                quiz.true_class = label;
                quiz.answer = {guess(label)};
                campaign_.add_quiz_answer(quiz, now_);
            }
        }
    }

    /// The classifier scores the five classes of a family, and the truth is drawn from its scores.
    void add_item() {
        const std::size_t family = some_family();
        const std::size_t first = uniform_index(random_, family_size);
        const double drawn = uniform(random_);
        std::vector<ClassProbability<float>> scores;
        ClassId truth = member(family, first);
        double left = 1;
        for (std::size_t place = 0; place < family_size; ++place) {
            const double score = left * (0.35 + 0.45 * uniform(random_));
            scores.push_back({member(family, first + place), static_cast<float>(score)});
            truth = drawn < left ? scores.back().label : truth;
            left -= score;
        }
        campaign_.add_item(Distribution<float>(campaign_.sizes().classes, std::move(scores)));
        truth_.push_back(truth);
    }

    VoteEntry some_vote() {
        const std::size_t item = uniform_index(random_, truth_.size());
        const auto& experts = experts_[index(truth_[item]) / family_size];
        const AnnotatorId annotator = experts.empty() ? anyone() : experts[uniform_index(random_, experts.size())];
        return {static_cast<ItemId>(item), annotator, guess(truth_[item]), now_};
    }

    void cast_votes(std::size_t count) {
        for (; count > 0; --count) {
            const VoteEntry vote = some_vote();
            campaign_.vote(vote.item, vote.annotator, vote.answer, now_);
            static_cast<void>(campaign_.take_records());
        }
    }

    Seconds time_refit(const std::string& name, bool warm, Campaign<float>& campaign) const {
        std::optional<RefitJob<float>> job;
        std::optional<Refit<float>> fit;
        Seconds total =
            timed(name + " begin", [&] { job = warm ? campaign.begin_refit() : campaign.begin_full_refit(); });
        total += timed(name + " fit", [&] { fit = job->fit({.threads = threads_}); });
        total += timed(name + " apply", [&] { campaign.apply(*fit, now_); });
        print(name + " is incremental", fit->incremental() ? 1 : 0, "flag");
        print(name + " record", bytes_of(campaign.take_records()) / 1e6, "MB");
        return total;
    }

    void compare_refits() {
        Campaign<float> copy = campaign_;
        const Seconds cold = time_refit("cold refit", false, copy);
        print_agreement("labels before a refit", copy);
        print_ratio("cold refit over warm refit", cold, time_refit("warm refit", true, campaign_));
        print_agreement("labels after a warm refit", copy);
    }

    void print_agreement(const std::string& name, const Campaign<float>& cold) const {
        double same = 0;
        for (std::uint32_t id = 0; id < truth_.size(); ++id) {
            same += campaign_.item(ItemId{id}).label == cold.item(ItemId{id}).label ? 1 : 0;
        }
        print(name + " that are the cold refit's", same / static_cast<double>(truth_.size()), "share");
    }

    void time_revisions() {
        timed("ban", [&] { campaign_.ban(anyone(), now_); });
        timed("erasure", [&] { campaign_.erase_annotator(anyone(), now_); });
        timed("merge", [&] { campaign_.merge_classes(member(0, 0), member(0, 1), now_); });
        static_cast<void>(campaign_.take_records());
    }

    /// Annotators vote a thousand requests after they got their task, so that its item has left the caches. One in ten
    /// never does, and their lease expires.
    void time_requests() {
        Latencies task_times;
        Latencies vote_times;
        std::vector<Task> tasks;
        for (std::size_t call = 0; call < timed_calls; ++call) {
            now_ += 0.1;
            const AnnotatorId annotator = anyone();
            TaskOffer offer;
            task_times.time([&] { offer = campaign_.next_task(annotator, now_); });
            static_cast<void>(campaign_.take_records());
            if (!offer.task) {
                continue;
            }
            tasks.push_back(*offer.task);
            if (tasks.size() > 1000 && tasks.size() % 10 != 0) {
                time_vote(tasks[tasks.size() - 1001], vote_times);
            }
        }
        print("requests that got a task", static_cast<double>(tasks.size()) / timed_calls, "share");
        task_times.report("next task");
        vote_times.report("vote");
        print("vote record", vote_bytes_ / std::max(static_cast<double>(vote_times.size()), 1.0), "bytes");
        Latencies session_times;
        while (session_times.size() < 500) {
            session_times.time([&] { campaign_.next_session(anyone(), now_); });
        }
        session_times.report("next session");
    }

    std::vector<Task> time_batch() {
        std::vector<AnnotatorId> everyone;
        for (std::uint32_t id = 0; id < campaign_.sizes().annotators; ++id) {
            everyone.push_back(AnnotatorId{id});
        }
        std::vector<Task> tasks;
        timed("batch", [&] { tasks = campaign_.assign_tasks(everyone, now_, threads_); });
        print("batch tasks", static_cast<double>(tasks.size()), "count");
        static_cast<void>(campaign_.take_records());
        return tasks;
    }

    /// With no next_task() between them, votes also keep the index of open items up to date.
    void time_votes_alone(std::vector<Task> tasks) {
        portable::shuffle(tasks, random_);
        Latencies times;
        for (const Task& task : std::span(tasks).first(std::min(tasks.size(), timed_calls))) {
            time_vote(task, times);
        }
        times.report("vote after a batch");
    }

    void time_vote(const Task& task, Latencies& times) {
        const ClassId label = guess(truth_[index(task.item)]);
        times.time([&] { campaign_.vote(task.item, task.annotator, label, now_); });
        vote_bytes_ += bytes_of(campaign_.take_records());
    }

    void time_snapshot() {
        std::vector<Record> snapshot;
        timed("snapshot", [&] { snapshot = campaign_.snapshot(); });
        print("snapshot size", bytes_of(snapshot) / 1e6, "MB");
        campaign_ = Campaign<float>();
        timed("restore", [&] { campaign_ = Campaign<float>::restore(snapshot, {}); });
    }

    std::size_t threads_;
    Random random_{1};
    double now_ = 0;
    double vote_bytes_ = 0;
    Campaign<float> campaign_;
    std::vector<std::vector<AnnotatorId>> experts_;  // By family.
    std::vector<ClassId> truth_;
};

/// A campaign of a few look-alike classes, where every item is open.
Campaign<float> small_family(std::size_t items, std::size_t annotators, std::size_t max_votes) {
    Campaign<float> campaign({.threshold = 1, .max_votes = max_votes}, {.keep_records = false});
    while (campaign.sizes().classes < family_size) {
        campaign.add_class(std::array{ExampleId{campaign.sizes().classes}});
    }
    while (campaign.sizes().annotators < annotators) {
        campaign.add_quiz_answer({campaign.add_annotator(), ClassId{0}, {ClassId{0}}, {}, 20}, 0);
    }
    Random random(2);
    while (campaign.sizes().items < items) {
        const auto sure = static_cast<float>(0.7 + 0.2 * uniform(random));
        campaign.add_item(Distribution<float>(family_size, {{ClassId{0}, sure}}));
    }
    return campaign;
}

/// All the votes go to one item, in random order.
Seconds time_crowded_item(std::uint32_t votes) {
    Campaign<float> campaign = small_family(1, votes, votes);
    std::vector<std::uint32_t> voters(votes);
    std::iota(voters.begin(), voters.end(), 0);
    Random random(3);
    portable::shuffle(voters, random);
    return seconds([&] {
        for (const std::uint32_t voter : voters) {
            campaign.vote(ItemId{0}, AnnotatorId{voter}, static_cast<ClassId>(voter % family_size), 0);
        }
        campaign.refit(0);
    });
}

/// One annotator asks for every other task, until they have had all the items. Their hesitant votes leave each item
/// where it was, in the way of their next search.
Seconds time_busy_annotator(std::uint32_t votes) {
    constexpr std::uint32_t others = 1000;
    Campaign<float> campaign = small_family(votes / 2, others + 1, 8);
    const std::array any{ClassId{0}, ClassId{1}, ClassId{2}, ClassId{3}, ClassId{4}};
    return seconds([&] {
        for (std::uint32_t turn = 0; turn < votes; ++turn) {
            const AnnotatorId annotator{turn % 2 == 0 ? others : turn / 2 % others};
            if (const auto task = campaign.next_task(annotator, 0).task) {
                campaign.vote(task->item, annotator, any, 0);
            }
        }
        campaign.refit(0);
    });
}

/// Time in proportion to the votes gives a ratio of 10, and quadratic time one of 100.
void print_growth(const std::string& name, std::uint32_t votes, Seconds (*time)(std::uint32_t)) {
    const Seconds full = time(votes);
    print(name + " with " + std::to_string(votes) + " votes", full);
    print_ratio(name + " over a tenth of the votes", full, time(votes / 10 + 1));
}

}  // namespace

int main(int count, char** arguments) {
    try {
        // Votes validate some items, so it takes more than a million to leave a million open.
        std::array<std::size_t, 4> given{1'200'000, 100'000, 10'000, 2};
        for (int i = 1; i < count; ++i) {
            given.at(i - 1) = std::stoul(arguments[i]);
            if (given.at(i - 1) < 1 || given.at(i - 1) > max_count) {
                throw std::invalid_argument("each argument must be from 1 to " + std::to_string(max_count));
            }
        }
        std::cout << "measure,value,unit\n";
        const Sizes sizes{.classes = given[2], .items = given[0], .annotators = given[1]};
        Benchmark(sizes, sizes.items, given[3]).run();
        Benchmark(sizes, 0, given[3]).time_import(sizes.items * 5 / 3);
        for (const std::size_t tenths : {1U, 10U}) {
            const Sizes part{.classes = sizes.classes,
                             .items = sizes.items * tenths / 12 + 1,
                             .annotators = sizes.annotators * tenths / 12 + 1};
            Benchmark(part, part.items, given[3]).time_day(std::to_string(part.items - 1) + " items");
        }
        print_growth("one item", static_cast<std::uint32_t>(given[1]), time_crowded_item);
        print_growth("one annotator casting half", static_cast<std::uint32_t>(given[1]), time_busy_annotator);
        print("peak memory", static_cast<double>(usage().ru_maxrss) / 1024, "MB");
    } catch (const std::exception& error) {
        std::cerr << error.what() << "\nusage: campaign_speed [ITEMS [ANNOTATORS [CLASSES [THREADS]]]]\n";
        return 2;
    }
}
