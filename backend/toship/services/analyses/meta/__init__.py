"""Which metric can be trusted? These hold metrics against human scores."""
