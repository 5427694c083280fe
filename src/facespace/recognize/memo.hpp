#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "facespace/base/samples.hpp"

namespace facespace {

/// What was computed from samples, by their content. Validating, encoding and calibrating meet the same samples, so a
/// training keeps one of these in TrainingSet::memo, and its encoder uses it for as long as it lasts.
template <class T>
class Memo {
 public:
  /// `compute` of one row of `samples`, unless `weak` still lives and knows the result. A pass over more samples than
  /// it could hold leaves nothing behind, since few of them are met again.
  template <class Compute>
  [[nodiscard]] static std::shared_ptr<const T> get(const std::weak_ptr<Memo>& weak, SamplesView samples,
                                                    std::size_t row, const Compute& compute) {
    const SamplesView sample = samples.middle_rows(row, 1);
    const std::shared_ptr<Memo> memo = weak.lock();
    if (!memo) return std::make_shared<const T>(compute(sample));
    const std::uint64_t key = fingerprints(sample).front();
    std::unique_lock lock(memo->mutex_);
    if (const auto found = memo->results_.find(key); found != memo->results_.end()) return found->second;
    lock.unlock();
    auto result = std::make_shared<const T>(compute(sample));
    lock.lock();
    if (std::max(samples.rows(), memo->results_.size()) < kMostResults) memo->results_.emplace(key, result);
    return result;
  }

 private:
  static constexpr std::size_t kMostResults = 512;

  std::mutex mutex_;
  std::unordered_map<std::uint64_t, std::shared_ptr<const T>> results_;
};

}  // namespace facespace
