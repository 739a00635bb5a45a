// What a Campaign takes and returns. The C++ reference says what each member means.

#include <nanobind/operators.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <crowdsage/campaign/campaign.hpp>

#include "ids.hpp"
#include "module.hpp"

namespace binding {
namespace {

namespace nb = nanobind;
using namespace crowdsage;

template <class Enum>
void bind_enum(nb::module_& module, const char* name, const char* doc, std::initializer_list<const char*> values) {
    nb::enum_<Enum> bound(module, name, doc);
    for (int number = 0; const char* const value : values) {
        bound.value(value, static_cast<Enum>(number++));
    }
}

/// A struct that compares and prints by its members. They are read as copies, so nothing points into it.
template <class Struct>
class Plain {
public:
    Plain(nb::module_& module, const char* name, const char* doc) : bound(module, name, doc) {
        bound.def(
            "__eq__",
            [](const Struct& self, nb::handle other) {
                return nb::isinstance<Struct>(other) && self == nb::cast<const Struct&>(other);
            },
            nb::arg("other").none());
        bound.def("__repr__", [name, all = members](nb::pointer_and_handle<Struct> self) {
            std::string text;
            for (const char* const member : *all) {
                text.append(text.empty() ? "" : ", ")
                    .append(member)
                    .append("=")
                    .append(nb::repr(self.h.attr(member)).c_str());
            }
            return std::string(name).append("(").append(text).append(")");
        });
    }

    template <class Value>
    Plain& member(const char* name, Value Struct::*pointer) {
        return computed(name, [pointer](const Struct& self) { return self.*pointer; });
    }
    /// One that is a class, a group or None.
    template <class Value>
    Plain& node(const char* name, Value Struct::*pointer) {
        return computed(name, [pointer](const Struct& self) { return to_node(self.*pointer); });
    }
    Plain& computed(const char* name, const auto& read) {
        bound.def_prop_ro(name, read, nb::rv_policy::move);
        members->push_back(name);
        return *this;
    }
    /// One that can be set too.
    Plain& option(const char* name, const auto& find) {
        using Value = std::remove_cvref_t<decltype(std::invoke(find, std::declval<Struct&>()))>;
        bound.def_prop_rw(
            name, [find](Struct& self) -> Value { return std::invoke(find, self); },
            [find](Struct& self, const Value& value) { std::invoke(find, self) = value; });
        members->push_back(name);
        return *this;
    }

