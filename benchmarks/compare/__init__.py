"""The S-CTRNN beside what users would pick instead: `python -m benchmarks.compare`."""
