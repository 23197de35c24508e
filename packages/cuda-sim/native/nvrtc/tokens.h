#pragma once

#include <deque>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "nvrtc/log.h"

namespace cuda_sim::nvrtc {

// The user's part of a preprocessed program, as tokens that can be edited without moving any to another line.
class Tokens {
 public:
  struct Token {
    std::string text;
    Place place;
    size_t start = 0, end = 0;  // in the preprocessed text
  };

  explicit Tokens(std::string_view preprocessed);

  size_t size() const { return tokens_.size(); }
  // An empty token past either end.
  Token& operator[](size_t index) { return index < size() ? tokens_[index] : (outside_ = {}); }

  bool Is(size_t index, std::initializer_list<std::string_view> choices) const;
  bool IsWord(size_t index) const;
  // The token after this one, or after the whole group if it opens a bracket.
  size_t Next(size_t index) const;
  // The first of `choices` from `index` on, outside brackets. It stops at a bracket that closes an outer group.
  size_t Find(size_t index, std::initializer_list<std::string_view> choices) const;

  std::string Join(size_t first, size_t end) const;
  void Erase(size_t first, size_t end);
  std::string Render() const;

 private:
  size_t ReadDirective(size_t at, Place* place);

  const std::string_view source_;
  std::deque<std::string> files_;
  std::vector<Token> tokens_;
  std::vector<size_t> after_closing_;  // for each opening bracket
  Token outside_;
};

}  // namespace cuda_sim::nvrtc
