#include "support/text/text_file.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <crowdsage/core/parallel.hpp>
#include <cstdio>
#include <filesystem>
#include <numeric>

#include "support/shards/texts.hpp"

namespace support {
namespace {

/// The first bytes of tables that are not text.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> other_formats{
    {{"\xD0\xCF\x11\xE0", "an Excel workbook"}, {"PAR1\x15", "a Parquet file"}, {"ARROW1", "a Feather or Arrow file"}}};

bool is_ascii(std::string_view bytes) noexcept {
    return (std::accumulate(bytes.begin(), bytes.end(), char{0}, std::bit_or<char>()) & 0x80) == 0;
}

/// By the byte order mark, or else by the zero that UTF-16 puts beside each ASCII character.
std::string utf16_or_auto(std::string_view bytes) {
    const std::string_view start = bytes.substr(0, 256);
    if (start.starts_with({"\xFF\xFE\0\0", 4}) || start.starts_with({"\0\0\xFE\xFF", 4})) {
        return "utf-32";
    }
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
        return start[0] == '\xFF' ? "utf-16le" : "utf-16be";
    }
    const bool wide = std::ranges::count(start, '\0') > std::ssize(start) / 8;
    return wide ? (start.find('\0') % 2 == 1 ? "utf-16le" : "utf-16be") : "auto";
}

}  // namespace

TextFile::TextFile(const std::string& path, const ReadOptions& options, Notes& notes)
    : Source(path == "-" ? "standard input" : path) {
    std::error_code error;
    if (options.shards.shards() > 1 && (path == "-" || std::filesystem::is_other(path, error))) {
        refuse(name(), ": several processes cannot share a stream; save it as a file that all of them can read");
    }
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
        path == "-" ? ::fdopen(::dup(STDIN_FILENO), "r") : std::fopen(path.c_str(), "r"), std::fclose);
    if (!file) {
        refuse_with_errno(name(), "read");
    }
    read(::fileno(file.get()));
    if (const auto sizes = options.shards.gather(std::vector{text_.size()}); sizes.front() != text_.size()) {
        refuse(name(), ": it has ", sizes.front(), " bytes for the first process and ", text_.size(),
               " for another; all must see the same file");
    }
    for (const auto& [signature, format] : other_formats) {
        if (text_.starts_with(signature)) {
            refuse(name(), ": this is ", format, "; save it as CSV");
        }
    }
    if (!is_numpy()) {
        decode(options, notes);
    }
}

void TextFile::read(int descriptor) {
    struct stat status {};
    const bool whole_file =
        ::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && ::lseek(descriptor, 0, SEEK_CUR) == 0;
    const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
    for (const auto enable :
         {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_zstd, archive_read_support_format_zip_streamable, archive_read_support_format_tar,
          archive_read_support_format_raw, archive_read_support_format_empty}) {
        enable(reader.get());
    }
    const auto checked = [&](std::ptrdiff_t result) {
        const char* const cause = archive_error_string(reader.get());
        return result >= 0 ? result
                           : (refuse(name(), ": cannot read: ", cause != nullptr ? cause : "it is damaged"), 0);
    };
    std::string bytes;
    std::string block(std::size_t{1} << 16U, '\0');
    checked(archive_read_open_fd(reader.get(), descriptor, block.size()));
    for (archive_entry* entry = nullptr; checked(archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
        if (whole_file && archive_format(reader.get()) == ARCHIVE_FORMAT_RAW &&
            archive_filter_count(reader.get()) == 1) {
            const auto size = static_cast<std::size_t>(status.st_size);
            char* const start = static_cast<char*>(::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0));
            if (start == MAP_FAILED) {  // NOLINT(performance-no-int-to-ptr): the system's own macro.
                refuse_with_errno(name(), "read");
            }
            storage_ = {start, [size](void* mapped) { ::munmap(mapped, size); }};
            text_ = {start, size};
            release = [start, size, page = ::sysconf(_SC_PAGESIZE)](std::string_view part) {
                const std::ptrdiff_t before = (part.data() - start) % page;
                if (size > std::size_t{1} << 24U) {  // For a small file the call costs more than it saves.
                    ::madvise(start + (part.data() - start) - before, part.size() + before, MADV_DONTNEED);
                }
            };
            return;
        }
        const std::string_view member = archive_entry_pathname(entry) != nullptr ? archive_entry_pathname(entry) : "";
        if (member.starts_with("__MACOSX/") || member.ends_with('/')) {
            continue;
        }
        if (!bytes.empty()) {
            refuse(name(), ": this is an Excel workbook or an archive of several files, such as ", shown(member),
                   "; save the table as CSV, or unpack it");
        }
        std::size_t unbroken = 0;  // A stream that never ends a cell must not fill the memory.
        while (const std::size_t count = checked(archive_read_data(reader.get(), block.data(), block.size()))) {
            const std::string_view fresh(block.data(), count);
            bytes += fresh;
            unbroken = fresh.find_first_of("\n\r,;\t") == nowhere ? unbroken + fresh.size() : 0;
            if (unbroken > 4 * max_cell_bytes && !bytes.starts_with("\x93NUMPY")) {
                refuse(name(), ": a cell is longer than the limit of ", max_cell_bytes, " bytes");
            }
        }
    }
    own(std::move(bytes));
}

