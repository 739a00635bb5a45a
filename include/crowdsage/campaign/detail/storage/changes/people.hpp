#pragma once

// The changes to annotators. The rules at the top of changes.hpp hold for them.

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

/// It drops what was set aside. Erasing also drops all else that is kept of them, once they have no votes or tasks.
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
    static void fields(auto& self, auto& visit) {
        visit(self.quiz.annotator, self.quiz.true_class, self.quiz.answer, self.quiz.choices, self.quiz.weight);
    }
};

/// Sets all of a banned annotator's quiz answers aside.
struct HoldQuizAnswers {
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

/// At the end of its quiz.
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

}  // namespace crowdsage::detail
