#include "tickets.h"

#include <cinttypes>
#include <cstdio>
#include <map>
#include <mutex>
#include <random>

namespace cuda_sys::tickets {
namespace {

struct Ticket {
  Release hold;
  std::string text;
};

std::string RandomWord(std::random_device& random) {
  char digits[17];
  std::snprintf(digits, sizeof digits, "%016" PRIx64, std::uniform_int_distribution<uint64_t>()(random));
  return digits;
}

struct Record {
  std::mutex mutex;
  std::random_device random;
  const std::string prefix = RandomWord(random);
  std::map<std::string, Ticket> open;

  static Record& OfProcess() {
    // Never destroyed: other threads may come here while the process exits.
    static Record& record = *new Record;
    return record;
  }
};

}  // namespace

const std::string& Prefix() { return Record::OfProcess().prefix; }

std::string Issue(const Release& hold, std::string text) {
  Record& record = Record::OfProcess();
  std::lock_guard lock(record.mutex);
  std::string id;
  do id = record.prefix + RandomWord(record.random);
  while (record.open.count(id) > 0);
  record.open[id] = {hold, std::move(text)};
  return id;
}

std::optional<std::string> Read(const std::string& id) {
  Record& record = Record::OfProcess();
  std::lock_guard lock(record.mutex);
  auto ticket = record.open.find(id);
  return ticket == record.open.end() ? std::nullopt : std::optional(ticket->second.text);
}

std::optional<Release> Take(const std::string& id) {
  Record& record = Record::OfProcess();
  std::lock_guard lock(record.mutex);
  auto ticket = record.open.extract(id);
  return ticket ? std::optional(ticket.mapped().hold) : std::nullopt;
}

}  // namespace cuda_sys::tickets
