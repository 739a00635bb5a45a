// Reads a taxonomy. A row hangs under the parent that it names by id or by name, or else under the path in its columns
// of ranks. Paths tell equal names apart.

#include "support/taxa/checklist.hpp"

#include <unordered_map>

#include "support/tables/table.hpp"
#include "support/taxa/scientific_name.hpp"

namespace support {
namespace {

constexpr std::array<std::string_view, 22> rank_words{
    "",
    "subspecies variety subvariety form forma subform issf intergrade domestic infrahybrid cultivar infraspecificname "
    "group(*",
    "species hybrid",
    "complex speciesaggregate aggregate series",
    "subsection",
    "section",
    "subgenus",
    "genus",
    "subtribe",
    "tribe",
    "subfamily",
    "family",
    "superfamily",
    "infraorder",
    "suborder",
    "order order1",
    "superorder",
    "subclass",
    "class",
    "superclass subphylum",
    "phylum division",
    "kingdom domain"};
static_assert(rank_words[genus_rank] == "genus");

constexpr std::string_view id_links =
    "parentnameusageid > parenttaxonid > parentid > parentkey > ancestry > ancestorids > reportas";
constexpr std::string_view path_columns =
    "species section subgenus genus subtribe tribe subfamily family superfamily infraorder suborder order order1 "
    "superorder "
    "subclass class superclass subphylum phylum division kingdom domain subgroup group subcategory category "
    "supercategory coarse coarselabel";
const std::string parent_columns =
    join(id_links, " > parent parentlabel parentname parenttaxon > parentnameusage > ", path_columns);

const Schema taxonomy_schema{
    FileKind::taxonomy,
    {{Role::label, "taxon",
      "label taxon child > scientificname > sciname > canonicalname > taxonname > subspecies > species ~ name node "
      "class "
      "classname classid labelid fine finelabel > specificepithet > genus"},
     {Role::parent, "parent", parent_columns}},
    {{Role::id, "id", "taxonid > id > taxonkey > usagekey > key > speciescode"},
     {Role::code, "code", "id > speciescode > code"},
     {Role::rank, "rank", "taxonrank > rank"},
     {Role::accepted, "accepted",
      "acceptednameusageid > acceptedscientificname > acceptedtaxonid > acceptedtaxonkey > acceptedid > "
      "acceptednameusage > acceptedname > accepted > synonymof"},
     {Role::status, "status", "taxonomicstatus > status > isactive > active"},
     {Role::common, "common",
      "vernacularname > commonname > primarycomname > comname > englishname > preferredcommonname"}}};

bool is_placeholder(std::string_view name) {
    return (name.find("edis") != nowhere || name.find("ssigned") != nowhere || name.ends_with("nplaced")) &&
           (column_key(name).find("incertaesedis") != nowhere ||
            fits("unassigned notassigned unplaced", column_key(name)));
}

class Builder {
public:
    Builder(const Table& table, Checklist& list)
        : table_(table), list_(list), nodes_(list.nodes), path_(table[Role::parent]) {
        const std::string& first = table.keys[path_[0]];
        if (path_.size() == 1 && rank_of(first) == 0) {
            link_ = path_[0];
            by_id_ = fits(id_links, first) || first.ends_with("id");
            path_ = by_id_ ? match(path_columns, table.keys).columns : Columns();
            std::erase(path_, table[Role::label][0]);
        }
        const auto names_rank = [&](const auto& row) { return rank_of(column_key(row[table[Role::rank][0]])) != 0; };
        rank_ = table.has(Role::rank) && std::ranges::any_of(table.sample, names_rank) ? table[Role::rank][0] : nowhere;
        std::erase_if(path_, [&](std::size_t column) {  // In eBird's list, `category` is the kind of row.
            const auto is_kind = [&](const auto& row) { return fits("species spuh issf slash", fold(row[column])); };
            return table.keys[column] == "category" && std::ranges::any_of(table.sample, is_kind) &&
                   (rank_ = column) != nowhere;
        });
        list.is_plain = rank_ == nowhere && !table.has(Role::accepted) && !(by_id_ && table.has(Role::id));
    }

