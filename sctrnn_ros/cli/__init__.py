"""The sctrnn command: one module for each verb."""
