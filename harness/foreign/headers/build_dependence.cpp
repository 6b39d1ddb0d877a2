#include "harness/foreign/headers/build_dependence.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "harness/foreign/tokens.h"

namespace kfcheck {
namespace {

using Identifiers = std::set<std::string_view>;

/// The words and signs up to the end of a directive, which a backslash can put off.
std::vector<std::string_view> takeDirective(const char*& at, const char* end) {
  const char* stop = at;
  for (char last = '#'; stop < end && (*stop != '\n' || last == '\\'); ++stop) {
    last = *stop == '\r' ? last : *stop;
  }
  std::vector<std::string_view> words;
  for (std::string_view word; !(word = takeToken(at, stop)).empty();) {
    words.push_back(word);
  }
  return words;
}

/// Something at namespace scope.
struct Declaration {
  Identifiers declares;
  /// With the words of the conditions round it.
  Identifiers uses;
};

class DeclarationReader {
 public:
  void read(std::string_view text) {
    const char* at = text.begin();
    for (std::string_view last, token; !(token = takeToken(at, text.end())).empty(); last = token) {
      if (token == "#") {
        readDirective(takeDirective(at, text.end()));
      } else {
        readToken(last, token);
      }
    }
    finish(open_);
  }

  std::vector<Declaration> declarations;

 private:
  void finish(Declaration& declaration) {
    for (const Identifiers& condition : conditions_) {
      declaration.uses.insert(condition.begin(), condition.end());
    }
    declarations.push_back(std::exchange(declaration, {}));
  }

  void readDirective(const std::vector<std::string_view>& words) {
    const std::string_view kind = words.empty() ? "" : words[0];
    if (kind == "define" && words.size() > 1) {
      Declaration macro{{words[1]}, {words.begin(), words.end()}};
      finish(macro);
    } else if (kind.starts_with("if")) {
      conditions_.emplace_back(words.begin(), words.end());
    } else if (kind.starts_with("elif") && !conditions_.empty()) {
      conditions_.back().insert(words.begin(), words.end());
    } else if (kind == "endif" && !conditions_.empty()) {
      // The condition may lie inside a declaration.
      if (!open_.uses.empty()) {
        open_.uses.merge(conditions_.back());
      }
      conditions_.pop_back();
    }
  }

  void readToken(std::string_view last, std::string_view token) {
    const bool isEnumerator = depth_ == 1 && open_.uses.contains("enum");
    const bool endsValue = token == ";" && open_.uses.contains("=");
    const bool endsName = !endsValue && token.size() == 1 && token.find_first_of("(={}[:;,") == 0;
    if ((depth_ == 0 || isEnumerator) && endsName && !last.empty() && isNameCharacter(last[0]) &&
        std::isdigit(static_cast<unsigned char>(last[0])) == 0) {
      open_.declares.insert(last);
    }
    open_.uses.insert(token);
    const bool opensNamespace = token == "{" && depth_ == 0 && open_.uses.contains("namespace");
    if ((token == "(" || token == "{") && !opensNamespace) {
      ++depth_;
    } else if (token == ")" || token == "}") {
      depth_ = std::max(0, depth_ - 1);
    }
    if (depth_ == 0 && (token == ";" || token == "}" || opensNamespace)) {
      finish(open_);
    }
  }

  Declaration open_;
  std::vector<Identifiers> conditions_;
  int depth_ = 0;
};

std::vector<Declaration> declarationsIn(std::span<const std::string> texts) {
  DeclarationReader reader;
  std::for_each(texts.begin(), texts.end(), [&](const std::string& text) { reader.read(text); });
  return reader.declarations;
}

}  // namespace

bool dependsOnBuild(std::span<const std::string> texts, std::span<const std::string> declarations) {
  // The last two are the shim's.
  Identifiers ofBuild{"MAX_MSG_COUNT",  "__MIX_CORE_AIC_RATION__", "__NPU_ARCH__",
                      "__CCE_AICORE__", "TOTAL_UB_SIZE",           "MIX_NUM"};
  const auto usesBuild = [&](const Declaration& declaration) {
    return std::any_of(ofBuild.begin(), ofBuild.end(),
                       [&](std::string_view name) { return declaration.uses.contains(name); });
  };
  std::vector<Declaration> rest = declarationsIn(declarations);
  for (auto next = rest.begin(); (next = std::find_if(rest.begin(), rest.end(), usesBuild)) != rest.end();) {
    ofBuild.merge(next->declares);
    rest.erase(next);
  }
  const std::vector<Declaration> own = declarationsIn(texts);
  return std::any_of(own.begin(), own.end(), usesBuild);
}

}  // namespace kfcheck
