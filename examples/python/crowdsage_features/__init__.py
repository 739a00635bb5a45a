"""Turns pictures into features with a pretrained model. It does not need the compiled part of crowdsage."""


class InputError(Exception):
    """A fault in the command's input, with a message for its user."""
