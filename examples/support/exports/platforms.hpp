#pragma once

// The exports of labelling platforms. The descriptions were checked against these sources:
//
//   Zooniverse       The CSV formatters in zooniverse/panoptes, and the extractors in aggregation-for-caesar.
//   iNaturalist      lib/site_data_exporter.rb in inaturalist/inaturalist.
//   Mechanical Turk  Amazon's guides. The names of the buttons' columns are from other people's scripts.
//   Toloka           The guide in Toloka/docs, and Toloka/toloka-kit.
//   CrowdFlower      Label Studio's converter for Appen's reports, and other people's scripts.
//   Label Studio     The converter in HumanSignal/label-studio-sdk, and the task format in its manual.
//   Prodigy          Its manual's page on annotation interfaces.
//   BirdNET          The headers in BirdNET-Analyzer's source.
//   SpeciesNet       MegaDetector's reader of its output.

#include <array>
#include <string_view>

namespace support {

/// How a platform writes an answer of several classes. JSON, and a list such as "a|b", are read in any file.
enum class Packing {
    cell,     ///< In one cell, as JSON or as a list.
    lines,    ///< With a line for each class.
    columns,  ///< With a column for each class, marked if it was chosen.
    buttons,  ///< Like `columns` if all answer columns hold true or false, and else like `cell`.
};

/// The rows in which this column holds one of these values.
struct RowRule {
    std::string_view column;
    std::string_view values;
};

/// Columns are given as the patterns of columns.hpp. Where there is none, a role goes by its usual names.
struct Platform {
    std::string_view name;
    /// The header has all of these.
    std::array<std::string_view, 4> signature;
    std::string_view item{};
    std::string_view annotator{};
    std::string_view answer{};
    /// What `answer` fits, but is no answer.
    std::string_view not_answer{};
    Packing packing = Packing::cell;
    std::array<RowRule, 2> leave_out{};
    /// The rows that deny the label in the column `denied`, or else their own.
    RowRule denials{};
    std::string_view denied{};
    /// What the exporter writes where it has no answer.
    std::string_view no_answer{};
    /// When a vote was cast, if the rows are not in that order.
    std::string_view time{};
    /// The true labels of test questions.
    std::string_view gold{};
    /// Which question a row answers.
    std::string_view question{};
    /// What was shown. An item should be one such thing, and the other way round.
    std::string_view subject{};
    /// How the names of the platform's own columns start. None of them is an answer.
    std::string_view prefix{};
    /// Whether it has a classifier's scores for parts of items. `answer` is then the ways in which it names a class.
    bool has_scores = false;
};

/// Columns of free text beside an answer.
inline constexpr std::string_view comments = "*comment *comments *feedback *notes *remarks";

/// The first that fits is taken.
inline constexpr std::array<Platform, 10> platforms{{
    // `user_id` is empty for anonymous people. The annotations are JSON, with the answers to all questions.
    {.name = "a Zooniverse classification export",
     .signature = {"subjectids", "username", "annotations"},
     .item = "subjectids",
     .annotator = "username",
     .answer = "annotations",
     .no_answer = "unknown answer label"},
    {.name = "a Zooniverse survey extract",
     .signature = {"subjectid", "username userid", "data.choice"},
     .item = "subjectid",
     .annotator = "username > userid",
     .answer = "data.choice",
     .question = "task"},
    {.name = "a Zooniverse question extract",
     .signature = {"subjectid", "username userid", "extractor classificationid", "data.*"},
     .item = "subjectid",
     .annotator = "username > userid",
     .answer = "data.*",
     .not_answer = "data.aggregationversion",
     .packing = Packing::columns,
     .no_answer = "unknown-answer-label",
     .question = "task"},
    // `category` says how an identification stands to the others, and `current` is false once it is withdrawn.
    {.name = "iNaturalist's identifications",
     .signature = {"observationid observation.id", "taxonid taxon.id taxonname taxon.name",
                   "userid user.id userlogin user.login",
                   "current category disagreement taxonchangeid previousobservationtaxonid"},
     .item = "observationid observation.id",
     .annotator = "userid user.id > userlogin user.login",
     .answer = "taxonid taxon.id > taxonname taxon.name",
     .leave_out = {{{"current", "false f 0"}, {"hidden", "true t 1"}}},
     .denials = {"disagreement", "true t 1"},
     .denied = "previousobservationtaxonid previousobservationtaxon.id > previousobservationtaxon.name"},
    // A requester rejects an assignment by writing the reason under `Reject`.
    {.name = "a Mechanical Turk batch",
     .signature = {"hitid", "workerid", "answer.*"},
     .item = "hitid",
     .annotator = "workerid",
     .answer = "answer.*",
     .not_answer = comments,
     .packing = Packing::buttons,
     .leave_out = {{{"reject", "*"}}},
     .subject = "input.*"},
    // `ASSIGNMENT:assignment_id` is a page of tasks, so the item is all of a task's inputs.
    {.name = "Toloka's assignments",
     .signature = {"input:*", "output:*", "assignment:workerid"},
     .item = "input:*",
     .annotator = "assignment:workerid",
     .answer = "output:*",
     .not_answer = comments,
     .packing = Packing::buttons,
     .leave_out = {{{"assignment:status", "skipped expired active"}}},
     .gold = "golden:*"},
    // Questions and source columns have the names that the job gave them. A tainted worker failed its tests.
    {.name = "a CrowdFlower, Figure Eight or Appen full report",
     .signature = {"unitid", "workerid"},
     .item = "unitid",
     .annotator = "workerid",
     .answer = "*",
     .not_answer = "*gold *goldreason *url",
     .packing = Packing::lines,
     .leave_out = {{{"tainted", "true t 1"}}},
     .gold = "*gold",
     .prefix = "_"},
    // `id` is the task. Answers are named after their control, and data mostly after its kind.
    {.name = "a Label Studio export",
     .signature = {"id", "annotator", "annotationid", "leadtime wascancelled"},
     .item = "imageid filename imagename > id",
     .annotator = "annotator",
     .answer = "annotation.result > *",
     .not_answer = "id annotationid createdat updatedat leadtime agreement history wascancelled image text audio "
                   "video html *url",
     .leave_out = {{{"wascancelled", "true"}}},
     .time = "createdat",
     .subject = "image > audio > video > id"},
    // A person accepts or rejects the `label` that was proposed, or else chooses the options in `accept`.
    {.name = "a Prodigy export",
     .signature = {"inputhash taskhash", "answer"},
     .item = "path > image > audio > video > text > inputhash",
     .annotator = "annotatorid > sessionid",
     .answer = "accept > label",
     .leave_out = {{{"answer", "ignore"}}},
     .denials = {"answer", "reject"}},
    // BirdNET's tables have a row for each segment and species. SpeciesNet's JSON is made into such a table.
    {.name = "BirdNET's or SpeciesNet's output",
     .signature = {"confidence", "scientificname commonname", "start(s) start begintime(s) offset fullname"},
     .item = "file > filepath > beginpath > infile",
     .answer = "scientificname commonname speciescode fullname",
     .has_scores = true},
}};

}  // namespace support
