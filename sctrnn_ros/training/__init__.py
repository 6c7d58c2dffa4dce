"""The training loop, its optimisers and model selection."""
