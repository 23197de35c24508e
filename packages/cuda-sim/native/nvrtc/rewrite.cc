#include "nvrtc/rewrite.h"

#include <cctype>
#include <map>
#include <set>

#include "nvrtc/assembly.h"
#include "nvrtc/tokens.h"

namespace cuda_sim::nvrtc {
namespace {

class Rewriter {
 public:
  Rewriter(std::string_view preprocessed, const Options& options, Log* log)
      : tokens_(preprocessed), options_(options), log_(*log) {}

  std::string Run() {
    if (!options_.default_device) RefuseHostFunctions(0, tokens_.size());
    for (size_t index = 0; index < tokens_.size(); ++index) {
      if (tokens_.Is(index, {"{"})) shared_names_.emplace_back();
      if (tokens_.Is(index, {"}"}) && shared_names_.size() > 1) shared_names_.pop_back();
      if (tokens_.Is(index, {"decltype"})) RewriteTypeOfShared(index);
      if (tokens_.Is(index, {"__noinline__"}) && !tokens_.Is(index - 1, {"(", ","})) {
        replacements_[index] = "__attribute__((noinline))";
      }
      if (tokens_.Is(index, {"__global__"})) RewriteKernel(index);
      if (tokens_.Is(index, {"__shared__"})) RewriteShared(index);
      if (tokens_.Is(index, {"__device__", "__constant__", "__managed__"})) KeepVariable(index);
      if (tokens_.Is(index, {"while"})) RewriteWaitingLoop(index);
      if (tokens_.Is(index, {"asm", "__asm", "__asm__"})) RewriteAssembly(tokens_, index, options_, &log_);
      RefuseUnmodelled(index);
    }
    for (size_t index = 0; index < tokens_.size(); ++index) {
      if (tokens_.Is(index, {"__device__", "__host__", "__constant__", "__managed__"})) tokens_.Erase(index, index + 1);
      if (tokens_.Is(index, {"__launch_bounds__", "__cluster_dims__"})) tokens_.Erase(index, tokens_.Next(index + 1));
    }
    // Insertions wait until now, so that the braces and semicolons that carry them could still be recognized.
    for (const auto& [index, text] : replacements_) tokens_[index].text = text;
    return tokens_.Render();
  }

 private:
  size_t StartOfDeclaration(size_t index) const {
    while (index > 0 && !tokens_.Is(index - 1, {";", "{", "}", ":"})) --index;
    return index;
  }

  // Whether the token is a word that a bracketed argument follows, but which names no function.
  bool IsSpecifier(size_t index) const {
    return tokens_.Is(index, {"__attribute__", "alignas", "__launch_bounds__", "__cluster_dims__", "decltype",
                              "__typeof__", "noexcept", "throw"});
  }

  // The bracket that opens the parameters of the function declared between `first` and `end`, or 0.
  size_t FindParameters(size_t first, size_t end) const {
    size_t open = 0;
    for (size_t index = first; index < end && !(open && tokens_.Is(index, {"->", "requires"}));
         index = tokens_.Next(index)) {
      if (tokens_.Is(index, {"("}) && !IsSpecifier(index - 1)) open = index;
    }
    return open;
  }

  std::string ParametersWithoutDefaults(size_t open) const {
    std::string text;
    const size_t close = tokens_.Next(open) - 1;
    for (size_t index = open + 1; index < close;) {
      const size_t equals = std::min(tokens_.Find(index, {"="}), close);
      text += tokens_.Join(index, equals);
      index = tokens_.Find(equals, {","});
    }
    return text;
  }

  // The bracketed arguments of `specifier` in a declaration.
  std::string ArgumentsOf(std::string_view specifier, size_t first, size_t end) const {
    const size_t index = tokens_.Find(first, {specifier, "{"});
    return index < end ? tokens_.Join(index + 1, tokens_.Next(index + 1)) : "()";
  }

