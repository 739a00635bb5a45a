// Learns a classifier from simulated features with one vote on each item, and scores all items.
// Usage: learning_speed ITEMS NUMBERS CLASSES THREADS. It prints the seconds, and the share of right scores.

#include <chrono>
#include <crowdsage/core/random.hpp>
#include <crowdsage/learning/learn.hpp>
#include <cstdint>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

namespace {

using namespace crowdsage;

void measure(std::uint32_t items, std::size_t numbers, std::uint32_t classes, std::size_t threads) {
    Random random(1);
    const auto noise = [&] { return static_cast<float>(portable::uniform(random)); };
    const Eigen::MatrixXf centres = Eigen::MatrixXf::NullaryExpr(static_cast<Eigen::Index>(numbers), classes, noise);
    Evidence<float> evidence({.classes = classes, .items = items, .annotators = 1});
    Features features;
    for (std::uint32_t item = 0; item < items; ++item) {
        const Eigen::VectorXf row =
            centres.col(item % classes) + 3 * Eigen::VectorXf::NullaryExpr(centres.rows(), noise);
        features.set(item, {row.data(), numbers});
        const auto label = noise() < 0.8F ? item % classes : portable::uniform_index(random, classes);
        evidence.add_vote(ItemId{item}, AnnotatorId{0}, static_cast<ClassId>(label));
    }
    const auto start = std::chrono::steady_clock::now();
    const Learned<float> learned = learn_classifier(evidence, features, {}, {.threads = threads});
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    double right = 0;
    for (std::uint32_t item = 0; item < items; ++item) {
        right += learned.scores[ItemId{item}].top().label == ClassId{item % classes} ? 1 : 0;
    }
    std::cout << took.count() << ' ' << right / items << '\n';
}

}  // namespace

int main(int count, char** words) try {
    const std::vector<std::string> given(words + 1, words + count);
    const auto number = [&](std::size_t place) { return static_cast<std::uint32_t>(std::stoul(given.at(place))); };
    measure(number(0), number(1), number(2), number(3));
} catch (const std::exception& error) {
    std::cerr << "Usage: learning_speed ITEMS NUMBERS CLASSES THREADS: " << error.what() << '\n';
    return 2;
}
