#include "support/taxa/taxon_finder.hpp"

#include <set>

#include "support/exports/packed_answer.hpp"
#include "support/shards/texts.hpp"
#include "support/taxa/scientific_name.hpp"

namespace support {

TaxonFinder::TaxonFinder(Checklist list, const ReadOptions& options)
    : list_(std::move(list)), options_(options), rank_(rank_of(column_key(options.rank))) {
    if (options.rank != "leaves" &&
        (rank_ == 0 || (rank_ > species_rank && std::ranges::count(list_.nodes, rank_, &Checklist::Node::rank) == 0))) {
        refuse(option("rank"), " is ", shown(options.rank),
               "; it must be leaves, or a rank that the taxonomy has, such as genus");
    }
    for (Key node = 0; node < listed_; ++node) {
        const auto& names = list_.nodes[node].names;
        for (Key spelling = 0; spelling < names.size(); ++spelling) {
            const bool is_row_number = list_.is_plain && spelling == Checklist::id;
            if (names[spelling] != no_key && !is_row_number &&
                (spelling == 0 || names[spelling] != names[spelling - 1])) {
                index_.push_back({names[spelling], std::max<Key>(spelling, Checklist::bare), node});
            }
        }
    }
    std::ranges::sort(index_);
}

/// Applies `rename`. A path of Label Studio's is called by its last step, unless another path ends in that too.
std::vector<std::string> TaxonFinder::renamed(const Names& labels) const {
    const auto leaf = [](const std::string& path) { return path.substr(path.rfind(path_mark) + 1); };
    std::vector<std::string> names;
    std::map<std::string, std::size_t> paths;
    for (std::size_t id = 0; id < labels.size(); ++id) {
        if (names.emplace_back(labels[id]).find(path_mark) != nowhere) {
            ++paths[leaf(names.back())];
        }
    }
    for (std::string& name : names) {
        name = name.find(path_mark) == nowhere || paths[leaf(name)] == 1 ? leaf(name) : name;
        for (std::size_t at = 0; (at = name.find(path_mark)) != nowhere;) {
            name.replace(at, 1, " > ");
        }
    }
    for (const std::string& entry : options_.rename) {
        const auto is_old = [&](const std::string& name) {
            return entry.starts_with(name + "=") && !trim(entry.substr(name.size() + 1)).empty();
        };
        const auto old = std::ranges::find_if(names, is_old);
        if (old == names.end()) {
            refuse(option("rename"), " is ", shown(entry), "; it must be OLD=NEW, where a file has the label OLD");
        }
        *old = trim(entry.substr(old->size() + 1));
    }
    return names;
}

/// Follows synonyms and vague names, and then goes up to the rank of the classes.
TaxonFinder::Match TaxonFinder::class_of(Match match) {
    const Key start = match.node;
    for (std::size_t hops = 0; hops < max_taxonomy_depth; ++hops) {
        const Checklist::Node& node = list_.nodes[match.node];
        if (node.accepted != no_key) {
            match.own = match.own && !node.weak;
            match.node = node.accepted;
        } else if (node.vague && node.parent != no_key && rank_ != 0) {
            match = {node.parent, match.spelling, false, true};
            for (const Match& genus : exact_matches(split(list_.name(start), " ")[0])) {  // eBird has no column for it.
                const bool inside = list_.holds(node.parent, genus.node) &&
                                    list_.name(start).find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1) == nowhere;
                match.node = inside && list_.nodes[genus.node].rank == genus_rank ? genus.node : match.node;
            }
        } else {
            break;
        }
    }
    const Rank own = list_.nodes[match.node].rank;
    for (Key above = match.node; own < rank_ && (own != 0 || !list_.is_plain) && above != no_key;
         above = list_.nodes[above].parent) {
        match = list_.nodes[above].rank == rank_ ? Match{above, match.spelling, false, false} : match;
    }
    return match;
}

/// The nodes that have this name, in the first spelling that any has it in.
std::vector<TaxonFinder::Match> TaxonFinder::exact_matches(std::string_view name) {
    std::vector<Match> found;
    const Key key = listed_ > 0 ? list_.texts.add(name) : no_key;
    const auto first = std::ranges::lower_bound(index_, std::array<Key, 3>{key, 0, 0});
    for (auto entry = first; entry != index_.end() && (*entry)[0] == key && (*entry)[1] == (*first)[1]; ++entry) {
        const auto& names = list_.nodes[(*entry)[2]].names;
        const bool has_author = names[Checklist::written] == key && names[Checklist::bare] != key;
        found.push_back({(*entry)[2], has_author ? Checklist::written : static_cast<Checklist::Spelling>((*entry)[1]),
                         true, false});
    }
    return found;
}

