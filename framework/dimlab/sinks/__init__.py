"""Where results go: files, the terminal, MLflow."""
