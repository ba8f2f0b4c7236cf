"""Where runs are logged. The only corner that knows MLflow."""
