#include "coordinator/monitor/latencies.h"

#include <google/protobuf/descriptor.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/support/server_interceptor.h>

#include <chrono>
#include <memory>
#include <utility>
#include <vector>

#include "common/base/error.h"
#include "trawl/v1/client.pb.h"
#include "trawl/v1/worker.pb.h"

namespace trawl::coordinator {
namespace {

using SteadyClock = std::chrono::steady_clock;
using grpc::experimental::InterceptionHookPoints;
using grpc::experimental::Interceptor;
using grpc::experimental::ServerInterceptorFactoryInterface;

class CallTimer final : public Interceptor {
 public:
  explicit CallTimer(const Latencies::Method& method) : method_(method) {}

  void Intercept(grpc::experimental::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(InterceptionHookPoints::PRE_SEND_STATUS)) {
      method_.seconds.Observe(Seconds(SteadyClock::now() - start_).count());
      if (!batch->GetSendStatus().ok()) method_.errors.Increment();
    }
    batch->Proceed();
  }

 private:
  const Latencies::Method& method_;
  SteadyClock::time_point start_ = SteadyClock::now();
};

class CallTimerFactory final : public ServerInterceptorFactoryInterface {
 public:
  explicit CallTimerFactory(const Latencies::MethodsByPath& methods) : methods_(methods) {}

  // gRPC owns what this returns.
  Interceptor* CreateServerInterceptor(grpc::experimental::ServerRpcInfo* call) override {
    const auto found = methods_.find(call->method() == nullptr ? "" : call->method());
    return found == methods_.end() ? nullptr : new CallTimer(found->second);
  }

 private:
  const Latencies::MethodsByPath& methods_;
};

prometheus::Histogram::BucketBoundaries Buckets() {
  return {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30};
}

}  // namespace

Latencies::Latencies()
    : commits_(prometheus::BuildHistogram()
                   .Name("trawl_commit_duration_seconds")
                   .Help("Time to put a group of changes on disk.")
                   .Register(registry_)
                   .Add({}, Buckets())) {
  auto& seconds = prometheus::BuildHistogram()
                      .Name("trawl_call_duration_seconds")
                      .Help("Time to answer a gRPC call, its commit included.")
                      .Register(registry_);
  auto& errors = prometheus::BuildCounter()
                     .Name("trawl_call_errors_total")
                     .Help("gRPC calls that were answered with an error.")
                     .Register(registry_);
  for (const auto* message : {v1::GetSweepRequest::descriptor(), v1::SyncRequest::descriptor()}) {
    const google::protobuf::ServiceDescriptor& service = *message->file()->service(0);
    for (int m = 0; m < service.method_count(); ++m) {
      const std::string name(service.method(m)->name());
      if (name == "AwaitWork" || name == "WatchSweep") continue;
      methods_.emplace(Concat("/", service.full_name(), "/", name),
                       Method{.seconds = seconds.Add({{"method", name}}, Buckets()),
                              .errors = errors.Add({{"method", name}})});
    }
  }
}

void Latencies::TimeCalls(grpc::ServerBuilder& builder) const {
  std::vector<std::unique_ptr<ServerInterceptorFactoryInterface>> factories;
  factories.push_back(std::make_unique<CallTimerFactory>(methods_));
  builder.experimental().SetInterceptorCreators(std::move(factories));
}

}  // namespace trawl::coordinator
