#include "coordinator/scheduler/sweep_table.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <ranges>

#include "common/base/error.h"
#include "coordinator/scheduler/census.h"
#include "coordinator/sweep/description.h"

namespace trawl::coordinator {
namespace {

// Takes a sweep's id or that of one of its trials.
std::string SweepOf(const std::string& id) { return id.substr(0, id.find('-')); }

// A program is the same wherever its project lies.
bool IsSameSpec(const v1::Spec& one, const v1::Spec& other) {
  google::protobuf::util::MessageDifferencer differencer;
  differencer.IgnoreField(
      v1::Program::descriptor()->FindFieldByNumber(v1::Program::kProjectFolderFieldNumber));
  return differencer.Compare(one, other);
}

}  // namespace

Sweep& SweepTable::Add(SweepRecord&& record) {
  const Index position = ++last_position_;
  Sweep& sweep = sweeps_.try_emplace(position, std::move(record), position, context_).first->second;
  by_id_.emplace(sweep.id(), &sweep);
  return sweep;
}

void SweepTable::Update(Sweep& sweep) {
  if (sweep.busy()) {
    busy_.emplace(sweep.position(), &sweep);
  } else {
    busy_.erase(sweep.position());
  }
  if (!sweep.ended()) {
    unfinished_.emplace(sweep.position(), &sweep);
  } else if (unfinished_.erase(sweep.position()) > 0) {
    std::erase_if(endings_, [&](const auto& ending) { return ending.first == sweep.id(); });
    endings_.emplace_back(sweep.id(), clock_.Now());
    if (std::ssize(endings_) > Census::kMostSweeps) endings_.pop_front();
  }
  sweep.ended() || IsPaused(sweep) ? shares_.Remove(sweep) : shares_.Update(sweep);
}

void SweepTable::Remove(const Sweep& sweep) {
  const Index position = sweep.position();
  shares_.Remove(sweep);
  by_id_.erase(sweep.id());
  unfinished_.erase(position);
  busy_.erase(position);
  sweeps_.erase(position);
}

void SweepTable::Clear() {
  while (!sweeps_.empty()) Remove(sweeps_.begin()->second);
}

Sweep* SweepTable::Find(const std::string& id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

Sweep& SweepTable::At(const std::string& id) const {
  Sweep* const sweep = Find(id);
  if (sweep == nullptr) throw NotFound("sweep ", id, " has been deleted");
  return *sweep;
}

std::string SweepTable::Resolve(const std::string& id_or_name, Purpose purpose) const {
  if (by_id_.contains(id_or_name)) return id_or_name;
  if (id_or_name.empty() && purpose == Purpose::kChange) {
    throw BadInput("give the id or the name of the sweep to change; 'trawl list' shows them");
  }

  std::vector<const Sweep*> matches;
  for (const Sweep& sweep : sweeps_ | std::views::values) {
    const v1::Spec& spec = sweep.record().spec;
    const bool may_be_latest =
        spec.retrains().empty() && (spec.refits().empty() || purpose == Purpose::kUseModel ||
                                    !by_id_.contains(SweepOf(spec.refits())));
    if (id_or_name.empty() ? may_be_latest : spec.name() == id_or_name) matches.push_back(&sweep);
  }
  if (matches.empty()) {
    if (id_or_name.empty()) throw NotFound("there are no sweeps yet; start one with 'trawl run'");
    throw NotFound("no sweep has the id or name ", Quoted(id_or_name), "; 'trawl list' shows them");
  }
  if (matches.size() > 1 && purpose == Purpose::kChange) {
    throw BadInput(matches.size(), " sweeps are named ", Quoted(id_or_name),
                   "; give an id instead (the latest is ", matches.back()->id(), ")");
  }
  return matches.back()->id();
}

bool SweepTable::IsTrialId(const std::string& text) const {
  const auto is_named = [&](const Sweep& sweep) { return sweep.record().spec.name() == text; };
  return SweepOf(text) != text && by_id_.contains(SweepOf(text)) &&
         std::ranges::none_of(sweeps_ | std::views::values, is_named);
}

Sweep* SweepTable::FindUnfinished(const v1::SubmitSweepRequest& request, bool same_data) const {
  for (Sweep* sweep : unfinished_ | std::views::values | std::views::reverse) {
    const SweepRecord& record = sweep->record();
    if (!record.pending.cancel && (record.dataset.hash == request.dataset_hash()) == same_data &&
        IsSameSpec(record.spec, request.spec())) {
      return sweep;
    }
  }
  return nullptr;
}

std::vector<Sweep*> SweepTable::WithFollowUps(const std::string& id) {
  std::vector<Sweep*> family;
  for (Sweep& sweep : sweeps_ | std::views::values) {
    if (sweep.id() == id || (IsFollowUp(sweep) && SweepOf(sweep.record().spec.retrains()) == id))
      family.push_back(&sweep);
  }
  return family;
}

void SweepTable::CountAttendants(const std::string& id, Index change) {
  attendants_[id] += change;
  if (attendants_[id] == 0) attendants_.erase(id);
  if (Sweep* sweep = Find(id)) Update(*sweep);
}

bool SweepTable::IsPaused(const Sweep& sweep) const {
  const SweepRecord& record = sweep.record();
  return !sweep.ended() && (record.paused || (record.attended && !IsAttended(record.id)));
}

v1::SweepState SweepTable::State(const Sweep& sweep) const {
  return IsPaused(sweep) ? v1::SWEEP_STATE_PAUSED : StateOf(sweep.record());
}

bool IsFollowUp(const Sweep& sweep) {
  const v1::Spec& spec = sweep.record().spec;
  return spec.has_fold() && !spec.retrains().empty();
}

}  // namespace trawl::coordinator
