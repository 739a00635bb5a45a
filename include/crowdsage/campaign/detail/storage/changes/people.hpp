#pragma once

// The changes to annotators, their tasks and their votes. The rules at the top of changes.hpp hold for them.

#include <crowdsage/campaign/detail/storage/values.hpp>
#include <crowdsage/core/answers.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace crowdsage::detail {

struct SetAnnotator {
    static constexpr std::uint32_t tag = 12;
    AnnotatorId annotator;
    Expertise expertise;
    std::uint64_t points;
    static void fields(auto& self, auto& visit) { visit(self.annotator, self.expertise, self.points); }
};

/// Sets the status and drops what a ban had set aside. Erasing needs an annotator without votes or tasks, and drops
/// all else that is kept of them.
struct SetAccount {
    static constexpr std::uint32_t tag = 35;
    AnnotatorId annotator;
    AccountStatus status;
    static void fields(auto& self, auto& visit) { visit(self.annotator, self.status); }
};

struct SetActivity {
    static constexpr std::uint32_t tag = 37;
    AnnotatorId annotator;
    Activity to;
    static void fields(auto& self, auto& visit) {
        visit(self.annotator, self.to.any, self.to.time, self.to.spent_answers, self.to.turned_away,
              self.to.first_turned_away, self.to.last_turned_away);
    }
};

/// Adds practice and points, or takes them back.
struct Credit {
    static constexpr std::uint32_t tag = 13;
    AnnotatorId annotator;
    Practice practice;
    std::uint64_t points;
    bool taken_back;
    static void fields(auto& self, auto& visit) {
        visit(self.annotator, self.practice.label, self.practice.right, self.practice.answered, self.practice.time,
              self.points, self.taken_back);
    }
};

struct AddQuizAnswer {
    static constexpr std::uint32_t tag = 14;
    QuizAnswer quiz;
    static void fields(auto& self, auto& visit) { visit(self.quiz); }
};

/// Sets all of a banned annotator's quiz answers aside.
struct SetQuizAnswersAside {
    static constexpr std::uint32_t tag = 33;
    AnnotatorId annotator;
    std::vector<QuizAnswer> answers;
    static void fields(auto& self, auto& visit) { visit(self.annotator, self.answers); }
};

struct RemoveQuizAnswers {
    static constexpr std::uint32_t tag = 34;
    std::vector<std::size_t> positions;  // In the evidence, and rising.
    static void fields(auto& self, auto& visit) { visit(self.positions); }
};

struct StartSession {
    static constexpr std::uint32_t tag = 15;
    AnnotatorId annotator;
    SessionKind kind;
    std::uint64_t number;
    ItemId item;
    std::vector<SessionQuiz> quizzes;
    static void fields(auto& self, auto& visit) {
        visit(self.annotator, self.kind, self.number, self.item, self.quizzes);
    }
};

/// Adds a question at the end of its quiz.
struct AddQuestion {
    static constexpr std::uint32_t tag = 60;
    AnnotatorId annotator;
    SessionKind kind;
    std::size_t quiz;
    Question question;
    static void fields(auto& self, auto& visit) { visit(self.annotator, self.kind, self.quiz, self.question); }
};

struct MarkAnswered {
    static constexpr std::uint32_t tag = 16;
    AnnotatorId annotator;
    SessionKind kind;
    std::size_t position;  // Among all the session's questions.
    std::uint32_t points;
    static void fields(auto& self, auto& visit) { visit(self.annotator, self.kind, self.position, self.points); }
};

struct StartLease {
    static constexpr std::uint32_t tag = 10;
    Task task;
    static void fields(auto& self, auto& visit) {
        visit(self.task.item, self.task.annotator, self.task.expires, self.task.success);
    }
};

/// Ends the lease if there is one. Either way the annotator has seen the item.
struct EndLease {
    static constexpr std::uint32_t tag = 11;
    ItemId item;
    AnnotatorId annotator;
    static void fields(auto& self, auto& visit) { visit(self.item, self.annotator); }
};

/// Ends a lease that was never answered. The annotator may have the item again.
struct LapseLease {
    static constexpr std::uint32_t tag = 36;
    ItemId item;
    AnnotatorId annotator;
    static void fields(auto& self, auto& visit) { visit(self.item, self.annotator); }
};

/// A vote with all that is kept of it.
struct SetVote {
    static constexpr std::uint32_t tag = 30;
    ItemId item;
    AnnotatorId annotator;
    std::vector<ClassId> answer;  // Rising.
    double time;
    LockedAnswer locked{};
    GroupId group = no_group;  // If the vote names one, `answer` is the one entry no_class.
    OwnedContext context{};
    static void fields(auto& self, auto& visit) {
        visit(self.item, self.annotator, self.answer, self.time, self.locked.answer, self.locked.by_expert,
              self.context.choices, self.context.shown, self.group, self.locked.group, self.context.exposed,
              self.locked.earns);
    }
};

/// Removes a vote that stands or is set aside. The annotator has still seen the item.
struct RemoveVote {
    static constexpr std::uint32_t tag = 31;
    ItemId item;
    AnnotatorId annotator;
    static void fields(auto& self, auto& visit) { visit(self.item, self.annotator); }
};

/// Sets a banned annotator's vote aside, in place of any that they have there for that item.
struct SetVoteAside {
    static constexpr std::uint32_t tag = 32;
    SetVote vote;
    static void fields(auto& self, auto& visit) { visit(self.vote); }
};

}  // namespace crowdsage::detail
