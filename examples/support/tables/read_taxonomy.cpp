// A taxonomy, with a row for each link (label,parent) or for each path (species,genus,family).

#include "support/tables/table.hpp"

namespace support {

Rows<LinkRow> read_taxonomy(const std::string& path, Reading& reading) {
    Rows<LinkRow> links;
    if (path.empty()) {
        return links;
    }
    const Table table(reading.open(path), taxonomy_schema, reading);
    Columns ranks = table[Role::label];
    ranks.insert(ranks.end(), table[Role::parent].begin(), table[Role::parent].end());
    // A path may skip a rank, or repeat a name where a group has one member.
    const bool is_path = ranks.size() > 2 || (ranks.size() == 2 && !table.keys[ranks[1]].starts_with("parent"));
    table.read(links, [&](Cells cells, RowParser& parser, std::uint32_t at, std::vector<LinkRow>& rows) {
        LinkRow link{no_key, no_key, 0, at};
        for (const std::size_t column : ranks) {
            const Key node =
                is_skip(trim(table.cell(cells, column))) ? no_key : parser.label(table.cell(cells, column));
            if (node == no_key || (node == link.label && is_path)) {
                ++link.gap;
                continue;
            }
            link.parent = node;
            rows.push_back(link.label == no_key ? LinkRow{node, no_key, 0, at} : link);
            link = {node, no_key, 0, at};
        }
    });
    if (table.names.size() > ranks.size()) {
        note(reading.notes, table.file->name(), ": read ",
             first_few(ranks, " under ", [&](std::size_t rank) { return table.listed({rank}); }),
             ", and no other column; --columns taxon=NAME,parent=NAME,... chooses others");
    }
    bool has_parent = ranks.empty();
    links.for_each([&](const LinkRow& link) { has_parent = has_parent || link.parent != no_key; });
    if (!has_parent) {
        warn(reading.notes, table.file->name(), " puts nothing under a parent");
    }
    return links;
}

}  // namespace support
