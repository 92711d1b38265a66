"""What analyses start from: a test set's evidence, and its scores by metrics and by humans."""
