#include "support/unicode.hpp"

#include <algorithm>
#include <array>

namespace support {
namespace {

/// A combining mark, and pairs of a letter and that letter with the mark.
struct Accent {
    char32_t mark;
    std::u32string_view pairs;
};

// The Unicode Character Database's canonical compositions for Latin, modern Greek, Cyrillic and kana.
constexpr std::array<Accent, 27> accents{{
    {0x0300, U"AÀEÈIÌOÒUÙaàeèiìoòuùÜǛüǜNǸnǹЕЀИЍеѐиѝĒḔēḕŌṐōṑWẀwẁÂẦâầĂẰăằÊỀêềÔỒôồƠỜơờƯỪưừYỲyỳ"},
    {0x0301,
     U"AÁEÉIÍOÓUÚYÝaáeéiíoóuúyýCĆcćLĹlĺNŃnńRŔrŕSŚsśZŹzźÜǗüǘGǴgǵÅǺåǻÆǼæǽØǾøǿ¨΅ΑΆΕΈΗΉΙΊΟΌΥΎΩΏϊΐαάεέηήιίϋΰ"
     U"οόυύωώϒϓГЃКЌгѓкќÇḈçḉĒḖēḗÏḮïḯKḰkḱMḾmḿÕṌõṍŌṒōṓPṔpṕŨṸũṹWẂwẃÂẤâấĂẮăắÊẾêếÔỐôốƠỚơớƯỨưứ"},
    {0x0302, U"AÂEÊIÎOÔUÛaâeêiîoôuûCĈcĉGĜgĝHĤhĥJĴjĵSŜsŝWŴwŵYŶyŷZẐzẑẠẬạậẸỆẹệỌỘọộ"},
    {0x0303, U"AÃNÑOÕaãnñoõIĨiĩUŨuũVṼvṽÂẪâẫĂẴăẵEẼeẽÊỄêễÔỖôỗƠỠơỡƯỮưữYỸyỹ"},
    {0x0304, U"AĀaāEĒeēIĪiīOŌoōUŪuūÜǕüǖÄǞäǟȦǠȧǡÆǢæǣǪǬǫǭÖȪöȫÕȬõȭȮȰȯȱYȲyȳИӢиӣУӮуӯGḠgḡḶḸḷḹṚṜṛṝ"},
    {0x0306, U"AĂaăEĔeĕGĞgğIĬiĭOŎoŏUŬuŭУЎИЙийуўЖӁжӂАӐаӑЕӖеӗȨḜȩḝẠẶạặ"},
    {0x0307, U"CĊcċEĖeėGĠgġIİZŻzżAȦaȧOȮoȯBḂbḃDḊdḋFḞfḟHḢhḣMṀmṁNṄnṅPṖpṗRṘrṙSṠsṡŚṤśṥŠṦšṧṢṨṣṩTṪtṫWẆwẇXẊxẋYẎyẏſẛ"},
    {0x0308,
     U"AÄEËIÏOÖUÜaäeëiïoöuüyÿYŸΙΪΥΫιϊυϋϒϔЕЁІЇеёіїАӒаӓӘӚәӛЖӜжӝЗӞзӟИӤиӥОӦоӧӨӪөӫЭӬэӭУӰуӱЧӴчӵЫӸыӹHḦhḧÕṎõṏŪṺ"
     U"ūṻWẄwẅXẌxẍtẗ"},
    {0x0309, U"AẢaảÂẨâẩĂẲăẳEẺeẻÊỂêểIỈiỉOỎoỏÔỔôổƠỞơởUỦuủƯỬưửYỶyỷ"},
    {0x030A, U"AÅaåUŮuůwẘyẙ"},
    {0x030B, U"OŐoőUŰuűУӲуӳ"},
    {0x030C, U"CČcčDĎdďEĚeěLĽlľNŇnňRŘrřSŠsšTŤtťZŽzžAǍaǎIǏiǐOǑoǒUǓuǔÜǙüǚGǦgǧKǨkǩƷǮʒǯjǰHȞhȟ"},
    {0x030F, U"AȀaȁEȄeȅIȈiȉOȌoȍRȐrȑUȔuȕѴѶѵѷ"},
    {0x0311, U"AȂaȃEȆeȇIȊiȋOȎoȏRȒrȓUȖuȗ"},
    {0x031B, U"OƠoơUƯuư"},
    {0x0323, U"BḄbḅDḌdḍHḤhḥKḲkḳLḶlḷMṂmṃNṆnṇRṚrṛSṢsṣTṬtṭVṾvṿWẈwẉZẒzẓAẠaạEẸeẹIỊiịOỌoọƠỢơợUỤuụƯỰưựYỴyỵ"},
    {0x0324, U"UṲuṳ"},
    {0x0325, U"AḀaḁ"},
    {0x0326, U"SȘsșTȚtț"},
    {0x0327, U"CÇcçGĢgģKĶkķLĻlļNŅnņRŖrŗSŞsşTŢtţEȨeȩDḐdḑHḨhḩ"},
    {0x0328, U"AĄaąEĘeęIĮiįUŲuųOǪoǫ"},
    {0x032D, U"DḒdḓEḘeḙLḼlḽNṊnṋTṰtṱUṶuṷ"},
    {0x032E, U"HḪhḫ"},
    {0x0330, U"EḚeḛIḬiḭUṴuṵ"},
    {0x0331, U"BḆbḇDḎdḏKḴkḵLḺlḻNṈnṉRṞrṟTṮtṯZẔzẕhẖ"},
    {0x3099,
     U"かがきぎくぐけげこごさざしじすずせぜそぞただちぢつづてでとどはばひびふぶへべほぼうゔゝゞ"
     U"カガキギクグケゲコゴサザシジスズセゼソゾタダチヂツヅテデトドハバヒビフブヘベホボウヴワヷ"
     U"ヰヸヱヹヲヺヽヾ"},
    {0x309A, U"はぱひぴふぷへぺほぽハパヒピフプヘペホポ"},
}};

constexpr char32_t byte_order_mark = 0xFEFF;

constexpr bool within(char32_t code, char32_t low, char32_t high) noexcept {
    return code >= low && code <= high;
}

constexpr bool is_no_break_space(char32_t code) noexcept {
    return code == 0xA0 || code == 0x202F;
}

/// The one character that stands for these two, or 0.
char32_t compose(char32_t letter, char32_t mark) noexcept {
    // Hangul syllables are numbered by their leading consonant, vowel and final consonant.
    if (within(letter, 0x1100, 0x1112) && within(mark, 0x1161, 0x1175)) {
        return 0xAC00 + ((letter - 0x1100) * 21 + (mark - 0x1161)) * 28;
    }
    if (within(letter, 0xAC00, 0xD7A3) && (letter - 0xAC00) % 28 == 0 && within(mark, 0x11A8, 0x11C2)) {
        return letter + (mark - 0x11A7);
    }
    for (const Accent& accent : accents) {
        for (std::size_t i = 0; accent.mark == mark && i < accent.pairs.size(); i += 2) {
            if (accent.pairs[i] == letter) {
                return accent.pairs[i + 1];
            }
        }
    }
    return 0;
}

char32_t lower(char32_t code) noexcept {
    if (within(code, 'A', 'Z') || (within(code, 0xC0, 0xDE) && code != 0xD7) || within(code, 0x391, 0x3AB) ||
        within(code, 0x410, 0x42F)) {
        return code + 0x20;
    }
    if (within(code, 0x100, 0x137) || within(code, 0x14A, 0x177)) {
        return code | 1U;
    }
    if (within(code, 0x139, 0x148) || within(code, 0x179, 0x17E)) {
        return code + code % 2;
    }
    return within(code, 0x400, 0x40F) ? code + 0x50 : code;
}

template <class Visit>
void for_each_character(std::string_view text, const Visit& visit) {
    while (!text.empty()) {
        const Character next = first_character(text);
        visit(next.size > 0 ? next.code : U'\uFFFD');
        text.remove_prefix(std::max<std::size_t>(next.size, 1));
    }
}

}  // namespace

Character first_character(std::string_view text) noexcept {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) {
        return {lead, 1};
    }
    const std::size_t size = lead >= 0xF0 ? 4 : (lead >= 0xE0 ? 3 : 2);
    if (lead < 0xC2 || lead > 0xF4 || text.size() < size) {
        return {};
    }
    char32_t code = lead & (0x7FU >> size);
    for (std::size_t i = 1; i < size; ++i) {
        const auto byte = static_cast<unsigned char>(text[i]);
        if ((byte & 0xC0U) != 0x80U) {
            return {};
        }
        code = code << 6U | (byte & 0x3FU);
    }
    constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
    return within(code, smallest[size], 0x10FFFF) && !within(code, 0xD800, 0xDFFF) ? Character{code, size}
                                                                                   : Character{};
}