    void build() {
        table_.scan([&](Cells cells, std::size_t offset) { return read_row(cells, offset), true; });
        follow_links();
        follow_paths();
        for (Checklist::Node& node : nodes_) {
            Key& parent = node.parent;
            for (std::size_t hops = 0; parent != no_key && (nodes_[parent].accepted != no_key || nodes_[parent].vague);
                 ++hops) {
                parent = hops > max_taxonomy_depth
                             ? no_key
                             : (nodes_[parent].accepted != no_key ? nodes_[parent].accepted : nodes_[parent].parent);
            }
        }
        check_depths();
        for (Key node = 0; node < nodes_.size(); ++node) {
            place_by_name(node);
        }
        const auto name = [&](std::size_t column) { return table_.listed({column}); };
        if (table_.names.size() > path_.size() + (link_ == nowhere ? 1 : 2)) {
            note(table_.reading.notes, table_.file->name(), ": read ", name(table_[Role::label][0]), " under ",
                 link_ == nowhere ? first_few(path_, " under ", name) : name(link_),
                 rank_ != nowhere ? ", with the ranks in " + name(rank_) : "",
                 table_.has(Role::accepted) ? ", with synonyms by " + name(table_[Role::accepted][0]) : "",
                 list_.is_plain ? ", and no other column" : "", "; ", option("columns", "taxon=NAME,parent=NAME,..."),
                 " chooses others");
        }
    }

private:
    /// The cells of a node's row that name other nodes.
    struct Row {
        Key parent, accepted;
        bool is_synonym;
    };

    Key key(std::string_view cell) { return is_skip(cell) ? no_key : list_.texts.add(cell); }

    void read_row(Cells cells, std::size_t offset) {
        const auto text = [&](std::size_t column) {
            std::string_view cell = trim(table_.cell(cells, column));
            cell = !table_.quoted && cell.size() > 1 && cell[0] == '"' && cell.back() == '"'
                       ? cell.substr(1, cell.size() - 2)
                       : cell;
            cell.remove_prefix(cell.starts_with('\'') && !table_.reading.options.raw && needs_apostrophe(cell) ? 1 : 0);
            return is_skip(cell) || (is_placeholder(cell) && (!by_id_ || column != table_[Role::label][0])) ? "" : cell;
        };
        const auto of = [&](Role role) { return table_.has(role) ? text(table_[role][0]) : ""; };
        // A row without a name of its own is that of its lowest rank.
        std::size_t own = table_[Role::label][0];
        for (std::size_t step = 0; step <= path_.size() && text(own).empty(); ++step) {
            own = step < path_.size() ? path_[step] : (by_id_ ? nowhere : link_);
        }
        if (text(own).empty()) {
            return;
        }
        const Key node = list_.add(text(own), no_key, offset);
        const auto [kind, is_new] = kinds_.try_emplace(std::string(text(rank_)));
        kind->second = is_new ? rank_of(column_key(kind->first)) : kind->second;
        const std::string status = fold(of(Role::status));
        Checklist::Node& added = nodes_[node];
        added.rank = rank_ != nowhere
                         ? kind->second
                         : (own == table_[Role::label][0] && link_ != nowhere ? 0 : rank_of(table_.keys[own]));
        added.vague = added.vague || kind->first == "spuh" || kind->first == "slash" || is_placeholder(text(own));
        const bool is_synonym = status.find("synonym") != nowhere || status == "misapplied";
        added.weak = is_synonym || fits("doubtful unchecked f false", status);
        added.names[Checklist::id] = key(of(Role::id));
        const std::string_view author = authors_.empty() ? "" : text(authors_[0]);
        const bool has_code = table_.has(Role::code) && table_[Role::code] != table_[Role::id];
        added.names[Checklist::code] =
            key(has_code || author.empty() ? std::string(of(Role::code)) : join(text(own), " ", author));
        added.names[Checklist::common] = key(of(Role::common));
        std::string_view parent = own == link_ ? "" : text(link_);
        if (by_id_ && fits("ancest*", table_.keys[link_])) {  // Such as "1/10" or "[1, 10]".
            parent = parent.substr(0, parent.find_last_of("0123456789") + 1);
            parent.remove_prefix(parent.find_last_not_of("0123456789") + 1);
        }
        rows_.push_back({key(parent), key(of(Role::accepted)), is_synonym});
        for (const std::size_t column : path_) {
            // eBird writes a family as "Anatidae (Ducks, Geese, and Waterfowl)".
            const std::string_view cell = column == own ? "" : text(column);
            cells_.push_back(key(list_.is_plain ? cell : cell.substr(0, cell.find(" ("))));
            if (table_.keys[column] == "genus" && !cell.empty() && text(own)[0] >= 'a' &&
                text(own).find(' ') == nowhere) {
                added.names[Checklist::code] = key(join(cell, " ", text(own)));  // The row has only an epithet.
            }
        }
    }

