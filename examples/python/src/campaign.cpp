// Campaign, behind a lock so that Python's threads can share it.

#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <crowdsage/campaign/campaign.hpp>
#include <crowdsage/core/random.hpp>
#include <mutex>

#include "arrays.hpp"
#include "ids.hpp"
#include "interpreter.hpp"
#include "module.hpp"

namespace binding {
namespace {

using namespace crowdsage;
using namespace nb::literals;
using Live = Campaign<double>;
using Scores = std::map<ClassId, double>;
using Labels = std::vector<ClassId>;
using Among = std::optional<std::vector<ItemId>>;

class Shared {
public:
    Shared(Live campaign, bool keep_records) : keeps_records_(keep_records), campaign_(std::move(campaign)) {}

    [[nodiscard]] bool keeps_records() const { return keeps_records_; }

    /// Returns a copy of what use(campaign) does. No Python code runs under the lock, so it cannot deadlock.
    auto with(const auto& use) {
        const WithoutGil released;
        const std::lock_guard lock(mutex_);
        return use(campaign_);
    }

private:
    bool keeps_records_;
    Live campaign_;
    std::mutex mutex_;
};

/// Makes a method of a function of the campaign. The arguments are copies, made while the GIL is held.
template <class Result, class... Arguments>
auto locked(Result (*function)(Live&, Arguments...)) {
    return [function](Shared& self, std::remove_cvref_t<Arguments>... arguments) {
        return self.with([&](Live& campaign) { return function(campaign, arguments...); });
    };
}

template <class... Arguments>
auto locked_member(auto member) {
    return [member](Shared& self, Arguments... arguments) {
        return self.with([&](Live& campaign) { return (campaign.*member)(arguments...); });
    };
}

Distribution<double> to_prior(const Live& campaign, const Scores& scores) {
    std::vector<ClassProbability<double>> listed;
    for (const auto& [label, probability] : scores) {
        listed.push_back({label, probability});
    }
    return Distribution<double>(campaign.sizes().classes, listed);
}

TaskFilter to_filter(Among items) {
    if (!items) {
        return {};
    }
    std::ranges::sort(*items);
    return [sorted = std::move(*items)](ItemId item) { return std::ranges::binary_search(sorted, item); };
}

void bind_storage(nb::class_<Shared>& bound) {
    using Pickled = std::pair<std::vector<Record>, bool>;  // A snapshot, and keep_records.
    const auto restore = [](const std::vector<Record>& snapshot, const std::vector<Record>& log, bool keep_records) {
        const WithoutGil released;
        return Live::restore(snapshot, log, {.keep_records = keep_records});
    };
    bound
        .def(
            "__init__",
            [](Shared* self, const std::optional<CampaignOptions>& options, bool keep_records) {
                new (self)
                    Shared(Live(options.value_or(CampaignOptions()), {.keep_records = keep_records}), keep_records);
            },
            "options"_a = nb::none(), nb::kw_only(), "keep_records"_a = true,
            "An empty campaign. Without keep_records it writes no log.")
        .def_static(
            "restore",
            [restore](const std::vector<Record>& snapshot, const std::vector<Record>& log, bool keep_records) {
                return new Shared(restore(snapshot, log, keep_records), keep_records);
            },
            "snapshot"_a, "log"_a, nb::kw_only(), "keep_records"_a = true, nb::rv_policy::take_ownership,
            "The campaign that wrote these records. Either list may be empty.")
        .def("take_records", locked_member<>(&Live::take_records),
             "The records written since the last call. Store them before you reply to the request.")
        .def("snapshot", locked_member<>(&Live::snapshot),
             "The whole state. Once it is stored, the log up to its number can go.")
        .def("last_record", locked_member<>(&Live::last_record), "The number of the last change.")
        .def("__getstate__",
             [](Shared& self) {
                 return Pickled(self.with([](const Live& campaign) { return campaign.snapshot(); }),
                                self.keeps_records());
             })
        .def("__setstate__",
             [restore](Shared* self, const Pickled& state) {
                 new (self) Shared(restore(state.first, {}, state.second), state.second);
             })
        .def("options", locked_member<>(&Live::options), "A copy of the rules.")
        .def("set_options", locked_member<CampaignOptions, double>(&Live::set_options), "options"_a, "now"_a,
             "Changes the rules and judges every item again.");
}

void bind_features(nb::class_<Shared>& bound) {
    using Numbers = std::vector<float>;
    bound
        .def("use_features", locked(+[](Live& campaign, const std::string& name, std::size_t size) {
                 campaign.use_features({name, size});
             }),
             "name"_a, "size"_a,
             "Says where features come from, and their length. Another source drops all that there are.")
        .def("feature_source", locked(+[](Live& campaign) {
                 return std::pair(campaign.feature_source().name, campaign.feature_source().size);
             }),
             "That name and length.")
        .def("set_features", locked_member<ItemId, Numbers>(&Live::set_features), "item"_a, "features"_a,
             "Sets an item's features, from which full refits learn a classifier. An empty list removes them.")
        .def("set_example_features", locked_member<ExampleId, ClassId, Numbers>(&Live::set_example_features),
             "example"_a, "label"_a, "features"_a, "The same for an example of a class.")
        .def("features", locked(+[](Live& campaign, ItemId item) {
                 return Numbers(campaign.features(item).begin(), campaign.features(item).end());
             }),
             "item"_a, "An item's features; empty if it has none.");
}

void bind_audit(nb::class_<Shared>& bound) {
    bound
        .def("draw_audit", locked(+[](Live& campaign, std::size_t size, std::optional<double> precision, bool counts) {
                 return campaign.draw_audit({size, precision, counts});
             }),
             "size"_a = 0, nb::kw_only(), "precision"_a = nb::none(), "counts"_a = false,
             "Draws a round of an audit, for experts to label with set_expert_label.")
        .def("end_audit", locked_member<>(&Live::end_audit), "Forgets the audit. The experts' labels stay.")
        .def("drawn_audit", locked(+[](Live& campaign) { return campaign.drawn_audit().drawn; }),
             "The items of all its rounds.")
        .def("claim_precision", locked(+[](Live& campaign) {
                 const std::optional<double> aim = campaign.drawn_audit().precision;
                 return aim ? std::optional(claim_precision(campaign.audit(), *aim)) : std::nullopt;
             }),
             "What the audit shows, or None if no round was drawn for a precision.")
        .def("count_taxa", locked_member<std::vector<std::uint32_t>>(&Live::count_taxa),
             "strata"_a = std::vector<std::uint32_t>(),
             "The counts of classes and groups. `strata` has a number for each item.");
}

void bind_classes(nb::class_<Shared>& bound) {
    using Examples = std::vector<ExampleId>;
    bound
        .def("add_class", locked_member<Examples>(&Live::add_class), "examples"_a = Examples(),
             "Adds a class, with your numbers for the examples that its questions can show.")
        .def("add_examples", locked_member<ClassId, Examples>(&Live::add_examples), "label"_a, "examples"_a,
             "Adds examples of a class.")
        .def("remove_examples", locked_member<ClassId, Examples>(&Live::remove_examples), "label"_a, "examples"_a,
             "Removes examples, and ends the sessions that have yet to show one.")
        .def("merge_classes", locked_member<ClassId, ClassId, double>(&Live::merge_classes), "label"_a, "into"_a,
             "now"_a, "Gives all that a class has to another. Its id stays as another name.")
        .def("split_class", locked_member<ClassId, Labels, double>(&Live::split_class), "label"_a, "parts"_a, "now"_a,
             "Replaces a class by two or more others.")
        .def("taxonomy", locked_member<>(&Live::taxonomy),
             "A copy of the taxonomy, to change and hand to set_taxonomy().")
        .def("set_taxonomy", locked_member<Taxonomy, double>(&Live::set_taxonomy), "taxonomy"_a, "now"_a,
             "Sets the taxonomy or adds to it.")
        .def("move_taxon", locked(+[](Live& campaign, const Node& taxon, std::optional<Group> parent, double now) {
                 return campaign.move_taxon(to_taxon(taxon), to_group(parent), now);
             }),
             "taxon"_a, "parent"_a.none(), "now"_a, "Gives a class or a group another parent, or none.")
        .def("set_indivisible", locked(+[](Live& campaign, Group group, bool indivisible, double now) {
                 return campaign.set_indivisible(to_group(group), indivisible, now);
             }),
             "group"_a, "indivisible"_a, "now"_a, "Says whether an item is settled once this group is validated.");
}

void bind_items(nb::class_<Shared>& bound) {
    const auto add_items = [](Shared& self, nb::handle priors) {
        const auto table = to_table(priors);
        return self.with([&](Live& campaign) { return campaign.add_items(table); });
    };
    const auto replace_classifier = [](Shared& self, nb::handle priors, const std::vector<ItemId>& trained_on,
                                       double now, std::size_t threads) {
        const auto table = to_table(priors);
        return self.with([&](Live& campaign) { return campaign.replace_classifier(table, trained_on, now, threads); });
    };
    bound
        .def("add_item", locked(+[](Live& campaign, const std::optional<Scores>& prior) {
                 return campaign.add_item(to_prior(campaign, prior.value_or(Scores())));
             }),
             "prior"_a = nb::none(), "Adds an item, with the classifier's {class: probability} if there is one.")
        .def("add_items", add_items, "priors"_a,
             "Adds an item for each row of a NumPy array or a SciPy sparse matrix, as one change.")
        .def("remove_item", locked_member<ItemId, double>(&Live::remove_item), "item"_a, "now"_a,
             "Removes an item. Its id is not used again.")
        .def("set_priority", locked_member<ItemId, std::size_t>(&Live::set_priority), "item"_a, "priority"_a,
             "Items of a higher priority, from 0 to 100, come first.")
        .def("set_prior", locked(+[](Live& campaign, ItemId item, const Scores& prior, double now) {
                 return campaign.set_prior(item, to_prior(campaign, prior), now);
             }),
             "item"_a, "prior"_a, "now"_a,
             "Replaces an item's probabilities. The classifier must not have been trained on it.")
        .def("replace_classifier", replace_classifier, "priors"_a, "trained_on"_a, "now"_a, nb::kw_only(),
             "threads"_a = 1,
             "Changes to another classifier, with a row for each item, and refits. Items that it was trained on keep "
             "their scores.");
}

void bind_people(nb::class_<Shared>& bound) {
    bound
        .def("add_annotator", locked_member<Expertise>(&Live::add_annotator), "expertise"_a = Expertise::beginner,
             "Adds an annotator.")
        .def("ban", locked_member<AnnotatorId, double>(&Live::ban), "annotator"_a, "now"_a,
             "Sets their votes and answers aside, and ends their tasks.")
        .def("lift_ban", locked_member<AnnotatorId, double>(&Live::lift_ban), "annotator"_a, "now"_a,
             "Puts all of that back.")
        .def("erase_annotator", locked_member<AnnotatorId, double>(&Live::erase_annotator), "annotator"_a, "now"_a,
             "A ban for good, after which no snapshot has their votes or answers.")
        .def("annotator", locked_member<AnnotatorId>(&Live::annotator), "annotator"_a, "Their points, rank and status.")
        .def("ranking", locked_member<std::size_t>(&Live::ranking), "count"_a,
             "The active annotators with the most points.");
}

void bind_sessions(nb::class_<Shared>& bound) {
    using Answer = std::variant<ClassId, Labels>;
    static constexpr auto to_labels = [](const Answer& answer) {
        return answer.index() == 0 ? Labels{std::get<0>(answer)} : std::get<1>(answer);
    };
    bound
        .def("next_session", locked(+[](Live& campaign, AnnotatorId annotator, double now, const Among& among) {
                 return campaign.next_session(annotator, now, to_filter(among));
             }),
             "annotator"_a, "now"_a, nb::kw_only(), "among"_a = nb::none(),
             "The session that they have yet to finish, or a new one for the items that want votes, or None.")
        .def("mastered", locked_member<AnnotatorId>(&Live::mastered), "annotator"_a,
             "The classes that they have learned.")
        .def("retrain", locked_member<ItemId, AnnotatorId, Labels>(&Live::retrain), "item"_a, "annotator"_a,
             "cards"_a = Labels(),
             "A short quiz for an item that they were given, on its cards or else its suggestions.")
        .def("answer",
             locked(+[](Live& campaign, AnnotatorId annotator, std::uint64_t session, std::size_t quiz,
                        std::size_t question, const Answer& label, double now) {
                 return campaign.answer(annotator, {session, quiz, question}, to_labels(label), now);
             }),
             "annotator"_a, "session"_a, "quiz"_a, "question"_a, "label"_a, "now"_a,
             "Answers a question, named by the session's number and two positions. A list of labels hesitates.")
        .def("add_quiz_answer",
             locked(+[](Live& campaign, AnnotatorId annotator, ClassId truth, const Answer& answer, double now,
                        const Labels& choices) {
                 campaign.add_quiz_answer({annotator, truth, to_labels(answer), choices}, now);
             }),
             "annotator"_a, "truth"_a, "answer"_a, "now"_a, nb::kw_only(), "choices"_a = Labels(),
             "Records an answer to a question that you asked yourself.");
}

std::vector<double> to_numbers(const char* column, nb::handle values) {
    const nb::object series =
        nb::module_::import_("pandas").attr("Series")(nb::module_::import_("numpy").attr("ravel")(values));
    return to_vector<double>(nb::module_::import_("crowdsage._columns")
                                 .attr("as_numbers")(series.attr("rename")(column), "the votes", "float64"));
}

ImportResult import_votes(Shared& self, nb::handle items, nb::handle annotators, nb::handle labels, nb::handle times,
                          double now, std::size_t threads) {
    const std::vector<double> when = to_numbers("times", times);
    std::vector<VoteEntry> votes(when.size());
    const auto read = [&](const char* column, nb::handle values, const auto& set) {
        const std::vector<double> ids = to_numbers(column, values);
        if (ids.size() != votes.size()) {
            support::refuse(column, " has ", ids.size(), " rows, and times has ", votes.size());
        }
        for (std::size_t row = 0; row < ids.size(); ++row) {
            if (const bool valid = ids[row] >= 0 && ids[row] <= max_count && ids[row] == std::floor(ids[row]); !valid) {
                support::refuse(column, ", row ", row, ": ", ids[row], " is no id");
            }
            votes[row].time = when[row];
            set(votes[row], static_cast<std::uint32_t>(ids[row]));
        }
    };
    read("items", items, [](VoteEntry& vote, std::uint32_t id) { vote.item = ItemId{id}; });
    read("annotators", annotators, [](VoteEntry& vote, std::uint32_t id) { vote.annotator = AnnotatorId{id}; });
    read("labels", labels, [](VoteEntry& vote, std::uint32_t id) { vote.answer = ClassId{id}; });
    return self.with([&](Live& campaign) { return campaign.import_votes(votes, now, threads); });
}

void bind_voting(nb::class_<Shared>& bound) {
    const auto vote = +[](Live& campaign, ItemId item, AnnotatorId annotator,
                          const std::variant<ClassId, Group, Labels>& label, double now, const Labels& choices,
                          std::optional<ClassId> shown, bool exposed) {
        const VoteContext context{choices, shown.value_or(no_class), exposed};
        if (const Labels* const several = std::get_if<Labels>(&label)) {
            return campaign.vote(item, annotator, *several, now, context);
        }
        return campaign.vote(item, annotator,
                             label.index() == 0 ? Taxon(std::get<ClassId>(label)) : to_group(std::get<Group>(label)),
                             now, context);
    };
    bound
        .def("next_task", locked(+[](Live& campaign, AnnotatorId annotator, double now, const Among& among) {
                 return campaign.next_task(annotator, now, to_filter(among));
             }),
             "annotator"_a, "now"_a, nb::kw_only(), "among"_a = nb::none(),
             "A task that they hold, or a new one from `among` or all items, or the reason why there is none.")
        .def("assign_tasks",
             locked(+[](Live& campaign, const std::vector<AnnotatorId>& annotators, double now, const Among& among,
                        std::size_t threads) {
                 return campaign.assign_filtered_tasks(annotators, now, to_filter(among), threads);
             }),
             "annotators"_a, "now"_a, nb::kw_only(), "among"_a = nb::none(), "threads"_a = 1,
             "Fills these annotators' free places in one batch.")
        .def("tasks", locked_member<AnnotatorId, double>(&Live::tasks), "annotator"_a, "now"_a,
             "The tasks that they hold.")
        .def("skip", locked_member<ItemId, AnnotatorId>(&Live::skip), "item"_a, "annotator"_a,
             "Frees their place on an item, which they are never given again.")
        .def("suggestions", locked_member<ItemId, std::size_t>(&Live::suggestions), "item"_a, "count"_a,
             "Classes to show with a task, the likeliest first.")
        .def("budget_left", locked_member<>(&Live::budget_left),
             "The votes that the budget still has, or None without one.")
        .def("vote", locked(vote), "item"_a, "annotator"_a, "label"_a, "now"_a, nb::kw_only(), "choices"_a = Labels(),
             "shown"_a = nb::none(), "exposed"_a = false,
             "Counts a vote for a class, a Group or a list of classes, with what the voter had in front of them.")
        .def("withdraw_vote", locked_member<ItemId, AnnotatorId, double>(&Live::withdraw_vote), "item"_a, "annotator"_a,
             "now"_a, "Removes a vote, and takes back what it earned.")
        .def("import_votes", import_votes, "items"_a, "annotators"_a, "labels"_a, "times"_a, "now"_a, nb::kw_only(),
             "threads"_a = 1, "Takes in a history, from four arrays, as one change. Refit afterwards.");
}

Update refit(Shared& self, double now, bool afresh, std::size_t threads, nb::handle progress) {
    const nb::object callback = nb::module_::import_("crowdsage._messages").attr("as_callback")(progress);
    const RefitJob<double> job =
        self.with([&](const Live& campaign) { return afresh ? campaign.begin_full_refit() : campaign.begin_refit(); });
    const Refit<double> fit = [&] {
        WithoutGil released;
        return job.fit({.threads = threads, .progress = released.progress(callback)});
    }();
    return self.with([&](Live& campaign) { return campaign.apply(fit, now); });
}

void bind_judging(nb::class_<Shared>& bound) {
    const auto set_expert_label =
        +[](Live& campaign, ItemId item, const std::optional<Node>& label, double now, Selection selection) {
            return campaign.set_expert_label(item, label ? to_taxon(*label) : Taxon(), now, selection);
        };
    const auto sample_validated = +[](Live& campaign, std::size_t count, std::uint64_t seed) {
        Random random(seed);
        return campaign.sample_validated(count, random);
    };
    bound
        .def("refit", refit, "now"_a, nb::kw_only(), "afresh"_a = false, "threads"_a = 1, "progress"_a = nb::none(),
             "Fits the model again. Other threads can use the campaign meanwhile, but let only one refit. "
             "`progress` is as in Aggregator.")
        .def("expert_queue", locked_member<std::size_t>(&Live::expert_queue), "count"_a,
             "The first of the items that need an expert.")
        .def("set_expert_label", locked(set_expert_label), "item"_a, "label"_a.none(), "now"_a, nb::kw_only(),
             "selection"_a = Selection::chosen,
             "Settles or overturns an item with a class or a Group. None withdraws the label.")
        .def("resume", locked_member<ItemId, double>(&Live::resume), "item"_a, "now"_a,
             "Sends an item that needs an expert back to the crowd.")
        .def("sample_validated", locked(sample_validated), "count"_a, "seed"_a,
             "Random validated items, for an expert to label with Selection.random.")
        .def("spot_checks", locked_member<double>(&Live::spot_checks), "confidence"_a = 0.95,
             "The precision of validated labels, from those experts' labels.")
        .def("sizes", locked_member<>(&Live::sizes), "The numbers of classes, items and annotators.")
        .def("counts", locked_member<>(&Live::counts), "The number of items of each status.")
        .def("item", locked_member<ItemId>(&Live::item), "item"_a, "An item's label and status.")
        .def("items", locked_member<ItemStatus>(&Live::items), "status"_a, "The items of one status.")
        .def("votes_on", locked_member<ItemId>(&Live::votes_on), "item"_a, "Each voter's whole vote on an item.")
        .def("votes", locked_member<ItemId>(&Live::votes), "item"_a, "The votes for classes that stand on an item.")
        .def("group_votes", locked_member<ItemId>(&Live::group_votes), "item"_a,
             "The votes for groups that stand on an item.")
        .def(
            "posteriors",
            [](Shared& self) {
                return to_sparse(self.with([](const Live& campaign) { return campaign.posteriors(); }));
            },
            nb::sig("def posteriors(self) -> typing.Any"),
            "A copy of each item's leading classes, as a SciPy csr_array.")
        .def("class_progress", locked_member<double>(&Live::class_progress), "now"_a, "How far each class has come.");
}

}  // namespace

void bind_campaign(nb::module_& module) {
    nb::class_<Shared> bound(module, "Campaign",
                             "The live loop of training, tasks, votes and refits, for a back end.\n\n"
                             "Ids are whole numbers from 0, and `now` is the time in seconds. Any threads may share "
                             "it. A call that raises ValueError has changed nothing.");
    for (const auto bind : {bind_storage, bind_classes, bind_features, bind_items, bind_people, bind_sessions,
                            bind_voting, bind_judging, bind_audit}) {
        bind(bound);
    }
}

}  // namespace binding