    nb::class_<Struct> bound;
    std::shared_ptr<std::vector<const char*>> members = std::make_shared<std::vector<const char*>>();
};

void bind_enums(nb::module_& module) {
    bind_enum<Method>(module, "Method", "A way to infer labels.", {"majority", "vibcc", "vibcc2", "pooled"});
    bind_enum<AssignmentMethod>(module, "AssignmentMethod", "How items are matched with annotators.",
                                {"greedy", "coverage", "optimal", "random"});
    nb::enum_<SessionChoice>(module, "SessionChoice", "How training sessions are chosen.")
        .value("useful", SessionChoice::useful)
        .value("random", SessionChoice::random);
    bind_enum<Expertise>(module, "Expertise", "What an annotator says of themselves when they join.",
                         {"beginner", "intermediate", "expert"});
    bind_enum<ItemStatus>(module, "ItemStatus", "Where an item stands.",
                          {"open", "validated", "needs_expert", "known", "validated_group", "removed"});
    bind_enum<VoteStatus>(module, "VoteStatus", "What became of a vote. Only the first two changed anything.",
                          {"counted", "replaced", "repeated", "no_room", "too_late", "banned", "removed", "no_task"});
    bind_enum<NoTask>(module, "NoTask", "Why there is no task.",
                      {"train_first", "everything_leased", "nothing_open", "all_seen", "budget", "banned"});
    bind_enum<AccountStatus>(module, "AccountStatus", "Whether an annotator takes part.",
                             {"active", "banned", "erased"});
    bind_enum<Selection>(module, "Selection", "How an item came to an expert. Only random ones measure precision.",
                         {"chosen", "random"});
}

void bind_options(nb::module_& module) {
    using Options = CampaignOptions;
    Plain<Options> options(module, "CampaignOptions", "A campaign's rules. Give any of its attributes as a keyword.");
    const auto make = [](Options* self, const nb::dict& given) {
        const nb::object draft = nb::cast(Options());
        for (const auto& [name, value] : given) {
            try {
                nb::setattr(draft, name, value);
            } catch (const nb::python_error& error) {
                if (!error.matches(PyExc_TypeError)) {
                    throw;
                }
                throw nb::value_error(
                    nb::str("{} cannot be {!r}; its default is {!r}").format(name, value, draft.attr(name)).c_str());
            }
        }
        new (self) Options(nb::cast<const Options&>(draft));
    };
    options.bound.def("__init__", [make](Options* self, const nb::kwargs& given) { make(self, given); })
        .def("__setstate__", make)
        .def("__getstate__", [members = options.members](nb::pointer_and_handle<Options> self) {
            nb::dict state;
            for (const char* const member : *members) {
                state[member] = self.h.attr(member);
            }
            return state;
        });
    options.option("threshold", &Options::threshold)
        .option("reopen_factor", &Options::reopen_factor)
        .option("audit_share", &Options::audit_share)
        .option("audit_votes", &Options::audit_votes)
        .option("min_votes", &Options::min_votes)
        .option("max_votes", &Options::max_votes)
        .option("inference", &Options::inference)
        .option("assignment", &Options::assignment)
        .option("min_success", &Options::min_success)
        .option("per_annotator", &Options::per_annotator)
        .option("per_item", &Options::per_item)
        .option("lease_time", &Options::lease_time)
        .option("search_limit", &Options::search_limit)
        .option("training", &Options::training)
        .option("quiz_sizes", [](Options& all) -> auto& { return all.session.sizes; })
        .option("quiz_questions", [](Options& all) -> auto& { return all.session.questions; })
        .option("retraining_size", [](Options& all) -> auto& { return all.retraining.size; })
        .option("retraining_questions", [](Options& all) -> auto& { return all.retraining.questions; })
        .option("seed", &Options::seed)
        .option("settle_rank", &Options::settle_rank)
        .option("validate_without_votes", &Options::validate_without_votes)
        .option("public_labels", &Options::public_labels)
        .option("votes_need_task", &Options::votes_need_task)
        .option("give_up_early", &Options::give_up_early)
        .option("budget", &Options::budget)
        .option("training_patience", &Options::training_patience)
        .option("idle_time", &Options::idle_time);
}

void bind_taxonomy(nb::module_& module) {
    Plain<Group>(module, "Group", "A group of a taxonomy, such as a genus. A plain number is a class.")
        .member("id", &Group::id)
        .bound.def(nb::init<std::uint32_t>(), nb::arg("id"))
        .def("__hash__", [](const Group& group) { return group.id; })
        .def("__reduce__",
             [](const Group& group) { return nb::make_tuple(nb::type<Group>(), nb::make_tuple(group.id)); });
    nb::class_<Taxonomy>(module, "Taxonomy", "A forest whose leaves are the classes.")
        .def(nb::init<std::size_t>(), nb::arg("classes"))
        .def_prop_ro("classes", &Taxonomy::classes)
        .def_prop_ro("groups", &Taxonomy::groups)
        .def(
            "add_group",
            [](Taxonomy& tree, std::optional<Group> parent) {
                return Group{static_cast<std::uint32_t>(tree.add_group(to_group(parent)))};
            },
            nb::arg("parent") = nb::none(), "Adds a group.")
        .def(
            "set_parent",
            [](Taxonomy& tree, const Node& child, Group group) { tree.set_parent(to_taxon(child), to_group(group)); },
            nb::arg("child"), nb::arg("group"), "Puts a class or a group under a group.")
        .def("set_outside", &Taxonomy::set_outside, nb::arg("label"), "Marks a class as meaning none of the others.")
        .def(
            "parent", [](const Taxonomy& tree, const Node& child) { return to_node(tree.parent(to_taxon(child))); },
            nb::arg("child"), "Its group, or None.");
}

void bind_record(nb::module_& module) {
    const auto make = [](Record* self, std::uint64_t number, std::uint32_t part, std::uint32_t version,
                         const nb::bytes& data) {
        const auto* const begin = static_cast<const std::uint8_t*>(data.data());
        new (self) Record{number, part, version, {begin, begin + data.size()}};
    };
    const auto bytes = [](const Record& record) { return nb::bytes(record.data.data(), record.data.size()); };
    Plain<Record>(module, "Record",
                  "One row for your database, keyed by (number, part). Every language's are the same.")
        .member("number", &Record::number)
        .member("part", &Record::part)
        .member("version", &Record::version)
        .bound.def("__init__", make, nb::arg("number"), nb::arg("part"), nb::arg("version"), nb::arg("data"))
        .def_prop_ro("data", bytes)
        .def("__reduce__", [bytes](const Record& record) {
            return nb::make_tuple(nb::type<Record>(),
                                  nb::make_tuple(record.number, record.part, record.version, bytes(record)));
        });
}

void bind_updates(nb::module_& module) {
    Plain<Feedback>(module, "Feedback", "What a voter is owed once their item is settled.")
        .member("annotator", &Feedback::annotator)
        .member("item", &Feedback::item)
        .node("label", &Feedback::label)
        .member("points", &Feedback::points)
        .node("group", &Feedback::group);
    Plain<Settled>(module, "Settled", "An item that has just been given a class.")
        .member("item", &Settled::item)
        .member("label", &Settled::label);
    Plain<TaxonNews>(module, "TaxonNews", "An item whose taxon has changed.")
        .member("item", &TaxonNews::item)
        .node("taxon", &TaxonNews::taxon)
        .member("settled", &TaxonNews::settled);
    Plain<Update>(module, "Update", "What a call did to items. Act on `reopened` before `validated`.")
        .member("reopened", &Update::reopened)
        .member("validated", &Update::validated)
        .member("needs_expert", &Update::needs_expert)
        .member("resumed", &Update::resumed)
        .member("feedback", &Update::feedback)
        .member("taxa", &Update::taxa);
    Plain<VoteResult>(module, "VoteResult", "What vote() returns.")
        .member("status", &VoteResult::status)
        .member("update", &VoteResult::update);
    Plain<ImportResult>(module, "ImportResult", "What import_votes() returns.")
        .member("counted", &ImportResult::counted)
        .member("update", &ImportResult::update);
}

void bind_play(nb::module_& module) {
    Plain<Task>(module, "Task", "An item that keeps a place for the annotator's vote until it expires.")
        .member("item", &Task::item)
        .member("annotator", &Task::annotator)
        .member("expires", &Task::expires)
        .member("success", &Task::success);
    Plain<TaskOffer>(module, "TaskOffer", "A task or the reason why there is none.")
        .member("task", &TaskOffer::task)
        .member("reason", &TaskOffer::reason);
    Plain<Question>(module, "Question", "An example to show. Its true class must stay on the server.")
        .member("example", &Question::example)
        .member("true_class", &Question::true_class);
    Plain<SessionQuiz>(module, "SessionQuiz", "One quiz of a session.")
        .member("choices", &SessionQuiz::choices)
        .member("questions", &SessionQuiz::questions);
    Plain<Session>(module, "Session", "A training session in progress.")
        .member("number", &Session::number)
        .member("item", &Session::item)
        .member("quizzes", &Session::quizzes)
        .member("answered", &Session::answered)
        .member("points", &Session::points);
    Plain<AnswerFeedback>(module, "AnswerFeedback", "What to tell someone who has answered a question.")
        .member("true_class", &AnswerFeedback::true_class)
        .member("points", &AnswerFeedback::points)
        .member("repeated", &AnswerFeedback::repeated)
        .member("finished", &AnswerFeedback::finished)
        .member("comes_back", &AnswerFeedback::comes_back);
}

void bind_reports(nb::module_& module) {
    using Item = ItemReport<double>;
    Plain<Sizes>(module, "Sizes", "How many ids of each kind there are.")
        .member("classes", &Sizes::classes)
        .member("items", &Sizes::items)
        .member("annotators", &Sizes::annotators);
    Plain<Item>(module, "ItemReport", "An item as it stands now.")
        .member("item", &Item::item)
        .member("status", &Item::status)
        .computed("label",
                  [](const Item& item) { return item.label == no_class ? std::nullopt : std::optional(item.label); })
        .member("probability", &Item::probability)
        .member("under_audit", &Item::under_audit)
        .member("voters", &Item::voters)
        .member("leases", &Item::leases)
        .node("taxon", &Item::taxon)
        .member("taxon_probability", &Item::taxon_probability)
        .member("priority", &Item::priority);
    Plain<ItemCounts>(module, "ItemCounts", "The number of items of each status.")
        .member("open", &ItemCounts::open)
        .member("validated", &ItemCounts::validated)
        .member("needs_expert", &ItemCounts::needs_expert)
        .member("known", &ItemCounts::known)
        .member("under_audit", &ItemCounts::under_audit)
        .member("validated_group", &ItemCounts::validated_group)
        .member("removed", &ItemCounts::removed);
    Plain<CastVote>(module, "CastVote", "One voter's vote. `answer` is None if they hesitated between classes.")
        .member("annotator", &CastVote::annotator)
        .node("answer", &CastVote::answer)
        .member("hesitation", &CastVote::hesitation)
        .member("choices", &CastVote::choices)
        .node("shown", &CastVote::shown)
        .member("exposed", &CastVote::exposed);
    Plain<Vote>(module, "Vote", "A vote for a class, or one class's share of a hesitant vote.")
        .member("annotator", &Vote::annotator)
        .member("label", &Vote::label)
        .member("weight", &Vote::weight);
    Plain<GroupVote>(module, "GroupVote", "A vote for a group.")
        .member("annotator", &GroupVote::annotator)
        .node("group", &GroupVote::group);
    using Standing = AnnotatorStanding;
    Plain<Standing>(module, "AnnotatorStanding", "An annotator as they stand now.")
        .member("annotator", &Standing::annotator)
        .member("expertise", &Standing::expertise)
        .member("points", &Standing::points)
        .member("rank", &Standing::rank)
        .member("quiz_answers", &Standing::quiz_answers)
        .member("votes", &Standing::votes)
        .member("status", &Standing::status);
    Plain<ExpertTask>(module, "ExpertTask", "An item in the experts' queue.")
        .member("item", &ExpertTask::item)
        .member("worth", &ExpertTask::worth);
    Plain<ClassProgress>(module, "ClassProgress", "How far one class has come.")
        .member("label", &ClassProgress::label)
        .member("items", &ClassProgress::items)
        .member("waiting", &ClassProgress::waiting)
        .member("examples", &ClassProgress::examples)
        .member("qualified", &ClassProgress::qualified);
    Plain<SpotChecks>(module, "SpotChecks", "How often experts agreed with validated labels, with a 95% interval.")
        .member("checked", &SpotChecks::checked)
        .member("right", &SpotChecks::right)
        .member("low", &SpotChecks::low)
        .member("high", &SpotChecks::high)
        .member("undecided", &SpotChecks::undecided);
}

void bind_audit(nb::module_& module) {
    Plain<DrawnItem>(module, "DrawnItem", "An item of an audit.")
        .member("item", &DrawnItem::item)
        .member("chance", &DrawnItem::chance);
    Plain<PrecisionClaim>(module, "PrecisionClaim", "The items that an audit shows to have a precision.")
        .member("precision", &PrecisionClaim::precision)
        .member("confidence", &PrecisionClaim::confidence)
        .member("items", &PrecisionClaim::items)
        .member("audited", &PrecisionClaim::audited)
        .member("wrong", &PrecisionClaim::wrong)
        .member("undecided", &PrecisionClaim::undecided)
        .member("displaced", &PrecisionClaim::displaced)
        .member("more_labels", &PrecisionClaim::more_labels)
        .member("more_items", &PrecisionClaim::more_items);
    Plain<TaxonCount>(module, "TaxonCount", "The items of a class or group, with a 95% interval if audited.")
        .member("stratum", &TaxonCount::stratum)
        .node("taxon", &TaxonCount::taxon)
        .member("count", &TaxonCount::count)
        .member("low", &TaxonCount::low)
        .member("high", &TaxonCount::high);
}

}  // namespace

void bind_campaign_types(nb::module_& module) {
    for (const auto bind :
         {bind_enums, bind_options, bind_taxonomy, bind_record, bind_updates, bind_play, bind_reports, bind_audit}) {
        bind(module);
    }
}

}  // namespace binding