    void follow_links() {
        tsl::robin_map<Key, Key> by_name, by_id;
        for (Key node = 0; node < rows_.size(); ++node) {
            const Key first = by_name.try_emplace(nodes_[node].names[Checklist::written], node).first->second;
            by_id.try_emplace(nodes_[node].names[table_.has(Role::id) ? Checklist::id : Checklist::written], node);
            nodes_[node].accepted =
                first != node && link_ != nowhere && !(table_.has(Role::id) && !list_.is_plain) ? first : no_key;
        }
        const auto find = [&](Key cell, bool prefer_id) {
            const auto named = by_name.find(cell);
            const auto numbered = by_id.find(cell);
            return cell == no_key ? no_key
                                  : (numbered != by_id.end() && (prefer_id || named == by_name.end())
                                         ? numbered->second
                                         : (named != by_name.end() ? named->second : no_key));
        };
        const bool accepted_by_id =
            table_.has(Role::accepted) && fits("*id *key", table_.keys[table_[Role::accepted][0]]);
        for (Key node = 0; node < rows_.size(); ++node) {
            const auto [parent_cell, accepted_cell, is_synonym] = rows_[node];
            Key parent = find(parent_cell, by_id_);
            if (parent == no_key && parent_cell != no_key && path_.empty()) {
                parent = by_name[parent_cell] = list_.add(list_.texts.name(parent_cell), no_key, nodes_[node].offset);
            }
            const Key own = nodes_[node].accepted == no_key ? node : nodes_[node].accepted;
            if (parent != no_key && (parent != own || (!by_id_ && table_.keys[link_].starts_with("parent")))) {
                if (nodes_[own].parent != no_key && nodes_[own].parent != parent) {
                    table_.file->refuse_at(nodes_[node].offset, shown(list_.name(own)), " has the parent ",
                                           shown(list_.name(parent)), " here and ",
                                           shown(list_.name(nodes_[own].parent)), " on ",
                                           table_.file->position(nodes_[own].offset),
                                           "; each may have one, unless ids or columns of ranks tell two apart");
                }
                nodes_[own].parent = parent;
            }
            // The Catalogue of Life puts a synonym under its accepted name.
            Key accepted = is_synonym && !table_.has(Role::accepted) && parent != no_key &&
                                   nodes_[parent].rank <= nodes_[node].rank
                               ? parent
                               : find(accepted_cell, accepted_by_id);
            // GBIF gives a synonym the path of its accepted name, which need have no row.
            const bool has_species = is_synonym && !path_.empty() && table_.keys[path_[0]] == "species";
            const Key name = accepted_cell != no_key && !accepted_by_id
                                 ? accepted_cell
                                 : (has_species ? cells_[node * path_.size()] : no_key);
            accepted = accepted == no_key ? find(name, false) : accepted;
            if (accepted == no_key && name != no_key && name != nodes_[node].names[Checklist::bare]) {
                const Key synonym = list_.add(list_.texts.name(name), no_key, nodes_[node].offset);
                std::swap(nodes_[synonym].names, nodes_[node].names);
                nodes_[synonym].accepted = by_name[name] = node;
                nodes_[synonym].weak = true;
                nodes_[node].weak = false;
            } else if (accepted != no_key && accepted != own) {
                nodes_[node].accepted = accepted;
                nodes_[node].weak = true;
            }
            if ((parent != no_key || path_.empty()) && nodes_[node].accepted == no_key) {
                placed_.emplace(nodes_[node].names[Checklist::bare], node);
            }
        }
    }