/// The taxa that a label may mean. There are several only for a homonym.
std::vector<TaxonFinder::Match> TaxonFinder::matches(const std::string& label) {
    std::vector<Match> found = exact_matches(label);
    const auto find_inside = [&](const std::string& name, const std::vector<Match>& outer) {
        std::ranges::copy_if(exact_matches(name), std::back_inserter(found), [&](const Match& inner) {
            return std::ranges::any_of(outer, [&](const Match& above) { return list_.holds(above.node, inner.node); });
        });
    };
    if (const std::size_t open = label.rfind(" ("); found.empty() && open != nowhere && label.ends_with(')')) {
        find_inside(label.substr(0, open),
                    exact_matches(label.substr(open + 2, label.size() - open - 3)));  // "Morus (Moraceae)"
    } else if (const std::size_t step = label.rfind(" > "); found.empty() && step != nowhere) {
        const std::size_t before = label.substr(0, step).rfind(" > ");
        const std::size_t start = before == nowhere ? 0 : before + 3;
        find_inside(label.substr(step + 3), exact_matches(label.substr(start, step - start)));  // "Moraceae > Morus"
    }
    if (const ScientificName name(label); found.empty() && (!name.unsure || !list_.is_plain)) {
        const bool is_part = !name.within.empty() && rank_ != 0;
        found = exact_matches(is_part ? name.within : name.bare);
        std::ranges::for_each(found, [&](Match& match) {
            match = {match.node, Checklist::written, !name.vague && !is_part, name.vague || is_part};
        });
    }
    const auto is_weak = [&](const Match& match) { return list_.nodes[match.node].weak; };
    if (!std::ranges::all_of(found, is_weak)) {
        std::erase_if(found, is_weak);
    }
    std::ranges::for_each(found, [&](Match& match) { match = class_of(match); });
    // A subgenus often has the name of its genus, and a complex that of a species.
    std::ranges::stable_sort(found, {}, [&](const Match& match) {
        return std::pair(list_.nodes[match.node].rank != rank_, -list_.nodes[match.node].rank);
    });
    std::vector<Match> distinct;
    std::ranges::copy_if(found, std::back_inserter(distinct), [&](const Match& match) {
        return std::ranges::none_of(distinct, [&](const Match& other) {
            return list_.holds(other.node, match.node) || list_.holds(match.node, other.node);
        });
    });
    return distinct;
}

/// Of homonyms, the one that takes part anyway, or else the only one with a relative that does.
TaxonFinder::Match TaxonFinder::choose(const std::string& label, std::vector<Match> candidates) const {
    const auto is_kept = [&](const Match& match) { return ids_.contains(match.node); };
    const auto has_relative = [&](const Match& match) {
        Key above = match.node;
        while (above != no_key && !ids_.contains(above)) {
            above = list_.nodes[above].parent;
        }
        return above != no_key &&
               !std::ranges::all_of(candidates, [&](const Match& other) { return list_.holds(above, other.node); });
    };
    if (std::ranges::count_if(candidates, is_kept) == 1) {
        return *std::ranges::find_if(candidates, is_kept);
    }
    if (std::ranges::count_if(candidates, has_relative) == 1) {
        return *std::ranges::find_if(candidates, has_relative);
    }
    const auto spelled = [&](const Match& match) {
        const Key parent = list_.nodes[match.node].parent;
        return join(list_.name(match.node, Checklist::bare),
                    parent != no_key ? join(" (", list_.name(parent, Checklist::bare), ")") : "");
    };
    refuse(list_.file->name(), ": the label ", shown(label), " may mean ",
           first_few(candidates, " or ",
                     [&](const Match& match) {
                         return join(shown(spelled(match)), " on ",
                                     list_.file->position(list_.nodes[match.node].offset));
                     }),
           "; write it so, or give ", option("rename", shown(join(label, "=", spelled(candidates[0])))));
}