void append_utf8(std::string& text, char32_t code) {
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    unsigned following = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
    text += static_cast<char>(0xFF80U >> following | code >> (6 * following));
    while (following-- > 0) {
        text += static_cast<char>(0x80U | (code >> (6 * following) & 0x3FU));
    }
}

bool needs_normalising(char32_t code) noexcept {
    return is_no_break_space(code) || code == byte_order_mark || within(code, 0x300, 0x331) ||
           within(code, 0x1161, 0x11C2) || within(code, 0x3099, 0x309A);
}

std::u32string characters(std::string_view text) {
    std::u32string codes;
    for_each_character(text, [&](char32_t code) { codes.push_back(code); });
    return codes;
}

std::string normalise(std::string_view utf8) {
    std::string text;
    text.reserve(utf8.size());
    char32_t last = 0;
    std::size_t last_begin = 0;
    for_each_character(utf8, [&](char32_t code) {
        if (code == byte_order_mark) {
            return;
        }
        if (const char32_t joined = needs_normalising(code) ? compose(last, code) : 0; joined != 0) {
            text.resize(last_begin);
            code = joined;
        }
        last = is_no_break_space(code) ? U' ' : code;
        last_begin = text.size();
        append_utf8(text, last);
    });
    return text;
}

std::string fold(std::string_view utf8) {
    std::string text;
    for_each_character(utf8, [&](char32_t code) {
        if (code > ' ' && code != 0x3000 && !within(code, 0x2000, 0x200B)) {
            append_utf8(text, lower(within(code, 0xFF01, 0xFF5E) ? code - 0xFEE0 : code));
        }
    });
    return text;
}

}  // namespace support
