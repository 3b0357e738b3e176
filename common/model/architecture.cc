#include "common/model/architecture.h"

#include "common/base/error.h"

namespace trawl {

Architecture ArchitectureFor(Task task) {
  const auto classifier = [](InputKind input, BodyKind body, HeadKind head) {
    return Architecture{.input = {.kind = input, .anchor = Anchor::kNone},
                        .body = {.kind = body},
                        .head = {.kind = head}};
  };
  switch (task) {
    case Task::kForecast: return {};
    case Task::kClassify:
      return classifier(InputKind::kSequence, BodyKind::kRecurrent, HeadKind::kClassPerExample);
    case Task::kLabel:
      return classifier(InputKind::kSequence, BodyKind::kRecurrent, HeadKind::kClassPerStep);
    case Task::kLanguage:
      return classifier(InputKind::kTokens, BodyKind::kRecurrent, HeadKind::kClassPerStep);
    case Task::kImage:
      return classifier(InputKind::kImage, BodyKind::kConvolutional, HeadKind::kClassPerExample);
  }
  Unreachable();
}

Task TaskOf(const Architecture& model) {
  switch (model.input.kind) {
    case InputKind::kWindow: return Task::kForecast;
    case InputKind::kSequence: return model.scores_every_step() ? Task::kLabel : Task::kClassify;
    case InputKind::kTokens: return Task::kLanguage;
    case InputKind::kImage: return Task::kImage;
  }
  Unreachable();
}

}  // namespace trawl
