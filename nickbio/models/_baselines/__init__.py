"""The models that NICK is compared with."""
