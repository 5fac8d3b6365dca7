"""The benchmarks as RL environments, over the Open Reward Standard."""