/// A label that the file lacks goes under its genus, or counts for its species. One with an author counts for the same
/// name without, but a second author makes a second taxon.
TaxonFinder::Match TaxonFinder::add_unknown(const std::string& label, const Names& labels, Notes& notes) {
    const ScientificName name(label);
    std::string own = label;
    if (name.words > 1 && name.bare != label && !name.unsure && !options_.raw && labels.find(name.bare) &&
        added_.emplace("=" + name.bare, no_key).second) {
        own = name.bare;
        if (std::ranges::none_of(notes, [](const std::string& line) { return line.find("its author") != nowhere; })) {
            note(notes, "a name with its author, such as ", shown(label), ", counts for the same name without (",
                 option("raw"), " keeps them apart)");
        }
    }
    Key parent = no_key;
    for (const std::string& above : {name.genus(), name.species()}) {
        const std::vector<Match> found = name.words > 1 && rank_ != 0 ? matches(above) : std::vector<Match>();
        const Rank rank = found.size() == 1 ? list_.nodes[found[0].node].rank : 0;
        parent = rank == (above == name.genus() ? genus_rank : species_rank) ? found[0].node : parent;
    }
    const auto [entry, is_new] = added_.try_emplace(own, static_cast<Key>(list_.nodes.size()));
    if (is_new) {
        list_.add(own, parent, 0);
        list_.nodes.back().rank =
            parent == no_key ? 0 : (list_.nodes[parent].rank == species_rank ? subspecies_rank : species_rank);
    }
    added_.emplace(label, entry->second);
    return class_of({entry->second, Checklist::bare, own == label, false});
}

/// Without a taxonomy, an answer that stops part of the way down a path of Label Studio's is for a group.
void TaxonFinder::hang_paths(const Names& labels, std::span<const Match> found) {
    for (std::size_t id = 0; listed_ == 0 && id < labels.size(); ++id) {
        Key& parent = list_.nodes[found[id].node].parent;
        for (std::string path(labels[id]); parent == no_key && path.find(path_mark) != nowhere;) {
            path.resize(path.rfind(path_mark));
            const auto above = labels.find(path);
            parent = above && !list_.holds(found[id].node, found[*above].node) ? found[*above].node : no_key;
        }
    }
}

void TaxonFinder::keep(Key node) {
    for (; node != no_key && ids_.emplace(node, 0).second; node = list_.nodes[node].parent) {
    }
}

/// A plain tree is the project's own list of classes, unless the other files name less than a tenth of it.
void TaxonFinder::keep_unnamed_leaves(Notes& notes) {
    std::vector<bool> is_leaf(list_.nodes.size(), true);
    for (Key node = 0; node < listed_; ++node) {
        const Checklist::Node& own = list_.nodes[node];
        is_leaf[node] = is_leaf[node] && own.accepted == no_key;
        if (own.parent != no_key && own.accepted == no_key) {
            is_leaf[own.parent] = false;
        }
    }
    const auto leaves = static_cast<std::size_t>(
        std::count(is_leaf.begin(), is_leaf.begin() + static_cast<std::ptrdiff_t>(listed_), true));
    const auto named =
        static_cast<std::size_t>(std::distance(ids_.begin(), ids_.lower_bound(static_cast<Key>(listed_))));
    if (rank_ == 0 || ids_.empty() || (list_.is_plain && leaves <= 10 * std::max<std::size_t>(named, 10))) {
        for (Key node = 0; node < listed_; ++node) {
            keep(is_leaf[node] ? class_of({node, Checklist::written, true, false}).node : no_key);
        }
    } else if (named < listed_) {
        note(notes, list_.file->name(), ": ", named, " of its ", counted(listed_, "name"),
             " take part: those that other files name, and their ancestors; ", option("classes"), " names more");
    }
}

