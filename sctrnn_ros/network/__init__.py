"""The S-CTRNN's equations: torch module, fused kernel, NumPy stepper and model file."""
