"""Growth steps that users write against an `Event`, in plain Python and compiled."""
