#include "support/text/text_file.hpp"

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

using std::string_view_literals::operator""sv;

/// The first bytes of files that are not text.
constexpr std::array<std::pair<std::string_view, std::string_view>, 6> other_formats{{
    {"PK\x03\x04", "an Excel workbook or a zip archive, such as .npz; save or unpack it as CSV or .npy"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook; save it as CSV"},
    {"\x1F\x8B", "compressed with gzip; unpack it, or pipe it in with zcat and give - as the file"},
    {"PAR1\x15", "a Parquet file; export it as CSV"},
    {"\xFF\xFE\0\0"sv, "UTF-32 text; save it as UTF-8"},
    {"\0\0\xFE\xFF"sv, "UTF-32 text; save it as UTF-8"},
}};

bool is_ascii(std::string_view bytes) noexcept {
    return (std::accumulate(bytes.begin(), bytes.end(), char{0}, std::bit_or<char>()) & 0x80) == 0;
}

/// By the byte order mark, or else by the zero that UTF-16 puts beside each ASCII character.
std::string utf16_or_auto(std::string_view bytes) {
    const std::string_view start = bytes.substr(0, 256);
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
    for (const auto& [signature, advice] : other_formats) {
        if (text_.starts_with(signature)) {
            refuse(name(), ": this is ", advice);
        }
    }
    if (!is_numpy()) {
        decode(options, notes);
    }
}

std::size_t TextFile::line(std::size_t offset) const noexcept {
    std::size_t line = 1;
    for (std::size_t i = 0; i < std::min(offset, text_.size()); ++i) {
        line += text_[i] == '\n' || (text_[i] == '\r' && text_.substr(i + 1, 1) != "\n") ? 1 : 0;
    }
    return line;
}

void TextFile::release(std::size_t begin, std::size_t end) const noexcept {
    if (mapped_ && text_.size() > std::size_t{1} << 24U) {  // For a small file the call costs more than it saves.
        const std::size_t first = begin - begin % static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
        ::madvise(static_cast<char*>(storage_.get()) + first, end - first, MADV_DONTNEED);
    }
}

void TextFile::own(std::string text) {
    const auto owned = std::make_shared<std::string>(std::move(text));
    text_ = *owned;
    storage_ = owned;
    mapped_ = false;
}

void TextFile::read(int descriptor) {
    struct stat status {};
    if (::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && ::lseek(descriptor, 0, SEEK_CUR) == 0) {
        const auto size = static_cast<std::size_t>(status.st_size);
        void* const address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        mapped_ = address != MAP_FAILED;  // NOLINT(performance-no-int-to-ptr): the system's own macro.
        if (mapped_) {
            storage_ = {address, [size](void* mapped) { ::munmap(mapped, size); }};
            text_ = {static_cast<const char*>(address), size};
            return;
        }
    }
    std::string bytes;
    std::string block(std::size_t{1} << 16U, '\0');
    std::size_t unbroken = 0;  // A stream that never ends a cell must not fill the memory.
    for (std::ptrdiff_t count = 0; (count = ::read(descriptor, block.data(), block.size())) != 0;) {
        if (count < 0) {
            refuse_with_errno(name(), "read");
        }
        const std::string_view fresh(block.data(), count);
        bytes += fresh;
        unbroken = fresh.find_first_of("\n\r,;\t") == nowhere ? unbroken + fresh.size() : 0;
        if (unbroken > 4 * max_cell_bytes && !bytes.starts_with("\x93NUMPY")) {
            refuse(name(), ": a cell is longer than the limit of ", max_cell_bytes, " bytes");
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
                      "or give --encoding windows-1252 if that is what it is");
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
