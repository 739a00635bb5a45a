#include "support/tables/columns.hpp"

#include <algorithm>

#include "support/text/cells.hpp"
#include "support/text/messages.hpp"
#include "support/text/unicode.hpp"

namespace support {
namespace {

constexpr Field label_field{Role::label, "label",
                            "label > answer.* output:* data.choice ~ answer vote annotation response choice > class "
                            "classid classname labelid category species > rating taxonid taxon judgment judgement",
                            &Platform::answer};

constexpr std::string_view role_names =
    "item annotator label probability truth answer choices shown exposed denied calibrated chance picked submission "
    "status workflow question taxon parent id code rank accepted common ignore";

bool fits_word(std::string_view word, std::string_view key) noexcept {
    if (word.starts_with('*')) {
        return !key.empty() && key != taken && key.ends_with(word.substr(1));
    }
    return word.ends_with('*') ? key.starts_with(word.substr(0, word.size() - 1)) : key == word;
}

}  // namespace

const Field item_field{
    Role::item, "item",
    "item itemid > subjectid subjectids hitid > input:* > task taskid > assignment:taskid ~ imageid objectid "
    "observationid questionid exampleid sampleid unitid documentid filename > imagename imagefile imagepath imgid "
    "imgname photoid photoname pictureid fileid filepath itemname > id image img photo picture file object "
    "observation question example sample instance subject document",
    &Platform::item};
const Field annotator_field{Role::annotator, "annotator",
                            "annotator annotatorid > worker workerid performer performerid assignment:workerid ~ "
                            "username > user userid rater raterid coder labeler labeller contributor voter volunteer",
                            &Platform::annotator};
const Field question_field{Role::question, "question", "", &Platform::question};
const Field status_field{Role::status, "status",
                         "assignmentstatus assignment:status > reviewstatus approvalstatus > status"};

const Schema vote_schema{FileKind::votes,
                         {item_field, annotator_field, label_field},
                         {{Role::choices, "choices", "choices"},
                          {Role::reference, "shown", "shown"},
                          {Role::mark, "exposed", "exposed"},
                          {Role::denied, "denied", "denied", &Platform::denied},
                          {Role::submission, "submission", "classificationid"},
                          {Role::workflow, "workflow", "workflowid > workflowname workflow"},
                          question_field,
                          status_field},
                         "annotator"};
/// The votes of one annotator, whose name is the file's.
const Schema own_vote_schema{FileKind::votes, {item_field, label_field}, vote_schema.optional};

const Schema prior_schema{FileKind::priors,
                          {item_field,
                           label_field,
                           {Role::score, "probability",
                            "probability > prob proba probabilities ~ score confidence p percent percentage logit"}},
                          {},
                          "class"};

const Schema quiz_schema{
    FileKind::quiz_answers,
    {annotator_field,
     {Role::reference, "truth",
      "truth truelabel trueclass groundtruth > gold goldlabel correctanswer correctlabel golden:*", &Platform::gold},
     {Role::label, "answer", "answer > label response answer.* output:*", &Platform::answer}},
    {{Role::choices, "choices", "choices > options"}, status_field}};

const Schema known_schema{
    FileKind::true_labels,
    {item_field,
     {Role::label, "label",
      "label truth truelabel trueclass groundtruth gold goldlabel > agglabel answer gt golden:* ~ "
      "class classid classname labelid category species",
      &Platform::gold}},
    {status_field}};

const Schema audit_schema{FileKind::true_labels,
                          known_schema.required,
                          {status_field, {Role::score, "chance", "chance"}, {Role::mark, "picked", "picked"}}};

const Schema class_schema{FileKind::names, {label_field}};
const Schema item_schema{FileKind::names, {item_field}, {{Role::mark, "calibrated", "calibrated"}}};

const Field ignored_field{Role::ignore, "ignore",
                          "note notes comment comments remark remarks timestamp createdat updatedat url imageurl "
                          "truth groundtruth truelabel gold total totals grandtotal"};

Match match(std::string_view patterns, Keys keys) {
    Match found;
    while (!patterns.empty()) {
        const std::string_view word = patterns.substr(0, patterns.find(' '));
        patterns.remove_prefix(std::min(word.size() + 1, patterns.size()));
        if (word == ">" || word == "~") {
            if (!found.columns.empty()) {
                break;
            }
            found.loose = found.loose || word == "~";
            continue;
        }
        for (std::size_t column = 0; column < keys.size(); ++column) {
            if (fits_word(word, keys[column])) {
                found.columns.push_back(column);
            }
        }
    }
    return found;
}

bool fits(std::string_view patterns, const std::string& key) {
    return !match(patterns, {&key, 1}).columns.empty();
}

std::string column_key(std::string_view name) {
    std::string key(without_percent(fold(name)));
    std::erase_if(key, [](char c) { return c == '_' || c == '-'; });
    key.erase(0, key.starts_with("dwc:") || key.starts_with("col:") ? 4 : 0);  // The prefixes of checklists' terms.
    return key;
}

std::string_view without_percent(std::string_view name) noexcept {
    for (const std::string_view unit : {"(%)", "[%]", "%"}) {
        if (name.size() > unit.size() && (name.ends_with(unit) || name.starts_with(unit))) {
            const std::string_view rest =
                trim(name.substr(name.ends_with(unit) ? 0 : unit.size(), name.size() - unit.size()));
            return rest.empty() || (unit == "%" && is_plain_number(rest)) ? name : rest;
        }
    }
    return name;
}

bool is_index_column(const std::string& key) {
    return key.empty() || fits("unnamed:* index level0", key);
}

std::vector<GivenColumn> parse_columns(const std::vector<std::string>& options) {
    std::vector<GivenColumn> given;
    for (const std::string& entry : options) {
        const std::vector<std::string> parts = split(entry, ",");
        for (const std::string& part : parts) {
            const std::size_t equals = part.find('=');
            if (const std::string role = fold(part.substr(0, equals)); equals != nowhere && fits(role_names, role)) {
                given.push_back({role, part.substr(equals + 1)});
            } else if (&part != parts.data() && !given.back().role.empty()) {
                given.back().name += join(",", part);  // The comma is part of the name.
            } else {
                given.push_back({"", part});
            }
        }
    }
    const bool bare = given.size() == 3 && std::ranges::count(given, "", &GivenColumn::role) == 3;
    for (std::size_t i = 0; i < given.size(); ++i) {
        if (bare) {
            given[i].role = vote_schema.required[i].name;
        } else if (given[i].role.empty()) {
            refuse(option("columns"), ": ", shown(given[i].name),
                   " must be ROLE=NAME, where ROLE is one of: ", role_names);
        }
    }
    return given;
}

}  // namespace support
