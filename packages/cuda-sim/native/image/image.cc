#include "image/image.h"

#include <cstdint>
#include <cstdlib>

#include "cuda_sim/abi.h"
#include "image/digest.h"

namespace cuda_sim {
namespace {

constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

std::string ToBase64(std::string_view bytes) {
  std::string text;
  uint32_t pending = 0;
  int count = 0;
  for (unsigned char byte : bytes) {
    pending = pending << 8 | byte;
    for (count += 8; count >= 6; count -= 6) text += kAlphabet[pending >> (count - 6) & 63];
  }
  if (count > 0) text += kAlphabet[pending << (6 - count) & 63];
  return text;
}

std::string FromBase64(std::string_view text) {
  std::string bytes;
  uint32_t pending = 0;
  int count = 0;
  for (char letter : text) {
    pending = pending << 6 | (kAlphabet.find(letter) & 63);
    if ((count += 6) >= 8) bytes += static_cast<char>(pending >> (count -= 8));
  }
  return bytes;
}

// Removes and returns what comes before the next `separator`.
std::string_view Take(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(part.size() < text.size() ? part.size() + 1 : part.size());
  return part;
}

size_t TakeNumber(std::string_view& line) { return std::strtoull(std::string(Take(line, ' ')).c_str(), nullptr, 10); }

std::string Line(const char* directive, const std::string& symbol, const std::vector<size_t>& numbers) {
  std::string line = directive + (" " + symbol);
  for (size_t number : numbers) line += " " + std::to_string(number);
  return line + "\n";
}

}  // namespace

std::string EncodeImage(const Image& image) {
  std::string body = ".target sm_" + std::to_string(image.architecture) + (image.cubin ? " cubin\n" : " ptx\n");
  // Programs list a module's contents by reading its PTX, so the same declarations are here. The loader skips them.
  for (const auto& kernel : image.kernels) body += ".visible .entry " + kernel.symbol + "();\n";
  for (const auto& global : image.globals) {
    body += ".global .align 1 .b8 " + global.symbol + "[" + std::to_string(global.size) + "];\n";
  }
  for (const auto& variable : image.shared) body += Line("@shared", variable.symbol, {variable.address, variable.size});
  for (const auto& global : image.globals) body += Line("@global", global.symbol, {global.address, global.size});
  for (const auto& kernel : image.kernels) {
    std::vector<size_t> numbers = kernel.shared;
    numbers.insert(numbers.begin(), {kernel.function, kernel.entry});
    body += Line("@kernel", kernel.symbol, numbers);
  }
  body += "@code " + ToBase64(image.library) + "\n";
  return std::string(kImageMagic) + std::to_string(__cuda_sim::kAbiVersion) + " " + Digest(body) + "\n" + body;
}

std::string DecodeImage(std::string_view text, Image* image) {
  if (text.substr(0, kImageMagic.size()) != kImageMagic) return "it is not one of the simulator's images";
  text.remove_prefix(kImageMagic.size());
  std::string_view header = Take(text, '\n');
  if (TakeNumber(header) != __cuda_sim::kAbiVersion) return "another version of the simulator compiled it";
  // A caller that dropped the final zero byte may have anything behind the last line.
  const size_t end = text.find('\n', text.find("\n@code ") + 1);
  if (end != std::string_view::npos) text = text.substr(0, end + 1);
  if (header != Digest(text)) return "it is damaged or cut short";

  while (!text.empty()) {
    std::string_view line = Take(text, '\n');
    const std::string_view directive = Take(line, ' ');
    std::string word(Take(line, ' '));
    if (directive == ".target") {
      image->architecture = std::atoi(word.c_str() + word.find('_') + 1);
      image->cubin = line == "cubin";
    } else if (directive == "@code") {
      image->library = FromBase64(word);
    } else if (directive == "@kernel") {
      image->kernels.push_back({word, TakeNumber(line), TakeNumber(line), {}});
      while (!line.empty()) image->kernels.back().shared.push_back(TakeNumber(line));
    } else if (directive == "@shared" || directive == "@global") {
      (directive == "@shared" ? image->shared : image->globals).push_back({word, TakeNumber(line), TakeNumber(line)});
    }
  }
  return "";
}

}  // namespace cuda_sim
