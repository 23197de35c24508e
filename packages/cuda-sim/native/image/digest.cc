#include "image/digest.h"

namespace cuda_sim {

std::string Digest(std::string_view bytes) {
  __extension__ using Wide = unsigned __int128;
  constexpr Wide kPrime = Wide{1} << 88 | 0x13b;
  Wide hash = Wide{0x6c62272e07bb0142} << 64 | 0x62b821756295c58d;
  for (unsigned char byte : bytes) hash = (hash ^ byte) * kPrime;
  std::string text;
  for (int shift = 124; shift >= 0; shift -= 4) text += "0123456789abcdef"[static_cast<int>(hash >> shift & 15)];
  return text;
}

}  // namespace cuda_sim
