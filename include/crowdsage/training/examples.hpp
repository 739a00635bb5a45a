#pragma once

// The labelled examples that quizzes show.

#include <algorithm>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowdsage {

/// The caller's name for a labelled example, such as a database key. The library only hands it back.
enum class ExampleId : std::uint64_t {};

/// The labelled examples that questions can show. A class without any is left out of quizzes.
class Examples {
public:
    /// No classes and no examples.
    Examples() = default;
    /// Makes room for so many classes, none with an example yet.
    explicit Examples(std::size_t classes) { grow(classes); }

    /// The number of classes, with examples or without.
    [[nodiscard]] std::size_t classes() const noexcept { return by_class_.size(); }

    /// Raises the number of classes.
    void grow(std::size_t classes) {
        detail::check_growth({.classes = by_class_.size()}, {.classes = classes});
        by_class_.resize(classes);
    }

    /// Adds an example of a class. Adding one twice changes nothing.
    void add(ClassId label, ExampleId example) {
        detail::check_id("class", label, classes());
        insert_once(by_class_[index(label)], example);
        insert_once(teachable_, label);
    }

    /// Removes an example, if the class has it.
    void remove(ClassId label, ExampleId example) {
        detail::check_id("class", label, classes());
        if (std::erase(by_class_[index(label)], example) > 0 && by_class_[index(label)].empty()) {
            std::erase(teachable_, label);
        }
    }

    /// The examples of a class, in rising order. Valid until the next change.
    [[nodiscard]] std::span<const ExampleId> operator[](ClassId label) const {
        detail::check_id("class", label, classes());
        return by_class_[index(label)];
    }

    /// The classes that have an example, in rising order. Valid until the next change.
    [[nodiscard]] std::span<const ClassId> teachable() const noexcept { return teachable_; }

    friend bool operator==(const Examples&, const Examples&) = default;

private:
    template <class Id>
    static void insert_once(std::vector<Id>& sorted, Id id) {
        const auto place = std::lower_bound(sorted.begin(), sorted.end(), id);
        if (place == sorted.end() || *place != id) {
            sorted.insert(place, id);
        }
    }

    std::vector<std::vector<ExampleId>> by_class_;
    std::vector<ClassId> teachable_;
};

}  // namespace crowdsage
