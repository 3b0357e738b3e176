#include "worker/training/core_pool.h"

#include <algorithm>
#include <chrono>

namespace trawl {
namespace {

// Waking a sleeping thread can take longer than a training step, above all in a virtual machine.
// So a thread that expects to be needed within a step stays awake, on a core that nothing else
// wants.
void Linger(const auto& done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(10);
  while (!done() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

}  // namespace

CorePool::CorePool(Index cores) : idle_(cores) {
  for (Index i = 1; i < cores; ++i) helpers_.emplace_back([this] { Help(); });
}

CorePool::~CorePool() {
  const std::scoped_lock lock(mutex_);
  closing_ = true;
  job_opened_.notify_all();
}

void CorePool::Job::Drain(Index thread) {
  for (Index item = next_item++; item < items; item = next_item++) call(work, item, thread);
}

void CorePool::Run(Job& job) {
  const Index wanted = std::min({job.items - 1, job.threads - 1, idle_.load()});
  if (wanted <= 0) {
    job.Drain(0);
    return;
  }

  std::unique_lock lock(mutex_);
  job.next_open = open_jobs_;
  open_jobs_ = &job;
  ++jobs_opened_;
  lock.unlock();
  for (Index i = 0; i < wanted; ++i) job_opened_.notify_one();

  job.Drain(0);
  Linger([&] { return job.helpers == 0; });

  lock.lock();
  Job** link = &open_jobs_;
  while (*link != &job) link = &(*link)->next_open;
  *link = job.next_open;
  helper_left_.wait(lock, [&] { return job.helpers == 0; });
}

CorePool::Job* CorePool::JobNeedingHelp() const {
  if (idle_ <= 0) return nullptr;
  Job* job = open_jobs_;
  while (job != nullptr && (job->next_item >= job->items || job->next_thread >= job->threads)) {
    job = job->next_open;
  }
  return job;
}

void CorePool::Help() {
  std::unique_lock lock(mutex_);
  while (!closing_) {
    Job* job = JobNeedingHelp();
    if (job == nullptr) {
      job_opened_.wait(lock);
      continue;
    }
    Join(*job, lock);
    if (JobNeedingHelp() != nullptr) continue;
    const Index seen = jobs_opened_;
    lock.unlock();
    // Once every core is idle, the run that was helped has ended and no step is coming.
    Linger([&] { return jobs_opened_ != seen || idle_ <= 0 || idle_ >= cores(); });
    lock.lock();
  }
}

void CorePool::Join(Job& job, std::unique_lock<std::mutex>& lock) {
  const Occupancy core(*this);
  const Index thread = job.next_thread++;
  ++job.helpers;
  lock.unlock();
  job.Drain(thread);
  lock.lock();
  if (--job.helpers == 0) helper_left_.notify_all();
}

}  // namespace trawl