  // Puts a description of the kernel in its body, where its template parameters are known.
  void RewriteKernel(size_t keyword) {
    const size_t first = StartOfDeclaration(keyword), body = tokens_.Find(keyword, {"{", ";"});
    const size_t open = FindParameters(keyword, body);
    if (tokens_.IsWord(open - 1) &&
        tokens_.Is(open - 2, {"int", "unsigned", "long", "short", "char", "bool", "float", "double", "*"})) {
      log_.Error(tokens_[keyword].place, "a __global__ function must have a void return type");
    }
    tokens_.Erase(keyword, keyword + 1);
    if (!open || !tokens_.Is(body, {"{"})) return;
    replacements_[keyword] = "__attribute__((used))";
    replacements_[body] = std::string("{ __attribute__((used)) static constexpr ::__cuda_sim::KernelEntry ") +
                          kKernelMarker + " = ::__cuda_sim::Describe(static_cast<void (*)(" +
                          ParametersWithoutDefaults(open) + ")>(nullptr), ::__cuda_sim::LaunchBounds" +
                          ArgumentsOf("__launch_bounds__", first, body) + ", ::__cuda_sim::ClusterDims" +
                          ArgumentsOf("__cluster_dims__", first, body) + "); ";
  }

  // The host can read and write a static variable too, so the compiler must neither fold nor drop it.
  void KeepVariable(size_t keyword) {
    const size_t end = tokens_.Find(keyword, {"=", "{", ";"});
    const size_t open = FindParameters(keyword, end);
    // Brackets in a template's arguments, or around a number, hold no parameters.
    const bool function =
        open && !tokens_.Is(tokens_.Next(open), {">", ","}) && !std::isdigit(tokens_[open + 1].text[0]);
    if (function || tokens_.Is(keyword - 1, {"]"})) return;
    if (tokens_.Find(StartOfDeclaration(keyword), {"extern", "constexpr", "operator", "__shared__", ";"}) < end) return;
    replacements_[keyword] = "__attribute__((used))";
  }

  // The tokens that the declaration between `first` and `end` declares.
  std::vector<size_t> DeclaredNames(size_t first, size_t end) const {
    std::vector<size_t> names = {0};
    int angles = 0;
    size_t after_angles = first;
    for (size_t index = first; index < end; index = tokens_.Next(index)) {
      angles += tokens_.Is(index, {"<"}) - tokens_.Is(index, {">"});
      if (tokens_.Is(index, {">"})) after_angles = index + 1;
      if (angles > 0) continue;
      if (tokens_.Is(index, {","})) names.push_back(0);
      if (tokens_.Is(index, {"{"})) names.back() = 0;
      if (tokens_.IsWord(index) && !IsSpecifier(index)) names.back() = index;
      if (tokens_.Is(index, {"("}) && tokens_.Is(index + 1, {"*"}) && tokens_.IsWord(index + 2))
        names.back() = index + 2;
    }
    // A `<` that never closed was a comparison among a template's arguments.
    return angles > 0 && after_angles > first ? DeclaredNames(after_angles, end) : names;
  }

  // Makes the declaration a typedef, and each variable a reference into the executor's shared memory.
  void RewriteShared(size_t keyword) {
    const size_t first = StartOfDeclaration(keyword), end = tokens_.Find(keyword, {";", "="});
    const Place place = tokens_[keyword].place;
    if (tokens_.Is(end, {"="})) return log_.Error(place, "initializer not allowed for __shared__ variable");
    const bool dynamic = tokens_.Find(first, {"extern", ";"}) < end;
    for (size_t index = first; index < end; index = tokens_.Next(index)) {
      // The executor aligns every variable to 256 bytes.
      if (tokens_.Is(index, {"__attribute__", "alignas"}) && !tokens_.Is(index - 1, {"struct", "union"})) {
        tokens_.Erase(index, tokens_.Next(index + 1));
      }
      if (tokens_.Is(index, {"extern", "static", "__device__", "__shared__"})) tokens_.Erase(index, index + 1);
    }
    std::string references = ";";
    for (const size_t index : DeclaredNames(first, end)) {
      if (!index) return log_.Error(place, "the simulator does not model a __shared__ variable that has no name");
      const std::string name = tokens_[index].text, type = "__cuda_sim_type_" + name,
                        placeholder = kSharedMarker + name;
      tokens_[index].text = type;
      // An extern declaration may be repeated, and so may a typedef, but not a reference.
      if (!shared_names_.back().insert(name).second && dynamic) continue;
      if (!dynamic) references += " static char " + placeholder + "[sizeof(" + type + ")];";
      references += " static thread_local " + type + "& " + name + " = *(" + type + "*)::__cuda_sim::" +
                    (dynamic ? "launch.dynamic_shared;" : "services->shared_variable(" + placeholder + ");");
    }
    replacements_[keyword] = "typedef";
    if (tokens_.Is(end, {";"})) replacements_[end] = references;
  }

