#pragma once

#include <crowdsage/core/evidence.hpp>
#include <crowdsage/inference/detail/pooled/model/item.hpp>
#include <cstddef>

// Quiz answers as the model counts them.
namespace crowdsage::detail::pooled {

/// Appends a record for each class that the answers from `first` on name.
template <class Scalar>
void append_quiz_records(const Evidence<Scalar>& evidence, std::size_t first, auto& records) {
    for (std::size_t position = first; position < evidence.quiz_answers(); ++position) {
        const QuizAnswerView quiz = evidence.quiz_answer(position);
        for (const ClassId answer : quiz.answer) {
            records.push_back({quiz.annotator, quiz.true_class, answer,
                               static_cast<float>(quiz.weight / static_cast<double>(quiz.answer.size()))});
        }
    }
}

}  // namespace crowdsage::detail::pooled
