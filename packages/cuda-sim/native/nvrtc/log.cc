#include "nvrtc/log.h"

#include <algorithm>
#include <cstdlib>

#include "nvrtc/files.h"
#include "nvrtc/sources.h"

namespace cuda_sim::nvrtc {
namespace {

struct Diagnostic {
  Place place;
  std::string_view severity, message;  // no severity on a line that only says where a template was used
};

// Reads `file:line:column: severity: message`, in which the file's name may hold colons and the column may be absent.
Diagnostic ParseDiagnostic(std::string_view text) {
  for (size_t colon = 0; (colon = text.find(':', colon + 1)) != text.npos;) {
    const size_t end = text.find_first_not_of("0123456789:", colon);
    if (end == text.npos || end < colon + 3 || text.substr(end - 1, 2) != ": ") continue;
    const Place place = {text.substr(0, colon), std::atoi(text.data() + colon + 1)};
    const std::string_view rest = text.substr(end + 1);
    for (const std::string_view severity : {"fatal error", "error", "warning", "note"}) {
      if (StartsWith(rest, std::string(severity) + ": ")) return {place, severity, rest.substr(severity.size() + 2)};
    }
    if (StartsWith(rest, " ")) return {place, "", rest};
  }
  return {};
}

bool IsUsers(Place place) { return place.line > 0 && !StartsWith(place.file, kBuiltinPrefix); }

std::string FirstQuoted(std::string_view message) {
  const size_t open = message.find_first_of("'\"");
  if (open == message.npos) return "";
  return std::string(message.substr(open + 1, message.find(message[open], open + 1) - open - 1));
}

// Something that is missing under a name like these may well exist on a GPU.
std::string Caveat(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (StartsWith(name, prefix)) return " (if it is one of CUDA's, the simulator does not model it)";
  }
  return "";
}

// The commonest mistakes get NVRTC's words, so that a test of a message passes on both.
std::string Reword(std::string_view message, std::string_view* severity) {
  const auto has = [&](std::string_view part) { return message.find(part) != message.npos; };
  if (has("was not declared in this scope") || has("use of undeclared identifier") || has("does not name a type") ||
      has("unknown type name") || has("' has not been declared")) {
    const std::string name = FirstQuoted(message);
    return "identifier \"" + name + "\" is undefined" +
           Caveat(name, {"__", "cuda", "nvcuda", "tex1D", "tex2D", "tex3D", "texCubemap", "surfCubemap"});
  }
  if (*severity == "fatal error") {
    *severity = "catastrophic error";
    const size_t missing = message.find(": No such file");
    if (missing != message.npos || has("file not found")) {
      const std::string name = missing != message.npos ? std::string(message.substr(0, missing)) : FirstQuoted(message);
      return "cannot open source file \"" + name + "\"" +
             Caveat(name, {"cuda", "cub/", "curand", "thrust/", "mma.h", "cooperative_groups/"});
    }
  }
  if (StartsWith(message, "expected ';'") || StartsWith(message, "expected ',' or ';'")) return "expected a \";\"";
  return std::string(message.substr(0, std::min(message.rfind(" [-W"), message.rfind(" [-f"))));
}

std::vector<std::string_view> Lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (size_t start = 0, end; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    lines.push_back(text.substr(start, end - start - (end > start && text[end - 1] == '\r')));
  }
  return lines;
}

}  // namespace

void Log::Translate(std::string_view output, bool succeeded) {
  std::vector<Diagnostic> diagnostics;
  for (const std::string_view line : Lines(output)) diagnostics.push_back(ParseDiagnostic(line));
  Place used_at;
  for (auto current = diagnostics.begin(); current != diagnostics.end(); ++current) {
    auto [place, severity, message] = *current;
    if (severity.empty() && IsUsers(place) && !IsUsers(used_at)) used_at = place;
    if (severity.empty() || severity == "note" || (severity == "warning" && !(warnings_ && IsUsers(place)))) continue;
    // An error inside a built-in template belongs to the line that used it: GCC names that before, Clang after.
    if (!IsUsers(place) && IsUsers(used_at)) place = used_at;
    for (auto next = current + 1; !IsUsers(place) && next != diagnostics.end() && next->severity != "error"; ++next) {
      if (next->severity == "note" && IsUsers(next->place)) place = next->place;
    }
    used_at = {};
    const std::string reworded = Reword(message, &severity);
    Add(place, severity, reworded);
  }
  if (!succeeded && !failed()) Fatal("nvrtc: error: the host compiler failed:\n" + std::string(output));
}

void Log::Add(Place place, std::string_view severity, const std::string& message) {
  errors_ += severity != "warning";
  text_ += std::string(place.file) + "(" + std::to_string(place.line) + "): " + std::string(severity) + ": " + message +
           "\n" + Excerpt(place, message) + "\n";
}

// The compiler's columns count in rewritten text, so the caret goes under the word that the message quotes.
std::string Log::Excerpt(Place place, const std::string& message) const {
  const auto header = std::find_if(program_.headers.begin(), program_.headers.end(),
                                   [&](const Source& source) { return source.name == place.file; });
  const std::string text = place.file == program_.main.name   ? program_.main.text
                           : header != program_.headers.end() ? header->text
                                                              : ReadFile(std::string(place.file)).value_or("");
  const std::vector<std::string_view> lines = Lines(text);
  if (place.line < 1 || static_cast<size_t>(place.line) > lines.size()) return "";
  const std::string_view line = lines[place.line - 1];
  const size_t indent = std::min(line.find_first_not_of(" \t"), line.size());
  const size_t word = line.find(FirstQuoted(message), indent);
  return "  " + std::string(line) + "\n  " + std::string(word == line.npos ? indent : word, ' ') + "^\n";
}

void Log::Fatal(const std::string& line) {
  fatal_ = true;
  text_ += line + "\n";
}

std::string Log::Finish() const {
  if (errors_ == 0) return text_;
  return text_ + std::to_string(errors_) + (errors_ == 1 ? " error" : " errors") +
         " detected in the compilation of \"" + program_.main.name + "\".\n";
}

}  // namespace cuda_sim::nvrtc
