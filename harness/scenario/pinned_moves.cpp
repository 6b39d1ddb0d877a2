#include "harness/scenario/pinned_moves.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "harness/scenario/scenario.h"
#include "harness/scenario/text/toml_reader.h"

namespace kfcheck {
namespace {

constexpr std::array<std::string_view, 3> kPipeSuffixes{".mte2", ".mte3", ".fix"};
constexpr std::string_view kEvictSuffix = ".evict@";
constexpr std::string_view kPieceSuffix = ".piece";
constexpr int64_t kMostMoves = 1'000'000;

std::optional<uint32_t> numberAfter(std::string_view text, std::string_view prefix, int64_t most) {
  const std::optional<int64_t> number =
      text.starts_with(prefix) ? parseInteger(text.substr(prefix.size())) : std::nullopt;
  return number && *number >= 0 && *number <= most ? std::optional(static_cast<uint32_t>(*number)) : std::nullopt;
}

std::optional<PinnedMove> moveNamed(std::string_view word) {
  const std::string_view actor = word.substr(0, word.find('.'));
  const std::string_view suffix = word.substr(actor.size());
  const auto* core = std::find_if(kCores.begin(), kCores.end(), [&](CoreId id) { return name(id) == actor; });
  if (core == kCores.end()) {
    return std::nullopt;
  }
  if (const auto* pipe = std::find(kPipeSuffixes.begin(), kPipeSuffixes.end(), suffix); pipe != kPipeSuffixes.end()) {
    return PinnedMove{MoveKind::Land, *core, static_cast<uint32_t>(pipe - kPipeSuffixes.begin())};
  }
  if (const std::optional<uint32_t> offset = numberAfter(suffix, kEvictSuffix, UINT32_MAX)) {
    return PinnedMove{MoveKind::Evict, *core, *offset};
  }
  if (const std::optional<uint32_t> piece = numberAfter(suffix, kPieceSuffix, kMostPieces - 1)) {
    return PinnedMove{MoveKind::LandPiece, *core, *piece};
  }
  return suffix.empty() ? std::optional(PinnedMove{MoveKind::Run, *core}) : std::nullopt;
}

std::vector<PinnedMove> readMoveList(const TomlValue* list) {
  std::vector<PinnedMove> moves;
  std::istringstream text(list != nullptr ? list->text() : "");
  for (std::string word; text >> word;) {
    const size_t star = std::min(word.find('*'), word.size());
    const std::optional<PinnedMove> move = moveNamed(word.substr(0, star));
    const std::optional<uint32_t> times = star == word.size() ? 1 : numberAfter(word.substr(star), "*", INT32_MAX);
    if (!move || !times) {
      list->fail(
          fmt::format("'{}' is no move; moves look like aiv0, aic*3, aic.fix, aiv1.piece0 and aic.evict@0x40", word));
    }
    if (std::ssize(moves) + *times > kMostMoves) {
      list->fail(fmt::format("more than {} moves", kMostMoves));
    }
    moves.insert(moves.end(), *times, *move);
  }
  return moves;
}

std::string wordFor(PinnedMove move) {
  switch (move.kind) {
    case MoveKind::Land:
      return fmt::format("{}{}", name(move.core), kPipeSuffixes.at(move.index));
    case MoveKind::Evict:
      return fmt::format("{}{}{:#x}", name(move.core), kEvictSuffix, move.index);
    case MoveKind::LandPiece:
      return fmt::format("{}{}{}", name(move.core), kPieceSuffix, move.index);
    default:
      return std::string(name(move.core));
  }
}

std::string printMoveList(std::string_view key, const std::vector<PinnedMove>& moves) {
  constexpr size_t kWidth = 100;
  std::string text;
  size_t lineStart = 0;
  for (auto first = moves.begin(); first != moves.end();) {
    const auto end = std::find_if(first, moves.end(), [&](PinnedMove move) { return move != *first; });
    const bool wraps = text.size() - lineStart > kWidth;
    lineStart = wraps ? text.size() : lineStart;
    text += text.empty() || wraps ? "\n" : " ";
    text += end - first == 1 ? wordFor(*first) : fmt::format("{}*{}", wordFor(*first), end - first);
    first = end;
  }
  return moves.empty() ? "" : fmt::format(R"(, {} = """{}""")", key, text);
}

}  // namespace

void readPinnedMoves(const TomlTable& keys, Schedule& into) {
  into.moves = readMoveList(keys.find("moves"));
  into.loop = readMoveList(keys.find("loop"));
  keys.integer("split_posts", INT32_MIN, INT32_MAX, into.splitPosts);
  if (into.splitPosts != 0 && into.splitPosts != 32 && into.splitPosts != 64) {
    keys.required("split_posts").fail("a post can be split into pieces of 64 or 32 bytes");
  }
}

std::string printPinnedMoves(const Schedule& schedule) {
  return (schedule.splitPosts != 0 ? fmt::format(", split_posts = {}", schedule.splitPosts) : "") +
         printMoveList("moves", schedule.moves) + printMoveList("loop", schedule.loop);
}

}  // namespace kfcheck
