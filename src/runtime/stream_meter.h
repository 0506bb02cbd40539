#pragma once

#include <chrono>

namespace fovea {

// What a message goes through. kQueue is its wait for a worker, and kTotal runs from its arrival to its answer.
enum class Stage { kQueue, kUnpack, kPrepare, kPlan, kGather, kMeasure, kUpdate, kTotal };

// An observer of streams, for metrics. This base class does nothing. Called from many threads at once.
class StreamMeter {
 public:
  static StreamMeter& Silent() {
    static StreamMeter meter;
    return meter;
  }
  virtual ~StreamMeter() = default;

  virtual void StageTook(Stage /*stage*/, std::chrono::duration<double> /*time*/) {}
  virtual void QueueGrew(int /*messages*/) {}  // Negative when it shrinks.
};

}  // namespace fovea
