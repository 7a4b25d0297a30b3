"""Speed and accuracy, measured beside peers. See docs/benchmarks.md."""
