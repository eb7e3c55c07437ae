"""What one browser tab holds, apart from its widgets."""
