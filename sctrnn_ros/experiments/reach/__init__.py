"""The paper's robot experiment: reaching for a red sphere."""
