#include "nvrtc/assembly.h"

#include <string>

namespace cuda_sim::nvrtc {
namespace {

struct Instruction {
  std::string_view instruction, output, input, function;
  int least_architecture;
};

constexpr Instruction kInstructions[] = {
    {"cvt.f32.f16", "\"=f\"", "\"h\"", "Widen<10>", 0},
    {"cvt.rn.f16.f32", "\"=h\"", "\"f\"", "Narrow<10>", 0},
    {"cvt.f32.bf16", "\"=f\"", "\"h\"", "Widen<7>", 90},
    {"cvt.rn.bf16.f32", "\"=h\"", "\"f\"", "Narrow<7>", 80},
    {"ex2.approx.ftz.f32", "\"=f\"", "\"f\"", "FlushedExp2", 0},
    {"rcp.approx.ftz.f32", "\"=f\"", "\"f\"", "FlushedReciprocal", 0},
};

// The text of a string literal without its quotes, its white space and the braces of a PTX scope.
std::string Squeeze(std::string_view literal) {
  std::string text;
  for (size_t at = 0; at < literal.size(); ++at) {
    if (literal.substr(at, 2) == "\\n" || literal.substr(at, 2) == "\\t") {
      ++at;
    } else if (std::string_view("\" \t{}").find(literal[at]) == literal.npos) {
      text += literal[at];
    }
  }
  return text;
}

}  // namespace

void RewriteAssembly(Tokens& tokens, size_t keyword, const Options& options, Log* log) {
  // The form is: asm volatile ( "text" : "=h" (output) : "f" (input) )
  const size_t open = keyword + 1 + tokens.Is(keyword + 1, {"volatile", "__volatile__"});
  const size_t first_colon = tokens.Find(open + 1, {":"}), output = first_colon + 2;
  const size_t second_colon = tokens.Next(output), input = second_colon + 2, close = tokens.Next(input);
  const bool two_operands = tokens.Is(open, {"("}) && tokens.Is(first_colon, {":"}) && tokens.Is(output, {"("}) &&
                            tokens.Is(second_colon, {":"}) && tokens.Is(input, {"("}) && tokens.Is(close, {")"});
  const std::string text = Squeeze(tokens.Join(open + 1, first_colon));
  for (const auto& [instruction, output_constraint, input_constraint, function, least_architecture] : kInstructions) {
    if (!two_operands || text != std::string(instruction) + "%0,%1;") continue;
    if (!tokens.Is(output - 1, {output_constraint}) || !tokens.Is(input - 1, {input_constraint})) continue;
    if (options.architecture < least_architecture) {
      return log->Error(tokens[keyword].place,
                        std::string(instruction) + " requires sm_" + std::to_string(least_architecture) + " or higher");
    }
    tokens.Erase(keyword, open);
    tokens.Erase(open + 1, output);
    tokens[second_colon].text = "=";
    tokens[input - 1].text = "::__cuda_sim::" + std::string(function);
    return;
  }
  log->Error(tokens[keyword].place,
             "the simulator cannot run inline assembly, other than a few single instructions. Put a C++ version under "
             "#ifdef __CUDA_SIM__");
}

}  // namespace cuda_sim::nvrtc
