#pragma once

// When a class counts as learned, and how many more questions it needs.

#include <algorithm>
#include <cmath>
#include <crowdsage/confusion/skills.hpp>
#include <cstddef>

namespace crowdsage {

/// The skill at which a class counts as learned. Four right answers reach it, and each miss takes four more.
inline constexpr double mastered_skill = 0.8;

/// Whether someone has learned a class. What they may have forgotten since does not count against them.
template <class Scalar>
[[nodiscard]] bool is_mastered(const Practice& practice, const Skills<Scalar>& skills) {
    return skills.skill(practice, practice.time) >= mastered_skill;
}

/// How many questions on a class someone's next session should have, from 0 to 4, at the time `now` in seconds. A class
/// that they have learned gets none until it is due for one: after a day, which doubles with each further right answer
/// and halves with each miss, or once its skill has faded.
template <class Scalar>
[[nodiscard]] std::size_t questions_needed(const Skills<Scalar>& skills, AnnotatorId annotator, ClassId label,
                                           double now) {
    constexpr std::size_t most = 4;
    constexpr double day = 86'400;
    const Practice* found = detail::find_label(skills.practice(annotator), label);
    Practice practice = found != nullptr ? *found : Practice{label};
    if (is_mastered(practice, skills)) {
        const double lasts = day * std::exp2(std::max(2 * practice.right - practice.answered - most, 0.0));
        return now - practice.time > lasts || skills.skill(practice, now) < mastered_skill ? 1 : 0;
    }
    std::size_t needed = 0;
    for (; needed < most && !is_mastered(practice, skills); ++needed) {
        ++practice.right;
        ++practice.answered;
    }
    return needed;
}

}  // namespace crowdsage
