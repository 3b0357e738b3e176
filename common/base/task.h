#pragma once

#include <array>
#include <cstdint>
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

}  // namespace trawl
