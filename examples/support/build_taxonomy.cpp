#include "support/inputs.hpp"

namespace support {

crowdsage::Taxonomy build_taxonomy(const Rows<LinkRow>& links, const Dataset& data) {
    crowdsage::Taxonomy taxonomy(data.classes.size());
    while (taxonomy.groups() < data.groups.size()) {
        taxonomy.add_group();
    }
    const auto name = [&](Key id) { return shown(data.name(data.taxon(id))); };
    // The nearest rank that any row gives is the parent. A row that skips it must name one of its ancestors.
    std::vector<const LinkRow*> rows;
    links.for_each([&](const LinkRow& row) { rows.insert(rows.end(), row.parent != no_key ? 1 : 0, &row); });
    std::ranges::stable_sort(rows, {}, &LinkRow::gap);
    std::vector<const LinkRow*> first_rows(data.classes.size() + data.groups.size());
    for (const LinkRow* row : rows) {
        if (first_rows[row->label] != nullptr) {
            continue;
        }
        const crowdsage::Taxon child = data.taxon(row->label);
        const crowdsage::GroupId parent = data.taxon(row->parent).group();
        std::size_t depth = taxonomy.rank(child);
        for (auto above = parent; above != crowdsage::no_group; above = taxonomy.parent(above)) {
            ++depth;
        }
        if (taxonomy.contains(child, parent)) {
            refuse(links.place(*row), ": ", name(row->label), " cannot go under ", name(row->parent),
                   ", which it is or contains; that makes a cycle");
        } else if (depth > max_taxonomy_depth) {
            refuse(links.place(*row), ": with ", name(row->label), " the taxonomy is deeper than the limit of ",
                   max_taxonomy_depth, " groups");
        }
        taxonomy.set_parent(child, parent);
        first_rows[row->label] = row;
    }
    for (const LinkRow* row : rows) {
        const LinkRow& first = *first_rows[row->label];
        const bool skips = row->gap > first.gap && taxonomy.contains(data.taxon(row->parent), data.taxon(first.parent));
        if (row->parent != first.parent && !skips) {
            refuse(links.place(*row), ": ", name(row->label), " has the parent ", name(row->parent), " here and ",
                   name(first.parent), " on ", links.line(first, *row), "; each may have one");
        }
    }
    return taxonomy;
}

}  // namespace support
