program: agents/greedy.py
method: grid
metric:
  name: eval/mean_reward
  goal: maximize
parameters:
  exploration:
    values: [0.0, 0.2]
  total-timesteps:
    value: 3e3
command:
  - ${env}
  - python
  - ${program}
  - --track
  - ${args}
