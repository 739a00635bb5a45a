#pragma once

#include <crowdsage/core/ids.hpp>
#include <optional>
#include <vector>

namespace crowdsage {

/// A class that the classifier names for items which the voters mostly take for another.
struct ClassifierMistake {
    /// The classifier's best class on the items that it gets wrong.
    ClassId predicted{};
    /// The class that the voters give to those items.
    ClassId voted{};
    /// The share of the items with the best class `predicted` that the votes give to `voted`.
    double share = 0;

    friend bool operator==(const ClassifierMistake&, const ClassifierMistake&) = default;
};

/// What `pooled` found amiss with the classifier and the voters. The result allows for all of it, but the causes are
/// still worth a look. The classifier is assessed only on items with two votes or a known label.
struct Findings {
    /// Classes that the votes find many times more often than the classifier does, the commonest first.
    std::vector<ClassId> lacking_classes{};
    /// The classes that the classifier names for items of another, the commonest first.
    std::vector<ClassifierMistake> classifier_mistakes{};
    /// The classifier agrees with the votes hardly more often than chance would. Often its class ids are off.
    bool classifier_useless = false;
    /// Where voters were shown a label: the share of votes that just took it, beyond those that would have named it
    /// anyway. Nothing if no such vote could be checked.
    std::optional<double> accepted_share{};
    /// Where voters were shown no label: the share of votes that just copied the classifier's best class. It allows for
    /// honest voters who are misled by what misleads the classifier.
    std::optional<double> copied_share{};
    /// Groups of accounts whose mistakes coincide far above chance, in rising order. Each counts as one annotator.
    std::vector<std::vector<AnnotatorId>> linked_accounts{};
    /// Groups that cast nearly the same votes even against the crowd. Each is one person or a panel of experts, and
    /// only known labels can tell which. They stay apart, but no label of their items gets far above 0.9.
    std::vector<std::vector<AnnotatorId>> twin_accounts{};
    /// The voters outvote the classifier far less often than they would a perfect one, so it was trained on their
    /// votes. Its scores count only for the items that have none.
    bool classifier_learned_votes = false;

    friend bool operator==(const Findings&, const Findings&) = default;
};

}  // namespace crowdsage
