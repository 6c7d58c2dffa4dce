"""Tasks with a known right answer, and the recorded ones, for the benchmarks and the tests."""
