#include "nvrtc/elf_file.h"

#include <elf.h>

#include <cstring>
#include <stdexcept>

namespace cuda_sim::nvrtc {
namespace {

template <class Record>
std::vector<Record> Records(std::string_view bytes, size_t offset, size_t size) {
  if (bytes.substr(0, SELFMAG) != ELFMAG || offset > bytes.size() || size > bytes.size() - offset) {
    throw std::runtime_error("the host compiler did not write a 64-bit ELF file");
  }
  std::vector<Record> records(size / sizeof(Record));
  if (!records.empty()) std::memcpy(records.data(), bytes.data() + offset, records.size() * sizeof(Record));
  return records;
}

}  // namespace

ElfFile::ElfFile(std::string_view bytes) {
  const Elf64_Ehdr header = Records<Elf64_Ehdr>(bytes, 0, sizeof header)[0];
  if (header.e_shnum == 0) throw std::runtime_error("the program has more functions than the simulator can load");
  const auto sections = Records<Elf64_Shdr>(bytes, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  references.resize(sections.size());
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type == SHT_SYMTAB) {
      for (const Elf64_Sym& symbol : Records<Elf64_Sym>(bytes, section.sh_offset, section.sh_size)) {
        const std::string_view name = bytes.substr(sections.at(section.sh_link).sh_offset + symbol.st_name);
        const int type = ELF64_ST_TYPE(symbol.st_info);
        symbols.push_back({std::string(name.substr(0, name.find('\0'))),
                           symbol.st_shndx < sections.size() ? symbol.st_shndx : size_t{0}, symbol.st_value,
                           symbol.st_size, type == STT_FUNC, type == STT_OBJECT});
      }
    } else if (section.sh_type == SHT_RELA) {
      for (const Elf64_Rela& relocation : Records<Elf64_Rela>(bytes, section.sh_offset, section.sh_size)) {
        references.at(section.sh_info).push_back(ELF64_R_SYM(relocation.r_info));
      }
    }
  }
}

}  // namespace cuda_sim::nvrtc