    /// The one node of this name whose place fits under a parent, which may skip some of its ranks.
    Key find_under(Key name, Key parent) const {
        Key found = no_key;
        for (auto [entry, end] = placed_.equal_range(name); entry != end; ++entry) {
            const Key above = nodes_[entry->second].parent;
            if (above == parent) {
                return entry->second;
            }
            const bool fits = above == no_key ? !list_.holds(entry->second, parent) : list_.holds(parent, above);
            found = fits ? (found == no_key ? entry->second : text_key) : found;
        }
        return found == text_key ? no_key : found;
    }

    /// Puts a node, or a new one for the name, under a parent unless one is there. Returns the node that stands for it.
    Key place(Key name, Key parent, Rank rank, std::size_t offset, Key node = no_key) {
        const bool repeats = parent != no_key && nodes_[parent].names[Checklist::bare] == name;
        Key same = repeats ? parent : find_under(name, parent);
        if (node != no_key && same != no_key && !repeats && same < rows_.size() &&
            nodes_[same].names != nodes_[node].names) {
            same = no_key;  // Two rows differ in their authors or ids.
        }
        if (same == no_key) {
            same = node != no_key ? node : list_.add(list_.texts.name(name), parent, offset);
            placed_.emplace(name, same);
        } else if (node != no_key) {
            nodes_[node].accepted = same;
        }
        nodes_[same].parent = nodes_[same].parent == no_key && same != parent ? parent : nodes_[same].parent;
        nodes_[same].rank = nodes_[same].rank == 0 ? rank : nodes_[same].rank;
        return same;
    }

    /// Goes down rank by rank. Within one, rows that skip fewer ranks come first, so that the others can join them.
    void follow_paths() {
        std::vector<Key> open, above(rows_.size(), no_key), gaps(rows_.size());
        for (Key node = 0; node < rows_.size() && !path_.empty(); ++node) {
            open.insert(open.end(), nodes_[node].parent == no_key && nodes_[node].accepted == no_key ? 1 : 0, node);
        }
        for (std::size_t step = path_.size() + 1; step-- > 0;) {
            const Rank rank = step > 0 ? rank_of(table_.keys[path_[step - 1]]) : 0;
            const auto cell = [&](Key node) { return step > 0 ? cells_[node * path_.size() + step - 1] : no_key; };
            const auto ends_here = [&](Key node) { return step == 0 || (rank != 0 && rank == nodes_[node].rank); };
            std::ranges::stable_sort(open, {}, [&](Key node) { return std::pair(gaps[node], !ends_here(node)); });
            for (const Key node : open) {
                const Checklist::Node row = nodes_[node];
                if (ends_here(node) && (row.vague || (step == 0 && row.rank > species_rank && rank_ != nowhere &&
                                                      link_ == nowhere && row.rank != genus_rank))) {
                    nodes_[node].vague = true;  // Without a column for its rank, nothing says what lies under it.
                    nodes_[node].parent = above[node];
                } else if (ends_here(node)) {
                    place(row.names[Checklist::bare], above[node], row.rank, row.offset, node);
                } else if (cell(node) != no_key) {
                    above[node] = place(cell(node), above[node], rank, row.offset);
                }
                gaps[node] = cell(node) == no_key ? gaps[node] + 1 : 0;
            }
            std::erase_if(open, ends_here);
        }
    }

    void check_depths() const {
        for (auto node = static_cast<Key>(nodes_.size()); node-- > 0;) {
            if (const Key parent = nodes_[node].parent; parent != no_key && list_.holds(node, parent)) {
                table_.file->refuse_at(nodes_[node].offset, shown(list_.name(node)), " cannot go under ",
                                       shown(list_.name(parent)), ", which it is or contains; that makes a cycle");
            }
        }
        for (Key node = 0; node < nodes_.size(); ++node) {
            if (!list_.holds(no_key, node)) {
                table_.file->refuse_at(nodes_[node].offset, "with ", shown(list_.name(node)),
                                       " the taxonomy is deeper than the limit of ", max_taxonomy_depth, " groups");
            }
        }
    }

