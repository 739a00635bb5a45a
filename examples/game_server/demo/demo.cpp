#include "game_server/demo/demo.hpp"

#include <array>
#include <cmath>
#include <fstream>
#include <numeric>
#include <random>
#include <vector>

#include "game_server/demo/leaf.hpp"
#include "support/text/messages.hpp"

namespace game {
namespace {

struct InventedSpecies {
    std::string genus;
    std::string name;
    LeafKind kind;
};

/// A genus has one outline, and its species differ in margin and veins.
std::vector<InventedSpecies> invent_species() {
    constexpr std::array<const char*, LeafKind::outlines> genera{"Ovalora",  "Lancetta", "Deltavia",
                                                                 "Sinuella", "Spatulix", "Rhombina"};
    constexpr std::array epithets{"arvensis",  "borealis", "collina", "dubia",     "elegans",  "fontana",
                                  "insularis", "montana",  "nivalis", "palustris", "sylvatica"};
    std::vector<InventedSpecies> all;
    for (std::size_t genus = 0; genus < genera.size(); ++genus) {
        for (std::size_t place = 0; place < 2 * LeafKind::margins; ++place) {
            const char* const epithet = epithets.at((3 * genus + (genus + 2) * place) % epithets.size());
            all.push_back(
                {genera.at(genus), support::join(genera.at(genus), " ", epithet), {genus, place / 2, place % 2 == 1}});
        }
    }
    return all;
}

/// The cells common_name and note of species.csv.
std::string description(const LeafKind& kind) {
    constexpr std::array<const char*, LeafKind::outlines> nouns{"eggleaf",  "lance",     "arrowleaf",
                                                                "waveleaf", "spoonleaf", "kiteleaf"};
    constexpr std::array<const char*, LeafKind::outlines> shapes{
        "oval", "narrow", "triangular", "lobed", "widest near the tip", "a diamond"};
    constexpr std::array<const char*, LeafKind::margins> edges{"smooth", "toothed", "scalloped"};
    return support::join(kind.many_veins ? "Ribbed " : "Plain ", edges.at(kind.margin), " ", nouns.at(kind.outline),
                         ",It is ", shapes.at(kind.outline), " with a ", edges.at(kind.margin), " edge and ",
                         kind.many_veins ? "about ten" : "three to five", " pairs of veins.");
}

/// The simulated classifier sees the outline well, and the details poorly.
std::vector<double> classify(const LeafKind& seen, const std::vector<InventedSpecies>& all, crowdsage::Random& random) {
    std::normal_distribution noise(0.0, 1.0);
    std::vector<double> scores;
    for (const auto& [genus, name, kind] : all) {
        const double likeness = (kind.outline == seen.outline ? 4.5 : 0) + (kind.margin == seen.margin ? 1.5 : 0) +
                                (kind.many_veins == seen.many_veins ? 1.5 : 0);
        scores.push_back(std::exp(likeness + noise(random)));
    }
    const double sum = std::reduce(scores.begin(), scores.end());
    for (double& score : scores) {
        score /= sum;
    }
    return scores;
}

void save(const std::filesystem::path& path, const std::string& text) {
    create_directories(path.parent_path());
    if (!(std::ofstream(path) << text << std::flush)) {
        support::refuse_with_errno(path.native(), "write");
    }
}

}  // namespace

void draw_demo(const std::filesystem::path& folder) {
    constexpr int examples_each = 16;
    constexpr int items = 360;
    constexpr double least_listed = 0.005;
    const std::filesystem::path draft = folder.native() + ".draft";  // So that a folder is whole or absent.
    const std::vector<InventedSpecies> all = invent_species();
    crowdsage::Random random(1);
    std::string taxonomy = "label,parent\n";
    std::string descriptions = "label,common_name,note\n";
    for (const auto& [genus, name, kind] : all) {
        descriptions += support::join(name, ",", description(kind), "\n");
        taxonomy += support::join(name, ",", genus, "\n");
        for (int example = 0; example < examples_each; ++example) {
            save(draft / "examples" / name / support::join(example, ".svg"), draw_leaf(kind, random));
        }
    }
    std::string priors = "item,label,probability\n";
    std::string truth = "item,label\n";
    for (int item = 0; item < items; ++item) {
        const InventedSpecies& species = all[std::uniform_int_distribution<std::size_t>(0, all.size() - 1)(random)];
        const std::string file = support::join("leaf-", 100 + item, ".svg");
        save(draft / "items" / file, draw_leaf(species.kind, random));
        truth += support::join(file, ",", species.name, "\n");
        const std::vector<double> scores = classify(species.kind, all, random);
        for (std::size_t id = 0; id < all.size(); ++id) {
            if (scores[id] >= least_listed) {
                priors += support::join(file, ",", all[id].name, ",", scores[id], "\n");
            }
        }
    }
    save(draft / "taxonomy.csv", taxonomy);
    save(draft / "species.csv", descriptions);
    save(draft / "priors.csv", priors);
    save(draft / "truth.csv", truth);
    rename(draft, folder);
}

}  // namespace game
