#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace trawl {

// What a built-in model is trained to do. Stored data sets hold these numbers.
enum class Task : std::uint8_t { kForecast, kClassify, kLabel, kLanguage, kImage };

inline constexpr auto kTaskNames =
    std::to_array<std::string_view>({"forecast", "classify", "label", "language", "image"});

constexpr std::string_view Name(Task task) { return kTaskNames[static_cast<std::size_t>(task)]; }

// Whether each step of a sequence has a class, and not just the whole of it.
constexpr bool ScoresEveryStep(Task task) {
  return task == Task::kLabel || task == Task::kLanguage;
}

class TaskSet {
 public:
  constexpr TaskSet() = default;  // Every task.
  constexpr TaskSet(std::initializer_list<Task> tasks) : bits_(0) {
    for (const Task task : tasks) bits_ |= Bit(task);
  }

  static constexpr TaskSet None() { return {std::initializer_list<Task>()}; }

  constexpr bool contains(Task task) const { return (bits_ & Bit(task)) != 0; }

 private:
  static constexpr unsigned Bit(Task task) { return 1U << static_cast<unsigned>(task); }

  unsigned bits_ = ~0U;
};

}  // namespace trawl