void TextFile::decode(const ReadOptions& options, Notes& notes) {
    const bool marked = text_.starts_with("\uFEFF");
    text_.remove_prefix(marked ? 3 : 0);
    const std::string encoding = options.encoding == "auto" ? utf16_or_auto(text_) : options.encoding;
    // Most files need no change, which the processes and their threads can tell from a range of lines each.
    constexpr std::size_t grain = std::size_t{1} << 21U;
    const Communicator& shards = options.shards;
    const std::size_t ranges = text_.size() / grain + 1;
    const std::size_t skipped = part_start(ranges, shards.shard(), shards);
    std::atomic<bool> plain = encoding == "auto" || encoding == "utf-8";
    const auto check = [&](std::size_t range, std::size_t /*worker*/) {
        const std::size_t begin = (skipped + range) * grain;
        const std::size_t end = std::min(begin + grain, text_.size());
        const std::size_t first = begin == 0 ? 0 : std::min(text_.substr(0, end).find('\n', begin), end);
        const std::string_view part = text_.substr(first, first == end ? 0 : text_.find('\n', end) - first);
        if (plain && !is_ascii(part) && (first_invalid(part) != nowhere || respelled(part))) {
            plain = false;
        }
    };
    crowdsage::Parallel(options.threads).for_blocks(part_start(ranges, shards.shard() + 1, shards) - skipped, check);
    if (!shards.any(!plain)) {
        return;
    }
    if (!marked && encoding != "auto" && encoding != "utf-8") {
        convert(encoding);
    } else if (const std::size_t invalid = first_invalid(text_); invalid != nowhere) {
        if (marked || encoding != "auto" || std::ranges::any_of(characters(text_), [](auto c) { return c > 127; })) {
            refuse_at(invalid, "this line is not UTF-8, unlike the rest of the file; save it all as UTF-8, ",
                      "or give ", option("encoding", "windows-1252"), " if that is what it is");
        }
        note(notes, place(invalid), " is not UTF-8, so the file is read as Windows-1252; ",
             "save any other encoding as UTF-8");
        convert("windows-1252");
    }
    if (std::optional<std::string> text = respelled(text_)) {
        own(std::move(*text));
    }
}

void TextFile::convert(const std::string& encoding) {
    std::string text(3 * text_.size(), '\0');
    char* from = const_cast<char*>(text_.data());  // iconv does not write there.
    char* to = text.data();
    std::size_t unread = text_.size();
    std::size_t room = text.size();
    iconv_t converter = ::iconv_open("utf-8", encoding.c_str());
    ::iconv(converter, &from, &unread, &to, &room);
    ::iconv_close(converter);
    own(text.substr(0, text.size() - room));
    if (unread > 0) {
        refuse_at(text_.size(), "this line is not ", encoding, "; save the file as UTF-8");
    }
}

}  // namespace support