  // decltype must not see that a shared variable has become a reference.
  void RewriteTypeOfShared(size_t keyword) {
    if (!tokens_.Is(keyword + 1, {"("}) || !tokens_.Is(keyword + 3, {")"})) return;
    for (const std::set<std::string>& names : shared_names_) {
      if (!names.count(tokens_[keyword + 2].text)) continue;
      replacements_[keyword] = "::__cuda_sim::Declared<decltype";
      replacements_[keyword + 3] = ")>";
    }
  }

  // A loop with no body that counts nothing may be waiting for another thread or the host, so it makes way.
  void RewriteWaitingLoop(size_t keyword) {
    if (!tokens_.Is(keyword + 1, {"("})) return;
    const size_t body = tokens_.Next(keyword + 1);
    if (!tokens_.Is(body, {";"}) && !(tokens_.Is(body, {"{"}) && tokens_.Is(body + 1, {"}"}))) return;
    if (body == keyword + 4 && tokens_.Is(keyword + 2, {"0", "false"})) return;
    // Outside brackets, this may be a declaration, to which nothing can be added.
    if (tokens_.Is(tokens_.Find(keyword + 2, {"="}), {"="})) return;
    for (size_t index = keyword; index < body; ++index) {
      if (tokens_.Is(index, {"++", "--"})) return;
    }
    if (tokens_.Is(body, {";"}) && EndsDoLoop(keyword)) return;
    replacements_[keyword + 1] = "((";
    replacements_[body - 1] = ") && (__builtin_is_constant_evaluated() || (::__cuda_sim::Spin(), true)))";
  }

  // Whether `while` closes a do loop that has a body.
  bool EndsDoLoop(size_t keyword) const {
    for (size_t index = keyword; index-- > 0;) {
      if (!tokens_.Is(index, {"do"})) continue;
      const size_t end = tokens_.Is(index + 1, {"{"}) ? tokens_.Next(index + 1) : tokens_.Find(index, {";"}) + 1;
      if (end == keyword) return end > index + 3;
    }
    return false;
  }

  void RefuseUnmodelled(size_t index) {
    if (!options_.int128 && tokens_.Is(index, {"__int128", "__int128_t", "__uint128_t"}) &&
        !tokens_.Is(StartOfDeclaration(index), {"typedef", "using", "template", "static_assert"})) {
      log_.Error(tokens_[index].place, "128-bit integers need the flag --device-int128");
    }
    if (tokens_.Is(index, {"<<<"}) && !tokens_.Is(index - 1, {"operator"})) {
      log_.Error(tokens_[index].place, "the simulator does not model kernel launches from device code (<<<...>>>)");
    }
  }

  // NVRTC compiles no host code. This finds the usual case: a function in a namespace that lacks __device__.
  void RefuseHostFunctions(size_t first, size_t end) {
    while (first < end) {
      const size_t stop = tokens_.Find(first, {"{", ";"}), next = tokens_.Next(stop);
      const auto has = [&](std::initializer_list<std::string_view> words) {
        size_t index = first;
        while (index < stop && !tokens_.Is(index, words)) index = tokens_.Next(index);
        return index < stop;
      };
      const size_t open = FindParameters(first, stop);
      if (tokens_.Is(stop, {"{"}) && (has({"namespace"}) || (has({"extern"}) && stop == first + 2))) {
        RefuseHostFunctions(stop + 1, next - 1);
      } else if (open && has({"__device__", "__global__"})) {
        device_functions_.insert(tokens_[open - 1].text);
      } else if (open && tokens_.Is(stop, {"{"}) && tokens_.IsWord(first) &&
                 !has({"=", "::", "struct", "class", "union", "enum", "sizeof", "requires"}) &&
                 !device_functions_.count(tokens_[open - 1].text)) {
        log_.Error(tokens_[open - 1].place,
                   "function \"" + tokens_[open - 1].text +
                       "\" is a host function, and host functions are not allowed in JIT mode. Mark it __device__, or "
                       "compile with -default-device");
      }
      first = next;
    }
  }

  Tokens tokens_;
  const Options& options_;
  Log& log_;
  std::map<size_t, std::string> replacements_;
  std::set<std::string> device_functions_;
  // For each scope that is open, outermost first.
  std::vector<std::set<std::string>> shared_names_{1};
};

}  // namespace

std::string Rewrite(std::string_view preprocessed, const Options& options, Log* log) {
  return Rewriter(preprocessed, options, log).Run();
}

}  // namespace cuda_sim::nvrtc