/// A taxon is called as the labels call it, and one that they do not name in the same style.
void TaxonFinder::name_taxa(std::span<const std::string> labels, std::span<const Match> found, Dataset& data) {
    std::array<std::size_t, 5> uses{};
    std::ranges::for_each(found, [&](const Match& match) { uses[match.spelling] += match.node < listed_ ? 1 : 0; });
    uses[Checklist::bare] += uses[Checklist::written] == 0 && !list_.is_plain && std::ranges::max(uses) == 0 ? 1 : 0;
    const auto style = static_cast<Checklist::Spelling>(std::ranges::max_element(uses) - uses.begin());
    std::map<Key, std::tuple<bool, std::size_t, std::string>> names;
    for (std::size_t label = 0; label < labels.size(); ++label) {
        const std::tuple name{found[label].spelling != style, labels[label].size(), labels[label]};
        if (found[label].own) {
            auto& best = names.try_emplace(found[label].node, name).first->second;
            best = std::min(best, name);
        }
    }
    std::map<std::string, std::size_t> bearers;
    std::set<Key> groups;
    for (const auto& [node, id] : ids_) {
        const bool styled = !list_.is_plain && list_.nodes[node].names[style] != no_key;
        ++bearers[std::get<2>(
            names.try_emplace(node, false, 0, list_.name(node, styled ? style : Checklist::written)).first->second)];
        groups.insert(list_.nodes[node].parent);
    }
    std::array<std::vector<NameCollector>, 2> collected{std::vector<NameCollector>(1), std::vector<NameCollector>(1)};
    std::set<std::string> taken_names;
    Examples homonyms;
    for (auto& [node, id] : ids_) {
        std::string name = std::get<2>(names[node]);
        const Key parent = list_.nodes[node].parent;
        if (const bool is_homonym = bearers[name] > 1; is_homonym && parent != no_key) {
            name += join(" (", list_.name(parent, Checklist::bare), ")");
            homonyms.add([&] { return shown(name); });
        }
        while (!taken_names.insert(name).second) {
            name += '\'';
        }
        id = collected[groups.count(node)][0].add(name);
    }
    if (homonyms.count > 0) {
        note(data.notes, list_.file->name(), ": ", homonyms.count,
             " taxa share a name with another, and are told apart as ", homonyms.first, " is");
    }
    const std::array numbering{Numbering(std::move(collected[0]), crowdsage::Parallel(1), data.classes),
                               Numbering(std::move(collected[1]), crowdsage::Parallel(1), data.groups)};
    for (auto& [node, id] : ids_) {
        id = numbering[groups.count(node)].id(0, id) + static_cast<Key>(groups.count(node) * data.classes.size());
    }
}

std::vector<TaxonFinder::Meaning> TaxonFinder::take(const Names& labels, Dataset& data) {
    const std::vector<std::string> names = renamed(labels);
    std::vector<Match> found;
    std::map<std::size_t, std::vector<Match>> homonyms;
    for (const std::string& name : names) {
        std::vector<Match> candidates = matches(name);
        found.push_back(candidates.empty() ? add_unknown(name, labels, data.notes) : candidates[0]);
        candidates.size() > 1 ? void(homonyms[found.size() - 1] = std::move(candidates)) : keep(found.back().node);
    }
    for (auto& [label, candidates] : homonyms) {
        found[label] = choose(names[label], std::move(candidates));
    }
    hang_paths(labels, found);
    Examples counted_for_another;
    for (const Match& match : found) {
        keep(match.node);
        if (const std::string& name = names[&match - found.data()];
            match.node < listed_ && list_.nodes[match.node].vague && rank_ != 0 && !list_.is_plain) {
            options_.doubt("odd-names", data.notes,
                           {join(list_.file->name(), ": the label ", shown(name),
                                 " is no species and in no group, but would be a class")},
                           when(true, "skip it with ", option("no-vote", shown(name))));
        }
        if (!match.own && match.node < listed_) {
            counted_for_another.add(
                [&] { return join(shown(names[&match - found.data()]), " for ", shown(list_.name(match.node))); });
        }
    }
    if (counted_for_another.count > 0) {
        note(data.notes, "counted ", counted(counted_for_another.count, "label"),
             " for an accepted name, a species or a group, such as ", counted_for_another.first, "; ", option("rank"),
             " sets the rank of the classes");
    }
    keep_unnamed_leaves(data.notes);
    name_taxa(names, found, data);

    crowdsage::Taxonomy taxonomy(data.classes.size());
    while (taxonomy.groups() < data.groups.size()) {
        taxonomy.add_group();
    }
    for (const auto& [node, id] : ids_) {
        if (const Key parent = list_.nodes[node].parent; parent != no_key) {
            taxonomy.set_parent(data.taxon(id), data.taxon(ids_.at(parent)).group());
        }
    }
    data.evidence.grow({.classes = data.classes.size()});
    data.evidence.set_taxonomy(std::move(taxonomy));
    std::vector<Meaning> meanings;
    std::ranges::transform(found, std::back_inserter(meanings), [&](const Match& match) {
        return Meaning{ids_.at(match.node), match.vague, match.node < listed_,
                       match.node < listed_ || list_.nodes[match.node].parent != no_key};
    });
    return meanings;
}

Key TaxonFinder::find(const std::string& label) {
    std::vector<Key> nodes;
    std::ranges::transform(matches(label), std::back_inserter(nodes), &Match::node);
    for (const std::string& name :
         {label, ScientificName(label).unsure || options_.raw ? label : ScientificName(label).bare}) {
        nodes.push_back(added_.contains(name) ? added_[name] : no_key);
    }
    const auto kept = std::ranges::find_if(nodes, [&](Key node) { return ids_.contains(node); });
    return kept == nodes.end() ? no_key : ids_[*kept];
}

}  // namespace support