    /// A scientific name tells its own rank, its species and its genus, where the file leaves those out.
    void place_by_name(Key node) {
        const Checklist::Node own = nodes_[node];
        const ScientificName name(own.accepted == no_key && own.rank <= species_rank ? list_.name(node) : "");
        if (own.rank == subspecies_rank && !name.within.empty() &&
            (own.parent == no_key || nodes_[own.parent].rank != species_rank)) {
            const ScientificName species(name.within);  // Clements has groups such as "Anas crecca crecca/nimia".
            const Key above =
                own.parent == no_key ? no_key : place(key(species.genus()), own.parent, genus_rank, own.offset);
            nodes_[node].parent = place(key(species.species()), above, species_rank, own.offset);
        }
        if (name.words < 2 || own.vague) {
            return;
        }
        // "Tomato leaf mold" under "Tomato" has the form too, so without ranks it takes a species that the file has.
        const Key genus = key(name.genus());
        const bool has_ranks = !list_.is_plain && own.rank != 0;
        const bool is_plausible =
            name.words == 2 || list_.name(node).find('.') != nowhere || placed_.contains(key(name.species()));
        bool latin = has_ranks;
        for (Key above = own.parent; above != no_key; above = nodes_[above].parent) {
            const bool is_genus = nodes_[above].names[Checklist::bare] == genus;
            latin = latin || (is_genus && link_ == nowhere && nodes_[above].rank == genus_rank && own.rank != 0) ||
                    (is_plausible && (is_genus || fits("*idae *aceae", list_.name(above))));
            nodes_[above].rank = is_genus && latin && nodes_[above].rank == 0 ? genus_rank : nodes_[above].rank;
        }
        if (!latin) {
            return;
        }
        const Rank rank = nodes_[node].rank =
            rank_ != nowhere && own.rank != 0 ? own.rank : (name.words > 2 ? subspecies_rank : species_rank);
        const auto is_below = [&](Rank highest) {
            return nodes_[node].parent != no_key && nodes_[nodes_[node].parent].rank <= highest &&
                   nodes_[nodes_[node].parent].rank != 0;
        };
        if (rank_ != nowhere && own.parent != no_key && nodes_[own.parent].rank > genus_rank) {
            nodes_[node].parent = place(genus, own.parent, genus_rank, own.offset);
        }
        if (rank == subspecies_rank && name.words > 2 && !is_below(species_rank)) {
            nodes_[node].parent = place(key(name.species()), nodes_[node].parent, species_rank, own.offset);
        }
    }

    const Table& table_;
    Checklist& list_;
    std::vector<Checklist::Node>& nodes_;
    Columns path_;                // From the lowest rank up.
    std::size_t link_ = nowhere;  // The column of the parent.
    bool by_id_ = false;          // Whether the parent's column has ids.
    std::size_t rank_ = nowhere;
    Columns authors_ = match("scientificnameauthorship authorship", table_.keys).columns;
    std::vector<Row> rows_;   // The first nodes are the rows'.
    std::vector<Key> cells_;  // By row and step of the path.
    std::unordered_map<std::string, Rank> kinds_;
    std::unordered_multimap<Key, Key> placed_;  // The nodes that have their place, by their bare names.
};

}  // namespace

Rank rank_of(const std::string& word) {
    return static_cast<Rank>(
               std::ranges::find_if(rank_words, [&](std::string_view words) { return fits(words, word); }) -
               rank_words.begin()) %
           rank_words.size();
}

Key Checklist::add(std::string_view name, Key parent, std::size_t offset) {
    const ScientificName parsed(name);
    const Key own = texts.add(name);
    const bool stays = parsed.vague || (is_plain && parsed.unsure) || parsed.bare == name;
    nodes.push_back({{own, stays ? own : texts.add(parsed.bare), no_key, no_key, no_key},
                     parent,
                     no_key,
                     offset,
                     0,
                     false,
                     parsed.vague});
    return static_cast<Key>(nodes.size() - 1);
}

Checklist read_checklist(const File& file, Reading& reading) {
    Checklist list;
    if (file) {
        const Table table(file, taxonomy_schema, reading);
        list.file = table.file;
        if (!table.names.empty()) {
            Builder(table, list).build();
        }
    }
    return list;
}

}  // namespace support
