"""The steps of training, which need the neural extra."""
