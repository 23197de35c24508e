#include "nvrtc/tokens.h"

#include <algorithm>
#include <cstdlib>

#include "nvrtc/sources.h"

namespace cuda_sim::nvrtc {
namespace {

bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }
bool IsWordPart(char letter) {
  return IsDigit(letter) || ((letter | 32) >= 'a' && (letter | 32) <= 'z') || letter == '_' || letter == '$' ||
         (letter & 128);
}

size_t EndOfLine(std::string_view text, size_t at) { return std::min(text.find('\n', at), text.size()); }

size_t EndOfToken(std::string_view text, size_t at) {
  const char first = text[at];
  size_t end = at + 1;
  if (first == '"' || first == '\'') {
    while (end < text.size() && text[end] != first && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  if (IsWordPart(first)) {
    while (end < text.size() && (IsWordPart(text[end]) || (IsDigit(first) && (text[end] == '\'' || text[end] == '.'))))
      ++end;
    if (text.substr(end - 1, 2) != "R\"" || end - at > 3) return end;
    const std::string closing = ")" + std::string(text.substr(end + 1, text.find('(', end) - end - 1)) + "\"";
    return std::min(text.find(closing, end), text.size() - closing.size()) + closing.size();
  }
  for (const std::string_view symbol : {"<<<", "::", "->", "==", "!=", "<=", ">=", "++", "--", "<<"}) {
    if (StartsWith(text.substr(at), symbol)) return at + symbol.size();
  }
  return end;
}

}  // namespace

Tokens::Tokens(std::string_view preprocessed) : source_(preprocessed) {
  Place place;
  for (size_t at = 0; at < source_.size();) {
    if (source_[at] == '#' && (at == 0 || source_[at - 1] == '\n')) {
      at = ReadDirective(at, &place);
    } else if (source_[at] == '\n' || source_[at] == ' ' || source_[at] == '\t' || source_[at] == '\r') {
      place.line += source_[at++] == '\n';
    } else if (StartsWith(place.file, kBuiltinPrefix)) {
      at = EndOfLine(source_, at);
    } else {
      const size_t end = EndOfToken(source_, at);
      const std::string_view text = source_.substr(at, end - at);
      tokens_.push_back({std::string(text), place, at, end});
      place.line += static_cast<int>(std::count(text.begin(), text.end(), '\n'));
      at = end;
    }
  }
  after_closing_.assign(size(), size());
  std::vector<size_t> open;
  for (size_t index = 0; index < size(); ++index) {
    if (Is(index, {"(", "[", "{"})) open.push_back(index);
    if (!Is(index, {")", "]", "}"}) || open.empty()) continue;
    after_closing_[open.back()] = index + 1;
    open.pop_back();
  }
}

// Follows `# line "file"`, and passes over any other directive.
size_t Tokens::ReadDirective(size_t at, Place* place) {
  const size_t end = EndOfLine(source_, at);
  const std::string_view line = source_.substr(at, end - at);
  // Clang would read its argument, in which macros have not been expanded.
  if (StartsWith(line, "#pragma unroll")) tokens_.push_back({" ", *place, at, end});
  if (line.size() < 3 || !IsDigit(line[2]) || line.find('"') == line.npos) return end;
  std::string& file = files_.emplace_back();
  for (size_t index = line.find('"') + 1; index < line.rfind('"'); ++index) {
    const bool escaped = line[index] == '\\', octal = escaped && IsDigit(line[index + 1]);
    file += octal ? static_cast<char>(std::strtol(std::string(line.substr(index + 1, 3)).c_str(), nullptr, 8))
                  : line[index + escaped];
    index += octal ? 3 : escaped;
  }
  *place = {file, std::atoi(line.data() + 2) - 1};
  return end;
}

bool Tokens::Is(size_t index, std::initializer_list<std::string_view> choices) const {
  return index < size() && std::find(choices.begin(), choices.end(), tokens_[index].text) != choices.end();
}

bool Tokens::IsWord(size_t index) const {
  return index < size() && IsWordPart(tokens_[index].text[0]) && !IsDigit(tokens_[index].text[0]);
}

size_t Tokens::Next(size_t index) const { return Is(index, {"(", "[", "{"}) ? after_closing_[index] : index + 1; }

size_t Tokens::Find(size_t index, std::initializer_list<std::string_view> choices) const {
  while (index < size() && !Is(index, choices) && !Is(index, {")", "]", "}"})) index = Next(index);
  return std::min(index, size());
}

std::string Tokens::Join(size_t first, size_t end) const {
  std::string text;
  for (size_t index = first; index < std::min(end, size()); ++index) {
    if (index > first && tokens_[index].start != tokens_[index - 1].end) text += ' ';
    text += tokens_[index].text;
  }
  return text;
}

void Tokens::Erase(size_t first, size_t end) {
  for (size_t index = first; index < std::min(end, size()); ++index) tokens_[index].text = " ";
}

std::string Tokens::Render() const {
  std::string text;
  size_t copied = 0;
  for (const Token& token : tokens_) {
    text.append(source_.substr(copied, token.start - copied)).append(token.text);
    copied = token.end;
  }
  return text.append(source_.substr(copied));
}

}  // namespace cuda_sim::nvrtc
