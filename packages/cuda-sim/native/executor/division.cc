#include "executor/division.h"

#include <cstdint>
#include <cstring>

namespace cuda_sim::executor {

#if defined(__x86_64__)
namespace {

// In the order in which instructions number them.
constexpr int kRegisters[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                              REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};

template <class Value>
Value Read(const uint8_t*& code) {
  Value value;
  std::memcpy(&value, code, sizeof value);
  code += sizeof value;
  return value;
}

// Decodes the memory operand that follows the ModRM byte.
greg_t ReadAddress(const uint8_t*& code, int modrm, int rex, const greg_t* registers) {
  const int mode = modrm >> 6;
  int base = modrm & 7;
  if (mode == 0 && base == 5) {
    const int32_t displacement = Read<int32_t>(code);
    return reinterpret_cast<greg_t>(code) + displacement;
  }
  greg_t address = 0;
  if (base == 4) {
    const int scaled = *code++, index = (scaled >> 3 & 7) | (rex & 2) << 2;
    if (index != 4) address = registers[kRegisters[index]] * (1 << (scaled >> 6));
    base = scaled & 7;
    if (mode == 0 && base == 5) return address + Read<int32_t>(code);
  }
  address += registers[kRegisters[base | (rex & 1) << 3]];
  return address + (mode == 1 ? Read<int8_t>(code) : mode == 2 ? Read<int32_t>(code) : 0);
}

}  // namespace

bool CompleteDivision(ucontext_t* context) {
  greg_t* registers = context->uc_mcontext.gregs;
  const auto* code = reinterpret_cast<const uint8_t*>(registers[REG_RIP]);
  const bool word = *code == 0x66;
  if (word) ++code;
  const int rex = (*code & 0xf0) == 0x40 ? *code++ : 0, opcode = *code++, modrm = *code++;
  if ((opcode != 0xf6 && opcode != 0xf7) || (modrm >> 3 & 7) < 6) return false;
  const size_t bytes = opcode == 0xf6 ? 1 : rex & 8 ? 8 : word ? 2 : 4;
  const uint64_t ones = ~uint64_t{0} >> (64 - 8 * bytes);

  uint64_t divisor = 0;
  if (modrm >> 6 != 3) {
    std::memcpy(&divisor, reinterpret_cast<const void*>(ReadAddress(code, modrm, rex, registers)), bytes);
  } else if (bytes == 1 && !rex && (modrm & 4)) {
    divisor = registers[kRegisters[modrm & 3]] >> 8 & ones;
  } else {
    divisor = registers[kRegisters[(modrm & 7) | (rex & 1) << 3]] & ones;
  }

  const uint64_t quotient = divisor == 0 ? ones : ones / 2 + 1, remainder = divisor == 0 ? ones : 0;
  const auto write = [&](int name, uint64_t value) {
    registers[name] = static_cast<greg_t>((bytes <= 2 ? registers[name] & ~uint64_t{0xffff} : 0) | value);
  };
  write(REG_RAX, bytes == 1 ? remainder << 8 | quotient : quotient);
  if (bytes > 1) write(REG_RDX, remainder);
  registers[REG_RIP] = reinterpret_cast<greg_t>(code);
  return true;
}
#else
bool CompleteDivision(ucontext_t*) { return false; }
#endif

}  // namespace cuda_sim::executor
