#include "labels/labels.hpp"

int main() {
    using namespace crowdsage;
    Evidence<float> evidence({.classes = 3, .items = 1, .annotators = 1});
    evidence.add_vote(ItemId{0}, AnnotatorId{0}, ClassId{2});
    return first_label(evidence) == ClassId{2} ? 0 : 1;
}
